//! Agreement between raters: intraclass correlations (Shrout and Fleiss, 1979) and Krippendorff's alpha.

use super::describe::weighted_mean;
use super::distributions::{f_quantile, f_upper};
use super::{Alternative, Inference, Status, TOLERANCE, Test};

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

/// A sum of squares over its degrees of freedom.
#[derive(Clone, Copy)]
struct MeanSquare {
    value: f64,
    freedom: f64,
}

impl MeanSquare {
    fn new(squares: f64, freedom: f64) -> Self {
        let value = if freedom > 0.0 {
            squares.max(0.0) / freedom
        } else {
            f64::NAN
        };
        Self { value, freedom }
    }
}

/// One intraclass correlation.
#[derive(Clone, Copy)]
struct Correlation {
    estimate: f64,
    interval: [f64; 2],
    p_value: f64,
}

impl Correlation {
    /// From the F ratio of `target` to `error`, with `size` ratings of each target.
    fn from_ratio(target: MeanSquare, error: MeanSquare, size: f64, level: f64) -> Self {
        let ratio = target.value / error.value;
        let at = |ratio: f64| 1.0 - size / (ratio + size - 1.0);
        Self {
            estimate: at(ratio),
            interval: f_bounds(ratio, target.freedom, error.freedom, level).map(at),
            p_value: f_upper(ratio, target.freedom, error.freedom),
        }
    }

    /// The same for the mean of `panel` raters.
    fn of_mean(self, panel: f64) -> Self {
        Self {
            estimate: spearman_brown(self.estimate, panel),
            interval: self.interval.map(|end| spearman_brown(end, panel)),
            p_value: self.p_value,
        }
    }

    fn inference(self) -> Inference {
        if self.estimate > 1.0 + TOLERANCE {
            return Inference::observed(f64::NAN);
        }
        if self.estimate > 1.0 - TOLERANCE {
            return Inference::without_interval(self.estimate, Status::Constant);
        }
        // With a handful of cells an end can pass through the formula's pole, and come back above 1.
        let [low, high] = self.interval;
        if !(low <= self.estimate && self.estimate <= high && high <= 1.0) {
            return Inference::without_interval(self.estimate, Status::TooFew);
        }
        let test = Test::new(self.p_value, 0.0, Alternative::Greater);
        Inference::with_interval(self.estimate, self.interval, "f").with_test(Some(test))
    }
}

/// The interval of a value that varies as F with these degrees of freedom.
fn f_bounds(value: f64, above: f64, below: f64, level: f64) -> [f64; 2] {
    let probability = (1.0 + level) / 2.0;
    [
        value / f_quantile(probability, above, below),
        value * f_quantile(probability, below, above),
    ]
}

fn spearman_brown(single: f64, panel: f64) -> f64 {
    let spread = 1.0 + (panel - 1.0) * single;
    if spread > 0.0 {
        panel * single / spread
    } else {
        f64::NAN
    }
}

/// The analysis by both raters and targets.
struct TwoWay {
    target: MeanSquare,
    rater: MeanSquare,
    error: MeanSquare,
    /// The effective numbers of ratings.
    per_target: f64,
    per_rater: f64,
}

impl TwoWay {
    fn new(anova: &Anova) -> Self {
        let Anova {
            cells,
            raters,
            targets,
            groups,
            ..
        } = *anova;
        let target = MeanSquare::new(anova.after_raters - anova.after_both, targets - groups);
        let rater = MeanSquare::new(anova.after_targets - anova.after_both, raters - groups);
        Self {
            target,
            rater,
            error: MeanSquare::new(anova.after_both, cells - raters - targets + groups),
            per_target: (cells - raters) / target.freedom,
            per_rater: (cells - targets) / rater.freedom,
        }
    }

    /// ICC3.
    fn consistency(&self, level: f64) -> Correlation {
        Correlation::from_ratio(self.target, self.error, self.per_target, level)
    }

    /// ICC2, if the targets' mean square were `target`.
    fn absolute_at(&self, target: f64) -> f64 {
        let error = self.error.value;
        let variance = (target - error) / self.per_target;
        variance / (variance + (self.rater.value - error) / self.per_rater + error)
    }

