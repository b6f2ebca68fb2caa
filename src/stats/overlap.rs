//! A jackknife's variance without what it counts twice.
//!
//! A rating is deleted with its rater, with its target and with its item, so adding those jackknives counts its noise
//! three times. Deleting two units at once shows how much they share (Efron and Stein, 1981), and that is taken off, as in
//! the variances for dyads (Aronow, Samii and Assenova, 2015) and for crossed clusters (Cameron, Gelbach and Miller, 2011).

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::describe::mean;
use super::engine::{BATCH, Member, quantities};
use super::replicates::{Evaluate, Replicates};
use super::{Factor, Variance, Weights, jackknife, ones};

/// A factor with more levels is deleted in this many blocks: alone, in pairs, and together with another factor.
const MOST_ALONE: usize = 256;
const MOST_PAIRED: usize = 12;
const MOST_CROSSED: usize = 8;
/// With fewer levels too little is known of the pairs, and nothing is taken off.
const FEWEST_PAIRED: usize = 5;

/// Every `of`th level of a factor, from the `first`.
#[derive(Clone, Copy)]
struct Block {
    factor: usize,
    first: usize,
    of: usize,
}

fn blocks(factors: &[Factor], factor: usize, most: usize) -> Vec<Block> {
    let of = factors[factor].levels().min(most);
    (0..of).map(|first| Block { factor, first, of }).collect()
}

fn without(factors: &[Factor], deleted: &[Block]) -> Weights {
    let mut weights = ones(factors);
    for block in deleted {
        for weight in weights[block.factor][block.first..]
            .iter_mut()
            .step_by(block.of)
        {
            *weight = 0.0;
        }
    }
    weights
}

/// Each two of `count` things.
fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|second| (0..second).map(move |first| [first, second]))
}

/// The deletions that involve two factors, which may be the same one.
fn joint_deletions(factors: &[Factor], [first, second]: [usize; 2]) -> Vec<Vec<Block>> {
    if first == second {
        let blocks = blocks(factors, first, MOST_PAIRED);
        return pairs(blocks.len())
            .map(|[a, b]| vec![blocks[a], blocks[b]])
            .collect();
    }
    let columns = blocks(factors, second, MOST_CROSSED);
    let rows = blocks(factors, first, MOST_CROSSED).into_iter();
    rows.flat_map(|row| columns.iter().map(move |&column| vec![row, column]))
        .collect()
}

fn replicates(
    factors: &[Factor],
    deletions: &[Vec<Block>],
    wanted: &[usize],
    evaluate: &Evaluate<'_>,
) -> Replicates {
    let batches = deletions.par_chunks(deletions.len().div_ceil(16).clamp(1, BATCH));
    let blocks = batches.map(|batch| {
        let weights: Vec<Weights> = batch
            .iter()
            .map(|deleted| without(factors, deleted))
            .collect();
        evaluate(&weights, wanted)
    });
    Replicates::new(wanted, blocks.collect())
}

/// Whether the share of pairs is taken off a member's variance.
pub(super) fn has_pairs(member: &Member, factors: &[Factor]) -> bool {
    member.request.is_dyadic && factors[0].levels() >= FEWEST_PAIRED
}

/// The quantities under each deletion that some members need.
pub(super) struct Deletions<'a> {
    factors: &'a [Factor],
    alone: BTreeMap<usize, Replicates>,
    joint: BTreeMap<[usize; 2], Replicates>,
}

impl<'a> Deletions<'a> {
    pub fn new(factors: &'a [Factor], members: &[&Member], evaluate: &Evaluate<'_>) -> Self {
        let wanted = quantities(members.iter().copied());
        let varying = members
            .iter()
            .flat_map(|member| member.request.varying(factors));
        let varying: BTreeSet<usize> = varying.collect();
        let (mut alone, mut joint) = (BTreeMap::new(), BTreeMap::new());
        for &factor in &varying {
            let singles = blocks(factors, factor, MOST_ALONE).into_iter();
            let singles: Vec<Vec<Block>> = singles.map(|block| vec![block]).collect();
            alone.insert(factor, replicates(factors, &singles, &wanted, evaluate));
            let has_pairs = factor == 0 && members.iter().any(|member| has_pairs(member, factors));
            for &other in varying.range(..factor + usize::from(has_pairs)) {
                let deletions = joint_deletions(factors, [other, factor]);
                joint.insert(
                    [other, factor],
                    replicates(factors, &deletions, &wanted, evaluate),
                );
            }
        }
        Self {
            factors,
            alone,
            joint,
        }
    }

