//! A `--where` as a test of each row.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use polars::prelude::{Expr, col, lit};
use regex::Regex;

use crate::base::error::{Error, Result};
use crate::base::messages::QuestionFault;
use crate::base::numbers::{self, Decimals};
use crate::base::pattern;
use crate::base::spelling::{fold, keyword};
use crate::settings::{Clause, Comparison};
use crate::table::{Kind, query};

/// `texts` are the column's values in every table. A row without a value meets only `!=`.
pub fn test(clause: &Clause, kind: Kind, texts: &BTreeSet<String>) -> Result<Expr> {
    let mut any = lit(false);
    for value in &clause.values {
        any = any.or(against(clause, value, kind, texts)?.fill_null(lit(false)));
    }
    Ok(if clause.comparison == Comparison::Unequal {
        any.not()
    } else {
        any
    })
}

/// `!=` is taken for `=` here.
fn against(clause: &Clause, value: &str, kind: Kind, texts: &BTreeSet<String>) -> Result<Expr> {
    let (column, is_ordered) = (col(&clause.column), clause.comparison.needs_order());
    Ok(match kind {
        Kind::Number | Kind::Integer => compared(column, clause.comparison, number(clause, value)?),
        Kind::Flag if !is_ordered => column.eq(lit(flag(clause, value)?)),
        Kind::Flag => return Err(unordered(clause, "true")),
        Kind::Text if is_ordered => query::is_among(column, in_range(clause, value, texts)?),
        Kind::Text if value.is_empty() => column.is_null(),
        Kind::Text => query::is_among(column, [known_value(&clause.column, value, texts)?]),
        Kind::List if is_ordered => {
            return Err(unordered(clause, texts.first().map_or("", String::as_str)));
        }
        Kind::List => column
            .list()
            .contains(lit(known_value(&clause.column, value, texts)?), false),
    })
}

fn compared(column: Expr, comparison: Comparison, value: f64) -> Expr {
    match comparison {
        Comparison::Equal | Comparison::Unequal => column.eq(lit(value)),
        Comparison::Less => column.lt(lit(value)),
        Comparison::AtMost => column.lt_eq(lit(value)),
        Comparison::Greater => column.gt(lit(value)),
        Comparison::AtLeast => column.gt_eq(lit(value)),
    }
}

fn wrong_kind(clause: &Clause, value: &str, wanted: &'static str) -> Error {
    Error::new(QuestionFault::ValueOfWrongKind {
        column: clause.column.clone(),
        value: value.to_owned(),
        wanted,
    })
}

fn unordered(clause: &Clause, example: &str) -> Error {
    Error::new(QuestionFault::UnorderedColumn {
        column: clause.column.clone(),
        example: example.to_owned(),
    })
}

/// Sizes may be written as in a roster: 64k, 70B.
fn number(clause: &Clause, value: &str) -> Result<f64> {
    let mut sizes = [("k", 1e3), ("m", 1e6), ("b", 1e9), ("t", 1e12), ("", 1.0)].into_iter();
    let lower = value.to_lowercase();
    let number = sizes.find_map(|(suffix, size)| {
        Some(size * numbers::number(lower.strip_suffix(suffix)?, Decimals::Unknown)?)
    });
    number.ok_or_else(|| wrong_kind(clause, value, "a number"))
}

fn flag(clause: &Clause, value: &str) -> Result<bool> {
    match keyword(value).as_str() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        _ => Err(wrong_kind(clause, value, "true or false")),
    }
}

/// The text that the user means. A mistyped one would otherwise select nothing, or with `!=` everything.
pub fn known_value<'a>(column: &str, value: &str, texts: &'a BTreeSet<String>) -> Result<&'a str> {
    let alike: Vec<&String> = texts
        .iter()
        .filter(|text| fold(text) == fold(value))
        .collect();
    match (texts.get(value), &alike[..]) {
        (Some(text), _) | (None, &[text]) => Ok(text),
        _ => {
            let (column, known) = (column.to_owned(), texts.iter().cloned().collect());
            let fault = QuestionFault::NoSuchValue {
                column,
                value: value.to_owned(),
                known,
            };
            Err(Error::new(fault).or_nearest(value, texts.iter().map(String::as_str)))
        }
    }
}

/// The texts that meet an ordering: as numbers if all are, else as dates, as far as both dates go.
fn in_range<'a>(
    clause: &Clause,
    value: &str,
    texts: &'a BTreeSet<String>,
) -> Result<Vec<&'a String>> {
    static DATE: LazyLock<Regex> = pattern!(r"^[0-9]{4}(?:-[0-9]{2}){0,2}(?:[ T][0-9:.+Z-]+)?$");
    let as_number = |text: &str| numbers::number(text, Decimals::Unknown);
    if texts.iter().all(|text| as_number(text).is_some()) {
        let bound = Some(number(clause, value)?);
        return Ok(texts
            .iter()
            .filter(|text| clause.comparison.holds(&as_number(text), &bound))
            .collect());
    }
    let mut others = texts.iter().filter(|text| !DATE.is_match(text));
    if let Some(example) = others
        .clone()
        .find(|text| as_number(text).is_none())
        .or(others.next())
    {
        return Err(unordered(clause, example));
    }
    if !DATE.is_match(value) {
        return Err(wrong_kind(clause, value, "a date such as 2025-03"));
    }
    let shared = |text: &str| text.len().min(value.len());
    Ok(texts
        .iter()
        .filter(|text| {
            clause
                .comparison
                .holds(&text[..shared(text)], &value[..shared(text)])
        })
        .collect())
}
