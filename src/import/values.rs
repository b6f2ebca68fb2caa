//! Reading single values as people, spreadsheets and models write them.

use std::sync::LazyLock;

use regex::Regex;

use super::options::ScoreScale;
use super::reply::json::{self, Node};
use crate::base::messages::ImportReason;
use crate::base::numbers::{Decimals, could_be_thousands, number};
use crate::base::pattern;
use crate::base::spelling::{is_dash, keyword};

/// Beyond this, sums of scores lose whole units.
const LARGEST_SCORE: f64 = 1e12;

pub fn is_missing(text: &str) -> bool {
    const SPELLINGS: [&str; 10] = [
        "na", "n/a", "n.a.", "nan", "null", "none", "nil", ".", "<na>", "#n/a",
    ];
    let text = text.trim();
    text.chars().all(is_dash)
        || SPELLINGS
            .iter()
            .any(|spelling| text.eq_ignore_ascii_case(spelling))
}

/// A score, written as a number or as "8/10". It is never clamped or rescaled.
pub fn score(
    text: &str,
    scale: Option<ScoreScale>,
    decimals: Decimals,
) -> Result<f64, ImportReason> {
    let value = match number(text, decimals) {
        Some(value) => value,
        None if is_missing(text) => return Err(ImportReason::NoScore),
        None => fraction(text.trim(), scale, decimals)?,
    };
    match scale {
        Some(ScoreScale { min, max }) if !(min..=max).contains(&value) => {
            Err(ImportReason::ScoreOutsideScale { min, max })
        }
        _ if value.abs() > LARGEST_SCORE => Err(ImportReason::ScoreTooLarge),
        _ => Ok(value),
    }
}

/// The 8 of "8/10", if 10 is the top of the scale.
fn fraction(
    text: &str,
    scale: Option<ScoreScale>,
    decimals: Decimals,
) -> Result<f64, ImportReason> {
    static FRACTION: LazyLock<Regex> = pattern!(r"(?i)^(\S+?)\s*(?:/|out of)\s*([0-9]+(?:\.0+)?)$");
    let parts = FRACTION.captures(text);
    let numbers =
        parts.and_then(|parts| number(&parts[1], decimals).zip(number(&parts[2], decimals)));
    let Some((value, top)) = numbers else {
        return Err(why_not_a_score(text));
    };
    if top == scale.map_or(10.0, |scale| scale.max) && value <= top {
        return Ok(value);
    }
    Err(match scale {
        Some(ScoreScale { min, max }) => ImportReason::ScoreOnOtherScale { top, min, max },
        None => ImportReason::ScoreOnUndeclaredScale { top },
    })
}

fn why_not_a_score(text: &str) -> ImportReason {
    const MONTH: &str = "(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*";
    static DATE: LazyLock<Regex> = pattern!(format!(
        r"(?i)^(?:\d{{1,2}}[-. ]+{MONTH}(?:[-. ]\d+)?|{MONTH}[-. ]+\d+|\d{{4}}-\d\d-\d\d.*|\d+[/.]\d+[/.]\d{{2,4}})$"
    ));
    static RANGE: LazyLock<Regex> = pattern!(r"(?i)^[\d.]+\s*(?:\p{Pd}|to|or|~)\s*[\d.]+");
    if DATE.is_match(text) {
        ImportReason::ScoreIsDate
    } else if RANGE.is_match(text) {
        ImportReason::ScoreIsRange
    } else if could_be_thousands(text, ',') || could_be_thousands(text, '.') {
        ImportReason::AmbiguousDecimalMark
    } else {
        ImportReason::NotANumber
    }
}

pub fn flag(text: &str) -> Option<bool> {
    match (number(text, Decimals::Unknown), keyword(text).as_str()) {
        (Some(1.0), _)
        | (None, "true" | "t" | "yes" | "y" | "wahr" | "vrai" | "verdadero" | "ja" | "oui") => {
            Some(true)
        }
        (Some(0.0), _)
        | (None, "false" | "f" | "no" | "n" | "falsch" | "faux" | "falso" | "nein" | "non") => {
            Some(false)
        }
        _ => None,
    }
}

/// `a|b`, a JSON array or a Python list.
pub fn list(text: &str) -> Vec<String> {
    let text = text.trim();
    if text.starts_with('[')
        && let Some(Node::List(items)) = json::parse_whole(text)
    {
        return items
            .iter()
            .map(|item| item.text().unwrap_or_default().to_owned())
            .collect();
    }
    text.split('|')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The place, from 1, that "B", "2" or "Option B" names.
pub fn position(text: &str) -> Option<usize> {
    static PLACE: LazyLock<Regex> = pattern!(
        r"(?i)^[\s*(\[]*(?:(?:option|choice|answer|text|response|description)\s+)?#?([a-z]|[0-9]+)(?:\.0)?[\s*.)\]]*$"
    );
    let place = PLACE.captures(text)?[1].to_ascii_lowercase();
    match place.as_bytes() {
        &[letter @ b'a'..=b'z'] => Some(usize::from(letter - b'a') + 1),
        _ => place.parse().ok(),
    }
}

/// A count such as `30B`, `1.5M` or `65,536`. `thousand` is what the suffix k stands for.
pub fn quantity(text: &str, thousand: f64) -> Option<f64> {
    static QUANTITY: LazyLock<Regex> = pattern!(
        r"(?i)^([0-9]{1,3}(?:[,_ ][0-9]{3})+|[0-9]+(?:\.[0-9]+)?(?:e\+?[0-9]+)?)\s*(k|m|b|t|million|billion|trillion)?(?:\s*(?:tokens|params|parameters))?$"
    );
    let parts = QUANTITY.captures(text.trim())?;
    let suffix = parts
        .get(2)
        .and_then(|suffix| suffix.as_str().to_ascii_lowercase().chars().next());
    let power = suffix
        .and_then(|suffix| "kmbt".find(suffix))
        .map_or(0, |index| index as i32 + 1);
    let value = parts[1].replace([',', '_', ' '], "").parse::<f64>().ok()? * thousand.powi(power);
    (1.0..1e18).contains(&value).then_some(value.round())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_that_could_mean_thousands_is_not_guessed() {
        assert_eq!(number("7,5", Decimals::Unknown), Some(7.5));
        assert_eq!(number("1,234", Decimals::Unknown), None);
        assert_eq!(number("1,234", Decimals::Comma), Some(1.234));
        assert_eq!(number("1.234", Decimals::Comma), None);
    }

    #[test]
    fn only_full_width_digits_are_read_as_digits() {
        assert_eq!(number("７", Decimals::Unknown), Some(7.0));
        assert_eq!(number("7²", Decimals::Unknown), None);
    }
}
