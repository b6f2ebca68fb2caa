//! Rankings as the duels that they imply.

use crate::base::error::{Error, Result};
use crate::base::gather::by;
use crate::base::messages::{QuestionFault, QuestionWarning};
use crate::base::warning::Warning;
use crate::settings::Settings;
use crate::study::Study;
use crate::study::schema::{DUELS, ORIGIN, RANKINGS};
use crate::table::{Builder, Cells, Field, Table, Value, record};

/// A ranking of 100 implies 4,950.
const MOST_DUELS: usize = 5_000_000;

record! {
    struct Placed<'a> {
        judge: &'a str,
        target: &'a str,
        place: f64,
        item: &'a str,
        pass: &'a str,
        condition: &'a str,
    }
}

pub fn as_duels(study: &Study, settings: &Settings) -> Result<Study> {
    let Some(table) = study.table(RANKINGS.name)? else {
        return Ok(study.with_tables([]));
    };
    let placed: Vec<Placed<'_>> = table.records()?;
    let rankings = rankings(table, &placed, &settings.parting_columns()?)?;
    let duels: usize = rankings
        .iter()
        .map(|rows| rows.len() * (rows.len() - 1) / 2)
        .sum();
    if duels > MOST_DUELS {
        return Err(Error::new(QuestionFault::TooManyImpliedDuels {
            duels,
            most: MOST_DUELS,
        }));
    }
    if duels == 0 {
        return Err(Error::new(QuestionFault::NothingRanked));
    }
    let mut implied = implied(table, &placed, &rankings)?;
    if let Some(shown) = study.table(DUELS.name)? {
        implied = shown.stacked_with(&implied)?;
    }
    let mut study = study.with_tables([implied]).without_table(RANKINGS.name);
    let rankings = rankings.len();
    study
        .about
        .warnings
        .push(Warning::new(QuestionWarning::RankingsAsDuels {
            rankings,
            duels,
        }));
    Ok(study)
}

/// The rows of each ranking, by target. Where one has a target twice, the columns of `--by` and `--where` may part it.
fn rankings(table: &Table, placed: &[Placed<'_>], parting: &[String]) -> Result<Vec<Vec<usize>>> {
    let columns = table.fields().iter().zip(table.columns());
    let parting: Vec<Cells<'_>> = columns
        .filter(|(field, _)| parting.contains(&field.name.to_string()))
        .map(|(_, cells)| cells)
        .collect();
    let repeated = |rows: &[usize]| {
        rows.windows(2)
            .find(|pair| placed[pair[0]].target == placed[pair[1]].target)
            .map(|pair| pair[0])
    };
    let mut rows: Vec<usize> = (0..placed.len()).collect();
    rows.sort_by_key(|&row| placed[row].target);
    let mut rankings = Vec::new();
    for rows in by(rows, |&row| {
        [
            placed[row].condition,
            placed[row].item,
            placed[row].judge,
            placed[row].pass,
        ]
    })
    .into_values()
    {
        if repeated(&rows).is_none() {
            rankings.push(rows);
        } else {
            rankings.extend(
                by(rows, |&row| {
                    Vec::from_iter(parting.iter().map(|cells| cells.get(row).to_string()))
                })
                .into_values(),
            );
        }
    }
    match rankings.iter().find_map(|rows| repeated(rows)) {
        Some(row) => Err(Error::new(QuestionFault::RankedTwice {
            judge: placed[row].judge.to_owned(),
            target: placed[row].target.to_owned(),
        })),
        None => Ok(rankings),
    }
}

/// A duel has its first contestant's origin, and the kept values that both its contestants have.
fn implied(table: &Table, placed: &[Placed<'_>], rankings: &[Vec<usize>]) -> Result<Table> {
    let further = table
        .fields()
        .iter()
        .zip(table.columns())
        .skip(RANKINGS.fields.len());
    let (fields, columns): (Vec<&Field>, Vec<Cells<'_>>) = further
        .filter(|(field, _)| DUELS.position(&field.name).is_none())
        .unzip();
    let fields: Vec<Field> = DUELS.fields.iter().chain(fields).cloned().collect();
    let mut duels = Builder::new(DUELS.name, DUELS.description, fields);
    for (rows, number) in rankings.iter().zip(1..) {
        let id = format!("ranking {number}");
        for (index, &first) in rows.iter().enumerate() {
            for &second in &rows[index + 1..] {
                let own = DUELS
                    .fields
                    .iter()
                    .map(|field| cell(&field.name, [&placed[first], &placed[second]], &id));
                let shared = columns.iter().enumerate().map(|(place, cells)| {
                    let is_shared = place < ORIGIN.len() || cells.get(first) == cells.get(second);
                    if is_shared {
                        cells.get(first)
                    } else {
                        Value::Missing
                    }
                });
                duels.push_values(own.chain(shared));
            }
        }
    }
    duels.finish()
}

fn cell<'a>(column: &str, [first, second]: [&Placed<'a>; 2], id: &'a str) -> Value<'a> {
    Value::from(match column {
        "judge" => first.judge,
        "first" => first.target,
        "second" => second.target,
        "winner" if first.place < second.place => "first",
        "winner" if first.place > second.place => "second",
        "winner" => "tie",
        "item" => first.item,
        "pass" => first.pass,
        "condition" => first.condition,
        "implied_by" => id,
        _ => "",
    })
}
