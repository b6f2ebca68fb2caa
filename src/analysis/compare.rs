//! The paired difference of any two estimates.
//!
//! Results keep the rows behind them. Each unit of the sample is left out in turn, both estimates are computed again,
//! and the jackknife of their difference follows. No section needs to know of this.

use std::collections::BTreeSet;

use polars::prelude::{DataType, Expr, col, lit};

use super::{Focus, analyze_focused};
use crate::base::error::{Error, Result};
use crate::base::messages::QuestionFault;
use crate::base::parallel;
use crate::results::{Estimate, Form, Results};
use crate::settings::{Normalize, Settings};
use crate::stats::{Inference, Scale, TOLERANCE, Variance, jackknife};
use crate::study::Study;
use crate::study::schema::{MODELS, RATINGS, SCHEMAS, Schema};
use crate::table::{Table, query};

/// Units are left out in blocks where analysing again for each would visit more rows than this.
const BUDGET: usize = 4_000_000;
const FEWEST_BLOCKS: usize = 40;
const FEWEST_UNITS: usize = 3;

/// What is left out at a time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Labs,
    Models,
    /// A model's own verdicts.
    Judges,
    Column(String),
    Rows,
}

impl Unit {
    fn named(name: &str) -> Self {
        match name {
            "labs" => Unit::Labs,
            "models" | "wearers" | "names" => Unit::Models,
            "raters" | "judges" | "voters" => Unit::Judges,
            "duels" | "trials" | "cells" | "rows" => Unit::Rows,
            "items" | "targets" | "groups" | "questions" => {
                Unit::Column(name.trim_end_matches('s').to_owned())
            }
            "rankings" => Unit::Column("implied_by".to_owned()),
            "passes" => Unit::Column("pass".to_owned()),
            column => Unit::Column(column.to_owned()),
        }
    }

    /// Whether leaving it out also leaves out the other.
    fn covers(&self, other: &Unit) -> bool {
        let is_role = matches!(other, Unit::Judges) || *other == Unit::Column("target".to_owned());
        match self {
            Unit::Labs => is_role || *other == Unit::Models,
            Unit::Models => is_role,
            _ => false,
        }
    }
}

pub fn cannot_pair(why: impl Into<String>) -> Error {
    Error::new(QuestionFault::CannotPair { why: why.into() })
}

/// The kinds of unit behind either estimate, each with its name.
fn units<'a>(first: &'a Estimate, second: &'a Estimate) -> Result<Vec<(Unit, &'a str)>> {
    let own = |estimate: &'a Estimate| {
        estimate
            .unit
            .split('+')
            .filter(|name| !name.is_empty())
            .map(|name| (Unit::named(name), name))
    };
    let is_shared = |a: &Unit, b: &Unit| a == b || a.covers(b) || b.covers(a);
    if first.unit.is_empty() && second.unit.is_empty() {
        return Err(cannot_pair(
            "neither has an interval, so neither rests on a sample",
        ));
    }
    if !(first.unit.is_empty()
        || second.unit.is_empty()
        || own(first).any(|(a, _)| own(second).any(|(b, _)| is_shared(&a, &b))))
    {
        let [first, second] = [first, second].map(|estimate| estimate.unit.replace('+', " and "));
        return Err(cannot_pair(format!(
            "one treats the {first} as its sample, and the other the {second}"
        )));
    }
    let mut all: Vec<(Unit, &str)> = own(first).chain(own(second)).collect();
    all.sort();
    all.dedup_by(|later, earlier| later.0 == earlier.0 || earlier.0.covers(&later.0));
    Ok(all)
}

struct Pairing<'a> {
    study: &'a Study,
    estimates: [&'a Estimate; 2],
    /// The tables that they rest on.
    tables: Vec<(&'static Schema, &'a Table)>,
    settings: Settings,
    focus: Focus,
}

/// The part of a study to leave out.
enum Block<'a> {
    Names(&'a Unit, Vec<&'a str>),
    /// Every so many rows, from this one.
    Rows {
        first: usize,
        step: usize,
    },
}

