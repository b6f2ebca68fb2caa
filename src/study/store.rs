//! The store: a folder with one Parquet file per table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use polars::prelude::{col, lit};
use serde::{Deserialize, Serialize};

use super::problems::Listed;
use super::schema::{self, RESPONSES};
use super::{About, Slot, Study};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::messages::{FileFault, UNCODED};
use crate::table::parquet::{self, StoredTable};
use crate::table::{Record, Table, export, query};

pub const STORE_KIND: &str = "store";
const MANIFEST_KEY: &str = "mirrortest.study";

/// Kept in the metadata of `responses.parquet`, which every store has.
#[derive(Serialize, Deserialize)]
struct Manifest {
    about: About,
    tables: BTreeMap<String, usize>,
}

fn file(store: &Path, table: &str) -> PathBuf {
    store.join(format!("{table}.parquet"))
}

fn changed(store: &Path, table: &str) -> Error {
    Error::new(FileFault::StoreChanged).at(file(store, table).display())
}

fn open_table(store: &Path, table: &str) -> Result<StoredTable> {
    let path = file(store, table);
    let stored = if path.is_file() {
        StoredTable::open(&path)?
    } else {
        None
    };
    stored.ok_or_else(|| changed(store, table))
}

pub fn is_store(path: &Path) -> bool {
    let responses = file(path, RESPONSES);
    // A file of a newer format is an error here, and opening the store will say so.
    folder::kind(path).is_some_and(|kind| kind == STORE_KIND)
        || (responses.is_file() && !matches!(StoredTable::open(&responses), Ok(None)))
}

/// The problems of a store or a results folder. Those of format 1 have no code of their own.
pub fn read_problems(stored: &StoredTable) -> Result<Table> {
    let problems = stored.read_as(Listed::FIELDS)?;
    if problems.is_empty() || !query::is_blank(problems.frame().column("code")?) {
        return Ok(problems);
    }
    let coded = problems
        .lazy()
        .with_column(col("code").fill_null(lit(UNCODED)));
    problems.with_frame(&coded.collect()?)
}

impl Study {
    /// Writes the study as a Parquet store. An earlier store in `folder` is replaced; anything else is an error.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::write(folder.as_ref(), STORE_KIND, |store| self.fill(store))
    }

    fn fill(&self, store: &Path) -> Result<()> {
        for schema in schema::SCHEMAS {
            if let Some(table) = self.table(schema.name)? {
                parquet::write(table, &file(store, schema.name), &[])?;
            }
        }
        let manifest = Manifest {
            about: self.about.clone(),
            tables: self.sizes(),
        };
        let no_responses = schema::responses_builder().finish()?;
        let responses = self.table(RESPONSES)?.unwrap_or(&no_responses);
        parquet::write(
            responses,
            &file(store, RESPONSES),
            &[(MANIFEST_KEY, folder::to_json(&manifest))],
        )?;
        export::csv_and_parquet(&self.problems, store)
    }

    pub(crate) fn open(store: &Path) -> Result<Self> {
        let responses = open_table(store, RESPONSES)?;
        let manifest = responses
            .metadata
            .get(MANIFEST_KEY)
            .and_then(|json| serde_json::from_str(json).ok());
        let Manifest {
            about,
            tables: sizes,
        } = manifest.ok_or_else(|| changed(store, RESPONSES))?;
        let mut tables = BTreeMap::new();
        for (name, rows) in sizes {
            let stored = open_table(store, &name)?;
            if stored.len() != rows {
                return Err(changed(store, &name));
            }
            tables.insert(name, Slot::Stored(Box::new(stored), OnceLock::new()));
        }
        let problems = read_problems(&open_table(store, Listed::NAME)?)?;
        Ok(Self {
            about,
            problems,
            tables,
        })
    }
}
