//! Checks rows, from tables and from replies alike, and gathers them into a study's tables.

use std::collections::{BTreeMap, BTreeSet};

use super::cells::{CellReader, Reading};
use super::chats::Chats;
use super::duplicates::Stored;
use super::kept;
use super::rules::{self, Draft};
use crate::base::error::Result;
use crate::base::messages::Message;
use crate::base::spelling::tidy;
use crate::base::warning::Warning;
use crate::study::problems::{Listed, Origin, Outcome, Problem};
use crate::study::roster::Roster;
use crate::study::schema::{self, MODELS, SCHEMAS, Schema};
use crate::table::{self, Record, Value};

pub struct Builder {
    pub tables: BTreeMap<&'static str, table::Builder>,
    pub responses: table::Builder,
    pub log: Log,
    pub roster: Option<Roster>,
    pub chats: Chats,
    pub calls: Calls,
    pub stored: Vec<Stored>,
    /// By table, the user's own columns.
    kept: BTreeMap<&'static str, Vec<String>>,
}

/// What the user is told about an import.
pub struct Log {
    pub problems: table::Builder,
    pub warnings: Vec<Warning>,
}

/// The ids of model calls, by which a later import settles what an earlier one still awaited.
#[derive(Default)]
pub struct Calls {
    /// Those with a result that did not fail, in the files or in a store.
    pub answered: BTreeSet<String>,
    /// Those whose request is in the files.
    pub requested: BTreeSet<String>,
}

impl Log {
    pub fn list(&mut self, origin: &Origin, problem: &Problem) {
        self.problems.push_values(problem.at(origin).into_values());
    }

    pub fn warn(&mut self, warning: impl Message) {
        self.warnings.push(Warning::new(warning));
    }
}

impl Builder {
    pub fn new(kept: &[String]) -> Self {
        Self {
            kept: SCHEMAS
                .map(|schema| (schema.name, kept::beyond(schema, kept)))
                .into(),
            tables: BTreeMap::new(),
            responses: schema::responses_builder(),
            log: Log {
                problems: table::Builder::of::<Listed<'_>>(),
                warnings: Vec::new(),
            },
            roster: None,
            chats: Chats::default(),
            calls: Calls::default(),
            stored: Vec::new(),
        }
    }

    /// From now on, names are matched to the models that have been added.
    pub fn fix_roster(&mut self) -> Result<()> {
        if let Some(models) = self.tables.get(MODELS.name) {
            self.roster = Some(Roster::new(&models.clone().finish()?)?);
        }
        Ok(())
    }

    pub fn kept(&self, schema: &Schema) -> &[String] {
        &self.kept[schema.name]
    }

    /// Adds a row given as one text per field of the schema, and then one per kept column. The error says why it was left out, for the caller to list.
    pub fn add(
        &mut self,
        schema: &'static Schema,
        cells: &[&str],
        origin: &Origin,
        reading: Reading,
    ) -> Result<(), Problem> {
        let roster = self.roster.as_ref();
        let reader = CellReader {
            schema,
            roster,
            reading,
        };
        let mut values = Vec::with_capacity(cells.len());
        let mut lost = Vec::new();
        for (field, &cell) in schema.fields.iter().zip(cells) {
            let sound = rules::refuse_error_cell(schema, &field.name, cell);
            match sound.and_then(|()| reader.read(field, cell)) {
                Ok(value) => values.push(value),
                Err(flaw) if is_essential(schema, &field.name) => {
                    return Err(flaw.problem(&field.name));
                }
                // A rating is still a rating when only a side column cannot be read.
                Err(flaw) => {
                    let reason = flaw.reason.kept_in_part();
                    lost.push(Problem::new(
                        Outcome::KeptInPart,
                        &field.name,
                        &flaw.value,
                        reason,
                    ));
                    values.push(Value::Missing);
                }
            }
        }
        let mut draft = Draft { schema, values };
        rules::complete(&mut draft, roster)?;
        for problem in &lost {
            self.log.list(origin, problem);
        }
        let provenance = [
            (&*origin.file).into(),
            origin.line.into(),
            origin.record.into(),
            reading.repaired.then_some(true).into(),
        ];
        let own = cells[schema.fields.len()..]
            .iter()
            .map(|cell| tidy(cell).into());
        self.tables
            .entry(schema.name)
            .or_insert_with(|| kept::builder(schema, &self.kept[schema.name]))
            .push_values(draft.values.into_iter().chain(provenance).chain(own));
        Ok(())
    }
}

/// Whether a row is of no use when this column cannot be read.
fn is_essential(schema: &Schema, column: &str) -> bool {
    schema.required.contains(&column)
        || rules::places_row(schema, column)
        || schema.names.contains(&column)
        || schema.one_of.iter().any(|set| set.contains(&column))
}
