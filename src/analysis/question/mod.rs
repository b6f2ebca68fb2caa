//! The study as `--where` and `--by` leave it. What follows sees it as if the files had been cut that way.

mod clauses;
pub mod columns;

pub use clauses::known_value;

use std::collections::BTreeSet;

use polars::prelude::{DataType, Expr, col, lit, when};

use super::prepare::prepare;
use crate::base::error::{Error, Result};
use crate::base::messages::{QuestionFault, QuestionWarning};
use crate::base::spelling::{fold, keyword};
use crate::base::warning::Warning;
use crate::settings::{Clause, Section, Settings};
use crate::study::Study;
use crate::study::schema::{MODELS, SCHEMAS, Schema};
use crate::table::{Kind, Table, query};

const MOST_PARTS: usize = 100;
/// Between a condition and the value that it is split by.
pub const SEPARATOR: &str = " / ";
/// The part of the rows that have no value. Without a name they would serve every other part.
const NO_VALUE: &str = "(missing)";

/// A table with every column that the question names and that it can have.
struct Part {
    schema: &'static Schema,
    table: Table,
}

impl Part {
    fn kind(&self, column: &str) -> Option<Kind> {
        let field = self
            .table
            .fields()
            .iter()
            .find(|field| field.name == column);
        field
            .map(|field| field.kind)
            .filter(|_| self.table.is_filled(column))
    }
}

/// `None` where the study is used as it is.
pub fn select(study: &Study, settings: &Settings) -> Result<Option<Study>> {
    if study.is_selected {
        return Ok(None);
    }
    let prepared = prepare(study, settings)?;
    let mut selected = narrow(prepared.as_ref().unwrap_or(study), settings)?.or(prepared);
    if let Some(selected) = &mut selected {
        selected.is_selected = true;
    }
    Ok(selected)
}

fn narrow(study: &Study, settings: &Settings) -> Result<Option<Study>> {
    let mut wanted = settings.columns()?;
    if settings.runs(Section::Fit) {
        wanted.extend(columns::lengths(study)?);
    }
    if wanted.is_empty() && settings.baseline.is_none() {
        return Ok(None);
    }
    let (mut parts, mut warnings) = (Vec::new(), Vec::new());
    for schema in SCHEMAS.into_iter().filter(|schema| **schema != MODELS) {
        if let Some(table) = study.table(schema.name)? {
            parts.push(Part {
                schema,
                table: columns::with(study, schema, table, &wanted)?,
            });
        }
    }
    filter(&mut parts, study, settings, &mut warnings)?;
    if let Some(column) = settings
        .by
        .as_deref()
        .map(keyword)
        .filter(|column| column != "condition")
    {
        warnings.extend(reach("--by", &column, &parts, study)?);
        split(&mut parts, &column)?;
    }
    if let Some(baseline) = &settings.baseline {
        require_baseline(baseline, &parts)?;
    }
    let mut selected = study.with_tables(parts.into_iter().map(|part| part.table));
    selected
        .about
        .warnings
        .extend(warnings.into_iter().map(Warning::new));
    Ok(Some(selected))
}

/// An error if no table has the column, and a warning if some lack it.
fn reach(
    flag: &'static str,
    column: &str,
    parts: &[Part],
    study: &Study,
) -> Result<Option<QuestionWarning>> {
    let lacking = parts.iter().filter(|part| part.kind(column).is_none());
    let tables: Vec<String> = lacking.map(|part| part.schema.name.to_owned()).collect();
    let column = column.to_owned();
    if tables.len() < parts.len() {
        return Ok(
            (!tables.is_empty()).then_some(QuestionWarning::TablesWithoutColumn {
                flag,
                column,
                tables,
            }),
        );
    }
    if study.about.other_columns.contains(&column) {
        return Err(Error::new(QuestionFault::ColumnNotKept { column }).at(flag));
    }
    let mut known = BTreeSet::new();
    for part in parts {
        known.extend(columns::available(study, part.schema, &part.table)?);
    }
    let fault = QuestionFault::NoSuchColumn {
        column: column.clone(),
        known: known.iter().cloned().collect(),
    };
    Err(Error::new(fault)
        .at(flag)
        .or_nearest(&column, known.iter().map(String::as_str)))
}

