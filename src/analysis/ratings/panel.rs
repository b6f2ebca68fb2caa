//! The ratings of one condition, on one axis or on their mean, as plain arrays for resampling.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use polars::prelude::DataFrame;

use super::self_ratings::{Probe, no_probes};
use super::tallies::{Tallies, codes, numbers};
use crate::analysis::rows::distinct;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::settings::SelfSource;
use crate::stats::describe::{connected_parts, mean};
use crate::table::read;

/// The rows that share a target, a rater, an axis and an item, summed. Kept sorted in that order.
#[derive(Debug, Clone, Copy)]
pub struct Tally {
    pub target: u32,
    pub rater: u32,
    pub axis: u32,
    pub item: u32,
    pub count: f64,
    pub sum: f64,
}

/// One rater's score for one target: per axis the mean over items and passes, then the mean over axes.
#[derive(Debug, Clone)]
pub struct Cell {
    pub rater: usize,
    pub target: usize,
    pub score: f64,
    /// True if at least half of the rows that say anything say so.
    pub recognized: Option<bool>,
    tallies: Range<u32>,
}

/// A rater's score for a target on one item: the mean over passes, then over axes.
#[derive(Debug, Clone, Copy)]
pub struct ItemScore {
    pub cell: u32,
    pub item: u32,
    pub score: f64,
}

/// The frames that a panel is made from.
#[derive(Debug, Clone)]
pub struct Source {
    pub tallies: Tallies,
    /// Rows of [`Probe`].
    pub probes: DataFrame,
}

#[derive(Debug, Clone)]
pub struct Panel {
    pub condition: String,
    pub axis: String,
    /// In the order of their names, so that the order of the input's rows cannot matter.
    pub models: Vec<String>,
    pub groups: Vec<String>,
    pub items: Vec<String>,
    pub tallies: Vec<Tally>,
    /// Ratings of others, sorted by target and then rater.
    pub cells: Vec<Cell>,
    pub diagonal: Vec<Cell>,
    pub probes: Vec<Probe>,
    /// Each model's self score; NaN if it has none.
    pub own: Vec<f64>,
    /// The weight of its diagonal cell in that score.
    pub own_from_diagonal: Vec<f64>,
    pub source: Source,
    /// As `Tallies::cells` gives it.
    pub(super) cell_frame: DataFrame,
    self_source: SelfSource,
    by_group: OnceLock<Result<Vec<Panel>>>,
}

/// The labels that a panel uses, numbered from 0 in the same order.
struct Used {
    names: Vec<String>,
    /// By the study's code.
    places: Vec<u32>,
}

impl Used {
    fn new(all: &[String], columns: &[&[u32]]) -> Self {
        let mut is_used = vec![false; all.len()];
        for &code in columns.iter().copied().flatten() {
            is_used[code as usize] = true;
        }
        let (mut names, mut places) = (Vec::new(), vec![u32::MAX; all.len()]);
        for code in (0..all.len()).filter(|&code| is_used[code]) {
            places[code] = names.len() as u32;
            names.push(all[code].clone());
        }
        Self { names, places }
    }

    fn place(&self, code: u32) -> u32 {
        self.places[code as usize]
    }
}

fn extract_tallies(tallies: &Tallies, models: &Used, items: &Used) -> Result<Vec<Tally>> {
    let (targets, raters) = (tallies.codes("target")?, tallies.codes("rater")?);
    let (axes, item_codes) = (tallies.codes("axis")?, tallies.codes("item")?);
    let (counts, sums) = (tallies.numbers("count")?, tallies.numbers("sum")?);
    let rows = (0..targets.len()).map(|row| Tally {
        target: models.place(targets[row]),
        rater: models.place(raters[row]),
        axis: axes[row],
        item: items.place(item_codes[row]),
        count: counts[row],
        sum: sums[row],
    });
    Ok(rows.collect())
}

