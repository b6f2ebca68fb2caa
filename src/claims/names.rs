//! The names of models in prose.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::pattern;
use crate::base::spelling::fold;
use crate::results::Results;
use crate::study::roster::without_prefixes;

/// Finds the subjects of the estimates in a text, under any of their names and however they are spaced.
pub struct Names<'a> {
    pub pattern: Option<Regex>,
    subjects: BTreeMap<String, BTreeSet<&'a str>>,
}

/// A pattern for a name, however it is spaced.
fn respaced(name: &str) -> String {
    static GAP: LazyLock<Regex> = pattern!(r"[\s_\p{Pd}]+");
    let parts: Vec<String> = GAP.split(name).map(regex::escape).collect();
    format!(
        "{}|{}",
        regex::escape(name),
        parts.join(r"(?:\s+|[_\p{Pd}])")
    )
}

impl<'a> Names<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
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
        if spellings.is_empty() {
            return Ok(Self {
                pattern: None,
                subjects,
            });
        }
        spellings.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let any = spellings
            .into_iter()
            .map(respaced)
            .collect::<Vec<_>>()
            .join("|");
        let pattern =
            regex::RegexBuilder::new(&format!(r"\b{{start-half}}(?:{any})\b{{end-half}}"))
                .case_insensitive(true)
                .size_limit(1 << 28)
                .build()
                .map_err(|cause| {
                    Error::new(ResultsFault::CannotPrint {
                        cause: cause.to_string(),
                    })
                })?;
        Ok(Self {
            pattern: Some(pattern),
            subjects,
        })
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
