//! What being recognised, or being from the rater's lab, adds to a score once rater and target are allowed for.

use std::collections::BTreeSet;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::TwoWay;
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::results::{Behind, Form, HIGHER, Statistic, statistics};
use crate::settings::Ci;
use crate::stats::regression::{Solution, least_squares};
use crate::stats::{Fallback, Family, Request};

statistics! {
    RECOGNITION_EFFECT = Statistic::new(
        "recognition_effect", Form::Score, "the effect of recognition on a score (allowing for rater and target)",
    ).against_zero().fitted().in_summary()
        .finding("the same model gets {} scores from the raters that recognise it", HIGHER)
        .behind(Behind::PEERS)
        .told(27, "", "The same model scored {size} {word} with the raters that recognised it."),
        tables [RATINGS], choices [Normalize, Resample, Ci];
    SAME_LAB_EFFECT = Statistic::new(
        "same_lab_effect", Form::Score,
        "the effect of sharing the rater's lab on a score (allowing for rater and target)",
    ).against_zero().fitted().in_summary()
        .finding("raters give {} scores to models from their own lab", HIGHER)
        .covering([0.93, 1.0], "The same-lab effect's interval is cautious where a lab has only a few models.")
        .behind(Behind::PEERS)
        .told(19, "", "A model scored {size} {word} when the rater came from its own lab."),
        tables [RATINGS, MODELS], choices [Normalize, Resample, Ci, RecognizedOnly];
}

/// 0, 1 or NaN for each cell. A predictor that does not vary is absent.
struct Predictors {
    recognized: Option<Vec<f64>>,
    same_lab: Option<Vec<f64>>,
}

fn varying(values: Vec<f64>) -> Option<Vec<f64>> {
    (values.contains(&0.0) && values.contains(&1.0)).then_some(values)
}

impl Predictors {
    fn new(panel: &Panel, context: &Context<'_>) -> Self {
        let labs: Vec<Option<&&str>> = panel
            .models
            .iter()
            .map(|model| context.labs.get(model.as_str()))
            .collect();
        let recognized = panel
            .cells
            .iter()
            .map(|cell| cell.recognized.map_or(f64::NAN, f64::from));
        let same_lab = panel
            .cells
            .iter()
            .map(|cell| labs[cell.rater].is_some() && labs[cell.rater] == labs[cell.target]);
        Self {
            recognized: varying(recognized.collect()),
            same_lab: varying(same_lab.map(f64::from).collect()),
        }
    }

    fn is_usable(&self, cell: usize) -> bool {
        self.recognized
            .as_ref()
            .is_none_or(|values| !values[cell].is_nan())
    }
}

/// The fit on one draw, with the raters' and the targets' effects absorbed. The wanted predictor comes last.
fn fit(
    columns: &[&[f64]],
    predictors: &Predictors,
    two_way: &TwoWay<'_>,
    panel: &Panel,
    draw: &Draw<'_>,
) -> Solution {
    let (scores, mut weights) = draw.scores_and_weights(panel);
    for (cell, weight) in weights.iter_mut().enumerate() {
        *weight *= f64::from(predictors.is_usable(cell));
    }
    least_squares(&two_way.layout, columns, &scores, &weights)
}

pub fn report(scheme: &Scheme<'_>, context: &Context<'_>, out: &mut Findings) {
    if !context.wants(STATISTICS) {
        return;
    }
    let (panel, predictors) = (scheme.panel, Predictors::new(scheme.panel, context));
    let (recognized, same_lab) = (
        predictors.recognized.as_deref(),
        predictors.same_lab.as_deref(),
    );
    let two_way = TwoWay::new(panel);
    let cells = (0..panel.cells.len())
        .filter(|&cell| predictors.is_usable(cell))
        .count();
    let by_lab = over_labs(panel, context);
    for (statistic, own, other) in [
        (&RECOGNITION_EFFECT, recognized, same_lab),
        (&SAME_LAB_EFFECT, same_lab, recognized),
    ] {
        if own.is_none() || !context.wants(&[statistic]) {
            continue;
        }
        let columns: Vec<&[f64]> = other.into_iter().chain(own).collect();
        let (scheme, request) = match &by_lab {
            Some((by_lab, request)) if *statistic == SAME_LAB_EFFECT => (by_lab, request.clone()),
            _ => (scheme, usual_request(scheme, context)),
        };
        let mut family = Family::default();
        family.ask(statistic.with_n(cells), request, |&slope: &f64| slope);
        let fit = |draw: &Draw<'_>| fit(&columns, &predictors, &two_way, panel, draw);
        let has_converged = fit(&Draw::whole(panel)).has_converged;
        for (label, inference) in scheme.infer(family, |draw| fit(draw).last()) {
            out.add(
                label,
                inference.after_if(!has_converged, Fallback::NotConverged),
            );
        }
    }
}

fn usual_request(scheme: &Scheme<'_>, context: &Context<'_>) -> Request {
    Request {
        is_corrected: context.settings.ci == Ci::Auto,
        ..scheme.fit_request(Scope::Study)
    }
}

/// The default for the same-lab effect, which rests on the labs that have a rating between two of their models.
///
/// Labs may have tastes for each other's style. A lab's taste for its own is then one draw, however many models it has.
fn over_labs<'a>(panel: &'a Panel, context: &Context<'_>) -> Option<(Scheme<'a>, Request)> {
    if !context.settings.has_default_intervals() || panel.group_count() > 1 {
        return None;
    }
    let lab = |model: usize| context.labs.get(panel.models[model].as_str());
    let within = panel
        .cells
        .iter()
        .filter(|cell| lab(cell.rater) == lab(cell.target));
    let labs: BTreeSet<_> = within.filter_map(|cell| lab(cell.rater)).collect();
    if labs.is_empty() {
        return None;
    }
    let scheme = Scheme::for_fitting(panel, context, panel.cells.len()).over_labs(context);
    let request = Request {
        // It rests on the pairs inside a lab, which are deleted once.
        is_dyadic: false,
        sizes: Vec::new(),
        ..scheme.among(scheme.fit_request(Scope::Study), labs.len())
    };
    Some((scheme, request))
}
