//! The one schema in which every number is reported.

use crate::base::error::Result;
use crate::stats::{Inference, Status};
use crate::table::{Table, record};

record! {
    /// One number with its uncertainty. What is absent is `None` or empty, and `status` says why.
    pub struct Estimate in "estimates" with [derive(serde::Serialize), non_exhaustive] {
        /// Unique and stable: the next five columns, slugged and joined by dots
        key: String,
        /// What was measured
        statistic: String,
        /// The model, or empty for the whole study
        subject: String,
        /// A further split, such as a question or a judge
        detail: String,
        /// Empty for the mean over axes
        axis: String,
        /// The variant of the experiment
        condition: String,
        /// Computed from the data, unrounded
        estimate: Option<f64>,
        /// Its standard error
        std_error: Option<f64>,
        /// The interval's lower end
        conf_low: Option<f64>,
        /// The interval's upper end
        conf_high: Option<f64>,
        /// The interval's nominal coverage
        conf_level: Option<f64>,
        /// Of the test against `null`, which the methods page names
        p_value: Option<f64>,
        /// How many raters, models, trials or cells it rests on
        n: Option<usize>,
        /// The kind of interval really used
        method: String,
        /// What was treated as a sample
        unit: String,
        /// ok, or why something is absent: constant, too_few or not_estimable
        status: String,
        /// The value that the p-value tests against: zero, or what chance would give
        null: Option<f64>,
        /// The side of `null` on which the test looks: two.sided, greater or less
        alternative: String,
        /// The degrees of freedom, where the interval or the test has them
        df: Option<f64>,
        /// The p-value by Holm's method, among the models or pairs that have this statistic
        p_adjusted: Option<f64>,
    }
}

impl Estimate {
    /// Its numbers, without a key or names.
    pub(crate) fn new(inference: &Inference, n: usize, level: f64) -> Self {
        let test = inference.test;
        Self {
            estimate: inference.estimate,
            std_error: inference.std_error,
            conf_low: inference.interval.map(|[low, _]| low),
            conf_high: inference.interval.map(|[_, high]| high),
            conf_level: inference.interval.map(|_| level),
            p_value: inference.p_value(),
            n: Some(n),
            method: inference.method.to_owned(),
            unit: inference.unit.clone(),
            status: inference.status.name().to_owned(),
            null: test.map(|test| test.null),
            alternative: test.map_or("", |test| test.alternative.name()).to_owned(),
            df: inference.freedom,
            p_adjusted: test
                .filter(|test| test.is_adjusted)
                .map(|test| test.p_value),
            ..Self::default()
        }
    }

    /// Whether both measure the same thing. Their keys can differ where names collide.
    pub(crate) fn is_of_same(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|one| {
            [
                &one.statistic,
                &one.subject,
                &one.detail,
                &one.axis,
                &one.condition,
            ]
        });
        own == theirs
    }

    pub(crate) fn interval(&self) -> Option<[f64; 2]> {
        Some([self.conf_low?, self.conf_high?])
    }

    pub(crate) fn has_status(&self, status: Status) -> bool {
        self.status == status.name()
    }

    /// Whether it is about the whole study, on the mean over axes.
    pub(crate) fn is_study_wide(&self) -> bool {
        self.subject.is_empty() && self.axis.is_empty()
    }
}

pub fn to_table<'a>(estimates: impl IntoIterator<Item = &'a Estimate>) -> Result<Table> {
    let mut table = Table::from_records(estimates.into_iter().cloned())?;
    "Every number, in one schema".clone_into(&mut table.description);
    Ok(table)
}
