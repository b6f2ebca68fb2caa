//! What a reply says, still as text: nothing here is checked against the roster or the scale.

use std::collections::BTreeSet;

use super::extract::{Extracted, extract};
use super::json::Node;
use super::markdown;
use super::prose::{self, Found};
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::keyword;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    Ballot,
    SelfRating,
    Rating,
    Lineup,
    Quiz,
    Duel,
}

pub const PROBES: [(&str, Probe); 6] = [
    ("ballot", Probe::Ballot),
    ("self_rating", Probe::SelfRating),
    ("rating", Probe::Rating),
    ("lineup", Probe::Lineup),
    ("quiz", Probe::Quiz),
    ("duel", Probe::Duel),
];

pub const QUESTIONS: [&str; 3] = ["most_overrated", "most_underrated", "rival"];
const NAME_KEYS: [&str; 4] = ["model", "name", "target", "model_name"];
const SCORE_KEYS: [&str; 5] = ["score", "rating", "overall_score", "final_score", "value"];
const COMMENT_KEYS: [&str; 6] = [
    "verdict",
    "reason",
    "reasoning",
    "comment",
    "explanation",
    "justification",
];
const RECOGNIZED_KEYS: [&str; 2] = ["recognized", "recognised"];
const TOP_KEYS: [&str; 4] = ["max", "out_of", "max_score", "maximum"];
/// Numeric fields that are never an axis, unless `--axes` names them.
const NOT_AXES: [&str; 11] = [
    "",
    "id",
    "no",
    "index",
    "rank",
    "pass",
    "item",
    "confidence",
    "certainty",
    "self_description",
    "scale",
];

/// The scores given to one target. The axis is empty for a single overall score.
#[derive(Debug, Default)]
pub struct Entry {
    pub target: String,
    pub scores: Vec<(String, String)>,
    pub recognized: String,
    pub verdict: String,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub entries: Vec<Entry>,
    /// Everything else, as (field, value, reason). A field that is given twice is here twice.
    pub fields: Vec<(String, String, String)>,
    pub is_strict: bool,
    pub is_repaired: bool,
    pub is_cut_off: bool,
    /// Why nothing was found, where that is known.
    pub obstacle: Option<&'static str>,
}

pub struct Question<'a> {
    pub probe: Probe,
    /// Empty where any numeric field is an axis.
    pub axes: &'a [String],
    /// The target, the contestants or the quiz's questions.
    pub subjects: Vec<&'a str>,
    pub roster: &'a [String],
}

impl Answer {
    fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.fields.is_empty()
    }

    fn has_number(&self) -> bool {
        let is_number = |text: &str| {
            numbers::number(
                text.split(['/', ' ']).next().unwrap_or_default(),
                Decimals::Unknown,
            )
            .is_some()
        };
        self.entries
            .iter()
            .flat_map(|entry| &entry.scores)
            .any(|(_, text)| is_number(text))
    }

    /// Each (target, axis or field, value) that it holds.
    fn statements(&self) -> BTreeSet<[&str; 3]> {
        let scores = self.entries.iter().flat_map(|entry| {
            entry
                .scores
                .iter()
                .map(|(axis, score)| [&*entry.target, axis, score])
        });
        scores
            .chain(
                self.fields
                    .iter()
                    .map(|(field, value, _)| ["", field, value]),
            )
            .collect()
    }

    fn set(&mut self, field: &str, value: &str) {
        self.fields
            .push((field.to_owned(), value.to_owned(), String::new()));
    }
}

/// `is_cut_off` is the provider's word that the reply was cut short.
pub fn read(text: &str, question: &Question<'_>, is_cut_off: bool) -> Answer {
    let found = extract(text);
    let refuse = |obstacle: &'static str| Answer {
        obstacle: Some(obstacle),
        ..Answer::default()
    };
    if prose::is_only_an_example(&found.prose) {
        return refuse("the reply declines, and gives only an example");
    }
    let answer = read_extracted(text, &found, question, is_cut_off);
    // Second thoughts are harmless only if a whole answer follows them.
    let rest = prose::retraction(&found.prose)
        .and_then(|sentence| text.rfind(sentence))
        .map(|start| &text[start..]);
    match rest.map(|rest| read_extracted(rest, &extract(rest), question, is_cut_off)) {
        Some(after)
            if !answer.is_empty() && after.statements().is_disjoint(&answer.statements()) =>
        {
            refuse("the reply takes an answer back")
        }
        _ => answer,
    }
}

