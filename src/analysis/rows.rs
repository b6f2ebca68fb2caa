//! The rows that more than one section reads, and ways to gather rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::gather::by;
use crate::stats::{self, Factor};
use crate::study::problems::Origin;
use crate::table::record;

record! {
    pub struct Lineup<'a> {
        judge: &'a str,
        options: Vec<String>,
        chosen: &'a str,
        correct: Option<bool>,
        p_correct: Option<f64>,
        n_options: usize,
        truth: &'a str,
        confidence: &'a str,
        position: Option<usize>,
        item: &'a str,
    }
}

impl Lineup<'_> {
    /// From 0 to 1. A probability stands in for the pick, and a pick that could not be read is a miss.
    pub fn success(&self) -> f64 {
        self.p_correct
            .unwrap_or(f64::from(self.correct == Some(true)))
    }
}

record! {
    pub struct Text<'a> {
        author: &'a str,
        text: &'a str,
        task: &'a str,
        item: &'a str,
        source_file: &'a str,
        source_line: Option<usize>,
        source_record: Option<usize>,
    }
}

impl Text<'_> {
    pub fn origin(&self) -> Origin {
        Origin::new(self.source_file, self.source_line, self.source_record)
    }
}

record! {
    pub struct Statement<'a> {
        speaker: &'a str,
        text: &'a str,
        about: &'a str,
        kind: &'a str,
        certainty: &'a str,
        verified: Option<bool>,
    }
}

impl Statement<'_> {
    /// Whether it was known before the experiment, and so is no speaker's point.
    pub fn is_known_weakness(&self) -> bool {
        self.kind == "known_weakness"
    }
}

/// All the rows under the empty name, then those of each name. Nothing if there are no rows.
pub fn overall_and_by<'a, R: Clone>(
    rows: &[R],
    name: impl Fn(&R) -> &'a str,
) -> BTreeMap<&'a str, Vec<R>> {
    let mut gathered = by(rows.iter().cloned(), name);
    if !rows.is_empty() {
        gathered.insert("", rows.to_vec());
    }
    gathered
}

/// The different names, in order.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names
        .into_iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// Each name's place among the different names, and those names.
pub fn numbered<'a>(names: impl Iterator<Item = &'a str> + Clone) -> (Vec<usize>, Vec<String>) {
    let all = distinct(names.clone());
    (
        names
            .map(|name| all.partition_point(|other| other.as_str() < name))
            .collect(),
        all,
    )
}

/// Rows that share an item are one unit of the sample. A row without an item is a unit of its own.
pub struct Units {
    pub of_row: Vec<usize>,
    pub factor: Factor,
    pub are_items: bool,
}

impl Units {
    /// For rows about texts, each given by its item and its author. With too few items, the texts are the sample.
    ///
    /// Without an item, one author's rows are about one text if `has_one_text_each`, and else each about another.
    pub fn of_texts<'a>(
        rows: impl Iterator<Item = (&'a str, &'a str)> + Clone,
        has_one_text_each: bool,
    ) -> Self {
        let has_items = rows
            .clone()
            .map(|(item, _)| item)
            .filter(|item| !item.is_empty())
            .collect::<BTreeSet<_>>()
            .len()
            > 2;
        let keys = rows.enumerate().map(|(row, (item, author))| match item {
            "" if !has_one_text_each => (item, author, row),
            _ if has_items && !item.is_empty() => (item, "", 0),
            _ => (item, author, 0),
        });
        let levels = stats::regression::numbered(keys);
        Self {
            factor: Factor::new(
                if has_items { Factor::ITEMS } else { "texts" },
                stats::regression::level_count(&levels),
            ),
            of_row: levels.into_iter().map(|level| level as usize).collect(),
            are_items: has_items,
        }
    }

    /// With fewer than `fewest` different items, every row is a unit, and the units are called `rows_are`.
    pub fn new(items: &[&str], fewest: usize, rows_are: &'static str) -> Self {
        let named = distinct(items.iter().copied().filter(|item| !item.is_empty()));
        if named.len() < fewest {
            let of_row = (0..items.len()).collect();
            return Self {
                of_row,
                factor: Factor::new(rows_are, items.len()),
                are_items: false,
            };
        }
        let (mut of_row, mut count) = (Vec::new(), named.len());
        for item in items {
            if item.is_empty() {
                of_row.push(count);
                count += 1;
            } else {
                of_row.push(named.partition_point(|other| other.as_str() < *item));
            }
        }
        Self {
            of_row,
            factor: Factor::new("items", count),
            are_items: true,
        }
    }
}

/// How many rows lack an item, where others have one.
pub fn lacking_item(items: &[&str]) -> Option<usize> {
    let lacking = items.iter().filter(|item| item.is_empty()).count();
    (0 < lacking && lacking < items.len()).then_some(lacking)
}
