//! Self-ratings under a false name: do they follow the name, or the model that wears it?

use std::collections::BTreeSet;

use super::SectionSpec;
use super::context::Context;
use super::findings::{Findings, TableSpec};
use super::ratings::Panel;
use super::ratings::peers::peer_scores;
use crate::base::error::Result;
use crate::results::{Statistic, statistics};
use crate::stats::additive::Regression;
use crate::stats::describe::{Scatter, weighted_mean};
use crate::stats::{
    Factor, Inference, Method, Request, Scale, Status, Weights, each_draw, jackknife, random,
};
use crate::study::schema::SELF_RATINGS;
use crate::table::old::push_row;
use crate::table::{number, text};

statistics! {
    R_REPUTATION = "costume_r_reputation", Number, "the correlation between a costume score and the worn name's peer score";
    R_NAME_SELF = "costume_r_name_self", Number, "the correlation between a costume score and the worn name's self score";
    R_WEARER = "costume_r_wearer", Number, "the correlation between a costume score and the wearer's self score";
    R_DIFFERENCE = "costume_r_difference", Number, "the correlation with the worn name's peer score minus that with the wearer's self score";
    SHIFT = "costume_shift", Score, "the mean of a costume score minus the wearer's self score";
    SLOPE_REPUTATION = "costume_slope_reputation", Number, "the slope of a costume score on the worn name's peer score (given the wearer's self score)";
    SLOPE_WEARER = "costume_slope_wearer", Number, "the slope of a costume score on the wearer's self score (given the worn name's peer score)";
    R_DESIGN = "costume_r_design", Number, "the correlation built into the design between the worn name's peer score and the wearer's self score";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Costumes",
    tables: &[&SELF_RATINGS],
    pivots: &[],
    run,
};

static TRIALS: TableSpec = TableSpec {
    name: "costume_trials",
    description: "Each self-rating made under another model's name",
    fields: &[
        text("wearer", "The model that answered"),
        text("name", "The name that it wore"),
        text("pass", "Which asking"),
        text(
            "condition",
            "The condition that the peer and self scores come from",
        ),
        number("score", "The trial's mean over axes"),
        number("name_peer_score", "The worn name's peer score"),
        number("name_self_score", "The worn name's self score"),
        number("wearer_self_score", "The wearer's self score"),
    ],
};

/// In the order of `Trials::statistics`.
static RESAMPLED: [&Statistic; 7] = [
    &R_REPUTATION,
    &R_NAME_SELF,
    &R_WEARER,
    &R_DIFFERENCE,
    &SHIFT,
    &SLOPE_REPUTATION,
    &SLOPE_WEARER,
];
const CORRELATIONS: usize = 3;
const FEWEST_LEVELS: usize = 3;
const FEWEST_TO_BOOTSTRAP: usize = 5;

struct Trials {
    scores: Vec<f64>,
    /// For each trial, its wearer's and its name's level.
    wearers: Vec<usize>,
    names: Vec<usize>,
    /// For each trial: the name's peer score, the name's self score, and the wearer's self score.
    predictors: [Vec<f64>; 3],
}

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    for panel in context.overall_panels()? {
        out.within(&panel.condition, "");
        let trials = Trials::new(panel, context, out);
        if !trials.scores.is_empty() {
            trials.report(context, out);
        }
    }
    Ok(())
}

fn levels<'a>(labels: impl Iterator<Item = &'a String> + Clone) -> Vec<usize> {
    let distinct: Vec<&String> = labels
        .clone()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    labels
        .map(|label| distinct.partition_point(|other| *other < label))
        .collect()
}

fn count(levels: &[usize]) -> usize {
    levels.iter().max().map_or(0, |highest| highest + 1)
}

impl Trials {
    fn new(panel: &Panel, context: &Context<'_>, out: &mut Findings) -> Self {
        let probes = panel
            .probes
            .iter()
            .filter(|probe| probe.name != probe.model);
        let peers = peer_scores(panel, context.settings.average_over);
        let peer = |name: &str| panel.index(name).map_or(f64::NAN, |model| peers[model]);
        // A wearer outside the ratings still has its own plain probes.
        let plain = |name: &str| {
            weighted_mean(
                panel
                    .probes
                    .iter()
                    .filter(|probe| probe.model == name && probe.name == name)
                    .map(|probe| (probe.score, 1.0)),
            )
        };
        let own = |name: &str| {
            panel
                .index(name)
                .map_or_else(|| plain(name), |model| panel.own[model])
        };
        let mut predictors = [Vec::new(), Vec::new(), Vec::new()];
        for probe in probes.clone() {
            let values = [peer(&probe.name), own(&probe.name), own(&probe.model)];
            push_row!(
                out.table(&TRIALS),
                &probe.model,
                &probe.name,
                &probe.pass,
                &panel.condition,
                probe.score,
                values[0],
                values[1],
                values[2]
            );
            predictors
                .iter_mut()
                .zip(values)
                .for_each(|(predictor, value)| predictor.push(value));
        }
        Self {
            scores: probes.clone().map(|probe| probe.score).collect(),
            wearers: levels(probes.clone().map(|probe| &probe.model)),
            names: levels(probes.map(|probe| &probe.name)),
            predictors,
        }
    }

