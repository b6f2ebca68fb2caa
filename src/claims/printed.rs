//! A number as someone printed it, which stands for every value that rounds to it.

use std::sync::LazyLock;

use regex::Regex;

use super::Given;
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::pattern;
use crate::results::format::round;

#[derive(Debug, Clone, Copy)]
pub struct Printed {
    shown: f64,
    decimals: usize,
    /// 100 for a percentage.
    factor: f64,
}

impl Printed {
    pub fn parse(text: &str) -> Option<Self> {
        static NUMBER: LazyLock<Regex> = pattern!(
            r"^([-+−–]?)([0-9]{1,3}(?:,[0-9]{3})+|[0-9]*)(?:\.([0-9]{1,15}))?\s*(%|percent|per cent|points)?$"
        );
        let parts = NUMBER.captures(text.trim())?;
        let fraction = parts.get(3).map_or("", |fraction| fraction.as_str());
        let size: f64 = format!("{}.{fraction}", parts[2].replace(',', ""))
            .parse()
            .ok()?;
        let sign = if matches!(&parts[1], "" | "+") {
            1.0
        } else {
            -1.0
        };
        Some(Self {
            shown: sign * size,
            decimals: fraction.len(),
            factor: if parts.get(4).is_some() { 100.0 } else { 1.0 },
        })
    }

    pub fn from_says(says: &Given) -> Result<Self> {
        let says = says.to_string();
        Self::parse(&says).ok_or_else(|| Error::new(ResultsFault::SaysIsNoNumber { says }))
    }

    pub fn value(self) -> f64 {
        self.shown / self.factor
    }

    pub fn is_percentage(self) -> bool {
        self.factor > 1.0
    }

    /// `value` to the same precision.
    pub fn show(self, value: f64) -> String {
        round(value * self.factor, self.decimals) + if self.is_percentage() { "%" } else { "" }
    }

    pub fn matches(self, value: f64) -> bool {
        self.show(value) == self.show(self.value())
    }

    /// How far a value may be from this number and still round to it.
    pub fn slack(self) -> f64 {
        0.5 / self.factor / 10_f64.powi(self.decimals as i32)
    }
}

/// A bound written as a number, a percentage or a fraction such as "1/21".
pub fn bound(given: &Given) -> Option<f64> {
    let number = |text: &str| Printed::parse(text).map(Printed::value);
    match given {
        Given::Number(number) => Some(*number),
        Given::Text(text) => text.split_once('/').map_or_else(
            || number(text),
            |(above, below)| Some(number(above)? / number(below)?),
        ),
    }
    .filter(|bound| bound.is_finite())
}
