//! Intervals and tests that have a closed form.

use super::describe::{Scatter, mean, variance, weighted_mean};
use super::distributions::{
    binomial_upper, chi_squared_upper, normal_quantile, t_quantile, t_two_sided, t_upper,
};
use super::inference::is_negligible;
use super::{Inference, Scale, Status, TOLERANCE, Test, Variance};

/// Wilson's (1927) score interval for a share of `size` trials.
fn wilson_interval(share: f64, size: f64, quantile: f64) -> Inference {
    let pull = quantile * quantile / size;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach =
        quantile * (share * (1.0 - share) / size + pull / (4.0 * size)).sqrt() / (1.0 + pull);
    let low = if share == 0.0 { 0.0 } else { centre - reach };
    let high = if share == 1.0 { 1.0 } else { centre + reach };
    let std_error = Some((share * (1.0 - share) / size).sqrt()).filter(|&error| error > 0.0);
    Inference {
        std_error,
        ..Inference::with_interval(share, [low, high], "wilson")
    }
}

/// A share of independent trials.
pub fn wilson(successes: usize, trials: usize, level: f64) -> Inference {
    effective_share(successes as f64 / trials as f64, trials as f64, level)
}

/// A share that is as precise as one of `size` independent trials.
pub fn effective_share(share: f64, size: f64, level: f64) -> Inference {
    wilson_interval(share, size, normal_quantile((1.0 + level) / 2.0))
}

/// Trials that share a source, such as one judge's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cluster {
    pub successes: f64,
    pub trials: f64,
    /// Some of its outcomes are probabilities.
    pub is_soft: bool,
}

impl Cluster {
    pub fn add(&mut self, success: impl Into<f64>) {
        let success: f64 = success.into();
        self.is_soft |= success.fract() > 0.0;
        self.successes += success;
        self.trials += 1.0;
    }
}

impl<T: Into<f64>> FromIterator<T> for Cluster {
    fn from_iter<I: IntoIterator<Item = T>>(outcomes: I) -> Self {
        let mut cluster = Cluster::default();
        for success in outcomes {
            cluster.add(success);
        }
        cluster
    }
}

/// The pooled share, and its variance by the jackknife over clusters.
fn pooled(clusters: &[Cluster]) -> (f64, Variance) {
    let successes: f64 = clusters.iter().map(|cluster| cluster.successes).sum();
    let trials: f64 = clusters.iter().map(|cluster| cluster.trials).sum();
    let left_out: Vec<f64> = clusters
        .iter()
        .map(|cluster| (successes - cluster.successes) / (trials - cluster.trials))
        .collect();
    (successes / trials, super::jackknife::variance(&left_out))
}

/// A share of clustered trials: Wilson's interval at the effective sample size (Korn and Graubard, 1998).
pub fn clustered_share(clusters: impl IntoIterator<Item = Cluster>, level: f64) -> Inference {
    let clusters: Vec<Cluster> = clusters
        .into_iter()
        .filter(|cluster| cluster.trials > 0.0)
        .collect();
    let trials: f64 = clusters.iter().map(|cluster| cluster.trials).sum();
    let (share, variance) = pooled(&clusters);
    let is_soft = clusters.iter().any(|cluster| cluster.is_soft);
    if trials == clusters.len() as f64 && !is_soft {
        return effective_share(share, trials, level);
    }
    share_with_variance(
        share,
        variance,
        if is_soft { f64::INFINITY } else { trials },
        level,
    )
}

