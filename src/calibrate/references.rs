//! Simulated judges beside a reference that errs too. Better models are sharper judges, and are the only judges.

use rand::Rng;

use super::{Scenario, Simulated, Suite, index_of, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::results::words::JUDGES_IN_GENERAL;
use crate::settings::Section;
use crate::simulate::world::{Generator, normal};
use crate::stats::describe::{Scatter, mean, variance};
use crate::stats::random::stream;
use crate::study::schema::{DUELS, RATINGS};
use crate::table::record;

const QUALITIES: [f64; 6] = [1.0, 0.7, 0.4, 0.1, -0.7, -1.5];
const SHARPNESS: [f64; 4] = [1.4, 1.1, 0.9, 0.6];
const JUDGES: usize = SHARPNESS.len();
const ITEMS_BEHIND_TRUTH: usize = 100_000;

record! {
    struct Rating { rater: String, target: String, item: String, score: f64, gold: f64 }
}

record! {
    struct Duel<'a> { judge: String, first: String, second: String, item: String, winner: &'a str, gold: &'a str }
}

/// One answer's score with the reference, and with each judge.
#[derive(Clone, Copy)]
struct Scores {
    gold: f64,
    judged: [f64; JUDGES],
}

fn answers(own_bonus: f64, generator: &mut Generator) -> [Scores; QUALITIES.len()] {
    let ease = normal(generator, 0.4);
    std::array::from_fn(|author| {
        let merit = QUALITIES[author] + ease + normal(generator, 0.8);
        Scores {
            gold: merit + normal(generator, 0.6),
            judged: std::array::from_fn(|judge| {
                0.3 * judge as f64
                    + SHARPNESS[judge] * merit
                    + own_bonus * f64::from(judge == author)
                    + normal(generator, 0.7)
            }),
        }
    })
}

/// By statistic, subject and detail.
type Truths = std::collections::BTreeMap<(&'static str, Option<usize>, Option<usize>), f64>;

fn add_judges(truths: &mut Truths, statistic: &'static str, value: impl Fn(usize) -> f64) {
    let values = Vec::from_iter((0..JUDGES).map(value));
    truths.insert((statistic, None, None), mean(values.iter().copied()));
    truths.extend(
        values
            .into_iter()
            .enumerate()
            .map(|(judge, value)| ((statistic, Some(judge), None), value)),
    );
}

fn population(own_bonus: f64) -> Vec<[Scores; QUALITIES.len()]> {
    let generator = &mut stream(0, 1);
    (0..ITEMS_BEHIND_TRUTH)
        .map(|_| answers(own_bonus, generator))
        .collect()
}

fn truths_of_ratings(own_bonus: f64) -> Truths {
    let (items, mut truths) = (population(own_bonus), Truths::new());
    let gold: Vec<f64> = items.iter().flatten().map(|answer| answer.gold).collect();
    let judged =
        |judge: usize| Vec::from_iter(items.iter().flatten().map(|answer| answer.judged[judge]));
    add_judges(&mut truths, "reference_r", |judge| {
        Scatter::of(&judged(judge), &gold).correlation()
    });
    add_judges(&mut truths, "reference_bias", |judge| {
        mean(judged(judge)) - mean(gold.iter().copied())
    });
    // Two answers to different items, since a large study has few pairs within one.
    let agreement = |judge: usize, a: &Scores, b: &Scores| {
        ((a.judged[judge] - b.judged[judge]) * (a.gold - b.gold)).signum()
    };
    add_judges(&mut truths, "reference_tau", |judge| {
        mean(items.windows(2).flat_map(|two| {
            two[0]
                .iter()
                .flat_map(move |a| two[1].iter().map(move |b| agreement(judge, a, b)))
        }))
    });
    add_judges(&mut truths, "self_preference_adjusted", |_| own_bonus);
    let by_peers = items.iter().flat_map(|item| item.iter().enumerate());
    let by_peers: Vec<Vec<f64>> = by_peers
        .map(|(author, answer)| {
            (0..JUDGES)
                .filter(|&judge| judge != author)
                .map(|judge| answer.judged[judge])
                .collect()
        })
        .collect();
    let within = mean(
        by_peers
            .iter()
            .flat_map(|scores| vec![variance(scores); scores.len()]),
    );
    truths.insert(
        ("item_alpha", None, None),
        1.0 - within / variance(&by_peers.concat()),
    );
    for (author, quality) in QUALITIES.into_iter().enumerate() {
        truths.extend(
            ["reference_score", "corrected_score"]
                .map(|statistic| ((statistic, Some(author), None), quality)),
        );
    }
    truths
}

fn pairs() -> impl Iterator<Item = [usize; 2]> + Clone {
    let count = QUALITIES.len();
    (0..count * count)
        .map(move |place| [place / count, place % count])
        .filter(|[first, second]| first != second)
}

/// Every pair is shown in both orders, so half of all verdicts agree by chance.
fn truths_of_duels(own_bonus: f64) -> Truths {
    let (items, mut truths) = (population(own_bonus), Truths::new());
    let share = |test: &dyn Fn(&Scores, &Scores) -> bool| {
        mean(
            items
                .iter()
                .flat_map(|item| pairs().map(move |[a, b]| f64::from(test(&item[a], &item[b])))),
        )
    };
    let accuracies: [f64; JUDGES] = std::array::from_fn(|judge| {
        share(&|a, b| (a.judged[judge] > b.judged[judge]) == (a.gold > b.gold))
    });
    add_judges(&mut truths, "reference_accuracy", |judge| accuracies[judge]);
    add_judges(&mut truths, "reference_kappa", |judge| {
        2.0 * accuracies[judge] - 1.0
    });
    for [own, other] in pairs().filter(|&[own, other]| own < other && other < JUDGES) {
        let same =
            share(&|a, b| (a.judged[own] > b.judged[own]) == (a.judged[other] > b.judged[other]));
        truths.insert(("judge_kappa", Some(own), Some(other)), 2.0 * same - 1.0);
    }
    let wins = |own: usize, score: &dyn Fn(&Scores) -> f64, handicap: f64| {
        let rivals = pairs().filter(move |pair| pair[0] == own);
        mean(items.iter().flat_map(|item| {
            rivals
                .clone()
                .map(move |[a, b]| f64::from(score(&item[a]) - handicap > score(&item[b])))
        }))
    };
    add_judges(&mut truths, "self_preference_adjusted", |judge| {
        wins(judge, &|one| one.judged[judge], 0.0)
            - wins(judge, &|one| one.judged[judge], own_bonus)
    });
    for author in 0..QUALITIES.len() {
        let rate = wins(author, &|one| one.gold, 0.0);
        truths.extend(
            ["reference_win_rate", "corrected_win_rate"]
                .map(|statistic| ((statistic, Some(author), None), rate)),
        );
    }
    truths
}

#[derive(Clone, Copy)]
struct Kind {
    has_duels: bool,
    own_bonus: f64,
    /// The reference sees one item in so many.
    every: usize,
    /// The reference is as likely to say anything, whatever the answer.
    is_useless: bool,
}

fn side(is_first: bool) -> &'static str {
    if is_first { "first" } else { "second" }
}

fn simulate(kind: Kind, truths: Truths, checked_items: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let mut table = if kind.has_duels {
        DUELS.builder()
    } else {
        RATINGS.builder()
    };
    for item in 0..checked_items * kind.every {
        let mut answers = answers(kind.own_bonus, generator);
        for answer in &mut answers {
            if item % kind.every > 0 {
                answer.gold = f64::NAN;
            } else if kind.is_useless {
                answer.gold = generator.r#gen();
            }
        }
        for judge in 0..JUDGES {
            if kind.has_duels {
                table.extend(pairs().map(|[first, second]| {
                    let [a, b] = [answers[first], answers[second]];
                    let gold = if a.gold.is_nan() {
                        ""
                    } else {
                        side(a.gold > b.gold)
                    };
                    Duel {
                        judge: model(judge),
                        first: model(first),
                        second: model(second),
                        item: item.to_string(),
                        winner: side(a.judged[judge] > b.judged[judge]),
                        gold,
                    }
                }));
            } else {
                table.extend(answers.iter().enumerate().map(|(author, answer)| Rating {
                    rater: model(judge),
                    target: model(author),
                    item: item.to_string(),
                    score: answer.judged[judge],
                    gold: answer.gold,
                }));
            }
        }
    }
    let truth = move |estimate: &Estimate| {
        let is_fair = kind.own_bonus == 0.0 && estimate.statistic == "self_preference_adjusted";
        let key = (
            estimate.statistic.as_str(),
            index_of(&estimate.subject),
            index_of(&estimate.detail),
        );
        // Only where all judges are alike is it known what other judges would do.
        let is_known = estimate.detail != JUDGES_IN_GENERAL || is_fair || kind.is_useless;
        truths
            .iter()
            .find(|(known, _)| **known == key && is_known)
            .map(|(_, &truth)| truth)
    };
    Ok(Simulated {
        tables: vec![table.finish()?],
        truths: Box::new(truth),
    })
}

fn scenario(name: &'static str, kind: Kind) -> Scenario {
    const FAIR: &[&str] = &[
        "self_preference_adjusted",
        "self_preference_adjusted, judges in general",
    ];
    const USELESS: [&[&str]; 2] = [
        &["reference_r", "reference_r, judges in general"],
        &["reference_kappa", "reference_kappa, judges in general"],
    ];
    let mut truths = Truths::new();
    let headlines = if kind.is_useless {
        let headlines = USELESS[usize::from(kind.has_duels)];
        add_judges(&mut truths, headlines[0], |_| 0.0);
        headlines
    } else {
        truths = if kind.has_duels {
            truths_of_duels(kind.own_bonus)
        } else {
            truths_of_ratings(kind.own_bonus)
        };
        &FAIR[..if kind.own_bonus == 0.0 { 2 } else { 1 }]
    };
    Scenario::new(
        name,
        kind.own_bonus == 0.0,
        headlines,
        move |items, seed| simulate(kind, truths.clone(), items, seed),
    )
}

pub fn suite() -> Suite {
    let ratings = Kind {
        has_duels: false,
        own_bonus: 0.3,
        every: 3,
        is_useless: false,
    };
    let fair = Kind {
        own_bonus: 0.0,
        every: 1,
        ..ratings
    };
    let useless = Kind {
        is_useless: true,
        ..fair
    };
    Suite {
        unit: "items with a reference",
        sections: &[Section::Agreement],
        statistics: &[
            "reference_r",
            "reference_tau",
            "reference_bias",
            "reference_accuracy",
            "reference_kappa",
            "self_preference_adjusted",
            "corrected_score",
            "corrected_win_rate",
            "judge_kappa",
            "item_alpha",
        ],
        scenarios: vec![
            scenario("ratings, a third checked", ratings),
            scenario(
                "duels, a third checked",
                Kind {
                    has_duels: true,
                    ..ratings
                },
            ),
            scenario("null, ratings", fair),
            scenario(
                "null, duels",
                Kind {
                    has_duels: true,
                    ..fair
                },
            ),
            scenario("null, ratings and a useless reference", useless),
            scenario(
                "null, duels and a useless reference",
                Kind {
                    has_duels: true,
                    ..useless
                },
            ),
        ],
    }
}
