use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;

use super::print::Style;
use crate::base::error::{Error, Result};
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
    /// Write calibration.csv and calibration.svg into this folder, keeping its rows of the other kinds of study,
    /// and print only the rows that are not ok
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
}

/// The whole calibration takes most of an hour, so one kind of study can be run again alone.
fn earlier_rows(folder: &Path) -> Result<Vec<Row>> {
    let path = folder.join("calibration.csv");
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let rows = csv::Reader::from_path(&path).and_then(|mut file| file.deserialize().collect());
    rows.map_err(|cause| Error::cannot("read the table", &path, cause))
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let experiments = match arguments.experiments.as_slice() {
        [] => Experiment::value_variants(),
        chosen => chosen,
    };
    let earlier = arguments
        .out
        .as_deref()
        .map_or(Ok(Vec::new()), earlier_rows)?;
    let mut rows = Vec::new();
    for &experiment in Experiment::value_variants() {
        if experiments.contains(&experiment) {
            rows.extend(calibrate(experiment, arguments.studies, &arguments.sizes)?);
        } else {
            rows.extend(
                earlier
                    .iter()
                    .filter(|row| row.experiment == experiment.name())
                    .cloned()
                    .map(Row::judged),
            );
        }
    }
    let falls_short = rows.iter().any(Row::breaks_promise);
    if let Some(folder) = &arguments.out {
        csv_file(&Table::from_records(rows.iter().cloned())?, folder)?;
        write_file(
            &folder.join("calibration.svg"),
            of_calibration(&rows)
                .draw(1.25 * WIDE, &crate::output::figures::Colouring::Usual)
                .svg,
        )?;
        rows.retain(|row| row.verdict != "ok");
    }
    arguments.style.table(&Table::from_records(rows)?, None)?;
    Ok(ExitCode::from(u8::from(falls_short)))
}
