//! From bootstrap draws to an interval, and to the p-value at which that interval just reaches the null.
//!
//! Percentile, basic, BCa and bootstrap-t follow Davison and Hinkley (1997, chapter 5).

use super::describe::order_statistic;
use super::distributions::{normal_cdf, normal_quantile, t_quantile, t_two_sided};
use super::inference::is_negligible;
use super::{
    Engine, Inference, Method, MonteCarlo, Request, Status, TOLERANCE, Test, Variance, jackknife,
    passes,
};

/// With a larger share of undefined draws, the rest no longer stand for the whole.
const MOST_UNDEFINED: f64 = 0.1;

pub struct Evidence {
    pub estimate: f64,
    pub draws: Vec<f64>,
    /// For bootstrap-t, each draw's own standard error.
    pub errors: Vec<f64>,
    /// For BCa and bootstrap-t, the leave-one-out values of each factor.
    pub left_out: Vec<Vec<f64>>,
    pub units: f64,
}

/// How a method turns a nominal tail probability into the one at which the draws are read.
enum Reading {
    Plain,
    Expanded { units: f64 },
    Bca { bias: f64, acceleration: f64 },
}

impl Reading {
    fn new(method: Method, evidence: &Evidence) -> Self {
        match method {
            Method::Expanded => Reading::Expanded {
                units: evidence.units,
            },
            Method::Bca => {
                let (below, up_to) = below_and_up_to(&evidence.draws, evidence.estimate);
                Reading::Bca {
                    // Scores tie heavily, so ties with the estimate count half.
                    bias: normal_quantile((below + up_to) / (2.0 * evidence.draws.len() as f64)),
                    acceleration: jackknife::acceleration(&evidence.left_out),
                }
            }
            _ => Reading::Plain,
        }
    }

    fn tails(&self, nominal: f64) -> [f64; 2] {
        match *self {
            Reading::Plain => [nominal; 2],
            Reading::Expanded { units } => {
                let t = t_quantile(1.0 - nominal, units - 1.0);
                [normal_cdf(-(units / (units - 1.0)).sqrt() * t); 2]
            }
            Reading::Bca { bias, acceleration } => {
                let adjusted = |z: f64| bias + (bias + z) / (1.0 - acceleration * (bias + z));
                let z = normal_quantile(nominal);
                [normal_cdf(adjusted(z)), normal_cdf(-adjusted(-z))]
            }
        }
    }

    /// The two-sided p-value, given the share of draws below the null.
    fn p_value(&self, share: f64) -> f64 {
        let z = normal_quantile(share);
        match *self {
            Reading::Plain => 2.0 * share.min(1.0 - share),
            Reading::Expanded { units } => {
                t_two_sided(z / (units / (units - 1.0)).sqrt(), units - 1.0)
            }
            Reading::Bca { bias, acceleration } => {
                2.0 * normal_cdf(-((z - bias) / (1.0 + acceleration * (z - bias)) - bias).abs())
            }
        }
    }
}

/// How many draws are below `value`, and how many are below it or tied with it.
fn below_and_up_to(draws: &[f64], value: f64) -> (f64, f64) {
    let (below, up_to) = passes::count_below(draws, value - TOLERANCE, value + TOLERANCE);
    (below as f64, up_to as f64)
}

/// The share of draws below the null. The null counts as a draw, and ties count toward the smaller tail.
fn share_below(draws: &[f64], null: f64) -> f64 {
    let count = draws.len() as f64;
    let (below, up_to) = below_and_up_to(draws, null);
    let low_tail = (up_to + 1.0) / (count + 1.0);
    let high_tail = (count - below + 1.0) / (count + 1.0);
    if low_tail < high_tail {
        low_tail.min(0.5)
    } else {
        1.0 - high_tail.min(0.5)
    }
}

impl Evidence {
    /// Gives the draws the spread that a plain bootstrap of this variance would have. They keep their shape.
    pub fn scale_to(&mut self, variance: Variance) {
        let (estimate, units) = (self.estimate, variance.freedom + 1.0);
        let (_, deviation) = passes::count_and_deviation(&self.draws, estimate);
        let wanted = (variance.value * variance.freedom / units).sqrt();
        if !(wanted / deviation).is_finite() || is_negligible(wanted.min(deviation), estimate) {
            return;
        }
        for draw in &mut self.draws {
            *draw = estimate + (*draw - estimate) * wanted / deviation;
        }
        self.units = units;
    }

