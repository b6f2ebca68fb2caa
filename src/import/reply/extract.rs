//! Finds the answer in a reply: past its reasoning, and inside its prose.

use std::sync::LazyLock;

use regex::Regex;

use super::json::{self, Damage, Node, Parsed};
use crate::base::pattern;

/// A text full of stray braces would otherwise take time that grows with the square of its length.
const MOST_FAILED_STARTS: usize = 200;

const TAG: &str = "(?:think|thinking|thought|reasoning|scratchpad)";
static CLOSE: LazyLock<Regex> = pattern!(format!(r"(?i)</{TAG}>|\[/THINK\]"));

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
    static LANDMARK: LazyLock<Regex> = pattern!(format!(
        r"(?i)(?<open><{TAG}>|\[THINK\])|(?<close></{TAG}>|\[/THINK\])|\[\s*\{{|\{{"
    ));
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
            let may_try = failures < MOST_FAILED_STARTS;
            let parsed = if may_try { value_at(here) } else { None };
            match parsed {
                Some(Parsed {
                    node,
                    length,
                    damage,
                }) => {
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

/// A draft that runs on through the end of the reasoning is not one value.
fn value_at(text: &str) -> Option<Parsed> {
    let parsed = json::parse_start(text)?;
    let is_unfinished = parsed.damage.is_repaired && parsed.damage.is_cut_off;
    let is_draft = is_unfinished && CLOSE.is_match(&text[..parsed.length]);
    (!is_draft).then_some(parsed)
}
