//! Finds the rows of a table that share a key.

use std::ops::Range;

use polars::prelude::{DataFrame, Expr, IntoLazy, LazyFrame, Series, SortOptions, col, len, lit};

use crate::base::error::Result;
use crate::import::frames::{self, ROW};
use crate::study::schema::{Schema, TURNS};
use crate::table::query::in_order;
use crate::table::{self, Kind, Table};

/// Tells the sets of rows that share a key apart, and orders them: the place of a set's second row.
const SET: &str = "set";

pub fn numbered(table: &Table) -> LazyFrame {
    table.lazy().with_row_index(ROW, None)
}

pub fn is_in(value: Expr, values: Series) -> Expr {
    value.is_in(lit(values).implode(true), false)
}

/// The rows that share a key with another, set by set and in the order of the input. `None` if there are none.
///
/// The `further` columns count as part of the key. Rows within one of the `settled` ranges are no repeats of each other.
pub fn find(
    table: &Table,
    schema: &Schema,
    further: &[String],
    settled: &[Range<usize>],
) -> Result<Option<DataFrame>> {
    let mut key = schema.key.to_vec();
    key.retain(|name| table.is_filled(name));
    let identifier = identifier(schema);
    if key.is_empty() || identifier.is_some_and(|column| !key.contains(&column)) {
        return Ok(None);
    }
    key.extend(further.iter().map(String::as_str));
    let Some(mut candidates) = candidates(table, &key)? else {
        return Ok(None);
    };
    if let Some(column) = identifier {
        candidates = candidates.filter(col(column).is_not_null());
    }
    let key = comparable(table, &key);
    for rows in settled {
        let first = col(ROW).first().over(&key)?;
        let is_later = col(ROW).gt(first.clone());
        let are_within = first
            .gt_eq(lit(rows.start as u32))
            .and(col(ROW).lt(lit(rows.end as u32)));
        candidates = candidates
            .filter(is_later.and(are_within).not())
            .collect()?
            .lazy();
    }
    let second_row = col(ROW).slice(lit(1), lit(1)).first();
    let found = candidates
        .with_columns([
            second_row.over(&key)?.alias(SET),
            len().over(&key)?.alias("size"),
        ])
        .collect()?
        .lazy()
        .filter(col("size").gt(lit(1)))
        .sort([SET], in_order())
        .collect()?;
    Ok((found.height() > 0).then_some(found))
}

/// The column without which a row repeats no other.
fn identifier(schema: &Schema) -> Option<&'static str> {
    if schema.name == TURNS.name {
        // Turns without a number are numbered by their order.
        Some("turn")
    } else {
        // In an arena's log the same models meet many times, each time on another prompt.
        schema.is_trials().then_some("item")
    }
}

/// The key's columns, with a list as one text.
fn comparable(table: &Table, key: &[&str]) -> Vec<Expr> {
    let mut columns = Vec::new();
    for field in table
        .fields()
        .iter()
        .filter(|field| key.contains(&&*field.name))
    {
        columns.push(match field.kind {
            Kind::List => col(&*field.name).list().join(lit("\n"), true),
            _ => col(&*field.name),
        });
    }
    columns
}

/// The numbered rows that may share a key. Most tables have none, and a large one must show that cheaply.
fn candidates(table: &Table, key: &[&str]) -> Result<Option<LazyFrame>> {
    let keys = table.lazy().select(comparable(table, key)).collect()?;
    if !keys
        .columns()
        .iter()
        .all(|column| column.dtype().is_categorical())
    {
        let is_repeated = keys.is_duplicated()?;
        if !is_repeated.any() {
            return Ok(None);
        }
        let numbered = table.frame().with_row_index(ROW.into(), None)?;
        return Ok(Some(numbered.filter(&is_repeated)?.lazy()));
    }
    // Sorting one number per row takes far less memory than grouping by the columns.
    let in_order = frames::fingerprint(key).sort(SortOptions::default());
    let repeated = keys
        .lazy()
        .select([in_order.alias("key")])
        .filter(col("key").eq(col("key").shift(lit(1))))
        .collect()?;
    if repeated.height() == 0 {
        return Ok(None);
    }
    let repeated = table::column(&repeated, "key")?.as_materialized_series();
    Ok(Some(
        numbered(table).filter(is_in(frames::fingerprint(key), repeated.clone())),
    ))
}
