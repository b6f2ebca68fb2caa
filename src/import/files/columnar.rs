//! Parquet and Arrow IPC files from any program.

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
use crate::base::messages::ImportFault;
use crate::base::text_file::FILE_BYTES;
use crate::import::limits;
use crate::table::parquet::guarded;

type Batches = Box<dyn RecordBatchReader>;

fn damaged(format: &'static str, cause: String) -> Error {
    Error::new(ImportFault::DamagedColumnarFile { format, cause })
}

pub fn parquet(bytes: Bytes) -> Result<Sheet> {
    let allowance = limits::unpacked_bytes(bytes.len()).max(FILE_BYTES / 4);
    let builder = guarded(|| Ok(ParquetRecordBatchReaderBuilder::try_new(bytes)?))
        .map_err(|cause| damaged("Parquet", cause))?;
    let groups = builder.metadata().row_groups();
    if groups
        .iter()
        .any(|group| group.total_byte_size() as u64 > allowance)
    {
        let mebibytes = limits::mebibytes(allowance);
        return Err(Error::new(ImportFault::RowGroupTooLarge { mebibytes }));
    }
    for chunk in groups.iter().flat_map(|group| group.columns()) {
        if let Compression::BROTLI(_) | Compression::LZO = chunk.compression() {
            return Err(Error::new(ImportFault::UnsupportedCompression));
        }
    }
    let reader = guarded(|| Ok(builder.build()?)).map_err(|cause| damaged("Parquet", cause))?;
    sheet("Parquet", Box::new(reader))
}

pub fn arrow(bytes: Bytes) -> Result<Sheet> {
    let reader = guarded(|| Ok(arrow_batches(bytes)?)).map_err(|cause| damaged("Arrow", cause))?;
    sheet("Arrow", reader)
}

fn arrow_batches(bytes: Bytes) -> Result<Batches, ArrowError> {
    if bytes.starts_with(b"ARROW1") {
        Ok(Box::new(FileReader::try_new(Cursor::new(bytes), None)?))
    } else {
        Ok(Box::new(StreamReader::try_new(Cursor::new(bytes), None)?))
    }
}

fn sheet(format: &'static str, mut reader: Batches) -> Result<Sheet> {
    let header = reader
        .schema()
        .fields()
        .iter()
        .map(|field| field.name().clone())
        .collect();
    let batches = std::iter::from_fn(move || next_batch(format, &mut reader).transpose());
    let records = batches.flat_map(|batch| match batch {
        Ok(records) => records.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    });
    let rows = records
        .zip(1..)
        .map(|(cells, row)| Ok(SheetRow::new(row, cells?)));
    Sheet::new(header, Box::new(rows))
}

fn next_batch(format: &'static str, reader: &mut Batches) -> Result<Option<Vec<StringRecord>>> {
    guarded(|| Ok(reader.next().map(|batch| cells(&batch?)).transpose()?))
        .map_err(|cause| damaged(format, cause))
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
                    text = items.to_string();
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
