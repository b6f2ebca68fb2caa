//! A regression's formula, in fixest's notation.

mod arithmetic;
mod terms;
mod tokens;

use std::ops::Range;

pub use arithmetic::{Expression, Function, Node, Operator};

use crate::base::error::{Error, Result};
use crate::base::messages::QuestionFault;

/// Something that has a value in each row.
#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub expression: Expression,
    /// Its numbers are labels, as after `C()`.
    pub is_categorical: bool,
    /// The level that the others are measured against, if not the first.
    pub reference: Option<String>,
}

/// The product of some variables.
pub type Term = Vec<Variable>;

#[derive(Debug, Clone)]
pub struct Formula {
    text: String,
    pub outcome: Variable,
    /// Single variables first, then pairs, and so on.
    pub terms: Vec<Term>,
    pub has_intercept: bool,
    /// Each gets an effect for every combination of its variables' values.
    pub absorbed: Vec<Term>,
}

/// An error that shows the formula, with a mark under one part.
fn pointing(error: Error, text: &str, place: &Range<usize>) -> Error {
    let indent = " ".repeat(text[..place.start].chars().count());
    let mark = "^".repeat(text[place.clone()].chars().count().max(1));
    error.at(format!("{text}\n  {indent}{mark}"))
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        terms::parse(&text.replace(['\n', '\r', '\t'], " "))
    }

    pub fn error(&self, fault: QuestionFault, place: &Range<usize>) -> Error {
        self.locate(Error::new(fault), place)
    }

    pub fn locate(&self, error: Error, place: &Range<usize>) -> Error {
        pointing(error, &self.text, place)
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        [&self.outcome]
            .into_iter()
            .chain(self.terms.iter().chain(&self.absorbed).flatten())
    }

    /// Each column that it names, with where it does.
    pub fn columns(&self) -> Vec<(&str, &Range<usize>)> {
        self.variables()
            .flat_map(|variable| variable.expression.columns())
            .collect()
    }

    pub fn mentions(&self, column: &str) -> bool {
        self.columns().iter().any(|(name, _)| *name == column)
    }
}

impl Variable {
    pub fn is_column(&self, column: &str) -> bool {
        matches!(&self.expression.node, Node::Column(name) if name == column)
    }
}
