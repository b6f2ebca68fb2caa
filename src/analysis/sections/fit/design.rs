//! From a formula and some rows to the columns of a regression.

use std::collections::{BTreeMap, BTreeSet};

use super::values::{Evaluator, Labels, Values};
use crate::analysis::question::known_value;
use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisWarning, QuestionFault};
use crate::settings::Family;
use crate::settings::formula::{Formula, Term, Variable};
use crate::stats::regression::{Levels, crossed, level_count, numbered};

const INTERCEPT: &str = "(Intercept)";
const MOST_COEFFICIENTS: usize = 300;
/// Rows times coefficients. They are held twice, at 8 bytes each.
const MOST_CELLS: usize = 100_000_000;

pub struct Predictor {
    pub name: String,
    pub values: Vec<f64>,
}

pub struct Design {
    /// The rows that are fitted.
    pub rows: Vec<usize>,
    pub outcome: Vec<f64>,
    pub predictors: Vec<Predictor>,
    pub effects: Vec<Levels>,
    /// The columns whose values have coefficients of their own, and so are no sample.
    pub fixed: BTreeSet<String>,
    /// About the rows that were left out.
    pub warnings: Vec<AnalysisWarning>,
}

/// By a variable's name, and whether it is taken as categories.
type Variables = BTreeMap<(String, bool), Values>;

fn id(variable: &Variable) -> (String, bool) {
    (variable.name.clone(), variable.is_categorical)
}

impl Design {
    /// A row must also have the `further` columns.
    pub fn new(evaluator: &Evaluator<'_>, family: Family, further: &[String]) -> Result<Self> {
        let formula = evaluator.formula;
        let outcome = evaluator.numbers(&formula.outcome.expression)?;
        let mut variables =
            Variables::from([(id(&formula.outcome), Values::Numbers(outcome.clone()))]);
        for variable in formula.variables().skip(1) {
            variables.insert(id(variable), evaluator.variable(variable)?);
        }
        let mut warnings = Vec::new();
        let mut rows = complete_rows(evaluator, &variables, further, &mut warnings)?;
        if let Some(&row) = rows
            .iter()
            .find(|&&row| family == Family::Logit && !(0.0..=1.0).contains(&outcome[row]))
        {
            let fault = QuestionFault::OutcomeNotAShare {
                value: outcome[row],
            };
            return Err(formula.error(fault, &formula.outcome.expression.place));
        }
        let mut effects: Vec<Levels> = formula
            .absorbed
            .iter()
            .map(|term| levels(term, &variables))
            .collect();
        let complete = rows.len();
        while effects
            .iter()
            .any(|effect| drop_explained(&mut rows, effect, &outcome, family))
        {}
        if rows.len() < complete {
            warnings.push(AnalysisWarning::RowsExplainedByEffects {
                rows: complete - rows.len(),
                is_logit: family == Family::Logit,
            });
        }
        if rows.len() < outcome.len() {
            for values in variables.values_mut() {
                *values = values.among(&rows);
            }
            effects = effects
                .iter()
                .map(|effect| numbered(rows.iter().map(|&row| effect[row])))
                .collect();
        }
        let categories = formula
            .terms
            .iter()
            .flatten()
            .filter(|variable| matches!(variables[&id(variable)], Values::Labels(_)));
        Ok(Self {
            outcome: rows.iter().map(|&row| outcome[row]).collect(),
            predictors: predictors(formula, &variables, rows.len())?,
            fixed: categories.map(|variable| variable.name.clone()).collect(),
            effects,
            rows,
            warnings,
        })
    }
}

fn complete_rows(
    evaluator: &Evaluator<'_>,
    variables: &Variables,
    further: &[String],
    warnings: &mut Vec<AnalysisWarning>,
) -> Result<Vec<usize>> {
    let height = evaluator.rows.height();
    let (mut rows, mut lacking): (Vec<usize>, Vec<String>) = ((0..height).collect(), Vec::new());
    let named = evaluator
        .formula
        .columns()
        .into_iter()
        .map(|(name, _)| name);
    // No condition is a condition too.
    for name in named
        .chain(further.iter().map(String::as_str))
        .filter(|name| *name != "condition")
    {
        let (is_null, before) = (evaluator.rows.column(name)?.is_null(), rows.len());
        if is_null.any() {
            rows.retain(|&row| is_null.get(row) == Some(false));
        }
        lacking.extend((rows.len() < before).then(|| name.to_owned()));
    }
    for ((name, _), values) in variables {
        let before = rows.len();
        rows.retain(|&row| values.is_defined(row));
        lacking.extend((rows.len() < before).then(|| name.clone()));
    }
    if rows.len() < height {
        warnings.push(AnalysisWarning::RowsLackValues {
            rows: height - rows.len(),
            of: height,
            columns: lacking,
        });
    }
    Ok(rows)
}

