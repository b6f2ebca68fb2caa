//! How well raters agree with each other, and a model with itself.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::TwoWay;
use crate::analysis::ratings::{Cell, Draw, Panel, Scheme};
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Behind, Form, Statistic, statistics};
use crate::stats::agreement::{Anova, Counted, ICC_NAMES, Metric, intraclass, krippendorff};
use crate::stats::classical::correlation;
use crate::stats::describe::mean;
use crate::stats::{Family, Request, Scale, TOLERANCE};

statistics! {
    ICC = Statistic::new("icc", Form::Number, "the intraclass correlation {detail} of the raters' means over items")
        .against_zero(),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
    ALPHA = Statistic::correlation(
        "krippendorff_alpha", "Krippendorff's alpha[ for {detail} data] of the raters' means over items",
    ), tables [RATINGS], choices [Normalize, Resample, RecognizedOnly];
    RATER_AGREEMENT = Statistic::correlation(
        "rater_agreement", "the correlation between the scores that {subject} gave and the other raters' mean",
    )
        .behind(Behind::GIVEN),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
    RETEST_R = Statistic::correlation(
        "retest_r", "the correlation between a model's self-ratings in two passes[ ({detail})]",
    )
        .behind(Behind::OWN),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, RecognizedOnly];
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
            out.add(
                ICC.with_n(panel.cells.len()).detail(name),
                inference.over("raters+targets"),
            );
        }
    }
    if context.wants(&[&ALPHA]) {
        alpha(scheme, out);
    }
    let (mut own, mut others) = (
        vec![Vec::new(); panel.size()],
        vec![Vec::new(); panel.size()],
    );
    for column in panel.columns().filter(|column| column.len() > 1) {
        let total: f64 = column.iter().map(|cell| cell.score).sum();
        for cell in column {
            own[cell.rater].push(cell.score);
            others[cell.rater].push((total - cell.score) / (column.len() as f64 - 1.0));
        }
    }
    for rater in (0..panel.size()).filter(|&rater| own[rater].len() > 2) {
        let (inference, count) = correlation(&own[rater], &others[rater], context.level);
        out.add(
            RATER_AGREEMENT.with_n(count).of(&panel.models[rater]),
            inference.over("targets"),
        );
    }
}

/// The number of classes, and the sum of squares within them.
fn within(panel: &Panel, class: impl Fn(&Cell) -> usize) -> (f64, f64) {
    let classes = by(&panel.cells, |cell| class(cell));
    let mut squares = 0.0;
    for cells in classes.values() {
        let centre = mean(cells.iter().map(|cell| cell.score));
        squares += cells
            .iter()
            .map(|cell| (cell.score - centre).powi(2))
            .sum::<f64>();
    }
    (classes.len() as f64, squares)
}

fn anova(panel: &Panel) -> Anova {
    let two_way = TwoWay::new(panel);
    let parts = two_way.parts();
    let (groups, after_groups) = within(panel, |cell| parts[cell.rater]);
    let (raters, after_raters) = within(panel, |cell| cell.rater);
    let (targets, after_targets) = within(panel, |cell| cell.target);
    let mut target_concentration = 0.0;
    for columns in by(
        panel.columns().filter(|column| !column.is_empty()),
        |column| parts[column[0].rater],
    )
    .values()
    {
        let sizes = columns.iter().map(|column| column.len() as f64);
        target_concentration +=
            sizes.clone().map(|size| size * size).sum::<f64>() / sizes.sum::<f64>();
    }
    let (scores, weights) = Draw::whole(panel).scores_and_weights(panel);
    Anova {
        cells: panel.cells.len() as f64,
        raters,
        targets,
        groups,
        target_concentration,
        after_groups,
        after_raters,
        after_targets,
        after_both: two_way
            .layout
            .residuals(&scores, &weights)
            .iter()
            .map(|residual| residual * residual)
            .sum(),
    }
}

fn is_category(score: f64) -> bool {
    (0.0..MOST_CATEGORIES as f64).contains(&score) && (score - score.round()).abs() < TOLERANCE
}

/// The scores that each target of each group received.
type Received = Vec<Vec<Counted>>;

fn received(panel: &Panel, target: usize, draw: &Draw<'_>) -> Counted {
    let present = panel
        .column_range(target)
        .filter(|&index| draw.weight(index, &panel.cells[index]) > 0.0);
    Counted::new(present.map(|index| draw.score(index, &panel.cells[index])))
}

fn alpha(scheme: &Scheme<'_>, out: &mut Findings) {
    let panel = scheme.panel;
    let mut metrics = vec![("", Metric::Interval), ("ordinal", Metric::Ordinal)];
    if !panel.has_items() && panel.cells.iter().all(|cell| is_category(cell.score)) {
        metrics.extend([("nominal", Metric::Nominal), ("ratio", Metric::Ratio)]);
    }
    let raters = mean(
        panel
            .columns()
            .map(|column| column.len() as f64)
            .filter(|&raters| raters > 1.0),
    );
    let mut family = Family::default();
    for (name, metric) in metrics {
        let request = Request {
            is_corrected: false,
            ..scheme.jackknife_request().on(Scale::Intraclass(raters))
        };
        family.ask(
            ALPHA.with_n(panel.cells.len()).detail(name),
            request,
            move |groups: &Received| krippendorff(groups, metric),
        );
    }
    let members = panel.members();
    out.add_all(scheme.infer(family, |draw| {
        members
            .values()
            .map(|models| {
                models
                    .iter()
                    .map(|&target| received(panel, target, draw))
                    .collect()
            })
            .collect()
    }));
}

/// The first two passes have no detail; further pairs are named by their passes.
pub fn retest(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let plain = || panel.probes.iter().filter(|probe| probe.is_plain());
    let models: BTreeSet<&str> = plain().map(|probe| probe.model.as_str()).collect();
    // By length first, so that pass 10 follows pass 9.
    let passes = by(plain(), |probe| (probe.pass.len(), probe.pass.as_str()));
    if passes.len() > MOST_PASSES {
        out.warn(AnalysisWarning::TooManyPasses { most: MOST_PASSES });
    }
    let mut earlier_passes: Vec<(&str, Vec<f64>)> = Vec::new();
    for ((_, pass), probes) in passes.into_iter().take(MOST_PASSES) {
        let by_model: BTreeMap<&str, f64> = probes
            .iter()
            .map(|probe| (probe.model.as_str(), probe.score))
            .collect();
        let scores: Vec<f64> = models
            .iter()
            .map(|model| by_model.get(model).copied().unwrap_or(f64::NAN))
            .collect();
        for (earlier, earlier_scores) in &earlier_passes {
            let (inference, count) = correlation(earlier_scores, &scores, context.level);
            let detail = if earlier_passes.len() == 1 {
                String::new()
            } else {
                format!("{earlier} and {pass}")
            };
            out.add(
                RETEST_R.with_n(count).detail(&detail),
                inference.over("models"),
            );
        }
        earlier_passes.push((pass, scores));
    }
}
