//! The variance components of ratings by target, rater and item, by the method of moments.
//!
//! Each residual mean square below holds the components that its effects leave, each exactly once, whichever ratings are
//! missing. On a complete design they give the estimates of the analysis of variance.

use super::regression::{Levels, crossed, layout, level_count};

/// A component that the design cannot tell from the residual is NaN, and the residual includes it.
#[derive(Debug, Clone, Copy)]
pub struct Components {
    pub target: f64,
    pub rater: f64,
    pub item: f64,
    pub target_rater: f64,
    pub target_item: f64,
    pub rater_item: f64,
    pub residual: f64,
}

/// The effects' parameters are their levels, less one for each part that two of them link, and less what all three share.
fn mean_square<const FACTORS: usize>(scores: &[f64], factors: [&[u32]; FACTORS]) -> f64 {
    let (layout, weights) = (layout(factors), vec![1.0; scores.len()]);
    let pairs = (0..FACTORS).flat_map(|second| (0..second).map(move |first| [first, second]));
    let links: usize = pairs.map(|pair| layout.parts(&weights, pair)).sum();
    let freedom =
        (scores.len() + links) as f64 - (layout.levels + usize::from(FACTORS == 3)) as f64;
    let squares: f64 = layout
        .residuals(scores, &weights)
        .iter()
        .map(|residual| residual * residual)
        .sum();
    if freedom > 0.0 {
        squares / freedom
    } else {
        f64::NAN
    }
}

impl Components {
    /// A target, a rater and an item have at most one score.
    pub fn new(scores: &[f64], targets: &Levels, raters: &Levels, items: &Levels) -> Self {
        let [has_raters, has_items] = [raters, items].map(|levels| level_count(levels) > 1);
        if !(has_raters && has_items) {
            let other = if has_raters { raters } else { items };
            let residual = mean_square(scores, [targets, other]);
            let of_other = mean_square(scores, [targets]) - residual;
            return Self {
                target: mean_square(scores, [other]) - residual,
                rater: if has_raters { of_other } else { f64::NAN },
                item: if has_items { of_other } else { f64::NAN },
                target_rater: f64::NAN,
                target_item: f64::NAN,
                rater_item: f64::NAN,
                residual,
            };
        }
        let (by_rater, by_item, settings) = (
            &crossed(targets, raters),
            &crossed(targets, items),
            &crossed(raters, items),
        );
        let residual = mean_square(scores, [by_rater, by_item, settings]);
        let target_rater = mean_square(scores, [by_item, settings]) - residual;
        let target_item = mean_square(scores, [by_rater, settings]) - residual;
        let rater_item = mean_square(scores, [by_rater, by_item]) - residual;
        Self {
            target: mean_square(scores, [settings]) - target_rater - target_item - residual,
            rater: mean_square(scores, [by_item]) - target_rater - rater_item - residual,
            item: mean_square(scores, [by_rater]) - target_item - rater_item - residual,
            target_rater,
            target_item,
            rater_item,
            residual,
        }
    }
}
