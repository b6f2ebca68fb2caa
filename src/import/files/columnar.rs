//! Parquet and Arrow IPC files from any program.

use std::io::Cursor;
use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow::datatypes::{DataType, Schema};
use arrow::error::ArrowError;
use arrow::ipc::reader::{FileReader, StreamReader};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::reader::ChunkReader;
use serde_json::{Map, Value};

use super::block::{self, Block};
use super::sheet::Sheet;
use super::{Content, Record, arrays};
use crate::base::error::{Error, Result};
use crate::base::messages::ImportFault;
use crate::base::text_file::FILE_BYTES;
use crate::import::limits;
use crate::table::parquet::guarded;

const BLOCK_BYTES: usize = 16 << 20;

type Batches = Box<dyn RecordBatchReader>;

fn damaged(format: &'static str, cause: String) -> Error {
    Error::new(ImportFault::DamagedColumnarFile { format, cause })
}

/// `share` gives another handle on the file.
pub fn parquet<F: ChunkReader + 'static>(
    file: F,
    share: fn(&F) -> std::io::Result<F>,
) -> Result<Content> {
    let size = file.len() as usize;
    let allowance = limits::unpacked_bytes(size).max(FILE_BYTES / 4);
    let footer = guarded(|| Ok(read_footer(&file)?)).map_err(|cause| damaged("Parquet", cause))?;
    let groups = footer.metadata().row_groups();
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
    let row_bytes = groups
        .iter()
        .map(|group| group.total_byte_size() / group.num_rows().max(1))
        .max();
    let row_bytes = row_bytes.unwrap_or(0).max(0) as usize + 4 * footer.schema().fields().len();
    let rows = footer.metadata().file_metadata().num_rows().max(0) as usize;
    let batch_size = (BLOCK_BYTES / row_bytes.max(1)).clamp(64, block::MOST_ROWS);
    let (groups, footer) = (0..groups.len(), with_coded_texts(footer));
    let schema = Arc::clone(footer.schema());
    // A batch that spanned two row groups, each with its own dictionary, would get a copy of its text for every row.
    let readers = groups.map(move |group| -> Result<_, ArrowError> {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(share(&file)?, footer.clone());
        Ok(builder
            .with_row_groups(vec![group])
            .with_batch_size(batch_size)
            .build()?)
    });
    let batches = readers.flat_map(|reader| -> Box<dyn Iterator<Item = _>> {
        match reader {
            Ok(reader) => Box::new(reader),
            Err(cause) => Box::new(std::iter::once(Err(cause))),
        }
    });
    content(
        "Parquet",
        Box::new(RecordBatchIterator::new(batches, schema)),
        size,
        rows,
    )
}

/// Only the Arrow schema in the footer names a time's zone, but R's nanoparquet writes one that arrow cannot read.
fn read_footer(file: &impl ChunkReader) -> Result<ArrowReaderMetadata, ParquetError> {
    let parquet_only = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    ArrowReaderMetadata::load(file, ArrowReaderOptions::new())
        .or_else(|_| ArrowReaderMetadata::load(file, parquet_only))
}

/// Parquet holds a repeated text once, and it can be read that way.
fn with_coded_texts(footer: ArrowReaderMetadata) -> ArrowReaderMetadata {
    let fields = footer
        .schema()
        .fields()
        .iter()
        .map(|field| match field.data_type() {
            DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => (**field)
                .clone()
                .with_data_type(arrays::coded_type(DataType::LargeUtf8)),
            _ => (**field).clone(),
        });
    let options =
        ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(Vec::from_iter(fields))));
    ArrowReaderMetadata::try_new(Arc::clone(footer.metadata()), options).unwrap_or(footer)
}

pub fn arrow(bytes: Bytes) -> Result<Content> {
    let size = bytes.len();
    let reader = guarded(|| Ok(arrow_batches(bytes)?)).map_err(|cause| damaged("Arrow", cause))?;
    content("Arrow", reader, size, 0)
}

