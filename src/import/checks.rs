//! Checks that need all the scores: groups and outliers.

use std::ops::RangeInclusive;

use polars::prelude::{col, lit};

use super::builder::Log;
use super::frames::{self, ROW, Tables};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportWarning};
use crate::stats::describe::{quantile, sorted};
use crate::study::problems::Origin;
use crate::study::schema::{RATINGS, SELF_RATINGS};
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
pub fn warn_of_outliers(tables: &Tables, log: &mut Log) -> Result<()> {
    record! { struct Outlier { score: f64 } }
    for schema in [&RATINGS, &SELF_RATINGS] {
        let Some(table) = tables.get(schema.name) else {
            continue;
        };
        let Some(usual) = usual_scores(table)? else {
            continue;
        };
        let is_low = col("score").lt(lit(*usual.start()));
        let outliers = table.filter(is_low.or(col("score").gt(lit(*usual.end()))))?;
        let first = outliers.head(1);
        if let [Outlier { score }] = first.records()?[..] {
            log.warn(ImportWarning::OutlyingScores {
                count: outliers.len(),
                example: score,
                origin: frames::origins(first.frame())?[0].to_string(),
            });
        }
    }
    Ok(())
}

/// A generous range around the middle 70% of the scores. `None` where they give no sense of scale.
fn usual_scores(table: &Table) -> Result<Option<RangeInclusive<f64>>> {
    const SAMPLE: usize = 100_000;
    let scores = table::column(table.frame(), "score")?;
    let sample = scores.gather_every(scores.len().div_ceil(SAMPLE), 0)?;
    let sample = sorted(sample.f64()?.iter().flatten());
    let (low, high) = (nearest_rank(&sample, 0.15), nearest_rank(&sample, 0.85));
    let reach = (4.0 * (high - low)).max(low.abs().max(high.abs()) * 1.5);
    Ok((reach > 0.0).then_some(low - reach..=high + reach))
}

/// Never between two scores, of which one may be the outlier. Undefined for a single score.
fn nearest_rank(sorted: &[f64], share: f64) -> f64 {
    let last = sorted.len() as f64 - 1.0;
    quantile(sorted, (last * share).round() / last)
}
