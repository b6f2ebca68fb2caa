//! The outcome of an analysis: estimates, their keys, and their wording.

mod behind;
pub mod estimate;
pub mod format;
pub mod keys;
mod run;
pub mod sizes;
pub mod statistic;
pub mod words;

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use behind::{Behind, Role};
pub use estimate::Estimate;
pub use run::{Cast, Run};
pub(crate) use statistic::statistics;
pub use statistic::{Difference, Form, HIGHER, Headline, JudgeIs, Listing, MORE, Null, Statistic};

use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::spelling::nearest;
use crate::base::warning::Warning;
use crate::settings::Settings;
use crate::study::{MOST_KEPT_ROWS, Study};
use crate::table::{Record, Table};

pub const KIND: &str = "results";

/// Estimates and tidy tables. Made by [`analyze`](crate::analyze()), or read with [`Results::open`].
#[derive(Debug)]
pub struct Results {
    pub(crate) estimates: Vec<Estimate>,
    pub(crate) tables: Vec<Table>,
    pub(crate) problems: Table,
    pub(crate) draws: Option<Table>,
    /// The study as it was analysed, for pairing two estimates.
    pub(crate) rows: Option<Study>,
    pub(crate) run: Run,
    pub(crate) settings: Settings,
    /// Those of the warnings that concern the folder that they were read from.
    pub(crate) folder_warnings: Vec<Warning>,
    by_key: OnceLock<foldhash::HashMap<String, usize>>,
    counts: OnceLock<Vec<Estimate>>,
}

impl Results {
    pub(crate) fn new(
        estimates: Vec<Estimate>,
        tables: Vec<Table>,
        problems: Table,
        run: Run,
    ) -> Result<Self> {
        let settings = run.known_settings()?;
        Ok(Self {
            estimates,
            tables,
            problems,
            draws: None,
            rows: None,
            run,
            settings,
            folder_warnings: Vec::new(),
            by_key: OnceLock::new(),
            counts: OnceLock::new(),
        })
    }

    /// Every estimate, section by section.
    pub fn estimates(&self) -> &[Estimate] {
        &self.estimates
    }

    /// The estimate with this key, such as `mean_ego` or `peer_score.aster_4o`, or a size such as `n_models`.
    pub fn get(&self, key: &str) -> Option<&Estimate> {
        self.estimate(key)
            .or_else(|| self.counts().iter().find(|count| count.key == key))
    }

    pub(crate) fn add_estimates(&mut self, estimates: Vec<Estimate>) {
        self.estimates.extend(estimates);
        self.by_key.take();
    }

    fn estimate(&self, key: &str) -> Option<&Estimate> {
        let keys = self.estimates.iter().map(|estimate| estimate.key.clone());
        let index = self.by_key.get_or_init(|| keys.zip(0..).collect());
        index.get(key).map(|&position| &self.estimates[position])
    }

    /// What a reader should know before trusting the numbers.
    pub fn warnings(&self) -> &[String] {
        &self.run.warnings
    }

    /// The warnings that concern one estimate.
    pub(crate) fn cautions(&self, estimate: &Estimate) -> Vec<&Warning> {
        let estimate = self.origin(estimate);
        let judge = match self.statistic(estimate).traits.judge {
            Some(JudgeIs::Subject) => estimate.subject.as_str(),
            Some(JudgeIs::Detail) => &estimate.detail,
            None => "",
        };
        let warnings = self.run.warning_details.iter();
        warnings
            .filter(|warning| warning.concerns(&estimate.statistic, &estimate.condition, judge))
            .collect()
    }

    /// The wording of the warnings that concern any of these estimates, in the order of the run.
    pub(crate) fn cautions_for<'a>(
        &self,
        estimates: impl IntoIterator<Item = &'a Estimate>,
    ) -> Vec<&str> {
        let concerning = estimates
            .into_iter()
            .flat_map(|estimate| self.cautions(estimate));
        let concerning: BTreeSet<&str> =
            concerning.map(|warning| warning.message.as_str()).collect();
        let all = self
            .run
            .warning_details
            .iter()
            .map(|warning| warning.message.as_str());
        all.filter(|message| concerning.contains(message)).collect()
    }

    /// The study's rows, unless they are unwanted, or very many and not asked for.
    pub(crate) fn kept_rows(&self) -> Option<&Study> {
        let Settings {
            save_draws,
            with_replies,
            without_rows,
            ..
        } = self.settings;
        let rows = self.rows.as_ref().filter(|_| !without_rows);
        rows.filter(|rows| rows.rows_for_results() <= MOST_KEPT_ROWS || save_draws || with_replies)
    }

    /// Everything that has a key.
    pub(crate) fn keyed(&self) -> impl Iterator<Item = &Estimate> + Clone {
        self.estimates.iter().chain(self.counts())
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.keyed().map(|estimate| estimate.key.as_str())
    }

    /// Like `get`, with an error that suggests the nearest key.
    pub(crate) fn require(&self, key: &str) -> Result<&Estimate> {
        let unknown = ResultsFault::UnknownKey {
            key: key.to_owned(),
        };
        self.get(key)
            .ok_or_else(|| Error::new(unknown).or_nearest(key, self.keys()))
    }

    pub(crate) fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// The rows of the table that a record declares; none if these results lack it.
    pub(crate) fn records<'a, R: Record<'a>>(&'a self) -> Result<Vec<R>> {
        self.table(R::NAME).map_or(Ok(Vec::new()), Table::records)
    }

    /// A table by name, `estimates` and `problems` included.
    pub(crate) fn any_table(&self, name: &str) -> Result<Table> {
        if name == Estimate::NAME {
            return estimate::to_table(&self.estimates);
        }
        let tables = [&self.problems].into_iter().chain(&self.tables);
        if let Some(table) = tables.clone().find(|table| table.name == name) {
            return Ok(table.clone());
        }
        let names: Vec<&str> = [Estimate::NAME]
            .into_iter()
            .chain(tables.map(|table| table.name.as_str()))
            .collect();
        Err(Error::new(ResultsFault::UnknownResultsTable {
            name: name.to_owned(),
            nearest: nearest(name, names.iter().copied()).map(str::to_owned),
            tables: names.into_iter().map(str::to_owned).collect(),
        }))
    }

    /// What an estimate's statistic says of itself.
    pub(crate) fn statistic(&self, estimate: &Estimate) -> &Statistic {
        let declared = self.run.statistics.get(&estimate.statistic);
        declared
            .or_else(|| sizes::statistic(&estimate.statistic))
            .expect("`open` and `analyze` declare every statistic")
    }

    /// A statistic's estimates for the mean over axes, in one condition.
    pub(crate) fn of<'a>(&'a self, statistic: &Statistic, condition: &str) -> Vec<&'a Estimate> {
        let own = self
            .estimates
            .iter()
            .filter(|estimate| estimate.statistic == statistic.name);
        own.filter(|estimate| estimate.axis.is_empty() && estimate.condition == condition)
            .collect()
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
        let mut own = self.of(statistic, condition).into_iter();
        own.find(|estimate| {
            estimate.subject == subject && estimate.detail == detail && estimate.estimate.is_some()
        })
    }

    /// The conditions in which a statistic was estimated.
    pub(crate) fn conditions(&self, statistic: &Statistic) -> BTreeSet<&str> {
        let own = self
            .estimates
            .iter()
            .filter(|estimate| estimate.statistic == statistic.name);
        own.map(|estimate| estimate.condition.as_str()).collect()
    }
}
