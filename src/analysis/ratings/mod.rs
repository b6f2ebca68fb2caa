//! Ratings made ready for statistics: reduced to cells, normalised, and arranged for resampling.
//!
//! The polars pipeline runs through `reduce`, `self_ratings`, `tallies` and `normalize`, and ends in a [`Panel`].

mod checks;
mod draw;
pub mod fit;
pub mod labs;
mod normalize;

mod packing;
pub mod pairs;
mod panel;
pub mod peers;
mod reduce;
mod requests;
mod scheme;
pub mod scores;
mod self_ratings;
mod shelf;
mod tallies;
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use draw::Draw;
use panel::Source;
pub use panel::{Cell, Panel, Tally};
use reduce::Labels;
pub use requests::Scope;
pub use scheme::Scheme;
use self_ratings::SelfRatings;
pub use shelf::Shelf;
use tallies::Tallies;

use super::context::Context;
use super::findings::Findings;
use crate::base::error::{Error, Result};
use crate::base::gather::by;
use crate::base::messages::{AnalysisFault, AnalysisWarning};
use crate::settings::{AverageOver, Resample, Section, Settings};
use crate::study::schema::{MOST_AXES, MOST_CONDITIONS, RATINGS};

pub struct Ratings {
    /// For each condition: the mean over axes, then each axis where there are several.
    by_condition: BTreeMap<String, Vec<Panel>>,
    labels: Arc<Labels>,
    pub has_items: bool,
    pub notes: Findings,
}

impl Ratings {
    pub fn conditions(&self) -> impl Iterator<Item = &str> {
        self.by_condition.keys().map(String::as_str)
    }

    pub fn panels(&self, condition: &str) -> &[Panel] {
        self.by_condition.get(condition).map_or(&[], Vec::as_slice)
    }

    pub fn all_panels(&self) -> impl Iterator<Item = &Panel> {
        self.by_condition.values().flatten()
    }

    pub fn models(&self) -> BTreeSet<String> {
        self.all_panels()
            .flat_map(|panel| &panel.models)
            .cloned()
            .collect()
    }

    pub fn group_of(&self, model: &str) -> Option<&str> {
        self.labels.groups.get(model).map(String::as_str)
    }

    /// For each condition whose ratings fall into parts that no rater links: each model's part, named by a member.
    pub fn parts(&self) -> BTreeMap<String, BTreeMap<String, String>> {
        let mut all = BTreeMap::new();
        for (condition, panels) in &self.by_condition {
            let (models, parts) = (&panels[0].models, panels[0].connected_parts());
            if !panels[0].cells.is_empty() && by(&parts, |&&part| part).len() > 1 {
                let named = models
                    .iter()
                    .zip(parts)
                    .map(|(model, part)| (model.clone(), models[part].clone()));
                all.insert(condition.clone(), named.collect());
            }
        }
        all
    }
}

/// Summing over the items is much quicker, where nothing will need them.
fn needs_items(settings: &Settings) -> bool {
    matches!(
        settings.resample,
        Resample::Auto | Resample::Items | Resample::ModelsAndItems
    ) || settings.average_over == AverageOver::Items
        || settings.runs(Section::Effects)
        || settings.runs(Section::Reviews)
        || settings.runs(Section::Agreement)
        || settings.detect.is_some()
}

pub fn load(context: &Context<'_>) -> Result<Ratings> {
    let reduced = reduce::reduce(context, needs_items(context.settings))?;
    let counts = [
        ("axis", reduced.labels.axes.len() - 1, MOST_AXES),
        ("condition", reduced.conditions.len(), MOST_CONDITIONS),
    ];
    if let Some((column, _, limit)) = counts.into_iter().find(|(_, count, limit)| count > limit) {
        return Err(Error::new(AnalysisFault::TooManyLevels { column, limit }));
    }
    // Where every text bore a false name, the section on names still has its rows.
    let has_only_false_names = reduced.conditions.is_empty() && !context.is_emptied(&RATINGS)?;
    if context.study.has(&RATINGS) && !has_only_false_names {
        checks::settings_fit(context, &reduced)?;
    }
    let self_ratings = SelfRatings::new(context, reduced.conditions.keys())?;
    let mut notes = Findings::default();
    let mut conditions = reduced.conditions;
    let none = Tallies::empty(&reduced.labels)?;
    if conditions.is_empty() && self_ratings.conditions.iter().eq([""]) {
        conditions.insert(String::new(), none.clone());
    }
    // Ratings or self-ratings that have no condition serve every condition that has none of its own.
    for condition in &self_ratings.conditions {
        if !condition.is_empty() && !conditions.contains_key(condition) {
            let shared = conditions.get("").cloned();
            if shared.is_none() && context.study.has(&RATINGS) {
                notes.warn(AnalysisWarning::SelfRatingsWithoutRatings {
                    condition: condition.clone(),
                });
            }
            conditions.insert(condition.clone(), shared.unwrap_or_else(|| none.clone()));
        }
    }
    let mut by_condition = BTreeMap::new();
    for (condition, tallies) in conditions {
        let panels = panels(
            &condition,
            &tallies,
            &self_ratings.serving(&condition)?,
            context,
            &mut notes,
        )?;
        by_condition.insert(condition, panels);
    }
    Ok(Ratings {
        by_condition,
        labels: reduced.labels,
        has_items: reduced.has_items,
        notes,
    })
}

/// One condition's panels: the mean over axes, then each axis where there are several.
fn panels(
    condition: &str,
    tallies: &Tallies,
    self_ratings: &SelfRatings,
    context: &Context<'_>,
    notes: &mut Findings,
) -> Result<Vec<Panel>> {
    let probed_axes = self_ratings.axes_by_model()?;
    let axes: BTreeSet<&str> = if tallies.is_empty() {
        probed_axes.values().flatten().copied().collect()
    } else {
        tallies.axes()?
    };
    let mut wanted = vec![""];
    if axes.len() > 1 && !context.focus.skips_axes {
        wanted.extend(axes.iter().filter(|axis| !axis.is_empty()));
    }
    let mut panels = Vec::new();
    for axis in wanted {
        notes.within(condition, axis);
        let source = Source {
            tallies: tallies.on_axis(axis)?,
            probes: self_ratings.probes(axis)?,
        };
        let panel = Panel::new(condition, axis, source, context.settings.self_source)?;
        if axis.is_empty() {
            checks::warn_of_uneven_averages(&panel, &axes, &probed_axes, context, notes);
        }
        panels.push(normalize::apply(panel, context.settings.normalize, notes)?);
    }
    Ok(panels)
}
