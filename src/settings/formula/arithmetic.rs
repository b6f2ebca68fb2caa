//! What stands inside `I()` or a function: ordinary arithmetic, with R's precedence.

use std::ops::Range;

use super::tokens::Tokens;
use crate::base::error::Result;
use crate::base::messages::QuestionFault;
use crate::base::spelling::keyword;
use crate::settings::Comparison;

#[derive(Debug, Clone, Copy)]
pub enum Function {
    EachRow(fn(f64) -> f64),
    Mean,
    Deviation,
    /// Less the mean, over the standard deviation.
    Scale,
}

const FUNCTIONS: [(&str, Function); 12] = [
    ("I", Function::EachRow(|value| value)),
    ("log", Function::EachRow(f64::ln)),
    ("log2", Function::EachRow(f64::log2)),
    ("log10", Function::EachRow(f64::log10)),
    ("log1p", Function::EachRow(f64::ln_1p)),
    ("exp", Function::EachRow(f64::exp)),
    ("sqrt", Function::EachRow(f64::sqrt)),
    ("abs", Function::EachRow(f64::abs)),
    ("tanh", Function::EachRow(f64::tanh)),
    ("mean", Function::Mean),
    ("sd", Function::Deviation),
    ("scale", Function::Scale),
];

#[derive(Debug, Clone, Copy)]
pub enum Operator {
    Arithmetic(fn(f64, f64) -> f64),
    Compare(Comparison),
}

#[derive(Debug, Clone)]
pub enum Node {
    Number(f64),
    Text(String),
    Column(String),
    Call(Function, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
}

#[derive(Debug, Clone)]
pub struct Expression {
    pub node: Node,
    /// Where it stands in the formula.
    pub place: Range<usize>,
}

impl Expression {
    pub fn columns(&self) -> Vec<(&str, &Range<usize>)> {
        match &self.node {
            Node::Number(_) | Node::Text(_) => Vec::new(),
            Node::Column(name) => vec![(name, &self.place)],
            Node::Call(_, inner) => inner.columns(),
            Node::Binary(_, left, right) => [left.columns(), right.columns()].concat(),
        }
    }
}

/// How tightly a power binds, and a minus before a value.
pub const POWER: u8 = 6;
const NEGATION: u8 = 5;

fn operator(symbol: &str) -> Option<(Operator, u8)> {
    let (apply, tightness): (fn(f64, f64) -> f64, u8) = match symbol {
        "|" => (|a, b| (a.abs() + b.abs()).clamp(0.0, 1.0).ceil(), 0),
        "&" => (|a, b| (a * b).abs().clamp(0.0, 1.0).ceil(), 1),
        "+" => (|a, b| a + b, 3),
        "-" => (|a, b| a - b, 3),
        "*" => (|a, b| a * b, 4),
        "/" => (|a, b| a / b, 4),
        "^" => (f64::powf, POWER),
        _ => return Some((Operator::Compare(Comparison::spelt(symbol)?), 2)),
    };
    Some((Operator::Arithmetic(apply), tightness))
}

/// Reads on while the operators bind at least as tightly as `loosest`.
pub fn expression(tokens: &mut Tokens<'_>, loosest: u8) -> Result<Expression> {
    let start = tokens.place().start;
    let mut left = value(tokens)?;
    while let Some((operator, tightness)) =
        operator(tokens.peek()).filter(|&(_, tightness)| tightness >= loosest)
    {
        tokens.take();
        // Powers group to the right.
        let right = expression(tokens, (tightness + 1).min(POWER))?;
        let node = Node::Binary(operator, Box::new(left), Box::new(right));
        left = Expression {
            node,
            place: tokens.since(start),
        };
    }
    Ok(left)
}

/// A number, a text, a column, a call, or an expression in brackets.
pub fn value(tokens: &mut Tokens<'_>) -> Result<Expression> {
    let (start, piece) = (tokens.place().start, tokens.peek());
    let is_word = piece.starts_with(|first: char| first.is_alphanumeric() || "_.".contains(first));
    let node = if piece == "(" {
        tokens.bracketed(|tokens| expression(tokens, 0))?.node
    } else if tokens.take_if("-") {
        Node::Call(
            Function::EachRow(|value| -value),
            Box::new(expression(tokens, NEGATION)?),
        )
    } else if is_word && tokens.ahead(1) == "(" {
        call(tokens)?
    } else if let Some(node) = single(piece, is_word) {
        tokens.take();
        node
    } else {
        return Err(tokens.lacking("a column or a number"));
    };
    Ok(Expression {
        node,
        place: tokens.since(start),
    })
}

fn single(piece: &str, is_word: bool) -> Option<Node> {
    let between = |quote: char| piece.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(text) = between('"').or(between('\'')) {
        return Some(Node::Text(text.to_owned()));
    }
    match piece.parse::<f64>() {
        Ok(number) if number.is_finite() => Some(Node::Number(number)),
        _ if piece.eq_ignore_ascii_case("true") => Some(Node::Number(1.0)),
        _ if piece.eq_ignore_ascii_case("false") => Some(Node::Number(0.0)),
        _ if is_word || between('`').is_some() => Some(keyword(piece))
            .filter(|name| !name.is_empty())
            .map(Node::Column),
        _ => None,
    }
}

fn call(tokens: &mut Tokens<'_>) -> Result<Node> {
    // pyfixest's users write numpy's names.
    let name = tokens.peek().trim_start_matches("np.");
    let Some(&(_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
        let known = FUNCTIONS.map(|(known, _)| known);
        let fault = QuestionFault::UnknownFunction {
            name: name.to_owned(),
            known: known.map(str::to_owned).into(),
        };
        return Err(tokens.error(fault).or_nearest(name, known));
    };
    tokens.take();
    let inner = tokens.bracketed(|tokens| expression(tokens, 0))?;
    Ok(Node::Call(function, Box::new(inner)))
}
