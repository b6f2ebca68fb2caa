//! The default interval of the costume shift.
//!
//! A good model raises the shift as a name and lowers it as a wearer, so it is deleted in both roles at once. Its self
//! score also depends on the items and on its lab, as in the ratings.

use std::collections::BTreeSet;

use super::{SHIFT, Trial};
use crate::analysis::context::Context;
use crate::analysis::ratings::{Draw, Panel, Scheme};
use crate::stats::describe::weighted_mean;
use crate::stats::{Family, Inference};

/// A trial with its models' places in the panel.
struct Placed {
    wearer: usize,
    name: usize,
    score: f64,
}

fn placed(trial: &Trial<'_>, panel: &Panel) -> Option<Placed> {
    Some(Placed {
        wearer: panel.index(trial.wearer)?,
        name: panel.index(trial.name)?,
        score: trial.score,
    })
}

fn shift(trials: &[Placed], draw: &Draw<'_>) -> f64 {
    weighted_mean(trials.iter().map(|trial| {
        let weight = draw.rater[trial.wearer] * draw.rater[trial.name];
        (trial.score - draw.own[trial.wearer], weight)
    }))
}

/// `None` under an explicit `--ci` or `--resample`, and unless the wearers and names are models of one round robin.
pub(super) fn over_models(
    trials: &[Trial<'_>],
    panel: &Panel,
    context: &Context<'_>,
) -> Option<Inference> {
    if !context.settings.has_default_intervals()
        || !context.wants(&[&SHIFT])
        || panel.cells.is_empty()
    {
        return None;
    }
    let trials: Vec<Placed> = trials
        .iter()
        .map(|trial| placed(trial, panel))
        .collect::<Option<_>>()?;
    let scheme = Scheme::new(panel, context).allowing_for_labs(context);
    if !scheme.is_round_robin() {
        return None;
    }
    let wearers: BTreeSet<usize> = trials.iter().map(|trial| trial.wearer).collect();
    let names: BTreeSet<usize> = trials.iter().map(|trial| trial.name).collect();
    let request = scheme.among(scheme.jackknife_request(), wearers.len().min(names.len()));
    let mut family = Family::default();
    family.add((), request.against(0.0), |&shift: &f64| shift);
    let (_, inference) = scheme.infer(family, |draw| shift(&trials, draw)).pop()?;
    Some(inference)
}
