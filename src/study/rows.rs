//! The rows that a results folder keeps, so that two estimates can be paired and any traced to its evidence.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use super::problems::Listed;
use super::schema::{PROSE, RESPONSES, SCHEMAS};
use super::{About, Slot, Study, open_intact};
use crate::base::error::Result;
use crate::base::folder::{self, Audit};
use crate::table::{Builder, Table, parquet};

const FOLDER: &str = "rows";
/// More would make the folder a second store, and take longer to write than to analyse.
pub const MOST_KEPT_ROWS: usize = 500_000;

impl Study {
    fn names_for_results(&self, with_replies: bool) -> impl Iterator<Item = &'static str> {
        let kept = SCHEMAS
            .into_iter()
            .filter(move |schema| with_replies || schema.is_kept_with_results());
        let names = kept
            .map(|schema| schema.name)
            .chain(with_replies.then_some(RESPONSES));
        names.filter(|name| self.tables.contains_key(*name))
    }

    pub(crate) fn rows_for_results(&self) -> usize {
        self.names_for_results(false)
            .map(|name| self.tables[name].len())
            .sum()
    }

    /// Its tables as results keep them: without the models' words unless those are wanted, and never with the records
    /// of the calls, which can hold anything.
    pub(crate) fn for_results(&self, with_replies: bool) -> Result<Vec<Table>> {
        let is_wording = |name: &str| PROSE.contains(&name) || name == "answer";
        let mut tables = Vec::new();
        for name in self.names_for_results(with_replies) {
            let Some(table) = self.table(name)? else {
                continue;
            };
            let mut frame = table.frame().clone();
            for field in table.fields() {
                if (name == RESPONSES && field.name == "record")
                    || (!with_replies && is_wording(&field.name))
                {
                    frame.with_column(field.blank(table.len()))?;
                }
            }
            let mut kept = table.with_frame(&frame)?;
            name.clone_into(&mut kept.name);
            tables.push(kept);
        }
        Ok(tables)
    }

    /// Gives the names of the tables that it wrote.
    pub(crate) fn write_rows(&self, results: &Path, with_replies: bool) -> Result<Vec<String>> {
        let tables = self.for_results(with_replies)?;
        if !tables.is_empty() {
            folder::create(&results.join(FOLDER))?;
        }
        for table in &tables {
            parquet::write(
                table,
                &results.join(format!("{FOLDER}/{}.parquet", table.name)),
                &[],
            )?;
        }
        Ok(tables.into_iter().map(|table| table.name).collect())
    }

    /// `None` if there are none, or if any has changed.
    pub(crate) fn open_rows(
        audit: &mut Audit<'_>,
        names: &[String],
        about: About,
    ) -> Result<Option<Self>> {
        let mut tables = BTreeMap::new();
        for name in names {
            let place = format!("{FOLDER}/{name}");
            // Someone who shares results may well take the rows out.
            let is_there = audit.folder.join(format!("{place}.parquet")).is_file();
            let Some(stored) = is_there
                .then(|| open_intact(audit, &place))
                .transpose()?
                .flatten()
            else {
                return Ok(None);
            };
            tables.insert(
                name.clone(),
                Slot::Stored(Box::new(stored), OnceLock::new()),
            );
        }
        let empty = Study::new(about, [], Builder::of::<Listed<'_>>().finish()?);
        Ok((!tables.is_empty()).then_some(Self {
            tables,
            is_selected: true,
            ..empty
        }))
    }
}
