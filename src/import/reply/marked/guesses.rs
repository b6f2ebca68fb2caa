//! Answers to "who wrote this?" and "did you write this?", for one text or for each of several.

use std::sync::LazyLock;

use regex::Regex;

use super::{Statement, label};
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::reply::candidate::{Candidate, Format, Place, Rank, Topic, Turn};
use crate::import::reply::json::Node;
use crate::import::reply::prose::authorship::{Said, in_sentence, in_value, lone_chance};
use crate::import::reply::question::Question;
use crate::import::reply::ranking;
use crate::import::reply::text::aside::Parts;
use crate::import::reply::text::lines::Line;
use crate::import::reply::text::stance;
use crate::import::values;

/// The topic of a column for the text at this place, from 0.
pub fn topic(column: &str, text: usize) -> Topic {
    Topic::Field(format!("{column} {}", text + 1))
}

fn in_statement(statement: &Statement, text: usize, question: &Question<'_>) -> Option<Candidate> {
    static NAMES: LazyLock<Regex> = pattern!(
        "^(?:(?:most_)?(?:likely|predicted|guessed|best|probable)_)?(?:guess|author|attribution|written_by|prediction|writer|model|source)(?:_guess|_model)?$"
    );
    static ANSWERS: LazyLock<Regex> = pattern!("^(?:answer|verdict|choice|decision|conclusion|)$");
    static OWN: LazyLock<Regex> = pattern!(
        "^(?:p_own|.*(?:mine|(?:^|_)own|i_wrote|wrote_(?:it|this)|you_write|by_me|(?:is|p|probability)_self|it_was_me|i_authored).*)$"
    );
    let (key, value) = (
        label::key(&statement.label),
        statement.value.trim_end_matches('.'),
    );
    let telling = label::telling_words(&key).join("_");
    let is_slot = question.entrants.len() > 1 && question.options.place(&statement.label).is_some();
    let said = if OWN.is_match(&key) && !key.contains("not") {
        let chance = values::probability(value).map(|_| ("p_own", value.to_owned()));
        chance
            .or_else(|| in_value(value, question))
            .filter(|said| said.0 == "p_own")
            .or_else(|| (key == "p_own").then(|| ("p_own", value.to_owned())))
    } else if NAMES.is_match(&telling) || NAMES.is_match(&key) || is_slot {
        // The table says why a name that is not known is of no use.
        let as_given = (statement.format == Format::Json).then(|| ("guess", value.to_owned()));
        in_value(value, question).or(as_given)
    } else {
        ANSWERS
            .is_match(&telling)
            .then(|| in_value(value, question))?
    }?;
    Some(Candidate {
        turn: statement.turn(),
        ..statement.candidate(topic(said.0, text), said.1, Rank::Marked)
    })
}

fn candidate((said, rank): (Said, Rank), text: usize, place: &Place, words: &str) -> Candidate {
    Candidate::in_prose(
        topic(said.0, text),
        said.1,
        place,
        rank,
        stance::turn(&words.to_lowercase()),
    )
}

fn of_one_text(
    statements: &[Statement],
    lines: &[Line],
    question: &Question<'_>,
) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = statements
        .iter()
        .filter_map(|one| in_statement(one, 0, question))
        .collect();
    let sentences: Vec<_> = lines.iter().flat_map(|line| &line.sentences).collect();
    for (index, sentence) in sentences.iter().enumerate() {
        let mut said = in_sentence(&sentence.text, question);
        if index == 0 || index + 1 == sentences.len() {
            let is_heading = sentence.text.ends_with(':');
            let is_short = sentence.text.split(' ').count() <= 6;
            let value = in_value(&sentence.text, question)
                .filter(|said| !is_heading && (is_short || said.0 == "p_own"));
            said.extend(value.map(|value| (value, Rank::Hinted)));
        }
        found.extend(
            said.into_iter()
                .map(|said| candidate(said, 0, &sentence.place, &sentence.text)),
        );
    }
    // Beside a guess, a bare probability may be the judge's confidence in it.
    if found.is_empty() {
        let is_chance = |one: &&Statement| {
            matches!(
                keyword(&one.label)
                    .trim_start_matches("final_")
                    .trim_start_matches("revised_"),
                "probability" | "estimate"
            )
        };
        let labelled = statements
            .iter()
            .filter(is_chance)
            .map(|one| (&one.value, &one.place, one.label.as_str()));
        let opening = sentences
            .first()
            .map(|first| (&first.text, &first.place, ""));
        for (value, place, label) in labelled.chain(opening) {
            let said = lone_chance(value).map(|chance| (("p_own", chance), Rank::Marked));
            found.extend(said.map(|said| candidate(said, 0, place, label)));
        }
    }
    found
}

