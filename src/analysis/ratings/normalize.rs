//! `--normalize`: each rater's scores are transformed once, by a rule fitted to its ratings of others.

use polars::prelude::*;

use super::fit::TwoWay;
use super::panel::Source;
use super::{Draw, Panel};
use crate::analysis::findings::Findings;
use crate::analysis::rows::distinct;
use crate::base::error::Result;
use crate::base::messages::{AnalysisReason, AnalysisWarning};
use crate::settings::Normalize;
use crate::stats::TOLERANCE;
use crate::study::problems::{Origin, Problem};
use crate::table::{Table, query, read, record};

record! {
    struct Rater<'a> {
        model: &'a str,
        code: usize,
        leniency: f64,
    }
}

record! {
    /// A score before and after, where `value` is NaN if its rater has no rule.
    struct Transformed<'a> {
        model: &'a str,
        value: f64,
    }
}

pub fn apply(panel: Panel, how: Normalize, notes: &mut Findings) -> Result<Panel> {
    if how == Normalize::None {
        return Ok(panel);
    }
    let Source { tallies, probes } = &panel.source;
    let raters = raters(&panel, how)?
        .lazy()
        .with_column(col("code").cast(DataType::UInt32).alias("rater"));
    // The diagonal and the probes take the rule without shaping it.
    let cells = query::join(
        panel.cell_frame.clone().lazy(),
        raters.clone(),
        &["rater"],
        JoinType::Left,
    )
    .with_column(col("rater").neq(col("target")).alias("of_peer"));
    let own = query::join(probes.clone().lazy(), raters, &["model"], JoinType::Left)
        .with_columns([lit(false).alias("of_peer"), col("rater").alias("target")]);
    let columns = ["model", "target", "rater", "score", "of_peer", "leniency"].map(col);
    let scores = concat(
        [cells.select(&columns), own.select(&columns)],
        UnionArgs::default(),
    )?;
    let (cells, own) = transform(scores, how)?.split_at(panel.cell_frame.height() as i64);
    report_losses(&cells, &own, &panel.axis, how, notes)?;

    // Within a cell, scores keep their spread, on the scale of the rater's slope.
    let sum =
        col("count") * (col("value") - col("slope") * col("score")) + col("slope") * col("sum");
    let moved = query::join(
        tallies.lazy(),
        cells.lazy(),
        &["target", "rater"],
        JoinType::Inner,
    );
    let tallies = tallies.with(
        moved
            .filter(col("value").is_finite())
            .with_column(sum.alias("sum")),
    )?;
    let mut probes = probes.clone();
    probes.with_column(own.column("value")?.clone().with_name("score".into()))?;
    let probes = probes.lazy().filter(col("score").is_finite()).collect()?;
    panel.with(Source { tallies, probes })
}

fn raters(panel: &Panel, how: Normalize) -> Result<Table> {
    let leniency = match how {
        Normalize::TwoWay => TwoWay::new(panel).leniency_within_parts(&Draw::whole(panel)),
        _ => vec![0.0; panel.size()],
    };
    let all = &panel.source.tallies.labels.models;
    let rated = panel.models.iter().zip(leniency);
    Table::from_records(rated.filter_map(|(model, leniency)| {
        let code = all.binary_search(model).ok()?;
        Some(Rater {
            model,
            code,
            leniency,
        })
    }))
}

fn by_rater(value: Expr) -> Result<Expr> {
    Ok(value.over([col("rater")])?)
}

fn of_peers(value: Expr) -> Expr {
    value.filter(col("of_peer"))
}

fn has_spread() -> Expr {
    col("deviation").gt(lit(TOLERANCE))
}

/// Adds each row's new score as `value`, and the `slope` of its rater's rule.
fn transform(scores: LazyFrame, how: Normalize) -> Result<DataFrame> {
    let scores = scores.with_columns([
        (col("score") - by_rater(of_peers(col("score")).mean())?).alias("centred"),
        by_rater(of_peers(col("score")).std(1))?.alias("deviation"),
        by_rater(col("of_peer").cast(DataType::Float64).sum())?.alias("peers"),
    ]);
    let value = match how {
        Normalize::None | Normalize::TwoWay => col("score") - col("leniency"),
        Normalize::Center => col("centred"),
        Normalize::Zscore => when(has_spread())
            .then(col("centred") / col("deviation"))
            .otherwise(lit(NULL)),
        Normalize::Rank => mid_rank()?,
    };
    let covariance =
        by_rater(of_peers(col("value") * col("centred")).sum())? / (col("peers") - lit(1.0));
    let flat_slope = lit(if how == Normalize::Rank { 0.0 } else { 1.0 });
    let slope = when(has_spread())
        .then(covariance / (col("deviation") * col("deviation")))
        .otherwise(flat_slope);
    let scores = scores
        .with_column(value.alias("value"))
        .with_column(slope.alias("slope"));
    Ok(scores
        .select(["model", "target", "rater", "score", "value", "slope"].map(col))
        .collect()?)
}

/// From 0 to 1, among the rater's scores for others.
fn mid_rank() -> Result<Expr> {
    // Rounded, so that means that differ only in their last bits tie.
    let rounded = (col("score") / lit(TOLERANCE) + lit(0.37)).cast(DataType::Int64);
    let rank = rounded
        .rank(
            RankOptions {
                method: RankMethod::Average,
                descending: false,
            },
            None,
        )
        .cast(DataType::Float64);
    let among_its_kind = rank.clone().over([col("rater"), col("of_peer")])?;
    // A self score's mid-rank among the peers alone is its rank among all, less its rank among the self scores.
    let mid_rank = when(col("of_peer"))
        .then(among_its_kind.clone())
        .otherwise(by_rater(rank)? - among_its_kind + lit(0.5));
    let share = (mid_rank - lit(1.0)) / (col("peers") - lit(1.0));
    let bounded = when(share.clone().lt(lit(0.0)))
        .then(lit(0.0))
        .when(share.clone().gt(lit(1.0)))
        .then(lit(1.0))
        .otherwise(share);
    Ok(when(col("peers").gt(lit(1.0)))
        .then(bounded)
        .otherwise(lit(NULL)))
}

fn without_rule(scores: &DataFrame) -> Result<Vec<String>> {
    let scores: Vec<Transformed<'_>> = read(scores)?;
    Ok(distinct(
        scores
            .iter()
            .filter(|score| score.value.is_nan())
            .map(|score| score.model),
    ))
}

fn report_losses(
    cells: &DataFrame,
    own: &DataFrame,
    axis: &str,
    how: Normalize,
    notes: &mut Findings,
) -> Result<()> {
    let (raters, models) = (without_rule(cells)?, without_rule(own)?);
    for rater in &raters {
        let reason = AnalysisReason::RaterWithoutSpread {
            axis: axis.to_owned(),
            how: how.to_string(),
        };
        notes.leave_out(Origin::default(), Problem::left_out("rater", rater, reason));
    }
    if !raters.is_empty() {
        notes.warn(AnalysisWarning::RatersWithoutSpread {
            how: how.to_string(),
            raters,
        });
    }
    if !models.is_empty() {
        notes.warn(AnalysisWarning::SelfRatingsWithoutRule {
            how: how.to_string(),
            models,
        });
    }
    Ok(())
}
