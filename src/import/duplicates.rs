//! Rows that say the same thing twice.

use polars::prelude::{
    DataFrame, DataType, Expr, IntoLazy, JoinType, LazyFrame, NamedFrom, PlSmallStr, Series,
    SortOptions, col, len, lit,
};

use super::builder::Log;
use super::frames::{self, ROW};
use super::options::Duplicates;
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason, Repeated};
use crate::stats::describe::{mean, sorted};
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::schema::{RATINGS, SELF_RATINGS, Schema, TURNS};
use crate::table::query::{in_order, join};
use crate::table::{self, Table, Value, record};

/// Tells the sets of rows that share a key apart, and orders them: the place of a set's second row.
const SET: &str = "set";

/// A row whose key another row has too.
struct Repeat<'a> {
    row: usize,
    set: usize,
    origin: Origin,
    subject: Repeated,
    content: Content<'a>,
}

/// What a row says beside its key.
#[derive(PartialEq)]
enum Content<'a> {
    Scored(Scored),
    Other(Vec<Value<'a>>),
}

record! {
    struct Scored {
        score: f64,
        recognized: Option<bool>,
    }
}

record! {
    struct Merged in "merged" {
        row: usize,
        mean: f64,
        majority: Option<bool>,
    }
}

/// Leaves one row for each key, as `choice` says, and lists the others.
pub fn resolve(
    table: &mut Table,
    schema: &Schema,
    choice: Duplicates,
    log: &mut Log,
) -> Result<()> {
    let Some(mut found) = find(table, schema)? else {
        return Ok(());
    };
    if choice == Duplicates::Error {
        found = found.head(Some(2));
    }
    let rows = table.with_frame(&found)?;
    let repeats = read(&found, &rows, schema)?;
    let mut dropped = Vec::new();
    let mut merged = Vec::new();
    for set in repeats.chunk_by(|a, b| a.set == b.set) {
        // Only scores have a mean. Other rows merge when they agree.
        let can_merge = schema.is_scored() || set.iter().all(|row| row.content == set[0].content);
        let kept = match choice {
            Duplicates::First => &set[0],
            Duplicates::Last => &set[set.len() - 1],
            Duplicates::Mean if can_merge => &set[0],
            Duplicates::Mean | Duplicates::Error => return Err(clash(&set[0], &set[1])),
        };
        for repeat in set.iter().filter(|repeat| repeat.row != kept.row) {
            dropped.push(repeat.row as u32);
            log.list(&repeat.origin, &problem(repeat, kept, choice));
        }
        if choice == Duplicates::Mean && schema.is_scored() {
            merged.push(merge(set));
        }
    }
    if !merged.is_empty() {
        *table = with_merged(table, merged)?;
    }
    let is_dropped = is_in(col(ROW), Series::new(PlSmallStr::EMPTY, dropped));
    *table = table.with_frame(&numbered(table).filter(is_dropped.not()).collect()?)?;
    Ok(())
}

fn numbered(table: &Table) -> LazyFrame {
    table.lazy().with_row_index(ROW, None)
}

fn is_in(value: Expr, values: Series) -> Expr {
    value.is_in(lit(values).implode(true), false)
}

/// The rows that share a key with another, set by set and in the order of the input. `None` if there are none.
fn find(table: &Table, schema: &Schema) -> Result<Option<DataFrame>> {
    let mut key = schema.key.to_vec();
    key.retain(|name| frames::is_filled(table, name));
    // Turns without a number are numbered by their order, so they cannot clash.
    let is_turns = schema.name == TURNS.name;
    if key.is_empty() || (is_turns && !key.contains(&"turn")) {
        return Ok(None);
    }
    let Some(mut candidates) = candidates(table, &key)? else {
        return Ok(None);
    };
    if is_turns {
        candidates = candidates.filter(col("turn").is_not_null());
    }
    let key: Vec<Expr> = key.into_iter().map(col).collect();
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

/// The numbered rows that may share a key. Most tables have none, and a large one must show that cheaply.
fn candidates(table: &Table, key: &[&str]) -> Result<Option<LazyFrame>> {
    let keys = table.frame().select(key.iter().copied())?;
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

/// `rows` is `found` as a table of `schema`.
fn read<'a>(found: &DataFrame, rows: &'a Table, schema: &Schema) -> Result<Vec<Repeat<'a>>> {
    record! { struct Place { row: usize, set: usize } }
    let places: Vec<Place> = table::read(found)?;
    let details = subjects(rows, schema)?
        .into_iter()
        .zip(contents(rows, schema)?);
    let mut repeats = Vec::new();
    for ((place, origin), (subject, content)) in
        places.into_iter().zip(frames::origins(found)?).zip(details)
    {
        let Place { row, set } = place;
        repeats.push(Repeat {
            row,
            set,
            origin,
            subject,
            content,
        });
    }
    Ok(repeats)
}

