//! The ratings of one condition, on one axis or on their mean, as cells.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::settings::SelfSource;
use crate::stats::describe::{connected_parts, mean};

/// The rows that share a target, a rater, an axis and an item, summed. Kept sorted in that order.
#[derive(Debug, Clone, Copy)]
pub struct Tally {
    pub target: u32,
    pub rater: u32,
    pub axis: u32,
    pub item: u32,
    pub count: u32,
    pub sum: f64,
    /// Rows that say recognised, minus rows that say not.
    pub recognized: Option<i32>,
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

/// One self-rating trial. It is a costume trial where `name` is not `model`.
#[derive(Debug, Clone)]
pub struct Probe {
    pub model: String,
    pub name: String,
    pub pass: String,
    pub score: f64,
}

/// What a tally's codes stand for.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub condition: &'a str,
    pub axis: &'a str,
    pub models: &'a [String],
    pub groups: &'a [String],
    pub items: &'a [String],
}

/// A rater's score for a target on one item: the mean over passes, then over axes.
#[derive(Debug, Clone, Copy)]
pub struct ItemScore {
    pub cell: u32,
    pub item: u32,
    pub score: f64,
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
    self_source: SelfSource,
}

/// New codes for the labels in use, in the same order, and the old codes of those labels.
fn compact(count: usize, used: impl Iterator<Item = u32>) -> (Vec<u32>, Vec<usize>) {
    let mut codes = vec![u32::MAX; count];
    used.for_each(|code| codes[code as usize] = 0);
    let kept: Vec<usize> = (0..count).filter(|&code| codes[code] == 0).collect();
    kept.iter()
        .zip(0..)
        .for_each(|(&old, new)| codes[old] = new);
    (codes, kept)
}

impl Panel {
    pub fn new(
        labels: Labels<'_>,
        mut tallies: Vec<Tally>,
        probes: Vec<Probe>,
        self_source: SelfSource,
    ) -> Self {
        let (model_codes, kept_models) = compact(
            labels.models.len(),
            tallies.iter().flat_map(|tally| [tally.rater, tally.target]),
        );
        let (item_codes, kept_items) =
            compact(labels.items.len(), tallies.iter().map(|tally| tally.item));
        for tally in &mut tallies {
            (tally.rater, tally.target) = (
                model_codes[tally.rater as usize],
                model_codes[tally.target as usize],
            );
            tally.item = item_codes[tally.item as usize];
        }
        let pick = |names: &[String], kept: &[usize]| -> Vec<String> {
            kept.iter().map(|&code| names[code].clone()).collect()
        };
        let (mut models, mut groups) = (
            pick(labels.models, &kept_models),
            pick(labels.groups, &kept_models),
        );
        if tallies.is_empty() {
            models = probes
                .iter()
                .map(|probe| probe.model.clone())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
            groups = vec![String::new(); models.len()];
        }

        let (mut cells, mut diagonal, mut start) = (Vec::new(), Vec::new(), 0);
        for run in tallies.chunk_by(|a, b| (a.target, a.rater) == (b.target, b.rater)) {
            let axis_mean = |part: &[Tally]| {
                part.iter().map(|tally| tally.sum).sum::<f64>()
                    / part.iter().map(|tally| f64::from(tally.count)).sum::<f64>()
            };
            let cell = Cell {
                rater: run[0].rater as usize,
                target: run[0].target as usize,
                score: mean(run.chunk_by(|a, b| a.axis == b.axis).map(axis_mean)),
                recognized: run
                    .iter()
                    .filter_map(|tally| tally.recognized)
                    .reduce(|a, b| a + b)
                    .map(|votes| votes >= 0),
                tallies: start..start + run.len() as u32,
            };
            start = cell.tallies.end;
            if cell.rater == cell.target {
                diagonal.push(cell)
            } else {
                cells.push(cell)
            }
        }

        let mut panel = Self {
            condition: labels.condition.to_owned(),
            axis: labels.axis.to_owned(),
            own: Vec::new(),
            own_from_diagonal: Vec::new(),
            items: pick(labels.items, &kept_items),
            models,
            groups,
            tallies,
            cells,
            diagonal,
            probes,
            self_source,
        };
        (panel.own, panel.own_from_diagonal) = panel.self_scores();
        panel
    }

    fn self_scores(&self) -> (Vec<f64>, Vec<f64>) {
        let mut ballot = vec![None; self.size()];
        self.diagonal
            .iter()
            .for_each(|cell| ballot[cell.rater] = Some(cell.score));
        let score = |(ballot, passes): (Option<f64>, Vec<f64>)| match (self.self_source, ballot) {
            (SelfSource::Ballot, Some(ballot)) => (ballot, 1.0),
            (SelfSource::All, Some(ballot)) => (
                mean(passes.iter().copied().chain([ballot])),
                1.0 / (passes.len() as f64 + 1.0),
            ),
            _ => (mean(passes), 0.0),
        };
        ballot.into_iter().zip(self.passes()).map(score).unzip()
    }