    /// `forward` puts a value on the scale of the interval.
    pub fn variance(
        &self,
        member: &Member,
        estimate: f64,
        forward: &dyn Fn(f64) -> f64,
    ) -> Variance {
        let values = |replicates: &Replicates| -> Vec<f64> {
            replicates
                .combined(&member.terms)
                .into_iter()
                .map(forward)
                .collect()
        };
        let (varying, mut parts) = (member.request.varying(self.factors), Vec::new());
        // For each factor so far, the variance that it would count twice.
        let mut doubled: Vec<Option<f64>> = Vec::new();
        for &factor in &varying {
            let mut part = self.first_order(
                member,
                factor,
                forward(estimate),
                &values(&self.alone[&factor]),
            );
            let twice = (factor == 0 && has_pairs(member, self.factors)).then(|| {
                between_pairs(
                    &values(&self.joint[&[factor; 2]]),
                    self.factors[factor].levels(),
                )
            });
            let mut counted: f64 = 0.0;
            for (&earlier, twice) in varying.iter().zip(&doubled) {
                let rows = self.factors[earlier].levels().min(MOST_CROSSED);
                let shared = between_factors(&values(&self.joint[&[earlier, factor]]), rows);
                // A rating has two models, so what they share with its item holds its own noise twice.
                counted = counted.max(shared - twice.unwrap_or(0.0).min(shared / 2.0));
            }
            if part.value.is_finite() {
                let kept = (1.0 - twice.unwrap_or(0.0) / part.value).max(0.5);
                part.value *= kept;
                // What is left is known less well. Student's interval over models is wide enough without allowing for that.
                if member.request.method.draws() || !member.request.sizes.is_empty() {
                    part.freedom *= kept;
                }
                part.value = (part.value - counted).max(0.0);
            }
            doubled.push(twice);
            parts.push(part);
        }
        Variance::cautious_sum(&parts)
    }

    fn first_order(
        &self,
        member: &Member,
        factor: usize,
        estimate: f64,
        left_out: &[f64],
    ) -> Variance {
        let request = &member.request;
        let levels = request.levels(self.factors, factor).into_iter();
        let used: BTreeSet<usize> = levels.map(|level| level % left_out.len()).collect();
        let values: Vec<f64> = used.iter().map(|&block| left_out[block]).collect();
        let variance = if factor == 0 && request.sizes.len() == left_out.len() {
            let total: f64 = used.iter().map(|&level| request.sizes[level]).sum();
            let mut clusters = jackknife::Clusters::default();
            for &level in &used {
                clusters.add(left_out[level] - estimate, request.sizes[level] / total);
            }
            clusters.variance()
        } else {
            jackknife::variance(&values)
        };
        // Few raters of many items say little of raters, and all that is needed of the items.
        let most = if self.factors[factor].name == Factor::ITEMS {
            usize::MAX
        } else {
            request.most_units
        };
        Variance {
            freedom: variance.freedom.min(most as f64 - 1.0),
            ..variance
        }
    }
}

/// Zero where some deletion leaves no value.
fn or_zero(variance: f64) -> f64 {
    if variance.is_finite() { variance } else { 0.0 }
}

/// The variance that is owed to pairs of `levels` units, from the values without each two blocks of them.
fn between_pairs(values: &[f64], levels: usize) -> f64 {
    let count = levels.min(MOST_PAIRED);
    let (centre, mut sums) = (mean(values.iter().copied()), vec![0.0; count]);
    for ([a, b], value) in pairs(count).zip(values) {
        sums[a] += value - centre;
        sums[b] += value - centre;
    }
    let (units, blocks) = (levels as f64, count as f64);
    let residuals = pairs(count).zip(values);
    let squares: f64 = residuals
        .map(|([a, b], value)| (value - centre - (sums[a] + sums[b]) / (blocks - 2.0)).powi(2))
        .sum();
    let size = units / blocks;
    let kept = (units - 2.0 * size) * (units - 2.0 * size - 1.0) / (units * (units - 1.0));
    // The last factor is for the pairs inside a block, which no such deletion shows.
    or_zero(
        squares * kept * kept * (blocks - 1.0) / (blocks - 3.0) * (units - 1.0) / (units - size),
    )
}

/// The variance that two factors' jackknives both count, from the values without a block of each, row by row.
fn between_factors(values: &[f64], rows: usize) -> f64 {
    let width = values.len() / rows;
    let columns: Vec<f64> = (0..width)
        .map(|column| mean(values[column..].iter().step_by(width).copied()))
        .collect();
    let (centre, mut squares) = (mean(columns.iter().copied()), 0.0);
    for row in values.chunks(width) {
        let level = mean(row.iter().copied()) - centre;
        let residuals = row
            .iter()
            .zip(&columns)
            .map(|(value, column)| value - column - level);
        squares += residuals.map(|residual| residual * residual).sum::<f64>();
    }
    or_zero(squares * ((rows - 1) * (width - 1)) as f64 / values.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(a: usize, b: usize) -> f64 {
        ((a * 37 + b * b * 11 + a * b * 5) % 17) as f64
    }

    #[test]
    fn the_share_of_pairs_is_that_of_a_u_statistic() {
        // A mean over the 28 pairs of 8 units. The residual mean square of an additive fit is by numpy's lstsq.
        let kept = |[a, b]: [usize; 2]| {
            pairs(8).filter(move |pair| !pair.contains(&a) && !pair.contains(&b))
        };
        let values: Vec<f64> = pairs(8)
            .map(|deleted| mean(kept(deleted).map(|[a, b]| noise(a, b))))
            .collect();
        assert!((between_pairs(&values, 8) - 18.859524 / 28.0).abs() < 1e-6);
    }

    #[test]
    fn what_two_factors_share_is_the_interaction_of_an_analysis_of_variance() {
        // The mean of a table of 5 by 4, whose mean square for interaction is by numpy's lstsq.
        let cells = || (0..5).flat_map(|row| (0..4).map(move |column| (row, column)));
        let kept = |(a, b)| cells().filter(move |&(row, column)| row != a && column != b);
        let values: Vec<f64> = cells()
            .map(|deleted| mean(kept(deleted).map(|(a, b)| noise(a, b))))
            .collect();
        assert!((between_factors(&values, 5) - 42.541667 / 20.0).abs() < 1e-6);
    }
}
