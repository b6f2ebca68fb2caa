//! Which units of a panel are resampled, and what a draw does to its cells.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Cell, Panel};
use crate::analysis::context::Context;
use crate::settings::{AverageOver, Resample};
use crate::stats::describe::mean;
use crate::stats::matrix::Matrix;
use crate::stats::{Engine, Factor, Inference, Method, Request, Support, Weights};

/// Below these counts a bootstrap covers badly, and `auto` uses Student's t.
const MODELS_TO_BOOTSTRAP: usize = 9;
const RATERS_TO_BOOTSTRAP: usize = 8;
const ITEMS_TO_BOOTSTRAP: usize = 4;
const FEWEST_RATERS: usize = 3;
/// A jackknife of fits that would cost more than this many visits to a rating leaves out blocks of units instead.
const FITTING_BUDGET: usize = 200_000_000;
const BLOCKS: usize = 24;

/// How one factor's weights reach the cells.
enum Dimension {
    /// The level of each model, and whether it weighs the model as rater, as target or as both.
    Models {
        levels: Vec<Option<u32>>,
        raters: bool,
        targets: bool,
    },
    Groups {
        levels: Vec<Option<u32>>,
    },
    Items {
        levels: Vec<u32>,
    },
    Cells,
}

/// A panel under one set of weights.
pub struct Draw<'a> {
    pub rater: Vec<f64>,
    pub target: Vec<f64>,
    pub item: Option<Vec<f64>>,
    pub cell: Option<&'a [f64]>,
    /// Under item weights: each cell's score (NaN if none of its items was drawn), then each diagonal cell's.
    redrawn: Option<Vec<f64>>,
    /// Under item weights, for `--average-over ratings`: each cell's sum and number of rows.
    pub pooled: Vec<(f64, f64)>,
    pub own: Cow<'a, [f64]>,
}

impl<'a> Draw<'a> {
    /// The data as they are.
    pub fn whole(panel: &'a Panel) -> Self {
        let ones = vec![1.0; panel.size()];
        Self {
            rater: ones.clone(),
            target: ones,
            item: None,
            cell: None,
            redrawn: None,
            pooled: Vec::new(),
            own: Cow::Borrowed(&panel.own),
        }
    }

    pub fn score(&self, index: usize, cell: &Cell) -> f64 {
        self.redrawn
            .as_ref()
            .map_or(cell.score, |scores| scores[index])
    }

    /// The weight that the cell has apart from its rater's and its target's.
    pub fn own_weight(&self, index: usize) -> f64 {
        if self
            .redrawn
            .as_ref()
            .is_some_and(|scores| scores[index].is_nan())
        {
            0.0
        } else {
            self.cell.map_or(1.0, |cell| cell[index])
        }
    }

    pub fn weight(&self, index: usize, cell: &Cell) -> f64 {
        self.rater[cell.rater] * self.target[cell.target] * self.own_weight(index)
    }

    /// The weight of what a cell says apart from its score, which no draw of items can take away.
    pub fn pair_weight(&self, index: usize, cell: &Cell) -> f64 {
        self.rater[cell.rater]
            * self.target[cell.target]
            * self.cell.map_or(1.0, |weights| weights[index])
    }

    /// Every cell's score and weight.
    pub fn scores_and_weights(&self, panel: &Panel) -> (Vec<f64>, Vec<f64>) {
        panel
            .cells
            .iter()
            .enumerate()
            .map(|(index, cell)| (self.score(index, cell), self.weight(index, cell)))
            .unzip()
    }

    pub fn item_weight(&self, item: u32) -> f64 {
        self.item
            .as_ref()
            .map_or(1.0, |weights| weights[item as usize])
    }
}

/// What a statistic is about, which decides its number of units.
#[derive(Clone, Copy)]
pub enum Scope {
    Study,
    /// The cells that one model received, and nothing else.
    Column(usize),
    /// A fitted effect: it depends on every cell, but rests on this many raters or targets.
    Fitted(usize),
}

pub struct Scheme<'a> {
    pub panel: &'a Panel,
    pub factors: Vec<Factor>,
    dimensions: Vec<Dimension>,
    /// Sums and counts, with a row per item and a column per cell and axis.
    by_item: Option<[Matrix; 2]>,
    axes_per_cell: Vec<usize>,
    pools_rows: bool,
    asked: Option<Method>,
    raters: usize,
    engine: Engine,
}

