//! Where a section puts what it finds.

use crate::base::messages::AnalysisWarning;
use crate::results::{Form, Statistic};
use crate::stats::{Family, Inference, Request};
use crate::study::problems::{Origin, Problem};
use crate::table::{Builder, Record};

/// What an estimate is of.
#[derive(Clone)]
pub struct Label {
    pub statistic: &'static Statistic,
    pub n: usize,
    pub subject: String,
    pub detail: String,
    /// What to print for a detail that is only a number.
    pub detail_name: Option<String>,
    /// Its statistic's, unless one that ratings and duels share is of duels here.
    pub form: Form,
}

impl Statistic {
    /// Its study-wide estimate. `n` is the number of raters, models, trials or cells behind the number.
    pub fn with_n(&'static self, n: usize) -> Label {
        Label {
            statistic: self,
            n,
            subject: String::new(),
            detail: String::new(),
            detail_name: None,
            form: self.form,
        }
    }
}

impl Label {
    pub fn of(self, subject: &str) -> Self {
        Self {
            subject: subject.to_owned(),
            ..self
        }
    }

    pub fn detail(self, detail: &str) -> Self {
        Self {
            detail: detail.to_owned(),
            ..self
        }
    }

    pub fn printed_as(self, name: String) -> Self {
        Self {
            detail_name: Some(name),
            ..self
        }
    }

    pub fn in_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// The request, tested against the statistic's null.
    pub fn tested(&self, request: Request) -> Request {
        Request {
            null: self.statistic.null_value(),
            ..request
        }
    }
}

impl<'a, Fit> Family<'a, Label, Fit> {
    /// Asks for an estimate, tested against its statistic's null.
    pub fn ask(&mut self, label: Label, request: Request, read: impl Fn(&Fit) -> f64 + Sync + 'a) {
        let request = label.tested(request);
        self.add(label, request, read);
    }
}

pub struct Finding {
    pub label: Label,
    pub axis: String,
    pub condition: String,
    pub inference: Inference,
}

#[derive(Default)]
pub struct Findings {
    pub found: Vec<Finding>,
    pub tables: Vec<Builder>,
    /// Each with the condition in which it arose.
    pub warnings: Vec<(AnalysisWarning, String)>,
    pub problems: Vec<(Origin, Problem)>,
    condition: String,
    axis: String,
}

impl Findings {
    /// Sets the condition and the axis of the findings that follow. Sections leave this to `Strata`.
    pub fn within(&mut self, condition: &str, axis: &str) {
        (self.condition, self.axis) = (condition.to_owned(), axis.to_owned());
    }

    /// For a statistic of duels that ratings have too. Where a study has both, the duels' is set apart as an axis.
    pub fn within_duels(&mut self, condition: &str, has_ratings_too: bool) {
        self.within(condition, if has_ratings_too { "duels" } else { "" });
    }

    pub fn has(&self, statistic: &Statistic) -> bool {
        self.found
            .iter()
            .any(|found| found.label.statistic == statistic)
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.tables.iter().all(Builder::is_empty)
    }

    pub fn add(&mut self, label: Label, inference: Inference) {
        self.found.push(Finding {
            label,
            axis: self.axis.clone(),
            condition: self.condition.clone(),
            inference,
        });
    }

    pub fn add_all(&mut self, answers: impl IntoIterator<Item = (Label, Inference)>) {
        for (label, inference) in answers {
            self.add(label, inference);
        }
    }

    /// Adds a number that has no interval.
    pub fn observe(&mut self, label: Label, value: f64) {
        self.add(label, Inference::observed(value));
    }

    /// Adds rows to the table that their type declares.
    pub fn list<'a, R: Record<'a>>(&mut self, rows: impl IntoIterator<Item = R>) {
        let table = match self.tables.iter().position(|table| table.name == R::NAME) {
            Some(position) => &mut self.tables[position],
            None => self.tables.push_mut(Builder::of::<R>()),
        };
        table.extend(rows);
    }

    /// Warnings about single axes would only repeat those about their mean.
    pub fn warn(&mut self, warning: AnalysisWarning) {
        if self.axis.is_empty() {
            self.warnings.push((warning, self.condition.clone()));
        }
    }

    pub fn leave_out(&mut self, origin: Origin, problem: Problem) {
        self.problems.push((origin, problem));
    }
}
