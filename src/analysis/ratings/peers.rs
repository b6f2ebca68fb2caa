//! Peer scores as a function of the weights. Without item weights they are one matrix product per batch of draws.

use super::panel::ItemScore;
use super::{Draw, Panel};
use crate::settings::AverageOver;
use crate::stats::describe::weighted_mean;
use crate::stats::matrix::Matrix;

/// Weighted means over raters, for each column of a rater × column table.
struct OverRaters {
    sums: Matrix,
    counts: Matrix,
}

impl OverRaters {
    /// From (rater, column, sum, count) entries.
    fn new(
        raters: usize,
        columns: usize,
        entries: impl Iterator<Item = (usize, usize, f64, f64)> + Clone + Send,
    ) -> Self {
        let sums = entries
            .clone()
            .map(|(rater, column, sum, _)| (rater, column, sum));
        let counts = entries.map(|(rater, column, _, count)| (rater, column, count));
        let (sums, counts) = rayon::join(
            || Matrix::new(raters, columns, sums),
            || Matrix::new(raters, columns, counts),
        );
        Self { sums, counts }
    }

    fn means(&self, draws: &[Draw<'_>]) -> Vec<Vec<f64>> {
        let weights: Vec<&[f64]> = draws.iter().map(|draw| draw.rater.as_slice()).collect();
        let mut means = self.sums.weighted_sums(&weights);
        for (sums, counts) in means.iter_mut().zip(self.counts.weighted_sums(&weights)) {
            for (sum, count) in sums.iter_mut().zip(counts) {
                *sum = if count > 0.5 { *sum / count } else { f64::NAN };
            }
        }
        means
    }
}

/// Each target's mean over raters on each of its items.
pub struct ByItem {
    /// The (target, item) of each mean, sorted.
    pub places: Vec<(usize, u32)>,
    over_raters: OverRaters,
}

impl ByItem {
    pub fn new(panel: &Panel) -> Self {
        let scores = panel.item_scores(&panel.cells);
        let place = |score: &ItemScore| (panel.cells[score.cell as usize].target, score.item);
        let mut places: Vec<(usize, u32)> = scores
            .iter()
            .map(place)
            .collect::<foldhash::HashSet<_>>()
            .into_iter()
            .collect();
        places.sort_unstable();
        let columns: Vec<u32> = scores
            .iter()
            .map(|score| places.partition_point(|other| *other < place(score)) as u32)
            .collect();
        let entries = scores.iter().zip(&columns).map(|(score, &column)| {
            (
                panel.cells[score.cell as usize].rater,
                column as usize,
                score.score,
                1.0,
            )
        });
        Self {
            over_raters: OverRaters::new(panel.size(), places.len(), entries),
            places,
        }
    }

    pub fn means(&self, draws: &[Draw<'_>]) -> Vec<Vec<f64>> {
        self.over_raters.means(draws)
    }

    /// Per target, the mean over items of `values`, which has one value per place.
    pub fn over_items(&self, values: &[f64], draw: &Draw<'_>) -> Vec<f64> {
        let (mut means, mut start) = (vec![f64::NAN; draw.target.len()], 0);
        for run in self.places.chunk_by(|a, b| a.0 == b.0) {
            means[run[0].0] = weighted_mean(
                run.iter()
                    .zip(&values[start..])
                    .map(|(&(_, item), &value)| (value, draw.item_weight(item))),
            );
            start += run.len();
        }
        means
    }
}

enum Route {
    Product(OverRaters),
    ItemsFirst(ByItem),
    CellByCell,
}

pub struct PeerScores<'a> {
    panel: &'a Panel,
    /// Under `--average-over ratings`, each cell's sum and number of rows.
    pooled: Vec<(f64, f64)>,
    route: Route,
}

impl<'a> PeerScores<'a> {
    /// `keeps_cells` promises that the draws will weigh only the models.
    pub fn new(panel: &'a Panel, average: AverageOver, keeps_cells: bool) -> Self {
        let mut pooled = Vec::new();
        if average == AverageOver::Ratings {
            for cell in &panel.cells {
                pooled.push((
                    panel.tallies_of(cell).iter().map(|tally| tally.sum).sum(),
                    panel.rows(cell),
                ));
            }
        }
        let route = if average == AverageOver::Items && panel.has_items() {
            Route::ItemsFirst(ByItem::new(panel))
        } else if keeps_cells {
            let entries = panel.cells.iter().enumerate().map(|(index, cell)| {
                let (sum, count) = pooled.get(index).copied().unwrap_or((cell.score, 1.0));
                (cell.rater, cell.target, sum, count)
            });
            Route::Product(OverRaters::new(panel.size(), panel.size(), entries))
        } else {
            Route::CellByCell
        };
        Self {
            panel,
            pooled,
            route,
        }
    }

    /// For each draw, every model's peer score. A model's own weight as a target plays no part.
    pub fn of(&self, draws: &[Draw<'_>]) -> Vec<Vec<f64>> {
        match &self.route {
            Route::Product(over_raters) => over_raters.means(draws),
            Route::ItemsFirst(by_item) => by_item
                .means(draws)
                .iter()
                .zip(draws)
                .map(|(means, draw)| by_item.over_items(means, draw))
                .collect(),
            Route::CellByCell => draws.iter().map(|draw| self.cell_by_cell(draw)).collect(),
        }
    }

    fn cell_by_cell(&self, draw: &Draw<'_>) -> Vec<f64> {
        let pooled = if draw.pooled.is_empty() {
            &self.pooled
        } else {
            &draw.pooled
        };
        let mut totals = vec![(0.0, 0.0); self.panel.size()];
        for (index, cell) in self.panel.cells.iter().enumerate() {
            let weight = draw.rater[cell.rater] * draw.own_weight(index);
            if weight > 0.0 {
                let (sum, count) = pooled
                    .get(index)
                    .copied()
                    .unwrap_or((draw.score(index, cell), 1.0));
                totals[cell.target].0 += weight * sum;
                totals[cell.target].1 += weight * count;
            }
        }
        totals.into_iter().map(|(sum, count)| sum / count).collect()
    }
}

/// Every model's peer score on the data as they are.
pub fn peer_scores(panel: &Panel, average: AverageOver) -> Vec<f64> {
    PeerScores::new(panel, average, false)
        .of(&[Draw::whole(panel)])
        .swap_remove(0)
}
