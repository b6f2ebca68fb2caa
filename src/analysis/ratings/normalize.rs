//! `--normalize`: each rater's scores are transformed once, by a rule fitted to its ratings of others.

use std::collections::BTreeSet;

use polars::prelude::*;

use super::fit::TwoWay;
use super::{Draw, Panel, Probe, Tally};
use crate::analysis::findings::Findings;
use crate::base::error::Result;
use crate::base::spelling::listed;
use crate::settings::Normalize;
use crate::stats::TOLERANCE;
use crate::study::problems::{Origin, Problem};

pub fn apply(panel: Panel, how: Normalize, notes: &mut Findings) -> Result<Panel> {
    if how == Normalize::None {
        return Ok(panel);
    }
    // Cells first, then the diagonal, then the probes: the last two take the rule without shaping it.
    let cells = || panel.cells.iter().chain(&panel.diagonal);
    let probes: Vec<(usize, &Probe)> = panel
        .probes
        .iter()
        .filter_map(|probe| Some((panel.index(&probe.model)?, probe)))
        .collect();
    let (raters, scores): (Vec<u32>, Vec<f64>) = cells()
        .map(|cell| (cell.rater, cell.score))
        .chain(probes.iter().map(|(model, probe)| (*model, probe.score)))
        .map(|(rater, score)| (rater as u32, score))
        .unzip();
    let leniency = if how == Normalize::TwoWay {
        TwoWay::new(&panel).leniency_within_parts(&Draw::whole(&panel))
    } else {
        vec![0.0; panel.size()]
    };
    let frame = df!(
        "rater" => &raters,
        "score" => &scores,
        "of_peer" => (0..scores.len()).map(|row| row < panel.cells.len()).collect::<Vec<_>>(),
        "leniency" => raters.iter().map(|&rater| leniency[rater as usize]).collect::<Vec<_>>(),
    )?;
    let (values, slopes) = transform(frame, how)?;

    // Within a cell, scores keep their spread, on the scale of the rater's slope.
    let mut tallies = Vec::with_capacity(panel.tallies.len());
    let mut flat = BTreeSet::new();
    for ((cell, value), slope) in cells().zip(&values).zip(&slopes) {
        let moved = |tally: &Tally| Tally {
            sum: f64::from(tally.count) * (value - slope * cell.score) + slope * tally.sum,
            ..*tally
        };
        if value.is_finite() {
            tallies.extend(panel.tallies_of(cell).iter().map(moved));
        } else {
            flat.insert(&panel.models[cell.rater]);
        }
    }
    tallies.sort_by_key(|tally| (tally.target, tally.rater));
    if !flat.is_empty() {
        notes.warn(format!(
            "--normalize {how} leaves out the ratings by {}, whose scores for others have no spread.",
            listed(&flat)
        ));
        for rater in flat {
            let on_axis = if panel.axis.is_empty() {
                String::new()
            } else {
                format!(" on {}", panel.axis)
            };
            let reason = format!(
                "its scores for others{on_axis} have no spread, so --normalize {how} leaves its ratings out"
            );
            notes
                .problems
                .push((Origin::default(), Problem::left_out("rater", rater, reason)));
        }
    }
    let (probes, lost): (Vec<_>, Vec<_>) = probes
        .iter()
        .zip(&values[cells().count()..])
        .partition(|(_, value)| value.is_finite());
    let lost: BTreeSet<&String> = lost.iter().map(|((_, probe), _)| &probe.model).collect();
    if !lost.is_empty() {
        notes.warn(format!(
            "--normalize {how} leaves out the self-ratings by {}, since it has no rule from their scores for others.",
            listed(lost)
        ));
    }
    Ok(panel.with(
        tallies,
        probes
            .into_iter()
            .map(|((_, probe), &score)| Probe {
                score,
                ..(*probe).clone()
            })
            .collect(),
    ))
}

/// Each row's new score, NaN where its rater has no rule, and the slope of that rule.
fn transform(frame: DataFrame, how: Normalize) -> Result<(Vec<f64>, Vec<f64>)> {
    let by_rater = |value: Expr| value.over([col("rater")]);
    let of_peers = |value: Expr| value.filter(col("of_peer"));
    let count = by_rater(col("of_peer").cast(DataType::Float64).sum())?;
    let deviation = by_rater(of_peers(col("score")).std(1))?;
    let has_spread = col("deviation").gt(lit(TOLERANCE));
    let frame = frame.lazy().with_columns([
        (col("score") - by_rater(of_peers(col("score")).mean())?).alias("centred"),
        deviation.alias("deviation"),
        count.alias("count"),
    ]);
    let value = match how {
        Normalize::None | Normalize::TwoWay => col("score") - col("leniency"),
        Normalize::Center => col("centred"),
        Normalize::Zscore => when(has_spread.clone())
            .then(col("centred") / col("deviation"))
            .otherwise(lit(f64::NAN)),
        Normalize::Rank => {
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
            when(col("count").gt(lit(1.0)))
                .then((mid_rank - lit(1.0)) / (col("count") - lit(1.0)))
                .otherwise(lit(f64::NAN))
        }
    };
    let covariance =
        by_rater(of_peers(col("value") * col("centred")).sum())? / (col("count") - lit(1.0));
    let flat_slope = lit(if how == Normalize::Rank { 0.0 } else { 1.0 });
    let slope = when(has_spread)
        .then(covariance / (col("deviation") * col("deviation")))
        .otherwise(flat_slope);
    let frame = frame
        .with_column(value.alias("value"))
        .with_column(slope.alias("slope"))
        .collect()?;
    let numbers = |name: &str| -> Result<Vec<f64>> {
        Ok(frame
            .column(name)?
            .f64()?
            .iter()
            .map(|number| number.unwrap_or(f64::NAN))
            .collect())
    };
    let bounded = |value: f64| {
        if how == Normalize::Rank {
            value.clamp(0.0, 1.0)
        } else {
            value
        }
    };
    Ok((
        numbers("value")?.into_iter().map(bounded).collect(),
        numbers("slope")?,
    ))
}
