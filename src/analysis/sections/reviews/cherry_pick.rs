//! What choosing the best model for each item gains over using the best single model.
//!
//! The highest of several noisy scores is high by luck too. So half of the raters choose and the other half score.

use rayon::prelude::*;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::Panel;
use crate::results::statistics;
use crate::stats::classical::variance_of_mean;
use crate::stats::describe::mean;
use crate::stats::random::{shuffle, stream};
use crate::stats::{Inference, Scale, Status, TOLERANCE, Variance, jackknife};

statistics! {
    GAIN = "cherry_pick_gain", Score, "the gain from using the best model for each item instead of the best single model (chosen by some raters and scored by the others)";
    NAIVE_GAIN = "cherry_pick_gain_naive", Score, "the apparent gain from using the best model for each item (chosen and scored by the same raters)";
}

const SPLITS: usize = 20;
/// The jackknife leaves out raters in at most this many blocks.
const BLOCKS: usize = 12;

/// Each item's scores, as (target, rater, score), sorted by target.
struct Items {
    scores: Vec<Vec<(u32, u32, f64)>>,
    models: usize,
}

impl Items {
    /// For each item and side, each target's mean over the raters on that side; NaN where there are none.
    fn means(&self, side_of: &[Option<usize>]) -> [Vec<Vec<f64>>; 2] {
        let mut means = [0, 1].map(|_| vec![vec![f64::NAN; self.models]; self.scores.len()]);
        for (item, run) in self.scores.iter().enumerate().flat_map(|(item, scores)| {
            scores
                .chunk_by(|a, b| a.0 == b.0)
                .map(move |run| (item, run))
        }) {
            let mut totals = [(0.0, 0.0); 2];
            for (side, score) in run
                .iter()
                .filter_map(|&(_, rater, score)| Some((side_of[rater as usize]?, score)))
            {
                totals[side] = (totals[side].0 + score, totals[side].1 + 1.0);
            }
            (0..2).for_each(|side| {
                means[side][item][run[0].0 as usize] = totals[side].0 / totals[side].1
            });
        }
        means
    }

    /// Each item's gain, averaged over random halvings of `raters` and over both ways round.
    fn gains(&self, raters: &[usize], seed: u64) -> Vec<f64> {
        let split = |index: usize| {
            let (mut order, mut side_of) = (raters.to_vec(), vec![None; self.models]);
            shuffle(&mut stream(seed, index), &mut order);
            order
                .iter()
                .enumerate()
                .for_each(|(place, &rater)| side_of[rater] = Some(place % 2));
            let [one, other] = self.means(&side_of);
            [gains(&one, &other), gains(&other, &one)]
        };
        let runs: Vec<Vec<f64>> = (0..SPLITS).into_par_iter().flat_map_iter(split).collect();
        (0..self.scores.len())
            .map(|item| mean(runs.iter().map(|run| run[item])))
            .collect()
    }
}

/// Per item, by `scoring`: the model that `choosing` likes best there, minus the one that it likes best overall.
///
/// Where models took different items, the best single model is the best overall among those that took this one.
fn gains(choosing: &[Vec<f64>], scoring: &[Vec<f64>]) -> Vec<f64> {
    let difficulty: Vec<f64> = choosing
        .iter()
        .map(|scores| mean(scores.iter().copied()))
        .collect();
    let overall: Vec<f64> = (0..choosing[0].len())
        .map(|model| {
            mean(
                choosing
                    .iter()
                    .zip(&difficulty)
                    .map(|(scores, usual)| scores[model] - usual),
            )
        })
        .collect();
    let gain = |(chosen, scored): (&Vec<f64>, &Vec<f64>)| {
        let candidates =
            || (0..chosen.len()).filter(|&model| !(chosen[model] + scored[model]).is_nan());
        // Models that tie for best share the place, so that the order of their names cannot matter.
        let best_by = |merit: &[f64]| {
            let top = candidates()
                .map(|model| merit[model])
                .fold(f64::NEG_INFINITY, f64::max);
            mean(
                candidates()
                    .filter(|&model| merit[model] > top - TOLERANCE)
                    .map(|model| scored[model]),
            )
        };
        if candidates().count() > 1 {
            best_by(chosen) - best_by(&overall)
        } else {
            f64::NAN
        }
    };
    choosing.iter().zip(scoring).map(gain).collect()
}

pub fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    if !panel.has_items() || !context.wants(&[&GAIN, &NAIVE_GAIN]) {
        return;
    }
    if panel.group_count() > 1 {
        return out.warn("There is no cherry-pick gain, since groups share no raters. For each group's own, use --map condition=group.");
    }
    let mut items = Items {
        scores: vec![Vec::new(); panel.items.len()],
        models: panel.size(),
    };
    for score in panel.item_scores(&panel.cells) {
        let cell = &panel.cells[score.cell as usize];
        items.scores[score.item as usize].push((
            cell.target as u32,
            cell.rater as u32,
            score.score,
        ));
    }
    let given = panel.given_and_received().0;
    let raters: Vec<usize> = (0..panel.size())
        .filter(|&model| given[model] > 0)
        .collect();
    let gains_by_item: Vec<f64> = items
        .gains(&raters, context.settings.seed)
        .into_iter()
        .filter(|gain| !gain.is_nan())
        .collect();
    let gain = mean(gains_by_item.iter().copied());
    let blocks = raters.len().min(BLOCKS);
    let without = |block: usize| {
        mean(
            items.gains(
                &raters
                    .iter()
                    .enumerate()
                    .filter(|(place, _)| place % blocks != block)
                    .map(|(_, &rater)| rater)
                    .collect::<Vec<_>>(),
                context.settings.seed,
            ),
        )
    };
    let inference = if gains_by_item.len() < 3 || raters.len() < 4 {
        Inference::without_interval(gain, Status::TooFew)
    } else {
        let variance = Variance::sum(&[
            variance_of_mean(&gains_by_item),
            jackknife::variance(&(0..blocks).map(without).collect::<Vec<_>>()),
        ]);
        Inference::student(gain, variance, Scale::Linear, context.level, Some(0.0))
            .over("raters+items")
    };
    out.add(&GAIN, gains_by_item.len(), inference);
    let [all, _] = items.means(&vec![Some(0); panel.size()]);
    out.add(
        &NAIVE_GAIN,
        panel.items.len(),
        Inference::observed(mean(gains(&all, &all))),
    );
}