impl Pairing<'_> {
    /// The columns of a table in which a unit's names stand.
    fn columns<'b>(unit: &'b Unit, schema: &Schema, table: &Table) -> Vec<&'b str> {
        let mut columns = match unit {
            Unit::Labs | Unit::Models if *schema == RATINGS || schema.names.contains(&"name") => {
                schema.names.to_vec()
            }
            Unit::Labs | Unit::Models | Unit::Judges => {
                schema.names.iter().copied().take(1).collect()
            }
            Unit::Column(column) => vec![column.as_str()],
            Unit::Rows => Vec::new(),
        };
        columns.retain(|column| table.is_filled(column));
        columns
    }

    /// The names that go together, unit by unit. The models that the estimates are about stay.
    fn members(&self, unit: &Unit) -> Result<Vec<Vec<String>>> {
        let mut names = BTreeSet::new();
        for (schema, table) in &self.tables {
            for column in Self::columns(unit, schema, table) {
                names.extend(query::distinct(
                    &table
                        .lazy()
                        .select([col(column).cast(DataType::String)])
                        .collect()?,
                    &[column],
                )?);
            }
        }
        if *unit != Unit::Column("item".to_owned()) {
            names.retain(|name| {
                self.estimates
                    .iter()
                    .all(|estimate| estimate.subject != *name && estimate.detail != *name)
            });
        }
        let labs = self.study.labs()?;
        let lab = |name: &String| {
            labs.get(name.as_str())
                .copied()
                .filter(|_| *unit == Unit::Labs)
                .ok_or_else(|| name.clone())
        };
        Ok(crate::base::gather::by(names, lab).into_values().collect())
    }

    fn without(&self, block: &Block<'_>) -> Result<Study> {
        let mut tables = Vec::new();
        for &(schema, table) in &self.tables {
            tables.push(match block {
                Block::Names(unit, names) => {
                    let named = Self::columns(unit, schema, table).into_iter();
                    let is_named = named
                        .map(|column| query::is_among(col(column).cast(DataType::String), names));
                    table.filter(is_named.fold(lit(false), Expr::or).not())?
                }
                Block::Rows { first, step } => {
                    let is_kept = (col("row") % lit(*step as u32)).neq(lit(*first as u32));
                    table.with_frame(
                        &table
                            .lazy()
                            .with_row_index("row", None)
                            .filter(is_kept)
                            .collect()?,
                    )?
                }
            });
        }
        Ok(self.study.with_tables(tables))
    }

    /// NaN for an estimate that this study lacks.
    fn values(&self, study: &Study) -> [f64; 2] {
        let results = analyze_focused(study, &self.settings, &self.focus);
        let all = results.as_ref().map_or(&[][..], Results::estimates);
        self.estimates.map(|wanted| {
            all.iter()
                .find(|found| found.is_of_same(wanted))
                .and_then(|found| found.estimate)
                .unwrap_or(f64::NAN)
        })
    }

    /// The difference's variance from one kind of unit, and how many of them move it.
    fn variance(&self, unit: &Unit, whole: [f64; 2]) -> Result<(Variance, usize)> {
        let rows: usize = self.tables.iter().map(|(_, table)| table.len()).sum();
        let members = self.members(unit)?;
        let count = if *unit == Unit::Rows {
            rows
        } else {
            members.len()
        };
        let step = count.min((BUDGET / rows.max(1)).max(FEWEST_BLOCKS));
        let mut left_out = parallel::try_map(step, |first| {
            let names = members
                .iter()
                .skip(first)
                .step_by(step)
                .flatten()
                .map(String::as_str);
            let block = if *unit == Unit::Rows {
                Block::Rows { first, step }
            } else {
                Block::Names(unit, names.collect())
            };
            Ok(self.values(&self.without(&block)?))
        })?;
        let moves = |values: &[f64; 2], side: usize| {
            values[side].is_nan() || (values[side] - whole[side]).abs() > TOLERANCE / 1e3
        };
        left_out.retain(|values| moves(values, 0) || moves(values, 1));
        let counts =
            [0, 1].map(|side| left_out.iter().filter(|values| moves(values, side)).count());
        let fewest = counts
            .into_iter()
            .filter(|&count| count > 0)
            .min()
            .unwrap_or(0);
        let differences: Vec<f64> = left_out
            .iter()
            .map(|[first, second]| first - second)
            .collect();
        let value = if fewest < FEWEST_UNITS {
            f64::NAN
        } else {
            jackknife::variance(&differences).value
        };
        Ok((
            Variance {
                value,
                freedom: fewest as f64 - 1.0,
            },
            left_out.len(),
        ))
    }
}

