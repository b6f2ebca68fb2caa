//! The polars pipeline that filters ratings and sums them by condition, target, rater, axis and item.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use polars::prelude::*;
use rayon::prelude::*;

use super::Tally;
use crate::analysis::context::Context;
use crate::base::error::{Error, Result};
use crate::table::old::{Column as TableColumn, Table, Texts};

const KEYS: [&str; 5] = ["condition", "target", "rater", "axis", "item"];
const ROWS_AT_ONCE: usize = 1 << 18;
/// A score is summed as its whole part and two pieces of its fraction, each a whole number. Sums of whole numbers
/// are exact, so neither the order of the rows nor the number of threads can change a bit of the result.
const PIECE: f64 = (1_u64 << 30) as f64;

pub struct Reduced {
    /// Sorted, so that a code's order is its name's.
    pub models: Vec<String>,
    pub groups: Vec<String>,
    pub axes: Vec<String>,
    pub items: Vec<String>,
    pub has_items: bool,
    pub conditions: Vec<(String, Vec<Tally>)>,
}

#[derive(Clone, Copy)]
struct Sum {
    codes: [u32; 5],
    pieces: [f64; 3],
    count: u32,
    /// Rows that say recognised, minus rows that say not; `None` where no row says.
    recognized: Option<i32>,
}

impl Sum {
    /// Its order among the sums of its target.
    fn place(&self) -> u128 {
        let [condition, _, rater, axis, item] = self.codes.map(u128::from);
        condition << 96 | rater << 64 | axis << 32 | item
    }
}

/// The sums of one row group, in that group's own codes. Code 0 is the empty name.
struct Partial {
    names: [Vec<Arc<str>>; 5],
    item_names: Vec<Arc<str>>,
    groups: BTreeMap<String, String>,
    sums: Vec<Vec<Sum>>,
}

pub fn reduce(context: &Context<'_>, keeps_items: bool) -> Result<Reduced> {
    let columns = [&KEYS[..], &["score", "recognized", "repaired", "group"]].concat();
    let partials = context
        .study
        .scan_ratings(&columns, |table| partial(table, context, keeps_items))?;
    let merged = |keys: &[usize]| -> Vec<String> {
        let names = partials
            .iter()
            .flat_map(|partial| keys.iter().flat_map(|&key| &partial.names[key]));
        names
            .map(|name| &**name)
            .collect::<BTreeSet<&str>>()
            .into_iter()
            .map(str::to_owned)
            .collect()
    };
    let (conditions, models, axes, items) =
        (merged(&[0]), merged(&[1, 2]), merged(&[3]), merged(&[4]));
    let has_items = partials
        .iter()
        .flat_map(|partial| &partial.item_names)
        .collect::<BTreeSet<_>>()
        .len()
        > 1;
    let group_of: BTreeMap<&String, &String> = partials
        .iter()
        .flat_map(|partial| &partial.groups)
        .collect();
    let groups = models
        .iter()
        .map(|model| {
            group_of
                .get(model)
                .map_or_else(String::new, |group| (*group).clone())
        })
        .collect();

    // One target's sums fit in the cache, so they sort much faster than all of them together.
    let mut by_target: Vec<Vec<Sum>> = vec![Vec::new(); models.len()];
    for partial in partials {
        let recode = |names: &[Arc<str>], all: &[String]| -> Vec<u32> {
            names
                .iter()
                .map(|name| all.partition_point(|other| other.as_str() < &**name) as u32)
                .collect()
        };
        let codes: Vec<Vec<u32>> = partial
            .names
            .iter()
            .zip([&conditions, &models, &models, &axes, &items])
            .map(|(names, all)| recode(names, all))
            .collect();
        for sum in partial.sums.into_iter().flatten() {
            let sum = Sum {
                codes: std::array::from_fn(|key| codes[key][sum.codes[key] as usize]),
                ..sum
            };
            by_target[sum.codes[1] as usize].push(sum);
        }
    }
    by_target
        .par_iter_mut()
        .for_each(|sums| sums.sort_unstable_by_key(Sum::place));
    let mut conditions: Vec<(String, Vec<Tally>)> = conditions
        .into_iter()
        .map(|name| (name, Vec::new()))
        .collect();
    for sums in by_target {
        for run in sums.chunk_by(|a, b| a.place() == b.place()) {
            conditions[run[0].codes[0] as usize].1.push(tally(run));
        }
    }
    conditions.retain(|(_, tallies)| !tallies.is_empty());
    Ok(Reduced {
        models,
        groups,
        axes,
        items,
        has_items,
        conditions,
    })
}

