//! Shares of rows, where rows from one source are not independent.

use super::context::by;
use crate::stats::Inference;
use crate::stats::classical::{
    Cluster, clustered_excess_p, clustered_share, poisson_binomial_upper,
};
use crate::table::old::Row;

/// The share of rows with an outcome in which it is true, treating the values of the column `cluster` as the sample.
pub fn share_over(
    rows: &[Row<'_>],
    cluster: &str,
    outcome: impl Fn(Row<'_>) -> Option<bool>,
    level: f64,
) -> Inference {
    clustered_share(
        by(rows, cluster)
            .into_values()
            .map(|rows| rows.into_iter().filter_map(&outcome).collect::<Cluster>()),
        level,
    )
}

/// A success or a failure, and the chance of success by luck.
#[derive(Clone, Copy)]
pub struct Trial {
    pub is_success: bool,
    pub chance: f64,
}

/// The share of successes, with a one-sided p against luck: exact with one trial per source, else t over sources.
pub fn against_chance(sources: &[Vec<Trial>], level: f64) -> Inference {
    let sources: Vec<&Vec<Trial>> = sources.iter().filter(|trials| !trials.is_empty()).collect();
    let clusters: Vec<Cluster> = sources
        .iter()
        .map(|trials| trials.iter().map(|trial| trial.is_success).collect())
        .collect();
    let p_value = if sources.iter().all(|trials| trials.len() == 1) {
        let chances: Vec<f64> = sources.iter().map(|trials| trials[0].chance).collect();
        Some(poisson_binomial_upper(
            sources.iter().filter(|trials| trials[0].is_success).count(),
            &chances,
        ))
    } else {
        let excess = |(cluster, trials): (&Cluster, &&Vec<Trial>)| Cluster {
            successes: cluster.successes - trials.iter().map(|trial| trial.chance).sum::<f64>(),
            ..*cluster
        };
        clustered_excess_p(
            &clusters
                .iter()
                .zip(&sources)
                .map(excess)
                .collect::<Vec<_>>(),
        )
    };
    clustered_share(clusters, level).with_p_value(p_value)
}

pub fn mean_chance(sources: &[Vec<Trial>]) -> f64 {
    crate::stats::describe::mean(sources.iter().flatten().map(|trial| trial.chance))
}
