//! Each rater's scores against the reference's.

use std::collections::BTreeMap;

use super::adjusted::{self, Case, Peers};
use super::corrected::{self, Answer};
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::measures::{Measured, Sample, of_order};
use crate::analysis::rows::Units;
use crate::base::gather::by;
use crate::results::{Form, HIGHER, Statistic, statistics};
use crate::stats::TOLERANCE;
use crate::stats::concordance::Concordance;
use crate::stats::describe::{Scatter, mean};
use crate::stats::measure::{Measure, ratio};
use crate::table::record;

statistics! {
    R = Statistic::correlation(
        "reference_r", "the correlation between the scores[ of {subject}] and the reference's, answer by answer[ (for {detail})]",
    ).in_summary().of_judges().finding("judges give {} scores to the answers that the reference scores higher", HIGHER)
        .told(15, "reference_ratings", "Answer by answer, the judges' scores and the reference's had a correlation of {reference_r}."),
        tables [RATINGS], choices [Ci, RecognizedOnly];
    TAU = Statistic::correlation("reference_tau", "Kendall's tau between the scores[ of {subject}] and the reference's, answer by answer")
        .of_judges(),
        tables [RATINGS], choices [RecognizedOnly];
    BIAS = Statistic::new("reference_bias", Form::Score, "the excess of the scores[ of {subject}] over the reference's")
        .against_zero().in_summary().of_judges(),
        tables [RATINGS], choices [Ci, RecognizedOnly];
}

record! {
    pub struct Rating<'a> {
        rater: &'a str,
        target: &'a str,
        item: &'a str,
        axis: &'a str,
        score: f64,
        gold: f64,
    }
}

/// One rater's score for one answer, on one axis or on their mean.
#[derive(Clone, Copy)]
struct Scored<'a> {
    rater: &'a str,
    target: &'a str,
    item: &'a str,
    axis: &'a str,
    score: f64,
    /// NaN where the reference did not see the answer.
    gold: f64,
}

/// The mean of some scores. Where some have a reference, it is of those alone, so that like is set against like.
fn merged<'a>(rows: &[&Scored<'a>]) -> Scored<'a> {
    let gold = mean(rows.iter().map(|row| row.gold));
    let matched = rows.iter().filter(|row| row.gold.is_nan() == gold.is_nan());
    Scored {
        score: mean(matched.map(|row| row.score)),
        gold,
        ..*rows[0]
    }
}

/// A row for each rater, answer and axis. The reference's score belongs to the answer, on whichever row it was given.
fn by_axis<'a>(ratings: &[Rating<'a>]) -> Vec<Scored<'a>> {
    let mut scored = Vec::new();
    for ([target, item, axis], same) in
        by(ratings, |rating| [rating.target, rating.item, rating.axis])
    {
        let gold = mean(same.iter().map(|rating| rating.gold));
        for (rater, passes) in by(same, |rating| rating.rater) {
            let score = mean(passes.iter().map(|rating| rating.score));
            scored.push(Scored {
                rater,
                target,
                item,
                axis,
                score,
                gold,
            });
        }
    }
    scored
}

