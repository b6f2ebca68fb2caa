//! Weighted least squares with one effect per level of each of a few factors.
//!
//! Conjugate gradients solve the normal equations in a few passes over the observations, whatever the number of
//! levels. Effects are found only up to a constant per factor; callers centre them.

use super::describe::connected_parts;

/// In exact arithmetic one step per level is enough.
const STEPS_PER_LEVEL: usize = 10;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], factor: f64, other: &[f64]) {
    for (sum, other) in sum.iter_mut().zip(other) {
        *sum += factor * other;
    }
}

/// Zero for a level without weight.
fn divided(totals: &[f64], sizes: &[f64]) -> Vec<f64> {
    totals
        .iter()
        .zip(sizes)
        .map(|(total, &size)| if size > 0.0 { total / size } else { 0.0 })
        .collect()
}

/// For each observation, its level of each of `FACTORS` factors, numbered through all factors.
pub struct Layout<const FACTORS: usize> {
    pub levels: usize,
    pub rows: Vec<[u32; FACTORS]>,
}

impl<const FACTORS: usize> Layout<FACTORS> {
    /// For each level, the sum of `values` over its observations.
    fn totals(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.levels];
        let Some(first) = self.rows.first() else {
            return totals;
        };
        // Rows often come in runs of one level. Adding to its total in memory would make each wait for the last.
        let (mut current, mut running) = (first[FACTORS - 1] as usize, 0.0);
        for (row, value) in self.rows.iter().zip(values) {
            for &level in &row[..FACTORS - 1] {
                totals[level as usize] += value;
            }
            if row[FACTORS - 1] as usize != current {
                totals[current] = running;
                current = row[FACTORS - 1] as usize;
                running = totals[current];
            }
            running += value;
        }
        totals[current] = running;
        totals
    }

    pub fn fitted<'a>(&'a self, effects: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.rows.iter().map(|row| {
            row[1..]
                .iter()
                .fold(effects[row[0] as usize], |sum, &level| {
                    sum + effects[level as usize]
                })
        })
    }

    /// The effects; undefined for a level without weight, and for all if the fit does not converge.
    ///
    /// Observations without weight may be undefined.
    pub fn solve(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let sizes = self.totals(weights.iter().copied());
        let weighted = values
            .iter()
            .zip(weights)
            .map(|(value, &weight)| if weight > 0.0 { value * weight } else { 0.0 });
        let Some(effects) = self.descend(
            self.totals(weighted),
            &sizes,
            weights,
            STEPS_PER_LEVEL * self.levels,
        ) else {
            return vec![f64::NAN; self.levels];
        };
        effects
            .iter()
            .zip(sizes)
            .map(|(&effect, size)| if size > 0.0 { effect } else { f64::NAN })
            .collect()
    }

    /// Conjugate gradients from zero, preconditioned by the levels' sizes. `None` if the steps run out too early.
    fn descend(
        &self,
        mut remainder: Vec<f64>,
        sizes: &[f64],
        weights: &[f64],
        steps: usize,
    ) -> Option<Vec<f64>> {
        let mut effects = vec![0.0; self.levels];
        let mut direction = divided(&remainder, sizes);
        let first_error = dot(&remainder, &direction);
        let mut error = first_error;
        for _ in 0..steps {
            if error <= first_error * 1e-25 {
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
                return Some(effects);
            }
            let step = error / curvature;
            add_scaled(&mut effects, step, &direction);
            add_scaled(&mut remainder, -step, &image);
            let mut next = divided(&remainder, sizes);
            let previous = std::mem::replace(&mut error, dot(&remainder, &next));
            add_scaled(&mut next, error / previous, &direction);
            direction = next;
        }
        (error <= first_error * 1e-18).then_some(effects)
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
        for (level, &root) in roots.iter().enumerate() {
            is_root[root] |= root != level;
        }
        is_root.into_iter().filter(|&is_root| is_root).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_that_runs_out_of_steps_gives_no_effects() {
        // A chain, along which each step reaches one level further.
        let rows = (0..10)
            .flat_map(|link| [[link, 10 + link], [link, 11 + link]])
            .collect();
        let layout = Layout { levels: 21, rows };
        let values: Vec<f64> = (0..20).map(|row| f64::from(row * row % 7)).collect();
        let weights = [1.0; 20];
        let (totals, sizes) = (
            layout.totals(values.iter().copied()),
            layout.totals(weights.into_iter()),
        );
        assert!(layout.descend(totals, &sizes, &weights, 3).is_none());
        // There are as many free effects as observations, so the fit is perfect.
        assert!(
            layout
                .residuals(&values, &weights)
                .iter()
                .all(|residual| residual.abs() < 1e-9)
        );
    }
}
