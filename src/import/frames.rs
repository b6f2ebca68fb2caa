//! What the steps on whole tables share.

use std::collections::BTreeMap;

use polars::prelude::{DataFrame, DataType, Expr, col, lit};

use super::builder::Log;
use super::kept;
use crate::base::error::Result;
use crate::study::problems::Origin;
use crate::study::schema::Schema;
use crate::table::{self, Table, record};

/// The tables that have any rows, by name.
pub type Tables = BTreeMap<&'static str, Table>;

/// The name of a column that holds each row's place in its table.
pub const ROW: &str = "row";

type Builders = BTreeMap<&'static str, table::Builder>;

/// The unread trials end their table, so that its columns are typed and spelt alike in both.
pub fn finish(builders: Builders, unread: Builders, log: &mut Log) -> Result<Tables> {
    let mut tables = Tables::new();
    for (name, builder) in builders
        .into_iter()
        .chain(unread)
        .filter(|(_, builder)| !builder.is_empty())
    {
        let table = match tables.remove(name) {
            Some(answered) => answered.append(&builder.finish()?)?,
            None => builder.finish()?,
        };
        tables.insert(name, table);
    }
    for (name, table) in &mut tables {
        let schema = Schema::named(name).expect("a builder is made from a schema");
        *table = kept::typed(table, schema, log)?;
    }
    Ok(tables)
}

/// Where each row came from.
pub fn origins(frame: &DataFrame) -> Result<Vec<Origin>> {
    record! {
        struct Source<'a> {
            source_file: &'a str,
            source_line: Option<usize>,
            source_record: Option<usize>,
        }
    }
    let sources: Vec<Source<'_>> = table::read(frame)?;
    Ok(sources
        .iter()
        .map(|source| Origin::new(source.source_file, source.source_line, source.source_record))
        .collect())
}

/// One number for a row of categorical columns. Rows that agree get the same number.
///
/// With one or two columns no other rows do; with more, a few may. The numbers differ from run to run.
pub fn fingerprint(columns: &[&str]) -> Expr {
    /// Odd, with well-mixed bits (Knuth's MMIX), so that products which wrap around stay apart.
    const MIXING: u64 = 6_364_136_223_846_793_005;
    let base = if columns.len() > 2 { MIXING } else { 1 << 32 };
    let mut number = unsigned(0);
    for &name in columns {
        let code = col(name).to_physical().cast(DataType::UInt64);
        number = number * unsigned(base) + code.fill_null(unsigned(u32::MAX.into()));
    }
    number
}

fn unsigned(number: u64) -> Expr {
    lit(polars::prelude::Scalar::from(number))
}
