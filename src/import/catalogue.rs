//! A catalogue of models in OpenRouter's JSON format.

use arrow::temporal_conversions::timestamp_s_to_datetime;
use polars::prelude::{col, lit};
use serde_json::Value;

use super::builder::Log;
use super::rules;
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportWarning};
use crate::base::spelling::fold;
use crate::study::roster::{Names, without_prefixes};
use crate::table::{Table, record};

record! {
    /// The columns of the roster that a catalogue can fill.
    struct Profile<'a> in "catalogue" {
        lab: Option<&'a str>,
        context: Option<i64>,
        output: Option<i64>,
        released: Option<String>,
        cutoff: Option<String>,
    }
}

/// Fills what the roster leaves empty, and warns of the models that the catalogue lacks.
pub fn fill(models: &Table, catalogue: &str, log: &mut Log) -> Result<Table> {
    let document: Value = serde_json::from_str(catalogue).map_err(|cause| {
        let cause = cause.to_string();
        Error::new(ImportFault::InvalidCatalogue { cause })
    })?;
    let entries = document["data"]
        .as_array()
        .or(document.as_array())
        .filter(|entries| entries.iter().any(|entry| entry["id"].is_string()))
        .ok_or_else(|| Error::new(ImportFault::EmptyCatalogue))?;
    let mut profiles = Vec::new();
    let mut unmatched = Vec::new();
    for names in models.records::<Names<'_>>()? {
        let entry = find_entry(&names, entries);
        if entry.is_none() {
            unmatched.push(names.model.to_owned());
        }
        profiles.push(entry.map_or_else(Profile::default, profile));
    }
    if !unmatched.is_empty() {
        log.warn(ImportWarning::NotInCatalogue { models: unmatched });
    }
    let mut filled = Vec::new();
    for found in Table::from_records(profiles)?.frame().columns() {
        filled
            .push(col(found.name().clone()).fill_null(lit(found.as_materialized_series().clone())));
    }
    models.with_frame(&models.lazy().with_columns(filled).collect()?)
}

fn profile(entry: &Value) -> Profile<'_> {
    let id = entry["id"].as_str().map(|id| id.trim_start_matches('~'));
    let created = entry["created"].as_i64().and_then(timestamp_s_to_datetime);
    Profile {
        lab: id.and_then(|id| id.split_once('/')).map(|(lab, _)| lab),
        context: entry["context_length"].as_i64(),
        output: entry["top_provider"]["max_completion_tokens"].as_i64(),
        released: created.map(|moment| moment.date().to_string()),
        cutoff: entry["knowledge_cutoff"].as_str().and_then(rules::date),
    }
}

/// The entry that alone matches one of the model's names, by the surest spelling that gives one.
fn find_entry<'a>(names: &Names<'_>, entries: &'a [Value]) -> Option<&'a Value> {
    let own: Vec<String> = [names.model]
        .into_iter()
        .chain(names.others())
        .filter(|name| !name.is_empty())
        .flat_map(without_prefixes)
        .map(fold)
        .collect();
    for spelling in [id, id_without_maker, name, name_without_maker] {
        let mut matches = entries
            .iter()
            .filter(|entry| own.contains(&fold(spelling(entry))));
        if let (Some(only), None) = (matches.next(), matches.next()) {
            return Some(only);
        }
    }
    None
}

fn id(entry: &Value) -> &str {
    entry["id"].as_str().unwrap_or("")
}

/// "maker/model:free" is another offer of the same model, so only a slash starts the name in an id.
fn id_without_maker(entry: &Value) -> &str {
    id(entry)
        .rsplit_once('/')
        .map_or(id(entry), |(_, rest)| rest)
}

fn name(entry: &Value) -> &str {
    entry["name"].as_str().unwrap_or("")
}

fn name_without_maker(entry: &Value) -> &str {
    name(entry)
        .split_once(": ")
        .map_or(name(entry), |(_, rest)| rest)
}
