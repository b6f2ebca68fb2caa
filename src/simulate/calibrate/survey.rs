//! Simulated surveys, and the truth behind each of their statistics.

use std::collections::{BTreeMap, BTreeSet};

use super::{Outcome, RESAMPLES, Scenario, analyze, is_of, name, outcome, study_of};
use crate::analysis::ratings::fit::ADJUSTED_SCORE;
use crate::analysis::ratings::scores::PEER_SCORE;
use crate::analysis::sections::effects::{agreement, comparisons, models, predictors, variances};
use crate::analysis::sections::leaderboard::{MEAN_EGO, RANK};
use crate::analysis::sections::{costume, lineup, profiles, quiz, recognition, reviews};
use crate::base::error::Result;
use crate::base::messages::{AnalysisWarning, Message};
use crate::base::parallel;
use crate::results::{Estimate, Results, Statistic};
use crate::settings::{Ci, Resample, Section, Settings};
use crate::simulate::world::{QUIZ_ACCURACY, World};
use crate::simulate::{Design, survey};
use crate::stats::describe::{mean, rank_from_top};
use crate::study::Study;

/// A study-wide truth is the mean of this many large studies.
const LARGE_STUDIES: usize = 60;
const MODELS_IN_LARGE_STUDY: usize = 150;
const LABS_WARNING: &str = "(warned that labs rate alike)";

const SECTIONS: [Section; 8] = [
    Section::Leaderboard,
    Section::Recognition,
    Section::Effects,
    Section::Lineup,
    Section::Quiz,
    Section::Costume,
    Section::Reviews,
    Section::Profiles,
];

/// What a statistic about one model estimates.
#[derive(Clone, Copy)]
enum Estimand {
    Score,
    Rank,
    RelativeScore,
    RelativeLeniency,
    ScoreMinusOther,
    SelfMinusScore,
}

static PER_MODEL: [(&Statistic, Estimand); 7] = [
    (&PEER_SCORE, Estimand::Score),
    (&RANK, Estimand::Rank),
    (&ADJUSTED_SCORE, Estimand::Score),
    (&models::TARGET_EFFECT, Estimand::RelativeScore),
    (&models::LENIENCY, Estimand::RelativeLeniency),
    (&comparisons::PEER_DIFFERENCE, Estimand::ScoreMinusOther),
    (&reviews::SELF_CORRECTION, Estimand::SelfMinusScore),
];

/// One estimate about the whole study.
#[derive(Clone, Copy)]
struct Overall {
    statistic: &'static Statistic,
    /// The rest of its key, where the statistic has several estimates.
    part: Option<&'static str>,
}

const fn whole(statistic: &'static Statistic) -> Overall {
    Overall {
        statistic,
        part: None,
    }
}

const fn part(statistic: &'static Statistic, part: &'static str) -> Overall {
    Overall {
        statistic,
        part: Some(part),
    }
}

impl Overall {
    fn key(self) -> String {
        match self.part {
            Some(part) => format!("{}.{part}", self.statistic.name),
            None => name(self.statistic),
        }
    }
}

static TAG: Overall = part(&profiles::TAG_PEER_SCORE, "hosted");
static STUDY_WIDE: [Overall; 21] = [
    whole(&MEAN_EGO),
    whole(&recognition::RATE),
    whole(&recognition::GAP),
    whole(&predictors::RECOGNITION_EFFECT),
    whole(&predictors::SAME_LAB_EFFECT),
    whole(&variances::RATER_VARIANCE),
    whole(&variances::TARGET_VARIANCE),
    whole(&variances::DYAD_VARIANCE),
    whole(&variances::RATER_TARGET_COVARIANCE),
    whole(&variances::DYAD_COVARIANCE),
    part(&agreement::ICC, "icc2"),
    whole(&agreement::ALPHA),
    whole(&agreement::RETEST_R),
    whole(&costume::R_REPUTATION),
    whole(&costume::R_WEARER),
    whole(&costume::R_DIFFERENCE),
    whole(&costume::SHIFT),
    whole(&lineup::ACCURACY),
    whole(&quiz::ACCURACY),
    whole(&profiles::CUTOFF_GAP),
    part(&profiles::SIZE_PEER_SCORE, "params"),
];

