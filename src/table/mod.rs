//! Polars frames with their descriptions. The study's tables and the results' tables are both of this type.

pub mod bridge;
mod builder;
mod cells;
pub mod export;
mod field;
pub mod parquet;
pub mod query;
mod record;
mod value;
mod writer;

pub use builder::{Builder, Interned};
pub use cells::Cells;
pub use field::{Field, Kind, flag, integer, list, number, text};
use polars::prelude::{Column, DataFrame, Expr, IntoLazy, LazyFrame};
pub(crate) use record::record;
pub use record::{Record, read};
pub use value::{Cell, Value};

use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;

#[derive(Debug, Clone)]
pub struct Table {
    pub name: String,
    pub description: String,
    fields: Vec<Field>,
    /// One column per field, in their order and of their types.
    frame: DataFrame,
}

/// A frame's column, or an error that lists those that it has.
pub fn column<'a>(frame: &'a DataFrame, name: &str) -> Result<&'a Column> {
    frame.column(name).map_err(|_| {
        let known = frame
            .get_column_names()
            .into_iter()
            .map(ToString::to_string)
            .collect();
        Error::new(FileFault::UnknownColumn {
            column: name.to_owned(),
            known,
        })
    })
}

impl Table {
    /// Takes the fields' columns from `frame`. One that is absent, or of another kind, is an error.
    pub fn new(
        name: &str,
        description: &str,
        fields: impl Into<Vec<Field>>,
        frame: &DataFrame,
    ) -> Result<Self> {
        let fields: Vec<Field> = fields.into();
        let mut columns = Vec::new();
        for field in &fields {
            columns.push(field.conform(column(frame, &field.name)?)?);
        }
        Ok(Self {
            name: name.to_owned(),
            description: description.to_owned(),
            fields,
            frame: DataFrame::new(frame.height(), columns)?,
        })
    }

    /// The table that a record declares, from a frame with its columns.
    pub fn from_frame<'a, R: Record<'a>>(frame: &DataFrame) -> Result<Self> {
        Self::new(R::NAME, R::DESCRIPTION, R::FIELDS, frame)
    }

    /// The table that a record declares, from its rows.
    pub fn from_records<'a, R: Record<'a>>(records: impl IntoIterator<Item = R>) -> Result<Self> {
        let mut builder = Builder::of::<R>();
        builder.extend(records);
        builder.finish()
    }

    /// The same table with other rows.
    pub fn with_frame(&self, frame: &DataFrame) -> Result<Self> {
        Self::new(&self.name, &self.description, self.fields.clone(), frame)
    }

    pub fn len(&self) -> usize {
        self.frame.height()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn frame(&self) -> &DataFrame {
        &self.frame
    }

    pub fn lazy(&self) -> LazyFrame {
        self.frame.clone().lazy()
    }

    pub fn filter(&self, condition: Expr) -> Result<Self> {
        self.with_frame(&self.lazy().filter(condition).collect()?)
    }

    pub fn head(&self, rows: usize) -> Self {
        self.slice(0, rows)
    }

    pub fn slice(&self, start: usize, rows: usize) -> Self {
        Self {
            frame: self.frame.slice(start as i64, rows.min(self.len())),
            ..self.clone()
        }
    }

    /// This table's rows, and then those of another with the same fields.
    pub fn append(&self, other: &Table) -> Result<Self> {
        self.with_frame(&self.frame.vstack(&other.frame)?)
    }

    /// The rows of both, with the columns of either.
    pub fn stacked_with(&self, other: &Table) -> Result<Self> {
        let mut fields = self.fields.clone();
        fields.extend(
            other
                .fields
                .iter()
                .filter(|field| self.frame.column(&field.name).is_err())
                .cloned(),
        );
        let mut frames = Vec::new();
        for table in [self, other] {
            let columns = fields.iter().map(|field| {
                table
                    .frame
                    .column(&field.name)
                    .map_or(Ok(field.blank(table.len())), |column| field.conform(column))
            });
            frames.push(DataFrame::new(
                table.len(),
                columns.collect::<Result<_>>()?,
            )?);
        }
        Self::new(
            &self.name,
            &self.description,
            fields,
            &frames[0].vstack(&frames[1])?,
        )
    }

    /// This table with the columns of another that has as many rows, in the place of their namesakes.
    pub fn replacing(&self, other: &Table) -> Result<Self> {
        let (mut fields, mut frame) = (self.fields.clone(), self.frame.clone());
        for (field, column) in other.fields.iter().zip(other.frame.columns()) {
            match fields.iter_mut().find(|own| own.name == field.name) {
                Some(own) if own.kind != field.kind => *own = field.clone(),
                Some(_) => {}
                None => fields.push(field.clone()),
            }
            frame.with_column(column.clone())?;
        }
        Self::new(&self.name, &self.description, fields, &frame)
    }

    /// This table's columns, and then those of another with as many rows.
    pub fn with_columns(&self, other: &Table) -> Result<Self> {
        let fields = [self.fields(), other.fields()].concat();
        Self::new(
            &self.name,
            &self.description,
            fields,
            &self.frame.hstack(other.frame.columns())?,
        )
    }

    /// Whether it has a column of this name with anything in it.
    pub fn is_filled(&self, name: &str) -> bool {
        self.frame
            .column(name)
            .is_ok_and(|column| !query::is_blank(column))
    }

    /// The named columns, in that order.
    pub fn select(&self, names: &[&str]) -> Result<Self> {
        let mut fields = Vec::new();
        for name in names {
            column(&self.frame, name)?;
            fields.extend(
                self.fields
                    .iter()
                    .find(|field| field.name == *name)
                    .cloned(),
            );
        }
        Self::new(&self.name, &self.description, fields, &self.frame)
    }

    pub fn without_empty_columns(&self) -> Result<Self> {
        let filled = self
            .frame
            .columns()
            .iter()
            .filter(|column| !query::is_blank(column));
        self.select(
            &filled
                .map(|column| column.name().as_str())
                .collect::<Vec<_>>(),
        )
    }

    /// The rows as a type that names some of the columns.
    pub fn records<'a, R: Record<'a>>(&'a self) -> Result<Vec<R>> {
        read(&self.frame).map_err(|error| error.at(format!("the {} table", self.name)))
    }

    /// Each field's cells.
    pub fn columns(&self) -> Vec<Cells<'_>> {
        let columns = self.frame.columns().iter().zip(&self.fields);
        columns
            .map(|(column, field)| Cells::of(column, field.kind).expect("`new` checked the type"))
            .collect()
    }

    /// Each row's values, in the order of the fields. For code that treats every table alike.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Value<'_>>> {
        let columns = self.columns();
        (0..self.len()).map(move |row| columns.iter().map(|cells| cells.get(row)).collect())
    }
}
