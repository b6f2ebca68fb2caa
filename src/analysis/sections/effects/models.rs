//! Each model's leniency as a rater and its effect as a target.

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::{ADJUSTED_SCORE, ThreeWay, TwoWay, centred};
use crate::analysis::ratings::peers::peer_scores;
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::base::messages::AnalysisWarning;
use crate::results::{Behind, Form, Listing, Role, Statistic, statistics};
use crate::stats::describe::{mean, rank_from_top, sorted, variance, weighted_mean};
use crate::stats::{Fallback, Family};

statistics! {
    LENIENCY = Statistic::new("leniency", Form::Score, "the leniency of {subject} as a rater")
        .against_zero().needing_link().fitted()
        .behind(Behind::GIVEN),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    TARGET_EFFECT = Statistic::new("target_effect", Form::Score, "the target effect of {subject}")
        .against_zero().needing_link().fitted()
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    TWO_WAY_SCORE = Statistic::new(
        "two_way_score", Form::Score, "the peer score of {subject} once each rater's leniency is taken off",
    ).level().needing_link().fitted().listed(Listing::Nowhere)
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    SELF_ENHANCEMENT = Statistic::new(
        "self_enhancement", Form::Score, "the self-enhancement of {subject} beyond its leniency and its reputation",
    ).against_zero().fitted()
        .behind(Behind::role(Role::Either)),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, Resample, Ci, SelfSource, RecognizedOnly];
    ADJUSTED_RANK = Statistic::new("adjusted_rank", Form::Rank, "the rank of {subject} by adjusted score")
        .ranking(&ADJUSTED_SCORE).needing_link()
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
}

/// A value for each model, or NaN.
pub struct Fit {
    pub leniency: Vec<f64>,
    pub target_effects: Vec<f64>,
    adjusted_scores: Vec<f64>,
    two_way_scores: Vec<f64>,
    self_enhancement: Vec<f64>,
    is_connected: bool,
    has_converged: bool,
}

fn are_undefined(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_nan())
}

impl Fit {
    fn new(two_way: &TwoWay<'_>, three_way: Option<&ThreeWay<'_>>, draw: &Draw<'_>) -> Self {
        let (mut effects, size) = (two_way.effects(draw), draw.rater.len());
        let mut has_converged = !are_undefined(&effects.targets);
        if !effects.is_connected {
            effects.raters.fill(f64::NAN);
            effects.targets.fill(f64::NAN);
        }
        let (raters, targets) = (
            centred(&effects.raters, &draw.rater),
            centred(&effects.targets, &draw.target),
        );
        let adjusted = match three_way
            .filter(|_| effects.is_connected)
            .map(|fit| fit.target_effects(draw))
        {
            None => targets.clone(),
            Some(None) => vec![f64::NAN; size],
            Some(Some(effects)) => {
                has_converged &= !are_undefined(&effects);
                centred(&effects, &draw.target)
            }
        };
        let usual_rater = weighted_mean(
            effects
                .raters
                .iter()
                .copied()
                .zip(draw.rater.iter().copied()),
        );
        // Leniency and the target effect compare a model with this roster. The scores are about the population drawn from.
        let everyone = vec![1.0; size];
        Self {
            leniency: centred(&effects.raters, &everyone),
            target_effects: centred(&effects.targets, &everyone),
            adjusted_scores: adjusted
                .iter()
                .map(|effect| effects.mean + effect)
                .collect(),
            two_way_scores: effects
                .targets
                .iter()
                .map(|effect| usual_rater + effect)
                .collect(),
            self_enhancement: (0..size)
                .map(|model| draw.own[model] - effects.mean - raters[model] - targets[model])
                .collect(),
            is_connected: effects.is_connected,
            has_converged,
        }
    }
}

/// A statistic, how many raters or targets each model's rests on, and where a fit has it.
type Fitted<'a> = (&'static Statistic, &'a [usize], fn(&Fit) -> &[f64]);

