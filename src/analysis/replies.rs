//! How each model's replies were read. Failures are rarely random, so they are shown by model.

use polars::prelude::{Expr, col, len, lit};

use crate::base::error::Result;
use crate::study::Study;
use crate::study::schema::RESPONSES;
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
