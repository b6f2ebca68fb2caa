//! How each model's replies were read. Failures are rarely random, so they are shown by model.

use polars::prelude::{Expr, col, len, lit};

use super::context::Context;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::study::Study;
use crate::study::probe::Probe;
use crate::study::schema::{RESPONSES, Schema};
use crate::table::{Table, query, record};

record! {
    /// How each model's replies were read
    pub struct Quality<'a> in "replies" {
        /// Who replied
        model: &'a str,
        /// All its replies
        replies: usize,
        /// Read in full, as they were
        clean: usize,
        /// Read in full after their JSON was repaired
        repaired: usize,
        /// Read in part
        partial: usize,
        /// Failed, refused or unreadable
        unusable: usize,
    }
}

fn count(status: &str) -> Expr {
    col("status").eq(lit(status)).sum().alias(status)
}

pub fn quality(study: &Study) -> Result<Option<Table>> {
    let Some(responses) = study.table(RESPONSES)? else {
        return Ok(None);
    };
    let counts = [
        len().alias("replies"),
        count("clean"),
        count("repaired"),
        count("partial"),
        count("unusable"),
    ];
    let by_model = responses
        .lazy()
        .group_by(["model"])
        .agg(counts)
        .sort(["model"], query::in_order());
    Table::from_frame::<Quality<'_>>(&by_model.collect()?).map(Some)
}

/// The rows of that table for the models with a reply that was not clean.
pub fn flawed(quality: &Table) -> Result<Table> {
    quality.filter(col("clean").neq(col("replies")))
}

/// A judge that lost so many of its replies to one probe that those that are left may not stand for it.
pub(super) struct Loss {
    pub judge: String,
    /// The tables that the replies would have filled.
    pub tables: Vec<&'static Schema>,
    pub warning: AnalysisWarning,
}

pub(super) fn losses(context: &Context<'_>) -> Result<Vec<Loss>> {
    const NOTABLE_SHARE: f64 = 0.1;
    record! { struct Reply<'a> { model: &'a str, probe: &'a str, status: &'a str } }
    let Some(responses) = context.study.table(RESPONSES)? else {
        return Ok(Vec::new());
    };
    let mut losses = Vec::new();
    let replies: Vec<Reply<'_>> = responses.records()?;
    for ((judge, probe), own) in by(replies, |reply| (reply.model, reply.probe)) {
        let lost = own
            .iter()
            .filter(|reply| reply.status == "unusable")
            .count();
        let is_left_out =
            judge.is_empty() || context.filters.excluded.iter().any(|model| model == judge);
        // One lost reply is plain to see in the list of problems.
        if lost > 1 && lost as f64 >= NOTABLE_SHARE * own.len() as f64 && !is_left_out {
            losses.push(Loss {
                judge: judge.to_owned(),
                tables: Probe::named(probe).map_or(Vec::new(), Probe::tables),
                warning: AnalysisWarning::RepliesLost {
                    judge: judge.to_owned(),
                    probe: probe.to_owned(),
                    lost,
                    replies: own.len(),
                },
            });
        }
    }
    Ok(losses)
}
