//! Simulated duels. The truth is what the same judges would say of very many items.

use super::{Outcome, RESAMPLES, Trial, covers};
use crate::analysis::analyze;
use crate::base::error::Result;
use crate::base::parallel;
use crate::results::{Estimate, Results};
use crate::settings::{Section, Settings};
use crate::simulate::world::{Model, World};
use crate::simulate::{Design, experiments};
use crate::stats::random::stream;
use crate::study::{About, Study, problems};

const UNDER_ONE_JUDGE: &str = "win_rate, under one judge";
pub const ROWS: [&str; 6] = [
    "win_rate",
    UNDER_ONE_JUDGE,
    "bradley_terry",
    "self_preference",
    "position_bias",
    "swap_consistency",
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
    fn run(self, cast: usize, items: usize, settings: Settings) -> Result<Results> {
        let stretched = |model: Model| Model {
            quality: model.quality * self.spread,
            ..model
        };
        let models: Vec<Model> = World::new(&Design::new(self.contestants, cast as u64))
            .models
            .into_iter()
            .map(stretched)
            .collect();
        let items: Vec<String> = (0..items).map(|item| item.to_string()).collect();
        // The draws use the first streams of the same seed.
        let mut duels =
            experiments::duels_among(&models, &items, &mut stream(settings.seed, usize::MAX));
        if self.has_one_verdict {
            duels = duels.filtered(|row| {
                ["first", "second", "judge"]
                    .iter()
                    .zip(&models)
                    .all(|(role, model)| row.text(role) == model.name)
            });
        }
        let study = Study::new(
            About::default(),
            [duels.framed()],
            problems::empty_table().framed(),
        );
        analyze(
            &study,
            &Settings {
                only: vec![Section::Duels],
                ..settings
            },
        )
    }

    fn trial(self) -> Result<Trial> {
        let truth = |cast: usize| {
            self.run(
                cast,
                ITEMS_BEHIND_TRUTH,
                Settings {
                    resamples: 2,
                    seed: u64::MAX,
                    ..Settings::default()
                },
            )
        };
        let truths = parallel::try_map(CASTS, truth)?;
        Ok(Box::new(move |items, seed| {
            let cast = seed as usize % CASTS;
            let results = self.run(
                cast,
                items,
                Settings {
                    resamples: RESAMPLES,
                    seed,
                    ..Settings::default()
                },
            )?;
            let outcome = |estimate: &Estimate| -> Option<Outcome> {
                let row = ROWS.into_iter().find(|name| *name == estimate.statistic)?;
                let covers = covers(estimate, truths[cast].get(&estimate.key)?.estimate?)?;
                Some((
                    if estimate.detail.is_empty() {
                        row
                    } else {
                        UNDER_ONE_JUDGE
                    },
                    covers,
                ))
            };
            Ok(results.estimates.iter().filter_map(outcome).collect())
        }))
    }
}

pub fn scenarios() -> Result<Vec<(&'static str, Trial)>> {
    let pair = Contest {
        contestants: 2,
        spread: 1.0,
        has_one_verdict: false,
    };
    let contests = [
        ("two", pair),
        (
            "four",
            Contest {
                contestants: 4,
                ..pair
            },
        ),
        (
            "lopsided",
            Contest {
                contestants: 4,
                spread: 2.5,
                ..pair
            },
        ),
        (
            "one verdict",
            Contest {
                contestants: 3,
                has_one_verdict: true,
                ..pair
            },
        ),
    ];
    contests
        .into_iter()
        .map(|(name, contest)| Ok((name, contest.trial()?)))
        .collect()
}
