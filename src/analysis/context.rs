//! What every section works from: the study, filtered as the settings ask.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::ratings::{self, Panel, Ratings};
use crate::base::error::{Error, Result};
use crate::base::spelling::{fold, listed};
use crate::results::Statistic;
use crate::settings::{Section, Settings, TF_IDF};
use crate::stats::{Engine, Method};
use crate::study::Study;
use crate::study::roster::Roster;
use crate::study::schema::{MODELS, SCHEMAS, STATEMENTS, Schema, TEXTS, TURNS};
use crate::table::Value;
use crate::table::old::Row;
use crate::text::Encoder;
use crate::text::vectors::{TfIdf, Vectors};

/// Narrows an analysis that is repeated many times, as in `robust`, to what will be looked at.
#[derive(Debug, Clone, Default)]
pub struct Focus {
    /// Every statistic when `None`.
    pub statistics: Option<BTreeSet<String>>,
    pub skips_axes: bool,
}

pub struct Context<'a> {
    pub study: &'a Study,
    pub settings: &'a Settings,
    pub focus: &'a Focus,
    pub engine: Engine,
    pub level: f64,
    pub labs: BTreeMap<&'a str, &'a str>,
    pub excluded: BTreeSet<String>,
    ratings: OnceLock<Result<Ratings>>,
    encoder: Option<Encoder>,
}

/// Every name in any table, in order.
pub fn model_names(study: &Study) -> Result<Vec<String>> {
    let distinct = |table: &crate::table::old::Table, columns: &[&str]| -> Vec<String> {
        columns
            .iter()
            .filter_map(|column| table.texts(column))
            .flat_map(|texts| texts.distinct.iter().map(ToString::to_string))
            .collect()
    };
    let columns = ["rater", "target"];
    let mut names: BTreeSet<String> = study
        .scan_ratings(&columns, |table| Ok(distinct(table, &columns)))?
        .into_iter()
        .flatten()
        .collect();
    for schema in SCHEMAS
        .into_iter()
        .filter(|schema| schema.name != "ratings")
    {
        names.extend(
            study
                .old(schema.name)?
                .map(|table| distinct(table, &[schema.names, &["model"]].concat()))
                .unwrap_or_default(),
        );
    }
    Ok(names.into_iter().collect())
}

pub fn labs(study: &Study) -> Result<BTreeMap<&str, &str>> {
    let rows = study
        .old(MODELS.name)?
        .into_iter()
        .flat_map(|models| models.rows());
    Ok(rows
        .map(|row| (row.text("model"), row.text("lab")))
        .filter(|(_, lab)| !lab.is_empty())
        .collect())
}

impl<'a> Context<'a> {
    pub fn new(study: &'a Study, settings: &'a Settings, focus: &'a Focus) -> Result<Self> {
        let labs = labs(study)?;
        let mut excluded = BTreeSet::new();
        if !settings.exclude.is_empty() {
            let (names, roster) = (
                model_names(study)?,
                study.old(MODELS.name)?.map(Roster::new),
            );
            for given in &settings.exclude {
                let alike: Vec<&String> = names
                    .iter()
                    .filter(|name| fold(name) == fold(given))
                    .collect();
                let name = names
                    .iter()
                    .find(|name| *name == given)
                    .or(alike.first().copied().filter(|_| alike.len() == 1));
                let unknown = || {
                    Error::new(format!("--exclude: no model is called \"{given}\"")).suggest(
                        given,
                        names.iter().map(String::as_str),
                        format!("the models are {}", listed(&names)),
                    )
                };
                excluded.insert(
                    name.map(String::as_str)
                        .or_else(|| roster.as_ref()?.resolve(given).ok())
                        .ok_or_else(unknown)?
                        .to_owned(),
                );
            }
        }
        for given in &settings.exclude_lab {
            let members: Vec<&str> = labs
                .iter()
                .filter(|(_, lab)| fold(lab) == fold(given))
                .map(|(model, _)| *model)
                .collect();
            if members.is_empty() {
                let error = Error::new(format!(
                    "--exclude-lab: no model is from the lab \"{given}\""
                ));
                return Err(error.suggest(
                    given,
                    labs.values().copied(),
                    "labs come from the lab column of the models table",
                ));
            }
            excluded.extend(members.into_iter().map(str::to_owned));
        }
        let compares_texts = [
            Section::Archetypes,
            Section::Dialogues,
            Section::Duels,
            Section::Reviews,
        ]
        .into_iter()
        .any(|section| settings.runs(section))
            && [&TEXTS, &TURNS, &STATEMENTS]
                .into_iter()
                .any(|table| study.has(table));
        let encoder = (compares_texts && settings.embeddings != TF_IDF)
            .then(|| Encoder::load(&settings.embeddings))
            .transpose()?;
        let Settings {
            resamples,
            level,
            seed,
            save_draws,
            ..
        } = *settings;
        let engine = Engine {
            resamples,
            level,
            seed,
            keep_draws: save_draws,
        };
        Ok(Self {
            study,
            settings,
            focus,
            engine,
            level,
            labs,
            excluded,
            ratings: OnceLock::new(),
            encoder,
        })
    }

