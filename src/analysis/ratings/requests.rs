//! The interval that a statistic gets under a scheme.

use super::units::{Dimension, Role};
use super::{Cell, Scheme};
use crate::stats::{Method, Request, Support};

/// Below these counts a bootstrap covers badly, and `auto` uses Student's t.
const MODELS_TO_BOOTSTRAP: usize = 9;
const RATERS_TO_BOOTSTRAP: usize = 8;
const ITEMS_TO_BOOTSTRAP: usize = 4;
pub(super) const FEWEST_RATERS: usize = 3;

/// What a statistic is about, which decides its number of units.
#[derive(Clone, Copy)]
pub enum Scope {
    Study,
    /// The cells that one model received, and nothing else.
    Column(usize),
    /// A fitted effect: it depends on every cell, but rests on this many raters or targets.
    Fitted(usize),
}

impl Scheme<'_> {
    /// The interval that `--ci` asks for, or that the design calls for.
    pub fn request(&self, scope: Scope) -> Request {
        let mut request = Request::new(Method::Withheld);
        let raters = match scope {
            Scope::Study => self.raters.len(),
            Scope::Fitted(count) => count,
            Scope::Column(target) => {
                request.support = self
                    .dimensions
                    .iter()
                    .map(|dimension| self.support(dimension, target))
                    .collect();
                self.panel.raters_of(target)
            }
        };
        let (mut is_possible, mut can_bootstrap) = (true, true);
        for (factor, dimension) in self.dimensions.iter().enumerate() {
            let size = request.size(&self.factors, factor);
            match dimension {
                Dimension::Groups { .. }
                | Dimension::Models {
                    role: Role::Labs, ..
                } => can_bootstrap = false,
                Dimension::Items { .. } if self.factors.len() > 1 => {
                    can_bootstrap &= size >= ITEMS_TO_BOOTSTRAP
                }
                Dimension::Items { .. } => can_bootstrap &= size >= MODELS_TO_BOOTSTRAP,
                Dimension::Models {
                    role: Role::Targets,
                    ..
                } => can_bootstrap &= size == 0 || size >= MODELS_TO_BOOTSTRAP,
                Dimension::Models { .. } | Dimension::Cells => {
                    is_possible &= raters >= FEWEST_RATERS;
                    can_bootstrap &=
                        raters >= RATERS_TO_BOOTSTRAP && self.panel.size() >= MODELS_TO_BOOTSTRAP;
                    // Three judges of twenty models are a sample of three.
                    let rests_on_few =
                        matches!(scope, Scope::Fitted(_)) || raters * 2 < self.panel.size();
                    if rests_on_few && !matches!(dimension, Dimension::Cells) {
                        request.most_units = raters;
                    }
                }
            }
        }
        let is_study_wide = matches!(scope, Scope::Study);
        // One model's interval is right as it is, unless it rests on a handful of labs.
        request.is_corrected = self.is_default && (is_study_wide || self.resamples_labs());
        // Deleting two of a few raters says nothing of the pairs.
        request.is_dyadic =
            is_study_wide && self.is_round_robin() && 2 * raters >= self.panel.size();
        if request.is_corrected {
            request.sizes = match scope {
                Scope::Column(target) => self.lab_sizes(
                    self.panel.cells[self.panel.column_range(target)]
                        .iter()
                        .map(|cell| cell.rater),
                ),
                _ => self.lab_sizes(self.raters.iter().copied()),
            };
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

    /// How often each lab occurs among these models. Empty unless labs are the sample.
    pub fn lab_sizes(&self, models: impl Iterator<Item = usize>) -> Vec<f64> {
        let Some(Dimension::Models {
            levels,
            role: Role::Labs,
        }) = self.dimensions.first()
        else {
            return Vec::new();
        };
        let mut sizes = vec![0.0; self.factors[0].levels()];
        for lab in models.filter_map(|model| levels[model]) {
            sizes[lab as usize] += 1.0;
        }
        sizes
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
    pub fn without_items(&self, request: Request) -> Request {
        let support = self.dimensions.iter().map(|dimension| match dimension {
            Dimension::Items { .. } => Support::Only(Vec::new()),
            _ => Support::All,
        });
        Request {
            support: support.collect(),
            ..request
        }
    }

    fn support(&self, dimension: &Dimension, target: usize) -> Support {
        let range = self.panel.column_range(target);
        let column = &self.panel.cells[range.clone()];
        let mut levels: Vec<u32> = match dimension {
            Dimension::Models {
                role: Role::Targets,
                ..
            }
            | Dimension::Groups { .. } => Vec::new(),
            Dimension::Models { levels, .. } => column
                .iter()
                .filter_map(|cell| levels[cell.rater])
                .collect(),
            Dimension::Cells => range.map(|index| index as u32).collect(),
            Dimension::Items { levels } => self.items_of(column).map(|item| levels[item]).collect(),
        };
        levels.sort_unstable();
        levels.dedup();
        Support::Only(levels)
    }

    fn items_of(&self, cells: &[Cell]) -> impl Iterator<Item = usize> {
        let mut is_rated = vec![false; self.panel.items.len()];
        for tally in cells.iter().flat_map(|cell| self.panel.tallies_of(cell)) {
            is_rated[tally.item as usize] = true;
        }
        (0..is_rated.len()).filter(move |&item| is_rated[item])
    }
}
