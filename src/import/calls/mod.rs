//! Model calls: who was asked what, how the call ended, and which text came back.

mod call;
pub mod content;
mod ending;
pub mod envelope;
mod fields;
pub mod inspect;
mod logged;
pub mod promptfoo;
mod providers;
mod python;
mod record;
mod returned;
mod saved;

use std::collections::{BTreeMap, BTreeSet};

pub use call::{Call, is_call};

use super::ImportOptions;
use super::builder::{Builder, Log};
use super::files::Record;
use super::files::records::SKIP;
use super::reply::keep_unread;
use crate::base::messages::{CallReason, CallWarning};
use crate::base::spelling::fold;
use crate::study::problems::{Origin, Outcome, Problem};

/// The column under which a request without a result is listed.
pub const REQUEST_ID: &str = "custom_id";

pub struct ReplyFile {
    pub name: String,
    pub records: Vec<Record>,
    pub options: ImportOptions,
}

/// A call, and where it was found.
pub struct Entry<'a> {
    pub origin: Origin,
    pub record: &'a Record,
    pub options: &'a ImportOptions,
    pub call: Call,
}

/// The calls in the files, each with the context of its request.
pub fn gather<'a>(builder: &mut Builder, files: &'a [ReplyFile]) -> Vec<Entry<'a>> {
    let entries = entries(builder, files);
    let results = join_requests(builder, entries);
    for Entry { origin, call, .. } in &results {
        if let Some(problem) = call.unread_choices() {
            builder.log.list(origin, &problem);
        }
    }
    warn_of_stand_ins(&results, &mut builder.log);
    results
}

/// A router such as OpenRouter shows a fallback only by the body's `model`. That seldom spells a model as the study
/// does, so it is a sign only where it varies, or names another of the study's models.
fn warn_of_stand_ins(results: &[Entry<'_>], log: &mut Log) {
    let mut answerers: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for Entry { call, .. } in results {
        let names = answerers.entry(call.model()).or_default();
        if let Ok(reply) = call.usable_reply()
            && !reply.model.is_empty()
        {
            names.insert(&reply.model);
        }
    }
    let asked: BTreeSet<String> = answerers.keys().map(|model| fold(model)).collect();
    for (model, names) in answerers {
        let mut folded = names.iter().map(|name| fold(name));
        if names.len() > 1 || folded.any(|name| name != fold(&model) && asked.contains(&name)) {
            let answerers = names.into_iter().map(str::to_owned).collect();
            log.warn(CallWarning::AnsweredByOthers { model, answerers });
        }
    }
}

/// The records that can be read as calls. The others are listed.
fn entries<'a>(builder: &mut Builder, files: &'a [ReplyFile]) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for file in files {
        for record in &file.records {
            let origin = Origin::new(&file.name, Some(record.line), record.place);
            match record.object() {
                Ok(object) => entries.push(Entry {
                    origin,
                    record,
                    options: &file.options,
                    call: Call::new(object, &file.options),
                }),
                Err(problem) => {
                    builder.log.list(&origin, &problem);
                    if problem.column != SKIP {
                        keep_unread(builder, record, &origin);
                    }
                }
            }
        }
    }
    entries
}

/// Gives each result the context of the request with its id, and lists the requests that have no usable result.
fn join_requests<'a>(builder: &mut Builder, entries: Vec<Entry<'a>>) -> Vec<Entry<'a>> {
    let (requests, mut results): (Vec<Entry<'a>>, Vec<Entry<'a>>) = entries
        .into_iter()
        .filter(|entry| !entry.call.is_provider_request())
        .partition(|entry| entry.call.reply.is_none() && !entry.call.id().is_empty());
    let requests: BTreeMap<String, &Entry<'_>> = requests
        .iter()
        .map(|request| (request.call.id(), request))
        .collect();
    for result in &mut results {
        let id = result.call.id();
        if let Some(request) = requests.get(&id) {
            result.call.join(&request.call);
        }
        if !result.call.has_failed() {
            builder.calls.answered.insert(id);
        }
    }
    let mut ids = Vec::new();
    for (id, Entry { origin, call, .. }) in &requests {
        builder.calls.requested.insert(id.clone());
        if !builder.calls.answered.contains(id) {
            let reason = CallReason::ResultAwaited {
                model: call.model(),
                probe: call.get("probe"),
            };
            builder.log.list(
                origin,
                &Problem::new(Outcome::Missing, REQUEST_ID, id, reason),
            );
            ids.push(id.clone());
        }
    }
    if !ids.is_empty() {
        let calls = requests.len();
        builder.log.warn(CallWarning::CallsAwaited { ids, calls });
    }
    results
}
