//! Bradley and Terry's (1952) strengths, by Newman's (2023) iteration.

use super::describe::mean;

const MOST_ROUNDS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoStrengths {
    /// Some player cannot be reached from another through wins, so some strength is infinite.
    Unbounded,
    NotConverged,
}

/// Log strengths with mean zero, from `wins[a][b]`, the number of times that a beat b.
pub fn strengths(wins: &[Vec<f64>]) -> Result<Vec<f64>, NoStrengths> {
    within_rounds(wins, MOST_ROUNDS)
}

fn within_rounds(wins: &[Vec<f64>], rounds: usize) -> Result<Vec<f64>, NoStrengths> {
    let size = wins.len();
    if size < 2
        || reached(size, 0, |a, b| wins[a][b] > 0.0).contains(&false)
        || reached(size, 0, |a, b| wins[b][a] > 0.0).contains(&false)
    {
        return Err(NoStrengths::Unbounded);
    }
    let mut strengths = vec![1.0; size];
    for _ in 0..rounds {
        if improve(&mut strengths, wins) < 1e-11 {
            let centre = mean(strengths.iter().map(|strength| strength.ln()));
            return Ok(strengths
                .iter()
                .map(|strength| strength.ln() - centre)
                .collect());
        }
    }
    Err(NoStrengths::NotConverged)
}

/// The largest set of players in which chains of wins lead from each to each. Only theirs are finite strengths.
///
/// Empty where no set is larger than all others.
pub fn comparable(wins: &[Vec<f64>]) -> Vec<usize> {
    let size = wins.len();
    let (mut is_placed, mut largest, mut has_rival) = (vec![false; size], Vec::new(), false);
    for player in 0..size {
        if is_placed[player] {
            continue;
        }
        let beaten = reached(size, player, |a, b| !is_placed[b] && wins[a][b] > 0.0);
        let circle = reached(size, player, |a, b| beaten[b] && wins[b][a] > 0.0);
        let members: Vec<usize> = (0..size).filter(|&other| circle[other]).collect();
        for &member in &members {
            is_placed[member] = true;
        }
        if members.len() >= largest.len() {
            has_rival = members.len() == largest.len();
            largest = members;
        }
    }
    if has_rival { Vec::new() } else { largest }
}

/// For each player, whether a chain of `leads_to` goes to it from `start`.
fn reached(size: usize, start: usize, leads_to: impl Fn(usize, usize) -> bool) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; size], vec![start]);
    is_reached[start] = true;
    while let Some(player) = pending.pop() {
        for (other, is_known) in is_reached.iter_mut().enumerate() {
            if !*is_known && leads_to(player, other) {
                *is_known = true;
                pending.push(other);
            }
        }
    }
    is_reached
}

/// One round of the iteration. Gives the largest relative change.
fn improve(strengths: &mut [f64], wins: &[Vec<f64>]) -> f64 {
    let mut largest_change = 0.0_f64;
    for a in 0..strengths.len() {
        let (mut won, mut lost) = (0.0, 0.0);
        for b in (0..strengths.len()).filter(|&b| b != a) {
            let together = strengths[a] + strengths[b];
            won += wins[a][b] * strengths[b] / together;
            lost += wins[b][a] / together;
        }
        largest_change = largest_change.max((won / lost / strengths[a] - 1.0).abs());
        strengths[a] = won / lost;
    }
    largest_change
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iteration_that_has_not_settled_gives_no_strengths() {
        let wins = [
            vec![0.0, 9.0, 0.0],
            vec![1.0, 0.0, 4.0],
            vec![0.0, 1.0, 0.0],
        ];
        assert_eq!(within_rounds(&wins, 2), Err(NoStrengths::NotConverged));
        // Along a chain, each gap is the logarithm of that pair's odds.
        let found = strengths(&wins).unwrap();
        assert!((found[0] - found[1] - 9_f64.ln()).abs() < 1e-9);
        assert!((found[1] - found[2] - 4_f64.ln()).abs() < 1e-9);
    }
}
