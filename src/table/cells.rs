//! A column, read one cell at a time.

use polars::prelude::*;

use super::query::is_blank;
use super::{Kind, Value};
use crate::base::error::Result;

#[derive(Clone, Copy)]
pub enum Cells<'a> {
    Blank,
    Text(&'a StringChunked),
    Coded(&'a Categorical32Chunked),
    Number(&'a Float64Chunked),
    Integer(&'a Int64Chunked),
    Count(&'a UInt32Chunked),
    Flag(&'a BooleanChunked),
    List(&'a ListChunked),
}

impl<'a> Cells<'a> {
    /// An error if the column is of another kind.
    pub fn of(column: &'a Column, kind: Kind) -> Result<Self> {
        if !kind.accepts(column.dtype()) {
            return Err(kind.mismatch(column.name()));
        }
        if is_blank(column) {
            return Ok(Cells::Blank);
        }
        Ok(match column.dtype() {
            DataType::String => Cells::Text(column.str()?),
            DataType::Float64 => Cells::Number(column.f64()?),
            DataType::Int64 => Cells::Integer(column.i64()?),
            DataType::UInt32 => Cells::Count(column.u32()?),
            DataType::Boolean => Cells::Flag(column.bool()?),
            DataType::List(_) => Cells::List(column.list()?),
            _ => Cells::Coded(column.cat32()?),
        })
    }

    pub fn get(self, row: usize) -> Value<'a> {
        match self {
            Cells::Blank => Value::Missing,
            Cells::Text(texts) => texts.get(row).into(),
            Cells::Coded(texts) => {
                let code = texts.physical().get(row);
                code.and_then(|code| texts.get_mapping().cat_to_str(code))
                    .into()
            }
            Cells::Number(numbers) => numbers.get(row).into(),
            Cells::Integer(integers) => integers.get(row).into(),
            Cells::Count(counts) => counts.get(row).map(i64::from).into(),
            Cells::Flag(flags) => flags.get(row).into(),
            Cells::List(lists) => lists.get_as_series(row).map(|list| texts_of(&list)).into(),
        }
    }
}

fn texts_of(list: &Series) -> Vec<String> {
    let texts = list.try_str().into_iter().flat_map(StringChunked::iter);
    texts.flatten().map(str::to_owned).collect()
}
