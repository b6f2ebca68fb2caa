//! The user's own measures of each model, such as a benchmark's score or a price, against how the model is seen.

use std::collections::BTreeMap;

use polars::prelude::{DataType, IntoLazy, col};

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::Panel;
use crate::analysis::ratings::peers::peer_scores;
use crate::base::error::Result;
use crate::results::{Behind, Role, Statistic, statistics};
use crate::stats::classical::{correlation, rank_correlation};
use crate::study::schema::MODELS;
use crate::table::{read, record};

statistics! {
    PEER_SCORE_R = Statistic::correlation("measure_peer_score_r", "the correlation between a model's {subject} and its peer score")
        .behind(Behind::role(Role::Absent)),
        tables [MODELS, RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    PEER_SCORE_RHO = Statistic::correlation(
        "measure_peer_score_rho", "the rank correlation between a model's {subject} and its peer score",
    )
        .behind(Behind::role(Role::Absent)),
        tables [MODELS, RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    EGO_R = Statistic::correlation("measure_ego_r", "the correlation between a model's {subject} and its ego")
        .behind(Behind::role(Role::Absent)),
        tables [MODELS, RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
    EGO_RHO = Statistic::correlation("measure_ego_rho", "the rank correlation between a model's {subject} and its ego")
        .behind(Behind::role(Role::Absent)),
        tables [MODELS, RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
}

/// By the name of the roster's column, each model's value.
pub type Measures = BTreeMap<String, BTreeMap<String, f64>>;

pub fn of_roster(context: &Context<'_>) -> Result<Measures> {
    record! { struct Measured { model: String, value: f64 } }
    let mut measures = Measures::new();
    let Some(roster) = context.kept(&MODELS)? else {
        return Ok(measures);
    };
    for name in context.study.kept_in(&MODELS) {
        if roster.all.column(&name)?.dtype().is_primitive_numeric() {
            let columns = [
                col("model"),
                col(&name).cast(DataType::Float64).alias("value"),
            ];
            let values = read(&roster.all.clone().lazy().select(columns).collect()?)?.into_iter();
            measures.insert(
                name,
                values
                    .map(|Measured { model, value }| (model, value))
                    .collect(),
            );
        }
    }
    Ok(measures)
}

pub fn report(panel: &Panel, measures: &Measures, context: &Context<'_>, out: &mut Findings) {
    if measures.is_empty() {
        return;
    }
    let peers = peer_scores(panel, context.settings.average_over);
    let egos: Vec<f64> = panel
        .own
        .iter()
        .zip(&peers)
        .map(|(own, peer)| own - peer)
        .collect();
    for (name, values) in measures {
        let values: Vec<f64> = panel
            .models
            .iter()
            .map(|model| values.get(model).copied().unwrap_or(f64::NAN))
            .collect();
        for (outcome, linear, by_rank) in [
            (&peers, &PEER_SCORE_R, &PEER_SCORE_RHO),
            (&egos, &EGO_R, &EGO_RHO),
        ] {
            let (inference, count) = correlation(&values, outcome, context.level);
            if count > 2 {
                out.add(linear.with_n(count).of(name), inference.over("targets"));
                out.add(
                    by_rank.with_n(count).of(name),
                    rank_correlation(&values, outcome, context.level).over("targets"),
                );
            }
        }
    }
}
