//! Matching the names in the data to the models of the roster.

use foldhash::HashMap;

use crate::base::spelling::{fold, listed, nearest, tidy};
use crate::table::old::Table;

#[derive(Debug, Default)]
pub struct Roster {
    pub models: Vec<String>,
    exact: HashMap<String, usize>,
    /// Folded spellings, from the surest kind to the least: names, aliases, names without their provider.
    folded: [HashMap<String, Vec<usize>>; 3],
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
    pub fn new(models: &Table) -> Self {
        let mut roster = Self::default();
        for row in models.rows() {
            let (index, name) = (roster.models.len(), row.text("model"));
            if roster.exact.contains_key(name) {
                continue;
            }
            roster.exact.insert(name.to_owned(), index);
            roster.models.push(name.to_owned());
            let aliases = row
                .list("aliases")
                .iter()
                .map(String::as_str)
                .chain([row.text("label"), row.text("api_model")]);
            let spellings = [(0, name)]
                .into_iter()
                .chain(aliases.map(|alias| (1, alias)));
            for (kind, spelling) in
                spellings.chain(without_prefixes(name).skip(1).map(|rest| (2, rest)))
            {
                let owners = roster.folded[kind].entry(fold(spelling)).or_default();
                if !spelling.is_empty() && !owners.contains(&index) {
                    owners.push(index);
                }
            }
        }
        roster
    }

    /// The roster's name for `given`, or why there is none. A part of a name never matches.
    pub fn resolve(&self, given: &str) -> Result<&str, String> {
        let given = tidy(given);
        if let Some(&index) = self.exact.get(&*given) {
            return Ok(&self.models[index]);
        }
        let spellings: Vec<String> = without_prefixes(&given).map(fold).collect();
        let mut matches = spellings
            .iter()
            .flat_map(|spelling| self.folded.iter().filter_map(|known| known.get(spelling)));
        match matches.find(|owners| !owners.is_empty()).map(Vec::as_slice) {
            Some(&[index]) => Ok(&self.models[index]),
            Some(several) => Err(format!(
                "the name fits several models: {}",
                listed(several.iter().map(|&index| &self.models[index]))
            )),
            None => Err(
                match nearest(&given, self.models.iter().map(String::as_str)) {
                    Some(near) => format!(
                        "not on the roster; if it means \"{near}\", add it to that model's aliases"
                    ),
                    None => "not on the roster; add it to the models table".to_owned(),
                },
            ),
        }
    }
}
