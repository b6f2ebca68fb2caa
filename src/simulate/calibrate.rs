//! How often the default intervals cover the truth.

use std::collections::BTreeMap;

use super::world::{QUIZ_ACCURACY, World};
use super::{Design, survey};
use crate::analysis::context::Focus;
use crate::analysis::{Ci, Resample, Section, Settings, analyze_focused};
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;
use crate::results::{Estimate, Results};
use crate::stats::describe::{mean, rank_from_top};
use crate::study::{About, Study, problems};
use crate::table::{Field, Kind, Table, Value, text};

const RESAMPLES: usize = 1000;
/// Study-wide truths are the mean of this many studies of this many models.
const LARGE_STUDIES: (usize, usize) = (60, 150);
const PEER_SCORE_OVER_LABS: &str = "peer_score, --resample labs";
const LABS_WARNING: &str = "(warned that labs rate alike)";

const SECTIONS: [Section; 6] =
    [Section::Leaderboard, Section::Recognition, Section::Effects, Section::Lineup, Section::Quiz, Section::Costume];
const PER_MODEL: [&str; 6] = ["peer_score", "rank", "adjusted_score", "target_effect", "leniency", "peer_difference"];
const STUDY_WIDE: [&str; 18] = [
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
    "costume_r_difference",
    "costume_shift",
    "lineup_accuracy",
    "quiz_accuracy",
];

fn scenarios(models: usize) -> [(&'static str, Design); 5] {
    let complete = Design::new(models, 0);
    [
        ("complete", complete.clone()),
        ("missing", Design { missing: 0.2, ..complete.clone() }),
        ("items", Design { items: 10, ..complete.clone() }),
        ("skewed", Design { skewed: true, ..complete.clone() }),
        ("labs", Design { labs_alike: true, ..complete }),
    ]
}

fn study(world: &World) -> Study {
    let tables = [
        survey::models(world),
        survey::ratings(world),
        survey::self_ratings(world),
        survey::lineups(world),
        survey::quiz(world),
    ];
    Study::new(About::default(), tables, problems::empty_table())
}

fn analyze(study: &Study, settings: &Settings, statistics: &[&str]) -> Result<Results> {
    let names = statistics.iter().map(|key| key.split('.').next().unwrap_or(key).to_owned());
    analyze_focused(study, settings, &Focus { statistics: Some(names.collect()), skips_axes: true })
}

fn study_wide_truths(design: &Design) -> Result<BTreeMap<&'static str, f64>> {
    let (count, models) = LARGE_STUDIES;
    // Only the estimates are wanted, and a jackknife over a few labs is the cheapest interval.
    let settings =
        Settings { ci: Ci::T, resample: Resample::Labs, resamples: 2, only: SECTIONS.to_vec(), ..Settings::default() };
    let run = |index: usize| {
        analyze(
            &study(&World::new(&Design { models, seed: u64::MAX - index as u64, ..design.clone() })),
            &settings,
            &STUDY_WIDE,
        )
    };
    let runs: Vec<Results> = parallel::try_map(count, run)?;
    let mut truths: BTreeMap<&str, f64> =
        STUDY_WIDE.into_iter().map(|key| (key, mean(runs.iter().filter_map(|run| run.get(key)?.estimate)))).collect();
    truths.insert("quiz_accuracy", QUIZ_ACCURACY);
    Ok(truths)
}

