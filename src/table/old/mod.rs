//! The row-wise table that frames replace.
#![allow(dead_code)]

mod column;

use std::borrow::Cow;

use super::{Field, Value};
pub use column::{Column, NO_TEXT, Texts};

impl Table {
    pub fn framed(&self) -> super::Table {
        let mut builder = super::Builder::new(&self.name, &self.description, self.fields.clone());
        for row in self.rows() {
            builder.push_values(row.values());
        }
        builder.finish().expect("the types are the fields'")
    }
}

impl super::Table {
    pub fn old(&self) -> Table {
        let mut table = Table::new(&self.name, &self.description, self.fields.clone());
        for row in self.rows() {
            table.push(row);
        }
        table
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
