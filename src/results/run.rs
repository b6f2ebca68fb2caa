//! The content of `run.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Statistic;
use crate::base::warning::Warning;
use crate::settings::Settings;
use crate::study::InputFile;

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
    pub settings: Map<String, Value>,
    pub scale: Option<[f64; 2]>,
    pub inputs: Vec<InputFile>,
    /// The number of rows in each table of the study.
    pub rows: BTreeMap<String, usize>,
    /// Each model's label and aliases, from the roster.
    pub aliases: BTreeMap<String, Vec<String>>,
    /// The name to print for each model whose label is its own.
    pub labels: BTreeMap<String, String>,
    /// The lab of each model that has one.
    pub labs: BTreeMap<String, String>,
    /// The name to print for the detail of some keys, such as an archetype's.
    pub detail_names: BTreeMap<String, String>,
    /// The values of `n_models` and its like.
    pub sizes: BTreeMap<String, usize>,
    /// Who took part in each table.
    pub casts: BTreeMap<String, Cast>,
    /// For each condition whose ratings fall into parts that no rater links: each model's part.
    pub parts: BTreeMap<String, BTreeMap<String, String>>,
    pub tables: Vec<String>,
    /// The study's tables that are kept in the folder `rows`.
    pub kept_rows: Vec<String>,
    /// The wording alone of `warning_details`.
    pub warnings: Vec<String>,
    pub warning_details: Vec<Warning>,
    pub statistics: BTreeMap<String, Statistic>,
}

/// The size of one table, without the rows that the flags leave out.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cast {
    pub rows: usize,
    pub judging: usize,
    pub judged: usize,
    pub items: usize,
}

impl Run {
    /// The settings that this release knows. A later one may have written more.
    pub fn known_settings(&self) -> crate::base::error::Result<Settings> {
        let known = Settings::default().to_map();
        let mut settings = self.settings.clone();
        settings.retain(|name, _| known.contains_key(name));
        Settings::from_map(settings)
    }

    pub fn warn(&mut self, warning: Warning) {
        if !self.warning_details.contains(&warning) {
            self.warnings.push(warning.message.clone());
            self.warning_details.push(warning);
        }
    }
}
