//! A table that grows row by row, and ends as a frame. It cannot be read before then.

use std::sync::Arc;

use foldhash::HashMap;
use polars::prelude::*;

use super::{Field, Kind, Record, Table, Value};
use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;

#[derive(Debug, Clone)]
pub struct Builder {
    pub name: String,
    description: String,
    fields: Vec<Field>,
    columns: Vec<Growing>,
    length: usize,
    /// The first value that fitted no column. `finish` reports it, so that adding a row need not fail.
    fault: Option<Error>,
}

impl Builder {
    pub fn new(name: &str, description: &str, fields: impl Into<Vec<Field>>) -> Self {
        let fields: Vec<Field> = fields.into();
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            columns: fields
                .iter()
                .map(|field| Growing::new(field.kind))
                .collect(),
            fields,
            length: 0,
            fault: None,
        }
    }

    /// For the table that a record declares.
    pub fn of<'a, R: Record<'a>>() -> Self {
        Self::new(R::NAME, R::DESCRIPTION, R::FIELDS)
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Adds a row given as one value per field.
    pub fn push_values<'a>(&mut self, values: impl IntoIterator<Item = Value<'a>>) {
        self.push_placed((0..).zip(values));
    }

    /// Readies a value of the field at `place` for `extend_column`.
    pub fn intern(&mut self, place: usize, value: &Value<'_>) -> Interned {
        match (&mut self.columns[place], value) {
            (Growing::Text(dictionary, _), Value::Text(text)) => {
                Interned::Text(dictionary.code(text))
            }
            (_, &Value::Flag(flag)) => Interned::Flag(flag),
            (_, value) => value.number().map_or(Interned::Missing, Interned::Number),
        }
    }

    /// Gives one column the values of rows that `grow` is about to add. It is far quicker than adding whole rows.
    pub fn extend_column(&mut self, place: usize, values: impl Iterator<Item = Interned>) {
        let start = self.length;
        match &mut self.columns[place] {
            Growing::Text(_, codes) => {
                codes.resize(start, NO_TEXT);
                codes.extend(values.map(|value| {
                    if let Interned::Text(code) = value {
                        code
                    } else {
                        NO_TEXT
                    }
                }));
            }
            Growing::Number(numbers) => {
                numbers.resize(start, f64::NAN);
                numbers.extend(values.map(|value| value.number().unwrap_or(f64::NAN)));
            }
            Growing::Integer(integers) => {
                integers.resize(start, NO_INTEGER);
                integers.extend(
                    values.map(|value| value.number().map_or(NO_INTEGER, |number| number as i64)),
                );
            }
            Growing::Flag(flags) => {
                flags.resize(start, None);
                flags.extend(values.map(|value| {
                    if let Interned::Flag(flag) = value {
                        Some(flag)
                    } else {
                        None
                    }
                }));
            }
            Growing::List(_) => unreachable!("no list is interned"),
        }
    }

    pub fn grow(&mut self, rows: usize) {
        self.length += rows;
    }

    pub fn push<'a>(&mut self, record: impl Record<'a>) {
        self.extend([record]);
    }

    /// Adds rows that name some of the fields. The others are missing.
    pub fn extend<'a, R: Record<'a>>(&mut self, records: impl IntoIterator<Item = R>) {
        let places: Result<Vec<usize>> = R::FIELDS
            .iter()
            .map(|field| self.place(&field.name))
            .collect();
        match places {
            Ok(places) => {
                for record in records {
                    self.push_placed(places.iter().copied().zip(record.into_values()));
                }
            }
            Err(error) => self.fault = self.fault.take().or(Some(error)),
        }
    }

    fn place(&self, name: &str) -> Result<usize> {
        self.fields
            .iter()
            .position(|field| field.name == name)
            .ok_or_else(|| {
                let known = self
                    .fields
                    .iter()
                    .map(|field| field.name.to_string())
                    .collect();
                Error::new(FileFault::UnknownColumn {
                    column: name.to_owned(),
                    known,
                })
            })
    }

    fn push_placed<'a>(&mut self, values: impl Iterator<Item = (usize, Value<'a>)>) {
        for (place, value) in values {
            if !value.is_missing() && !self.columns[place].put(self.length, value) {
                let field = &self.fields[place];
                self.fault
                    .get_or_insert_with(|| field.kind.mismatch(&field.name));
            }
        }
        self.length += 1;
    }

    pub fn finish(self) -> Result<Table> {
        if let Some(fault) = self.fault {
            return Err(fault.at(format!("the {} table", self.name)));
        }
        let mut columns = Vec::new();
        for (column, field) in self.columns.into_iter().zip(&self.fields) {
            columns.push(column.finish(field, self.length)?);
        }
        let frame = DataFrame::new(self.length, columns)?;
        Table::new(&self.name, &self.description, self.fields, &frame)
    }
}

/// A value that can be added to its column many times over, with no further look at it.
#[derive(Clone, Copy, PartialEq)]
pub enum Interned {
    Missing,
    Text(u32),
    Number(f64),
    Flag(bool),
}

impl Interned {
    fn number(self) -> Option<f64> {
        if let Self::Number(number) = self {
            Some(number)
        } else {
            None
        }
    }
}