pub fn report(ratings: &[Rating<'_>], condition: &str, context: &Context<'_>, out: &mut Findings) {
    let scored = by_axis(ratings);
    let over_axes = by(&scored, |row| [row.target, row.item, row.rater]);
    on_axis(
        &Vec::from_iter(over_axes.values().map(|rows| merged(rows))),
        context,
        out,
    );
    let axes = by(scored.iter().copied(), |row| row.axis);
    for (axis, own) in axes
        .iter()
        .filter(|(axis, _)| axes.len() > 1 && !axis.is_empty() && !context.focus.skips_axes)
    {
        out.within(condition, axis);
        on_axis(own, context, out);
    }
}

type Placed<'a> = (&'a Scored<'a>, usize);

fn on_axis(scored: &[Scored<'_>], context: &Context<'_>, out: &mut Findings) {
    let units = Units::of_texts(scored.iter().map(|row| (row.item, row.target)), true);
    let placed: Vec<Placed<'_>> = scored.iter().zip(units.of_row).collect();
    let sample = Sample {
        context,
        factor: units.factor,
        is_soft: false,
    };
    let checked: Vec<Placed<'_>> = placed
        .iter()
        .copied()
        .filter(|(row, _)| !row.gold.is_nan())
        .collect();
    let [mut correlations, mut taus, mut biases] = [const { Vec::new() }; 3];
    for (subject, own) in by(checked.iter().copied(), |(row, _)| row.rater) {
        let (n, pairs) = (
            own.len(),
            own.iter().map(|(row, unit)| (*unit, row.score, row.gold)),
        );
        correlations.push(Measured {
            subject,
            n,
            measure: correlation(pairs.clone()),
        });
        biases.push(Measured {
            subject,
            n,
            measure: Measure::mean(
                pairs
                    .clone()
                    .map(|(unit, score, gold)| (unit, score - gold)),
            ),
        });
        if context.wants(&[&TAU]) {
            taus.push(Measured {
                subject,
                n,
                measure: of_order(pairs, checked.len(), Concordance::tau),
            });
        }
    }
    for (statistic, raters) in [(&R, correlations), (&TAU, taus), (&BIAS, biases)] {
        sample.by_judge(statistic.with_n(0), &raters, out);
    }
    adjusted::report(&cases(&checked), Form::Score, &sample, out);
    if !checked.is_empty() {
        corrected::report(
            [&corrected::SCORE, &corrected::CORRECTED_SCORE],
            &answers(&placed),
            &sample,
            out,
        );
    }
}

/// Pearson's r of (unit, x, y) rows.
fn correlation(rows: impl Iterator<Item = (usize, f64, f64)> + Clone) -> Measure {
    let centre = [
        mean(rows.clone().map(|row| row.1)),
        mean(rows.clone().map(|row| row.2)),
    ];
    let terms = rows.map(|(unit, x, y)| {
        let (x, y) = (x - centre[0], y - centre[1]);
        (unit, [1.0, x, y, x * x, y * y, x * y])
    });
    Measure::new(terms, |[count, x, y, xx, yy, xy]| {
        let [xx, yy] = [xx - x * x / count, yy - y * y / count];
        (ratio(xy - x * y / count, xx) * ratio(xx, yy).sqrt()).clamp(-1.0, 1.0)
    })
}

/// Each rater's [leniency, sharpness]: the line of its scores for others' answers on the reference's. A rater whose
/// scores do not rise with the reference's says nothing of quality, and has none.
fn lines<'a>(checked: &[Placed<'a>]) -> BTreeMap<&'a str, [f64; 2]> {
    let of_others = checked.iter().filter(|(row, _)| row.rater != row.target);
    let line = |(rater, own): (&'a str, Vec<&Placed<'a>>)| {
        let sharpness = Scatter::new(own.iter().map(|(row, _)| (row.gold, row.score, 1.0))).slope();
        let leniency = mean(own.iter().map(|(row, _)| row.score - sharpness * row.gold));
        (sharpness > TOLERANCE).then_some((rater, [leniency, sharpness]))
    };
    by(of_others, |(row, _)| row.rater)
        .into_iter()
        .filter_map(line)
        .collect()
}

/// Peers differ from answer to answer, so each one's leniency and sharpness are allowed for.
fn cases<'a>(checked: &[Placed<'a>]) -> Vec<Case<'a>> {
    let (lines, mut cases) = (lines(checked), Vec::new());
    for ([target, _], same) in by(checked, |(row, _)| [row.target, row.item]) {
        let others = same.iter().filter(|(row, _)| row.rater != target);
        let peers = Peers::new(others.filter_map(|(row, _)| {
            let &[leniency, sharpness] = lines.get(row.rater)?;
            Some((row.rater, [row.score - leniency, sharpness]))
        }));
        cases.extend(same.iter().map(|&&(row, unit)| Case {
            judge: row.rater,
            unit,
            own: f64::from(row.rater == target),
            score: row.score,
            gold: row.gold,
            peers: peers.without(row.rater),
        }));
    }
    cases
}

fn answers<'a>(placed: &[Placed<'a>]) -> Vec<Answer<'a>> {
    let answers = by(placed, |(row, _)| [row.target, row.item]).into_iter();
    let answers = answers.map(|([model, _], same)| Answer {
        model,
        unit: same[0].1,
        judged: mean(same.iter().map(|(row, _)| row.score)),
        gold: mean(same.iter().map(|(row, _)| row.gold)),
    });
    answers.collect()
}
