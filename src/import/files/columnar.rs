//! Parquet and Arrow IPC files from any program.

use std::fmt::Write;
use std::io::Cursor;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, RecordBatchReader};
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use arrow::ipc::reader::{FileReader, StreamReader};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use bytes::Bytes;
use csv::StringRecord;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;

use super::sheet::{Sheet, SheetRow};
use crate::base::error::{Error, Result};
use crate::import::limits;
use crate::table::parquet::guarded;

fn damaged(format: &str, cause: &str) -> Error {
    Error::new(format!("this {format} file is cut off or damaged: {cause}"))
        .help("download or export it again")
}

pub fn parquet(bytes: Bytes) -> Result<Sheet> {
    let allowance = limits::unpacked_bytes(bytes.len()).max(crate::base::text_file::FILE_BYTES / 4);
    let builder = guarded(|| Ok(ParquetRecordBatchReaderBuilder::try_new(bytes)?))
        .map_err(|cause| damaged("Parquet", &cause))?;
    if builder
        .metadata()
        .row_groups()
        .iter()
        .any(|group| group.total_byte_size() as u64 > allowance)
    {
        return Err(limits::too_large("an unpacked row group", allowance)
            .help("write the file with smaller row groups"));
    }
    let mut chunks = builder
        .metadata()
        .row_groups()
        .iter()
        .flat_map(|group| group.columns());
    if chunks.any(|chunk| {
        matches!(
            chunk.compression(),
            Compression::BROTLI(_) | Compression::LZO
        )
    }) {
        return Err(Error::new("this Parquet file is packed with Brotli or LZO")
            .help("write it with snappy, zstd, gzip or lz4"));
    }
    sheet(
        "Parquet",
        guarded(|| Ok(Box::new(builder.build()?) as Box<dyn RecordBatchReader>)),
    )
}

pub fn arrow(bytes: Bytes) -> Result<Sheet> {
    let reader = guarded(|| {
        Ok(match bytes.starts_with(b"ARROW1") {
            true => Box::new(FileReader::try_new(Cursor::new(bytes), None)?)
                as Box<dyn RecordBatchReader>,
            false => Box::new(StreamReader::try_new(Cursor::new(bytes), None)?),
        })
    });
    sheet("Arrow", reader)
}

fn sheet(
    format: &'static str,
    reader: Result<Box<dyn RecordBatchReader>, String>,
) -> Result<Sheet> {
    let mut reader = reader.map_err(|cause| damaged(format, &cause))?;
    let header = reader
        .schema()
        .fields()
        .iter()
        .map(|field| field.name().clone())
        .collect();
    let batches = std::iter::from_fn(move || {
        guarded(|| Ok(reader.next().map(|batch| cells(&batch?)).transpose()?))
            .map_err(|cause| damaged(format, &cause))
            .transpose()
    });
    let records = batches.flat_map(|batch| match batch {
        Ok(records) => records.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    });
    Sheet::new(
        header,
        Box::new(
            records
                .zip(1..)
                .map(|(cells, row)| Ok(SheetRow::new(row, cells?))),
        ),
    )
}

/// Numbers print with every digit, so reading them back gives the same value. Lists print as JSON.
fn cells(batch: &RecordBatch) -> Result<Vec<StringRecord>, ArrowError> {
    let options = FormatOptions::default();
    let mut records = vec![StringRecord::with_capacity(64, batch.num_columns()); batch.num_rows()];
    let mut text = String::new();
    for column in batch.columns() {
        let formatter = ArrayFormatter::try_new(column, &options).ok();
        for (row, record) in records.iter_mut().enumerate() {
            text.clear();
            match (list_at(column, row), &formatter) {
                (Some(list), _) => {
                    let formatter = ArrayFormatter::try_new(&list, &options)?;
                    let items: serde_json::Value = (0..list.len())
                        .map(|item| formatter.value(item).to_string())
                        .collect();
                    let _ = write!(text, "{items}");
                }
                (None, Some(formatter)) => formatter.value(row).write(&mut text)?,
                // A type with no text form, such as a time in a named zone, is no column of ours.
                (None, None) => {}
            }
            record.push_field(&text);
        }
    }
    Ok(records)
}

fn list_at(column: &ArrayRef, row: usize) -> Option<ArrayRef> {
    match column.data_type() {
        DataType::List(_) if column.is_valid(row) => Some(column.as_list::<i32>().value(row)),
        DataType::LargeList(_) if column.is_valid(row) => Some(column.as_list::<i64>().value(row)),
        DataType::FixedSizeList(..) if column.is_valid(row) => {
            Some(column.as_fixed_size_list().value(row))
        }
        _ => None,
    }
}
