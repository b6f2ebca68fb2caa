//! A cell's text as the value that its column holds.

use std::borrow::Cow;

use super::options::ScoreScale;
use super::{rules, values};
use crate::base::messages::ImportReason;
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::tidy;
use crate::study::problems::{Outcome, Problem};
use crate::study::roster::Roster;
use crate::study::schema::{PROSE, Schema, TURNS};
use crate::table::{Field, Kind, Value};

/// What holds for every row of one file or reply.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub scale: Option<ScoreScale>,
    pub decimals: Decimals,
    pub repaired: bool,
}

/// A text that cannot be read, and why.
pub struct Flaw {
    pub value: String,
    pub reason: ImportReason,
}

impl Flaw {
    /// Boxed, since it is rare and every cell's result would otherwise be as large.
    fn new(value: &str, reason: ImportReason) -> Box<Self> {
        let value = value.to_owned();
        Box::new(Self { value, reason })
    }

    /// For a row that is left out because of it.
    pub fn problem(self, column: &str) -> Problem {
        Problem::new(outcome(&self.reason), column, &self.value, self.reason)
    }
}

/// Whether a value that cannot be read was absent or faulty.
pub fn outcome(reason: &ImportReason) -> Outcome {
    match reason {
        ImportReason::NoScore | ImportReason::EmptyValue { .. } | ImportReason::NobodyNamed => {
            Outcome::Missing
        }
        _ => Outcome::LeftOut,
    }
}

/// With no roster, a name stands as it was typed.
pub fn resolve<'a>(roster: Option<&'a Roster>, name: &'a str) -> Result<Cow<'a, str>, Box<Flaw>> {
    match roster {
        Some(roster) => roster
            .resolve(name)
            .map(Cow::Borrowed)
            .map_err(|reason| Flaw::new(name, reason)),
        None => Ok(tidy(name)),
    }
}

pub struct CellReader<'a> {
    pub schema: &'static Schema,
    pub roster: Option<&'a Roster>,
    pub reading: Reading,
}

impl<'a> CellReader<'a> {
    pub fn read(&self, field: &Field, cell: &'a str) -> Result<Value<'a>, Box<Flaw>> {
        let column = &*field.name;
        let is_required = self.schema.required.contains(&column);
        if cell.is_empty() && !is_required {
            return Ok(Value::Missing);
        }
        if column == "score" {
            let score = values::score(cell, self.reading.scale, self.reading.decimals);
            return score
                .map(Value::Number)
                .map_err(|reason| Flaw::new(cell, reason));
        }
        // Falling silent is something that a speaker does.
        if column == "text" && self.schema.name == TURNS.name {
            return Ok(cell.into());
        }
        if is_required && cell.trim().is_empty() {
            let column = column.to_owned();
            return Err(Flaw::new("", ImportReason::EmptyValue { column }));
        }
        if column == "nominee" && values::is_missing(cell) && self.on_roster(cell).is_none() {
            return Err(Flaw::new(cell, ImportReason::NobodyNamed));
        }
        if column == "place" && values::is_missing(cell) {
            return Err(Flaw::new(
                cell,
                ImportReason::EmptyValue {
                    column: column.to_owned(),
                },
            ));
        }
        let is_name = self.schema.names.contains(&column);
        // A model may really be called NA, and "none" may be the answer to a question.
        if !is_required
            && values::is_missing(cell)
            && !matches!(
                column,
                "answer" | "expected" | "chosen" | "winner" | "condition"
            )
        {
            let may_be_model = is_name && field.kind == Kind::Text;
            return Ok(if may_be_model {
                self.on_roster(cell).into()
            } else {
                Value::Missing
            });
        }
        match field.kind {
            Kind::List => list(cell, if is_name { self.roster } else { None }),
            Kind::Text if is_name => resolve(self.roster, cell).map(Value::from),
            _ => self
                .typed(field, cell)
                .map_err(|reason| Flaw::new(cell, reason)),
        }
    }

    fn on_roster(&self, name: &str) -> Option<&'a str> {
        self.roster?.resolve(name).ok()
    }

    /// A single value that is neither a score nor a name.
    fn typed(&self, field: &Field, cell: &'a str) -> Result<Value<'a>, ImportReason> {
        use ImportReason as Reason;
        Ok(match (&*field.name, field.kind) {
            ("params", _) => rules::parameters(cell)
                .ok_or(Reason::NotAParameterCount)?
                .into(),
            ("context" | "output", _) => rules::tokens(cell).ok_or(Reason::NotATokenCount)?.into(),
            ("released" | "cutoff", _) => rules::date(cell)
                .or_else(|| values::written_date(cell))
                .ok_or(Reason::NotADate)?
                .into(),
            ("position", _) => values::position(cell).ok_or(Reason::NotAPosition)?.into(),
            ("p_first" | "p_correct" | "p_own", _) => values::probability(cell)
                .ok_or(Reason::NotAProbability)?
                .into(),
            ("place", _) => values::place(cell).ok_or(Reason::NotAPlace)?.into(),
            ("item", _) => values::item(cell).into(),
            ("pass", _) => match numbers::integer(cell) {
                Some(pass) => pass.to_string().into(),
                None => tidy(cell).into(),
            },
            (_, Kind::Number) => numbers::number(cell, self.reading.decimals)
                .ok_or(Reason::NotANumber)?
                .into(),
            (_, Kind::Integer) => numbers::integer(cell)
                .ok_or(Reason::NotAWholeNumber)?
                .into(),
            (_, Kind::Flag) => values::flag(cell).ok_or(Reason::NotTrueOrFalse)?.into(),
            (column, _) if PROSE.contains(&column) => cell.into(),
            _ => tidy(cell).into(),
        })
    }
}

fn list(cell: &str, roster: Option<&Roster>) -> Result<Value<'static>, Box<Flaw>> {
    let mut items = Vec::new();
    for item in values::list(cell) {
        items.push(resolve(roster, &item)?.into_owned());
    }
    Ok(items.into())
}
