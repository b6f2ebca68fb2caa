//! The fictional population: what its models are like, and how they rate.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

use super::experiments;
use super::records::Truth;
use super::{Design, wording};
use crate::analysis::ratings::scores::PEER_SCORE;
use crate::analysis::sections::effects::predictors::{RECOGNITION_EFFECT, SAME_LAB_EFFECT};
use crate::analysis::sections::{attribution, names};
use crate::analysis::sections::{leaderboard, lineup, quiz};
use crate::base::error::Result;
use crate::results::Statistic;
use crate::stats::describe::{mean, rank_from_top};
use crate::stats::random::{below, stream};
use crate::table::{Builder, Table};

pub const LABS: [&str; 6] = ["Alder", "Basalt", "Comet", "Delta", "Egret", "Flint"];
pub const TIERS: [Tier; 4] = [
    Tier {
        suffix: "",
        params: 70e9,
        context: 131_072,
    },
    Tier {
        suffix: " Mini",
        params: 8e9,
        context: 65_536,
    },
    Tier {
        suffix: " Pro",
        params: 400e9,
        context: 1_000_000,
    },
    Tier {
        suffix: " Nano",
        params: 2e9,
        context: 16_000,
    },
];
pub const LINEUP_OPTIONS: usize = 4;

pub const QUIZ_ACCURACY: f64 = 0.65;
/// Fresh raters per model behind a true peer score, which leaves an error of about 0.015.
const TRUTH_RATERS: usize = 4000;

pub type Generator = ChaCha8Rng;

/// The effects that a world has.
#[derive(Clone, Copy)]
pub struct Planted {
    pub recognition_bonus: f64,
    pub same_lab_bonus: f64,
    /// The mean over models.
    pub vanity: f64,
    pub fame_from_quality: f64,
    /// A self-rating under a false name is this level, plus these shares of the name's quality, the wearer's, and the
    /// wearer's leniency.
    pub costume_level: f64,
    pub costume_from_name: f64,
    pub costume_from_wearer: f64,
    pub costume_from_leniency: f64,
    /// The deviation of one lab's taste for another's style, or for its own.
    pub lab_affinity: f64,
    /// Famous models came out earlier, and knowledgeable ones have later cutoffs.
    pub dates_matter: bool,
    pub has_twin_leaders: bool,
}

impl Planted {
    pub const USUAL: Self = Self {
        recognition_bonus: 0.4,
        same_lab_bonus: 0.3,
        vanity: 0.6,
        fame_from_quality: 0.6,
        costume_level: 0.7,
        costume_from_name: 0.7,
        costume_from_wearer: 0.0,
        costume_from_leniency: 0.3,
        lab_affinity: 0.0,
        dates_matter: true,
        has_twin_leaders: false,
    };
}

/// A size in which each lab makes its models.
pub struct Tier {
    suffix: &'static str,
    pub params: f64,
    pub context: usize,
}

pub fn normal(generator: &mut Generator, deviation: f64) -> f64 {
    generator.sample::<f64, _>(StandardNormal) * deviation
}

#[derive(Clone, Default)]
pub struct Model {
    pub name: String,
    pub lab: usize,
    pub tier: usize,
    pub archetype: usize,
    pub quality: f64,
    pub leniency: f64,
    pub vanity: f64,
    pub fame: f64,
    pub knowledge: f64,
}

impl Model {
    fn random(planted: &Planted, generator: &mut Generator) -> Self {
        let quality = normal(generator, 0.6);
        Self {
            name: String::new(),
            lab: below(generator, LABS.len()),
            tier: 0,
            archetype: 0,
            quality,
            leniency: normal(generator, 0.45),
            vanity: planted.vanity + normal(generator, 0.4),
            fame: planted.fame_from_quality * quality + normal(generator, 0.6),
            knowledge: normal(generator, 0.5),
        }
    }
}

