//! Trials whose verdict could not be read. They are kept apart, for `--unread wrong`.

use std::collections::BTreeMap;

use polars::prelude::{Expr, IntoColumn, JoinType, StringChunked, col, lit};

use super::builder::Log;
use super::frames::{self, Tables};
use super::values;
use crate::base::error::Result;
use crate::base::messages::ImportReason;
use crate::base::spelling::{fold, nearest};
use crate::study::problems::Problem;
use crate::study::schema::{ATTRIBUTIONS, MODELS, SCHEMAS, Schema};
use crate::table::{Kind, Table, query, record};

/// Without a roster, a guess must name one of the table's judges, authors or options. Any other is no verdict.
pub fn check_guesses(tables: &mut Tables, log: &mut Log) -> Result<()> {
    record! { struct Guess<'a> { guess: Option<&'a str> } }
    let has_roster = tables.contains_key(MODELS.name);
    let Some(table) = tables.get_mut(ATTRIBUTIONS.name).filter(|_| !has_roster) else {
        return Ok(());
    };
    let names = query::distinct(table.frame(), &["judge", "author", "options"])?;
    let by_spelling: BTreeMap<String, &str> = names
        .iter()
        .map(|name| (fold(name), name.as_str()))
        .collect();
    let mut guesses = Vec::new();
    for (Guess { guess }, origin) in table
        .records()?
        .into_iter()
        .zip(frames::origins(table.frame())?)
    {
        let named = guess.and_then(|guess| {
            let exact = names.get(guess).map(String::as_str);
            exact.or_else(|| by_spelling.get(&fold(guess)).copied())
        });
        if let (Some(guess), None) = (guess, named) {
            log.list(
                &origin,
                &Problem::left_out("guess", guess, nobody(guess, &by_spelling)),
            );
        }
        guesses.push(named);
    }
    let guesses = StringChunked::from_iter(guesses).with_name("guess".into());
    *table = table.with_frame(table.frame().clone().with_column(guesses.into_column())?)?;
    Ok(())
}

fn nobody(guess: &str, names: &BTreeMap<String, &str>) -> ImportReason {
    if values::flag(guess).is_some() {
        return ImportReason::GuessIsFlag;
    }
    let nearest = nearest(guess, names.values().copied()).map(str::to_owned);
    ImportReason::GuessNamesNobody { nearest }
}

/// Takes the unread trials out of their tables.
pub fn set_aside(tables: &mut Tables) -> Result<Vec<Table>> {
    let mut all = Vec::new();
    for schema in SCHEMAS {
        let (Some(is_answered), Some(table)) = (schema.is_answered(), tables.get_mut(schema.name))
        else {
            continue;
        };
        let mut unread = table.filter(is_answered.clone().not())?;
        if !unread.is_empty() {
            *table = table.filter(is_answered)?;
            unread = never_answered(&unread, table, schema)?;
            unread.name = schema.unread_name();
            unread.description = format!(
                "{}, where the verdict could not be read",
                schema.description
            );
            all.push(unread);
        }
    }
    tables.retain(|_, table| !table.is_empty());
    Ok(all)
}

/// A trial that was asked again counts once, and as read if any asking was. Only an item identifies a trial.
fn never_answered(unread: &Table, answered: &Table, schema: &Schema) -> Result<Table> {
    let kept = &unread.fields()[schema.stored_fields().len()..];
    let fields = schema
        .fields
        .iter()
        .filter(|field| schema.key.contains(&&*field.name));
    let parts: Vec<Expr> = fields
        .chain(kept)
        .map(|field| as_text(&field.name, field.kind))
        .collect();
    let key = parts
        .into_iter()
        .fold(lit(""), |key, part| key + lit("\n") + part)
        .alias("trial key");
    let known = answered
        .lazy()
        .filter(col("item").is_not_null())
        .select([key.clone()]);
    let rows = query::join(
        unread.lazy().with_column(key),
        known,
        &["trial key"],
        JoinType::Anti,
    );
    let is_new = col("item")
        .is_null()
        .or(col("trial key").is_first_distinct());
    unread.with_frame(&rows.filter(is_new).collect()?)
}

fn as_text(name: &str, kind: Kind) -> Expr {
    let text = match kind {
        Kind::List => col(name).list().join(lit("|"), true),
        _ => col(name).cast(polars::prelude::DataType::String),
    };
    text.fill_null(lit(""))
}
