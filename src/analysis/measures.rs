//! Intervals for measures of these judges, with the items as the sample.

use std::collections::BTreeSet;

use super::context::Context;
use super::findings::{Findings, Label};
use crate::results::words::JUDGES_IN_GENERAL;
use crate::results::{Form, Statistic};
use crate::settings::Choice;
use crate::stats::classical::{share_with_variance, variance_of_mean};
use crate::stats::concordance::Concordance;
use crate::stats::describe::mean;
use crate::stats::measure::Measure;
use crate::stats::{Factor, Inference, Method, Request, Scale, Status, Support, Variance};

const FEWEST_UNITS: usize = 3;

pub struct Sample<'a> {
    pub context: &'a Context<'a>,
    pub factor: Factor,
    /// Some verdicts are probabilities, so a share can be more precise than one of as many hard verdicts.
    pub is_soft: bool,
}

/// One subject's measure, and the number of rows behind it.
pub struct Measured<'a> {
    pub subject: &'a str,
    pub n: usize,
    pub measure: Measure,
}

impl Sample<'_> {
    pub fn infer(&self, label: &Label, measure: &Measure) -> Inference {
        self.infer_with(label, measure, f64::INFINITY)
    }

    /// For a measure whose uncertainty comes from a few of its units.
    pub fn infer_with(&self, label: &Label, measure: &Measure, most_freedom: f64) -> Inference {
        let (context, statistic, value) = (self.context, label.statistic, measure.value());
        let units: Vec<u32> = measure
            .left_out()
            .into_keys()
            .map(|unit| unit as u32)
            .collect();
        let count = units.len();
        if count < FEWEST_UNITS || most_freedom < 1.0 || context.focus.skips_intervals {
            return Inference::without_interval(value, Status::TooFew);
        }
        let asked = context
            .settings
            .ci
            .method()
            .filter(|_| statistic.choices.contains(&Choice::Ci));
        if let Some(method) = asked.filter(|&method| method != Method::T) {
            let request = label.tested(Request {
                support: vec![Support::Only(units)],
                ..Request::new(method)
            });
            return context
                .engine
                .infer_one(self.factor.clone(), request, |weights| measure.at(weights));
        }
        let variance = |scale: Scale| {
            let Variance { value, freedom } = measure.variance(|value| scale.forward(value));
            Variance {
                value,
                freedom: freedom.min(most_freedom),
            }
        };
        let student = |scale| {
            Inference::student(
                value,
                variance(scale),
                scale,
                context.level,
                statistic.null_value(),
            )
        };
        let inference = match statistic.form {
            Form::Share if asked.is_none() && (0.0..=1.0).contains(&value) => {
                let trials = if self.is_soft {
                    f64::INFINITY
                } else {
                    label.n as f64
                };
                share_with_variance(value, variance(Scale::Linear), trials, context.level)
            }
            Form::Number if statistic.bounds == Some([-1.0, 1.0]) => {
                // Fisher's scale has no place for a correlation of 1.
                Some(student(Scale::Fisher))
                    .filter(|curved| curved.interval.is_some())
                    .unwrap_or_else(|| student(Scale::Linear))
            }
            _ => student(Scale::Linear),
        };
        inference
            .or_unanimous(count, statistic.null_value())
            .over(self.factor.name)
    }

    /// Each subject's estimate. `label` is that of the statistic, whatever its size.
    pub fn each(&self, label: &Label, measured: &[Measured<'_>]) -> Vec<(Label, Inference)> {
        let answer = |one: &Measured<'_>| {
            let label = Label {
                n: one.n,
                ..label.clone()
            }
            .of(one.subject);
            let inference = self.infer(&label, &one.measure);
            (label, inference)
        };
        measured.iter().map(answer).collect()
    }

    /// Each judge's estimate, and their mean. A headline is also given for judges in general.
    pub fn by_judge(&self, label: Label, judges: &[Measured<'_>], out: &mut Findings) {
        if judges.is_empty() || !self.context.wants(&[label.statistic]) {
            return;
        }
        let mut answers = self.each(&label, judges);
        let counted = judges
            .iter()
            .filter(|judge| judge.measure.value().is_finite());
        let label = Label {
            n: counted.map(|judge| judge.n).sum(),
            ..label
        };
        let overall = self.infer(
            &label,
            &Measure::average(judges.iter().map(|judge| &judge.measure)),
        );
        let statistic = label.statistic;
        answers.insert(0, (label, overall));
        if statistic.headline.is_some() {
            answers.extend(in_general(statistic, &answers, self.context.level));
        }
        out.add_all(answers);
    }
}

/// A statistic of the order of (unit, x, y) rows. It takes a pass for each unit left out, so many units go in blocks,
/// whose number follows from `all_rows`, those of every judge.
pub fn of_order(
    rows: impl Iterator<Item = (usize, f64, f64)>,
    all_rows: usize,
    statistic: fn(&Concordance, &[f64]) -> f64,
) -> Measure {
    const BUDGET: usize = 20_000_000;
    let blocks = (BUDGET / all_rows.max(1)).clamp(24, 200);
    let rows: Vec<_> = rows.map(|(unit, x, y)| (unit % blocks, x, y)).collect();
    let units: BTreeSet<usize> = rows.iter().map(|row| row.0).collect();
    let concordance = Concordance::new(&rows);
    Measure::of_weights(&Vec::from_iter(units), move |weights| {
        statistic(&concordance, weights)
    })
}

/// The mean of the judges' own estimates, with the judges and the items as samples. `None` with fewer than three judges.
pub fn in_general(
    statistic: &'static Statistic,
    answers: &[(Label, Inference)],
    level: f64,
) -> Option<(Label, Inference)> {
    let (overall, judges): (Vec<_>, Vec<_>) = answers
        .iter()
        .filter(|(label, answer)| label.statistic == statistic && answer.estimate.is_some())
        .partition(|(label, _)| label.subject.is_empty());
    let judges: Vec<&Inference> = judges.into_iter().map(|(_, answer)| answer).collect();
    let values: Vec<f64> = judges.iter().filter_map(|judge| judge.estimate).collect();
    if values.len() < FEWEST_UNITS {
        return None;
    }
    let mut parts = vec![variance_of_mean(&values)];
    parts.extend(
        overall
            .first()
            .and_then(|(_, answer)| shared_luck(answer, &judges)),
    );
    let (null, estimate) = (statistic.null_value(), mean(values.iter().copied()));
    let inference = Inference::student(estimate, Variance::sum(&parts), Scale::Linear, level, null);
    Some((
        statistic.with_n(values.len()).detail(JUDGES_IN_GENERAL),
        inference.or_unanimous(values.len(), null).over("judges"),
    ))
}

/// The mean covariance of two judges' estimates (Obuchowski and Rockette 1995). Judges who see the same items share
/// their luck, which the spread between them cannot show. `None` unless it is positive.
fn shared_luck(overall: &Inference, judges: &[&Inference]) -> Option<Variance> {
    let count = judges.len() as f64;
    let errors = judges.iter().filter_map(|judge| judge.std_error);
    let if_independent = errors.map(|error| (error / count).powi(2)).sum::<f64>();
    let value = (overall.std_error?.powi(2) - if_independent) * count / (count - 1.0);
    (value > 0.0).then(|| Variance {
        value,
        freedom: overall.freedom.unwrap_or(f64::INFINITY),
    })
}
