//! Every pair of targets compared over the raters that they share, and the ranks that follow.

use ndarray::{Array2, Axis, Zip, s};
use rayon::prelude::*;

use super::{Draw, Panel, Scheme};
use crate::analysis::context::Context;
use crate::stats::describe::{mean, rank_from_top};
use crate::stats::jackknife::Clusters;
use crate::stats::ranks::{rank_interval, unanimous_t};
use crate::stats::{Inference, Scale, Status, TOLERANCE, Variance, Weights, ones};

const FEWEST_SHARED: f64 = 3.0;

/// In each matrix, row a and column b is about a's score minus b's.
pub struct Pairs {
    shared: Array2<f64>,
    difference: Array2<f64>,
    /// The variance of that mean difference from the sample of raters, unless they are held fixed.
    from_raters: Option<Array2<f64>>,
    /// In the place of `from_raters`, where labs are the sample.
    from_labs: Option<Jackknife>,
    /// By default the labs' unequal sizes are allowed for.
    from_sized_labs: Option<Array2<Clusters>>,
    from_items: Option<Jackknife>,
    level: f64,
}

/// `left` transposed, times `right`. The split into blocks is fixed, so the number of threads cannot matter.
fn cross(left: &Array2<f64>, right: &Array2<f64>) -> Array2<f64> {
    const BLOCK: usize = 128;
    let starts: Vec<usize> = (0..left.ncols()).step_by(BLOCK).collect();
    let blocks: Vec<Array2<f64>> = starts
        .par_iter()
        .map(|&start| {
            left.slice(s![.., start..left.ncols().min(start + BLOCK)])
                .t()
                .dot(right)
        })
        .collect();
    ndarray::concatenate(
        Axis(0),
        &blocks.iter().map(Array2::view).collect::<Vec<_>>(),
    )
    .expect("the blocks have the same columns")
}

/// Scores with a row per rater, and 1 where there is one. Taking off a constant keeps the squares small.
struct Grid {
    scores: Array2<f64>,
    present: Array2<f64>,
    gaps: Vec<(usize, usize)>,
}

impl Grid {
    fn new(panel: &Panel, draw: &Draw<'_>) -> Self {
        let centre = mean(panel.cells.iter().map(|cell| cell.score));
        let (mut scores, mut present) = (
            Array2::zeros((panel.size(), panel.size())),
            Array2::zeros((panel.size(), panel.size())),
        );
        for (index, cell) in panel
            .cells
            .iter()
            .enumerate()
            .filter(|(index, cell)| draw.own_weight(*index) * draw.rater[cell.rater] > 0.0)
        {
            scores[[cell.rater, cell.target]] = draw.score(index, cell) - centre;
            present[[cell.rater, cell.target]] = 1.0;
        }
        let gaps = present
            .indexed_iter()
            .filter(|(_, present)| **present == 0.0)
            .map(|(place, _)| place)
            .collect();
        Self {
            scores,
            present,
            gaps,
        }
    }

    /// Row a and column b: the sum of column b of `values` over the raters of a.
    fn over_raters_of(&self, values: &Array2<f64>) -> Array2<f64> {
        if self.gaps.len() * 16 > self.present.len() {
            return cross(&self.present, values);
        }
        // On a nearly complete grid it is quicker to take the gaps off the totals.
        let mut sums = Array2::zeros(values.raw_dim()) + values.sum_axis(Axis(0));
        for &(rater, target) in &self.gaps {
            sums.row_mut(target).scaled_add(-1.0, &values.row(rater));
        }
        sums
    }

    /// The number of shared raters, and the mean difference over them.
    fn differences(&self) -> (Array2<f64>, Array2<f64>) {
        let (shared, sums) = (
            self.over_raters_of(&self.present),
            self.over_raters_of(&self.scores),
        );
        let difference = (&sums.t() - &sums) / &shared;
        (shared, difference)
    }

    /// The variance of each mean difference, from the sample of shared raters.
    fn variances(&self, shared: &Array2<f64>, difference: &Array2<f64>) -> Array2<f64> {
        let squares = self.over_raters_of(&(&self.scores * &self.scores));
        let mut variances = cross(&self.scores, &self.scores);
        Zip::from(&mut variances)
            .and(&squares)
            .and(&squares.t())
            .and(shared)
            .and(difference)
            .for_each(|product, &b, &a, &count, &mean| {
                let spread = a + b - 2.0 * *product - count * mean * mean;
                *product = if spread > 1e-11 * (a + b) {
                    spread / (count * (count - 1.0))
                } else {
                    0.0
                };
            });
        variances
    }
}