    /// Each model's plain self-ratings.
    pub fn passes(&self) -> Vec<Vec<f64>> {
        let mut passes = vec![Vec::new(); self.size()];
        for probe in self.probes.iter().filter(|probe| probe.name == probe.model) {
            self.index(&probe.model)
                .into_iter()
                .for_each(|model| passes[model].push(probe.score));
        }
        passes
    }

    /// A panel of the same condition and axis from other tallies, in this panel's codes.
    pub fn with(&self, tallies: Vec<Tally>, probes: Vec<Probe>) -> Panel {
        let labels = Labels {
            condition: &self.condition,
            axis: &self.axis,
            models: &self.models,
            groups: &self.groups,
            items: &self.items,
        };
        Panel::new(labels, tallies, probes, self.self_source)
    }

    /// The same ratings with the diagonal as the self score, whatever `--self-source` says.
    pub fn with_diagonal_only(&self) -> Panel {
        let mut panel = Panel {
            probes: Vec::new(),
            self_source: SelfSource::Ballot,
            ..self.clone()
        };
        (panel.own, panel.own_from_diagonal) = panel.self_scores();
        panel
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

    pub fn rows(&self, cell: &Cell) -> f64 {
        self.tallies_of(cell)
            .iter()
            .map(|tally| f64::from(tally.count))
            .sum()
    }

    /// Where the cells that a model received are.
    pub fn column_range(&self, target: usize) -> Range<usize> {
        self.cells.partition_point(|cell| cell.target < target)
            ..self.cells.partition_point(|cell| cell.target <= target)
    }

    /// The cells that each model received.
    pub fn columns(&self) -> impl Iterator<Item = &[Cell]> {
        (0..self.size()).map(|target| &self.cells[self.column_range(target)])
    }

    pub fn cell(&self, rater: usize, target: usize) -> Option<usize> {
        self.cells
            .binary_search_by_key(&(target, rater), |cell| (cell.target, cell.rater))
            .ok()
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

    /// The scores item by item. `cell` counts through `cells`.
    pub fn item_scores(&self, cells: &[Cell]) -> Vec<ItemScore> {
        let mut scores = Vec::new();
        for (cell, index) in cells.iter().zip(0..) {
            let mut tallies: Vec<&Tally> = self.tallies_of(cell).iter().collect();
            tallies.sort_by_key(|tally| tally.item);
            let score = |run: &[&Tally]| ItemScore {
                cell: index,
                item: run[0].item,
                score: mean(run.iter().map(|tally| tally.sum / f64::from(tally.count))),
            };
            scores.extend(tallies.chunk_by(|a, b| a.item == b.item).map(score));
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
        let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        self.groups
            .iter()
            .enumerate()
            .for_each(|(model, group)| members.entry(group).or_default().push(model));
        members
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().collect::<BTreeSet<_>>().len()
    }

    /// The share of possible cells that hold a rating.
    pub fn filled_share(&self) -> f64 {
        let (given, received) = self.given_and_received();
        let mut counts: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
        for model in 0..self.size() {
            let roles = [
                given[model] > 0,
                received[model] > 0,
                given[model] > 0 && received[model] > 0,
            ];
            counts
                .entry(&self.groups[model])
                .or_default()
                .iter_mut()
                .zip(roles)
                .for_each(|(count, has)| *count += usize::from(has));
        }
        self.cells.len() as f64
            / counts
                .values()
                .map(|[raters, targets, both]| raters * targets - both)
                .sum::<usize>() as f64
    }

    /// Each round robin as a panel of its own.
    pub fn by_group(&self) -> Vec<Cow<'_, Panel>> {
        if self.group_count() < 2 {
            return vec![Cow::Borrowed(self)];
        }
        let mut groups: BTreeMap<&str, Vec<Tally>> = BTreeMap::new();
        self.tallies.iter().for_each(|tally| {
            groups
                .entry(&self.groups[tally.target as usize])
                .or_default()
                .push(*tally)
        });
        groups
            .into_values()
            .map(|tallies| Cow::Owned(self.with(tallies, self.probes.clone())))
            .collect()
    }

    /// This panel's scores minus another's, wherever both have the same rater, target, axis and item.
    pub fn minus(&self, other: &Panel) -> Panel {
        let difference = |tally: &Tally| {
            let [target, rater] = [tally.target, tally.rater].map(|model| {
                other
                    .index(&self.models[model as usize])
                    .map(|index| index as u32)
            });
            let place = (
                target?,
                rater?,
                tally.axis,
                other
                    .items
                    .binary_search(&self.items[tally.item as usize])
                    .ok()? as u32,
            );
            let found = other.tallies.binary_search_by_key(&place, |theirs| {
                (theirs.target, theirs.rater, theirs.axis, theirs.item)
            });
            let theirs = other.tallies[found.ok()?];
            Some(Tally {
                sum: tally.sum / f64::from(tally.count) - theirs.sum / f64::from(theirs.count),
                count: 1,
                ..*tally
            })
        };
        self.with(
            self.tallies.iter().filter_map(difference).collect(),
            Vec::new(),
        )
    }
}
