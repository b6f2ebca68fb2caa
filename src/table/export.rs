//! Tables as CSV and JSON, unrounded.

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::{Table, Value, parquet};
use crate::base::error::{Error, Result};
use crate::base::escape;

fn write_csv(table: &Table, sink: impl Write) -> csv::Result<()> {
    let mut writer = csv::Writer::from_writer(sink);
    writer.write_record(table.fields().iter().map(|field| &*field.name))?;
    let columns = table.columns();
    let mut text = String::new();
    for row in 0..table.len() {
        for value in columns.iter().map(|cells| cells.get(row)) {
            text.clear();
            // Writing to memory cannot fail.
            let _ = write!(text, "{value}");
            match value {
                Value::Text(_) | Value::List(_) => writer.write_field(&*escape::csv(&text))?,
                _ => writer.write_field(&text)?,
            }
        }
        writer.write_record(None::<&str>)?;
    }
    Ok(writer.flush()?)
}

pub fn csv_text(table: &Table) -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = write_csv(table, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn csv_file(table: &Table, folder: &Path) -> Result<()> {
    let path = folder.join(format!("{}.csv", table.name));
    let file = std::fs::File::create(&path).map_err(csv::Error::from);
    file.and_then(|file| write_csv(table, file))
        .map_err(|cause| Error::cannot("write the file", &path, cause))
}

pub fn csv_and_parquet(table: &Table, folder: &Path) -> Result<()> {
    csv_file(table, folder)?;
    parquet::write(table, &folder.join(format!("{}.parquet", table.name)), &[])
}

/// An array with one object per row.
pub fn json(table: &Table) -> serde_json::Value {
    let names = || table.fields().iter().map(|field| field.name.to_string());
    table
        .rows()
        .map(|row| {
            names()
                .zip(row.into_iter().map(json_value))
                .collect::<serde_json::Value>()
        })
        .collect()
}

fn json_value(value: Value<'_>) -> serde_json::Value {
    match value {
        Value::Missing => json!(null),
        Value::Text(text) => json!(text),
        Value::Number(number) => json!(number),
        Value::Integer(integer) => json!(integer),
        Value::Flag(flag) => json!(flag),
        Value::List(list) => json!(list),
    }
}
