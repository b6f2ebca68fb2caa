//! Scales with round ticks.

use crate::results::{Form, format};

/// Maps values to places, with round ticks whose labels have room.
pub struct Axis {
    low: f64,
    high: f64,
    from: f64,
    to: f64,
    pub ticks: Vec<(f64, String)>,
}

/// The lowest and the highest finite value, moved apart if they are the same.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for value in values.into_iter().filter(|value| value.is_finite()) {
        low = low.min(value);
        high = high.max(value);
    }
    if low > high {
        (0.0, 1.0)
    } else if high - low < 1e-9 * high.abs().max(1.0) {
        (low - 0.5, high + 0.5)
    } else {
        (low, high)
    }
}

/// A round distance between ticks, for an axis that is `length` long.
fn round_step(low: f64, high: f64, length: f64) -> f64 {
    let rough = (high - low) / (length / 64.0).floor().max(2.0);
    let power = 10_f64.powf(rough.log10().floor());
    let misfit = |step: f64| (step / rough / 1.15).ln().abs();
    [0.5, 1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(|multiple| multiple * power)
        // One tick alone gives no scale.
        .filter(|step| (high / step).floor() > (low / step).ceil())
        .min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)))
        .unwrap_or(rough)
}

impl Axis {
    pub fn new(values: impl IntoIterator<Item = f64>, form: Form, from: f64, to: f64) -> Self {
        let (low, high) = extent(values);
        let step = round_step(low, high, (to - from).abs());
        let step = if matches!(form, Form::Rank | Form::Count) {
            step.max(1.0)
        } else {
            step
        };
        let shown_step = if matches!(form, Form::Share | Form::Points) {
            step * 100.0
        } else {
            step
        };
        let decimals = (-shown_step.log10() - 1e-9).ceil().clamp(0.0, 9.0) as usize;
        let ticks = ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64)
            .map(|index| index as f64 * step);
        let padding = (high - low) * 0.04;
        Self {
            low: low - padding,
            high: high + padding,
            from,
            to,
            ticks: ticks
                .map(|tick| (tick, format::value(tick, form, Some(decimals))))
                .collect(),
        }
    }

    pub fn at(&self, value: f64) -> f64 {
        self.from + (value - self.low) / (self.high - self.low) * (self.to - self.from)
    }
}
