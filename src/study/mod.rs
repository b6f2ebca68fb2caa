//! A study: its tidy tables, its raw replies, and where they came from.

pub mod probe;
pub mod problems;
pub mod rewritten;
pub mod roster;
mod rows;
pub mod schema;
mod store;
pub mod tags;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use polars::prelude::{DataFrame, Expr};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::parallel;
use crate::base::spelling::keyword;
use crate::base::warning::Warning;
use crate::table::parquet::{ROWS_PER_GROUP, StoredTable};
use crate::table::{Field, Kind, Table, query, record};
pub use rows::MOST_KEPT_ROWS;
use schema::{RATINGS, Schema};
pub use store::{STORE_KIND, is_store, open_intact, read_problems};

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
    /// Columns of the input that `--keep` could have kept.
    pub other_columns: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InputFile {
    pub file: String,
    pub sha256: String,
}

#[derive(Debug, Clone)]
enum Slot {
    InMemory(Table),
    /// Read only when something asks for it.
    Stored(Box<StoredTable>, OnceLock<Result<Table>>),
}

impl Slot {
    fn len(&self) -> usize {
        match self {
            Slot::InMemory(table) => table.len(),
            Slot::Stored(stored, _) => stored.len(),
        }
    }
}

/// The tables of one study, in memory or in a store. Made by [`import`](crate::import()).
#[derive(Debug)]
pub struct Study {
    pub(crate) about: About,
    pub(crate) problems: Table,
    /// Those of the warnings that concern the store that it was opened from.
    pub(crate) folder_warnings: Vec<Warning>,
    /// Whether its store has changed since it was written, so that its rows may break the rules of an import.
    pub(crate) is_edited: bool,
    /// Whether `--where` and `--by` have been applied to it.
    pub(crate) is_selected: bool,
    tables: BTreeMap<String, Slot>,
}

fn stored_fields(table: &str) -> Vec<Field> {
    Schema::of_stored(table).map_or_else(schema::response_fields, Schema::stored_fields)
}

/// Our columns of a table, and then the user's own among those `found` in its file.
fn fields_with_kept(table: &str, found: &[Field]) -> Vec<Field> {
    let mut fields = stored_fields(table);
    // pandas adds its index under a name that no kept column can have.
    let is_kept = |field: &&Field| keyword(&field.name) == field.name && field.kind != Kind::List;
    for field in found
        .iter()
        .filter(is_kept)
        .filter(|_| Schema::of_stored(table).is_some())
    {
        if fields.iter().all(|own| own.name != field.name) {
            fields.push(field.clone());
        }
    }
    fields
}

impl Study {
    /// The same study with these tables in the place of their namesakes.
    pub(crate) fn with_tables(&self, replaced: impl IntoIterator<Item = Table>) -> Self {
        let mut tables = self.tables.clone();
        tables.extend(
            replaced
                .into_iter()
                .map(|table| (table.name.clone(), Slot::InMemory(table))),
        );
        tables.retain(|_, slot| slot.len() > 0);
        Self {
            about: self.about.clone(),
            problems: self.problems.clone(),
            folder_warnings: self.folder_warnings.clone(),
            tables,
            ..*self
        }
    }

    /// The same study with its ratings in a file.
    pub(crate) fn with_stored_ratings(mut self, stored: StoredTable) -> Self {
        self.tables.insert(
            RATINGS.name.to_owned(),
            Slot::Stored(Box::new(stored), OnceLock::new()),
        );
        self
    }

    pub(crate) fn without_table(mut self, name: &str) -> Self {
        self.tables.remove(name);
        self
    }

    /// The names of a table's kept columns. It need not be read for that.
    pub(crate) fn kept_in(&self, schema: &Schema) -> Vec<String> {
        let fields = match self.tables.get(schema.name) {
            None => return Vec::new(),
            Some(Slot::InMemory(table)) => table.fields(),
            Some(Slot::Stored(stored, _)) => stored.fields(),
        };
        let kept = fields_with_kept(schema.name, fields).split_off(schema.stored_fields().len());
        kept.into_iter()
            .map(|field| field.name.into_owned())
            .collect()
    }

    pub(crate) fn kept_columns(&self) -> Vec<String> {
        schema::SCHEMAS
            .into_iter()
            .flat_map(|schema| self.kept_in(schema))
            .collect()
    }

