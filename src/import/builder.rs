//! Checks rows, from tables and from replies alike, and gathers them into a study's tables.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::chats::Chats;
use super::options::ScoreScale;
use super::{rules, values};
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::tidy;
use crate::study::problems::{self, Origin, Outcome, Problem};
use crate::study::roster::Roster;
use crate::study::schema::{self, PROSE, Schema};
use crate::table::old::Table;
use crate::table::{Field, Kind, Value};

pub struct Builder {
    pub tables: BTreeMap<&'static str, Table>,
    pub responses: Table,
    pub problems: Table,
    pub warnings: Vec<String>,
    pub roster: Option<Roster>,
    pub chats: Chats,
}

/// What holds for every row of one file or reply.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub scale: Option<ScoreScale>,
    pub decimals: Decimals,
    pub repaired: bool,
}

/// A row on its way into a table.
pub struct Draft<'a> {
    pub schema: &'static Schema,
    values: Vec<Value<'a>>,
}

impl<'a> Draft<'a> {
    pub fn get(&self, name: &str) -> &Value<'a> {
        self.schema
            .position(name)
            .map_or(&Value::Missing, |field| &self.values[field])
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value<'a>>) {
        if let Some(field) = self.schema.position(name) {
            self.values[field] = value.into();
        }
    }
}

/// With no roster, a name stands as it was typed.
pub fn resolve<'a>(
    roster: Option<&'a Roster>,
    column: &str,
    name: &'a str,
) -> Result<Cow<'a, str>, Problem> {
    match roster {
        Some(roster) => roster
            .resolve(name)
            .map(Cow::Borrowed)
            .map_err(|reason| Problem::left_out(column, name, reason)),
        None => Ok(tidy(name)),
    }
}

impl Builder {
    pub fn new() -> Self {
        Self {
            tables: BTreeMap::new(),
            responses: schema::responses_table(),
            problems: problems::empty_table(),
            warnings: Vec::new(),
            roster: None,
            chats: Chats::default(),
        }
    }

    pub fn list(&mut self, origin: &Origin, problem: &Problem) {
        problem.record(origin, &mut self.problems);
    }

    /// Adds a row given by column name. False if it was left out.
    pub fn add_named(
        &mut self,
        schema: &'static Schema,
        named: &[(&str, &str)],
        origin: &Origin,
        reading: Reading,
    ) -> bool {
        let cell = |field: &Field| {
            named
                .iter()
                .find(|(name, _)| *name == field.name)
                .map_or("", |(_, cell)| *cell)
        };
        self.add(
            schema,
            &schema.fields.iter().map(cell).collect::<Vec<_>>(),
            origin,
            reading,
        )
    }

    /// Adds a row given as one text per field of the schema. False if it was left out.
    pub fn add(
        &mut self,
        schema: &'static Schema,
        cells: &[&str],
        origin: &Origin,
        reading: Reading,
    ) -> bool {
        let roster = self.roster.as_ref();
        let mut draft = Draft {
            schema,
            values: Vec::with_capacity(cells.len()),
        };
        let mut unreadable = Vec::new();
        let mut checked = Ok(());
        for (field, &cell) in schema.fields.iter().zip(cells) {
            let is_required = || schema.required.contains(&&*field.name);
            let value = match cell.is_empty() && !is_required() {
                true => Ok(Value::Missing),
                false => read(schema, field, cell, is_required(), roster, reading),
            };
            draft.values.push(value.unwrap_or_else(|problem| {
                // A rating is still a rating when only a side column cannot be read.
                if is_required()
                    || schema.names.contains(&&*field.name)
                    || schema.one_of.iter().any(|set| set.contains(&&*field.name))
                {
                    checked = std::mem::replace(&mut checked, Ok(())).and(Err(problem));
                } else {
                    unreadable.push(Problem {
                        outcome: Outcome::KeptInPart,
                        reason: format!("{}; the rest of the row is kept", problem.reason),
                        ..problem
                    });
                }
                Value::Missing
            }));
        }
        if let Err(problem) = checked.and_then(|()| rules::complete(&mut draft, roster)) {
            problem.record(origin, &mut self.problems);
            return false;
        }
        unreadable
            .iter()
            .for_each(|problem| problem.record(origin, &mut self.problems));
        let provenance = [
            (&*origin.file).into(),
            origin.line.into(),
            origin.record.into(),
            reading.repaired.then_some(true).into(),
        ];
        self.tables
            .entry(schema.name)
            .or_insert_with(|| schema.empty_table())
            .push(draft.values.into_iter().chain(provenance));
        true
    }
}

