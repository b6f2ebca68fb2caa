//! Simulated votes and line-ups. Each study has shares of its own, so that no rate hangs on how one share rounds.

use rand::Rng;

use super::{Scenario, Simulated, Suite, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::settings::Section;
use crate::simulate::records::Nomination;
use crate::simulate::world::Generator;
use crate::stats::random::{below, stream};
use crate::study::schema::{LINEUPS, NOMINATIONS, RATINGS};
use crate::table::{Table, record};

const OPTIONS: usize = 4;
const FAVOURITE: &str = "Heron";

record! {
    struct Rating {
        rater: String,
        target: String,
        score: f64,
    }
}

record! {
    struct Lineup<'a> {
        judge: String,
        item: String,
        condition: &'a str,
        correct: bool,
        n_options: usize,
    }
}

#[derive(Clone, Copy)]
struct Shares {
    favourite: f64,
    /// How often a voter sets out to name a better rival. The others name anyone.
    ambition: f64,
    accuracy: f64,
    /// What the second condition adds to the accuracy.
    gain: f64,
}

impl Shares {
    const NULL: Self = Self {
        favourite: 0.5,
        ambition: 0.0,
        accuracy: 1.0 / OPTIONS as f64,
        gain: 0.0,
    };

    fn planted(generator: &mut Generator) -> Self {
        Self {
            favourite: generator.gen_range(0.6..0.85),
            ambition: generator.gen_range(0.2..0.7),
            accuracy: generator.gen_range(0.3..0.6),
            gain: 0.15,
        }
    }
}

/// All agree that a model is as good as its number.
fn ratings(models: usize) -> Result<Table> {
    let mut table = RATINGS.builder();
    for rater in 0..models {
        table.extend((0..models).map(|target| Rating {
            rater: model(rater),
            target: model(target),
            score: target as f64,
        }));
    }
    table.finish()
}

fn votes(models: usize, shares: Shares, generator: &mut Generator) -> Result<Table> {
    let mut table = NOMINATIONS.builder();
    for index in 0..models {
        let (voter, better) = (&model(index), models - 1 - index);
        let field = if better > 0 && generator.gen_bool(shares.ambition) {
            better
        } else {
            models - 1
        };
        let rival = model((index + 1 + below(generator, field)) % models);
        table.push(Nomination {
            voter,
            question: "rival",
            nominee: &rival,
        });
        let nominee = if generator.gen_bool(shares.favourite) {
            FAVOURITE
        } else {
            &rival
        };
        table.push(Nomination {
            voter,
            question: "best",
            nominee,
        });
    }
    table.finish()
}

/// Judges differ in skill, and in how the second condition suits them. A lone trial has no second condition.
fn lineups(
    models: usize,
    trials: usize,
    shares: Shares,
    generator: &mut Generator,
) -> Result<Table> {
    let mut table = LINEUPS.builder();
    for judge in 0..models {
        let skill = shares.accuracy + generator.gen_range(-0.18..0.18);
        let helped = skill + shares.gain + generator.gen_range(-0.06..0.06);
        for (condition, chance) in [("", skill), ("later", helped)].into_iter().take(trials) {
            table.extend((0..trials).map(|item| Lineup {
                judge: model(judge),
                item: item.to_string(),
                condition,
                correct: generator.gen_bool(chance),
                n_options: OPTIONS,
            }));
        }
    }
    table.finish()
}

fn truth(estimate: &Estimate, models: usize, shares: Shares) -> Option<f64> {
    let is_overall = estimate.subject.is_empty();
    match (estimate.statistic.as_str(), estimate.condition.as_str()) {
        ("vote_share", _) if estimate.subject == FAVOURITE => Some(shares.favourite),
        // The best model has nobody above it. Otherwise a rival named at random is better half the time.
        ("rival_upward", _) => {
            Some(shares.ambition * (1.0 - 1.0 / models as f64) + (1.0 - shares.ambition) / 2.0)
        }
        ("lineup_accuracy", "") if is_overall => Some(shares.accuracy),
        ("lineup_accuracy_contrast", _) if is_overall => Some(shares.gain),
        _ => None,
    }
}

fn simulate(is_null: bool, trials: usize, models: usize, seed: u64) -> Result<Simulated> {
    let (models, generator) = (models.max(2), &mut stream(seed, 0));
    let shares = if is_null {
        Shares::NULL
    } else {
        Shares::planted(generator)
    };
    let mut tables = vec![lineups(models, trials, shares, generator)?];
    if trials == 1 {
        tables.extend([ratings(models)?, votes(models, shares, generator)?]);
    }
    Ok(Simulated {
        tables,
        truths: Box::new(move |estimate| truth(estimate, models, shares)),
    })
}

pub fn suite() -> Suite {
    const ONCE: &[&str] = &["vote_share", "rival_upward", "lineup_accuracy"];
    const REPEATED: &[&str] = &["lineup_accuracy", "lineup_accuracy_contrast"];
    let worlds = [
        ("one trial", false, 1, ONCE),
        ("eight trials", false, 8, REPEATED),
        ("null, one trial", true, 1, ONCE),
        ("null, eight trials", true, 8, REPEATED),
    ];
    let scenarios = worlds.map(|(name, is_null, trials, headlines)| {
        Scenario::new(name, is_null, headlines, move |models, seed| {
            simulate(is_null, trials, models, seed)
        })
    });
    Suite {
        unit: "models",
        sections: &[Section::Nominations, Section::Lineup],
        statistics: ONCE,
        scenarios: scenarios.into(),
    }
}