    /// A basic interval is the percentile interval of the draws reflected about the estimate.
    fn reflect(&mut self) {
        let estimate = self.estimate;
        for draw in &mut self.draws {
            *draw = 2.0 * estimate - *draw;
        }
    }

    /// For bootstrap-t, each reflected draw is also scaled by the estimate's standard error over its own.
    fn studentize(&mut self) {
        let estimate = self.estimate;
        let variances = self
            .left_out
            .iter()
            .map(|sample| jackknife::variance(sample).value);
        let error = variances.sum::<f64>().sqrt();
        for (draw, &own_error) in self.draws.iter_mut().zip(&self.errors) {
            let own_error = if is_negligible(own_error, estimate) {
                0.0
            } else {
                own_error
            };
            *draw = estimate - error * (*draw - estimate) / own_error;
        }
    }
}

pub fn summarize(mut evidence: Evidence, request: &Request, engine: &Engine) -> Inference {
    let estimate = evidence.estimate;
    let kept = engine.keep_draws.then(|| evidence.draws.as_slice().into());
    let (defined, deviation) = passes::count_and_deviation(&evidence.draws, estimate);
    if defined > 1 && is_negligible(deviation, estimate) {
        return Inference::without_interval(estimate, Status::Constant);
    }
    match request.method {
        Method::Basic => evidence.reflect(),
        Method::BootstrapT => evidence.studentize(),
        _ => {}
    }
    if defined < evidence.draws.len() || request.method == Method::BootstrapT {
        evidence.draws.retain(|draw| !draw.is_nan());
    }
    let draws = &evidence.draws;
    let undefined = engine.resamples - draws.len();
    if undefined as f64 > MOST_UNDEFINED * engine.resamples as f64 || draws.len() < 2 {
        return Inference::without_interval(estimate, Status::TooFew);
    }

    let reading = Reading::new(request.method, &evidence);
    let test = request
        .null
        .map(|null| Test::two_sided(reading.p_value(share_below(draws, null)), null));
    let [low_tail, high_tail] = reading.tails((1.0 - engine.level) / 2.0);
    let low = read_tail(draws, 1.0, low_tail, estimate, deviation);
    let high = read_tail(draws, -1.0, high_tail, estimate, deviation);
    let interval = [low.value, high.value];
    let inference = Inference::with_interval(estimate, interval, request.method.name());
    if inference.interval.is_none() {
        return inference;
    }
    let monte_carlo = MonteCarlo {
        errors: [low.monte_carlo_error, high.monte_carlo_error],
        undefined,
        lacks_draws: low_tail.min(high_tail) * (draws.len() as f64) < 1.0,
        draws: kept,
    };
    Inference {
        std_error: Some(deviation),
        monte_carlo: Some(monte_carlo),
        freedom: (request.method == Method::Expanded).then_some(evidence.units - 1.0),
        ..inference
    }
    .with_test(test)
}

/// One end of an interval.
struct End {
    value: f64,
    monte_carlo_error: f64,
}

/// The quantile `tail` from the bottom (`sign` 1) or the top (−1).
fn read_tail(draws: &[f64], sign: f64, tail: f64, centre: f64, deviation: f64) -> End {
    let last = draws.len() as f64 - 1.0;
    let position = tail * last;
    let wobble = (tail * (1.0 - tail) * last).sqrt().max(1.0);
    let needed = ((position + wobble).ceil() as usize + 1).min(draws.len());
    // Only the draws beyond a fence are ordered. The first fence lets enough through if they are roughly normal.
    let fences = [
        normal_quantile(1.5 * needed as f64 / draws.len() as f64),
        -1.0,
    ];
    let mut outer = fences
        .into_iter()
        .map(|fence| passes::signed_below(draws, sign, sign * centre + fence * deviation))
        .find(|outer| outer.len() >= needed)
        .unwrap_or_else(|| draws.iter().map(|draw| sign * draw).collect());
    outer.select_nth_unstable_by(needed - 1, f64::total_cmp);
    outer.truncate(needed);
    let first_read = ((position - wobble) as usize).min(needed - 1);
    let (_, _, read) = outer.select_nth_unstable_by(first_read, f64::total_cmp);
    read.sort_unstable_by(f64::total_cmp);
    let at = |position: f64| order_statistic(&outer, position);
    End {
        value: sign * at(position),
        monte_carlo_error: (at(position + wobble) - at(position - wobble)) / 2.0,
    }
}
