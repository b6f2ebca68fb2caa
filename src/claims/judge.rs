//! A claim judged against results.

use super::difference::{are_unlinked, compare, paired};
use super::printed::{self, Printed};
use super::{Claim, arithmetic};
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::results::words::capitalized;
use crate::results::{Estimate, Form, Results};
use crate::stats::{Alternative, Status, TOLERANCE};
use crate::table::{Cell, Kind, Value};

const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Verdict {
    #[default]
    Holds,
    /// The estimate leans that way, but the evidence does not clear the level.
    Unsupported,
    Contradicted,
    /// No data of that size gives this figure.
    Impossible,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Holds => "holds",
            Verdict::Unsupported => "unsupported",
            Verdict::Contradicted => "contradicted",
            Verdict::Impossible => "impossible",
        }
    }

    /// For a claim that something is positive, given its estimate and whether the evidence clears the level.
    pub(super) fn of_direction(excess: f64, is_clear: bool) -> Self {
        if excess < -TOLERANCE {
            Verdict::Contradicted
        } else if is_clear && excess > TOLERANCE {
            Verdict::Holds
        } else {
            Verdict::Unsupported
        }
    }
}

impl From<Verdict> for Value<'_> {
    fn from(verdict: Verdict) -> Self {
        verdict.name().into()
    }
}

impl<'a> Cell<'a> for Verdict {
    const KIND: Kind = Kind::Text;

    fn read(value: Value<'a>) -> Option<Self> {
        let all = [
            Verdict::Holds,
            Verdict::Unsupported,
            Verdict::Contradicted,
            Verdict::Impossible,
        ];
        all.into_iter()
            .find(|verdict| verdict.name() == value.text())
    }
}

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    pub verdict: Verdict,
    pub estimate: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub p_value: Option<f64>,
    pub reason: String,
    /// Every number in the results that the verdict was drawn from.
    pub grounds: Vec<f64>,
}

impl Judgement {
    /// A claim with several parts gets the worst of their verdicts.
    pub(super) fn add(&mut self, verdict: Verdict, reason: &str) {
        self.verdict = self.verdict.max(verdict);
        self.reason = format!("{} {}.", self.reason, capitalized(reason))
            .trim_start()
            .to_owned();
    }

    /// Judges what the claim says that the value is, if it says so.
    pub(super) fn add_says(&mut self, claim: &Claim, value: f64) -> Result<()> {
        let Some(says) = &claim.says else {
            return Ok(());
        };
        let printed = Printed::from_says(says)?;
        if printed.matches(value) {
            self.add(
                Verdict::Holds,
                &format!("the data give {}", printed.show(value)),
            );
        } else {
            self.add(
                Verdict::Contradicted,
                &format!("the data give {}, not {says}", printed.show(value)),
            );
        }
        Ok(())
    }
}

/// `level` applies to claims without data; results carry their own.
pub fn judge(claim: &Claim, results: Option<&Results>, level: f64) -> Result<Judgement> {
    let has_own_figures = claim
        .trials
        .or(claim.n)
        .or(claim.mean_of)
        .or(claim.successes)
        .is_some()
        || claim.r.is_some();
    let judged = match (&claim.key, results) {
        _ if claim.says.is_none() && claim.directions().next().is_none() => {
            Err(Error::new(ResultsFault::ClaimStatesNothing))
        }
        (Some(key), Some(results)) => against_results(claim, key, results),
        (Some(key), None) if !has_own_figures => Err(Error::new(ResultsFault::ClaimNeedsResults {
            key: key.clone(),
        })),
        _ => arithmetic::judge(claim, level),
    };
    judged.map_err(|error| error.at(&claim.place))
}

/// The range that the evidence allows. An exact count has no uncertainty; any other value without an interval could
/// be anything.
fn evidence(estimate: &Estimate, results: &Results) -> [f64; 2] {
    match (estimate.interval(), estimate.estimate) {
        (Some(interval), _) => interval,
        (None, Some(value)) if results.statistic(estimate).is_exact => [value; 2],
        _ => UNBOUNDED,
    }
}

fn stated(estimate: &Estimate, results: &Results) -> String {
    let statement = format!(
        "{} is {}",
        results.phrase(estimate),
        results.with_uncertainty(estimate, None)
    );
    let is_unmeasured = estimate.has_status(Status::Ok) && evidence(estimate, results) == UNBOUNDED;
    if is_unmeasured {
        format!("{statement} (no interval: {})", results.absence(estimate))
    } else {
        statement
    }
}