/// Numbers the distinct labels in order. A model without a label has no level.
fn number<T: Ord + Clone>(labels: &[Option<T>]) -> (Vec<Option<u32>>, Vec<T>) {
    let mut levels: BTreeMap<T, u32> = labels
        .iter()
        .flatten()
        .map(|label| (label.clone(), 0))
        .collect();
    levels
        .values_mut()
        .zip(0..)
        .for_each(|(level, index)| *level = index);
    (
        labels
            .iter()
            .map(|label| label.as_ref().map(|label| levels[label]))
            .collect(),
        levels.into_keys().collect(),
    )
}

impl<'a> Scheme<'a> {
    pub fn new(panel: &'a Panel, context: &Context<'_>) -> Self {
        Self::with_most_levels(panel, context, usize::MAX)
    }

    /// For statistics that fit `observations` again on every draw.
    pub fn for_fitting(panel: &'a Panel, context: &Context<'_>, observations: usize) -> Self {
        let is_affordable =
            observations.saturating_mul(panel.size() + panel.items.len()) <= FITTING_BUDGET;
        Self::with_most_levels(
            panel,
            context,
            if is_affordable { usize::MAX } else { BLOCKS },
        )
    }

    fn with_most_levels(panel: &'a Panel, context: &Context<'_>, most: usize) -> Self {
        let (given, received) = panel.given_and_received();
        let everyone = 0..panel.size();
        let (mut factors, mut dimensions) = (Vec::new(), Vec::new());
        // Strata keep the size of each group, and the number of models that rate.
        let mut add_models = |name: &'static str, raters: bool, targets: bool| {
            let label = |model: usize| {
                ((raters && given[model] > 0) || (targets && received[model] > 0))
                    .then(|| (&panel.groups[model], given[model] == 0, model % most))
            };
            let (levels, labels) = number(&everyone.clone().map(label).collect::<Vec<_>>());
            factors.push(Factor {
                name,
                strata: labels
                    .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
                    .map(<[_]>::len)
                    .collect(),
            });
            dimensions.push(Dimension::Models {
                levels,
                raters,
                targets,
            });
        };
        let unit = context.settings.resample;
        let is_grouped = unit == Resample::Auto && panel.group_count() > 1;
        match unit {
            Resample::Auto if is_grouped => {
                let (levels, labels) = number(&panel.groups.iter().map(Some).collect::<Vec<_>>());
                factors.push(Factor::new("groups", labels.len()));
                dimensions.push(Dimension::Groups { levels });
            }
            Resample::Labs => {
                let lab = |model: &'a String| {
                    context
                        .labs
                        .get(model.as_str())
                        .map_or(Err(model), |lab| Ok(lab.to_owned()))
                };
                let (levels, labels) =
                    number(&panel.models.iter().map(lab).map(Some).collect::<Vec<_>>());
                factors.push(Factor::new("labs", labels.len()));
                dimensions.push(Dimension::Models {
                    levels,
                    raters: true,
                    targets: true,
                });
            }
            Resample::Cells => {
                factors.push(Factor::new("cells", panel.cells.len()));
                dimensions.push(Dimension::Cells);
            }
            Resample::Items => {}
            Resample::Raters => add_models("raters", true, false),
            _ if everyone
                .clone()
                .any(|model| given[model] > 0 && received[model] > 0) =>
            {
                add_models("models", true, true)
            }
            _ => {
                add_models("raters", true, false);
                add_models("targets", false, true);
            }
        }

        let cells = || panel.cells.iter().chain(&panel.diagonal);
        let (mut by_item, mut axes_per_cell) = (None, Vec::new());
        if panel.has_items()
            && matches!(
                unit,
                Resample::Auto | Resample::Items | Resample::ModelsAndItems
            )
        {
            factors.push(Factor::new("items", panel.items.len().min(most)));
            dimensions.push(Dimension::Items {
                levels: (0..panel.items.len())
                    .map(|item| (item % most) as u32)
                    .collect(),
            });
            let parts: Vec<&[super::Tally]> = cells().flat_map(|cell| panel.parts(cell)).collect();
            let entries = parts.iter().enumerate().flat_map(|(column, part)| {
                part.iter()
                    .map(move |tally| (tally.item as usize, column, tally))
            });
            let matrix = |value: fn(&super::Tally) -> f64| {
                Matrix::new(
                    panel.items.len(),
                    parts.len(),
                    entries
                        .clone()
                        .map(move |(row, column, tally)| (row, column, value(tally))),
                )
            };
            by_item = Some(
                rayon::join(
                    || matrix(|tally| tally.sum),
                    || matrix(|tally| f64::from(tally.count)),
                )
                .into(),
            );
            axes_per_cell = cells().map(|cell| panel.parts(cell).count()).collect();
        }
        Self {
            panel,
            factors,
            dimensions,
            by_item,
            axes_per_cell,
            pools_rows: context.settings.average_over == AverageOver::Ratings,
            asked: context.settings.ci.method(),
            raters: given.iter().filter(|&&count| count > 0).count(),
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
        !self
            .dimensions
            .iter()
            .any(|dimension| matches!(dimension, Dimension::Items { .. } | Dimension::Cells))
    }

    pub fn resamples_items(&self) -> bool {
        self.by_item.is_some()
    }

    /// Whether a jackknife deletes each cell twice: once with its rater, and once with its target.
    pub fn counts_cells_twice(&self) -> bool {
        self.dimensions
            .iter()
            .any(|dimension| matches!(dimension, Dimension::Models { targets: true, .. }))
    }

    pub fn draws<'b>(&'b self, batch: &'b [Weights]) -> Vec<Draw<'b>> {
        let mut draws: Vec<Draw<'b>> = batch.iter().map(|weights| self.weigh(weights)).collect();
        let Some([sums, counts]) = &self.by_item else {
            return draws;
        };
        let item_weights: Vec<&[f64]> = draws
            .iter()
            .filter_map(|draw| draw.item.as_deref())
            .collect();
        let (sums, counts) = (
            sums.weighted_sums(&item_weights),
            counts.weighted_sums(&item_weights),
        );
        for ((draw, sums), counts) in draws.iter_mut().zip(sums).zip(counts) {
            let (mut scores, mut start) = (Vec::with_capacity(self.axes_per_cell.len()), 0);
            for &axes in &self.axes_per_cell {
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
        draws
    }

    fn weigh<'b>(&'b self, weights: &'b Weights) -> Draw<'b> {
        let mut draw = Draw::whole(self.panel);
        for (dimension, weights) in self.dimensions.iter().zip(weights) {
            let spread = |levels: &[Option<u32>]| -> Vec<f64> {
                levels
                    .iter()
                    .map(|level| level.map_or(1.0, |level| weights[level as usize]))
                    .collect()
            };
            match dimension {
                Dimension::Models {
                    levels,
                    raters: true,
                    targets,
                } => {
                    draw.rater = spread(levels);
                    if *targets {
                        draw.target.copy_from_slice(&draw.rater);
                    }
                }
                Dimension::Models { levels, .. } => draw.target = spread(levels),
                // A group drawn twice counts twice, not four times.
                Dimension::Groups { levels } => {
                    draw.target = spread(levels);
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

    /// The interval that `--ci` asks for, or that the design calls for.
    pub fn request(&self, scope: Scope) -> Request {
        let mut request = Request::new(Method::Withheld);
        let raters = match scope {
            Scope::Study => self.raters,
            Scope::Fitted(count) => count,
            Scope::Column(target) => {
                request.support = self
                    .dimensions
                    .iter()
                    .map(|dimension| self.support(dimension, target))
                    .collect();
                self.panel.column_range(target).len()
            }
        };
        let (mut is_possible, mut can_bootstrap) = (true, true);
        for (factor, dimension) in self.dimensions.iter().enumerate() {
            let size = request.size(&self.factors, factor);
            match (dimension, self.factors[factor].name) {
                (Dimension::Groups { .. }, _) | (_, "labs") => can_bootstrap = false,
                (Dimension::Items { .. }, _) => {
                    can_bootstrap &= size
                        >= if self.factors.len() > 1 {
                            ITEMS_TO_BOOTSTRAP
                        } else {
                            MODELS_TO_BOOTSTRAP
                        }
                }
                (_, "targets") => can_bootstrap &= size == 0 || size >= MODELS_TO_BOOTSTRAP,
                _ => {
                    is_possible &= raters >= FEWEST_RATERS;
                    can_bootstrap &=
                        raters >= RATERS_TO_BOOTSTRAP && self.panel.size() >= MODELS_TO_BOOTSTRAP;
                    // Three judges of twenty models are a sample of three.
                    if !matches!(dimension, Dimension::Cells)
                        && (matches!(scope, Scope::Fitted(_)) || raters * 2 < self.panel.size())
                    {
                        request.most_units = raters;
                    }
                }
            }
        }
        if is_possible {
            request.method = self.asked.unwrap_or(if can_bootstrap {
                Method::Expanded
            } else {
                Method::T
            });
        }
        request
    }

    /// For a least-squares fit: the jackknife, unless a bootstrap is asked for. Bootstrap-t would fit millions of times.
    pub fn fit_request(&self, scope: Scope) -> Request {
        let request = self.request(scope);
        let keeps_method = request.method == Method::Withheld
            || self.asked.is_some_and(|asked| asked != Method::BootstrapT);
        if keeps_method {
            request
        } else {
            Request {
                method: Method::T,
                ..request
            }
        }
    }

    /// For a statistic that a model drawn twice would distort, such as agreement between raters.
    pub fn jackknife_request(&self) -> Request {
        let request = self.request(Scope::Study);
        if request.method == Method::Withheld {
            request
        } else {
            Request {
                method: Method::T,
                ..request
            }
        }
    }

    /// For a statistic that turns on only `models` of the models.
    pub fn among(&self, request: Request, models: usize) -> Request {
        let method = if models < FEWEST_RATERS {
            Method::Withheld
        } else {
            request.method
        };
        Request {
            method,
            most_units: request.most_units.min(models),
            ..request
        }
    }

    /// For a statistic that does not depend on the items.
    pub fn without_items(&self, mut request: Request) -> Request {
        let support = |dimension: &Dimension| {
            if matches!(dimension, Dimension::Items { .. }) {
                Support::Only(Vec::new())
            } else {
                Support::All
            }
        };
        request.support = self.dimensions.iter().map(support).collect();
        request
    }

    fn support(&self, dimension: &Dimension, target: usize) -> Support {
        let range = self.panel.column_range(target);
        let column = &self.panel.cells[range.clone()];
        let mut levels: Vec<u32> = match dimension {
            Dimension::Models { raters: false, .. } | Dimension::Groups { .. } => Vec::new(),
            Dimension::Models { levels, .. } => column
                .iter()
                .filter_map(|cell| levels[cell.rater])
                .collect(),
            Dimension::Cells => range.map(|index| index as u32).collect(),
            Dimension::Items { levels } => {
                let mut is_rated = vec![false; levels.len()];
                column
                    .iter()
                    .flat_map(|cell| self.panel.tallies_of(cell))
                    .for_each(|tally| is_rated[tally.item as usize] = true);
                levels
                    .iter()
                    .zip(is_rated)
                    .filter(|(_, is_rated)| *is_rated)
                    .map(|(&level, _)| level)
                    .collect()
            }
        };
        levels.sort_unstable();
        levels.dedup();
        Support::Only(levels)
    }

    /// Intervals for statistics of a batch of draws, one per request.
    pub fn infer_batches(
        &self,
        requests: &[Request],
        statistics: &(dyn Fn(&[Draw<'_>]) -> Vec<Vec<f64>> + Sync),
    ) -> Vec<Inference> {
        self.engine.infer(&self.factors, requests, &|batch| {
            statistics(&self.draws(batch))
        })
    }

    /// Intervals for statistics of one draw, one per request.
    pub fn infer(
        &self,
        requests: &[Request],
        statistics: &(dyn Fn(&Draw<'_>) -> Vec<f64> + Sync),
    ) -> Vec<Inference> {
        self.infer_batches(requests, &|draws| draws.iter().map(statistics).collect())
    }
}