fn per_model() -> impl Iterator<Item = &'static Statistic> {
    PER_MODEL.iter().map(|&(statistic, _)| statistic)
}

fn study_wide() -> impl Iterator<Item = &'static Statistic> {
    STUDY_WIDE.iter().map(|overall| overall.statistic)
}

fn over_labs() -> String {
    format!("{}, --resample labs", PEER_SCORE.name)
}

pub fn rows() -> Vec<String> {
    let mut rows: Vec<String> = per_model().map(name).collect();
    rows.extend(STUDY_WIDE.map(Overall::key));
    rows.extend([TAG.key(), over_labs(), LABS_WARNING.to_owned()]);
    rows
}

pub fn scenarios(sizes: &[usize]) -> Result<Vec<Scenario>> {
    let complete = Design::new(0, 0);
    let missing = Design {
        missing: 0.2,
        ..complete
    };
    let items = Design {
        items: 10,
        ..complete
    };
    let skewed = Design {
        skewed: true,
        ..complete
    };
    let labs = Design {
        labs_alike: true,
        ..complete
    };
    Ok(vec![
        scenario("complete", complete, sizes)?,
        scenario("missing", missing, sizes)?,
        scenario("items", items, sizes)?,
        scenario("skewed", skewed, sizes)?,
        scenario("labs", labs, sizes)?,
    ])
}

fn sized(design: &Design, models: usize, seed: u64) -> Design {
    Design {
        models,
        seed,
        ..*design
    }
}

fn scenario(name: &'static str, design: Design, sizes: &[usize]) -> Result<Scenario> {
    for &models in sizes {
        sized(&design, models, design.seed).validate()?;
    }
    let truths = study_wide_truths(&design)?;
    Ok(Scenario {
        name,
        trial: Box::new(move |models, seed| trial(&sized(&design, models, seed), &truths)),
    })
}

fn study(world: &World) -> Result<Study> {
    study_of([
        survey::models(world)?,
        survey::ratings(world)?,
        survey::self_ratings(world)?,
        survey::lineups(world)?,
        survey::quiz(world)?,
    ])
}

fn large_study(design: &Design, index: usize) -> Result<Results> {
    // Only the estimates are wanted, and a jackknife over a few labs is the cheapest interval.
    let settings = Settings {
        ci: Ci::T,
        resample: Resample::Labs,
        resamples: 2,
        only: SECTIONS.to_vec(),
        ..Settings::default()
    };
    let design = sized(design, MODELS_IN_LARGE_STUDY, u64::MAX - index as u64);
    analyze(&study(&World::new(&design))?, &settings, study_wide())
}

/// By key.
fn study_wide_truths(design: &Design) -> Result<BTreeMap<String, f64>> {
    let runs = parallel::try_map(LARGE_STUDIES, |index| large_study(design, index))?;
    let mut truths = BTreeMap::new();
    for key in STUDY_WIDE.map(Overall::key) {
        let truth = mean(runs.iter().filter_map(|run| run.get(&key)?.estimate));
        truths.insert(key, truth);
    }
    Ok(truths)
}

/// What is true of one simulated world.
struct Truths<'a> {
    by_key: BTreeMap<String, f64>,
    /// Each model's place in the lists below.
    places: BTreeMap<&'a str, usize>,
    scores: Vec<f64>,
    leniencies: Vec<f64>,
    /// Without items the self score is one answer, which the interval holds fixed.
    self_scores: Option<Vec<f64>>,
}

impl<'a> Truths<'a> {
    fn new(world: &'a World, study_wide: &BTreeMap<String, f64>) -> Self {
        let leniencies = world.true_leniencies();
        let mut by_key = study_wide.clone();
        by_key.insert(name(&lineup::ACCURACY), world.lineup_accuracy);
        by_key.insert(name(&quiz::ACCURACY), QUIZ_ACCURACY);
        // Tags are dealt at random, and their interval holds the raters fixed.
        by_key.insert(TAG.key(), mean(leniencies.iter().copied()));
        let names = world.models.iter().map(|model| model.name.as_str());
        Self {
            by_key,
            places: names.zip(0..).collect(),
            scores: world.true_peer_scores(),
            leniencies,
            self_scores: (world.design.items > 1).then(|| world.true_self_scores()),
        }
    }

