//! How often the default intervals cover the truth.

mod duels;
mod gains;
mod survey;

use crate::analysis::{Focus, analyze_focused};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::progress::Progress;
use crate::results::{Estimate, Results, Statistic, format};
use crate::settings::Settings;
use crate::stats::describe::mean;
use crate::study::problems::Listed;
use crate::study::{About, Study};
use crate::table::{Builder, Field, Kind, Table, Value, text};

const RESAMPLES: usize = 1000;

/// One interval, or one study, that counts in a row of the table.
struct Outcome {
    row: String,
    is_hit: bool,
}

/// Simulates and analyses one study, given its size and its seed.
type Trial = Box<dyn Fn(usize, u64) -> Result<Vec<Outcome>> + Sync>;

/// A column of the table.
struct Scenario {
    name: &'static str,
    trial: Trial,
}

fn study_of(tables: impl IntoIterator<Item = Table>) -> Result<Study> {
    let problems = Builder::of::<Listed<'_>>().finish()?;
    Ok(Study::new(About::default(), tables, problems))
}

/// Computes only these statistics.
fn analyze(
    study: &Study,
    settings: &Settings,
    statistics: impl IntoIterator<Item = &'static Statistic>,
) -> Result<Results> {
    let focus = Focus {
        statistics: Some(statistics.into_iter().map(name).collect()),
        skips_axes: true,
    };
    analyze_focused(study, settings, &focus)
}

fn name(statistic: &Statistic) -> String {
    statistic.name.to_string()
}

fn is_of(estimate: &Estimate, statistic: &Statistic) -> bool {
    estimate.statistic == statistic.name
}

/// `None` where there is no interval, since then nothing was claimed.
fn outcome(row: String, estimate: &Estimate, truth: f64) -> Option<Outcome> {
    let [low, high] = estimate.interval()?;
    Some(Outcome {
        row,
        is_hit: low <= truth && truth <= high,
    })
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Experiment {
    Survey,
    Duels,
    Reviews,
}

/// `sizes` count the models of a survey, and the items of the other experiments.
pub fn calibrate(experiment: Experiment, studies: usize, sizes: &[usize]) -> Result<Table> {
    let (unit, rows, scenarios) = match experiment {
        Experiment::Survey => ("models", survey::rows(), survey::scenarios(sizes)?),
        Experiment::Duels => ("items", duels::rows(), duels::scenarios()?),
        Experiment::Reviews => ("items", gains::rows(), gains::scenarios(sizes)?),
    };
    let columns = run(&scenarios, &rows, studies, sizes)?;

    let sizes: Vec<String> = sizes.iter().map(ToString::to_string).collect();
    let description = format!(
        "Coverage of 95% intervals in percent, at {} {unit}, from {studies} simulated studies each",
        sizes.join(" / ")
    );
    let mut fields = vec![text("statistic", "The interval")];
    for scenario in &scenarios {
        fields.push(Field::new(scenario.name, Kind::Text, "Coverage in percent"));
    }
    let mut table = Builder::new("calibration", &description, fields);
    for (index, row) in rows.iter().enumerate() {
        let mut values = vec![Value::from(row)];
        values.extend(columns.iter().map(|cells| Value::from(&cells[index])));
        table.push_values(values);
    }
    table.finish()
}

/// For each scenario and each of `rows`, the coverage at each size as it is printed.
fn run(
    scenarios: &[Scenario],
    rows: &[String],
    studies: usize,
    sizes: &[usize],
) -> Result<Vec<Vec<String>>> {
    let progress = Progress::start("calibrating", studies * sizes.len() * scenarios.len());
    let mut first_seed = 0;
    let mut columns = Vec::new();
    for scenario in scenarios {
        let mut cells = vec![Vec::new(); rows.len()];
        for &size in sizes {
            let outcomes = parallel::try_map(studies, |study| {
                (scenario.trial)(size, (first_seed + study) as u64).inspect(|_| progress.advance(1))
            })?;
            first_seed += studies;
            for (row, cell) in rows.iter().zip(&mut cells) {
                let own = outcomes.iter().flatten().filter(|found| found.row == *row);
                cell.push(mean(own.map(|found| f64::from(found.is_hit))));
            }
        }
        columns.push(cells.iter().map(|shares| percentages(shares)).collect());
    }
    Ok(columns)
}

/// Empty where the statistic has no interval at any size.
fn percentages(shares: &[f64]) -> String {
    if shares.iter().all(|share| share.is_nan()) {
        return String::new();
    }
    let each: Vec<String> = shares.iter().copied().map(percentage).collect();
    each.join(" / ")
}

fn percentage(share: f64) -> String {
    if share.is_nan() {
        "none".to_owned()
    } else {
        format::round(100.0 * share, 0)
    }
}
