use std::process::ExitCode;

use super::print::Style;
use crate::Result;
use crate::simulate::calibrate::calibrate;

/// Measure how often the default intervals cover the truth in simulated studies
#[derive(clap::Args)]
pub struct Arguments {
    /// Studies per scenario and size
    #[arg(long, default_value_t = 500)]
    studies: usize,
    /// The numbers of models
    #[arg(long, value_delimiter = ',', default_value = "6,12,21,50")]
    models: Vec<usize>,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    arguments.style.table(&calibrate(arguments.studies, &arguments.models)?, None)?;
    Ok(ExitCode::SUCCESS)
}