fn read<'a>(
    schema: &Schema,
    field: &Field,
    cell: &'a str,
    is_required: bool,
    roster: Option<&'a Roster>,
    reading: Reading,
) -> Result<Value<'a>, Problem> {
    let name = &*field.name;
    let is_name = schema.names.contains(&name);
    let unreadable = |what: &str| Problem::left_out(name, cell, format!("not {what}"));
    match (name, field.kind) {
        ("score", _) => {
            values::score(name, cell, reading.scale, reading.decimals).map(Value::Number)
        }
        // Falling silent is something that a speaker does.
        ("text", _) if schema.name == schema::TURNS.name => Ok(cell.into()),
        _ if is_required && cell.trim().is_empty() => Err(Problem::new(
            Outcome::Missing,
            name,
            "",
            format!("the {name} is empty"),
        )),
        ("nominee", _)
            if values::is_missing(cell)
                && roster.is_none_or(|roster| roster.resolve(cell).is_err()) =>
        {
            Err(Problem::new(
                Outcome::Missing,
                name,
                cell,
                "nobody was named",
            ))
        }
        _ if is_required && PROSE.contains(&name) => Ok(cell.into()),
        // A model may really be called NA, and "none" may be the answer to a question.
        _ if !is_required
            && values::is_missing(cell)
            && !matches!(name, "answer" | "expected" | "chosen" | "condition") =>
        {
            Ok(roster
                .filter(|_| is_name && field.kind == Kind::Text)
                .and_then(|roster| roster.resolve(cell).ok())
                .into())
        }
        ("params", _) => rules::parameters(cell)
            .map(Value::Number)
            .ok_or_else(|| unreadable("a size such as 30B")),
        ("context" | "output", _) => rules::tokens(cell)
            .map(Value::Integer)
            .ok_or_else(|| unreadable("a token count such as 64k")),
        ("released" | "cutoff", _) => rules::date(cell)
            .map(Value::from)
            .ok_or_else(|| unreadable("a date such as 2025-03-14")),
        ("pass", _) => Ok(numbers::integer(cell)
            .map_or_else(|| tidy(cell).into(), |pass| pass.to_string().into())),
        ("position", _) => values::position(cell)
            .map(Value::from)
            .ok_or_else(|| unreadable("a letter or a position")),
        (_, Kind::Text) if is_name => resolve(roster, name, cell).map(Value::from),
        (_, Kind::Text) if PROSE.contains(&name) => Ok(cell.into()),
        (_, Kind::Text) => Ok(tidy(cell).into()),
        (_, Kind::Number) => numbers::number(cell, reading.decimals)
            .map(Value::Number)
            .ok_or_else(|| unreadable("a number")),
        (_, Kind::Integer) => numbers::integer(cell)
            .map(Value::Integer)
            .ok_or_else(|| unreadable("a whole number")),
        (_, Kind::Flag) => values::flag(cell)
            .map(Value::Flag)
            .ok_or_else(|| unreadable("true or false")),
        (_, Kind::List) => {
            let item = |item: &String| {
                resolve(roster.filter(|_| is_name), name, item).map(Cow::into_owned)
            };
            values::list(cell)
                .iter()
                .map(item)
                .collect::<Result<Vec<_>, _>>()
                .map(Value::from)
        }
    }
}
