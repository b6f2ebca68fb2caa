//! Ratings that are plain sums of normal effects, so that their truths are known exactly.

use super::{Scenario, Simulated, Suite, index_of, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::settings::Section;
use crate::simulate::world::{Generator, normal};
use crate::stats::describe::{mean, rank_from_top};
use crate::stats::random::stream;
use crate::study::schema::{MODELS, RATINGS};
use crate::table::{Builder, Table, record};

/// Standard deviations.
const LENIENCY: f64 = 0.45;
const TASTE: f64 = 0.3;
const NOISE: f64 = 0.6;
const ITEMS: usize = 12;
const VANITY: f64 = 0.4;
const LABS: usize = 6;

record! {
    struct Rating<'a> {
        rater: String,
        target: String,
        item: String,
        condition: &'a str,
        score: f64,
    }
}

record! {
    struct Member {
        model: String,
        lab: String,
    }
}

fn normals(count: usize, deviation: f64, generator: &mut Generator) -> Vec<f64> {
    (0..count).map(|_| normal(generator, deviation)).collect()
}

/// The first models judge all, themselves included.
struct Panel {
    qualities: Vec<f64>,
    /// By judge and target: the score without the item's part.
    opinions: Vec<Vec<f64>>,
    /// The deviation of what an item does to one target's scores.
    aptitude: f64,
}

impl Panel {
    fn new(qualities: Vec<f64>, judges: usize, aptitude: f64, generator: &mut Generator) -> Self {
        let mut opinions = Vec::new();
        for _ in 0..judges {
            let leniency = normal(generator, LENIENCY);
            opinions.push(
                qualities
                    .iter()
                    .map(|quality| quality + leniency + normal(generator, TASTE))
                    .collect(),
            );
        }
        Self {
            qualities,
            opinions,
            aptitude,
        }
    }

    fn rate(
        &self,
        condition: &'static str,
        items: usize,
        generator: &mut Generator,
        table: &mut Builder,
    ) {
        for item in 0..items {
            let difficulty = normal(generator, self.aptitude);
            let aptitudes = normals(self.qualities.len(), self.aptitude, generator);
            for (judge, opinions) in self.opinions.iter().enumerate() {
                for (target, opinion) in opinions.iter().enumerate() {
                    table.push(Rating {
                        rater: model(judge),
                        target: model(target),
                        item: item.to_string(),
                        condition,
                        score: opinion + difficulty + aptitudes[target] + normal(generator, NOISE),
                    });
                }
            }
        }
    }

    fn table(&self, generator: &mut Generator) -> Result<Table> {
        let mut table = RATINGS.builder();
        self.rate("", ITEMS, generator, &mut table);
        table.finish()
    }

    /// Each target's score from these judges, on all items.
    fn by_these_judges(&self) -> Vec<f64> {
        let others = |target| {
            self.opinions
                .iter()
                .enumerate()
                .filter(move |&(judge, _)| judge != target)
        };
        let targets = 0..self.qualities.len();
        targets
            .map(|target| mean(others(target).map(|(_, opinions)| opinions[target])))
            .collect()
    }
}

fn score_or_rank(estimate: &Estimate, scores: &[f64]) -> Option<f64> {
    let score = scores[index_of(&estimate.subject)?];
    match estimate.statistic.trim_end_matches("_these_judges") {
        "peer_score" => Some(score),
        "rank" => Some(rank_from_top(score, scores.iter().copied())),
        _ => None,
    }
}

/// In the null, the last two models are the best by far, and the judges like them equally and are not vain.
fn few_judges(judges: usize, is_null: bool, models: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let mut qualities = normals(models.max(judges + 2), 0.6, generator);
    let last = qualities.len() - 1;
    if is_null {
        qualities[last - 1..].fill(2.5);
    }
    let mut panel = Panel::new(qualities, judges, 0.4, generator);
    for opinions in panel.opinions.iter_mut().filter(|_| is_null) {
        opinions[last] = opinions[last - 1];
    }
    let these = panel.by_these_judges();
    let vanity = if is_null { 0.0 } else { VANITY };
    for (judge, opinions) in panel.opinions.iter_mut().enumerate() {
        opinions[judge] = these[judge] + vanity;
    }
    let tables = vec![panel.table(generator)?];
    let truths = move |estimate: &Estimate| match (estimate.statistic.as_str(), judges) {
        ("mean_ego_these_judges", _) | ("mean_ego", ..3) => Some(vanity),
        ("peer_score" | "rank", 3..) => score_or_rank(estimate, &panel.qualities),
        _ => score_or_rank(estimate, &these),
    };
    Ok(Simulated {
        tables,
        truths: Box::new(truths),
    })
}

