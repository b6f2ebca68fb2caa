//! The social relations model: how much of a score is the rater, the target, and the two together.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::{Draw, Panel, Scheme};
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, Statistic, statistics};
use crate::settings::Ci;
use crate::stats::describe::weighted_mean;
use crate::stats::social_relations::{Components, LARGEST_INCOMPLETE_GROUP, components};
use crate::stats::{Family, Method, Request, Scale};

statistics! {
    RATER_VARIANCE = Statistic::new("rater_variance", Form::Score, "the variance between raters").against_zero().squared(),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    TARGET_VARIANCE = Statistic::new("target_variance", Form::Score, "the variance between targets").against_zero().squared(),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    DYAD_VARIANCE = Statistic::new("dyad_variance", Form::Score, "the variance peculiar to a rater and a target")
        .against_zero().squared().fitted(),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    RATER_TARGET_COVARIANCE = Statistic::new(
        "rater_target_covariance", Form::Score, "the covariance between a model's leniency and its target effect",
    ).against_zero().squared(),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    DYAD_COVARIANCE = Statistic::new(
        "dyad_covariance", Form::Score, "the covariance between two models' scores for each other",
    ).against_zero().squared().fitted(),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
}

/// Each group's components, weighted by one less than its size.
struct Groups(Vec<(Components, f64)>);

impl Groups {
    fn new(panel: &Panel, groups: &BTreeMap<&str, Vec<usize>>, draw: &Draw<'_>) -> Self {
        let mut place = vec![0; panel.size()];
        let mut found = Vec::new();
        for members in groups.values() {
            let drawn: Vec<usize> = members
                .iter()
                .copied()
                .filter(|&model| draw.rater[model] + draw.target[model] > 0.0)
                .collect();
            for (index, &model) in drawn.iter().enumerate() {
                place[model] = index;
            }
            let mut grid = Array2::from_elem((drawn.len(), drawn.len()), f64::NAN);
            for index in drawn.iter().flat_map(|&target| panel.column_range(target)) {
                let cell = &panel.cells[index];
                if draw.weight(index, cell) > 0.0 {
                    grid[[place[cell.rater], place[cell.target]]] = draw.score(index, cell);
                }
            }
            found
                .extend(components(&grid).map(|components| (components, drawn.len() as f64 - 1.0)));
        }
        Self(found)
    }

    /// Where no group can be fitted, the estimates are empty and say so themselves.
    fn caution(&self, groups: usize, out: &mut Findings) {
        if (1..groups).contains(&self.0.len()) {
            out.warn(AnalysisWarning::GroupsWithoutVariances {
                groups: groups - self.0.len(),
            });
        }
        if self.0.iter().any(|(group, _)| group.reciprocity.is_nan())
            && self.pooled(|group| group.rater_target).is_finite()
        {
            out.warn(AnalysisWarning::ReciprocityTakenAsZero);
        }
    }

    fn pooled(&self, value: fn(&Components) -> f64) -> f64 {
        weighted_mean(
            self.0
                .iter()
                .map(|(components, weight)| (value(components), *weight)),
        )
    }
}

pub fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    if !context.wants(STATISTICS) {
        return;
    }
    let groups = panel.members();
    let largest = groups.values().map(Vec::len).max().unwrap_or(0);
    let is_complete = panel.cells.len()
        == groups
            .values()
            .map(|members| members.len() * (members.len() - 1))
            .sum::<usize>();
    if !is_complete && largest > LARGEST_INCOMPLETE_GROUP {
        return out.warn(AnalysisWarning::TooManyModelsForVariances {
            most: LARGEST_INCOMPLETE_GROUP,
        });
    }
    // With missing cells each fit inverts a matrix, and deleting single cells would make that thousands of fits.
    let cost = if is_complete {
        panel.cells.len()
    } else {
        8 * largest.pow(3)
    };
    let scheme = Scheme::for_fitting(panel, context, cost).allowing_for_labs(context);
    let mut plain = Request {
        is_corrected: false,
        sizes: Vec::new(),
        ..scheme.jackknife_request()
    };
    if scheme.resamples_cells() {
        plain.method = Method::Withheld;
    }
    let whole = Groups::new(panel, &groups, &Draw::whole(panel));
    whole.caution(groups.len(), out);
    // A sum of squares is skewed, so its interval is built on its logarithm.
    let raters = plain
        .clone()
        .on(Scale::Log(whole.pooled(|group| group.rater_noise)));
    let targets = plain
        .clone()
        .on(Scale::Log(whole.pooled(|group| group.target_noise)));
    let pairs = Request {
        is_corrected: context.settings.ci == Ci::Auto,
        ..plain.clone()
    };
    let dyads = pairs.clone().on(Scale::Log(0.0));
    let models = panel.size();
    let mut family = Family::default();
    family.ask(RATER_VARIANCE.with_n(models), raters, |fit: &Groups| {
        fit.pooled(|group| group.rater)
    });
    family.ask(TARGET_VARIANCE.with_n(models), targets, |fit| {
        fit.pooled(|group| group.target)
    });
    family.ask(DYAD_VARIANCE.with_n(models), dyads, |fit| {
        fit.pooled(|group| group.dyad)
    });
    family.ask(RATER_TARGET_COVARIANCE.with_n(models), plain, |fit| {
        fit.pooled(|group| group.rater_target)
    });
    family.ask(DYAD_COVARIANCE.with_n(models), pairs, |fit| {
        fit.pooled(|group| group.reciprocity)
    });
    out.add_all(scheme.infer(family, |draw| Groups::new(panel, &groups, draw)));
}