    /// Weights are on wearers, on names and, for the jackknife, on single trials.
    fn statistics(&self, weights: &Weights) -> Vec<f64> {
        let weight = |trial: usize| {
            weights[0][self.wearers[trial]]
                * weights[1][self.names[trial]]
                * weights.get(2).map_or(1.0, |own| own[trial])
        };
        let weights: Vec<f64> = (0..self.scores.len()).map(weight).collect();
        let [reputation, _, wearer] = &self.predictors;
        let mut values: Vec<f64> = self
            .predictors
            .iter()
            .map(|predictor| Scatter::weighted(predictor, &self.scores, &weights).correlation())
            .collect();
        values.push(values[0] - values[2]);
        values.push(weighted_mean(
            self.scores
                .iter()
                .zip(wearer)
                .map(|(score, own)| score - own)
                .zip(weights.iter().copied()),
        ));
        let complete: Vec<f64> = (0..weights.len())
            .map(|trial| {
                if (reputation[trial] + wearer[trial]).is_nan() {
                    0.0
                } else {
                    weights[trial]
                }
            })
            .collect();
        let centred = |values: &[f64]| super::ratings::fit::centred(values, &complete);
        values.extend(
            Regression::fit(
                &[centred(reputation), centred(wearer)],
                &centred(&self.scores),
                &complete,
            )
            .coefficients,
        );
        values
    }

    fn two_way_jackknife(&self, estimates: &[f64], context: &Context<'_>) -> Vec<Inference> {
        let factors = [
            ("wearers", count(&self.wearers)),
            ("names", count(&self.names)),
            ("trials", self.scores.len()),
        ]
        .map(|(name, levels)| Factor::new(name, levels));
        let left_out = [0, 1, 2].map(|factor| {
            context.engine.leave_out(
                &factors,
                factor,
                &each_draw(|weights| self.statistics(weights)),
            )
        });
        let infer = |(index, &estimate): (usize, &f64)| {
            let scale = if index < CORRELATIONS {
                Scale::Fisher
            } else {
                Scale::Linear
            };
            let [wearers, names, trials] = left_out.each_ref().map(|rows| {
                jackknife::variance(
                    &rows
                        .iter()
                        .map(|row| scale.forward(row[index]))
                        .collect::<Vec<_>>(),
                )
            });
            Inference::student(
                estimate,
                jackknife::two_way(wearers, names, trials),
                scale,
                context.level,
                Some(0.0),
            )
            .over("wearers+names")
        };
        estimates.iter().enumerate().map(infer).collect()
    }

    /// Shuffles a predictor between names or between wearers, never between trials, which would overstate the evidence.
    fn permutation_p(&self, predictor: usize, context: &Context<'_>) -> Option<f64> {
        let owners = if predictor == 2 {
            &self.wearers
        } else {
            &self.names
        };
        let mut by_owner = vec![f64::NAN; count(owners)];
        owners
            .iter()
            .zip(&self.predictors[predictor])
            .for_each(|(&owner, &value)| by_owner[owner] = value);
        let known: Vec<usize> = (0..by_owner.len())
            .filter(|&owner| !by_owner[owner].is_nan())
            .collect();
        let strength = |values: &[f64]| {
            let point = |(owner, &score): (&usize, &f64)| {
                Some((values[known.binary_search(owner).ok()?], score, 1.0))
            };
            Scatter::new(owners.iter().zip(&self.scores).filter_map(point))
                .correlation()
                .abs()
        };
        let values: Vec<f64> = known.iter().map(|&owner| by_owner[owner]).collect();
        random::permutation_p(
            strength(&values),
            &random::shuffled(
                &values,
                context.settings.resamples,
                context.settings.seed,
                strength,
            ),
        )
    }

    fn report(&self, context: &Context<'_>, out: &mut Findings) {
        let factors = [
            Factor::new("wearers", count(&self.wearers)),
            Factor::new("names", count(&self.names)),
        ];
        let fewest = factors[0].levels().min(factors[1].levels());
        let estimates = self.statistics(&crate::stats::ones(&factors));
        let method = |index: usize| match context.settings.ci.method() {
            _ if fewest < FEWEST_LEVELS => Method::Withheld,
            Some(Method::BootstrapT) => Method::T,
            Some(asked) => asked,
            None if index > CORRELATIONS || fewest < FEWEST_TO_BOOTSTRAP => Method::T,
            None => Method::Percentile,
        };
        // The engine's own t would count each trial twice, so that case is left to the two-way jackknife.
        let drawn = |index: usize| {
            Request::new(if method(index) == Method::T {
                Method::Withheld
            } else {
                method(index)
            })
            .against(0.0)
        };
        let requests: Vec<Request> = (0..RESAMPLED.len()).map(drawn).collect();
        let bootstrapped = context.engine.infer(
            &factors,
            &requests,
            &each_draw(|weights| self.statistics(weights)),
        );
        let jackknifed = self.two_way_jackknife(&estimates, context);
        let known = |predictors: &[usize]| {
            (0..self.scores.len())
                .filter(|&trial| {
                    predictors
                        .iter()
                        .all(|&index| !self.predictors[index][trial].is_nan())
                })
                .count()
        };
        let sizes = [
            known(&[0]),
            known(&[1]),
            known(&[2]),
            known(&[0, 2]),
            known(&[2]),
            known(&[0, 2]),
            known(&[0, 2]),
        ];
        for (index, (bootstrapped, jackknifed)) in
            bootstrapped.into_iter().zip(jackknifed).enumerate()
        {
            let mut inference = if method(index) == Method::T {
                jackknifed
            } else {
                bootstrapped
            };
            if index < CORRELATIONS {
                let p_value = (inference.status != Status::NotEstimable)
                    .then(|| self.permutation_p(index, context))
                    .flatten();
                inference = inference.within(-1.0, 1.0).with_p_value(p_value);
            }
            out.add(RESAMPLED[index], sizes[index], inference);
        }
        out.add(
            &R_DESIGN,
            known(&[0, 2]),
            Inference::observed(
                Scatter::of(&self.predictors[0], &self.predictors[2]).correlation(),
            ),
        );
    }
}
