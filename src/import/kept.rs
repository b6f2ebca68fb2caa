//! The user's own columns, which `--keep` carries into the store beside ours.

use std::collections::BTreeSet;

use polars::prelude::col;

use super::builder::Log;
use super::{frames, values};
use crate::base::error::Result;
use crate::base::messages::{ImportReason, QuestionWarning};
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::keyword;
use crate::study::problems::{Outcome, Problem};
use crate::study::schema::{MODELS, ORIGIN, ROLES, Schema};
use crate::table::{Builder, Cells, Field, Kind, Table, Value, query};

const DESCRIPTION: &str = "Kept from the input";

/// Those of `names` that a table has no column for. A roster keeps `price` for `target_price`.
pub fn beyond(schema: &Schema, names: &[String]) -> Vec<String> {
    let mut kept: BTreeSet<String> = names.iter().map(|name| keyword(name)).collect();
    if *schema == MODELS {
        let by_role = kept.iter().filter_map(|name| name.split_once('_'));
        let of_models: Vec<String> = by_role
            .filter(|(role, _)| ROLES.contains(role))
            .map(|(_, own)| own.to_owned())
            .collect();
        kept.extend(of_models);
    }
    kept.retain(|name| {
        schema.position(name).is_none() && ORIGIN.iter().all(|field| field.name != *name)
    });
    kept.into_iter().collect()
}

/// Kept columns are text until all their values are known.
pub fn builder(schema: &Schema, names: &[String]) -> Builder {
    let kept = names.iter().map(|name| field(name, Kind::Text));
    let fields: Vec<Field> = schema.stored_fields().into_iter().chain(kept).collect();
    Builder::new(schema.name, schema.description, fields)
}

fn field(name: &str, kind: Kind) -> Field {
    Field::named(name.to_owned(), kind, DESCRIPTION.to_owned())
}

/// Gives each kept column the type of its values, and drops those that no row has.
pub fn typed(table: &Table, schema: &Schema, log: &mut Log) -> Result<Table> {
    let own = schema.stored_fields();
    let mut typed = Table::new(&table.name, &table.description, own.clone(), table.frame())?;
    for (kept, cells) in table.fields().iter().zip(table.columns()).skip(own.len()) {
        let texts = query::distinct(table.frame(), &[&kept.name])?;
        let given: Vec<&str> = texts
            .iter()
            .map(String::as_str)
            .filter(|text| !values::is_missing(text))
            .collect();
        if !texts.is_empty() {
            let reading = Reading::of(&given);
            warn_of_stray_text(&kept.name, &given, reading, log);
            list_unread(table, &kept.name, &given, reading, log)?;
            typed = typed.with_columns(&column(&kept.name, reading, cells, table.len())?)?;
        }
    }
    Ok(typed)
}

#[derive(Clone, Copy)]
struct Reading {
    kind: Kind,
    decimals: Decimals,
    /// All its numbers have the same sign of a currency or a percentage, which is passed over.
    has_unit: bool,
}

/// The amount and the sign of "$0.50" or "85%". The sign is empty for any other text.
pub fn split_unit(text: &str) -> (&str, &str) {
    const SIGNS: [&str; 5] = ["%", "$", "€", "£", "¥"];
    let split = SIGNS.into_iter().find_map(|sign| {
        let amount = text.strip_prefix(sign).or(text.strip_suffix(sign))?;
        Some((amount.trim(), sign))
    });
    split.unwrap_or((text, ""))
}

/// "007" is a name, and a long id would lose digits as a number.
fn number(text: &str, decimals: Decimals) -> Option<f64> {
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    let is_id = is_digits && (text.len() > 15 || (text.len() > 1 && text.starts_with('0')));
    numbers::number(text, decimals).filter(|_| !is_id)
}

