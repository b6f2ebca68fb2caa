use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Flags;
use super::print::{self, Style};
use crate::base::error::Result;
use crate::base::folder;
use crate::import::ImportOptions;
use crate::results;
use crate::settings::Settings;
use crate::study::Study;

/// Compute every estimate, and write the tables and the report
///
/// Example:
///   mirrortest analyze ratings.csv --scale 1:10 --out results
///
/// reads rows such as
///   rater,target,score
///   Ash,Ash,9
///   Birch,Ash,8
/// writes results/report.html and results/estimates.csv, and prints
///   model         rank            peer score   self score                    ego
///   Ash     1 (1 to 4)   7.67 (6.23 to 9.10)         9.00   1.33 (-0.10 to 2.77)
/// If your columns have other names, add --map rater=judge --map target=model.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// Files, folders, globs, a study.toml or a store
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The results folder to write
    #[arg(long, value_name = "RESULTS")]
    out: PathBuf,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments, flags: Flags<'_>) -> Result<ExitCode> {
    folder::check_replaceable(&arguments.out, results::KIND)?;
    let study = crate::import::import(
        &arguments.inputs,
        &arguments.options.wanting(&arguments.settings)?,
    )?;
    analyze_and_print(
        &study,
        &flags.settings(&arguments.settings, &study)?,
        &arguments.out,
        arguments.style,
    )
}

pub fn analyze_and_print(
    study: &Study,
    settings: &Settings,
    out: &Path,
    style: Style,
) -> Result<ExitCode> {
    let results = crate::analysis::analyze(study, settings)?;
    results.save(out)?;
    style.headlines(&results)?;
    print::saved(&results, out)?;
    Ok(ExitCode::SUCCESS)
}
