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
    /// The numbers of models, and for duels of items
    #[arg(long, value_delimiter = ',', default_value = "6,12,21,50")]
    sizes: Vec<usize>,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    for table in calibrate(arguments.studies, &arguments.sizes)? {
        arguments.style.table(&table, None)?;
    }
    Ok(ExitCode::SUCCESS)
}
