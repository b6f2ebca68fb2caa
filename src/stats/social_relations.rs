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
    pub rater: f64,
    pub target: f64,
    pub dyad: f64,
    /// The covariance of a member's two effects.
    pub rater_target: f64,
    /// The covariance of two members' scores for each other.
    pub reciprocity: f64,
    /// What noise adds to the variance of the fitted rater effects.
    pub rater_noise: f64,
    pub target_noise: f64,
}

/// `grid[[rater, target]]` is NaN where there is no rating. It takes at least four members.
pub fn components(grid: &Array2<f64>) -> Option<Components> {
    let size = grid.nrows();
    let is_complete = grid
        .indexed_iter()
        .all(|((rater, target), score)| rater == target || !score.is_nan());
    if size < 4 {
        None
    } else if is_complete {
        Some(complete(grid))
    } else if size <= LARGEST_INCOMPLETE_GROUP {
        incomplete(grid)
    } else {
        None
    }
}

/// Each member's effect in one role, from its mean score in that role and in the other.
fn role_effects(own: &Array1<f64>, other: &Array1<f64>, mean: f64) -> Array1<f64> {
    let n = own.len() as f64;
    (own * (n - 1.0) + other) * ((n - 1.0) / (n * (n - 2.0))) - (n - 1.0) / (n - 2.0) * mean
}

fn complete(grid: &Array2<f64>) -> Components {
    let n = grid.nrows() as f64;
    let mut scores = grid.clone();
    scores.diag_mut().fill(0.0);
    let rows = scores.sum_axis(Axis(1)) / (n - 1.0);
    let columns = scores.sum_axis(Axis(0)) / (n - 1.0);
    let mean = rows.sum() / n;
    let rater = role_effects(&rows, &columns, mean);
    let target = role_effects(&columns, &rows, mean);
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
        rater: moment(&rater, &rater) - noise,
        target: moment(&target, &target) - noise,
        dyad: variance,
        rater_target: moment(&rater, &target) - cross_noise,
        reciprocity: covariance,
        rater_noise: noise,
        target_noise: noise,
    }
}

/// Products of the design X, where S swaps each cell with its reverse.
///
/// Of `n` members, member i is level i as a rater and level `n + i` as a target.
struct Products {
    /// X'X.
    normal: Array2<f64>,
    /// X'SX.
    swapped: Array2<f64>,
    /// X'X over the cells whose reverse is rated too.
    paired: Array2<f64>,
    /// X'y.
    totals: Array1<f64>,
}

fn is_rated(grid: &Array2<f64>, rater: usize, target: usize) -> bool {
    rater != target && !grid[[rater, target]].is_nan()
}

fn add_ones(matrix: &mut Array2<f64>, rows: [usize; 2], columns: [usize; 2]) {
    for row in rows {
        for column in columns {
            matrix[[row, column]] += 1.0;
        }
    }
}

impl Products {
    fn new(grid: &Array2<f64>, cells: &[(usize, usize)]) -> Self {
        let n = grid.nrows();
        let square = || Array2::zeros((2 * n, 2 * n));
        let mut products = Self {
            normal: square(),
            swapped: square(),
            paired: square(),
            totals: Array1::zeros(2 * n),
        };
        for &(i, j) in cells {
            let levels = [i, n + j];
            add_ones(&mut products.normal, levels, levels);
            for level in levels {
                products.totals[level] += grid[[i, j]];
            }
            if is_rated(grid, j, i) {
                add_ones(&mut products.swapped, levels, [j, n + i]);
                add_ones(&mut products.paired, levels, levels);
            }
        }
        products
    }
}

/// The least-squares effects, level by level.
struct Fit {
    effects: Array1<f64>,
    /// The covariance of their errors.
    errors: Array2<f64>,
    is_present: Vec<bool>,
}

/// A covariance of fitted effects.
struct Moment {
    /// What is left when the noise is taken out.
    value: f64,
    noise: f64,
}

