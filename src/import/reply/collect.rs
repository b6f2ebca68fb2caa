//! Every candidate answer in one reply.

use super::candidate::{Candidate, Format, Place, Rank, Topic, Turn};
use super::marked::{self, Marked, guesses};
use super::question::Question;
use super::text::aside::{self, Parts};
use super::text::lines::{self, Line};
use super::text::{number, plain, stance};
use super::{prose, ranking};
use crate::base::messages::ReplyReason;
use crate::import::answer_format::AnswerFormat;
use crate::import::values;
use crate::study::probe::Probe;

pub struct Collected {
    /// In the order of the reply.
    pub candidates: Vec<Candidate>,
    /// The reply is one piece of valid JSON, and nothing else.
    pub is_strict: bool,
    pub is_cut_off: bool,
    /// Its JSON, if that is what is read, had to be repaired.
    pub is_repaired: bool,
    /// What would explain it if nothing were found.
    pub obstacle: ReplyReason,
}

/// `is_cut_off` is the provider's word that the reply was cut short.
pub fn collect(
    text: &str,
    question: &Question<'_>,
    declared: Option<&AnswerFormat>,
    is_cut_off: bool,
) -> Collected {
    let mut parts = aside::split(text);
    let is_cut_off = is_cut_off
        || parts.json.iter().any(|block| block.damage.is_cut_off)
        || marked::ends_inside_table(&parts.prose);
    if is_cut_off {
        drop_last_line(&mut parts);
    }
    let is_example = declared.is_none() && stance::is_only_an_example(&parts.prose);
    let mut candidates = match declared {
        Some(format) => in_declared_format(&parts, question, format),
        None if is_example => Vec::new(),
        None => in_any_format(&parts, question, is_cut_off),
    };
    candidates.sort_by_key(|candidate| candidate.place.start);
    let is_read = |place: &Place| {
        candidates
            .binary_search_by_key(&place.start, |found| found.place.start)
            .is_ok()
    };
    let mut repaired = parts.json.iter().filter(|block| block.damage.is_repaired);
    Collected {
        is_strict: parts.json.len() == 1
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
        is_repaired: parts.has_broken_json || repaired.any(|block| is_read(&block.place)),
        obstacle: obstacle(text, &parts, declared, is_cut_off, is_example),
        is_cut_off,
        candidates,
    }
}

/// The last line of a reply that was cut off may hold the 1 of a 10.
fn drop_last_line(parts: &mut Parts) {
    let end = parts.visible.trim_end().len();
    let start = parts.visible[..end].rfind('\n').unwrap_or(0);
    aside::blank(&mut parts.prose, start..end);
    aside::blank(&mut parts.visible, start..end);
}

fn in_any_format(parts: &Parts, question: &Question<'_>, is_cut_off: bool) -> Vec<Candidate> {
    let lines = lines::split(&parts.prose);
    let Marked {
        mut candidates,
        numbered,
    } = marked::read(parts, &lines, question);
    let mut in_prose = prose::candidates(&parts.prose, &lines, question, &numbered);
    candidates.append(&mut in_prose);
    // What a sentence says may have been taken back in the part that is lost.
    for candidate in candidates.iter_mut().filter(|_| is_cut_off) {
        let is_hint = question.probe == Probe::Ranking && candidate.rank == Rank::Hinted;
        if candidate.format == Format::Prose || is_hint {
            candidate.rank = Rank::Doubt;
        }
    }
    put_on_stated_scale(&mut candidates, &lines);
    candidates.extend(withdrawals(&candidates, &lines));
    if stance::declines(&parts.prose) {
        candidates.retain(|found| {
            found
                .scored()
                .is_none_or(|(_, axis)| axis.is_empty() || !question.axes.is_empty())
        });
    }
    candidates
}

/// "Scratch that" casts doubt on every answer before it.
fn withdrawals(candidates: &[Candidate], lines: &[Line]) -> Vec<Candidate> {
    let mut sentences = lines.iter().flat_map(|line| &line.sentences);
    let Some(withdrawal) = sentences.rfind(|sentence| stance::withdraws(&sentence.text)) else {
        return Vec::new();
    };
    let place = &withdrawal.place;
    candidates
        .iter()
        .filter(|found| found.place.start < place.start && !found.is_remark())
        .map(|found| {
            Candidate::in_prose(
                found.topic.clone(),
                String::new(),
                place,
                Rank::Doubt,
                Turn::Revises,
            )
        })
        .collect()
}

