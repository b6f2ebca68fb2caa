//! Tables to and from Parquet files of plain types, which open in pandas, polars, R and DuckDB alike.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Float64Array, Int64Array, ListBuilder, RecordBatch,
    StringArray, StringBuilder,
};
use arrow::datatypes::{DataType, Field as ArrowField, Float64Type, Int32Type, Int64Type, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use super::{Column, Field, Kind, NO_TEXT, Table, Texts, Value};
use crate::error::{Error, Result};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const VERSION_KEY: &str = "mirrortest.format_version";
const DESCRIPTIONS_KEY: &str = "mirrortest.descriptions";
/// The version of the layout of stores and results folders.
pub const FORMAT_VERSION: u32 = 1;
const ROWS_PER_GROUP: usize = 1 << 18;
const ROWS_PER_BATCH: usize = 1 << 13;

fn data_type(kind: Kind) -> DataType {
    match kind {
        Kind::Text => DataType::Utf8,
        Kind::Number => DataType::Float64,
        Kind::Integer => DataType::Int64,
        Kind::Flag => DataType::Boolean,
        Kind::List => DataType::new_list(DataType::Utf8, true),
    }
}

fn to_array(column: &Column, rows: Range<usize>) -> ArrayRef {
    let values = rows.clone().map(|row| column.get(row));
    match column {
        Column::Text(texts) => Arc::new(
            rows.map(|row| Some(texts.get(row)).filter(|text| !text.is_empty()))
                .collect::<StringArray>(),
        ),
        Column::Number(_) => Arc::new(values.map(|value| value.number()).collect::<Float64Array>()),
        Column::Integer(_) => {
            let integer = |value: Value<'_>| {
                if let Value::Integer(integer) = value {
                    Some(integer)
                } else {
                    None
                }
            };
            Arc::new(values.map(integer).collect::<Int64Array>())
        }
        Column::Flag(flags) => Arc::new(
            rows.map(|row| flags.get(row).copied().flatten())
                .collect::<BooleanArray>(),
        ),
        Column::List(lists) => {
            let mut builder = ListBuilder::new(StringBuilder::new());
            for row in rows {
                builder.append_option(
                    lists
                        .get(row)
                        .filter(|list| !list.is_empty())
                        .map(|list| list.iter().map(Some)),
                );
            }
            Arc::new(builder.finish())
        }
    }
}

