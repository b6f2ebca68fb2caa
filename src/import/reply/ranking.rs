//! A ranking, from JSON, a numbered list, a table, or a line such as "B > A = C".

use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Candidate, Format, Place, Rank, Topic, Turn};
use super::json::{self, Node};
use super::marked::label;
use super::places::{Places, Reader};
use super::question::Question;
use super::text::aside::Parts;
use super::text::{after, plain, stance};
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::values;

pub const FIELD: &str = "ranking";

/// What the words above or before a ranking say about it.
#[derive(Clone, Copy)]
struct Lead {
    /// They call it a ranking, and one of the whole.
    announces: bool,
    starts_from_worst: bool,
    turn: Turn,
}

impl Lead {
    fn new(words: &str) -> Self {
        static ANNOUNCES: LazyLock<Regex> =
            pattern!("rank|order|best (?:to|first)|to best|standings|verdict|^(?:final )?answer");
        static FROM_WORST: LazyLock<Regex> = pattern!(
            "(?:worst|weakest|least|lowest|bottom|last)(?: [a-z]+)?(?: to | ?-+> ?| ?→ ?)|(?:worst|weakest) first|best last|ascending|reverse"
        );
        static PARTIAL: LazyLock<Regex> = pattern!(
            "initial|preliminary|draft|tentative|example|format|(?:rank(?:ing|ed)?|order(?:ed)?) (?:by|for|on|in terms of) "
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

    fn candidate(self, places: &Places, place: Place, format: Format) -> Candidate {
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
    let lines = lines(&parts.prose);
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
            let text = plain(&line[..line.floor_char_boundary(LONGEST)]);
            let text = text
                .trim_start_matches(['#', '-', '•', '+', ' '])
                .to_owned();
            lines.push((start..start + line.trim_end().len(), text));
        }
        start += line.len();
    }
    lines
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
    let mut readings = vec![(heading, text)];
    if let Some((_, [words, rest])) = LEAD.captures(text).map(|found| found.extract()) {
        readings.push((words, rest));
    }
    readings.extend(text.rsplit_once(": "));
    readings.into_iter().find_map(|(words, rest)| {
        let lead = Lead::new(words);
        let takes_commas = lead.announces || (is_whole_reply && words.is_empty());
        let places = match json::parse_whole(rest) {
            Some(list @ Node::List(_)) if takes_commas => reader.node(&list),
            _ => reader.sequence(rest, takes_commas),
        }?;
        Some((lead, places.reversed_if(lead.starts_from_worst)))
    })
}

/// The place and the entrants of a line such as "2. Response B - clear", "| 2 | B |" or "B: 2nd".
fn entry(text: &str, reader: &Reader<'_>) -> Option<(f64, Vec<usize>)> {
    static PLACE_FIRST: LazyLock<Regex> = pattern!(
        r"(?i)^\|? ?(?:(?:rank|place|no\.|tied for|joint) )?((?:[#=]|t-?)?[0-9]+(?:st|nd|rd|th)?=?|first|second|third|fourth|fifth|sixth|seventh|eighth)(?: place)?(?: \((?:tied?|best|worst)\))? ?(?:[.):|–—-]|\s) ?(?:tie(?: between|:)? )?(.+)$"
    );
    static PLACE_LAST: LazyLock<Regex> = pattern!(
        r"(?i)^\|? ?(.+?) ?(?::| [-–—]|\|) ?(?:(?:rank|place) )?((?:[#=]|t-?)?[0-9]+(?:st|nd|rd|th)?=?)(?: place)?(?: ?\|.*| \(.*\)| [-–—] .*|\.)?$"
    );
    let text = after(text, 0);
    let first = PLACE_FIRST.captures(text).map(|found| found.extract().1);
    let last = PLACE_LAST.captures(text).map(|found| found.extract().1);
    let readings = first
        .into_iter()
        .chain(last.map(|[names, place]| [place, names]));
    readings.into_iter().find_map(|[place, names]| {
        let ordinal = super::options::ORDINALS
            .iter()
            .position(|word| *word == keyword(place));
        let place = values::place(place).or(ordinal.map(|index| index as f64 + 1.0))?;
        Some((place, reader.tied_at_start(names)?))
    })
}

/// A run of entries, which lines of comment may interrupt.
struct List {
    lead: Lead,
    place: Place,
    entries: Vec<(f64, Vec<usize>)>,
    /// The places of the entries that speak of a tie.
    said_tied: Vec<f64>,
    has_comments: bool,
    /// Nothing says that the 3 of "A: 3" is a place.
    may_be_scores: bool,
}

impl List {
    fn candidate(&self, reader: &Reader<'_>) -> Candidate {
        let mut places = reader.places(&self.entries);
        let holders = |place: f64| {
            self.entries
                .iter()
                .filter(|entry| entry.0 == place)
                .map(|entry| entry.1.len())
                .sum::<usize>()
        };
        let counts_up = self.entries.first().is_some_and(|(place, _)| *place == 1.0);
        // Numbered remarks in the order shown are a walk through the answers.
        let is_walk = !self.lead.announces && self.has_comments && places.are_as_shown();
        if is_walk
            || self.may_be_scores
            || (self.lead.starts_from_worst && counts_up)
            || self.said_tied.iter().any(|&place| holders(place) < 2)
        {
            places.doubt();
        }
        self.lead
            .candidate(&places, self.place.clone(), Format::Table)
    }
}

fn in_lists(lines: &[(Place, String)], reader: &Reader<'_>) -> Vec<Candidate> {
    static TIED: LazyLock<Regex> = pattern!(r"(?i)\((?:tie|joint|equal)|(?-u:\b)tied(?-u:\b)");
    static SCORES: LazyLock<Regex> = pattern!("(?i)score|rating|points|grade");
    let (mut lists, mut heading, mut is_open): (Vec<List>, String, bool) =
        (Vec::new(), String::new(), false);
    for (place, text) in lines {
        let Some((number, entrants)) = entry(text, reader) else {
            let is_heading =
                text.ends_with(':') || text.starts_with('|') || text.split(' ').count() <= 8;
            if is_heading && (Lead::new(text).announces || !is_open || SCORES.is_match(text)) {
                (heading, is_open) = (text.clone(), false);
            } else if let Some(list) = lists.last_mut().filter(|_| is_open) {
                list.has_comments |= text.ends_with('.');
            }
            continue;
        };
        let starts_anew = |list: &List| {
            let is_repeat = list
                .entries
                .iter()
                .any(|(_, earlier)| earlier.contains(&entrants[0]));
            is_repeat && number == 1.0
        };
        if !is_open || lists.last().is_none_or(starts_anew) {
            let heading = std::mem::take(&mut heading);
            let lead = Lead::new(&heading);
            let may_be_scores = !lead.announces
                && (SCORES.is_match(&heading)
                    || !text.contains(['.', ')', '|'])
                        && text.ends_with(|c: char| c.is_ascii_digit())
                        && !text.starts_with(|c: char| c.is_ascii_digit()));
            lists.push(List {
                lead,
                may_be_scores,
                place: place.clone(),
                entries: Vec::new(),
                said_tied: Vec::new(),
                has_comments: false,
            });
        }
        is_open = true;
        if let Some(list) = lists.last_mut() {
            list.place.end = place.end;
            list.has_comments |= text.split(' ').count() > 5 || text.ends_with(':');
            list.said_tied.extend(TIED.is_match(text).then_some(number));
            list.entries.push((number, entrants));
        }
    }
    lists.retain(|list| list.entries.len() > 1);
    lists.iter().map(|list| list.candidate(reader)).collect()
}