impl Fit {
    /// Of two roles, each given by its first level, over the members that have both.
    fn moment(&self, first: usize, second: usize) -> Moment {
        let n = self.effects.len() / 2;
        let members: Vec<usize> = (0..n)
            .filter(|&member| self.is_present[first + member] && self.is_present[second + member])
            .collect();
        let count = members.len() as f64;
        let [a, b] = [first, second].map(|start| {
            self.effects
                .slice(s![start..start + n])
                .select(Axis(0), &members)
        });
        let block = self
            .errors
            .slice(s![first..first + n, second..second + n])
            .select(Axis(0), &members)
            .select(Axis(1), &members);
        let noise = (block.diag().sum() - block.sum() / count) / (count - 1.0);
        Moment {
            value: (a.dot(&b) - a.sum() * b.sum() / count) / (count - 1.0) - noise,
            noise,
        }
    }
}

/// `None` unless the ratings connect all raters and targets, and leave some degrees of freedom.
fn incomplete(grid: &Array2<f64>) -> Option<Components> {
    let n = grid.nrows();
    let cells: Vec<(usize, usize)> = grid
        .indexed_iter()
        .map(|(place, _)| place)
        .filter(|&(i, j)| is_rated(grid, i, j))
        .collect();
    let Products {
        mut normal,
        swapped,
        paired,
        totals,
    } = Products::new(grid, &cells);
    let is_present: Vec<bool> = normal.diag().iter().map(|&count| count > 0.0).collect();
    let levels: Vec<usize> = (0..2 * n).filter(|&level| is_present[level]).collect();
    let parts = connected_parts(2 * n, cells.iter().map(|&(i, j)| (i, n + j)));
    if levels.iter().any(|&level| parts[level] != levels[0]) || cells.len() < levels.len() + 1 {
        return None;
    }
    // Pinning one effect, and every absent one, leaves a matrix that can be inverted.
    for level in (0..2 * n).filter(|&level| level == levels[0] || !is_present[level]) {
        normal[[level, level]] += 1.0;
    }
    let inverse = normal.invc().ok()?;
    let effects = inverse.dot(&totals);
    let residual = |i: usize, j: usize| grid[[i, j]] - effects[i] - effects[n + j];
    let mutual = || cells.iter().filter(|&&(i, j)| is_rated(grid, j, i));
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
    let known_covariance = if covariance.is_nan() { 0.0 } else { covariance };
    let errors = &inverse * variance + inverse_swapped.dot(&inverse) * known_covariance;

    let fit = Fit {
        effects,
        errors,
        is_present,
    };
    let (rater, target, both) = (fit.moment(0, 0), fit.moment(n, n), fit.moment(0, n));
    Some(Components {
        rater: rater.value,
        target: target.value,
        dyad: variance,
        rater_target: both.value,
        reciprocity: covariance,
        rater_noise: rater.noise,
        target_noise: target.noise,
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
        let mut normal = || generator.sample::<f64, _>(StandardNormal);
        let mut normals = || Array2::from_shape_simple_fn((size, size), &mut normal);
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

    fn values(found: Components) -> [f64; 5] {
        [
            found.rater,
            found.target,
            found.dyad,
            found.rater_target,
            found.reciprocity,
        ]
    }

    #[test]
    fn least_squares_equals_the_closed_form_on_a_complete_grid() {
        let grid = generated(9, 0.0, 0);
        let (general, closed) = (incomplete(&grid).unwrap(), complete(&grid));
        for (general, closed) in values(general).into_iter().zip(values(closed)) {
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
            .map(values)
            .collect();
        for (component, truth) in [1.0, 0.5, 2.0, 0.5, 1.0].into_iter().enumerate() {
            let mean = runs.iter().map(|run| run[component]).sum::<f64>() / runs.len() as f64;
            assert!((mean - truth).abs() < 0.04, "component {component}: {mean}");
        }
    }
}
