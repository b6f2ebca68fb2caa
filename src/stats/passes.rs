//! Single passes over long runs of numbers, written so that they vectorise.
//!
//! Each sum keeps a fixed number of running totals, so every processor adds in the same order.

use multiversion::multiversion;

const LANES: usize = 8;

/// The sums of the `N` terms that each pair of values gives.
#[inline(always)]
fn sums<const N: usize>(
    left: &[f64],
    right: &[f64],
    terms: impl Fn(f64, f64) -> [f64; N],
) -> [f64; N] {
    let (left, left_rest) = left.as_chunks::<LANES>();
    let (right, right_rest) = right.as_chunks::<LANES>();
    let mut totals = [[0.0; LANES]; N];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            for (total, term) in totals.iter_mut().zip(terms(left[lane], right[lane])) {
                total[lane] += term;
            }
        }
    }
    let rest = left_rest
        .iter()
        .zip(right_rest)
        .map(|(&left, &right)| terms(left, right));
    rest.fold(totals.map(|lanes| lanes.iter().sum()), |totals, terms| {
        std::array::from_fn(|index| totals[index] + terms[index])
    })
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn total(values: &[f64]) -> f64 {
    sums(values, values, |value, _| [value])[0]
}

/// Undefined values are passed over.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn weighted_mean(values: &[f64], weights: &[f64]) -> f64 {
    let [sum, total] = sums(values, weights, |value, weight| {
        if value.is_nan() {
            [0.0; 2]
        } else {
            [value * weight, weight]
        }
    });
    sum / total
}

/// The number of defined values and their standard deviation. One pass is safe with a `centre` near their mean.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn count_and_deviation(values: &[f64], centre: f64) -> (usize, f64) {
    let [sum, squares] = sums(values, values, |value, _| {
        [value - centre, (value - centre) * (value - centre)]
    });
    if sum.is_nan() && values.iter().any(|value| value.is_nan()) {
        let defined: Vec<f64> = values
            .iter()
            .copied()
            .filter(|value| !value.is_nan())
            .collect();
        return count_and_deviation(&defined, centre);
    }
    let count = values.len() as f64;
    let variance = (squares - sum * sum / count).max(0.0) / (count - 1.0);
    (values.len(), variance.sqrt())
}

/// How many values are below `low`, and how many are not above `high`.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn count_below(values: &[f64], low: f64, high: f64) -> (usize, usize) {
    let (mut below, mut up_to) = (0, 0);
    for &value in values {
        below += usize::from(value < low);
        up_to += usize::from(value <= high);
    }
    (below, up_to)
}

/// `sign` times each value, where that is below `bound`. It is fastest when few are.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn signed_below(values: &[f64], sign: f64, bound: f64) -> Vec<f64> {
    let (chunks, rest) = values.as_chunks::<64>();
    let mut found = Vec::with_capacity(values.len() / 8);
    for chunk in chunks {
        let mut hits = (0..64).fold(0_u64, |hits, bit| {
            hits | u64::from(sign * chunk[bit] < bound) << bit
        });
        while hits != 0 {
            found.push(sign * chunk[hits.trailing_zeros() as usize]);
            hits &= hits - 1;
        }
    }
    found.extend(
        rest.iter()
            .map(|value| sign * value)
            .filter(|&value| value < bound),
    );
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::describe;

    #[test]
    fn each_pass_agrees_with_a_plain_loop_at_any_length() {
        for length in [3, 8, 63, 64, 65, 200] {
            let weights: Vec<f64> = (0..length).map(|index| f64::from(index % 4)).collect();
            let values: Vec<f64> = (0..length)
                .map(|index| {
                    if index % 7 == 0 {
                        f64::NAN
                    } else {
                        f64::from(index * 37 % 11)
                    }
                })
                .collect();
            let defined: Vec<f64> = values
                .iter()
                .copied()
                .filter(|value| !value.is_nan())
                .collect();
            let how_many =
                |keep: fn(f64) -> bool| defined.iter().filter(|&&value| keep(value)).count();

            assert_eq!(total(&weights), weights.iter().sum::<f64>());
            assert_eq!(
                weighted_mean(&values, &weights),
                describe::weighted_mean(values.iter().copied().zip(weights.clone()))
            );
            let (count, deviation) = count_and_deviation(&values, 5.0);
            assert_eq!(count, defined.len());
            assert!((deviation - describe::variance(&defined).sqrt()).abs() < 1e-12);
            assert_eq!(
                count_below(&values, 4.0, 4.0),
                (
                    how_many(|value| value < 4.0),
                    how_many(|value| value <= 4.0)
                )
            );
            let high: Vec<f64> = defined
                .iter()
                .filter(|&&value| value > 7.0)
                .map(|value| -value)
                .collect();
            assert_eq!(signed_below(&values, -1.0, -7.0), high);
        }
    }
}
