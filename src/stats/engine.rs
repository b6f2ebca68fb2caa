//! The resampling engine.
//!
//! A statistic is a function of weights on the resampled units. The estimate is all ones, a bootstrap draw is
//! multinomial counts, and a jackknife step is ones with a zero.

use rayon::prelude::*;

use super::bootstrap::{self, Evidence};
use super::{Inference, Scale, Status, Variance, jackknife, random};
use crate::base::progress::Progress;

/// For each factor, a whole-number weight on each of its levels.
pub type Weights = Vec<Vec<f64>>;

/// Gives, for each set of weights in a batch, one value per request. Batches let linear statistics share a product.
pub type Statistics<'a> = dyn Fn(&[Weights]) -> Vec<Vec<f64>> + Sync + 'a;

/// Statistics from a function of one set of weights.
pub fn each_draw(
    statistics: impl Fn(&Weights) -> Vec<f64> + Sync,
) -> impl Fn(&[Weights]) -> Vec<Vec<f64>> + Sync {
    move |batch| batch.iter().map(&statistics).collect()
}

const BATCH: usize = 32;
/// More draws than this (512 MB) are not held at once: the statistics take turns.
const MOST_HELD: usize = 1 << 26;

/// One kind of unit, resampled independently of the others.
#[derive(Debug, Clone)]
pub struct Factor {
    pub name: &'static str,
    /// Sizes of consecutive runs of levels. A draw keeps the size of each run.
    pub strata: Vec<usize>,
}

impl Factor {
    pub fn new(name: &'static str, levels: usize) -> Self {
        Self {
            name,
            strata: vec![levels],
        }
    }

    pub fn levels(&self) -> usize {
        self.strata.iter().sum()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Percentiles widened to what Student's t would give (Hesterberg, 2015).
    Expanded,
    Percentile,
    Basic,
    Bca,
    BootstrapT,
    /// Student's t with the jackknife's variance.
    T,
    /// No interval: the caller found too few units.
    Withheld,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Method::Expanded => "expanded",
            Method::Percentile => "percentile",
            Method::Basic => "basic",
            Method::Bca => "bca",
            Method::BootstrapT => "bootstrap-t",
            Method::T => "t",
            Method::Withheld => "",
        }
    }

    fn draws(self) -> bool {
        !matches!(self, Method::T | Method::Withheld)
    }

    fn leaves_out(self) -> bool {
        matches!(self, Method::Bca | Method::BootstrapT | Method::T)
    }
}

/// The levels of a factor on which a statistic depends.
#[derive(Debug, Clone)]
pub enum Support {
    All,
    Only(Vec<u32>),
}

/// How to treat one of the values that the statistics give.
#[derive(Debug, Clone)]
pub struct Request {
    pub method: Method,
    /// One per factor; factors past the end are taken whole.
    pub support: Vec<Support>,
    /// The value to test against, if there is a natural one.
    pub null: Option<f64>,
    pub scale: Scale,
    /// Caps the number of units that the interval may claim to rest on.
    pub most_units: usize,
    /// A variance that the jackknife counts twice, and that is taken off once.
    pub counted_twice: f64,
}

impl Request {
    pub fn new(method: Method) -> Self {
        Self {
            method,
            support: Vec::new(),
            null: None,
            scale: Scale::Linear,
            most_units: usize::MAX,
            counted_twice: 0.0,
        }
    }

    pub fn against(mut self, null: f64) -> Self {
        self.null = Some(null).filter(|null| null.is_finite());
        self
    }

    pub fn on(mut self, scale: Scale) -> Self {
        self.scale = scale;
        self
    }

    pub fn size(&self, factors: &[Factor], factor: usize) -> usize {
        match self.support.get(factor) {
            Some(Support::Only(levels)) => levels.len(),
            _ => factors[factor].levels(),
        }
    }

    fn levels(&self, factors: &[Factor], factor: usize) -> Vec<usize> {
        match self.support.get(factor) {
            Some(Support::Only(levels)) => levels.iter().map(|&level| level as usize).collect(),
            _ => (0..factors[factor].levels()).collect(),
        }
    }

