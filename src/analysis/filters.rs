//! `--exclude`, `--exclude-lab`, `--exclude-repaired` and `--recognized-only`, for every table.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{Expr, col, lit};

use crate::base::error::{Error, Result};
use crate::base::messages::AnalysisFault;
use crate::base::spelling::fold;
use crate::settings::Settings;
use crate::study::Study;
use crate::study::roster::Roster;
use crate::study::schema::{MODELS, RATINGS, Schema};
use crate::table::{Kind, query};

pub struct Filters {
    pub excluded: BTreeSet<String>,
    excludes_repaired: bool,
    is_recognized_only: bool,
}

impl Filters {
    /// The columns of the ratings that the filters read.
    pub const RATING_COLUMNS: [&str; 4] = ["rater", "target", "recognized", "repaired"];

    pub fn new(study: &Study, settings: &Settings, labs: &BTreeMap<&str, &str>) -> Result<Self> {
        let mut excluded = BTreeSet::new();
        if !settings.exclude.is_empty() {
            let names = study.model_names()?;
            let roster = study.table(MODELS.name)?.map(Roster::new).transpose()?;
            for given in &settings.exclude {
                excluded.insert(model_called(given, &names, roster.as_ref())?.to_owned());
            }
        }
        for given in &settings.exclude_lab {
            excluded.extend(members_of(given, labs)?);
        }
        Ok(Self {
            excluded,
            excludes_repaired: settings.exclude_repaired,
            is_recognized_only: settings.recognized_only,
        })
    }

    /// Whether a row of the table is analysed. `None` if every row is.
    pub fn keeps(&self, schema: &Schema) -> Option<Expr> {
        let mut conditions = Vec::new();
        if !self.excluded.is_empty() {
            conditions.extend(
                schema
                    .mentions()
                    .map(|field| self.names_excluded(&field.name, field.kind).not()),
            );
        }
        if self.excludes_repaired {
            conditions.push(col("repaired").neq_missing(lit(true)));
        }
        if self.is_recognized_only && *schema == RATINGS {
            conditions.push(
                col("recognized")
                    .eq_missing(lit(true))
                    .or(col("rater").eq(col("target"))),
            );
        }
        conditions.into_iter().reduce(Expr::and)
    }

    fn names_excluded(&self, column: &str, kind: Kind) -> Expr {
        if kind != Kind::List {
            return query::is_among(col(column), &self.excluded);
        }
        let each = self
            .excluded
            .iter()
            .map(|name| col(column).list().contains(lit(name.as_str()), false));
        each.fold(lit(false), Expr::or).fill_null(lit(false))
    }
}

/// The model that the user means: by its exact name, by the only name that is spelt alike, or by the roster.
fn model_called<'a>(
    given: &str,
    names: &'a [String],
    roster: Option<&'a Roster>,
) -> Result<&'a str> {
    if let Some(exact) = names.iter().find(|name| *name == given) {
        return Ok(exact);
    }
    if let [only] = names
        .iter()
        .filter(|name| fold(name) == fold(given))
        .collect::<Vec<_>>()[..]
    {
        return Ok(only);
    }
    roster
        .and_then(|roster| roster.resolve(given).ok())
        .ok_or_else(|| {
            let unknown = AnalysisFault::NoModelToExclude {
                name: given.to_owned(),
                models: names.to_vec(),
            };
            Error::new(unknown).or_nearest(given, names.iter().map(String::as_str))
        })
}

fn members_of(given: &str, labs: &BTreeMap<&str, &str>) -> Result<Vec<String>> {
    let members = labs.iter().filter(|(_, lab)| fold(lab) == fold(given));
    let members: Vec<String> = members.map(|(&model, _)| model.to_owned()).collect();
    if members.is_empty() {
        let unknown = AnalysisFault::NoLabToExclude {
            lab: given.to_owned(),
        };
        return Err(Error::new(unknown).or_nearest(given, labs.values().copied()));
    }
    Ok(members)
}
