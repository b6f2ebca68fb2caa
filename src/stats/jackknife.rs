//! Leaving one unit out at a time (Efron and Tibshirani, 1993, chapters 11 and 14).

use super::{Variance, describe};

pub fn variance(left_out: &[f64]) -> Variance {
    let count = left_out.len() as f64;
    Variance {
        value: describe::variance(left_out) * (count - 1.0).powi(2) / count,
        freedom: count - 1.0,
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
