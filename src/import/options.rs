//! The input flags. Each is also a key of `study.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::answer_format::AnswerFormat;
use crate::base::error::{Error, Result};
use crate::base::folder::Home;
use crate::base::messages::{ImportFault, ReplyFault};
use crate::base::spelling::{fold, keyword};
use crate::settings::{Settings, comma_list, flag_with};
use crate::study::schema::{self, SCHEMAS, Schema};

/// The lowest and the highest valid score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoreScale {
    /// The lowest valid score.
    pub min: f64,
    /// The highest valid score.
    pub max: f64,
}

impl FromStr for ScoreScale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end = |end: &str| end.trim().parse::<f64>().ok().filter(|end| end.is_finite());
        match text.split_once(':').map(|(min, max)| (end(min), end(max))) {
            Some((Some(min), Some(max))) if min < max => Ok(Self { min, max }),
            _ => Err(ImportFault::MalformedScale.to_string()),
        }
    }
}

impl fmt::Display for ScoreScale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.min, self.max)
    }
}

impl<'de> Deserialize<'de> for ScoreScale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            toml::Value::Array(ends) => ends
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(":"),
            other => other.to_string(),
        };
        text.parse().map_err(serde::de::Error::custom)
    }
}

/// What to do when two rows rate the same thing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Duplicates {
    /// Stop, naming both lines
    #[default]
    Error,
    /// Average their scores
    Mean,
    /// Keep the first
    First,
    /// Keep the last
    Last,
}

/// How to read the input files. Start from `ImportOptions::default()`.
#[derive(Debug, Clone, Default, PartialEq, clap::Args, Deserialize)]
#[command(next_help_heading = "Input", about = None, long_about = None)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The table that the files hold (default: from the file's name, else its header)
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// Read our column OURS from the file's column THEIRS (repeatable)
    #[arg(long, value_name = "OURS=THEIRS", value_parser = assignment)]
    #[serde(deserialize_with = "assignments")]
    pub map: Vec<(String, String)>,
    /// Give every row this value, such as probe=ballot or condition=blind (repeatable)
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = assignment)]
    #[serde(deserialize_with = "assignments")]
    pub set: Vec<(String, String)>,
    /// The axes to read (default: every numeric field that is not a known column)
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub axes: Vec<String>,
    /// Keep these further columns, for --where, --by and formulas. They are never taken for axes
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub keep: Vec<String>,
    /// Columns that the analysis names. They are kept where a file has them.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) wanted: Vec<String>,
    /// Those of them by which the analysis parts the rows.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) parting: Vec<String>,
    /// The range of valid scores; any other score is left out
    #[arg(long, value_name = "MIN:MAX", allow_hyphen_values = true)]
    pub scale: Option<ScoreScale>,
    /// Read replies only in this form: double-brackets, result-tag, json, first-line, or a regular expression with one group
    #[arg(long, value_name = "FORMAT", allow_hyphen_values = true)]
    pub answer: Option<String>,
    /// The options of a duel or a line-up as the judges saw them, such as 'Output (a),Output (b)'
    #[arg(long, value_name = "FIRST,SECOND", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_list")]
    pub labels: Vec<String>,
    /// What to do when two rows rate the same thing (default: error)
    #[arg(long, value_enum)]
    pub duplicates: Option<Duplicates>,
    /// Stop at a row that cannot be used, instead of listing it in problems.csv
    #[arg(long)]
    pub strict: bool,
    /// The folder that holds a recipe's data (default: the recipe's own folder)
    #[arg(long, value_name = "DIR", alias = "data-dir")]
    pub data: Option<PathBuf>,
    /// A TOML file of the allowed tags, against which the roster is checked
    #[arg(long, value_name = "FILE")]
    pub registry: Option<PathBuf>,
    /// A catalogue of models in OpenRouter's JSON format, to fill gaps in the roster
    #[arg(long, value_name = "FILE")]
    pub catalogue: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((left, right)) if !left.trim().is_empty() && !right.trim().is_empty() => {
            Ok((keyword(left), right.trim().to_owned()))
        }
        _ => Err(ImportFault::MalformedAssignment.to_string()),
    }
}

/// A table, or a list of `left=right` as on the command line.
fn assignments<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<(String, String)>, D::Error> {
    let texts: Vec<String> = match toml::Value::deserialize(deserializer)? {
        toml::Value::Table(table) => table
            .iter()
            .map(|(left, right)| format!("{left}={}", unquoted(right)))
            .collect(),
        toml::Value::Array(list) => list.iter().map(unquoted).collect(),
        other => vec![unquoted(&other)],
    };
    texts
        .iter()
        .map(|text| assignment(text).map_err(serde::de::Error::custom))
        .collect()
}

