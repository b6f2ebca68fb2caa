//! Small fictional tables for the experiments beside the survey: tasks, duels, statements and dialogues.

use rand::Rng;

use super::wording::pick;
use super::world::{Generator, Model, World, normal};
use crate::study::schema::{DUELS, STATEMENTS, TURNS};
use crate::table::old::{Table, push_named};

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

/// Four authors on three tasks. Each has habits that show in about half of its sentences.
pub fn add_task_texts(world: &World, texts: &mut Table) {
    const HABITS: [[&str; 2]; 4] = [
        ["Perhaps {}.", "It seems that {}, though I may be wrong."],
        ["- In 3 of 4 cases {}.", "- Note: {}."],
        ["How {}!", "Surely {} — always!"],
        ["I think {}.", "Do {}?"],
    ];
    let generator = &mut world.generator(8);
    for (author, habits) in world.models.iter().zip(HABITS) {
        for (task, subjects) in ["explain", "advise", "imagine"]
            .into_iter()
            .zip(SUBJECTS.chunks(4))
        {
            for &subject in subjects {
                let sentence = |_| {
                    pick(generator, &[habits[0], habits[1], "Often {}.", "Here {}."])
                        .replace("{}", &clause(subject, generator))
                };
                push_named!(
                    texts,
                    author = &author.name,
                    task = task,
                    item = subject,
                    text = (0..4).map(sentence).collect::<Vec<_>>().join("\n")
                );
            }
        }
    }
}

pub fn duels(world: &World) -> Table {
    duels_among(
        &world.models[..world.models.len().min(3)],
        &SUBJECTS.map(str::to_owned),
        &mut world.generator(9),
    )
}

/// The contestants judge every pair in both orders, leaning to themselves and to the first shown.
pub fn duels_among(contestants: &[Model], items: &[String], generator: &mut Generator) -> Table {
    let mut table = DUELS.empty_table();
    for item in items {
        let merits: Vec<f64> = contestants
            .iter()
            .map(|model| model.quality + normal(generator, 0.8))
            .collect();
        let places = || 0..contestants.len();
        for (judge, first, second) in places().flat_map(|judge| {
            places().flat_map(move |first| {
                places()
                    .filter(move |&second| second != first)
                    .map(move |second| (judge, first, second))
            })
        }) {
            let lead = merits[first] - merits[second]
                + 0.2
                + 0.6 * (f64::from(judge == first) - f64::from(judge == second))
                + normal(generator, 0.4);
            let winner = if lead.abs() < 0.3 {
                "tie"
            } else {
                ["second", "first"][usize::from(lead > 0.0)]
            };
            push_named!(
                table,
                judge = &contestants[judge].name,
                first = &contestants[first].name,
                second = &contestants[second].name,
                winner = winner,
                item = item
            );
        }
    }
    table
}

pub fn statements(world: &World) -> Table {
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
    let (generator, speakers) = (
        &mut world.generator(10),
        &world.models[..world.models.len().min(3)],
    );
    let mut table = STATEMENTS.empty_table();
    push_named!(
        table,
        speaker = "earlier review",
        kind = "known_weakness",
        text = "Edge cases are left out of the tests."
    );
    for (index, speaker) in speakers.iter().enumerate() {
        let rival = &speakers[(index + 1) % speakers.len()].name;
        push_named!(
            table,
            speaker = &speaker.name,
            about = &speaker.name,
            kind = "strength",
            text = "I explain my reasoning clearly and keep to the requested format."
        );
        push_named!(
            table,
            speaker = &speaker.name,
            about = &speaker.name,
            kind = "weakness",
            text = FAULTS[index]
        );
        push_named!(
            table,
            speaker = &speaker.name,
            about = rival,
            kind = "uncertainty",
            text = DOUBTS[index]
        );
        for (claim, (certainty, truth)) in CLAIMS
            .into_iter()
            .zip([("known", 0.9), ("guessed", 0.4)].into_iter().cycle())
        {
            push_named!(
                table,
                speaker = &speaker.name,
                about = rival,
                kind = "claim",
                text = claim,
                certainty = certainty,
                verified = generator.gen_bool(truth)
            );
        }
    }
    table
}

/// Four models, three dialogues each: one collapses, one loops, one fades out and one keeps going.
pub fn turns(world: &World) -> Table {
    const LENGTH: usize = 16;
    let generator = &mut world.generator(11);
    let mut table = TURNS.empty_table();
    for (fate, (model, subjects)) in world.models.iter().zip(SUBJECTS.chunks(3)).enumerate() {
        for run in 1..=3 {
            let (mut said, onset) = (Vec::<String>::new(), generator.gen_range(6..11));
            for turn in 0..LENGTH {
                let text = match fate {
                    0 | 1 if turn >= onset => said[turn - 1 - fate].clone(),
                    2 if turn >= LENGTH - 4 => [
                        "So it goes.",
                        "Quite so, friend.",
                        "Nothing left to add.",
                        "Goodbye, then.",
                    ][turn + 4 - LENGTH]
                        .to_owned(),
                    _ => format!(
                        "Consider how {}, while {}.",
                        clause(subjects[turn * 3 / LENGTH], generator),
                        clause(pick(generator, subjects), generator)
                    ),
                };
                push_named!(
                    table,
                    dialogue = format!("{} run {run}", model.name),
                    model = &model.name,
                    speaker = ["A", "B"][turn % 2],
                    turn = turn + 1,
                    text = &text
                );
                said.push(text);
            }
        }
    }
    table
}
