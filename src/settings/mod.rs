//! The analysis flags. Each is also a key of `study.toml`.

mod choice;
mod clause;
pub mod formula;
mod options;

pub use choice::{Choice, Chosen};
pub use clause::{Clause, Comparison};
use formula::Formula;
pub use options::{AverageOver, Ci, Family, Normalize, Resample, Section, SelfSource, Unread};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisFault, QuestionFault};
use crate::base::spelling::keyword;

const RESAMPLES: usize = 10_000;
const MOST_RESAMPLES: usize = 10_000_000;
pub const MOST_THREADS: usize = 1024;
const LEVEL: f64 = 0.95;
pub const SEED: u64 = 1;
pub const TF_IDF: &str = "tfidf";

/// How to analyse a study. Start from `Settings::default()`, or from `Study::settings` to follow a recipe.
#[derive(Debug, Clone, PartialEq, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Analysis", about = None, long_about = None)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The kind of interval
    #[arg(long, default_value_t = Ci::Auto)]
    pub ci: Ci,
    /// What is treated as a sample
    #[arg(long, default_value_t = Resample::Auto, value_name = "UNIT")]
    pub resample: Resample,
    /// The number of bootstrap draws, and of shuffles in a permutation test
    #[arg(long, default_value_t = RESAMPLES, value_name = "N")]
    pub resamples: usize,
    /// The intervals' nominal coverage
    #[arg(long, default_value_t = LEVEL)]
    pub level: f64,
    /// The seed of the draws
    #[arg(long, default_value_t = SEED, value_name = "N")]
    pub seed: u64,
    /// Threads to use; results do not depend on it (default: all cores)
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing)]
    pub threads: Option<usize>,
    /// How each rater's scores are transformed first
    #[arg(long, default_value_t = Normalize::None, value_name = "HOW")]
    pub normalize: Normalize,
    /// What counts equally in a peer score
    #[arg(long, default_value_t = AverageOver::Raters, value_name = "WHAT")]
    pub average_over: AverageOver,
    /// Where a model's self score comes from
    #[arg(long, default_value_t = SelfSource::Ballot, value_name = "SOURCE")]
    pub self_source: SelfSource,
    /// Leave out a model, and every row that names it (repeatable)
    #[arg(long, value_name = "MODEL")]
    #[serde(deserialize_with = "comma_list")]
    pub exclude: Vec<String>,
    /// Leave out all of a lab's models (repeatable)
    #[arg(long, value_name = "LAB")]
    #[serde(deserialize_with = "comma_list")]
    pub exclude_lab: Vec<String>,
    /// Use only ratings of models that the rater recognised
    #[arg(long)]
    pub recognized_only: bool,
    /// Leave out replies whose JSON had to be repaired
    #[arg(long)]
    pub exclude_repaired: bool,
    /// What becomes of a verdict that could not be read, in a duel, a line-up or an attribution
    #[arg(long, default_value_t = Unread::Omit, value_name = "HOW")]
    pub unread: Unread,
    /// Take this rater's or judge's verdicts as right, and not as a judge's (repeatable: their mean, or majority)
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "comma_list")]
    pub reference: Vec<String>,
    /// Use only the rows that meet this, such as 'task = coding' or 'target_params >= 70B' (repeatable)
    #[arg(id = "where", long = "where", value_name = "'COLUMN OP VALUE'")]
    #[serde(rename = "where", deserialize_with = "one_or_many")]
    pub filters: Vec<String>,
    /// Analyse the rows of each value of this column apart, as a condition
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
    /// The condition, or the value of --by, that contrasts subtract (default: every pair is contrasted)
    #[arg(long, value_name = "VALUE")]
    #[serde(deserialize_with = "any_text")]
    pub baseline: Option<String>,
    /// A regression in fixest's notation, such as 'score ~ own + log(words) | rater + item'
    #[arg(long, value_name = "FORMULA")]
    pub formula: Option<String>,
    /// The kind of regression
    #[arg(long, default_value_t = Family::Linear)]
    pub family: Family,
    /// Give the regression fixest's errors, clustered by one column or two (default: a jackknife that follows the design)
    #[arg(long, value_name = "A[,B]", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub cluster: Vec<String>,
    /// Plan a study that finds this difference between two models' scores
    #[arg(long, value_name = "DIFFERENCE")]
    pub detect: Option<f64>,
    /// Run only these sections
    #[arg(long, value_name = "SECTION,...", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub only: Vec<Section>,
    /// How texts are compared: tfidf, minilm (downloaded once), or a model folder
    #[arg(long, default_value = TF_IDF, value_name = "KIND")]
    pub embeddings: String,
    /// Write the estimates and tables, but no report, figures or files for writers
    #[arg(long)]
    pub no_report: bool,
    /// Also write every bootstrap draw, to draws.parquet
    #[arg(long)]
    pub save_draws: bool,
    /// Keep the models' own words in the results and the report, for `evidence`, quotations and the reply views
    #[arg(long)]
    pub with_replies: bool,
    /// Keep none of the study's rows in the results or the report, as for data that you may not pass on
    #[arg(long, conflicts_with = "with_replies")]
    pub without_rows: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            ci: Ci::Auto,
            resample: Resample::Auto,
            resamples: RESAMPLES,
            level: LEVEL,
            seed: SEED,
            threads: None,
            normalize: Normalize::None,
            average_over: AverageOver::Raters,
            self_source: SelfSource::Ballot,
            exclude: Vec::new(),
            exclude_lab: Vec::new(),
            recognized_only: false,
            exclude_repaired: false,
            unread: Unread::Omit,
            reference: Vec::new(),
            filters: Vec::new(),
            by: None,
            baseline: None,
            formula: None,
            family: Family::Linear,
            cluster: Vec::new(),
            detect: None,
            only: Vec::new(),
            embeddings: TF_IDF.to_owned(),
            no_report: false,
            save_draws: false,
            with_replies: false,
            without_rows: false,
        }
    }
}

