//! Reads a judge's confidences, which may be words, probabilities or percentages.

use crate::analysis::findings::Findings;
use crate::analysis::rows::Lineup;
use crate::base::messages::AnalysisWarning;
use crate::base::numbers::{Decimals, number};
use crate::base::spelling::keyword;

const HIGH: f64 = 0.8;

pub struct Confidence {
    /// What a bare number is divided by. `None` on a scale such as 1 to 5, which is no probability.
    top: Option<f64>,
}

fn top_of_scale(numbers: &[f64]) -> Option<f64> {
    let are_percentages = numbers
        .iter()
        .all(|&number| number == 0.0 || (number > 1.0 && number <= 100.0));
    if numbers.iter().all(|number| (0.0..=1.0).contains(number)) {
        Some(1.0)
    } else if are_percentages && numbers.iter().any(|&number| number > 10.0) {
        Some(100.0)
    } else {
        None
    }
}

impl Confidence {
    pub fn new(lineups: &[Lineup<'_>], out: &mut Findings) -> Self {
        let numbers: Vec<f64> = lineups
            .iter()
            .filter_map(|lineup| number(lineup.confidence, Decimals::Unknown))
            .collect();
        let confidence = Self {
            top: top_of_scale(&numbers),
        };
        let given = lineups
            .iter()
            .filter(|lineup| !lineup.confidence.is_empty());
        let unread: Vec<&Lineup<'_>> = given
            .filter(|lineup| confidence.is_high(lineup).is_none())
            .collect();
        if confidence.top.is_none() {
            out.warn(AnalysisWarning::MixedConfidences);
        } else if let Some(first) = unread.first() {
            out.warn(AnalysisWarning::UnreadConfidences {
                example: first.confidence.to_owned(),
                count: unread.len(),
            });
        }
        confidence
    }

    fn probability(&self, lineup: &Lineup<'_>) -> Option<f64> {
        let top = self.top?;
        let probability = match lineup.confidence.strip_suffix('%') {
            Some(digits) => number(digits, Decimals::Unknown)? / 100.0,
            None => number(lineup.confidence, Decimals::Unknown)? / top,
        };
        (0.0..=1.0).contains(&probability).then_some(probability)
    }

    pub fn is_high(&self, lineup: &Lineup<'_>) -> Option<bool> {
        let before_comment = lineup.confidence.split('(').next()?;
        match keyword(before_comment).trim_start_matches("very_") {
            "high" | "certain" | "sure" | "confident" => Some(true),
            "low" | "medium" | "mid" | "moderate" | "unsure" | "uncertain" | "guess" => Some(false),
            _ => self
                .probability(lineup)
                .map(|probability| probability >= HIGH),
        }
    }

    pub fn squared_error(&self, lineup: &Lineup<'_>) -> Option<f64> {
        Some((self.probability(lineup)? - f64::from(lineup.correct?)).powi(2))
    }
}
