//! What choosing the best model for each item gains over using the best single model.
//!
//! The highest of several noisy scores is high by luck too. So half of the raters choose and the other half score.

use rayon::prelude::*;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::Panel;
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, HIGHER, Statistic, statistics};
use crate::stats::classical::variance_of_mean;
use crate::stats::describe::mean;
use crate::stats::random::{shuffle, stream};
use crate::stats::{Inference, Scale, Status, TOLERANCE, Variance, jackknife};

statistics! {
    GAIN = Statistic::new(
        "cherry_pick_gain", Form::Score,
        "the gain from using the best model for each item instead of the best single model (chosen by some raters and \
         scored by the others)",
    ).against_zero().in_summary()
        .finding("picking a model for each item gives {} scores than using the best single model", HIGHER)
        .covering([0.93, 1.0], "The cherry-pick gain's interval is cautious where there is little to gain.")
        .told(23, "", "Picking the best model for each item scored {size} {word} than using the best single model throughout."),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
    NAIVE_GAIN = Statistic::new(
        "cherry_pick_gain_naive", Form::Score,
        "the apparent gain from using the best model for each item (chosen and scored by the same raters)",
    ), tables [RATINGS], choices [Normalize, RecognizedOnly];
}

const SPLITS: usize = 20;
/// The jackknife leaves out raters in at most this many blocks.
const BLOCKS: usize = 12;

#[derive(Clone, Copy)]
struct Score {
    target: u32,
    rater: u32,
    value: f64,
}

/// For each item, each target's mean over some raters; NaN where there are none.
type Means = Vec<Vec<f64>>;

/// Each item's scores, sorted by target.
struct Items {
    scores: Vec<Vec<Score>>,
    models: usize,
}

impl Items {
    fn new(panel: &Panel) -> Self {
        let mut scores = vec![Vec::new(); panel.items.len()];
        for score in panel.item_scores(&panel.cells) {
            let cell = &panel.cells[score.cell as usize];
            scores[score.item as usize].push(Score {
                target: cell.target as u32,
                rater: cell.rater as u32,
                value: score.score,
            });
        }
        Self {
            scores,
            models: panel.size(),
        }
    }

    /// The means over the raters of each of two sides.
    fn means(&self, side_of: &[Option<usize>]) -> [Means; 2] {
        let mut means = [(); 2].map(|()| vec![vec![f64::NAN; self.models]; self.scores.len()]);
        for (item, scores) in self.scores.iter().enumerate() {
            for run in scores.chunk_by(|a, b| a.target == b.target) {
                let (mut sums, mut counts) = ([0.0; 2], [0.0; 2]);
                for score in run {
                    if let Some(side) = side_of[score.rater as usize] {
                        sums[side] += score.value;
                        counts[side] += 1.0;
                    }
                }
                for (side, means) in means.iter_mut().enumerate() {
                    means[item][run[0].target as usize] = sums[side] / counts[side];
                }
            }
        }
        means
    }

    /// Each item's gain under one random halving of `raters`, both ways round.
    fn split(&self, raters: &[usize], seed: u64, index: usize) -> [Vec<f64>; 2] {
        let (mut order, mut side_of) = (raters.to_vec(), vec![None; self.models]);
        shuffle(&mut stream(seed, index), &mut order);
        for (place, &rater) in order.iter().enumerate() {
            side_of[rater] = Some(place % 2);
        }
        let [one, other] = self.means(&side_of);
        [gains(&one, &other), gains(&other, &one)]
    }

    /// Each item's gain, averaged over the halvings.
    fn gains(&self, raters: &[usize], seed: u64) -> Vec<f64> {
        let runs: Vec<Vec<f64>> = (0..SPLITS)
            .into_par_iter()
            .flat_map_iter(|index| self.split(raters, seed, index))
            .collect();
        (0..self.scores.len())
            .map(|item| mean(runs.iter().map(|run| run[item])))
            .collect()
    }

    /// The variance of the mean gain that is owed to the sample of raters.
    fn variance_over(&self, raters: &[usize], seed: u64) -> Variance {
        let blocks = raters.len().min(BLOCKS);
        let mut left_out = Vec::new();
        for block in 0..blocks {
            let others = raters
                .iter()
                .enumerate()
                .filter(|(place, _)| place % blocks != block);
            left_out.push(mean(
                self.gains(&others.map(|(_, &rater)| rater).collect::<Vec<_>>(), seed),
            ));
        }
        jackknife::variance(&left_out)
    }
}

/// Per item, by `scoring`: the model that `choosing` likes best there, minus the one that it likes best overall.
fn gains(choosing: &Means, scoring: &Means) -> Vec<f64> {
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
    choosing
        .iter()
        .zip(scoring)
        .map(|(chosen, scored)| gain(chosen, scored, &overall))
        .collect()
}

/// Where models took different items, the best single model is the best overall among those that took this one.
fn gain(chosen: &[f64], scored: &[f64], overall: &[f64]) -> f64 {
    let candidates: Vec<usize> = (0..chosen.len())
        .filter(|&model| !(chosen[model] + scored[model]).is_nan())
        .collect();
    if candidates.len() < 2 {
        return f64::NAN;
    }
    score_of_best(&candidates, chosen, scored) - score_of_best(&candidates, overall, scored)
}

/// Models that tie for best share the place, so that the order of their names cannot matter.
fn score_of_best(candidates: &[usize], merit: &[f64], scored: &[f64]) -> f64 {
    let top = candidates
        .iter()
        .map(|&model| merit[model])
        .fold(f64::NEG_INFINITY, f64::max);
    mean(
        candidates
            .iter()
            .filter(|&&model| merit[model] > top - TOLERANCE)
            .map(|&model| scored[model]),
    )
}

pub(super) fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    if !panel.has_items() || !context.wants(STATISTICS) {
        return;
    }
    if panel.group_count() > 1 {
        return out.warn(AnalysisWarning::NoCherryPickAcrossGroups);
    }
    let (items, seed) = (Items::new(panel), context.settings.seed);
    let raters = panel.raters();
    let by_item: Vec<f64> = items
        .gains(&raters, seed)
        .into_iter()
        .filter(|gain| !gain.is_nan())
        .collect();
    let gain = mean(by_item.iter().copied());
    let inference = if by_item.len() < 3 || raters.len() < 4 {
        Inference::without_interval(gain, Status::TooFew)
    } else {
        let variance = Variance::sum(&[
            variance_of_mean(&by_item),
            items.variance_over(&raters, seed),
        ]);
        Inference::student(
            gain,
            variance,
            Scale::Linear,
            context.level,
            GAIN.null_value(),
        )
    };
    out.add(GAIN.with_n(by_item.len()), inference.over("raters+items"));
    let [all, _] = items.means(&vec![Some(0); panel.size()]);
    out.observe(
        NAIVE_GAIN.with_n(panel.items.len()),
        mean(gains(&all, &all)),
    );
}
