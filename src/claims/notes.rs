//! What a reader must be told beside a finding, in sentences that can be printed.

use super::{Judgement, Verdict};
use crate::base::spelling::listed;
use crate::results::{Estimate, Form, JudgeIs, Results, format};
use crate::stats::classical::heterogeneity_p;
use crate::stats::describe::weighted_mean;
use crate::stats::distributions::{normal_quantile, t_quantile};
use crate::stats::{Alternative, Status};

/// For a pooled estimate: whether its judges disagree, and whether one of them decides its sign.
pub fn disagreement(pooled: &Estimate, results: &Results) -> Option<String> {
    let statistic = results.statistic(pooled);
    if statistic.traits.judge != Some(JudgeIs::Subject) || !pooled.subject.is_empty() {
        return None;
    }
    let mut judges = results.of(statistic, &pooled.condition);
    judges.retain(|judge| !judge.subject.is_empty() && error(judge).is_some());
    let measured: Vec<[f64; 2]> = judges
        .iter()
        .filter_map(|judge| Some([judge.estimate?, error(judge)?]))
        .collect();
    let p_value = heterogeneity_p(&measured).filter(|&p| p <= 1.0 - results.settings.level)?;
    let (null, side) = (pooled.null?, (pooled.estimate? - pooled.null?).signum());
    let is_opposed = |value: f64| (value - null) * side < 0.0;
    let opposed = judges.iter().filter(|judge| {
        judge
            .interval()
            .is_some_and(|ends| ends.into_iter().all(is_opposed))
    });
    let opposed: Vec<&str> = opposed.map(|judge| results.name(&judge.subject)).collect();
    let deciding = judges
        .iter()
        .filter(|judge| is_opposed(mean_without(judge, &judges)));
    let deciding: Vec<&str> = deciding.map(|judge| results.name(&judge.subject)).collect();
    let mut note = format!(
        "The judges differ by more than chance would explain ({})",
        format::p_value(p_value)
    );
    if !opposed.is_empty() {
        let verb = if opposed.len() == 1 { "goes" } else { "go" };
        let count = format!("{} of {}", opposed.len(), judges.len());
        note = format!(
            "The judges disagree ({}): {count} clearly {verb} the other way ({})",
            format::p_value(p_value),
            listed(&opposed)
        );
    }
    if let [only] = deciding[..] {
        note += &format!(", and without {only} the direction reverses");
    } else if !deciding.is_empty() {
        note += &format!(
            ", and without any one of {} the direction reverses",
            listed(&deciding)
        );
    }
    Some(note + ".")
}

fn mean_without(left_out: &Estimate, judges: &[&Estimate]) -> f64 {
    let others = judges.iter().filter(|judge| judge.key != left_out.key);
    weighted_mean(others.filter_map(|judge| Some((judge.estimate?, judge.n? as f64))))
}

/// Its standard error, or else the one that its interval implies.
fn error(estimate: &Estimate) -> Option<f64> {
    let implied = || {
        let [low, high] = estimate.interval()?;
        Some((high - low) / 2.0 / normal_quantile((1.0 + estimate.conf_level?) / 2.0))
    };
    estimate
        .std_error
        .or_else(implied)
        .filter(|&error| error > 0.0)
}

/// For a finding that is not supported: the effect that its test finds four times in five (Bloom, 1995).
pub fn detectable(estimate: &Estimate, results: &Results) -> Option<String> {
    const POWER: f64 = 0.8;
    const TOO_SMALL: &str = "This study is too small to detect an effect of any size reliably.";
    let (null, alpha) = (estimate.null.unwrap_or(0.0), 1.0 - results.settings.level);
    let (mut form, mut error) = (results.form(estimate), error(estimate));
    if form == Form::Rank || estimate.has_status(Status::Constant) {
        return None;
    }
    if form == Form::Share {
        // A share near 0 or 1 has a small error of its own, but the test has the error that luck would give.
        let trials = estimate.n? as f64;
        let by_luck = (null * (1.0 - null) / trials).sqrt();
        let can_be_clear = null.powf(trials) <= alpha;
        error = error
            .map(|error| error.max(by_luck))
            .filter(|_| can_be_clear);
        form = Form::Points;
    }
    let quantile = |probability: f64| {
        estimate.df.map_or(normal_quantile(probability), |df| {
            t_quantile(probability, df)
        })
    };
    let tail = if is_one_sided(estimate) {
        alpha
    } else {
        alpha / 2.0
    };
    let effect = error.map(|error| (quantile(1.0 - tail) + quantile(POWER)) * error);
    let most = results
        .statistic(estimate)
        .bounds
        .map_or(f64::INFINITY, |[_, highest]| highest);
    Some(match effect.filter(|effect| null + effect < most) {
        Some(effect) => format!(
            "This study could reliably have detected an effect of about {} or more.",
            format::with_unit(effect, form, None)
        ),
        None => TOO_SMALL.to_owned(),
    })
}

pub fn is_one_sided(estimate: &Estimate) -> bool {
    estimate.alternative == Alternative::Greater.name()
}

/// The p-value behind a finding, and why its interval may seem to say otherwise.
pub fn test(estimate: &Estimate, judged: &Judgement) -> Option<String> {
    let p_value = format::p_value(judged.p_value?);
    let (null, [low, high]) = (estimate.null?, estimate.interval().unwrap_or([f64::NAN; 2]));
    let includes_null = low <= null && null <= high;
    let remark = match (judged.verdict == Verdict::Holds, is_one_sided(estimate)) {
        (true, true) if includes_null => ", though the two-sided interval still includes chance",
        (true, false) if includes_null => {
            ", though the interval, which is only approximate, includes zero"
        }
        (false, false) if null < low || high < null => {
            ", though the interval, which is only approximate, excludes zero"
        }
        (false, true) if high < null => ", and the whole interval lies below chance",
        _ => "",
    };
    let kind = if is_one_sided(estimate) {
        "one-sided test"
    } else {
        "test"
    };
    Some(format!("The {kind} gives {p_value}{remark}."))
}
