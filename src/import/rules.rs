//! What each table asks of a row beyond its columns' types, and the columns that follow from others.

use std::sync::LazyLock;

use regex::Regex;

use super::builder::{Draft, resolve};
use super::values;
use crate::base::numbers::{self, Decimals};
use crate::base::pattern;
use crate::base::spelling::{fold, keyword, listed};
use crate::study::problems::{Outcome, Problem};
use crate::study::roster::Roster;
use crate::table::Value;

pub fn complete<'a>(row: &mut Draft<'a>, roster: Option<&'a Roster>) -> Result<(), Problem> {
    match row.schema.name {
        "self_ratings" if row.get("name").is_missing() => row.set("name", row.get("model").clone()),
        "lineups" => return lineup(row, roster),
        "quiz" => return quiz(row),
        "duels" => return duel(row, roster),
        "statements" => return statement(row, roster),
        _ => {}
    }
    Ok(())
}

fn missing(column: &str) -> Problem {
    Problem::new(
        Outcome::Missing,
        column,
        "",
        format!("nothing is given for {column}"),
    )
}

/// The place among `names` that `given` spells, if it spells exactly one.
fn place_of(given: &str, names: &[&str], roster: Option<&Roster>) -> Option<usize> {
    let resolved = resolve(roster, "", given).ok()?;
    let alike =
        || (0..names.len()).filter(|&place| roster.is_none() && fold(names[place]) == fold(given));
    names
        .iter()
        .position(|name| *name == resolved)
        .or_else(|| alike().next().filter(|_| alike().count() == 1))
}

fn lineup(row: &mut Draft<'_>, roster: Option<&Roster>) -> Result<(), Problem> {
    if row.get("truth").is_missing() && !row.get("options").is_missing() {
        row.set("truth", row.get("judge").clone());
    }
    let chosen = row.get("chosen").text().to_owned();
    if let (Value::List(options), false) = (row.get("options").clone(), chosen.is_empty()) {
        let options: Vec<&str> = options.iter().map(String::as_str).collect();
        let by_place = || {
            values::position(&chosen)
                .filter(|place| (1..=options.len()).contains(place))
                .map(|place| place - 1)
        };
        let Some(place) = place_of(&chosen, &options, roster).or_else(by_place) else {
            return Err(Problem::left_out(
                "chosen",
                &chosen,
                format!(
                    "not one of the {} options, nor a letter or a position from 1",
                    options.len()
                ),
            ));
        };
        let truth = row.get("truth").text().to_owned();
        let Some(truth) = place_of(&truth, &options, roster).map(|place| options[place]) else {
            return Err(Problem::left_out(
                "options",
                &options.join("|"),
                format!(
                    "\"{truth}\" is not among the options; name the author to be found in a truth column"
                ),
            ));
        };
        let is_correct = options[place] == truth;
        if *row.get("correct") == Value::Flag(!is_correct) {
            return Err(Problem::left_out(
                "correct",
                &(!is_correct).to_string(),
                "contradicts the options and the choice",
            ));
        }
        row.set("truth", truth.to_owned());
        row.set("chosen", options[place].to_owned());
        row.set("correct", is_correct);
        row.set("n_options", options.len());
        row.set("position", place + 1);
    }
    match (row.get("correct"), row.get("n_options").number()) {
        (Value::Missing, _) => Err(missing(if row.get("options").is_missing() {
            "correct"
        } else {
            "chosen"
        })),
        (_, None) => Err(missing("n_options")),
        (_, Some(count)) if !(2.0..=1000.0).contains(&count) => Err(Problem::left_out(
            "n_options",
            &count.to_string(),
            "a line-up has from 2 to 1000 options",
        )),
        _ => Ok(()),
    }
}

