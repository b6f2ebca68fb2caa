//! The rows that an analysis leaves out: by its flags, and because they are a reference's or bear a false name.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{DataType, Expr, col, lit};

use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisFault, QuestionFault};
use crate::base::spelling::fold;
use crate::settings::{Settings, Unread};
use crate::study::Study;
use crate::study::roster::Roster;
use crate::study::schema::{DUELS, MODELS, RATINGS, Schema};
use crate::table::{Kind, query};

/// Rows that are left out of most statistics, and that one of them needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Also {
    Nothing,
    FalseNames,
    References,
    Both,
}

/// Each column of shown names, with its table and the column of the real author.
const SHOWN: [(&Schema, &str, &str); 3] = [
    (&RATINGS, "shown_as", "target"),
    (&DUELS, "first_shown_as", "first"),
    (&DUELS, "second_shown_as", "second"),
];

pub struct Filters {
    pub references: BTreeSet<String>,
    /// The names that are false on another's text. Empty where no name is shown, or the question parts the rows by them.
    models: Vec<String>,
    counts_unread: bool,
    pub excluded: BTreeSet<String>,
    excludes_repaired: bool,
    is_recognized_only: bool,
}

impl Filters {
    /// The columns of the ratings that the filters read.
    pub const RATING_COLUMNS: [&str; 5] = ["rater", "target", "shown_as", "recognized", "repaired"];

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
        let shows_names = SHOWN
            .iter()
            .any(|(schema, shown, _)| study.is_filled(schema, shown));
        let parts_by_name = settings
            .parting_columns()?
            .iter()
            .any(|column| column.ends_with("shown_as") || column == "own_name");
        Ok(Self {
            // `--where` may have left none of a reference's rows.
            references: settings
                .reference
                .iter()
                .flat_map(|name| reference_names(study, std::slice::from_ref(name)))
                .flatten()
                .collect(),
            models: if shows_names && !parts_by_name {
                study.model_names()?
            } else {
                Vec::new()
            },
            counts_unread: settings.unread == Unread::Wrong,
            excluded,
            excludes_repaired: settings.exclude_repaired,
            is_recognized_only: settings.recognized_only,
        })
    }

    /// Whether a row of the table is analysed. `None` if every row is.
    pub fn keeps(&self, schema: &Schema) -> Option<Expr> {
        self.keeps_also(schema, Also::Nothing)
    }

    /// Whether a row's text bears the name of another of the study's models. Its score is then partly that name's.
    pub fn has_false_name(&self, schema: &Schema) -> Option<Expr> {
        let columns = SHOWN
            .iter()
            .filter(|(table, ..)| *table == schema && !self.models.is_empty());
        let tests = columns.map(|&(_, shown, author)| {
            let [shown, author] = [shown, author].map(|name| col(name).cast(DataType::String));
            query::is_among(shown.clone(), &self.models).and(shown.neq_missing(author))
        });
        tests.reduce(Expr::or)
    }

    pub fn is_of_reference(&self, schema: &Schema) -> Option<Expr> {
        (!self.references.is_empty() && [&RATINGS, &DUELS].contains(&schema))
            .then(|| query::is_among(col(schema.names[0]), &self.references))
    }

    pub fn keeps_also(&self, schema: &Schema, also: Also) -> Option<Expr> {
        let mut conditions = Vec::new();
        if !matches!(also, Also::FalseNames | Also::Both) {
            conditions.extend(self.has_false_name(schema).map(Expr::not));
        }
        if !matches!(also, Also::References | Also::Both) {
            conditions.extend(self.is_of_reference(schema).map(Expr::not));
        }
        if !self.counts_unread {
            conditions.extend(schema.is_answered());
        }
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

/// The raters and judges that `--reference` names.
pub fn reference_names(study: &Study, given: &[String]) -> Result<BTreeSet<String>> {
    if given.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut judges = BTreeSet::new();
    for schema in [&RATINGS, &DUELS] {
        if let Some(table) = study.table(schema.name)? {
            judges.extend(query::distinct(table.frame(), &schema.names[..1])?);
        }
    }
    let (judges, roster) = (
        Vec::from_iter(judges),
        study.table(MODELS.name)?.map(Roster::new).transpose()?,
    );
    let mut names = BTreeSet::new();
    for name in given {
        let found = model_called(name, &judges, roster.as_ref())
            .ok()
            .filter(|found| judges.iter().any(|judge| judge == found));
        let fault = QuestionFault::NoSuchReference {
            name: name.clone(),
            judges: judges.clone(),
        };
        names.insert(
            found
                .ok_or_else(|| {
                    Error::new(fault).or_nearest(name, judges.iter().map(String::as_str))
                })?
                .to_owned(),
        );
    }
    Ok(names)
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
