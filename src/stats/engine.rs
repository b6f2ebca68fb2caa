//! The resampling engine.
//!
//! A statistic is a function of weights on the resampled units. The estimate is all ones, a bootstrap draw is
//! multinomial counts, and a jackknife step is ones with a zero.

use rayon::prelude::*;

use super::bootstrap::{self, Evidence};
use super::overlap::{Deletions, has_pairs};
use super::replicates::{Evaluate, Replicates};
use super::{
    Factor, Fallback, Inference, Method, Request, Scale, Status, Variance, jackknife, random,
};
use crate::base::progress::Progress;

/// For each factor, a whole-number weight on each of its levels.
pub type Weights = Vec<Vec<f64>>;

pub(super) const BATCH: usize = 32;
/// More draws than this (512 MB) are not held at once: the requests take turns.
const MOST_HELD: usize = 1 << 26;

#[derive(Debug, Clone, Copy)]
pub struct Engine {
    pub resamples: usize,
    pub level: f64,
    pub seed: u64,
    pub keep_draws: bool,
    /// Only the estimates are wanted.
    pub skips_intervals: bool,
}

/// A request, and the weight vector on quantities that it is about.
pub(super) struct Member {
    pub request: Request,
    pub terms: Vec<(usize, f64)>,
}

/// A member with what is known of it before any draw.
struct Pending<'a> {
    member: &'a Member,
    estimate: f64,
    /// The factors of which it depends on more than one level.
    varying: Vec<usize>,
}

impl Pending<'_> {
    fn method(&self) -> Method {
        if self.estimate.is_finite() && !self.varying.is_empty() {
            self.member.request.method
        } else {
            Method::Withheld
        }
    }

    fn is_corrected(&self) -> bool {
        self.member.request.is_corrected && matches!(self.method(), Method::T | Method::Expanded)
    }

    fn leaves_out(&self) -> bool {
        self.method().leaves_out() && !self.is_corrected()
    }

    /// For each varying factor, the values without each level in turn.
    fn samples(&self, factors: &[Factor], left_out: &[Replicates]) -> Vec<Vec<f64>> {
        if !self.leaves_out() {
            return Vec::new();
        }
        let mut samples = Vec::new();
        for &factor in &self.varying {
            let values = left_out[factor].combined(&self.member.terms);
            let levels = self.member.request.levels(factors, factor);
            samples.push(levels.into_iter().map(|level| values[level]).collect());
        }
        samples
    }

    /// The size of the smallest sample that it rests on.
    fn units(&self, factors: &[Factor]) -> usize {
        let request = &self.member.request;
        let sizes = self
            .varying
            .iter()
            .map(|&factor| request.size(factors, factor));
        sizes.fold(request.most_units, usize::min)
    }

    fn unit(&self, factors: &[Factor]) -> String {
        let mut names: Vec<&str> = self
            .varying
            .iter()
            .map(|&factor| factors[factor].name)
            .collect();
        names.dedup();
        names.join("+")
    }
}

pub fn ones(factors: &[Factor]) -> Weights {
    factors
        .iter()
        .map(|factor| vec![1.0; factor.levels()])
        .collect()
}

/// The quantities that these members weigh, in order.
pub(super) fn quantities<'a>(members: impl IntoIterator<Item = &'a Member>) -> Vec<usize> {
    let terms = members.into_iter().flat_map(|member| &member.terms);
    let mut quantities: Vec<usize> = terms.map(|&(quantity, _)| quantity).collect();
    quantities.sort_unstable();
    quantities.dedup();
    quantities
}

fn pending<'a>(
    factors: &[Factor],
    members: &'a [Member],
    evaluate: &Evaluate<'_>,
) -> Vec<Pending<'a>> {
    let all = quantities(members);
    let whole = Replicates::new(&all, vec![evaluate(&[ones(factors)], &all)]);
    let pending = members.iter().map(|member| Pending {
        member,
        estimate: whole.combined(&member.terms)[0],
        varying: member.request.varying(factors),
    });
    pending.collect()
}

/// `weights` with one copy less of a level.
fn less_one(weights: &Weights, factor: usize, level: usize) -> Weights {
    let mut weights = weights.clone();
    weights[factor][level] -= 1.0;
    weights
}

/// For each factor, the quantities without each of its levels in turn.
fn leave_out(factors: &[Factor], wanted: &[usize], evaluate: &Evaluate<'_>) -> Vec<Replicates> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let whole = ones(factors);
    let mut replicates = Vec::new();
    for (index, factor) in factors.iter().enumerate() {
        let levels: Vec<usize> = (0..factor.levels()).collect();
        let progress = Progress::start("leaving out", levels.len());
        let blocks = levels
            .par_chunks(levels.len().div_ceil(16).clamp(1, BATCH))
            .map(|levels| {
                let batch: Vec<Weights> = levels
                    .iter()
                    .map(|&level| less_one(&whole, index, level))
                    .collect();
                progress.advance(levels.len());
                evaluate(&batch, wanted)
            });
        replicates.push(Replicates::new(wanted, blocks.collect()));
    }
    replicates
}

