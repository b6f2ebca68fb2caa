//! Egos looked at again, and the figures that show when a story about them is an artefact.

use super::models::Fit;
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::peers::{ByItem, peer_scores};
use crate::analysis::ratings::scores::Scores;
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::results::words::PERMUTATION;
use crate::results::{Form, Statistic, statistics};
use crate::stats::classical::{correlation_within, holm, variance_of_mean};
use crate::stats::describe::{Scatter, mean, quantile, sorted, variance};
use crate::stats::{
    Alternative, Factor, Family, Inference, Method, Request, Scale, Status, Test, Variance, random,
};

statistics! {
    TYPICAL = Statistic::new(
        "ego_typical", Form::Score, "the mean of the repeated self-ratings of {subject} minus its peer score",
    ).against_zero(),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    MATCHED = Statistic::new(
        "ego_matched", Form::Score, "the ego of {subject} on the items that both it and its peers rated",
    ).against_zero(),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    P_HOLM = Statistic::new(
        "ego_p_holm", Form::Probability,
        "the p-value of the ego of {subject} after Holm's adjustment for all the models",
    ).exact().adjusting("ego"),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, Resample, Ci, SelfSource, RecognizedOnly];
    LENIENCY_R = Statistic::correlation("ego_leniency_r", "the correlation between ego and leniency as a rater"),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
    PEER_R = Statistic::correlation("ego_peer_r", "the correlation between ego and peer score")
        .against(&PEER_R_SHUFFLED),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
    PEER_R_SHUFFLED = Statistic::new(
        "ego_peer_r_shuffled", Form::Number,
        "the correlation between ego and peer score when self scores are shuffled between models",
    ), tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
    SELF_TARGET_SLOPE = Statistic::new(
        "self_target_slope", Form::Number, "the slope of the self score on the target effect",
    ).against_zero(),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, SelfSource, RecognizedOnly];
}

pub fn report(groups: &[Panel], fits: &[Fit], context: &Context<'_>, out: &mut Findings) {
    if !groups.iter().any(Panel::has_self_scores) {
        return;
    }
    let (mut tested, mut p_values) = (Vec::new(), Vec::new());
    for panel in groups {
        typical(panel, context, out);
        if !context.wants(&[&MATCHED, &P_HOLM]) {
            continue;
        }
        let scheme = Scheme::new(panel, context).allowing_for_labs(context);
        matched(&scheme, out);
        // A bootstrap's p-value has a floor, which Holm's factor would lift above any level.
        let egos = Scores::of_each_model(&scheme.with_method(Method::T), context).egos;
        for (name, ego) in panel.models.iter().zip(egos) {
            if let Some(p_value) = ego.p_value() {
                tested.push(name);
                p_values.push(p_value);
            }
        }
    }
    for (name, adjusted) in tested.into_iter().zip(holm(&p_values)) {
        out.observe(P_HOLM.with_n(p_values.len()).of(name), adjusted);
    }

    let mut models = Models::default();
    for (panel, fit) in groups.iter().zip(fits) {
        models.add_group(panel, fit, context);
    }
    if models.own.len() > 2
        && context.wants(&[&LENIENCY_R, &PEER_R, &PEER_R_SHUFFLED, &SELF_TARGET_SLOPE])
    {
        models.report_artefacts(context, out);
    }
}

/// Welch's interval, from the spread of the raters and the pooled spread of asking a model again.
fn typical(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let passes = panel.passes();
    let repeated = || passes.iter().filter(|scores| scores.len() > 1);
    let freedom: f64 = repeated().map(|scores| scores.len() as f64 - 1.0).sum();
    if freedom == 0.0 {
        return;
    }
    let re_ask = repeated()
        .map(|scores| variance(scores) * (scores.len() as f64 - 1.0))
        .sum::<f64>()
        / freedom;
    let peers = peer_scores(panel, context.settings.average_over);
    for (model, column) in panel.columns().enumerate() {
        if column.is_empty() || passes[model].is_empty() {
            continue;
        }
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
            _ => Inference::student(
                ego,
                total,
                Scale::Linear,
                context.level,
                TYPICAL.null_value(),
            ),
        };
        out.add(
            TYPICAL.with_n(passes[model].len()).of(&panel.models[model]),
            inference.over("raters+passes"),
        );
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
    let mut family = Family::default();
    for (model, count) in shared_items
        .into_iter()
        .enumerate()
        .filter(|(_, count)| *count > 0)
    {
        let label = MATCHED.with_n(count).of(&panel.models[model]);
        family.ask(
            label,
            scheme.request(Scope::Column(model)),
            move |egos: &Vec<f64>| egos[model],
        );
    }
    out.add_all(scheme.infer_batches(family, |draws| matched_egos(&by_item, &own, draws)));
}

