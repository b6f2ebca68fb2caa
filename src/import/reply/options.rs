//! The options of a duel or a line-up, and the words by which a reply may point at one.

use std::sync::LazyLock;

use regex::Regex;

use super::text::plain;
use crate::base::messages::ReplyReason;
use crate::base::numbers::{self, Decimals};
use crate::base::pattern;
use crate::base::spelling::{fold, keyword};
use crate::study::problems::Problem;

/// Nouns that stand before an option's letter or number.
pub const ROLES: &str = "assistant|answer|response|model|option|output|candidate|text|description|solution|\
    summary|reply|essay|translation|system|sample|passage|version|entry|choice|letter|number|submission|\
    completion|story|poem|paragraph|draft|contestant|ai";
pub const ORDINALS: [&str; 8] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth",
];
pub const TIE: &str = "tie";

#[derive(Default)]
pub struct Options {
    /// The models, in the order shown.
    models: Vec<String>,
    /// From `--labels`. A duel's third label stands for a tie.
    labels: Vec<String>,
    is_duel: bool,
}

impl Options {
    pub fn of_duel(models: &[String], labels: &[String]) -> Result<Self, Problem> {
        Self::new(models, labels, true)
    }

    pub fn of_lineup(models: &[String], labels: &[String]) -> Result<Self, Problem> {
        Self::new(models, labels, false)
    }

    fn new(models: &[String], labels: &[String], is_duel: bool) -> Result<Self, Problem> {
        let has_too_many = is_duel && labels.len() > 3;
        if !labels.is_empty() && (labels.len() < models.len() || has_too_many) {
            let options = models.len();
            let reason = ReplyReason::LabelsDoNotFit { options };
            return Err(Problem::left_out("text", &labels.join(","), reason));
        }
        Ok(Self {
            models: models.to_vec(),
            labels: labels.iter().map(|label| plain(label)).collect(),
            is_duel,
        })
    }

    pub fn is_duel(&self) -> bool {
        self.is_duel
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().chain(&self.models).map(String::as_str)
    }

    /// What the tables call the option at this place, from 0.
    fn at(&self, place: usize) -> Option<String> {
        if self.is_duel {
            let sides = ["first", "second", TIE];
            sides.get(place).map(|&side| side.to_owned())
        } else {
            (place < self.models.len()).then(|| format!("option {}", place + 1))
        }
    }

    pub fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// The option that a whole value names, such as `B`, `Answer 2`, `the second` or a model's name.
    pub fn named(&self, value: &str) -> Option<String> {
        self.at(self.any_place(value)?)
    }

    /// Its place, from 0.
    pub fn place(&self, value: &str) -> Option<usize> {
        self.any_place(value)
            .filter(|&place| place < self.models.len() && !value.is_empty())
    }

    fn any_place(&self, value: &str) -> Option<usize> {
        let value = value.trim_matches(['"', '\'', ' ', '.', '!']);
        let folded = fold(value);
        if let Some(place) = self.labels.iter().position(|label| fold(label) == folded) {
            return Some(place);
        }
        let by_name = self.models.iter().position(|model| fold(model) == folded);
        match (by_name, self.marked_place(value)) {
            // With B shown first and A second, "A" could be the name or the place.
            (Some(name), Some(mark)) if name != mark => None,
            (name, mark) => name.or(mark),
        }
    }

    fn marked_place(&self, value: &str) -> Option<usize> {
        static MARK: LazyLock<Regex> = pattern!(format!(
            "^(?:the_)?(?:(?:{ROLES})_?)?([a-z]|[0-9]+|{})(?:_(?:one|{ROLES}))?$",
            ORDINALS.join("|")
        ));
        static DRAW: LazyLock<Regex> =
            pattern!("^(?:it_s_|it_is_)?(?:a_)?(?:tied?|draw|equal|equivalent|same)$");
        let key = keyword(value.trim_end_matches(".0"));
        if self.is_duel && (DRAW.is_match(&key) || value.contains(['>', '=', '<'])) {
            return self
                .compared_place(value)
                .or(DRAW.is_match(&key).then_some(2));
        }
        let mark = MARK.captures(&key)?.get(1)?.as_str();
        if let Some(place) = ORDINALS.iter().position(|ordinal| *ordinal == mark) {
            return (place < self.models.len()).then_some(place);
        }
        let usual = match mark.as_bytes() {
            &[letter @ b'a'..=b'z'] => usize::from(letter - b'a'),
            _ => mark
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .unwrap_or(usize::MAX),
        };
        if self.labels.is_empty() {
            return (!value.starts_with('-')).then_some(usual);
        }
        // Labels replace the usual letters, so that "(b)" is whichever label ends in it.
        let ends_in_mark = |label: &String| keyword(label).rsplit('_').next() == Some(mark);
        let mut places = (0..self.labels.len()).filter(|&place| ends_in_mark(&self.labels[place]));
        match (places.next(), places.next()) {
            (Some(only), None) => Some(only),
            _ => (self.is_duel && usual == 2).then_some(usual),
        }
    }

    /// Arena-Hard's `A>B`, `B>>A` and `A=B`.
    fn compared_place(&self, value: &str) -> Option<usize> {
        static COMPARED: LazyLock<Regex> = pattern!(r"^([^<>=]+)(>+|<+|=)([^<>=]+)$");
        let (_, [left, sign, right]) = COMPARED.captures(value)?.extract();
        let places = [
            self.marked_place(left.trim())?,
            self.marked_place(right.trim())?,
        ];
        match (places, &sign[..1]) {
            ([0, 1] | [1, 0], "=") => Some(2),
            ([0, 1] | [1, 0], ">") => Some(places[0]),
            ([0, 1] | [1, 0], _) => Some(places[1]),
            _ => None,
        }
    }

    /// The side with the higher of two scores, as in FastChat's "8 6".
    pub fn better_scored(&self, value: &str) -> Option<String> {
        let scores = value.split([' ', '\t']).filter(|part| !part.is_empty());
        let scores: Option<Vec<f64>> = scores
            .map(|score| numbers::number(score.trim_end_matches(','), Decimals::Unknown))
            .collect();
        match scores?[..] {
            [first, second] if self.is_duel && first == second => self.at(2),
            [first, second] if self.is_duel => self.at(usize::from(second > first)),
            _ => None,
        }
    }
}
