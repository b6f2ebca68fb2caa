//! Agreement between raters: intraclass correlations (Shrout and Fleiss, 1979) and Krippendorff's alpha.

use super::distributions::{f_quantile, f_upper};
use super::{Inference, Status, TOLERANCE};

/// Residual sums of squares of nested fits, and the counts that give their degrees of freedom.
///
/// Differences between the fits are Henderson's method III, which is the usual ANOVA on a complete table.
pub struct Anova {
    pub cells: f64,
    pub raters: f64,
    pub targets: f64,
    pub groups: f64,
    /// Over groups, the sum of each target's count squared, divided by the group's count.
    pub target_concentration: f64,
    pub after_groups: f64,
    pub after_raters: f64,
    pub after_targets: f64,
    pub after_both: f64,
}

pub const ICC_NAMES: [&str; 6] = ["ICC1", "ICC2", "ICC3", "ICC1k", "ICC2k", "ICC3k"];

/// The six correlations in the order of [`ICC_NAMES`], with intervals from the F distribution.
pub fn intraclass(anova: &Anova, level: f64) -> Vec<Inference> {
    let Anova {
        cells,
        raters,
        targets,
        groups,
        ..
    } = *anova;
    let quantile = |above: f64, below: f64| f_quantile((1.0 + level) / 2.0, above, below);
    let (target_freedom, rater_freedom) = (targets - groups, raters - groups);
    let (within_freedom, error_freedom) = (cells - targets, cells - raters - targets + groups);
    let mean_square = |squares: f64, freedom: f64| {
        if freedom > 0.0 {
            squares.max(0.0) / freedom
        } else {
            f64::NAN
        }
    };
    let between = mean_square(anova.after_groups - anova.after_targets, target_freedom);
    let within = mean_square(anova.after_targets, within_freedom);
    let target = mean_square(anova.after_raters - anova.after_both, target_freedom);
    let rater = mean_square(anova.after_targets - anova.after_both, rater_freedom);
    let error = mean_square(anova.after_both, error_freedom);
    let (per_target, per_rater) = (
        (cells - raters) / target_freedom,
        (cells - targets) / rater_freedom,
    );

    let from_ratio = |ratio: f64, below: f64, size: f64| {
        let ratios = [
            ratio,
            ratio / quantile(target_freedom, below),
            ratio * quantile(below, target_freedom),
        ];
        (
            ratios.map(|ratio| 1.0 - size / (ratio + size - 1.0)),
            f_upper(ratio, target_freedom, below),
        )
    };
    let one_way = from_ratio(
        between / within,
        within_freedom,
        (cells - anova.target_concentration) / target_freedom,
    );
    let consistency = from_ratio(target / error, error_freedom, per_target);

    let absolute_at = |target: f64| {
        let variance = (target - error) / per_target;
        variance / (variance + (rater - error) / per_rater + error)
    };
    let estimate = absolute_at(target);
    let odds = per_target * estimate / (1.0 - estimate);
    let (from_raters, from_error) = (
        odds / per_rater * rater,
        (1.0 + odds * (1.0 - 1.0 / per_rater)) * error,
    );
    let freedom = (from_raters + from_error).powi(2)
        / (from_raters.powi(2) / rater_freedom + from_error.powi(2) / error_freedom);
    let ends = [
        target / quantile(target_freedom, freedom),
        target * quantile(freedom, target_freedom),
    ]
    .map(absolute_at);
    let absolute = ([estimate, ends[0], ends[1]], consistency.1);

    let panel = cells / targets;
    let spearman_brown = |single: f64| match 1.0 + (panel - 1.0) * single {
        spread if spread > 0.0 => panel * single / spread,
        _ => f64::NAN,
    };
    let singles = [one_way, absolute, consistency];
    let means = singles.map(|(values, p_value)| (values.map(spearman_brown), p_value));
    let infer = |([estimate, low, high], p_value): ([f64; 3], f64)| match estimate {
        _ if anova.after_groups < TOLERANCE => Inference::observed(f64::NAN),
        _ if estimate > 1.0 - TOLERANCE => Inference::without_interval(estimate, Status::Constant),
        _ => Inference::with_interval(estimate, [low, high], "f").with_p_value(Some(p_value)),
    };
    singles.into_iter().chain(means).map(infer).collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Metric {
    Nominal,
    Ordinal,
    Interval,
    Ratio,
}

/// Krippendorff's alpha (2011) of the values given to each unit of each group.
///
/// Values are expected to differ only as they do within a group, since groups share no raters.
pub fn krippendorff(groups: &[Vec<Vec<f64>>], metric: Metric) -> f64 {
    let parts = groups
        .iter()
        .filter_map(|units| observed_and_expected(units, metric));
    let [observed, expected] = parts.fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d]);
    if expected > TOLERANCE {
        1.0 - observed / expected
    } else {
        f64::NAN
    }
}

fn observed_and_expected(units: &[Vec<f64>], metric: Metric) -> Option<[f64; 2]> {
    let pairable: Vec<&Vec<f64>> = units.iter().filter(|unit| unit.len() > 1).collect();
    let mut all: Vec<f64> = pairable
        .iter()
        .flat_map(|unit| unit.iter().copied())
        .collect();
    if metric == Metric::Ordinal {
        // The ordinal distance is the squared difference of mid-ranks, here as shares so that groups are comparable.
        all.sort_unstable_by(f64::total_cmp);
        let mid_rank = |&value: &f64| {
            (all.partition_point(|&other| other < value - TOLERANCE)
                + all.partition_point(|&other| other <= value + TOLERANCE)) as f64
                / all.len() as f64
        };
        return observed_and_expected(
            &pairable
                .iter()
                .map(|unit| unit.iter().map(mid_rank).collect())
                .collect::<Vec<_>>(),
            Metric::Interval,
        );
    }
    let observed: f64 = pairable
        .iter()
        .map(|unit| disagreement(unit, metric) / (unit.len() as f64 - 1.0))
        .sum();
    (!all.is_empty()).then(|| {
        [
            observed,
            disagreement(&all, metric) / (all.len() as f64 - 1.0),
        ]
    })
}

/// The distance summed over all ordered pairs of values.
fn disagreement(values: &[f64], metric: Metric) -> f64 {
    let count = values.len() as f64;
    if metric == Metric::Interval {
        return 2.0 * count * (count - 1.0) * super::describe::variance(values);
    }
    let sorted = super::describe::sorted(values.iter().copied());
    let tallies: Vec<(f64, f64)> = sorted
        .chunk_by(|a, b| a == b)
        .map(|run| (run[0], run.len() as f64))
        .collect();
    let distance = |a: f64, b: f64| match metric {
        _ if a == b => 0.0,
        Metric::Ratio => ((a - b) / (a + b)).powi(2),
        _ => 1.0,
    };
    tallies
        .iter()
        .flat_map(|&(a, of_a)| {
            tallies
                .iter()
                .map(move |&(b, of_b)| of_a * of_b * distance(a, b))
        })
        .sum()
}
