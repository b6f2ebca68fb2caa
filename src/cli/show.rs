use std::path::PathBuf;
use std::process::ExitCode;

use super::open_results;
use super::print::{self, Style};
use crate::base::error::Result;

/// Print a table of results
///
/// Example:
///   mirrortest show results leaderboard --format markdown
///
/// prints
///   | model | rank | peer score | ...
///   | Ash | 1 (1 to 4) | 7.67 (6.23 to 9.10) | ...
/// Without a table's name, it prints the headline tables and names the others.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A results folder
    results: PathBuf,
    /// The table, such as leaderboard, votes, estimates or problems
    table: Option<String>,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let results = open_results(&arguments.results)?;
    match &arguments.table {
        Some(name) => arguments
            .style
            .table(&results.any_table(name)?, Some(&results))?,
        None => {
            arguments.style.headlines(&results)?;
            print::note(&format!(
                "Tables: estimates, problems, {}.",
                results.run.tables.join(", ")
            ));
        }
    }
    print::simulated(results.run.simulated && !arguments.style.is_for_people());
    Ok(ExitCode::SUCCESS)
}