/// For each draw, every model's mean over items of its `own` score minus its peers'.
fn matched_egos(by_item: &ByItem, own: &[f64], draws: &[Draw<'_>]) -> Vec<Vec<f64>> {
    let peers = by_item.means(draws).into_iter().zip(draws);
    peers
        .map(|(peers, draw)| by_item.over_items(&differences(own, &peers), draw))
        .collect()
}

fn differences(own: &[f64], peers: &[f64]) -> Vec<f64> {
    own.iter()
        .zip(peers)
        .map(|(own, peer)| own - peer)
        .collect()
}

/// The models that have both a self score and a peer score.
#[derive(Default)]
struct Models {
    own: Vec<f64>,
    peers: Vec<f64>,
    leniency: Vec<f64>,
    target_effects: Vec<f64>,
    /// Each group's mean takes a degree of freedom.
    groups: usize,
}

/// The values of some models, about their mean.
fn centred_among(models: &[usize], values: &[f64]) -> Vec<f64> {
    let centre = mean(models.iter().map(|&model| values[model]));
    models.iter().map(|&model| values[model] - centre).collect()
}

impl Models {
    /// A group's level is its raters' as much as its members', so models are compared within their group.
    fn add_group(&mut self, panel: &Panel, fit: &Fit, context: &Context<'_>) {
        let peers = peer_scores(panel, context.settings.average_over);
        let complete: Vec<usize> = (0..panel.size())
            .filter(|&model| !(panel.own[model] + peers[model]).is_nan())
            .collect();
        self.groups += usize::from(!complete.is_empty());
        self.own.extend(centred_among(&complete, &panel.own));
        self.peers.extend(centred_among(&complete, &peers));
        self.leniency
            .extend(centred_among(&complete, &fit.leniency));
        self.target_effects
            .extend(centred_among(&complete, &fit.target_effects));
    }

    fn report_artefacts(&self, context: &Context<'_>, out: &mut Findings) {
        let Self {
            own,
            peers,
            leniency,
            target_effects,
            groups,
        } = self;
        let (egos, level) = (differences(own, peers), context.level);
        let (inference, count) = correlation_within(&egos, leniency, *groups, level);
        out.add(LENIENCY_R.with_n(count), inference.over("models"));

        // An ego contains minus the peer score, so even shuffled self scores correlate with it. That is the benchmark.
        let peer_r = |own: &[f64]| Scatter::of(&differences(own, peers), peers).correlation();
        let shuffles = sorted(random::shuffled(
            own,
            context.settings.resamples,
            context.settings.seed,
            peer_r,
        ));
        let negated: Vec<f64> = shuffles.iter().map(|r| -r).collect();
        let (inference, count) = correlation_within(&egos, peers, *groups, level);
        let shuffled = mean(shuffles.iter().copied());
        let test = random::permutation_p(-peer_r(own), &negated)
            .map(|p| Test::new(p, shuffled, Alternative::Less));
        out.add(
            PEER_R.with_n(count),
            inference.over("models").with_test(test),
        );
        let range =
            [(1.0 - level) / 2.0, (1.0 + level) / 2.0].map(|share| quantile(&shuffles, share));
        out.add(
            PEER_R_SHUFFLED.with_n(count),
            Inference::with_interval(shuffled, range, PERMUTATION).over("models"),
        );

        let label = SELF_TARGET_SLOPE.with_n(count);
        let free = (count + 1).saturating_sub(*groups);
        let request = label.tested(Request {
            most_units: free,
            ..Request::new(if free > 3 {
                Method::T
            } else {
                Method::Withheld
            })
        });
        let slope = |weights: &[f64]| Scatter::weighted(target_effects, own, weights).slope();
        out.add(
            label,
            context
                .engine
                .infer_one(Factor::new("models", count), request, slope),
        );
    }
}
