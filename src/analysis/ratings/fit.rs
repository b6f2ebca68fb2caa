//! The least-squares fit of a panel's scores to rater, target and item effects.

use super::panel::ItemScore;
use super::{Draw, Panel};
use crate::base::gather::by;
use crate::results::{Behind, Form, Statistic, statistics};
use crate::stats::additive::Layout;
use crate::stats::describe::{connected_parts, mean, weighted_mean};

// The effects section estimates it, and the leaderboard shows it too.
statistics! {
    ADJUSTED_SCORE = Statistic::new("adjusted_score", Form::Score, "the score of {subject} adjusted for who rated it and on what")
        .level().needing_link().fitted()
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
}

/// `score = m + leniency + target effect`, fitted to the cells.
pub struct TwoWay<'a> {
    panel: &'a Panel,
    pub layout: Layout<2>,
}

/// Effects up to a constant, NaN for a model without one.
pub struct Effects {
    pub mean: f64,
    pub raters: Vec<f64>,
    pub targets: Vec<f64>,
    /// If not, effects in different parts cannot be compared.
    pub is_connected: bool,
}

/// `effects` about their mean under `weights`.
pub fn centred(effects: &[f64], weights: &[f64]) -> Vec<f64> {
    let centre = weighted_mean(effects.iter().copied().zip(weights.iter().copied()));
    effects.iter().map(|effect| effect - centre).collect()
}

impl<'a> TwoWay<'a> {
    pub fn new(panel: &'a Panel) -> Self {
        let rows = panel
            .cells
            .iter()
            .map(|cell| [cell.rater as u32, (panel.size() + cell.target) as u32])
            .collect();
        Self {
            panel,
            layout: Layout {
                levels: 2 * panel.size(),
                rows,
            },
        }
    }

    pub fn effects(&self, draw: &Draw<'_>) -> Effects {
        let (size, cells) = (self.panel.size(), || self.panel.cells.iter().enumerate());
        let (scores, weights) = draw.scores_and_weights(self.panel);
        let solved = self.layout.solve(&scores, &weights);
        let raters = self.layout.effects_given(
            0,
            &solved,
            &scores,
            cells().map(|(index, cell)| draw.target[cell.target] * draw.own_weight(index)),
        );
        let targets = self.layout.effects_given(
            1,
            &solved,
            &scores,
            cells().map(|(index, cell)| draw.rater[cell.rater] * draw.own_weight(index)),
        );
        Effects {
            mean: weighted_mean(scores.iter().copied().zip(weights.iter().copied())),
            raters: raters[..size].to_vec(),
            targets: targets[size..].to_vec(),
            is_connected: self.layout.parts(&weights, [0, 1]) == 1,
        }
    }

    /// Each rater's leniency beside the raters that it is connected to.
    pub fn leniency_within_parts(&self, draw: &Draw<'_>) -> Vec<f64> {
        let (mut effects, parts) = (self.effects(draw).raters, self.parts());
        for raters in by(0..effects.len(), |&rater| parts[rater]).into_values() {
            let centre = mean(raters.iter().map(|&rater| effects[rater]));
            for rater in raters {
                effects[rater] -= centre;
            }
        }
        effects
    }

    /// Labels each rater, and then each target, by the part of the design that it is connected to.
    pub fn parts(&self) -> Vec<usize> {
        let links = self
            .layout
            .rows
            .iter()
            .map(|&[rater, target]| (rater as usize, target as usize));
        connected_parts(self.layout.levels, links)
    }
}

/// The same with an effect per item, fitted to the scores item by item.
pub struct ThreeWay<'a> {
    panel: &'a Panel,
    rows: Vec<ItemScore>,
    scores: Vec<f64>,
    layout: Layout<3>,
}

impl<'a> ThreeWay<'a> {
    pub fn new(panel: &'a Panel) -> Self {
        let (rows, size) = (panel.item_scores(&panel.cells), panel.size() as u32);
        let levels = rows.iter().map(|row| {
            let cell = &panel.cells[row.cell as usize];
            [
                cell.rater as u32,
                size + cell.target as u32,
                2 * size + row.item,
            ]
        });
        let layout = Layout {
            levels: 2 * panel.size() + panel.items.len(),
            rows: levels.collect(),
        };
        Self {
            panel,
            scores: rows.iter().map(|row| row.score).collect(),
            rows,
            layout,
        }
    }

    /// Each observation's weight, apart from its target's.
    fn weights_without_target(&self, draw: &Draw<'_>) -> impl Iterator<Item = f64> {
        self.rows
            .iter()
            .zip(&self.layout.rows)
            .map(|(row, &[rater, ..])| {
                draw.rater[rater as usize]
                    * draw.item_weight(row.item)
                    * draw.own_weight(row.cell as usize)
            })
    }

    /// The target effects up to a constant. `None` unless shared items connect every target.
    pub fn target_effects(&self, draw: &Draw<'_>) -> Option<Vec<f64>> {
        let size = self.panel.size();
        let rows = self.weights_without_target(draw).zip(&self.layout.rows);
        let weights: Vec<f64> = rows
            .map(|(weight, &[_, target, _])| weight * draw.target[target as usize - size])
            .collect();
        if self.layout.parts(&weights, [1, 2]) > 1 {
            return None;
        }
        let solved = self.layout.solve(&self.scores, &weights);
        let effects =
            self.layout
                .effects_given(1, &solved, &self.scores, self.weights_without_target(draw));
        Some(effects[size..2 * size].to_vec())
    }
}