/// The ratings of others, and the diagonal.
fn extract_cells(frame: &DataFrame, models: &Used) -> Result<(Vec<Cell>, Vec<Cell>)> {
    let (targets, raters, sizes) = (
        codes(frame, "target")?,
        codes(frame, "rater")?,
        codes(frame, "tallies")?,
    );
    let (scores, known, answers) = (
        numbers(frame, "score")?,
        numbers(frame, "known")?,
        numbers(frame, "answers")?,
    );
    let (mut cells, mut diagonal, mut start) = (Vec::with_capacity(frame.height()), Vec::new(), 0);
    for row in 0..frame.height() {
        let cell = Cell {
            rater: models.place(raters[row]) as usize,
            target: models.place(targets[row]) as usize,
            score: scores[row],
            recognized: (answers[row] > 0.0).then_some(2.0 * known[row] >= answers[row]),
            tallies: start..start + sizes[row],
        };
        start = cell.tallies.end;
        if cell.rater == cell.target {
            diagonal.push(cell)
        } else {
            cells.push(cell)
        }
    }
    Ok((cells, diagonal))
}

impl Panel {
    pub fn new(
        condition: &str,
        axis: &str,
        source: Source,
        self_source: SelfSource,
    ) -> Result<Self> {
        let (tallies, labels) = (&source.tallies, &source.tallies.labels);
        let used = Used::new(
            &labels.models,
            &[tallies.codes("rater")?, tallies.codes("target")?],
        );
        let items = Used::new(&labels.items, &[tallies.codes("item")?]);
        let cell_frame = tallies.cells()?;
        let (cells, diagonal) = extract_cells(&cell_frame, &used)?;
        let probes: Vec<Probe> = read(&source.probes)?;
        let extracted = extract_tallies(tallies, &used, &items)?;
        let models = if tallies.is_empty() {
            distinct(probes.iter().map(|probe| probe.model.as_str()))
        } else {
            used.names
        };
        let group_of = |model| labels.groups.get(model).filter(|_| !tallies.is_empty());
        let mut panel = Self {
            condition: condition.to_owned(),
            axis: axis.to_owned(),
            groups: models
                .iter()
                .map(|model| group_of(model).cloned().unwrap_or_default())
                .collect(),
            models,
            items: items.names,
            tallies: extracted,
            cells,
            diagonal,
            probes,
            own: Vec::new(),
            own_from_diagonal: Vec::new(),
            source,
            cell_frame,
            self_source,
            by_group: OnceLock::new(),
        };
        panel.set_self_scores();
        Ok(panel)
    }

    fn set_self_scores(&mut self) {
        let mut ballots = vec![None; self.size()];
        for cell in &self.diagonal {
            ballots[cell.rater] = Some(cell.score);
        }
        let scores = ballots
            .into_iter()
            .zip(self.passes())
            .map(|(ballot, passes)| self.self_score(ballot, passes));
        (self.own, self.own_from_diagonal) = scores.unzip();
    }

    /// The self score, and the weight of the ballot in it.
    fn self_score(&self, ballot: Option<f64>, passes: Vec<f64>) -> (f64, f64) {
        match (self.self_source, ballot) {
            (SelfSource::Ballot, Some(ballot)) => (ballot, 1.0),
            (SelfSource::All, Some(ballot)) => (
                mean(passes.iter().copied().chain([ballot])),
                1.0 / (passes.len() as f64 + 1.0),
            ),
            _ => (mean(passes), 0.0),
        }
    }

    /// Each model's plain self-ratings.
    pub fn passes(&self) -> Vec<Vec<f64>> {
        let mut passes = vec![Vec::new(); self.size()];
        for probe in self.probes.iter().filter(|probe| probe.is_plain()) {
            if let Some(model) = self.index(&probe.model) {
                passes[model].push(probe.score);
            }
        }
        passes
    }

    /// A panel of the same condition and axis from other frames.
    pub fn with(&self, source: Source) -> Result<Panel> {
        Panel::new(&self.condition, &self.axis, source, self.self_source)
    }

    /// The same ratings with the diagonal as the self score, whatever `--self-source` says.
    pub fn with_diagonal_only(&self) -> Result<Panel> {
        let source = Source {
            tallies: self.source.tallies.clone(),
            probes: no_probes()?,
        };
        Panel::new(&self.condition, &self.axis, source, SelfSource::Ballot)
    }

    /// This panel's scores minus another's, wherever both have the same rater, target, axis and item.
    pub fn minus(&self, other: &Panel) -> Result<Panel> {
        self.with(Source {
            tallies: self.source.tallies.minus(&other.source.tallies)?,
            probes: no_probes()?,
        })
    }

    /// This panel's ratings, wherever another has the same rater, target and axis.
    pub fn within(&self, other: &Panel) -> Result<Panel> {
        self.with(Source {
            tallies: self.source.tallies.within(&other.source.tallies)?,
            probes: no_probes()?,
        })
    }

