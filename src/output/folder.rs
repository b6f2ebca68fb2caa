//! The results folder: writing it, and opening one of any format so far.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::{numbers, package, report, workbook};
use crate::analysis::sections;
use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::base::messages::ResultsFault;
use crate::base::warning::Warning;
use crate::results::{Estimate, Form, KIND, Results, Run, Statistic, estimate};
use crate::robust::tables::Robustness;
use crate::settings::Section;
use crate::study::problems::Listed;
use crate::study::read_problems;
use crate::table::parquet::{self, FORMAT_VERSION, StoredTable};
use crate::table::{Field, Record, Table, export, record};

impl Results {
    /// Writes a results folder. Earlier results in `folder` are replaced; anything else is an error.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::write(folder.as_ref(), KIND, |folder| fill(self, folder))
    }

    /// Reads a results folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let path = folder.join("run.json");
        let json = std::fs::read(&path).map_err(|_| not_results(folder))?;
        let mut run: Run = serde_json::from_slice(&json)
            .map_err(|cause| Error::cannot("read the file", &path, cause))?;
        if run.format_version > FORMAT_VERSION {
            return Err(Error::new(ResultsFault::NewerResults).at(folder.display()));
        }
        let estimates: Vec<Estimate> = stored(folder, Estimate::NAME)?.read()?.records()?;
        let mut tables = Vec::new();
        for name in &run.tables {
            let stored = stored(folder, &format!("tables/{name}"))?;
            tables.push(match declared_fields(name) {
                Some(fields) if run.format_version < FORMAT_VERSION => stored.read_as(fields)?,
                _ => stored.read()?,
            });
        }
        declare_statistics(&mut run, &estimates);
        let problems = read_problems(&stored(folder, Listed::NAME)?)?;
        let mut results = Self::new(estimates, tables, problems, run)?;
        if results.run.format_version < 2 {
            migrate_from_format_1(&mut results)?;
        }
        Ok(results)
    }
}

fn fill(results: &Results, folder: &Path) -> Result<()> {
    let estimates = estimate::to_table(&results.estimates)?;
    let tables = results
        .tables
        .iter()
        .map(|table| table.name.clone())
        .collect();
    let run = Run {
        tables,
        format_version: FORMAT_VERSION,
        ..results.run.clone()
    };
    write_file(&folder.join("run.json"), folder::to_json(&run))?;
    if let Some(draws) = &results.draws {
        parquet::write(draws, &folder.join("draws.parquet"), &[])?;
    }
    if results.settings.no_report {
        return write_tables(results, &estimates, folder);
    }
    // Composing runs polars queries, which must not wait inside a rayon job.
    let document = report::compose(results)?;
    let jobs: [&(dyn Fn() -> Result<()> + Sync); 5] = [
        &|| report::write(&document, folder),
        &|| workbook::write(results, &estimates, &folder.join("tables.xlsx")),
        &|| numbers::write(results, folder),
        &|| {
            write_file(
                &folder.join("datapackage.json"),
                package::describe(results, &estimates),
            )
        },
        &|| write_tables(results, &estimates, folder),
    ];
    jobs.par_iter().try_for_each(|job| job())
}

fn write_tables(results: &Results, estimates: &Table, folder: &Path) -> Result<()> {
    let below = folder.join("tables");
    folder::create(&below)?;
    let mut placed: Vec<(&Table, &Path)> = vec![(estimates, folder), (&results.problems, folder)];
    placed.extend(results.tables.iter().map(|table| (table, below.as_path())));
    placed
        .par_iter()
        .try_for_each(|(table, folder)| export::csv_and_parquet(table, folder))
}

fn not_results(folder: &Path) -> Error {
    Error::new(ResultsFault::NotResults).at(folder.display())
}

fn stored(folder: &Path, name: &str) -> Result<StoredTable> {
    StoredTable::open(&folder.join(format!("{name}.parquet")))?.ok_or_else(|| not_results(folder))
}

/// Today's columns of a table. Those that an older file lacks read as missing.
fn declared_fields(name: &str) -> Option<&'static [Field]> {
    if name == Robustness::NAME {
        return Some(Robustness::FIELDS);
    }
    let mut tables = sections::all().flat_map(|section| section.tables);
    tables
        .find(|table| table.name == name)
        .map(|table| table.fields)
}

/// Gives each statistic today's declaration. One that this release does not know keeps its wording, and is inexact.
fn declare_statistics(run: &mut Run, estimates: &[Estimate]) {
    for estimate in estimates {
        if !run.statistics.contains_key(&estimate.statistic) {
            run.statistics.insert(
                estimate.statistic.clone(),
                Statistic::new("", Form::Number, "the estimate"),
            );
        }
    }
    for (name, statistic) in &mut run.statistics {
        statistic.name = name.clone().into();
    }
    for declared in sections::statistics() {
        if let Some(statistic) = run.statistics.get_mut(&*declared.name) {
            *statistic = declared;
        }
    }
}

record! {
    struct Grouped {
        model: String,
        group: Option<String>,
        condition: String,
    }
}

/// Format 1 had no codes, and told groups apart only in the leaderboard.
fn migrate_from_format_1(results: &mut Results) -> Result<()> {
    results.run.warning_details = results
        .run
        .warnings
        .iter()
        .cloned()
        .map(Warning::uncoded)
        .collect();
    let leaderboard = results.table(sections::spec(Section::Leaderboard).pivots[0].name);
    let mut parts: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
    for Grouped {
        model,
        group,
        condition,
    } in leaderboard.map_or(Ok(Vec::new()), Table::records)?
    {
        if let Some(group) = group {
            parts.entry(condition).or_default().insert(model, group);
        }
    }
    results.run.parts = parts;
    Ok(())
}
