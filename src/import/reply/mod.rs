//! Raw replies. Each is parsed strictly, else extracted from its prose, else repaired, and is kept whole either way.

mod answer;
mod call;
pub mod envelope;
mod extract;
mod interpret;
pub mod json;
mod lines;
mod markdown;
mod prose;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use answer::{Answer, Probe, Question};
use call::Call;
pub use call::is_call;
use envelope::Ending;
use rayon::prelude::*;

use super::builder::Builder;
use super::cells::{Reading, resolve};
use super::files::Record;
use super::files::records::SKIP;
use super::{ImportOptions, limits};
use crate::base::messages::{ImportReason, ImportWarning};
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::roster::Roster;
use crate::table::record;

/// The column under which a request without a result is listed.
pub const REQUEST_ID: &str = "custom_id";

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

struct Answered {
    probe: Probe,
    answer: Answer,
}

record! {
    /// A row of the responses table.
    struct Response<'a> {
        model: String,
        probe: String,
        id: String,
        text: &'a str,
        record: &'a str,
        ending: Option<&'a str>,
        method: &'a str,
        status: &'a str,
        source_file: &'a str,
        source_line: Option<usize>,
        source_record: Option<usize>,
    }
}

impl<'a> Response<'a> {
    fn unusable(record: &'a Record, origin: &'a Origin) -> Self {
        Self {
            record: &record.json,
            status: "unusable",
            source_file: &origin.file,
            source_line: origin.line,
            source_record: origin.record,
            ..Self::default()
        }
    }
}

pub fn add_files(builder: &mut Builder, files: &[ReplyFile]) {
    let entries = entries(builder, files);
    let entries = join_requests(builder, entries);
    let roster = builder
        .roster
        .as_ref()
        .map_or(&[][..], |roster| &roster.models);
    let answers: Vec<Result<Answered, Problem>> = entries
        .par_iter()
        .map(|entry| read(entry, roster))
        .collect();
    let usual_axes = usual_axes(answers.iter().flatten());
    for (entry, answered) in entries.iter().zip(&answers) {
        let mut axes = &entry.options.axes;
        if axes.is_empty()
            && let Ok(answered) = answered
            && let Some(usual) = usual_axes.get(&answered.probe)
        {
            axes = usual;
        }
        add(builder, entry, answered, axes);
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
                        builder.responses.push(Response::unusable(record, &origin));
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
            let reason = ImportReason::ResultAwaited {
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
        builder.log.warn(ImportWarning::CallsAwaited { ids, calls });
    }
    results
}

fn read(entry: &Entry<'_>, roster: &[String]) -> Result<Answered, Problem> {
    let call = &entry.call;
    let Some(reply) = &call.reply else {
        return Err(Problem::left_out(
            "text",
            "",
            ImportReason::RecordWithoutReply,
        ));
    };
    match &reply.ending {
        Ending::Failed(why) => {
            return Err(Problem::left_out("response", why, ImportReason::CallFailed));
        }
        Ending::Refused => {
            return Err(Problem::left_out(
                "response",
                &reply.text,
                ImportReason::CallRefused,
            ));
        }
        Ending::Complete | Ending::CutOff => {}
    }
    if reply.text.len() > limits::REPLY_BYTES {
        let mebibytes = limits::mebibytes(limits::REPLY_BYTES as u64);
        return Err(Problem::left_out(
            "text",
            "",
            ImportReason::ReplyTooLarge { mebibytes },
        ));
    }
    let probe = call.probe()?;
    let subjects = call.subjects(probe)?;
    let question = Question {
        probe,
        axes: &entry.options.axes,
        subjects: subjects.iter().map(String::as_str).collect(),
        roster,
    };
    let answer = answer::read(&reply.text, &question, reply.ending == Ending::CutOff);
    Ok(Answered { probe, answer })
}

/// How many of a probe's replies have scores, and how many have each axis.
#[derive(Default)]
struct Tally<'a> {
    replies: usize,
    with_axis: BTreeMap<&'a str, usize>,
}

