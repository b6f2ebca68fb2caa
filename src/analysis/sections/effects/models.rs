//! Each model's leniency as a rater and its effect as a target.

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::{ThreeWay, TwoWay, centred};
use crate::analysis::ratings::peers::peer_scores;
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::results::{Statistic, statistics};
use crate::stats::describe::{mean, rank_from_top, sorted, weighted_mean};
use crate::stats::{Inference, Request};

statistics! {
    LENIENCY = "leniency", Score, "the leniency of {subject} as a rater";
    TARGET_EFFECT = "target_effect", Score, "the target effect of {subject}";
    ADJUSTED_SCORE = "adjusted_score", Score, "the score of {subject} adjusted for who rated it and on what";
    TWO_WAY_SCORE = "two_way_score", Score, "the peer score of {subject} once each rater's leniency is taken off";
    SELF_ENHANCEMENT = "self_enhancement", Score, "the self-enhancement of {subject} beyond its leniency and its reputation";
    ADJUSTED_RANK = "adjusted_rank", Rank, "the rank of {subject} by adjusted score";
}

/// In the order of `values`.
static FITTED: [&Statistic; 5] = [
    &LENIENCY,
    &TARGET_EFFECT,
    &ADJUSTED_SCORE,
    &TWO_WAY_SCORE,
    &SELF_ENHANCEMENT,
];

pub struct Fitted {
    pub leniency: Vec<f64>,
    pub target_effects: Vec<f64>,
}

/// Each statistic for every model in turn.
fn values(two_way: &TwoWay<'_>, three_way: Option<&ThreeWay<'_>>, draw: &Draw<'_>) -> Vec<f64> {
    let (effects, size) = (two_way.effects(draw), draw.rater.len());
    if !effects.is_connected {
        return vec![f64::NAN; FITTED.len() * size];
    }
    // Leniency and the target effect compare a model with this roster. The scores are about the population drawn from.
    let everyone = vec![1.0; size];
    let (raters, targets) = (
        centred(&effects.raters, &draw.rater),
        centred(&effects.targets, &draw.target),
    );
    let adjusted = three_way.map_or_else(
        || targets.clone(),
        |fit| centred(&fit.target_effects(draw), &draw.target),
    );
    let usual_rater = weighted_mean(
        effects
            .raters
            .iter()
            .copied()
            .zip(draw.rater.iter().copied()),
    );
    let mut values = [
        centred(&effects.raters, &everyone),
        centred(&effects.targets, &everyone),
    ]
    .concat();
    values.extend(adjusted.iter().map(|effect| effects.mean + effect));
    values.extend(effects.targets.iter().map(|effect| usual_rater + effect));
    values.extend(
        (0..size).map(|model| draw.own[model] - effects.mean - raters[model] - targets[model]),
    );
    values
}

pub fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) -> Fitted {
    let (size, two_way) = (panel.size(), TwoWay::new(panel));
    let point = values(&two_way, None, &Draw::whole(panel));
    let fitted = Fitted {
        leniency: point[..size].to_vec(),
        target_effects: point[size..2 * size].to_vec(),
    };
    if !context.wants(&[&FITTED[..], &[&ADJUSTED_RANK]].concat()) {
        return fitted;
    }
    let three_way = panel.has_items().then(|| ThreeWay::new(panel));
    let scheme = Scheme::for_fitting(panel, context, panel.tallies.len());
    let (given, received) = panel.given_and_received();
    let both: Vec<usize> = (0..size)
        .map(|model| given[model].min(received[model]) * usize::from(panel.has_self_scores()))
        .collect();
    let counts = [&given, &received, &received, &received, &both]
        .map(Vec::as_slice)
        .concat();
    let request = |(index, &count): (usize, &usize)| {
        let request = scheme.fit_request(Scope::Fitted(count));
        if matches!(index / size, 2 | 3) {
            request
        } else {
            request.against(0.0)
        }
    };
    let requests: Vec<Request> = counts.iter().enumerate().map(request).collect();
    let inferences = scheme.infer(&requests, &|draw| {
        values(&two_way, three_way.as_ref(), draw)
    });
    let adjusted: Vec<f64> = inferences[2 * size..3 * size]
        .iter()
        .map(|inference| inference.estimate.unwrap_or(f64::NAN))
        .collect();
    for (index, inference) in inferences
        .into_iter()
        .enumerate()
        .filter(|(index, _)| counts[*index] > 0)
    {
        out.add(FITTED[index / size], counts[index], inference)
            .of(&panel.models[index % size]);
    }
    let ranks: Vec<f64> = adjusted
        .iter()
        .map(|&score| rank_from_top(score, adjusted.iter().copied()))
        .collect();
    for model in (0..size).filter(|&model| received[model] > 0) {
        out.add(
            &ADJUSTED_RANK,
            received[model],
            Inference::observed(ranks[model]),
        )
        .of(&panel.models[model]);
    }
    if point.iter().all(|value| value.is_nan()) {
        out.warn("No chain of shared raters links all the targets, so leniency and adjusted scores cannot be estimated. To get them within each part, name the parts in a group column.");
    }
    if panel.axis.is_empty() {
        warn_where_peer_scores_mislead(panel, &ranks, context, out);
    }
    fitted
}

fn warn_where_peer_scores_mislead(
    panel: &Panel,
    adjusted_ranks: &[f64],
    context: &Context<'_>,
    out: &mut Findings,
) {
    let peers = peer_scores(panel, context.settings.average_over);
    let leaders: Vec<usize> = (0..panel.size())
        .filter(|&model| rank_from_top(peers[model], peers.iter().copied()) == 1.0)
        .collect();
    let adjusted_leader = adjusted_ranks.iter().position(|&rank| rank == 1.0);
    if let (Some(&leader), Some(other)) = (
        leaders
            .first()
            .filter(|_| leaders.iter().all(|&model| adjusted_ranks[model] > 1.0)),
        adjusted_leader,
    ) {
        let (name, rank, other) = (
            &panel.models[leader],
            adjusted_ranks[leader],
            &panel.models[other],
        );
        if panel.groups[leader].is_empty() {
            out.warn(format!(
                "{name} is first by peer score but number {rank} by adjusted score, where {other} leads."
            ));
        }
    }
    let sizes = sorted(panel.cells.iter().map(|cell| panel.rows(cell)));
    if let (Some(smallest), Some(largest), true) = (sizes.first(), sizes.last(), panel.has_items())
    {
        if *largest > 4.0 * smallest
            && crate::stats::describe::variance(&sizes).sqrt() > 0.3 * mean(sizes.iter().copied())
        {
            out.warn(format!("Cells rest on anything from {smallest} to {largest} ratings. Compare the peer scores with the adjusted scores."));
        }
        let mut items: Vec<Vec<bool>> = vec![vec![false; panel.items.len()]; panel.size()];
        panel
            .tallies
            .iter()
            .filter(|tally| tally.rater != tally.target)
            .for_each(|tally| items[tally.target as usize][tally.item as usize] = true);
        items.retain(|rated| rated.contains(&true));
        let is_apart = |a: &[bool], b: &[bool]| !a.iter().zip(b).any(|(a, b)| *a && *b);
        let apart: usize = (0..items.len())
            .map(|a| items[..a].iter().filter(|b| is_apart(&items[a], b)).count())
            .sum();
        if apart > 0 {
            out.warn(format!(
                "{} of models share no item, so their peer scores also reflect how hard their items were.",
                crate::base::spelling::counted(apart, "pair")
            ));
        }
    }
}
