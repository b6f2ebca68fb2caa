//! Plain transcripts, in which each turn starts a line with "Speaker:".

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::Record;
use crate::base::pattern;
use crate::base::spelling::{counted, keyword, listed};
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

/// A line's label and what follows it. A time or a turn's number is no part of the label.
fn labelled(line: &str) -> Option<(&str, &str)> {
    const NUMBERED: &str = r"(?i:turn|round) [0-9]+";
    static LABEL: LazyLock<Regex> = pattern!(format!(
        r"^(?:\*\*)?(?:\[[^\]]{{0,24}}[0-9][^\]]{{0,4}}\]\s*|{NUMBERED}\s*[\p{{Pd}}.,]\s*)?(?:\*\*)?(\p{{L}}[\p{{L}}\p{{N}} ._()-]{{0,39}}?)(?:\s*[(\[]{NUMBERED}[)\]])?(?:\*\*)?(?::(?:\*\*)?(?:\s+|$)|：)(.*)$"
    ));
    LABEL
        .captures(line)
        .map(|parts| parts.extract().1)
        .map(|[speaker, said]| (speaker.trim(), said))
}

/// The first label that comes back, and the one that most often answers it.
///
/// Counting alone would not do, since one turn may list "Pros:" and "Cons:" many times.
fn speakers<'a>(labels: &[&'a str]) -> Option<[&'a str; 2]> {
    let mut uses: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    labels
        .iter()
        .enumerate()
        .for_each(|(place, label)| uses.entry(label).or_insert((0, place)).0 += 1);
    let opener = *labels
        .iter()
        .find(|label| uses[*label].0 > 1)
        .or(labels.first())?;
    // Whatever stands first after the opener's turn may be part of that turn, but what stands last is likely a reply.
    let mut answers: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for between in labels.split(|label| *label == opener).skip(1) {
        between
            .iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|label| answers.entry(label).or_default().0 += 1);
        between
            .last()
            .into_iter()
            .for_each(|label| answers.entry(label).or_default().1 += 1);
    }
    let merit = |(label, (gaps, last)): &(&str, (usize, usize))| {
        (
            !ASIDES.contains(&keyword(label).as_str()),
            *gaps,
            *last,
            std::cmp::Reverse(uses[label].1),
        )
    };
    let other = answers
        .into_iter()
        .max_by_key(merit)
        .map_or(labels[0], |(label, _)| label);
    (other != opener).then_some([opener, other])
}

/// `None` if the text is not a conversation.
pub fn turns(name: &str, text: &str, warnings: &mut Vec<String>) -> Option<Vec<Record>> {
    let lines: Vec<(&str, Option<(&str, &str)>)> =
        text.lines().map(|line| (line, labelled(line))).collect();
    let all: Vec<&str> = lines
        .iter()
        .filter_map(|(_, label)| Some(label.as_ref()?.0))
        .collect();
    let labels: Vec<&str> = all
        .iter()
        .copied()
        .filter(|label| !is_system(label))
        .collect();
    let pair = speakers(&labels).or_else(|| speakers(&all))?;
    let starts_turn = |label: &str| pair.contains(&label) || is_system(label);
    let opens_with_turn = lines
        .iter()
        .find(|(line, _)| !line.trim().is_empty())?
        .1
        .is_some_and(|(label, _)| starts_turn(label));
    if !opens_with_turn && all.iter().filter(|label| **label == pair[1]).count() < 2 {
        return None;
    }
    let (mut turns, mut passed_over): (Vec<(usize, &str, String)>, usize) = (Vec::new(), 0);
    for (index, (line, label)) in lines.into_iter().enumerate() {
        match (
            label.filter(|(label, _)| starts_turn(label)),
            turns.last_mut(),
        ) {
            (Some((speaker, said)), _) => turns.push((index + 1, speaker, said.to_owned())),
            (None, Some((_, _, said))) => *said += &format!("\n{line}"),
            (None, None) => passed_over += usize::from(!line.trim().is_empty()),
        }
    }
    let others: BTreeSet<&str> = labels
        .into_iter()
        .filter(|label| !pair.contains(label))
        .collect();
    let doubts = [
        (!others.is_empty()).then(|| format!(", and not {}", listed(&others))),
        (passed_over > 0).then(|| {
            format!(
                "; the first turn comes after {} that it leaves out",
                counted(passed_over, "line")
            )
        }),
    ];
    if doubts.iter().any(Option::is_some) {
        let doubts: String = doubts.into_iter().flatten().collect();
        warnings.push(format!(
            "{name}: the speakers were taken to be {}{doubts}. If that is wrong, give a turns table.",
            listed(pair)
        ));
    }
    let dialogue = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let record = |(line, speaker, said): (usize, &str, String)| {
        Record::new(
            line,
            None,
            &json!({"dialogue": dialogue, "speaker": speaker, "text": said.trim()}),
        )
    };
    Some(turns.into_iter().map(record).collect())
}
