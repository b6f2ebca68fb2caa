//! What each table asks of a row beyond its columns' types, and the columns that follow from others.

use std::sync::LazyLock;

use regex::Regex;

use super::cells::Flaw;
use super::files::is_error_cell;
use super::{trials, values};
use crate::base::messages::ImportReason;
use crate::base::numbers::{self, Decimals};
use crate::base::pattern;
use crate::base::spelling::{fold, keyword};
use crate::study::problems::{Outcome, Problem};
use crate::study::roster::Roster;
use crate::study::schema::Schema;
use crate::table::Value;

/// A row on its way into a table.
pub struct Draft<'a> {
    pub schema: &'static Schema,
    /// One per field of the schema.
    pub values: Vec<Value<'a>>,
    /// It records only what was asked, since its verdict could not be read.
    pub is_unread: bool,
    /// Side columns that could not be read.
    pub lost: Vec<Problem>,
}

impl<'a> Draft<'a> {
    fn place(&self, column: &str) -> usize {
        self.schema
            .position(column)
            .expect("a rule names only its own table's columns")
    }

    pub fn get(&self, column: &str) -> &Value<'a> {
        &self.values[self.place(column)]
    }

    pub fn set(&mut self, column: &str, value: impl Into<Value<'a>>) {
        let place = self.place(column);
        self.values[place] = value.into();
    }

    /// Goes on without a side column.
    pub fn lose(&mut self, column: &str, value: &str, reason: ImportReason) {
        self.lost.push(Problem::new(
            Outcome::KeptInPart,
            column,
            value,
            reason.kept_in_part(),
        ));
    }

    /// For a column that need not name a model, such as the "a human expert" under which a text was shown.
    pub fn spell_as_roster(&mut self, column: &str, roster: Option<&'a Roster>) {
        let given = roster
            .map(|roster| (roster, self.get(column)))
            .filter(|(_, name)| !name.is_missing());
        if let Some(name) = given.and_then(|(roster, name)| roster.find(name.text())) {
            self.set(column, name);
        }
    }
}

pub fn complete<'a>(row: &mut Draft<'a>, roster: Option<&'a Roster>) -> Result<(), Problem> {
    match row.schema.name {
        "self_ratings" if row.get("name").is_missing() => row.set("name", row.get("model").clone()),
        "lineups" => return trials::lineup(row, roster),
        "attributions" => return trials::attribution(row, roster),
        "ratings" => row.spell_as_roster("shown_as", roster),
        "quiz" => return quiz(row),
        "duels" => return trials::duel(row, roster),
        "statements" => return statement(row, roster),
        _ => {}
    }
    Ok(())
}

/// Whether the column says which rows belong together, so that a row without its value would be pooled wrongly.
pub fn places_row(schema: &Schema, column: &str) -> bool {
    // A turn without a number is placed by its order.
    column == "condition" || (schema.key.contains(&column) && column != "turn")
}

/// `#REF!` is no name. `#N/A` is also how a spreadsheet marks a gap, which a score or a side column may have.
pub fn refuse_error_cell(schema: &Schema, column: &str, cell: &str) -> Result<(), Box<Flaw>> {
    if !is_error_cell(cell) {
        return Ok(());
    }
    let is_needed = schema.required.contains(&column) || places_row(schema, column);
    if values::is_missing(cell) && (column == "score" || !is_needed) {
        return Ok(());
    }
    Err(Box::new(Flaw {
        value: cell.to_owned(),
        reason: ImportReason::ErrorCell,
    }))
}

pub fn missing(column: &'static str) -> Problem {
    Problem::new(
        Outcome::Missing,
        column,
        "",
        ImportReason::NothingGiven { column },
    )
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
    let is_correct = is_right(answer, expected);
    row.set("correct", is_correct);
    Ok(())
}

/// Compares two answers as numbers, else as yes or no, else as words.
fn is_right(answer: &str, expected: &str) -> bool {
    const PUNCTUATION: [char; 5] = ['.', '!', '"', '\'', '*'];
    const CLAUSE_ENDS: [char; 8] = [',', '.', ';', ':', '!', '(', '–', '—'];
    if let (Some(answer), Some(expected)) = (amount(answer), amount(expected)) {
        return answer == expected;
    }
    if let Some(expected) = values::flag(expected) {
        let answer = answer.replace(" -", ",");
        return answer.split(CLAUSE_ENDS).next().and_then(values::flag) == Some(expected);
    }
    fold(answer.trim_matches(PUNCTUATION)) == fold(expected.trim_matches(PUNCTUATION))
}

fn amount(text: &str) -> Option<f64> {
    numbers::number(text, Decimals::Unknown).or_else(|| values::quantity(text, 1000.0))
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
        row.spell_as_roster(column, roster);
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
            ImportReason::UnknownStatementKind { known: &KINDS },
        ));
    }
    row.set("kind", kind);
    Ok(())
}

/// `64k` is 64,000 tokens. It and 65536 give the same tag, and the exact figure stays as it was written.
pub fn tokens(text: &str) -> Option<i64> {
    if numbers::could_be_thousands(text.trim(), '.') {
        return None;
    }
    values::quantity(text, 1000.0).map(|count| count as i64)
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
