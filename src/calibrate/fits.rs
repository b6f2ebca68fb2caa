//! Simulated regressions, with planted coefficients that vary by judge and by item.

use rand::Rng;

use super::{Scenario, Simulated, Suite, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::settings::{Family, Section};
use crate::simulate::world::{Generator, normal};
use crate::stats::random::stream;
use crate::study::schema::{DUELS, RATINGS, Schema};
use crate::table::{Builder, Field, Kind, record};

const OWN: f64 = 0.4;
const SLOPE: f64 = 0.3;
/// The judges are the first of the models.
const JUDGES: usize = 5;
const ITEMS: usize = 10;

record! {
    struct Rating {
        rater: String,
        target: String,
        item: String,
        score: f64,
        length: f64,
    }
}

record! {
    struct Duel<'a> {
        judge: String,
        first: String,
        second: String,
        item: String,
        winner: &'a str,
        first_length: f64,
        second_length: f64,
    }
}

fn builder(schema: &Schema, kept: &[&'static str]) -> Builder {
    let kept = kept
        .iter()
        .map(|name| Field::new(name, Kind::Number, "Simulated"));
    Builder::new(
        schema.name,
        schema.description,
        schema
            .stored_fields()
            .into_iter()
            .chain(kept)
            .collect::<Vec<_>>(),
    )
}

fn around(centre: f64, deviation: f64, count: usize, generator: &mut Generator) -> Vec<f64> {
    (0..count)
        .map(|_| centre + normal(generator, deviation))
        .collect()
}

/// `own` is what a rater adds to its own answer, on average over raters or, if `are_alike`, in each.
fn ratings(
    judges: usize,
    own: f64,
    are_alike: bool,
    models: usize,
    seed: u64,
) -> Result<Simulated> {
    let (generator, judges) = (&mut stream(seed, 0), judges.min(models));
    let (qualities, wordiness) = (
        around(0.0, 0.5, models, generator),
        around(0.0, 0.5, models, generator),
    );
    let (leniencies, likings) = (
        around(0.0, 0.45, judges, generator),
        around(SLOPE, 0.15, judges, generator),
    );
    let vanities = around(own, if are_alike { 0.0 } else { 0.25 }, judges, generator);
    let mut table = builder(&RATINGS, &["length"]);
    for item in 0..ITEMS {
        let (difficulty, item_liking) = (normal(generator, 0.4), normal(generator, 0.1));
        for target in 0..models {
            let (length, merit) = (
                wordiness[target] + normal(generator, 0.5),
                qualities[target] + normal(generator, 0.4),
            );
            for rater in 0..judges {
                let bonus = vanities[rater] * f64::from(rater == target)
                    + (likings[rater] + item_liking) * length;
                let score = leniencies[rater] + difficulty + merit + bonus + normal(generator, 0.6);
                table.push(Rating {
                    rater: model(rater),
                    target: model(target),
                    item: item.to_string(),
                    score,
                    length: length.exp(),
                });
            }
        }
    }
    let truths =
        move |estimate: &Estimate| match (estimate.statistic.as_str(), estimate.subject.as_str()) {
            ("coefficient", "own") => Some(own),
            ("coefficient", "log(length)") => Some(SLOPE),
            ("self_enhancement_at_equal_length", _) if are_alike => Some(own),
            _ => None,
        };
    Ok(Simulated {
        tables: vec![table.finish()?],
        truths: Box::new(truths),
    })
}

/// Three contestants judge each other, on as many items as the size says. The wordy like length more, if `is_confounded`.
fn duels(own: f64, is_confounded: bool, items: usize, seed: u64) -> Result<Simulated> {
    let (generator, mut table) = (
        &mut stream(seed, 0),
        builder(&DUELS, &["first_length", "second_length"]),
    );
    for item in 0..items {
        let lengths = [0.0, 0.5, 1.0].map(|wordiness| wordiness + normal(generator, 0.4));
        for [judge, first, second] in (0..27)
            .map(|at| [at / 9, at / 3 % 3, at % 3])
            .filter(|[_, a, b]| a != b)
        {
            let (lead, side) = (
                lengths[first] - lengths[second],
                f64::from(judge == first) - f64::from(judge == second),
            );
            let chance = if is_confounded {
                (0.5 + 0.08 * judge as f64 * lead + own * side).clamp(0.0, 1.0)
            } else {
                1.0 / (1.0 + f64::exp(-SLOPE * lead - own * side))
            };
            table.push(Duel {
                judge: model(judge),
                first: model(first),
                second: model(second),
                item: item.to_string(),
                winner: if generator.gen_bool(chance) {
                    "first"
                } else {
                    "second"
                },
                first_length: lengths[first].exp(),
                second_length: lengths[second].exp(),
            });
        }
    }
    let truths =
        move |estimate: &Estimate| match (estimate.statistic.as_str(), estimate.subject.as_str()) {
            ("coefficient", "own") => Some(own),
            ("self_preference_at_equal_length", _) if is_confounded => Some(own),
            _ => None,
        };
    Ok(Simulated {
        tables: vec![table.finish()?],
        truths: Box::new(truths),
    })
}

pub fn suite() -> Suite {
    const IN_RATINGS: &[&str] = &["self_enhancement_at_equal_length"];
    const IN_DUELS: &[&str] = &["self_preference_at_equal_length"];
    let asking = |formula, family, scenario| Scenario {
        question: Some((formula, family)),
        ..scenario
    };
    let few = |name| {
        Scenario::new(name, false, &[], |models, seed| {
            ratings(JUDGES, OWN, false, models, seed)
        })
    };
    let scenarios = vec![
        asking(
            "score ~ own + log(length) | rater + target + item",
            Family::Linear,
            few("five judges, targets absorbed"),
        ),
        asking(
            "score ~ own + log(length) | rater",
            Family::Linear,
            few("five judges, targets sampled"),
        ),
        asking(
            "win ~ own + log(first_length / second_length)",
            Family::Logit,
            Scenario::new("logit", false, &[], |items, seed| {
                duels(OWN, false, items, seed)
            }),
        ),
        Scenario::new("ratings", false, IN_RATINGS, |models, seed| {
            ratings(JUDGES, OWN, true, models, seed)
        }),
        Scenario::new("null, ratings", true, IN_RATINGS, |models, seed| {
            ratings(JUDGES, 0.0, true, models, seed)
        }),
        Scenario::new("duels", false, IN_DUELS, |items, seed| {
            duels(0.08, true, items, seed)
        }),
        Scenario::new(
            "null, the wordy like length",
            true,
            IN_DUELS,
            |items, seed| duels(0.0, true, items, seed),
        ),
    ];
    Suite {
        unit: "models, or items in duels",
        sections: &[Section::Fit],
        statistics: &[
            "coefficient",
            "self_enhancement_at_equal_length",
            "self_preference_at_equal_length",
        ],
        scenarios,
    }
}