fn contents<'a>(rows: &'a Table, schema: &Schema) -> Result<Vec<Content<'a>>> {
    if schema.is_scored() {
        return Ok(rows.records()?.into_iter().map(Content::Scored).collect());
    }
    let own_fields = schema.fields.len();
    Ok(rows
        .rows()
        .map(|values| Content::Other(values[..own_fields].to_vec()))
        .collect())
}

/// What each row is about, as a message names it.
fn subjects(rows: &Table, schema: &Schema) -> Result<Vec<Repeated>> {
    record! { struct Rating { rater: String, target: String, axis: String } }
    record! { struct SelfRating { model: String, name: String, axis: String } }
    let mut subjects = Vec::new();
    if schema.name == RATINGS.name {
        for Rating {
            rater,
            target,
            axis,
        } in rows.records()?
        {
            subjects.push(Repeated::Ratings {
                rater,
                target,
                axis,
            });
        }
    } else if schema.name == SELF_RATINGS.name {
        for SelfRating { model, name, axis } in rows.records()? {
            subjects.push(Repeated::SelfRatings { model, name, axis });
        }
    } else {
        let keys = rows.select(schema.key)?;
        subjects.extend(keys.rows().map(|values| keyed_subject(schema, &values)));
    }
    Ok(subjects)
}

fn keyed_subject(schema: &Schema, values: &[Value<'_>]) -> Repeated {
    let key = schema
        .key
        .iter()
        .zip(values)
        .filter(|(_, value)| !value.is_missing())
        .map(|(&name, value)| (name.to_owned(), value.to_string()))
        .collect();
    if schema.name == TURNS.name {
        Repeated::Turns { key }
    } else {
        Repeated::Rows {
            table: schema.name,
            key,
        }
    }
}

fn clash(first: &Repeat<'_>, second: &Repeat<'_>) -> Error {
    let (a, b) = (&first.origin, &second.origin);
    let are_lines_of_one_file = a.file == b.file && a.record.is_none() && b.record.is_none();
    let place = match (a.line, b.line) {
        (Some(one), Some(other)) if are_lines_of_one_file => {
            format!("{}, lines {one} and {other}", a.file)
        }
        _ => format!("{a} and {b}"),
    };
    let rows = first.subject.clone();
    Error::new(ImportFault::DuplicateRows { rows }).at(place)
}

fn problem(repeat: &Repeat<'_>, kept: &Repeat<'_>, choice: Duplicates) -> Problem {
    let (rows, kept) = (repeat.subject.clone(), kept.origin.to_string());
    let reason = if choice == Duplicates::Mean {
        ImportReason::DuplicateAveraged { rows, kept }
    } else {
        ImportReason::DuplicateDropped { rows, kept }
    };
    let score = match &repeat.content {
        Content::Scored(scored) => Value::Number(scored.score),
        Content::Other(_) => Value::Missing,
    };
    Problem::new(Outcome::Duplicate, "", &score.to_string(), reason)
}

/// The scores are added from the lowest up, which polars does not promise, so no digit depends on the rows' order.
fn merge(set: &[Repeat<'_>]) -> Merged {
    let mut scores = Vec::new();
    let mut flags = Vec::new();
    for repeat in set {
        if let Content::Scored(scored) = &repeat.content {
            scores.push(scored.score);
            flags.extend(scored.recognized);
        }
    }
    let recognitions = flags.iter().filter(|&&flag| flag).count();
    Merged {
        row: set[0].row,
        mean: mean(sorted(scores)),
        majority: (!flags.is_empty()).then_some(recognitions * 2 >= flags.len()),
    }
}

/// The table with each merged score in the row that is kept.
fn with_merged(table: &Table, merged: Vec<Merged>) -> Result<Table> {
    let mut replacements = vec![col("mean").fill_null(col("score")).alias("score")];
    if frames::is_filled(table, "recognized") {
        replacements.push(
            col("majority")
                .fill_null(col("recognized"))
                .alias("recognized"),
        );
    }
    let merged = Table::from_records(merged)?
        .lazy()
        .with_column(col(ROW).cast(DataType::UInt32));
    let replaced = join(numbered(table), merged, &[ROW], JoinType::Left)
        .select(replacements)
        .collect()?;
    let mut frame = table.frame().clone();
    for column in replaced.columns() {
        frame.with_column(column.clone())?;
    }
    table.with_frame(&frame)
}
