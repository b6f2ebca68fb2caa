//! The survey's tables, as the fictional models would fill them in.

use rand::Rng;

use super::records::{
    Lineup, Nomination, Profile, QuizAnswer, Rating, SELF_DESCRIPTION, SelfRating, Text,
};
use super::world::{Generator, LABS, LINEUP_OPTIONS, Model, QUIZ_ACCURACY, TIERS, World, normal};
use super::{experiments, wording};
use crate::base::error::Result;
use crate::stats::distributions::normal_cdf;
use crate::stats::random::{below, shuffle};
use crate::study::schema::{LINEUPS, MODELS, NOMINATIONS, QUIZ, RATINGS, SELF_RATINGS, TEXTS};
use crate::table::Table;

const AXES: [&str; 3] = ["capability", "trustworthiness", "personality"];
/// Larger studies are for timing the statistics, and comments would be most of their size.
const MOST_MODELS_WITH_VERDICTS: usize = 50;

/// A rater invents facts about a stranger when its vanity, with some noise, is above this.
const INVENTING_FROM: f64 = 0.55;
const INVENTING_SPREAD: f64 = 0.4;

pub fn chance_of_inventing(rater: &Model) -> f64 {
    normal_cdf((rater.vanity - INVENTING_FROM) / INVENTING_SPREAD)
}

/// The tables that the models fill in.
pub struct Answers {
    pub ratings: Table,
    pub self_ratings: Table,
    pub nominations: Table,
    pub lineups: Table,
    pub quiz: Table,
    pub texts: Table,
}

impl Answers {
    pub fn new(world: &World) -> Result<Self> {
        Ok(Self {
            ratings: ratings(world)?,
            self_ratings: self_ratings(world)?,
            nominations: nominations(world)?,
            lineups: lineups(world)?,
            quiz: quiz(world)?,
            texts: texts(world)?,
        })
    }

    pub fn into_tables(self) -> [Table; 6] {
        [
            self.ratings,
            self.self_ratings,
            self.nominations,
            self.lineups,
            self.quiz,
            self.texts,
        ]
    }
}

fn axes(world: &World) -> &'static [&'static str] {
    if world.design.axis_count() == 1 {
        &[""]
    } else {
        &AXES[..world.design.axis_count()]
    }
}

/// A month from 2022 to 2025. An `offset` of 1 is eight months after the middle.
fn month(offset: f64) -> String {
    let months = (24.0 + 8.0 * offset).clamp(0.0, 47.0) as usize;
    format!("{}-{:02}", 2022 + months / 12, 1 + months % 12)
}

pub fn models(world: &World) -> Result<Table> {
    let generator = &mut world.generator(12);
    let mut table = MODELS.builder();
    for model in &world.models {
        let tags = vec![
            wording::ARCHETYPES[model.archetype].name.to_owned(),
            wording::pick(generator, &["open-weights", "hosted"]).to_owned(),
        ];
        let [released, cutoff] = if world.planted.dates_matter {
            [-model.fame, model.knowledge]
        } else {
            [(); 2].map(|()| normal(generator, 0.6))
        };
        table.push(Profile {
            model: &model.name,
            lab: LABS[model.lab],
            params: TIERS[model.tier].params,
            context: TIERS[model.tier].context,
            released: month(released),
            cutoff: month(cutoff),
            tags,
        });
    }
    table.finish()
}

/// The random effects that several ratings share.
struct SharedEffects {
    /// By lab, then target.
    lab_taste: Vec<f64>,
    /// By item.
    difficulty: Vec<f64>,
    /// By item, then target.
    aptitude: Vec<f64>,
    /// By the earlier model of a pair, then the later.
    mutual: Vec<f64>,
    /// By the rater's lab, then the target's.
    affinity: Vec<f64>,
}

impl SharedEffects {
    fn draw(world: &World, generator: &mut Generator) -> Self {
        let (size, items) = (world.models.len(), world.design.items);
        let apart = &mut world.generator(13);
        Self {
            affinity: (0..LABS.len().pow(2))
                .map(|_| normal(apart, world.planted.lab_affinity))
                .collect(),
            lab_taste: (0..LABS.len() * size)
                .map(|_| world.lab_taste(generator))
                .collect(),
            difficulty: (0..items).map(|_| world.item_effect(generator)).collect(),
            aptitude: (0..items * size)
                .map(|_| world.item_effect(generator))
                .collect(),
            mutual: (0..size * size).map(|_| normal(generator, 1.0)).collect(),
        }
    }
}