impl Tally<'_> {
    fn usual(&self) -> Vec<String> {
        self.with_axis
            .iter()
            .filter(|&(axis, count)| !axis.is_empty() && count * 4 > self.replies)
            .map(|(&axis, _)| axis.to_owned())
            .collect()
    }
}

/// The numeric fields that at least a quarter of a probe's replies have. One model's stray "overall" is no axis.
fn usual_axes<'a>(answers: impl Iterator<Item = &'a Answered>) -> BTreeMap<Probe, Vec<String>> {
    let mut tallies: BTreeMap<Probe, Tally<'_>> = BTreeMap::new();
    for Answered { probe, answer } in answers {
        if answer.entries.is_empty() {
            continue;
        }
        let tally = tallies.entry(*probe).or_default();
        tally.replies += 1;
        let axes: BTreeSet<&str> = answer.scores().map(|score| score.axis.as_str()).collect();
        for axis in axes {
            *tally.with_axis.entry(axis).or_default() += 1;
        }
    }
    tallies
        .into_iter()
        .map(|(probe, tally)| (probe, tally.usual()))
        .collect()
}

fn replier(call: &Call, roster: Option<&Roster>) -> Result<String, Problem> {
    match call.model().trim() {
        "" => Err(Problem::left_out(
            "model",
            "",
            ImportReason::RecordWithoutModel,
        )),
        given => Ok(resolve(roster, given)
            .map_err(|flaw| flaw.problem("model"))?
            .into_owned()),
    }
}

/// Adds a reply's rows, and the reply itself.
fn add(
    builder: &mut Builder,
    entry: &Entry<'_>,
    answered: &Result<Answered, Problem>,
    axes: &[String],
) {
    let Entry {
        origin,
        record,
        options,
        call,
    } = entry;
    let model = replier(call, builder.roster.as_ref());
    let mut response = Response {
        model: model.clone().unwrap_or_else(|_| call.model()),
        probe: call.get("probe"),
        id: call.id(),
        text: call.reply.as_ref().map_or("", |reply| &reply.text),
        ending: call.reply.as_ref().map(|reply| reply.ending.name()),
        ..Response::unusable(record, origin)
    };
    match (answered, &model) {
        (Ok(Answered { probe, answer }), Ok(model)) => {
            let listed_before = builder.log.problems.len();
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
            let is_used = rows.added > 0;
            let has_losses = builder.log.problems.len() > listed_before;
            if is_used {
                response.method = method(answer);
                response.status = status(answer, has_losses);
                if let Some(problem) = damage(answer, response.text) {
                    builder.log.list(origin, &problem);
                }
            } else if !has_losses {
                let reason = answer
                    .obstacle
                    .clone()
                    .unwrap_or(ImportReason::NoAnswerFound);
                builder
                    .log
                    .list(origin, &Problem::left_out("text", response.text, reason));
            }
        }
        (Err(problem), _) | (_, Err(problem)) => builder.log.list(origin, problem),
    }
    builder.responses.push(response);
}

fn method(answer: &Answer) -> &'static str {
    if answer.is_repaired {
        "repaired"
    } else if answer.is_strict {
        "strict"
    } else {
        "extracted"
    }
}

/// The status of a reply that gave rows.
fn status(answer: &Answer, has_losses: bool) -> &'static str {
    if answer.is_cut_off || has_losses {
        "partial"
    } else if answer.is_repaired {
        "repaired"
    } else {
        "clean"
    }
}

/// What was wrong with a reply that still gave rows.
fn damage(answer: &Answer, text: &str) -> Option<Problem> {
    if answer.is_cut_off {
        Some(Problem::left_out(
            "text",
            "",
            ImportReason::ReplyPartlyCutOff,
        ))
    } else if answer.is_repaired {
        Some(Problem::new(
            Outcome::Repaired,
            "text",
            text,
            ImportReason::ReplyJsonRepaired,
        ))
    } else {
        None
    }
}
