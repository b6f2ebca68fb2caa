//! Where a section puts what it finds.

use std::borrow::Cow;

use crate::results::Statistic;
use crate::stats::Inference;
use crate::study::problems::{Origin, Problem};
use crate::table::Field;
use crate::table::old::Table;

pub struct Finding {
    pub statistic: &'static Statistic,
    pub subject: String,
    pub detail: String,
    pub axis: String,
    pub condition: String,
    pub n: usize,
    pub inference: Inference,
}

impl Finding {
    pub fn of(&mut self, subject: &str) -> &mut Self {
        subject.clone_into(&mut self.subject);
        self
    }

    pub fn detail(&mut self, detail: &str) -> &mut Self {
        detail.clone_into(&mut self.detail);
        self
    }
}

/// The declaration of a table of results.
pub struct TableSpec {
    pub name: &'static str,
    pub description: &'static str,
    pub fields: &'static [Field],
}

/// A table with one row per subject and one column per statistic, drawn from the estimates.
pub struct Pivot {
    pub name: &'static str,
    pub description: &'static str,
    /// What the subject and the detail are called here. Rows with a detail are used only if it has a name.
    pub subject: &'static str,
    pub detail: Option<&'static str>,
    /// Rows are sorted by the first: a rank upward, anything else downward.
    pub statistics: &'static [&'static Statistic],
}

#[derive(Default)]
pub struct Findings {
    pub found: Vec<Finding>,
    pub tables: Vec<Table>,
    pub warnings: Vec<String>,
    pub problems: Vec<(Origin, Problem)>,
    condition: String,
    axis: String,
}

impl Findings {
    /// Sets the condition and the axis of the findings that follow.
    pub fn within(&mut self, condition: &str, axis: &str) {
        (self.condition, self.axis) = (condition.to_owned(), axis.to_owned());
    }

    /// `n` is the number of raters, models, trials or cells behind the number.
    pub fn add(
        &mut self,
        statistic: &'static Statistic,
        n: usize,
        inference: Inference,
    ) -> &mut Finding {
        let (axis, condition) = (self.axis.clone(), self.condition.clone());
        self.found.push_mut(Finding {
            statistic,
            subject: String::new(),
            detail: String::new(),
            axis,
            condition,
            n,
            inference,
        })
    }

    pub fn table(&mut self, spec: &TableSpec) -> &mut Table {
        match self.tables.iter().position(|table| table.name == spec.name) {
            Some(position) => &mut self.tables[position],
            None => self
                .tables
                .push_mut(Table::new(spec.name, spec.description, spec.fields)),
        }
    }

    /// Warnings about single axes would only repeat those about their mean.
    pub fn warn(&mut self, warning: impl Into<Cow<'static, str>>) {
        let place = if self.condition.is_empty() {
            String::new()
        } else {
            format!("Condition {}: ", self.condition)
        };
        if self.axis.is_empty() {
            self.warnings.push(format!("{place}{}", warning.into()));
        }
    }
}