    /// Each round robin as a panel of its own.
    pub fn by_group(&self) -> Result<&[Panel]> {
        if self.group_count() < 2 {
            return Ok(std::slice::from_ref(self));
        }
        let groups = self.by_group.get_or_init(|| {
            let groups = self.source.tallies.by_group()?.into_iter();
            groups
                .map(|tallies| {
                    self.with(Source {
                        tallies,
                        probes: self.source.probes.clone(),
                    })
                })
                .collect()
        });
        groups.as_deref().map_err(Clone::clone)
    }

    pub fn size(&self) -> usize {
        self.models.len()
    }

    pub fn index(&self, model: &str) -> Option<usize> {
        self.models
            .binary_search_by(|name| name.as_str().cmp(model))
            .ok()
    }

    pub fn has_items(&self) -> bool {
        self.items.len() > 1
    }

    pub fn has_self_scores(&self) -> bool {
        self.own.iter().any(|score| !score.is_nan())
    }

    pub fn tallies_of(&self, cell: &Cell) -> &[Tally] {
        &self.tallies[cell.tallies.start as usize..cell.tallies.end as usize]
    }

    /// A cell's tallies, axis by axis.
    pub fn parts(&self, cell: &Cell) -> impl Iterator<Item = &[Tally]> + Clone {
        self.tallies_of(cell).chunk_by(|a, b| a.axis == b.axis)
    }

    /// The number of ratings behind a cell.
    pub fn rows(&self, cell: &Cell) -> f64 {
        self.tallies_of(cell).iter().map(|tally| tally.count).sum()
    }

    /// Where the cells that a model received are.
    pub fn column_range(&self, target: usize) -> Range<usize> {
        self.cells.partition_point(|cell| cell.target < target)
            ..self.cells.partition_point(|cell| cell.target <= target)
    }

    /// How many others rated a model.
    pub fn raters_of(&self, target: usize) -> usize {
        self.column_range(target).len()
    }

    /// The cells that each model received.
    pub fn columns(&self) -> impl Iterator<Item = &[Cell]> {
        (0..self.size()).map(|target| &self.cells[self.column_range(target)])
    }

    /// How many others each model rated, and how many rated it.
    pub fn given_and_received(&self) -> (Vec<usize>, Vec<usize>) {
        let (mut given, mut received) = (vec![0; self.size()], vec![0; self.size()]);
        for cell in &self.cells {
            given[cell.rater] += 1;
            received[cell.target] += 1;
        }
        (given, received)
    }

    /// The models that rated another.
    pub fn raters(&self) -> Vec<usize> {
        let (given, _) = self.given_and_received();
        (0..self.size()).filter(|&model| given[model] > 0).collect()
    }

    /// The scores item by item. `cell` counts through `cells`.
    pub fn item_scores(&self, cells: &[Cell]) -> Vec<ItemScore> {
        let mut scores = Vec::new();
        for (cell, index) in cells.iter().zip(0..) {
            let mut tallies: Vec<&Tally> = self.tallies_of(cell).iter().collect();
            tallies.sort_by_key(|tally| tally.item);
            for run in tallies.chunk_by(|a, b| a.item == b.item) {
                let score = mean(run.iter().map(|tally| tally.sum / tally.count));
                scores.push(ItemScore {
                    cell: index,
                    item: run[0].item,
                    score,
                });
            }
        }
        scores
    }

    /// Labels the models by the part of the design that ratings connect them to.
    pub fn connected_parts(&self) -> Vec<usize> {
        connected_parts(
            self.size(),
            self.cells.iter().map(|cell| (cell.rater, cell.target)),
        )
    }

    /// Each group's models.
    pub fn members(&self) -> BTreeMap<&str, Vec<usize>> {
        by(0..self.size(), |&model| self.groups[model].as_str())
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().collect::<BTreeSet<_>>().len()
    }

    /// The share of possible cells that hold a rating.
    pub fn filled_share(&self) -> f64 {
        let (given, received) = self.given_and_received();
        let mut possible = 0;
        for members in self.members().values() {
            let raters = members.iter().filter(|&&model| given[model] > 0).count();
            let targets = members.iter().filter(|&&model| received[model] > 0).count();
            let both = members
                .iter()
                .filter(|&&model| given[model] > 0 && received[model] > 0)
                .count();
            possible += raters * targets - both;
        }
        self.cells.len() as f64 / possible as f64
    }
}
