//! Raw replies. Each is parsed strictly, else extracted from its prose, else repaired, and is kept whole either way.

mod answer;
mod call;
pub mod envelope;
mod extract;
pub mod json;
mod markdown;
mod prose;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use answer::{Answer, Probe, Question};
use call::Call;
pub use call::is_call;
use envelope::Ending;
use rayon::prelude::*;

use super::builder::{Builder, Reading, resolve};
use super::files::Record;
use super::{ImportOptions, limits};
use crate::base::spelling::{counted, listed};
use crate::study::problems::{Origin, Outcome, Problem};
use crate::table::old::push_row;

pub const AWAITED: &str = "no result for this request";

pub struct ReplyFile {
    pub name: String,
    pub records: Vec<Record>,
    pub options: ImportOptions,
}

struct Entry<'a> {
    origin: Origin,
    record: &'a Record,
    options: &'a ImportOptions,
    call: Call,
}

pub fn add_files(builder: &mut Builder, files: &[ReplyFile]) {
    let mut entries = Vec::new();
    for file in files {
        for record in &file.records {
            let origin = Origin {
                file: file.name.as_str().into(),
                line: Some(record.line),
                record: record.place,
            };
            match record.object() {
                Ok(object) => entries.push(Entry {
                    origin,
                    record,
                    options: &file.options,
                    call: Call::new(object, &file.options),
                }),
                Err(problem) => {
                    builder.list(&origin, &problem);
                    if problem.column != "skip" {
                        push_row!(
                            builder.responses,
                            "",
                            "",
                            "",
                            "",
                            &record.json,
                            "",
                            "",
                            "unusable",
                            &file.name,
                            record.line,
                            record.place
                        );
                    }
                }
            }
        }
    }
    let entries = join_requests(builder, entries);
    let roster = builder
        .roster
        .as_ref()
        .map_or(&[][..], |roster| &roster.models);
    let answers: Vec<Result<(Probe, Answer), Problem>> = entries
        .par_iter()
        .map(|entry| read(entry, roster))
        .collect();
    let usual_axes = usual_axes(answers.iter().flatten());
    for (entry, answer) in entries.iter().zip(&answers) {
        let found = answer
            .as_ref()
            .ok()
            .and_then(|(probe, _)| usual_axes.get(probe))
            .map_or(&[][..], Vec::as_slice);
        add(
            builder,
            entry,
            answer,
            if entry.options.axes.is_empty() {
                found
            } else {
                &entry.options.axes
            },
        );
    }
}

/// Gives each result the context of the request with its id, and lists the requests that have no usable result.
fn join_requests<'a>(builder: &mut Builder, entries: Vec<Entry<'a>>) -> Vec<Entry<'a>> {
    let is_request = |entry: &Entry<'_>| entry.call.reply.is_none() && !entry.call.id().is_empty();
    let (requests, mut results): (Vec<Entry<'a>>, Vec<Entry<'a>>) = entries
        .into_iter()
        .filter(|entry| !entry.call.is_provider_request())
        .partition(is_request);
    let requests: BTreeMap<String, &Entry<'_>> = requests
        .iter()
        .map(|request| (request.call.id(), request))
        .collect();
    let earlier = builder
        .responses
        .rows()
        .filter(|row| row.text("ending") != "failed");
    let mut answered: BTreeSet<String> = earlier.map(|row| row.text("id").to_owned()).collect();
    for result in &mut results {
        let id = result.call.id();
        if let Some(request) = requests.get(&id) {
            result.call.join(&request.call);
        }
        if !result
            .call
            .reply
            .as_ref()
            .is_some_and(|reply| matches!(reply.ending, Ending::Failed(_)))
        {
            answered.insert(id);
        }
    }
    builder.problems = builder.problems.filtered(|row| {
        !(row.text("reason").starts_with(AWAITED)
            && (answered.contains(row.text("value")) || requests.contains_key(row.text("value"))))
    });
    let awaited: Vec<&String> = requests
        .keys()
        .filter(|id| !answered.contains(*id))
        .collect();
    for id in &awaited {
        let Entry { origin, call, .. } = requests[*id];
        builder.list(
            origin,
            &Problem::new(
                Outcome::Missing,
                "custom_id",
                id,
                format!("{AWAITED} ({}, {})", call.model(), call.get("probe")),
            ),
        );
    }
    if !awaited.is_empty() {
        builder.warnings.push(format!(
            "Still missing: {} of {}: {}.",
            awaited.len(),
            counted(requests.len(), "call"),
            listed(&awaited)
        ));
    }
    results
}

