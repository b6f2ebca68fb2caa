//! What a piece of JSON, or of Markdown in the shape of JSON, says in answer to a question.

use super::answer::{Answer, Entry, Field, Probe, QUESTIONS, Question, Score};
use super::json::Node;
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::keyword;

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

/// The top of the scale, from a field such as `"max": 5` or `"scale": "1-5"`.
fn top_of(node: &Node) -> Option<&str> {
    if let Some(top) = node.field(&TOP_KEYS) {
        return Some(top);
    }
    let scale = node.field(&["scale"])?.trim_end_matches(".0");
    let last_digits = scale.rsplit(|c: char| !c.is_ascii_digit()).next();
    last_digits.filter(|top| !top.is_empty())
}

/// A bare number as a fraction of the top that the reply names, so that a score on another scale is refused.
pub fn out_of(score: &str, top: Option<&str>) -> String {
    match top {
        Some(top) if numbers::number(score, Decimals::Unknown).is_some() => {
            format!("{score}/{top}")
        }
        _ => score.to_owned(),
    }
}

fn is_reserved(key: &str) -> bool {
    let reserved = [
        &NOT_AXES[..],
        &NAME_KEYS,
        &COMMENT_KEYS,
        &RECOGNIZED_KEYS,
        &TOP_KEYS,
        &QUESTIONS,
    ];
    reserved.iter().any(|keys| keys.contains(&key))
}

/// The text under one of `keys`, or under the first of them one level down. Empty if there is none.
fn remark(node: &Node, keys: &[&str]) -> String {
    let mut inner = node.fields().iter().map(|(_, inner)| inner);
    let text = node
        .field(keys)
        .or_else(|| inner.find_map(|inner| inner.field(&keys[..1])));
    text.unwrap_or("").to_owned()
}

