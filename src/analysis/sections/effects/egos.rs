//! Egos looked at again, and the figures that show when a story about them is an artefact.

use std::borrow::Cow;

use super::models::Fitted;
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::leaderboard::Scores;
use crate::analysis::ratings::peers::{ByItem, peer_scores};
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::results::statistics;
use crate::stats::classical::{correlation, holm, variance_of_mean};
use crate::stats::describe::{Scatter, mean, quantile, sorted, variance};
use crate::stats::{
    Factor, Inference, Method, Request, Scale, Status, Variance, each_draw, random,
};

statistics! {
    TYPICAL = "ego_typical", Score, "the mean of the repeated self-ratings of {subject} minus its peer score";
    MATCHED = "ego_matched", Score, "the ego of {subject} on the items that both it and its peers rated";
    P_HOLM = "ego_p_holm", Probability, "the p-value of the ego of {subject} after Holm's adjustment for all the models";
    LENIENCY_R = "ego_leniency_r", Number, "the correlation between ego and leniency as a rater";
    PEER_R = "ego_peer_r", Number, "the correlation between ego and peer score";
    PEER_R_SHUFFLED = "ego_peer_r_shuffled", Number, "the correlation between ego and peer score when self scores are shuffled between models";
    SELF_TARGET_SLOPE = "self_target_slope", Number, "the slope of the self score on the target effect";
}