fn levels(term: &Term, variables: &Variables) -> Levels {
    let each = term
        .iter()
        .filter_map(|variable| match &variables[&id(variable)] {
            Values::Labels(labels) => Some(labels.levels.clone()),
            Values::Numbers(_) => None,
        });
    each.reduce(|first, second| crossed(&first, &second))
        .unwrap_or_default()
}

/// Drops the rows that their effect fits perfectly, and says whether there were any. They inform no coefficient.
fn drop_explained(rows: &mut Vec<usize>, effect: &[u32], outcome: &[f64], family: Family) -> bool {
    let mut totals = vec![(0.0, 0.0); level_count(effect)];
    for &row in rows.iter() {
        let (sum, count) = &mut totals[effect[row] as usize];
        (*sum, *count) = (*sum + outcome[row], *count + 1.0);
    }
    let before = rows.len();
    rows.retain(|&row| {
        let (sum, count) = totals[effect[row] as usize];
        count > 1.0 && (family == Family::Linear || (0.0 < sum && sum < count))
    });
    rows.len() < before
}

fn predictors(formula: &Formula, variables: &Variables, height: usize) -> Result<Vec<Predictor>> {
    let ones = |name: &str| Predictor {
        name: name.to_owned(),
        values: vec![1.0; height],
    };
    let mut predictors = Vec::from_iter(formula.has_intercept.then(|| ones(INTERCEPT)));
    let mut has_level = formula.has_intercept || !formula.absorbed.is_empty();
    let most = MOST_COEFFICIENTS.min(MOST_CELLS / height.max(1));
    for term in &formula.terms {
        let mut columns = vec![ones("")];
        for variable in term {
            let values = &variables[&id(variable)];
            let count = if let Values::Labels(labels) = values {
                labels.names.len()
            } else {
                1
            };
            if predictors.len() + columns.len() * count > most {
                let fault = QuestionFault::FormulaTooLarge {
                    most,
                    what: "coefficients",
                };
                return Err(formula.error(fault, &variable.expression.place));
            }
            // As in R, a level is left out where the formula also has the term without this variable.
            let has_reference = if term.len() == 1 {
                has_level
            } else {
                has_margin(formula, term, variable)
            };
            has_level |= term.len() == 1 && matches!(values, Values::Labels(_));
            let own = columns_of(variable, values, has_reference)
                .map_err(|error| formula.locate(error, &variable.expression.place))?;
            columns = columns
                .iter()
                .flat_map(|left| own.iter().map(|right| left.times(right)))
                .collect();
        }
        predictors.extend(columns);
    }
    Ok(predictors)
}

fn has_margin(formula: &Formula, term: &Term, variable: &Variable) -> bool {
    let names = |term: &Term| {
        term.iter()
            .map(|one| one.name.clone())
            .collect::<BTreeSet<_>>()
    };
    let mut margin = names(term);
    margin.remove(&variable.name);
    formula.terms.iter().any(|other| names(other) == margin)
}

fn columns_of(
    variable: &Variable,
    values: &Values,
    has_reference: bool,
) -> Result<Vec<Predictor>, Error> {
    let Labels { levels, names } = match values {
        Values::Numbers(numbers) => {
            return Ok(vec![Predictor {
                name: variable.name.clone(),
                values: numbers.clone(),
            }]);
        }
        Values::Labels(labels) => labels,
    };
    let texts: BTreeSet<String> = names.iter().cloned().collect();
    let reference = match &variable.reference {
        Some(reference) => Some(known_value(&variable.name, reference, &texts)?),
        // A lone level stays, so that it is named as collinear.
        None => names
            .first()
            .map(String::as_str)
            .filter(|_| has_reference && names.len() > 1),
    };
    let others = names
        .iter()
        .zip(0..)
        .filter(|(name, _)| Some(name.as_str()) != reference);
    let columns = others.map(|(name, own)| Predictor {
        name: format!("{}={name}", variable.name),
        values: levels
            .iter()
            .map(|&level| f64::from(level == own))
            .collect(),
    });
    Ok(columns.collect())
}

impl Predictor {
    fn times(&self, other: &Predictor) -> Predictor {
        let joint = if self.name.is_empty() { "" } else { ":" };
        Predictor {
            name: format!("{}{joint}{}", self.name, other.name),
            values: self
                .values
                .iter()
                .zip(&other.values)
                .map(|(a, b)| a * b)
                .collect(),
        }
    }
}