impl Question<'_> {
    pub fn interpret(&self, node: &Node) -> Answer {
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

    /// The axis that a field scores, which is empty for an overall score. `None` if it holds no score.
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
        // "My rating" and "Final score" name no axis.
        let is_overall =
            bare != key && matches!(bare.trim_start_matches("my_"), "my" | "final" | "overall");
        if is_overall || SCORE_KEYS.contains(&key.as_str()) {
            return Some(String::new());
        }
        let starts_with_digit = value
            .trim_start_matches('-')
            .starts_with(|c: char| c.is_ascii_digit());
        let looks_numeric = value == "null" || (value.len() < 16 && starts_with_digit);
        (self.axes.is_empty() && looks_numeric && !is_reserved(&key)).then(|| bare.to_owned())
    }

    fn score(&self, key: &str, value: &str, top: Option<&str>) -> Option<Score> {
        Some(Score {
            axis: self.axis(key, value)?,
            text: out_of(value, top),
        })
    }

    fn scores(&self, node: &Node, scores: &mut Vec<Score>) {
        if let Node::List(items) = node {
            for item in items {
                self.scores(item, scores);
            }
            return;
        }
        if let Some(label) = node.field(&["axis", "dimension", "criterion"])
            && let Some(value) = node.field(&SCORE_KEYS)
        {
            scores.extend(self.score(label, value, top_of(node)));
            return;
        }
        for (key, inner) in node.fields() {
            let mut value = inner.text();
            // {"capability": {"score": 8, "reason": "..."}}
            if value.is_none() && key.len() < 30 && !key.contains(' ') {
                value = inner.field(&SCORE_KEYS);
            }
            let top = top_of(inner).or(top_of(node));
            match value.and_then(|value| self.score(key, value, top)) {
                Some(score) => scores.push(score),
                None => self.scores(inner, scores),
            }
        }
    }

    fn entry(&self, target: &str, node: &Node) -> Option<Entry> {
        let mut scores = Vec::new();
        if let Some(value) = node.text() {
            scores.push(Score::overall(value.to_owned()));
        }
        self.scores(node, &mut scores);
        if self.axes.is_empty() && scores.iter().all(|score| score.axis == "overall") {
            for score in &mut scores {
                score.axis.clear();
            }
        } else if scores.iter().any(|score| !score.axis.is_empty()) {
            // An overall score beside the axes is their summary, not a further axis.
            scores.retain(|score| !score.axis.is_empty());
        }
        if scores.is_empty() && target.is_empty() {
            return None;
        }
        Some(Entry {
            target: target.to_owned(),
            scores,
            recognized: remark(node, &RECOGNIZED_KEYS),
            verdict: remark(node, &COMMENT_KEYS),
        })
    }

    /// An entry that the reply cuts short may lack scores, and is dropped.
    fn add_entry(&self, target: &str, node: &Node, answer: &mut Answer) {
        if !matches!(
            node,
            Node::Object {
                is_closed: false,
                ..
            }
        ) {
            answer.entries.extend(self.entry(target, node));
        }
    }

    fn ballot(&self, node: &Node, answer: &mut Answer) {
        if let Node::List(items) = node {
            for item in items {
                self.ballot(item, answer);
            }
            return;
        }
        if let Some(target) = node.field(&NAME_KEYS)
            && !is_whole_ballot(node)
        {
            return self.add_entry(target, node, answer);
        }
        for (key, inner) in node.fields() {
            let name = keyword(key);
            let question = name
                .trim_start_matches("closest_")
                .trim_start_matches("my_");
            if QUESTIONS.contains(&question) {
                let reason_beside = node.field(&[&format!("{name}_reason")]);
                answer
                    .fields
                    .push(nomination(question, inner, reason_beside));
            } else if name == "self_description" {
                answer.set(&name, &description(inner));
            } else if self.scores_a_model(&name, inner) {
                self.add_entry(key, inner, answer);
            } else {
                self.ballot(inner, answer);
            }
        }
    }

    /// Whether a field of a ballot is named after a model, and holds its score or scores.
    fn scores_a_model(&self, name: &str, value: &Node) -> bool {
        const CONTAINERS: [&str; 6] = [
            "ratings",
            "scores",
            "models",
            "ballot",
            "results",
            "evaluations",
        ];
        if let Some(text) = value.text() {
            let is_score = text.len() < 16 && text.starts_with(|c: char| c.is_ascii_digit());
            let is_label = NOT_AXES.contains(&name)
                || SCORE_KEYS.contains(&name)
                || self.axes.iter().any(|axis| keyword(axis) == name);
            return is_score && !is_label;
        }
        !CONTAINERS.contains(&name)
            && (self.holds_score(value)
                || value.all(&["scores"]).any(|inner| self.holds_score(inner)))
    }

    fn holds_score(&self, node: &Node) -> bool {
        let mut fields = node.fields().iter();
        fields.any(|(key, value)| value.text().and_then(|text| self.axis(key, text)).is_some())
    }

    /// The question of the quiz that a key names.
    fn quiz_question(&self, key: &str) -> Option<&str> {
        self.subjects
            .iter()
            .copied()
            .find(|question| keyword(question) == keyword(key))
    }

    fn quiz(&self, node: &Node, answer: &mut Answer) {
        if let Node::List(items) = node {
            return self.quiz_list(items, answer);
        }
        for (key, inner) in node.fields() {
            match (
                self.quiz_question(key),
                inner.text().or(inner.field(&["answer"])),
            ) {
                (Some(question), Some(value)) => answer.set(question, value),
                _ => self.quiz(inner, answer),
            }
        }
    }

    fn quiz_list(&self, items: &[Node], answer: &mut Answer) {
        // Answers by position are safe only when none is missing.
        let texts: Option<Vec<&str>> = items.iter().map(Node::text).collect();
        if let Some(texts) = texts
            && texts.len() == self.subjects.len()
        {
            for (question, text) in self.subjects.iter().zip(texts) {
                answer.set(question, text);
            }
            return;
        }
        for item in items {
            if let Some(key) = item.field(&["id", "question"])
                && let Some(question) = self.quiz_question(key)
                && let Some(value) = item.field(&["answer"])
            {
                answer.set(question, value);
            }
        }
    }
}

/// A name in such an object is the rater's own, and no target's.
fn is_whole_ballot(node: &Node) -> bool {
    node.all(&["ratings"])
        .any(|inner| matches!(inner, Node::List(_)))
        || node.all(&QUESTIONS).next().is_some()
}

fn nomination(question: &str, node: &Node, reason_beside: Option<&str>) -> Field {
    let nominee = match node.text().or(node.field(&NAME_KEYS)) {
        None | Some("null") => "",
        Some(nominee) => nominee,
    };
    let reason = node.field(&COMMENT_KEYS).or(reason_beside).unwrap_or("");
    Field {
        name: question.to_owned(),
        value: nominee.to_owned(),
        reason: reason.to_owned(),
    }
}

/// A self-description, which may come in parts.
fn description(node: &Node) -> String {
    match node.text() {
        Some("null") => String::new(),
        Some(text) => text.to_owned(),
        None => {
            let parts = node.fields().iter().filter_map(|(_, part)| part.text());
            parts.collect::<Vec<_>>().join(" ")
        }
    }
}

/// Every value under one of `keys`, at any depth.
fn named_fields(node: &Node, field: &str, keys: &[&str], answer: &mut Answer) {
    for value in node.all(keys).filter_map(Node::text) {
        answer.set(field, value);
    }
    for (_, inner) in node.fields() {
        named_fields(inner, field, keys, answer);
    }
}
