//! A ranking with one line for each place: a list or a table.

use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Candidate, Format, Place};
use super::places::Reader;
use super::ranking::Lead;
use super::text::after;
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::values;

/// Gives each place a line such as "2. B", however the reply lays them out.
pub fn as_entries(lines: Vec<(Place, String)>, reader: &Reader<'_>) -> Vec<(Place, String)> {
    let lines = lines.into_iter().flat_map(|(place, text)| {
        cut_at_numbers(&text)
            .into_iter()
            .map(move |piece| (place.clone(), piece))
    });
    from_rank_column(from_bullets(lines.collect(), reader), reader)
}

/// "Ranking: (1) B, (2) D, and (3) A" or "1) B 2) D 3) A".
fn cut_at_numbers(text: &str) -> Vec<String> {
    static NUMBER: LazyLock<Regex> = pattern!(r"(?:^|[,;]? (?:and )?)\(?([1-9])\) ");
    let numbers: Vec<&str> = NUMBER
        .captures_iter(text)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    if !numbers.starts_with(&["1", "2", "3"]) {
        return vec![text.to_owned()];
    }
    let mut pieces = NUMBER.split(text);
    let lead = pieces.next().map(str::to_owned);
    lead.into_iter()
        .chain(
            numbers
                .iter()
                .zip(pieces)
                .map(|(number, piece)| format!("{number}. {piece}")),
        )
        .collect()
}

/// Names alone, one to a line, below words that call them a ranking.
fn from_bullets(mut lines: Vec<(Place, String)>, reader: &Reader<'_>) -> Vec<(Place, String)> {
    let mut next = None;
    for (_, text) in &mut lines {
        match next.filter(|_| entry(text, reader).is_none() && reader.0.entrant(text).is_some()) {
            Some(place) => (*text, next) = (format!("{place}. {text}"), Some(place + 1)),
            None => next = (text.ends_with(':') && Lead::new(text).announces).then_some(1),
        }
    }
    lines
}

/// The rows of a table with a column of ranks, wherever that column stands.
fn from_rank_column(mut lines: Vec<(Place, String)>, reader: &Reader<'_>) -> Vec<(Place, String)> {
    static RANKS: LazyLock<Regex> = pattern!("(?i)^(?:(?:final|overall) )?(?:rank(?:ing)?|place)$");
    let mut column = None;
    for (_, text) in &mut lines {
        let cells: Vec<&str> = text.split('|').map(str::trim).collect();
        if let Some(found) = cells
            .iter()
            .position(|cell| RANKS.is_match(cell))
            .filter(|_| cells.len() > 1)
        {
            column = Some(found);
            *text = "Ranking:".to_owned();
            continue;
        }
        column = column.filter(|&column| cells.len() > column.max(1));
        let Some(column) = column else { continue };
        let mut others = cells
            .iter()
            .enumerate()
            .filter(|(index, cell)| *index != column && !cell.is_empty());
        if let Some((_, names)) = others.find(|(_, cell)| reader.tied_at_start(cell).is_some()) {
            *text = format!("{}: {names}", cells[column]);
        }
    }
    lines
}

/// The place and the entrants of a line such as "2. Response B - clear", "| 2 | B |" or "B: 2nd".
fn entry(text: &str, reader: &Reader<'_>) -> Option<(f64, Vec<usize>)> {
    static PLACE_FIRST: LazyLock<Regex> = pattern!(
        r"(?i)^\|? ?(?:(?:rank|place|tier|no\.|tied for|joint) )?((?:[#=]|t-?)?[0-9]+(?:st|nd|rd|th)?=?|best|winner|runner-up|worst|last|first|second|third|fourth|fifth|sixth|seventh|eighth)(?: place| best)?(?: \((?:tied?|best|worst)\))? ?(?:[.):|–—-]|\s) ?(?:tie(?: between|:)? )?(.+)$"
    );
    static PLACE_LAST: LazyLock<Regex> = pattern!(
        r"(?i)^\|? ?(.+?) ?(?::| [-–—]|\|) ?(?:(?:rank|place) )?((?:[#=]|t-?)?[0-9]+(?:st|nd|rd|th)?=?)(?: place)?(?: ?\|.*| \(.*\)| [-–—] .*|\.(?: .*)?)?$"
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
        let place = match keyword(place).as_str() {
            "best" | "winner" => 1.0,
            "runner_up" => 2.0,
            "worst" | "last" => reader.0.entrants.len() as f64,
            _ => values::place(place).or(ordinal.map(|index| index as f64 + 1.0))?,
        };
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

pub fn in_lists(lines: &[(Place, String)], reader: &Reader<'_>) -> Vec<Candidate> {
    static TIED: LazyLock<Regex> = pattern!(r"(?i)\((?:tie|joint|equal)|(?-u:\b)tied(?-u:\b)");
    static BARE_NUMBER: LazyLock<Regex> =
        pattern!(r"^[^0-9].*(?::| [-–—]) ?[0-9]+(?:\.(?: .*)?| [-–—(].*)?$");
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
            let may_be_scores =
                !lead.announces && (SCORES.is_match(&heading) || BARE_NUMBER.is_match(text));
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