/// Gives the fit to the data as they are.
pub fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) -> Fit {
    let two_way = TwoWay::new(panel);
    if !context.wants(STATISTICS) && !context.wants(&[&ADJUSTED_SCORE]) {
        return Fit::new(&two_way, None, &Draw::whole(panel));
    }
    let three_way = panel.has_items().then(|| ThreeWay::new(panel));
    let whole = Fit::new(&two_way, three_way.as_ref(), &Draw::whole(panel));
    let scheme =
        Scheme::for_fitting(panel, context, panel.tallies.len()).allowing_for_labs(context);
    let (given, received) = panel.given_and_received();
    let both: Vec<usize> = given
        .iter()
        .zip(&received)
        .map(|(given, received)| *given.min(received))
        .collect();
    let fitted: [Fitted<'_>; 5] = [
        (&LENIENCY, &given, |fit| &fit.leniency),
        (&TARGET_EFFECT, &received, |fit| &fit.target_effects),
        (&ADJUSTED_SCORE, &received, |fit| &fit.adjusted_scores),
        (&TWO_WAY_SCORE, &received, |fit| &fit.two_way_scores),
        (
            &SELF_ENHANCEMENT,
            if panel.has_self_scores() { &both } else { &[] },
            |fit| &fit.self_enhancement,
        ),
    ];
    let mut family = Family::default();
    for (statistic, counts, values) in fitted {
        for (model, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let label = statistic.with_n(count).of(&panel.models[model]);
            family.ask(
                label,
                scheme.fit_request(Scope::Fitted(count)),
                move |fit| values(fit)[model],
            );
        }
    }
    for (label, inference) in
        scheme.infer(family, |draw| Fit::new(&two_way, three_way.as_ref(), draw))
    {
        let is_lost = whole.is_connected && !whole.has_converged && inference.estimate.is_none();
        out.add(label, inference.after_if(is_lost, Fallback::NotConverged));
    }

    let adjusted = &whole.adjusted_scores;
    let ranks: Vec<f64> = adjusted
        .iter()
        .map(|&score| rank_from_top(score, adjusted.iter().copied()))
        .collect();
    for model in (0..panel.size()).filter(|&model| received[model] > 0) {
        out.observe(
            ADJUSTED_RANK
                .with_n(received[model])
                .of(&panel.models[model]),
            ranks[model],
        );
    }
    if !whole.is_connected {
        out.warn(AnalysisWarning::UnlinkedTargets);
    }
    if panel.axis.is_empty() {
        warn_where_peer_scores_mislead(panel, &ranks, context, out);
    }
    whole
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
    if let Some(&leader) = leaders.first()
        && let Some(other) = adjusted_ranks.iter().position(|&rank| rank == 1.0)
        && leaders.iter().all(|&model| adjusted_ranks[model] > 1.0)
        && panel.groups[leader].is_empty()
    {
        out.warn(AnalysisWarning::LeaderChangesWhenAdjusted {
            leader: panel.models[leader].clone(),
            rank: adjusted_ranks[leader],
            other: panel.models[other].clone(),
        });
    }
    if !panel.has_items() {
        return;
    }
    let sizes = sorted(panel.cells.iter().map(|cell| panel.rows(cell)));
    if let [smallest, .., largest] = sizes[..]
        && largest > 4.0 * smallest
        && variance(&sizes).sqrt() > 0.3 * mean(sizes.iter().copied())
    {
        out.warn(AnalysisWarning::UnevenCells { smallest, largest });
    }
    if let pairs @ 1.. = pairs_without_shared_item(panel) {
        out.warn(AnalysisWarning::NoSharedItems { pairs });
    }
}

fn pairs_without_shared_item(panel: &Panel) -> usize {
    let mut items = vec![vec![false; panel.items.len()]; panel.size()];
    for tally in panel
        .tallies
        .iter()
        .filter(|tally| tally.rater != tally.target)
    {
        items[tally.target as usize][tally.item as usize] = true;
    }
    items.retain(|rated| rated.contains(&true));
    let is_apart = |a: &[bool], b: &[bool]| !a.iter().zip(b).any(|(a, b)| *a && *b);
    (0..items.len())
        .map(|a| items[..a].iter().filter(|b| is_apart(&items[a], b)).count())
        .sum()
}