    /// Whether a table has anything in a column. A stored one need not be read for that.
    pub(crate) fn is_filled(&self, schema: &Schema, column: &str) -> bool {
        match self.tables.get(schema.name) {
            None => false,
            Some(Slot::InMemory(table)) => table.is_filled(column),
            Some(Slot::Stored(stored, _)) => stored.is_filled(column),
        }
    }

    /// Whether any row of a table meets a condition.
    pub(crate) fn has_row(&self, schema: &Schema, condition: Expr) -> Result<bool> {
        let Some(table) = self.table(schema.name)? else {
            return Ok(false);
        };
        let found = table
            .lazy()
            .select([condition.any(true).alias("found")])
            .collect()?;
        Ok(found.column("found")?.bool()?.get(0) == Some(true))
    }

    pub(crate) fn new(
        about: About,
        tables: impl IntoIterator<Item = Table>,
        problems: Table,
    ) -> Self {
        let filled = tables.into_iter().filter(|table| !table.is_empty());
        Self {
            about,
            problems,
            folder_warnings: Vec::new(),
            is_edited: false,
            is_selected: false,
            tables: filled
                .map(|table| (table.name.clone(), Slot::InMemory(table)))
                .collect(),
        }
    }

    pub(crate) fn has(&self, schema: &Schema) -> bool {
        self.tables.contains_key(schema.name)
    }

    pub(crate) fn table(&self, name: &str) -> Result<Option<&Table>> {
        match self.tables.get(name) {
            None => Ok(None),
            Some(Slot::InMemory(table)) => Ok(Some(table)),
            Some(Slot::Stored(stored, loaded)) => {
                let table =
                    loaded.get_or_init(|| stored.read_as(&fields_with_kept(name, stored.fields())));
                table.as_ref().map(Some).map_err(Clone::clone)
            }
        }
    }

    /// Each table's name and number of rows.
    pub(crate) fn sizes(&self) -> BTreeMap<String, usize> {
        let slots = self.tables.iter();
        slots
            .map(|(name, slot)| (name.clone(), slot.len()))
            .collect()
    }

    /// Applies `reduce` to some columns of the ratings a row group at a time, so that they need not all be in memory.
    pub(crate) fn scan_ratings<T: Send>(
        &self,
        columns: &[&str],
        reduce: impl Fn(DataFrame) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        match self.tables.get(RATINGS.name) {
            None => Ok(Vec::new()),
            Some(Slot::InMemory(table)) => {
                let chosen = table.select(columns)?;
                parallel::try_map(table.len().div_ceil(ROWS_PER_GROUP), |group| {
                    reduce(
                        chosen
                            .frame()
                            .slice((group * ROWS_PER_GROUP) as i64, ROWS_PER_GROUP),
                    )
                })
            }
            Some(Slot::Stored(stored, _)) => {
                let mut fields = RATINGS.stored_fields();
                fields.retain(|field| columns.contains(&&*field.name));
                parallel::try_map(stored.row_groups(), |group| {
                    reduce(stored.read_group(group, &fields)?)
                })
            }
        }
    }

    /// Every model's name in any table, in order.
    pub(crate) fn model_names(&self) -> Result<Vec<String>> {
        let rated = self.scan_ratings(RATINGS.names, |ratings| {
            query::distinct(&ratings, RATINGS.names)
        })?;
        let mut names: BTreeSet<String> = rated.into_iter().flatten().collect();
        for schema in schema::SCHEMAS
            .into_iter()
            .filter(|schema| **schema != RATINGS)
        {
            let columns = if *schema == schema::MODELS {
                schema.key
            } else {
                schema.names
            };
            if let Some(table) = self.table(schema.name)? {
                names.extend(query::distinct(table.frame(), columns)?);
            }
        }
        Ok(names.into_iter().collect())
    }

    /// The lab of each model that has one.
    pub(crate) fn labs(&self) -> Result<BTreeMap<&str, &str>> {
        let Some(models) = self.table(schema::MODELS.name)? else {
            return Ok(BTreeMap::new());
        };
        let members = models.records::<Member<'_>>()?.into_iter();
        Ok(members
            .filter_map(|member| Some((member.model, member.lab?)))
            .collect())
    }
}

record! {
    struct Member<'a> {
        model: &'a str,
        lab: Option<&'a str>,
    }
}