    /// ICC2. Its interval has Satterthwaite's degrees of freedom, and its test is that of ICC3.
    fn absolute(&self, level: f64) -> Correlation {
        let Self {
            target,
            rater,
            error,
            ..
        } = *self;
        let estimate = self.absolute_at(target.value);
        let odds = self.per_target * estimate / (1.0 - estimate);
        let from_raters = odds / self.per_rater * rater.value;
        let from_error = (1.0 + odds * (1.0 - 1.0 / self.per_rater)) * error.value;
        let freedom = (from_raters + from_error).powi(2)
            / (from_raters.powi(2) / rater.freedom + from_error.powi(2) / error.freedom);
        let bounds = f_bounds(target.value, target.freedom, freedom, level);
        Correlation {
            estimate,
            interval: bounds.map(|bound| self.absolute_at(bound)),
            p_value: f_upper(target.value / error.value, target.freedom, error.freedom),
        }
    }
}

/// ICC1.
fn one_way(anova: &Anova, level: f64) -> Correlation {
    let between = MeanSquare::new(
        anova.after_groups - anova.after_targets,
        anova.targets - anova.groups,
    );
    let within = MeanSquare::new(anova.after_targets, anova.cells - anova.targets);
    let size = (anova.cells - anova.target_concentration) / between.freedom;
    Correlation::from_ratio(between, within, size, level)
}

/// The six correlations in the order of [`ICC_NAMES`], with intervals from the F distribution.
pub fn intraclass(anova: &Anova, level: f64) -> Vec<Inference> {
    if anova.after_groups < TOLERANCE {
        return ICC_NAMES.map(|_| Inference::observed(f64::NAN)).into();
    }
    let two_way = TwoWay::new(anova);
    let singles = [
        one_way(anova, level),
        two_way.absolute(level),
        two_way.consistency(level),
    ];
    let means = singles.map(|single| single.of_mean(anova.cells / anova.targets));
    singles
        .into_iter()
        .chain(means)
        .map(Correlation::inference)
        .collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Metric {
    Nominal,
    Ordinal,
    Interval,
    Ratio,
}

/// Some values, as each distinct one with its count, in rising order. Scores take few values, so this is short.
pub struct Counted(Vec<(f64, f64)>);

impl Counted {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        Self::merged(values.into_iter().map(|value| (value, 1.0)).collect())
    }

    fn merged(mut counts: Vec<(f64, f64)>) -> Self {
        counts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let runs = counts.chunk_by(|a, b| a.0 == b.0);
        Self(
            runs.map(|run| (run[0].0, run.iter().map(|one| one.1).sum()))
                .collect(),
        )
    }

    fn size(&self) -> f64 {
        self.0.iter().map(|&(_, count)| count).sum()
    }

    /// The distance summed over all ordered pairs of values, for each partner that a value has.
    fn per_partner(&self, metric: Metric) -> f64 {
        let (size, counts) = (self.size(), self.0.iter().copied());
        let sum: f64 = if metric == Metric::Interval {
            let centre = weighted_mean(counts.clone());
            counts
                .map(|(value, count)| 2.0 * size * count * (value - centre).powi(2))
                .sum()
        } else {
            let pairs = counts.flat_map(|first| self.0.iter().map(move |&second| (first, second)));
            pairs
                .map(|((a, of_a), (b, of_b))| of_a * of_b * distance(a, b, metric))
                .sum()
        };
        sum / (size - 1.0)
    }

    /// The mid-rank of a value among these, on a scale from 0 to 2, so that groups of different sizes are comparable.
    fn mid_ranks(&self) -> impl Fn(f64) -> f64 {
        let (size, mut before) = (self.size(), vec![0.0]);
        for (place, (_, count)) in self.0.iter().enumerate() {
            before.push(before[place] + count);
        }
        move |value| {
            let below = self.0.partition_point(|other| other.0 < value - TOLERANCE);
            let up_to = self.0.partition_point(|other| other.0 <= value + TOLERANCE);
            (before[below] + before[up_to]) / size
        }
    }
}

/// Krippendorff's alpha (2011) of the values given to each unit of each group.
///
/// Values are expected to differ only as they do within a group, since groups share no raters.
pub fn krippendorff(groups: &[Vec<Counted>], metric: Metric) -> f64 {
    let (mut observed, mut expected) = (0.0, 0.0);
    for group in groups
        .iter()
        .filter_map(|units| Disagreement::of(units, metric))
    {
        observed += group.observed;
        expected += group.expected;
    }
    if expected > TOLERANCE {
        1.0 - observed / expected
    } else {
        f64::NAN
    }
}

