//! Which units of a panel are resampled, and what a draw does to its cells.

use super::labs::{Averaged, Likeness};
use super::requests::FEWEST_RATERS;
use super::units::{Dimension, Role, groups, items, labs, models_as, spread};
use super::{Draw, Panel, Tally};
use crate::analysis::context::Context;
use crate::settings::{AverageOver, Resample};
use crate::stats::describe::mean;
use crate::stats::matrix::Matrix;
use crate::stats::{Engine, Factor, Fallback, Family, Inference, Method, Weights};

/// A jackknife of fits that would cost more than this many visits to a rating leaves out blocks of units instead.
const FITTING_BUDGET: usize = 200_000_000;
const BLOCKS: usize = 24;

/// Sums and counts, with a row per item and a column per cell and axis. The diagonal's cells come last.
struct ItemTotals {
    sums: Matrix,
    counts: Matrix,
    axes_per_cell: Vec<usize>,
}

pub struct Scheme<'a> {
    pub panel: &'a Panel,
    pub factors: Vec<Factor>,
    pub(super) dimensions: Vec<Dimension>,
    by_item: Option<ItemTotals>,
    pools_rows: bool,
    has_blocks: bool,
    pub(super) asked: Option<Method>,
    /// Neither `--ci` nor `--resample` was given.
    pub is_default: bool,
    /// The models that rate.
    pub raters: Vec<usize>,
    engine: Engine,
}

impl ItemTotals {
    fn new(panel: &Panel) -> Self {
        let cells = || panel.cells.iter().chain(&panel.diagonal);
        let parts: Vec<&[Tally]> = cells().flat_map(|cell| panel.parts(cell)).collect();
        let (sums, counts) = rayon::join(
            || Self::matrix(panel, &parts, |tally| tally.sum),
            || Self::matrix(panel, &parts, |tally| tally.count),
        );
        Self {
            sums,
            counts,
            axes_per_cell: cells().map(|cell| panel.parts(cell).count()).collect(),
        }
    }

    fn matrix(panel: &Panel, parts: &[&[Tally]], value: fn(&Tally) -> f64) -> Matrix {
        let columns = parts.iter().enumerate();
        let entries = columns.flat_map(|(column, part)| {
            part.iter()
                .map(move |tally| (tally.item as usize, column, value(tally)))
        });
        Matrix::new(panel.items.len(), parts.len(), entries)
    }
}

impl<'a> Scheme<'a> {
    pub fn new(panel: &'a Panel, context: &Context<'_>) -> Self {
        Self::of_unit(panel, context, context.settings.resample, usize::MAX)
    }

    /// For statistics that fit `observations` again on every draw.
    pub fn for_fitting(panel: &'a Panel, context: &Context<'_>, observations: usize) -> Self {
        // Each model's several effects are kept from every fit, which counts where it has few ratings.
        let visits = observations.max(20 * panel.size());
        let is_affordable =
            visits.saturating_mul(panel.size() + panel.items.len()) <= FITTING_BUDGET;
        Self::of_unit(
            panel,
            context,
            context.settings.resample,
            if is_affordable { usize::MAX } else { BLOCKS },
        )
    }

    /// For a claim about these raters only.
    pub fn over_items(panel: &'a Panel, context: &Context<'_>) -> Self {
        Self {
            is_default: false,
            ..Self::of_unit(panel, context, Resample::Items, usize::MAX)
        }
    }

    /// For scores, which a lab's leniency and tastes move: by default, over labs if those rate alike.
    pub fn allowing_for_labs(self, context: &Context<'_>) -> Self {
        self.over_labs_if_alike(Averaged::ByModel, context)
    }

    /// The same for a mean of scores over many models.
    pub fn allowing_for_lenient_labs(self, context: &Context<'_>) -> Self {
        self.over_labs_if_alike(Averaged::OverModels, context)
    }