/// What the sample of one kind of unit adds to each pair's variance, by a jackknife.
struct Jackknife {
    variances: Array2<f64>,
    /// How many units each pair rests on.
    counts: Array2<f64>,
}

impl Jackknife {
    /// A pair rests on the items that either model has. The items are the scheme's last factor.
    fn over_items(scheme: &Scheme<'_>, difference: &Array2<f64>) -> Self {
        let panel = scheme.panel;
        let mut rated = Array2::<f64>::zeros((panel.items.len(), panel.size()));
        for tally in panel
            .tallies
            .iter()
            .filter(|tally| tally.rater != tally.target)
        {
            rated[[tally.item as usize, tally.target as usize]] = 1.0;
        }
        let per_model = rated.sum_axis(Axis(0));
        let counts = -cross(&rated, &rated) + &per_model + per_model.view().insert_axis(Axis(1));
        Self::new(scheme, scheme.factors.len() - 1, difference, counts)
    }

    /// A pair rests on the labs of the raters that it shares. The labs are the scheme's first factor.
    fn over_labs(scheme: &Scheme<'_>, shared: &Array2<f64>, difference: &Array2<f64>) -> Self {
        let mut counts = Array2::<f64>::zeros(shared.raw_dim());
        for lab in 0..scheme.factors[0].levels() {
            let batch = Self::without_each(scheme, 0, &[lab]);
            let left = Grid::new(scheme.panel, &scheme.draws(&batch)[0])
                .differences()
                .0;
            counts += &(shared - left).mapv(|lost| f64::from(lost > 0.5));
        }
        Self::new(scheme, 0, difference, counts)
    }

    fn new(
        scheme: &Scheme<'_>,
        factor: usize,
        difference: &Array2<f64>,
        counts: Array2<f64>,
    ) -> Self {
        let levels: Vec<usize> = (0..scheme.factors[factor].levels()).collect();
        let batches = levels.par_chunks(levels.len().div_ceil(16).min(64));
        let parts: Vec<[Array2<f64>; 2]> = batches
            .map(|levels| {
                Self::changes(
                    scheme,
                    difference,
                    &Self::without_each(scheme, factor, levels),
                )
            })
            .collect();
        let totals = parts.into_iter().reduce(|[a, b], [c, d]| [a + c, b + d]);
        let [sums, squares] = totals.expect("a factor has levels");
        Self {
            variances: (squares - &sums * &sums / &counts) * (&counts - 1.0) / &counts,
            counts,
        }
    }

    fn without_each(scheme: &Scheme<'_>, factor: usize, levels: &[usize]) -> Vec<Weights> {
        let mut batch = vec![ones(&scheme.factors); levels.len()];
        for (weights, &level) in batch.iter_mut().zip(levels) {
            weights[factor][level] = 0.0;
        }
        batch
    }

    /// The sums, and the sums of squares, of what each set of weights does to the differences.
    fn changes(
        scheme: &Scheme<'_>,
        difference: &Array2<f64>,
        batch: &[Weights],
    ) -> [Array2<f64>; 2] {
        let [mut sums, mut squares] = [(); 2].map(|()| Array2::<f64>::zeros(difference.raw_dim()));
        for draw in scheme.draws(batch) {
            let change = Grid::new(scheme.panel, &draw).differences().1 - difference;
            squares += &(&change * &change);
            sums += &change;
        }
        [sums, squares]
    }

    fn of(&self, a: usize, b: usize) -> Variance {
        Variance {
            value: self.variances[[a, b]],
            freedom: self.counts[[a, b]] - 1.0,
        }
    }
}

fn sized_labs(
    scheme: &Scheme<'_>,
    shared: &Array2<f64>,
    difference: &Array2<f64>,
) -> Array2<Clusters> {
    let mut clusters = Array2::<Clusters>::default(shared.raw_dim());
    for lab in 0..scheme.factors[0].levels() {
        let batch = Jackknife::without_each(scheme, 0, &[lab]);
        let (left, without) = Grid::new(scheme.panel, &scheme.draws(&batch)[0]).differences();
        for (pair, clusters) in clusters.indexed_iter_mut() {
            clusters.add(
                without[pair] - difference[pair],
                1.0 - left[pair] / shared[pair],
            );
        }
    }
    clusters
}

