//! Weighted least squares with one effect per level of each of a few factors.
//!
//! Conjugate gradients solve the normal equations in a few passes over the observations, whatever the number of
//! levels. Effects are found only up to a constant per factor; callers centre them.

use super::describe::connected_parts;

/// For each observation, its level of each of `FACTORS` factors, numbered through all factors.
pub struct Layout<const FACTORS: usize> {
    pub levels: usize,
    pub rows: Vec<[u32; FACTORS]>,
}

impl<const FACTORS: usize> Layout<FACTORS> {
    /// For each level, the sum of `values` over its observations.
    fn totals(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.levels];
        for (row, value) in self.rows.iter().zip(values) {
            row.iter()
                .for_each(|&level| totals[level as usize] += value);
        }
        totals
    }

    pub fn fitted<'a>(&'a self, effects: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.rows
            .iter()
            .map(|row| row.iter().map(|&level| effects[level as usize]).sum())
    }

    /// The effects; undefined for a level without weight. Observations without weight may be undefined.
    pub fn solve(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let sizes = self.totals(weights.iter().copied());
        let scaled = |vector: &[f64]| -> Vec<f64> {
            vector
                .iter()
                .zip(&sizes)
                .map(|(value, &size)| if size > 0.0 { value / size } else { 0.0 })
                .collect()
        };
        let weighted = values
            .iter()
            .zip(weights)
            .map(|(value, &weight)| if weight > 0.0 { value * weight } else { 0.0 });
        let mut remainder = self.totals(weighted);
        let mut effects = vec![0.0; self.levels];
        let mut direction = scaled(&remainder);
        let mut error = dot(&remainder, &direction);
        let enough = error * 1e-25;
        for _ in 0..10 * self.levels {
            if error <= enough {
                break;
            }
            let image = self.totals(
                self.fitted(&direction)
                    .zip(weights)
                    .map(|(fitted, weight)| fitted * weight),
            );
            let curvature = dot(&direction, &image);
            // What is left lies along the constants that the fit cannot determine: it is rounding error.
            if curvature <= error * 1e-12 {
                break;
            }
            let step = error / curvature;
            effects
                .iter_mut()
                .zip(&direction)
                .for_each(|(effect, direction)| *effect += step * direction);
            remainder
                .iter_mut()
                .zip(&image)
                .for_each(|(remainder, image)| *remainder -= step * image);
            let next = scaled(&remainder);
            let previous = std::mem::replace(&mut error, dot(&remainder, &next));
            direction
                .iter_mut()
                .zip(next)
                .for_each(|(direction, next)| *direction = next + error / previous * *direction);
        }
        effects
            .iter()
            .zip(sizes)
            .map(|(&effect, size)| if size > 0.0 { effect } else { f64::NAN })
            .collect()
    }

    /// One factor's effects given the others', under weights that leave out that factor's own.
    ///
    /// For a level with weight this is its fitted effect. It also gives one to a level that a draw left out.
    pub fn effects_given(
        &self,
        factor: usize,
        effects: &[f64],
        values: &[f64],
        weights: impl Iterator<Item = f64>,
    ) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.levels];
        for ((row, value), weight) in self.rows.iter().zip(values).zip(weights) {
            let others: f64 = (0..FACTORS)
                .filter(|&other| other != factor)
                .map(|other| effects[row[other] as usize])
                .sum();
            if weight > 0.0 && !(value - others).is_nan() {
                let (sum, total) = &mut sums[row[factor] as usize];
                (*sum, *total) = (*sum + weight * (value - others), *total + weight);
            }
        }
        sums.into_iter().map(|(sum, total)| sum / total).collect()
    }

    pub fn residuals(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let effects = self.solve(values, weights);
        values
            .iter()
            .zip(self.fitted(&effects))
            .map(|(value, fitted)| value - fitted)
            .collect()
    }

    /// Into how many unconnected parts the weighted observations fall, as seen by two of the factors.
    pub fn parts(&self, weights: &[f64], between: [usize; 2]) -> usize {
        let present = self
            .rows
            .iter()
            .zip(weights)
            .filter(|(_, weight)| **weight > 0.0);
        let links = present.map(|(row, _)| (row[between[0]] as usize, row[between[1]] as usize));
        let roots = connected_parts(self.levels, links);
        let mut is_root = vec![false; self.levels];
        (0..self.levels)
            .filter(|&level| roots[level] != level)
            .for_each(|level| is_root[roots[level]] = true);
        is_root.into_iter().filter(|&is_root| is_root).count()
    }
}

/// Least squares on one or two predictors, without an intercept.
pub struct Regression {
    /// NaN for a predictor that does not vary, or that cannot be told from the other.
    pub coefficients: Vec<f64>,
    /// Per predictor, what each observation adds to the coefficient's error.
    pub influence: Vec<Vec<f64>>,
}

impl Regression {
    pub fn fit(predictors: &[Vec<f64>], response: &[f64], weights: &[f64]) -> Self {
        const NO_SPREAD: f64 = 1e-9;
        let product = |a: &[f64], b: &[f64]| -> f64 {
            a.iter()
                .zip(b)
                .zip(weights)
                .filter(|(_, weight)| **weight > 0.0)
                .map(|((a, b), weight)| a * b * weight)
                .sum()
        };
        let without = |values: &[f64], other: &[f64]| -> Vec<f64> {
            let squares = product(other, other);
            let slope = if squares > NO_SPREAD {
                product(values, other) / squares
            } else {
                0.0
            };
            values
                .iter()
                .zip(other)
                .map(|(value, other)| value - slope * other)
                .collect()
        };
        // By Frisch, Waugh and Lovell, each coefficient is a simple slope once the other predictor is taken out.
        let one = |index: usize| {
            let (own, response) = match predictors.get(1 - index) {
                Some(other) => (without(&predictors[index], other), without(response, other)),
                None => (predictors[index].clone(), response.to_vec()),
            };
            let squares = Some(product(&own, &own))
                .filter(|&squares| squares > NO_SPREAD)
                .unwrap_or(f64::NAN);
            let slope = product(&own, &response) / squares;
            (
                slope,
                own.iter()
                    .zip(&response)
                    .map(|(own, response)| own * (response - slope * own) / squares)
                    .collect(),
            )
        };
        let (coefficients, influence) = (0..predictors.len()).map(one).unzip();
        Self {
            coefficients,
            influence,
        }
    }
}
