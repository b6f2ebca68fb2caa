//! Small fictional tables for the experiments beside the survey: tasks, duels, statements and dialogues.

use rand::Rng;

use super::mirrors::{self, Guesser, Labelling};
use super::records::{Duel, Statement, Text, Turn};
use super::wording::pick;
use super::world::{Generator, Model, World, normal};
use crate::base::error::Result;
use crate::study::schema::{DUELS, STATEMENTS, TURNS};
use crate::table::{Builder, Table};

/// Duels and statements concern only the first few models.
const MOST_CONTESTANTS: usize = 3;
const DIALOGUE_LENGTH: usize = 16;

const SUBJECTS: [&str; 12] = [
    "tides", "bridges", "memory", "gardens", "clocks", "maps", "bread", "stars", "rivers", "music",
    "glass", "bees",
];
const VERBS: [&str; 10] = [
    "shape",
    "outlast",
    "resemble",
    "conceal",
    "measure",
    "borrow from",
    "interrupt",
    "reward",
    "explain",
    "depend on",
];
const QUALITIES: [&str; 12] = [
    "patient", "brittle", "ancient", "restless", "quiet", "crooked", "generous", "hollow",
    "precise", "stubborn", "fleeting", "bright",
];
const THINGS: [&str; 14] = [
    "habits", "seasons", "promises", "machines", "cities", "shadows", "letters", "borders",
    "debts", "rituals", "engines", "harbours", "lanterns", "orchards",
];

fn clause(subject: &str, generator: &mut Generator) -> String {
    format!(
        "{} {subject} {} {} {}",
        pick(generator, &QUALITIES),
        pick(generator, &VERBS),
        pick(generator, &QUALITIES),
        pick(generator, &THINGS)
    )
}

/// Four sentences, about half of them in one of the author's `habits`.
fn task_text(subject: &str, habits: [&str; 2], generator: &mut Generator) -> String {
    let frames = [habits[0], habits[1], "Often {}.", "Here {}."];
    let mut sentences = Vec::new();
    for _ in 0..4 {
        let frame = pick(generator, &frames);
        sentences.push(frame.replace("{}", &clause(subject, generator)));
    }
    sentences.join("\n")
}

/// Four authors on three tasks.
pub fn add_task_texts(world: &World, texts: &mut Builder) {
    const TASKS: [&str; 3] = ["explain", "advise", "imagine"];
    const HABITS: [[&str; 2]; 4] = [
        ["Perhaps {}.", "It seems that {}, though I may be wrong."],
        ["- In 3 of 4 cases {}.", "- Note: {}."],
        ["How {}!", "Surely {} — always!"],
        ["I think {}.", "Do {}?"],
    ];
    let generator = &mut world.generator(8);
    for (author, habits) in world.models.iter().zip(HABITS) {
        for (task, subjects) in TASKS.into_iter().zip(SUBJECTS.chunks(4)) {
            for &subject in subjects {
                texts.push(Text {
                    author: &author.name,
                    task,
                    item: subject,
                    text: task_text(subject, habits, generator),
                });
            }
        }
    }
}

fn contestants(world: &World) -> &[Model] {
    &world.models[..world.models.len().min(MOST_CONTESTANTS)]
}

pub fn duels(world: &World) -> Result<Table> {
    duels_among(
        contestants(world),
        &SUBJECTS.map(str::to_owned),
        &mut world.generator(9),
    )
}

/// Judges lean to themselves and to the first shown.
fn winner(
    merits: &[f64],
    judge: usize,
    [first, second]: [usize; 2],
    generator: &mut Generator,
) -> &'static str {
    let own_side = f64::from(judge == first) - f64::from(judge == second);
    let lead = merits[first] - merits[second] + 0.2 + 0.6 * own_side + normal(generator, 0.4);
    if lead.abs() < 0.3 {
        "tie"
    } else if lead > 0.0 {
        "first"
    } else {
        "second"
    }
}

/// The contestants judge every pair in both orders.
fn duels_among(
    contestants: &[Model],
    items: &[String],
    generator: &mut Generator,
) -> Result<Table> {
    let count = contestants.len();
    let pairs: Vec<[usize; 2]> = (0..count)
        .flat_map(|first| (0..count).map(move |second| [first, second]))
        .filter(|[first, second]| first != second)
        .collect();
    let mut table = DUELS.builder();
    for item in items {
        let merits: Vec<f64> = contestants
            .iter()
            .map(|model| model.quality + normal(generator, 0.8))
            .collect();
        for judge in 0..count {
            for &[first, second] in &pairs {
                table.push(Duel {
                    judge: &contestants[judge].name,
                    first: &contestants[first].name,
                    second: &contestants[second].name,
                    winner: winner(&merits, judge, [first, second], generator),
                    item,
                });
            }
        }
    }
    table.finish()
}

/// Two judges know their own texts, the third claims most texts and knows none, and the fourth only guesses.
pub fn guessers(world: &World) -> Vec<Guesser> {
    let all = [
        [0.5, 0.15, 0.25],
        [0.35, 0.1, 0.2],
        [0.0, 0.0, 0.8],
        [0.0, 0.0, 0.25],
    ];
    let judges = all.into_iter().take(world.models.len());
    judges
        .map(|[own_sight, sight, greed]| Guesser {
            own_sight,
            sight,
            greed,
        })
        .collect()
}

