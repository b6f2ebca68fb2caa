//! Filters the ratings, and sums them by condition, target, rater, axis and item, a row group at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use polars::prelude::*;

use super::packing::{KEY, pack, runs};
use super::tallies::Tallies;
use crate::analysis::context::Context;
use crate::base::error::Result;
use crate::study::schema::RATINGS;
use crate::table::{Field, number, query, read, record};

const KEYS: [&str; 5] = ["condition", "target", "rater", "axis", "item"];

/// A score is summed as its whole part and two pieces of its fraction, each a whole number. Sums of whole numbers
/// are exact, so neither the order of the rows nor the number of threads can change a bit of the result.
const PIECE: f64 = (1_u64 << 30) as f64;

/// What is summed. One that no row needs stays null.
static TOTALS: [Field; 6] = [
    number("whole", "The scores' whole parts"),
    number("coarse", "The first pieces of their fractions"),
    number("fine", "The second pieces"),
    number("count", "The rows"),
    number(
        "known",
        "Those that say that the rater recognised the target",
    ),
    number("answers", "Those that say whether it did"),
];

/// What the tallies' codes stand for. Each list is sorted and starts with the empty name.
#[derive(Debug, Default)]
pub struct Labels {
    pub models: Vec<String>,
    pub axes: Vec<String>,
    pub items: Vec<String>,
    /// Each model's round robin, where there are several.
    pub groups: BTreeMap<String, String>,
}

pub struct Reduced {
    pub labels: Arc<Labels>,
    pub has_items: bool,
    pub conditions: BTreeMap<String, Tallies>,
}

/// What is kept of one row group.
struct Partial {
    sums: DataFrame,
    groups: Vec<Membership>,
    /// The lowest and the highest code of an item, before any filter.
    item_codes: Option<(u32, u32)>,
}

record! {
    struct Membership {
        rater: String,
        target: String,
        group: String,
    }
}

fn key_fields() -> impl Iterator<Item = &'static Field> {
    KEYS.iter()
        .filter_map(|key| RATINGS.fields.iter().find(|field| field.name == *key))
}

pub fn reduce(context: &Context<'_>, keeps_items: bool) -> Result<Reduced> {
    // Holding the columns' types keeps their vocabularies alive from one row group to the next.
    let _vocabularies: Vec<DataType> = key_fields().map(Field::data_type).collect();
    let columns = [&KEYS[..], &["score", "group"]].concat();
    let partials = context.scan_ratings(&columns, |all, kept| partial(all, kept, keeps_items))?;
    let mut item_codes = partials
        .iter()
        .filter_map(|partial| partial.item_codes)
        .flat_map(<[u32; 2]>::from);
    let first_item = item_codes.next();
    let has_items = item_codes.any(|code| Some(code) != first_item);

    let (mut groups, mut frames) = (BTreeMap::new(), Vec::new());
    for partial in partials {
        for Membership {
            rater,
            target,
            group,
        } in partial.groups
        {
            groups.extend([(rater, group.clone()), (target, group)]);
        }
        frames.push(partial.sums);
    }
    let are_merged = frames.len() == 1;
    let sums = query::stack(
        &key_fields().chain(&TOTALS).cloned().collect::<Vec<_>>(),
        frames,
    )?;
    let [conditions, models, axes, items] =
        ["condition", "target", "axis", "item"].map(|key| Ranks::new(&sums, key));
    // Raters and targets share a vocabulary. It is read once, since another thread's study may add to it at any time.
    let ranks = [conditions?, models.clone()?, models?, axes?, items?];
    let totals = total(&sums, &ranks, are_merged)?;
    let [conditions, models, _, axes, items] = ranks.map(|ranks| ranks.names);
    let labels = Arc::new(Labels {
        models,
        axes,
        items,
        groups,
    });

    let parts = match totals.height() {
        0 => Vec::new(),
        _ if conditions.len() == 1 => vec![totals],
        _ => totals.partition_by_stable(["condition"], true)?,
    };
    let mut by_condition = BTreeMap::new();
    for part in parts {
        let tallies = Tallies::new(part, &labels);
        by_condition.insert(
            conditions[tallies.codes("condition")?[0] as usize].clone(),
            tallies,
        );
    }
    Ok(Reduced {
        labels,
        has_items,
        conditions: by_condition,
    })
}

fn partial(all: &DataFrame, kept: LazyFrame, keeps_items: bool) -> Result<Partial> {
    let are_whole = are_whole(all)?;
    let (mut codes, mut columns) = (Vec::new(), totals(all, are_whole)?);
    for key in KEYS {
        let column = all.column(key)?;
        if !query::is_blank(column) && (keeps_items || key != "item") {
            // Null takes the code after the vocabulary's last.
            let size = column.cat32()?.get_mapping().num_cats_upper_bound();
            codes.push((col(key).to_physical().fill_null(lit(size as u32)), size + 1));
            columns.push(col(key).first());
        }
    }
    let mut sums = with_pieces(kept, are_whole)
        .group_by([pack(codes)?])
        .agg(columns)
        .collect()?;
    for field in key_fields().chain(&TOTALS) {
        if sums.column(&field.name).is_err() {
            sums.with_column(field.blank(sums.height()))?;
        }
    }
    let items = all.column("item")?;
    let item_codes = if query::is_blank(items) {
        None
    } else {
        items.cat32()?.physical().min_max()
    };
    Ok(Partial {
        sums,
        groups: memberships(all)?,
        item_codes,
    })
}

