use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;

use super::print::Style;
use crate::base::error::Result;
use crate::base::folder::write_file;
use crate::calibrate::{Experiment, Row, calibrate};
use crate::output::figures::{WIDE, of_calibration};
use crate::table::Table;
use crate::table::export::csv_file;

/// Measure coverage, false findings and power in simulated studies. Exits with 1 if a headline falls short
#[derive(clap::Args)]
pub struct Arguments {
    /// The kinds of study (default: all)
    #[arg(value_enum)]
    experiments: Vec<Experiment>,
    /// Studies per scenario and size
    #[arg(long, default_value_t = 500)]
    studies: usize,
    /// The numbers of models, or else of items or texts
    #[arg(long, value_delimiter = ',', default_value = "12,21,50")]
    sizes: Vec<usize>,
    /// Write calibration.csv and calibration.svg into this folder, and print only the rows that are not ok
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let experiments = match arguments.experiments.as_slice() {
        [] => Experiment::value_variants(),
        chosen => chosen,
    };
    let mut rows = Vec::new();
    for &experiment in experiments {
        rows.extend(calibrate(experiment, arguments.studies, &arguments.sizes)?);
    }
    let falls_short = rows.iter().any(Row::breaks_promise);
    if let Some(folder) = &arguments.out {
        csv_file(&Table::from_records(rows.iter().cloned())?, folder)?;
        write_file(
            &folder.join("calibration.svg"),
            of_calibration(&rows).svg(1.25 * WIDE),
        )?;
        rows.retain(|row| row.verdict != "ok");
    }
    arguments.style.table(&Table::from_records(rows)?, None)?;
    Ok(ExitCode::from(u8::from(falls_short)))
}
