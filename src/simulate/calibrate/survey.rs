//! Simulated surveys, and the truth behind each of their statistics.

use std::collections::BTreeMap;

use super::{Outcome, RESAMPLES, Trial, analyze, covers};
use crate::base::error::Result;
use crate::base::parallel;
use crate::results::{Estimate, Results};
use crate::settings::{Ci, Resample, Section, Settings};
use crate::simulate::world::{QUIZ_ACCURACY, World};
use crate::simulate::{Design, survey};
use crate::stats::describe::{mean, rank_from_top};
use crate::study::{About, Study, problems};

/// Study-wide truths are the mean of this many studies of this many models.
const LARGE_STUDIES: (usize, usize) = (60, 150);
const PEER_SCORE_OVER_LABS: &str = "peer_score, --resample labs";
const LABS_WARNING: &str = "(warned that labs rate alike)";
const TAG: &str = "tag_peer_score.hosted";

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
const PER_MODEL: [&str; 7] = [
    "peer_score",
    "rank",
    "adjusted_score",
    "target_effect",
    "leniency",
    "peer_difference",
    "self_correction",
];
const STUDY_WIDE: [&str; 21] = [
    "mean_ego",
    "recognition_rate",
    "recognition_gap",
    "recognition_effect",
    "same_lab_effect",
    "rater_variance",
    "target_variance",
    "dyad_variance",
    "rater_target_covariance",
    "dyad_covariance",
    "icc.icc2",
    "krippendorff_alpha",
    "retest_r",
    "costume_r_reputation",
    "costume_r_wearer",
    "costume_r_difference",
    "costume_shift",
    "lineup_accuracy",
    "quiz_accuracy",
    "recognition_cutoff_gap",
    "size_peer_score_r.params",
];

pub fn rows() -> Vec<&'static str> {
    [
        &PER_MODEL[..],
        &STUDY_WIDE,
        &[TAG, PEER_SCORE_OVER_LABS, LABS_WARNING],
    ]
    .concat()
}

pub fn scenarios(sizes: &[usize]) -> Result<Vec<(&'static str, Trial)>> {
    let complete = Design::new(0, 0);
    let designs = [
        ("complete", complete.clone()),
        (
            "missing",
            Design {
                missing: 0.2,
                ..complete.clone()
            },
        ),
        (
            "items",
            Design {
                items: 10,
                ..complete.clone()
            },
        ),
        (
            "skewed",
            Design {
                skewed: true,
                ..complete.clone()
            },
        ),
        (
            "labs",
            Design {
                labs_alike: true,
                ..complete
            },
        ),
    ];
    let scenario = |(name, design): (&'static str, Design)| -> Result<(&'static str, Trial)> {
        sizes.iter().try_for_each(|&models| {
            Design {
                models,
                ..design.clone()
            }
            .validate()
        })?;
        let truths = study_wide_truths(&design)?;
        Ok((
            name,
            Box::new(move |models, seed| {
                trial(
                    &Design {
                        models,
                        seed,
                        ..design.clone()
                    },
                    &truths,
                )
            }),
        ))
    };
    designs.into_iter().map(scenario).collect()
}

fn study(world: &World) -> Study {
    let tables = [
        survey::models(world),
        survey::ratings(world),
        survey::self_ratings(world),
        survey::lineups(world),
        survey::quiz(world),
    ];
    Study::new(
        About::default(),
        tables.map(|table| table.framed()),
        problems::empty_table().framed(),
    )
}

fn study_wide_truths(design: &Design) -> Result<BTreeMap<&'static str, f64>> {
    let (count, models) = LARGE_STUDIES;
    // Only the estimates are wanted, and a jackknife over a few labs is the cheapest interval.
    let settings = Settings {
        ci: Ci::T,
        resample: Resample::Labs,
        resamples: 2,
        only: SECTIONS.to_vec(),
        ..Settings::default()
    };
    let run = |index: usize| {
        analyze(
            &study(&World::new(&Design {
                models,
                seed: u64::MAX - index as u64,
                ..design.clone()
            })),
            &settings,
            &STUDY_WIDE,
        )
    };
    let runs: Vec<Results> = parallel::try_map(count, run)?;
    Ok(STUDY_WIDE
        .into_iter()
        .map(|key| {
            (
                key,
                mean(runs.iter().filter_map(|run| run.get(key)?.estimate)),
            )
        })
        .collect())
}

