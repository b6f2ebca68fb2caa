//! How often the default intervals cover the truth.

mod duels;
mod gains;
mod survey;

use crate::analysis::analyze_focused;
use crate::analysis::context::Focus;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::progress::Progress;
use crate::results::{Estimate, Results, format};
use crate::settings::Settings;
use crate::stats::describe::mean;
use crate::study::Study;
use crate::table::old::Table;
use crate::table::{Field, Kind, Value, text};

const RESAMPLES: usize = 1000;

/// A row of the table, and whether one study counts toward its share.
type Outcome = (&'static str, bool);

/// Simulates and analyses one study, given its size and its seed.
type Trial = Box<dyn Fn(usize, u64) -> Result<Vec<Outcome>> + Sync>;

/// Computes only the statistics that these keys need.
fn analyze(study: &Study, settings: &Settings, statistics: &[&str]) -> Result<Results> {
    let names = statistics
        .iter()
        .map(|key| key.split('.').next().unwrap_or(key).to_owned());
    analyze_focused(
        study,
        settings,
        &Focus {
            statistics: Some(names.collect()),
            skips_axes: true,
        },
    )
}

/// `None` where there is no interval, since then nothing was claimed.
fn covers(estimate: &Estimate, truth: f64) -> Option<bool> {
    estimate
        .interval()
        .map(|[low, high]| low <= truth && truth <= high)
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Experiment {
    Survey,
    Duels,
    Reviews,
}

/// `sizes` count the models of a survey, and the items of the other experiments.
pub fn calibrate(experiment: Experiment, studies: usize, sizes: &[usize]) -> Result<Table> {
    match experiment {
        Experiment::Survey => coverage(
            "models",
            &survey::rows(),
            &survey::scenarios(sizes)?,
            studies,
            sizes,
        ),
        Experiment::Duels => coverage("items", &duels::ROWS, &duels::scenarios()?, studies, sizes),
        Experiment::Reviews => coverage(
            "items",
            &gains::ROWS,
            &gains::scenarios(sizes)?,
            studies,
            sizes,
        ),
    }
}

/// A row per statistic and a column per scenario, each cell with the coverage at each size.
fn coverage(
    unit: &str,
    names: &[&'static str],
    scenarios: &[(&'static str, Trial)],
    studies: usize,
    sizes: &[usize],
) -> Result<Table> {
    let progress = Progress::start("calibrating", studies * sizes.len() * scenarios.len());
    let mut fields = vec![text("statistic", "The interval")];
    let mut rows: Vec<Vec<Value<'_>>> = names.iter().map(|&name| vec![name.into()]).collect();
    let mut first_seed = 0;
    for (scenario, trial) in scenarios {
        let mut cells = vec![Vec::new(); names.len()];
        for &size in sizes {
            let run = |study: usize| {
                trial(size, (first_seed + study) as u64).inspect(|_| progress.advance(1))
            };
            let outcomes: Vec<Outcome> = parallel::try_map(studies, run)?.concat();
            first_seed += studies;
            for (name, cell) in names.iter().zip(&mut cells) {
                let share = mean(
                    outcomes
                        .iter()
                        .filter(|(of, _)| of == name)
                        .map(|&(_, covers)| f64::from(covers)),
                );
                cell.push(Some(share).filter(|share| !share.is_nan()));
            }
        }
        fields.push(Field::new(scenario, Kind::Text, "Coverage in percent"));
        rows.iter_mut()
            .zip(cells)
            .for_each(|(row, cell)| row.push(percentages(&cell).into()));
    }
    let sizes = sizes
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(" / ");
    let description = format!(
        "Coverage of 95% intervals in percent, at {sizes} {unit}, from {studies} simulated studies each"
    );
    let mut table = Table::new("calibration", &description, fields);
    rows.into_iter().for_each(|row| table.push(row));
    Ok(table)
}

/// Nothing where the statistic has no interval at any size.
fn percentages(shares: &[Option<f64>]) -> Option<String> {
    let percent = |share: &Option<f64>| {
        share.map_or("none".to_owned(), |share| format::round(100.0 * share, 0))
    };
    shares
        .iter()
        .any(Option::is_some)
        .then(|| shares.iter().map(percent).collect::<Vec<_>>().join(" / "))
}