impl Reading {
    fn of(texts: &[&str]) -> Self {
        let (amounts, signs): (Vec<&str>, BTreeSet<&str>) =
            texts.iter().map(|text| split_unit(text)).unzip();
        let bare = Self::of_bare(&amounts);
        if signs.len() == 1 && !signs.contains("") && bare.kind != Kind::Text {
            return Self {
                has_unit: true,
                ..bare
            };
        }
        Self::of_bare(texts)
    }

    fn of_bare(texts: &[&str]) -> Self {
        let has_commas = texts.iter().any(|text| numbers::shows_decimal_comma(text));
        let decimals = if has_commas {
            Decimals::Comma
        } else {
            Decimals::Unknown
        };
        // Among many numbers, a rare text is a slip and no category.
        let readable: Vec<&&str> = texts
            .iter()
            .filter(|text| numbers::number(text, decimals).is_some())
            .collect();
        let has_few_strays = 10 * (texts.len() - readable.len()) < texts.len();
        let numbers: Option<Vec<f64>> =
            readable.iter().map(|text| number(text, decimals)).collect();
        let numbers = numbers.filter(|_| has_few_strays);
        // A lone T or N is more often a category than a truth.
        let is_flag = |text: &&str| text.len() > 1 && values::flag(text).is_some();
        let kind = match numbers {
            _ if texts.is_empty() => Kind::Text,
            Some(numbers)
                if numbers
                    .iter()
                    .all(|number| number.fract() == 0.0 && number.abs() < 1e15) =>
            {
                Kind::Integer
            }
            Some(_) => Kind::Number,
            None if texts.iter().all(is_flag) => Kind::Flag,
            None => Kind::Text,
        };
        Self {
            kind,
            decimals,
            has_unit: false,
        }
    }

    fn read(self, text: &str) -> Value<'_> {
        let text = if self.has_unit {
            split_unit(text).0
        } else {
            text
        };
        match self.kind {
            // "None" may well be a category, such as the kind of system prompt.
            Kind::Text if text.eq_ignore_ascii_case("none") => text.into(),
            _ if values::is_missing(text) => Value::Missing,
            Kind::Integer => number(text, self.decimals)
                .map(|number| number as i64)
                .into(),
            Kind::Number => number(text, self.decimals).into(),
            Kind::Flag => values::flag(text).into(),
            Kind::Text | Kind::List => text.into(),
        }
    }
}

fn column(name: &str, reading: Reading, cells: Cells<'_>, rows: usize) -> Result<Table> {
    let mut column = Builder::new(name, "", [field(name, reading.kind)]);
    for row in 0..rows {
        column.push_values([reading.read(cells.get(row).text())]);
    }
    column.finish()
}

/// Lists the rows whose text has no place in a column of numbers.
fn list_unread(
    table: &Table,
    column: &str,
    texts: &[&str],
    reading: Reading,
    log: &mut Log,
) -> Result<()> {
    let unread: Vec<&str> = texts
        .iter()
        .copied()
        .filter(|text| reading.read(text).is_missing())
        .collect();
    if unread.is_empty() {
        return Ok(());
    }
    let rows = table.filter(query::is_among(col(column), unread))?;
    let cells = Cells::of(rows.frame().column(column)?, Kind::Text)?;
    for (row, origin) in frames::origins(rows.frame())?.iter().enumerate() {
        let reason = ImportReason::NotANumber.kept_in_part();
        log.list(
            origin,
            &Problem::new(Outcome::KeptInPart, column, cells.get(row).text(), reason),
        );
    }
    Ok(())
}

/// One mistyped length would turn a slope into hundreds of categories.
fn warn_of_stray_text(column: &str, texts: &[&str], reading: Reading, log: &mut Log) {
    let strays: Vec<&&str> = texts
        .iter()
        .filter(|text| numbers::number(text, reading.decimals).is_none())
        .collect();
    if let Some(example) = strays
        .first()
        .filter(|_| reading.kind == Kind::Text && 2 * strays.len() < texts.len())
    {
        log.warn(QuestionWarning::KeptAsText {
            column: column.to_owned(),
            example: (**example).to_owned(),
        });
    }
}
