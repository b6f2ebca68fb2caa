//! A claim judged against results.

use super::printed::{self, Printed};
use super::{Claim, Given, arithmetic};
use crate::analysis::effects::comparisons::PEER_DIFFERENCE;
use crate::analysis::{costume, leaderboard};
use crate::base::error::{Error, Result};
use crate::results::words::{absence, capitalized};
use crate::results::{Estimate, Form, Results};
use crate::stats::TOLERANCE;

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
        match excess {
            _ if excess < -TOLERANCE => Verdict::Contradicted,
            _ if is_clear && excess > TOLERANCE => Verdict::Holds,
            _ => Verdict::Unsupported,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    pub verdict: Verdict,
    pub estimate: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub p_value: Option<f64>,
    pub reason: String,
}

impl Judgement {
    /// A claim with several parts gets the worst of their verdicts.
    pub(super) fn add(&mut self, verdict: Verdict, reason: &str) {
        self.verdict = self.verdict.max(verdict);
        self.reason = format!("{} {}.", self.reason, capitalized(reason))
            .trim_start()
            .to_owned();
    }

    pub(super) fn add_says(&mut self, says: &Given, value: f64) -> Result<()> {
        let printed = Printed::from_says(says)?;
        match printed.matches(value) {
            true => self.add(
                Verdict::Holds,
                &format!("the data give {}", printed.show(value)),
            ),
            false => self.add(
                Verdict::Contradicted,
                &format!("the data give {}, not {says}", printed.show(value)),
            ),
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
            Err(Error::new("the claim states nothing").help("give it says, above or below"))
        }
        (Some(key), Some(results)) => against_results(claim, key, results),
        (Some(key), None) if !has_own_figures => Err(Error::new(format!(
            "the claim is about the estimate \"{key}\""
        ))
        .help("say where the results are, with --results")),
        _ => arithmetic::judge(claim, level),
    };
    judged.map_err(|error| error.at(&claim.place))
}

/// The range that the evidence allows. A count has no uncertainty; an estimate without an interval has no bounds.
fn evidence(estimate: &Estimate) -> [f64; 2] {
    let exact = estimate
        .estimate
        .filter(|_| estimate.status == "ok")
        .map(|value| [value; 2]);
    estimate.interval().or(exact).unwrap_or(UNBOUNDED)
}

/// The estimate of `a` minus `b` and its sign, where the results have one.
fn paired<'a>(a: &Estimate, b: &Estimate, results: &'a Results) -> Option<(&'a Estimate, f64)> {
    let direct = |a: &Estimate, b: &Estimate| match (a.statistic.as_str(), b.statistic.as_str()) {
        _ if !(a.axis.is_empty() && b.axis.is_empty() && a.condition == b.condition) => None,
        (first, second) if first == second && first == leaderboard::PEER_SCORE.name => results
            .of(&PEER_DIFFERENCE, &a.condition)
            .into_iter()
            .find(|pair| pair.subject == a.subject && pair.detail == b.subject),
        (first, second)
            if first == costume::R_REPUTATION.name && second == costume::R_WEARER.name =>
        {
            results.overall(&costume::R_DIFFERENCE, &a.condition)
        }
        _ => None,
    };
    direct(a, b)
        .map(|found| (found, 1.0))
        .or_else(|| direct(b, a).map(|found| (found, -1.0)))
}

fn in_different_groups(a: &Estimate, b: &Estimate, results: &Results) -> bool {
    let group = |estimate: &Estimate| {
        let row = results
            .table("leaderboard")?
            .rows()
            .find(|row| row.text("model") == estimate.subject);
        row.filter(|_| estimate.statistic == leaderboard::PEER_SCORE.name)
            .map(|row| row.text("group"))
    };
    group(a).zip(group(b)).is_some_and(|(a, b)| a != b)
}

/// "Below 50" would hold for every share.
fn refuse_bare_percentages(claim: &Claim, form: Form) -> Result<()> {
    let is_bare = |given: &&Given| {
        given
            .to_string()
            .parse::<f64>()
            .is_ok_and(|number| number.abs() > 1.0)
    };
    match [&claim.says, &claim.above, &claim.below]
        .into_iter()
        .flatten()
        .find(is_bare)
    {
        Some(given) if matches!(form, Form::Share | Form::Points) => {
            Err(Error::new(format!("{given} is too large for a share"))
                .help(format!("for a percentage, write \"{given}%\"")))
        }
        _ => Ok(()),
    }
}

fn against_results(claim: &Claim, key: &str, results: &Results) -> Result<Judgement> {
    let own = results.require(key)?;
    // The estimate's own test is against zero or chance, and says nothing of another bound.
    let tests_the_claim = claim
        .directions()
        .all(|(_, bound)| printed::bound(bound) == Some(0.0) && results.form(own) != Form::Share);
    let p_value = own.p_value.filter(|_| tests_the_claim);
    let mut judged = Judgement {
        estimate: own.estimate,
        interval: own.interval(),
        p_value,
        ..Judgement::default()
    };
    let Some(value) = own.estimate else {
        judged.add(
            Verdict::Unsupported,
            &format!("there is no estimate: {}", absence(&own.status)),
        );
        return Ok(judged);
    };
    refuse_bare_percentages(claim, results.form(own))?;
    claim
        .says
        .iter()
        .try_for_each(|says| judged.add_says(says, value))?;
    let [low, high] = evidence(own);
    let stated = |estimate: &Estimate| {
        format!(
            "{} is {}",
            results.phrase(estimate),
            results.with_uncertainty(estimate, None)
        )
    };
    for (sign, bound) in claim.directions() {
        let (difference, range, reason) = match printed::bound(bound) {
            Some(bound) => (value - bound, [low - bound, high - bound], stated(own)),
            None => {
                let other = results.require(&bound.to_string())?;
                let difference = value - other.estimate.unwrap_or(f64::NAN);
                let both = format!("{}, and {}", stated(own), stated(other));
                match paired(own, other, results) {
                    Some((pair, _)) if pair.estimate.is_none() => (
                        difference,
                        UNBOUNDED,
                        format!("{both}, but no rater scored both"),
                    ),
                    Some((pair, direction))
                        if pair
                            .estimate
                            .is_some_and(|paired| direction * paired * difference < 0.0) =>
                    {
                        (
                            difference,
                            UNBOUNDED,
                            format!("{both}, but {}, which points the other way", stated(pair)),
                        )
                    }
                    Some((pair, direction)) => (
                        difference,
                        evidence(pair).map(|end| direction * end),
                        stated(pair),
                    ),
                    None if in_different_groups(own, other, results) => (
                        difference,
                        UNBOUNDED,
                        format!("{both}, but they are in different groups"),
                    ),
                    // With no joint interval, only intervals that do not overlap are safe to call different.
                    None => (
                        difference,
                        [low - evidence(other)[1], high - evidence(other)[0]],
                        both,
                    ),
                }
            }
        };
        judged.add(
            Verdict::of_direction(sign * difference, range.iter().all(|end| sign * end > 0.0)),
            &reason,
        );
    }
    Ok(judged)
}