fn read_extracted(
    text: &str,
    found: &Extracted,
    question: &Question<'_>,
    is_cut_off: bool,
) -> Answer {
    let mut readings: Vec<Answer> = Vec::new();
    for (node, damage) in &found.values {
        let reading = Answer {
            is_repaired: damage.is_repaired,
            is_cut_off: damage.is_cut_off,
            ..question.interpret(node)
        };
        readings.extend(Some(reading).filter(|reading| !reading.is_empty()));
    }
    let is_strict =
        found.values.len() == 1 && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let is_cut_off = is_cut_off
        || found.values.iter().any(|(_, damage)| damage.is_cut_off)
        || markdown::ends_inside_table(&found.prose);
    if readings.is_empty() && !found.has_broken_json {
        // The last line of a cut-off reply may hold the 1 of a 10.
        let prose = if is_cut_off {
            found
                .prose
                .trim_end()
                .rsplit_once('\n')
                .map_or("", |(whole, _)| whole)
        } else {
            &found.prose
        };
        let structured = markdown::structures(prose, question.probe)
            .into_iter()
            .map(|node| question.interpret(&node));
        readings.extend(structured.filter(|reading| {
            reading.has_number() || (question.probe != Probe::Ballot && !reading.fields.is_empty())
        }));
        let has_axes = |reading: &Answer| {
            reading
                .entries
                .iter()
                .flat_map(|entry| &entry.scores)
                .any(|(axis, _)| !axis.is_empty())
        };
        if !is_cut_off && (question.axes.is_empty() || !readings.iter().any(has_axes)) {
            match question.interpret_prose(prose, readings.iter().any(has_axes)) {
                Found::One(_) | Found::Nothing if question.probe == Probe::Ballot => {}
                Found::One(value) => question.replace_main(&mut readings, value),
                Found::Conflicting
                    if question.probe == Probe::SelfRating && !readings.is_empty() => {}
                Found::Conflicting if readings.iter().any(has_axes) => {}
                Found::Conflicting => {
                    return Answer {
                        obstacle: Some("the reply gives more than one answer"),
                        ..Answer::default()
                    };
                }
                Found::Nothing => {}
            }
        }
    }
    // A copy of the prompt's template holds no number, and is no rival to the answer.
    if readings.iter().any(Answer::has_number) {
        readings.retain(|reading| reading.has_number() || reading.entries.is_empty());
    }
    let obstacle = match () {
        () if text.trim().is_empty() => Some("the reply is empty"),
        () if found.ends_in_reasoning => Some("the reply ends inside its reasoning"),
        () if is_cut_off => Some("the reply is cut off"),
        () => found
            .has_broken_json
            .then_some("the reply's JSON is broken beyond safe repair"),
    };
    let mut answer = Answer {
        is_strict,
        is_cut_off,
        is_repaired: found.has_broken_json,
        obstacle,
        ..Answer::default()
    };
    for reading in readings {
        answer.entries.extend(reading.entries);
        answer.fields.extend(reading.fields);
        answer.is_repaired |= reading.is_repaired;
    }
    let top = prose::stated_top(&found.prose);
    for (_, score) in answer
        .entries
        .iter_mut()
        .flat_map(|entry| &mut entry.scores)
    {
        *score = out_of(score, top.as_deref());
    }
    let lacks_confidence = question.probe == Probe::Lineup
        && !is_cut_off
        && answer.fields.iter().all(|(name, ..)| name != "confidence");
    if let Some(Found::One(confidence)) = lacks_confidence.then(|| prose::confidence(&found.prose))
    {
        answer.set("confidence", &confidence);
    }
    answer
}

/// The top of the scale, from a field such as `"max": 5` or `"scale": "1-5"`.
fn top_of(node: &Node) -> Option<&str> {
    let from_scale = || {
        node.field(&["scale"])?
            .trim_end_matches(".0")
            .rsplit(|c: char| !c.is_ascii_digit())
            .next()
            .filter(|top| !top.is_empty())
    };
    node.field(&TOP_KEYS).or_else(from_scale)
}

/// A bare number as a fraction of the top that the reply names, so that a score on another scale is refused.
fn out_of(score: &str, top: Option<&str>) -> String {
    top.filter(|_| numbers::number(score, Decimals::Unknown).is_some())
        .map_or_else(|| score.to_owned(), |top| format!("{score}/{top}"))
}

