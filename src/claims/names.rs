//! The names of models in prose.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::pattern;
use crate::base::spelling::fold;
use crate::results::Results;
use crate::study::roster::without_prefixes;

/// Finds the subjects of the estimates in a text, under any of their names and however they are spaced.
pub struct Names<'a> {
    pub pattern: Option<Regex>,
    subjects: BTreeMap<String, BTreeSet<&'a str>>,
}

impl<'a> Names<'a> {
    pub fn new(results: &'a Results) -> Self {
        static GAP: LazyLock<Regex> = pattern!(r"[\s_\p{Pd}]+");
        let (mut spellings, mut subjects) = (Vec::new(), BTreeMap::<String, BTreeSet<&str>>::new());
        for subject in results
            .estimates
            .iter()
            .map(|estimate| estimate.subject.as_str())
            .collect::<BTreeSet<_>>()
        {
            let aliases = results
                .run
                .aliases
                .get(subject)
                .into_iter()
                .flatten()
                .map(String::as_str);
            for name in without_prefixes(subject)
                .chain(aliases)
                .filter(|name| name.contains(char::is_alphabetic))
            {
                spellings.push(name);
                subjects.entry(fold(name)).or_default().insert(subject);
            }
        }
        spellings.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let alternative = |name: &&str| {
            let respaced = GAP
                .split(name)
                .map(regex::escape)
                .collect::<Vec<_>>()
                .join(r"(?:\s+|[_\p{Pd}])");
            format!("{}|{respaced}", regex::escape(name))
        };
        let any = format!(
            r"\b{{start-half}}(?:{})\b{{end-half}}",
            spellings
                .iter()
                .map(alternative)
                .collect::<Vec<_>>()
                .join("|")
        );
        let pattern = regex::RegexBuilder::new(&any)
            .case_insensitive(true)
            .size_limit(1 << 28)
            .build()
            .ok();
        Self {
            pattern: pattern.filter(|_| !spellings.is_empty()),
            subjects,
        }
    }

    pub fn find(&self, sentence: &str) -> BTreeSet<&'a str> {
        let found = self
            .pattern
            .iter()
            .flat_map(|pattern| pattern.find_iter(sentence));
        found
            .filter_map(|name| self.subjects.get(&fold(name.as_str())))
            .flatten()
            .copied()
            .collect()
    }
}
