//! An estimate as a number, an interval or a sentence.

use super::{Estimate, Form, Results, format};
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::settings::{Choice, Normalize};
use crate::stats::Status;

pub const SIMULATED: &str = "Simulated data: the models and their answers are fictional.";

/// The method of an interval that is the range of shuffled data, and no confidence interval.
pub const PERMUTATION: &str = "permutation";

/// The `detail` of an estimate that treats the items as the sample, beside one that treats the judges so.
pub const THESE_JUDGES: &str = "these judges";
/// The `detail` of an estimate that treats the judges as the sample, beside one that treats the items so.
pub const JUDGES_IN_GENERAL: &str = "judges in general";

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .map(|first| first.to_uppercase().chain(characters).collect())
        .unwrap_or_default()
}

/// A condition as it is named in a contrast.
pub fn condition_name(condition: &str) -> &str {
    if condition.is_empty() {
        "no condition"
    } else {
        condition
    }
}

/// The `detail` of a contrast between two conditions.
pub fn contrast_name(later: &str, earlier: &str) -> String {
    format!(
        "{} minus {}",
        condition_name(later),
        condition_name(earlier)
    )
}

impl Results {
    pub(crate) fn form(&self, estimate: &Estimate) -> Form {
        self.statistic(estimate).form
    }

    /// Why an estimate or its interval is absent.
    pub(crate) fn absence(&self, estimate: &Estimate) -> &'static str {
        if estimate.has_status(Status::Constant) {
            "the values do not vary"
        } else if estimate.has_status(Status::TooFew) {
            "too few observations"
        } else if estimate.has_status(Status::NotEstimable) {
            "it cannot be estimated from these data"
        } else if self.statistic(estimate).is_exact {
            "it is a count or a single answer"
        } else {
            "its uncertainty is not measured"
        }
    }

    /// A model's name as it is printed.
    pub(crate) fn name<'a>(&'a self, model: &'a str) -> &'a str {
        self.run.labels.get(model).map_or(model, String::as_str)
    }

    pub(crate) fn detail_name<'a>(&'a self, estimate: &'a Estimate) -> &'a str {
        let named = self.run.detail_names.get(&estimate.key);
        named.map_or_else(|| self.name(&estimate.detail), String::as_str)
    }

    /// The same as `phrase`, without the axis and the condition.
    pub(crate) fn short_phrase(&self, estimate: &Estimate) -> String {
        self.statistic(estimate)
            .phrase(self.name(&estimate.subject), self.detail_name(estimate))
    }

    /// "the peer score of Aster 4o on capability (condition blind)".
    pub(crate) fn phrase(&self, estimate: &Estimate) -> String {
        let mut phrase = self.short_phrase(estimate);
        if !estimate.axis.is_empty() {
            phrase += &format!(" on {}", estimate.axis);
        }
        if !estimate.condition.is_empty() {
            phrase += &format!(" (condition {})", estimate.condition);
        }
        phrase
    }

    pub(crate) fn value(&self, estimate: &Estimate) -> Result<f64> {
        let (key, why) = (&estimate.key, self.absence(estimate));
        estimate.estimate.ok_or_else(|| {
            Error::new(ResultsFault::EstimateHasNoValue {
                key: key.clone(),
                why,
            })
        })
    }

    pub(crate) fn number(&self, estimate: &Estimate, decimals: Option<usize>) -> Result<String> {
        Ok(format::with_unit(
            self.value(estimate)?,
            self.form(estimate),
            decimals,
        ))
    }

    /// "5.66 to 6.48".
    pub(crate) fn interval(&self, estimate: &Estimate, decimals: Option<usize>) -> Result<String> {
        let Some(ends) = estimate.interval() else {
            let (key, why) = (estimate.key.clone(), self.absence(estimate));
            return Err(Error::new(ResultsFault::EstimateHasNoInterval { key, why }));
        };
        Ok(format::range(ends, self.form(estimate), decimals))
    }

    /// "6.07 (95% CI 5.66 to 6.48)", or the number and why it has no interval.
    pub(crate) fn with_uncertainty(&self, estimate: &Estimate, decimals: Option<usize>) -> String {
        let Ok(number) = self.number(estimate, decimals) else {
            return "not estimable from these data".to_owned();
        };
        let kind = if estimate.method == PERMUTATION {
            "of shuffles:"
        } else {
            "CI"
        };
        match (self.interval(estimate, decimals), estimate.conf_level) {
            (Ok(interval), Some(level)) => {
                format!("{number} ({} {kind} {interval})", format::level(level))
            }
            _ if estimate.has_status(Status::Ok) => number,
            _ => format!("{number} (no interval: {})", self.absence(estimate)),
        }
    }

    pub(crate) fn sentence(&self, estimate: &Estimate, decimals: Option<usize>) -> String {
        let units = match self.settings.normalize {
            _ if self.form(estimate) != Form::Score
                || !self
                    .statistic(estimate)
                    .choices
                    .contains(&Choice::Normalize) =>
            {
                ""
            }
            Normalize::None => "",
            Normalize::Center => ", with each rater's scores centred",
            Normalize::Zscore => ", with each rater's scores as z-scores",
            Normalize::Rank => ", with each rater's scores as ranks from 0 to 1",
            Normalize::TwoWay => ", with scores adjusted for each rater's leniency",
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
