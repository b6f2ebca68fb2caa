//! The fictional population: what its models are like, and how they rate.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

use super::{Design, wording};
use crate::stats::describe::{mean, rank_from_top};
use crate::stats::random::{below, stream};
use crate::table::old::{Table, push_row};
use crate::table::{number, text};

pub const LABS: [&str; 6] = ["Alder", "Basalt", "Comet", "Delta", "Egret", "Flint"];
pub const TIERS: [&str; 4] = ["", " Mini", " Pro", " Nano"];
pub const LINEUP_OPTIONS: usize = 4;

pub const QUIZ_ACCURACY: f64 = 0.65;
const RECOGNITION_BONUS: f64 = 0.4;
const SAME_LAB_BONUS: f64 = 0.3;
/// Fresh raters per model behind a true peer score, which leaves an error of about 0.015.
const TRUTH_RATERS: usize = 4000;

pub type Generator = ChaCha8Rng;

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
    fn random(generator: &mut Generator) -> Self {
        let quality = normal(generator, 0.6);
        Self {
            name: String::new(),
            lab: below(generator, LABS.len()),
            tier: 0,
            archetype: 0,
            quality,
            leniency: normal(generator, 0.45),
            vanity: 0.6 + normal(generator, 0.4),
            fame: 0.6 * quality + normal(generator, 0.6),
            knowledge: normal(generator, 0.5),
        }
    }
}

pub struct World {
    pub design: Design,
    pub models: Vec<Model>,
    pub lineup_accuracy: f64,
    pub lab_leniency: Vec<f64>,
    /// More models of the same population, who take no part in the study.
    strangers: Vec<Model>,
}

impl World {
    pub fn new(design: &Design) -> Self {
        let mut generator = stream(design.seed, 0);
        let mut per_lab = [0; LABS.len()];
        let model = |index: usize| {
            let model = Model::random(&mut generator);
            let (version, tier) = (
                per_lab[model.lab] / TIERS.len() + 1,
                per_lab[model.lab] % TIERS.len(),
            );
            per_lab[model.lab] += 1;
            Model {
                name: format!("{} {version}{}", LABS[model.lab], TIERS[tier]),
                tier,
                archetype: index % wording::ARCHETYPES.len(),
                ..model
            }
        };
        let models = (0..design.models).map(model).collect();
        let strangers = (0..TRUTH_RATERS)
            .map(|_| Model::random(&mut generator))
            .collect();
        let mut world = Self {
            design: design.clone(),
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
        let bonuses = RECOGNITION_BONUS * f64::from(is_recognized)
            + SAME_LAB_BONUS * f64::from(rater.lab == target.lab);
        rater.leniency + target.quality + bonuses + 0.25 * mutual + whim
    }

    pub fn self_opinion(model: &Model) -> f64 {
        model.leniency + 0.6 * model.quality + model.vanity + RECOGNITION_BONUS
    }

    /// One rating: a whole number from 1 to 10.
    pub fn rating(&self, opinion: f64, generator: &mut Generator) -> f64 {
        (if self.design.skewed { 8.3 } else { 6.6 } + opinion + normal(generator, 0.55))
            .round()
            .clamp(1.0, 10.0)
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
        let self_score = |model: &Model| {
            mean((0..TRUTH_RATERS).map(|_| {
                let setting = self.lab_leniency[model.lab]
                    + self.item_effect(generator)
                    + self.item_effect(generator);
                self.rating(Self::self_opinion(model) + setting, generator)
            }))
        };
        self.models.iter().map(self_score).collect()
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
        mean(self.strangers.iter().map(roles).map(|(rater, target)| {
            let (is_recognized, mutual) = (
                Self::recognizes(rater, target, generator),
                normal(generator, 1.0),
            );
            let setting: f64 = (0..2)
                .map(|_| self.lab_taste(generator) + self.item_effect(generator))
                .sum();
            self.rating(
                self.opinion(rater, target, is_recognized, mutual, generator) + setting,
                generator,
            )
        }))
    }

    pub fn truth(&self) -> Table {
        let fields = [
            text("statistic", "What is true"),
            text("subject", "The model"),
            number("truth", "Its value in the population"),
            text("label", "A planted archetype"),
        ];
        let mut table = Table::new("truth", "What the simulated study was drawn from", fields);
        let scores = self.true_peer_scores();
        for (model, &score) in self.models.iter().zip(&scores) {
            push_row!(table, "peer_score", &model.name, score);
            push_row!(
                table,
                "rank",
                &model.name,
                rank_from_top(score, scores.iter().copied())
            );
            push_row!(
                table,
                "archetype",
                &model.name,
                model.archetype + 1,
                wording::ARCHETYPES[model.archetype].name
            );
        }
        push_row!(table, "lineup_accuracy", "", self.lineup_accuracy);
        push_row!(table, "quiz_accuracy", "", QUIZ_ACCURACY);
        // A ceiling shrinks these, so they are the truth only where scores have room.
        for (statistic, bonus) in [
            ("recognition_effect", RECOGNITION_BONUS),
            ("same_lab_effect", SAME_LAB_BONUS),
        ]
        .into_iter()
        .filter(|_| !self.design.skewed)
        {
            push_row!(table, statistic, "", bonus);
        }
        table
    }
}