const NO_TEXT: u32 = u32::MAX;
const NO_INTEGER: i64 = i64::MIN;

/// A column may be shorter than its table: the rest is missing, and costs nothing.
#[derive(Debug, Clone)]
enum Growing {
    Text(Dictionary, Vec<u32>),
    Number(Vec<f64>),
    Integer(Vec<i64>),
    Flag(Vec<Option<bool>>),
    List(Vec<Vec<String>>),
}

/// Each distinct text, held once.
#[derive(Debug, Clone, Default)]
struct Dictionary {
    texts: Vec<Arc<str>>,
    codes: HashMap<Arc<str>, u32>,
}

impl Dictionary {
    fn code(&mut self, text: &str) -> u32 {
        if let Some(&code) = self.codes.get(text) {
            return code;
        }
        let code = self.texts.len() as u32;
        let text: Arc<str> = text.into();
        self.texts.push(Arc::clone(&text));
        self.codes.insert(text, code);
        code
    }
}

fn put<T: Clone>(values: &mut Vec<T>, row: usize, value: T, missing: T) {
    values.resize(row, missing);
    values.push(value);
}

/// Takes over the vector's memory where nothing is missing.
fn chunked<T: PolarsNumericType>(
    values: Vec<T::Native>,
    length: usize,
    is_present: impl Fn(&T::Native) -> bool,
) -> ChunkedArray<T> {
    if values.len() == length && values.iter().all(&is_present) {
        return ChunkedArray::from_vec(PlSmallStr::EMPTY, values);
    }
    (0..length)
        .map(|row| values.get(row).copied().filter(&is_present))
        .collect()
}

/// The texts that `codes` stand for, in the field's type.
pub(super) fn decode<'a>(
    field: &Field,
    texts: impl Iterator<Item = Option<&'a str>>,
    codes: &UInt32Chunked,
) -> Result<Series> {
    let distinct = texts.collect::<StringChunked>().into_series();
    Ok(distinct.strict_cast(&field.data_type())?.take(codes)?)
}

impl Growing {
    fn new(kind: Kind) -> Self {
        match kind {
            Kind::Text => Growing::Text(Dictionary::default(), Vec::new()),
            Kind::Number => Growing::Number(Vec::new()),
            Kind::Integer => Growing::Integer(Vec::new()),
            Kind::Flag => Growing::Flag(Vec::new()),
            Kind::List => Growing::List(Vec::new()),
        }
    }

    /// False if the value is of another kind.
    fn put(&mut self, row: usize, value: Value<'_>) -> bool {
        match (self, value) {
            (Growing::Text(dictionary, codes), Value::Text(text)) => {
                put(codes, row, dictionary.code(&text), NO_TEXT)
            }
            (Growing::Number(numbers), Value::Number(number)) => {
                put(numbers, row, number, f64::NAN)
            }
            (Growing::Number(numbers), Value::Integer(integer)) => {
                put(numbers, row, integer as f64, f64::NAN)
            }
            (Growing::Integer(integers), Value::Integer(integer)) => {
                put(integers, row, integer, NO_INTEGER)
            }
            (Growing::Flag(flags), Value::Flag(flag)) => put(flags, row, Some(flag), None),
            (Growing::List(lists), Value::List(list)) => {
                put(lists, row, list.into_owned(), Vec::new())
            }
            _ => return false,
        }
        true
    }

    fn is_blank(&self) -> bool {
        match self {
            Growing::Text(_, codes) => codes.is_empty(),
            Growing::Number(numbers) => numbers.is_empty(),
            Growing::Integer(integers) => integers.is_empty(),
            Growing::Flag(flags) => flags.is_empty(),
            Growing::List(lists) => lists.is_empty(),
        }
    }

    fn finish(self, field: &Field, length: usize) -> Result<Column> {
        if self.is_blank() {
            return Ok(field.blank(length));
        }
        let series = match self {
            Growing::Text(dictionary, codes) => {
                let texts = dictionary.texts.iter().map(|text| Some(&**text));
                decode(
                    field,
                    texts,
                    &chunked(codes, length, |&code| code != NO_TEXT),
                )?
            }
            Growing::Number(numbers) => {
                chunked::<Float64Type>(numbers, length, |number| !number.is_nan()).into_series()
            }
            Growing::Integer(integers) => {
                chunked::<Int64Type>(integers, length, |&integer| integer != NO_INTEGER)
                    .into_series()
            }
            Growing::Flag(mut flags) => {
                flags.resize(length, None);
                flags.into_iter().collect::<BooleanChunked>().into_series()
            }
            Growing::List(mut lists) => {
                lists.resize(length, Vec::new());
                list_series(&lists)
            }
        };
        Ok(series.with_name(field.name.as_ref().into()).into())
    }
}

pub(super) fn list_series(lists: &[Vec<String>]) -> Series {
    let mut builder = ListStringChunkedBuilder::new(PlSmallStr::EMPTY, lists.len(), 0);
    for list in lists {
        if list.is_empty() {
            builder.append_null();
        } else {
            builder.append_values_iter(list.iter().map(String::as_str));
        }
    }
    builder.finish().into_series()
}
