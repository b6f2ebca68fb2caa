//! A duel, as the sections read it.

use super::rows::Units;
use crate::table::record;

/// The name of the sample where each ranking is one unit.
pub const RANKINGS: &str = "rankings";

record! {
    pub struct Duel<'a> {
        judge: &'a str,
        first: &'a str,
        second: &'a str,
        winner: &'a str,
        item: &'a str,
        pass: &'a str,
        p_first: Option<f64>,
        gold: &'a str,
        first_shown_as: &'a str,
        second_shown_as: &'a str,
        implied_by: &'a str,
    }
}

/// The chances of the first winning, of a tie, and of the second winning. All are 0 where it could not be read.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Verdict(pub [f64; 3]);

impl Verdict {
    pub const WORDS: [&'static str; 3] = ["first", "tie", "second"];

    pub fn named(word: &str) -> Self {
        Self(Self::WORDS.map(|own| f64::from(own == word)))
    }

    /// What the first scores, a tie counting half.
    pub fn score(self) -> f64 {
        self.0[0] + self.0[1] / 2.0
    }

    /// The same with the contestants the other way round.
    pub fn mirrored(self) -> Self {
        let Self([first, tie, second]) = self;
        Self([second, tie, first])
    }

    /// The chance that both say the same.
    pub fn agreement(self, other: Self) -> f64 {
        self.0
            .iter()
            .zip(other.0)
            .map(|(own, theirs)| own * theirs)
            .sum()
    }
}

/// A duel as one contestant sees it.
pub struct Side<'a> {
    pub contestant: &'a str,
    pub rival: &'a str,
    /// From 0 to 1.
    pub score: f64,
}

impl<'a> Duel<'a> {
    pub fn is_read(&self) -> bool {
        !self.winner.is_empty()
    }

    /// Whether the judge saw its contestants in this order. Those of a ranking had none.
    pub fn has_order(&self) -> bool {
        self.implied_by.is_empty()
    }

    /// A probability stands in for the hard verdict.
    pub fn verdict(&self) -> Verdict {
        self.p_first.map_or(Verdict::named(self.winner), |chance| {
            Verdict([chance, 0.0, 1.0 - chance])
        })
    }

    /// What the contestant shown first scored.
    pub fn first_scores(&self) -> f64 {
        self.verdict().score()
    }

    pub fn sides(&self) -> [Side<'a>; 2] {
        let score = self.first_scores();
        [
            Side {
                contestant: self.first,
                rival: self.second,
                score,
            },
            Side {
                contestant: self.second,
                rival: self.first,
                score: 1.0 - score,
            },
        ]
    }

    /// Its item and its two contestants, whichever stood first.
    pub fn matchup(&self) -> [&'a str; 3] {
        [
            self.item,
            self.first.min(self.second),
            self.first.max(self.second),
        ]
    }

    /// Turns a verdict on it into one on its matchup, or back.
    pub fn turned(&self, verdict: Verdict) -> Verdict {
        if self.first < self.second {
            verdict
        } else {
            verdict.mirrored()
        }
    }

    /// Whether it is known to be about the same two texts as the other duels of its matchup.
    pub fn is_identified(&self) -> bool {
        !self.item.is_empty() || !self.has_order()
    }
}

/// The items. The duels of one ranking stay together, and are a unit where the items are too few to be a sample.
pub fn units(duels: &[Duel<'_>]) -> Units {
    let items: Vec<&str> = duels.iter().map(|duel| duel.item).collect();
    if duels.iter().all(Duel::has_order) {
        return Units::new(&items, 1, "duels");
    }
    let has_items = Units::new(&items, 3, "duels").are_items;
    let by_item = |duel: &&Duel<'_>| duel.has_order() || (has_items && !duel.item.is_empty());
    let keys: Vec<&str> = duels
        .iter()
        .map(|duel| {
            if by_item(&duel) {
                duel.item
            } else {
                duel.implied_by
            }
        })
        .collect();
    let mut units = Units::new(&keys, 1, "duels");
    if !has_items {
        units.factor.name = RANKINGS;
    }
    units
}
