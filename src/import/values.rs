//! Reading single values as people, spreadsheets and models write them.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{Month, NaiveDate, Weekday};
use regex::Regex;

use super::options::ScoreScale;
use super::reply::json::{self, Node};
use crate::base::messages::ImportReason;
use crate::base::numbers::{Decimals, could_be_thousands, narrow, number};
use crate::base::pattern;
use crate::base::spelling::{is_dash, keyword, tidy};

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

/// `0.8` or `80%`. A bare 80 could be on any scale.
pub fn probability(text: &str) -> Option<f64> {
    let (digits, whole) = text
        .trim()
        .strip_suffix('%')
        .map_or((text, 1.0), |digits| (digits, 100.0));
    let decimals = if digits.contains(',') {
        Decimals::Comma
    } else {
        Decimals::Unknown
    };
    number(digits, decimals)
        .map(|amount| amount / whole)
        .filter(|share| (0.0..=1.0).contains(share))
}

/// A place in a ranking: `2`, `2nd`, `#2`, the tied `2=` and `T2`, or the mid-rank `2.5`. Programs count from 0.
pub fn place(text: &str) -> Option<f64> {
    static PLACE: LazyLock<Regex> =
        pattern!(r"(?i)^\s*(?:[#=]|t-?)?([0-9]+(?:[.,][0-9]+)?)(?:st|nd|rd|th|\.)?=?\s*$");
    let plain = number(text, Decimals::Unknown).filter(|place| *place >= 0.0);
    plain.or_else(|| number(&PLACE.captures(text)?[1], Decimals::Unknown))
}

/// A count such as `30B`, `1,5 bn`, `65,536` or `7 000 000 000`. `thousand` is what the suffix k stands for.
pub fn quantity(text: &str, thousand: f64) -> Option<f64> {
    // A lone point is a decimal mark, and so is a comma before one or two digits and a suffix.
    static QUANTITY: LazyLock<Regex> = pattern!(
        r"(?ix)^(?:
            (?<grouped>[0-9]{1,3}(?:(?:[,_'’\s][0-9]{3})+|(?:\.[0-9]{3}){2,}))(?:\.0+)?
            |(?<plain>[0-9]+(?:\.[0-9]+|(?<comma>,)[0-9]{1,2})?(?:e\+?[0-9]+)?)
        )\s*(?<suffix>k|m|bn?|t|thousand|million|billion|trillion)?(?:\s*(?:tokens|params|parameters))?$"
    );
    let text: String = text.trim().chars().map(narrow).collect();
    let parts = QUANTITY.captures(&text)?;
    let suffix = parts.name("suffix").map_or("", |suffix| suffix.as_str());
    let power = match suffix.to_ascii_lowercase().as_str() {
        "" if parts.name("comma").is_some() => return None,
        "" => 0,
        "k" | "thousand" => 1,
        "m" | "million" => 2,
        "b" | "bn" | "billion" => 3,
        _ => 4,
    };
    let digits = match parts.name("grouped") {
        Some(grouped) => grouped.as_str().replace(|c: char| !c.is_ascii_digit(), ""),
        None => parts["plain"].replace(',', "."),
    };
    let value = digits.parse::<f64>().ok()? * thousand.powi(power);
    (1.0..1e18).contains(&value).then_some(value.round())
}

/// An item's id. pandas writes 1 as `1.0` once its column has a gap, but `1.10` and `007` are ids as typed.
pub fn item(text: &str) -> Cow<'_, str> {
    static WHOLE: LazyLock<Regex> = pattern!(r"^(0|-?[1-9][0-9]*)\.0+$");
    let text = tidy(text);
    if text.contains(".0")
        && let Some(parts) = WHOLE.captures(&text)
    {
        return parts[1].to_owned().into();
    }
    text
}

/// `14 Mar 2024`, `March 14th, 2024`, `14.03.2024` or `Mar 2024`, as `2024-03-14` or `2024-03`.
///
/// `None` where there are two readings, as of `03/04/2024` and `Mar 24`.
pub fn written_date(text: &str) -> Option<String> {
    static TIME: LazyLock<Regex> = pattern!(r"\s[0-9]{1,2}:[0-9]{2}.*");
    static WORD: LazyLock<Regex> = pattern!(r"([0-9]+)(?:st|nd|rd|th)?|[^0-9\s,./\p{Pd}]+");
    let text = TIME.replace(text.trim(), "").to_lowercase();
    let (mut years, mut months, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for word in WORD.captures_iter(&text) {
        match (word.get(1).map(|digits| digits.as_str()), &word[0]) {
            (Some(digits), _) if digits.len() == 4 => years.push(digits.parse().ok()?),
            (Some(digits), _) => numbers.push(digits.parse().ok()?),
            (None, "sept") => months.push(Month::September.number_from_month()),
            (None, word) if word == "of" || word.parse::<Weekday>().is_ok() => {}
            (None, word) => months.push(word.parse::<Month>().ok()?.number_from_month()),
        }
    }
    let &[year @ 1000..3000] = &years[..] else {
        return None;
    };
    let is_year_first = text.starts_with(&year.to_string());
    let (month, day) = match (&months[..], &numbers[..]) {
        (&[month], []) => return Some(format!("{year}-{month:02}")),
        // With the year first it may be a number, and 2024.10 is then 2024.1.
        ([], &[month @ 1..=12]) if !is_year_first => return Some(format!("{year}-{month:02}")),
        (&[month], &[day]) => (month, day),
        ([], &[month, day]) if is_year_first || day > 12 || day == month => (month, day),
        ([], &[day @ 13..=31, month]) => (month, day),
        _ => return None,
    };
    Some(NaiveDate::from_ymd_opt(year, month, day)?.to_string())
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
    fn a_place_is_a_number_however_it_is_written() {
        for written in ["2", "2nd", "#2", "T2", "2=", "2.0e+00", "２"] {
            assert_eq!(place(written), Some(2.0), "{written}");
        }
        assert_eq!(place("-1"), None);
    }

    #[test]
    fn only_full_width_digits_are_read_as_digits() {
        assert_eq!(number("７", Decimals::Unknown), Some(7.0));
        assert_eq!(number("7²", Decimals::Unknown), None);
    }
}
