//! Typed rows. One struct declares a table's columns, and both writes and reads them.

use polars::prelude::DataFrame;

use super::{Cells, Field, Value, column};
use crate::base::error::Result;

pub trait Record<'a>: Sized {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const FIELDS: &'static [Field];

    /// One value per field.
    fn into_values(self) -> impl Iterator<Item = Value<'a>>;

    /// One row of `columns`, which has one per field. The error is a field that cannot hold its value.
    fn from_row(columns: &[Cells<'a>], row: usize) -> Result<Self, &'static Field>;
}

/// A frame's rows as a type that names some of its columns.
pub fn read<'a, R: Record<'a>>(frame: &'a DataFrame) -> Result<Vec<R>> {
    let mut columns = Vec::new();
    for field in R::FIELDS {
        columns.push(Cells::of(column(frame, &field.name)?, field.kind)?);
    }
    (0..frame.height())
        .map(|row| R::from_row(&columns, row).map_err(|field| field.kind.mismatch(&field.name)))
        .collect()
}

/// Declares a [`Record`]: a struct whose fields are columns, each of a [`Cell`](super::Cell) type.
///
/// `in "name"` names the table, and the doc comments describe it and its columns to users. A field that is a keyword
/// is written as `word as "loop": type`, and `with [...]` adds attributes.
macro_rules! record {
    (
        $(#[doc = $about:literal])*
        $visibility:vis struct $name:ident $(<$life:lifetime>)? $(in $table:literal)? $(with [$($attribute:meta),+])? {$(
            $(#[doc = $meaning:literal])*
            $field:ident $(as $column:literal)?: $type:ty
        ),+ $(,)?}
    ) => {
        $(#[doc = $about])*
        #[derive(Debug, Clone, Default, PartialEq)]
        $($(#[$attribute])+)?
        $visibility struct $name $(<$life>)? {
            $($(#[doc = $meaning])* pub $field: $type),+
        }

        impl<'a> $crate::table::Record<'a> for $name $(<$life>)? {
            const NAME: &'static str = [$($table,)? stringify!($name)][0];
            const DESCRIPTION: &'static str = concat!($($about),*).trim_ascii();
            const FIELDS: &'static [$crate::table::Field] = &[$($crate::table::Field::new(
                [$($column,)? stringify!($field)][0],
                <$type as $crate::table::Cell<'a>>::KIND,
                concat!($($meaning),*).trim_ascii(),
            )),+];

            fn into_values(self) -> impl Iterator<Item = $crate::table::Value<'a>> {
                [$($crate::table::Value::from(self.$field)),+].into_iter()
            }

            fn from_row(
                columns: &[$crate::table::Cells<'a>],
                row: usize,
            ) -> std::result::Result<Self, &'static $crate::table::Field> {
                let mut columns = columns.iter().zip(Self::FIELDS);
                Ok(Self {$(
                    $field: {
                        let (cells, field) = columns.next().expect("there is a column per field");
                        $crate::table::Cell::read(cells.get(row)).ok_or(field)?
                    }
                ),+})
            }
        }
    };
}
pub(crate) use record;

#[cfg(test)]
mod tests {
    use crate::table::Table;

    record! {
        struct Written<'a> in "written" {
            name: &'a str,
            score: f64,
            count: Option<usize>,
            tags: Vec<String>,
        }
    }

    fn table() -> Table {
        let full = Written {
            name: "Ash",
            score: 7.5,
            count: Some(2),
            tags: vec!["a".to_owned()],
        };
        Table::from_records([
            full,
            Written {
                score: f64::NAN,
                ..Written::default()
            },
        ])
        .unwrap()
    }

    #[test]
    fn what_is_missing_is_null_and_reads_back() {
        let table = table();
        assert!(
            table
                .frame()
                .columns()
                .iter()
                .all(|column| column.null_count() == 1)
        );
        let rows: Vec<Written<'_>> = table.records().unwrap();
        assert_eq!(
            (rows[0].name, rows[0].score, rows[0].count),
            ("Ash", 7.5, Some(2))
        );
        assert_eq!(
            (rows[1].name, rows[1].count, rows[1].tags.len()),
            ("", None, 0)
        );
    }

    #[test]
    fn an_unknown_column_or_a_wrong_type_is_an_error() {
        record! { struct Misspelt<'a> { nmae: &'a str } }
        record! { struct Mistyped { name: f64 } }
        record! { struct NeverMissing { count: usize } }
        let table = table();
        assert_eq!(
            table.records::<Misspelt<'_>>().unwrap_err().code(),
            "unknown_column"
        );
        assert_eq!(
            table.select(&["nmae"]).unwrap_err().code(),
            "unknown_column"
        );
        assert_eq!(
            table.records::<Mistyped>().unwrap_err().code(),
            "wrong_column_type"
        );
        assert_eq!(
            table.records::<NeverMissing>().unwrap_err().code(),
            "wrong_column_type"
        );
    }
}