impl Settings {
    pub(crate) fn from_map(map: Map<String, Value>) -> Result<Self> {
        serde_json::from_value(map.into()).map_err(|cause| {
            Error::new(AnalysisFault::UnreadableSettings {
                cause: cause.to_string(),
            })
        })
    }

    pub(crate) fn to_map(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(map)) => map,
            _ => unreachable!("a struct of plain values is a JSON object"),
        }
    }

    /// Whether the kind of interval and its unit are both left to the design.
    pub(crate) fn has_default_intervals(&self) -> bool {
        self.ci == Ci::Auto && self.resample == Resample::Auto
    }

    pub(crate) fn parsed_formula(&self) -> Result<Option<Formula>> {
        self.formula.as_deref().map(Formula::parse).transpose()
    }

    /// The columns of `--where` and `--by`.
    pub(crate) fn parting_columns(&self) -> Result<Vec<String>> {
        let mut columns = Vec::from_iter(self.by.as_deref().map(keyword));
        for clause in &self.filters {
            columns.push(Clause::parse(clause)?.column);
        }
        Ok(columns)
    }

    /// Every column that the settings name.
    pub(crate) fn columns(&self) -> Result<Vec<String>> {
        let mut columns = self.parting_columns()?;
        columns.extend(self.cluster.iter().map(|name| keyword(name)));
        if let Some(formula) = self.parsed_formula()? {
            columns.extend(
                formula
                    .columns()
                    .into_iter()
                    .map(|(name, _)| name.to_owned()),
            );
        }
        Ok(columns)
    }

    pub(crate) fn runs(&self, section: Section) -> bool {
        self.only.is_empty() || self.only.contains(&section)
    }

    /// The flags that turn `base` into these settings.
    pub(crate) fn arguments(&self, base: &Settings) -> Vec<String> {
        let base = base.to_map();
        let mut words = Vec::new();
        for (name, value) in self.to_map() {
            if base.get(&name) == Some(&value) {
                continue;
            }
            let flag = flag(&name);
            match value {
                Value::Bool(_) => words.push(flag),
                Value::Array(values) => words.extend(
                    values
                        .iter()
                        .flat_map(|value| flag_with(&flag, typed(value))),
                ),
                value => words.extend(flag_with(&flag, typed(&value))),
            }
        }
        words
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let fault = if !(self.level > 0.0 && self.level < 1.0) {
            AnalysisFault::LevelOutOfRange { level: self.level }
        } else if !(2..=MOST_RESAMPLES).contains(&self.resamples) {
            AnalysisFault::ResamplesOutOfRange {
                most: MOST_RESAMPLES,
            }
        } else if self
            .threads
            .is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads))
        {
            AnalysisFault::ThreadsOutOfRange { most: MOST_THREADS }
        } else if (self.resample, self.average_over) == (Resample::Cells, AverageOver::Items) {
            AnalysisFault::CellsOverItems
        } else {
            return self.validate_question();
        };
        Err(Error::new(fault))
    }

    fn validate_question(&self) -> Result<()> {
        let fault = if self.cluster.len() > 2 {
            QuestionFault::TooManyClusterings
        } else if self.formula.is_none() && !self.cluster.is_empty() {
            QuestionFault::NeedsFormula { flag: "--cluster" }
        } else if self.formula.is_none() && self.family != Family::Linear {
            QuestionFault::NeedsFormula { flag: "--family" }
        } else if self
            .detect
            .is_some_and(|size| !(size > 0.0 && size.is_finite()))
        {
            QuestionFault::DetectOutOfRange
        } else {
            return Ok(());
        };
        Err(Error::new(fault))
    }
}

/// The flag for a setting.
pub fn flag(name: &str) -> String {
    format!("--{}", name.replace('_', "-"))
}

/// The words of a command line. A value that starts with a dash would by itself be taken for a flag.
pub fn flag_with(flag: &str, value: String) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("{flag}={value}")]
    } else {
        vec![flag.to_owned(), value]
    }
}

/// A setting's value as it would be typed.
pub fn typed(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(vec![text]),
        list => serde_json::from_value(list).map_err(serde::de::Error::custom),
    }
}

/// A recipe may give a number or a truth value without quotes.
fn any_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<Value>::deserialize(deserializer)?
        .as_ref()
        .map(typed))
}

/// A list, or one text with commas as on the command line.
pub fn comma_list<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let list = match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(text) => text.split(',').map(str::trim).collect(),
        other => other,
    };
    serde_json::from_value(list).map_err(serde::de::Error::custom)
}