fn variance_on(scale: Scale, left_out: &[f64]) -> Variance {
    jackknife::variance(
        &left_out
            .iter()
            .map(|&value| scale.forward(value))
            .collect::<Vec<_>>(),
    )
}

/// The quantities with units deleted, as far as the requests need them.
struct Jackknives<'a> {
    factors: &'a [Factor],
    left_out: Vec<Replicates>,
    deletions: Deletions<'a>,
}

impl<'a> Jackknives<'a> {
    fn new(factors: &'a [Factor], pending: &[Pending<'_>], evaluate: &Evaluate<'_>) -> Self {
        let plain = pending.iter().filter(|pending| pending.leaves_out());
        let plain = quantities(plain.map(|pending| pending.member));
        let corrected = pending.iter().filter(|pending| pending.is_corrected());
        let corrected: Vec<&Member> = corrected.map(|pending| pending.member).collect();
        Self {
            factors,
            left_out: leave_out(factors, &plain, evaluate),
            deletions: Deletions::new(factors, &corrected, evaluate),
        }
    }

    fn variance(&self, pending: &Pending<'_>, scale: Scale) -> Variance {
        if pending.is_corrected() {
            return self
                .deletions
                .variance(pending.member, pending.estimate, &|value| {
                    scale.forward(value)
                });
        }
        let mut parts = Vec::new();
        for sample in pending.samples(self.factors, &self.left_out) {
            let part = variance_on(scale, &sample);
            parts.push(Variance {
                freedom: part
                    .freedom
                    .min(pending.member.request.most_units as f64 - 1.0),
                ..part
            });
        }
        Variance::sum(&parts)
    }
}

impl Engine {
    /// One inference per member.
    pub(super) fn infer(
        &self,
        factors: &[Factor],
        members: &[Member],
        evaluate: &Evaluate<'_>,
    ) -> Vec<Inference> {
        let pending = pending(factors, members, evaluate);
        if self.skips_intervals {
            return pending
                .iter()
                .map(|one| Inference::observed(one.estimate))
                .collect();
        }
        let jackknives = Jackknives::new(factors, &pending, evaluate);
        let drawn: Vec<&Pending<'_>> = pending
            .iter()
            .filter(|pending| pending.method().draws())
            .collect();
        let turns = drawn.chunks((MOST_HELD / self.resamples).max(1));
        let mut bootstrapped =
            turns.flat_map(|turn| self.bootstrap(factors, turn, &jackknives, evaluate));

        let mut inferences = Vec::with_capacity(pending.len());
        for pending in &pending {
            let inference = match pending.method() {
                Method::Withheld => Inference::without_interval(pending.estimate, Status::TooFew),
                Method::T => self.student(pending, &jackknives),
                _ => bootstrapped
                    .next()
                    .expect("each drawn request has a summary"),
            };
            let inference =
                inference.or_unanimous(pending.units(factors), pending.member.request.null);
            inferences.push(inference.over(&pending.unit(factors)));
        }
        inferences
    }

    /// The jackknife for cross-classified observations, where the plain one would count each of them twice.
    pub(super) fn two_way(
        &self,
        factors: &[Factor; 3],
        members: &[Member],
        evaluate: &Evaluate<'_>,
    ) -> Vec<Inference> {
        let left_out = leave_out(factors, &quantities(members), evaluate);
        let unit = format!("{}+{}", factors[0].name, factors[1].name);
        let mut inferences = Vec::new();
        for Pending {
            member, estimate, ..
        } in pending(factors, members, evaluate)
        {
            let Request { scale, null, .. } = member.request;
            let [first, second, single] = [0, 1, 2]
                .map(|factor| variance_on(scale, &left_out[factor].combined(&member.terms)));
            let variance = jackknife::two_way(first, second, single);
            inferences
                .push(Inference::student(estimate, variance, scale, self.level, null).over(&unit));
        }
        inferences
    }

    fn student(&self, pending: &Pending<'_>, jackknives: &Jackknives<'_>) -> Inference {
        let Request { scale, null, .. } = pending.member.request;
        let on = |scale| {
            Inference::student(
                pending.estimate,
                jackknives.variance(pending, scale),
                scale,
                self.level,
                null,
            )
        };
        let mut inference = on(scale);
        // A correlation of exactly 1, or a variance of 0, has no place on the curved scales.
        if inference.interval.is_none() && !matches!(scale, Scale::Linear) {
            inference = on(Scale::Linear);
            let has_interval = inference.interval.is_some();
            inference = inference.after_if(has_interval, Fallback::PlainScale);
        }
        if inference.interval.is_some()
            && pending.is_corrected()
            && has_pairs(pending.member, jackknives.factors)
        {
            inference.method = "t-dyadic";
        }
        inference
    }

