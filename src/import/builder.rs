//! Checks rows, from tables and from replies alike, and gathers them into a study's tables.

use std::collections::{BTreeMap, BTreeSet};

use super::cells::{CellReader, Reading};
use super::chats::Chats;
use super::duplicates::Stored;
use super::kept;
use super::overflow::{self, Overflow};
use super::rules::{self, Draft};
use crate::base::error::Result;
use crate::base::messages::Message;
use crate::base::spelling::tidy;
use crate::base::warning::Warning;
use crate::study::problems::{Listed, Origin, Problem};
use crate::study::roster::Roster;
use crate::study::schema::{self, MODELS, RATINGS, SCHEMAS, Schema};
use crate::table::parquet::ROWS_PER_GROUP;
use crate::table::{self, Record, Value};

pub struct Builder {
    pub tables: BTreeMap<&'static str, table::Builder>,
    /// By table, the trials whose verdict could not be read.
    pub unread: BTreeMap<&'static str, table::Builder>,
    pub responses: table::Builder,
    pub log: Log,
    pub roster: Option<Roster>,
    pub chats: Chats,
    pub calls: Calls,
    pub stored: Vec<Stored>,
    /// The earlier ratings of a very large study. `tables` has only those since.
    pub overflow: Option<Overflow>,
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

impl Default for Log {
    fn default() -> Self {
        Self {
            problems: table::Builder::of::<Listed<'_>>(),
            warnings: Vec::new(),
        }
    }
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
            unread: BTreeMap::new(),
            responses: schema::responses_builder(),
            log: Log::default(),
            roster: None,
            chats: Chats::default(),
            calls: Calls::default(),
            stored: Vec::new(),
            overflow: None,
        }
    }

    /// A further column of the user's own, for one table that has no rows yet.
    pub fn keep(&mut self, schema: &Schema, names: &[String]) {
        let all = [self.kept(schema), names].concat();
        self.kept.insert(schema.name, kept::beyond(schema, &all));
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

    pub fn table_and_roster(
        &mut self,
        schema: &'static Schema,
    ) -> (&mut table::Builder, Option<&Roster>) {
        let table = self
            .tables
            .entry(schema.name)
            .or_insert_with(|| kept::builder(schema, &self.kept[schema.name]));
        (table, self.roster.as_ref())
    }

    /// Moves the ratings so far to a file, if there are many. Kept columns stay, since their types are still open.
    pub fn make_room(&mut self) -> Result<()> {
        let most = if self.overflow.is_some() {
            ROWS_PER_GROUP
        } else {
            overflow::MOST_HELD
        };
        let is_full = self
            .tables
            .get(RATINGS.name)
            .is_some_and(|table| table.len() >= most);
        if !is_full || !self.kept(&RATINGS).is_empty() {
            return Ok(());
        }
        let rows =
            std::mem::replace(self.table_and_roster(&RATINGS).0, RATINGS.builder()).finish()?;
        match &mut self.overflow {
            Some(overflow) => overflow.push(rows),
            none => none.insert(Overflow::new(&rows)?).push(rows),
        }
    }

    /// Adds a row given as one text per field of the schema, and then one per kept column. The error says why it was left out, for the caller to list.
    pub fn add(
        &mut self,
        schema: &'static Schema,
        cells: &[&str],
        origin: &Origin,
        reading: Reading,
    ) -> Result<(), Problem> {
        let added = self.add_row(schema, cells, origin, reading, false);
        if added
            .as_ref()
            .is_err_and(|problem| schema.answers.contains(&problem.column.as_str()))
        {
            self.add_unread(schema, cells, origin);
        }
        added
    }

    /// Records what a trial asked, for `--unread wrong`. Why it has no verdict is for the caller to list.
    pub fn add_unread(&mut self, schema: &'static Schema, cells: &[&str], origin: &Origin) {
        let mut asked = cells.to_vec();
        for (field, cell) in schema.fields.iter().zip(&mut asked) {
            if schema.answers.contains(&&*field.name) {
                *cell = "";
            }
        }
        // A row that does not even say what was asked is no trial.
        self.add_row(schema, &asked, origin, Reading::default(), true)
            .ok();
    }

    pub fn unread_rows(&self) -> usize {
        self.unread.values().map(table::Builder::len).sum()
    }

    fn add_row(
        &mut self,
        schema: &'static Schema,
        cells: &[&str],
        origin: &Origin,
        reading: Reading,
        is_unread: bool,
    ) -> Result<(), Problem> {
        let roster = self.roster.as_ref();
        let reader = CellReader {
            schema,
            roster,
            reading,
        };
        let mut draft = Draft {
            schema,
            values: Vec::with_capacity(cells.len()),
            is_unread,
            lost: Vec::new(),
        };
        for (field, &cell) in schema.fields.iter().zip(cells) {
            let sound = rules::refuse_error_cell(schema, &field.name, cell);
            match sound.and_then(|()| reader.read(field, cell)) {
                Ok(value) => draft.values.push(value),
                Err(flaw) if is_essential(schema, &field.name) => {
                    return Err(flaw.problem(&field.name));
                }
                // A rating is still a rating when only a side column cannot be read.
                Err(flaw) => {
                    draft.lose(&field.name, &flaw.value, flaw.reason);
                    draft.values.push(Value::Missing);
                }
            }
        }
        rules::complete(&mut draft, roster)?;
        for problem in draft.lost.iter().filter(|_| !is_unread) {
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
        let tables = if is_unread {
            &mut self.unread
        } else {
            &mut self.tables
        };
        tables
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
