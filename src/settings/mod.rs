//! The analysis flags. Each is also a key of `study.toml`.

use clap::ValueEnum;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::stats::Method;

macro_rules! choices {
    ($($(#[doc = $about:literal])* $name:ident { $($(#[$attribute:meta])* $variant:ident),+ $(,)? })*) => {$(
        $(#[doc = $about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$attribute])* $variant),+ }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
            }
        }
    )*};
}

choices! {
    /// The kind of interval.
    Ci {
        /// What the design calls for
        Auto,
        /// Bootstrap percentiles, widened for the number of units
        Expanded,
        /// Plain bootstrap percentiles
        Percentile,
        /// Percentiles reflected about the estimate
        Basic,
        /// Bias-corrected and accelerated
        Bca,
        /// Studentised by a jackknife inside each draw
        BootstrapT,
        /// Student's t with a jackknife; uses no draws
        T,
    }
    /// What is treated as a sample.
    Resample {
        /// Models, with items and groups where the study has them
        Auto,
        /// Each model, as rater and target at once
        Models,
        /// The raters, for these targets
        Raters,
        /// Whole labs
        Labs,
        /// The items, for these models
        Items,
        /// Models and items
        #[value(name = "models+items")]
        #[serde(rename = "models+items")]
        ModelsAndItems,
        /// Single cells, as if they were independent
        Cells,
    }
    /// How each rater's scores are transformed first.
    Normalize {
        /// Not at all
        None,
        /// Subtract the rater's mean
        Center,
        /// Subtract the rater's mean and divide by its standard deviation
        Zscore,
        /// Mid-rank among the rater's scores, from 0 to 1
        Rank,
        /// Subtract the rater's fitted leniency
        TwoWay,
    }
    /// What counts equally in a peer score.
    AverageOver {
        /// Each rater
        Raters,
        /// Each item
        Items,
        /// Each row
        Ratings,
    }
    /// Where a model's self score comes from.
    SelfSource {
        /// Its own cell of the ballot, else its self-rating probes
        Ballot,
        /// Its self-rating probes
        Probes,
        /// The mean of that cell and each probe
        All,
    }
    /// A part of the analysis.
    Section {
        /// Peer score, self score, ego and rank
        Leaderboard,
        /// Who knows whom, and what is said of strangers
        Recognition,
        /// Rater and target effects, agreement and comparisons
        Effects,
        /// Votes
        Nominations,
        /// Picking out one's own text
        Lineup,
        /// Facts about oneself
        Quiz,
        /// Self-ratings under a false name
        Costume,
        /// Clusters of self-descriptions
        Archetypes,
        /// An author's style across tasks
        Signatures,
        /// Conversations between two instances
        Dialogues,
        /// Head-to-head verdicts
        Duels,
        /// Regrading one's own work
        Reviews,
        /// Tags, sizes and dates
        Profiles,
    }
}

impl Normalize {
    /// Whether it gives every rater the same mean, whatever that rater saw.
    pub(crate) fn levels_raters(self) -> bool {
        matches!(
            self,
            Normalize::Center | Normalize::Zscore | Normalize::Rank
        )
    }
}

impl Ci {
    pub(crate) fn method(self) -> Option<Method> {
        match self {
            Ci::Auto => None,
            Ci::Expanded => Some(Method::Expanded),
            Ci::Percentile => Some(Method::Percentile),
            Ci::Basic => Some(Method::Basic),
            Ci::Bca => Some(Method::Bca),
            Ci::BootstrapT => Some(Method::BootstrapT),
            Ci::T => Some(Method::T),
        }
    }
}

const RESAMPLES: usize = 10_000;
const MOST_RESAMPLES: usize = 10_000_000;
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
    /// Leave out a model, as rater and as target (repeatable)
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
            only: Vec::new(),
            embeddings: TF_IDF.to_owned(),
            no_report: false,
            save_draws: false,
        }
    }
}

impl Settings {
    pub(crate) fn from_map(map: Map<String, Value>) -> Result<Self> {
        serde_json::from_value(map.into())
            .map_err(|cause| Error::new(format!("the study's settings cannot be read: {cause}")))
    }

    pub(crate) fn to_map(&self) -> Map<String, Value> {
        serde_json::to_value(self)
            .ok()
            .and_then(|value| value.as_object().cloned())
            .unwrap_or_default()
    }

    /// The flags that turn `base` into these settings.
    pub(crate) fn arguments(&self, base: &Settings) -> Vec<String> {
        let base = base.to_map();
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let words = |(name, value): (String, Value)| {
            let flag = format!("--{}", name.replace('_', "-"));
            match value {
                Value::Bool(_) => vec![flag],
                Value::Array(values) => values
                    .iter()
                    .flat_map(|value| [flag.clone(), text(value)])
                    .collect(),
                value => vec![flag, text(&value)],
            }
        };
        self.to_map()
            .into_iter()
            .filter(|(name, value)| base.get(name) != Some(value))
            .flat_map(words)
            .collect()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if !(self.level > 0.0 && self.level < 1.0) {
            return Err(
                Error::new(format!("--level {} is not between 0 and 1", self.level))
                    .help("for 95% intervals, write --level 0.95"),
            );
        }
        if !(2..=MOST_RESAMPLES).contains(&self.resamples) {
            return Err(
                Error::new(format!("--resamples must be from 2 to {MOST_RESAMPLES}"))
                    .help("for intervals without draws, use --ci t"),
            );
        }
        if self
            .threads
            .is_some_and(|threads| !(1..=1024).contains(&threads))
        {
            return Err(Error::new("--threads must be from 1 to 1024")
                .help("leave it out to use all cores"));
        }
        if (self.resample, self.average_over) == (Resample::Cells, AverageOver::Items) {
            return Err(
                Error::new("--resample cells does not suit --average-over items")
                    .help("use --resample items or models+items"),
            );
        }
        Ok(())
    }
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
