//! The social relations model: how much of a score is the rater, the target, and the two together.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::{TwoWay, residual_inflation, variance_between_pairs};
use crate::analysis::ratings::{Draw, Panel, Scheme};
use crate::results::{Statistic, statistics};
use crate::settings::Ci;
use crate::stats::classical::variance_of_mean;
use crate::stats::describe::{mean, weighted_mean};
use crate::stats::social_relations::{Components, LARGEST_INCOMPLETE_GROUP, components};
use crate::stats::{Request, Scale};

statistics! {
    RATER_VARIANCE = "rater_variance", Score, "the variance between raters";
    TARGET_VARIANCE = "target_variance", Score, "the variance between targets";
    DYAD_VARIANCE = "dyad_variance", Score, "the variance peculiar to a rater and a target";
    RATER_TARGET_COVARIANCE = "rater_target_covariance", Score, "the covariance between a model's leniency and its target effect";
    DYAD_COVARIANCE = "dyad_covariance", Score, "the covariance between two models' scores for each other";
}

static COMPONENTS: [&Statistic; 5] = [
    &RATER_VARIANCE,
    &TARGET_VARIANCE,
    &DYAD_VARIANCE,
    &RATER_TARGET_COVARIANCE,
    &DYAD_COVARIANCE,
];

/// Each group's components, pooled with weights of one less than its size.
fn pooled(panel: &Panel, groups: &BTreeMap<&str, Vec<usize>>, draw: &Draw<'_>) -> Components {
    let mut place = vec![0; panel.size()];
    let mut found = Vec::new();
    for members in groups.values() {
        let members: Vec<usize> = members
            .iter()
            .copied()
            .filter(|&model| draw.rater[model] + draw.target[model] > 0.0)
            .collect();
        members
            .iter()
            .enumerate()
            .for_each(|(index, &model)| place[model] = index);
        let mut grid = Array2::from_elem((members.len(), members.len()), f64::NAN);
        for index in members
            .iter()
            .flat_map(|&target| panel.column_range(target))
        {
            let cell = &panel.cells[index];
            if draw.weight(index, cell) > 0.0 {
                grid[[place[cell.rater], place[cell.target]]] = draw.score(index, cell);
            }
        }
        found.extend(components(&grid).map(|components| (components, members.len() as f64 - 1.0)));
    }
    let pool = |value: &dyn Fn(&Components) -> f64| {
        weighted_mean(
            found
                .iter()
                .map(|(components, weight)| (value(components), *weight)),
        )
    };
    Components {
        values: std::array::from_fn(|index| pool(&|group| group.values[index])),
        noise: std::array::from_fn(|index| pool(&|group| group.noise[index])),
    }
}

pub fn report(scheme: &Scheme<'_>, context: &Context<'_>, out: &mut Findings) {
    if !context.wants(&COMPONENTS) {
        return;
    }
    let panel = scheme.panel;
    let groups = panel.members();
    let largest = groups.values().map(Vec::len).max().unwrap_or(0);
    let is_complete = panel.cells.len()
        == groups
            .values()
            .map(|members| members.len() * (members.len() - 1))
            .sum::<usize>();
    if !is_complete && largest > LARGEST_INCOMPLETE_GROUP {
        return out.warn(format!(
            "With missing cells, the social relations model is fitted for at most {LARGEST_INCOMPLETE_GROUP} models."
        ));
    }
    // With missing cells each fit inverts a matrix, and deleting single cells would make that thousands of fits.
    let costly = (!is_complete).then(|| Scheme::for_fitting(panel, context, 8 * largest.pow(3)));
    let scheme = costly.as_ref().unwrap_or(scheme);
    let noise = pooled(panel, &groups, &Draw::whole(panel)).noise;
    // A sum of squares is skewed, so its interval is built on its logarithm.
    let scales = [
        Scale::Log(noise[0]),
        Scale::Log(noise[1]),
        Scale::Log(0.0),
        Scale::Linear,
        Scale::Linear,
    ];
    let mut requests: Vec<Request> = scales
        .into_iter()
        .map(|scale| scheme.jackknife_request().on(scale).against(0.0))
        .collect();
    if scheme.factors.iter().any(|factor| factor.name == "cells") {
        requests
            .iter_mut()
            .for_each(|request| request.method = crate::stats::Method::Withheld);
    }
    if context.settings.ci == Ci::Auto && scheme.counts_cells_twice() && groups.len() == 1 {
        [requests[2].counted_twice, requests[4].counted_twice] = counted_twice(panel);
    }
    let inferences = scheme.infer(&requests, &|draw| {
        pooled(panel, &groups, draw).values.to_vec()
    });
    for (statistic, inference) in COMPONENTS.into_iter().zip(inferences) {
        out.add(statistic, panel.size(), inference);
    }
}

/// The variances of the dyad variance's logarithm and of the dyad covariance, if pairs of models were independent.
fn counted_twice(panel: &Panel) -> [f64; 2] {
    let (scores, weights) = Draw::whole(panel).scores_and_weights(panel);
    let residuals = TwoWay::new(panel).layout.residuals(&scores, &weights);
    let (cells, mean_square) = (
        residuals.len() as f64,
        mean(residuals.iter().map(|residual| residual * residual)),
    );
    let influence: Vec<f64> = residuals
        .iter()
        .map(|residual| (residual * residual / mean_square - 1.0) / cells)
        .collect();
    let pairs = panel
        .cells
        .iter()
        .zip(&residuals)
        .filter(|(cell, _)| cell.rater < cell.target);
    let products: Vec<f64> = pairs
        .filter_map(|(cell, residual)| {
            Some(residual * residuals[panel.cell(cell.target, cell.rater)?])
        })
        .collect();
    // Twice for the size of a product's two residuals, and once because fewer of them are free.
    [
        variance_between_pairs(panel, &influence),
        variance_of_mean(&products).value * residual_inflation(panel).powi(3),
    ]
}
