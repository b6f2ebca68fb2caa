//! A claim judged on its own figures, where there is no data.

use super::printed::{self, Printed};
use super::{Claim, Given, Judgement, Verdict};
use crate::base::error::{Error, Result};
use crate::results::Form;
use crate::results::format::{self, round};
use crate::stats::classical::{fisher, wilson};
use crate::stats::distributions::{binomial_upper, normal_cdf};

const FORMS: &str =
    "give key; or successes and trials; or r and n; or says with trials; or says with mean_of";

pub fn judge(claim: &Claim, level: f64) -> Result<Judgement> {
    let only_says = claim
        .says
        .as_ref()
        .filter(|_| claim.directions().next().is_none());
    match (
        claim.successes,
        claim.trials,
        claim.r,
        claim.n,
        claim.mean_of,
        only_says,
    ) {
        _ if [claim.trials, claim.n, claim.mean_of].contains(&Some(0)) => {
            Err(Error::new("trials, n and mean_of must be at least 1"))
        }
        (Some(successes), Some(trials), None, None, None, _) => {
            count(claim, successes, trials, level)
        }
        (None, None, Some(r), Some(pairs), None, _) => correlation(claim, r, pairs, level),
        (None, Some(trials), None, None, None, Some(says)) => fraction(says, trials, true),
        (None, None, None, None, Some(count), Some(says)) => fraction(says, count, false),
        _ => Err(Error::new("the claim's fields fit none of the forms").help(FORMS)),
    }
}

fn bound(given: &Given, range: std::ops::RangeInclusive<f64>) -> Result<f64> {
    let invalid = || {
        Error::new(format!(
            "the bound {given} is not a number from {} to {}",
            range.start(),
            range.end()
        ))
        .help("write a share as 0.25, \"25%\" or \"1/4\"")
    };
    printed::bound(given)
        .filter(|bound| range.contains(bound))
        .ok_or_else(invalid)
}

fn impossible(reason: &str) -> Judgement {
    let mut judged = Judgement::default();
    judged.add(Verdict::Impossible, reason);
    judged
}

fn count(claim: &Claim, successes: usize, trials: usize, level: f64) -> Result<Judgement> {
    if successes > trials {
        return Ok(impossible("there are more successes than trials"));
    }
    let share = successes as f64 / trials as f64;
    let mut judged = Judgement {
        estimate: Some(share),
        interval: wilson(successes, trials, level).interval,
        ..Judgement::default()
    };
    claim
        .says
        .iter()
        .try_for_each(|says| judged.add_says(says, share))?;
    for (sign, given) in claim.directions() {
        let chance = bound(given, 0.0..=1.0)?;
        let p_value = if sign > 0.0 {
            binomial_upper(successes, trials, chance)
        } else {
            binomial_upper(trials - successes, trials, 1.0 - chance)
        };
        judged.p_value = Some(p_value.max(judged.p_value.unwrap_or(0.0)));
        let reason = format!(
            "the one-sided exact test against {} gives {}",
            format::value(chance, Form::Share, None),
            format::p_value(p_value)
        );
        judged.add(
            Verdict::of_direction(sign * (share - chance), p_value <= 1.0 - level),
            &reason,
        );
    }
    Ok(judged)
}

fn correlation(claim: &Claim, r: f64, pairs: usize, level: f64) -> Result<Judgement> {
    if !(-1.0..=1.0).contains(&r) {
        return Ok(impossible("a correlation lies between -1 and 1"));
    }
    let inference = fisher(r, pairs, level);
    let mut judged = Judgement {
        estimate: Some(r),
        interval: inference.interval,
        p_value: inference.p_value,
        ..Judgement::default()
    };
    let mut p_values = Vec::new();
    claim
        .says
        .iter()
        .try_for_each(|says| judged.add_says(says, r))?;
    for (sign, given) in claim.directions() {
        let bound = bound(given, -1.0..=1.0)?;
        let z = (r.atanh() - bound.atanh()) * (pairs as f64 - 3.0).sqrt();
        p_values.extend(inference.p_value.map(|against_zero| {
            if bound == 0.0 {
                against_zero
            } else {
                2.0 * normal_cdf(-z.abs())
            }
        }));
        judged.p_value = p_values.iter().copied().reduce(f64::max);
        let ends = inference.interval.or((pairs > 3).then_some([r; 2]));
        let reason = ends.map_or_else(
            || "fewer than 4 pairs give no interval".to_owned(),
            |ends| {
                format!(
                    "Fisher's {} interval is {}, if the {pairs} pairs are independent",
                    format::level(level),
                    format::range(ends, Form::Number, None)
                )
            },
        );
        judged.add(
            Verdict::of_direction(
                sign * (r - bound),
                ends.is_some_and(|ends| ends.iter().all(|end| sign * (end - bound) > 0.0)),
            ),
            &reason,
        );
    }
    Ok(judged)
}

/// Whether any whole number over `count` rounds to what was printed (the GRIM test of Brown and Heathers, 2017).
fn fraction(says: &Given, count: usize, is_share: bool) -> Result<Judgement> {
    let (printed, size) = (Printed::from_says(says)?, count as f64);
    let fits = |&total: &f64| {
        printed.matches(total / size) && (!is_share || (0.0..=size).contains(&total))
    };
    let near = |value: f64| {
        [-1.0, 0.0, 1.0]
            .map(|step| (value * size).round() + step)
            .into_iter()
    };
    let ends =
        near(printed.value() - printed.slack()).chain(near(printed.value() + printed.slack()));
    let nearest = (printed.value() * size).round();
    let totals: Vec<f64> = ends.chain([nearest]).filter(fits).collect();
    let (Some(lowest), Some(highest)) = (
        totals.iter().copied().reduce(f64::min),
        totals.iter().copied().reduce(f64::max),
    ) else {
        let [below, above] = [
            (printed.value() * size).floor(),
            (printed.value() * size).floor() + 1.0,
        ]
        .map(|total| printed.show(total / size));
        let hint = if is_share && !(0.0..=1.0).contains(&printed.value()) {
            "a share lies between 0% and 100%".to_owned()
        } else {
            format!("the nearest are {below} and {above}")
        };
        return Ok(impossible(&format!(
            "no whole number over {count} gives {says}: {hint}"
        )));
    };
    let totals = if lowest == highest {
        round(lowest, 0)
    } else {
        format!("{} to {}", round(lowest, 0), round(highest, 0))
    };
    let mut judged = Judgement {
        estimate: Some(nearest.clamp(lowest, highest) / size),
        ..Judgement::default()
    };
    judged.add(
        Verdict::Holds,
        &format!("it is possible: {totals} over {count} gives {says}"),
    );
    Ok(judged)
}
