//! The results folder: writing it, and opening one of any format so far.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::{numbers, package, report, workbook};
use crate::analysis::sections;
use crate::base::error::{Error, Result};
use crate::base::folder::{self, Audit, write_file};
use crate::base::messages::ResultsFault;
use crate::base::warning::Warning;
use crate::results::{Estimate, Form, KIND, Results, Run, Statistic, estimate};
use crate::robust::tables::Robustness;
use crate::settings::Section;
use crate::study::rewritten::Rewritten;
use crate::study::{About, Study, open_intact, read_problems};
use crate::table::parquet::{self, FORMAT_VERSION};
use crate::table::{Field, Record, Table, export, record};

const RUN: &str = "run.json";

impl Results {
    /// Writes a results folder. Earlier results in `folder` are replaced; anything else is an error.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::write(folder.as_ref(), KIND, |folder| fill(self, folder))
    }

    /// Reads a results folder. A file that has changed since it was written is named in [`Results::warnings`].
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let path = folder.join(RUN);
        let json = std::fs::read(&path).map_err(|_| not_results(folder))?;
        let mut run: Run = serde_json::from_slice(&json)
            .map_err(|cause| Error::cannot("read the file", &path, cause))?;
        if run.format_version > FORMAT_VERSION {
            return Err(Error::new(ResultsFault::NewerResults).at(folder.display()));
        }
        let mut audit = Audit::new(folder);
        audit.check(RUN);
        let estimates = read_estimates(&mut audit)?;
        let mut tables = Vec::new();
        for name in &run.tables {
            tables.push(read_table(&mut audit, name, run.format_version)?);
        }
        declare_statistics(&mut run, &estimates);
        let about = About {
            scale: run.scale,
            ..About::default()
        };
        let rows = Study::open_rows(&mut audit, &run.kept_rows, about)?;
        let problems = read_problems(&mut audit)?;
        let mut results = Self::new(estimates, tables, problems, run)
            .map_err(|error| error.at(path.display()))?;
        if results.run.format_version < 2 {
            migrate_from_format_1(&mut results)?;
        }
        results.rows = rows;
        results.folder_warnings = audit.warnings();
        for warning in audit.warnings() {
            results.run.warn(warning);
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
    let (rows, with_replies) = (results.kept_rows(), results.settings.with_replies);
    let run = Run {
        kept_rows: rows.map_or(Ok(Vec::new()), |rows| rows.write_rows(folder, with_replies))?,
        tables,
        format_version: FORMAT_VERSION,
        ..results.run.clone()
    };
    write_file(&folder.join(RUN), folder::to_json(&run))?;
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

fn read_estimates(audit: &mut Audit<'_>) -> Result<Vec<Estimate>> {
    let path = audit.folder.join(format!("{}.parquet", Estimate::NAME));
    let table = match open_intact(audit, Estimate::NAME)? {
        Some(stored) => stored.read_as(Estimate::FIELDS)?,
        None => {
            Rewritten::open(&path)?.read(Estimate::FIELDS, &["key", "statistic", "estimate"])?
        }
    };
    table.records()
}

fn read_table(audit: &mut Audit<'_>, name: &str, format_version: u32) -> Result<Table> {
    let place = format!("tables/{name}");
    let declared = declared_fields(name);
    if let Some(stored) = open_intact(audit, &place)? {
        return match declared {
            Some(fields) if format_version < FORMAT_VERSION => stored.read_as(fields),
            _ => stored.read(),
        };
    }
    let path = audit.folder.join(format!("{place}.parquet"));
    let rewritten = Rewritten::open(&path)?;
    let fields = declared.map_or_else(|| rewritten.fields(), <[Field]>::to_vec);
    rewritten.read(&fields, &[])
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
            // A gain is in points of a scale for ratings, and in percentage points for duels.
            let form = if statistic.form == Form::Points {
                Form::Points
            } else {
                declared.form
            };
            *statistic = Statistic { form, ..declared };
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