    fn bootstrap(
        &self,
        factors: &[Factor],
        turn: &[&Pending<'_>],
        jackknives: &Jackknives<'_>,
        evaluate: &Evaluate<'_>,
    ) -> Vec<Inference> {
        let wanted = quantities(turn.iter().map(|pending| pending.member));
        let draws = Replicates::new(
            &wanted,
            self.resample(factors, &|batch| evaluate(batch, &wanted)),
        );
        let is_studentized = turn
            .iter()
            .any(|pending| pending.method() == Method::BootstrapT);
        let errors = is_studentized.then(|| self.errors_within_draws(factors, turn, evaluate));
        let summaries = turn.par_iter().enumerate().map(|(place, pending)| {
            let request = &pending.member.request;
            let mut evidence = Evidence {
                estimate: pending.estimate,
                draws: draws.combined(&pending.member.terms),
                errors: errors
                    .as_ref()
                    .map_or(Vec::new(), |errors| errors.of(place)),
                left_out: pending.samples(factors, &jackknives.left_out),
                units: pending.units(factors) as f64,
            };
            if pending.is_corrected() {
                evidence.scale_to(jackknives.variance(pending, Scale::Linear));
            }
            bootstrap::summarize(evidence, request, self)
        });
        summaries.collect()
    }

    fn draw(&self, factors: &[Factor], index: usize) -> Weights {
        let mut generator = random::stream(self.seed, index);
        let mut weights = Vec::with_capacity(factors.len());
        for factor in factors {
            let mut counts = vec![0_u32; factor.levels()];
            let mut start = 0;
            for &size in &factor.strata {
                for _ in 0..size {
                    counts[start + random::below(&mut generator, size)] += 1;
                }
                start += size;
            }
            weights.push(counts.into_iter().map(f64::from).collect());
        }
        weights
    }

    /// One block per batch of draws.
    fn resample(
        &self,
        factors: &[Factor],
        block: &(dyn Fn(&[Weights]) -> Vec<f64> + Sync),
    ) -> Vec<Vec<f64>> {
        let progress = Progress::start("resampling", self.resamples);
        let blocks = (0..self.resamples)
            .into_par_iter()
            .step_by(BATCH)
            .map(|start| {
                let indices = start..self.resamples.min(start + BATCH);
                progress.advance(indices.len());
                block(
                    &indices
                        .map(|index| self.draw(factors, index))
                        .collect::<Vec<_>>(),
                )
            });
        blocks.collect()
    }

    /// Each request's standard error inside each draw, by its place in the turn.
    fn errors_within_draws(
        &self,
        factors: &[Factor],
        turn: &[&Pending<'_>],
        evaluate: &Evaluate<'_>,
    ) -> Replicates {
        let blocks = self.resample(factors, &|batch| {
            let errors: Vec<Vec<f64>> = batch
                .iter()
                .map(|draw| errors_within(draw, factors, turn, evaluate))
                .collect();
            (0..turn.len())
                .flat_map(|place| errors.iter().map(move |errors| errors[place]))
                .collect()
        });
        Replicates::new(&(0..turn.len()).collect::<Vec<_>>(), blocks)
    }
}

/// Each request's standard error inside one draw, by a jackknife that drops one copy of a unit at a time.
fn errors_within(
    draw: &Weights,
    factors: &[Factor],
    turn: &[&Pending<'_>],
    evaluate: &Evaluate<'_>,
) -> Vec<f64> {
    let wanted = quantities(turn.iter().map(|pending| pending.member));
    let mut variances = vec![0.0; turn.len()];
    for (factor, counts) in draw.iter().enumerate() {
        let present: Vec<usize> = (0..counts.len())
            .filter(|&level| counts[level] > 0.0)
            .collect();
        let mut row_of = vec![0; counts.len()];
        for (row, &level) in present.iter().enumerate() {
            row_of[level] = row;
        }
        let mut blocks = Vec::new();
        for levels in present.chunks(BATCH) {
            let batch: Vec<Weights> = levels
                .iter()
                .map(|&level| less_one(draw, factor, level))
                .collect();
            blocks.push(evaluate(&batch, &wanted));
        }
        let reduced = Replicates::new(&wanted, blocks);
        for (variance, pending) in variances.iter_mut().zip(turn) {
            if !pending.varying.contains(&factor) {
                continue;
            }
            let values = reduced.combined(&pending.member.terms);
            let mut sample = Vec::new();
            for level in pending.member.request.levels(factors, factor) {
                sample.extend(std::iter::repeat_n(
                    values[row_of[level]],
                    counts[level] as usize,
                ));
            }
            *variance += jackknife::variance(&sample).value;
        }
    }
    variances.into_iter().map(f64::sqrt).collect()
}
