//! Labels, names and items that differ only in how they are written.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{IntoColumn, col, len, lit, when};
use unicode_normalization::UnicodeNormalization;

use super::builder::Log;
use super::frames::Tables;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::ImportWarning;
use crate::base::spelling::fold;
use crate::study::roster::{may_be_tag, without_prefixes};
use crate::study::schema::{DUELS, RATINGS, SCHEMAS};
use crate::table::query::{distinct, is_among};
use crate::table::{self, Cells, Kind, Table, record};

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

/// The sets of several texts that have the same `form`.
fn alike(texts: BTreeSet<String>, form: fn(&str) -> String) -> Vec<Vec<String>> {
    by(texts, |text| form(text))
        .into_values()
        .filter(|texts| texts.len() > 1)
        .collect()
}

/// Gives each label its commonest spelling, in all tables.
pub fn unify_labels(tables: &mut Tables, log: &mut Log) -> Result<()> {
    for column in LABELS {
        let mut labelled: Vec<&mut Table> = tables
            .values_mut()
            .filter(|table| table.is_filled(column))
            .collect();
        let mut labels = BTreeSet::new();
        for table in &labelled {
            labels.extend(distinct(table.frame(), &[column])?);
        }
        let variants = alike(labels, plain);
        if variants.is_empty() {
            continue;
        }
        let uses = count_uses(&labelled, column)?;
        for mut others in variants {
            let place = (0..others.len()).max_by_key(|&place| uses[&others[place]]);
            let commonest = others.remove(place.expect("there are several spellings"));
            for table in &mut labelled {
                **table = respelled(table, column, &others, &commonest)?;
            }
            log.warn(ImportWarning::LabelsUnified {
                column,
                others,
                commonest,
            });
        }
    }
    Ok(())
}

/// Whether the labels have several spellings, or a name that was shown on a rated text needs another.
pub fn would_change_ratings(tables: &Tables) -> Result<bool> {
    let (mut trial, mut log) = (tables.clone(), Log::default());
    unify_labels(&mut trial, &mut log)?;
    unify_shown_names(&mut trial)?;
    let [before, after] =
        [tables, &trial].map(|tables| distinct(tables[RATINGS.name].frame(), &["shown_as"]));
    Ok(!log.warnings.is_empty() || before? != after?)
}

/// Without a roster, a name that was shown on a text is spelt as the model of that name is.
pub fn unify_shown_names(tables: &mut Tables) -> Result<()> {
    for schema in [&RATINGS, &DUELS] {
        let Some(table) = tables.get_mut(schema.name) else {
            continue;
        };
        for field in schema
            .fields
            .iter()
            .filter(|field| field.name.ends_with("shown_as"))
        {
            if !table.is_filled(&field.name) {
                continue;
            }
            let models = distinct(table.frame(), schema.names)?;
            let mut shown = distinct(table.frame(), &[&field.name])?;
            shown.retain(|name| !models.contains(name));
            let spellings = by(shown, |name| fold(name));
            for model in &models {
                if let Some(others) = spellings.get(&fold(model)) {
                    *table = respelled(table, &field.name, others, model)?;
                }
            }
        }
    }
    Ok(())
}

fn count_uses(tables: &[&mut Table], column: &str) -> Result<BTreeMap<String, usize>> {
    record! { struct Use { label: String, count: usize } }
    let mut uses = BTreeMap::new();
    for table in tables {
        let by_label = table.lazy().group_by([col(column).alias("label")]);
        let counts = by_label.agg([len().alias("count")]).collect()?;
        for Use { label, count } in table::read(&counts)? {
            *uses.entry(label).or_default() += count;
        }
    }
    Ok(uses)
}

fn respelled(table: &Table, column: &str, others: &[String], commonest: &str) -> Result<Table> {
    let data_type = table::column(table.frame(), column)?.dtype().clone();
    let label = when(is_among(col(column), others))
        .then(lit(commonest).cast(data_type))
        .otherwise(col(column));
    table.with_frame(&table.lazy().with_column(label.alias(column)).collect()?)
}

/// With no roster nothing is merged, so the user is told which names look alike.
pub fn warn_of_lookalike_names(tables: &Tables, log: &mut Log) -> Result<()> {
    let mut all = BTreeSet::new();
    for schema in SCHEMAS {
        let Some(table) = tables.get(schema.name) else {
            continue;
        };
        for field in schema.fields {
            if field.kind == Kind::Text && schema.names.contains(&&*field.name) {
                all.extend(distinct(table.frame(), &[&field.name])?);
            }
        }
    }
    for names in alike(all, bare_name) {
        if !names.iter().all(|name| may_be_tag(name, ending(name))) {
            log.warn(ImportWarning::LookalikeNames { names });
        }
    }
    Ok(())
}

fn ending(name: &str) -> &str {
    without_prefixes(name).last().unwrap_or(name)
}

/// A name without its provider, in which "4 1" and "4.1" are the same version.
fn bare_name(name: &str) -> String {
    fold(ending(name)).replace(' ', ".")
}

/// Items are often ids, in which letter case can matter, so those that look alike are never merged.
pub fn warn_of_lookalike_items(tables: &Tables, log: &mut Log) -> Result<()> {
    let mut seen: foldhash::HashMap<String, String> = foldhash::HashMap::default();
    for table in tables.values().filter(|table| table.is_filled("item")) {
        let all = table::column(table.frame(), "item")?.as_materialized_series();
        let items = all.unique_stable()?.drop_nulls().into_column();
        let cells = Cells::of(&items, Kind::Text)?;
        for row in 0..items.len() {
            let second = cells.get(row).text().to_owned();
            if let Some(first) = seen.insert(plain(&second), second.clone())
                && first != second
            {
                log.warn(ImportWarning::LookalikeItems { first, second });
                return Ok(());
            }
        }
    }
    Ok(())
}
