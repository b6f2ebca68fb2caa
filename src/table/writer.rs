//! Writes a table as Parquet, a row group at a time, each encoded on a thread of its own.

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use arrow::datatypes::{Field as ArrowField, Schema};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriterOptions,
    compute_leaves,
};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::parquet::{DESCRIPTIONS_KEY, FORMAT_VERSION, ROWS_PER_GROUP, VERSION_KEY};
use super::{Field, Table, bridge};
use crate::base::error::{Error, Result};

const ROWS_PER_BATCH: usize = 1 << 13;

type Encoded = Result<Vec<ArrowColumnChunk>, ParquetError>;

pub fn write(table: &Table, path: &Path, metadata: &[(&str, String)]) -> Result<()> {
    let mut writer = Writer::new(table, path, metadata)?;
    let mut starts = (0..table.len()).step_by(ROWS_PER_GROUP);
    let last = starts.next_back().unwrap_or(0);
    for start in starts {
        writer.push(table.slice(start, ROWS_PER_GROUP))?;
    }
    writer.close(&table.slice(last, ROWS_PER_GROUP))
}

pub struct Writer {
    path: PathBuf,
    file: SerializedFileWriter<File>,
    factory: ArrowRowGroupWriterFactory,
    /// The row groups that are not yet in the file, in order.
    pending: VecDeque<JoinHandle<Encoded>>,
}

fn failed(path: &Path) -> impl Fn(ParquetError) -> Error {
    move |cause| Error::cannot("write the table", path, cause)
}

fn written(field: &Field) -> ArrowField {
    ArrowField::new(&*field.name, bridge::written_type(field.kind), true)
}

fn encode(rows: &Table, writers: Vec<ArrowColumnWriter>) -> Encoded {
    let mut chunks = Vec::new();
    for ((field, cells), mut writer) in rows.fields.iter().zip(rows.columns()).zip(writers) {
        for start in (0..rows.len()).step_by(ROWS_PER_BATCH) {
            let array = bridge::to_arrow(
                cells,
                field.kind,
                start..rows.len().min(start + ROWS_PER_BATCH),
            );
            for leaf in compute_leaves(&written(field), &array)? {
                writer.write(&leaf)?;
            }
        }
        chunks.push(writer.close()?);
    }
    Ok(chunks)
}

impl Writer {
    /// For rows with the columns of `like`.
    pub fn new(like: &Table, path: &Path, metadata: &[(&str, String)]) -> Result<Self> {
        let schema = Arc::new(Schema::new(Vec::from_iter(like.fields.iter().map(written))));
        let file =
            File::create(path).map_err(|cause| Error::cannot("write the table", path, cause))?;
        let writer = ArrowWriter::try_new_with_options(file, schema, options(like, metadata));
        let (file, factory) = writer
            .and_then(ArrowWriter::into_serialized_writer)
            .map_err(failed(path))?;
        Ok(Self {
            path: path.to_owned(),
            file,
            factory,
            pending: VecDeque::new(),
        })
    }

    fn column_writers(&self) -> Result<Vec<ArrowColumnWriter>> {
        let group = self.file.flushed_row_groups().len() + self.pending.len();
        self.factory
            .create_column_writers(group)
            .map_err(failed(&self.path))
    }

    /// Adds a row group. It waits only if every thread is busy.
    pub fn push(&mut self, rows: Table) -> Result<()> {
        let writers = self.column_writers()?;
        self.pending
            .push_back(std::thread::spawn(move || encode(&rows, writers)));
        let threads = rayon::current_num_threads();
        self.flush(if threads > 1 { threads } else { 0 })
    }

    fn flush(&mut self, most_pending: usize) -> Result<()> {
        while self.pending.len() > most_pending
            && let Some(thread) = self.pending.pop_front()
        {
            let encoded = thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            append(&mut self.file, encoded).map_err(failed(&self.path))?;
        }
        Ok(())
    }

    /// Adds the last row group, which may be empty, and ends the file.
    pub fn close(mut self, rows: &Table) -> Result<()> {
        let last = encode(rows, self.column_writers()?);
        self.flush(0)?;
        if !rows.is_empty() {
            append(&mut self.file, last).map_err(failed(&self.path))?;
        }
        self.file.close().map(drop).map_err(failed(&self.path))
    }
}

fn append(file: &mut SerializedFileWriter<File>, encoded: Encoded) -> Result<(), ParquetError> {
    let mut group = file.next_row_group()?;
    for chunk in encoded? {
        chunk.append_to_row_group(&mut group)?;
    }
    group.close().map(drop)
}

fn options(table: &Table, metadata: &[(&str, String)]) -> ArrowWriterOptions {
    let mut descriptions = vec![table.description.as_str()];
    descriptions.extend(table.fields.iter().map(|field| &*field.description));
    let own = [
        (VERSION_KEY, FORMAT_VERSION.to_string()),
        (
            DESCRIPTIONS_KEY,
            serde_json::json!(descriptions).to_string(),
        ),
    ];
    let pairs = own
        .iter()
        .chain(metadata)
        .map(|(key, value)| KeyValue::new((*key).to_owned(), value.clone()));
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        // Lines rise by one, so their differences take almost no room.
        .set_column_encoding("source_line".into(), Encoding::DELTA_BINARY_PACKED)
        .set_column_dictionary_enabled("source_line".into(), false)
        .set_key_value_metadata(Some(pairs.collect()))
        .build();
    // Without Arrow's own schema, readers show the file's metadata as the schema's.
    ArrowWriterOptions::new()
        .with_properties(properties)
        .with_skip_arrow_metadata(true)
}
