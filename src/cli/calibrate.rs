use std::process::ExitCode;

use super::print::Style;
use crate::base::error::Result;
use crate::simulate::calibrate::{Experiment, calibrate};

/// Measure how often the default intervals cover the truth in simulated studies
#[derive(clap::Args)]
pub struct Arguments {
    /// The kinds of study
    #[arg(value_enum, default_values = ["survey", "duels", "reviews"])]
    experiments: Vec<Experiment>,
    /// Studies per scenario and size
    #[arg(long, default_value_t = 500)]
    studies: usize,
    /// The numbers of models in a survey, or else of items
    #[arg(long, value_delimiter = ',', default_value = "6,12,21,50")]
    sizes: Vec<usize>,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    for experiment in arguments.experiments {
        arguments.style.table(
            &calibrate(experiment, arguments.studies, &arguments.sizes)?,
            None,
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