    /// A factor with one level cannot be resampled.
    fn varying(&self, factors: &[Factor]) -> Vec<usize> {
        (0..factors.len())
            .filter(|&factor| self.size(factors, factor) > 1)
            .collect()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Engine {
    pub resamples: usize,
    pub level: f64,
    pub seed: u64,
    pub keep_draws: bool,
}

pub fn ones(factors: &[Factor]) -> Weights {
    factors
        .iter()
        .map(|factor| vec![1.0; factor.levels()])
        .collect()
}

impl Engine {
    pub fn infer(
        &self,
        factors: &[Factor],
        requests: &[Request],
        statistics: &Statistics<'_>,
    ) -> Vec<Inference> {
        let estimates = statistics(&[ones(factors)]).swap_remove(0);
        let is_live = |index: usize| {
            estimates[index].is_finite() && !requests[index].varying(factors).is_empty()
        };
        let left_out: Vec<Vec<Vec<f64>>> =
            if (0..requests.len()).any(|i| is_live(i) && requests[i].method.leaves_out()) {
                (0..factors.len())
                    .map(|factor| self.leave_out(factors, factor, statistics))
                    .collect()
            } else {
                Vec::new()
            };
        let samples = |index: usize| -> Vec<Vec<f64>> {
            let sample = |factor: usize| {
                requests[index]
                    .levels(factors, factor)
                    .into_iter()
                    .map(|level| left_out[factor][level][index])
                    .collect()
            };
            if requests[index].method.leaves_out() {
                requests[index]
                    .varying(factors)
                    .into_iter()
                    .map(sample)
                    .collect()
            } else {
                Vec::new()
            }
        };

        let without_draws = |index: usize| match requests[index].method {
            Method::T if is_live(index) => {
                self.student(estimates[index], &requests[index], &samples(index))
            }
            _ => Inference::without_interval(estimates[index], Status::TooFew),
        };
        let mut inferences: Vec<Inference> = (0..requests.len()).map(without_draws).collect();

        let drawn: Vec<usize> = (0..requests.len())
            .filter(|&index| is_live(index) && requests[index].method.draws())
            .collect();
        for turn in drawn.chunks((MOST_HELD / self.resamples).max(1)) {
            let studentized = turn
                .iter()
                .any(|&index| requests[index].method == Method::BootstrapT);
            let width = turn.len() * if studentized { 2 } else { 1 };
            let blocks = self.resample(factors, width, &|batch| {
                let values = statistics(batch);
                let row = |(weights, values): (&Weights, Vec<f64>)| {
                    let mut row: Vec<f64> = turn.iter().map(|&index| values[index]).collect();
                    if studentized {
                        row.extend(errors_within_draw(
                            factors, requests, turn, weights, statistics,
                        ));
                    }
                    row
                };
                if turn.len() == requests.len() && !studentized {
                    values
                } else {
                    batch.iter().zip(values).map(row).collect()
                }
            });
            let column = |column: usize| -> Vec<f64> {
                let mut draws = Vec::with_capacity(self.resamples);
                for block in &blocks {
                    let height = block.len() / width;
                    draws.extend_from_slice(&block[column * height..][..height]);
                }
                draws
            };
            let summarize = |(position, &index): (usize, &usize)| {
                let request = &requests[index];
                let sizes = request
                    .varying(factors)
                    .into_iter()
                    .map(|factor| request.size(factors, factor));
                let evidence = Evidence {
                    estimate: estimates[index],
                    draws: column(position),
                    errors: if studentized {
                        column(turn.len() + position)
                    } else {
                        Vec::new()
                    },
                    left_out: samples(index),
                    units: sizes.fold(request.most_units, usize::min),
                };
                bootstrap::summarize(evidence, request, self)
            };
            let summaries: Vec<Inference> = turn.par_iter().enumerate().map(summarize).collect();
            turn.iter()
                .zip(summaries)
                .for_each(|(&index, summary)| inferences[index] = summary);
        }

        let label = |(inference, request): (Inference, &Request)| {
            inference.over(
                &request
                    .varying(factors)
                    .iter()
                    .map(|&factor| factors[factor].name)
                    .collect::<Vec<_>>()
                    .join("+"),
            )
        };
        inferences.into_iter().zip(requests).map(label).collect()
    }

    fn student(&self, estimate: f64, request: &Request, samples: &[Vec<f64>]) -> Inference {
        let on = |scale: Scale| {
            let part = |sample: &Vec<f64>| {
                let part = jackknife::variance(
                    &sample
                        .iter()
                        .map(|&value| scale.forward(value))
                        .collect::<Vec<_>>(),
                );
                Variance {
                    freedom: part.freedom.min(request.most_units as f64 - 1.0),
                    ..part
                }
            };
            let mut total = Variance::sum(&samples.iter().map(part).collect::<Vec<_>>());
            let is_dyadic = request.counted_twice > 0.0 && total.value.is_finite();
            if is_dyadic {
                total.value = (total.value - request.counted_twice).max(request.counted_twice);
            }
            let inference = Inference::student(estimate, total, scale, self.level, request.null);
            if is_dyadic && inference.interval.is_some() {
                Inference {
                    method: "t-dyadic",
                    ..inference
                }
            } else {
                inference
            }
        };
        // A correlation of exactly 1, or a variance of 0, has no place on the curved scales.
        Some(on(request.scale))
            .filter(|inference| inference.interval.is_some())
            .unwrap_or_else(|| on(Scale::Linear))
    }

    /// The statistics without each level of one factor in turn.
    pub fn leave_out(
        &self,
        factors: &[Factor],
        factor: usize,
        statistics: &Statistics<'_>,
    ) -> Vec<Vec<f64>> {
        let levels: Vec<usize> = (0..factors[factor].levels()).collect();
        let progress = Progress::start("leaving out", levels.len());
        let batch = |levels: &[usize]| {
            let without = |&level: &usize| {
                let mut weights = ones(factors);
                weights[factor][level] = 0.0;
                weights
            };
            let values = statistics(&levels.iter().map(without).collect::<Vec<_>>());
            progress.advance(levels.len());
            values
        };
        levels
            .par_chunks(levels.len().div_ceil(16).clamp(1, BATCH))
            .flat_map_iter(batch)
            .collect()
    }

    pub fn draw(&self, factors: &[Factor], index: usize) -> Weights {
        let mut generator = random::stream(self.seed, index);
        let counts = |factor: &Factor| {
            let mut counts = vec![0_u32; factor.levels()];
            let mut start = 0;
            for &size in &factor.strata {
                (0..size).for_each(|_| counts[start + random::below(&mut generator, size)] += 1);
                start += size;
            }
            counts.into_iter().map(f64::from).collect()
        };
        factors.iter().map(counts).collect()
    }

    /// One block per batch of draws, each holding its `width` values column by column.
    fn resample(
        &self,
        factors: &[Factor],
        width: usize,
        statistics: &Statistics<'_>,
    ) -> Vec<Vec<f64>> {
        let progress = Progress::start("resampling", self.resamples);
        let block = |start: usize| {
            let batch: Vec<Weights> = (start..self.resamples.min(start + BATCH))
                .map(|index| self.draw(factors, index))
                .collect();
            let rows = statistics(&batch);
            let mut block = Vec::with_capacity(width * rows.len());
            (0..width).for_each(|column| block.extend(rows.iter().map(|row| row[column])));
            progress.advance(batch.len());
            block
        };
        (0..self.resamples)
            .into_par_iter()
            .step_by(BATCH)
            .map(block)
            .collect()
    }
}

/// Each statistic's standard error inside one draw, by a jackknife that drops one copy of a unit at a time.
fn errors_within_draw(
    factors: &[Factor],
    requests: &[Request],
    wanted: &[usize],
    weights: &Weights,
    statistics: &Statistics<'_>,
) -> Vec<f64> {
    let mut variances = vec![0.0; wanted.len()];
    for (factor, counts) in weights.iter().enumerate() {
        let present: Vec<usize> = (0..counts.len())
            .filter(|&level| counts[level] > 0.0)
            .collect();
        let reduced = |&level: &usize| {
            let mut weights = weights.clone();
            weights[factor][level] -= 1.0;
            weights
        };
        let values: Vec<Vec<f64>> = present
            .chunks(BATCH)
            .flat_map(|levels| statistics(&levels.iter().map(reduced).collect::<Vec<_>>()))
            .collect();
        let mut row_of = vec![0; counts.len()];
        present
            .iter()
            .enumerate()
            .for_each(|(row, &level)| row_of[level] = row);
        for (variance, &index) in variances.iter_mut().zip(wanted) {
            let copies = |level: usize| {
                (0..counts[level] as usize)
                    .map(|_| values[row_of[level]][index])
                    .collect::<Vec<_>>()
            };
            if requests[index].size(factors, factor) > 1 {
                let sample: Vec<f64> = requests[index]
                    .levels(factors, factor)
                    .into_iter()
                    .flat_map(copies)
                    .collect();
                *variance += jackknife::variance(&sample).value;
            }
        }
    }
    variances.into_iter().map(f64::sqrt).collect()
}