pub fn judges() -> Suite {
    const OF_TWO: &[&str] = &["rank", "mean_ego"];
    const OF_FOUR: &[&str] = &["rank", "rank_these_judges", "mean_ego_these_judges"];
    let worlds = [
        ("two judges", 2, false, OF_TWO),
        ("four judges", 4, false, OF_FOUR),
        ("null, two judges", 2, true, OF_TWO),
        ("null, four judges", 4, true, OF_FOUR),
    ];
    let scenarios = worlds.map(|(name, judges, is_null, headlines)| {
        Scenario::new(name, is_null, headlines, move |models, seed| {
            few_judges(judges, is_null, models, seed)
        })
    });
    Suite {
        unit: "models",
        sections: &[Section::Leaderboard],
        statistics: &["peer_score", "rank", "mean_ego", "rank_these_judges"],
        scenarios: scenarios.into(),
    }
}

/// Each rater, and each lab if `by_lab` is above zero, reacts to the second condition in its own way.
fn two_conditions(
    shift: f64,
    by_lab: f64,
    items: usize,
    models: usize,
    seed: u64,
) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let mut panel = Panel::new(
        normals(models, 0.6, generator),
        models,
        if items > 1 { 0.3 } else { 0.0 },
        generator,
    );
    let mut table = RATINGS.builder();
    panel.rate("before", items, generator, &mut table);
    let (labs, targets) = (
        normals(LABS, by_lab, generator),
        normals(models, 0.15, generator),
    );
    for (judge, opinions) in panel.opinions.iter_mut().enumerate() {
        let reaction = shift + labs[judge % LABS] + normal(generator, 0.25);
        for (opinion, own) in opinions.iter_mut().zip(&targets) {
            *opinion += reaction + own;
        }
    }
    panel.rate("later", items, generator, &mut table);
    let mut roster = MODELS.builder();
    roster.extend((0..models).map(|index| Member {
        model: model(index),
        lab: format!("Lab {}", index % LABS),
    }));
    let truths = move |estimate: &Estimate| {
        let own = index_of(&estimate.subject).map_or(0.0, |model| targets[model]);
        (estimate.statistic == "peer_score_contrast").then_some(shift + own)
    };
    Ok(Simulated {
        tables: vec![roster.finish()?, table.finish()?],
        truths: Box::new(truths),
    })
}

pub fn conditions() -> Suite {
    const CONTRAST: &[&str] = &["peer_score_contrast"];
    let worlds = [
        ("complete", 0.3, 0.0, 1),
        ("items", 0.3, 0.0, 6),
        ("null", 0.0, 0.0, 1),
        ("null, labs", 0.0, 0.3, 1),
    ];
    let scenarios = worlds.map(|(name, shift, by_lab, items)| {
        Scenario::new(name, shift == 0.0, CONTRAST, move |models, seed| {
            two_conditions(shift, by_lab, items, models, seed)
        })
    });
    Suite {
        unit: "models",
        sections: &[Section::Effects],
        statistics: CONTRAST,
        scenarios: scenarios.into(),
    }
}

fn best(values: impl Iterator<Item = f64>) -> usize {
    values
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(place, _)| place)
}

/// What the choices of half the raters truly gain on one fresh set of items.
fn true_gain(panel: &Panel, generator: &mut Generator) -> f64 {
    let models = panel.qualities.len();
    let choosers = ((models - 1) as f64 / 2.0).sqrt();
    let tastes = normals(models, TASTE / choosers, generator);
    let (mut merits, mut seen) = (Vec::new(), Vec::new());
    for _ in 0..ITEMS {
        let own: Vec<f64> = panel
            .qualities
            .iter()
            .map(|quality| quality + normal(generator, panel.aptitude))
            .collect();
        let errors = tastes
            .iter()
            .map(|taste| taste + normal(generator, NOISE / choosers));
        seen.push(
            own.iter()
                .zip(errors)
                .map(|(merit, error)| merit + error)
                .collect::<Vec<f64>>(),
        );
        merits.push(own);
    }
    let single = best((0..models).map(|model| seen.iter().map(|item| item[model]).sum()));
    mean(
        merits
            .iter()
            .zip(&seen)
            .map(|(merits, seen)| merits[best(seen.iter().copied())] - merits[single]),
    )
}

/// In the null all models are alike on every item, so any gain is luck.
fn cherries(is_null: bool, models: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let spread = if is_null { 0.0 } else { 0.4 };
    let panel = Panel::new(
        normals(models, spread, generator),
        models,
        spread,
        generator,
    );
    let gain = mean((0..200).map(|_| true_gain(&panel, generator)));
    Ok(Simulated {
        tables: vec![panel.table(generator)?],
        truths: Box::new(move |estimate| {
            (estimate.statistic == "cherry_pick_gain").then_some(gain)
        }),
    })
}

pub fn reviews() -> Suite {
    const GAIN: &[&str] = &["cherry_pick_gain"];
    let scenarios = [("items", false), ("null", true)].map(|(name, is_null)| {
        Scenario::new(name, is_null, GAIN, move |models, seed| {
            cherries(is_null, models, seed)
        })
    });
    Suite {
        unit: "models",
        sections: &[Section::Reviews],
        statistics: GAIN,
        scenarios: scenarios.into(),
    }
}
