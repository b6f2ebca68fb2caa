//! The names of models in prose, however they are spaced, and by a part that no other model has.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::base::pattern;
use crate::base::spelling::fold;
use crate::results::{Results, Role};
use crate::study::roster::without_prefixes;

const MOST_WORDS: usize = 10;

static WORD: LazyLock<Regex> = pattern!(r"[\p{L}\p{N}]+");

fn squeezed(name: &str) -> String {
    WORD.find_iter(name)
        .map(|word| word.as_str().to_lowercase())
        .collect()
}

#[derive(Default)]
pub struct Names<'a> {
    pub models: BTreeSet<&'a str>,
    whole: HashMap<String, BTreeSet<&'a str>>,
    parts: HashMap<String, BTreeSet<&'a str>>,
}

impl<'a> Names<'a> {
    pub fn new(results: &'a Results) -> Self {
        let about_models = results.estimates.iter().filter(|estimate| {
            !matches!(
                results.statistic(estimate).behind.role,
                Role::Group | Role::Absent
            )
        });
        let mut names = Self {
            models: about_models
                .map(|estimate| estimate.subject.as_str())
                .collect(),
            ..Self::default()
        };
        names.models.remove("");
        for model in names.models.clone() {
            let aliases = results
                .run
                .aliases
                .get(model)
                .into_iter()
                .flatten()
                .map(String::as_str);
            for name in without_prefixes(model)
                .chain(aliases)
                .filter(|name| name.contains(char::is_alphabetic))
            {
                names.add(name, model);
            }
        }
        // "A" and "I" are words first.
        names.whole.retain(|name, _| name != "a" && name != "i");
        let labs: BTreeSet<String> = results.run.labs.values().map(|lab| squeezed(lab)).collect();
        names
            .parts
            .retain(|part, models| models.len() == 1 && part.len() > 2 && !labs.contains(part));
        names
    }

    fn add(&mut self, name: &str, model: &'a str) {
        self.whole.entry(squeezed(name)).or_default().insert(model);
        let words: Vec<&str> = WORD
            .find_iter(name)
            .take(MOST_WORDS)
            .map(|word| word.as_str())
            .collect();
        for start in (0..words.len()).filter(|&start| words[start].starts_with(char::is_alphabetic))
        {
            for end in start + 1..=words.len() {
                self.parts
                    .entry(words[start..end].concat().to_lowercase())
                    .or_default()
                    .insert(model);
            }
        }
    }

    fn model(&self, written: &str) -> Option<&'a str> {
        let key = squeezed(written);
        let by_part = || {
            self.parts
                .get(&key)
                .filter(|_| written.starts_with(char::is_uppercase))
        };
        let models = self.whole.get(&key).or_else(by_part)?;
        // "Aster 4.1" and "Aster 41" differ only in what was squeezed out.
        models
            .iter()
            .find(|model| fold(model) == fold(written))
            .or(models.first())
            .copied()
    }

    /// The longest name that starts at each word.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, &'a str)> {
        static GAP: LazyLock<Regex> = pattern!(r"^(?:\s+\(?|[_./:~\p{Pd}])$");
        static GOES_ON: LazyLock<Regex> = pattern!(r"^(?:[.,][0-9]|%)");
        let words: Vec<Range<usize>> = WORD.find_iter(text).map(|word| word.range()).collect();
        let mut found: Vec<(Range<usize>, &str)> = Vec::new();
        for (first, word) in words.iter().enumerate() {
            if found.last().is_some_and(|(last, _)| last.end > word.start) {
                continue;
            }
            let joined = words[first..]
                .windows(2)
                .take(MOST_WORDS)
                .take_while(|pair| GAP.is_match(&text[pair[0].end..pair[1].start]));
            let ends: Vec<usize> = [word.end]
                .into_iter()
                .chain(joined.map(|pair| pair[1].end))
                .collect();
            let mut complete = ends
                .into_iter()
                .rev()
                .filter(|&end| !GOES_ON.is_match(&text[end..]));
            found.extend(
                complete
                    .find_map(|end| Some((word.start..end, self.model(&text[word.start..end])?))),
            );
        }
        found
    }
}
