//! What a figure says, and whether a value agrees with it.

use crate::results::format::round;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    None,
    Percent,
    /// Of a scale, or percentage points.
    Points,
    PercentagePoints,
    /// "A third". Its value is from 0 to 1.
    Fraction,
    /// "13 of 21", with the 21.
    OutOf(f64),
    Times,
    /// A place in a ranking. A negative one is counted from the bottom.
    Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hedge {
    None,
    About,
    MoreThan,
    LessThan,
}

#[derive(Debug, Clone, Copy)]
pub struct Amount {
    pub value: f64,
    pub decimals: usize,
    pub unit: Unit,
    pub hedge: Hedge,
    pub is_signed: bool,
    pub is_in_words: bool,
}

const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
pub const ORDINALS: [&str; 20] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
];

/// A pattern for a whole number in words.
pub fn in_words() -> String {
    let (digits, tens) = (UNITS[1..10].join("|"), TENS.join("|"));
    let small = format!("(?:(?:{tens})(?:[-‑ ](?:{digits}))?|{})", UNITS.join("|"));
    format!(
        r"(?:(?:a|{small}) (?:hundred(?: and {small})?|thousand|dozen)|{small}(?: and a half)?)\b"
    )
}

/// A number in digits or in words, or an ordinal.
pub fn value_of(text: &str) -> Option<f64> {
    if text.contains(|c: char| c.is_ascii_digit()) {
        return text
            .trim_end_matches(char::is_alphabetic)
            .replace(',', "")
            .parse()
            .ok();
    }
    if let Some(whole) = text.strip_suffix(" and a half") {
        return Some(value_of(whole)? + 0.5);
    }
    let mut total = 0_usize;
    for word in text.to_lowercase().split(|c: char| !c.is_alphabetic()) {
        let place = |words: &[&str]| words.iter().position(|own| *own == word);
        total = match word {
            "hundred" => total.max(1) * 100,
            "thousand" => total.max(1) * 1000,
            "dozen" => total.max(1) * 12,
            "a" | "and" => total,
            _ => {
                total
                    + place(&UNITS)
                        .or(place(&TENS).map(|tens| 20 + 10 * tens))
                        .or(place(&ORDINALS).map(|place| place + 1))?
            }
        };
    }
    Some(total as f64)
}

impl Amount {
    pub fn new(value: f64, unit: Unit) -> Self {
        Self {
            value,
            decimals: 0,
            unit,
            hedge: Hedge::None,
            is_signed: false,
            is_in_words: false,
        }
    }

    pub fn is_whole(self) -> bool {
        self.decimals == 0 && self.unit == Unit::None
    }

    /// With three digits or more, it seldom agrees with a value by accident.
    pub fn is_precise(self) -> bool {
        let is_exact = self.hedge == Hedge::None
            && !matches!(self.unit, Unit::Fraction | Unit::Place | Unit::Times);
        is_exact
            && (self.value.abs() * 10_f64.powi(self.decimals as i32) >= 100.0
                || matches!(self.unit, Unit::OutOf(_)))
    }

    /// How far from it a value may be.
    fn slack(self) -> f64 {
        let rounding = match self.unit {
            Unit::Fraction => 0.12 * self.value.min(1.0 - self.value).min(0.3),
            Unit::Times if self.decimals == 0 => 0.1 * self.value,
            _ => 0.5 / 10_f64.powi(self.decimals as i32),
        };
        match (self.hedge, self.unit) {
            (Hedge::About, Unit::Fraction) => 1.5 * rounding,
            (Hedge::About, Unit::Times) => 0.2 * self.value,
            (Hedge::About, _) => rounding.max(0.06 * self.value.abs()),
            _ => rounding,
        }
    }

    /// `value` is in its own unit.
    pub fn agrees(self, value: f64) -> bool {
        match (self.hedge, self.unit) {
            (Hedge::MoreThan, _) => value >= self.value - 1e-9,
            (Hedge::LessThan, _) => value <= self.value + 1e-9,
            (Hedge::About, _) | (_, Unit::Fraction | Unit::Times) => {
                (value - self.value).abs() <= self.slack() + 1e-9
            }
            _ => round(value, self.decimals) == round(self.value, self.decimals),
        }
    }

    /// A value as this figure would have it.
    pub fn show(self, value: f64) -> String {
        let number = round(value, self.decimals);
        match self.unit {
            Unit::None => number,
            Unit::Percent => number + "%",
            Unit::Points => number + " points",
            Unit::PercentagePoints => number + " percentage points",
            Unit::Fraction => round(value * 100.0, 0) + "%",
            Unit::OutOf(whole) => format!("{number} out of {whole}"),
            Unit::Times => round(value, self.decimals.max(1)) + " times",
            Unit::Place => format!("place {}", round(value.abs(), 0)),
        }
    }
}
