//! Stores as inputs. Their tables go through the same checks again, so that input flags and further files apply.

use super::builder::{Builder, Calls};
use super::calls::REQUEST_ID;
use super::calls::envelope::FAILED;
use super::files::{Sheet, SheetRow};
use super::sources::Opened;
use super::{ImportOptions, frames, layout};
use crate::base::error::{Error, Result};
use crate::base::messages::UNCODED;
use crate::study::problems::{Listed, Outcome};
use crate::study::schema::{RESPONSES, SCHEMAS, response_fields};
use crate::study::{About, Study};
use crate::table::{self, Table, Value, record};

/// Fills what `about` leaves open from what a store says about itself.
pub fn inherit(about: &mut About, store: &About) {
    about.title = about.title.take().or_else(|| store.title.clone());
    about.credit = about.credit.take().or_else(|| store.credit.clone());
    about.licence = about.licence.take().or_else(|| store.licence.clone());
    about.scale = about.scale.or(store.scale);
    about
        .other_columns
        .extend(store.other_columns.iter().cloned());
    about.simulated |= store.simulated;
    about.inputs.extend(store.inputs.iter().cloned());
    for (key, value) in &store.settings {
        about.settings.entry(key).or_insert_with(|| value.clone());
    }
}

/// The store's tables as sheets. Its replies are kept as they were read.
pub fn open(store: &Study, options: &ImportOptions, builder: &mut Builder) -> Result<Vec<Opened>> {
    if let Some(responses) = store.table(RESPONSES)? {
        keep_responses(responses, builder)?;
    }
    let options = ImportOptions {
        axes: options.axes.clone(),
        wanted: store.kept_columns(),
        scale: options.scale,
        ..ImportOptions::default()
    };
    let mut opened = Vec::new();
    for schema in SCHEMAS {
        let Some(table) = store.table(schema.name)? else {
            continue;
        };
        let sheet = sheet(table.clone())?;
        opened.push(Opened::Table {
            name: format!("{}.parquet", schema.name),
            layout: layout::detect(&sheet, schema.name, &options).map_err(Error::new)?,
            sheet,
            options: options.clone(),
        });
    }
    Ok(opened)
}

/// The store's trials that have no verdict. Its problems already say why.
pub fn keep_unread(store: &Study, builder: &mut Builder) -> Result<()> {
    for schema in SCHEMAS {
        let Some(table) = store.table(&schema.unread_name())? else {
            continue;
        };
        let names = schema.fields.iter().map(|field| &*field.name);
        let places: Vec<Option<usize>> = names
            .chain(builder.kept(schema).iter().map(String::as_str))
            .map(|name| table.fields().iter().position(|field| field.name == name))
            .collect();
        for (row, origin) in table.rows().zip(frames::origins(table.frame())?) {
            let cells: Vec<String> = places
                .iter()
                .map(|place| place.map_or(String::new(), |place| cell(row[place].clone())))
                .collect();
            builder.add_unread(
                schema,
                &Vec::from_iter(cells.iter().map(String::as_str)),
                &origin,
            );
        }
    }
    Ok(())
}

fn keep_responses(responses: &Table, builder: &mut Builder) -> Result<()> {
    record! { struct Call<'a> { id: &'a str, ending: &'a str } }
    // A store of format 1 has fewer columns.
    let places: Vec<Option<usize>> = response_fields()
        .iter()
        .map(|wanted| {
            responses
                .fields()
                .iter()
                .position(|field| field.name == wanted.name)
        })
        .collect();
    for row in responses.rows() {
        let values = places
            .iter()
            .map(|place| place.map_or(Value::Missing, |place| row[place].clone()));
        builder.responses.push_values(values);
    }
    for Call { id, ending } in responses.records()? {
        if ending != FAILED {
            builder.calls.answered.insert(id.to_owned());
        }
    }
    Ok(())
}

fn sheet(table: Table) -> Result<Sheet> {
    const BATCH: usize = 4096;
    let header = table
        .fields()
        .iter()
        .map(|field| field.name.to_string())
        .collect();
    let starts = (0..table.len()).step_by(BATCH);
    let rows =
        starts.flat_map(move |start| sheet_rows(&table, start..table.len().min(start + BATCH)));
    Sheet::new(header, Box::new(rows.map(Ok)))
}

fn sheet_rows(table: &Table, rows: std::ops::Range<usize>) -> Vec<SheetRow> {
    let columns = table.columns();
    let mut sheet_rows = Vec::new();
    for row in rows {
        let cells = columns.iter().map(|cells| cell(cells.get(row)));
        sheet_rows.push(SheetRow::new(row + 1, cells.collect()));
    }
    sheet_rows
}

fn cell(value: Value<'_>) -> String {
    match value {
        Value::List(list) => serde_json::json!(list).to_string(),
        other => other.to_string(),
    }
}

/// The stores' problems that still stand, and then the new ones.
pub fn with_earlier_problems(stores: &[Study], calls: &Calls, new: Table) -> Result<Table> {
    let mut earlier = table::Builder::of::<Listed<'_>>();
    for store in stores {
        for mut problem in store.problems.records::<Listed<'_>>()? {
            if problem.code.is_empty() {
                problem.code = UNCODED;
            }
            if !is_superseded(&problem, calls) {
                earlier.push(problem);
            }
        }
    }
    if earlier.is_empty() {
        return Ok(new);
    }
    earlier.finish()?.append(&new)
}

/// Whether it awaits a call that has since been answered, or has been listed anew.
///
/// The column tells such a problem, because a store of format 1 has no codes.
fn is_superseded(problem: &Listed<'_>, calls: &Calls) -> bool {
    let id = problem.value;
    let is_awaited =
        problem.outcome == Outcome::Missing && problem.column == REQUEST_ID && !id.is_empty();
    is_awaited && (calls.answered.contains(id) || calls.requested.contains(id))
}
