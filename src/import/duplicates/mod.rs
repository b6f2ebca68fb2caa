//! Rows that say the same thing twice.

mod search;

use std::ops::Range;

use polars::prelude::{
    DataFrame, DataType, IntoLazy, JoinType, NamedFrom, PlSmallStr, Series, col,
};

use search::{find, is_in, numbered};

use super::builder::Log;
use super::frames::{self, ROW};
use super::options::{Duplicates, ImportOptions};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason, ImportWarning, QuestionWarning, Repeated};
use crate::stats::describe::{mean, sorted};
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::schema::{DUELS, LINEUPS, MODELS, RATINGS, SELF_RATINGS, Schema, TURNS};
use crate::table::query::join;
use crate::table::{self, Table, Value, record};

/// The rows that a table took over from one store.
pub struct Stored {
    pub table: &'static str,
    pub rows: Range<usize>,
}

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
    options: &ImportOptions,
    stored: &[Stored],
    log: &mut Log,
) -> Result<()> {
    let choice = options.duplicates.unwrap_or_default();
    let mut settled = Vec::new();
    // A store of format 1 kept no pass for trials, so its user could not tell their repeats apart if asked to.
    if choice == Duplicates::Error && schema.is_trials() {
        let own = stored.iter().filter(|stored| stored.table == schema.name);
        settled.extend(own.map(|stored| stored.rows.clone()));
    }
    let Some(mut found) = find(table, schema, &[], &settled)? else {
        return Ok(());
    };
    let columns = telling_columns(table, schema, options);
    if !columns.is_empty() {
        let left = find(table, schema, &columns, &settled)?;
        let rows = found.height() - left.as_ref().map_or(0, DataFrame::height);
        if rows > 0 && !columns.iter().any(|name| options.parting.contains(name)) {
            log.warn(QuestionWarning::RowsDifferOnlyInKept {
                table: schema.name,
                rows,
                columns,
            });
        }
        let Some(left) = left else { return Ok(()) };
        found = left;
    }
    if choice == Duplicates::Error {
        if schema.name == LINEUPS.name {
            found = with_known_options(found, log)?;
        }
        found = found.head(Some(2));
    }
    if found.height() == 0 {
        return Ok(());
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

/// The kept columns that tell rows apart. A user who says how to merge repeats expects a timestamp not to save them.
fn telling_columns(table: &Table, schema: &Schema, options: &ImportOptions) -> Vec<String> {
    let kept = table.fields()[schema.stored_fields().len()..].iter();
    let mut names: Vec<String> = kept.map(|field| field.name.to_string()).collect();
    names.retain(|name| {
        *schema != MODELS && (options.duplicates.is_none() || options.parting.contains(name))
    });
    names
}

/// Line-ups that do not say what they showed may share an item and still differ, so they only get a warning.
fn with_known_options(found: DataFrame, log: &mut Log) -> Result<DataFrame> {
    let is_unknown = col("options").is_null();
    let unknown = found.clone().lazy().filter(is_unknown.clone()).collect()?;
    if let [first, second] = &frames::origins(&unknown.head(Some(2)))?[..] {
        log.warn(ImportWarning::LineupsMayRepeat {
            count: unknown.height(),
            example: both(first, second),
        });
    }
    Ok(found.lazy().filter(is_unknown.not()).collect()?)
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
    record! { struct Duel { judge: String, first: String, second: String, item: String } }
    record! { struct Lineup { judge: String, item: String } }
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
    } else if schema.name == DUELS.name {
        for Duel {
            judge,
            first,
            second,
            item,
        } in rows.records()?
        {
            let contestants = [first, second];
            subjects.push(Repeated::Duels {
                judge,
                contestants,
                item,
            });
        }
    } else if schema.name == LINEUPS.name {
        for Lineup { judge, item } in rows.records()? {
            subjects.push(Repeated::Lineups { judge, item });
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

fn both(a: &Origin, b: &Origin) -> String {
    let are_lines_of_one_file = a.file == b.file && a.record.is_none() && b.record.is_none();
    match (a.line, b.line) {
        (Some(one), Some(other)) if are_lines_of_one_file => {
            format!("{}, lines {one} and {other}", a.file)
        }
        _ => format!("{a} and {b}"),
    }
}

fn clash(first: &Repeat<'_>, second: &Repeat<'_>) -> Error {
    let rows = first.subject.clone();
    Error::new(ImportFault::DuplicateRows { rows }).at(both(&first.origin, &second.origin))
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
    if table.is_filled("recognized") {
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