/// The same from its variance over clusters. It is taken to be no more precise than `most_trials` independent ones.
pub fn share_with_variance(
    share: f64,
    variance: Variance,
    most_trials: f64,
    level: f64,
) -> Inference {
    let spread = share * (1.0 - share);
    if variance.freedom < 1.0 || (spread > 0.0 && variance.value.is_nan()) {
        return Inference::without_interval(share, Status::TooFew);
    }
    // At 0 or 1 the data cannot show how alike a cluster's trials are, so each cluster counts once.
    let size = if spread == 0.0 {
        variance.freedom + 1.0
    } else {
        most_trials.min(spread / variance.value)
    };
    if is_negligible((spread / size).sqrt(), share) && spread > 0.0 {
        return Inference::without_interval(share, Status::Constant);
    }
    wilson_interval(
        share,
        size,
        t_quantile((1.0 + level) / 2.0, variance.freedom),
    )
    .with_freedom(variance.freedom)
}

/// Clopper and Pearson's (1934) exact interval for a share of 0 or 1, in each of `units` independent units.
pub fn unanimous_share(share: f64, units: usize, level: f64) -> [f64; 2] {
    let least = ((1.0 - level) / 2.0).powf(1.0 / units as f64);
    if share > 0.5 {
        [least, 1.0]
    } else {
        [0.0, 1.0 - least]
    }
}

/// The p-value of Cochran's (1954) Q, that these (estimate, standard error) pairs measure different things.
pub fn heterogeneity_p(measured: &[[f64; 2]]) -> Option<f64> {
    let centre = weighted_mean(
        measured
            .iter()
            .map(|[value, error]| (*value, error.powi(-2))),
    );
    let q: f64 = measured
        .iter()
        .map(|[value, error]| ((value - centre) / error).powi(2))
        .sum();
    Some(chi_squared_upper(q, measured.len() as f64 - 1.0)).filter(|p| p.is_finite())
}

/// The one-sided t test, over clusters, that the pooled share is above zero.
pub fn clustered_excess_p(clusters: &[Cluster]) -> Option<f64> {
    let (excess, variance) = pooled(clusters);
    let error = variance.value.sqrt();
    (error.is_finite() && !is_negligible(error, excess))
        .then(|| t_upper(excess / error, variance.freedom))
}

/// The exact probability of `successes` or more, where each trial has a chance of its own.
pub fn poisson_binomial_upper(successes: usize, chances: &[f64]) -> f64 {
    let Some(&first) = chances.first() else {
        return f64::NAN;
    };
    if chances.iter().all(|&chance| chance == first) {
        return binomial_upper(successes, chances.len(), first);
    }
    let mut mass = vec![0.0; chances.len() + 1];
    mass[0] = 1.0;
    for (seen, chance) in chances.iter().enumerate() {
        for count in (1..=seen + 1).rev() {
            mass[count] = mass[count] * (1.0 - chance) + mass[count - 1] * chance;
        }
        mass[0] *= 1.0 - chance;
    }
    mass.iter().skip(successes).sum::<f64>().min(1.0)
}

/// Fisher's interval and the t test for a correlation of `pairs` independent pairs.
pub fn fisher(correlation: f64, pairs: usize, level: f64) -> Inference {
    if pairs < 4 {
        return Inference::without_interval(correlation, Status::TooFew);
    }
    if correlation.abs() > 1.0 - 1e-12 {
        return Inference::without_interval(correlation, Status::Constant);
    }
    let pairs = pairs as f64;
    let reach = normal_quantile((1.0 + level) / 2.0) / (pairs - 3.0).sqrt();
    let interval = [-reach, reach].map(|offset| (correlation.atanh() + offset).tanh());
    let t = correlation * ((pairs - 2.0) / (1.0 - correlation * correlation)).sqrt();
    Inference::with_interval(correlation, interval, "fisher")
        .with_test(Some(Test::student(t, pairs - 2.0, 0.0)))
        .with_freedom(pairs - 2.0)
}

/// Pearson's r of the pairs that have both values, with Fisher's interval, and the number of those pairs.
pub fn correlation(x: &[f64], y: &[f64], level: f64) -> (Inference, usize) {
    correlation_within(x, y, 1, level)
}