/// "Below 50" would hold for every share.
fn refuse_bare_percentages(claim: &Claim, form: Form) -> Result<()> {
    for given in [&claim.says, &claim.above, &claim.below]
        .into_iter()
        .flatten()
    {
        let number = given.to_string();
        if matches!(form, Form::Share | Form::Points)
            && number.parse::<f64>().is_ok_and(|number| number.abs() > 1.0)
        {
            return Err(Error::new(ResultsFault::BarePercentage { number }));
        }
    }
    Ok(())
}

/// An estimate minus what it is claimed to lie above or below.
struct Excess {
    value: f64,
    /// What the evidence allows it to be.
    range: [f64; 2],
    reason: String,
}

fn over_number(own: &Estimate, value: f64, bound: f64, results: &Results) -> Excess {
    Excess {
        value: value - bound,
        range: evidence(own, results).map(|end| end - bound),
        reason: stated(own, results),
    }
}

/// The range of the first minus the second, and the reason to give.
fn paired_anew(
    own: &Estimate,
    other: &Estimate,
    both: String,
    results: &Results,
) -> ([f64; 2], String) {
    let ([low, high], [other_low, other_high]) = (evidence(own, results), evidence(other, results));
    // With no joint interval, only intervals that do not overlap are safe to call different.
    let apart = [low - other_high, high - other_low];
    if own.interval().is_none() || other.interval().is_none() {
        return (apart, both);
    }
    match compare(own, other, results) {
        Ok(compared) => (
            compared.difference.interval().unwrap_or(apart),
            format!(
                "{both}; the paired difference is {}",
                compared.in_words(None)
            ),
        ),
        Err(error) => (
            apart,
            format!(
                "{both}; their intervals are compared, since {}",
                error.message()
            ),
        ),
    }
}

fn over_estimate(own: &Estimate, value: f64, other: &Estimate, results: &Results) -> Excess {
    let value = value - other.estimate.unwrap_or(f64::NAN);
    let both = format!("{}, and {}", stated(own, results), stated(other, results));
    let (range, reason) = match paired(own, other, results) {
        Some((Estimate { estimate: None, .. }, _)) => {
            (UNBOUNDED, format!("{both}, but no rater scored both"))
        }
        Some((pair, sign))
            if pair
                .estimate
                .is_some_and(|paired| sign * paired * value < 0.0) =>
        {
            (
                UNBOUNDED,
                format!(
                    "{both}, but {}, which points the other way",
                    stated(pair, results)
                ),
            )
        }
        Some((pair, sign)) => (
            evidence(pair, results).map(|end| sign * end),
            stated(pair, results),
        ),
        None if are_unlinked(own, other, results) => (
            UNBOUNDED,
            format!("{both}, but they are in different groups, which no rater links"),
        ),
        None => paired_anew(own, other, both, results),
    };
    Excess {
        value,
        range,
        reason,
    }
}

/// The estimate's p-value, if it tests just this claim: that the estimate lies on the side `sign` of `bound`.
fn own_test(estimate: &Estimate, bound: f64, sign: f64, results: &Results) -> Option<f64> {
    let side = if sign > 0.0 {
        Alternative::Greater
    } else {
        Alternative::Less
    };
    let looks_there = [Alternative::TwoSided, side]
        .iter()
        .any(|one| estimate.alternative == one.name());
    // A pair's p-value allows for all the other pairs, while a claim and an interval are about one.
    let is_for_family = results.statistic(estimate).traits.has_adjusted_p;
    let is_against_bound = (estimate.null? - bound).abs() < TOLERANCE;
    estimate
        .p_value
        .filter(|_| looks_there && is_against_bound && !is_for_family)
}

fn against_results(claim: &Claim, key: &str, results: &Results) -> Result<Judgement> {
    let own = results.require(key)?;
    let mut judged = Judgement {
        estimate: own.estimate,
        interval: own.interval(),
        ..Judgement::default()
    };
    let Some(value) = own.estimate else {
        judged.add(
            Verdict::Unsupported,
            &format!("there is no estimate: {}", results.absence(own)),
        );
        return Ok(judged);
    };
    refuse_bare_percentages(claim, results.form(own))?;
    judged.grounds.push(value);
    judged.add_says(claim, value)?;
    for (sign, bound) in claim.directions() {
        let excess = match printed::bound(bound) {
            Some(bound) => over_number(own, value, bound, results),
            None => over_estimate(own, value, results.require(&bound.to_string())?, results),
        };
        judged
            .grounds
            .extend([excess.value].into_iter().chain(excess.range));
        let p_value = own_test(own, value - excess.value, sign, results);
        let is_clear = match p_value {
            Some(p_value) => p_value <= 1.0 - results.settings.level + TOLERANCE,
            None => excess.range.iter().all(|end| sign * end > 0.0),
        };
        judged.p_value = p_value.or(judged.p_value);
        judged.add(
            Verdict::of_direction(sign * excess.value, is_clear),
            &excess.reason,
        );
    }
    Ok(judged)
}