/// The total of sums that have the same codes.
fn tally(run: &[Sum]) -> Tally {
    let [_, target, rater, axis, item] = run[0].codes;
    let piece = |index: usize| run.iter().map(|sum| sum.pieces[index]).sum::<f64>();
    Tally {
        target,
        rater,
        axis,
        item,
        count: run.iter().map(|sum| sum.count).sum(),
        sum: piece(0) + (piece(1) + piece(2) / PIECE) / PIECE,
        recognized: run
            .iter()
            .filter_map(|sum| sum.recognized)
            .reduce(|a, b| a + b),
    }
}

fn partial(table: &Table, context: &Context<'_>, keeps_items: bool) -> Result<Partial> {
    let none = Texts::default();
    let keys = KEYS.map(|key| {
        table
            .texts(key)
            .filter(|_| key != "item" || keeps_items)
            .unwrap_or(&none)
    });
    let names = keys.map(|texts| {
        [Arc::from("")]
            .into_iter()
            .chain(texts.distinct.iter().cloned())
            .collect::<Vec<Arc<str>>>()
    });
    if names
        .iter()
        .try_fold(1_u64, |places, names| {
            places.checked_mul(names.len() as u64)
        })
        .is_none()
    {
        return Err(Error::new(
            "the ratings have too many different models, items, axes and conditions",
        )
        .help("check the --map flags"));
    }
    let mut groups = BTreeMap::new();
    if let Some(labels) = table
        .texts("group")
        .filter(|labels| !labels.distinct.is_empty())
    {
        for (row, name) in
            (0..table.len()).flat_map(|row| [(row, keys[1].get(row)), (row, keys[2].get(row))])
        {
            if !groups.contains_key(name) {
                groups.insert(name.to_owned(), labels.get(row).to_owned());
            }
        }
    }
    let slice = |index: usize| index * ROWS_AT_ONCE..table.len().min((index + 1) * ROWS_AT_ONCE);
    let sums = crate::base::parallel::try_map(table.len().div_ceil(ROWS_AT_ONCE), |index| {
        sum_rows(table, &keys, slice(index), context)
    })?;
    let item_names = table
        .texts("item")
        .map(|items| items.distinct.clone())
        .unwrap_or_default();
    Ok(Partial {
        names,
        item_names,
        groups,
        sums,
    })
}

