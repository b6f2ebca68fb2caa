//! What surrounds one figure: how near each cue, word and model is to it. The figure's own value plays no part.

use std::ops::Range;

use foldhash::HashMap;

use super::amounts::Unit;
use super::figures::{Figure, Part, before};
use super::sentences::{Sentence, Sign, stems};
use super::wording::WORDING;
use crate::results::Estimate;

/// From 1, for the figure's own clause, down to 0.
pub type Nearness<'a> = HashMap<Sign<'a>, f64>;

pub fn raise<'a>(nearness: &mut Nearness<'a>, sentence: &Sentence<'a>, weight: f64) {
    for (_, sign) in &sentence.mentions {
        raise_one(nearness, sign.clone(), weight);
    }
}

fn raise_one<'a>(nearness: &mut Nearness<'a>, sign: Sign<'a>, weight: f64) {
    let own = nearness.entry(sign).or_default();
    *own = own.max(weight);
}

/// What the draft has said before a sentence.
#[derive(Default)]
pub struct Background<'a> {
    pub nearness: Nearness<'a>,
    /// The models that "it" could be, the likeliest first.
    pub carried: Vec<&'a str>,
    /// What the last figure was about, and how near that is.
    pub last: Option<(&'a Estimate, f64)>,
    /// What the figure before that was about.
    pub before_last: Option<&'a Estimate>,
    /// What the sentence's earlier numbers were, each with its aspect and unit.
    pub spent: Vec<(&'a str, &'static str, Unit)>,
    /// Whether the sentence's last number was not confirmed, so that the sentence may have been misread.
    pub is_astray: bool,
    /// For a place such as "the largest": what the figure beside it is about, and whether that one follows it.
    pub beside: Option<(&'a Estimate, bool)>,
    /// The models of a table's row.
    pub labelled: Vec<&'a str>,
    /// The slug of its column's heading.
    pub column: String,
}

pub struct Scene<'a, 'b> {
    pub sentence: &'b Sentence<'a>,
    pub figure: &'b Figure,
    pub background: &'b Background<'a>,
    /// Of the sentence's own mentions.
    nearness: Nearness<'a>,
    /// Each model that may be its subject, and how well it suits. The empty name is the whole study.
    pub subjects: Vec<(&'a str, f64)>,
    /// The sentence's models that are named as judges.
    pub judges: Vec<&'a str>,
}

fn gap(first: &Range<usize>, second: &Range<usize>) -> usize {
    first
        .start
        .max(second.start)
        .saturating_sub(first.end.min(second.end))
}

/// How near a mention is to a figure of its own sentence. Words belong to the figure of their clause.
fn weight(sentence: &Sentence<'_>, figure: &Figure, mention: &Range<usize>) -> f64 {
    let is_rival = |other: &&Figure| {
        other.place != figure.place && other.part == Part::Value && !other.is_doubtful
    };
    let mut rivals = sentence.figures.iter().filter(is_rival);
    let (clause, is_before) = (
        sentence.clause(mention.start),
        mention.start < figure.place.start,
    );
    if clause.contains(&figure.place.start) {
        let is_taken = rivals.any(|other| {
            clause.contains(&other.place.start)
                && gap(&other.place, mention) < gap(&figure.place, mention)
        });
        return if is_taken { 0.6 } else { 1.0 };
    }
    let between = mention.start.min(figure.place.start)..mention.start.max(figure.place.start);
    let is_taken = rivals
        .clone()
        .any(|other| clause.contains(&other.place.start));
    match (
        is_taken || rivals.any(|other| between.contains(&other.place.start)),
        is_before,
    ) {
        (false, true) => 0.86 - 0.0005 * gap(&figure.place, mention).min(200) as f64,
        (false, false) => 0.74 - 0.001 * gap(&figure.place, mention).min(200) as f64,
        (true, true) if is_taken => 0.52,
        (true, true) => 0.62,
        (true, false) => 0.3,
    }
}

/// In "A and B scored 1 and 2", each figure has the name in its own place.
fn respective<'a>(sentence: &Sentence<'a>, figure: &Figure) -> Option<&'a str> {
    let figures: Vec<&Figure> = sentence
        .figures
        .iter()
        .filter(|other| other.part == Part::Value && !other.is_doubtful)
        .collect();
    let models: Vec<_> = sentence.models().collect();
    let are_apart = models.last()?.0.end < figures.first()?.place.start
        || figures.last()?.place.end < models[0].0.start;
    let is_list = |text: &str| matches!(text.trim_matches([',', ' ']), "" | "and");
    let are_listed = figures
        .windows(2)
        .all(|pair| is_list(&sentence.text[pair[0].place.end..pair[1].place.start]));
    let place = figures
        .iter()
        .position(|other| other.place == figure.place)?;
    (are_apart && are_listed && models.len() == figures.len() && models.len() > 1)
        .then(|| models[place].1)
}

