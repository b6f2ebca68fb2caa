//! The places that a ranked subject could have, from its tests against each of the others.

use super::Test;
use super::classical::holm_rejects;
use super::distributions::{t_quantile, t_two_sided};

/// The t that has the p-value of the sign test, where all units agree.
pub fn unanimous_t(units: usize, freedom: f64) -> f64 {
    let tail = (Test::unanimous(units, 0.0).p_value / 2.0).max(1e-15);
    t_quantile(1.0 - tail, freedom)
}

/// From 1 + those clearly better, to all − those clearly worse. Each test is a t and its degrees of freedom.
pub fn rank_interval(rank: f64, tests: &[(f64, f64)], level: f64) -> [f64; 2] {
    let alpha = 1.0 - level;
    // To be first is to beat every other, which needs no allowance for their number (Hung and Fithian, 2019).
    if rank == 1.0
        && tests
            .iter()
            .all(|&(t, freedom)| t > 0.0 && t_two_sided(t, freedom) <= alpha)
    {
        return [rank; 2];
    }
    let clear = tests.iter().zip(holm_rejects(tests, alpha));
    let clear: Vec<f64> = clear
        .filter_map(|(&(t, _), is_clear)| is_clear.then_some(t))
        .collect();
    let clearly = |sign: f64| clear.iter().filter(|&t| t * sign > 0.0).count() as f64;
    // Shared raters can order a pair differently from all raters, and the interval must hold the estimate.
    [
        (1.0 + clearly(-1.0)).min(rank),
        (tests.len() as f64 + 1.0 - clearly(1.0)).max(rank),
    ]
}
