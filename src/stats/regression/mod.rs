//! Weighted least squares with absorbed effects.
//!
//! The effects are taken out of every column first, which leaves the coefficients as they are (Frisch, Waugh and Lovell).

pub mod errors;
pub mod logit;

use linfa_linalg::qr::QRInto;
use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::{Array2, Axis, ShapeBuilder, s};
use rayon::prelude::*;

use super::additive::Layout;

/// A column is collinear when less than this share of its length is its own. R's `lm` has the same limit.
const COLLINEAR: f64 = 1e-7;
/// Rows are factored in blocks that fit the cache. Their size is fixed, so the number of threads cannot matter.
const BLOCK: usize = 4096;

pub trait Absorb: Sync {
    /// What is left of `values` after the effects. NaN throughout if their fit does not converge.
    fn residuals(&self, values: &[f64], weights: &[f64]) -> Vec<f64>;
}

impl<const FACTORS: usize> Absorb for Layout<FACTORS> {
    fn residuals(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        Layout::residuals(self, values, weights)
    }
}

pub struct NoEffects;

impl Absorb for NoEffects {
    fn residuals(&self, values: &[f64], _: &[f64]) -> Vec<f64> {
        values.to_vec()
    }
}

/// Each row's level, numbered from 0 with no gaps.
pub type Levels = Vec<u32>;

pub fn level_count(levels: &[u32]) -> usize {
    levels.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Numbers the different values in order.
pub fn numbered<T: Ord + Copy + std::hash::Hash>(
    values: impl Iterator<Item = T> + Clone,
) -> Levels {
    let mut distinct = Vec::from_iter(values.clone().collect::<foldhash::HashSet<T>>());
    distinct.sort_unstable();
    let places: foldhash::HashMap<T, u32> = distinct.into_iter().zip(0..).collect();
    values.map(|value| places[&value]).collect()
}

/// A level for each pair of levels that occurs.
pub fn crossed(first: &[u32], second: &[u32]) -> Levels {
    numbered(first.iter().copied().zip(second.iter().copied()))
}

pub fn layout<const FACTORS: usize>(factors: [&[u32]; FACTORS]) -> Layout<FACTORS> {
    let (mut starts, mut levels) = ([0; FACTORS], 0);
    for (start, factor) in starts.iter_mut().zip(factors) {
        *start = levels as u32;
        levels += level_count(factor);
    }
    let rows = (0..factors[0].len())
        .map(|row| std::array::from_fn(|factor| starts[factor] + factors[factor][row]));
    Layout {
        levels,
        rows: rows.collect(),
    }
}

/// For up to five factors. Their number is part of the type, which keeps the inner loops tight.
pub fn absorbing(factors: &[Levels]) -> Box<dyn Absorb> {
    match factors {
        [] => Box::new(NoEffects),
        [a] => Box::new(layout([a])),
        [a, b] => Box::new(layout([a, b])),
        [a, b, c] => Box::new(layout([a, b, c])),
        [a, b, c, d] => Box::new(layout([a, b, c, d])),
        [a, b, c, d, e, ..] => Box::new(layout([a, b, c, d, e])),
    }
}

pub struct Solution {
    /// NaN for a predictor that the effects and the earlier predictors account for.
    pub coefficients: Vec<f64>,
    pub has_converged: bool,
    /// The places of the other predictors, and their triangular factor.
    kept: Vec<usize>,
    triangle: Array2<f64>,
    /// The predictors, and last the response, without the effects.
    within: Vec<Vec<f64>>,
}

impl Solution {
    /// The last predictor's coefficient, which is NaN if it cannot be told from the others.
    pub fn last(&self) -> f64 {
        self.coefficients.last().copied().unwrap_or(f64::NAN)
    }

    pub fn residuals(&self) -> Vec<f64> {
        let mut residuals = self.response().to_vec();
        for &place in &self.kept {
            for (residual, value) in residuals.iter_mut().zip(&self.within[place]) {
                *residual -= self.coefficients[place] * value;
            }
        }
        residuals
    }

    /// The response without the effects.
    pub fn response(&self) -> &[f64] {
        &self.within[self.coefficients.len()]
    }
}

/// R of the QR decomposition.
fn triangle(tall: Array2<f64>) -> Array2<f64> {
    tall.qr_into()
        .expect("every caller gives at least as many rows as columns")
        .into_r()
}

fn factor_block(columns: &[Vec<f64>], start: usize, weights: &[f64]) -> Array2<f64> {
    let mut rows = Array2::zeros((weights.len().max(columns.len()), columns.len()).f());
    for (row, &weight) in weights
        .iter()
        .enumerate()
        .filter(|(_, weight)| **weight > 0.0)
    {
        let root = weight.sqrt();
        for (place, column) in columns.iter().enumerate() {
            rows[[row, place]] = root * column[start + row];
        }
    }
    triangle(rows)
}

/// The triangular factor of the weighted columns. A row without weight may be undefined.
fn factor(columns: &[Vec<f64>], weights: &[f64]) -> Array2<f64> {
    let width = columns.len();
    if weights.len() <= BLOCK {
        return factor_block(columns, 0, weights);
    }
    let blocks = weights.par_chunks(BLOCK).enumerate();
    let blocks: Vec<Array2<f64>> = blocks
        .map(|(block, weights)| factor_block(columns, block * BLOCK, weights))
        .collect();
    let views: Vec<_> = blocks.iter().map(Array2::view).collect();
    ndarray::concatenate(Axis(0), &views).map_or(Array2::zeros((width, width)), triangle)
}

fn length(column: &[f64], weights: &[f64]) -> f64 {
    let present = column
        .iter()
        .zip(weights)
        .filter(|(_, weight)| **weight > 0.0);
    present
        .map(|(value, weight)| weight * value * value)
        .sum::<f64>()
        .sqrt()
}

pub fn least_squares(
    effects: &dyn Absorb,
    predictors: &[&[f64]],
    response: &[f64],
    weights: &[f64],
) -> Solution {
    let columns = [predictors, &[response]].concat();
    let within: Vec<Vec<f64>> = columns
        .par_iter()
        .map(|column| effects.residuals(column, weights))
        .collect();
    let lengths: Vec<f64> = predictors
        .iter()
        .map(|column| length(column, weights))
        .collect();
    let has_converged = within
        .iter()
        .all(|column| length(column, weights).is_finite());
    let mut kept: Vec<usize> = (0..predictors.len()).filter(|_| has_converged).collect();
    let mut all = if has_converged {
        factor(&within, weights)
    } else {
        Array2::zeros((1, 1))
    };
    // The diagonal says nothing beyond a collinear column, so they go one at a time.
    while let Some(place) =
        (0..kept.len()).find(|&place| all[[place, place]] <= COLLINEAR * lengths[kept[place]])
    {
        kept.remove(place);
        all.remove_index(Axis(1), place);
        all = triangle(all);
    }
    let (size, mut coefficients) = (kept.len(), vec![f64::NAN; predictors.len()]);
    let triangle = all.slice(s![..size, ..size]).to_owned();
    if let Ok(solved) = triangle.solve_triangular(&all.slice(s![..size, size..]), UPLO::Upper) {
        for (&place, &value) in kept.iter().zip(&solved) {
            coefficients[place] = value;
        }
    }
    Solution {
        coefficients,
        has_converged,
        kept,
        triangle,
        within,
    }
}
