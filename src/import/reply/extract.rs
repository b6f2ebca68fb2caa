//! Finds the answer in a reply: past its reasoning, and inside its prose.

use std::sync::LazyLock;

use regex::Regex;

use super::json::{self, Damage, Node};
use crate::base::pattern;

/// A text full of stray braces would otherwise take time that grows with the square of its length.
const MOST_FAILED_STARTS: usize = 200;

#[derive(Default)]
pub struct Extracted {
    /// Each piece of JSON outside the reasoning.
    pub values: Vec<(Node, Damage)>,
    /// The rest of the text outside the reasoning.
    pub prose: String,
    pub ends_in_reasoning: bool,
    /// Some braces held something that looked like JSON but could not be read.
    pub has_broken_json: bool,
}

pub fn extract(text: &str) -> Extracted {
    const TAG: &str = "(?:think|thinking|thought|reasoning|scratchpad)";
    static LANDMARK: LazyLock<Regex> = pattern!(format!(
        r"(?i)(?<open><{TAG}>|\[THINK\])|(?<close></{TAG}>|\[/THINK\])|\[\s*\{{|\{{"
    ));
    static CLOSE: LazyLock<Regex> = pattern!(format!(r"(?i)</{TAG}>|\[/THINK\]"));
    let mut found = Extracted::default();
    let (mut rest, mut failures) = (text, 0);
    while let Some(landmark) = LANDMARK.captures(rest) {
        let place = landmark.get_match();
        found.prose += &rest[..place.start()];
        let (here, after) = (&rest[place.start()..], &rest[place.end()..]);
        rest = if landmark.name("open").is_some() {
            found.ends_in_reasoning = !CLOSE.is_match(after);
            found.prose.push('\n');
            CLOSE.find(after).map_or("", |close| &after[close.end()..])
        } else if landmark.name("close").is_some() {
            // Some templates put the opening tag in the prompt, so all that came before was reasoning.
            found = Extracted::default();
            after
        } else {
            let parsed = (failures < MOST_FAILED_STARTS)
                .then(|| json::parse_start(here))
                .flatten();
            // A draft that runs on through the end of the reasoning is not one value.
            match parsed.filter(|&(_, length, damage)| {
                !(damage.is_repaired && CLOSE.is_match(&here[..length]) && damage.is_cut_off)
            }) {
                Some((node, length, damage)) => {
                    found.values.push((node, damage));
                    found.prose.push('\n');
                    &here[length..]
                }
                None => {
                    failures += 1;
                    found.has_broken_json |= after.trim_start().starts_with(['"', '\'', '“']);
                    found.prose += &here[..1];
                    &here[1..]
                }
            }
        };
    }
    found.prose += rest;
    found
}
