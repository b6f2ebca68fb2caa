//! Simulated reviews. The true cherry-pick gain is its mean when the same models are rated again on fresh items.

use std::collections::BTreeMap;

use super::{Trial, analyze, covers};
use crate::base::error::Result;
use crate::base::parallel;
use crate::results::Estimate;
use crate::settings::{Section, Settings};
use crate::simulate::world::World;
use crate::simulate::{Design, survey};
use crate::stats::describe::mean;
use crate::study::{About, Study, problems};

pub const ROWS: [&str; 1] = ["cherry_pick_gain"];
/// The studies of a scenario take turns among this many sets of models.
const CASTS: u64 = 10;
const STUDIES_BEHIND_TRUTH: usize = 150;

fn gain(models: usize, items: usize, cast: u64, seed: u64) -> Result<Option<Estimate>> {
    let mut world = World::new(&Design {
        items,
        ..Design::new(models, cast)
    });
    world.design.seed = seed;
    let study = Study::new(
        About::default(),
        [survey::ratings(&world).framed()],
        problems::empty_table().framed(),
    );
    let results = analyze(
        &study,
        &Settings {
            seed,
            only: vec![Section::Reviews],
            ..Settings::default()
        },
        &ROWS,
    )?;
    Ok(results.get(ROWS[0]).cloned())
}

fn trial(models: usize, sizes: &[usize]) -> Result<Trial> {
    let mut truths = BTreeMap::new();
    for (items, cast) in sizes
        .iter()
        .flat_map(|&items| (0..CASTS).map(move |cast| (items, cast)))
    {
        let gains = parallel::try_map(STUDIES_BEHIND_TRUTH, |study| {
            gain(models, items, cast, u64::MAX - study as u64)
        })?;
        truths.insert(
            (items, cast),
            mean(gains.into_iter().filter_map(|gain| gain?.estimate)),
        );
    }
    Ok(Box::new(move |items, seed| {
        let found = gain(models, items, seed % CASTS, seed)?;
        Ok(found
            .and_then(|found| Some((ROWS[0], covers(&found, truths[&(items, seed % CASTS)])?)))
            .into_iter()
            .collect())
    }))
}

pub fn scenarios(sizes: &[usize]) -> Result<Vec<(&'static str, Trial)>> {
    [("6 models", 6), ("12 models", 12)]
        .into_iter()
        .map(|(name, models)| Ok((name, trial(models, sizes)?)))
        .collect()
}
