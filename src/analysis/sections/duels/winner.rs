//! The contestants' ranks, and whether the first is clearly first.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ndarray::Array2;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use regex::Regex;

use super::Duel;
use super::rates::STRENGTH;
use crate::analysis::findings::Findings;
use crate::analysis::rows::{Units, distinct};
use crate::base::pattern;
use crate::results::{Form, Headline, Statistic, statistics};
use crate::stats::bradley_terry::strengths;
use crate::stats::describe::{rank_from_top, variance};
use crate::stats::random::stream;
use crate::stats::ranks::{rank_interval, unanimous_t};
use crate::stats::{Inference, Status, TOLERANCE};

statistics! {
    RANK = Statistic::new("duel_rank", Form::Rank, "the rank of {subject} in the duels")
        .ranking(&STRENGTH).headed("rank").headline(Headline::Leader { clause: "comes first in the duels" })
        .told(6, "duels", "{subject} came first in the duels, with a win rate of {win_rate}.")
        .covering([0.95, 1.0], "A rank's interval is cautious, since it allows for every comparison at once."),
        tables [DUELS], choices [];
}

/// The jackknife leaves out blocks of units, since each replicate is a fit.
const MOST_BLOCKS: usize = 60;

/// "output_1" is the place of an answer in a file, and no model that could be called the winner.
fn is_slot(name: &str) -> bool {
    static SLOT: LazyLock<Regex> =
        pattern!(r"(?i)^(?:output|answer|response|option|text)[ _-]?\(?[12ab]\)?$");
    SLOT.is_match(name)
}

/// One contestant's score against another, in one block.
struct Win {
    block: usize,
    pair: [usize; 2],
    score: f64,
}

/// The strengths from all blocks, and then without each. `prior` is added to both sides of each pair that met.
fn fits(wins: &[Win], size: usize, blocks: usize, prior: f64) -> Option<Vec<Vec<f64>>> {
    let mut start = Array2::zeros([size; 2]);
    for win in wins {
        start[win.pair] = prior;
    }
    let left_out: Vec<Option<usize>> = [None].into_iter().chain((0..blocks).map(Some)).collect();
    left_out
        .into_par_iter()
        .map(|block| fit(wins, start.clone(), block))
        .collect()
}

fn fit(wins: &[Win], mut totals: Array2<f64>, left_out: Option<usize>) -> Option<Vec<f64>> {
    for win in wins.iter().filter(|win| Some(win.block) != left_out) {
        totals[win.pair] += win.score;
    }
    strengths(&Vec::from_iter(
        totals.rows().into_iter().map(|row| row.to_vec()),
    ))
    .ok()
}

/// The t of the gap between two strengths. It is never more than the sign test of unanimous units would give.
fn t_test(fits: &[Vec<f64>], [own, other]: [usize; 2], units: usize) -> (f64, f64) {
    let gaps: Vec<f64> = fits
        .iter()
        .map(|strengths| strengths[own] - strengths[other])
        .collect();
    let freedom = gaps.len() as f64 - 2.0;
    if gaps[0].abs() < TOLERANCE {
        return (0.0, freedom);
    }
    let error = (variance(&gaps[1..]) * freedom * freedom / (freedom + 1.0)).sqrt();
    (
        gaps[0].signum() * (gaps[0].abs() / error).min(unanimous_t(units, freedom)),
        freedom,
    )
}

pub(super) fn report(duels: &[Duel<'_>], units: &Units, level: f64, out: &mut Findings) {
    let names = distinct(duels.iter().flat_map(|duel| [duel.first, duel.second]));
    if names.iter().all(|name| is_slot(name)) {
        return;
    }
    let place = |name: &str| names.partition_point(|other| other.as_str() < name);
    let count = units.factor.levels();
    let blocks = count.min(MOST_BLOCKS);
    // Rows are sorted, so dealing them out in turn would make the blocks too alike.
    let mut block_of: Vec<usize> = (0..count).map(|unit| unit % blocks).collect();
    block_of.shuffle(&mut stream(0, 0));
    let (mut wins, mut sizes) = (Vec::new(), vec![0; names.len()]);
    let mut own_units = vec![BTreeSet::new(); names.len()];
    for (duel, &unit) in duels.iter().zip(&units.of_row) {
        for side in duel.sides() {
            let pair = [side.contestant, side.rival].map(place);
            wins.push(Win {
                block: block_of[unit],
                pair,
                score: side.score,
            });
            sizes[pair[0]] += 1;
            own_units[pair[0]].insert(unit);
        }
    }
    // Half a win each way keeps the strength of a contestant that never wins, or never loses, finite.
    let Some(fits) = [0.0, 0.5]
        .into_iter()
        .find_map(|prior| fits(&wins, names.len(), blocks, prior))
    else {
        return;
    };
    for (own, name) in names.iter().enumerate() {
        let rank = rank_from_top(fits[0][own], fits[0].iter().copied());
        let others = (0..names.len()).filter(|&other| other != own);
        let inference = if own_units[own].len() < 3 {
            Inference::without_interval(rank, Status::TooFew)
        } else {
            let fewer = |other: usize| own_units[own].len().min(own_units[other].len());
            let tests: Vec<(f64, f64)> = others
                .map(|other| t_test(&fits, [own, other], fewer(other)))
                .collect();
            Inference::with_interval(rank, rank_interval(rank, &tests, level), "t")
                .over(units.factor.name)
        };
        out.add(RANK.with_n(sizes[own]).of(name), inference);
    }
}
