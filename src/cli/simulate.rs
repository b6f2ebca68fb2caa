use std::path::PathBuf;
use std::process::ExitCode;

use super::print;
use crate::base::error::Result;
use crate::simulate::{self, Design};

/// Write a fictional study whose truth is known
///
/// Example:
///   mirrortest simulate --models 12 --items 5 --out study
///   mirrortest analyze study --out results
///
/// The estimates in results should be near those in study/truth.csv.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    design: Design,
    /// Write the survey as raw replies, as the models would have given them
    #[arg(long)]
    replies: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    simulate::write(&arguments.design, arguments.replies, &arguments.out)?;
    print::simulated(true);
    print::note(&format!(
        "Wrote {}. Its true values are in truth.csv.",
        arguments.out.display()
    ));
    Ok(ExitCode::SUCCESS)
}