impl<'a, 'b> Scene<'a, 'b> {
    pub fn new(
        sentence: &'b Sentence<'a>,
        figure: &'b Figure,
        background: &'b Background<'a>,
    ) -> Self {
        let mut nearness = Nearness::default();
        for (place, sign) in &sentence.mentions {
            let is_own_word = matches!(sign, Sign::Stem(_)) && figure.place.contains(&place.start);
            if !is_own_word {
                raise_one(&mut nearness, sign.clone(), weight(sentence, figure, place));
            }
        }
        let judges = sentence.models().filter(|(place, _)| {
            WORDING.ends("before_judge", before(&sentence.text, place.start))
                || WORDING
                    .find("after_judge", &sentence.text[place.end..])
                    .any(|found| found.start < 3)
        });
        let mut scene = Self {
            sentence,
            figure,
            background,
            nearness,
            subjects: Vec::new(),
            judges: judges.map(|(_, model)| model).collect(),
        };
        scene.subjects = scene.find_subjects();
        scene
    }

    fn of(&self, sign: &Sign<'a>) -> f64 {
        let [own, earlier] = [&self.nearness, &self.background.nearness]
            .map(|nearness| nearness.get(sign).copied().unwrap_or(0.0));
        own.max(earlier)
    }

    /// The nearest of some cues, which are joined by `|`.
    pub fn cue(&self, cues: &'static str) -> f64 {
        cues.split('|')
            .map(|cue| self.of(&Sign::Cue(cue)))
            .fold(0.0, f64::max)
    }

    pub fn model(&self, model: &'a str) -> f64 {
        self.of(&Sign::Model(model))
    }

    /// How near the words of a name such as "most_underrated" are.
    pub fn words(&self, name: &str) -> f64 {
        let weights: Vec<f64> = stems(name)
            .map(|(_, stem)| self.of(&Sign::Stem(stem)))
            .collect();
        let mean = weights.iter().sum::<f64>() / weights.len().max(1) as f64;
        (mean + weights.iter().copied().fold(0.0, f64::max)) / 2.0
            * (1.0 + 0.03 * weights.len().saturating_sub(1) as f64)
    }

    pub fn lead(&self) -> &str {
        &self.sentence.text
            [self.sentence.clause(self.figure.place.start).start..self.figure.place.start]
    }

    pub fn rest(&self) -> &str {
        &self.sentence.text[self.figure.place.end..]
    }

    /// Whether the words after the figure start, give or take one, with these.
    pub fn is_followed_by(&self, words: &str) -> bool {
        let rest = self.rest();
        let mut firsts = words
            .split('|')
            .filter_map(|words| WORDING.find(words, rest).next());
        firsts.any(|found| {
            rest[..found.start].split_whitespace().count()
                < if words.starts_with("noun") { 3 } else { 2 }
                && !rest[..found.start].contains([',', '(', ';'])
        })
    }

    pub fn is_followed_by_plural(&self) -> bool {
        self.rest().starts_with(' ') && WORDING.starts("plural", self.rest())
    }

    /// As in "of the 420" or "across 26".
    pub fn is_whole_of_something(&self) -> bool {
        WORDING.ends(
            "whole_of",
            before(&self.sentence.text, self.figure.place.start),
        )
    }

