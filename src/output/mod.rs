//! Results as files, tables, figures and sentences.

pub mod figures;
mod numbers;
mod package;
pub mod render;
pub mod report;
pub mod view;
mod workbook;

use std::path::Path;

use rayon::prelude::*;

use crate::base::error::Result;
use crate::base::folder::{self, write_file};
use crate::results::{Results, Run, estimate};
use crate::table::old::Table;
use crate::table::{export, parquet};

/// Fills a results folder.
pub fn write(results: &Results, folder: &Path) -> Result<()> {
    let estimates = estimate::to_table(&results.estimates);
    let tables = folder.join("tables");
    folder::create(&tables)?;
    let mut placed: Vec<(&Table, &Path)> = vec![(&estimates, folder), (&results.problems, folder)];
    placed.extend(results.tables.iter().map(|table| (table, tables.as_path())));
    let write_tables = || {
        placed
            .par_iter()
            .try_for_each(|(table, folder)| export::csv_and_parquet(&table.framed(), folder))
    };
    let run = Run {
        tables: results
            .tables
            .iter()
            .map(|table| table.name.clone())
            .collect(),
        ..results.run.clone()
    };
    write_file(&folder.join("run.json"), folder::to_json(&run))?;
    results.draws.iter().try_for_each(|draws| {
        parquet::write(&draws.framed(), &folder.join("draws.parquet"), &[])
    })?;
    if *run.setting("no_report") == true {
        return write_tables();
    }
    let jobs: [&(dyn Fn() -> Result<()> + Sync); 4] = [
        &|| report::write(results, folder),
        &|| workbook::write(results, &estimates, &folder.join("tables.xlsx")),
        &|| {
            numbers::write(results, folder).and_then(|()| {
                write_file(
                    &folder.join("datapackage.json"),
                    package::describe(results, &estimates),
                )
            })
        },
        &write_tables,
    ];
    jobs.par_iter().try_for_each(|job| job())
}

impl Results {
    /// Writes a results folder. Earlier results in `folder` are replaced; anything else is an error.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::write(folder.as_ref(), crate::results::KIND, |folder| {
            write(self, folder)
        })
    }
}
