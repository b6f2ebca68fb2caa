//! Shares of rows, where rows from one source are not independent.

use crate::base::gather::by;
use crate::stats::classical::{
    Cluster, clustered_excess_p, clustered_share, poisson_binomial_upper,
};
use crate::stats::describe::mean;
use crate::stats::{Alternative, Inference, TOLERANCE, Test};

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
    /// 1 or 0, or a probability.
    pub success: f64,
    pub chance: f64,
}

fn successes(trials: &[Trial]) -> Cluster {
    trials.iter().map(|trial| trial.success).collect()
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
    let chances: Vec<f64> = sources
        .iter()
        .map(|trials| mean(trials.iter().map(|trial| trial.chance)))
        .collect();
    let wins = sources
        .iter()
        .filter(|trials| trials.iter().all(|trial| trial.success == 1.0))
        .count();
    let is_single = sources
        .iter()
        .all(|trials| trials.len() == 1 && trials[0].success.fract() == 0.0);
    // Where every trial succeeds, the data cannot show how alike a source's trials are, so each source counts once.
    let p_value = if is_single || wins == sources.len() {
        poisson_binomial_upper(wins, &chances)
    } else {
        let excesses: Vec<Cluster> = sources.iter().copied().map(excess).collect();
        clustered_excess_p(&excesses).unwrap_or_else(|| p_of_equal_excesses(&excesses))
    };
    let chance = mean(sources.iter().copied().flatten().map(|trial| trial.chance));
    let test = Test::new(p_value, chance, Alternative::Greater);
    clustered_share(sources.into_iter().map(successes), level).with_test(Some(test))
}

/// The sign test, for sources that all beat or all miss their chance by the same margin.
fn p_of_equal_excesses(excesses: &[Cluster]) -> f64 {
    match excesses {
        [] | [_] => f64::NAN,
        [first, ..] if first.successes > TOLERANCE => 0.5_f64.powf(excesses.len() as f64),
        _ => 1.0,
    }
}

pub fn mean_chance(sources: &[Vec<Trial>]) -> f64 {
    mean(sources.iter().flatten().map(|trial| trial.chance))
}

pub fn trial_count(sources: &[Vec<Trial>]) -> usize {
    sources.iter().map(Vec::len).sum()
}
