//! The rows that a results folder keeps, so that any two of its estimates can be paired. They hold no model's words.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use super::problems::Listed;
use super::schema::{PROSE, SCHEMAS};
use super::{About, Slot, Study, open_intact};
use crate::base::error::Result;
use crate::base::folder::{self, Audit};
use crate::table::{Builder, parquet};

const FOLDER: &str = "rows";

impl Study {
    fn tables_for_results(&self) -> impl Iterator<Item = (&'static str, &Slot)> {
        let kept = SCHEMAS
            .into_iter()
            .filter(|schema| schema.is_kept_with_results());
        kept.filter_map(|schema| Some((schema.name, self.tables.get(schema.name)?)))
    }

    pub(crate) fn rows_for_results(&self) -> usize {
        self.tables_for_results().map(|(_, slot)| slot.len()).sum()
    }

    /// Gives the names of the tables that it wrote.
    pub(crate) fn write_rows(&self, results: &Path) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (name, _) in self.tables_for_results() {
            let Some(table) = self.table(name)? else {
                continue;
            };
            let mut frame = table.frame().clone();
            let is_wording = |name: &str| PROSE.contains(&name) || name == "answer";
            for field in table
                .fields()
                .iter()
                .filter(|field| is_wording(&field.name))
            {
                frame.with_column(field.blank(table.len()))?;
            }
            if names.is_empty() {
                folder::create(&results.join(FOLDER))?;
            }
            parquet::write(
                &table.with_frame(&frame)?,
                &results.join(format!("{FOLDER}/{name}.parquet")),
                &[],
            )?;
            names.push(name.to_owned());
        }
        Ok(names)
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
