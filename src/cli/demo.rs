use std::path::PathBuf;
use std::process::ExitCode;

use super::Flags;
use super::analyze::analyze_and_print;
use super::print::Style;
use crate::base::error::Result;
use crate::settings::Settings;

/// Run the whole pipeline on a simulated survey of 21 fictional models
///
/// Example:
///   mirrortest demo
///
/// prints the leaderboard, and writes results/report.html.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The results folder to write
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments, flags: Flags<'_>) -> Result<ExitCode> {
    let study = crate::import::example::study()?;
    analyze_and_print(
        &study,
        &flags.settings(&arguments.settings, &study)?,
        &arguments.out,
        arguments.style,
    )
}
