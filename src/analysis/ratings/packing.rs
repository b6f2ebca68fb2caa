//! Several columns of codes as one number, which groups and sorts several times faster than they do.

use polars::prelude::*;
use polars_plan::prelude::AExprSorted;

use crate::base::error::{Error, Result};
use crate::base::messages::AnalysisFault;

pub const KEY: &str = "key";

/// One key for some codes, each given with the number of values that it can take. It sorts as they would.
pub fn pack(codes: impl IntoIterator<Item = (Expr, usize)>) -> Result<Expr> {
    let codes: Vec<(Expr, u64)> = codes
        .into_iter()
        .map(|(code, radix)| (code, radix as u64))
        .collect();
    let places = codes
        .iter()
        .try_fold(1_u64, |places, (_, radix)| places.checked_mul(*radix));
    let data_type = match places {
        Some(places) if places <= u64::from(u32::MAX) => DataType::UInt32,
        Some(_) => DataType::UInt64,
        None => return Err(Error::new(AnalysisFault::TooManyLabels)),
    };
    let mut key: Option<Expr> = None;
    for (code, radix) in codes {
        let code = code.cast(data_type.clone());
        key = Some(match key {
            Some(key) => key * lit(radix).cast(data_type.clone()) + code,
            None => code,
        });
    }
    Ok(key.expect("there is at least one code").alias(KEY))
}

/// Groups rows that are already in the order of their key. Runs need no hashing, and keep their order.
pub fn runs(rows: LazyFrame, key: Expr) -> LazyGroupBy {
    let ascending = AExprSorted::default()
        .with_desc(Some(false))
        .with_nulls_last(Some(false));
    rows.group_by_stable([key.set_sorted_flag(ascending)])
}
