//! Shares of rows, where rows from one source are not independent.

use crate::base::gather::by;
use crate::stats::Inference;
use crate::stats::classical::{
    Cluster, clustered_excess_p, clustered_share, poisson_binomial_upper,
};
use crate::stats::describe::mean;

/// The share of (source, outcome) pairs whose outcome is true, treating the sources as the sample.
pub fn share_over<'a>(
    outcomes: impl IntoIterator<Item = (&'a str, bool)>,
    level: f64,
) -> Inference {
    let sources = by(outcomes, |&(source, _)| source).into_values();
    clustered_share(
        sources.map(|rows| {
            rows.into_iter()
                .map(|(_, outcome)| outcome)
                .collect::<Cluster>()
        }),
        level,
    )
}

/// A success or a failure, and the chance of success by luck.
#[derive(Clone, Copy)]
pub struct Trial {
    pub is_success: bool,
    pub chance: f64,
}

fn successes(trials: &[Trial]) -> Cluster {
    trials.iter().map(|trial| trial.is_success).collect()
}

/// The successes beyond what luck would give.
fn excess(trials: &[Trial]) -> Cluster {
    let cluster = successes(trials);
    Cluster {
        successes: cluster.successes - trials.iter().map(|trial| trial.chance).sum::<f64>(),
        ..cluster
    }
}

/// The share of successes, with a one-sided p against luck: exact with one trial per source, else t over sources.
pub fn against_chance(sources: &[Vec<Trial>], level: f64) -> Inference {
    let sources: Vec<&[Trial]> = sources
        .iter()
        .map(Vec::as_slice)
        .filter(|trials| !trials.is_empty())
        .collect();
    let p_value = if sources.iter().all(|trials| trials.len() == 1) {
        let chances: Vec<f64> = sources.iter().map(|trials| trials[0].chance).collect();
        Some(poisson_binomial_upper(
            sources.iter().filter(|trials| trials[0].is_success).count(),
            &chances,
        ))
    } else {
        clustered_excess_p(&sources.iter().copied().map(excess).collect::<Vec<_>>())
    };
    clustered_share(sources.into_iter().map(successes), level).with_p_value(p_value)
}

pub fn mean_chance(sources: &[Vec<Trial>]) -> f64 {
    mean(sources.iter().flatten().map(|trial| trial.chance))
}

pub fn trial_count(sources: &[Vec<Trial>]) -> usize {
    sources.iter().map(Vec::len).sum()
}
