//! Whether the ratings suit the settings, and whether their averages compare like with like.

use std::collections::{BTreeMap, BTreeSet};

use super::reduce::Reduced;
use super::{Cell, Panel};
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisFault, AnalysisWarning};
use crate::settings::{AverageOver, Resample};

pub fn settings_fit(context: &Context<'_>, reduced: &Reduced) -> Result<()> {
    let settings = context.settings;
    let fault = if reduced.conditions.is_empty() {
        AnalysisFault::NoRatingsLeft
    } else if settings.recognized_only && !has_ratings_of_others(reduced)? {
        AnalysisFault::NoRecognizedRatings
    } else if matches!(
        settings.resample,
        Resample::Items | Resample::ModelsAndItems
    ) && !reduced.has_items
    {
        AnalysisFault::NeedsItems {
            flag: format!("--resample {}", settings.resample),
        }
    } else if settings.average_over == AverageOver::Items && !reduced.has_items {
        AnalysisFault::NeedsItems {
            flag: "--average-over items".to_owned(),
        }
    } else if settings.resample == Resample::Labs
        && context.labs.values().collect::<BTreeSet<_>>().len() < 2
    {
        AnalysisFault::NeedsLabs
    } else {
        return Ok(());
    };
    Err(Error::new(fault))
}

fn has_ratings_of_others(reduced: &Reduced) -> Result<bool> {
    for tallies in reduced.conditions.values() {
        if tallies.codes("rater")? != tallies.codes("target")? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where a self score and a peer score average different things, part of an ego is only that.
pub fn warn_of_uneven_averages(
    panel: &Panel,
    axes: &BTreeSet<&str>,
    probed_axes: &BTreeMap<&str, BTreeSet<&str>>,
    context: &Context<'_>,
    notes: &mut Findings,
) {
    if axes.len() > 1 {
        let all = panel.cells.iter().chain(&panel.diagonal);
        let cells = all
            .filter(|cell| panel.parts(cell).count() < axes.len())
            .count();
        if cells > 0 {
            notes.warn(AnalysisWarning::MissingAxes {
                cells,
                axes: axes.len(),
            });
        }
    }
    let differing = probed_axes.iter().filter(|(_, own)| *own != axes);
    let models: Vec<String> = differing.map(|(&model, _)| model.to_owned()).collect();
    if !models.is_empty() && !panel.cells.is_empty() {
        notes.warn(AnalysisWarning::SelfRatingsOnOtherAxes { models });
    }
    if context.settings.average_over == AverageOver::Items
        && panel.diagonal.iter().any(|cell| is_uneven(panel, cell))
    {
        notes.warn(AnalysisWarning::SelfScorePoolsItems);
    }
}

/// Whether some of a cell's items have more rows than others.
fn is_uneven(panel: &Panel, cell: &Cell) -> bool {
    panel
        .parts(cell)
        .any(|part| part.iter().any(|tally| tally.count != part[0].count))
}
