//! Compact columns. A column may be shorter than its table: the rest is missing, and costs nothing.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use crate::table::{Kind, Value};

pub const NO_TEXT: u32 = u32::MAX;
const NO_INTEGER: i64 = i64::MIN;

/// Each distinct text is held once, since ten million ratings name only a hundred models.
#[derive(Debug, Clone, Default)]
pub struct Texts {
    pub distinct: Vec<Arc<str>>,
    pub codes: Vec<u32>,
    lookup: HashMap<Arc<str>, u32>,
}

impl Texts {
    pub fn intern(&mut self, text: &str) -> u32 {
        if text.is_empty() {
            return NO_TEXT;
        }
        if let Some(&code) = self.lookup.get(text) {
            return code;
        }
        let code = self.distinct.len() as u32;
        let text: Arc<str> = text.into();
        self.distinct.push(Arc::clone(&text));
        self.lookup.insert(text, code);
        code
    }

    pub fn code(&self, row: usize) -> u32 {
        self.codes.get(row).copied().unwrap_or(NO_TEXT)
    }

    pub fn get(&self, row: usize) -> &str {
        self.distinct
            .get(self.code(row) as usize)
            .map_or("", |text| text)
    }
}

#[derive(Debug, Clone)]
pub enum Column {
    Text(Texts),
    /// NaN stands for missing.
    Number(Vec<f64>),
    Integer(Vec<i64>),
    Flag(Vec<Option<bool>>),
    List(Vec<Vec<String>>),
}

fn put<T: Clone>(values: &mut Vec<T>, row: usize, value: T, missing: T) {
    if row < values.len() {
        values[row] = value;
    } else {
        values.resize(row, missing);
        values.push(value);
    }
}

impl Column {
    pub fn new(kind: Kind) -> Self {
        match kind {
            Kind::Text => Column::Text(Texts::default()),
            Kind::Number => Column::Number(Vec::new()),
            Kind::Integer => Column::Integer(Vec::new()),
            Kind::Flag => Column::Flag(Vec::new()),
            Kind::List => Column::List(Vec::new()),
        }
    }

    pub fn get(&self, row: usize) -> Value<'_> {
        match self {
            Column::Text(texts) => texts.get(row).into(),
            Column::Number(numbers) => numbers.get(row).copied().into(),
            Column::Integer(integers) => integers
                .get(row)
                .copied()
                .filter(|&integer| integer != NO_INTEGER)
                .into(),
            Column::Flag(flags) => flags.get(row).copied().flatten().into(),
            Column::List(lists) => match lists.get(row) {
                Some(list) if !list.is_empty() => Value::List(Cow::Borrowed(list)),
                _ => Value::Missing,
            },
        }
    }

    pub(super) fn set(&mut self, row: usize, value: Value<'_>) {
        match (self, value) {
            (Column::Text(texts), value) => {
                let code = if let Value::Text(text) = &value {
                    texts.intern(text)
                } else {
                    texts.intern(&value.to_string())
                };
                put(&mut texts.codes, row, code, NO_TEXT);
            }
            (Column::Number(numbers), value) => {
                put(numbers, row, value.number().unwrap_or(f64::NAN), f64::NAN)
            }
            (Column::Integer(integers), Value::Integer(integer)) => {
                put(integers, row, integer, NO_INTEGER)
            }
            (Column::Integer(integers), value) => {
                put(
                    integers,
                    row,
                    value.number().map_or(NO_INTEGER, |number| number as i64),
                    NO_INTEGER,
                );
            }
            (Column::Flag(flags), Value::Flag(flag)) => put(flags, row, Some(flag), None),
            (Column::Flag(flags), _) => put(flags, row, None, None),
            (Column::List(lists), Value::List(list)) => {
                put(lists, row, list.into_owned(), Vec::new())
            }
            (Column::List(lists), _) => put(lists, row, Vec::new(), Vec::new()),
        }
    }
}
