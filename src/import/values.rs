//! Reading single values as people, spreadsheets and models write them.

use std::sync::LazyLock;

use regex::Regex;

use super::options::ScoreScale;
use super::reply::json::{self, Node};
use crate::base::numbers::{Decimals, could_be_thousands, number};
use crate::base::pattern;
use crate::base::spelling::{is_dash, keyword};
use crate::study::problems::{Outcome, Problem};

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
    column: &str,
    text: &str,
    scale: Option<ScoreScale>,
    decimals: Decimals,
) -> Result<f64, Problem> {
    static FRACTION: LazyLock<Regex> = pattern!(r"(?i)^(\S+?)\s*(?:/|out of)\s*([0-9]+(?:\.0+)?)$");
    let refuse = |reason: String| Err(Problem::left_out(column, text, reason));
    let value = match number(text, decimals) {
        Some(value) => value,
        None if is_missing(text) => {
            return Err(Problem::new(
                Outcome::Missing,
                column,
                text,
                "no score was given",
            ));
        }
        None => {
            let parts = FRACTION
                .captures(text.trim())
                .map(|parts| (number(&parts[1], decimals), number(&parts[2], decimals)));
            match (parts, scale) {
                (Some((Some(value), Some(top))), _)
                    if top == scale.map_or(10.0, |scale| scale.max) && value <= top =>
                {
                    value
                }
                (Some((Some(_), Some(top))), Some(scale)) => {
                    return refuse(format!(
                        "out of {top}, which does not fit the scale {scale}; scores are never rescaled"
                    ));
                }
                (Some((Some(_), Some(top))), None) => {
                    return refuse(format!("out of {top}; if that is the scale, give --scale"));
                }
                _ => return refuse(why_not_a_score(text.trim()).to_owned()),
            }
        }
    };
    match scale {
        Some(scale) if !(scale.min..=scale.max).contains(&value) => {
            refuse(format!("outside the scale {scale}"))
        }
        _ if value.abs() > LARGEST_SCORE => refuse("too large to be a score".to_owned()),
        _ => Ok(value),
    }
}

fn why_not_a_score(text: &str) -> &'static str {
    const MONTH: &str = "(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*";
    static DATE: LazyLock<Regex> = pattern!(format!(
        r"(?i)^(?:\d{{1,2}}[-. ]+{MONTH}(?:[-. ]\d+)?|{MONTH}[-. ]+\d+|\d{{4}}-\d\d-\d\d.*|\d+[/.]\d+[/.]\d{{2,4}})$"
    ));
    static RANGE: LazyLock<Regex> = pattern!(r"(?i)^[\d.]+\s*(?:\p{Pd}|to|or|~)\s*[\d.]+");
    match text {
        _ if DATE.is_match(text) => {
            "a date, not a score: a spreadsheet probably turned a value such as 8/10 into a date; format the column as text"
        }
        _ if RANGE.is_match(text) => "a range, not one score",
        _ if could_be_thousands(text, ',') || could_be_thousands(text, '.') => {
            "the mark could stand for decimals or thousands; use one decimal mark throughout, and none for thousands"
        }
        _ => "not a number",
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
    if let Some((Node::List(items), _)) = text
        .starts_with('[')
        .then(|| json::parse_whole(text))
        .flatten()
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
    place.parse().ok().or_else(|| {
        place
            .bytes()
            .next()
            .filter(u8::is_ascii_lowercase)
            .map(|letter| usize::from(letter - b'a') + 1)
    })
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
