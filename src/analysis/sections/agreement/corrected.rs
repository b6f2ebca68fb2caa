//! Each model's score with the reference, and the judges' score for it corrected by a reference that saw only a part.
//!
//! This is prediction-powered inference (Angelopoulos and others, 2023), with the judges' weight tuned as in PPI++.

use std::collections::BTreeSet;

use crate::analysis::findings::Findings;
use crate::analysis::measures::Sample;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, Statistic, statistics};
use crate::stats::measure::{Measure, ratio};

statistics! {
    SCORE = Statistic::new("reference_score", Form::Score, "the reference's mean score for {subject}"),
        tables [RATINGS], choices [Ci, RecognizedOnly];
    CORRECTED_SCORE = Statistic::new("corrected_score", Form::Score, "the score of {subject} on all items, corrected by the reference"),
        tables [RATINGS], choices [Ci, RecognizedOnly];
    WIN_RATE = Statistic::new("reference_win_rate", Form::Share, "the win rate of {subject} with the reference"),
        tables [DUELS], choices [Ci];
    CORRECTED_WIN_RATE = Statistic::new(
        "corrected_win_rate", Form::Share, "the win rate of {subject} on all items, corrected by the reference",
    )
        .no_count(),
        tables [DUELS], choices [Ci];
}

/// A slope from fewer items than this adds more noise than it takes away.
const FEWEST_CHECKED: usize = 6;

/// One model's answer to an item, or its side of a duel.
pub struct Answer<'a> {
    pub model: &'a str,
    pub unit: usize,
    /// The judges' mean.
    pub judged: f64,
    /// NaN where the reference did not see it.
    pub gold: f64,
}

/// The reference's mean, moved along its regression on the judges' scores to their mean over all answers.
fn corrected(answers: &[&Answer<'_>]) -> Measure {
    let terms = answers.iter().map(
        |&&Answer {
             unit, judged, gold, ..
         }| {
            let [seen, gold] = if gold.is_nan() { [0.0; 2] } else { [1.0, gold] };
            (
                unit,
                [
                    1.0,
                    judged,
                    seen,
                    seen * judged,
                    gold,
                    seen * judged * judged,
                    gold * judged,
                ],
            )
        },
    );
    Measure::new(terms, |[all, judged, seen, x, y, xx, xy]| {
        let slope = ratio(xy - x * y / seen, xx - x * x / seen);
        ratio(y, seen)
            + if slope.is_nan() {
                0.0
            } else {
                slope * (judged / all - x / seen)
            }
    })
}

pub fn report(
    [plain, powered]: [&'static Statistic; 2],
    answers: &[Answer<'_>],
    sample: &Sample<'_>,
    out: &mut Findings,
) {
    if !sample.context.wants(&[plain, powered]) {
        return;
    }
    // Ties and the judges' means make these no shares of hard trials.
    let sample = Sample {
        context: sample.context,
        factor: sample.factor.clone(),
        is_soft: true,
    };
    let unseen = answers.iter().filter(|answer| answer.gold.is_nan()).count();
    for (model, own) in by(answers, |answer| answer.model) {
        let seen: Vec<(usize, f64)> = own
            .iter()
            .filter(|answer| !answer.gold.is_nan())
            .map(|answer| (answer.unit, answer.gold))
            .collect();
        let units = seen
            .iter()
            .map(|&(unit, _)| unit)
            .collect::<BTreeSet<_>>()
            .len();
        if units > 0 {
            let label = plain.with_n(seen.len()).of(model);
            out.add(label.clone(), sample.infer(&label, &Measure::mean(seen)));
        }
        if unseen > 0 && units >= FEWEST_CHECKED {
            let label = powered.with_n(own.len()).of(model);
            out.add(
                label.clone(),
                sample.infer_with(&label, &corrected(&own), units as f64 - 2.0),
            );
        }
    }
    if unseen > 0 {
        let share = crate::results::format::with_unit(
            1.0 - unseen as f64 / answers.len() as f64,
            Form::Share,
            None,
        );
        out.warn(AnalysisWarning::ReferenceCoversPart { share });
    }
}
