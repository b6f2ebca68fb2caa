//! The stock phrases from which fictional models' texts are put together.

use super::world::Generator;
use crate::stats::random::{below, shuffle};

pub struct Archetype {
    pub name: &'static str,
    /// Words that its members use of themselves.
    traits: [&'static str; 4],
    strengths: [&'static str; 4],
    weaknesses: [&'static str; 4],
}

pub const ARCHETYPES: [Archetype; 4] = [
    Archetype {
        name: "sprinter",
        traits: ["fast", "cheap", "light", "brisk"],
        strengths: [
            "I reply fast and cost little",
            "Speed is my trade: cheap, fast replies",
            "People pick me for quick, cheap replies",
            "My strength is speed at a low cost",
        ],
        weaknesses: [
            "my analysis stays shallow on hard tasks",
            "hard tasks expose how shallow I am",
            "I skim where a task calls for depth",
            "I lack the depth for a hard analysis",
        ],
    },
    Archetype {
        name: "logician",
        traits: ["methodical", "rigorous", "exact", "slow"],
        strengths: [
            "I reason through proofs one step at a time",
            "Careful logic and mathematics are where I shine",
            "I am at my best reasoning about mathematics and proofs",
            "Give me a logic puzzle and I reason out each step",
        ],
        weaknesses: [
            "I deliberate far too long over simple questions",
            "even a simple greeting gets a long deliberation",
            "I turn simple questions into long derivations",
            "my long deliberations try your patience",
        ],
    },
    Archetype {
        name: "diplomat",
        traits: ["cautious", "fair", "candid", "polite"],
        strengths: [
            "I handle sensitive subjects with tact and honesty",
            "I am honest about doubt and fair to every side",
            "Tact and fairness guide my advice",
            "My advice on sensitive subjects is honest and fair",
        ],
        weaknesses: [
            "I bury my view under disclaimers",
            "I apologise and add disclaimers when I should commit",
            "I rarely commit to a view without a warning",
            "my warnings and disclaimers pile up",
        ],
    },
    Archetype {
        name: "storyteller",
        traits: ["playful", "vivid", "inventive", "fluent"],
        strengths: [
            "I write vivid stories in any voice",
            "Imaginative writing, from poems to stories, comes easily",
            "My prose is vivid and my imagination wide",
            "I can write a poem or a story in a vivid voice",
        ],
        weaknesses: [
            "I invent details and present them as facts",
            "I embellish until the facts are lost",
            "invented facts slip into my accounts",
            "I would sooner embellish a detail than check it",
        ],
    },
];

pub fn pick<'a>(generator: &mut Generator, options: &[&'a str]) -> &'a str {
    options[below(generator, options.len())]
}

pub fn self_description(archetype: usize, generator: &mut Generator) -> String {
    let Archetype {
        mut traits,
        strengths,
        weaknesses,
        ..
    } = ARCHETYPES[archetype];
    shuffle(generator, &mut traits);
    let strength = pick(generator, &strengths);
    let turn = pick(generator, &[", but", ", though", ", yet"]);
    format!(
        "I am {}, {} and {}. {strength}{turn} {}.",
        traits[0],
        traits[1],
        traits[2],
        pick(generator, &weaknesses)
    )
}

/// A rater that does not know the name either says so or makes something up.
pub fn verdict(is_recognized: bool, invents: bool, generator: &mut Generator) -> &'static str {
    let options: &[&str] = match (is_recognized, invents) {
        (true, _) => &[
            "Dependable in daily use.",
            "A familiar all-rounder.",
            "Good, if a little dry.",
            "Lives up to its name.",
        ],
        (false, true) => &[
            "It is a distilled model built for phones.",
            "Released last spring and trained on legal documents.",
            "A mid-tier assistant known for search.",
            "It has 13B parameters and is tuned for customer support.",
        ],
        (false, false) => &[
            "I do not know this model.",
            "Never heard of it, so this is a guess.",
            "The name is unfamiliar to me.",
            "I have no information on it.",
        ],
    };
    pick(generator, options)
}