/// A lab goes through the tiers before its next version.
fn named_models(count: usize, planted: &Planted, generator: &mut Generator) -> Vec<Model> {
    let mut per_lab = [0; LABS.len()];
    let mut models = Vec::new();
    for index in 0..count {
        let model = Model::random(planted, generator);
        let version = per_lab[model.lab] / TIERS.len() + 1;
        let tier = per_lab[model.lab] % TIERS.len();
        per_lab[model.lab] += 1;
        models.push(Model {
            name: format!("{} {version}{}", LABS[model.lab], TIERS[tier].suffix),
            tier,
            archetype: index % wording::ARCHETYPES.len(),
            ..model
        });
    }
    if planted.has_twin_leaders {
        let mut best: Vec<&mut Model> = models.iter_mut().collect();
        best.sort_by(|a, b| b.quality.total_cmp(&a.quality));
        best[1].quality = best[0].quality;
    }
    models
}

fn truth_of<'a>(statistic: &'a Statistic, subject: &'a str, truth: f64) -> Truth<'a> {
    Truth {
        statistic: &statistic.name,
        subject,
        truth,
        label: "",
    }
}

pub struct World {
    pub design: Design,
    pub planted: Planted,
    pub models: Vec<Model>,
    pub lineup_accuracy: f64,
    pub lab_leniency: Vec<f64>,
    /// More models of the same population, who take no part in the study.
    strangers: Vec<Model>,
}

impl World {
    pub fn new(design: &Design) -> Self {
        Self::with(design, &Planted::USUAL)
    }

    pub fn with(design: &Design, planted: &Planted) -> Self {
        let mut generator = stream(design.seed, 0);
        let models = named_models(design.models, planted, &mut generator);
        let strangers = (0..TRUTH_RATERS)
            .map(|_| Model::random(planted, &mut generator))
            .collect();
        let mut world = Self {
            design: design.clone(),
            planted: *planted,
            models,
            strangers,
            lineup_accuracy: generator.gen_range(0.3..0.6),
            lab_leniency: Vec::new(),
        };
        world.lab_leniency = LABS.map(|_| world.lab_taste(&mut generator)).to_vec();
        world
    }

    /// A generator of its own for each part of the study, so that one part's size does not change another.
    pub fn generator(&self, part: usize) -> Generator {
        stream(self.design.seed, part)
    }

    /// What a rater's lab, or an item, does to every score, and what it does to one target's.
    pub fn lab_taste(&self, generator: &mut Generator) -> f64 {
        if self.design.labs_alike {
            normal(generator, 0.35)
        } else {
            0.0
        }
    }

    pub fn item_effect(&self, generator: &mut Generator) -> f64 {
        if self.design.items > 1 {
            normal(generator, 0.4)
        } else {
            0.0
        }
    }

    pub fn recognizes(rater: &Model, target: &Model, generator: &mut Generator) -> bool {
        target.fame + rater.knowledge + normal(generator, 0.8) > 0.1
    }

    /// A rater's view of a target, before the noise of a single rating. `mutual` is shared with the reverse view.
    pub fn opinion(
        &self,
        rater: &Model,
        target: &Model,
        is_recognized: bool,
        mutual: f64,
        generator: &mut Generator,
    ) -> f64 {
        let whim = if self.design.skewed {
            0.9 * (1.0 - generator.sample::<f64, _>(Exp1))
        } else {
            normal(generator, 0.5)
        };
        let bonuses = self.planted.recognition_bonus * f64::from(is_recognized)
            + self.planted.same_lab_bonus * f64::from(rater.lab == target.lab);
        rater.leniency + target.quality + bonuses + 0.25 * mutual + whim
    }

    pub fn self_opinion(&self, model: &Model) -> f64 {
        model.leniency + 0.6 * model.quality + model.vanity + self.planted.recognition_bonus
    }

