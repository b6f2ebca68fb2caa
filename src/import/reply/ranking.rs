//! A ranking, from JSON, a numbered list, a table, or a line such as "B > A = C".

use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Candidate, Format, Place, Rank, Topic, Turn};
use super::json::{self, Node};
use super::marked::label;
use super::places::{Places, Reader};
use super::question::Question;
use super::ranked_lists::{as_entries, in_lists};
use super::text::aside::Parts;
use super::text::{plain, stance};
use crate::base::pattern;

pub const FIELD: &str = "ranking";

/// What the words above or before a ranking say about it.
#[derive(Clone, Copy)]
pub struct Lead {
    /// They call it a ranking, and one of the whole.
    pub announces: bool,
    pub starts_from_worst: bool,
    turn: Turn,
}

impl Lead {
    pub fn new(words: &str) -> Self {
        static ANNOUNCES: LazyLock<Regex> = pattern!(
            "rank|order|best (?:to|first)|to best|standings|verdict|^conclusion|most [a-z]+ to least|^(?:final )?answer"
        );
        static FROM_WORST: LazyLock<Regex> = pattern!(
            "(?:worst|weakest|least|lowest|bottom|last)(?: [a-z]+)?(?: to | ?-+> ?| ?→ ?)|(?:worst|weakest) first|best last|ascending|reverse"
        );
        static PARTIAL: LazyLock<Regex> = pattern!(
            "(?:n't|not) |tally|initial|preliminary|draft|tentative|example|format|(?:rank(?:ing|ed)?|order(?:ed)?) (?:by|for|on|in terms of) "
        );
        let words = words.to_lowercase().replace('_', " ");
        let turn = stance::turn(&words).max(label::turn(&words));
        let is_whole = turn != Turn::None || !PARTIAL.is_match(&words) || words.contains("overall");
        Self {
            announces: ANNOUNCES.is_match(&words) && is_whole && stance::is_meant(&words, ""),
            starts_from_worst: FROM_WORST.is_match(&words),
            turn,
        }
    }

    pub fn candidate(self, places: &Places, place: Place, format: Format) -> Candidate {
        let rank = match places.is_sound() {
            false => Rank::Doubt,
            true if self.announces => Rank::Marked,
            true => Rank::Hinted,
        };
        Candidate {
            format,
            ..Candidate::in_prose(
                Topic::field(FIELD),
                places.to_string(),
                &place,
                rank,
                self.turn,
            )
        }
    }
}

pub fn candidates(parts: &Parts, question: &Question<'_>) -> Vec<Candidate> {
    let reader = Reader(question);
    let mut found = Vec::new();
    for block in &parts.json {
        for (lead, places) in in_json(&block.node, "ranking", &reader) {
            found.push(lead.candidate(&places, block.place.clone(), Format::Json));
        }
    }
    let lines = as_entries(lines(&parts.prose), &reader);
    found.extend(in_lists(&lines, &reader));
    for (index, (place, text)) in lines.iter().enumerate() {
        let above = index.checked_sub(1).map_or("", |above| &lines[above].1);
        if let Some((lead, places)) = in_line(text, above, lines.len() == 1, &reader) {
            found.push(lead.candidate(&places, place.clone(), Format::Label));
        }
    }
    found
}

/// A value that `--answer` has picked out.
pub fn in_value(value: &str, question: &Question<'_>) -> Option<String> {
    let places = Reader(question).sequence(value, true)?;
    places.is_sound().then(|| places.to_string())
}

/// The lines that have any words, as a reader sees them.
pub fn lines(prose: &str) -> Vec<(Place, String)> {
    const LONGEST: usize = 4000;
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in prose.split_inclusive('\n') {
        if line.contains(char::is_alphanumeric) {
            let text = plain(&with_numbers(&line[..line.floor_char_boundary(LONGEST)]));
            let text = text
                .trim_start_matches(['#', '-', '•', '+', '>', ' '])
                .to_owned();
            lines.push((start..start + line.trim_end().len(), text));
        }
        start += line.len();
    }
    lines
}

/// A medal or a keycap at the start of a line is a place.
fn with_numbers(line: &str) -> String {
    static KEYCAP: LazyLock<Regex> = pattern!(r"^([1-9])\x{fe0f}?\x{20e3}");
    static NUMBERED: LazyLock<Regex> = pattern!(r"(?i)^[^a-z0-9]*(?:[0-9]|first|second|third)");
    let medal = ['🥇', '🥈', '🥉']
        .into_iter()
        .zip(1..)
        .find_map(|(medal, place)| Some((place, line.strip_prefix(medal)?)));
    match medal {
        Some((place, rest)) if !NUMBERED.is_match(rest) => format!("{place}. {rest}"),
        _ => KEYCAP.replace(line, "$1. ").into_owned(),
    }
}

fn in_json(node: &Node, key: &str, reader: &Reader<'_>) -> Vec<(Lead, Places)> {
    let lead = Lead::new(key);
    if let Some(places) = lead.announces.then(|| reader.node(node)).flatten() {
        return vec![(lead, places.reversed_if(lead.starts_from_worst))];
    }
    let inner = node.fields().iter();
    inner
        .flat_map(|(key, value)| in_json(value, key, reader))
        .collect()
}

/// "B > A > C" or "Ranking: B, A, C". A list with commas needs words that call it a ranking, or to be the whole reply.
fn in_line(
    text: &str,
    above: &str,
    is_whole_reply: bool,
    reader: &Reader<'_>,
) -> Option<(Lead, Places)> {
    static LEAD: LazyLock<Regex> = pattern!(
        r"(?i)^(.{0,160}?(?::|<ranking>| is| would be| as follows| rank them))\s*(.+?)(?:</ranking>)?$"
    );
    let heading = if above.ends_with(':') || above.split(' ').count() <= 5 {
        above
    } else {
        ""
    };
    // Two chains on one line are for two cases.
    if text
        .split([';', '.'])
        .filter(|part| part.matches('>').count() > 1)
        .count()
        > 1
    {
        return None;
    }
    let mut readings = vec![(heading, text)];
    if let Some((_, [words, rest])) = LEAD.captures(text).map(|found| found.extract()) {
        readings.push((words, rest));
    }
    readings.extend(text.rsplit_once(": "));
    // A remark may follow, unless it takes the ranking back.
    let remarked = readings.iter().filter_map(|&(words, rest)| {
        let (ranking, remark) = rest.split_once(". ")?;
        (stance::turn(&remark.to_lowercase()) == Turn::None && !stance::withdraws(remark))
            .then_some((words, ranking))
    });
    let whole_lines = readings.len();
    readings.extend(Vec::from_iter(remarked));
    readings
        .into_iter()
        .enumerate()
        .find_map(|(index, (words, rest))| {
            let lead = Lead::new(words);
            let rest = rest
                .strip_prefix("[[")
                .and_then(|inner| inner.strip_suffix("]]"))
                .filter(|inner| inner.contains('>'))
                .unwrap_or(rest);
            let takes_commas = lead.announces || (is_whole_reply && words.is_empty());
            let places = match json::parse_whole(rest) {
                Some(list @ Node::List(_)) if takes_commas => reader.node(&list),
                _ => reader.sequence(rest, takes_commas),
            }
            // The remark may place whoever is missing.
            .filter(|places| index < whole_lines || (lead.announces && places.has_everyone()))?;
            Some((lead, places.reversed_if(lead.starts_from_worst)))
        })
}
