//! An estimate as a number, an interval or a sentence.

use super::format;
use crate::base::error::{Error, Result};
use crate::results::{Estimate, Form, Results};

pub const SIMULATED: &str = "Simulated data: the models and their answers are fictional.";

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .map(|first| first.to_uppercase().chain(characters).collect())
        .unwrap_or_default()
}

/// Why an estimate or its interval is absent.
pub fn absence(status: &str) -> &'static str {
    match status {
        "constant" => "the values do not vary",
        "too_few" => "too few observations",
        "not_estimable" => "it cannot be estimated from these data",
        _ => "it is a count or a single answer",
    }
}

impl Results {
    pub(crate) fn form(&self, estimate: &Estimate) -> Form {
        self.statistic(&estimate.statistic).form
    }

    /// "the peer score of Aster 4o on capability, in the blind condition".
    pub(crate) fn phrase(&self, estimate: &Estimate) -> String {
        let mut phrase = self
            .statistic(&estimate.statistic)
            .phrase(&estimate.subject, &estimate.detail);
        if !estimate.axis.is_empty() {
            phrase += &format!(" on {}", estimate.axis);
        }
        if !estimate.condition.is_empty() {
            phrase += &format!(" (condition {})", estimate.condition);
        }
        phrase
    }

    pub(crate) fn number(&self, estimate: &Estimate, decimals: Option<usize>) -> Result<String> {
        let value = estimate.estimate.ok_or_else(|| {
            Error::new(format!(
                "{} has no value: {}",
                estimate.key,
                absence(&estimate.status)
            ))
        })?;
        Ok(format::with_unit(value, self.form(estimate), decimals))
    }

    /// "5.66 to 6.48".
    pub(crate) fn interval(&self, estimate: &Estimate, decimals: Option<usize>) -> Result<String> {
        let ends = estimate.interval().ok_or_else(|| {
            Error::new(format!(
                "{} has no interval: {}",
                estimate.key,
                absence(&estimate.status)
            ))
        })?;
        Ok(format::range(ends, self.form(estimate), decimals))
    }

    /// "6.07 (95% CI 5.66 to 6.48)", or the number and why it has no interval.
    pub(crate) fn with_uncertainty(&self, estimate: &Estimate, decimals: Option<usize>) -> String {
        let Ok(number) = self.number(estimate, decimals) else {
            return "not estimable from these data".to_owned();
        };
        let kind = if estimate.method == "permutation" {
            "of shuffles:"
        } else {
            "CI"
        };
        match (self.interval(estimate, decimals), estimate.conf_level) {
            (Ok(interval), Some(level)) => {
                format!("{number} ({} {kind} {interval})", format::level(level))
            }
            _ if estimate.status == "ok" => number,
            _ => format!("{number} (no interval: {})", absence(&estimate.status)),
        }
    }

    pub(crate) fn sentence(&self, estimate: &Estimate, decimals: Option<usize>) -> String {
        let units = match self
            .run
            .setting("normalize")
            .as_str()
            .filter(|_| self.form(estimate) == Form::Score)
        {
            Some("center") => ", with each rater's scores centred",
            Some("zscore") => ", with each rater's scores as z-scores",
            Some("rank") => ", with each rater's scores as ranks from 0 to 1",
            Some("two-way") => ", with scores adjusted for each rater's leniency",
            _ => "",
        };
        let statement = format!(
            "{} is {}{units}.",
            self.phrase(estimate),
            self.with_uncertainty(estimate, decimals)
        );
        if self.run.simulated {
            format!("In simulated data, {statement}")
        } else {
            capitalized(&statement)
        }
    }
}
