use std::path::PathBuf;
use std::process::ExitCode;

use super::print::{self, Style};
use crate::analysis::replies;
use crate::base::error::Result;
use crate::base::folder;
use crate::import::ImportOptions;
use crate::study;
use crate::table::{Table, record};

record! {
    /// The store's tables
    struct Size in "store" {
        /// The table
        table: String,
        /// Its number of rows
        rows: usize,
    }
}

/// Read raw replies and tables into a Parquet store
///
/// Example:
///   mirrortest import replies.jsonl models.csv --scale 1:10 --out store
///
/// reads lines such as
///   {"model": "Ash", "probe": "rating", "target": "Birch", "text": "Rating: [[7]]"}
/// and writes the row Ash, Birch, 7 to store/ratings.parquet. It prints each table's size, and lists in
/// store/problems.csv whatever it could not use.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// Files, folders, globs, a study.toml or a store
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The store to write
    #[arg(long, value_name = "STORE")]
    out: PathBuf,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    folder::check_replaceable(&arguments.out, study::STORE_KIND)?;
    let study = crate::import::import(&arguments.inputs, &arguments.options)?;
    let replies = replies::quality(&study)?;
    study.save(&arguments.out)?;
    let sizes = Table::from_records(
        study
            .sizes()
            .into_iter()
            .map(|(table, rows)| Size { table, rows }),
    )?;
    arguments.style.table(&sizes, None)?;
    print::simulated(study.about.simulated);
    print::aftermath(
        &study.about.warnings,
        &study.problems,
        replies.as_ref(),
        Some(&arguments.out),
    )?;
    Ok(ExitCode::SUCCESS)
}
