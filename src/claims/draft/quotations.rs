//! Quotations, looked up in the models' own words.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::verdict::Verdict;
use crate::analysis::evidence::Evidence;
use crate::base::error::Result;
use crate::base::pattern;
use crate::base::spelling::{excerpt, slug};
use crate::results::Results;

/// Fewer words in quotation marks are a term, or a label.
const FEWEST_WORDS: usize = 4;

pub fn places(text: &str) -> Vec<Range<usize>> {
    static QUOTED: LazyLock<Regex> = pattern!(r#"“([^“”]+)”|"([^"]+)"|\B‘([^‘]+?)’\B"#);
    let inner = QUOTED
        .captures_iter(text)
        .filter_map(|found| found.iter().skip(1).flatten().next());
    inner
        .filter(|words| words.as_str().split_whitespace().count() >= FEWEST_WORDS)
        .map(|words| words.range())
        .collect()
}

struct Said {
    id: String,
    speaker: String,
    written: String,
    /// Without case or punctuation, and with `_` round each word.
    plain: String,
}

pub struct Record(Option<Vec<Said>>);

pub struct Found {
    pub verdict: Verdict,
    pub id: Option<String>,
    pub should_be: Option<String>,
}

/// What is quoted between ellipses and bracketed changes.
fn pieces(quotation: &str) -> Vec<String> {
    static GAP: LazyLock<Regex> = pattern!(r"\[[^\]]*\]|…|\.\s?\.\s?\.");
    GAP.split(quotation)
        .map(slug)
        .filter(|piece| !piece.is_empty())
        .map(|piece| format!("_{piece}_"))
        .collect()
}

impl Said {
    fn has(&self, pieces: &[String]) -> bool {
        let mut from = 0;
        pieces.iter().all(|piece| {
            self.plain[from..]
                .find(piece)
                .map(|at| from += at + piece.len() - 1)
                .is_some()
        })
    }
}

impl Record {
    pub fn of(results: &Results) -> Result<Self> {
        let Some(evidence) = results
            .settings
            .with_replies
            .then(|| Evidence::of(results))
            .transpose()?
            .flatten()
        else {
            return Ok(Self(None));
        };
        let (mut all, mut replies) = (Vec::new(), BTreeSet::new());
        for row in evidence.all_rows() {
            let whole = row
                .reply
                .filter(|&reply| replies.insert(reply))
                .map(|_| row.whole_reply());
            for words in [row.own_words()]
                .into_iter()
                .chain(whole)
                .filter(|words| !words.is_empty())
            {
                all.push(Said {
                    id: row.id(),
                    speaker: row.speaker().to_owned(),
                    written: words.to_owned(),
                    plain: format!("_{}_", slug(&words.replace("\\n", " "))),
                });
            }
        }
        // A reply that gave no row was still said.
        for reply in evidence
            .replies
            .iter()
            .zip(0..)
            .filter(|(_, place)| !replies.contains(place))
            .map(|(reply, _)| reply)
        {
            all.push(Said {
                id: String::new(),
                speaker: reply.model.clone(),
                written: reply.text.clone(),
                plain: format!("_{}_", slug(&reply.text)),
            });
        }
        Ok(Self(Some(all)))
    }

    /// The sentence that has the most of the quotation's words, if it has most of them.
    fn nearest<'a>(
        all: &'a [Said],
        quotation: &str,
        speakers: &[&str],
    ) -> Option<(&'a Said, &'a str)> {
        let wanted: BTreeSet<String> = slug(quotation)
            .split('_')
            .map(|word| format!("_{word}_"))
            .collect();
        let share = |plain: &str| {
            wanted.iter().filter(|word| plain.contains(*word)).count() as f64 / wanted.len() as f64
        };
        let likely = all.iter().filter(|said| share(&said.plain) > 0.6);
        let sentences = likely.flat_map(|said| {
            said.written
                .split_inclusive(['.', '!', '?', '\n'])
                .map(move |sentence| (said, sentence))
        });
        let scored = sentences.map(|(said, sentence)| {
            (
                share(&format!("_{}_", slug(sentence))),
                speakers.contains(&said.speaker.as_str()),
                said,
                sentence,
            )
        });
        let (.., said, sentence) = scored
            .filter(|&(share, ..)| share > 0.6)
            .min_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)))?;
        Some((said, sentence))
    }

    /// `speakers` are the models that the draft may be crediting it to.
    pub fn look_up(&self, quotation: &str, speakers: &[&str], results: &Results) -> Found {
        let found = |verdict, said: Option<&Said>, should_be| Found {
            verdict,
            id: said.map(|said| said.id.clone()),
            should_be,
        };
        let (Some(all), pieces) = (&self.0, pieces(quotation)) else {
            return found(Verdict::Unchecked, None, None);
        };
        let saying: Vec<&Said> = all
            .iter()
            .filter(|said| !pieces.is_empty() && said.has(&pieces))
            .collect();
        let credited = saying
            .iter()
            .find(|said| speakers.is_empty() || speakers.contains(&said.speaker.as_str()));
        match (credited, saying.first()) {
            (Some(said), _) => found(Verdict::Confirmed, Some(said), None),
            (None, Some(said)) => found(
                Verdict::Wrong,
                Some(said),
                Some(format!("said by {}", results.name(&said.speaker))),
            ),
            (None, None) => match Self::nearest(all, quotation, speakers) {
                Some((said, sentence)) => {
                    found(Verdict::Wrong, Some(said), Some(excerpt(sentence, 300)))
                }
                None if speakers.is_empty() => found(Verdict::Unchecked, None, None),
                None => found(Verdict::Wrong, None, Some("in no stored reply".to_owned())),
            },
        }
    }
}