fn memberships(all: &DataFrame) -> Result<Vec<Membership>> {
    if query::is_blank(all.column("group")?) {
        return Ok(Vec::new());
    }
    let pairs = all
        .clone()
        .lazy()
        .group_by(["rater", "target"])
        .agg([col("group").first()]);
    read(&pairs.collect()?)
}

fn are_whole(all: &DataFrame) -> Result<bool> {
    let mut chunks = all.column("score")?.f64()?.data_views();
    // Adding this rounds any score, and unlike a cast it can be done to several at once.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    Ok(chunks.all(|scores| {
        scores.iter().fold(true, |all, &score| {
            all & (score + ROUNDER - ROUNDER == score)
        })
    }))
}

fn whole(value: Expr) -> Expr {
    value.cast(DataType::Int64).cast(DataType::Float64)
}

fn fraction(value: Expr) -> Expr {
    (value.clone() - whole(value)) * lit(PIECE)
}

fn with_pieces(kept: LazyFrame, are_whole: bool) -> LazyFrame {
    let score = col("score");
    if are_whole {
        kept.with_column(score.alias("whole"))
    } else {
        kept.with_columns([
            whole(score.clone()).alias("whole"),
            whole(fraction(score.clone())).alias("coarse"),
            whole(fraction(fraction(score))).alias("fine"),
        ])
    }
}

/// The totals that these rows need.
fn totals(all: &DataFrame, are_whole: bool) -> Result<Vec<Expr>> {
    let mut totals = vec![col("whole").sum(), len().alias("count")];
    if !are_whole {
        totals.extend([col("coarse").sum(), col("fine").sum()]);
    }
    if !query::is_blank(all.column("recognized")?) {
        totals.extend([
            col("recognized").sum().alias("known"),
            col("recognized").count().alias("answers"),
        ]);
    }
    Ok(totals
        .into_iter()
        .map(|total| total.cast(DataType::Float64))
        .collect())
}

/// A column's names in order. Their places do not depend on the order of the rows, as a categorical's codes do.
#[derive(Clone)]
struct Ranks {
    names: Vec<String>,
    /// Each code's place among them. Empty for a blank column.
    places: Vec<u32>,
}

impl Ranks {
    fn new(sums: &DataFrame, key: &str) -> Result<Self> {
        let column = sums.column(key)?;
        let mut names = vec![String::new()];
        if query::is_blank(column) {
            return Ok(Self {
                names,
                places: Vec::new(),
            });
        }
        let vocabulary = column.cat32()?.get_mapping();
        let codes = 0..vocabulary.num_cats_upper_bound() as u32;
        let mut order: Vec<(&str, u32)> = codes
            .filter_map(|code| Some((vocabulary.cat_to_str(code)?, code)))
            .collect();
        order.sort_unstable();
        let mut places = vec![0_u32; vocabulary.num_cats_upper_bound()];
        for (name, code) in order {
            places[code as usize] = names.len() as u32;
            names.push(name.to_owned());
        }
        Ok(Self { names, places })
    }

    /// Each row's place.
    fn code(&self, key: &str) -> Expr {
        let zero = lit(0).cast(DataType::UInt32);
        if self.places.is_empty() {
            return zero.alias(key);
        }
        let places = lit(Series::new(PlSmallStr::EMPTY, &self.places));
        places
            .gather(col(key).to_physical(), false)
            .fill_null(zero)
            .alias(key)
    }
}

/// The sums of all the row groups together, in the order of their names.
fn total(sums: &DataFrame, ranks: &[Ranks; 5], are_merged: bool) -> Result<DataFrame> {
    let mut present = Vec::new();
    for field in &TOTALS {
        if !query::is_blank(sums.column(&field.name)?) {
            present.push(field.name.to_string());
        }
    }
    let codes = KEYS
        .into_iter()
        .zip(ranks)
        .filter(|(key, ranks)| ranks.names.len() > 1 || *key == "target");
    let key = pack(codes.map(|(key, ranks)| (col(key), ranks.names.len())))?;
    let coded = sums.clone().lazy().with_columns(
        KEYS.into_iter()
            .zip(ranks)
            .map(|(key, ranks)| ranks.code(key))
            .collect::<Vec<_>>(),
    );
    let sorted = coded
        .with_column(key)
        .sort([KEY], SortMultipleOptions::default())
        .collect()?;

    let is_repeated = !are_merged && sorted.column(KEY)?.n_unique()? < sorted.height();
    let mut totals = sorted.lazy();
    if is_repeated {
        let columns = KEYS
            .map(|key| col(key).first())
            .into_iter()
            .chain(present.iter().map(|name| col(name).sum()));
        totals = runs(totals, col(KEY)).agg(columns.collect::<Vec<_>>());
    }
    let total = |name| total_or_zero(name, &present);
    let sum = total("whole") + (total("coarse") + total("fine") / lit(PIECE)) / lit(PIECE);
    let mut columns = KEYS.map(col).to_vec();
    columns.extend([
        sum.alias("sum"),
        total("count").alias("count"),
        total("known").alias("known"),
        total("answers").alias("answers"),
    ]);
    Ok(totals.select(columns).collect()?)
}

fn total_or_zero(name: &str, present: &[impl AsRef<str>]) -> Expr {
    if present.iter().any(|own| own.as_ref() == name) {
        col(name).fill_null(lit(0.0))
    } else {
        lit(0.0)
    }
}
