//! Results as files, tables, figures and sentences.

pub mod escape;
pub mod export;
pub mod figures;
pub mod format;
mod numbers;
mod package;
pub mod render;
pub mod report;
pub mod view;
pub mod words;
mod workbook;

use std::path::Path;

use rayon::prelude::*;

use crate::error::Result;
use crate::folder::{self, write_file};
use crate::results::{Results, Run, estimate};
use crate::table::{Table, parquet};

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
            .try_for_each(|(table, folder)| export::csv_and_parquet(table, folder))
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
    results
        .draws
        .iter()
        .try_for_each(|draws| parquet::write(draws, &folder.join("draws.parquet"), &[]))?;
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
