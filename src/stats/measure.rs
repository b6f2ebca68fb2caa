//! Statistics that are a formula on sums over rows. Leaving a unit out is then a subtraction, so a jackknife is cheap.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::describe::mean;
use super::{Variance, jackknife};

/// One formula, with its value on all units and without each.
struct Part {
    value: f64,
    without: Vec<(usize, f64)>,
    /// Its value under weights on the units.
    at: Weighted,
}

type Weighted = Box<dyn Fn(&[f64]) -> f64 + Send + Sync>;

/// One statistic, or the mean of several.
#[derive(Clone)]
pub struct Measure(Vec<Arc<Part>>);

fn add<const N: usize>(sums: [f64; N], terms: &[f64; N], weight: f64) -> [f64; N] {
    std::array::from_fn(|index| sums[index] + weight * terms[index])
}

impl Measure {
    /// Each row is its unit and the terms that it adds to the sums.
    pub fn new<const N: usize>(
        rows: impl IntoIterator<Item = (usize, [f64; N])>,
        formula: fn([f64; N]) -> f64,
    ) -> Self {
        let mut by_unit: BTreeMap<usize, [f64; N]> = BTreeMap::new();
        for (unit, terms) in rows {
            let sums = by_unit.entry(unit).or_insert([0.0; N]);
            *sums = add(*sums, &terms, 1.0);
        }
        let units = Vec::from_iter(by_unit);
        let total = units
            .iter()
            .fold([0.0; N], |total, (_, sums)| add(total, sums, 1.0));
        let without = units
            .iter()
            .map(|(unit, sums)| (*unit, formula(add(total, sums, -1.0))));
        Self(vec![Arc::new(Part {
            value: formula(total),
            without: without.collect(),
            at: Box::new(move |weights| {
                formula(units.iter().fold([0.0; N], |total, (unit, sums)| {
                    add(total, sums, weights[*unit])
                }))
            }),
        })])
    }

    /// The mean of (unit, value) rows.
    pub fn mean(rows: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self::new(
            rows.into_iter().map(|(unit, value)| (unit, [value, 1.0])),
            |[sum, count]| sum / count,
        )
    }

    /// The mean of the first values minus the mean of the second, from rows of (unit, is first, value, weight).
    pub fn difference(rows: impl IntoIterator<Item = (usize, bool, f64, f64)>) -> Self {
        let terms = rows.into_iter().map(|(unit, is_first, value, weight)| {
            let [first, second] = if is_first {
                [weight, 0.0]
            } else {
                [0.0, weight]
            };
            (unit, [first * value, first, second * value, second])
        });
        Self::new(terms, |[first, firsts, second, seconds]| {
            ratio(first, firsts) - ratio(second, seconds)
        })
    }

    /// For a statistic that is no formula on sums. It is computed again without each of `units`.
    pub fn of_weights(units: &[usize], at: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        let mut weights = vec![1.0; units.iter().max().map_or(0, |last| last + 1)];
        let mut without = Vec::new();
        for &unit in units {
            weights[unit] = 0.0;
            without.push((unit, at(&weights)));
            weights[unit] = 1.0;
        }
        Self(vec![Arc::new(Part {
            value: at(&weights),
            without,
            at: Box::new(at),
        })])
    }

    /// The mean of those that have a value.
    pub fn average<'a>(measures: impl IntoIterator<Item = &'a Measure>) -> Self {
        let parts = measures.into_iter().flat_map(|measure| &measure.0);
        Self(
            parts
                .filter(|part| part.value.is_finite())
                .cloned()
                .collect(),
        )
    }

    pub fn value(&self) -> f64 {
        mean(self.0.iter().map(|part| part.value))
    }

    pub fn at(&self, weights: &[f64]) -> f64 {
        mean(self.0.iter().map(|part| (part.at)(weights)))
    }

    /// Its value without each unit that it rests on. A part that needs the unit drops out of the mean.
    pub fn left_out(&self) -> BTreeMap<usize, f64> {
        let whole = [
            self.0.iter().map(|part| part.value).sum(),
            self.0.len() as f64,
        ];
        let mut totals: BTreeMap<usize, [f64; 2]> = BTreeMap::new();
        for part in &self.0 {
            for &(unit, value) in &part.without {
                let change = if value.is_finite() {
                    [value - part.value, 0.0]
                } else {
                    [-part.value, -1.0]
                };
                let total = totals.entry(unit).or_insert(whole);
                *total = add(*total, &change, 1.0);
            }
        }
        totals
            .into_iter()
            .map(|(unit, [sum, parts])| (unit, ratio(sum, parts)))
            .collect()
    }

    /// The jackknife's variance of `scaled` of its value.
    pub fn variance(&self, scaled: impl Fn(f64) -> f64) -> Variance {
        jackknife::variance(&Vec::from_iter(self.left_out().into_values().map(scaled)))
    }
}

/// Undefined where the divisor is only what rounding left of a subtraction.
pub fn ratio(dividend: f64, divisor: f64) -> f64 {
    if divisor.abs() > super::TOLERANCE {
        dividend / divisor
    } else {
        f64::NAN
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn subtracting_a_unit_gives_what_weighing_it_at_zero_does(
            rows in prop::collection::vec((0_usize..6, any::<bool>(), -5.0..5.0), 1..40),
        ) {
            let difference = Measure::difference(rows.iter().map(|&(unit, side, value)| (unit, side, value, 1.0)));
            let both = Measure::average([&difference, &Measure::mean(rows.iter().map(|row| (row.0, row.2)))]);
            for (unit, value) in both.left_out() {
                let mut weights = [1.0; 6];
                weights[unit] = 0.0;
                let plain = both.at(&weights);
                prop_assert!((value - plain).abs() < 1e-9 || (value.is_nan() && plain.is_nan()));
            }
        }
    }
}
