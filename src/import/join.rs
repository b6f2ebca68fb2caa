//! A recipe's `join`: fields from another file, found by an id.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::files::records::cell;
use super::files::{self, Record};
use super::recipe::JoinSpec;
use super::{filter, values};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason};
use crate::base::spelling::{keyword, sha256, tidy};
use crate::base::text_file::read_bytes;
use crate::study::problems::{Origin, Problem};
use crate::study::{About, InputFile};

type Fields = Map<String, Value>;

pub struct Join {
    path: String,
    on: Vec<String>,
    by_id: foldhash::HashMap<Vec<String>, (Origin, Fields)>,
}

/// 7, 7.0 and "7" are one id, since a CSV file has no types.
fn id_in(fields: &Fields, column: &str) -> Option<String> {
    let alike = || {
        fields
            .iter()
            .find(|(name, _)| keyword(name) == keyword(column))
    };
    let value = cell(fields.get(column).or_else(|| Some(alike()?.1))?);
    Some(tidy(&values::item(&value)).into_owned()).filter(|id| !id.is_empty())
}

impl Join {
    /// `files` are the names and the paths of what the join's `path` matches.
    pub fn read(spec: &JoinSpec, files: &[(String, PathBuf)], about: &mut About) -> Result<Self> {
        let mut join = Self {
            path: spec.path.clone(),
            on: spec.on.clone(),
            by_id: Default::default(),
        };
        for (name, path) in files {
            let bytes = read_bytes(path)?;
            if about.inputs.iter().all(|input| input.file != *name) {
                about.inputs.push(InputFile {
                    file: name.clone(),
                    sha256: sha256(&bytes),
                });
            }
            let parts =
                files::open(name, bytes, &mut about.warnings).map_err(|error| error.at(name))?;
            for part in parts.into_iter().filter(|part| !part.is_hidden) {
                let mut records = part.content.into_records()?;
                if let Some(code) = &spec.jq {
                    records = filter::run(code, &part.name, records)?;
                }
                join.add(&part.name, &files::records::flatten_arrays(records))?;
            }
        }
        Ok(join)
    }

    /// A record that cannot be read is passed over here: the rows that need it are listed.
    fn add(&mut self, file: &str, records: &[Record]) -> Result<()> {
        self.require_columns(file, records, &Fields::new())?;
        for record in records {
            let Ok(fields) = record.object() else {
                continue;
            };
            let Some(id) = self.id(&fields) else { continue };
            let origin = Origin::new(file, Some(record.line), record.place);
            if let Some((first, _)) = self.by_id.insert(id.clone(), (origin.clone(), fields)) {
                let fault = ImportFault::JoinMatchesTwice {
                    on: self.on.join(", "),
                    id: id.join(", "),
                };
                return Err(Error::new(fault).at(format!("{first} and {origin}")));
            }
        }
        Ok(())
    }

    fn id(&self, fields: &Fields) -> Option<Vec<String>> {
        self.on.iter().map(|column| id_in(fields, column)).collect()
    }

    fn require_columns(&self, file: &str, records: &[Record], given: &Fields) -> Result<()> {
        let objects = || records.iter().filter_map(|record| record.object().ok());
        let is_absent = |column: &&String| {
            id_in(given, column).is_none()
                && objects().all(|fields| id_in(&fields, column).is_none())
        };
        match (self.on.iter().find(is_absent), objects().next()) {
            (Some(on), Some(first)) => {
                let found = first.keys().cloned().collect();
                Err(Error::new(ImportFault::JoinColumnNotFound {
                    on: on.clone(),
                    found,
                })
                .at(file))
            }
            _ => Ok(()),
        }
    }

    /// Each record with its partner's fields beside its own, which prevail. `set` has the columns from the file's path.
    pub fn apply(
        &self,
        file: &str,
        records: Vec<Record>,
        set: &[(String, String)],
    ) -> Result<Vec<Record>> {
        let given: Fields = set
            .iter()
            .map(|(name, value)| (name.clone(), value.as_str().into()))
            .collect();
        let records = files::records::flatten_arrays(records);
        self.require_columns(file, &records, &given)?;
        Ok(records
            .into_iter()
            .map(|record| self.joined(record, &given))
            .collect())
    }

    fn joined(&self, record: Record, given: &Fields) -> Record {
        let Ok(own) = record.object() else {
            return record;
        };
        let ids = self
            .on
            .iter()
            .map(|column| id_in(given, column).or_else(|| id_in(&own, column)));
        let id: Vec<String> = ids.map(Option::unwrap_or_default).collect();
        let Some((_, theirs)) = self.by_id.get(&id) else {
            let reason = ImportReason::JoinFindsNothing {
                file: self.path.clone(),
            };
            return record.skipped(Problem::left_out("", &id.join(", "), reason));
        };
        let mut fields = theirs.clone();
        fields.extend(own);
        Record::new(record.line, record.place, &fields.into())
    }
}
