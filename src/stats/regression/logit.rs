//! Logistic regression, by least squares that are weighted anew in each step. The outcome may be a share.

use super::{Absorb, Solution, least_squares};

/// A fit that exists is found in about eight steps. Beyond this, weights become too small to trust.
const MOST_STEPS: usize = 25;
/// In log odds: a term that moves the fit by less has settled, and one that still moves it by more is running away.
const SETTLED: f64 = 1e-9;
const RUNNING: f64 = 1e-3;
const FURTHEST: f64 = 35.0;

pub struct Fit {
    /// Of the last step. A term that separates the outcomes has no coefficient.
    pub solution: Solution,
    /// The weights of that step.
    pub weights: Vec<f64>,
    /// The places of the terms whose coefficients grow without end.
    pub separating: Vec<usize>,
}

/// The chance of 1 and the chance of 0, each exact however small.
fn chances(log_odds: f64) -> [f64; 2] {
    let log_odds = log_odds.clamp(-FURTHEST, FURTHEST);
    [-log_odds, log_odds].map(|against| 1.0 / (1.0 + against.exp()))
}

/// The weighted sum of minus the log likelihood.
fn misfit(log_odds: &[f64], outcomes: &[f64], weights: &[f64]) -> f64 {
    let mut sum = 0.0;
    for row in (0..weights.len()).filter(|&row| weights[row] > 0.0) {
        let [one, zero] = chances(log_odds[row]);
        sum -= weights[row] * (outcomes[row] * one.ln() + (1.0 - outcomes[row]) * zero.ln());
    }
    sum
}

/// One Newton step. It moves `log_odds`, and gives its fit and weights.
fn step(
    effects: &dyn Absorb,
    predictors: &[&[f64]],
    outcomes: &[f64],
    counts: &[f64],
    log_odds: &mut [f64],
) -> (Solution, Vec<f64>) {
    let (mut weights, mut working) = (vec![0.0; counts.len()], vec![0.0; counts.len()]);
    for row in (0..counts.len()).filter(|&row| counts[row] > 0.0) {
        let [one, zero] = chances(log_odds[row]);
        weights[row] = counts[row] * one * zero;
        working[row] = log_odds[row] + outcomes[row] / one - (1.0 - outcomes[row]) / zero;
    }
    let solution = least_squares(effects, predictors, &working, &weights);
    for ((log_odds, working), residual) in
        log_odds.iter_mut().zip(working).zip(solution.residuals())
    {
        *log_odds = working - residual;
    }
    (solution, weights)
}

fn reach(column: &[f64]) -> f64 {
    column
        .iter()
        .fold(0.0, |furthest, value| value.abs().max(furthest))
}

pub fn fit(effects: &dyn Absorb, predictors: &[&[f64]], outcomes: &[f64], counts: &[f64]) -> Fit {
    let mut log_odds: Vec<f64> = outcomes
        .iter()
        .map(|outcome| ((outcome + 0.5) / (1.5 - outcome)).ln())
        .collect();
    let reaches: Vec<f64> = predictors.iter().map(|column| reach(column)).collect();
    let (mut solution, mut weights) = step(effects, predictors, outcomes, counts, &mut log_odds);
    let estimable = solution.kept.clone();
    let (mut moves, mut gain) = (vec![0.0; predictors.len()], 0.0);
    for _ in 1..MOST_STEPS {
        let (before, worse) = (solution.coefficients, misfit(&log_odds, outcomes, counts));
        (solution, weights) = step(effects, predictors, outcomes, counts, &mut log_odds);
        gain = (worse - misfit(&log_odds, outcomes, counts)).abs() / (1.0 + worse);
        for &place in &estimable {
            moves[place] = (solution.coefficients[place] - before[place]).abs() * reaches[place];
        }
        if moves.iter().all(|&moved| moved < SETTLED) {
            break;
        }
    }
    // Under separation the likelihood settles while some coefficients do not.
    solution.has_converged &= gain < 1e-4;
    // Where every outcome is predicted perfectly, even a coefficient that stands still could be anything.
    let is_perfect = misfit(&log_odds, outcomes, counts) < 1e-3;
    let is_running =
        |place: &usize| is_perfect || moves[*place].is_nan() || moves[*place] > RUNNING;
    let mut separating: Vec<usize> = estimable.iter().copied().filter(is_running).collect();
    if !solution.has_converged {
        separating.clear();
        solution.coefficients.fill(f64::NAN);
    }
    Fit {
        solution,
        weights,
        separating,
    }
}