    fn over_labs_if_alike(self, averaged: Averaged, context: &Context<'_>) -> Self {
        let is_open = self.is_default && self.resamples_models();
        if is_open
            && Likeness::find(self.panel, averaged, context)
                .is_some_and(|alike| alike.can_be_sampled())
        {
            self.over_labs(context)
        } else {
            self
        }
    }

    /// Labs in the place of models, and the items too.
    pub fn over_labs(self, context: &Context<'_>) -> Self {
        let mut units = vec![labs(self.panel, context)];
        let others = self.factors.into_iter().zip(self.dimensions);
        units.extend(others.filter(|(_, dimension)| matches!(dimension, Dimension::Items { .. })));
        let (factors, dimensions) = units.into_iter().unzip();
        Self {
            factors,
            dimensions,
            ..self
        }
    }

    fn of_unit(panel: &'a Panel, context: &Context<'_>, unit: Resample, most: usize) -> Self {
        let (given, received) = panel.given_and_received();
        let models = |role: Role| models_as(role, panel, &given, &received, most);
        let is_round_robin = (0..panel.size()).any(|model| given[model] > 0 && received[model] > 0);
        let raters = panel.raters();
        let (mut units, samples_models) = match unit {
            Resample::Auto if panel.group_count() > 1 => (vec![groups(panel)], false),
            // One or two judges are no sample of judges.
            Resample::Auto if raters.len() < FEWEST_RATERS && panel.has_items() => {
                (Vec::new(), false)
            }
            Resample::Labs => (vec![labs(panel, context)], false),
            Resample::Cells => (
                vec![(Factor::new("cells", panel.cells.len()), Dimension::Cells)],
                false,
            ),
            Resample::Items => (Vec::new(), false),
            Resample::Raters => (vec![models(Role::Raters)], true),
            _ if is_round_robin => (vec![models(Role::Models)], true),
            _ => (vec![models(Role::Raters), models(Role::Targets)], true),
        };
        let samples_items = panel.has_items()
            && matches!(
                unit,
                Resample::Auto | Resample::Items | Resample::ModelsAndItems
            );
        if samples_items {
            units.push(items(panel, most));
        }
        let (factors, dimensions) = units.into_iter().unzip();
        Self {
            panel,
            factors,
            dimensions,
            by_item: samples_items.then(|| ItemTotals::new(panel)),
            pools_rows: context.settings.average_over == AverageOver::Ratings,
            has_blocks: (samples_models && panel.size() > most)
                || (samples_items && panel.items.len() > most),
            asked: context.settings.ci.method(),
            is_default: context.settings.has_default_intervals(),
            raters,
            engine: context.engine,
        }
    }

    pub fn with_method(self, method: Method) -> Self {
        Self {
            asked: Some(method),
            ..self
        }
    }

    /// Whether a draw leaves each cell's score and own weight as they are.
    pub fn keeps_cells(&self) -> bool {
        !self.resamples_items() && !self.resamples_cells()
    }

    pub fn resamples_items(&self) -> bool {
        self.by_item.is_some()
    }

    /// Whether raters are held fixed, so that the intervals concern these raters only.
    pub fn holds_raters_fixed(&self) -> bool {
        self.dimensions
            .iter()
            .all(|dimension| matches!(dimension, Dimension::Items { .. }))
    }

    /// Whether models or their labs are the sample.
    pub fn resamples_models(&self) -> bool {
        matches!(self.dimensions.first(), Some(Dimension::Models { .. }))
    }

    /// Whether a model is drawn as rater and as target at once.
    pub fn is_round_robin(&self) -> bool {
        matches!(
            self.dimensions.first(),
            Some(Dimension::Models {
                role: Role::Models | Role::Labs,
                ..
            })
        )
    }

    pub fn resamples_labs(&self) -> bool {
        let first = self.dimensions.first();
        matches!(
            first,
            Some(Dimension::Models {
                role: Role::Labs,
                ..
            })
        )
    }

    pub fn resamples_cells(&self) -> bool {
        self.dimensions
            .iter()
            .any(|dimension| matches!(dimension, Dimension::Cells))
    }

