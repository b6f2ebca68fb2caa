//! Costume trials in which every name is worn equally often, and a name's standing says nothing about its wearer's.

use super::{Model, Plan};
use crate::analysis::analyze;
use crate::analysis::ratings::scores::PEER_SCORE;
use crate::analysis::sections::leaderboard::SELF_SCORE;
use crate::base::error::Result;
use crate::results::format::round;
use crate::results::{Results, Statistic};
use crate::settings::{Ci, Section, Settings};
use crate::stats::describe::Scatter;
use crate::stats::random::{shuffle, stream};
use crate::study::Study;

/// The best balanced of this many random designs is used.
const ATTEMPTS: usize = 2000;

/// One model rating itself under a name. Both are places in the roster.
#[derive(Clone, Copy)]
pub struct Trial {
    pub wearer: usize,
    pub name: usize,
    pub pass: usize,
}

/// Each model's scores in round 1, or NaN where it has none.
struct Standing {
    peer_scores: Vec<f64>,
    self_scores: Vec<f64>,
}

impl Standing {
    fn new(models: &[Model], first: &Study) -> Result<Self> {
        let settings = Settings {
            ci: Ci::T,
            only: vec![Section::Leaderboard],
            ..Settings::default()
        };
        let results = analyze(first, &settings)?;
        Ok(Self {
            peer_scores: by_model(&results, &PEER_SCORE, models),
            self_scores: by_model(&results, &SELF_SCORE, models),
        })
    }

    /// Between the worn name's peer score and the wearer's value in `wearers`.
    fn correlation(&self, trials: &[Trial], wearers: &[f64]) -> f64 {
        let points = trials
            .iter()
            .map(|trial| (self.peer_scores[trial.name], wearers[trial.wearer], 1.0));
        Scatter::new(points).correlation()
    }

    /// The larger of the correlations that the design builds in. One that is undefined counts as zero.
    fn imbalance(&self, trials: &[Trial]) -> f64 {
        let with_self = self.correlation(trials, &self.self_scores).abs();
        let with_peers = self.correlation(trials, &self.peer_scores).abs();
        0.0_f64.max(with_self).max(with_peers)
    }
}

fn by_model(results: &Results, statistic: &Statistic, models: &[Model]) -> Vec<f64> {
    models
        .iter()
        .map(|model| results.find(statistic, &model.name, "", ""))
        .map(|found| found.and_then(|found| found.estimate).unwrap_or(f64::NAN))
        .collect()
}

/// In each pass, everyone wears the name that is the same number of steps round a random ring.
fn random_design(models: usize, plan: &Plan, attempt: usize) -> Vec<Trial> {
    let mut generator = stream(plan.seed, usize::MAX - attempt);
    let mut ring: Vec<usize> = (0..models).collect();
    let mut steps: Vec<usize> = (1..models).collect();
    shuffle(&mut generator, &mut ring);
    shuffle(&mut generator, &mut steps);
    let mut trials = Vec::new();
    for (pass, step) in (1..=usize::from(plan.costumes)).zip(steps.iter().cycle()) {
        for (place, &wearer) in ring.iter().enumerate() {
            trials.push(Trial {
                wearer,
                name: ring[(place + step) % models],
                pass,
            });
        }
    }
    trials
}

pub fn costumes(
    models: &[Model],
    first: &Study,
    plan: &Plan,
    notes: &mut Vec<String>,
) -> Result<Vec<Trial>> {
    let standing = Standing::new(models, first)?;
    let (_, trials) = (0..ATTEMPTS)
        .map(|attempt| random_design(models.len(), plan, attempt))
        .map(|trials| (standing.imbalance(&trials), trials))
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
        .expect("there is at least one attempt");
    let left = standing.correlation(&trials, &standing.self_scores);
    if left.is_finite() {
        notes.push(format!(
            "In the costume trials, the name's peer score and the wearer's self score correlate at {}.",
            round(left, 2)
        ));
    }
    Ok(trials)
}