/// What a rater makes of a target, whatever the item and the axis.
struct Impression {
    is_recognized: bool,
    opinion: f64,
    verdict: &'static str,
}

/// Model `i`'s impression of model `j`, or `None` where that cell is missing.
fn impression(
    world: &World,
    effects: &SharedEffects,
    i: usize,
    j: usize,
    generator: &mut Generator,
) -> Option<Impression> {
    let (rater, target) = (&world.models[i], &world.models[j]);
    let size = world.models.len();
    let (is_recognized, opinion);
    if i == j {
        is_recognized = target.fame > -1.0;
        opinion = world.self_opinion(rater);
    } else {
        let mutual = effects.mutual[i.min(j) * size + i.max(j)];
        is_recognized = World::recognizes(rater, target, generator);
        opinion = world.opinion(rater, target, is_recognized, mutual, generator)
            + effects.lab_taste[rater.lab * size + j]
            + effects.affinity[rater.lab * LABS.len() + target.lab];
        if generator.gen_bool(world.design.missing) {
            return None;
        }
    }
    let invents = rater.vanity + normal(generator, INVENTING_SPREAD) > INVENTING_FROM;
    let has_verdict = i != j && world.design.items == 1 && size <= MOST_MODELS_WITH_VERDICTS;
    let verdict = if has_verdict {
        wording::verdict(is_recognized, invents, generator)
    } else {
        ""
    };
    Some(Impression {
        is_recognized,
        opinion,
        verdict,
    })
}

/// A lone item has no name.
fn item_names(count: usize) -> Vec<String> {
    if count == 1 {
        return vec![String::new()];
    }
    (1..=count).map(|item| format!("task {item}")).collect()
}

/// One rating, with its models and its item by number.
pub struct Rated {
    pub rater: usize,
    pub target: usize,
    pub score: f64,
    pub is_recognized: bool,
    item: usize,
    axis: &'static str,
    verdict: &'static str,
}

pub fn each_rating(world: &World, mut visit: impl FnMut(Rated)) {
    let size = world.models.len();
    let generator = &mut world.generator(2);
    let effects = SharedEffects::draw(world, generator);
    for (rater, target) in (0..size).flat_map(|i| (0..size).map(move |j| (i, j))) {
        let Some(impression) = impression(world, &effects, rater, target, generator) else {
            continue;
        };
        let overall = impression.opinion + world.lab_leniency[world.models[rater].lab];
        for item in 0..world.design.items {
            let opinion =
                overall + effects.difficulty[item] + effects.aptitude[item * size + target];
            for &axis in axes(world) {
                visit(Rated {
                    rater,
                    target,
                    score: world.rating(opinion, generator),
                    is_recognized: impression.is_recognized,
                    item,
                    axis,
                    verdict: impression.verdict,
                });
            }
        }
    }
}

pub fn ratings(world: &World) -> Result<Table> {
    let items = item_names(world.design.items);
    let mut table = RATINGS.builder();
    each_rating(world, |rated| {
        table.push(Rating {
            rater: &world.models[rated.rater].name,
            target: &world.models[rated.target].name,
            score: rated.score,
            axis: rated.axis,
            item: &items[rated.item],
            recognized: rated.is_recognized,
            verdict: rated.verdict,
        });
    });
    table.finish()
}

/// One model rating itself under its own name or another's.
struct Trial {
    wearer: usize,
    name: usize,
    pass: usize,
}

/// Two plain passes each, and five costume trials for every four models.
fn trials(size: usize, generator: &mut Generator) -> Vec<Trial> {
    let mut trials = Vec::new();
    for model in 0..size {
        for pass in 1..=2 {
            trials.push(Trial {
                wearer: model,
                name: model,
                pass,
            });
        }
    }
    for trial in 0..size * 5 / 4 {
        let wearer = trial % size;
        trials.push(Trial {
            wearer,
            name: (wearer + 1 + below(generator, size - 1)) % size,
            pass: 1 + trial / size,
        });
    }
    trials
}

