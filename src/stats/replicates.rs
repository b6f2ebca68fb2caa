//! The values that some quantities take under many sets of weights.

use super::Weights;

/// Gives some quantities under a batch of weights: all the values of the first, then those of the next.
pub type Evaluate<'a> = dyn Fn(&[Weights], &[usize]) -> Vec<f64> + Sync + 'a;

/// A weight vector on quantities. A plain statistic is one quantity with the weight 1.
pub type Terms = [(usize, f64)];

pub struct Replicates {
    /// Sorted.
    quantities: Vec<usize>,
    /// One per batch, as `Evaluate` gives it.
    blocks: Vec<Vec<f64>>,
}

impl Replicates {
    pub fn new(quantities: &[usize], blocks: Vec<Vec<f64>>) -> Self {
        Self {
            quantities: quantities.to_vec(),
            blocks,
        }
    }

    /// One quantity under each set of weights.
    pub fn of(&self, quantity: usize) -> Vec<f64> {
        let (width, column) = (
            self.quantities.len(),
            self.quantities.partition_point(|&other| other < quantity),
        );
        let mut values =
            Vec::with_capacity(self.blocks.len() * self.blocks.first().map_or(0, Vec::len) / width);
        for block in &self.blocks {
            let height = block.len() / width;
            values.extend_from_slice(&block[column * height..][..height]);
        }
        values
    }

    /// The weighted sum of quantities under each set of weights.
    pub fn combined(&self, terms: &Terms) -> Vec<f64> {
        if let &[(quantity, 1.0)] = terms {
            return self.of(quantity);
        }
        let mut sums = Vec::new();
        for &(quantity, weight) in terms {
            let values = self.of(quantity);
            sums.resize(values.len(), 0.0);
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += weight * value;
            }
        }
        sums
    }
}
