//! Raw replies, each kept whole beside the passage of it that was read.
//!
//! [`collect`] finds every candidate answer in a reply, [`choose`] ranks them, and [`rows`] stores what is settled.

mod candidate;
mod choose;
mod collect;
mod habits;
pub mod json;
mod marked;
mod options;
mod places;
mod prose;
mod question;
mod ranked_lists;
mod ranking;
mod response;
mod rows;
mod text;
mod verdicts;

use std::collections::BTreeMap;

use rayon::prelude::*;
pub use response::{keep_unread, none_usable};

use super::answer_format::AnswerFormat;
use super::builder::Builder;
use super::calls::envelope::Ending;
use super::calls::{self, Entry, ReplyFile};
use super::limits;
use crate::base::error::Result;
use crate::base::messages::ReplyReason;
use crate::study::probe::Probe;
use crate::study::problems::Problem;
use crate::study::roster::Roster;
use choose::Answer;
use collect::Collected;
use habits::Habits;
use question::{Candidates, Question};

/// A reply that could be looked at.
struct Read {
    probe: Probe,
    entrants: Vec<String>,
    collected: Collected,
    answer: Answer,
}

pub fn add_files(builder: &mut Builder, files: &[ReplyFile]) -> Result<()> {
    let mut formats = BTreeMap::new();
    for given in files.iter().filter_map(|file| file.options.answer.as_ref()) {
        if !formats.contains_key(given) {
            formats.insert(given, AnswerFormat::parse(given)?);
        }
    }
    let entries = calls::gather(builder, files);
    let roster = builder.roster.as_ref();
    let candidates = question::candidates(entries.iter().map(|entry| &entry.call));
    let mut replies: Vec<Result<Read, Problem>> = entries
        .par_iter()
        .map(|entry| {
            let format = entry.options.answer.as_ref().map(|given| &formats[given]);
            find_candidates(entry, format, roster, &candidates)
        })
        .collect();
    choose_answers(&entries, &mut replies);
    let usual_axes = usual_axes(&replies);
    for (entry, reply) in entries.iter().zip(&replies) {
        let axes = match reply {
            Ok(reply) if entry.options.axes.is_empty() => &usual_axes[&reply.probe],
            _ => &entry.options.axes,
        };
        response::add(builder, entry, reply, axes);
    }
    Ok(())
}

fn find_candidates(
    entry: &Entry<'_>,
    format: Option<&AnswerFormat>,
    roster: Option<&Roster>,
    candidates: &Candidates,
) -> Result<Read, Problem> {
    let reply = entry.call.usable_reply()?;
    if reply.text.len() > limits::REPLY_BYTES {
        let mebibytes = limits::mebibytes(limits::REPLY_BYTES as u64);
        let reason = ReplyReason::ReplyTooLarge { mebibytes };
        return Err(Problem::left_out("text", "", reason));
    }
    let question = Question::new(&entry.call, entry.options, roster, candidates)?;
    let is_cut_off = reply.ending == Ending::CutOff;
    Ok(Read {
        probe: question.probe,
        collected: collect::collect(&reply.text, &question, format, is_cut_off),
        answer: Answer::default(),
        entrants: question.entrants,
    })
}

/// A source is one file's replies to one probe, since those were asked for in the same words.
fn choose_answers(entries: &[Entry<'_>], replies: &mut [Result<Read, Problem>]) {
    let mut sources: BTreeMap<(&str, Probe), Habits> = BTreeMap::new();
    for (entry, reply) in entries.iter().zip(&*replies) {
        if let Ok(reply) = reply {
            let source = sources.entry((&entry.origin.file, reply.probe));
            source.or_default().add(&reply.collected.candidates);
        }
    }
    entries.par_iter().zip(replies).for_each(|(entry, reply)| {
        if let Ok(reply) = reply {
            let source = &sources[&(&*entry.origin.file, reply.probe)];
            let candidates = std::mem::take(&mut reply.collected.candidates);
            reply.answer = choose::choose(candidates, source, &entry.options.axes);
        }
    });
}

/// The axes of each probe, over all files.
fn usual_axes(replies: &[Result<Read, Problem>]) -> BTreeMap<Probe, Vec<String>> {
    let mut habits: BTreeMap<Probe, Habits> = BTreeMap::new();
    for reply in replies.iter().flatten() {
        habits
            .entry(reply.probe)
            .or_default()
            .add(&reply.answer.settled);
    }
    let axes = habits
        .into_iter()
        .map(|(probe, habits)| (probe, habits.axes()));
    axes.collect()
}
