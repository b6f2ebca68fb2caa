//! Clustered standard errors, with fixest's default corrections for small samples (Bergé, 2018).

use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::Array2;

use super::{Levels, Solution, crossed, level_count};
use crate::stats::Variance;

/// Whether each level of an effect lies in one cluster.
fn is_nested(effect: &[u32], clusters: &[u32]) -> bool {
    let mut cluster_of = vec![None; level_count(effect)];
    let mut rows = effect.iter().zip(clusters);
    rows.all(|(&level, &cluster)| *cluster_of[level as usize].get_or_insert(cluster) == cluster)
}

/// The parameters that count against the rows. Effects that are nested in a clustering do not.
fn parameters(solution: &Solution, effects: &[Levels], clusterings: &[Levels]) -> usize {
    let counted = effects.iter().filter(|effect| {
        !clusterings
            .iter()
            .any(|clusters| is_nested(effect, clusters))
    });
    let further: usize = counted.map(|effect| level_count(effect) - 1).sum();
    solution.kept.len() + further + usize::from(!effects.is_empty())
}

/// For each kept predictor, the sum over clusters of its squared influence.
fn sandwich(
    solution: &Solution,
    bread: &Array2<f64>,
    errors: &[f64],
    clusters: &[u32],
) -> Vec<f64> {
    let mut scores = Array2::<f64>::zeros((solution.kept.len(), level_count(clusters)));
    for (mut scores, &place) in scores.rows_mut().into_iter().zip(&solution.kept) {
        for ((value, error), &cluster) in solution.within[place].iter().zip(errors).zip(clusters) {
            scores[cluster as usize] += value * error;
        }
    }
    let influences = bread.dot(&scores);
    influences
        .rows()
        .into_iter()
        .map(|row| row.dot(&row))
        .collect()
}

/// The variance of each coefficient, for one clustering or two. With a row to each cluster it is HC1.
pub fn clustered(
    solution: &Solution,
    weights: &[f64],
    effects: &[Levels],
    clusterings: &[Levels],
) -> Vec<Variance> {
    let fewest = clusterings
        .iter()
        .map(|clusters| level_count(clusters))
        .min()
        .unwrap_or(0) as f64;
    let mut variances = vec![
        Variance {
            value: f64::NAN,
            freedom: fewest - 1.0
        };
        solution.coefficients.len()
    ];
    let Ok(inverse) = solution
        .triangle
        .solve_triangular(&Array2::eye(solution.kept.len()), UPLO::Upper)
    else {
        return variances;
    };
    let bread = inverse.dot(&inverse.t());
    let errors: Vec<f64> = solution
        .residuals()
        .iter()
        .zip(weights)
        .map(|(residual, weight)| residual * weight)
        .collect();
    let each: Vec<Vec<f64>> = clusterings
        .iter()
        .map(|clusters| sandwich(solution, &bread, &errors, clusters))
        .collect();
    let both = match clusterings {
        [first, second] => sandwich(solution, &bread, &errors, &crossed(first, second)),
        _ => vec![0.0; solution.kept.len()],
    };
    let rows = weights.len() as f64;
    let correction = fewest / (fewest - 1.0) * (rows - 1.0)
        / (rows - parameters(solution, effects, clusterings) as f64);
    for (index, &place) in solution.kept.iter().enumerate() {
        let ways = each.iter().map(|sums| sums[index]);
        let value = ways.clone().sum::<f64>() - both[index];
        // The difference can be negative by luck. The larger of the one-way variances then stands in.
        variances[place].value = correction
            * if value > 0.0 {
                value
            } else {
                ways.fold(0.0, f64::max)
            };
    }
    variances
}
