//! Phrases that recur across texts.

use foldhash::{HashMap, HashSet};

use super::words::{is_function_word, join};

const LENGTHS: [usize; 3] = [3, 4, 5];

pub struct Phrase {
    pub text: String,
    /// The documents in which it occurs, in order.
    pub documents: Vec<usize>,
}

/// The runs of three to five words that occur in at least `fewest` documents and pass `keep`, commonest first.
/// Of phrases that overlap, only the first is given.
pub fn recurring(
    documents: &[Vec<String>],
    fewest: usize,
    keep: impl Fn(&[String]) -> bool,
    most: usize,
) -> Vec<Phrase> {
    let mut found: HashMap<&[String], Vec<usize>> = HashMap::default();
    for length in LENGTHS {
        for (index, words) in documents.iter().enumerate() {
            for phrase in words.windows(length) {
                // A longer phrase can recur only where its start does.
                if length == LENGTHS[0] || found.contains_key(&phrase[..length - 1]) {
                    let places = found.entry(phrase).or_default();
                    places.extend((places.last() != Some(&index)).then_some(index));
                }
            }
        }
        found.retain(|_, places| places.len() >= fewest);
    }
    let has_content =
        |phrase: &[String]| phrase.iter().filter(|word| !is_function_word(word)).count() >= 2;
    let mut ranked: Vec<(&[String], Vec<usize>)> = found
        .into_iter()
        .filter(|(phrase, _)| has_content(phrase) && keep(phrase))
        .collect();
    ranked.sort_unstable_by(|a, b| (b.1.len(), b.0.len(), a.0).cmp(&(a.1.len(), a.0.len(), b.0)));
    let mut used: HashSet<&[String]> = HashSet::default();
    let is_new = ranked.into_iter().filter(|(phrase, _)| {
        let is_new = phrase.windows(2).all(|pair| !used.contains(pair));
        used.extend(phrase.windows(2).filter(|_| is_new));
        is_new
    });
    is_new
        .take(most)
        .map(|(phrase, documents)| Phrase {
            text: join(phrase),
            documents,
        })
        .collect()
}