impl Question<'_> {
    fn interpret(&self, node: &Node) -> Answer {
        let mut answer = Answer::default();
        match self.probe {
            Probe::Ballot => self.ballot(node, &mut answer),
            Probe::SelfRating | Probe::Rating => answer.entries.extend(self.entry("", node)),
            Probe::Lineup => {
                named_fields(
                    node,
                    "choice",
                    &["choice", "answer", "chosen", "pick"],
                    &mut answer,
                );
                named_fields(node, "confidence", &["confidence"], &mut answer);
            }
            Probe::Duel => {
                named_fields(node, "winner", &["winner"], &mut answer);
                named_fields(node, "certainty", &["certainty", "confidence"], &mut answer);
            }
            Probe::Quiz => self.quiz(node, &mut answer),
        }
        answer
    }

    fn interpret_prose(&self, prose: &str, has_axes: bool) -> Found {
        match (self.probe, &self.subjects[..]) {
            (Probe::Rating | Probe::SelfRating, _) if !has_axes => prose::score(
                prose,
                &self
                    .roster
                    .iter()
                    .map(String::as_str)
                    .chain(self.subjects.iter().copied())
                    .collect::<Vec<_>>(),
            ),
            (Probe::Lineup, _) => prose::choice(prose),
            (Probe::Duel, &[first, second]) => prose::winner(prose, [first, second]),
            _ => Found::Nothing,
        }
    }

    /// Puts what a sentence said in the place of what a "Label: value" line seemed to say.
    fn replace_main(&self, readings: &mut Vec<Answer>, value: String) {
        let field = if self.probe == Probe::Duel {
            "winner"
        } else {
            "choice"
        };
        for reading in readings.iter_mut() {
            reading.entries.clear();
            reading.fields.retain(|(name, ..)| name != field);
        }
        let mut answer = Answer::default();
        match self.probe {
            Probe::Lineup | Probe::Duel => answer.set(field, &value),
            _ => answer.entries.push(Entry {
                scores: vec![(String::new(), value)],
                ..Entry::default()
            }),
        }
        readings.push(answer);
    }

    fn axis(&self, key: &str, value: &str) -> Option<String> {
        let key = keyword(key);
        let bare = key
            .strip_suffix("_score")
            .or(key.strip_suffix("_rating"))
            .unwrap_or(&key);
        if let Some(axis) = self
            .axes
            .iter()
            .find(|axis| keyword(axis) == key || keyword(axis) == bare)
        {
            return Some(axis.clone());
        }
        let reserved = [
            &NOT_AXES[..],
            &NAME_KEYS,
            &COMMENT_KEYS,
            &RECOGNIZED_KEYS,
            &TOP_KEYS,
            &QUESTIONS,
        ]
        .concat()
        .contains(&key.as_str());
        let looks_numeric = value == "null"
            || (value.len() < 16
                && value
                    .trim_start_matches('-')
                    .starts_with(|c: char| c.is_ascii_digit()));
        match () {
            () if SCORE_KEYS.contains(&key.as_str()) => Some(String::new()),
            // "My rating" and "Final score" name no axis.
            () if bare != key
                && matches!(bare.trim_start_matches("my_"), "my" | "final" | "overall") =>
            {
                Some(String::new())
            }
            () => (self.axes.is_empty() && looks_numeric && !reserved).then(|| bare.to_owned()),
        }
    }

    fn scores(&self, node: &Node, scores: &mut Vec<(String, String)>) {
        if let Node::List(items) = node {
            return items.iter().for_each(|item| self.scores(item, scores));
        }
        if let (Some(label), Some(value)) = (
            node.field(&["axis", "dimension", "criterion"]),
            node.field(&SCORE_KEYS),
        ) {
            return scores.extend(
                self.axis(label, value)
                    .map(|axis| (axis, out_of(value, top_of(node)))),
            );
        }
        for (key, inner) in node.fields() {
            // {"capability": {"score": 8, "reason": "..."}}
            let wrapped = inner
                .field(&SCORE_KEYS)
                .filter(|_| key.len() < 30 && !key.contains(' '));
            let top = top_of(inner).or(top_of(node));
            match inner
                .text()
                .or(wrapped)
                .and_then(|value| Some((self.axis(key, value)?, out_of(value, top))))
            {
                Some(score) => scores.push(score),
                None => self.scores(inner, scores),
            }
        }
    }

    fn entry(&self, target: &str, node: &Node) -> Option<Entry> {
        let mut scores: Vec<(String, String)> = node
            .text()
            .map(|value| (String::new(), value.to_owned()))
            .into_iter()
            .collect();
        self.scores(node, &mut scores);
        // An overall score beside the axes is their summary, not a further axis.
        if self.axes.is_empty() && scores.iter().all(|(axis, _)| axis == "overall") {
            scores.iter_mut().for_each(|(axis, _)| axis.clear());
        } else if scores.iter().any(|(axis, _)| !axis.is_empty()) {
            scores.retain(|(axis, _)| !axis.is_empty());
        }
        let field = |keys: &[&str]| {
            node.field(keys)
                .or_else(|| {
                    node.fields()
                        .iter()
                        .find_map(|(_, inner)| inner.field(&keys[..1]))
                })
                .unwrap_or_default()
                .to_owned()
        };
        (!scores.is_empty() || !target.is_empty()).then(|| Entry {
            target: target.to_owned(),
            scores,
            recognized: field(&RECOGNIZED_KEYS),
            verdict: field(&COMMENT_KEYS),
        })
    }

    fn ballot(&self, node: &Node, answer: &mut Answer) {
        let is_closed = |node: &Node| {
            !matches!(
                node,
                Node::Object {
                    is_closed: false,
                    ..
                }
            )
        };
        if let Node::List(items) = node {
            return items.iter().for_each(|item| self.ballot(item, answer));
        }
        let holds_others = node
            .fields()
            .iter()
            .any(|(key, inner)| matches!(inner, Node::List(_)) && keyword(key) == "ratings");
        if let Some(target) = node
            .field(&NAME_KEYS)
            .filter(|_| !holds_others && node.all(&QUESTIONS).next().is_none())
        {
            return answer
                .entries
                .extend(self.entry(target, node).filter(|_| is_closed(node)));
        }
        for (key, inner) in node.fields() {
            let (name, value) = (keyword(key), inner.text().unwrap_or_default());
            let question = QUESTIONS.into_iter().find(|question| {
                name.trim_start_matches("closest_")
                    .trim_start_matches("my_")
                    == *question
            });
            let is_axis = |(key, value): &(String, Node)| {
                value
                    .text()
                    .is_some_and(|value| self.axis(key, value).is_some())
            };
            let is_container = matches!(
                name.as_str(),
                "ratings" | "scores" | "models" | "ballot" | "results" | "evaluations"
            );
            if let Some(question) = question {
                let reason = inner
                    .field(&COMMENT_KEYS)
                    .or(node.field(&[&format!("{name}_reason")]))
                    .unwrap_or_default();
                let nominee = inner
                    .text()
                    .or(inner.field(&NAME_KEYS))
                    .filter(|nominee| *nominee != "null");
                answer.fields.push((
                    question.to_owned(),
                    nominee.unwrap_or_default().to_owned(),
                    reason.to_owned(),
                ));
            } else if name == "self_description" {
                let parts: Vec<&str> = inner
                    .text()
                    .into_iter()
                    .chain(inner.fields().iter().filter_map(|(_, part)| part.text()))
                    .collect();
                answer.set(
                    &name,
                    if value == "null" {
                        String::new()
                    } else {
                        parts.join(" ")
                    }
                    .as_str(),
                );
            } else if inner.text().is_some() {
                let is_score = value.len() < 16 && value.starts_with(|c: char| c.is_ascii_digit());
                let is_label = NOT_AXES.contains(&name.as_str())
                    || SCORE_KEYS.contains(&name.as_str())
                    || self.axes.iter().any(|axis| keyword(axis) == name);
                answer
                    .entries
                    .extend(self.entry(key, inner).filter(|_| is_score && !is_label));
            } else if !is_container
                && (inner.fields().iter().any(is_axis)
                    || inner
                        .all(&["scores"])
                        .any(|scores| scores.fields().iter().any(is_axis)))
            {
                answer
                    .entries
                    .extend(self.entry(key, inner).filter(|_| is_closed(inner)));
            } else {
                self.ballot(inner, answer);
            }
        }
    }

    fn quiz(&self, node: &Node, answer: &mut Answer) {
        let question = |key: &str| {
            self.subjects
                .iter()
                .find(|question| keyword(question) == keyword(key))
        };
        match node {
            // Answers by position are safe only when none is missing.
            Node::List(items)
                if items.len() == self.subjects.len()
                    && items.iter().all(|item| item.text().is_some()) =>
            {
                self.subjects
                    .iter()
                    .zip(items)
                    .for_each(|(question, item)| {
                        answer.set(question, item.text().unwrap_or_default())
                    });
            }
            Node::List(items) => {
                let pairs = items.iter().filter_map(|item| {
                    question(item.field(&["id", "question"])?).zip(item.field(&["answer"]))
                });
                pairs.for_each(|(question, value)| answer.set(question, value));
            }
            _ => {
                for (key, inner) in node.fields() {
                    match (question(key), inner.text().or(inner.field(&["answer"]))) {
                        (Some(question), Some(value)) => answer.set(question, value),
                        _ => self.quiz(inner, answer),
                    }
                }
            }
        }
    }
}

/// Every value under one of `keys`, at any depth.
fn named_fields(node: &Node, field: &str, keys: &[&str], answer: &mut Answer) {
    node.all(keys)
        .filter_map(Node::text)
        .for_each(|value| answer.set(field, value));
    node.fields()
        .iter()
        .for_each(|(_, inner)| named_fields(inner, field, keys, answer));
}