fn pairing<'a>(estimates: [&'a Estimate; 2], results: &'a Results) -> Result<Pairing<'a>> {
    let statistics = estimates.map(|estimate| results.statistic(estimate));
    let Some(study) = &results.rows else {
        return Err(cannot_pair(
            "these results do not hold their rows; analyse the study again, with --save-draws if it is large",
        ));
    };
    let mut tables = Vec::new();
    for schema in SCHEMAS.into_iter().filter(|schema| {
        statistics
            .iter()
            .any(|statistic| statistic.tables.contains(schema))
    }) {
        if !schema.is_kept_with_results() {
            return Err(cannot_pair(format!(
                "one rests on the {} table, whose words results do not keep",
                schema.name
            )));
        }
        tables.extend(
            study
                .table(schema.name)?
                .filter(|_| *schema != MODELS)
                .map(|table| (schema, table)),
        );
    }
    let only = statistics
        .iter()
        .filter_map(|statistic| statistic.section)
        .collect();
    let settings = Settings {
        only,
        resamples: 2,
        save_draws: false,
        ..results.settings.clone()
    };
    let focus = Focus {
        statistics: Some(
            estimates
                .iter()
                .map(|estimate| estimate.statistic.clone())
                .collect(),
        ),
        skips_axes: estimates.iter().all(|estimate| estimate.axis.is_empty()),
        skips_intervals: true,
        shelf: None,
        contrasts: estimates
            .iter()
            .map(|estimate| crate::base::spelling::slug(&estimate.detail))
            .collect(),
    };
    Ok(Pairing {
        study,
        estimates,
        tables,
        settings,
        focus,
    })
}

/// The first minus the second, and the number of units behind that.
pub fn difference(
    first: &Estimate,
    second: &Estimate,
    results: &Results,
) -> Result<(Inference, usize)> {
    let whole = [results.value(first)?, results.value(second)?];
    match [first, second].map(|estimate| results.form(estimate)) {
        [Form::Rank, _] | [_, Form::Rank] => {
            return Err(cannot_pair(
                "a rank has no standard error; compare what is ranked",
            ));
        }
        [Form::Share | Form::Points, Form::Share | Form::Points] => {}
        [one, other] if one != other => return Err(cannot_pair("they are in different units")),
        _ => {}
    }
    let (pairing, units) = (pairing([first, second], results)?, units(first, second)?);
    let again = pairing.values(pairing.study);
    if !(0..2).all(|side| (again[side] - whole[side]).abs() < 1e-7 * (1.0 + whole[side].abs())) {
        return Err(cannot_pair(
            "the rows in these results no longer give them; analyse the study again",
        ));
    }
    let (mut parts, mut names, mut fewest) = (Vec::new(), Vec::new(), usize::MAX);
    for (unit, name) in units {
        let (variance, count) = pairing.variance(&unit, whole)?;
        if count > 0 {
            parts.push(variance);
            names.push(name);
            fewest = fewest.min(count);
        }
    }
    let total = if parts.is_empty() {
        Variance {
            value: 0.0,
            freedom: 1.0,
        }
    } else {
        Variance::sum(&parts)
    };
    let mut inference = Inference::student(
        whole[0] - whole[1],
        total,
        Scale::Linear,
        results.settings.level,
        Some(0.0),
    );
    let scale = results
        .run
        .scale
        .filter(|_| results.settings.normalize == Normalize::None);
    if let [Some(own), Some(other)] =
        [first, second].map(|estimate| results.statistic(estimate).limits(scale))
    {
        inference = inference.within(own[0] - other[1], own[1] - other[0]);
    }
    let count = if parts.is_empty() { 0 } else { fewest };
    Ok((
        inference
            .or_unanimous(count, Some(0.0))
            .over(&names.join("+")),
        count,
    ))
}
