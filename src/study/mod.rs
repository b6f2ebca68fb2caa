//! A study: its tidy tables, its raw replies, and where they came from.

pub mod problems;
pub mod roster;
pub mod schema;
mod store;
pub mod tags;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::table::Table;
use crate::table::parquet::StoredTable;
use schema::{RATINGS, Schema};
pub use store::{STORE_KIND, is_store};

/// What a study says about itself. It travels from the recipe through the store to the results.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub title: Option<String>,
    pub credit: Option<String>,
    pub licence: Option<String>,
    pub simulated: bool,
    pub scale: Option<[f64; 2]>,
    /// The inputs and input flags, as words of a command line.
    pub arguments: Vec<String>,
    pub inputs: Vec<InputFile>,
    /// Analysis settings from the recipe.
    pub settings: serde_json::Map<String, serde_json::Value>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InputFile {
    pub file: String,
    pub sha256: String,
}

/// A table of a store is read only when something asks for it.
#[derive(Debug, Default)]
struct Slot {
    stored: Option<StoredTable>,
    loaded: OnceLock<Result<Table>>,
    old: OnceLock<crate::table::old::Table>,
}

/// The tables of one study, in memory or in a store. Made by [`import`](crate::import()).
#[derive(Debug)]
pub struct Study {
    pub(crate) about: About,
    pub(crate) problems: Table,
    tables: BTreeMap<String, Slot>,
}

impl Study {
    pub(crate) fn new(
        about: About,
        tables: impl IntoIterator<Item = Table>,
        problems: Table,
    ) -> Self {
        let slot = |table: Table| {
            (
                table.name.clone(),
                Slot {
                    stored: None,
                    loaded: OnceLock::from(Ok(table)),
                    old: OnceLock::new(),
                },
            )
        };
        Self {
            about,
            problems,
            tables: tables
                .into_iter()
                .filter(|table| !table.is_empty())
                .map(slot)
                .collect(),
        }
    }

    pub(crate) fn has(&self, schema: &Schema) -> bool {
        self.tables.contains_key(schema.name)
    }

    pub(crate) fn table(&self, name: &str) -> Result<Option<&Table>> {
        let Some(slot) = self.tables.get(name) else {
            return Ok(None);
        };
        let loaded = match &slot.stored {
            Some(stored) => Some(slot.loaded.get_or_init(|| {
                stored.read_as(&schema::Schema::named(name).map_or_else(
                    || schema::responses_table().fields().to_vec(),
                    Schema::stored_fields,
                ))
            })),
            None => slot.loaded.get(),
        };
        loaded
            .map(|table| table.as_ref().map_err(Clone::clone))
            .transpose()
    }

    /// Each table's name and number of rows.
    pub(crate) fn sizes(&self) -> BTreeMap<String, usize> {
        let size = |slot: &Slot| match (&slot.stored, slot.loaded.get()) {
            (Some(stored), _) => stored.len(),
            (None, Some(Ok(table))) => table.len(),
            _ => 0,
        };
        self.tables
            .iter()
            .map(|(name, slot)| (name.clone(), size(slot)))
            .collect()
    }

    pub(crate) fn old(&self, name: &str) -> Result<Option<&crate::table::old::Table>> {
        Ok(self
            .table(name)?
            .map(|table| self.tables[name].old.get_or_init(|| table.old())))
    }

    pub(crate) fn scan_ratings<T: Send>(
        &self,
        _: &[&str],
        reduce: impl Fn(&crate::table::old::Table) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.old(RATINGS.name)?.into_iter().map(reduce).collect()
    }
}