    /// Whether it is said to be a difference, and not a level.
    pub fn is_difference(&self) -> bool {
        let is_number = !matches!(
            self.figure.amount.unit,
            Unit::Place | Unit::OutOf(_) | Unit::Times
        );
        is_number
            && (self.is_followed_by("above")
                || self.is_followed_by("below")
                || WORDING.ends("by", before(&self.sentence.text, self.figure.place.start))
                || self.figure.amount.is_signed)
    }

    /// The side of zero that the words give to a figure without a sign. `minus` is the cue of what is subtracted.
    pub fn direction(&self, minus: &str) -> Option<f64> {
        let last = |words: &str| {
            WORDING
                .find(words, self.lead())
                .last()
                .map(|found| found.start)
        };
        let sign = match (self.is_followed_by("above"), self.is_followed_by("below")) {
            (true, false) => 1.0,
            (false, true) => -1.0,
            // What "falls to 17" is still above zero.
            _ if WORDING.ends("level", self.lead()) => return None,
            _ if last("rises") == last("falls") => return None,
            _ if last("rises") > last("falls") => 1.0,
            _ => -1.0,
        };
        // "Its peers rate it lower than it rates itself" has the two sides the other way round.
        let has = |text: &str| {
            minus
                .split('|')
                .any(|cue| !cue.is_empty() && WORDING.has(cue, text))
        };
        let comparison = self
            .rest()
            .split([',', ';', '('])
            .next()
            .unwrap_or_default();
        let is_compared = self.is_followed_by("above") || self.is_followed_by("below");
        let verb = last("rises").max(last("falls")).filter(|_| !is_compared);
        let actor = &self.lead()[..verb.unwrap_or(self.lead().len())];
        Some(if has(actor) && !has(comparison) {
            -sign
        } else {
            sign
        })
    }

    fn find_subjects(&self) -> Vec<(&'a str, f64)> {
        if let Some(model) = respective(self.sentence, self.figure) {
            return vec![(model, 1.0), ("", 0.2)];
        }
        let mut subjects: Vec<(&str, f64)> = self
            .background
            .labelled
            .iter()
            .map(|&model| (model, 1.0))
            .collect();
        for (place, model) in self.sentence.models() {
            let weight = weight(self.sentence, self.figure, place);
            // A name after "than" is the other side of a comparison, and of two names in a clause the first acts.
            let is_other = WORDING.ends("compared_with", before(&self.sentence.text, place.start));
            subjects.push((
                model,
                weight - if is_other { 0.35 } else { 0.0 } - 0.0002 * place.start.min(200) as f64,
            ));
        }
        let nearest = subjects
            .iter()
            .map(|&(_, weight)| weight)
            .fold(0.0, f64::max);
        let lift = if nearest > 0.4 { 1.0 - nearest } else { 0.3 };
        for (_, weight) in &mut subjects {
            *weight += lift;
        }
        let first_name = self
            .sentence
            .models()
            .next()
            .map_or(usize::MAX, |(place, _)| place.start);
        let lead = &self.sentence.text
            [..first_name.min(self.sentence.clause(self.figure.place.start).end)];
        let is_pooled = self
            .nearness
            .get(&Sign::Cue("pooled"))
            .is_some_and(|&weight| weight > 0.75);
        let (carried, whole) = match (nearest > 0.4, WORDING.has("it", lead), is_pooled) {
            (true, true, _) => (0.9, 0.4),
            (true, false, true) => (0.2, 0.7),
            (true, false, false) => (0.3, 0.25),
            (false, _, true) => (0.45, 1.0),
            // A table's row is about whatever its label names.
            (false, ..) if !self.background.column.is_empty() => (0.3, 0.5),
            (false, true, false) if !self.background.carried.is_empty() => (1.0, 0.6),
            (false, ..) => (0.75, 1.0),
        };
        subjects.extend(
            self.background
                .carried
                .iter()
                .zip(0..)
                .map(|(&model, place)| (model, carried - 0.2 * f64::from(place))),
        );
        subjects.push(("", whole));
        subjects.sort_by(|a, b| a.0.cmp(b.0).then(b.1.total_cmp(&a.1)));
        subjects.dedup_by_key(|(model, _)| *model);
        subjects
    }
}
