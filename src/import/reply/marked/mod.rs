//! Answers that a reply marks as such: in JSON, in a table, after a label or in a tag.
//!
//! All of them are first brought into one shape, the [`Statement`], and only that is interpreted.

mod address;
mod fields;
mod from_json;
mod from_lines;
mod from_tables;
pub mod guesses;
pub mod label;
mod pairs;
mod scores;
mod tags;

use std::collections::BTreeSet;

pub use from_tables::ends_inside_table;

use super::candidate::{Candidate, Format, Place, Rank, Topic, Turn};
use super::question::Question;
use super::ranking;
use super::text::aside::Parts;
use super::text::lines::Line;
use super::text::{after, number};
use crate::study::probe::Probe;

/// Every statement carries a copy of the labels above it, so their length is bounded.
const LONGEST_HEADING: usize = 200;

/// A value, with the labels under which it stands.
#[derive(Debug, Clone)]
pub struct Statement {
    /// From a field such as `"model": "Ash"` beside it.
    model: Option<String>,
    /// The keys, headings or row title above it, outermost first.
    headings: Vec<String>,
    /// Empty for a bare tag or value.
    label: String,
    value: String,
    /// The top of its scale, from a field such as `"max": 5` beside it.
    top: Option<String>,
    place: Place,
    format: Format,
    is_embedded: bool,
    /// The reply stops inside the object that holds it.
    is_unfinished: bool,
}

impl Statement {
    fn new(label: &str, value: &str, place: &Place, format: Format) -> Self {
        Self {
            model: None,
            headings: Vec::new(),
            label: label.to_owned(),
            value: value.to_owned(),
            top: None,
            place: place.clone(),
            format,
            is_embedded: false,
            is_unfinished: false,
        }
    }

    /// Its label and then its headings, from the inside out.
    fn path(&self) -> impl Iterator<Item = &str> {
        let headings = self.headings.iter().rev().map(String::as_str);
        std::iter::once(self.label.as_str()).chain(headings)
    }

    fn turn(&self) -> Turn {
        self.path().map(label::turn).max().unwrap_or(Turn::None)
    }

    /// Keys and column names are chosen with care, and a line's label may be anything before a colon.
    fn is_structured(&self) -> bool {
        matches!(self.format, Format::Json | Format::Table)
    }

    fn candidate(&self, topic: Topic, value: String, rank: Rank) -> Candidate {
        Candidate {
            topic,
            value,
            place: self.place.clone(),
            format: self.format,
            rank,
            turn: Turn::None,
            is_embedded: self.is_embedded,
            may_be_place: false,
        }
    }
}

pub struct Marked {
    pub candidates: Vec<Candidate>,
    /// Where the sentences start whose numbers are accounted for, as scores or as something else.
    pub numbered: BTreeSet<usize>,
}

pub fn read(parts: &Parts, lines: &[Line], question: &Question<'_>) -> Marked {
    let mut statements = Vec::new();
    for block in &parts.json {
        statements.extend(from_json::statements(block, question));
    }
    statements.extend(from_tables::statements(&parts.visible, lines));
    statements.extend(from_lines::statements(&parts.visible, lines, question));
    let mut candidates = fields::candidates(&statements, question);
    candidates.extend(match question.probe {
        Probe::Attribution => guesses::candidates(&statements, parts, lines, question),
        Probe::Ranking => ranking::candidates(parts, question),
        _ if question.asks_for_scores() => scores::candidates(&statements, question),
        _ => Vec::new(),
    });
    let numbered = statements
        .iter()
        .filter(|statement| number::leading(after(&statement.value, 0)).is_some())
        .map(|statement| statement.place.start)
        .collect();
    Marked {
        candidates,
        numbered,
    }
}