    pub fn wants(&self, statistics: &[&Statistic]) -> bool {
        self.focus.statistics.as_ref().is_none_or(|wanted| {
            statistics
                .iter()
                .any(|statistic| wanted.contains(&*statistic.name))
        })
    }

    /// The method that `--ci` asks for, or `default`.
    pub fn method_or(&self, default: Method) -> Method {
        self.settings.ci.method().unwrap_or(default)
    }

    /// The default for a statistic of `units` independent units.
    pub fn method_for(&self, units: usize) -> Method {
        match units {
            0..3 => Method::Withheld,
            3..9 => self.method_or(Method::T),
            _ => self.method_or(Method::Expanded),
        }
    }

    pub fn is_kept(&self, row: Row<'_>, schema: &Schema) -> bool {
        let is_excluded = |column: &&str| self.excluded.contains(row.text(column));
        let is_repaired = self.settings.exclude_repaired && row.flag("repaired") == Some(true);
        !is_repaired
            && !schema
                .names
                .iter()
                .chain(&["model", "speaker", "about"])
                .any(is_excluded)
    }

    /// The table's rows that pass the filters, in an order that does not depend on the input's.
    pub fn rows(&self, schema: &Schema) -> Result<Vec<Row<'a>>> {
        let all = self
            .study
            .old(schema.name)?
            .into_iter()
            .flat_map(|table| table.rows());
        let mut rows: Vec<Row<'a>> = all.filter(|&row| self.is_kept(row, schema)).collect();
        rows.sort_by_cached_key(|row| {
            row.values()
                .take(schema.fields.len())
                .map(|value: Value<'_>| value.to_string())
                .collect::<Vec<_>>()
        });
        Ok(rows)
    }

    pub fn ratings(&self) -> Result<&Ratings> {
        self.ratings
            .get_or_init(|| ratings::load(self))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The vectors that `--embeddings` asks for.
    pub fn vectors<'t>(&self, texts: &[&str], tf_idf: &'t TfIdf) -> Result<Cow<'t, Vectors>> {
        self.encoder
            .as_ref()
            .map_or(Ok(Cow::Borrowed(&tf_idf.vectors)), |encoder| {
                encoder.encode(texts).map(Cow::Owned)
            })
    }

    pub fn loaded_ratings(&self) -> Option<&Ratings> {
        self.ratings.get()?.as_ref().ok()
    }

    /// One panel per condition, for the mean over axes.
    pub fn overall_panels(&self) -> Result<impl Iterator<Item = &Panel>> {
        Ok(self
            .ratings()?
            .panels
            .iter()
            .filter(|panel| panel.axis.is_empty()))
    }
}

/// Rows gathered by the text in one column.
pub fn by<'a>(rows: &[Row<'a>], column: &str) -> BTreeMap<&'a str, Vec<Row<'a>>> {
    let mut groups: BTreeMap<&str, Vec<Row<'a>>> = BTreeMap::new();
    rows.iter()
        .for_each(|&row| groups.entry(row.text(column)).or_default().push(row));
    groups
}
