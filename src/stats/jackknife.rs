//! Leaving one unit out at a time (Efron and Tibshirani, 1993, chapters 11 and 14).

use super::{Variance, describe};

pub fn variance(left_out: &[f64]) -> Variance {
    let count = left_out.len() as f64;
    Variance {
        value: describe::variance(left_out) * (count - 1.0).powi(2) / count,
        freedom: count - 1.0,
    }
}

/// A jackknife over clusters of unequal size.
///
/// For a mean it gives the variance CR2, with its degrees of freedom (Bell and McCaffrey, 2002).
#[derive(Clone, Default)]
pub struct Clusters {
    value: f64,
    squares: f64,
    pulls: f64,
    pull_squares: f64,
}

impl Clusters {
    /// `change` is what deleting a cluster does to the estimate, and `share` is its share of the data.
    pub fn add(&mut self, change: f64, share: f64) {
        let pull = share * share / (1.0 - share);
        self.value += (1.0 - share) * change * change;
        self.squares += share * share;
        self.pulls += pull;
        self.pull_squares += pull * pull;
    }

    pub fn variance(&self) -> Variance {
        Variance {
            value: self.value,
            freedom: 1.0 / (self.squares + self.pulls * self.pulls - self.pull_squares),
        }
    }
}

/// The acceleration of a BCa interval, from the leave-one-out values of each independent sample.
pub(super) fn acceleration(samples: &[Vec<f64>]) -> f64 {
    let (mut cubes, mut squares) = (0.0, 0.0);
    for left_out in samples {
        let count = left_out.len() as f64;
        let centre = left_out.iter().sum::<f64>() / count;
        for value in left_out {
            let influence = (centre - value) * (count - 1.0) / count;
            cubes += influence.powi(3);
            squares += influence.powi(2);
        }
    }
    if squares == 0.0 {
        0.0
    } else {
        cubes / (6.0 * squares.powf(1.5))
    }
}

/// The variance for observations cross-classified by two factors (Cameron, Gelbach and Miller, 2011).
pub fn two_way(first: Variance, second: Variance, observations: Variance) -> Variance {
    let combined = first.value + second.value - observations.value;
    let value = if combined.is_nan() {
        combined
    } else {
        combined.max(first.value).max(second.value)
    };
    Variance {
        value,
        freedom: first.freedom.min(second.freedom),
    }
}