pub fn write(table: &Table, path: &Path, metadata: &[(&str, String)]) -> Result<()> {
    let attempt = || -> Fallible<()> {
        let descriptions: Vec<&str> = [table.description.as_str()]
            .into_iter()
            .chain(table.fields.iter().map(|field| &*field.description))
            .collect();
        let own = [
            (VERSION_KEY, FORMAT_VERSION.to_string()),
            (DESCRIPTIONS_KEY, serde_json::to_string(&descriptions)?),
        ];
        let pairs = own
            .iter()
            .chain(metadata)
            .map(|(key, value)| KeyValue::new((*key).to_owned(), value.clone()));
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(ROWS_PER_GROUP))
            .set_key_value_metadata(Some(pairs.collect()))
            .build();
        let fields = table
            .fields
            .iter()
            .map(|field| ArrowField::new(&*field.name, data_type(field.kind), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let options = parquet::arrow::arrow_writer::ArrowWriterOptions::new()
            .with_properties(properties)
            // Without Arrow's own schema, readers show the file's metadata as the schema's.
            .with_skip_arrow_metadata(true);
        let mut writer =
            ArrowWriter::try_new_with_options(File::create(path)?, Arc::clone(&schema), options)?;
        for start in (0..table.length).step_by(ROWS_PER_BATCH) {
            let rows = start..table.length.min(start + ROWS_PER_BATCH);
            let arrays = table
                .columns
                .iter()
                .map(|column| to_array(column, rows.clone()))
                .collect();
            writer.write(&RecordBatch::try_new(Arc::clone(&schema), arrays)?)?;
        }
        writer.close()?;
        Ok(())
    };
    attempt().map_err(|cause| Error::cannot("write the table", path, cause))
}

/// Runs a decoder that is known to panic on some damaged files.
pub fn guarded<T>(decode: impl FnOnce() -> Fallible<T>) -> Result<T, String> {
    DECODING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(false);
    outcome.map_or_else(
        |_| Err("the file is damaged".to_owned()),
        |result| result.map_err(|cause| cause.to_string()),
    )
}

thread_local! {
    /// Tells the panic hook that a panic on this thread will be reported as an error.
    pub static DECODING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// A Parquet file that `write` wrote, to be read whole or a row group at a time.
#[derive(Debug, Clone)]
pub struct StoredTable {
    path: PathBuf,
    reader: ArrowReaderMetadata,
    empty: Table,
    pub metadata: HashMap<String, String>,
}

impl StoredTable {
    /// `None` for a Parquet file that some other program wrote.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let stored = guarded(|| Self::read_footer(path))
            .map_err(|cause| Error::cannot("read the table", path, cause))?;
        match stored.as_ref().map(|stored| &stored.metadata[VERSION_KEY]) {
            Some(version) if *version != FORMAT_VERSION.to_string() => Err(Error::new(format!(
                "format version {version} is newer than this mirrortest reads ({FORMAT_VERSION})"
            ))
            .at(path.display())
            .help("install the latest mirrortest")),
            _ => Ok(stored),
        }
    }

    fn read_footer(path: &Path) -> Fallible<Option<Self>> {
        let plain = ArrowReaderMetadata::load(&File::open(path)?, ArrowReaderOptions::new())?;
        let pairs = plain
            .metadata()
            .file_metadata()
            .key_value_metadata()
            .into_iter()
            .flatten();
        let metadata: HashMap<String, String> = pairs
            .map(|pair| (pair.key.clone(), pair.value.clone().unwrap_or_default()))
            .collect();
        if !metadata.contains_key(VERSION_KEY) {
            return Ok(None);
        }
        let descriptions = metadata
            .get(DESCRIPTIONS_KEY)
            .and_then(|json| serde_json::from_str::<Vec<String>>(json).ok());
        let mut descriptions = descriptions.unwrap_or_default().into_iter();
        let description = descriptions.next().unwrap_or_default();
        let (mut fields, mut coded) = (Vec::new(), Vec::new());
        for field in plain.schema().fields() {
            let kind = match field.data_type() {
                DataType::Utf8 => Kind::Text,
                DataType::Float64 => Kind::Number,
                DataType::Int64 => Kind::Integer,
                DataType::Boolean => Kind::Flag,
                DataType::List(item) if *item.data_type() == DataType::Utf8 => Kind::List,
                other => {
                    return Err(
                        format!("column {} has the unexpected type {other}", field.name()).into(),
                    );
                }
            };
            let description = descriptions.next().unwrap_or_default().into();
            fields.push(Field {
                name: field.name().clone().into(),
                kind,
                description,
            });
            // Reading text as a dictionary skips copying each name once per row.
            let dictionary =
                DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
            coded.push(if kind == Kind::Text {
                (**field).clone().with_data_type(dictionary)
            } else {
                (**field).clone()
            });
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(coded)));
        let reader = ArrowReaderMetadata::try_new(Arc::clone(plain.metadata()), options)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Some(Self {
            path: path.to_owned(),
            reader,
            empty: Table::new(&name, &description, fields),
            metadata,
        }))
    }

    pub fn len(&self) -> usize {
        self.reader.metadata().file_metadata().num_rows() as usize
    }

    pub fn row_groups(&self) -> usize {
        self.reader.metadata().num_row_groups()
    }

    pub fn read(&self) -> Result<Table> {
        let mut groups = (0..self.row_groups()).map(|group| self.read_group(group, None));
        let mut table = groups.next().unwrap_or_else(|| Ok(self.empty.clone()))?;
        for group in groups {
            table.append(&group?);
        }
        Ok(table)
    }

    /// Columns that are not `wanted` come back empty.
    pub fn read_group(&self, group: usize, wanted: Option<&[&str]>) -> Result<Table> {
        let attempt = || -> Fallible<Table> {
            let layout = self.reader.metadata().row_group(group);
            let mut table = self.empty.clone();
            table.length = usize::try_from(layout.num_rows())?;
            let is_needed = |&position: &usize| {
                let nulls = layout
                    .column(position)
                    .statistics()
                    .and_then(|statistics| statistics.null_count_opt());
                let is_empty =
                    table.fields[position].kind != Kind::List && nulls == Some(table.length as u64);
                !is_empty
                    && wanted.is_none_or(|wanted| wanted.contains(&&*table.fields[position].name))
            };
            let needed: Vec<usize> = (0..table.fields.len()).filter(is_needed).collect();
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                File::open(&self.path)?,
                self.reader.clone(),
            );
            let mask = ProjectionMask::roots(builder.parquet_schema(), needed.iter().copied());
            let batches = builder
                .with_projection(mask)
                .with_row_groups(vec![group])
                .with_batch_size(table.length.max(1));
            if let Some(batch) = batches.build()?.next().transpose()? {
                for (&position, array) in needed.iter().zip(batch.columns()) {
                    table.columns[position] = from_array(array, table.fields[position].kind);
                }
            }
            Ok(table)
        };
        guarded(attempt).map_err(|cause| Error::cannot("read the table", &self.path, cause))
    }
}

fn from_array(array: &ArrayRef, kind: Kind) -> Column {
    match kind {
        Kind::Text => {
            let dictionary = array.as_dictionary::<Int32Type>();
            let mut texts = Texts::default();
            let values = dictionary.values().as_string::<i32>();
            let codes: Vec<u32> = values
                .iter()
                .map(|text| texts.intern(text.unwrap_or_default()))
                .collect();
            texts.codes = if dictionary.null_count() == 0 {
                dictionary
                    .keys()
                    .values()
                    .iter()
                    .map(|&key| codes[key as usize])
                    .collect()
            } else {
                dictionary
                    .keys_iter()
                    .map(|key| key.map_or(NO_TEXT, |key| codes[key]))
                    .collect()
            };
            Column::Text(texts)
        }
        Kind::Number => {
            let numbers = array.as_primitive::<Float64Type>();
            Column::Number(match numbers.null_count() {
                0 => numbers.values().to_vec(),
                _ => numbers
                    .iter()
                    .map(|number| number.unwrap_or(f64::NAN))
                    .collect(),
            })
        }
        Kind::Integer => {
            let mut column = Column::new(kind);
            for (row, integer) in array.as_primitive::<Int64Type>().iter().enumerate() {
                column.set(row, integer.into());
            }
            column
        }
        Kind::Flag => Column::Flag(array.as_boolean().iter().collect()),
        Kind::List => {
            let strings = |list: ArrayRef| {
                list.as_string::<i32>()
                    .iter()
                    .flatten()
                    .map(str::to_owned)
                    .collect()
            };
            Column::List(
                array
                    .as_list::<i32>()
                    .iter()
                    .map(|list| list.map(strings).unwrap_or_default())
                    .collect(),
            )
        }
    }
}
