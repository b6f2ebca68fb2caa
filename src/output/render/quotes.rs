//! A model's own words, by their id.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::value::Kwargs;
use unicode_segmentation::UnicodeSegmentation;

use super::{Described, Filled, Source};
use crate::analysis::evidence::Evidence;
use crate::base::error::Error;
use crate::base::messages::ResultsFault;

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Source {
    pub fn quote(&self, id: &str, named: Kwargs) -> Filled<Value> {
        let sentence: Option<usize> = named.get("sentence")?;
        named.assert_all_used()?;
        if !self.results.settings.with_replies {
            return Err(Error::new(ResultsFault::NoRepliesKept).into());
        }
        let evidence = self
            .evidence
            .get_or_init(|| Evidence::required(&self.results))
            .as_ref()
            .map_err(Clone::clone)?;
        let found = evidence
            .all_rows()
            .find(|row| !row.words().is_empty() && row.id() == id);
        let row =
            found.ok_or_else(|| Error::new(ResultsFault::UnknownQuote { id: id.to_owned() }))?;
        let mut words = row.words();
        if let Some(place) = sentence {
            let sentences: Vec<&str> = words.unicode_sentences().collect();
            let missing = || {
                Error::new(ResultsFault::NoSuchSentence {
                    count: sentences.len(),
                })
            };
            words = sentences.get(place.wrapping_sub(1)).ok_or_else(missing)?;
        }
        let parts = [
            ("speaker", self.results.name(row.speaker())),
            ("about", self.results.name(row.about())),
            ("passage", &on_one_line(&row.passage())),
        ];
        let parts = BTreeMap::from(parts.map(|(part, text)| (part, self.text(text))));
        Ok(Value::from_object(Described {
            text: self.markup.escape(&on_one_line(words)),
            parts,
        }))
    }
}
