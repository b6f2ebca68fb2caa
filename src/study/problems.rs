//! The list of everything that was left out or repaired.

use std::sync::Arc;

use crate::spelling::excerpt;
use crate::table::{Row, Table, integer, push_row, text};

/// Where a row came from.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub file: Arc<str>,
    pub line: Option<usize>,
    pub record: Option<usize>,
}

impl Origin {
    pub fn of(row: Row<'_>) -> Self {
        Self {
            file: row.text("source_file").into(),
            line: row.count("source_line"),
            record: row.count("source_record"),
        }
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.file)?;
        self.line
            .map_or(Ok(()), |line| write!(formatter, ", line {line}"))?;
        self.record
            .map_or(Ok(()), |record| write!(formatter, ", record {record}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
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
}

#[derive(Debug, Clone)]
pub struct Problem {
    pub outcome: Outcome,
    pub column: String,
    pub value: String,
    pub reason: String,
}

impl Problem {
    pub fn new(outcome: Outcome, column: &str, value: &str, reason: impl Into<String>) -> Self {
        Self {
            outcome,
            column: column.to_owned(),
            value: excerpt(value, 120),
            reason: reason.into(),
        }
    }

    pub fn left_out(column: &str, value: &str, reason: impl Into<String>) -> Self {
        Self::new(Outcome::LeftOut, column, value, reason)
    }

    pub fn record(&self, origin: &Origin, problems: &mut Table) {
        push_row!(
            problems,
            &*origin.file,
            origin.line,
            &self.column,
            &self.value,
            &self.reason,
            self.outcome.name(),
            origin.record
        );
    }
}

pub fn empty_table() -> Table {
    let fields = [
        text("file", "The input file"),
        integer("line", "The line, or the row in a file without lines"),
        text("column", "The column or field at fault"),
        text("value", "The start of what it held"),
        text("reason", "What is wrong"),
        text(
            "outcome",
            "left_out, missing, kept_in_part, repaired or duplicate",
        ),
        integer(
            "record",
            "The place among the records of that line, where a line holds several",
        ),
    ];
    Table::new(
        "problems",
        "Each row or reply that was left out or repaired",
        fields,
    )
}

/// "3 left out, 1 repaired", or nothing when there are no problems.
pub fn summary(problems: &Table) -> Option<String> {
    let count = |outcome: Outcome| {
        let count = problems
            .rows()
            .filter(|row| row.text("outcome") == outcome.name())
            .count();
        (count > 0).then(|| format!("{count} {}", outcome.name().replace('_', " ")))
    };
    let counts: Vec<String> = Outcome::ALL.into_iter().filter_map(count).collect();
    (!counts.is_empty()).then(|| counts.join(", "))
}
