//! One condition's ratings, summed by target, rater, axis and item, and what polars makes of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use polars::prelude::*;

use super::packing::{pack, runs};
use super::reduce::Labels;
use crate::base::error::Result;
use crate::table::query;

const KEYS: [&str; 4] = ["target", "rater", "axis", "item"];
const TOTALS: [&str; 4] = ["sum", "count", "known", "answers"];

/// A frame with the codes `KEYS` and the numbers `TOTALS`, sorted by the codes.
#[derive(Debug, Clone)]
pub struct Tallies {
    frame: DataFrame,
    pub labels: Arc<Labels>,
}

/// A column of codes, from a frame that is in one piece.
pub fn codes<'a>(frame: &'a DataFrame, name: &str) -> Result<&'a [u32]> {
    Ok(frame.column(name)?.u32()?.cont_slice()?)
}

pub fn numbers<'a>(frame: &'a DataFrame, name: &str) -> Result<&'a [f64]> {
    Ok(frame.column(name)?.f64()?.cont_slice()?)
}

impl Tallies {
    pub fn new(mut frame: DataFrame, labels: &Arc<Labels>) -> Self {
        frame.rechunk_mut();
        Self {
            frame,
            labels: Arc::clone(labels),
        }
    }

    pub fn empty(labels: &Arc<Labels>) -> Result<Self> {
        let codes = KEYS.map(|name| Column::new_empty(name.into(), &DataType::UInt32));
        let totals = TOTALS.map(|name| Column::new_empty(name.into(), &DataType::Float64));
        Ok(Self::new(
            DataFrame::new(0, [codes, totals].concat())?,
            labels,
        ))
    }

    /// Other tallies in the same codes.
    pub fn with(&self, rows: LazyFrame) -> Result<Self> {
        let columns: Vec<Expr> = KEYS.into_iter().chain(TOTALS).map(col).collect();
        Ok(Self::new(rows.select(columns).collect()?, &self.labels))
    }

    pub fn lazy(&self) -> LazyFrame {
        self.frame.clone().lazy()
    }

    pub fn is_empty(&self) -> bool {
        self.frame.height() == 0
    }

    pub fn codes(&self, name: &str) -> Result<&[u32]> {
        codes(&self.frame, name)
    }

    pub fn numbers(&self, name: &str) -> Result<&[f64]> {
        numbers(&self.frame, name)
    }

    fn varies(&self, name: &str) -> Result<bool> {
        let codes = self.codes(name)?;
        Ok(codes.iter().any(|&code| code != codes[0]))
    }

    /// The axes that occur.
    pub fn axes(&self) -> Result<BTreeSet<&str>> {
        let mut is_used = vec![false; self.labels.axes.len()];
        for &axis in self.codes("axis")? {
            is_used[axis as usize] = true;
        }
        let axes = self.labels.axes.iter().zip(is_used);
        Ok(axes
            .filter(|(_, is_used)| *is_used)
            .map(|(axis, _)| axis.as_str())
            .collect())
    }

    /// Those on one axis, or all for the empty name.
    pub fn on_axis(&self, axis: &str) -> Result<Self> {
        if axis.is_empty() || self.is_empty() {
            return Ok(self.clone());
        }
        let code = self
            .labels
            .axes
            .partition_point(|other| other.as_str() < axis) as u32;
        self.with(self.lazy().filter(col("axis").eq(lit(code))))
    }

    /// Those of each round robin.
    pub fn by_group(&self) -> Result<Vec<Self>> {
        let Labels { models, groups, .. } = &*self.labels;
        let group_of: StringChunked = models
            .iter()
            .map(|model| groups.get(model).map(String::as_str))
            .collect();
        let group = lit(group_of.into_series())
            .gather(col("target"), false)
            .alias("group");
        let parts = query::split(&self.lazy().with_column(group).collect()?, "group")?;
        Ok(parts
            .into_values()
            .map(|part| Self::new(part, &self.labels))
            .collect())
    }

    /// These scores minus another condition's, wherever both have the same rater, target, axis and item.
    pub fn minus(&self, other: &Tallies) -> Result<Self> {
        let mean = col("sum") / col("count");
        let theirs = other
            .lazy()
            .select([KEYS.map(col).as_slice(), &[mean.clone().alias("theirs")]].concat());
        let both = query::join(self.lazy(), theirs, &KEYS, JoinType::Inner);
        self.with(both.with_columns([(mean - col("theirs")).alias("sum"), lit(1.0).alias("count")]))
    }

    /// Those whose rater, target and axis another condition has too.
    pub fn within(&self, other: &Tallies) -> Result<Self> {
        self.with(query::join(
            self.lazy(),
            other.lazy(),
            &KEYS[..3],
            JoinType::Semi,
        ))
    }

    /// A row per target and rater, in that order.
    ///
    /// Its `score` is per axis the mean over items and passes, then the mean over axes. It also has the totals `known`
    /// and `answers`, and its number of `tallies`.
    pub fn cells(&self) -> Result<DataFrame> {
        let (models, axes) = (self.labels.models.len(), self.labels.axes.len());
        let pair = [(col("target"), models), (col("rater"), models)];
        let carried = [
            col("target").first(),
            col("rater").first(),
            col("known").sum(),
            col("answers").sum(),
            col("tallies").sum(),
        ];
        let mut rows = self
            .lazy()
            .with_column(lit(1).cast(DataType::UInt32).alias("tallies"));
        if self.varies("item")? {
            let key = pack(pair.iter().cloned().chain([(col("axis"), axes)]))?;
            rows = runs(rows, key)
                .agg([&carried[..], &[col("sum").sum(), col("count").sum()]].concat());
        }
        rows = rows.with_column((col("sum") / col("count")).alias("score"));
        if self.varies("axis")? {
            rows = runs(rows, pack(pair)?).agg([&carried[..], &[col("score").mean()]].concat());
        }
        let mut cells = rows
            .select(["target", "rater", "score", "known", "answers", "tallies"].map(col))
            .collect()?;
        cells.rechunk_mut();
        Ok(cells)
    }
}