    pub fn draws<'b>(&'b self, batch: &'b [Weights]) -> Vec<Draw<'b>> {
        let mut draws: Vec<Draw<'b>> = batch.iter().map(|weights| self.weigh(weights)).collect();
        if let Some(totals) = &self.by_item {
            let weights: Vec<&[f64]> = draws
                .iter()
                .filter_map(|draw| draw.item.as_deref())
                .collect();
            let (sums, counts) = (
                totals.sums.weighted_sums(&weights),
                totals.counts.weighted_sums(&weights),
            );
            for ((draw, sums), counts) in draws.iter_mut().zip(sums).zip(counts) {
                self.redraw(draw, &totals.axes_per_cell, &sums, &counts);
            }
        }
        draws
    }

    /// Gives each cell, and each self score, its value on the items that were drawn.
    fn redraw(&self, draw: &mut Draw<'_>, axes_per_cell: &[usize], sums: &[f64], counts: &[f64]) {
        let (mut scores, mut start) = (Vec::with_capacity(axes_per_cell.len()), 0);
        for &axes in axes_per_cell {
            let parts = start..start + axes;
            scores.push(mean(parts.clone().map(|part| {
                if counts[part] > 0.5 {
                    sums[part] / counts[part]
                } else {
                    f64::NAN
                }
            })));
            if self.pools_rows {
                draw.pooled
                    .push((sums[parts.clone()].iter().sum(), counts[parts].iter().sum()));
            }
            start += axes;
        }
        for (cell, score) in self
            .panel
            .diagonal
            .iter()
            .zip(&scores[self.panel.cells.len()..])
        {
            let share = self.panel.own_from_diagonal[cell.rater];
            if share > 0.0 {
                draw.own.to_mut()[cell.rater] += share * (score - cell.score);
            }
        }
        draw.redrawn = Some(scores);
    }

    fn weigh<'b>(&'b self, weights: &'b Weights) -> Draw<'b> {
        let mut draw = Draw::whole(self.panel);
        for (dimension, weights) in self.dimensions.iter().zip(weights) {
            match dimension {
                Dimension::Models {
                    levels,
                    role: Role::Targets,
                } => draw.target = spread(levels, weights),
                Dimension::Models { levels, role } => {
                    draw.rater = spread(levels, weights);
                    if role.weighs_targets() {
                        draw.target.copy_from_slice(&draw.rater);
                    }
                }
                // A group drawn twice counts twice, not four times.
                Dimension::Groups { levels } => {
                    draw.target = spread(levels, weights);
                    draw.rater = draw.target.iter().map(|weight| weight.min(1.0)).collect();
                }
                Dimension::Items { levels } => {
                    draw.item = Some(
                        levels
                            .iter()
                            .map(|&level| weights[level as usize])
                            .collect(),
                    )
                }
                Dimension::Cells => draw.cell = Some(weights),
            }
        }
        draw
    }

    /// Answers a family whose fits are made a batch of draws at a time.
    pub fn infer_batches<Label, Fit>(
        &self,
        family: Family<'_, Label, Fit>,
        fits: impl Fn(&[Draw<'_>]) -> Vec<Fit> + Sync,
    ) -> Vec<(Label, Inference)> {
        let mut answers = family.infer(&self.engine, &self.factors, &|batch| {
            fits(&self.draws(batch))
        });
        for (_, inference) in &mut answers {
            if self.has_blocks && inference.interval.is_some() {
                inference.fallbacks.push(Fallback::Blocks);
            }
        }
        answers
    }

    /// Answers a family whose fits are made one draw at a time.
    pub fn infer<Label, Fit>(
        &self,
        family: Family<'_, Label, Fit>,
        fit: impl Fn(&Draw<'_>) -> Fit + Sync,
    ) -> Vec<(Label, Inference)> {
        self.infer_batches(family, |draws| draws.iter().map(&fit).collect())
    }
}
