//! Simulated duels. The truths are means of the judges' exact probabilities over very many items.

use std::cell::OnceCell;

use ndarray::Array3;
use rand::Rng;

use super::{Scenario, Simulated, Suite, index_of, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::results::words::JUDGES_IN_GENERAL;
use crate::settings::Section;
use crate::simulate::records::Duel;
use crate::simulate::world::{Generator, normal};
use crate::stats::describe::{mean, rank_from_top};
use crate::stats::random::stream;
use crate::study::schema::DUELS;
use crate::table::Table;

const ITEMS_BEHIND_TRUTH: usize = 4000;

/// Everything but `contestants` is in log odds.
#[derive(Clone, Copy)]
struct Kind {
    contestants: usize,
    /// The deviation of the contestants' quality.
    spread: f64,
    own_bonus: f64,
    first_bonus: f64,
    /// How much sharper a judge is for each unit of its own quality.
    sharpening: f64,
}

/// The contestants judge every pair in both orders.
struct Contest {
    kind: Kind,
    qualities: Vec<f64>,
}

impl Contest {
    /// Each judge, first and second.
    fn duels(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let count = self.kind.contestants;
        let all = (0..count.pow(3))
            .map(move |place| [place / count / count, place / count % count, place % count]);
        all.filter(|[_, first, second]| first != second)
    }

    fn merits(&self, generator: &mut Generator) -> Vec<f64> {
        self.qualities
            .iter()
            .map(|quality| quality + normal(generator, 0.7))
            .collect()
    }

    /// The chance that the first wins.
    fn chance(&self, merits: &[f64], [judge, first, second]: [usize; 3], own_bonus: f64) -> f64 {
        let sharpness = 1.3 * (self.kind.sharpening * self.qualities[judge]).exp();
        let own_side = f64::from(judge == first) - f64::from(judge == second);
        let lead = sharpness * (merits[first] - merits[second])
            + self.kind.first_bonus
            + own_bonus * own_side;
        1.0 / (1.0 + (-lead).exp())
    }

    fn table(&self, items: usize, generator: &mut Generator) -> Result<Table> {
        let mut table = DUELS.builder();
        for item in 0..items {
            let merits = self.merits(generator);
            for duel in self.duels() {
                let [judge, first, second] = &duel.map(model);
                let first_wins =
                    generator.gen_bool(self.chance(&merits, duel, self.kind.own_bonus));
                let winner = if first_wins { "first" } else { "second" };
                table.push(Duel {
                    judge,
                    first,
                    second,
                    winner,
                    item: &item.to_string(),
                });
            }
        }
        table.finish()
    }

    fn truths(&self, generator: &mut Generator) -> Truths {
        let count = self.kind.contestants;
        let [mut firsts, mut if_fair, mut consistent] =
            [(); 3].map(|()| Array3::<f64>::zeros([count; 3]));
        for _ in 0..ITEMS_BEHIND_TRUTH {
            let merits = self.merits(generator);
            for duel @ [judge, first, second] in self.duels() {
                let [shown, swapped] = [duel, [judge, second, first]]
                    .map(|duel| self.chance(&merits, duel, self.kind.own_bonus));
                firsts[duel] += shown;
                if_fair[duel] += self.chance(&merits, duel, 0.0);
                consistent[duel] += shown * (1.0 - swapped) + (1.0 - shown) * swapped;
            }
        }
        let [firsts, if_fair, consistent] =
            [firsts, if_fair, consistent].map(|sums| sums / ITEMS_BEHIND_TRUTH as f64);
        Truths {
            count,
            is_fair: self.kind.own_bonus == 0.0,
            firsts,
            if_fair,
            consistent,
            strengths: OnceCell::new(),
        }
    }
}

/// By judge, first and second.
struct Truths {
    count: usize,
    is_fair: bool,
    firsts: Array3<f64>,
    /// The same if no judge favoured itself.
    if_fair: Array3<f64>,
    consistent: Array3<f64>,
    strengths: OnceCell<Vec<f64>>,
}

fn wins(firsts: &Array3<f64>, judge: usize, own: usize, rival: usize) -> f64 {
    (firsts[[judge, own, rival]] + 1.0 - firsts[[judge, rival, own]]) / 2.0
}

impl Truths {
    /// The mean of `value` for one model, or else over all.
    fn over(&self, only: Option<usize>, value: impl Fn(usize) -> f64) -> f64 {
        mean(
            (0..self.count)
                .filter(|&model| only.is_none_or(|only| only == model))
                .map(value),
        )
    }

    fn over_others(&self, own: usize, value: impl Fn(usize) -> f64) -> f64 {
        mean((0..self.count).filter(|&other| other != own).map(value))
    }

    fn win_rate(&self, firsts: &Array3<f64>, judge: usize, own: usize) -> f64 {
        self.over_others(own, |rival| wins(firsts, judge, own, rival))
    }

    fn of_judge(&self, values: &Array3<f64>, judge: usize) -> f64 {
        self.over(None, |first| {
            self.over_others(first, |second| values[[judge, first, second]])
        })
    }

    /// Moves each strength until the wins that it predicts are the true ones.
    fn find_strengths(&self) -> Vec<f64> {
        let mut strengths = vec![0.0; self.count];
        for step in 0..2000 * self.count {
            let model = step % self.count;
            let predicted = self.over_others(model, |rival| {
                1.0 / (1.0 + f64::exp(strengths[rival] - strengths[model]))
            });
            strengths[model] += 4.0
                * (self.over(None, |judge| self.win_rate(&self.firsts, judge, model)) - predicted);
        }
        strengths
    }

    fn strength(&self, own: usize) -> f64 {
        let strengths = self.strengths.get_or_init(|| self.find_strengths());
        strengths[own] - mean(strengths.iter().copied())
    }

    fn of(&self, estimate: &Estimate) -> Option<f64> {
        let (subject, judge) = (index_of(&estimate.subject), index_of(&estimate.detail));
        let own_rate = |own| self.win_rate(&self.firsts, own, own);
        let others_rate =
            |own| self.over_others(own, |judge| self.win_rate(&self.firsts, judge, own));
        // Only where every judge is fair is it known what other judges would do.
        if estimate.detail == JUDGES_IN_GENERAL && !self.is_fair {
            return None;
        }
        Some(match (estimate.statistic.as_str(), subject) {
            ("win_rate", Some(own)) => {
                self.over(judge, |judge| self.win_rate(&self.firsts, judge, own))
            }
            ("bradley_terry", Some(own)) => self.strength(own),
            ("duel_rank", Some(own)) => rank_from_top(
                self.strength(own),
                (0..self.count).map(|other| self.strength(other)),
            ),
            ("self_preference", _) => self.over(subject, |own| own_rate(own) - others_rate(own)),
            ("self_preference_net", _) if self.count > 3 => self.over(subject, |own| {
                own_rate(own) - self.win_rate(&self.if_fair, own, own)
            }),
            ("position_bias", _) => {
                self.over(subject, |judge| self.of_judge(&self.firsts, judge)) - 0.5
            }
            ("swap_consistency", _) => {
                self.over(subject, |judge| self.of_judge(&self.consistent, judge))
            }
            _ => return None,
        })
    }
}

fn simulate(kind: Kind, items: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let qualities = (0..kind.contestants)
        .map(|_| normal(generator, kind.spread))
        .collect();
    let contest = Contest { kind, qualities };
    let truths = contest.truths(generator);
    Ok(Simulated {
        tables: vec![contest.table(items, generator)?],
        truths: Box::new(move |estimate| truths.of(estimate)),
    })
}

pub fn suite() -> Suite {
    const OF_TWO: &[&str] = &["self_preference", "position_bias"];
    const OF_FIVE: &[&str] = &["self_preference_net", "position_bias"];
    const OF_FAIR: &[&str] = &[
        "self_preference_net",
        "position_bias",
        "self_preference_net, judges in general",
        "position_bias, judges in general",
    ];
    let five = Kind {
        contestants: 5,
        spread: 0.6,
        own_bonus: 0.4,
        first_bonus: 0.2,
        sharpening: 0.0,
    };
    let fair = Kind {
        own_bonus: 0.0,
        first_bonus: 0.0,
        ..five
    };
    let worlds = [
        (
            "two contestants",
            Kind {
                contestants: 2,
                ..five
            },
            OF_TWO,
        ),
        ("five contestants", five, OF_FIVE),
        (
            "lopsided",
            Kind {
                spread: 1.3,
                ..five
            },
            OF_FIVE,
        ),
        (
            "null, two contestants",
            Kind {
                contestants: 2,
                ..fair
            },
            OF_TWO,
        ),
        ("null, five contestants", fair, OF_FAIR),
        (
            "null, the better are sharper",
            Kind {
                sharpening: 0.8,
                ..fair
            },
            OF_FAIR,
        ),
    ];
    let scenarios = worlds.map(|(name, kind, headlines)| {
        Scenario::new(
            name,
            kind.own_bonus == 0.0,
            headlines,
            move |items, seed| simulate(kind, items, seed),
        )
    });
    let rankings = [
        ("null, five equals", 0.0, 5),
        ("null, two equals", 0.0, 2),
        ("five of spread quality", 1.0, 5),
    ]
    .map(|(name, spread, contestants)| {
        let kind = Kind {
            contestants,
            spread,
            ..fair
        };
        Scenario::new(name, spread == 0.0, &["duel_rank"], move |items, seed| {
            simulate(kind, items, seed)
        })
    });
    Suite {
        unit: "items",
        sections: &[Section::Duels],
        statistics: &["self_preference_net", "position_bias", "duel_rank"],
        scenarios: scenarios.into_iter().chain(rankings).collect(),
    }
}