/// The same for values that were centred within `groups`, each of which costs a pair.
pub fn correlation_within(x: &[f64], y: &[f64], groups: usize, level: f64) -> (Inference, usize) {
    let pairs = x.iter().zip(y).filter(|(x, y)| !(*x + *y).is_nan()).count();
    let free = (pairs + 1).saturating_sub(groups);
    (fisher(Scatter::of(x, y).correlation(), free, level), pairs)
}

/// Spearman's rho of the pairs that have both values, with the interval of Bonett and Wright (2000).
pub fn rank_correlation(x: &[f64], y: &[f64], level: f64) -> Inference {
    let (x, y): (Vec<f64>, Vec<f64>) = x.iter().zip(y).filter(|(x, y)| !(*x + *y).is_nan()).unzip();
    let [x, y] = [x, y].map(|values| {
        let below = |value: f64, margin: f64| {
            values
                .iter()
                .filter(|&&other| other < value + margin)
                .count()
        };
        Vec::from_iter(
            values
                .iter()
                .map(|&value| (below(value, -TOLERANCE) + below(value, TOLERANCE)) as f64),
        )
    });
    let rho = Scatter::of(&x, &y).correlation();
    let mut inference = fisher(rho, x.len(), level);
    let widened = |end: f64| {
        (rho.atanh() + (end.atanh() - rho.atanh()) * (1.0 + rho * rho / 2.0).sqrt()).tanh()
    };
    inference.interval = inference.interval.map(|ends| ends.map(widened));
    inference
}

/// The variance of the mean of `values`.
pub fn variance_of_mean(values: &[f64]) -> Variance {
    Variance {
        value: variance(values) / values.len() as f64,
        freedom: values.len() as f64 - 1.0,
    }
}

/// Student's interval for a mean of three or more values.
pub fn mean_t(values: &[f64], level: f64, null: Option<f64>) -> Inference {
    let estimate = mean(values.iter().copied());
    if values.len() < 3 {
        return Inference::without_interval(estimate, Status::TooFew);
    }
    Inference::student(
        estimate,
        variance_of_mean(values),
        Scale::Linear,
        level,
        null,
    )
    .or_unanimous(values.len(), null)
}

/// Welch's interval for the mean of `first` minus the mean of `second`.
pub fn welch(first: &[f64], second: &[f64], level: f64) -> Inference {
    let variance = Variance::sum(&[variance_of_mean(first), variance_of_mean(second)]);
    let difference = mean(first.iter().copied()) - mean(second.iter().copied());
    Inference::student(difference, variance, Scale::Linear, level, Some(0.0))
}

/// Holm's (1979) adjusted p-values. An untestable hypothesis (NaN) still counts as one of the family.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len())
        .filter(|&index| !p_values[index].is_nan())
        .collect();
    order.sort_unstable_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![f64::NAN; p_values.len()];
    let mut highest = 0.0_f64;
    for (step, index) in order.into_iter().enumerate() {
        highest = highest
            .max(p_values[index] * (p_values.len() - step) as f64)
            .min(1.0);
        adjusted[index] = highest;
    }
    adjusted
}

/// Which of these two-sided (t, degrees of freedom) tests Holm's method rejects at `alpha`.
///
/// A p-value is slow to find, and a very large or very small t needs none.
pub fn holm_rejects(tests: &[(f64, f64)], alpha: f64) -> Vec<bool> {
    let fewest = tests
        .iter()
        .filter(|(t, _)| !t.is_nan())
        .map(|&(_, freedom)| freedom.floor().max(1.0))
        .fold(1e6, f64::min);
    let certain = t_quantile(1.0 - alpha / 2.0 / tests.len() as f64, fewest);
    let mut rejected: Vec<bool> = tests.iter().map(|(t, _)| t.abs() > certain).collect();
    loop {
        let standing = rejected.iter().filter(|&&is_rejected| !is_rejected).count() as f64;
        let hopeless = normal_quantile(1.0 - alpha / 2.0 / standing);
        let mut has_changed = false;
        for (is_rejected, &(t, freedom)) in rejected.iter_mut().zip(tests) {
            if !*is_rejected && t.abs() > hopeless && t_two_sided(t, freedom) * standing <= alpha {
                *is_rejected = true;
                has_changed = true;
            }
        }
        if !has_changed {
            return rejected;
        }
    }
}