fn read(entry: &Entry<'_>, roster: &[String]) -> Result<(Probe, Answer), Problem> {
    let call = &entry.call;
    let reply = call
        .reply
        .as_ref()
        .ok_or_else(|| Problem::left_out("text", "", "the record has neither text nor response"))?;
    match &reply.ending {
        Ending::Failed(why) => return Err(Problem::left_out("response", why, "the call failed")),
        Ending::Refused => {
            return Err(Problem::left_out(
                "response",
                &reply.text,
                "the provider reports a refusal",
            ));
        }
        _ if reply.text.len() > limits::REPLY_BYTES => {
            return Err(Problem::left_out(
                "text",
                "",
                limits::too_large("the reply", limits::REPLY_BYTES as u64).to_string(),
            ));
        }
        _ => {}
    }
    let probe = call.probe()?;
    let needed: &[&str] = match probe {
        Probe::Rating => &["target"],
        Probe::Lineup => &["options"],
        Probe::Quiz => &["expected"],
        Probe::Duel => &["first", "second"],
        Probe::Ballot | Probe::SelfRating => &[],
    };
    if let Some(key) = needed.iter().find(|key| call.get(key).is_empty()) {
        return Err(Problem::left_out(
            key,
            "",
            format!("a record of this probe needs {}", listed(needed)),
        ));
    }
    let subjects: Vec<String> = match probe {
        Probe::Quiz => call
            .pairs("expected")
            .into_iter()
            .map(|(question, _)| question)
            .collect(),
        Probe::Duel => vec![call.get("first"), call.get("second")],
        _ => vec![call.get("target"), call.get("name"), call.model()],
    };
    let question = Question {
        probe,
        axes: &entry.options.axes,
        subjects: subjects.iter().map(String::as_str).collect(),
        roster,
    };
    Ok((
        probe,
        answer::read(&reply.text, &question, reply.ending == Ending::CutOff),
    ))
}

/// The numeric fields that at least a quarter of a probe's replies have. One model's stray "overall" is no axis.
fn usual_axes<'a>(
    answers: impl Iterator<Item = &'a (Probe, Answer)>,
) -> BTreeMap<Probe, Vec<String>> {
    let mut tallies: BTreeMap<Probe, (usize, BTreeMap<&str, usize>)> = BTreeMap::new();
    for (probe, answer) in answers.filter(|(_, answer)| !answer.entries.is_empty()) {
        let (replies, counts) = tallies.entry(*probe).or_default();
        *replies += 1;
        let scores = answer
            .entries
            .iter()
            .flat_map(|entry| &entry.scores)
            .filter(|(axis, _)| !axis.is_empty());
        scores
            .map(|(axis, _)| axis.as_str())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|axis| *counts.entry(axis).or_default() += 1);
    }
    let usual = |(replies, counts): (usize, BTreeMap<&str, usize>)| {
        counts
            .into_iter()
            .filter(|&(_, count)| count * 4 > replies)
            .map(|(axis, _)| axis.to_owned())
            .collect()
    };
    tallies
        .into_iter()
        .map(|(probe, tally)| (probe, usual(tally)))
        .collect()
}

fn add(
    builder: &mut Builder,
    entry: &Entry<'_>,
    answer: &Result<(Probe, Answer), Problem>,
    axes: &[String],
) {
    let Entry {
        origin,
        record,
        options,
        call,
    } = entry;
    let text = call.reply.as_ref().map_or("", |reply| &reply.text);
    let given = call.model();
    let model = match given.trim() {
        "" => Err(Problem::left_out(
            "model",
            "",
            "the record does not say which model replied",
        )),
        given => resolve(builder.roster.as_ref(), "model", given).map(|model| model.into_owned()),
    };
    let (method, status) = match (answer, &model) {
        (Ok((probe, answer)), Ok(model)) => {
            let listed_before = builder.problems.len();
            let reading = Reading {
                scale: options.scale,
                repaired: answer.is_repaired,
                ..Reading::default()
            };
            let mut rows = rows::Rows {
                builder,
                call,
                answer,
                origin,
                reading,
                axes,
                model,
                added: 0,
            };
            rows.add_all(*probe);
            let (added, has_losses) = (rows.added, builder.problems.len() > listed_before);
            let method = if answer.is_repaired {
                "repaired"
            } else if answer.is_strict {
                "strict"
            } else {
                "extracted"
            };
            let (status, problem) = match added {
                0 if has_losses => ("unusable", None),
                0 => (
                    "unusable",
                    Some(Problem::left_out(
                        "text",
                        text,
                        answer
                            .obstacle
                            .unwrap_or("no answer was found; it may be a refusal"),
                    )),
                ),
                _ if answer.is_cut_off => (
                    "partial",
                    Some(Problem::left_out(
                        "text",
                        "",
                        "the reply is cut off; only its finished parts were kept",
                    )),
                ),
                _ if answer.is_repaired => (
                    if has_losses { "partial" } else { "repaired" },
                    Some(Problem::new(
                        Outcome::Repaired,
                        "text",
                        text,
                        "the JSON was broken, and was repaired",
                    )),
                ),
                _ => (if has_losses { "partial" } else { "clean" }, None),
            };
            problem
                .iter()
                .for_each(|problem| builder.list(origin, problem));
            (if added == 0 { "" } else { method }, status)
        }
        (Err(problem), _) | (_, Err(problem)) => {
            builder.list(origin, problem);
            ("", "unusable")
        }
    };
    let ending = call.reply.as_ref().map(|reply| reply.ending.name());
    let model = model.unwrap_or(given);
    push_row!(
        builder.responses,
        model,
        call.get("probe"),
        call.id(),
        text,
        &record.json,
        ending,
        method,
        status,
        &*origin.file,
        origin.line,
        origin.record
    );
}
