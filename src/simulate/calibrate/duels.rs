//! Simulated duels. The truth is what the same judges would say of very many items.

use polars::prelude::col;

use super::{Outcome, RESAMPLES, Scenario, is_of, name, outcome, study_of};
use crate::analysis::analyze;
use crate::analysis::sections::duels::rates::{
    CONSISTENCY, POSITION_BIAS, SELF_PREFERENCE, STRENGTH, WIN_RATE,
};
use crate::base::error::Result;
use crate::base::parallel;
use crate::results::{Estimate, Results, Statistic};
use crate::settings::{Section, Settings};
use crate::simulate::world::World;
use crate::simulate::{Design, experiments};
use crate::stats::random::stream;
use crate::table::query::is_text;

static STATISTICS: [&Statistic; 5] = [
    &WIN_RATE,
    &STRENGTH,
    &SELF_PREFERENCE,
    &POSITION_BIAS,
    &CONSISTENCY,
];
/// The studies of a scenario take turns among this many sets of contestants.
const CASTS: usize = 20;
const ITEMS_BEHIND_TRUTH: usize = 3000;

#[derive(Clone, Copy)]
struct Contest {
    contestants: usize,
    /// Multiplies the gaps in quality.
    spread: f64,
    /// Keeps one verdict per item: the third contestant's on the first two.
    has_one_verdict: bool,
}

impl Contest {
    fn run(self, cast: usize, items: usize, resamples: usize, seed: u64) -> Result<Results> {
        let mut models = World::new(&Design::new(self.contestants, cast as u64)).models;
        for model in &mut models {
            model.quality *= self.spread;
        }
        let items: Vec<String> = (0..items).map(|item| item.to_string()).collect();
        // The draws use the first streams of the same seed.
        let mut duels = experiments::duels_among(&models, &items, &mut stream(seed, usize::MAX))?;
        if self.has_one_verdict {
            let is_kept = is_text(col("first"), &models[0].name)
                .and(is_text(col("second"), &models[1].name))
                .and(is_text(col("judge"), &models[2].name));
            duels = duels.filter(is_kept)?;
        }
        let settings = Settings {
            only: vec![Section::Duels],
            resamples,
            seed,
            ..Settings::default()
        };
        analyze(&study_of([duels])?, &settings)
    }

    /// `truths` has the results of a very long contest for each cast.
    fn trial(self, items: usize, seed: u64, truths: &[Results]) -> Result<Vec<Outcome>> {
        let cast = seed as usize % CASTS;
        let results = self.run(cast, items, RESAMPLES, seed)?;
        let estimates = results.estimates().iter();
        Ok(estimates
            .filter_map(|estimate| judged(estimate, &truths[cast]))
            .collect())
    }

    fn scenario(self, name: &'static str) -> Result<Scenario> {
        let truths = parallel::try_map(CASTS, |cast| {
            self.run(cast, ITEMS_BEHIND_TRUTH, 2, u64::MAX)
        })?;
        Ok(Scenario {
            name,
            trial: Box::new(move |items, seed| self.trial(items, seed, &truths)),
        })
    }
}

fn under_one_judge() -> String {
    format!("{}, under one judge", WIN_RATE.name)
}

pub fn rows() -> Vec<String> {
    let mut rows = Vec::from(STATISTICS.map(name));
    rows.insert(1, under_one_judge());
    rows
}

fn judged(estimate: &Estimate, truths: &Results) -> Option<Outcome> {
    let statistic = STATISTICS
        .into_iter()
        .find(|statistic| is_of(estimate, statistic))?;
    let row = if estimate.detail.is_empty() {
        name(statistic)
    } else {
        under_one_judge()
    };
    outcome(row, estimate, truths.get(&estimate.key)?.estimate?)
}

pub fn scenarios() -> Result<Vec<Scenario>> {
    let two = Contest {
        contestants: 2,
        spread: 1.0,
        has_one_verdict: false,
    };
    let four = Contest {
        contestants: 4,
        ..two
    };
    let lopsided = Contest {
        spread: 2.5,
        ..four
    };
    let one_verdict = Contest {
        contestants: 3,
        has_one_verdict: true,
        ..two
    };
    Ok(vec![
        two.scenario("two")?,
        four.scenario("four")?,
        lopsided.scenario("lopsided")?,
        one_verdict.scenario("one verdict")?,
    ])
}
