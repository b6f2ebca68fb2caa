//! Pieces of polars queries that several layers use.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::*;

use super::{Cells, Field, Kind, column};
use crate::base::error::Result;

/// Whether a column holds nothing but nulls.
pub fn is_blank(column: &Column) -> bool {
    column.null_count() == column.len()
}

/// Whether a text is one of `texts`. False for null.
pub fn is_among<T: AsRef<str>>(text: Expr, texts: impl IntoIterator<Item = T>) -> Expr {
    let texts: Vec<T> = texts.into_iter().collect();
    let texts = Series::new(
        PlSmallStr::EMPTY,
        texts.iter().map(AsRef::as_ref).collect::<Vec<&str>>(),
    );
    text.is_in(lit(texts).implode(true), true)
}

/// Whether a text equals `value`, where null is the empty text.
pub fn is_text(text: Expr, value: &str) -> Expr {
    if value.is_empty() {
        text.is_null()
    } else {
        text.eq_missing(lit(value))
    }
}

/// The distinct texts of some columns, in order and without the empty one.
pub fn distinct(frame: &DataFrame, names: &[&str]) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for name in names {
        let all = column(frame, name)?;
        if is_blank(all) {
            continue;
        }
        let mut unique = all.clone();
        if all.dtype().is_list() {
            unique = all.explode(ExplodeOptions {
                empty_as_null: false,
                keep_nulls: false,
            })?;
        }
        unique = unique.unique()?.drop_nulls();
        let cells = Cells::of(&unique, Kind::Text)?;
        found.extend((0..unique.len()).map(|row| cells.get(row).text().to_owned()));
    }
    Ok(found)
}

/// Ascending, with nulls first as the empty text would be, and with ties left in their order.
pub fn in_order() -> SortMultipleOptions {
    SortMultipleOptions::default().with_maintain_order(true)
}

/// A join that keeps the order of the left rows, and in which null matches null.
pub fn join(left: LazyFrame, right: LazyFrame, on: &[&str], how: JoinType) -> LazyFrame {
    let on: Vec<Expr> = on.iter().map(|&name| col(name)).collect();
    left.join_builder()
        .with(right)
        .on(on)
        .how(how)
        .join_nulls(true)
        .maintain_order(MaintainOrderJoin::Left)
        .finish()
}

/// The rows of several frames that have these fields, one frame after another.
pub fn stack(fields: &[Field], frames: Vec<DataFrame>) -> Result<DataFrame> {
    let height = frames.iter().map(DataFrame::height).sum();
    let mut columns = Vec::new();
    for field in fields {
        let parts: Vec<&Column> = frames
            .iter()
            .map(|frame| column(frame, &field.name))
            .collect::<Result<_>>()?;
        if parts.iter().all(|part| is_blank(part)) {
            columns.push(field.blank(height));
            continue;
        }
        let mut stacked = parts[0].clone();
        for part in &parts[1..] {
            stacked.append(part)?;
        }
        columns.push(stacked.rechunk());
    }
    Ok(DataFrame::new(height, columns)?)
}

/// The rows for each value of a text column, in their order. Null is the empty text.
pub fn split(frame: &DataFrame, name: &str) -> Result<BTreeMap<String, DataFrame>> {
    let parts = match frame.height() {
        0 => Vec::new(),
        _ if is_blank(column(frame, name)?) => vec![frame.clone()],
        _ => frame.partition_by_stable([name], true)?,
    };
    let mut split = BTreeMap::new();
    for part in parts {
        let value = Cells::of(column(&part, name)?, Kind::Text)?
            .get(0)
            .text()
            .to_owned();
        split.insert(value, part);
    }
    Ok(split)
}
