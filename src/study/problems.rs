//! The list of everything that was left out or repaired.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::messages::Message;
use crate::base::spelling::excerpt;
use crate::table::{Cell, Kind, Table, Value, record};

/// Where a row came from.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub file: Arc<str>,
    pub line: Option<usize>,
    pub record: Option<usize>,
}

impl Origin {
    pub fn new(file: &str, line: Option<usize>, record: Option<usize>) -> Self {
        Self {
            file: file.into(),
            line,
            record,
        }
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.file)?;
        if let Some(line) = self.line {
            write!(formatter, ", line {line}")?;
        }
        if let Some(record) = self.record {
            write!(formatter, ", record {record}")?;
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Outcome {
    #[default]
    LeftOut,
    /// Left out because the value is empty, or says that it is.
    Missing,
    /// An optional value could not be read, and the rest of its row was kept.
    KeptInPart,
    Repaired,
    /// Dropped or merged as `--duplicates` asked.
    Duplicate,
}

impl Outcome {
    pub const ALL: [Outcome; 5] = [
        Outcome::LeftOut,
        Outcome::Missing,
        Outcome::KeptInPart,
        Outcome::Repaired,
        Outcome::Duplicate,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Outcome::LeftOut => "left_out",
            Outcome::Missing => "missing",
            Outcome::KeptInPart => "kept_in_part",
            Outcome::Repaired => "repaired",
            Outcome::Duplicate => "duplicate",
        }
    }

    pub fn in_words(self) -> String {
        self.name().replace('_', " ")
    }
}

impl From<Outcome> for Value<'_> {
    fn from(outcome: Outcome) -> Self {
        outcome.name().into()
    }
}

impl<'a> Cell<'a> for Outcome {
    const KIND: Kind = Kind::Text;

    fn read(value: Value<'a>) -> Option<Self> {
        Outcome::ALL
            .into_iter()
            .find(|outcome| outcome.name() == value.text())
    }
}

#[derive(Debug, Clone)]
pub struct Problem {
    pub outcome: Outcome,
    pub column: String,
    pub value: String,
    pub reason: String,
    pub code: String,
}

impl Problem {
    pub fn new(outcome: Outcome, column: &str, value: &str, reason: impl Message) -> Self {
        Self {
            outcome,
            column: column.to_owned(),
            value: excerpt(value, 120),
            reason: reason.to_string(),
            code: reason.code(),
        }
    }

    pub fn left_out(column: &str, value: &str, reason: impl Message) -> Self {
        Self::new(Outcome::LeftOut, column, value, reason)
    }

    /// Its row of the problems table.
    pub fn at<'a>(&'a self, origin: &'a Origin) -> Listed<'a> {
        Listed {
            file: &origin.file,
            line: origin.line,
            column: &self.column,
            value: &self.value,
            reason: &self.reason,
            outcome: self.outcome,
            record: origin.record,
            code: &self.code,
        }
    }
}

record! {
    /// Each row or reply that was left out or repaired
    pub struct Listed<'a> in "problems" {
        /// The input file
        file: &'a str,
        /// The line, or the row in a file without lines
        line: Option<usize>,
        /// The column or field at fault
        column: &'a str,
        /// The start of what it held
        value: &'a str,
        /// What is wrong
        reason: &'a str,
        /// left_out, missing, kept_in_part, repaired or duplicate
        outcome: Outcome,
        /// The place among the records of that line, where a line holds several
        record: Option<usize>,
        /// The kind of reason, in a word that stays the same in later releases
        code: &'a str,
    }
}

/// "3 left out, 1 repaired", or nothing when there are no problems.
pub fn summary(problems: &Table) -> Result<Option<String>> {
    let listed: Vec<Listed<'_>> = problems.records()?;
    let mut counts = Vec::new();
    for outcome in Outcome::ALL {
        let count = listed
            .iter()
            .filter(|problem| problem.outcome == outcome)
            .count();
        if count > 0 {
            counts.push(format!("{count} {}", outcome.in_words()));
        }
    }
    Ok((!counts.is_empty()).then(|| counts.join(", ")))
}
