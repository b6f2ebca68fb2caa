//! Between polars, which holds the tables, and arrow, through which Parquet is read and written.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Float64Array, Int64Array, ListBuilder, StringBuilder,
};
use arrow::datatypes::{DataType, Float64Type, Int32Type, Int64Type};
use polars::prelude::{
    BooleanChunked, Column, Float64Chunked, Int64Chunked, IntoSeries, PlSmallStr, Series,
    UInt32Chunked,
};
use polars_arrow::bitmap::Bitmap;

use super::builder::{decode, list_series};
use super::{Cell, Cells, Field, Kind};
use crate::base::error::Result;

/// The plain type in which a kind is written.
pub fn written_type(kind: Kind) -> DataType {
    match kind {
        Kind::Text => DataType::Utf8,
        Kind::Number => DataType::Float64,
        Kind::Integer => DataType::Int64,
        Kind::Flag => DataType::Boolean,
        Kind::List => DataType::new_list(DataType::Utf8, true),
    }
}

/// The type in which a written column is read. A dictionary skips copying each name once per row.
pub fn read_type(written: &DataType) -> DataType {
    match written {
        DataType::Utf8 => DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8)),
        other => other.clone(),
    }
}

pub fn kind(written: &DataType) -> Option<Kind> {
    match written {
        DataType::Utf8 => Some(Kind::Text),
        DataType::Float64 => Some(Kind::Number),
        DataType::Int64 => Some(Kind::Integer),
        DataType::Boolean => Some(Kind::Flag),
        DataType::List(item) if *item.data_type() == DataType::Utf8 => Some(Kind::List),
        _ => None,
    }
}

pub fn to_arrow(cells: Cells<'_>, kind: Kind, rows: Range<usize>) -> ArrayRef {
    let (start, length) = (rows.start as i64, rows.len());
    // The columns of a large table, which are worth a shorter way.
    match (cells, kind) {
        (Cells::Blank, _) => return arrow::array::new_null_array(&written_type(kind), length),
        (Cells::Coded(texts), _) => {
            let (codes, vocabulary) = (texts.physical().slice(start, length), texts.get_mapping());
            let mut builder = StringBuilder::with_capacity(length, 16 * length);
            for code in codes.downcast_iter().flatten() {
                builder.append_option(
                    code.and_then(|&code| vocabulary.cat_to_str(code))
                        .filter(|text| !text.is_empty()),
                );
            }
            return Arc::new(builder.finish());
        }
        (Cells::Number(numbers), Kind::Number) => {
            if let Ok(numbers) = numbers.slice(start, length).cont_slice()
                && numbers.iter().all(|number| number.is_finite())
            {
                return Arc::new(Float64Array::from(numbers.to_vec()));
            }
        }
        (Cells::Integer(integers), Kind::Integer) => {
            if let Ok(integers) = integers.slice(start, length).cont_slice() {
                return Arc::new(Int64Array::from(integers.to_vec()));
            }
        }
        _ => {}
    }
    let values = rows.map(|row| cells.get(row));
    match kind {
        Kind::Text => {
            let mut builder = StringBuilder::new();
            for value in values {
                builder.append_option(Some(value.text()).filter(|text| !text.is_empty()));
            }
            Arc::new(builder.finish())
        }
        Kind::Number => Arc::new(values.map(|value| value.number()).collect::<Float64Array>()),
        Kind::Integer => Arc::new(values.map(i64::read).collect::<Int64Array>()),
        Kind::Flag => Arc::new(values.map(bool::read).collect::<BooleanArray>()),
        Kind::List => {
            let mut builder = ListBuilder::new(StringBuilder::new());
            for list in values.map(Vec::<String>::read) {
                builder.append_option(
                    list.filter(|list| !list.is_empty())
                        .map(|list| list.into_iter().map(Some)),
                );
            }
            Arc::new(builder.finish())
        }
    }
}

/// `array` has the `read_type` of the field's kind.
pub fn from_arrow(array: &ArrayRef, field: &Field) -> Result<Column> {
    let series = match field.kind {
        Kind::Text => texts(array, field)?,
        Kind::Number => {
            let numbers = array.as_primitive::<Float64Type>();
            match numbers.null_count() {
                0 => Float64Chunked::from_vec(PlSmallStr::EMPTY, numbers.values().to_vec()),
                _ => numbers.iter().collect(),
            }
            .into_series()
        }
        Kind::Integer => array
            .as_primitive::<Int64Type>()
            .iter()
            .collect::<Int64Chunked>()
            .into_series(),
        Kind::Flag if array.null_count() == 0 && array.offset() == 0 => {
            let bytes = array.as_boolean().values().values().to_vec();
            BooleanChunked::from_bitmap(PlSmallStr::EMPTY, Bitmap::from_u8_vec(bytes, array.len()))
                .into_series()
        }
        Kind::Flag => array
            .as_boolean()
            .iter()
            .collect::<BooleanChunked>()
            .into_series(),
        Kind::List => list_series(
            &array
                .as_list::<i32>()
                .iter()
                .map(strings)
                .collect::<Vec<_>>(),
        ),
    };
    Ok(series.with_name(field.name.as_ref().into()).into())
}

fn texts(array: &ArrayRef, field: &Field) -> Result<Series> {
    let dictionary = array.as_dictionary::<Int32Type>();
    let keys = dictionary.keys();
    let codes: UInt32Chunked = match keys.null_count() {
        0 => UInt32Chunked::from_vec(
            PlSmallStr::EMPTY,
            keys.values().iter().map(|&key| key as u32).collect(),
        ),
        _ => keys.iter().map(|key| key.map(|key| key as u32)).collect(),
    };
    decode(field, dictionary.values().as_string::<i32>().iter(), &codes)
}

fn strings(list: Option<ArrayRef>) -> Vec<String> {
    let Some(list) = list else {
        return Vec::new();
    };
    list.as_string::<i32>()
        .iter()
        .flatten()
        .map(str::to_owned)
        .collect()
}
