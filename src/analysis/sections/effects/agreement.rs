//! How well raters agree with each other, and a model with itself.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::TwoWay;
use crate::analysis::ratings::{Draw, Panel, Scheme};
use crate::results::statistics;
use crate::stats::agreement::{Anova, ICC_NAMES, Metric, intraclass, krippendorff};
use crate::stats::classical::correlation;
use crate::stats::describe::mean;
use crate::stats::{Scale, TOLERANCE};

statistics! {
    ICC = "icc", Number, "the intraclass correlation {detail}";
    ALPHA = "krippendorff_alpha", Number, "Krippendorff's alpha[ for {detail} data]";
    RATER_AGREEMENT = "rater_agreement", Number, "the correlation between the scores that {subject} gave and the other raters' mean";
    RETEST_R = "retest_r", Number, "the correlation between a model's self-ratings in two passes[ ({detail})]";
}

/// Nominal and ratio distances are for scores that are a few categories.
const MOST_CATEGORIES: usize = 101;
const MOST_PASSES: usize = 5;

pub fn report(scheme: &Scheme<'_>, context: &Context<'_>, out: &mut Findings) {
    let panel = scheme.panel;
    if context.wants(&[&ICC]) {
        for (name, inference) in ICC_NAMES
            .into_iter()
            .zip(intraclass(&anova(panel), context.level))
        {
            out.add(&ICC, panel.cells.len(), inference.over("raters+targets"))
                .detail(name);
        }
    }
    if context.wants(&[&ALPHA]) {
        alpha(scheme, out);
    }
    let mut pairs = vec![(Vec::new(), Vec::new()); panel.size()];
    for column in panel.columns() {
        let total: f64 = column.iter().map(|cell| cell.score).sum();
        for cell in column.iter().filter(|_| column.len() > 1) {
            pairs[cell.rater].0.push(cell.score);
            pairs[cell.rater]
                .1
                .push((total - cell.score) / (column.len() as f64 - 1.0));
        }
    }
    for (name, (own, others)) in panel
        .models
        .iter()
        .zip(pairs)
        .filter(|(_, (own, _))| own.len() > 2)
    {
        let (inference, count) = correlation(&own, &others, context.level);
        out.add(&RATER_AGREEMENT, count, inference.over("targets"))
            .of(name);
    }
}

fn anova(panel: &Panel) -> Anova {
    // The number of classes, and the sum of squares within them.
    let within = |class: &dyn Fn(usize, usize) -> usize| {
        let mut classes: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        panel.cells.iter().for_each(|cell| {
            classes
                .entry(class(cell.rater, cell.target))
                .or_default()
                .push(cell.score)
        });
        let squares = |scores: &Vec<f64>| {
            let centre = mean(scores.iter().copied());
            scores
                .iter()
                .map(|score| (score - centre).powi(2))
                .sum::<f64>()
        };
        (
            classes.len() as f64,
            classes.values().map(squares).sum::<f64>(),
        )
    };
    let layout = TwoWay::new(panel).layout;
    let parts = crate::stats::describe::connected_parts(
        layout.levels,
        layout.rows.iter().map(|&[a, b]| (a as usize, b as usize)),
    );
    let (scores, weights) = Draw::whole(panel).scores_and_weights(panel);
    let ((groups, after_groups), (raters, after_raters), (targets, after_targets)) = (
        within(&|rater, _| parts[rater]),
        within(&|rater, _| rater),
        within(&|_, target| target),
    );
    let mut sizes: BTreeMap<usize, (f64, f64)> = BTreeMap::new();
    for column in panel.columns().filter(|column| !column.is_empty()) {
        let (squares, total) = sizes.entry(parts[column[0].rater]).or_default();
        (*squares, *total) = (
            *squares + (column.len() as f64).powi(2),
            *total + column.len() as f64,
        );
    }
    Anova {
        cells: panel.cells.len() as f64,
        raters,
        targets,
        groups,
        target_concentration: sizes.values().map(|(squares, total)| squares / total).sum(),
        after_groups,
        after_raters,
        after_targets,
        after_both: layout
            .residuals(&scores, &weights)
            .iter()
            .map(|residual| residual * residual)
            .sum(),
    }
}

fn alpha(scheme: &Scheme<'_>, out: &mut Findings) {
    let panel = scheme.panel;
    let is_category = |score: f64| {
        (0.0..MOST_CATEGORIES as f64).contains(&score) && (score - score.round()).abs() < TOLERANCE
    };
    let are_categories =
        !panel.has_items() && panel.cells.iter().all(|cell| is_category(cell.score));
    let metrics = [
        ("", Metric::Interval),
        ("ordinal", Metric::Ordinal),
        ("nominal", Metric::Nominal),
        ("ratio", Metric::Ratio),
    ];
    let metrics = &metrics[..if are_categories { 4 } else { 2 }];
    let raters = mean(
        panel
            .columns()
            .map(|column| column.len() as f64)
            .filter(|&raters| raters > 1.0),
    );
    let requests = vec![
        scheme
            .jackknife_request()
            .on(Scale::Intraclass(raters))
            .against(0.0);
        metrics.len()
    ];
    let members = panel.members();
    let values = |draw: &Draw<'_>| {
        let present = |&index: &usize| draw.weight(index, &panel.cells[index]) > 0.0;
        let unit = |target: usize| {
            panel
                .column_range(target)
                .filter(present)
                .map(|index| draw.score(index, &panel.cells[index]))
                .collect()
        };
        let groups: Vec<Vec<Vec<f64>>> = members
            .values()
            .map(|models| models.iter().copied().map(unit).collect())
            .collect();
        metrics
            .iter()
            .map(|&(_, metric)| krippendorff(&groups, metric))
            .collect()
    };
    for ((name, _), inference) in metrics.iter().zip(scheme.infer(&requests, &values)) {
        out.add(&ALPHA, panel.cells.len(), inference.within(-1.0, 1.0))
            .detail(name);
    }
}

/// The first two passes have no detail; further pairs are named by their passes.
pub fn retest(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let plain = || {
        panel
            .probes
            .iter()
            .filter(|probe| probe.name == probe.model)
    };
    let scores: BTreeMap<(&str, &str), f64> = plain()
        .map(|probe| ((probe.pass.as_str(), probe.model.as_str()), probe.score))
        .collect();
    let passes: BTreeSet<(usize, &str)> = plain()
        .map(|probe| (probe.pass.len(), probe.pass.as_str()))
        .collect();
    let passes: Vec<&str> = passes
        .into_iter()
        .map(|(_, pass)| pass)
        .take(MOST_PASSES)
        .collect();
    let models: BTreeSet<&str> = plain().map(|probe| probe.model.as_str()).collect();
    let of_pass = |pass: &str| {
        models
            .iter()
            .map(|&model| scores.get(&(pass, model)).copied().unwrap_or(f64::NAN))
            .collect::<Vec<_>>()
    };
    for (later, earlier) in
        (0..passes.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier)))
    {
        let (inference, count) = correlation(
            &of_pass(passes[earlier]),
            &of_pass(passes[later]),
            context.level,
        );
        let detail = if later == 1 {
            String::new()
        } else {
            format!("{} and {}", passes[earlier], passes[later])
        };
        out.add(&RETEST_R, count, inference.over("models"))
            .detail(&detail);
    }
}
