//! A column's name, type and meaning.

use std::borrow::Cow;

use polars::prelude::{CategoricalPhysical, Categories, Column, DataType};

use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Integer,
    Flag,
    List,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Text => "text",
            Kind::Number => "number",
            Kind::Integer => "integer",
            Kind::Flag => "flag",
            Kind::List => "list",
        }
    }

    /// Whether a column of this type can be read as this kind.
    pub(super) fn accepts(self, data_type: &DataType) -> bool {
        match data_type {
            DataType::Null => true,
            DataType::String | DataType::Categorical(..) => self == Kind::Text,
            DataType::Float64 => self == Kind::Number,
            DataType::Int64 | DataType::UInt32 => matches!(self, Kind::Integer | Kind::Number),
            DataType::Boolean => self == Kind::Flag,
            DataType::List(item) => self == Kind::List && item.is_string(),
            _ => false,
        }
    }

    pub(super) fn mismatch(self, column: &str) -> Error {
        Error::new(FileFault::WrongColumnType {
            column: column.to_owned(),
            wanted: self.name(),
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub description: Cow<'static, str>,
    /// For a text that is held as a categorical: the name of its vocabulary.
    vocabulary: Option<&'static str>,
}

macro_rules! field_constructors {
    ($($function:ident: $kind:ident),*) => {$(
        pub const fn $function(name: &'static str, description: &'static str) -> Field {
            Field::new(name, Kind::$kind, description)
        }
    )*};
}
field_constructors!(text: Text, number: Number, integer: Integer, flag: Flag, list: List);

impl Field {
    pub const fn new(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self {
            name: Cow::Borrowed(name),
            kind,
            description: Cow::Borrowed(description),
            vocabulary: None,
        }
    }

    /// A field whose name is known only at run time.
    pub fn named(name: String, kind: Kind, description: String) -> Self {
        Self {
            name: name.into(),
            kind,
            description: description.into(),
            vocabulary: None,
        }
    }

    /// Holds each distinct text once, since ten million ratings name only a hundred models.
    ///
    /// Columns that share a vocabulary can be compared. A text's code depends on which thread met it first, so no
    /// result may depend on the order of codes.
    pub const fn coded(mut self, vocabulary: &'static str) -> Self {
        self.vocabulary = Some(vocabulary);
        self
    }

    pub fn data_type(&self) -> DataType {
        match (self.kind, self.vocabulary) {
            (Kind::Text, Some(vocabulary)) => DataType::from_categories(Categories::new(
                vocabulary.into(),
                env!("CARGO_PKG_NAME").into(),
                CategoricalPhysical::U32,
            )),
            (Kind::Text, None) => DataType::String,
            (Kind::Number, _) => DataType::Float64,
            (Kind::Integer, _) => DataType::Int64,
            (Kind::Flag, _) => DataType::Boolean,
            (Kind::List, _) => DataType::List(Box::new(DataType::String)),
        }
    }

    /// A column of nulls, which takes no memory.
    pub fn blank(&self, length: usize) -> Column {
        Column::full_null(self.name.as_ref().into(), length, &self.data_type())
    }

    pub(super) fn conform(&self, column: &Column) -> Result<Column> {
        let wanted = self.data_type();
        if *column.dtype() == wanted {
            Ok(column.clone())
        } else if self.kind.accepts(column.dtype()) {
            Ok(column.strict_cast(&wanted)?)
        } else {
            Err(self.kind.mismatch(&self.name))
        }
    }
}
