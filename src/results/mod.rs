//! The outcome of an analysis, and the results folder that holds it.

pub mod estimate;
pub mod format;
pub mod keys;
mod statistic;
pub mod words;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

pub use estimate::Estimate;
use serde::{Deserialize, Serialize};
pub(crate) use statistic::statistics;
pub use statistic::{Form, Statistic};

use crate::base::error::{Error, Result};
use crate::study::InputFile;
use crate::table::old::Table;
use crate::table::parquet::{FORMAT_VERSION, StoredTable};

pub const KIND: &str = "results";

/// The content of `run.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub version: String,
    pub format_version: u32,
    pub title: Option<String>,
    pub credit: Option<String>,
    pub licence: Option<String>,
    pub simulated: bool,
    pub command: String,
    pub seed: u64,
    pub settings: serde_json::Map<String, serde_json::Value>,
    pub scale: Option<[f64; 2]>,
    pub inputs: Vec<InputFile>,
    /// The number of rows in each table of the study.
    pub rows: BTreeMap<String, usize>,
    /// Each model's label and aliases, from the roster.
    pub aliases: BTreeMap<String, Vec<String>>,
    pub tables: Vec<String>,
    pub warnings: Vec<String>,
    pub statistics: BTreeMap<String, Statistic>,
}

impl Run {
    pub fn setting(&self, name: &str) -> &serde_json::Value {
        self.settings.get(name).unwrap_or(&serde_json::Value::Null)
    }

    pub fn level(&self) -> f64 {
        self.setting("level").as_f64().unwrap_or(0.95)
    }
}

/// Estimates and tidy tables. Made by [`analyze`](crate::analyze()), or read with [`Results::open`].
#[derive(Debug)]
pub struct Results {
    pub(crate) estimates: Vec<Estimate>,
    pub(crate) tables: Vec<Table>,
    pub(crate) problems: Table,
    pub(crate) draws: Option<Table>,
    pub(crate) run: Run,
    by_key: OnceLock<foldhash::HashMap<String, usize>>,
}

impl Results {
    pub(crate) fn new(
        estimates: Vec<Estimate>,
        tables: Vec<Table>,
        problems: Table,
        run: Run,
    ) -> Self {
        Self {
            estimates,
            tables,
            problems,
            draws: None,
            run,
            by_key: OnceLock::new(),
        }
    }

    /// Every estimate, section by section.
    pub fn estimates(&self) -> &[Estimate] {
        &self.estimates
    }

    /// The estimate with this key, such as `mean_ego` or `peer_score.aster_4o`.
    pub fn get(&self, key: &str) -> Option<&Estimate> {
        let index = self.by_key.get_or_init(|| {
            self.estimates
                .iter()
                .map(|estimate| estimate.key.clone())
                .zip(0..)
                .collect()
        });
        index.get(key).map(|&position| &self.estimates[position])
    }

    /// What a reader should know before trusting the numbers.
    pub fn warnings(&self) -> &[String] {
        &self.run.warnings
    }

    /// Reads a results folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let not_results = || {
            Error::new("this is not a results folder")
                .at(folder.display())
                .help("make one with: mirrortest analyze INPUT --out FOLDER")
        };
        let json = std::fs::read(folder.join("run.json")).map_err(|_| not_results())?;
        let run: Run = serde_json::from_slice(&json)
            .map_err(|cause| Error::cannot("read the file", &folder.join("run.json"), cause))?;
        if run.format_version > FORMAT_VERSION {
            return Err(Error::new("these results are in a newer format")
                .at(folder.display())
                .help("install the latest mirrortest"));
        }
        let read = |name: &str| {
            StoredTable::open(&folder.join(format!("{name}.parquet")))?
                .ok_or_else(not_results)?
                .read()
                .map(|table| table.old())
        };
        let estimates = read("estimates")?.rows().map(Estimate::from_row).collect();
        let tables = run
            .tables
            .iter()
            .map(|name| read(&format!("tables/{name}")))
            .collect::<Result<_>>()?;
        Ok(Self::new(estimates, tables, read("problems")?, run))
    }

    /// Like `get`, with an error that suggests the nearest key.
    pub(crate) fn require(&self, key: &str) -> Result<&Estimate> {
        let keys = self.estimates.iter().map(|estimate| estimate.key.as_str());
        let help = "search the keys with: mirrortest get RESULTS --search WORD";
        self.get(key).ok_or_else(|| {
            Error::new(format!("no estimate has the key \"{key}\"")).suggest(key, keys, help)
        })
    }

    pub(crate) fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    pub(crate) fn statistic(&self, name: &str) -> &Statistic {
        static UNKNOWN: Statistic = Statistic::new("", Form::Number, "the estimate");
        self.run.statistics.get(name).unwrap_or(&UNKNOWN)
    }

    /// A statistic's estimates for the mean over axes, in one condition.
    pub(crate) fn of<'a>(&'a self, statistic: &Statistic, condition: &str) -> Vec<&'a Estimate> {
        let is_wanted = |estimate: &&Estimate| {
            estimate.statistic == statistic.name
                && estimate.axis.is_empty()
                && estimate.condition == condition
        };
        self.estimates.iter().filter(is_wanted).collect()
    }

    /// The study-wide estimate of a statistic in one condition, if it has a value.
    pub(crate) fn overall(&self, statistic: &Statistic, condition: &str) -> Option<&Estimate> {
        self.find(statistic, "", "", condition)
    }

    pub(crate) fn find(
        &self,
        statistic: &Statistic,
        subject: &str,
        detail: &str,
        condition: &str,
    ) -> Option<&Estimate> {
        let is_wanted = |estimate: &&Estimate| {
            estimate.subject == subject && estimate.detail == detail && estimate.estimate.is_some()
        };
        self.of(statistic, condition).into_iter().find(is_wanted)
    }

    /// The conditions in which a statistic was estimated.
    pub(crate) fn conditions(&self, statistic: &Statistic) -> Vec<&str> {
        let found = self
            .estimates
            .iter()
            .filter(|estimate| estimate.statistic == statistic.name);
        found
            .map(|estimate| estimate.condition.as_str())
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}
