//! A passage as sentences, each with its figures, its clauses and what it mentions.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::amounts::{ORDINALS, Unit};
use super::figures::{self, Figure, Part};
use super::names::Names;
use super::wording::WORDING;
use crate::base::pattern;

/// Longer runs without a full stop are cut, so that time grows with the draft's length and no faster.
const LONGEST: usize = 1500;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Sign<'a> {
    Cue(&'static str),
    Model(&'a str),
    /// The start of a word, by which an axis, a condition or a detail is known.
    Stem(String),
}

pub struct Sentence<'a> {
    pub line: usize,
    pub written: String,
    /// With a Q for each byte of a name, and spaces for what holds no figure.
    pub text: String,
    pub mentions: Vec<(Range<usize>, Sign<'a>)>,
    pub figures: Vec<Figure>,
    /// How many of its longer words are none that we know. The more there are, the more may have been missed.
    pub strangeness: usize,
    /// Where each clause starts.
    clauses: Vec<usize>,
}

pub fn stems(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    static WORD: LazyLock<Regex> = pattern!(r"[\p{L}\p{N}]+");
    const EMPTY: [&str; 14] = [
        "the", "of", "a", "in", "per", "most", "under", "minus", "or", "and", "to", "for", "100",
        "out",
    ];
    WORD.find_iter(text).filter_map(|word| {
        let lower = word.as_str().to_lowercase();
        let lower = ORDINALS
            .iter()
            .position(|ordinal| *ordinal == lower)
            .map_or(lower, |place| (place + 1).to_string());
        let stem: String = lower
            .trim_end_matches("est")
            .trim_end_matches("ing")
            .trim_end_matches("ed")
            .trim_end_matches(['s', 'e', 'y', 'i'])
            .chars()
            .take(5)
            .collect();
        (!EMPTY.contains(&lower.as_str()) && !stem.is_empty()).then_some((word.range(), stem))
    })
}

pub fn fill(text: &mut String, place: Range<usize>, filler: &str) {
    text.replace_range(place.clone(), &filler.repeat(place.len()));
}

impl<'a> Sentence<'a> {
    pub fn new(written: &str, line: usize, names: &Names<'a>) -> Self {
        let mut text = written
            .replace(['\n', '\t'], " ")
            .replace('’', "'  ")
            .replace("'  s", "'s  ")
            .replace("'  t", "'t  ");
        let mut mentions = Vec::new();
        for (place, model) in names.find(written) {
            fill(&mut text, place.clone(), "Q");
            mentions.push((place, Sign::Model(model)));
        }
        mentions.extend(stems(&text).map(|(place, stem)| (place, Sign::Stem(stem))));
        for cue in WORDING.cues() {
            mentions.extend(
                WORDING
                    .find(cue, &text)
                    .map(|place| (place, Sign::Cue(cue))),
            );
        }
        mentions.sort_by_key(|(place, _)| place.start);
        for place in figures::not_figures(&text) {
            fill(&mut text, place, " ");
        }
        let mut sentence = Self {
            line,
            written: written.to_owned(),
            figures: figures::find(&text),
            text,
            mentions,
            strangeness: 0,
            clauses: Vec::new(),
        };
        sentence.find_clauses();
        sentence.strangeness = sentence.strange_words();
        sentence
    }

    fn find_clauses(&mut self) {
        static MARK: LazyLock<Regex> = pattern!(r"[,;:]\s|[()—]|\s[-–]\s");
        let marks = MARK
            .find_iter(&self.text)
            // "The bonus, which was 0.25" is one thought.
            .filter(|mark| !self.text[mark.end()..].starts_with("which "))
            .map(|mark| mark.range())
            .chain(WORDING.find("joint", &self.text));
        let outside = marks.filter(|mark| {
            !self
                .figures
                .iter()
                .any(|figure| figure.place.contains(&mark.start))
        });
        self.clauses = outside.map(|mark| mark.start).collect();
        self.clauses.sort_unstable();
    }

    pub fn clause(&self, at: usize) -> Range<usize> {
        let next = self.clauses.partition_point(|&start| start <= at);
        next.checked_sub(1).map_or(0, |own| self.clauses[own])
            ..self.clauses.get(next).copied().unwrap_or(self.text.len())
    }

    /// For a place: what the nearest number is about, if no model is named between the two, and whether it follows.
    pub fn beside<T: Copy>(&self, place: &Figure, known: &[(&Figure, T)]) -> Option<(T, bool)> {
        const NEAR: usize = 48;
        let near = known.iter().filter_map(|&(number, about)| {
            let follows = number.place.start > place.place.start;
            let between = if follows {
                place.place.end..number.place.start
            } else {
                number.place.end..place.place.start
            };
            let is_value = number.part == Part::Value && number.amount.unit != Unit::Place;
            let has_name = self.models().any(|(name, _)| between.contains(&name.start));
            let words = self.text.get(between.clone())?;
            let ends_aside = self.text[self.clause(place.place.start)].contains(", which ")
                && words.starts_with(',');
            let is_parted = WORDING.has("joint", words) || ends_aside;
            (is_value && between.len() < NEAR && !has_name && !is_parted).then_some((
                between.len(),
                about,
                follows,
            ))
        });
        let (_, about, follows) =
            near.min_by_key(|&(distance, _, follows)| (!follows, distance))?;
        (place.amount.unit == Unit::Place).then_some((about, follows))
    }

    fn strange_words(&self) -> usize {
        const LONG: usize = 5;
        let is_known = |word: &Range<usize>| {
            let mut others = self
                .mentions
                .iter()
                .filter(|(_, sign)| !matches!(sign, Sign::Stem(_)));
            others.any(|(place, _)| place.contains(&word.start))
                || self
                    .figures
                    .iter()
                    .any(|figure| figure.place.contains(&word.start))
                || [
                    "common", "about", "above", "below", "rises", "falls", "joint",
                ]
                .into_iter()
                .any(|words| WORDING.has(words, &self.text[word.clone()]))
        };
        let words = self
            .mentions
            .iter()
            .filter(|(word, sign)| matches!(sign, Sign::Stem(_)) && word.len() >= LONG);
        words.filter(|(word, _)| !is_known(word)).count()
    }

    pub fn models(&self) -> impl Iterator<Item = (&Range<usize>, &'a str)> {
        self.mentions.iter().filter_map(|(place, sign)| {
            if let Sign::Model(model) = sign {
                Some((place, *model))
            } else {
                None
            }
        })
    }
}

/// Each sentence's place. A full stop within a name or after an abbreviation ends none.
pub fn split(text: &str) -> Vec<Range<usize>> {
    static END: LazyLock<Regex> =
        pattern!(r#"(?i)(?P<short>\b(?:vs|e\.g|i\.e|approx|no|fig|al|cf|dr))?[.!?]+["”’)]*\s+"#);
    let ends = END
        .captures_iter(text)
        .filter(|end| end.name("short").is_none())
        .map(|end| end.get_match().end());
    let (mut places, mut from) = (Vec::new(), 0);
    for end in ends.chain([text.len()]) {
        while end - from > LONGEST {
            let limit = text.floor_char_boundary(from + LONGEST);
            let cut = text[from..limit]
                .rfind([' ', '\n'])
                .map_or(limit, |space| from + space + 1);
            places.push(from..cut);
            from = cut;
        }
        places.extend((end > from).then_some(from..end));
        from = end;
    }
    places
}
