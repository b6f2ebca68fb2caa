//! Checks that need the whole study: spellings, groups and outliers.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::builder::Builder;
use crate::base::error::{Error, Result};
use crate::base::spelling::{counted, excerpt, fold, listed};
use crate::stats::describe::{quantile, sorted};
use crate::study::problems::Origin;
use crate::study::roster::without_prefixes;
use crate::study::schema::{RATINGS, SCHEMAS, SELF_RATINGS};
use crate::table::old::{Column, NO_TEXT, Table};

/// Labels that split an analysis. "Blind" and "blind" as two conditions would be a silent fault.
const LABELS: [&str; 5] = ["axis", "condition", "question", "task", "lab"];

fn plain(label: &str) -> String {
    label
        .nfkc()
        .collect::<String>()
        .to_lowercase()
        .trim_end_matches('.')
        .replace('_', " ")
}

pub fn unify_labels(builder: &mut Builder) {
    for column in LABELS {
        let mut uses: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
        for texts in builder
            .tables
            .values()
            .filter_map(|table| table.texts(column))
        {
            let mut counts = vec![0; texts.distinct.len()];
            texts
                .codes
                .iter()
                .filter(|&&code| code != NO_TEXT)
                .for_each(|&code| counts[code as usize] += 1);
            for (label, count) in texts.distinct.iter().zip(counts) {
                *uses
                    .entry(plain(label))
                    .or_default()
                    .entry(label.to_string())
                    .or_default() += count;
            }
        }
        for spellings in uses.values().filter(|spellings| spellings.len() > 1) {
            let Some((commonest, _)) = spellings.iter().max_by_key(|&(_, count)| count) else {
                continue;
            };
            let others = listed(
                spellings
                    .keys()
                    .filter(|label| *label != commonest)
                    .map(|label| format!("\"{label}\"")),
            );
            builder.warnings.push(format!(
                "In the {column} column, {others} was read as \"{commonest}\"."
            ));
            for table in builder.tables.values_mut() {
                let rows: Vec<usize> = table
                    .rows()
                    .filter(|row| spellings.contains_key(row.text(column)))
                    .map(|row| row.index)
                    .collect();
                rows.into_iter()
                    .for_each(|row| table.set(row, column, commonest.into()));
            }
        }
    }
}

/// With no roster nothing is merged, so the user is told which names look alike.
pub fn lookalike_names(builder: &Builder) -> Vec<String> {
    let mut spellings: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for schema in SCHEMAS {
        let columns = builder
            .tables
            .get(schema.name)
            .into_iter()
            .flat_map(|table| schema.names.iter().filter_map(|name| table.texts(name)));
        for name in columns.flat_map(|texts| &texts.distinct) {
            spellings
                .entry(fold(without_prefixes(name).last().unwrap_or(name)).replace(' ', "."))
                .or_default()
                .insert(name);
        }
    }
    let warning = |names: &BTreeSet<&str>| {
        let names = listed(names.iter().map(|name| format!("\"{name}\"")));
        format!(
            "{names} look like one model spelled differently, but were kept apart. To merge them, add a models table."
        )
    };
    spellings
        .values()
        .filter(|names| names.len() > 1)
        .map(warning)
        .collect()
}

/// Items are often ids, in which letter case can matter, so those that look alike are never merged.
pub fn lookalike_items(builder: &Builder) -> Option<String> {
    let mut seen: foldhash::HashMap<String, &str> = foldhash::HashMap::default();
    let mut items = builder
        .tables
        .values()
        .filter_map(|table| table.texts("item"))
        .flat_map(|texts| &texts.distinct);
    let (one, other) = items.find_map(|item| {
        Some((
            seen.insert(plain(item), item)
                .filter(|other| **other != **item)?,
            item,
        ))
    })?;
    Some(format!(
        "The items \"{}\" and \"{}\" look alike, but were kept apart.",
        excerpt(one, 60),
        excerpt(other, 60)
    ))
}

pub fn one_group_each(ratings: &Table) -> Result<()> {
    if ratings
        .texts("group")
        .is_none_or(|groups| groups.distinct.is_empty())
    {
        return Ok(());
    }
    let mut first_row: foldhash::HashMap<&str, usize> = foldhash::HashMap::default();
    for row in ratings.rows() {
        for name in [row.text("rater"), row.text("target")] {
            let first = ratings.row(*first_row.entry(name).or_insert(row.index));
            if first.text("group") != row.text("group") {
                return Err(Error::new(format!(
                    "\"{name}\" is in two groups, \"{}\" and \"{}\"",
                    first.text("group"),
                    row.text("group")
                ))
                .at(format!("{} and {}", Origin::of(first), Origin::of(row)))
                .help("a name belongs to one group; for pools that share models, use --map condition=COLUMN instead"));
            }
        }
    }
    Ok(())
}

/// Scores far outside the bulk, such as 85 among 1 to 10, or -99 for "missing".
pub fn outliers(builder: &Builder) -> Vec<String> {
    const SAMPLE: usize = 100_000;
    let warning = |table: &Table| {
        let Column::Number(scores) = table.column("score")? else {
            return None;
        };
        let sample = sorted(
            scores
                .iter()
                .copied()
                .step_by(scores.len().div_ceil(SAMPLE)),
        );
        let ranked = |share: f64| {
            quantile(
                &sample,
                ((sample.len() as f64 - 1.0) * share).round() / (sample.len() as f64 - 1.0),
            )
        };
        let (low, high) = (ranked(0.15), ranked(0.85));
        let reach = (4.0 * (high - low)).max(low.abs().max(high.abs()) * 1.5);
        let mut wild = (0..scores.len()).filter(|&row| {
            reach > 0.0 && (scores[row] < low - reach || scores[row] > high + reach)
        });
        let first = table.row(wild.next()?);
        Some(format!(
            "{} far from the rest and may be an error, such as {} ({}). Outliers are kept; give --scale MIN:MAX to leave them out.",
            match wild.count() {
                0 => "1 score is".to_owned(),
                more => counted(more + 1, "score") + " are",
            },
            scores[first.index],
            Origin::of(first),
        ))
    };
    [&RATINGS, &SELF_RATINGS]
        .iter()
        .filter_map(|schema| builder.tables.get(schema.name))
        .filter_map(warning)
        .collect()
}
