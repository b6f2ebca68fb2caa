//! An estimate together with its uncertainty.

use std::sync::Arc;

use super::distributions::t_quantile;
use super::{TOLERANCE, Test};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Status {
    #[default]
    Ok,
    /// The data do not vary, so they say nothing about uncertainty.
    Constant,
    TooFew,
    NotEstimable,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::Constant => "constant",
            Status::TooFew => "too_few",
            Status::NotEstimable => "not_estimable",
        }
    }
}

/// The scale on which a symmetric interval is built.
#[derive(Debug, Clone, Copy, Default)]
pub enum Scale {
    #[default]
    Linear,
    /// Fisher's z, for a correlation.
    Fisher,
    /// The logarithm of the value plus this offset, for a variance.
    Log(f64),
    /// Fisher's z for the agreement between this many raters.
    Intraclass(f64),
}

impl Scale {
    pub fn forward(self, value: f64) -> f64 {
        match self {
            Scale::Linear => value,
            Scale::Fisher => value.atanh(),
            Scale::Log(offset) => (value + offset).ln(),
            Scale::Intraclass(raters) => ((1.0 + (raters - 1.0) * value) / (1.0 - value)).ln(),
        }
    }

    fn back(self, value: f64) -> f64 {
        match self {
            Scale::Linear => value,
            Scale::Fisher => value.tanh(),
            Scale::Log(offset) => value.exp() - offset,
            Scale::Intraclass(raters) => 1.0 - raters / (value.exp() + raters - 1.0),
        }
    }

    fn slope_back(self, at: f64) -> f64 {
        match self {
            Scale::Linear => 1.0,
            Scale::Fisher => 1.0 - at * at,
            Scale::Log(offset) => at + offset,
            Scale::Intraclass(raters) => (1.0 + (raters - 1.0) * at) * (1.0 - at) / raters,
        }
    }
}

/// A departure from a statistic's usual method, which the user is told of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fallback {
    NotConverged,
    /// The curved scale had no place for the value, or for one of its leave-one-out values.
    PlainScale,
    /// Blocks of units stood in for single ones.
    Blocks,
}

/// How much of an interval is owed to the luck of the draws.
#[derive(Debug, Clone)]
pub struct MonteCarlo {
    /// Standard errors of the lower and the upper end.
    pub errors: [f64; 2],
    pub undefined: usize,
    /// An end lies so far out that less than one draw is expected beyond it.
    pub lacks_draws: bool,
    pub draws: Option<Arc<[f64]>>,
}

#[derive(Debug, Clone, Default)]
pub struct Inference {
    pub estimate: Option<f64>,
    pub std_error: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub test: Option<Test>,
    /// The degrees of freedom of its interval and its test.
    pub freedom: Option<f64>,
    pub method: &'static str,
    pub unit: String,
    pub status: Status,
    pub monte_carlo: Option<MonteCarlo>,
    pub fallbacks: Vec<Fallback>,
}

impl Inference {
    /// A count or a single answer: something seen rather than estimated.
    pub fn observed(value: f64) -> Self {
        Self::without_interval(value, Status::Ok)
    }

    pub fn without_interval(value: f64, why: Status) -> Self {
        if value.is_finite() {
            Self {
                estimate: Some(value),
                status: why,
                ..Self::default()
            }
        } else {
            Self {
                status: Status::NotEstimable,
                ..Self::default()
            }
        }
    }

    pub fn with_interval(estimate: f64, interval: [f64; 2], method: &'static str) -> Self {
        let [low, high] = interval;
        if !(estimate.is_finite() && low.is_finite() && high.is_finite() && low <= high) {
            return Self::without_interval(estimate, Status::TooFew);
        }
        Self {
            estimate: Some(estimate),
            interval: Some(interval),
            method,
            ..Self::default()
        }
    }

    /// Student's interval, from a variance on `scale`. `null` is the value that the two-sided test is against.
    pub fn student(
        estimate: f64,
        variance: Variance,
        scale: Scale,
        level: f64,
        null: Option<f64>,
    ) -> Self {
        let (centre, error) = (scale.forward(estimate), variance.value.sqrt());
        if !(centre.is_finite() && error.is_finite()) {
            return Self::without_interval(estimate, Status::TooFew);
        }
        if is_negligible(error, centre) {
            return Self::without_interval(estimate, Status::Constant);
        }
        let reach = t_quantile((1.0 + level) / 2.0, variance.freedom) * error;
        let t = |null: f64| (centre - scale.forward(null)) / error;
        let test = null.filter(|&null| t(null).is_finite());
        let test = test.map(|null| Test::student(t(null), variance.freedom, null));
        Self {
            std_error: Some(error * scale.slope_back(estimate)),
            test: test.filter(|test| test.p_value.is_finite()),
            freedom: Some(variance.freedom),
            ..Self::with_interval(
                estimate,
                [scale.back(centre - reach), scale.back(centre + reach)],
                "t",
            )
        }
    }