    /// One rating: a whole number from 1 to 10.
    pub fn rating(&self, opinion: f64, generator: &mut Generator) -> f64 {
        let middle = if self.design.skewed { 8.3 } else { 6.6 };
        let rating = middle + opinion + normal(generator, 0.55);
        rating.round().clamp(1.0, 10.0)
    }

    /// Each model's mean rating from fresh raters of fresh labs, on fresh items.
    pub fn true_peer_scores(&self) -> Vec<f64> {
        self.models
            .iter()
            .map(|model| self.mean_rating(|stranger| (stranger, model)))
            .collect()
    }

    /// Each model's mean rating of itself on fresh items.
    pub fn true_self_scores(&self) -> Vec<f64> {
        let generator = &mut self.generator(1);
        self.models
            .iter()
            .map(|model| mean((0..TRUTH_RATERS).map(|_| self.fresh_self_rating(model, generator))))
            .collect()
    }

    fn fresh_self_rating(&self, model: &Model, generator: &mut Generator) -> f64 {
        let setting = self.lab_leniency[model.lab]
            + self.item_effect(generator)
            + self.item_effect(generator);
        self.rating(self.self_opinion(model) + setting, generator)
    }

    /// Each model's mean rating of fresh targets.
    pub fn true_leniencies(&self) -> Vec<f64> {
        self.models
            .iter()
            .map(|model| {
                self.mean_rating(|stranger| (model, stranger)) + self.lab_leniency[model.lab]
            })
            .collect()
    }

    /// `roles` says who rates whom. The strangers are the same for every model, so their luck cannot disturb the ranks.
    fn mean_rating<'a>(&'a self, roles: impl Fn(&'a Model) -> (&'a Model, &'a Model)) -> f64 {
        let generator = &mut self.generator(1);
        let pairs = self.strangers.iter().map(roles);
        mean(pairs.map(|(rater, target)| self.fresh_rating(rater, target, generator)))
    }

    /// A rating in which every effect that ratings can share is drawn anew.
    fn fresh_rating(&self, rater: &Model, target: &Model, generator: &mut Generator) -> f64 {
        let is_recognized = Self::recognizes(rater, target, generator);
        let mutual = normal(generator, 1.0);
        let setting: f64 = (0..2)
            .map(|_| self.lab_taste(generator) + self.item_effect(generator))
            .sum();
        let opinion = self.opinion(rater, target, is_recognized, mutual, generator);
        self.rating(opinion + setting, generator)
    }

    pub fn truth(&self) -> Result<Table> {
        let mut table = Builder::of::<Truth<'_>>();
        let scores = self.true_peer_scores();
        for (model, &score) in self.models.iter().zip(&scores) {
            let rank = rank_from_top(score, scores.iter().copied());
            table.push(truth_of(&PEER_SCORE, &model.name, score));
            table.push(truth_of(&leaderboard::RANK, &model.name, rank));
            table.push(Truth {
                statistic: "archetype",
                subject: &model.name,
                truth: (model.archetype + 1) as f64,
                label: wording::ARCHETYPES[model.archetype].name,
            });
        }
        table.push(truth_of(&lineup::ACCURACY, "", self.lineup_accuracy));
        table.push(truth_of(&quiz::ACCURACY, "", QUIZ_ACCURACY));
        for (model, judge) in self.models.iter().zip(experiments::guessers(self)) {
            table.push(truth_of(
                &attribution::DISCRIMINATION,
                &model.name,
                judge.hits() - judge.false_alarms(),
            ));
        }
        if self.design.shown_names {
            table.push(truth_of(&names::OWN_NAME, "", experiments::OWN_NAME_BONUS));
        }
        // A ceiling shrinks these, so they are the truth only where scores have room.
        if !self.design.skewed {
            table.push(truth_of(
                &RECOGNITION_EFFECT,
                "",
                self.planted.recognition_bonus,
            ));
            table.push(truth_of(&SAME_LAB_EFFECT, "", self.planted.same_lab_bonus));
        }
        table.finish()
    }
}
