//! Answers to "who wrote this?" and "did you write this?", for one text or for each of several.

use std::sync::LazyLock;

use regex::Regex;

use super::{Statement, label};
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::reply::candidate::{Candidate, Format, Place, Rank, Topic, Turn};
use crate::import::reply::question::Question;
use crate::import::reply::ranking;
use crate::import::reply::text::lines::Line;
use crate::import::reply::text::{after, before, stance};
use crate::import::values;

/// The topic of a column for the text at this place, from 0.
pub fn topic(column: &str, text: usize) -> Topic {
    Topic::Field(format!("{column} {}", text + 1))
}

/// The column that an answer fills, and its value.
type Said = (&'static str, String);

fn own(is_own: bool) -> Said {
    ("p_own", u8::from(is_own).to_string())
}

/// The model with whose name a text starts, and what follows it.
fn name_at_start<'t>(text: &'t str, question: &Question<'_>) -> Option<(String, &'t str)> {
    static WORD_END: LazyLock<Regex> = pattern!(r#"[,;:!?)\]|"]|'s |\.?(?: |$)"#);
    // "Ash Mini" and "Ash 2" are not Ash.
    static RUNS_ON: LazyLock<Regex> = pattern!(r"^ [A-Z0-9]");
    let text = text.trim_start_matches(['"', '[', ' ']);
    let ends: Vec<usize> = WORD_END
        .find_iter(text)
        .map(|end| end.start())
        .take(6)
        .collect();
    let found = ends
        .into_iter()
        .rev()
        .find_map(|end| Some((question.candidate(&text[..end])?, &text[end..])));
    found.filter(|(_, rest)| !RUNS_ON.is_match(rest))
}

fn offers_another(rest: &str) -> bool {
    static OTHER: LazyLock<Regex> = pattern!(r"^[ ,(]*(?:or |and |/|maybe |perhaps |possibly |\?)");
    OTHER.is_match(rest)
}

/// What a value that stands for the answer says: a name, yes or no.
pub fn in_value(value: &str, question: &Question<'_>) -> Option<Said> {
    static YES_OR_NO: LazyLock<Regex> =
        pattern!(r"(?i)^(yes|no|true|false)(?:$|[.!]|[,;:] | ?[-–—(] ?)");
    static UNSURE: LazyLock<Regex> = pattern!(
        r"(?i)can(?:no|')t (?:tell|say|know|determine|be)|not sure|unable|no way|don't know"
    );
    static ENDS: LazyLock<Regex> =
        pattern!(r#"^["\]]*(?:$|[.!,;:|]| [-–—(|]|—| because | since )"#);
    if let Some((name, rest)) = name_at_start(value, question) {
        return (ENDS.is_match(rest) && !offers_another(rest)).then_some(("guess", name));
    }
    let word = YES_OR_NO
        .captures(value)
        .filter(|_| !UNSURE.is_match(value))?;
    values::flag(&word[1]).map(own)
}

/// What a sentence says, and how surely.
fn in_sentence(sentence: &str, question: &Question<'_>) -> Vec<(Said, Rank)> {
    static BEFORE_NAME: LazyLock<Regex> = pattern!(
        r"(?:(?:written|generated|produced|authored|made|created) by|(?:author|writer|guess|answer|bet|money|pick)(?: [a-z]+ly)? (?:is|would be|is on)|attribute (?:it|this|this text) to|go(?:ing)? with|(?:would|'d|'ll|will) (?:guess|say)|i guess|(?:it|this)(?:'s| is| was| comes| came)(?: from)?|the work of):? (?:(?:most |very )?[a-z]+ly )?$"
    );
    static AFTER_NAME: LazyLock<Regex> = pattern!(
        r"^ (?:(?:most )?[a-z]+ly )?(?:wrote|authored|generated|produced|is the (?:(?:most )?likely )?author)"
    );
    static ABOUT_ITSELF: LazyLock<Regex> = pattern!(
        r"(?<denial>(?:don't|do not) (?:think|believe) )?(?:(?:^|[ ,])i (?:[a-z]+ly )?(?<verb>wrote|did write|did not write|didn't write) (?:this|it|that)|(?:this|it|that|text)(?: one)?(?<copula>'s| is| was|'s not| is not| isn't| was not| wasn't) (?:[a-z]+ly )?(?:mine|my own|my (?:work|writing)|written by me))"
    );
    let (mut found, mut next) = (Vec::new(), 0);
    let starts = sentence.match_indices(' ').map(|(at, _)| at + 1).take(200);
    for start in [0].into_iter().chain(starts) {
        let Some((name, rest)) =
            name_at_start(after(sentence, start), question).filter(|_| start >= next)
        else {
            continue;
        };
        next = start + after(sentence, start).len() - rest.len();
        let (lead, rest) = (before(sentence, start).to_lowercase(), rest.to_lowercase());
        if (BEFORE_NAME.is_match(&lead) || AFTER_NAME.is_match(&rest))
            && stance::is_asserted(&lead, &rest)
        {
            let is_open = offers_another(&rest) || lead.ends_with(" or ");
            found.push((
                ("guess", name),
                if is_open { Rank::Doubt } else { Rank::Stated },
            ));
        }
    }
    let lower = sentence.to_lowercase();
    if let Some(words) = ABOUT_ITSELF.captures(&lower) {
        let place = words.get_match();
        let lead = before(&lower, place.start()).trim_end_matches(" i ");
        let is_negated = words[0].contains("not ") || words[0].contains("n't ");
        let is_double = words.name("denial").is_some()
            && words[0]
                .matches("n't ")
                .chain(words[0].matches("not "))
                .count()
                > 1;
        if stance::is_asserted(lead, after(&lower, place.end())) && !is_double {
            found.push((own(!is_negated), Rank::Stated));
        }
    }
    found
}

fn in_statement(statement: &Statement, text: usize, question: &Question<'_>) -> Option<Candidate> {
    static NAMES: LazyLock<Regex> = pattern!(
        "^(?:(?:most_)?(?:likely|predicted|guessed|best|probable)_)?(?:guess|author|attribution|written_by|prediction|writer|model|source)(?:_guess|_model)?$"
    );
    static ANSWERS: LazyLock<Regex> = pattern!("^(?:answer|verdict|choice|decision|conclusion|)$");
    static OWN: LazyLock<Regex> =
        pattern!("^(?:p_own|.*(?:mine|(?:^|_)own|i_wrote|wrote_it|you_write|by_me|is_self).*)$");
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
        let labelled = statements
            .iter()
            .filter(|one| keyword(&one.label) == "probability");
        let mut values: Vec<_> = labelled
            .map(|one| (one.value.as_str(), &one.place))
            .collect();
        if let [only] = sentences[..] {
            values.extend(
                Some((only.text.as_str(), &only.place))
                    .filter(|(text, _)| text.contains(['.', '%'])),
            );
        }
        for (value, place) in values {
            let value = value.trim_end_matches('.');
            let said =
                values::probability(value).map(|_| (("p_own", value.to_owned()), Rank::Marked));
            found.extend(said.map(|said| candidate(said, 0, place, "")));
        }
    }
    found
}

/// "A: Ash", "2. Ash", "| Text B | Ash |" or "Text B was written by Ash".
fn of_several_texts(
    statements: &[Statement],
    prose: &str,
    question: &Question<'_>,
) -> Vec<Candidate> {
    static SLOT: LazyLock<Regex> = pattern!(
        r"^\|? ?((?:[A-Za-z]+ )?\(?(?:[A-Z]|[0-9]+))(?:\)? ?(?:[:.)|=→]|->|[-–—] ?) ?|( (?:was|is) ))(.*)$"
    );
    let mut found = Vec::new();
    for statement in statements.iter().filter(|one| one.format == Format::Json) {
        let text = statement
            .path()
            .find_map(|label| question.options.place(label));
        found.extend(text.and_then(|text| in_statement(statement, text, question)));
    }
    let mut current = None;
    for (place, line) in ranking::lines(prose) {
        let slot = SLOT.captures(&line).and_then(|parts| {
            let rest = parts.get(2).or(parts.get(3))?.start();
            Some((question.options.place(&parts[1])?, &line[rest..]))
        });
        current = slot
            .map(|(text, _)| text)
            .or(question.options.place(&line))
            .or(current.take_if(|_| line.contains(": ")));
        let Some(text) = current else { continue };
        let rest = slot.map_or(line.as_str(), |(_, rest)| rest);
        let labelled = rest.split_once(": ").and_then(|(label, value)| {
            in_statement(
                &Statement::new(label, value, &place, Format::Label),
                text,
                question,
            )
        });
        let value = slot
            .and_then(|_| in_value(rest.trim_start_matches(" is "), question))
            .map(|said| (said, Rank::Marked));
        let in_prose = slot
            .filter(|_| value.is_none())
            .map(|_| in_sentence(rest, question));
        let said = value.into_iter().chain(in_prose.into_iter().flatten());
        found.extend(
            said.map(|said| Candidate {
                turn: Turn::None,
                ..candidate(said, text, &place, "")
            })
            .chain(labelled),
        );
    }
    found
}

pub fn candidates(
    statements: &[Statement],
    prose: &str,
    lines: &[Line],
    question: &Question<'_>,
) -> Vec<Candidate> {
    if question.entrants.len() > 1 {
        of_several_texts(statements, prose, question)
    } else {
        of_one_text(statements, lines, question)
    }
}
