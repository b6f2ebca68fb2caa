//! Pairs each duel with the same duel shown the other way round.

use std::collections::BTreeMap;

use super::Duel;
use crate::base::gather::by;

pub struct Swap<'a> {
    pub judge: &'a str,
    pub unit: usize,
    /// The chance that both orders give the same verdict.
    pub agreement: f64,
}

/// A duel, with its unit of the sample.
type Placed<'a, 'b> = (&'b Duel<'a>, usize);

/// Orders pair within a pass, so that a change of mind between passes is not put down to the order.
pub fn find<'a>(duels: &[Duel<'a>], units: &[usize]) -> Vec<Swap<'a>> {
    let mut swaps = Vec::new();
    let placed = duels
        .iter()
        .zip(units.iter().copied())
        .filter(|(duel, _)| duel.has_order());
    for own in by(placed, |(duel, _)| duel.judge).values() {
        let mut found = within(own, |duel| duel.pass);
        // Where no pass has both orders, the passes are the orders.
        if found.is_empty() {
            found = within(own, |_| "");
        }
        swaps.extend(found);
    }
    swaps
}

/// The swaps among one judge's duels that share a unit and a `round`.
fn within<'a>(duels: &[Placed<'a, '_>], round: fn(&Duel<'a>) -> &'a str) -> Vec<Swap<'a>> {
    let mut shown: BTreeMap<_, Vec<&Duel<'a>>> = BTreeMap::new();
    for &(duel, unit) in duels {
        let key = (unit, round(duel), duel.first, duel.second);
        shown.entry(key).or_default().push(duel);
    }
    let mut swaps = Vec::new();
    for &(duel, unit) in duels.iter().filter(|(duel, _)| duel.first < duel.second) {
        let swapped = shown.get(&(unit, round(duel), duel.second, duel.first));
        // With no verdict in either order, there is nothing to be consistent with.
        for other in swapped
            .into_iter()
            .flatten()
            .filter(|other| other.is_read() || duel.is_read())
        {
            swaps.push(Swap {
                judge: duel.judge,
                unit,
                agreement: duel.verdict().agreement(other.verdict().mirrored()),
            });
        }
    }
    swaps
}

/// For each (judge, first, second) that the judge also saw the other way round: the weight of its duels.
/// An empty judge stands for all of them.
///
/// Both orders of a pair weigh the same, so that a good contestant that mostly stood first does not look like a bias.
pub fn in_both_orders<'a>(duels: &[Duel<'a>]) -> BTreeMap<(&'a str, &'a str, &'a str), f64> {
    let seen = duels
        .iter()
        .filter(|duel| duel.has_order())
        .flat_map(|duel| ["", duel.judge].map(|judge| (judge, duel.first, duel.second)));
    let shown = by(seen, |&key| key);
    let mut weights = BTreeMap::new();
    for (&(judge, first, second), own) in &shown {
        if let Some(swapped) = shown.get(&(judge, second, first)) {
            // The harmonic mean of the two counts is what a difference between the orders is worth.
            let weight = (2 * swapped.len()) as f64 / (own.len() + swapped.len()) as f64;
            weights.insert((judge, first, second), weight);
        }
    }
    weights
}
