//! What every section works from: the study, filtered as the settings ask.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use polars::prelude::{DataFrame, Expr, IntoLazy, LazyFrame, SortMultipleOptions, col, lit};

use super::filters::{Also, Filters};
use super::ratings::{self, Ratings, Shelf};
use crate::base::error::Result;
use crate::base::parallel;
use crate::results::Statistic;
use crate::settings::{Normalize, Settings, TF_IDF};
use crate::stats::{Engine, Inference, Method};
use crate::study::Study;
use crate::study::schema::{RATINGS, SCHEMAS, Schema, TURNS};
use crate::table::{Field, Kind, Record, Table, query, read};
use crate::text::Encoder;
use crate::text::vectors::{TfIdf, Vectors};

const MOST_RATINGS_ON_ONE_THREAD: usize = 20_000;

/// Narrows an analysis that is repeated many times, as in `robust`, to the estimates that will be looked at.
#[derive(Clone, Default)]
pub struct Focus {
    /// Every statistic, and the tables too, when `None`.
    pub statistics: Option<BTreeSet<String>>,
    pub skips_axes: bool,
    pub skips_intervals: bool,
    /// Where there are too many conditions to contrast every pair: the slugs of the contrasts that are wanted too.
    pub contrasts: BTreeSet<String>,
    /// Shared by analyses of one study.
    pub shelf: Option<Arc<Shelf>>,
}

impl Focus {
    pub fn wants_tables(&self) -> bool {
        self.statistics.is_none()
    }
}

/// A table's rows that pass the filters.
pub struct Kept {
    pub all: DataFrame,
    pub by_condition: BTreeMap<String, DataFrame>,
}

pub struct Context<'a> {
    pub study: &'a Study,
    pub settings: &'a Settings,
    pub focus: &'a Focus,
    pub engine: Engine,
    pub level: f64,
    pub labs: BTreeMap<&'a str, &'a str>,
    pub filters: Filters,
    kept: BTreeMap<&'static str, OnceLock<Result<Option<Kept>>>>,
    ratings: OnceLock<Result<Arc<Ratings>>>,
    encoder: OnceLock<Result<Encoder>>,
}

impl<'a> Context<'a> {
    pub fn new(study: &'a Study, settings: &'a Settings, focus: &'a Focus) -> Result<Self> {
        let labs = study.labs()?;
        let Settings {
            resamples,
            level,
            seed,
            save_draws,
            ..
        } = *settings;
        Ok(Self {
            study,
            settings,
            focus,
            engine: Engine {
                resamples,
                level,
                seed,
                keep_draws: save_draws,
                skips_intervals: focus.skips_intervals,
            },
            level,
            filters: Filters::new(study, settings, &labs)?,
            labs,
            kept: SCHEMAS
                .iter()
                .map(|schema| (schema.name, OnceLock::new()))
                .collect(),
            ratings: OnceLock::new(),
            encoder: OnceLock::new(),
        })
    }

    /// Whether any of these statistics will be looked at.
    pub fn wants(&self, statistics: &[&Statistic]) -> bool {
        let Some(wanted) = &self.focus.statistics else {
            return true;
        };
        statistics
            .iter()
            .any(|statistic| wanted.contains(&*statistic.name))
    }

    /// The scale of the scores, unless normalising has taken them off it.
    pub fn scale(&self) -> Option<[f64; 2]> {
        self.study
            .about
            .scale
            .filter(|_| self.settings.normalize == Normalize::None)
    }

    /// Cuts an interval to the values that its statistic can take.
    pub fn bounded(&self, statistic: &Statistic, inference: Inference) -> Inference {
        match statistic.limits(self.scale()) {
            Some([lowest, highest]) => inference.within(lowest, highest),
            None => inference,
        }
    }

    /// The interval for a statistic of `units` independent units.
    pub fn method_for(&self, units: usize) -> Method {
        let asked = self.settings.ci.method();
        match units {
            0..3 => Method::Withheld,
            3..9 => asked.unwrap_or(Method::T),
            _ => asked.unwrap_or(Method::Expanded),
        }
    }

