//! One estimate minus another: by a difference that the results have, or else by pairing them anew.

use crate::analysis::compare::{self, cannot_pair};
use crate::base::error::Result;
use crate::results::{Difference, Estimate, Form, Results, format};
use crate::stats::distributions::t_two_sided;

/// The estimate of `a` minus `b`, where the results have one.
fn declared<'a>(a: &Estimate, b: &Estimate, results: &'a Results) -> Option<&'a Estimate> {
    if !a.axis.is_empty() || !b.axis.is_empty() || a.condition != b.condition {
        return None;
    }
    results
        .run
        .statistics
        .values()
        .find_map(|statistic| match statistic.difference? {
            Difference::Subjects(of) if a.statistic == of.name && b.statistic == of.name => {
                let mut pairs = results.of(statistic, &a.condition).into_iter();
                pairs.find(|pair| pair.subject == a.subject && pair.detail == b.subject)
            }
            Difference::Statistics(first, second)
                if a.statistic == first.name && b.statistic == second.name =>
            {
                results.overall(statistic, &a.condition)
            }
            _ => None,
        })
}

/// The paired difference of two estimates that the results have, and the sign that makes it the first minus the second.
pub fn paired<'a>(a: &Estimate, b: &Estimate, results: &'a Results) -> Option<(&'a Estimate, f64)> {
    let forward = declared(a, b, results).map(|found| (found, 1.0));
    forward.or_else(|| Some((declared(b, a, results)?, -1.0)))
}

/// The part of the design that an estimate can be compared within, where it matters and there are several.
fn part<'a>(estimate: &Estimate, results: &'a Results) -> Option<&'a String> {
    let parts = results.run.parts.get(&estimate.condition)?;
    parts
        .get(&estimate.subject)
        .filter(|_| results.statistic(estimate).traits.needs_link)
}

pub(super) fn are_unlinked(a: &Estimate, b: &Estimate, results: &Results) -> bool {
    a.condition == b.condition
        && part(a, results)
            .zip(part(b, results))
            .is_some_and(|(a, b)| a != b)
}

pub struct Compared {
    /// Its subject and its detail are the two keys.
    pub difference: Estimate,
    pub form: Form,
}

impl Compared {
    /// "5.6 points (95% CI 0.8 to 10.4)".
    pub fn in_words(&self, decimals: Option<usize>) -> String {
        let Estimate {
            estimate,
            conf_level,
            ..
        } = self.difference;
        let number = format::with_unit(estimate.unwrap_or(0.0), self.form, decimals);
        match self.difference.interval().zip(conf_level) {
            Some((ends, level)) => format!(
                "{number} ({} CI {})",
                format::level(level),
                format::range(ends, self.form, decimals)
            ),
            None if self.difference.has_status(crate::stats::Status::Constant) => {
                format!("{number} (no interval: it does not vary)")
            }
            None => format!("{number} (no interval: too few units)"),
        }
    }
}

/// A declared difference as this one pair's, with no allowance for other pairs.
fn signed(pair: &Estimate, sign: f64) -> Estimate {
    let ends = pair.interval().map(|ends| ends.map(|end| sign * end));
    let own_test = || Some(t_two_sided(pair.estimate? / pair.std_error?, pair.df?));
    Estimate {
        estimate: pair.estimate.map(|value| sign * value + 0.0),
        conf_low: ends.map(|[a, b]| a.min(b)),
        conf_high: ends.map(|[a, b]| a.max(b)),
        p_value: if pair.p_adjusted.is_some() {
            own_test()
        } else {
            pair.p_value
        },
        p_adjusted: None,
        ..pair.clone()
    }
}

pub fn compare(first: &Estimate, second: &Estimate, results: &Results) -> Result<Compared> {
    if are_unlinked(first, second, results) {
        return Err(cannot_pair(
            "they are in different groups, which no rater links",
        ));
    }
    let found = match paired(first, second, results) {
        Some((Estimate { estimate: None, .. }, _)) => {
            return Err(cannot_pair("no rater scored both"));
        }
        Some((pair, sign)) => signed(pair, sign),
        None => {
            let (inference, units) = compare::difference(first, second, results)?;
            Estimate::new(&inference, units, results.settings.level)
        }
    };
    let shared = |own: &String, other: &String| {
        if own == other {
            own.clone()
        } else {
            String::new()
        }
    };
    let difference = Estimate {
        key: format!("{} - {}", first.key, second.key),
        statistic: "difference".to_owned(),
        subject: first.key.clone(),
        detail: second.key.clone(),
        axis: shared(&first.axis, &second.axis),
        condition: shared(&first.condition, &second.condition),
        ..found
    };
    let form = results.form(first);
    Ok(Compared {
        difference,
        form: if form == Form::Share {
            Form::Points
        } else {
            form
        },
    })
}