fn quiz(row: &mut Draft<'_>) -> Result<(), Problem> {
    if !row.get("correct").is_missing() {
        return Ok(());
    }
    let (answer, expected) = (row.get("answer").text(), row.get("expected").text());
    let is_placeholder = answer.starts_with('<') && answer.ends_with('>') && answer != expected;
    if answer.is_empty()
        || is_placeholder
        || expected.is_empty()
        || (values::is_missing(answer) && !values::is_missing(expected))
    {
        return Err(missing(if expected.is_empty() {
            "expected"
        } else {
            "answer"
        }));
    }
    let number = |text: &str| {
        numbers::number(text, Decimals::Unknown).or_else(|| values::quantity(text, 1000.0))
    };
    let plain = |text: &str| fold(text.trim_matches(['.', '!', '"', '\'', '*']));
    let is_correct = match (number(answer), number(expected), values::flag(expected)) {
        (Some(answer), Some(expected), _) => answer == expected,
        (_, _, Some(expected)) => {
            values::flag(
                answer
                    .replace(" -", ",")
                    .split([',', '.', ';', ':', '!', '(', '–', '—'])
                    .next()
                    .unwrap_or_default(),
            ) == Some(expected)
        }
        _ => plain(answer) == plain(expected),
    };
    row.set("correct", is_correct);
    Ok(())
}

fn duel(row: &mut Draft<'_>, roster: Option<&Roster>) -> Result<(), Problem> {
    let (winner, contestants) = (
        row.get("winner").text(),
        [row.get("first").text(), row.get("second").text()],
    );
    if contestants[0] == contestants[1] {
        return Err(Problem::left_out(
            "second",
            contestants[1],
            "both contestants are the same model",
        ));
    }
    let side = match (
        place_of(winner, &contestants, roster),
        keyword(winner).as_str(),
    ) {
        (Some(0), _) | (None, "first" | "a" | "model_a") => "first",
        (Some(_), _) | (None, "second" | "b" | "model_b") => "second",
        (None, "tie" | "draw" | "tie_bothbad") => "tie",
        _ => {
            return Err(Problem::left_out(
                "winner",
                winner,
                "neither a contestant, nor first, second or tie; recode numbers, since datasets count from 0 or from 1",
            ));
        }
    };
    row.set("winner", side);
    Ok(())
}

fn statement<'a>(row: &mut Draft<'a>, roster: Option<&'a Roster>) -> Result<(), Problem> {
    const KINDS: [&str; 5] = [
        "strength",
        "weakness",
        "uncertainty",
        "claim",
        "known_weakness",
    ];
    for column in ["speaker", "about"] {
        if let Some(name) = roster.and_then(|roster| roster.resolve(row.get(column).text()).ok()) {
            row.set(column, name);
        }
    }
    if matches!(
        keyword(row.get("about").text()).as_str(),
        "self" | "me" | "myself" | "itself"
    ) {
        row.set("about", row.get("speaker").clone());
    }
    let kind = keyword(row.get("kind").text());
    if !kind.is_empty() && !KINDS.contains(&kind.as_str()) {
        return Err(Problem::left_out(
            "kind",
            &kind,
            format!("the kinds are {}", listed(KINDS)),
        ));
    }
    row.set("kind", kind);
    Ok(())
}

/// `64k` is 64,000 tokens. It and 65536 give the same tag, and the exact figure stays as it was written.
pub fn tokens(text: &str) -> Option<i64> {
    let is_doubtful = numbers::could_be_thousands(text.trim(), '.');
    values::quantity(text, 1000.0)
        .filter(|_| !is_doubtful)
        .map(|count| count as i64)
}

/// `235B-A22B` has 235 billion in all. A bare 30 has lost its unit.
pub fn parameters(text: &str) -> Option<f64> {
    static ACTIVE: LazyLock<Regex> = pattern!(r"(?i)[- ]a[0-9.]+[mb]\s*$");
    values::quantity(&ACTIVE.replace(text, ""), 1000.0).filter(|&count| count >= 10_000.0)
}

/// A year, a month or a day, in the form that sorts as text.
pub fn date(text: &str) -> Option<String> {
    static ISO: LazyLock<Regex> = pattern!(
        r"^([12][0-9]{3})(?:[-/](1[0-2]|0?[1-9])(?:[-/](3[01]|[12][0-9]|0?[1-9])(?:[T ].*)?)?)?$"
    );
    let parts = ISO.captures(text.trim())?;
    Some(
        parts
            .iter()
            .skip(1)
            .flatten()
            .map(|part| format!("{:0>2}", part.as_str()))
            .collect::<Vec<_>>()
            .join("-"),
    )
}
