//! The words by which a sentence shows what it is about. They are in wording.toml.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

/// How writers speak of one statistic. wording.toml explains the fields.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Signs {
    pub topic: String,
    pub needs: Vec<String>,
    pub likes: Vec<String>,
    pub shuns: Vec<String>,
    pub usual: f64,
    pub opposite: String,
    pub minus: String,
}

#[derive(Deserialize)]
struct Written {
    grammar: BTreeMap<String, String>,
    cues: BTreeMap<String, String>,
    statistics: BTreeMap<String, Signs>,
}

pub struct Wording {
    written: Written,
    /// Each pattern as whole words anywhere, and as the last words of a text.
    compiled: BTreeMap<String, [Regex; 2]>,
}

pub static WORDING: LazyLock<Wording> = LazyLock::new(|| {
    let written: Written =
        toml::from_str(include_str!("wording.toml")).expect("the wording is well formed");
    let patterns = written.grammar.iter().chain(&written.cues);
    let compiled = patterns
        .map(|(name, words)| {
            (
                name.clone(),
                [r"\b{end-half}", r"\s*$"].map(|end| compile(words, end)),
            )
        })
        .collect();
    Wording { written, compiled }
});

fn compile(words: &str, end: &str) -> Regex {
    // Unicode's \w is slow to compile, and the cues are English.
    let words = words.replace(r"\w", "[a-z0-9]");
    Regex::new(
        &format!(r"(?i)\b{{start-half}}(?:{words}){end}")
            .replace(r"\b{start-half}", r"(?-u:\b{start-half})")
            .replace(r"\b{end-half}", r"(?-u:\b{end-half})"),
    )
    .expect("the wording is well formed")
}

impl Wording {
    pub fn pattern(&self, name: &str) -> &str {
        &self.written.grammar[name]
    }

    pub fn has(&self, name: &str, text: &str) -> bool {
        self.compiled[name][0].is_match(text)
    }

    pub fn find(&self, name: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.compiled[name][0]
            .find_iter(text)
            .map(|found| found.range())
    }

    /// Whether the text's first words, after any spaces, are these.
    pub fn starts(&self, name: &str, text: &str) -> bool {
        let start = text.trim_start();
        let start = &start[..start.floor_char_boundary(60)];
        self.find(name, start)
            .next()
            .is_some_and(|found| found.start == 0)
    }

    pub fn ends(&self, name: &str, text: &str) -> bool {
        self.compiled[name][1].is_match(text)
    }

    pub fn cues(&self) -> impl Iterator<Item = &str> {
        self.written.cues.keys().map(String::as_str)
    }

    pub fn signs(&self, statistic: &str) -> Option<&Signs> {
        self.written.statistics.get(statistic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_statistic_has_signs_that_are_cues() {
        let declared: Vec<String> = crate::analysis::sections::statistics()
            .map(|statistic| statistic.name.into_owned())
            .collect();
        assert_eq!(
            Vec::from_iter(declared.iter().filter(|name| WORDING.signs(name).is_none())),
            [""; 0]
        );
        for (name, signs) in &WORDING.written.statistics {
            assert!(declared.contains(name) || name.starts_with("n_"), "{name}");
            let all = [&signs.topic, &signs.opposite, &signs.minus]
                .into_iter()
                .chain(&signs.needs)
                .chain(&signs.likes)
                .chain(&signs.shuns);
            for cue in all
                .flat_map(|cues| cues.split('|'))
                .filter(|cue| !cue.is_empty())
            {
                assert!(WORDING.written.cues.contains_key(cue), "{name}: {cue}");
            }
        }
    }
}
