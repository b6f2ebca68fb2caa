//! The store: a folder with one Parquet file per table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{About, Slot, Study, schema};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::table::export;
use crate::table::parquet::{self, StoredTable};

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

pub fn is_store(path: &Path) -> bool {
    let responses = file(path, "responses");
    // A file of a newer format is an error here, and opening the store will say so.
    folder::kind(path).is_some_and(|kind| kind == STORE_KIND)
        || (responses.is_file() && !matches!(StoredTable::open(&responses), Ok(None)))
}

impl Study {
    /// Writes the study as a Parquet store. An earlier store in `folder` is replaced; anything else is an error.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let manifest = Manifest {
            about: self.about.clone(),
            tables: self.sizes(),
        };
        folder::write(folder.as_ref(), STORE_KIND, |store| {
            for name in self.tables.keys().filter(|name| *name != "responses") {
                self.table(name)?.map_or(Ok(()), |table| {
                    parquet::write(table, &file(store, name), &[])
                })?;
            }
            let no_responses = schema::responses_table().framed();
            let responses = self.table("responses")?.unwrap_or(&no_responses);
            parquet::write(
                responses,
                &file(store, "responses"),
                &[(MANIFEST_KEY, folder::to_json(&manifest))],
            )?;
            export::csv_and_parquet(&self.problems, store)
        })
    }

    pub(crate) fn open(store: &Path) -> Result<Self> {
        let changed = |table: &str| {
            Error::new("this file is missing from the store, or was changed after the import")
                .at(file(store, table).display())
                .help("import again; to analyse an edited table, name the file itself instead of the store")
        };
        let open = |table: &str| match file(store, table) {
            path if path.is_file() => StoredTable::open(&path)?.ok_or_else(|| changed(table)),
            _ => Err(changed(table)),
        };
        let manifest = open("responses")?
            .metadata
            .get(MANIFEST_KEY)
            .and_then(|json| serde_json::from_str(json).ok());
        let Manifest {
            about,
            tables: sizes,
        } = manifest.ok_or_else(|| changed("responses"))?;
        let mut tables = BTreeMap::new();
        for (name, rows) in sizes {
            let stored = Some(open(&name)?)
                .filter(|stored| stored.len() == rows)
                .ok_or_else(|| changed(&name))?;
            tables.insert(
                name,
                Slot {
                    stored: Some(stored),
                    ..Slot::default()
                },
            );
        }
        Ok(Self {
            about,
            problems: open("problems")?
                .read_as(<super::problems::Listed<'_> as crate::table::Record>::FIELDS)?,
            tables,
        })
    }
}
