//! The one schema in which every number is reported.

use serde::Serialize;

use crate::table::old::{Row, Table};
use crate::table::{Field, Value, integer, number, text};

/// One number with its uncertainty. What is absent is `None` or empty, and `status` says why.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Unique and stable, such as `ego.aster_4_1_nano`.
    pub key: String,
    /// What was measured, such as `peer_score`.
    pub statistic: String,
    /// The model, or empty for the whole study.
    pub subject: String,
    /// A further split, such as a question or a judge.
    pub detail: String,
    /// Empty for the mean over axes.
    pub axis: String,
    /// The variant of the experiment.
    pub condition: String,
    /// Computed from the data, never from the draws.
    pub estimate: Option<f64>,
    /// Its standard error.
    pub std_error: Option<f64>,
    /// The interval's lower end.
    pub conf_low: Option<f64>,
    /// The interval's upper end.
    pub conf_high: Option<f64>,
    /// The interval's nominal coverage.
    pub conf_level: Option<f64>,
    /// Of the test that the methods page names for the statistic.
    pub p_value: Option<f64>,
    /// How many raters, models, trials or cells it rests on.
    pub n: Option<usize>,
    /// The kind of interval really used.
    pub method: String,
    /// What was treated as a sample.
    pub unit: String,
    /// `ok`, `constant`, `too_few` or `not_estimable`.
    pub status: String,
}

pub const FIELDS: [Field; 16] = [
    text(
        "key",
        "Unique and stable: the next five columns, slugged and joined by dots",
    ),
    text("statistic", "What was measured"),
    text("subject", "The model, or empty for the whole study"),
    text("detail", "A further split, such as a question or a judge"),
    text("axis", "Empty for the mean over axes"),
    text("condition", "The variant of the experiment"),
    number("estimate", "Computed from the data, unrounded"),
    number("std_error", "Its standard error"),
    number("conf_low", "The interval's lower end"),
    number("conf_high", "The interval's upper end"),
    number("conf_level", "The interval's nominal coverage"),
    number(
        "p_value",
        "Of the test that the methods page names for the statistic",
    ),
    integer("n", "How many raters, models, trials or cells it rests on"),
    text("method", "The kind of interval really used"),
    text("unit", "What was treated as a sample"),
    text(
        "status",
        "ok, or why something is absent: constant, too_few or not_estimable",
    ),
];

impl Estimate {
    pub(crate) fn interval(&self) -> Option<[f64; 2]> {
        Some([self.conf_low?, self.conf_high?])
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = Value<'_>> {
        let names = [
            &self.key,
            &self.statistic,
            &self.subject,
            &self.detail,
            &self.axis,
            &self.condition,
        ];
        let numbers = [
            self.estimate,
            self.std_error,
            self.conf_low,
            self.conf_high,
            self.conf_level,
            self.p_value,
        ];
        let rest = [
            self.n.into(),
            (&self.method).into(),
            (&self.unit).into(),
            (&self.status).into(),
        ];
        names
            .into_iter()
            .map(Value::from)
            .chain(numbers.map(Value::from))
            .chain(rest)
    }

    pub(crate) fn from_row(row: Row<'_>) -> Self {
        let text = |name: &str| row.text(name).to_owned();
        Self {
            key: text("key"),
            statistic: text("statistic"),
            subject: text("subject"),
            detail: text("detail"),
            axis: text("axis"),
            condition: text("condition"),
            estimate: row.number("estimate"),
            std_error: row.number("std_error"),
            conf_low: row.number("conf_low"),
            conf_high: row.number("conf_high"),
            conf_level: row.number("conf_level"),
            p_value: row.number("p_value"),
            n: row.count("n"),
            method: text("method"),
            unit: text("unit"),
            status: text("status"),
        }
    }
}

pub fn to_table<'a>(estimates: impl IntoIterator<Item = &'a Estimate>) -> Table {
    let mut table = Table::new("estimates", "Every number, in one schema", FIELDS);
    estimates
        .into_iter()
        .for_each(|estimate| table.push(estimate.values()));
    table
}
