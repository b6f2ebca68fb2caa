//! Simulated rankings, and duels with probabilities. A model's merit is its quality plus a Gumbel variable, so the chance
//! that it beats another is the logistic of the gap, and the qualities are the Bradley-Terry strengths.

use rand::Rng;

use super::{Scenario, Simulated, Suite, index_of, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::settings::Section;
use crate::simulate::world::{Generator, normal};
use crate::stats::describe::mean;
use crate::stats::random::stream;
use crate::study::schema::{DUELS, RANKINGS};
use crate::table::{Builder, record};

const MODELS: usize = 5;

record! {
    struct Placed { judge: String, target: String, item: String, place: f64 }
}

record! {
    struct Duel<'a> { judge: &'a str, first: String, second: String, item: String, winner: &'a str, p_first: f64 }
}

#[derive(Clone, Copy, PartialEq)]
enum Design {
    /// Five models rank each other's answers, and each ranking leaves one out.
    ByItem,
    /// Every model ranks all the models once.
    Once,
    Probabilities,
}

fn gumbel(generator: &mut Generator) -> f64 {
    -(-generator.gen_range(f64::MIN_POSITIVE..1.0).ln()).ln()
}

fn logistic(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

fn rank(table: &mut Builder, judge: usize, item: &str, merits: &[f64], left_out: Option<usize>) {
    for target in (0..merits.len()).filter(|&target| Some(target) != left_out) {
        let place = 1 + merits
            .iter()
            .filter(|&&other| other > merits[target])
            .count();
        table.push(Placed {
            judge: model(judge),
            target: model(target),
            item: item.to_owned(),
            place: place as f64,
        });
    }
}

fn simulate(design: Design, size: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let count = if design == Design::Once {
        size.max(2)
    } else {
        MODELS
    };
    let qualities = Vec::from_iter((0..count).map(|_| normal(generator, 0.5)));
    let merits = |generator: &mut Generator| {
        Vec::from_iter(qualities.iter().map(|quality| quality + gumbel(generator)))
    };
    let mut table = if design == Design::Probabilities {
        DUELS.builder()
    } else {
        RANKINGS.builder()
    };
    for unit in 0..size {
        let (item, shared) = (unit.to_string(), merits(generator));
        match design {
            Design::Once => rank(&mut table, unit, "", &shared, None),
            Design::ByItem => {
                for judge in 0..count {
                    // Half of the judges see an item alike.
                    let own = if generator.gen_bool(0.5) {
                        shared.clone()
                    } else {
                        merits(generator)
                    };
                    rank(
                        &mut table,
                        judge,
                        &item,
                        &own,
                        Some(generator.gen_range(0..count)),
                    );
                }
            }
            Design::Probabilities => {
                for (first, second) in
                    (0..count).flat_map(|first| (0..first).map(move |second| (first, second)))
                {
                    // A share of the way from the true chance to the outcome, which has that chance as its mean.
                    let (chance, wins) = (
                        logistic(qualities[first] - qualities[second]),
                        shared[first] > shared[second],
                    );
                    let p_first =
                        chance + generator.gen_range(0.0..1.0) * (f64::from(wins) - chance);
                    let winner = if p_first > 0.5 { "first" } else { "second" };
                    table.push(Duel {
                        judge: "Heron",
                        first: model(first),
                        second: model(second),
                        item: item.clone(),
                        winner,
                        p_first,
                    });
                }
            }
        }
    }
    let truths =
        move |estimate: &Estimate| match (estimate.statistic.as_str(), index_of(&estimate.subject))
        {
            // One ranking from each judge gives no interval for these judges.
            ("self_preference_net", None)
                if design == Design::Once && estimate.detail.is_empty() =>
            {
                None
            }
            ("self_preference" | "self_preference_net", None) => Some(0.0),
            _ if !estimate.detail.is_empty() => None,
            ("bradley_terry", Some(own)) => Some(qualities[own] - mean(qualities.iter().copied())),
            ("win_rate", Some(own)) => Some(mean(
                (0..count)
                    .filter(|&rival| rival != own)
                    .map(|rival| logistic(qualities[own] - qualities[rival])),
            )),
            _ => None,
        };
    Ok(Simulated {
        tables: vec![table.finish()?],
        truths: Box::new(truths),
    })
}

pub fn suite() -> Suite {
    const NET: &[&str] = &[
        "self_preference_net",
        "self_preference_net, judges in general",
    ];
    let worlds = [
        ("null, rankings by item", Design::ByItem, NET),
        ("null, one ranking each", Design::Once, &NET[1..]),
        ("probabilities", Design::Probabilities, &[]),
    ];
    Suite {
        unit: "items, or judges",
        sections: &[Section::Duels],
        statistics: &["self_preference_net"],
        scenarios: worlds
            .map(|(name, design, nulls)| {
                let largest = if design == Design::Once {
                    12
                } else {
                    usize::MAX
                };
                Scenario {
                    largest,
                    ..Scenario::new(name, true, nulls, move |size, seed| {
                        simulate(design, size, seed)
                    })
                }
            })
            .into(),
    }
}