fn arrow_batches(bytes: Bytes) -> Result<Batches, ArrowError> {
    if bytes.starts_with(b"ARROW1") {
        Ok(Box::new(FileReader::try_new(Cursor::new(bytes), None)?))
    } else {
        Ok(Box::new(StreamReader::try_new(Cursor::new(bytes), None)?))
    }
}

/// `size` is the file's, and `rows` what its footer says, if it has one.
fn content(format: &'static str, reader: Batches, size: usize, rows: usize) -> Result<Content> {
    let schema = reader.schema();
    let mut reader = Reader {
        format,
        batches: reader,
        rest: None,
        size,
        unpacked: 0,
        rows: 0,
    };
    if !schema
        .fields()
        .iter()
        .any(|field| arrays::is_nested(field.data_type()))
    {
        let header = schema
            .fields()
            .iter()
            .map(|field| field.name().clone())
            .collect();
        let blocks = std::iter::from_fn(move || reader.next_block().transpose());
        let mut sheet = Sheet::of_blocks(header, Box::new(blocks))?;
        sheet.expected_rows = rows.max(sheet.expected_rows);
        return Ok(Content::Sheet(sheet));
    }
    let mut records = Vec::new();
    while let Some(objects) = reader.next(objects)? {
        for object in objects {
            records.push(Record::new(records.len() + 1, None, &object.into()));
        }
    }
    if records.is_empty() {
        return Err(Error::new(ImportFault::HeaderOnly));
    }
    Ok(Content::Nested(records))
}

struct Reader {
    format: &'static str,
    batches: Batches,
    /// What is left of a batch that was too large for one block.
    rest: Option<RecordBatch>,
    size: usize,
    /// The bytes of long texts so far, counting each as often as it is used.
    unpacked: u64,
    rows: usize,
}

impl Reader {
    fn next<T>(&mut self, convert: fn(&RecordBatch) -> Result<T, ArrowError>) -> Result<Option<T>> {
        let format = self.format;
        let batch = guarded(|| {
            Ok(self
                .rest
                .take()
                .map(Ok)
                .or_else(|| self.batches.next())
                .transpose()?)
        });
        let Some(mut batch) = batch.map_err(|cause| damaged(format, cause))? else {
            return Ok(None);
        };
        if let Some(more @ 1..) = batch.num_rows().checked_sub(block::MOST_ROWS) {
            self.rest = Some(batch.slice(block::MOST_ROWS, more));
            batch = batch.slice(0, block::MOST_ROWS);
        }
        self.unpacked += batch
            .columns()
            .iter()
            .map(arrays::long_text_bytes)
            .sum::<u64>();
        let allowance = limits::unpacked_bytes(self.size);
        if self.unpacked > allowance {
            let mebibytes = limits::mebibytes(allowance);
            return Err(Error::new(ImportFault::UnpackedTooLarge { mebibytes }));
        }
        self.rows += batch.num_rows();
        guarded(|| Ok(Some(convert(&batch)?))).map_err(|cause| damaged(format, cause))
    }

    fn next_block(&mut self) -> Result<Option<Block>> {
        let first = self.rows + 1;
        let columns = self.next(|batch| batch.columns().iter().map(arrays::coded).collect())?;
        Ok(columns.map(|columns| Block {
            columns,
            lines: (first..=self.rows).collect(),
            ..Block::default()
        }))
    }
}

/// Flat columns are text, so that a recipe sees them as it does in a file without nested ones.
fn objects(batch: &RecordBatch) -> Result<Vec<Map<String, Value>>, ArrowError> {
    let mut objects = vec![Map::new(); batch.num_rows()];
    for (field, column) in batch.schema().fields().iter().zip(batch.columns()) {
        let values = if arrays::is_nested(field.data_type()) {
            arrays::values(column)?
        } else {
            arrays::texts(column)?
                .into_iter()
                .map(Value::String)
                .collect()
        };
        for (object, value) in objects.iter_mut().zip(values) {
            if !value.is_null() {
                object.insert(field.name().clone(), value);
            }
        }
    }
    Ok(objects)
}