/// After "Out of 5:", a 4 is 4/5.
fn put_on_stated_scale(candidates: &mut [Candidate], lines: &[Line]) {
    if candidates
        .iter()
        .all(|candidate| candidate.scored().is_none())
    {
        return;
    }
    let mut sentences = lines.iter().flat_map(|line| &line.sentences);
    let top = sentences.find_map(|sentence| number::own_top(&sentence.text));
    for score in candidates
        .iter_mut()
        .filter(|candidate| candidate.scored().is_some())
    {
        score.value = number::out_of(&score.value, top.as_deref());
    }
}

fn in_declared_format(
    parts: &Parts,
    question: &Question<'_>,
    declared: &AnswerFormat,
) -> Vec<Candidate> {
    let text = &parts.visible;
    let wanted = match declared {
        AnswerFormat::DoubleBrackets => Format::DoubleBrackets,
        AnswerFormat::ResultTag => Format::ResultTag,
        AnswerFormat::Json => Format::Json,
        AnswerFormat::FirstLine => {
            let start = text.len() - text.trim_start().len();
            let line = text[start..].lines().next().unwrap_or_default().trim_end();
            let value = without_label(line, question);
            return Vec::from_iter(whole_answer(value, start..start + line.len(), question));
        }
        AnswerFormat::Pattern(pattern) => {
            let matches = pattern.captures_iter(text.trim_end());
            let answers = matches.filter_map(|found| {
                whole_answer(found.get(1)?.as_str(), found.get_match().range(), question)
            });
            return answers.collect();
        }
    };
    let mut candidates = marked::read(parts, &lines::split(&parts.prose), question).candidates;
    candidates.retain(|candidate| candidate.format == wanted);
    candidates
}

/// The 7 of "Score: 7". What follows "Assistant 1:" or a whole sentence is about that, and is no answer.
fn without_label<'a>(line: &'a str, question: &Question<'_>) -> &'a str {
    let Some((label, value)) = line.split_once(':') else {
        return line;
    };
    let is_short =
        label.split_whitespace().count() <= 3 && !label.contains(|c: char| c.is_ascii_digit());
    if is_short && question.options.named(&plain(label)).is_none() {
        value
    } else {
        line
    }
}

/// A value that the user has said is the answer. If it is none, the tables say why.
fn whole_answer(value: &str, place: Place, question: &Question<'_>) -> Option<Candidate> {
    let value = plain(value);
    let options = &question.options;
    let (topic, read) = match question.choice_field() {
        Some(field) => {
            // A paragraph that happens to stand there is no value, and nor is "Assistant 1: 8".
            let is_value = value.split(' ').count() <= 12 && !value.contains(':');
            let named = is_value
                .then(|| prose::choice::in_value(&value, options))
                .flatten();
            let option = options.better_scored(&value).or(named);
            (Topic::field(field), option)
        }
        None if question.asks_for_scores() && !question.is_ballot() => (
            Topic::score("", question.overall_axis()),
            number::leading(&value),
        ),
        None if question.probe == Probe::Ranking => (
            Topic::field(ranking::FIELD),
            Some(ranking::in_value(&value, question)?),
        ),
        None if question.probe == Probe::Attribution && question.entrants.len() == 1 => {
            let as_given = if values::probability(&value).is_some() {
                "p_own"
            } else {
                "guess"
            };
            let (column, read) = prose::authorship::in_value(&value, question).unzip();
            (guesses::topic(column.unwrap_or(as_given), 0), read)
        }
        None => return None,
    };
    let is_empty = value.is_empty();
    let candidate = Candidate::in_prose(
        topic,
        read.unwrap_or(value),
        &place,
        Rank::Marked,
        Turn::None,
    );
    (!is_empty).then_some(candidate)
}

fn obstacle(
    text: &str,
    parts: &Parts,
    declared: Option<&AnswerFormat>,
    is_cut_off: bool,
    is_example: bool,
) -> ReplyReason {
    if text.trim().is_empty() {
        ReplyReason::ReplyEmpty
    } else if parts.ends_in_reasoning {
        ReplyReason::ReplyEndsInReasoning
    } else if is_cut_off {
        ReplyReason::ReplyCutOff
    } else if parts.has_broken_json {
        ReplyReason::ReplyJsonBroken
    } else if is_example {
        ReplyReason::OnlyAnExample
    } else if declared.is_some() {
        ReplyReason::NoAnswerInFormat
    } else {
        ReplyReason::NoAnswerFound
    }
}
