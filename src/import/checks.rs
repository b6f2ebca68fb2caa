//! Checks that need all the scores: groups and outliers.

use std::ops::RangeInclusive;

use polars::prelude::{DataFrame, IntoLazy, col, lit};

use super::builder::Log;
use super::frames::{self, ROW};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportWarning};
use crate::stats::describe::{quantile, sorted};
use crate::study::problems::Origin;
use crate::table::{self, Table, record};

record! {
    struct Membership {
        row: usize,
        name: String,
        group: String,
    }
}

/// Refuses the first name that turns up in a second group.
pub fn one_group_each(ratings: &Table) -> Result<()> {
    if !ratings.is_filled("group") {
        return Ok(());
    }
    let mut memberships = first_memberships(ratings, "rater")?;
    memberships.extend(first_memberships(ratings, "target")?);
    memberships.sort_by_key(|(membership, _)| membership.row);
    let mut firsts = foldhash::HashMap::default();
    for (later, origin) in &memberships {
        let (first, first_origin) = *firsts.entry(&later.name).or_insert((later, origin));
        if first.group != later.group {
            let fault = ImportFault::NameInTwoGroups {
                name: later.name.clone(),
                first: first.group.clone(),
                second: later.group.clone(),
            };
            return Err(Error::new(fault).at(format!("{first_origin} and {origin}")));
        }
    }
    Ok(())
}

/// The first row in which each name has this role in each group.
fn first_memberships(ratings: &Table, role: &str) -> Result<Vec<(Membership, Origin)>> {
    let firsts = ratings
        .lazy()
        .with_row_index(ROW, None)
        .filter(frames::fingerprint(&[role, "group"]).is_first_distinct())
        .with_column(col(role).alias("name"))
        .collect()?;
    let memberships: Vec<Membership> = table::read(&firsts)?;
    Ok(memberships
        .into_iter()
        .zip(frames::origins(&firsts)?)
        .collect())
}

/// Scores far outside the bulk, such as 85 among 1 to 10, or -99 for "missing".
pub fn warn_of_outliers(table: &Table, log: &mut Log) -> Result<()> {
    const SAMPLE: usize = 100_000;
    let scores = table::column(table.frame(), "score")?;
    let sample = scores.gather_every(scores.len().div_ceil(SAMPLE), 0)?;
    match usual_scores(sample.f64()?.iter().flatten()) {
        Some(usual) => warn_of_scores_beyond(&usual, [Ok(table.frame().clone())], log),
        None => Ok(()),
    }
}

pub fn warn_of_scores_beyond(
    usual: &RangeInclusive<f64>,
    parts: impl IntoIterator<Item = Result<DataFrame>>,
    log: &mut Log,
) -> Result<()> {
    let is_outlier = col("score")
        .lt(lit(*usual.start()))
        .or(col("score").gt(lit(*usual.end())));
    let (mut count, mut first) = (0, None);
    for part in parts {
        let outliers = part?.lazy().filter(is_outlier.clone()).collect()?;
        count += outliers.height();
        if first.is_none()
            && let Some(example) = outliers.column("score")?.f64()?.iter().flatten().next()
        {
            first = Some((
                example,
                frames::origins(&outliers.head(Some(1)))?[0].to_string(),
            ));
        }
    }
    if let Some((example, origin)) = first {
        log.warn(ImportWarning::OutlyingScores {
            count,
            example,
            origin,
        });
    }
    Ok(())
}

/// A generous range around the middle 70% of the scores. `None` where they give no sense of scale.
pub fn usual_scores(sample: impl Iterator<Item = f64>) -> Option<RangeInclusive<f64>> {
    let sample = sorted(sample);
    let (low, high) = (nearest_rank(&sample, 0.15), nearest_rank(&sample, 0.85));
    let reach = (4.0 * (high - low)).max(low.abs().max(high.abs()) * 1.5);
    (reach > 0.0).then_some(low - reach..=high + reach)
}

/// Never between two scores, of which one may be the outlier. Undefined for a single score.
fn nearest_rank(sorted: &[f64], share: f64) -> f64 {
    let last = sorted.len() as f64 - 1.0;
    quantile(sorted, (last * share).round() / last)
}
