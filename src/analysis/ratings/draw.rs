//! A panel under one set of weights.

use std::borrow::Cow;

use super::{Cell, Panel};

pub struct Draw<'a> {
    pub rater: Vec<f64>,
    pub target: Vec<f64>,
    pub item: Option<Vec<f64>>,
    pub cell: Option<&'a [f64]>,
    /// Under item weights: each cell's score (NaN if none of its items was drawn), then each diagonal cell's.
    pub(super) redrawn: Option<Vec<f64>>,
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

    #[inline]
    pub fn score(&self, index: usize, cell: &Cell) -> f64 {
        self.redrawn
            .as_ref()
            .map_or(cell.score, |scores| scores[index])
    }

    /// The weight that the cell has apart from its rater's and its target's.
    #[inline]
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

    #[inline]
    pub fn weight(&self, index: usize, cell: &Cell) -> f64 {
        self.rater[cell.rater] * self.target[cell.target] * self.own_weight(index)
    }

    /// The weight of what a cell says apart from its score, which no draw of items can take away.
    #[inline]
    pub fn pair_weight(&self, index: usize, cell: &Cell) -> f64 {
        self.rater[cell.rater]
            * self.target[cell.target]
            * self.cell.map_or(1.0, |weights| weights[index])
    }

    /// Every cell's score and weight.
    pub fn scores_and_weights(&self, panel: &Panel) -> (Vec<f64>, Vec<f64>) {
        let cells = panel.cells.iter().enumerate();
        let scores = cells.clone().map(|(index, cell)| self.score(index, cell));
        (
            scores.collect(),
            cells
                .map(|(index, cell)| self.weight(index, cell))
                .collect(),
        )
    }

    pub fn item_weight(&self, item: u32) -> f64 {
        self.item
            .as_ref()
            .map_or(1.0, |weights| weights[item as usize])
    }
}
