//! What the page's script knows: each estimate that is shown, and the study's rows.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::ops::Range;

use serde_json::{Map, Value, json};

use super::{Block, Page};
use crate::analysis::evidence::{Evidence, Row, Scope, Sheet};
use crate::results::Results;
use crate::study::schema::{ORIGIN, PROSE};

const MOST_ROWS: usize = 150_000;
const MOST_BYTES_OF_WORDS: usize = 8_000_000;

/// Different values, each numbered when it is first met.
struct Numbered<T> {
    values: Vec<T>,
    places: foldhash::HashMap<T, usize>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            places: foldhash::HashMap::default(),
        }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    fn place(&mut self, value: T) -> usize {
        *self.places.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

pub fn keys(pages: &[Page], evidence: Option<&Evidence>, results: &Results) -> Value {
    let shown: BTreeSet<&String> = pages
        .iter()
        .flat_map(|page| &page.blocks)
        .flat_map(Block::keys)
        .collect();
    let (mut tests, mut cautions, mut keys) =
        (Numbered::default(), Numbered::default(), Map::new());
    let simulated = if results.run.simulated {
        ", simulated data"
    } else {
        ""
    };
    for estimate in results
        .estimates
        .iter()
        .filter(|estimate| shown.contains(&estimate.key))
    {
        let mut scopes = Vec::new();
        for Scope(table, own) in evidence
            .into_iter()
            .flat_map(|evidence| evidence.scopes(estimate, results))
        {
            scopes.push((
                table,
                own.into_iter()
                    .map(|test| tests.place(test))
                    .collect::<Vec<_>>(),
            ));
        }
        let own: Vec<usize> = results
            .cautions(estimate)
            .into_iter()
            .map(|caution| cautions.place(&caution.message))
            .collect();
        let copy = format!(
            "{} [{}{simulated}]",
            results.with_uncertainty(estimate, None),
            estimate.key
        );
        keys.insert(estimate.key.clone(), json!({ "sentence": results.sentence(estimate, None), "copy": copy, "cautions": own, "scopes": scopes }));
    }
    json!({ "keys": keys, "tests": tests.values, "cautions": cautions.values, "labels": results.run.labels })
}

#[derive(Default)]
struct Column {
    values: Numbered<String>,
    places: Vec<usize>,
}

impl Column {
    fn push(&mut self, value: String) {
        self.places.push(self.values.place(value));
    }

    /// A column with one value needs no places.
    fn into_json(self) -> Value {
        let places = if self.values.values.len() > 1 {
            self.places
        } else {
            Vec::new()
        };
        json!({ "values": self.values.values, "places": places })
    }
}

/// The words that the page holds so far.
#[derive(Default)]
struct Words<'a> {
    /// By their place in the evidence.
    replies: Numbered<usize>,
    texts: Vec<&'a str>,
    bytes: usize,
    rows_without: usize,
}

/// A script counts places in UTF-16.
fn in_script(text: &str, marks: &[Range<usize>]) -> String {
    let is_ascii = text.is_ascii();
    let place = |at: usize| {
        if is_ascii {
            at
        } else {
            text[..at].encode_utf16().count()
        }
    };
    marks
        .iter()
        .map(|mark| format!("{}-{}", place(mark.start), place(mark.end)))
        .collect::<Vec<_>>()
        .join(" ")
}

const WORD_COLUMNS: [&str; 5] = ["#words", "#reply", "#marks", "#entry", "#id"];

impl<'a> Words<'a> {
    fn cells(&mut self, row: &Row<'_>, evidence: &'a Evidence) -> [String; 5] {
        let is_new = row
            .reply
            .is_some_and(|reply| !self.replies.places.contains_key(&reply));
        let bytes = row.own_words().len() + if is_new { row.whole_reply().len() } else { 0 };
        if row.own_words().is_empty() && row.reply.is_none() {
            return Default::default();
        }
        if self.bytes + bytes > MOST_BYTES_OF_WORDS {
            self.rows_without += 1;
            return Default::default();
        }
        self.bytes += bytes + 30;
        self.texts.extend(
            row.reply
                .filter(|_| is_new)
                .map(|reply| evidence.replies[reply].text.as_str()),
        );
        let reply = row
            .reply
            .map(|reply| self.replies.place(reply).to_string())
            .unwrap_or_default();
        let is_entry = if row.entry().is_some() { "yes" } else { "" };
        [
            row.own_words().to_owned(),
            reply,
            in_script(row.whole_reply(), &row.marks()),
            is_entry.to_owned(),
            row.id(),
        ]
    }
}

fn sheet<'a>(sheet: &Sheet, evidence: &'a Evidence, words: &mut Words<'a>) -> Value {
    let names: Vec<&str> = sheet
        .column_names()
        .filter(|name| !PROSE.contains(name) && *name != "answer")
        .collect();
    let mut columns: BTreeMap<&str, Column> = BTreeMap::new();
    for row in evidence.rows(sheet, &[]) {
        for &name in &names {
            columns
                .entry(name)
                .or_default()
                .push(row.get(name).to_string());
        }
        for (name, value) in WORD_COLUMNS.into_iter().zip(words.cells(&row, evidence)) {
            columns.entry(name).or_default().push(value);
        }
    }
    let shown: Vec<&str> = names
        .into_iter()
        .filter(|name| ORIGIN.iter().all(|field| field.name != *name))
        .collect();
    let columns: Map<String, Value> = columns
        .into_iter()
        .map(|(name, column)| (name.to_owned(), column.into_json()))
        .collect();
    json!({ "length": sheet.table.len(), "shown": shown, "columns": columns })
}

pub fn rows(evidence: Option<&Evidence>) -> Value {
    const ELSEWHERE: &str = "`mirrortest evidence` lists them all.";
    let Some(evidence) = evidence else {
        let note = "These results keep none of the study's rows, because of --without-rows or of their number. --with-replies keeps any number.";
        return json!({ "sheets": {}, "replies": [], "notes": [note] });
    };
    let (mut sheets, mut words, mut notes, mut count) =
        (Map::new(), Words::default(), Vec::new(), 0);
    // The small tables first, so that one large one does not crowd them out. Part of a table would mislead.
    let mut all: Vec<&Sheet> = evidence.sheets.iter().collect();
    all.sort_by_key(|own| own.table.len());
    for own in all {
        count += own.table.len();
        if count > MOST_ROWS {
            notes.push(format!(
                "To keep this file small, the {} rows of {} are left out. {ELSEWHERE}",
                own.table.len(),
                own.schema.name
            ));
        } else {
            sheets.insert(own.schema.name.to_owned(), sheet(own, evidence, &mut words));
        }
    }
    if !evidence.has_words {
        notes.push(
            "The models' words are not here. Analyse with --with-replies to read them.".to_owned(),
        );
    } else if words.rows_without > 0 {
        notes.push(format!(
            "To keep this file small, the words of {} rows are left out. {ELSEWHERE}",
            words.rows_without
        ));
    }
    json!({ "sheets": sheets, "replies": words.texts, "notes": notes })
}