    /// For any table but the ratings, which can be too many to hold.
    pub fn kept(&self, schema: &Schema) -> Result<Option<&Kept>> {
        let kept = self.kept[schema.name].get_or_init(|| {
            let table = self.study.table(schema.name)?;
            table.map(|table| self.keep(table, schema)).transpose()
        });
        kept.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    fn keep(&self, table: &Table, schema: &Schema) -> Result<Kept> {
        let all = if *schema == TURNS {
            // A conversation keeps its order, and is kept or left out whole, so its rows are only marked.
            let is_kept = self.filters.keeps(schema).unwrap_or(lit(true));
            table
                .lazy()
                .with_column(is_kept.alias("is_kept"))
                .collect()?
        } else {
            self.filtered(table.lazy(), schema, Also::Nothing)
                .sort_by_exprs(content(table, schema), query::in_order())
                .collect()?
        };
        let by_condition = match schema.position("condition") {
            Some(_) => query::split(&all, "condition")?,
            None => BTreeMap::new(),
        };
        Ok(Kept { all, by_condition })
    }

    fn filtered(&self, rows: LazyFrame, schema: &Schema, also: Also) -> LazyFrame {
        match self.filters.keeps_also(schema, also) {
            Some(is_kept) => rows.filter(is_kept),
            None => rows,
        }
    }

    /// Some columns of a table's rows that pass the filters, in an order that does not depend on the input's.
    pub fn columns(
        &self,
        table: &Table,
        schema: &Schema,
        names: &BTreeSet<&str>,
        also: Also,
    ) -> Result<DataFrame> {
        let columns: Vec<Expr> = names.iter().map(|&name| col(name)).collect();
        let filled: Vec<Expr> = names
            .iter()
            .filter(|name| table.is_filled(name))
            .map(|&name| col(name))
            .collect();
        let rows = self.filtered(table.lazy(), schema, also).select(columns);
        Ok(rows
            .sort_by_exprs(filled, SortMultipleOptions::default())
            .collect()?)
    }

    /// The same for a record's columns and the condition. It has no rows if the study lacks the table.
    pub fn frame(&self, schema: &Schema, fields: &[Field], also: Also) -> Result<DataFrame> {
        let names = fields
            .iter()
            .map(|field| &*field.name)
            .chain(["condition"])
            .collect();
        match self.study.table(schema.name)? {
            Some(table) => self.columns(table, schema, &names, also),
            None => Ok(schema.builder().finish()?.frame().clone()),
        }
    }

    /// Whether the study has the table, and the filters leave none of its rows.
    pub fn is_emptied(&self, schema: &Schema) -> Result<bool> {
        let Some(is_kept) = self.filters.keeps_also(schema, Also::FalseNames) else {
            return Ok(false);
        };
        Ok(self.study.has(schema) && !self.study.has_row(schema, is_kept)?)
    }

    /// A table's rows that pass the filters, whatever their condition.
    pub fn rows<'b, R: Record<'b>>(&'b self, schema: &Schema) -> Result<Vec<R>> {
        self.kept(schema)?
            .map_or(Ok(Vec::new()), |kept| read(&kept.all))
    }

    /// Applies `reduce` to each row group of the ratings: the group as it is, and its rows that pass the filters.
    pub fn scan_ratings<T: Send>(
        &self,
        columns: &[&str],
        reduce: impl Fn(&DataFrame, LazyFrame) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Filters::RATING_COLUMNS.to_vec();
        all.extend(
            columns
                .iter()
                .filter(|column| !Filters::RATING_COLUMNS.contains(column)),
        );
        self.study.scan_ratings(&all, |group| {
            reduce(
                &group,
                self.filtered(group.clone().lazy(), &RATINGS, Also::Nothing),
            )
        })
    }

    pub fn ratings(&self) -> Result<&Ratings> {
        self.ratings
            .get_or_init(|| self.load_ratings())
            .as_deref()
            .map_err(Clone::clone)
    }

    fn load_ratings(&self) -> Result<Arc<Ratings>> {
        let rows = self.study.sizes().get(RATINGS.name).copied();
        if rows.is_some_and(|rows| rows > MOST_RATINGS_ON_ONE_THREAD) {
            return ratings::load(self).map(Arc::new);
        }
        let load = || parallel::on_one_thread(|| ratings::load(self));
        match &self.focus.shelf {
            Some(shelf) => shelf.get_or_load(self, load),
            None => load().map(Arc::new),
        }
    }

    /// The ratings, if some section has asked for them.
    pub fn loaded_ratings(&self) -> Option<&Ratings> {
        self.ratings.get()?.as_deref().ok()
    }

    /// The vectors that `--embeddings` asks for.
    pub fn vectors<'t>(&self, texts: &[&str], tf_idf: &'t TfIdf) -> Result<Cow<'t, Vectors>> {
        match self.encoder()? {
            Some(encoder) => encoder.encode(texts).map(Cow::Owned),
            None => Ok(Cow::Borrowed(&tf_idf.vectors)),
        }
    }

    /// Loaded on first use. Call it before `vectors` is used from several threads, so that none waits on the others.
    pub fn encoder(&self) -> Result<Option<&Encoder>> {
        if self.settings.embeddings == TF_IDF {
            return Ok(None);
        }
        let encoder = self
            .encoder
            .get_or_init(|| Encoder::load(&self.settings.embeddings));
        encoder.as_ref().map(Some).map_err(Clone::clone)
    }
}

/// What a row says. Sorting by it gives an order that does not depend on the input's.
fn content(table: &Table, schema: &Schema) -> Vec<Expr> {
    let mut columns = Vec::new();
    for (field, column) in schema.fields.iter().zip(table.frame().columns()) {
        match field.kind {
            _ if query::is_blank(column) => {}
            Kind::List => columns.push(col(&*field.name).list().join(lit("|"), true)),
            _ => columns.push(col(&*field.name)),
        }
    }
    columns
}