impl Pairs {
    pub fn new(scheme: &Scheme<'_>, context: &Context<'_>) -> Self {
        let grid = Grid::new(scheme.panel, &Draw::whole(scheme.panel));
        let (shared, difference) = grid.differences();
        let samples_raters = !scheme.holds_raters_fixed();
        let from_raters = samples_raters.then(|| grid.variances(&shared, &difference));
        let from_labs = scheme
            .resamples_labs()
            .then(|| Jackknife::over_labs(scheme, &shared, &difference));
        let from_sized_labs = (scheme.resamples_labs() && scheme.is_default)
            .then(|| sized_labs(scheme, &shared, &difference));
        let from_items = scheme
            .resamples_items()
            .then(|| Jackknife::over_items(scheme, &difference));
        Self {
            shared,
            difference,
            from_raters,
            from_labs,
            from_sized_labs,
            from_items,
            level: context.level,
        }
    }

    pub fn shared(&self, a: usize, b: usize) -> usize {
        self.shared[[a, b]].round() as usize
    }

    fn unit(&self) -> &'static str {
        match (&self.from_raters, &self.from_items) {
            (_, Some(_)) if self.from_labs.is_some() => "labs+items",
            _ if self.from_labs.is_some() => "labs",
            (Some(_), Some(_)) => "raters+items",
            (Some(_), None) => "raters",
            (None, _) => "items",
        }
    }

    /// NaN where the pair has too few shared raters.
    fn variance(&self, a: usize, b: usize) -> Variance {
        let shared = self.shared[[a, b]];
        let from_raters = self.from_raters.as_ref().map(|variances| Variance {
            value: if shared > FEWEST_SHARED - 0.5 {
                variances[[a, b]]
            } else {
                f64::NAN
            },
            freedom: shared - 1.0,
        });
        let sized = self
            .from_sized_labs
            .as_ref()
            .map(|labs| labs[[a, b]].variance());
        let from_labs = sized.or(self.from_labs.as_ref().map(|labs| labs.of(a, b)));
        let from_raters = from_labs
            .filter(|_| shared > FEWEST_SHARED - 0.5)
            .or(from_raters);
        let from_items = self.from_items.as_ref().map(|items| items.of(a, b));
        match (from_raters, from_items) {
            (Some(labs), Some(items)) if sized.is_some() => Variance::cautious_sum(&[labs, items]),
            (Some(raters), Some(items)) => Variance::sum(&[raters, items]),
            (raters, items) => raters.or(items).unwrap_or(Variance {
                value: f64::NAN,
                freedom: f64::NAN,
            }),
        }
    }

    /// The paired t interval and unadjusted p-value of a's score minus b's.
    pub fn compare(&self, a: usize, b: usize) -> Inference {
        let difference = if self.shared(a, b) == 0 {
            f64::NAN
        } else {
            self.difference[[a, b]]
        };
        Inference::student(
            difference,
            self.variance(a, b),
            Scale::Linear,
            self.level,
            Some(0.0),
        )
        .or_unanimous(self.units(a, b), Some(0.0))
        .over(self.unit())
    }

    /// The size of the smaller sample behind a pair's difference.
    fn units(&self, a: usize, b: usize) -> usize {
        let labs = self
            .from_labs
            .as_ref()
            .map(|labs| labs.counts[[a, b]].round() as usize);
        let raters = labs.or(self.from_raters.as_ref().map(|_| self.shared(a, b)));
        let items = self
            .from_items
            .as_ref()
            .map(|items| items.counts[[a, b]].round() as usize);
        raters.into_iter().chain(items).min().unwrap_or(0)
    }

    /// The t of a pair's difference and its degrees of freedom. A unanimous pair gets the t of its sign test.
    fn t_test(&self, a: usize, b: usize) -> (f64, f64) {
        let (difference, variance) = (self.difference[[a, b]], self.variance(a, b));
        if variance.value > 1e-22 {
            return (difference / variance.value.sqrt(), variance.freedom);
        }
        if variance.value.is_nan() || difference.abs() < TOLERANCE {
            return (f64::NAN, variance.freedom);
        }
        let units = self.units(a, b);
        let freedom = units as f64 - 1.0;
        (difference.signum() * unanimous_t(units, freedom), freedom)
    }

    /// The rank of `model` among `field`, from 1 + those clearly better to all − those clearly worse.
    pub fn rank(&self, model: usize, field: &[usize], scores: &[f64]) -> Inference {
        let rank = rank_from_top(scores[model], field.iter().map(|&other| scores[other]));
        if self.from_raters.is_some() && self.shared[[model, model]] < FEWEST_SHARED - 0.5
            || field.len() < 2
        {
            return Inference::without_interval(rank, Status::TooFew);
        }
        let others: Vec<(f64, f64)> = field
            .iter()
            .filter(|&&other| other != model)
            .map(|&other| self.t_test(model, other))
            .collect();
        Inference::with_interval(rank, rank_interval(rank, &others, self.level), "t")
            .over(self.unit())
    }
}
