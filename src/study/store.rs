//! The store: a folder with one Parquet file per table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use polars::prelude::{col, lit};
use serde::{Deserialize, Serialize};

use super::problems::Listed;
use super::rewritten::Rewritten;
use super::schema::{self, RESPONSES, Schema};
use super::{About, Slot, Study, fields_with_kept};
use crate::base::error::{Error, Result};
use crate::base::folder::{self, Audit};
use crate::base::messages::{FileFault, FileWarning, UNCODED};
use crate::base::warning::Warning;
use crate::table::parquet::{self, StoredTable};
use crate::table::{Record, Table, export, query};

pub const STORE_KIND: &str = "store";
const MANIFEST_KEY: &str = "mirrortest.study";
/// A copy of the manifest, since most programs drop a Parquet file's metadata when they write it again.
const SPARE_MANIFEST: &str = ".study.json";

/// Kept in the metadata of `responses.parquet`, which every store has.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    about: About,
    tables: BTreeMap<String, usize>,
}

fn file_name(table: &str) -> String {
    format!("{table}.parquet")
}

fn file(store: &Path, table: &str) -> PathBuf {
    store.join(file_name(table))
}

/// A table of a store or a results folder. `None`, and a note in the audit, if it is not as it was written.
pub fn open_intact(audit: &mut Audit<'_>, table: &str) -> Result<Option<StoredTable>> {
    let name = file_name(table);
    audit.check(&name);
    if audit.has_changed(&name) {
        return Ok(None);
    }
    let stored = StoredTable::open(&file(audit.folder, table))?;
    if stored.is_none() {
        audit.note_change(&name);
    }
    Ok(stored)
}

fn require_file(store: &Path, table: &str) -> Result<PathBuf> {
    let path = file(store, table);
    if !path.is_file() {
        return Err(Error::new(FileFault::StoreChanged).at(path.display()));
    }
    Ok(path)
}

pub fn is_store(path: &Path) -> bool {
    let responses = file(path, RESPONSES);
    // A file of a newer format is an error here, and opening the store will say so.
    folder::kind(path).is_some_and(|kind| kind == STORE_KIND)
        || (responses.is_file() && !matches!(StoredTable::open(&responses), Ok(None)))
}

/// The problems of a store or a results folder. Those of format 1 have no code of their own.
pub fn read_problems(audit: &mut Audit<'_>) -> Result<Table> {
    let problems = match open_intact(audit, Listed::NAME)? {
        Some(stored) => stored.read_as(Listed::FIELDS)?,
        None => Rewritten::open(&file(audit.folder, Listed::NAME))?.read(Listed::FIELDS, &[])?,
    };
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
        for name in schema::stored_names() {
            if let Some(Slot::Stored(stored, _)) = self.tables.get(&name)
                && stored.scratch.is_some()
            {
                stored.copy_to(&file(store, &name))?;
            } else if let Some(table) = self.table(&name)? {
                parquet::write(table, &file(store, &name), &[])?;
            }
        }
        let manifest = folder::to_json(&Manifest {
            about: self.about.clone(),
            tables: self.sizes(),
        });
        folder::write_file(&store.join(SPARE_MANIFEST), &manifest)?;
        let no_responses = schema::responses_builder().finish()?;
        let responses = self.table(RESPONSES)?.unwrap_or(&no_responses);
        parquet::write(
            responses,
            &file(store, RESPONSES),
            &[(MANIFEST_KEY, manifest)],
        )?;
        export::csv_and_parquet(&self.problems, store)
    }

    pub(crate) fn open(store: &Path) -> Result<Self> {
        let mut audit = Audit::new(store);
        let manifest = read_manifest(&mut audit)?;
        let is_manifest_lost = manifest.is_none();
        let Manifest {
            mut about,
            tables: sizes,
        } = manifest.unwrap_or_default();
        let mut tables = BTreeMap::new();
        let names: Vec<String> = schema::stored_names().collect();
        for name in names.iter().map(String::as_str).chain([RESPONSES]) {
            let rows = sizes.get(name).copied();
            if rows.is_some() || audit.lists(&file_name(name)) || file(store, name).is_file() {
                let slot = open_slot(&mut audit, name, rows)?;
                if slot.len() > 0 {
                    tables.insert(name.to_owned(), slot);
                }
            }
        }
        require_file(store, Listed::NAME)?;
        let problems = read_problems(&mut audit)?;
        let mut folder_warnings = audit.warnings();
        if is_manifest_lost {
            let file = audit.shown(&file_name(RESPONSES));
            folder_warnings.push(Warning::new(FileWarning::StudyDetailsLost { file }));
        }
        // First, because only so many warnings are printed.
        about.warnings.splice(..0, folder_warnings.clone());
        Ok(Self {
            about,
            problems,
            folder_warnings,
            is_edited: audit.has_changes(),
            is_selected: false,
            tables,
        })
    }
}

fn open_slot(audit: &mut Audit<'_>, table: &str, rows: Option<usize>) -> Result<Slot> {
    let path = require_file(audit.folder, table)?;
    if let Some(stored) = open_intact(audit, table)? {
        // All that there is to go by in a store without its hashes.
        if rows.is_some_and(|rows| stored.len() != rows) {
            audit.note_change(&file_name(table));
        }
        return Ok(Slot::Stored(Box::new(stored), OnceLock::new()));
    }
    let required = Schema::of_stored(table).map_or(&[][..], |schema| schema.required);
    let rewritten = Rewritten::open(&path)?;
    let fields = fields_with_kept(table, &rewritten.fields());
    Ok(Slot::InMemory(rewritten.read(&fields, required)?))
}

fn read_manifest(audit: &mut Audit<'_>) -> Result<Option<Manifest>> {
    let responses = require_file(audit.folder, RESPONSES)?;
    if let Some(json) = Rewritten::open(&responses)?.metadata(MANIFEST_KEY)
        && let Ok(manifest) = serde_json::from_str(json)
    {
        return Ok(Some(manifest));
    }
    let Ok(json) = std::fs::read(audit.folder.join(SPARE_MANIFEST)) else {
        return Ok(None);
    };
    audit.check(SPARE_MANIFEST);
    Ok(serde_json::from_slice(&json).ok())
}
