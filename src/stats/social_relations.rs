//! The variance components of a round robin (Warner, Kenny and Stoto, 1979).
//!
//! Both routes equate sums of squares of the least-squares fit to their expectations. On a complete grid that has a
//! closed form, and the two agree.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis, s};

use super::describe::connected_parts;

/// With missing cells the work grows with the cube of the group's size.
pub const LARGEST_INCOMPLETE_GROUP: usize = 300;

#[derive(Debug, Clone, Copy)]
pub struct Components {
    /// Rater, target and dyad variance, then the rater-target and the dyad covariance.
    pub values: [f64; 5],
    /// What noise adds to the variance of the fitted rater and target effects.
    pub noise: [f64; 2],
}

/// `grid[[rater, target]]` is NaN where there is no rating. It takes at least four members.
pub fn components(grid: &Array2<f64>) -> Option<Components> {
    let size = grid.nrows();
    let is_complete = grid
        .indexed_iter()
        .all(|((rater, target), score)| rater == target || !score.is_nan());
    match size {
        0..4 => None,
        _ if is_complete => Some(complete(grid)),
        4..=LARGEST_INCOMPLETE_GROUP => incomplete(grid),
        _ => None,
    }
}

fn complete(grid: &Array2<f64>) -> Components {
    let n = grid.nrows() as f64;
    let mut scores = grid.clone();
    scores.diag_mut().fill(0.0);
    let (rows, columns) = (
        scores.sum_axis(Axis(1)) / (n - 1.0),
        scores.sum_axis(Axis(0)) / (n - 1.0),
    );
    let mean = rows.sum() / n;
    let effect = |own: &Array1<f64>, other: &Array1<f64>| {
        (own * (n - 1.0) + other) * ((n - 1.0) / (n * (n - 2.0))) - (n - 1.0) / (n - 2.0) * mean
    };
    let (rater, target) = (effect(&rows, &columns), effect(&columns, &rows));
    let residual = |i: usize, j: usize| scores[[i, j]] - mean - rater[i] - target[j];
    let (mut shared, mut opposed) = (0.0, 0.0);
    for ((i, j), _) in scores.indexed_iter().filter(|((i, j), _)| i != j) {
        shared += ((residual(i, j) + residual(j, i)) / 2.0).powi(2);
        opposed += (residual(i, j) - residual(j, i)).powi(2);
    }
    let shared = shared / ((n - 1.0) * (n - 2.0) / 2.0 - 1.0);
    let opposed = opposed / (2.0 * (n - 1.0) * (n - 2.0));
    let (variance, covariance) = ((shared + opposed) / 2.0, (shared - opposed) / 2.0);
    let noise = ((n - 1.0) * variance + covariance) / (n * (n - 2.0));
    let cross_noise = (variance + (n - 1.0) * covariance) / (n * (n - 2.0));
    let moment = |a: &Array1<f64>, b: &Array1<f64>| a.dot(b) / (n - 1.0);
    Components {
        values: [
            moment(&rater, &rater) - noise,
            moment(&target, &target) - noise,
            variance,
            moment(&rater, &target) - cross_noise,
            covariance,
        ],
        noise: [noise; 2],
    }
}