fn filter(
    parts: &mut [Part],
    study: &Study,
    settings: &Settings,
    warnings: &mut Vec<QuestionWarning>,
) -> Result<()> {
    let mut tests: Vec<Option<Expr>> = vec![None; parts.len()];
    for clause in &settings.filters {
        let clause = Clause::parse(clause)?;
        warnings.extend(reach("--where", &clause.column, parts, study)?);
        let texts = distinct_texts(parts, &clause.column)?;
        for (part, test) in parts.iter().zip(&mut tests) {
            let Some(kind) = part.kind(&clause.column) else {
                continue;
            };
            let own = clauses::test(&clause, kind, &texts).map_err(|error| error.at("--where"))?;
            *test = Some(test.take().map_or(own.clone(), |earlier| earlier.and(own)));
            let rows = part.table.frame().column(&clause.column)?.null_count();
            if rows > 0 && clause.comparison.needs_order() {
                warnings.push(QuestionWarning::RowsWithoutValue {
                    table: part.schema.name,
                    column: clause.column.clone(),
                    rows,
                });
            }
        }
    }
    let mut rows_left = Vec::new();
    for (part, test) in parts.iter_mut().zip(tests) {
        if let Some(test) = test {
            part.table = part.table.filter(test)?;
            rows_left.push(part.table.len());
        }
    }
    if rows_left.iter().max() == Some(&0) {
        return Err(Error::new(QuestionFault::WhereLeavesNothing));
    }
    Ok(())
}

fn distinct_texts(parts: &[Part], column: &str) -> Result<BTreeSet<String>> {
    let mut texts = BTreeSet::new();
    for part in parts
        .iter()
        .filter(|part| matches!(part.kind(column), Some(Kind::Text | Kind::List)))
    {
        texts.extend(query::distinct(part.table.frame(), &[column])?);
    }
    Ok(texts)
}

fn split(parts: &mut [Part], column: &str) -> Result<()> {
    for part in parts {
        match part.kind(column) {
            None => continue,
            Some(Kind::List) => {
                return Err(Error::new(QuestionFault::SplitByList {
                    column: column.to_owned(),
                }));
            }
            Some(_) => {}
        }
        let count = part.table.frame().column(column)?.n_unique()?;
        if count > MOST_PARTS {
            return Err(Error::new(QuestionFault::TooManyValuesToSplit {
                column: column.to_owned(),
                count,
                most: MOST_PARTS,
            }));
        }
        let value = col(column).cast(DataType::String).fill_null(lit(NO_VALUE));
        let both = col("condition").cast(DataType::String) + lit(SEPARATOR) + value.clone();
        let condition = when(col("condition").is_null()).then(value).otherwise(both);
        part.table = part.table.with_frame(
            &part
                .table
                .lazy()
                .with_column(condition.alias("condition"))
                .collect()?,
        )?;
    }
    Ok(())
}

/// Whether a condition is the baseline, or is the baseline's part of some condition.
pub fn is_baseline(condition: &str, baseline: &str) -> bool {
    let last = condition.rsplit(SEPARATOR).next().unwrap_or(condition);
    [condition, last]
        .iter()
        .any(|name| fold(name) == fold(baseline))
}

fn require_baseline(baseline: &str, parts: &[Part]) -> Result<()> {
    let conditions = distinct_texts(parts, "condition")?;
    if conditions
        .iter()
        .any(|condition| is_baseline(condition, baseline))
    {
        return Ok(());
    }
    let fault = QuestionFault::NoSuchBaseline {
        value: baseline.to_owned(),
        known: conditions.iter().cloned().collect(),
    };
    Err(Error::new(fault).or_nearest(baseline, conditions.iter().map(String::as_str)))
}
