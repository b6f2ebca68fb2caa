//! What being recognised, or being from the rater's lab, adds to a score once rater and target are allowed for.

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::{TwoWay, variance_between_pairs};
use crate::analysis::ratings::{Draw, Scheme, Scope};
use crate::results::{Statistic, statistics};
use crate::settings::Ci;
use crate::stats::Request;
use crate::stats::additive::Regression;

statistics! {
    RECOGNITION_EFFECT = "recognition_effect", Score, "the effect of recognition on a score (allowing for rater and target)";
    SAME_LAB_EFFECT = "same_lab_effect", Score, "the effect of sharing the rater's lab on a score (allowing for rater and target)";
}

pub fn report(scheme: &Scheme<'_>, context: &Context<'_>, out: &mut Findings) {
    let panel = scheme.panel;
    let labs: Vec<Option<&&str>> = panel
        .models
        .iter()
        .map(|model| context.labs.get(model.as_str()))
        .collect();
    let recognized = panel
        .cells
        .iter()
        .map(|cell| cell.recognized.map_or(f64::NAN, f64::from))
        .collect();
    let same_lab = panel
        .cells
        .iter()
        .map(|cell| f64::from(labs[cell.rater].is_some() && labs[cell.rater] == labs[cell.target]))
        .collect();
    let varies =
        |(_, values): &(&Statistic, Vec<f64>)| values.contains(&0.0) && values.contains(&1.0);
    let (statistics, predictors): (Vec<&'static Statistic>, Vec<Vec<f64>>) = [
        (&RECOGNITION_EFFECT, recognized),
        (&SAME_LAB_EFFECT, same_lab),
    ]
    .into_iter()
    .filter(varies)
    .unzip();
    if statistics.is_empty() || !context.wants(&statistics) {
        return;
    }
    let is_usable: Vec<bool> = (0..panel.cells.len())
        .map(|cell| predictors.iter().all(|values| !values[cell].is_nan()))
        .collect();
    let layout = TwoWay::new(panel).layout;
    let regression = |draw: &Draw<'_>| {
        let (scores, mut weights) = draw.scores_and_weights(panel);
        weights
            .iter_mut()
            .zip(&is_usable)
            .for_each(|(weight, &is_usable)| *weight *= f64::from(is_usable));
        let predictors: Vec<Vec<f64>> = predictors
            .iter()
            .map(|values| layout.residuals(values, &weights))
            .collect();
        Regression::fit(&predictors, &layout.residuals(&scores, &weights), &weights)
    };
    let corrects = context.settings.ci == Ci::Auto && scheme.counts_cells_twice();
    let request = |influence: &Vec<f64>| Request {
        counted_twice: if corrects {
            variance_between_pairs(panel, influence)
        } else {
            0.0
        },
        ..scheme.fit_request(Scope::Study).against(0.0)
    };
    let requests: Vec<Request> = regression(&Draw::whole(panel))
        .influence
        .iter()
        .map(request)
        .collect();
    for (statistic, inference) in statistics
        .into_iter()
        .zip(scheme.infer(&requests, &|draw| regression(draw).coefficients))
    {
        out.add(
            statistic,
            is_usable.iter().filter(|&&is_usable| is_usable).count(),
            inference,
        );
    }
}