/// With design X, S the swap of each cell with its reverse, and G a generalised inverse of X'X.
fn incomplete(grid: &Array2<f64>) -> Option<Components> {
    let n = grid.nrows();
    let is_rated = |i: usize, j: usize| i != j && !grid[[i, j]].is_nan();
    let cells: Vec<(usize, usize)> = grid
        .indexed_iter()
        .map(|(place, _)| place)
        .filter(|&(i, j)| is_rated(i, j))
        .collect();
    let square = || Array2::<f64>::zeros((2 * n, 2 * n));
    let (mut normal, mut swapped, mut paired) = (square(), square(), square());
    let mut totals = Array1::<f64>::zeros(2 * n);
    let add = |matrix: &mut Array2<f64>, rows: [usize; 2], columns: [usize; 2]| {
        rows.into_iter().for_each(|row| {
            columns
                .into_iter()
                .for_each(|column| matrix[[row, column]] += 1.0)
        });
    };
    for &(i, j) in &cells {
        add(&mut normal, [i, n + j], [i, n + j]);
        totals[i] += grid[[i, j]];
        totals[n + j] += grid[[i, j]];
        if is_rated(j, i) {
            add(&mut swapped, [i, n + j], [j, n + i]);
            add(&mut paired, [i, n + j], [i, n + j]);
        }
    }
    let is_present: Vec<bool> = normal.diag().iter().map(|&count| count > 0.0).collect();
    let levels: Vec<usize> = (0..2 * n).filter(|&level| is_present[level]).collect();
    let parts = connected_parts(2 * n, cells.iter().map(|&(i, j)| (i, n + j)));
    if levels.iter().any(|&level| parts[level] != levels[0]) || cells.len() < levels.len() + 1 {
        return None;
    }
    // Pinning one effect, and every absent one, leaves a matrix that can be inverted.
    (0..2 * n)
        .filter(|&level| level == levels[0] || !is_present[level])
        .for_each(|level| normal[[level, level]] += 1.0);
    let inverse = normal.invc().ok()?;
    let effects = inverse.dot(&totals);
    let residual = |i: usize, j: usize| grid[[i, j]] - effects[i] - effects[n + j];
    let mutual = || cells.iter().filter(|&&(i, j)| is_rated(j, i));
    let squares: f64 = cells.iter().map(|&(i, j)| residual(i, j).powi(2)).sum();
    let products: f64 = mutual()
        .map(|&(i, j)| residual(i, j) * residual(j, i))
        .sum();

    let inverse_swapped = inverse.dot(&swapped);
    let freedom = (cells.len() + 1 - levels.len()) as f64;
    let mixed = -inverse_swapped.diag().sum();
    let twice = mutual().count() as f64 - 2.0 * (&inverse * &paired).sum()
        + (&inverse_swapped * &inverse_swapped.t()).sum();
    let determinant = freedom * twice - mixed * mixed;
    let (variance, covariance) = if determinant > 1e-6 {
        (
            (squares * twice - products * mixed) / determinant,
            (products * freedom - squares * mixed) / determinant,
        )
    } else {
        (squares / freedom, f64::NAN)
    };
    let errors = &inverse * variance
        + inverse_swapped.dot(&inverse) * if covariance.is_nan() { 0.0 } else { covariance };

    // The covariance of two kinds of effect over the members that have both, and the part of it that is noise.
    let moment = |first: usize, second: usize| -> (f64, f64) {
        let members: Vec<usize> = (0..n)
            .filter(|&member| is_present[first + member] && is_present[second + member])
            .collect();
        let count = members.len() as f64;
        let pick = |start: usize| {
            effects
                .slice(s![start..start + n])
                .select(Axis(0), &members)
        };
        let (a, b) = (pick(first), pick(second));
        let block = errors
            .slice(s![first..first + n, second..second + n])
            .select(Axis(0), &members)
            .select(Axis(1), &members);
        let noise = (block.diag().sum() - block.sum() / count) / (count - 1.0);
        (
            (a.dot(&b) - a.sum() * b.sum() / count) / (count - 1.0) - noise,
            noise,
        )
    };
    let (rater, target) = (moment(0, 0), moment(n, n));
    Some(Components {
        values: [rater.0, target.0, variance, moment(0, n).0, covariance],
        noise: [rater.1, target.1],
    })
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::stats::random::stream;

    /// Rater variance 1, target variance 0.5, dyad variance 2, covariances 0.5 and 1.
    fn generated(size: usize, missing: f64, index: usize) -> Array2<f64> {
        let mut generator = stream(7, index);
        let mut normals = || {
            Array2::from_shape_simple_fn((size, size), || {
                generator.sample::<f64, _>(StandardNormal)
            })
        };
        let (effects, own, shared) = (normals(), normals(), normals());
        Array2::from_shape_fn((size, size), |(i, j)| {
            let target = 0.5 * effects[[0, j]] + 0.5 * effects[[1, j]];
            let score = 5.0 + effects[[0, i]] + target + own[[i, j]] + shared[[i.min(j), i.max(j)]];
            if i == j || generator.gen_bool(missing) {
                f64::NAN
            } else {
                score
            }
        })
    }

    #[test]
    fn least_squares_equals_the_closed_form_on_a_complete_grid() {
        let grid = generated(9, 0.0, 0);
        for (general, closed) in incomplete(&grid)
            .unwrap()
            .values
            .into_iter()
            .zip(complete(&grid).values)
        {
            assert!(
                (general - closed).abs() < 1e-10,
                "{general} against {closed}"
            );
        }
    }

    #[test]
    fn components_are_unbiased_with_missing_cells() {
        let runs: Vec<[f64; 5]> = (0..2000)
            .filter_map(|index| components(&generated(10, 0.2, index)))
            .map(|run| run.values)
            .collect();
        for (component, truth) in [1.0, 0.5, 2.0, 0.5, 1.0].into_iter().enumerate() {
            let mean = runs.iter().map(|run| run[component]).sum::<f64>() / runs.len() as f64;
            assert!((mean - truth).abs() < 0.04, "component {component}: {mean}");
        }
    }
}