    /// `None` for an estimate whose truth is not known, or that has no interval.
    fn judge(&self, estimate: &Estimate) -> Option<Outcome> {
        let Some(&model) = self.places.get(estimate.subject.as_str()) else {
            let truth = *self.by_key.get(&estimate.key)?;
            return outcome(estimate.key.clone(), estimate, truth);
        };
        let (statistic, estimand) = PER_MODEL
            .into_iter()
            .find(|(statistic, _)| is_of(estimate, statistic))?;
        let score = self.scores[model];
        let truth = match estimand {
            Estimand::Score => score,
            Estimand::Rank => rank_from_top(score, self.scores.iter().copied()),
            Estimand::RelativeScore => score - mean(self.scores.iter().copied()),
            Estimand::RelativeLeniency => {
                self.leniencies[model] - mean(self.leniencies.iter().copied())
            }
            Estimand::ScoreMinusOther => score - self.scores[self.places[estimate.detail.as_str()]],
            Estimand::SelfMinusScore => self.self_scores.as_ref()?[model] - score,
        };
        outcome(name(statistic), estimate, truth)
    }
}

fn warns_of_labs(results: &Results) -> bool {
    let code = AnalysisWarning::LabsRateAlike { ratio: 0.0 }.code();
    results
        .run
        .warning_details
        .iter()
        .any(|warning| warning.code == code)
}

/// For each interval of one simulated study, whether it covers the truth.
fn trial(design: &Design, study_wide_truths: &BTreeMap<String, f64>) -> Result<Vec<Outcome>> {
    let world = World::new(design);
    let study = study(&world)?;
    let truths = Truths::new(&world, study_wide_truths);
    let settings = Settings {
        resamples: RESAMPLES,
        seed: design.seed,
        only: SECTIONS.to_vec(),
        ..Settings::default()
    };
    let statistics = per_model().chain(study_wide()).chain([TAG.statistic]);
    let results = analyze(&study, &settings, statistics)?;
    let estimates = results.estimates().iter();
    let mut outcomes: Vec<Outcome> = estimates.filter_map(|found| truths.judge(found)).collect();
    outcomes.push(Outcome {
        row: LABS_WARNING.to_owned(),
        is_hit: warns_of_labs(&results),
    });

    // A small world may happen to have one lab, and then there are no labs to resample.
    let labs: BTreeSet<usize> = world.models.iter().map(|model| model.lab).collect();
    if labs.len() > 1 {
        outcomes.extend(peer_scores_over_labs(&study, settings, &truths)?);
    }
    Ok(outcomes)
}

fn peer_scores_over_labs(
    study: &Study,
    settings: Settings,
    truths: &Truths<'_>,
) -> Result<Vec<Outcome>> {
    let settings = Settings {
        resample: Resample::Labs,
        only: vec![Section::Leaderboard],
        ..settings
    };
    let results = analyze(study, &settings, [&PEER_SCORE])?;
    let mut outcomes = Vec::new();
    for estimate in results.estimates() {
        if is_of(estimate, &PEER_SCORE)
            && let Some(found) = truths.judge(estimate)
        {
            outcomes.push(Outcome {
                row: over_labs(),
                ..found
            });
        }
    }
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::spelling::slug;

    /// The share of one study's models whose interval holds their true peer score.
    fn share_covered(seed: u64) -> f64 {
        let settings = Settings {
            resamples: RESAMPLES,
            only: vec![Section::Leaderboard],
            seed,
            ..Settings::default()
        };
        let world = World::new(&Design::new(21, seed));
        let study = study_of([survey::ratings(&world).unwrap()]).unwrap();
        let results = analyze(&study, &settings, [&PEER_SCORE]).unwrap();
        let mut hits = Vec::new();
        for (model, truth) in world.models.iter().zip(world.true_peer_scores()) {
            let key = format!("{}.{}", PEER_SCORE.name, slug(&model.name));
            let estimate = results.get(&key).unwrap();
            assert_eq!(estimate.method, "expanded");
            hits.push(f64::from(outcome(key, estimate, truth).unwrap().is_hit));
        }
        mean(hits)
    }

    #[test]
    fn the_default_peer_score_interval_covers_93_to_97_times_in_100() {
        let coverage = mean(parallel::map(300, |seed| share_covered(seed as u64)));
        assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    }
}
