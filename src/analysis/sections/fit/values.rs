//! What a formula's variables are in each row.

use polars::prelude::{Column, DataFrame, DataType, IntoColumn};

use crate::analysis::question::known_value;
use crate::base::error::{Error, Result};
use crate::base::messages::QuestionFault;
use crate::settings::Comparison;
use crate::settings::formula::{Expression, Formula, Function, Node, Operator, Variable};
use crate::stats::describe::{mean, variance};
use crate::stats::regression::{Levels, numbered};
use crate::table::{Cells, Kind, column, query};

/// A text for each row, as its place among the different texts in order.
#[derive(Clone)]
pub struct Labels {
    pub levels: Levels,
    pub names: Vec<String>,
}

#[derive(Clone)]
pub enum Values {
    Numbers(Vec<f64>),
    Labels(Labels),
}

impl Labels {
    /// A missing value is the empty text.
    pub fn of(rows: &DataFrame, name: &str) -> Result<Self> {
        let mut texts: Column = column(rows, name)?.clone();
        if !texts.dtype().is_categorical() {
            texts = texts
                .as_materialized_series()
                .cast(&DataType::String)?
                .into_column();
        }
        let mut names = Vec::from_iter((texts.null_count() > 0).then(String::new));
        names.extend(query::distinct(&texts.clone().into_frame(), &[name])?);
        let places: foldhash::HashMap<&str, u32> =
            names.iter().map(String::as_str).zip(0..).collect();
        let cells = Cells::of(&texts, Kind::Text)?;
        let levels = (0..texts.len())
            .map(|row| places[cells.get(row).text()])
            .collect();
        Ok(Self { levels, names })
    }

    fn of_numbers(numbers: &[f64]) -> Self {
        let mut distinct: Vec<f64> = numbers.iter().map(|number| number + 0.0).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup_by(|a, b| a.total_cmp(b).is_eq());
        let place = |number: &f64| {
            distinct.partition_point(|other| other.total_cmp(&(number + 0.0)).is_lt()) as u32
        };
        Self {
            levels: numbers.iter().map(place).collect(),
            names: distinct.iter().map(f64::to_string).collect(),
        }
    }

    /// Only these rows, without the texts that none of them has.
    pub fn among(&self, rows: &[usize]) -> Self {
        let old = rows.iter().map(|&row| self.levels[row]);
        let mut is_used = vec![false; self.names.len()];
        for level in old.clone() {
            is_used[level as usize] = true;
        }
        let names = self
            .names
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| *is_used);
        Self {
            names: names.map(|(name, _)| name.clone()).collect(),
            levels: numbered(old),
        }
    }

    pub fn name(&self, row: usize) -> &str {
        &self.names[self.levels[row] as usize]
    }
}

impl Values {
    pub fn is_defined(&self, row: usize) -> bool {
        match self {
            Values::Numbers(numbers) => numbers[row].is_finite(),
            Values::Labels(labels) => labels.name(row) != "NaN",
        }
    }

    pub fn among(&self, rows: &[usize]) -> Self {
        match self {
            Values::Numbers(numbers) => {
                Values::Numbers(rows.iter().map(|&row| numbers[row]).collect())
            }
            Values::Labels(labels) => Values::Labels(labels.among(rows)),
        }
    }
}

pub struct Evaluator<'a> {
    pub formula: &'a Formula,
    pub rows: &'a DataFrame,
    /// The rows of every condition, since a text that one lacks is no mistake.
    pub all_rows: &'a DataFrame,
}

