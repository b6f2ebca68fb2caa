//! How well a further study would tell two models apart, if all its raters scored both on all its items.

use crate::stats::Variance;
use crate::stats::components::Components;
use crate::stats::distributions::{normal_cdf, t_quantile};

pub const WANTED_POWER: f64 = 0.8;
/// `analyze` needs this many raters to test a claim about raters in general, and it is about as few items as will do.
const FEWEST: usize = 3;
pub const MOST_RATERS: usize = 200;
pub const MOST_ITEMS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub raters: usize,
    pub items: usize,
}

pub struct Planner {
    pub components: Components,
    /// The pilot's own. What it has only one of, it says nothing about.
    pub pilot: Size,
    pub difference: f64,
    pub level: f64,
}

impl Planner {
    /// The variance of a difference from the raters, the items, and the single ratings.
    fn parts(&self, size: Size) -> [f64; 3] {
        let Components {
            target_rater,
            target_item,
            residual,
            ..
        } = self.components;
        let parts = [
            (target_rater, size.raters),
            (target_item, size.items),
            (residual, size.raters * size.items),
        ];
        // A component that is negative by luck, or unknown, counts as none.
        parts.map(|(component, count)| 2.0 * component.max(0.0) / count as f64)
    }

    pub fn std_error(&self, size: Size) -> f64 {
        self.parts(size).iter().sum::<f64>().sqrt()
    }

    /// Of the test behind `peer_difference`, which adds a variance over raters to one over items.
    pub fn power(&self, size: Size) -> Option<f64> {
        let [raters, items, noise] = self.parts(size);
        let mut tested = Vec::new();
        for (in_pilot, count, part) in [
            (self.pilot.raters, size.raters, raters),
            (self.pilot.items, size.items, items),
        ] {
            if in_pilot > 1 {
                tested.push((count >= FEWEST).then_some(Variance {
                    value: part + noise,
                    freedom: count as f64 - 1.0,
                })?);
            }
        }
        let (Variance { value, freedom }, error) = (Variance::sum(&tested), self.std_error(size));
        let critical = t_quantile((1.0 + self.level) / 2.0, freedom) * value.sqrt() / error;
        // The noncentral t, by formula 26.7.10 of Abramowitz and Stegun (1964).
        let spread = (1.0 + critical * critical / (2.0 * freedom)).sqrt();
        let power =
            normal_cdf((self.difference / error - critical * (1.0 - 0.25 / freedom)) / spread);
        Some(power).filter(|power| power.is_finite())
    }

    fn range(in_pilot: usize, most: usize) -> Vec<usize> {
        if in_pilot > 1 {
            (FEWEST..=most).collect()
        } else {
            vec![1]
        }
    }

    /// The size with the wanted power and the fewest ratings.
    pub fn cheapest(&self) -> Option<Size> {
        let (items, mut enough) = (Self::range(self.pilot.items, MOST_ITEMS), Vec::new());
        for raters in Self::range(self.pilot.raters, MOST_RATERS) {
            let falls_short = |&items: &usize| {
                self.power(Size { raters, items })
                    .is_none_or(|power| power < WANTED_POWER)
            };
            enough.extend(
                items
                    .get(items.partition_point(falls_short))
                    .map(|&items| Size { raters, items }),
            );
        }
        enough
            .into_iter()
            .min_by_key(|size| size.raters * size.items)
    }
}
