//! Plain transcripts, in which each turn starts a line with "Speaker:".

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::Record;
use crate::import::values::pattern;

/// `None` if the text is not a conversation.
pub fn turns(name: &str, text: &str) -> Option<Vec<Record>> {
    static LABEL: LazyLock<Regex> =
        pattern!(r"^(?:\*\*)?(\p{L}[\p{L}\p{N} ._()-]{0,39}?)(?:\*\*)?(?::(?:\*\*)?(?:\s+|$)|：)(.*)$");
    let labelled: Vec<(&str, Option<(&str, &str)>)> = text
        .lines()
        .map(|line| {
            (line, LABEL.captures(line).map(|parts| parts.extract().1).map(|[speaker, said]| (speaker.trim(), said)))
        })
        .collect();
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (index, (speaker, _)) in labelled.iter().filter_map(|(_, label)| *label).enumerate() {
        counts.entry(speaker).or_insert((0, index)).0 += 1;
    }
    // Lines such as "Note: ..." occur inside turns, so the speakers are the two commonest labels.
    let mut ranked: Vec<(&str, (usize, usize))> = counts.into_iter().collect();
    ranked.sort_by_key(|&(_, (count, first))| (std::cmp::Reverse(count), first));
    let [(one, _), (other, (fewer, _)), ..] = ranked[..] else { return None };
    let first_label = labelled.iter().find(|(line, _)| !line.trim().is_empty())?.1;
    if fewer < 2 && !first_label.is_some_and(|(speaker, _)| speaker == one || speaker == other) {
        return None;
    }
    let mut turns: Vec<(usize, &str, String)> = Vec::new();
    for (index, (line, label)) in labelled.into_iter().enumerate() {
        match (label.filter(|&(speaker, _)| speaker == one || speaker == other), turns.last_mut()) {
            (Some((speaker, said)), _) => turns.push((index + 1, speaker, said.to_owned())),
            (None, Some((_, _, said))) => *said += &format!("\n{line}"),
            (None, None) => {}
        }
    }
    let dialogue = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let record = |(line, speaker, said): (usize, &str, String)| {
        Record::new(line, None, &json!({"dialogue": dialogue, "speaker": speaker, "text": said.trim()}))
    };
    Some(turns.into_iter().map(record).collect())
}