fn unquoted(value: &toml::Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// One assignment for each column, from `own` where both have one.
fn merged(own: &[(String, String)], fallback: &[(String, String)]) -> Vec<(String, String)> {
    let by_column: BTreeMap<String, String> = fallback.iter().chain(own).cloned().collect();
    by_column.into_iter().collect()
}

fn first_filled(own: &[String], fallback: &[String]) -> Vec<String> {
    if own.is_empty() { fallback } else { own }.to_vec()
}

fn comma_separated(list: &[String]) -> Option<String> {
    (!list.is_empty()).then(|| list.join(","))
}

/// Fields of a raw reply's record, which `--map` and `--set` may name too.
const RECORD_FIELDS: [&str; 7] = [
    "authors",
    "probe",
    "response",
    "finish_reason",
    "names",
    "id",
    "skip",
];
pub const REPLIES: [&str; 2] = ["replies", "responses"];

impl ImportOptions {
    /// These options, with `fallback` filling what they leave open.
    pub(crate) fn or(&self, fallback: &Self) -> Self {
        Self {
            table: self.table.clone().or_else(|| fallback.table.clone()),
            map: merged(&self.map, &fallback.map),
            set: merged(&self.set, &fallback.set),
            axes: first_filled(&self.axes, &fallback.axes),
            keep: [&self.keep[..], &fallback.keep].concat(),
            wanted: [&self.wanted[..], &fallback.wanted].concat(),
            parting: [&self.parting[..], &fallback.parting].concat(),
            answer: self.answer.clone().or_else(|| fallback.answer.clone()),
            labels: first_filled(&self.labels, &fallback.labels),
            scale: self.scale.or(fallback.scale),
            duplicates: self.duplicates.or(fallback.duplicates),
            strict: self.strict || fallback.strict,
            data: self.data.clone().or_else(|| fallback.data.clone()),
            registry: self.registry.clone().or_else(|| fallback.registry.clone()),
            catalogue: self
                .catalogue
                .clone()
                .or_else(|| fallback.catalogue.clone()),
        }
    }

    /// These options, keeping the columns that some settings name.
    pub(crate) fn wanting(&self, settings: &Settings) -> Result<Self> {
        let wanted = Self {
            wanted: settings.columns()?,
            parting: settings.parting_columns()?,
            ..Self::default()
        };
        Ok(self.or(&wanted))
    }

    pub(crate) fn kept(&self) -> Vec<String> {
        self.keep
            .iter()
            .chain(&self.wanted)
            .map(|name| keyword(name))
            .collect()
    }

    /// Whether a file's column is kept, under its own name or another.
    pub(crate) fn keeps(&self, heading: &str) -> bool {
        let (kept, name) = (self.kept(), keyword(heading));
        kept.contains(&name)
            || self
                .map
                .iter()
                .any(|(ours, theirs)| kept.contains(ours) && keyword(theirs) == name)
    }

    /// Whether they leave a store as it is.
    pub(crate) fn change_nothing(&self) -> bool {
        let neutral = Self {
            strict: false,
            wanted: Vec::new(),
            parting: Vec::new(),
            ..self.clone()
        };
        neutral == Self::default()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(table) = &self.table {
            check_table(table)?;
        }
        for (ours, theirs) in self.map.iter().chain(&self.set) {
            if !self.kept().contains(ours) {
                check_assignment(ours, theirs)?;
            }
        }
        if let Some(answer) = &self.answer {
            AnswerFormat::parse(answer)?;
        }
        let distinct: BTreeSet<String> = self.labels.iter().map(|label| fold(label)).collect();
        if distinct.len() == 1 || distinct.len() < self.labels.len() || distinct.contains("") {
            return Err(Error::new(ReplyFault::IndistinctLabels));
        }
        Ok(())
    }

    /// The flags that give these options, with paths cut to their last part.
    pub(crate) fn arguments(&self, home: &Home) -> Vec<String> {
        let mut flags = vec![("--table", self.table.clone())];
        for (flag, pairs) in [("--map", &self.map), ("--set", &self.set)] {
            for (left, right) in pairs {
                flags.push((flag, Some(format!("{left}={right}"))));
            }
        }
        let duplicates = self
            .duplicates
            .map(|choice| format!("{choice:?}").to_lowercase());
        flags.extend([
            ("--axes", comma_separated(&self.axes)),
            ("--keep", comma_separated(&self.keep)),
            ("--answer", self.answer.clone()),
            ("--labels", comma_separated(&self.labels)),
            ("--scale", self.scale.map(|scale| scale.to_string())),
            ("--duplicates", duplicates),
            (
                "--data",
                self.data.as_deref().map(|path| home.argument(path)),
            ),
            (
                "--registry",
                self.registry.as_deref().map(|path| home.argument(path)),
            ),
            (
                "--catalogue",
                self.catalogue.as_deref().map(|path| home.argument(path)),
            ),
        ]);
        let mut words = Vec::new();
        for (flag, value) in flags {
            if let Some(value) = value {
                words.extend(flag_with(flag, value));
            }
        }
        if self.strict {
            words.push("--strict".to_owned());
        }
        words
    }
}

fn check_table(table: &str) -> Result<()> {
    if Schema::named(table).is_some() || REPLIES.contains(&table) {
        return Ok(());
    }
    let known: Vec<&str> = SCHEMAS
        .iter()
        .map(|schema| schema.name)
        .chain([REPLIES[0]])
        .collect();
    let fault = ImportFault::UnknownInputTable {
        table: table.to_owned(),
        known: known.clone(),
    };
    Err(Error::new(fault).or_nearest(table, known))
}

fn check_assignment(ours: &str, theirs: &str) -> Result<()> {
    if schema::is_column(ours) || RECORD_FIELDS.contains(&ours) {
        return Ok(());
    }
    let right = keyword(theirs);
    if schema::is_column(&right) {
        let left = ours.to_owned();
        return Err(Error::new(ImportFault::ReversedAssignment { left, right }));
    }
    let fault = ImportFault::UnknownAssignedColumn {
        column: ours.to_owned(),
        common: schema::RATINGS.key,
    };
    let fields = SCHEMAS.iter().flat_map(|schema| schema.fields);
    Err(Error::new(fault).or_nearest(ours, fields.map(|field| &*field.name)))
}
