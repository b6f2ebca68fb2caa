//! Which rows make up each conversation, and in what order.

use std::collections::BTreeMap;

use crate::analysis::archetypes::distinct;
use crate::analysis::context::{Context, by};
use crate::analysis::findings::Findings;
use crate::base::error::{Error, Result};
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{TURNS, is_system};
use crate::table::old::Row;

const MOST_TURNS: usize = 10_000;

/// Ids that start again for each model, as 1, 2, 3 do, are kept apart.
pub fn gather<'a>(context: &Context<'a>, out: &mut Findings) -> Result<Vec<Vec<Row<'a>>>> {
    let mut found: BTreeMap<[&str; 2], Vec<Row<'a>>> = BTreeMap::new();
    for row in context
        .study
        .old(TURNS.name)?
        .into_iter()
        .flat_map(|table| table.rows())
    {
        found
            .entry([row.text("condition"), row.text("dialogue")])
            .or_default()
            .push(row);
    }
    let mut dialogues = Vec::new();
    for rows in found.into_values() {
        let speaks_for_two = by(&rows, "speaker").values().any(|turns| {
            distinct(
                turns
                    .iter()
                    .map(|row| row.text("model"))
                    .filter(|model| !model.is_empty()),
            )
            .len()
                > 1
        });
        dialogues.extend(if speaks_for_two {
            by(&rows, "model").into_values().collect()
        } else {
            vec![rows]
        });
    }
    dialogues.retain(|rows| rows.iter().all(|&row| context.is_kept(row, &TURNS)));
    // With only one other speaker, "System" is a party to the talk.
    let parties = |rows: &[Row<'_>]| {
        distinct(
            rows.iter()
                .map(|row| row.text("speaker"))
                .filter(|speaker| !is_system(speaker)),
        )
        .len()
    };
    for rows in dialogues.iter_mut().filter(|rows| parties(rows) > 1) {
        for row in rows.extract_if(.., |row| is_system(row.text("speaker"))) {
            out.problems.push((
                Origin::of(row),
                Problem::left_out(
                    "speaker",
                    row.text("speaker"),
                    "a system message is no turn",
                ),
            ));
        }
    }
    for rows in dialogues
        .iter_mut()
        .filter(|rows| rows.iter().any(|row| row.number("turn").is_some()))
    {
        for row in rows.extract_if(.., |row| row.number("turn").is_none()) {
            let problem = Problem::left_out(
                "turn",
                "",
                "the dialogue's other turns have numbers, so this one has no place",
            );
            out.problems.push((Origin::of(row), problem));
        }
        rows.sort_by_key(|row| row.number("turn").map(|turn| turn as i64));
    }
    match dialogues.iter().find(|rows| rows.len() > MOST_TURNS) {
        Some(rows) => Err(Error::new(format!(
            "dialogue \"{}\" has more than the limit of {MOST_TURNS} turns",
            rows[0].text("dialogue")
        ))
        .help("check that the dialogue column tells the conversations apart")),
        None => Ok(dialogues),
    }
}
