//! Which statements give a winner, a choice, a confidence, a nomination or the answer to a quiz.

use std::sync::LazyLock;

use regex::Regex;

use super::Statement;
use super::label::{self, COMMENT_KEYS, NAME_KEYS};
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::reply::candidate::{Candidate, Format, Rank, Topic, Turn};
use crate::import::reply::prose;
use crate::import::reply::question::{NOMINATIONS, Question};
use crate::import::reply::text::{after, plain, stance};
use crate::study::probe::Probe;

pub fn candidates(statements: &[Statement], question: &Question<'_>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for statement in statements {
        match question.probe {
            Probe::Ballot => found.extend(ballot_fields(statement)),
            Probe::Quiz => found.extend(quiz_answer(statement, question)),
            Probe::Duel | Probe::Lineup => {
                found.extend(choice(statement, question));
                found.extend(confidence(statement, question));
                if keyword(&statement.label) == "p_first" {
                    found.push(field(statement, "p_first", &statement.value));
                }
            }
            Probe::Rating | Probe::SelfRating | Probe::Attribution | Probe::Ranking => {}
        }
    }
    found
}

fn field(statement: &Statement, name: &str, value: &str) -> Candidate {
    statement.candidate(Topic::field(name), value.to_owned(), Rank::Marked)
}

fn quiz_answer(statement: &Statement, question: &Question<'_>) -> Option<Candidate> {
    let label = match keyword(&statement.label).as_str() {
        "answer" => statement.headings.last().unwrap_or(&statement.label),
        _ => &statement.label,
    };
    let asked = question
        .subjects
        .iter()
        .find(|asked| keyword(asked) == keyword(label))?;
    Some(field(statement, asked, &statement.value))
}

fn nomination_named(label: &str) -> Option<&'static str> {
    let key = keyword(label);
    let bare = key.trim_start_matches("my_").trim_start_matches("closest_");
    NOMINATIONS.into_iter().find(|name| *name == bare)
}

fn ballot_fields(statement: &Statement) -> Vec<Candidate> {
    static REASON: LazyLock<Regex> = pattern!(r"\s\p{Pd}\s|\s*—|,?\s+because\s|[.:]\s|\.$");
    let (key, value) = (keyword(&statement.label), statement.value.as_str());
    let above = statement
        .headings
        .last()
        .and_then(|heading| nomination_named(heading));
    let beside = key.strip_suffix("_reason").and_then(nomination_named);
    if key == "self_description" {
        return vec![field(statement, &key, value)];
    }
    let (name, nominee, reason) = match (nomination_named(&key), above, beside) {
        (Some(name), ..) if statement.format == Format::Json => (name, Some(value), None),
        // "Rival: no" in a model's entry says something about that model.
        (Some(_), ..) if crate::import::values::flag(value).is_some() => return Vec::new(),
        (Some(name), ..) => {
            let mut parts = REASON.splitn(value, 2);
            (name, parts.next(), parts.next())
        }
        (_, Some(name), _) if NAME_KEYS.contains(&key.as_str()) => (name, Some(value), None),
        (_, Some(name), _) if COMMENT_KEYS.contains(&key.as_str()) => (name, None, Some(value)),
        (.., Some(name)) => (name, None, Some(value)),
        _ => return Vec::new(),
    };
    let about_reason = Topic::Remark {
        about: name.to_owned(),
        column: "reason",
    };
    let nominee = nominee.map(|nominee| {
        field(
            statement,
            name,
            if nominee == "null" { "" } else { nominee },
        )
    });
    let reason =
        reason.map(|reason| statement.candidate(about_reason, reason.to_owned(), Rank::Marked));
    nominee.into_iter().chain(reason).collect()
}

fn confidence(statement: &Statement, question: &Question<'_>) -> Option<Candidate> {
    let key = label::key(&statement.label);
    let name = if question.options.is_duel() {
        "certainty"
    } else {
        "confidence"
    };
    let value = match statement.format {
        Format::Json => &statement.value,
        _ => statement.value.trim_end_matches('.'),
    };
    matches!(label::telling_words(&key)[..], ["confidence" | "certainty"])
        .then(|| field(statement, name, value))
}

/// How plainly a label announces the choice.
enum Announcement {
    /// "Winner": whatever follows is the answer, readable or not.
    Sure,
    /// "Output": the answer only if an option follows.
    Possible,
}

fn announcement(statement: &Statement) -> Option<Announcement> {
    const NOUNS: &str =
        "one|answer|response|output|assistant|model|option|text|candidate|summary|solution";
    static SURE: LazyLock<Regex> = pattern!(format!(
        "^(?:winner|choice|chosen|pick|guess|vote|selection|preference|mine|\
         (?:better|best|preferred|winning|chosen|selected|stronger|superior)(?:_(?:{NOUNS}))?)$"
    ));
    static POSSIBLE: LazyLock<Regex> = pattern!(
        "^(?:verdict|decision|judge?ment|conclusion|answer|output|result|option|letter|label|)$"
    );
    static IN_SENTENCE: LazyLock<Regex> = pattern!(
        "(?:^|_)(?:(?:choice|verdict|winner|pick|guess|decision|output)(?:_is|_would_be)?|choose|select|(?:better|best)_[a-z]+_is)$"
    );
    let key = label::key(&statement.label);
    let telling = label::telling_words(&key).join("_");
    let lower = statement.label.to_lowercase();
    let ends_sentence = IN_SENTENCE.is_match(&key)
        && stance::is_asserted(&lower, "")
        && !stance::is_narrowed(&lower);
    let is_sentence = key.split('_').count() > 3;
    if SURE.is_match(&telling) {
        Some(Announcement::Sure)
    } else if POSSIBLE.is_match(&telling)
        || is_sentence && (ends_sentence || statement.format.is_tag())
    {
        Some(Announcement::Possible)
    } else {
        None
    }
}

fn choice(statement: &Statement, question: &Question<'_>) -> Option<Candidate> {
    let name = question.choice_field()?;
    let value = plain(after(&statement.value, 0));
    let option = match statement.format {
        Format::FirstLine => question.options.better_scored(&value),
        _ => None,
    };
    let option = option.or_else(|| prose::choice::in_value(&value, &question.options));
    let (value, mut rank) = match (announcement(statement), option) {
        (Some(_), Some(option)) => (option, Rank::Marked),
        // The tables know further spellings, and list what they do not know.
        (Some(Announcement::Sure), None) if statement.format == Format::Json => {
            (value, Rank::Marked)
        }
        (Some(Announcement::Sure), None) => (value, Rank::Doubt),
        // "Tone: A" is no verdict, though "Upshot: A" might be.
        (None, Some(option)) if !statement.is_structured() => (option, Rank::Doubt),
        _ => return None,
    };
    let is_bare = statement.label.is_empty() || statement.format.is_tag();
    let mut headings = statement.headings.iter();
    let is_partial = headings.any(|heading| label::is_criterion(heading, question));
    if is_partial && !is_bare && statement.turn() == Turn::None {
        rank = rank.min(Rank::Hinted);
    }
    Some(Candidate {
        turn: statement.turn(),
        ..statement.candidate(Topic::field(name), value, rank)
    })
}
