//! Tables to and from Parquet files of plain types, which open in pandas, polars, R and DuckDB alike.

use std::collections::HashMap;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::datatypes::Schema;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use polars::prelude::DataFrame;

pub use super::writer::{Writer, write};
use super::{Field, Kind, Table, bridge};
use crate::base::error::{Error, Result};
use crate::base::folder::Staging;
use crate::base::messages::FileFault;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) const VERSION_KEY: &str = "mirrortest.format_version";
pub(super) const DESCRIPTIONS_KEY: &str = "mirrortest.descriptions";
/// The version of the layout of stores and results folders.
pub const FORMAT_VERSION: u32 = 4;
pub const ROWS_PER_GROUP: usize = 1 << 18;

/// Runs a decoder that is known to panic on some damaged files.
pub fn guarded<T>(decode: impl FnOnce() -> Fallible<T>) -> Result<T, String> {
    DECODING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(false);
    match outcome {
        Ok(result) => result.map_err(|cause| cause.to_string()),
        Err(_) => Err("the file is damaged".to_owned()),
    }
}

/// Keeps those panics from being printed, since they are reported as errors.
pub fn keep_quiet_while_decoding() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !DECODING.get() {
            report_panic(panic);
        }
    }));
}

thread_local! {
    static DECODING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// A Parquet file that `write` wrote, to be read whole or a row group at a time.
#[derive(Debug, Clone)]
pub struct StoredTable {
    path: PathBuf,
    reader: ArrowReaderMetadata,
    description: String,
    fields: Vec<Field>,
    /// Whether it is of an earlier format, which lacks the columns that were added since.
    is_older: bool,
    pub metadata: HashMap<String, String>,
    /// The temporary folder that it is in, which goes when the table does.
    pub scratch: Option<Arc<Staging>>,
}

impl StoredTable {
    /// `None` for a Parquet file that some other program wrote.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let footer = guarded(|| Self::read_footer(path));
        let Some(stored) = footer.map_err(|cause| Error::cannot("read the table", path, cause))?
        else {
            return Ok(None);
        };
        let version = stored.metadata[VERSION_KEY].clone();
        match version.parse::<u32>() {
            Ok(number) if number <= FORMAT_VERSION => Ok(Some(Self {
                is_older: number < FORMAT_VERSION,
                ..stored
            })),
            _ => Err(Error::new(FileFault::NewerFormat {
                version,
                known: FORMAT_VERSION,
            })
            .at(path.display())),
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
        let descriptions = metadata.get(DESCRIPTIONS_KEY).map_or("[]", String::as_str);
        let mut descriptions = serde_json::from_str::<Vec<String>>(descriptions)?.into_iter();
        let description = descriptions.next().unwrap_or_default();
        let (mut fields, mut as_read) = (Vec::new(), Vec::new());
        for field in plain.schema().fields() {
            let (name, written) = (field.name(), field.data_type());
            let kind = bridge::kind(written)
                .ok_or_else(|| format!("column {name} has the unexpected type {written}"))?;
            fields.push(Field::named(
                name.clone(),
                kind,
                descriptions.next().unwrap_or_default(),
            ));
            as_read.push((**field).clone().with_data_type(bridge::read_type(written)));
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(as_read)));
        Ok(Some(Self {
            path: path.to_owned(),
            reader: ArrowReaderMetadata::try_new(Arc::clone(plain.metadata()), options)?,
            description,
            fields,
            is_older: false,
            scratch: None,
            metadata,
        }))
    }

    pub fn len(&self) -> usize {
        self.reader.metadata().file_metadata().num_rows() as usize
    }

    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let copied = std::fs::copy(&self.path, path);
        copied
            .map(drop)
            .map_err(|cause| Error::cannot("write the table", path, cause))
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn is_filled(&self, column: &str) -> bool {
        let place = self.fields.iter().position(|field| field.name == column);
        place.is_some_and(|place| (0..self.row_groups()).any(|group| !self.is_blank(group, place)))
    }

    pub fn row_groups(&self) -> usize {
        self.reader.metadata().num_row_groups()
    }

    /// The table with the columns that the file has.
    pub fn read(&self) -> Result<Table> {
        self.read_as(&self.fields)
    }

    /// The table with today's columns.
    pub fn read_as(&self, fields: &[Field]) -> Result<Table> {
        let mut groups = Vec::new();
        for group in 0..self.row_groups() {
            groups.push(self.read_group(group, fields)?);
        }
        let named = self
            .scratch
            .as_ref()
            .map_or(&*self.path, |scratch| scratch.target());
        let name = named.file_stem().unwrap_or_default().to_string_lossy();
        Table::new(
            &name,
            &self.description,
            fields,
            &super::query::stack(fields, groups)?,
        )
    }

    /// Some columns of one row group. One that was added since the file's format is null.
    pub fn read_group(&self, group: usize, fields: &[Field]) -> Result<DataFrame> {
        guarded(|| self.decode_group(group, fields))
            .map_err(|cause| Error::cannot("read the table", &self.path, cause))
    }

    fn decode_group(&self, group: usize, fields: &[Field]) -> Fallible<DataFrame> {
        let length = usize::try_from(self.reader.metadata().row_group(group).num_rows())?;
        let mut needed = Vec::new();
        for field in fields {
            needed.extend(
                self.place(field)?
                    .filter(|&place| !self.is_blank(group, place)),
            );
        }
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            File::open(&self.path)?,
            self.reader.clone(),
        );
        let mask = ProjectionMask::roots(builder.parquet_schema(), needed);
        let builder = builder
            .with_projection(mask)
            .with_row_groups(vec![group])
            .with_batch_size(length.max(1));
        let batch = builder.build()?.next().transpose()?;
        let mut columns = Vec::new();
        for field in fields {
            columns.push(
                match batch
                    .as_ref()
                    .and_then(|batch| batch.column_by_name(&field.name))
                {
                    Some(array) => bridge::from_arrow(array, field)?,
                    None => field.blank(length),
                },
            );
        }
        Ok(DataFrame::new(length, columns)?)
    }

    fn place(&self, field: &Field) -> Fallible<Option<usize>> {
        match self
            .fields
            .iter()
            .position(|stored| stored.name == field.name)
        {
            Some(place) if self.fields[place].kind == field.kind => Ok(Some(place)),
            None if self.is_older => Ok(None),
            _ => Err(format!("it has no {} column {}", field.kind.name(), field.name).into()),
        }
    }

    fn is_blank(&self, group: usize, place: usize) -> bool {
        let layout = self.reader.metadata().row_group(group);
        let nulls = layout
            .column(place)
            .statistics()
            .and_then(|statistics| statistics.null_count_opt());
        // A list's nulls are counted among its items.
        self.fields[place].kind != Kind::List && nulls == Some(layout.num_rows() as u64)
    }
}
