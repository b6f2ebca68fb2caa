//! Simulated reviews. The true cherry-pick gain is its mean when the same models are rated again on fresh items.

use std::collections::BTreeMap;

use super::{Outcome, Scenario, analyze, name, outcome, study_of};
use crate::analysis::sections::reviews::cherry_pick::GAIN;
use crate::base::error::Result;
use crate::base::parallel;
use crate::results::Estimate;
use crate::settings::{Section, Settings};
use crate::simulate::world::World;
use crate::simulate::{Design, survey};
use crate::stats::describe::mean;

/// The studies of a scenario take turns among this many sets of models.
const CASTS: u64 = 10;
const STUDIES_BEHIND_TRUTH: usize = 150;

fn gain(models: usize, items: usize, cast: u64, seed: u64) -> Result<Option<Estimate>> {
    let mut world = World::new(&Design {
        items,
        ..Design::new(models, cast)
    });
    world.design.seed = seed;
    let study = study_of([survey::ratings(&world)?])?;
    let settings = Settings {
        seed,
        only: vec![Section::Reviews],
        ..Settings::default()
    };
    let results = analyze(&study, &settings, [&GAIN])?;
    Ok(results.get(&name(&GAIN)).cloned())
}

fn true_gain(models: usize, items: usize, cast: u64) -> Result<f64> {
    let gains = parallel::try_map(STUDIES_BEHIND_TRUTH, |study| {
        gain(models, items, cast, u64::MAX - study as u64)
    })?;
    Ok(mean(gains.into_iter().filter_map(|gain| gain?.estimate)))
}

/// `truths` has the true gain of each cast.
fn trial(models: usize, items: usize, seed: u64, truths: &[f64]) -> Result<Vec<Outcome>> {
    let cast = seed % CASTS;
    let Some(found) = gain(models, items, cast, seed)? else {
        return Ok(Vec::new());
    };
    Ok(Vec::from_iter(outcome(
        name(&GAIN),
        &found,
        truths[cast as usize],
    )))
}

fn scenario(name: &'static str, models: usize, sizes: &[usize]) -> Result<Scenario> {
    let mut truths: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    for &items in sizes {
        let by_cast = (0..CASTS).map(|cast| true_gain(models, items, cast));
        truths.insert(items, by_cast.collect::<Result<_>>()?);
    }
    Ok(Scenario {
        name,
        trial: Box::new(move |items, seed| trial(models, items, seed, &truths[&items])),
    })
}

pub fn rows() -> Vec<String> {
    vec![name(&GAIN)]
}

pub fn scenarios(sizes: &[usize]) -> Result<Vec<Scenario>> {
    Ok(vec![
        scenario("6 models", 6, sizes)?,
        scenario("12 models", 12, sizes)?,
    ])
}
