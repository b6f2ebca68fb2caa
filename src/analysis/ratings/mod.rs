//! Ratings made ready for statistics: reduced to cells, normalised, and arranged for resampling.

pub mod fit;
mod normalize;
pub mod pairs;
mod panel;
pub mod peers;
mod reduce;
mod scheme;
mod self_ratings;

use std::collections::BTreeSet;

pub use panel::{Cell, Panel, Probe, Tally};
pub use scheme::{Draw, Scheme, Scope};

use super::context::{Context, by};
use super::findings::Findings;
use crate::base::error::{Error, Result};
use crate::base::spelling::{counted, listed};
use crate::settings::{AverageOver, Resample, Section};
use crate::study::schema::{RATINGS, SELF_RATINGS};
use crate::table::old::Row;

pub struct Ratings {
    /// For each condition: the mean over axes, then each axis where there are several.
    pub panels: Vec<Panel>,
    pub has_items: bool,
    pub notes: Findings,
}

pub fn load(context: &Context<'_>) -> Result<Ratings> {
    let settings = context.settings;
    let resamples_items = matches!(
        settings.resample,
        Resample::Auto | Resample::Items | Resample::ModelsAndItems
    );
    let keeps_items = resamples_items
        || settings.average_over == AverageOver::Items
        || settings.runs(Section::Effects)
        || settings.runs(Section::Reviews);
    let reduced = reduce::reduce(context, keeps_items)?;
    if context.study.has(&RATINGS) {
        check_settings_fit(context, &reduced)?;
    }
    let all_probes = self_ratings::by_condition(&context.rows(&SELF_RATINGS)?, &reduced.conditions);
    let mut notes = Findings::default();
    let mut panels = Vec::new();
    let has_items = reduced.has_items;
    let mut conditions = reduced.conditions;
    if conditions.is_empty() && all_probes.keys().eq([&""]) {
        conditions.push((String::new(), Vec::new()));
    }
    // Ratings or self-ratings that have no condition serve every condition that has none of its own.
    for &condition in all_probes.keys().filter(|condition| !condition.is_empty()) {
        if let Err(place) = conditions.binary_search_by(|(name, _)| name.as_str().cmp(condition)) {
            let shared = conditions
                .first()
                .filter(|(name, _)| name.is_empty())
                .map(|(_, tallies)| tallies.clone());
            if shared.is_none() && context.study.has(&RATINGS) {
                notes.warn(format!(
                    "No rating has the condition \"{condition}\", so its self-ratings give no ego."
                ));
            }
            conditions.insert(place, (condition.to_owned(), shared.unwrap_or_default()));
        }
    }
    for (condition, tallies) in conditions {
        notes.within(&condition, "");
        let probe_rows = self_ratings::serving(&all_probes, &condition);
        let mut is_used = vec![false; reduced.axes.len()];
        tallies
            .iter()
            .for_each(|tally| is_used[tally.axis as usize] = true);
        let used = reduced
            .axes
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| *is_used)
            .map(|(axis, _)| axis.as_str());
        let axes: BTreeSet<&str> = if tallies.is_empty() {
            by(&probe_rows, "axis").into_keys().collect()
        } else {
            used.collect()
        };
        let build = |axis: &str, tallies: Vec<Tally>| {
            let probes = self_ratings::probes(&probe_rows, axis);
            Panel::new(
                panel::Labels {
                    condition: &condition,
                    axis,
                    models: &reduced.models,
                    groups: &reduced.groups,
                    items: &reduced.items,
                },
                tallies,
                probes,
                settings.self_source,
            )
        };
        let mut by_axis = Vec::new();
        for axis in axes
            .iter()
            .filter(|axis| !axis.is_empty() && axes.len() > 1 && !context.focus.skips_axes)
        {
            by_axis.push(build(
                axis,
                tallies
                    .iter()
                    .filter(|tally| reduced.axes[tally.axis as usize] == *axis)
                    .copied()
                    .collect(),
            ));
        }
        let overall = build("", tallies);
        warn_of_uneven_averages(&overall, &axes, &probe_rows, context, &mut notes);
        for panel in [overall].into_iter().chain(by_axis) {
            notes.within(&condition, &panel.axis);
            panels.push(normalize::apply(panel, settings.normalize, &mut notes)?);
        }
    }
    Ok(Ratings {
        panels,
        has_items,
        notes,
    })
}

fn check_settings_fit(context: &Context<'_>, reduced: &reduce::Reduced) -> Result<()> {
    let settings = context.settings;
    let needs_items = |flag: String| {
        Err(Error::new(format!("{flag} needs ratings of several items"))
            .help("name their column with --map item=COLUMN"))
    };
    match settings.resample {
        _ if reduced.conditions.is_empty() => Err(Error::new("the filters leave no ratings")
            .help("--recognized-only needs a recognized column; or exclude fewer models")),
        _ if settings.recognized_only
            && reduced
                .conditions
                .iter()
                .flat_map(|(_, tallies)| tallies)
                .all(|tally| tally.rater == tally.target) =>
        {
            Err(
                Error::new("--recognized-only leaves no ratings of other models")
                    .help("name the column with --map recognized=COLUMN"),
            )
        }
        Resample::Items | Resample::ModelsAndItems if !reduced.has_items => {
            needs_items(format!("--resample {}", settings.resample))
        }
        _ if settings.average_over == AverageOver::Items && !reduced.has_items => {
            needs_items("--average-over items".to_owned())
        }
        Resample::Labs if context.labs.values().collect::<BTreeSet<_>>().len() < 2 => {
            Err(Error::new("--resample labs needs models from several labs")
                .help("add a models table with a lab column"))
        }
        _ => Ok(()),
    }
}

/// Where a self score and a peer score average different things, part of an ego is only that.
fn warn_of_uneven_averages(
    panel: &Panel,
    axes: &BTreeSet<&str>,
    probe_rows: &[Row<'_>],
    context: &Context<'_>,
    notes: &mut Findings,
) {
    let lacking = panel
        .cells
        .iter()
        .chain(&panel.diagonal)
        .filter(|cell| axes.len() > 1 && panel.parts(cell).count() < axes.len())
        .count();
    if lacking > 0 {
        notes.warn(format!(
            "In {}, some of the {} axes are missing. The mean there is over the axes that are present.",
            counted(lacking, "cell"),
            axes.len()
        ));
    }
    let has_other_axes = |(_, rows): &(&str, Vec<Row<'_>>)| !by(rows, "axis").keys().eq(axes);
    let models: Vec<&str> = by(probe_rows, "model")
        .into_iter()
        .filter(has_other_axes)
        .map(|(model, _)| model)
        .collect();
    if !models.is_empty() && !panel.cells.is_empty() {
        notes.warn(format!("The self-ratings by {} are not on the same axes as the ratings. Figures over all axes then compare different things; use those of single axes.", listed(models)));
    }
    let is_uneven = |cell: &Cell| {
        panel
            .parts(cell)
            .any(|part| part.iter().any(|tally| tally.count != part[0].count))
    };
    if context.settings.average_over == AverageOver::Items && panel.diagonal.iter().any(is_uneven) {
        notes.warn("--average-over items weighs items alike in peer scores, but a self score pools its rows, and some items have more. Use ego_matched in the place of ego.");
    }
}
