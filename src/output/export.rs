//! Tables as CSV and JSON, unrounded.

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::escape;
use crate::error::{Error, Result};
use crate::table::{Table, Value, parquet};

pub fn write_csv(table: &Table, sink: impl Write) -> csv::Result<()> {
    let mut writer = csv::Writer::from_writer(sink);
    writer.write_record(table.fields().iter().map(|field| &*field.name))?;
    let mut text = String::new();
    for row in table.rows() {
        for value in row.values() {
            text.clear();
            let _ = write!(text, "{value}");
            writer.write_field(&*if matches!(value, Value::Text(_) | Value::List(_)) {
                escape::csv(&text)
            } else {
                text.as_str().into()
            })?;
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
    let written = std::fs::File::create(&path)
        .map_err(csv::Error::from)
        .and_then(|file| write_csv(table, file));
    written.map_err(|cause| Error::cannot("write the file", &path, cause))
}

pub fn csv_and_parquet(table: &Table, folder: &Path) -> Result<()> {
    csv_file(table, folder)
        .and_then(|()| parquet::write(table, &folder.join(format!("{}.parquet", table.name)), &[]))
}

/// An array with one object per row.
pub fn json(table: &Table) -> serde_json::Value {
    let cell = |value: Value<'_>| match value {
        Value::Missing => json!(null),
        Value::Text(text) => json!(text),
        Value::Number(number) => json!(number),
        Value::Integer(integer) => json!(integer),
        Value::Flag(flag) => json!(flag),
        Value::List(list) => json!(list),
    };
    let names = || table.fields().iter().map(|field| field.name.to_string());
    table
        .rows()
        .map(|row| {
            names()
                .zip(row.values().map(cell))
                .collect::<serde_json::Value>()
        })
        .collect()
}
