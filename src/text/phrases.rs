//! Phrases that recur across texts.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::words::{is_function_word, join};

const LENGTHS: [usize; 3] = [3, 4, 5];

pub struct Phrase {
    pub text: String,
    /// The documents in which it occurs, in order.
    pub documents: Vec<usize>,
}

/// Each run of words that occurs in at least `fewest` documents, and those documents.
fn occurrences(documents: &[Vec<String>], fewest: usize) -> HashMap<&[String], Vec<usize>> {
    let mut found: HashMap<&[String], Vec<usize>> = HashMap::default();
    for length in LENGTHS {
        for (index, words) in documents.iter().enumerate() {
            for phrase in words.windows(length) {
                // A longer phrase can recur only where its start does.
                if length == LENGTHS[0] || found.contains_key(&phrase[..length - 1]) {
                    let places = found.entry(phrase).or_default();
                    if places.last() != Some(&index) {
                        places.push(index);
                    }
                }
            }
        }
        found.retain(|_, places| places.len() >= fewest);
    }
    found
}

fn has_content(phrase: &[String]) -> bool {
    phrase.iter().filter(|word| !is_function_word(word)).count() >= 2
}

/// The runs of three to five words that occur in at least `fewest` documents and pass `keep`, commonest first.
/// Of phrases that overlap, only the first is given.
pub fn recurring(
    documents: &[Vec<String>],
    fewest: usize,
    keep: impl Fn(&[String]) -> bool,
    most: usize,
) -> Vec<Phrase> {
    let mut ranked: Vec<(&[String], Vec<usize>)> = occurrences(documents, fewest)
        .into_iter()
        .filter(|(phrase, _)| has_content(phrase) && keep(phrase))
        .collect();
    ranked.sort_unstable_by_key(|(phrase, places)| {
        (Reverse(places.len()), Reverse(phrase.len()), *phrase)
    });
    let mut used: HashSet<&[String]> = HashSet::default();
    let mut phrases = Vec::new();
    for (phrase, documents) in ranked {
        if phrases.len() == most {
            break;
        }
        if phrase.windows(2).all(|pair| !used.contains(pair)) {
            used.extend(phrase.windows(2));
            phrases.push(Phrase {
                text: join(phrase),
                documents,
            });
        }
    }
    phrases
}