pub fn report(
    groups: &[Cow<'_, Panel>],
    fits: &[Fitted],
    context: &Context<'_>,
    out: &mut Findings,
) {
    if !groups.iter().any(|panel| panel.has_self_scores()) {
        return;
    }
    let mut p_values = Vec::new();
    for panel in groups {
        typical(panel, context, out);
        if context.wants(&[&MATCHED, &P_HOLM]) {
            let scheme = Scheme::new(panel, context);
            matched(&scheme, out);
            // A bootstrap's p-value has a floor, which Holm's factor would lift above any level.
            let egos = Scores::infer(&scheme.with_method(Method::T), context, true).egos;
            p_values.extend(
                panel
                    .models
                    .iter()
                    .zip(egos)
                    .filter_map(|(name, ego)| Some((name, ego.p_value?))),
            );
        }
    }
    for ((name, _), adjusted) in p_values
        .iter()
        .zip(holm(&p_values.iter().map(|&(_, p)| p).collect::<Vec<_>>()))
    {
        out.add(&P_HOLM, p_values.len(), Inference::observed(adjusted))
            .of(name);
    }

    // For each model with both scores: its self score, peer score, leniency and target effect.
    let mut models: Vec<[f64; 4]> = Vec::new();
    for (panel, fit) in groups.iter().zip(fits) {
        let peers = peer_scores(panel, context.settings.average_over);
        let model = |model: usize| {
            [
                panel.own[model],
                peers[model],
                fit.leniency[model],
                fit.target_effects[model],
            ]
        };
        let complete: Vec<[f64; 4]> = (0..panel.size())
            .map(model)
            .filter(|[own, peer, ..]| !(own + peer).is_nan())
            .collect();
        // A group's level is its raters' as much as its members', so models are compared within their group.
        let centres: [f64; 4] =
            std::array::from_fn(|column| mean(complete.iter().map(|model| model[column])));
        models.extend(
            complete
                .iter()
                .map(|model| std::array::from_fn(|column| model[column] - centres[column])),
        );
    }
    if models.len() > 2
        && context.wants(&[&LENIENCY_R, &PEER_R, &PEER_R_SHUFFLED, &SELF_TARGET_SLOPE])
    {
        artefacts(
            std::array::from_fn(|column| models.iter().map(|model| model[column]).collect()),
            context,
            out,
        );
    }
}

/// Welch's interval, from the spread of the raters and the pooled spread of asking a model again.
fn typical(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let passes = panel.passes();
    let repeated = || passes.iter().filter(|scores| scores.len() > 1);
    let freedom: f64 = repeated().map(|scores| scores.len() as f64 - 1.0).sum();
    let re_ask = repeated()
        .map(|scores| variance(scores) * (scores.len() as f64 - 1.0))
        .sum::<f64>()
        / freedom;
    let peers = peer_scores(panel, context.settings.average_over);
    for (model, column) in panel
        .columns()
        .enumerate()
        .filter(|(model, column)| freedom > 0.0 && !column.is_empty() && !passes[*model].is_empty())
    {
        let ego = mean(passes[model].iter().copied()) - peers[model];
        let from_raters =
            variance_of_mean(&column.iter().map(|cell| cell.score).collect::<Vec<_>>());
        let total = Variance::sum(&[
            from_raters,
            Variance {
                value: re_ask / passes[model].len() as f64,
                freedom,
            },
        ]);
        let inference = match column.len() {
            0..3 => Inference::without_interval(ego, Status::TooFew),
            _ => Inference::student(ego, total, Scale::Linear, context.level, Some(0.0))
                .over("raters+passes"),
        };
        out.add(&TYPICAL, passes[model].len(), inference)
            .of(&panel.models[model]);
    }
}

fn matched(scheme: &Scheme<'_>, out: &mut Findings) {
    let panel = scheme.panel;
    if !panel.has_items() || panel.diagonal.is_empty() {
        return;
    }
    let by_item = ByItem::new(panel);
    let mut own = vec![f64::NAN; by_item.places.len()];
    let mut shared_items = vec![0; panel.size()];
    for score in panel.item_scores(&panel.diagonal) {
        let model = panel.diagonal[score.cell as usize].target;
        if let Ok(place) = by_item.places.binary_search(&(model, score.item)) {
            own[place] = score.score;
            shared_items[model] += 1;
        }
    }
    let requests: Vec<Request> = (0..panel.size())
        .map(|model| scheme.request(Scope::Column(model)).against(0.0))
        .collect();
    let egos = |(peers, draw): (Vec<f64>, &Draw<'_>)| {
        by_item.over_items(
            &own.iter()
                .zip(peers)
                .map(|(own, peer)| own - peer)
                .collect::<Vec<_>>(),
            draw,
        )
    };
    let inferences = scheme.infer_batches(&requests, &|draws| {
        by_item
            .means(draws)
            .into_iter()
            .zip(draws)
            .map(egos)
            .collect()
    });
    for ((name, inference), count) in panel
        .models
        .iter()
        .zip(inferences)
        .zip(shared_items)
        .filter(|(_, count)| *count > 0)
    {
        out.add(&MATCHED, count, inference).of(name);
    }
}

fn artefacts(
    [own, peers, leniency, target_effects]: [Vec<f64>; 4],
    context: &Context<'_>,
    out: &mut Findings,
) {
    let egos = |own: &[f64]| {
        own.iter()
            .zip(&peers)
            .map(|(own, peer)| own - peer)
            .collect::<Vec<_>>()
    };
    let (inference, count) = correlation(&egos(&own), &leniency, context.level);
    out.add(&LENIENCY_R, count, inference.over("models"));

    // An ego contains minus the peer score, so even shuffled self scores correlate with it. That is the benchmark.
    let peer_r = |own: &[f64]| Scatter::of(&egos(own), &peers).correlation();
    let shuffles = sorted(random::shuffled(
        &own,
        context.settings.resamples,
        context.settings.seed,
        peer_r,
    ));
    let negated: Vec<f64> = shuffles.iter().map(|r| -r).collect();
    let (inference, count) = correlation(&egos(&own), &peers, context.level);
    out.add(
        &PEER_R,
        count,
        inference
            .over("models")
            .with_p_value(random::permutation_p(-peer_r(&own), &negated)),
    );
    let range = [(1.0 - context.level) / 2.0, (1.0 + context.level) / 2.0]
        .map(|share| quantile(&shuffles, share));
    out.add(
        &PEER_R_SHUFFLED,
        count,
        Inference::with_interval(mean(shuffles), range, "permutation").over("models"),
    );

    let slope =
        each_draw(|weights| vec![Scatter::weighted(&target_effects, &own, &weights[0]).slope()]);
    let request = Request::new(if count > 3 {
        Method::T
    } else {
        Method::Withheld
    })
    .against(0.0);
    out.add(
        &SELF_TARGET_SLOPE,
        count,
        context
            .engine
            .infer(&[Factor::new("models", count)], &[request], &slope)
            .swap_remove(0),
    );
}
