use std::path::PathBuf;
use std::process::ExitCode;

use super::print::{self, Format, Style};
use super::{Flags, exit_status};
use crate::base::error::Result;
use crate::base::escape::plain;
use crate::base::folder;
use crate::claims::Verdict;
use crate::import::ImportOptions;
use crate::results;
use crate::robust::Grade;
use crate::robust::tables::Robustness;
use crate::settings::Settings;
use crate::table::Record;

/// Find which findings survive other reasonable choices
///
/// Example:
///   mirrortest robust ratings.csv --out results
///
/// grades each headline finding as robust, fragile or fails, and names what changes its verdict:
///   fragile  Models rate themselves higher than their peers rate them: holds in the main analysis
///            With --normalize zscore or --normalize rank, it is unsupported.
/// It writes everything that analyze does, and the tables robustness, specifications and influence.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// Files, folders, globs, a study.toml or a store
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The results folder to write
    #[arg(long, value_name = "RESULTS")]
    out: PathBuf,
    /// Test these claims instead of the headline findings
    #[arg(long, value_name = "FILE")]
    claims: Option<PathBuf>,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    style: Style,
}

fn paragraph(row: &Robustness<'_>) -> String {
    format!(
        "{:<9}{}: {} in the main analysis\n{:9}{}\n{:9}{}\n\n",
        row.grade.map_or("", Grade::name),
        plain(&row.claim),
        row.verdict.name(),
        "",
        plain(&row.reason),
        "",
        plain(row.details())
    )
}

pub fn run(arguments: Arguments, flags: Flags<'_>) -> Result<ExitCode> {
    folder::check_replaceable(&arguments.out, results::KIND)?;
    let claims = arguments
        .claims
        .as_deref()
        .map(super::read_claims)
        .transpose()?;
    let study = crate::import::import(
        &arguments.inputs,
        &arguments.options.wanting(&arguments.settings)?,
    )?;
    let (mut results, judgements) = crate::robust::robust(
        &study,
        &flags.settings(&arguments.settings, &study)?,
        claims,
    )?;
    if let Some(path) = &arguments.claims {
        results.run.command += &format!(
            " --claims {}",
            crate::base::escape::shell(&crate::base::folder::as_argument(path))
        );
    }
    results.save(&arguments.out)?;
    let table = results.any_table(Robustness::NAME)?;
    match arguments.style.format {
        Format::Table => {
            for row in table.records()? {
                print::out(&paragraph(&row))?;
            }
        }
        Format::Markdown | Format::Latex => arguments.style.table(
            &table.select(&["grade", "claim", "verdict", "summary"])?,
            Some(&results),
        )?,
        Format::Json | Format::Csv => arguments.style.table(&table, None)?,
    }
    print::saved(&results, &arguments.out)?;
    Ok(exit_status(
        arguments.claims.is_none()
            || judgements
                .iter()
                .all(|judged| judged.verdict == Verdict::Holds),
    ))
}
