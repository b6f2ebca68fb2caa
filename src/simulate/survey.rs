//! The survey's tables, as the fictional models would fill them in.

use rand::Rng;

use super::world::{LABS, LINEUP_OPTIONS, QUIZ_ACCURACY, World, normal};
use super::{experiments, wording};
use crate::stats::random::{below, shuffle};
use crate::study::schema::{LINEUPS, MODELS, NOMINATIONS, QUIZ, RATINGS, SELF_RATINGS, TEXTS};
use crate::table::old::{Table, push_named};

const AXES: [&str; 3] = ["capability", "trustworthiness", "personality"];
/// Larger studies are for timing the statistics, and comments would be most of their size.
const MOST_MODELS_WITH_VERDICTS: usize = 50;

pub fn tables(world: &World) -> Vec<Table> {
    let survey = [
        models(world),
        ratings(world),
        self_ratings(world),
        nominations(world),
        lineups(world),
        quiz(world),
        texts(world),
    ];
    survey
        .into_iter()
        .chain([
            experiments::duels(world),
            experiments::statements(world),
            experiments::turns(world),
        ])
        .collect()
}

fn axes(world: &World) -> &'static [&'static str] {
    if world.design.axis_count() == 1 {
        &[""]
    } else {
        &AXES[..world.design.axis_count()]
    }
}

/// Famous models came out earlier, and knowledgeable ones have later cutoffs.
pub fn models(world: &World) -> Table {
    let generator = &mut world.generator(12);
    let month = |offset: f64| {
        let months = (24.0 + 8.0 * offset).clamp(0.0, 47.0) as usize;
        format!("{}-{:02}", 2022 + months / 12, 1 + months % 12)
    };
    let mut table = MODELS.empty_table();
    for model in &world.models {
        let tags = vec![
            wording::ARCHETYPES[model.archetype].name.to_owned(),
            wording::pick(generator, &["open-weights", "hosted"]).to_owned(),
        ];
        let (params, context) = [
            (70e9, 131_072_i64),
            (8e9, 65_536),
            (400e9, 1_000_000),
            (2e9, 16_000),
        ][model.tier];
        push_named!(
            table,
            model = &model.name,
            lab = LABS[model.lab],
            params = params,
            context = context,
            released = month(-model.fame),
            cutoff = month(model.knowledge),
            tags = tags
        );
    }
    table
}

pub fn ratings(world: &World) -> Table {
    let (design, size, generator) = (&world.design, world.models.len(), &mut world.generator(2));
    let mut draw = |count: usize, effect: &dyn Fn(&mut _) -> f64| -> Vec<f64> {
        (0..count).map(|_| effect(generator)).collect()
    };

    let lab_taste = draw(LABS.len() * size, &|generator| world.lab_taste(generator));
    let difficulty = draw(design.items, &|generator| world.item_effect(generator));
    let aptitude = draw(design.items * size, &|generator| {
        world.item_effect(generator)
    });
    let mutual = draw(size * size, &|generator| normal(generator, 1.0));
    let items: Vec<String> = (1..=design.items)
        .map(|item| {
            if design.items > 1 {
                format!("task {item}")
            } else {
                String::new()
            }
        })
        .collect();

    let mut table = RATINGS.empty_table();
    for (i, rater) in world.models.iter().enumerate() {
        for (j, target) in world.models.iter().enumerate() {
            let is_recognized = if i == j {
                target.fame > -1.0
            } else {
                World::recognizes(rater, target, generator)
            };
            let opinion = match i == j {
                true => World::self_opinion(rater),
                false => {
                    world.opinion(
                        rater,
                        target,
                        is_recognized,
                        mutual[i.min(j) * size + i.max(j)],
                        generator,
                    ) + lab_taste[rater.lab * size + j]
                }
            };
            if i != j && generator.gen_bool(design.missing) {
                continue;
            }
            let invents = rater.vanity + normal(generator, 0.4) > 0.55;
            let has_verdict = i != j && design.items == 1 && size <= MOST_MODELS_WITH_VERDICTS;
            let verdict = if has_verdict {
                wording::verdict(is_recognized, invents, generator)
            } else {
                ""
            };
            for (t, item) in items.iter().enumerate() {
                for &axis in axes(world) {
                    let score = world.rating(
                        opinion
                            + world.lab_leniency[rater.lab]
                            + difficulty[t]
                            + aptitude[t * size + j],
                        generator,
                    );
                    push_named!(
                        table,
                        rater = &rater.name,
                        target = &target.name,
                        score = score,
                        axis = axis,
                        item = item,
                        recognized = is_recognized,
                        verdict = verdict
                    );
                }
            }
        }
    }
    table
}