impl Evaluator<'_> {
    pub fn variable(&self, variable: &Variable) -> Result<Values> {
        Ok(match self.values(&variable.expression)? {
            Values::Numbers(numbers) if variable.is_categorical => {
                Values::Labels(Labels::of_numbers(&numbers))
            }
            values => values,
        })
    }

    pub fn numbers(&self, expression: &Expression) -> Result<Vec<f64>> {
        match self.values(expression)? {
            Values::Numbers(numbers) => Ok(numbers),
            Values::Labels(labels) => {
                let text = labels
                    .names
                    .iter()
                    .find(|name| !name.is_empty() && name.parse::<f64>().is_err());
                // Passes and items are stored as texts, even where all are numbers.
                let Some(example) = text.cloned() else {
                    return Ok((0..self.rows.height())
                        .map(|row| labels.name(row).parse().unwrap_or(f64::NAN))
                        .collect());
                };
                Err(self.formula.error(
                    QuestionFault::TextInArithmetic { example },
                    &expression.place,
                ))
            }
        }
    }

    fn values(&self, expression: &Expression) -> Result<Values> {
        let height = self.rows.height();
        Ok(Values::Numbers(match &expression.node {
            Node::Number(number) => vec![*number; height],
            Node::Text(text) => {
                return Ok(Values::Labels(Labels {
                    levels: vec![0; height],
                    names: vec![text.clone()],
                }));
            }
            Node::Column(name) => return self.column(name, expression),
            Node::Call(function, inner) => apply(*function, self.numbers(inner)?),
            Node::Binary(Operator::Arithmetic(apply), left, right) => self
                .numbers(left)?
                .into_iter()
                .zip(self.numbers(right)?)
                .map(|(a, b)| apply(a, b))
                .collect(),
            Node::Binary(Operator::Compare(comparison), left, right) => {
                self.compare(*comparison, left, right)?
            }
        }))
    }

    fn column(&self, name: &str, expression: &Expression) -> Result<Values> {
        let values = column(self.rows, name)?;
        if values.dtype().is_list() {
            let fault = QuestionFault::MalformedFormula {
                expected: "a column with one value to a row",
            };
            return Err(self.formula.error(fault, &expression.place));
        }
        if values.dtype().is_string() || values.dtype().is_categorical() {
            return Labels::of(self.rows, name).map(Values::Labels);
        }
        let numbers = values.cast(&DataType::Float64)?;
        Ok(Values::Numbers(
            numbers
                .f64()?
                .iter()
                .map(|number| number.unwrap_or(f64::NAN))
                .collect(),
        ))
    }

    fn compare(
        &self,
        comparison: Comparison,
        left: &Expression,
        right: &Expression,
    ) -> Result<Vec<f64>> {
        let rows = 0..self.rows.height();
        if let (Values::Labels(first), Values::Labels(mut second)) =
            (self.values(left)?, self.values(right)?)
        {
            if let (Node::Column(name), Node::Text(text), false) =
                (&left.node, &right.node, comparison.needs_order())
            {
                let texts = query::distinct(self.all_rows, &[name])?;
                let known = known_value(name, text, &texts)
                    .map_err(|error: Error| self.formula.locate(error, &right.place))?;
                second.names = vec![known.to_owned()];
            }
            return Ok(rows
                .map(|row| f64::from(comparison.holds(first.name(row), second.name(row))))
                .collect());
        }
        let pairs = self.numbers(left)?.into_iter().zip(self.numbers(right)?);
        Ok(pairs
            .map(|(a, b)| {
                if (a + b).is_nan() {
                    f64::NAN
                } else {
                    f64::from(comparison.holds(&a, &b))
                }
            })
            .collect())
    }
}

fn apply(function: Function, values: Vec<f64>) -> Vec<f64> {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let deviation = || variance(&finite().collect::<Vec<_>>()).sqrt();
    match function {
        Function::EachRow(apply) => values.iter().copied().map(apply).collect(),
        Function::Mean => vec![mean(finite()); values.len()],
        Function::Deviation => vec![deviation(); values.len()],
        Function::Scale => {
            let (centre, deviation) = (mean(finite()), deviation());
            values
                .iter()
                .map(|value| (value - centre) / deviation)
                .collect()
        }
    }
}
