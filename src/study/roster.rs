//! Matching the names in the data to the models of the roster.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::messages::ImportReason;
use crate::base::spelling::{fold, nearest, tidy};
use crate::table::{Table, record};

record! {
    /// What one model of the roster is called.
    pub struct Names<'a> {
        model: &'a str,
        label: &'a str,
        api_model: &'a str,
        aliases: Vec<String>,
    }
}

impl Names<'_> {
    /// All but its own name. Some may be empty.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        let aliases = self.aliases.iter().map(String::as_str);
        aliases.chain([self.label, self.api_model])
    }
}

/// For each folded spelling, the places of the models that have it.
#[derive(Debug, Default)]
struct Spellings(HashMap<String, Vec<usize>>);

impl Spellings {
    fn add(&mut self, spelling: &str, model: usize) {
        if spelling.is_empty() {
            return;
        }
        let owners = self.0.entry(fold(spelling)).or_default();
        if !owners.contains(&model) {
            owners.push(model);
        }
    }
}

#[derive(Debug, Default)]
pub struct Roster {
    pub models: Vec<String>,
    exact: HashMap<String, usize>,
    names: Spellings,
    aliases: Spellings,
    without_provider: Spellings,
}

/// The name, then what is left as each prefix such as `openrouter/` or `openai:chat:` is taken off.
pub fn without_prefixes(name: &str) -> impl Iterator<Item = &str> {
    let rests = name
        .match_indices(['/', ':'])
        .map(|(at, _)| &name[at + 1..]);
    // In "fjord:70b" the colon starts a tag, and "70b" names no model.
    std::iter::once(name)
        .chain(rests.filter(|rest| rest.trim_start().starts_with(char::is_alphabetic)))
}

impl Roster {
    pub fn new(models: &Table) -> Result<Self> {
        let mut roster = Self::default();
        for names in models.records::<Names<'_>>()? {
            if !roster.exact.contains_key(names.model) {
                roster.add(&names);
            }
        }
        Ok(roster)
    }

    fn add(&mut self, names: &Names<'_>) {
        let index = self.models.len();
        self.models.push(names.model.to_owned());
        self.exact.insert(names.model.to_owned(), index);
        self.names.add(names.model, index);
        for alias in names.others() {
            self.aliases.add(alias, index);
        }
        for rest in without_prefixes(names.model).skip(1) {
            self.without_provider.add(rest, index);
        }
    }

    /// The roster's name for `given`, or why there is none. A part of a name never matches.
    pub fn resolve(&self, given: &str) -> Result<&str, ImportReason> {
        let given = tidy(given);
        if let Some(&index) = self.exact.get(&*given) {
            return Ok(&self.models[index]);
        }
        match self.owners(&given) {
            [] => {
                let nearest = nearest(&given, self.models.iter().map(String::as_str));
                Err(ImportReason::NotOnRoster {
                    nearest: nearest.map(str::to_owned),
                })
            }
            &[index] => Ok(&self.models[index]),
            several => Err(ImportReason::AmbiguousName {
                models: several
                    .iter()
                    .map(|&index| self.models[index].clone())
                    .collect(),
            }),
        }
    }

    /// The models that the longest form of `given` spells, by the surest kind of spelling.
    fn owners(&self, given: &str) -> &[usize] {
        for spelling in without_prefixes(given).map(fold) {
            for known in [&self.names, &self.aliases, &self.without_provider] {
                if let Some(owners) = known.0.get(&spelling) {
                    return owners;
                }
            }
        }
        &[]
    }
}