/// The number of independent trials from which the one-sided exact test at `alpha` has `power`.
///
/// The exact test's power rises in a sawtooth, so the first size to reach it may be followed by some that do not.
pub fn trials_needed(truth: f64, chance: f64, alpha: f64, power: f64) -> Option<usize> {
    let (mut critical, mut last_short) = (0, 0);
    for trials in 1..=200_000 {
        while binomial_upper(critical, trials, chance) > alpha {
            critical += 1;
        }
        if binomial_upper(critical, trials, truth) < power {
            last_short = trials;
        } else if trials > last_short + last_short / 4 + 10 {
            return Some(last_short + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// An arbitrary t and its degrees of freedom. Every ninth is untestable.
    fn t_test(index: i32, size: i32) -> (f64, f64) {
        let t = if index % 9 == 8 {
            f64::NAN
        } else {
            f64::from((index * size + 40) % 97 - 30) / 11.0
        };
        (t, f64::from(2 + index * 7 % 40))
    }

    #[test]
    fn holm_steps_down_and_never_decreases() {
        // p.adjust(c(0.01, 0.04, 0.03, 0.005), "holm") in R.
        let adjusted = holm(&[0.01, 0.04, 0.03, 0.005]);
        for (got, expected) in adjusted.iter().zip([0.03, 0.06, 0.06, 0.02]) {
            assert!((got - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn the_quick_verdicts_are_those_of_the_adjusted_p_values() {
        for size in 1..60 {
            let tests: Vec<(f64, f64)> = (0..size).map(|index| t_test(index, size)).collect();
            let adjusted = holm(
                &tests
                    .iter()
                    .map(|&(t, freedom)| t_two_sided(t, freedom))
                    .collect::<Vec<_>>(),
            );
            assert_eq!(
                holm_rejects(&tests, 0.05),
                adjusted.iter().map(|&p| p <= 0.05).collect::<Vec<_>>()
            );
        }
    }

    #[test]
    fn cochrans_q_is_the_weighted_spread_about_the_common_mean() {
        // Weights 1, 1 and 4 give a mean of 3 and Q = 9 + 1 + 4; with 2 degrees of freedom p is exp(−Q/2).
        let p_value = heterogeneity_p(&[[0.0, 1.0], [2.0, 1.0], [4.0, 0.5]]).unwrap();
        assert!((p_value - (-7.0_f64).exp()).abs() < 1e-12);
    }

    #[test]
    fn unequal_chances_are_convolved_exactly() {
        // Two or three of chances 1/2, 1/4 and 1/5: (4 + 3 + 1 + 1)/40.
        assert!((poisson_binomial_upper(2, &[0.5, 0.25, 0.2]) - 9.0 / 40.0).abs() < 1e-15);
    }

    proptest! {
        #[test]
        fn wilsons_interval_holds_its_share_and_lies_in_0_to_1(
            (successes, trials) in (1_usize..500).prop_flat_map(|trials| (0..=trials, Just(trials))),
            level in 0.5..0.999,
        ) {
            let share = successes as f64 / trials as f64;
            let [low, high] = wilson(successes, trials, level).interval.unwrap();
            prop_assert!(0.0 <= low && low <= share && share <= high && high <= 1.0);
        }

        #[test]
        fn holm_never_lowers_a_p_value_and_keeps_their_order(
            p_values in prop::collection::vec(0.0..=1.0, 1..30),
        ) {
            let adjusted = holm(&p_values);
            for (p, own) in p_values.iter().zip(&adjusted) {
                prop_assert!(p <= own && *own <= 1.0);
                for (other_p, other) in p_values.iter().zip(&adjusted) {
                    prop_assert!(p > other_p || own <= other);
                }
            }
        }
    }
}
