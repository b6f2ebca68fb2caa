//! The kinds of question that a raw reply can answer.

use super::schema::{
    ATTRIBUTIONS, DUELS, LINEUPS, NOMINATIONS, QUIZ, RATINGS, SELF_RATINGS, Schema,
};
use crate::base::spelling::keyword;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    Ballot,
    SelfRating,
    Rating,
    Lineup,
    Quiz,
    Duel,
    Attribution,
    Ranking,
}

pub const PROBES: [(&str, Probe); 8] = [
    ("ballot", Probe::Ballot),
    ("self_rating", Probe::SelfRating),
    ("rating", Probe::Rating),
    ("lineup", Probe::Lineup),
    ("quiz", Probe::Quiz),
    ("duel", Probe::Duel),
    ("attribution", Probe::Attribution),
    ("ranking", Probe::Ranking),
];

impl Probe {
    pub fn named(given: &str) -> Option<Self> {
        let letters = keyword(given).replace('_', "");
        let found = PROBES
            .iter()
            .find(|(name, _)| name.replace('_', "") == letters);
        found.map(|&(_, probe)| probe)
    }

    /// The tables through which its replies reach the statistics.
    pub fn tables(self) -> Vec<&'static Schema> {
        match self {
            Probe::Ballot => vec![&RATINGS, &NOMINATIONS],
            Probe::Rating => vec![&RATINGS],
            Probe::SelfRating => vec![&SELF_RATINGS],
            Probe::Lineup => vec![&LINEUPS],
            Probe::Duel | Probe::Ranking => vec![&DUELS],
            Probe::Quiz => vec![&QUIZ],
            Probe::Attribution => vec![&ATTRIBUTIONS],
        }
    }
}