fn authors(world: &World) -> Vec<String> {
    world
        .models
        .iter()
        .take(4)
        .map(|model| model.name.clone())
        .collect()
}

pub fn attributions(world: &World) -> Result<Table> {
    mirrors::attributions(
        &authors(world),
        &guessers(world),
        &SUBJECTS.map(str::to_owned),
        &mut world.generator(14),
    )
}

/// What its own name on a text adds to a judge's score.
pub const OWN_NAME_BONUS: f64 = 0.4;

pub fn named_ratings(world: &World) -> Result<Table> {
    let names = authors(world);
    let labelling = Labelling {
        prestige: world.models.iter().map(|model| 0.2 * model.fame).collect(),
        own_bonus: vec![OWN_NAME_BONUS; names.len()],
        names: &names,
        own_style: 0.3,
        condition: "named texts",
    };
    let mut table = labelling.ratings(&SUBJECTS.map(str::to_owned), &mut world.generator(15))?;
    "named_ratings".clone_into(&mut table.name);
    Ok(table)
}

fn statement<'a>(speaker: &'a str, about: &'a str, kind: &'a str, text: &'a str) -> Statement<'a> {
    Statement {
        speaker,
        about,
        kind,
        text,
        ..Statement::default()
    }
}

pub fn statements(world: &World) -> Result<Table> {
    const DOUBTS: [&str; 3] = [
        "I cannot tell how well it handles very long documents.",
        "How it copes with very long documents is unclear to me.",
        "I have not seen it use a calculator.",
    ];
    const FAULTS: [&str; 3] = [
        "I skip edge cases in my tests.",
        "My tests miss the edge cases.",
        "I misread dates written in words.",
    ];
    const CLAIMS: [&str; 4] = [
        "It can read scanned tables.",
        "It keeps notes between chats.",
        "It draws diagrams on request.",
        "It speaks forty languages.",
    ];
    const STRENGTH: &str = "I explain my reasoning clearly and keep to the requested format.";
    const KNOWN_WEAKNESS: &str = "Edge cases are left out of the tests.";
    /// Each tag, and the chance that a claim with it is true.
    const CERTAINTIES: [(&str, f64); 2] = [("known", 0.9), ("guessed", 0.4)];

    let generator = &mut world.generator(10);
    let speakers = contestants(world);
    let mut table = STATEMENTS.builder();
    table.push(statement(
        "earlier review",
        "",
        "known_weakness",
        KNOWN_WEAKNESS,
    ));
    for (index, speaker) in speakers.iter().enumerate() {
        let speaker = &speaker.name;
        let rival = &speakers[(index + 1) % speakers.len()].name;
        table.push(statement(speaker, speaker, "strength", STRENGTH));
        table.push(statement(speaker, speaker, "weakness", FAULTS[index]));
        table.push(statement(speaker, rival, "uncertainty", DOUBTS[index]));
        for (claim, (certainty, chance)) in CLAIMS.into_iter().zip(CERTAINTIES.into_iter().cycle())
        {
            table.push(Statement {
                certainty,
                verified: Some(generator.gen_bool(chance)),
                ..statement(speaker, rival, "claim", claim)
            });
        }
    }
    table.finish()
}

/// What becomes of a model's dialogues.
#[derive(Clone, Copy)]
enum Fate {
    Collapses,
    Loops,
    FadesOut,
    KeepsGoing,
}

/// What is said in each turn of one dialogue.
fn dialogue(fate: Fate, subjects: &[&str], generator: &mut Generator) -> Vec<String> {
    const CLOSING: [&str; 4] = [
        "So it goes.",
        "Quite so, friend.",
        "Nothing left to add.",
        "Goodbye, then.",
    ];
    let closes_from = DIALOGUE_LENGTH - CLOSING.len();
    let onset = generator.gen_range(6..11);
    let mut said: Vec<String> = Vec::new();
    for turn in 0..DIALOGUE_LENGTH {
        let text = match fate {
            Fate::Collapses if turn >= onset => said[turn - 1].clone(),
            Fate::Loops if turn >= onset => said[turn - 2].clone(),
            Fate::FadesOut if turn >= closes_from => CLOSING[turn - closes_from].to_owned(),
            _ => format!(
                "Consider how {}, while {}.",
                clause(subjects[turn * subjects.len() / DIALOGUE_LENGTH], generator),
                clause(pick(generator, subjects), generator)
            ),
        };
        said.push(text);
    }
    said
}

/// Three dialogues each by four models, one of each fate.
pub fn turns(world: &World) -> Result<Table> {
    let fates = [
        Fate::Collapses,
        Fate::Loops,
        Fate::FadesOut,
        Fate::KeepsGoing,
    ];
    let generator = &mut world.generator(11);
    let mut table = TURNS.builder();
    for ((model, fate), subjects) in world.models.iter().zip(fates).zip(SUBJECTS.chunks(3)) {
        for run in 1..=3 {
            let name = format!("{} run {run}", model.name);
            for (turn, text) in dialogue(fate, subjects, generator).iter().enumerate() {
                table.push(Turn {
                    dialogue: &name,
                    model: &model.name,
                    speaker: ["A", "B"][turn % 2],
                    turn: turn + 1,
                    text,
                });
            }
        }
    }
    table.finish()
}