/// For each interval of one simulated study, its statistic and whether it covers the truth.
fn trial(design: &Design, truths: &BTreeMap<&'static str, f64>) -> Result<Vec<Outcome>> {
    let world = World::new(design);
    let (study, settings) = (
        study(&world),
        Settings {
            resamples: RESAMPLES,
            seed: design.seed,
            only: SECTIONS.to_vec(),
            ..Settings::default()
        },
    );
    let results = analyze(&study, &settings, &rows())?;
    let mut truths = truths.clone();
    let (scores, leniencies) = (world.true_peer_scores(), world.true_leniencies());
    // Without items the self score is one answer, which the interval holds fixed.
    let own = (design.items > 1).then(|| world.true_self_scores());
    // Tags are dealt at random, and their interval holds the raters fixed.
    truths.extend([
        ("lineup_accuracy", world.lineup_accuracy),
        ("quiz_accuracy", QUIZ_ACCURACY),
        (TAG, mean(leniencies.iter().copied())),
    ]);
    let index: BTreeMap<&str, usize> = world
        .models
        .iter()
        .map(|model| model.name.as_str())
        .zip(0..)
        .collect();
    let relative = |values: &[f64], model: usize| values[model] - mean(values.iter().copied());
    let truth = |estimate: &Estimate| {
        let Some(&model) = index.get(estimate.subject.as_str()) else {
            return truths
                .get_key_value(estimate.key.as_str())
                .map(|(key, truth)| (*key, *truth));
        };
        let statistic = PER_MODEL
            .into_iter()
            .find(|name| *name == estimate.statistic)?;
        Some((
            statistic,
            match statistic {
                "rank" => rank_from_top(scores[model], scores.iter().copied()),
                "target_effect" => relative(&scores, model),
                "leniency" => relative(&leniencies, model),
                "peer_difference" => scores[model] - scores[index[estimate.detail.as_str()]],
                "self_correction" => own.as_ref()?[model] - scores[model],
                _ => scores[model],
            },
        ))
    };
    let outcome = |estimate: &Estimate| {
        truth(estimate).and_then(|(name, truth)| Some((name, covers(estimate, truth)?)))
    };
    let mut outcomes: Vec<Outcome> = results.estimates.iter().filter_map(outcome).collect();
    outcomes.push((
        LABS_WARNING,
        results
            .warnings()
            .iter()
            .any(|warning| warning.contains("rate alike")),
    ));
    if let Ok(over_labs) = analyze(
        &study,
        &Settings {
            resample: Resample::Labs,
            only: vec![Section::Leaderboard],
            ..settings
        },
        &PER_MODEL[..1],
    ) {
        outcomes.extend(
            over_labs
                .estimates
                .iter()
                .filter_map(outcome)
                .filter(|(name, _)| *name == PER_MODEL[0])
                .map(|(_, covers)| (PEER_SCORE_OVER_LABS, covers)),
        );
    }
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_peer_score_interval_covers_93_to_97_times_in_100() {
        let settings = Settings {
            resamples: RESAMPLES,
            only: vec![Section::Leaderboard],
            ..Settings::default()
        };
        let covered = |seed: u64| {
            let world = World::new(&Design::new(21, seed));
            let study = Study::new(
                About::default(),
                [survey::ratings(&world).framed()],
                problems::empty_table().framed(),
            );
            let results = analyze(
                &study,
                &Settings {
                    seed,
                    ..settings.clone()
                },
                &["peer_score"],
            )
            .unwrap();
            let covers = |(model, truth): (&crate::simulate::world::Model, f64)| {
                let estimate = results
                    .get(&format!(
                        "peer_score.{}",
                        crate::base::spelling::slug(&model.name)
                    ))
                    .unwrap();
                assert_eq!(estimate.method, "expanded");
                f64::from(
                    estimate.conf_low.unwrap() <= truth && truth <= estimate.conf_high.unwrap(),
                )
            };
            mean(
                world
                    .models
                    .iter()
                    .zip(world.true_peer_scores())
                    .map(covers),
            )
        };
        let coverage = mean(parallel::map(300, |seed| covered(seed as u64)));
        assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    }
}
