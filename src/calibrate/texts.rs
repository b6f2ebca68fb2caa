//! Simulated texts and dialogues, made of nonsense words.

use rand::Rng;

use super::{Scenario, Simulated, Suite, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::settings::Section;
use crate::simulate::records::{Text, Turn};
use crate::simulate::world::Generator;
use crate::stats::random::{below, stream};
use crate::study::schema::{TEXTS, TURNS};

/// Each author's unmistakable word, with its end of a sentence.
const HABITS: [&str; 4] = ["Perhaps?", "42!", "**Myself**.", "XYZZYX;"];
const WORDS_IN_SENTENCE: usize = 6;

fn word(generator: &mut Generator) -> String {
    const SYLLABLES: [&str; 12] = [
        "ba", "do", "fi", "gu", "ke", "lo", "mu", "na", "ri", "so", "te", "vu",
    ];
    (0..3)
        .map(|_| SYLLABLES[below(generator, SYLLABLES.len())])
        .collect()
}

fn sentence(habit: Option<&str>, generator: &mut Generator) -> String {
    let mut words: Vec<String> = (1..WORDS_IN_SENTENCE).map(|_| word(generator)).collect();
    words.push(habit.map_or_else(|| word(generator) + ".", str::to_owned));
    words.join(" ")
}

/// A share of the texts, which varies by task, show their author's habit. The rest could be anyone's.
fn corpus(is_null: bool, tasks: usize, texts_each: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let marked = if is_null {
        0.0
    } else {
        generator.gen_range(0.5..0.75)
    };
    let mut table = TEXTS.builder();
    for task in 0..tasks {
        let (share, shortest) = (
            marked * generator.gen_range(0.75..1.25),
            generator.gen_range(2..=4),
        );
        for (author, habit) in HABITS.into_iter().enumerate() {
            for item in (task..texts_each).step_by(tasks) {
                let habit = generator.gen_bool(share).then_some(habit);
                let sentences = 0..shortest + below(generator, 3);
                let text: Vec<String> = sentences.map(|_| sentence(habit, generator)).collect();
                table.push(Text {
                    author: &model(author),
                    task: &task.to_string(),
                    item: &item.to_string(),
                    text: text.join(" "),
                });
            }
        }
    }
    let truths =
        move |estimate: &Estimate| match (estimate.statistic.as_str(), estimate.detail.as_str()) {
            ("author_accuracy", "") if estimate.subject.is_empty() => {
                Some(marked + (1.0 - marked) / HABITS.len() as f64)
            }
            ("style", "words") => Some(4.0 * WORDS_IN_SENTENCE as f64),
            _ => None,
        };
    Ok(Simulated {
        tables: vec![table.finish()?],
        truths: Box::new(truths),
    })
}

pub fn authors() -> Suite {
    const ACCURACY: &[&str] = &["author_accuracy"];
    let worlds = [
        ("habits", false, 6),
        ("null, six tasks", true, 6),
        ("null, three tasks", true, 3),
        ("null, two tasks", true, 2),
    ];
    let scenarios = worlds.map(|(name, is_null, tasks)| {
        Scenario::new(name, is_null, ACCURACY, move |texts, seed| {
            corpus(is_null, tasks, texts, seed)
        })
    });
    Suite {
        unit: "texts by each of four authors",
        sections: &[Section::Signatures],
        statistics: &["author_accuracy", "style"],
        scenarios: scenarios.into(),
    }
}

/// A dialogue that collapses repeats one turn for its whole second half.
fn dialogue(length: usize, collapses: bool, generator: &mut Generator) -> Vec<String> {
    let mut said: Vec<String> = Vec::new();
    for turn in 0..length {
        let repeats = collapses && turn >= length / 2;
        said.push(if repeats {
            said[turn - 1].clone()
        } else {
            sentence(None, generator)
        });
    }
    said
}

/// Four dialogues by each model. Models differ in their length and in how often they collapse.
fn conversations(collapsing: Option<f64>, models: usize, seed: u64) -> Result<Simulated> {
    let generator = &mut stream(seed, 0);
    let collapsing = collapsing.unwrap_or_else(|| generator.gen_range(0.3..0.6));
    let spread = collapsing.min(1.0 - collapsing).min(0.3);
    let mut table = TURNS.builder();
    for index in 0..models {
        let (chance, shortest) = (
            collapsing + spread * generator.gen_range(-1.0..1.0),
            generator.gen_range(4..=6),
        );
        for run in 0..4 {
            let (name, length) = (
                format!("{index} {run}"),
                2 * (shortest + below(generator, 3)),
            );
            for (turn, text) in dialogue(length, generator.gen_bool(chance), generator)
                .iter()
                .enumerate()
            {
                table.push(Turn {
                    dialogue: &name,
                    model: &model(index),
                    speaker: ["A", "B"][turn % 2],
                    turn: turn + 1,
                    text,
                });
            }
        }
    }
    let truths =
        move |estimate: &Estimate| match (estimate.statistic.as_str(), estimate.detail.as_str()) {
            _ if !estimate.subject.is_empty() => None,
            ("dialogue_turns", _) => Some(12.0),
            ("dialogue_repeats", _) => Some(collapsing / 2.0),
            // No interval of a share can miss a true share of 0.
            ("dialogue_signature", "collapse") if collapsing > 0.0 => Some(collapsing),
            // The turns of a dialogue that collapses end up the same, having started with no word in common.
            ("dialogue_convergence", _) => Some(collapsing),
            _ => None,
        };
    Ok(Simulated {
        tables: vec![table.finish()?],
        truths: Box::new(truths),
    })
}

pub fn dialogues() -> Suite {
    let scenarios = [
        ("four each", None, false, &["dialogue_convergence"]),
        ("most collapse", Some(0.75), false, &["dialogue_signature"]),
        (
            "null, half collapse",
            Some(0.5),
            true,
            &["dialogue_signature"],
        ),
        (
            "null, none collapses",
            Some(0.0),
            true,
            &["dialogue_convergence"],
        ),
    ]
    .map(|(name, collapsing, is_null, headlines)| {
        Scenario::new(name, is_null, headlines, move |models, seed| {
            conversations(collapsing, models, seed)
        })
    })
    .into();
    Suite {
        unit: "models",
        sections: &[Section::Dialogues],
        statistics: &["dialogue_turns"],
        scenarios,
    }
}
