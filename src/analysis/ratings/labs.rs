//! Whether the models of one lab rate alike, so that they are no independent raters.

use super::units::lab_levels;
use super::{Cell, Panel};
use crate::analysis::context::Context;
use crate::base::gather::by;
use crate::stats::classical::variance_of_mean;
use crate::stats::describe::mean;
use crate::stats::jackknife;

/// Labs are the sample from this ratio of variances. A higher one misses too many small studies; see `just calibrate`.
const ALIKE_FROM: f64 = 1.25;
/// With fewer, the ratio is mostly luck, and the interval has few degrees of freedom already.
const FEWEST_RATERS: usize = 8;
const FEWEST_LABS: usize = 3;

pub struct Likeness {
    /// The variance of the peer scores over labs, divided by that over raters.
    pub ratio: f64,
    /// The number of labs that have a rater.
    pub labs: usize,
}

/// What the raters' errors are averaged into.
#[derive(Clone, Copy, PartialEq)]
pub enum Averaged {
    /// Each model's score.
    ByModel,
    /// A mean over many models, in which little but the raters' leniency is left.
    OverModels,
}

impl Likeness {
    /// `None` unless the labs make a difference.
    pub fn find(panel: &Panel, averaged: Averaged, context: &Context<'_>) -> Option<Self> {
        if context.labs.is_empty() {
            return None;
        }
        let (lab_of, _) = lab_levels(panel, context);
        let (given, _) = panel.given_and_received();
        let raters = panel.raters();
        let labs = by(&raters, |&&rater| lab_of[rater]).len();
        if raters.len() < FEWEST_RATERS || labs < 2 || labs == raters.len() {
            return None;
        }
        let leniencies = leniencies(panel, &given);
        // A shared leniency moves the scores. A shared taste also moves their differences, and leniency would hide it.
        let by_model = [&vec![0.0; panel.size()], &leniencies].map(|taken_off| {
            let columns = panel.columns().map(|column| less(column, taken_off));
            ratio(columns, &lab_of)
        });
        let mut highest = by_model[0].max(by_model[1]);
        if averaged == Averaged::OverModels {
            let means = raters.iter().map(|&rater| (rater, leniencies[rater]));
            highest = highest.max(ratio([means.collect()], &lab_of));
        }
        (highest > ALIKE_FROM).then_some(Self {
            ratio: highest,
            labs,
        })
    }

    pub fn can_be_sampled(&self) -> bool {
        self.labs >= FEWEST_LABS
    }
}

/// Each rater's mean departure from the peer scores.
fn leniencies(panel: &Panel, given: &[usize]) -> Vec<f64> {
    let mut leniencies = vec![0.0; panel.size()];
    for column in panel.columns() {
        let peer_score = mean(column.iter().map(|cell| cell.score));
        for cell in column {
            leniencies[cell.rater] += (cell.score - peer_score) / given[cell.rater] as f64;
        }
    }
    leniencies
}

/// Some raters, each with a value.
type Sample = Vec<(usize, f64)>;

fn less(column: &[Cell], taken_off: &[f64]) -> Sample {
    column
        .iter()
        .map(|cell| (cell.rater, cell.score - taken_off[cell.rater]))
        .collect()
}

/// The variance of the samples' means over labs, divided by that over raters.
fn ratio(samples: impl IntoIterator<Item = Sample>, lab_of: &[Option<u32>]) -> f64 {
    let (mut over_labs, mut over_raters) = (0.0, 0.0);
    for sample in samples {
        let scores: Vec<f64> = sample.iter().map(|&(_, score)| score).collect();
        let (centre, count) = (mean(scores.iter().copied()), scores.len() as f64);
        let mut labs = vec![(0.0, 0.0); lab_of.len()];
        for (rater, score) in sample {
            let (errors, size) = &mut labs[lab_of[rater].unwrap_or(0) as usize];
            (*errors, *size) = (*errors + score - centre, *size + 1.0);
        }
        labs.retain(|&(_, size)| size > 0.0);
        if labs.len() > 1 {
            let mut clusters = jackknife::Clusters::default();
            for (errors, size) in labs {
                clusters.add(errors / (count - size), size / count);
            }
            over_labs += clusters.variance().value;
            over_raters += variance_of_mean(&scores).value;
        }
    }
    // Raters that agree exactly leave only rounding errors to compare.
    if over_raters > 1e-18 {
        over_labs / over_raters
    } else {
        1.0
    }
}