struct Disagreement {
    /// Within units.
    observed: f64,
    /// Among all values, whatever their unit.
    expected: f64,
}

impl Disagreement {
    /// `None` if no unit has two values.
    fn of(units: &[Counted], metric: Metric) -> Option<Self> {
        let pairable = || units.iter().filter(|unit| unit.size() > 1.0);
        let all = Counted::merged(pairable().flat_map(|unit| &unit.0).copied().collect());
        if all.0.is_empty() {
            return None;
        }
        if metric == Metric::Ordinal {
            // The ordinal distance is the squared difference of mid-ranks.
            let mid_rank = all.mid_ranks();
            let ranked = |unit: &Counted| {
                Counted(
                    unit.0
                        .iter()
                        .map(|&(value, count)| (mid_rank(value), count))
                        .collect(),
                )
            };
            return Self::of(&Vec::from_iter(pairable().map(ranked)), Metric::Interval);
        }
        Some(Self {
            observed: pairable().map(|unit| unit.per_partner(metric)).sum(),
            expected: all.per_partner(metric),
        })
    }
}

/// For nominal and ratio data.
fn distance(a: f64, b: f64, metric: Metric) -> f64 {
    if a == b {
        0.0
    } else if metric == Metric::Ratio {
        ((a - b) / (a + b)).powi(2)
    } else {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis};
    use proptest::prelude::*;

    use super::*;

    /// Whole scores, with a row per target and a column per rater.
    fn grids() -> impl Strategy<Value = Array2<f64>> {
        (4_usize..9, 3_usize..7).prop_flat_map(|(targets, raters)| {
            prop::collection::vec((1..=10).prop_map(f64::from), targets * raters)
                .prop_map(move |scores| Array2::from_shape_vec((targets, raters), scores).unwrap())
        })
    }

    fn centred(scores: &Array2<f64>, axis: Axis) -> Array2<f64> {
        scores - &scores.mean_axis(axis).unwrap().insert_axis(axis)
    }

    fn anova(scores: &Array2<f64>) -> Anova {
        let squares = |residuals: Array2<f64>| residuals.pow2().sum();
        Anova {
            cells: scores.len() as f64,
            raters: scores.ncols() as f64,
            targets: scores.nrows() as f64,
            groups: 1.0,
            target_concentration: scores.ncols() as f64,
            after_groups: squares(scores - scores.mean().unwrap()),
            after_raters: squares(centred(scores, Axis(0))),
            after_targets: squares(centred(scores, Axis(1))),
            after_both: squares(centred(&centred(scores, Axis(0)), Axis(1))),
        }
    }

    fn alpha(scores: &Array2<f64>, metric: Metric) -> f64 {
        let units = scores
            .rows()
            .into_iter()
            .map(|row| Counted::new(row.to_vec()))
            .collect();
        krippendorff(&[units], metric)
    }

    fn is_close(a: f64, b: f64) -> bool {
        (a.is_nan() && b.is_nan()) || (a - b).abs() < 1e-7
    }

    proptest! {
        #[test]
        fn alpha_is_unchanged_by_a_shift_and_a_rescaling(
            scores in grids(),
            shift in -50.0..50.0,
            scale in 0.1..20.0,
        ) {
            let moved = scores.mapv(|score| score * scale + shift);
            for metric in [Metric::Nominal, Metric::Ordinal, Metric::Interval] {
                prop_assert!(is_close(alpha(&scores, metric), alpha(&moved, metric)));
            }
            let scaled = scores.mapv(|score| score * scale);
            prop_assert!(is_close(alpha(&scores, Metric::Ratio), alpha(&scaled, Metric::Ratio)));
        }

        #[test]
        fn single_rater_iccs_are_unchanged_by_a_shift_and_a_rescaling(
            scores in grids(),
            shift in -50.0..50.0,
            scale in 0.1..20.0,
        ) {
            let moved = scores.mapv(|score| score * scale + shift);
            let [before, after] = [&scores, &moved].map(|grid| intraclass(&anova(grid), 0.95));
            // The other three are functions of these, with a pole at which rounding decides.
            for (before, after) in before.iter().zip(&after).take(3) {
                let [before, after] = [before, after].map(|icc| icc.estimate.unwrap_or(f64::NAN));
                prop_assert!(is_close(before, after), "{before} against {after}");
            }
        }
    }
}
