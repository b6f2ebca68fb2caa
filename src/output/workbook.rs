//! `tables.xlsx`: a sheet per table. Text is written as text, so no cell can become a formula.

use std::path::Path;

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::base::error::{Error, Result};
use crate::results::words::SIMULATED;
use crate::results::{Results, Run};
use crate::table::Table;
use crate::table::{Kind, Value};

const MOST_ROWS: usize = 200_000;
const MOST_CHARACTERS: usize = 32_000;

pub fn write(results: &Results, estimates: &Table, path: &Path) -> Result<()> {
    let tables: Vec<&Table> = [estimates]
        .into_iter()
        .chain(&results.tables)
        .chain([&results.problems])
        .collect();
    save(&results.run, &tables, path)
        .map_err(|cause| Error::cannot("write the workbook", path, cause))
}

fn save(run: &Run, tables: &[&Table], path: &Path) -> Result<(), XlsxError> {
    let mut workbook = Workbook::new();
    // A fixed date keeps the file the same from run to run.
    workbook.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
    );
    let heading = [
        ("study", run.title.as_deref()),
        ("note", run.simulated.then_some(SIMULATED)),
        ("data", run.credit.as_deref()),
        ("command", Some(&run.command)),
    ];
    let heading = heading
        .into_iter()
        .filter_map(|(name, text)| Some((name, text?.to_owned())));
    let contents = tables
        .iter()
        .map(|table| (table.name.as_str(), described(table)));
    let about = workbook
        .add_worksheet()
        .set_name("about")?
        .set_column_width(0, 26)?;
    for ((name, text), row) in heading.chain(contents).zip(0..) {
        about
            .write_string(row, 0, name)?
            .write_string(row, 1, shortened(&text))?;
    }
    for table in tables {
        sheet(workbook.add_worksheet(), table)?;
    }
    workbook.save(path)
}

fn described(table: &Table) -> String {
    if table.len() > MOST_ROWS {
        format!(
            "{} (the first {MOST_ROWS} rows; the CSV file has all)",
            table.description
        )
    } else {
        table.description.clone()
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_CHARACTERS)]
}

fn sheet(sheet: &mut Worksheet, table: &Table) -> Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    sheet.set_name(&table.name)?.set_freeze_panes(1, 0)?;
    for (field, column) in table.fields().iter().zip(0..) {
        let width = (field.name.len() + 2).max(if matches!(field.kind, Kind::Text | Kind::List) {
            22
        } else {
            12
        });
        sheet
            .write_string_with_format(0, column, &*field.name, &bold)?
            .set_column_width(column, width as f64)?;
    }
    for (values, row) in table.rows().take(MOST_ROWS).zip(1..) {
        for (value, column) in values.into_iter().zip(0..) {
            match (&value, value.number()) {
                (Value::Missing, _) => continue,
                (_, Some(number)) => sheet.write_number(row, column, number)?,
                (Value::Flag(flag), _) => sheet.write_boolean(row, column, *flag)?,
                _ => sheet.write_string(row, column, shortened(&value.to_string()))?,
            };
        }
    }
    Ok(())
}