/// For each interval of one simulated study, its statistic and whether it covers the truth.
fn trial(design: &Design, truths: &BTreeMap<&'static str, f64>) -> Result<Vec<(&'static str, bool)>> {
    let world = World::new(design);
    let (study, settings) = (
        study(&world),
        Settings { resamples: RESAMPLES, seed: design.seed, only: SECTIONS.to_vec(), ..Settings::default() },
    );
    let results = analyze(&study, &settings, &[&PER_MODEL[..], &STUDY_WIDE].concat())?;
    let mut truths = truths.clone();
    truths.insert("lineup_accuracy", world.lineup_accuracy);
    let (scores, leniencies) = (world.true_peer_scores(), world.true_leniencies());
    let index: BTreeMap<&str, usize> = world.models.iter().map(|model| model.name.as_str()).zip(0..).collect();
    let relative = |values: &[f64], model: usize| values[model] - mean(values.iter().copied());
    let truth = |estimate: &Estimate| {
        let Some(&model) = index.get(estimate.subject.as_str()) else {
            return truths.get_key_value(estimate.key.as_str()).map(|(key, truth)| (*key, *truth));
        };
        let statistic = PER_MODEL.into_iter().find(|name| *name == estimate.statistic)?;
        Some((
            statistic,
            match statistic {
                "rank" => rank_from_top(scores[model], scores.iter().copied()),
                "target_effect" => relative(&scores, model),
                "leniency" => relative(&leniencies, model),
                "peer_difference" => scores[model] - scores[index[estimate.detail.as_str()]],
                _ => scores[model],
            },
        ))
    };
    let covers = |estimate: &Estimate| {
        truth(estimate)
            .zip(estimate.interval())
            .map(|((name, truth), [low, high])| (name, low <= truth && truth <= high))
    };
    let mut outcomes: Vec<(&str, bool)> = results.estimates.iter().filter_map(covers).collect();
    outcomes.push((LABS_WARNING, results.warnings().iter().any(|warning| warning.contains("rate alike"))));
    if let Ok(over_labs) = analyze(
        &study,
        &Settings { resample: Resample::Labs, only: vec![Section::Leaderboard], ..settings },
        &PER_MODEL[..1],
    ) {
        outcomes.extend(
            over_labs
                .estimates
                .iter()
                .filter_map(covers)
                .filter(|(name, _)| *name == PER_MODEL[0])
                .map(|(_, covers)| (PEER_SCORE_OVER_LABS, covers)),
        );
    }
    Ok(outcomes)
}

/// A row per statistic and a column per scenario, each cell with the coverage at each number of models.
pub fn calibrate(studies: usize, sizes: &[usize]) -> Result<Table> {
    let names: Vec<&str> =
        PER_MODEL.into_iter().chain(STUDY_WIDE).chain([PEER_SCORE_OVER_LABS, LABS_WARNING]).collect();
    let progress = Progress::start("calibrating", studies * sizes.len() * scenarios(0).len());
    let mut fields = vec![text("statistic", "The interval")];
    let mut rows: Vec<Vec<Value<'_>>> = names.iter().map(|&name| vec![name.into()]).collect();
    let mut first_seed = 0;
    for (scenario, design) in scenarios(0) {
        let truths = study_wide_truths(&design)?;
        let mut cells = vec![Vec::new(); names.len()];
        for &models in sizes {
            let design = Design { models, ..design.clone() };
            design.validate()?;
            let run = |seed: usize| {
                trial(&Design { seed: (first_seed + seed) as u64, ..design.clone() }, &truths)
                    .inspect(|_| progress.advance(1))
            };
            let outcomes: Vec<(&str, bool)> = parallel::try_map(studies, run)?.concat();
            first_seed += studies;
            for (name, cell) in names.iter().zip(&mut cells) {
                let share = mean(outcomes.iter().filter(|(of, _)| of == name).map(|&(_, covers)| f64::from(covers)));
                cell.push(if share.is_nan() {
                    "none".to_owned()
                } else {
                    crate::output::format::round(100.0 * share, 0)
                });
            }
        }
        fields.push(Field { name: scenario.into(), kind: Kind::Text, description: "Coverage in percent".into() });
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell.join(" / ").into()));
    }
    let sizes = sizes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" / ");
    let mut table = Table::new(
        "calibration",
        &format!("Coverage of 95% intervals in percent, at {sizes} models, from {studies} simulated studies each"),
        fields,
    );
    rows.into_iter().for_each(|row| table.push(row));
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_peer_score_interval_covers_93_to_97_times_in_100() {
        let settings = Settings { resamples: RESAMPLES, only: vec![Section::Leaderboard], ..Settings::default() };
        let covered = |seed: u64| {
            let world = World::new(&Design::new(21, seed));
            let study = Study::new(About::default(), [survey::ratings(&world)], problems::empty_table());
            let results = analyze(&study, &Settings { seed, ..settings.clone() }, &["peer_score"]).unwrap();
            let covers = |(model, truth): (&crate::simulate::world::Model, f64)| {
                let estimate = results.get(&format!("peer_score.{}", crate::spelling::slug(&model.name))).unwrap();
                assert_eq!(estimate.method, "expanded");
                f64::from(estimate.conf_low.unwrap() <= truth && truth <= estimate.conf_high.unwrap())
            };
            mean(world.models.iter().zip(world.true_peer_scores()).map(covers))
        };
        let coverage = mean(parallel::map(300, |seed| covered(seed as u64)));
        assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    }
}
