//! Each judge's verdicts against the reference's.

use std::collections::BTreeMap;

use super::adjusted::{self, Case};
use super::corrected::{self, Answer};
use super::kappa::{Compared, kappa};
use crate::analysis::context::Context;
use crate::analysis::duel::{self, Duel, Verdict};
use crate::analysis::findings::Findings;
use crate::analysis::measures::{Measured, Sample};
use crate::base::gather::by;
use crate::results::{Form, MORE, Statistic, statistics};
use crate::stats::describe::mean;
use crate::stats::measure::Measure;

statistics! {
    ACCURACY = Statistic::new("reference_accuracy", Form::Share, "the share of verdicts[ by {subject}] that are the reference's")
        .in_summary().of_judges(),
        tables [DUELS], choices [Ci, Unread];
    KAPPA = Statistic::correlation(
        "reference_kappa", "Cohen's kappa between the verdicts[ of {subject}] and the reference's[ (for {detail})]",
    ).in_summary().of_judges().finding("judges agree with the reference's verdicts {} often than chance would have it", MORE)
        .told(15, "reference_duels", "The judges gave the reference's verdict {reference_accuracy} of the time."),
        tables [DUELS], choices [Ci, Unread];
}

type Placed<'a> = (&'a Duel<'a>, usize);

fn sampled<'a>(duels: &'a [Duel<'a>], context: &'a Context<'a>) -> (Vec<Placed<'a>>, Sample<'a>) {
    let units = duel::units(duels);
    let is_soft = duels.iter().any(|duel| duel.p_first.is_some());
    (
        duels.iter().zip(units.of_row).collect(),
        Sample {
            context,
            factor: units.factor,
            is_soft,
        },
    )
}

pub fn report(duels: &[Duel<'_>], context: &Context<'_>, out: &mut Findings) {
    if duels.iter().all(|duel| duel.gold.is_empty()) {
        return;
    }
    let (placed, sample) = sampled(duels, context);
    let (mut accuracies, mut kappas) = (Vec::new(), Vec::new());
    for (subject, own) in by(
        placed.iter().filter(|(duel, _)| !duel.gold.is_empty()),
        |(duel, _)| duel.judge,
    ) {
        let right = own
            .iter()
            .map(|(duel, unit)| (*unit, duel.verdict().agreement(Verdict::named(duel.gold))));
        accuracies.push(Measured {
            subject,
            n: own.len(),
            measure: Measure::mean(right),
        });
        let compared = own.iter().map(|(duel, unit)| Compared {
            unit: *unit,
            verdicts: [duel.verdict(), Verdict::named(duel.gold)],
            has_order: duel.has_order(),
        });
        kappas.push(Measured {
            subject,
            n: own.len(),
            measure: kappa(compared),
        });
    }
    sample.by_judge(ACCURACY.with_n(0), &accuracies, out);
    sample.by_judge(KAPPA.with_n(0), &kappas, out);
    corrected::report(
        [&corrected::WIN_RATE, &corrected::CORRECTED_WIN_RATE],
        &answers(&placed),
        &sample,
        out,
    );
}

/// The duels that are about the same two texts.
fn matchups<'a>(placed: &[Placed<'a>]) -> BTreeMap<([&'a str; 3], usize), Vec<Placed<'a>>> {
    let read = placed.iter().copied().filter(|(duel, _)| duel.is_read());
    by(read, |&(duel, unit)| {
        (duel.matchup(), if duel.is_identified() { 0 } else { unit })
    })
}

/// What the first of a matchup's contestants scores with the judge, and with the reference.
fn scores(duel: &Duel<'_>) -> [f64; 2] {
    let gold = if duel.gold.is_empty() {
        f64::NAN
    } else {
        duel.turned(Verdict::named(duel.gold)).score()
    };
    [duel.turned(duel.verdict()).score(), gold]
}

fn answers<'a>(placed: &[Placed<'a>]) -> Vec<Answer<'a>> {
    let mut answers = Vec::new();
    for (([_, first, second], _), same) in matchups(placed) {
        let [judged, gold] =
            [0, 1].map(|side| mean(same.iter().map(|(duel, _)| scores(duel)[side])));
        let unit = same[0].1;
        answers.push(Answer {
            model: first,
            unit,
            judged,
            gold,
        });
        answers.push(Answer {
            model: second,
            unit,
            judged: 1.0 - judged,
            gold: 1.0 - gold,
        });
    }
    answers
}

pub fn self_preference(mut duels: Vec<Duel<'_>>, context: &Context<'_>, out: &mut Findings) {
    duels.retain(|duel| duel.is_read() && !duel.gold.is_empty());
    let (placed, sample) = sampled(&duels, context);
    let mut cases = Vec::new();
    for (([_, low, high], _), same) in matchups(&placed) {
        let bystanders = same
            .iter()
            .filter(|(duel, _)| ![low, high].contains(&duel.judge));
        let verdicts = by(bystanders, |(duel, _)| duel.judge).into_iter();
        let peers = adjusted::Peers::new(verdicts.map(|(judge, own)| {
            (
                judge,
                [mean(own.iter().map(|(duel, _)| scores(duel)[0])), 1.0],
            )
        }));
        for &(duel, unit) in &same {
            let [score, gold] = scores(duel);
            let own = f64::from(duel.judge == low) - f64::from(duel.judge == high);
            let case = Case {
                judge: duel.judge,
                unit,
                own,
                score,
                gold,
                peers: peers.without(duel.judge),
            };
            // As shown, so that the fit's constant takes up a liking for the first place.
            if !duel.has_order() || duel.first == high {
                cases.push(case.mirrored());
            }
            if duel.first == low {
                cases.push(case);
            }
        }
    }
    adjusted::report(&cases, Form::Points, &sample, out);
}
