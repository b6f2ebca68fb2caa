//! Which self-ratings belong to which panel, and each trial's score.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::*;

use crate::analysis::context::Context;
use crate::base::error::Result;
use crate::study::schema::{SELF_RATINGS, is_plain};
use crate::table::{Table, query, read, record};

record! {
    /// One self-rating trial. It is a costume trial where `name` is not `model`.
    pub struct Probe {
        model: String,
        name: String,
        pass: String,
        score: f64,
    }
}

impl Probe {
    pub fn is_plain(&self) -> bool {
        self.name == self.model
    }
}

pub fn no_probes() -> Result<DataFrame> {
    Ok(Table::from_records::<Probe>([])?.frame().clone())
}

record! {
    struct ProbedAxis<'a> {
        model: &'a str,
        axis: &'a str,
    }
}

#[derive(Clone, Default)]
pub struct SelfRatings {
    rows: Option<DataFrame>,
    pub conditions: BTreeSet<String>,
}

impl SelfRatings {
    /// A label such as "costume", which no rating has and all trials of its kind share, is no condition.
    pub fn new<'a>(context: &Context<'_>, rated: impl Iterator<Item = &'a String>) -> Result<Self> {
        let Some(kept) = context.kept(&SELF_RATINGS)? else {
            return Ok(Self::default());
        };
        let mut rows = kept.all.clone();
        if !query::is_blank(rows.column("condition")?) {
            let is_split = col("condition").n_unique().over([is_plain()])?.gt(lit(1));
            let is_condition = is_split.or(query::is_among(col("condition"), rated));
            let condition = when(is_condition)
                .then(col("condition"))
                .otherwise(lit(NULL));
            rows = rows
                .lazy()
                .with_column(condition.alias("condition"))
                .collect()?;
        }
        Ok(Self {
            conditions: query::split(&rows, "condition")?.into_keys().collect(),
            rows: Some(rows),
        })
    }

    /// A condition's own trials, and of each kind that it lacks those that have no condition.
    pub fn serving(&self, condition: &str) -> Result<Self> {
        let Some(rows) = self
            .rows
            .as_ref()
            .filter(|_| !self.conditions.iter().all(String::is_empty))
        else {
            return Ok(self.clone());
        };
        let is_own = query::is_text(col("condition"), condition);
        let is_lacking = is_own.clone().any(true).over([is_plain()])?.not();
        let serving = rows
            .clone()
            .lazy()
            .filter(is_own.or(col("condition").is_null().and(is_lacking)));
        Ok(Self {
            rows: Some(serving.collect()?),
            conditions: BTreeSet::from([condition.to_owned()]),
        })
    }

    /// The axes on which each model rated itself.
    pub fn axes_by_model(&self) -> Result<BTreeMap<&str, BTreeSet<&str>>> {
        let mut axes: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for ProbedAxis { model, axis } in self.rows.as_ref().map_or(Ok(Vec::new()), read)? {
            axes.entry(model).or_default().insert(axis);
        }
        Ok(axes)
    }

    /// A [`Probe`] per trial, with its score on one axis or its mean over the axes.
    pub fn probes(&self, axis: &str) -> Result<DataFrame> {
        const TRIAL: [&str; 3] = ["model", "name", "pass"];
        let Some(rows) = &self.rows else {
            return no_probes();
        };
        let mut rows = rows.clone().lazy();
        if !axis.is_empty() {
            rows = rows.filter(query::is_text(col("axis"), axis));
        }
        Ok(rows
            .group_by(TRIAL)
            .agg([col("score").mean()])
            .sort(TRIAL, query::in_order())
            .collect()?)
    }
}