fn sum_rows(
    table: &Table,
    keys: &[&Texts; 5],
    rows: Range<usize>,
    context: &Context<'_>,
) -> Result<Vec<Sum>> {
    // One packed key groups several times faster than five.
    let radixes = keys.map(|texts| texts.distinct.len() as u64 + 1);
    let mut packed = vec![0_u64; rows.len()];
    for (texts, radix) in keys.iter().zip(radixes).filter(|(_, radix)| *radix > 1) {
        packed.iter_mut().zip(rows.clone()).for_each(|(key, row)| {
            *key = *key * radix + u64::from(texts.code(row).wrapping_add(1))
        });
    }
    let scores: Vec<f64> = match table.column("score") {
        Some(TableColumn::Number(scores)) => rows
            .clone()
            .map(|row| scores.get(row).copied().unwrap_or(f64::NAN))
            .collect(),
        _ => vec![f64::NAN; rows.len()],
    };
    let flags = |name: &str| match table.column(name) {
        Some(TableColumn::Flag(flags)) if !flags.is_empty() => Some(
            rows.clone()
                .map(|row| flags.get(row).copied().flatten())
                .collect::<Vec<_>>(),
        ),
        _ => None,
    };
    let (settings, recognized) = (context.settings, flags("recognized"));
    let is_whole = scores.iter().all(|&score| score == score as i64 as f64);
    let mut columns = vec![
        Column::from(UInt64Chunked::from_vec("key".into(), packed).into_series()),
        Column::from(Float64Chunked::from_vec("score".into(), scores).into_series()),
    ];
    let mut conditions = if is_whole {
        Vec::new()
    } else {
        vec![col("score").is_finite()]
    };
    let mut require = |name: &str, values: Vec<bool>| {
        columns.push(Column::new(name.into(), values));
        conditions.push(col(name));
    };
    let [_, targets, raters, ..] = keys;
    if !context.excluded.is_empty() {
        require(
            "included",
            rows.clone()
                .map(|row| {
                    !context.excluded.contains(targets.get(row))
                        && !context.excluded.contains(raters.get(row))
                })
                .collect(),
        );
    }
    if let Some(repaired) = flags("repaired").filter(|_| settings.exclude_repaired) {
        require(
            "unrepaired",
            repaired.iter().map(|&flag| flag != Some(true)).collect(),
        );
    }
    if settings.recognized_only {
        let is_known = |row: usize| {
            recognized
                .as_ref()
                .is_some_and(|flags| flags[row - rows.start] == Some(true))
        };
        require(
            "known",
            rows.clone()
                .map(|row| is_known(row) || targets.get(row) == raters.get(row))
                .collect(),
        );
    }

    let whole = |value: Expr| value.cast(DataType::Int64).cast(DataType::Float64);
    let fraction = |value: Expr| (value.clone() - whole(value)) * lit(PIECE);
    let pieces = match is_whole {
        true => vec![col("score")],
        false => vec![
            whole(col("score")),
            whole(fraction(col("score"))),
            whole(fraction(fraction(col("score")))),
        ],
    };
    let piece_names = &["whole", "coarse", "fine"][..pieces.len()];
    let mut totals: Vec<Expr> = piece_names
        .iter()
        .map(|&name| col(name).sum())
        .chain([len().alias("count")])
        .collect();
    if let Some(flags) = &recognized {
        columns.push(Column::new(
            "vote".into(),
            flags
                .iter()
                .map(|flag| flag.map(|flag| if flag { 1_i32 } else { -1 }))
                .collect::<Vec<_>>(),
        ));
        totals.extend([col("vote").sum(), col("vote").count().alias("voters")]);
    }
    let mut frame = DataFrame::new(rows.len(), columns)?.lazy();
    if let Some(all) = conditions.into_iter().reduce(Expr::and) {
        frame = frame.filter(all);
    }
    let pieces: Vec<Expr> = pieces
        .into_iter()
        .zip(piece_names)
        .map(|(piece, &name)| piece.alias(name))
        .collect();
    let frame = frame
        .with_columns(pieces)
        .group_by([col("key")])
        .agg(totals)
        .collect()?;

    let sum = |(mut key, count): (u64, u32)| {
        let mut codes = [0; 5];
        for (code, radix) in codes
            .iter_mut()
            .zip(radixes)
            .rev()
            .filter(|(_, radix)| *radix > 1)
        {
            (*code, key) = ((key % radix) as u32, key / radix);
        }
        Sum {
            codes,
            pieces: [0.0; 3],
            count,
            recognized: None,
        }
    };
    let mut sums: Vec<Sum> = frame
        .column("key")?
        .u64()?
        .into_no_null_iter()
        .zip(frame.column("count")?.u32()?.into_no_null_iter())
        .map(sum)
        .collect();
    for (index, name) in piece_names.iter().enumerate() {
        sums.iter_mut()
            .zip(frame.column(name)?.f64()?.into_no_null_iter())
            .for_each(|(sum, piece)| sum.pieces[index] = piece);
    }
    if recognized.is_some() {
        let votes = frame
            .column("vote")?
            .i32()?
            .iter()
            .zip(frame.column("voters")?.u32()?.into_no_null_iter());
        sums.iter_mut()
            .zip(votes)
            .for_each(|(sum, (vote, voters))| sum.recognized = vote.filter(|_| voters > 0));
    }
    Ok(sums)
}
