//! The responses table: each reply, with how it was read and what became of it.

use super::Read;
use super::candidate::{Candidate, Format};
use super::rows::Rows;
use super::verdicts;
use crate::base::error::{Error, Result};
use crate::base::messages::{CallReason, ReplyFault, ReplyReason};
use crate::import::builder::Builder;
use crate::import::calls::{Call, Entry};
use crate::import::cells::{Reading, resolve};
use crate::import::files::Record;
use crate::study::problems::{Listed, Origin, Outcome, Problem};
use crate::study::roster::Roster;
use crate::table::{Table, record};

const UNUSABLE: &str = "unusable";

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
        evidence: String,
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
            status: UNUSABLE,
            source_file: &origin.file,
            source_line: origin.line,
            source_record: origin.record,
            ..Self::default()
        }
    }
}

/// Keeps a record that is no call.
pub fn keep_unread(builder: &mut Builder, record: &Record, origin: &Origin) {
    builder.responses.push(Response::unusable(record, origin));
}

/// Adds a reply's rows, and the reply itself.
pub(super) fn add(
    builder: &mut Builder,
    entry: &Entry<'_>,
    read: &Result<Read, Problem>,
    axes: &[String],
) {
    let call = &entry.call;
    let model = replier(call, builder.roster.as_ref());
    let mut response = Response {
        model: model.clone().unwrap_or_else(|_| call.model()),
        probe: call.get("probe"),
        id: call.id(),
        text: call.reply.as_ref().map_or("", |reply| &reply.text),
        ending: call.reply.as_ref().map(|reply| reply.ending.name()),
        ..Response::unusable(entry.record, &entry.origin)
    };
    let rows_before = builder.unread_rows();
    match (read, &model) {
        (Ok(read), Ok(_)) => add_rows(builder, entry, read, axes, &mut response),
        (Err(problem), _) | (_, Err(problem)) => builder.log.list(&entry.origin, problem),
    }
    // A call that failed never reached the judge.
    let was_answered = call.reply.is_some() && !call.has_failed();
    if response.status == UNUSABLE && was_answered && builder.unread_rows() == rows_before {
        verdicts::add_unread(builder, call, &response.model, &entry.origin);
    }
    builder.responses.push(response);
}

fn replier(call: &Call, roster: Option<&Roster>) -> Result<String, Problem> {
    match call.model().trim() {
        "" => Err(Problem::left_out(
            "model",
            "",
            CallReason::RecordWithoutModel,
        )),
        given => Ok(resolve(roster, given)
            .map_err(|flaw| flaw.problem("model"))?
            .into_owned()),
    }
}

fn add_rows(
    builder: &mut Builder,
    entry: &Entry<'_>,
    read: &Read,
    axes: &[String],
    response: &mut Response<'_>,
) {
    let Read {
        collected, answer, ..
    } = read;
    let is_repaired = collected.is_repaired
        && answer
            .settled
            .iter()
            .any(|found| found.format == Format::Json);
    let listed_before = builder.log.problems.len();
    let mut rows = Rows {
        builder,
        call: &entry.call,
        origin: &entry.origin,
        text: response.text,
        answer,
        reading: Reading {
            scale: entry.options.scale,
            repaired: is_repaired,
            ..Reading::default()
        },
        axes,
        model: &response.model,
        added: 0,
    };
    rows.add_all(read.probe, &read.entrants);
    let is_used = rows.added > 0;
    let has_losses = builder.log.problems.len() > listed_before;
    response.evidence = evidence(
        response.text,
        answer
            .settled
            .iter()
            .chain(answer.disputes.iter().flatten()),
    );
    let problem = match (is_used, collected.is_cut_off, is_repaired) {
        (false, ..) if has_losses => None,
        (false, ..) => Some(Problem::left_out(
            "text",
            response.text,
            collected.obstacle.clone(),
        )),
        (true, true, _) => Some(Problem::left_out(
            "text",
            "",
            ReplyReason::ReplyPartlyCutOff,
        )),
        (true, false, true) => Some(Problem::new(
            Outcome::Repaired,
            "text",
            response.text,
            ReplyReason::ReplyJsonRepaired,
        )),
        (true, false, false) => None,
    };
    if let Some(problem) = problem {
        builder.log.list(&entry.origin, &problem);
    }
    if is_used {
        response.method = method(is_repaired, collected.is_strict);
        response.status = status(is_repaired, collected.is_cut_off || has_losses);
    }
}

/// The passages, each once and in the order of the reply.
fn evidence<'a>(text: &str, read: impl Iterator<Item = &'a Candidate>) -> String {
    let mut places: Vec<(usize, usize)> = read
        .filter(|found| !found.is_remark())
        .map(|found| (found.place.start, found.place.end))
        .collect();
    places.sort_unstable();
    places.dedup();
    let passages: Vec<&str> = places
        .iter()
        .map(|&(start, end)| text[start..end].trim())
        .collect();
    passages.join("\n")
}

fn method(is_repaired: bool, is_strict: bool) -> &'static str {
    if is_repaired {
        "repaired"
    } else if is_strict {
        "strict"
    } else {
        "extracted"
    }
}

/// The status of a reply that gave rows.
fn status(is_repaired: bool, has_losses: bool) -> &'static str {
    if has_losses {
        "partial"
    } else if is_repaired {
        "repaired"
    } else {
        "clean"
    }
}

/// The error for an import whose replies gave no row, if any of them has words to show.
pub fn none_usable(responses: &Table, problems: &Table) -> Result<Option<Error>> {
    let replies: Vec<Response<'_>> = responses.records()?;
    let Some(shown) = replies.iter().find(|reply| !reply.text.trim().is_empty()) else {
        return Ok(None);
    };
    let place = (shown.source_file, shown.source_line, shown.source_record);
    let listed: Vec<Listed<'_>> = problems.records()?;
    let problem = listed
        .iter()
        .find(|problem| (problem.file, problem.line, problem.record) == place);
    let fault = ReplyFault::NoUsableReply {
        reason: problem.map_or("", |problem| problem.reason).to_owned(),
        text: shown.text.to_owned(),
    };
    Ok(Some(
        Error::new(fault).at(Origin::new(place.0, place.1, place.2)),
    ))
}
