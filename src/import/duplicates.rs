//! Rows that say the same thing twice.

use std::hash::{BuildHasher, Hasher};

use rayon::prelude::*;

use super::options::Duplicates;
use crate::base::error::{Error, Result};
use crate::stats::describe::{mean, sorted};
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::schema::{Schema, TURNS};
use crate::table::old::{Column, Row, Table};

/// The sets of rows that share a key, each in the order of the input.
fn repeats(table: &Table, schema: &Schema) -> Vec<Vec<usize>> {
    let columns: Vec<&Column> = schema
        .key
        .iter()
        .filter_map(|name| table.column(name))
        .collect();
    let key = |row: usize| {
        columns.iter().map(move |column| match column {
            Column::Text(texts) => u64::from(texts.code(row)),
            other => other.get(row).number().map_or(u64::MAX, f64::to_bits),
        })
    };
    let hash = |row: usize| {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        key(row).for_each(|part| hasher.write_u64(part));
        hasher.finish() as u32
    };
    // Turns without a number are numbered by their order, so they cannot clash.
    let has_key =
        |&row: &usize| schema.name != TURNS.name || !table.row(row).get("turn").is_missing();
    let mut order: Vec<(u32, u32)> = (0..table.len())
        .filter(has_key)
        .map(|row| (hash(row), row as u32))
        .collect();
    let compare = |a: &(u32, u32), b: &(u32, u32)| {
        a.0.cmp(&b.0)
            .then_with(|| key(a.1 as usize).cmp(key(b.1 as usize)))
    };
    order.par_sort_unstable_by(|a, b| compare(a, b).then(a.1.cmp(&b.1)));
    let runs = order
        .chunk_by(|a, b| compare(a, b).is_eq())
        .filter(|run| run.len() > 1);
    let mut repeats: Vec<Vec<usize>> = runs
        .map(|run| run.iter().map(|&(_, row)| row as usize).collect())
        .collect();
    repeats.sort_unstable_by_key(|rows| rows[1]);
    repeats
}

fn describe(row: Row<'_>, schema: &Schema) -> String {
    let on_axis = Some(row.text("axis"))
        .filter(|axis| !axis.is_empty())
        .map(|axis| format!(" on {axis}"))
        .unwrap_or_default();
    match schema.name {
        "ratings" => format!(
            "two ratings of \"{}\" by \"{}\"{on_axis}",
            row.text("target"),
            row.text("rater")
        ),
        "self_ratings" => format!(
            "two self-ratings by \"{}\" as \"{}\"{on_axis}",
            row.text("model"),
            row.text("name")
        ),
        table => {
            let parts = schema
                .key
                .iter()
                .filter(|name| !row.get(name).is_missing())
                .map(|name| format!("{name} \"{}\"", row.get(name)));
            format!(
                "two {table} rows for {}",
                parts.collect::<Vec<_>>().join(", ")
            )
        }
    }
}

fn clash(first: Row<'_>, second: Row<'_>, schema: &Schema) -> Error {
    let place = match (Origin::of(first), Origin::of(second)) {
        (
            Origin {
                file,
                line: Some(a),
                record: None,
            },
            Origin {
                file: other,
                line: Some(b),
                record: None,
            },
        ) if file == other => {
            format!("{file}, lines {a} and {b}")
        }
        (a, b) => format!("{a} and {b}"),
    };
    Error::new(describe(first, schema)).at(place).help(match schema.name {
        "ratings" => "if they are repeated passes or different items, name the column with --map pass=COLUMN or --map item=COLUMN, or use --duplicates mean",
        "self_ratings" => "if they are repeated passes, name the column with --map pass=COLUMN, or use --duplicates mean",
        "turns" => "if they are different conversations, give each an id of its own; else remove one, or use --duplicates first",
        _ => "remove one, or choose with --duplicates first or --duplicates last",
    })
}

pub fn resolve(
    table: &mut Table,
    schema: &Schema,
    choice: Duplicates,
    problems: &mut Table,
) -> Result<()> {
    let repeats = if schema.key.is_empty() {
        Vec::new()
    } else {
        repeats(table, schema)
    };
    if repeats.is_empty() {
        return Ok(());
    }
    let mut is_dropped = vec![false; table.len()];
    for rows in repeats {
        let is_same = |&row: &usize| {
            table
                .row(row)
                .values()
                .zip(table.row(rows[0]).values())
                .take(schema.fields.len())
                .all(|(a, b)| a == b)
        };
        // Only scores have a mean. Other rows merge when they agree.
        if choice == Duplicates::Error
            || (choice == Duplicates::Mean && !schema.is_scored() && !rows.iter().all(is_same))
        {
            return Err(clash(table.row(rows[0]), table.row(rows[1]), schema));
        }
        let kept = if choice == Duplicates::Last {
            rows[rows.len() - 1]
        } else {
            rows[0]
        };
        let fate = if choice == Duplicates::Mean {
            "averaged with"
        } else {
            "dropped in favour of"
        };
        for &row in rows.iter().filter(|&&row| row != kept) {
            is_dropped[row] = true;
            let reason = format!(
                "{}; {fate} {}",
                describe(table.row(row), schema),
                Origin::of(table.row(kept))
            );
            Problem::new(
                Outcome::Duplicate,
                "",
                &table.row(row).get("score").to_string(),
                reason,
            )
            .record(&Origin::of(table.row(row)), problems);
        }
        if choice == Duplicates::Mean {
            let score = mean(sorted(
                rows.iter()
                    .filter_map(|&row| table.row(row).number("score")),
            ));
            let flags: Vec<bool> = rows
                .iter()
                .filter_map(|&row| table.row(row).flag("recognized"))
                .collect();
            let recognized = (!flags.is_empty())
                .then(|| flags.iter().filter(|&&flag| flag).count() * 2 >= flags.len());
            table.set(kept, "score", score.into());
            table.set(kept, "recognized", recognized.into());
        }
    }
    *table = table.filtered(|row| !is_dropped[row.index]);
    Ok(())
}