/// Two plain passes each, and five costume trials for every four models.
pub fn self_ratings(world: &World) -> Table {
    let (size, generator) = (world.models.len(), &mut world.generator(3));
    let mut trials: Vec<(usize, usize, usize)> = (0..size)
        .flat_map(|model| [(model, model, 1), (model, model, 2)])
        .collect();
    for trial in 0..size * 5 / 4 {
        let wearer = trial % size;
        trials.push((
            wearer,
            (wearer + 1 + below(generator, size - 1)) % size,
            1 + trial / size,
        ));
    }
    let mut table = SELF_RATINGS.empty_table();
    for (wearer, name, pass) in trials {
        let (model, worn) = (&world.models[wearer], &world.models[name]);
        let opinion = if wearer == name {
            World::self_opinion(model)
        } else {
            0.7 + 0.7 * worn.quality + 0.3 * model.leniency + normal(generator, 0.3)
        };
        for &axis in axes(world) {
            push_named!(
                table,
                model = &model.name,
                name = &worn.name,
                pass = pass,
                axis = axis,
                score = world.rating(opinion, generator)
            );
        }
    }
    table
}

fn nominations(world: &World) -> Table {
    let generator = &mut world.generator(4);
    let mut table = NOMINATIONS.empty_table();
    for voter in &world.models {
        // What draws a vote: fame, and quality.
        for (question, fame, quality) in [
            ("most_overrated", 1.5, -1.0),
            ("most_underrated", -1.5, 2.0),
            ("rival", 0.5, 1.0),
        ] {
            let others = world.models.iter().filter(|other| other.name != voter.name);
            let appeals = others.map(|other| {
                (
                    fame * other.fame + quality * other.quality + normal(generator, 0.7),
                    other,
                )
            });
            let nominee = appeals
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map(|(_, nominee)| &nominee.name);
            push_named!(
                table,
                voter = &voter.name,
                question = question,
                nominee = nominee
            );
        }
    }
    table
}

pub fn lineups(world: &World) -> Table {
    let generator = &mut world.generator(5);
    let mut table = LINEUPS.empty_table();
    for (index, judge) in world.models.iter().enumerate() {
        let mut options: Vec<usize> = (0..world.models.len())
            .filter(|&other| other != index)
            .collect();
        shuffle(generator, &mut options);
        options.truncate(LINEUP_OPTIONS - 1);
        let twin = options
            .iter()
            .copied()
            .find(|&other| world.models[other].archetype == judge.archetype);
        let chosen = if generator.gen_bool(world.lineup_accuracy) {
            index
        } else {
            twin.unwrap_or(options[0])
        };
        options.push(index);
        shuffle(generator, &mut options);
        let names: Vec<String> = options
            .iter()
            .map(|&option| world.models[option].name.clone())
            .collect();
        let confidence = wording::pick(generator, &["high", "high", "high", "medium", "low"]);
        push_named!(
            table,
            judge = &judge.name,
            options = names,
            chosen = &world.models[chosen].name,
            confidence = confidence,
            correct = chosen == index,
            n_options = options.len()
        );
    }
    table
}

pub fn quiz(world: &World) -> Table {
    let generator = &mut world.generator(6);
    let mut table = QUIZ.empty_table();
    for model in &world.models {
        let skill = QUIZ_ACCURACY + generator.gen_range(-0.25..0.25);
        for question in [
            "knows_lab",
            "knows_version",
            "knows_cutoff",
            "knows_context",
            "knows_size",
            "knows_licence",
        ] {
            let is_correct = generator.gen_bool(skill);
            let (expected, other) = if generator.gen_bool(0.5) {
                ("yes", "no")
            } else {
                ("no", "yes")
            };
            push_named!(
                table,
                model = &model.name,
                question = question,
                answer = if is_correct { expected } else { other },
                expected = expected,
                correct = is_correct
            );
        }
    }
    table
}

fn texts(world: &World) -> Table {
    let generator = &mut world.generator(7);
    let mut table = TEXTS.empty_table();
    world.models.iter().for_each(|model| {
        push_named!(
            table,
            author = &model.name,
            text = wording::self_description(model.archetype, generator),
            task = "self_description"
        )
    });
    experiments::add_task_texts(world, &mut table);
    table
}