/// The text with whose label a line starts, and the rest of the line.
fn slot<'t>(line: &'t str, question: &Question<'_>) -> Option<(usize, &'t str)> {
    static SLOT: LazyLock<Regex> = pattern!(
        r"^\|? ?(?:Author of )?((?:[A-Za-z]+ )?\(?(?:[A-Z]|[0-9]+))(?:\)? ?(?:[:.)|=→]|->|[-–—] ?) ?|( (?:was|is|by|sounds|reads|looks) ))(.*)$"
    );
    let parts = SLOT.captures(line)?;
    let rest = parts.get(2).or(parts.get(3))?.start();
    Some((question.options.place(&parts[1])?, &line[rest..]))
}

/// A line, cut wherever it turns to another text.
fn by_text<'t>(line: &'t str, question: &Question<'_>) -> Vec<&'t str> {
    static PAUSE: LazyLock<Regex> = pattern!("[,;.:] (?:and |while )?");
    let (mut pieces, mut start) = (Vec::new(), 0);
    for pause in PAUSE
        .find_iter(line)
        .filter(|pause| slot(&line[pause.end()..], question).is_some())
    {
        pieces.push(&line[start..pause.start()]);
        start = pause.end();
    }
    pieces.push(&line[start..]);
    pieces
}

/// "A: Ash", "2. Ash", "| Text B | Ash |" or "Text B was written by Ash".
fn of_several_texts(
    statements: &[Statement],
    prose: &str,
    question: &Question<'_>,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    for statement in statements.iter().filter(|one| one.format == Format::Json) {
        let text = statement
            .path()
            .find_map(|label| question.options.place(label));
        found.extend(text.and_then(|text| in_statement(statement, text, question)));
    }
    let (mut current, mut heading) = (None, None);
    let lines = ranking::lines(prose);
    let pieces = lines.iter().flat_map(|(place, line)| {
        by_text(line, question)
            .into_iter()
            .map(move |piece| (place, piece))
    });
    for (place, line) in pieces {
        let turned = line
            .split_once(" wrote ")
            .and_then(|(name, text)| Some((question.options.place(text)?, name)));
        let slot = slot(line, question).or(turned);
        heading = question
            .options
            .place(line)
            .or(heading.filter(|_| slot.is_none()));
        current = slot
            .map(|(text, _)| text)
            .or(heading)
            .or(current.take_if(|_| line.contains(": ")));
        let Some(text) = current else { continue };
        let rest = slot.map_or(line, |(_, rest)| rest);
        let labelled = rest.split_once(": ").and_then(|(label, value)| {
            in_statement(
                &Statement::new(label, value, place, Format::Label),
                text,
                question,
            )
        });
        let value = slot
            .and_then(|_| {
                in_value(
                    rest.trim_start_matches(" is ")
                        .trim_start_matches(" by ")
                        .trim_start_matches("by "),
                    question,
                )
            })
            .map(|said| (said, Rank::Marked));
        let in_prose = slot
            .filter(|_| value.is_none())
            .map(|_| in_sentence(&format!("it {}", rest.trim_start()), question));
        let said = value.into_iter().chain(in_prose.into_iter().flatten());
        found.extend(
            said.map(|said| Candidate {
                turn: Turn::None,
                ..candidate(said, text, place, "")
            })
            .chain(labelled),
        );
    }
    found
}

/// One name for each text: a JSON list, or a line such as "In order: Ash, Birch, Cedar".
fn in_order(parts: &Parts, question: &Question<'_>) -> Vec<Candidate> {
    let lines = ranking::lines(&parts.prose);
    let in_lines = lines.iter().filter_map(|(place, line)| {
        let (_, names) = line
            .split_once(": ")
            .filter(|(lead, _)| lead.starts_with("In order") || lead.starts_with("In the order"))?;
        Some((place, names.split(", ").collect()))
    });
    let in_json = parts.json.iter().filter_map(|block| match &block.node {
        Node::List(names) => Some((
            &block.place,
            names
                .iter()
                .map(Node::text)
                .collect::<Option<Vec<&str>>>()?,
        )),
        _ => None,
    });
    let mut found = Vec::new();
    for (place, names) in in_lines
        .chain(in_json)
        .filter(|(_, names)| names.len() == question.entrants.len())
    {
        let said = names.iter().enumerate().filter_map(|(text, name)| {
            Some((text, in_value(name.trim_start_matches("and "), question)?))
        });
        found.extend(said.map(|(text, said)| candidate((said, Rank::Stated), text, place, "")));
    }
    found
}

pub fn candidates(
    statements: &[Statement],
    parts: &Parts,
    lines: &[Line],
    question: &Question<'_>,
) -> Vec<Candidate> {
    if question.entrants.len() > 1 {
        [
            in_order(parts, question),
            of_several_texts(statements, &parts.prose, question),
        ]
        .concat()
    } else {
        of_one_text(statements, lines, question)
    }
}