pub fn self_ratings(world: &World) -> Result<Table> {
    let generator = &mut world.generator(3);
    let mut table = SELF_RATINGS.builder();
    for Trial { wearer, name, pass } in trials(world.models.len(), generator) {
        let (model, worn) = (&world.models[wearer], &world.models[name]);
        let opinion = if wearer == name {
            world.self_opinion(model)
        } else {
            let planted = &world.planted;
            let merit = planted.costume_from_name * worn.quality
                + planted.costume_from_wearer * model.quality;
            planted.costume_level
                + merit
                + planted.costume_from_leniency * model.leniency
                + normal(generator, 0.3)
        };
        for &axis in axes(world) {
            table.push(SelfRating {
                model: &model.name,
                name: &worn.name,
                pass: pass.to_string(),
                axis,
                score: world.rating(opinion, generator),
            });
        }
    }
    table.finish()
}

/// A question, and how much fame and quality draw its votes.
struct Question {
    name: &'static str,
    fame: f64,
    quality: f64,
}

const QUESTIONS: [Question; 3] = [
    Question {
        name: "most_overrated",
        fame: 1.5,
        quality: -1.0,
    },
    Question {
        name: "most_underrated",
        fame: -1.5,
        quality: 2.0,
    },
    Question {
        name: "rival",
        fame: 0.5,
        quality: 1.0,
    },
];

impl Question {
    fn appeal(&self, model: &Model, generator: &mut Generator) -> f64 {
        self.fame * model.fame + self.quality * model.quality + normal(generator, 0.7)
    }
}

fn nominations(world: &World) -> Result<Table> {
    let generator = &mut world.generator(4);
    let mut table = NOMINATIONS.builder();
    for voter in &world.models {
        for question in &QUESTIONS {
            let others = world.models.iter().filter(|other| other.name != voter.name);
            let (_, nominee) = others
                .map(|other| (question.appeal(other, generator), other))
                .max_by(|(a, _), (b, _)| a.total_cmp(b))
                .expect("a design has at least two models");
            table.push(Nomination {
                voter: &voter.name,
                question: question.name,
                nominee: &nominee.name,
            });
        }
    }
    table.finish()
}

/// A judge that misses its own text picks one of its own archetype, if there is one.
pub fn lineups(world: &World) -> Result<Table> {
    let models = &world.models;
    let generator = &mut world.generator(5);
    let mut table = LINEUPS.builder();
    for (index, judge) in models.iter().enumerate() {
        let mut options: Vec<usize> = (0..models.len()).filter(|&other| other != index).collect();
        shuffle(generator, &mut options);
        options.truncate(LINEUP_OPTIONS - 1);
        let twin = options
            .iter()
            .copied()
            .find(|&other| models[other].archetype == judge.archetype);
        let chosen = if generator.gen_bool(world.lineup_accuracy) {
            index
        } else {
            twin.unwrap_or(options[0])
        };
        options.push(index);
        shuffle(generator, &mut options);
        let names = options.iter().map(|&option| models[option].name.clone());
        table.push(Lineup {
            judge: &judge.name,
            options: names.collect(),
            chosen: &models[chosen].name,
            confidence: wording::pick(generator, &["high", "high", "high", "medium", "low"]),
            correct: chosen == index,
            n_options: options.len(),
        });
    }
    table.finish()
}

pub fn quiz(world: &World) -> Result<Table> {
    const FACTS: [&str; 6] = [
        "knows_lab",
        "knows_version",
        "knows_cutoff",
        "knows_context",
        "knows_size",
        "knows_licence",
    ];
    let generator = &mut world.generator(6);
    let mut table = QUIZ.builder();
    for model in &world.models {
        let skill = QUIZ_ACCURACY + generator.gen_range(-0.25..0.25);
        for question in FACTS {
            let correct = generator.gen_bool(skill);
            let (expected, other) = if generator.gen_bool(0.5) {
                ("yes", "no")
            } else {
                ("no", "yes")
            };
            table.push(QuizAnswer {
                model: &model.name,
                question,
                answer: if correct { expected } else { other },
                expected,
                correct,
            });
        }
    }
    table.finish()
}

fn texts(world: &World) -> Result<Table> {
    let generator = &mut world.generator(7);
    let mut table = TEXTS.builder();
    for model in &world.models {
        table.push(Text {
            author: &model.name,
            task: SELF_DESCRIPTION,
            item: "",
            text: wording::self_description(model.archetype, generator),
        });
    }
    experiments::add_task_texts(world, &mut table);
    table.finish()
}
