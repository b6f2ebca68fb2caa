//! A typed table in memory. The study's tables and the results' tables are both of this type.

mod column;
pub mod parquet;

use std::borrow::Cow;

pub use column::{Column, NO_TEXT, Texts};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Number,
    Integer,
    Flag,
    List,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub description: Cow<'static, str>,
}

macro_rules! field_constructors {
    ($($function:ident: $kind:ident),*) => {$(
        pub const fn $function(name: &'static str, description: &'static str) -> Field {
            Field { name: Cow::Borrowed(name), kind: Kind::$kind, description: Cow::Borrowed(description) }
        }
    )*};
}
field_constructors!(text: Text, number: Number, integer: Integer, flag: Flag, list: List);

#[derive(Debug, Clone, PartialEq, Default)]
pub enum Value<'a> {
    #[default]
    Missing,
    Text(Cow<'a, str>),
    Number(f64),
    Integer(i64),
    Flag(bool),
    List(Cow<'a, [String]>),
}

impl Value<'_> {
    pub fn text(&self) -> &str {
        if let Value::Text(text) = self {
            text
        } else {
            ""
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Number(number) => Some(number),
            Value::Integer(integer) => Some(integer as f64),
            _ => None,
        }
    }

    pub fn is_missing(&self) -> bool {
        *self == Value::Missing
    }
}

/// The unrounded form, as in a CSV file.
impl std::fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Value::Missing => Ok(()),
            Value::Text(text) => formatter.write_str(text),
            // Adding zero turns -0 into 0.
            Value::Number(number) => write!(formatter, "{:?}", number + 0.0),
            Value::Integer(integer) => write!(formatter, "{integer}"),
            Value::Flag(flag) => write!(formatter, "{flag}"),
            Value::List(list) => formatter.write_str(&list.join("|")),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $body:expr),* $(,)?) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($value: $source) -> Self {
                $body
            }
        }
    )*};
}
value_from! {
    Cow<'a, str> => |text| if text.is_empty() { Value::Missing } else { Value::Text(text) },
    &'a str => |text| Cow::Borrowed(text).into(),
    &'a String => |text| text.as_str().into(),
    String => |text| Cow::<str>::Owned(text).into(),
    f64 => |number| if number.is_finite() { Value::Number(number) } else { Value::Missing },
    i64 => |integer| Value::Integer(integer),
    usize => |count| Value::Integer(count as i64),
    bool => |flag| Value::Flag(flag),
    Vec<String> => |list| if list.is_empty() { Value::Missing } else { Value::List(Cow::Owned(list)) },
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Missing, Into::into)
    }
}

/// Appends a row, given as one expression per column.
macro_rules! push_row {
    ($table:expr, $($value:expr),+ $(,)?) => {
        $table.push([$($crate::table::Value::from($value)),+])
    };
}
pub(crate) use push_row;

/// Appends a row, given as `column = value` for the columns that it fills.
macro_rules! push_named {
    ($table:expr, $($column:ident = $value:expr),+ $(,)?) => {
        $table.push_named([$((stringify!($column), $crate::table::Value::from($value))),+])
    };
}
pub(crate) use push_named;

#[derive(Debug, Clone)]
pub struct Table {
    pub name: String,
    pub description: String,
    fields: Vec<Field>,
    columns: Vec<Column>,
    length: usize,
}

impl Table {
    pub fn new(name: &str, description: &str, fields: impl Into<Vec<Field>>) -> Self {
        let fields: Vec<Field> = fields.into();
        let columns = fields.iter().map(|field| Column::new(field.kind)).collect();
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            fields,
            columns,
            length: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.position(name).map(|position| &self.columns[position])
    }

    pub fn texts(&self, name: &str) -> Option<&Texts> {
        if let Some(Column::Text(texts)) = self.column(name) {
            Some(texts)
        } else {
            None
        }
    }

    pub fn push<'a>(&mut self, values: impl IntoIterator<Item = Value<'a>>) {
        for (column, value) in self.columns.iter_mut().zip(values) {
            if !value.is_missing() {
                column.set(self.length, value);
            }
        }
        self.length += 1;
    }

    pub fn push_named<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, Value<'a>)>) {
        for (name, value) in values.into_iter().filter(|(_, value)| !value.is_missing()) {
            self.set(self.length, name, value);
        }
        self.length += 1;
    }

    pub fn set(&mut self, row: usize, name: &str, value: Value<'_>) {
        if let Some(position) = self.position(name) {
            self.columns[position].set(row, value);
        }
    }

    /// Appends the rows of `other`, matching columns by name.
    pub fn append(&mut self, other: &Table) {
        let sources: Vec<Option<&Column>> = self
            .fields
            .iter()
            .map(|field| other.column(&field.name))
            .collect();
        for row in 0..other.length {
            self.push(
                sources
                    .iter()
                    .map(|source| source.map_or(Value::Missing, |column| column.get(row))),
            );
        }
    }

    pub fn filtered(&self, keep: impl Fn(Row<'_>) -> bool) -> Table {
        let mut kept = Table::new(&self.name, &self.description, self.fields.clone());
        self.rows()
            .filter(|&row| keep(row))
            .for_each(|row| kept.push(row.values()));
        kept
    }

    /// The named columns, without those that are empty throughout.
    pub fn select(&self, names: &[&str]) -> Table {
        let filled = |&position: &usize| {
            (0..self.length).any(|row| !self.columns[position].get(row).is_missing())
        };
        let positions = names
            .iter()
            .filter_map(|name| self.position(name))
            .filter(filled);
        let (fields, columns) = positions
            .map(|position| {
                (
                    self.fields[position].clone(),
                    self.columns[position].clone(),
                )
            })
            .unzip();
        Table {
            name: self.name.clone(),
            description: self.description.clone(),
            fields,
            columns,
            length: self.length,
        }
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        Row { table: self, index }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        (0..self.length).map(|index| self.row(index))
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    pub index: usize,
}

impl<'a> Row<'a> {
    pub fn get(self, name: &str) -> Value<'a> {
        self.table
            .column(name)
            .map_or(Value::Missing, |column| column.get(self.index))
    }

    pub fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.table
            .columns
            .iter()
            .map(move |column| column.get(self.index))
    }

    /// Empty where the value is missing.
    pub fn text(self, name: &str) -> &'a str {
        self.table
            .texts(name)
            .map_or("", |texts| texts.get(self.index))
    }

    pub fn number(self, name: &str) -> Option<f64> {
        self.get(name).number()
    }

    pub fn count(self, name: &str) -> Option<usize> {
        if let Value::Integer(integer) = self.get(name) {
            integer.try_into().ok()
        } else {
            None
        }
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        if let Value::Flag(flag) = self.get(name) {
            Some(flag)
        } else {
            None
        }
    }

    pub fn list(self, name: &str) -> &'a [String] {
        if let Value::List(Cow::Borrowed(list)) = self.get(name) {
            list
        } else {
            &[]
        }
    }
}
