//! Plain transcripts, in which each turn starts a line with "Speaker:".

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::Record;
use crate::base::messages::ImportWarning;
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::base::warning::Warning;
use crate::study::schema::is_system;

const ASIDES: [&str; 8] = [
    "note",
    "summary",
    "example",
    "conclusion",
    "tip",
    "source",
    "ps",
    "p_s",
];

struct Line<'a> {
    whole: &'a str,
    label: Option<&'a str>,
    after_label: &'a str,
}

struct Turn<'a> {
    line: usize,
    speaker: &'a str,
    said: String,
}

/// A line's label and what follows it. A time or a turn's number is no part of the label.
fn labelled(line: &str) -> Line<'_> {
    const NUMBERED: &str = r"(?i:turn|round) [0-9]+";
    static LABEL: LazyLock<Regex> = pattern!(format!(
        r"^(?:\*\*)?(?:\[[^\]]{{0,24}}[0-9][^\]]{{0,4}}\]\s*|{NUMBERED}\s*[\p{{Pd}}.,]\s*)?(?:\*\*)?(\p{{L}}[\p{{L}}\p{{N}} ._()-]{{0,39}}?)(?:\s*[(\[]{NUMBERED}[)\]])?(?:\*\*)?(?::(?:\*\*)?(?:\s+|$)|：)(.*)$"
    ));
    let parts = LABEL.captures(line).map(|parts| parts.extract::<2>().1);
    Line {
        whole: line,
        label: parts.map(|[label, _]| label.trim()),
        after_label: parts.map_or("", |[_, said]| said),
    }
}

/// How likely a label is to be the second speaker. The fields are compared in this order.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_no_aside: bool,
    /// The gaps between the opener's turns in which it stands.
    gaps: usize,
    /// Whatever stands first in a gap may be part of the opener's turn, but what stands last is likely a reply.
    gaps_closed: usize,
    first_place: Reverse<usize>,
}

/// The first label that comes back, and the one that most often answers it.
///
/// Counting alone would not do, since one turn may list "Pros:" and "Cons:" many times.
fn speakers<'a>(labels: &[&'a str]) -> Option<[&'a str; 2]> {
    let mut places: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (place, label) in labels.iter().enumerate() {
        places.entry(label).or_default().push(place);
    }
    let opener = *labels
        .iter()
        .find(|label| places[*label].len() > 1)
        .or(labels.first())?;
    let mut answers: BTreeMap<&str, Merit> = BTreeMap::new();
    for gap in labels.split(|label| *label == opener).skip(1) {
        for label in gap.iter().collect::<BTreeSet<_>>() {
            let merit = answers.entry(label).or_default();
            merit.is_no_aside = !ASIDES.contains(&keyword(label).as_str());
            merit.gaps += 1;
            merit.gaps_closed += usize::from(gap.last() == Some(label));
            merit.first_place = Reverse(places[label][0]);
        }
    }
    let best = answers.iter().max_by_key(|&(_, merit)| merit);
    let other = best.map_or(labels[0], |(label, _)| label);
    (other != opener).then_some([opener, other])
}

/// `None` if the text is not a conversation.
pub fn turns(name: &str, text: &str, warnings: &mut Vec<Warning>) -> Option<Vec<Record>> {
    let lines: Vec<Line<'_>> = text.lines().map(labelled).collect();
    let all: Vec<&str> = lines.iter().filter_map(|line| line.label).collect();
    let labels: Vec<&str> = all
        .iter()
        .copied()
        .filter(|label| !is_system(label))
        .collect();
    let pair = speakers(&labels).or_else(|| speakers(&all))?;

    let mut turns: Vec<Turn<'_>> = Vec::new();
    let mut lines_before = 0;
    for (line, number) in lines.iter().zip(1..) {
        if let Some(speaker) = line.label
            && (pair.contains(&speaker) || is_system(speaker))
        {
            turns.push(Turn {
                line: number,
                speaker,
                said: line.after_label.to_owned(),
            });
        } else if let Some(turn) = turns.last_mut() {
            turn.said.push('\n');
            turn.said.push_str(line.whole);
        } else if !line.whole.trim().is_empty() {
            lines_before += 1;
        }
    }
    if lines_before > 0 && all.iter().filter(|label| **label == pair[1]).count() < 2 {
        return None;
    }
    let others: BTreeSet<&str> = labels
        .into_iter()
        .filter(|label| !pair.contains(label))
        .collect();
    if !others.is_empty() || lines_before > 0 {
        warnings.push(Warning::new(ImportWarning::SpeakersAssumed {
            file: name.to_owned(),
            speakers: pair.map(str::to_owned),
            others: others.into_iter().map(str::to_owned).collect(),
            lines_before,
        }));
    }
    let dialogue = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    Some(turns.iter().map(|turn| record(dialogue, turn)).collect())
}

fn record(dialogue: &str, turn: &Turn<'_>) -> Record {
    let value = json!({"dialogue": dialogue, "speaker": turn.speaker, "text": turn.said.trim()});
    Record::new(turn.line, None, &value)
}
