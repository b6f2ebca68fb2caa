//! How often two values agree on which of two rows is higher, with a weight on each row's unit.

use super::TOLERANCE;
use super::measure::ratio;

/// Rows sorted by x and then y, with each value as its place among the different ones.
pub struct Concordance {
    rows: Vec<Ranked>,
    y_levels: usize,
}

#[derive(Clone, Copy)]
struct Ranked {
    x: i64,
    y: usize,
    unit: usize,
}

/// Weights of pairs of rows.
struct Pairs {
    /// Those that x and y put in the same order, less those that they put in opposite orders.
    agreeing: f64,
    differing_in_x: f64,
    differing_in_y: f64,
}

/// Means of the same numbers can differ in their last bits.
fn rounded(value: f64) -> i64 {
    (value / TOLERANCE).round() as i64
}

/// Fenwick's (1994) tree of running totals.
struct Totals(Vec<f64>);

impl Totals {
    fn add(&mut self, place: usize, weight: f64) {
        let mut node = place + 1;
        while node < self.0.len() {
            self.0[node] += weight;
            node += node & node.wrapping_neg();
        }
    }

    fn below(&self, mut place: usize) -> f64 {
        let mut total = 0.0;
        while place > 0 {
            total += self.0[place];
            place &= place - 1;
        }
        total
    }
}

impl Concordance {
    /// From rows of (unit, x, y).
    pub fn new(rows: &[(usize, f64, f64)]) -> Self {
        let mut levels: Vec<i64> = rows.iter().map(|row| rounded(row.2)).collect();
        levels.sort_unstable();
        levels.dedup();
        let ranked = rows.iter().map(|&(unit, x, y)| Ranked {
            x: rounded(x),
            y: levels.partition_point(|&level| level < rounded(y)),
            unit,
        });
        let mut rows: Vec<Ranked> = ranked.collect();
        rows.sort_unstable_by_key(|row| (row.x, row.y));
        Self {
            rows,
            y_levels: levels.len(),
        }
    }

    fn pairs(&self, weights: &[f64]) -> Pairs {
        let (mut lower, mut at_y) = (
            Totals(vec![0.0; self.y_levels + 1]),
            vec![0.0; self.y_levels],
        );
        let (mut agreeing, mut differing_in_x, mut seen) = (0.0, 0.0, 0.0);
        for tied in self.rows.chunk_by(|a, b| a.x == b.x) {
            for row in tied {
                agreeing += weights[row.unit] * (2.0 * lower.below(row.y) + at_y[row.y] - seen);
                differing_in_x += weights[row.unit] * seen;
            }
            for row in tied {
                lower.add(row.y, weights[row.unit]);
                at_y[row.y] += weights[row.unit];
                seen += weights[row.unit];
            }
        }
        let tied_in_y: f64 = at_y.iter().map(|weight| weight * weight).sum();
        Pairs {
            agreeing,
            differing_in_x,
            differing_in_y: (seen * seen - tied_in_y) / 2.0,
        }
    }

    /// Kendall's (1945) tau-b.
    pub fn tau(&self, weights: &[f64]) -> f64 {
        let pairs = self.pairs(weights);
        ratio(
            pairs.agreeing,
            (pairs.differing_in_x * pairs.differing_in_y).sqrt(),
        )
    }

    /// Where x is 0 or 1: the chance that a row with 1 has the higher y, a tie counting half.
    pub fn area_under_curve(&self, weights: &[f64]) -> f64 {
        let pairs = self.pairs(weights);
        (1.0 + ratio(pairs.agreeing, pairs.differing_in_x)) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tau_allows_for_ties_on_both_sides() {
        // The example in the documentation of scipy.stats.kendalltau.
        let rows = [
            (0, 12.0, 1.0),
            (0, 2.0, 4.0),
            (0, 1.0, 7.0),
            (0, 12.0, 1.0),
            (0, 2.0, 0.0),
        ];
        assert!((Concordance::new(&rows).tau(&[1.0]) + 0.471_404_520_791_031_7).abs() < 1e-12);
    }
}
