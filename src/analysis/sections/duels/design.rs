//! Every mean over duels, as a function of weights on the items.

use std::collections::{BTreeMap, BTreeSet};

use super::{Duel, Side, Verdict, swaps};
use crate::analysis::rows::Units;
use crate::stats::Weights;
use crate::stats::bradley_terry::{NoStrengths, comparable, strengths};
use crate::stats::describe::mean;
use crate::stats::matrix::Matrix;

/// A mean over duels. An empty judge stands for all of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mean<'a> {
    Wins {
        contestant: &'a str,
        judge: &'a str,
    },
    /// The same where each probability counts as the verdict that it favours.
    HardWins {
        contestant: &'a str,
    },
    /// A contestant's wins against one rival, under its own judging or under the others', on the items that both judged.
    Matched {
        contestant: &'a str,
        rival: &'a str,
        is_own: bool,
    },
    Against {
        contestant: &'a str,
        rival: &'a str,
    },
    ShownFirst {
        judge: &'a str,
    },
    Consistent {
        judge: &'a str,
    },
}

impl Mean<'_> {
    /// For a contestant's own verdicts on a pair, the other judges' verdicts on it.
    pub fn counterpart(self) -> Option<Self> {
        match self {
            Mean::Matched {
                contestant,
                rival,
                is_own: true,
            } => Some(Mean::Matched {
                contestant,
                rival,
                is_own: false,
            }),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Total {
    pub sum: f64,
    pub count: f64,
}

/// For each mean, its total in each unit of the sample.
#[derive(Default)]
struct Tallies<'a>(BTreeMap<Mean<'a>, BTreeMap<usize, Total>>);

impl<'a> Tallies<'a> {
    fn add(&mut self, mean: Mean<'a>, unit: usize, value: f64) {
        self.add_weighted(mean, unit, value, 1.0);
    }

    fn add_weighted(&mut self, mean: Mean<'a>, unit: usize, value: f64, weight: f64) {
        let total = self.0.entry(mean).or_default().entry(unit).or_default();
        total.sum += weight * value;
        total.count += weight;
    }

    /// Keeps of a contestant's own verdicts and the others' only the units that both have, if there are any.
    fn match_units(&mut self) {
        let means: Vec<Mean<'a>> = self.0.keys().copied().collect();
        for own in means {
            let Some(others) = own
                .counterpart()
                .filter(|others| self.0.contains_key(others))
            else {
                continue;
            };
            let units = self.0[&own].keys().copied();
            let shared: BTreeSet<usize> = units
                .filter(|unit| self.0[&others].contains_key(unit))
                .collect();
            if shared.is_empty() {
                continue;
            }
            for mean in [own, others] {
                self.0
                    .entry(mean)
                    .or_default()
                    .retain(|unit, _| shared.contains(unit));
            }
        }
    }

    fn new(duels: &[Duel<'a>], units: &Units) -> Self {
        let mut tallies = Self::default();
        let self_judges: BTreeSet<&str> = duels.iter().map(|duel| duel.judge).collect();
        let swapped = swaps::in_both_orders(duels);
        let has_probabilities = duels.iter().any(|duel| duel.p_first.is_some());
        for (duel, &unit) in duels
            .iter()
            .zip(&units.of_row)
            .filter(|(duel, _)| duel.is_read())
        {
            if has_probabilities {
                let score = Verdict::named(duel.winner).score();
                tallies.add(
                    Mean::HardWins {
                        contestant: duel.first,
                    },
                    unit,
                    score,
                );
                tallies.add(
                    Mean::HardWins {
                        contestant: duel.second,
                    },
                    unit,
                    1.0 - score,
                );
            }
            for Side {
                contestant,
                rival,
                score,
            } in duel.sides()
            {
                tallies.add(
                    Mean::Wins {
                        contestant,
                        judge: "",
                    },
                    unit,
                    score,
                );
                tallies.add(
                    Mean::Wins {
                        contestant,
                        judge: duel.judge,
                    },
                    unit,
                    score,
                );
                tallies.add(Mean::Against { contestant, rival }, unit, score);
                if self_judges.contains(contestant) {
                    let is_own = duel.judge == contestant;
                    tallies.add(
                        Mean::Matched {
                            contestant,
                            rival,
                            is_own,
                        },
                        unit,
                        score,
                    );
                }
            }
            for judge in ["", duel.judge].into_iter().filter(|_| duel.has_order()) {
                if let Some(&weight) = swapped.get(&(judge, duel.first, duel.second)) {
                    tallies.add_weighted(
                        Mean::ShownFirst { judge },
                        unit,
                        duel.first_scores(),
                        weight,
                    );
                }
            }
        }
        for swap in swaps::find(duels, &units.of_row) {
            for judge in ["", swap.judge] {
                tallies.add(Mean::Consistent { judge }, swap.unit, swap.agreement);
            }
        }
        tallies.match_units();
        tallies
    }
}

/// The tallies as matrices, with a row per unit and a column per mean.
pub struct Design<'a> {
    pub means: Vec<Mean<'a>>,
    pub totals: Vec<BTreeMap<usize, Total>>,
    sums: Matrix,
    counts: Matrix,
    /// Each contestant, with the column of its wins under all judges.
    pub contestants: Vec<(&'a str, usize)>,
    /// The places among them of those that have a finite strength.
    pub comparable: Vec<usize>,
    /// For each pair of those that met, the column of the first's wins.
    meetings: Vec<Vec<Option<usize>>>,
}

pub struct Fit {
    pub means: Vec<f64>,
    pub strengths: Result<Vec<f64>, NoStrengths>,
}

fn matrix(units: usize, totals: &[BTreeMap<usize, Total>], part: fn(&Total) -> f64) -> Matrix {
    let columns = totals.iter().enumerate();
    let entries = columns.flat_map(|(column, units)| {
        units
            .iter()
            .map(move |(&unit, total)| (unit, column, part(total)))
    });
    Matrix::new(units, totals.len(), entries)
}

impl Fit {
    /// A contestant's gain under its own judging, averaged over the rivals that this draw has.
    pub fn gain(&self, rivals: &[[usize; 2]]) -> f64 {
        let gains = rivals
            .iter()
            .map(|&[own, others]| self.means[own] - self.means[others]);
        mean(gains.filter(|gain| !gain.is_nan()))
    }

    pub fn strength(&self, place: usize) -> f64 {
        self.strengths
            .as_ref()
            .map_or(f64::NAN, |strengths| strengths[place])
    }
}

/// The column of each contestant's record against each other, if they met.
fn meetings<'a>(means: &[Mean<'a>], names: &[&'a str]) -> Vec<Vec<Option<usize>>> {
    let column = |contestant, rival| {
        means
            .binary_search(&Mean::Against { contestant, rival })
            .ok()
    };
    names
        .iter()
        .map(|&own| names.iter().map(|&rival| column(own, rival)).collect())
        .collect()
}

/// A contestant's wins against each of the others.
fn wins(meetings: &[Option<usize>], sums: &[f64]) -> Vec<f64> {
    meetings
        .iter()
        .map(|met| met.map_or(0.0, |column| sums[column]))
        .collect()
}

impl<'a> Design<'a> {
    pub(super) fn new(duels: &[Duel<'a>], units: &Units) -> Self {
        let (means, totals): (Vec<Mean<'a>>, Vec<BTreeMap<usize, Total>>) =
            Tallies::new(duels, units).0.into_iter().unzip();
        let mut contestants = Vec::new();
        for (column, &mean) in means.iter().enumerate() {
            if let Mean::Wins {
                contestant,
                judge: "",
            } = mean
            {
                contestants.push((contestant, column));
            }
        }
        let sums: Vec<f64> = totals
            .iter()
            .map(|units| units.values().map(|total| total.sum).sum())
            .collect();
        let names: Vec<&str> = contestants.iter().map(|&(name, _)| name).collect();
        let all_wins = meetings(&means, &names)
            .into_iter()
            .map(|meetings| wins(&meetings, &sums));
        let comparable = comparable(&Vec::from_iter(all_wins));
        Self {
            meetings: meetings(
                &means,
                &Vec::from_iter(comparable.iter().map(|&place| names[place])),
            ),
            comparable,
            sums: matrix(units.factor.levels(), &totals, |total| total.sum),
            counts: matrix(units.factor.levels(), &totals, |total| total.count),
            contestants,
            means,
            totals,
        }
    }

    pub fn fits(&self, batch: &[Weights]) -> Vec<Fit> {
        let weights: Vec<&[f64]> = batch.iter().map(|weights| weights[0].as_slice()).collect();
        let draws = self
            .sums
            .weighted_sums(&weights)
            .into_iter()
            .zip(self.counts.weighted_sums(&weights));
        draws
            .map(|(sums, counts)| self.fit(&sums, &counts))
            .collect()
    }

    fn fit(&self, sums: &[f64], counts: &[f64]) -> Fit {
        let wins = self.meetings.iter().map(|meetings| wins(meetings, sums));
        Fit {
            means: sums
                .iter()
                .zip(counts)
                .map(|(sum, count)| sum / count)
                .collect(),
            strengths: strengths(&wins.collect::<Vec<_>>()),
        }
    }

    /// The number of duels behind a mean.
    pub fn size(&self, column: usize) -> usize {
        let counts = self.totals[column].values().map(|total| total.count);
        counts.sum::<f64>().round() as usize
    }
}