    /// Names what was treated as a sample.
    pub fn over(mut self, unit: &str) -> Self {
        if self.interval.is_some() {
            self.unit = unit.to_owned();
        }
        self
    }

    pub fn p_value(&self) -> Option<f64> {
        self.test.map(|test| test.p_value)
    }

    pub fn with_test(mut self, test: Option<Test>) -> Self {
        self.test = test.filter(|test| test.p_value.is_finite() && self.estimate.is_some());
        self
    }

    pub fn with_freedom(mut self, freedom: f64) -> Self {
        self.freedom = self.interval.map(|_| freedom);
        self
    }

    /// Where all `units` agree, no interval can be drawn from them, but the sign test still applies.
    pub fn or_unanimous(self, units: usize, null: Option<f64>) -> Self {
        let departs = |null: &f64| {
            self.estimate
                .is_some_and(|value| (value - null).abs() > TOLERANCE)
        };
        match null.filter(departs) {
            Some(null) if self.status == Status::Constant => {
                self.with_test(Some(Test::unanimous(units, null)))
            }
            _ => self,
        }
    }

    pub fn after(mut self, fallback: Fallback) -> Self {
        self.fallbacks.push(fallback);
        self
    }

    pub fn after_if(self, has_happened: bool, fallback: Fallback) -> Self {
        if has_happened {
            self.after(fallback)
        } else {
            self
        }
    }

    /// Cuts the interval to the values that the statistic can take. A fitted estimate may itself lie beyond them.
    pub fn within(mut self, lowest: f64, highest: f64) -> Self {
        let estimate = self.estimate.unwrap_or(lowest);
        let (lowest, highest) = (lowest.min(estimate), highest.max(estimate));
        self.interval = self
            .interval
            .map(|ends| ends.map(|end| end.clamp(lowest, highest)));
        self
    }

    /// The inference for `minuend` minus this quantity.
    pub fn subtracted_from(&self, minuend: f64) -> Self {
        if !minuend.is_finite() {
            return Self::observed(f64::NAN);
        }
        let monte_carlo = self.monte_carlo.as_ref().map(|run| MonteCarlo {
            errors: [run.errors[1], run.errors[0]],
            undefined: run.undefined,
            lacks_draws: run.lacks_draws,
            draws: run
                .draws
                .as_ref()
                .map(|draws| draws.iter().map(|draw| minuend - draw).collect()),
        });
        Self {
            estimate: self.estimate.map(|estimate| minuend - estimate),
            interval: self
                .interval
                .map(|[low, high]| [minuend - high, minuend - low]),
            monte_carlo,
            test: self.test.map(|test| Test {
                null: minuend - test.null,
                ..test
            }),
            ..self.clone()
        }
    }
}

/// Whether a spread is only the rounding error of values near `size`.
pub(super) fn is_negligible(spread: f64, size: f64) -> bool {
    spread <= 1e-11 * size.abs().max(1.0)
}

/// A sampling variance and its degrees of freedom.
#[derive(Debug, Clone, Copy)]
pub struct Variance {
    pub value: f64,
    pub freedom: f64,
}

impl Variance {
    /// A sum whose parts were themselves estimated from each other. Satterthwaite's degrees of freedom are too many then.
    pub fn cautious_sum(parts: &[Variance]) -> Variance {
        let value: f64 = parts.iter().map(|part| part.value).sum();
        let spread: f64 = parts.iter().map(|part| part.value / part.freedom).sum();
        Variance {
            value,
            freedom: value / spread,
        }
    }

    /// The sum of independent variances, with Satterthwaite's degrees of freedom.
    pub fn sum(parts: &[Variance]) -> Variance {
        if let [only] = parts {
            return *only;
        }
        let value: f64 = parts.iter().map(|part| part.value).sum();
        let spread: f64 = parts
            .iter()
            .map(|part| part.value.powi(2) / part.freedom)
            .sum();
        Variance {
            value,
            freedom: value.powi(2) / spread,
        }
    }
}
