//! How often the default intervals cover the truth, and how often a finding is supported with and without an effect.
//!
//! No truth here comes from the analysis. It is a planted parameter, or a plain formula on the population.

mod choices;
mod duels;
mod fits;
mod mirrors;
mod panels;
mod population;
mod rankings;
mod references;
mod survey;
mod tally;
mod texts;

pub use tally::{Measure, Row};

use crate::analysis::{Focus, analyze_focused};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::progress::Progress;
use crate::results::Estimate;
use crate::settings::{Family, Section, Settings};
use crate::study::problems::Listed;
use crate::study::{About, Study};
use crate::table::{Builder, Table};

const RESAMPLES: usize = 1000;

/// `None` for an estimate whose truth is not known.
type Truths = Box<dyn Fn(&Estimate) -> Option<f64>>;

/// One simulated study.
struct Simulated {
    tables: Vec<Table>,
    truths: Truths,
}

/// Simulates a study, given its size and its seed.
type Simulate = Box<dyn Fn(usize, u64) -> Result<Simulated> + Sync>;

/// One kind of world.
struct Scenario {
    name: &'static str,
    /// The headlines that have no effect to find, and those that have.
    nulls: &'static [&'static str],
    planted: &'static [&'static str],
    simulate: Simulate,
    /// A regression to fit.
    question: Option<(&'static str, Family)>,
    /// Larger studies of this kind are too slow to run by the thousand.
    largest: usize,
}

impl Scenario {
    /// A world in which all of these headlines are null, or all planted.
    fn new(
        name: &'static str,
        is_null: bool,
        headlines: &'static [&'static str],
        simulate: impl Fn(usize, u64) -> Result<Simulated> + Sync + 'static,
    ) -> Self {
        let [nulls, planted] = if is_null {
            [headlines, &[]]
        } else {
            [&[], headlines]
        };
        Self {
            name,
            nulls,
            planted,
            simulate: Box::new(simulate),
            question: None,
            largest: usize::MAX,
        }
    }
}

/// Scenarios that fill the same tables.
struct Suite {
    /// What a study's size counts.
    unit: &'static str,
    sections: &'static [Section],
    statistics: &'static [&'static str],
    scenarios: Vec<Scenario>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Experiment {
    Survey,
    Judges,
    Conditions,
    Reviews,
    Choices,
    Duels,
    Authors,
    Dialogues,
    Fits,
    Attribution,
    Names,
    References,
    Rankings,
}

impl Experiment {
    fn suite(self) -> Result<Suite> {
        Ok(match self {
            Experiment::Survey => survey::suite()?,
            Experiment::Judges => panels::judges(),
            Experiment::Conditions => panels::conditions(),
            Experiment::Reviews => panels::reviews(),
            Experiment::Choices => choices::suite(),
            Experiment::Duels => duels::suite(),
            Experiment::Authors => texts::authors(),
            Experiment::Dialogues => texts::dialogues(),
            Experiment::Fits => fits::suite(),
            Experiment::Attribution => mirrors::attribution(),
            Experiment::Names => mirrors::names(),
            Experiment::References => references::suite(),
            Experiment::Rankings => rankings::suite(),
        })
    }

    pub fn name(self) -> String {
        let value = clap::ValueEnum::to_possible_value(&self);
        value.map_or(String::new(), |value| value.get_name().to_owned())
    }
}

/// A fictional model. The names sort as their numbers do.
fn model(index: usize) -> String {
    format!("Wren {index:04}")
}

fn index_of(model: &str) -> Option<usize> {
    model.strip_prefix("Wren ")?.parse().ok()
}

fn trial(suite: &Suite, scenario: &Scenario, size: usize, seed: u64) -> Result<tally::Study> {
    let Simulated { tables, truths } = (scenario.simulate)(size, seed)?;
    let study = Study::new(
        About::default(),
        tables,
        Builder::of::<Listed<'_>>().finish()?,
    );
    let settings = Settings {
        resamples: RESAMPLES,
        // The world uses the first streams of its own seed.
        seed: !seed,
        only: suite.sections.to_vec(),
        formula: scenario.question.map(|(formula, _)| formula.to_owned()),
        family: scenario
            .question
            .map_or(Family::Linear, |(_, family)| family),
        ..Settings::default()
    };
    let focus = Focus {
        statistics: Some(
            suite
                .statistics
                .iter()
                .map(|&name| name.to_owned())
                .collect(),
        ),
        skips_axes: true,
        ..Focus::default()
    };
    tally::Study::new(
        &analyze_focused(&study, &settings, &focus)?,
        scenario,
        &truths,
    )
}

pub fn calibrate(experiment: Experiment, studies: usize, sizes: &[usize]) -> Result<Vec<Row>> {
    let suite = experiment.suite()?;
    let progress = Progress::start("calibrating", studies * sizes.len() * suite.scenarios.len());
    let mut rows = Vec::new();
    for (place, scenario) in suite.scenarios.iter().enumerate() {
        for &size in sizes.iter().filter(|&&size| size <= scenario.largest) {
            let first_seed = (place as u64) << 48 | (size as u64) << 32;
            let outcomes = parallel::try_map(studies, |study| {
                trial(&suite, scenario, size, first_seed + study as u64)
                    .inspect(|_| progress.advance(1))
            })?;
            let setting = Row {
                experiment: experiment.name(),
                scenario: scenario.name.to_owned(),
                size,
                size_unit: suite.unit.to_owned(),
                ..Row::default()
            };
            rows.extend(tally::rows(&setting, &outcomes));
        }
    }
    Ok(rows)
}
