//! The formula's own grammar, in which `+` lists terms, `:` multiplies them and `*` does both.

use super::arithmetic::{self, Node, POWER};
use super::tokens::Tokens;
use super::{Formula, Term, Variable};
use crate::base::error::Result;
use crate::base::messages::QuestionFault;

const MOST_TERMS: usize = 100;
const MOST_ABSORBED: usize = 5;
const CATEGORICAL: [&str; 4] = ["C", "i", "factor", "as.factor"];

pub fn parse(text: &str) -> Result<Formula> {
    let tokens = &mut Tokens::new(text)?;
    let outcome = variable(tokens, 3)?;
    tokens.require("~", "a ~")?;
    let mut has_intercept = true;
    let mut terms = sum(tokens, &mut has_intercept)?;
    terms.sort_by_key(Vec::len);
    let mut absorbed = Vec::new();
    let mut has_more = tokens.take_if("|");
    while has_more {
        if absorbed.len() == MOST_ABSORBED {
            return Err(tokens.error(QuestionFault::FormulaTooLarge {
                most: MOST_ABSORBED,
                what: "absorbed effects",
            }));
        }
        absorbed.push(combination(tokens)?);
        has_more = tokens.take_if("+");
    }
    if !tokens.peek().is_empty() {
        return Err(tokens.lacking("a + or its end"));
    }
    Ok(Formula {
        text: text.to_owned(),
        outcome,
        terms,
        has_intercept: has_intercept && absorbed.is_empty(),
        absorbed,
    })
}

fn combination(tokens: &mut Tokens<'_>) -> Result<Term> {
    let mut variables = Vec::new();
    while variables.is_empty() || tokens.take_if("^") || tokens.take_if(":") {
        variables.push(Variable {
            is_categorical: true,
            ..variable(tokens, POWER + 1)?
        });
    }
    Ok(variables)
}

fn is_same(first: &Term, second: &Term) -> bool {
    first.len() == second.len()
        && first
            .iter()
            .all(|one| second.iter().any(|other| one.name == other.name))
}

fn add(terms: &mut Vec<Term>, more: Vec<Term>, tokens: &Tokens<'_>) -> Result<()> {
    for term in more {
        if !terms.iter().any(|known| is_same(known, &term)) {
            terms.push(term);
        }
        if terms.len() > MOST_TERMS {
            return Err(tokens.error(QuestionFault::FormulaTooLarge {
                most: MOST_TERMS,
                what: "terms",
            }));
        }
    }
    Ok(())
}

fn sum(tokens: &mut Tokens<'_>, has_intercept: &mut bool) -> Result<Vec<Term>> {
    let (mut terms, mut is_removed) = (Vec::new(), tokens.take_if("-"));
    loop {
        if ["0", "1"].contains(&tokens.peek()) {
            *has_intercept = (tokens.take() == "1") != is_removed;
        } else if is_removed {
            let removed = product(tokens)?;
            terms.retain(|term| !removed.iter().any(|other| is_same(term, other)));
        } else {
            add(&mut terms, product(tokens)?, tokens)?;
        }
        is_removed = tokens.take_if("-");
        if !is_removed && !tokens.take_if("+") {
            return Ok(terms);
        }
    }
}

fn crossed(left: &[Term], right: &[Term]) -> Vec<Term> {
    let mut terms = Vec::new();
    for (first, second) in left
        .iter()
        .flat_map(|first| right.iter().map(move |second| (first, second)))
    {
        let further = second
            .iter()
            .filter(|one| first.iter().all(|known| known.name != one.name));
        terms.push(first.iter().chain(further).cloned().collect());
    }
    terms
}

fn product(tokens: &mut Tokens<'_>) -> Result<Vec<Term>> {
    let mut terms = interaction(tokens)?;
    while tokens.take_if("*") {
        let right = interaction(tokens)?;
        let both = crossed(&terms, &right);
        add(&mut terms, [right, both].concat(), tokens)?;
    }
    Ok(terms)
}

fn interaction(tokens: &mut Tokens<'_>) -> Result<Vec<Term>> {
    let mut terms = vec![Term::new()];
    loop {
        let right = match tokens.peek() {
            "(" => tokens.bracketed(|tokens| sum(tokens, &mut true))?,
            // As in fixest, x^2 is a square. Between two columns it is only for absorbed effects.
            _ if tokens.ahead(1) == "^" && tokens.ahead(2).parse::<f64>().is_err() => {
                tokens.take();
                return Err(tokens.lacking("a : or a *, since a^b is for absorbed effects,"));
            }
            _ => vec![vec![variable(tokens, POWER)?]],
        };
        let both = crossed(&std::mem::take(&mut terms), &right);
        add(&mut terms, both, tokens)?;
        if !tokens.take_if(":") {
            return Ok(terms);
        }
    }
}

fn variable(tokens: &mut Tokens<'_>, loosest: u8) -> Result<Variable> {
    if CATEGORICAL.contains(&tokens.peek()) && tokens.ahead(1) == "(" {
        tokens.take();
        return tokens.bracketed(categorical);
    }
    if tokens.peek() == "-" || tokens.peek().parse::<f64>().is_ok_and(f64::is_finite) {
        return Err(tokens.lacking("a column"));
    }
    let expression = arithmetic::expression(tokens, loosest)?;
    let name = match &expression.node {
        Node::Column(name) => name.clone(),
        _ => tokens.text[expression.place.clone()].to_owned(),
    };
    Ok(Variable {
        name,
        expression,
        is_categorical: false,
        reference: None,
    })
}

/// `task` or `task, ref = "coding"`.
fn categorical(tokens: &mut Tokens<'_>) -> Result<Variable> {
    let variable = variable(tokens, 0)?;
    let mut reference = None;
    if tokens.take_if(",") {
        tokens.require("ref", "ref = and a level; for an interaction, write a:b")?;
        tokens.require("=", "an =")?;
        reference = Some(tokens.take().trim_matches(['"', '\'']).to_owned());
    }
    Ok(Variable {
        is_categorical: true,
        reference,
        ..variable
    })
}
