//! Seeded random numbers. Each draw has a stream of its own, so the number of threads cannot matter.

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::TOLERANCE;

pub fn stream(seed: u64, index: usize) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(index as u64);
    generator
}

/// A number below `count`. Written out, so that a new version of `rand` cannot change published intervals.
#[inline]
pub fn below(generator: &mut ChaCha8Rng, count: usize) -> usize {
    ((u64::from(generator.next_u32()) * count as u64) >> 32) as usize
}

pub fn shuffle<T>(generator: &mut ChaCha8Rng, values: &mut [T]) {
    for last in (1..values.len()).rev() {
        values.swap(last, below(generator, last + 1));
    }
}

/// `statistic` of each of `count` shuffles of `values`.
pub fn shuffled<T: Clone + Sync>(
    values: &[T],
    count: usize,
    seed: u64,
    statistic: impl Fn(&[T]) -> f64 + Sync,
) -> Vec<f64> {
    (0..count)
        .into_par_iter()
        .with_min_len(16)
        .map(|index| statistic(&shuffled_copy(values, seed, index)))
        .collect()
}

fn shuffled_copy<T: Clone>(values: &[T], seed: u64, index: usize) -> Vec<T> {
    let mut values = values.to_vec();
    shuffle(&mut stream(seed, index), &mut values);
    values
}

/// (b + 1)/(B + 1), where b of the B defined shuffles reach the observed value (Phipson and Smyth, 2010).
pub fn permutation_p(observed: f64, shuffles: &[f64]) -> Option<f64> {
    let defined = shuffles.iter().filter(|value| !value.is_nan()).count();
    let reaching = shuffles
        .iter()
        .filter(|&&value| value >= observed - TOLERANCE)
        .count();
    (observed.is_finite() && defined > 0).then(|| (reaching + 1) as f64 / (defined + 1) as f64)
}
