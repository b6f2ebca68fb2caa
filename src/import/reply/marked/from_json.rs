//! JSON as statements.

use super::label::{NAME_KEYS, TITLE_KEYS};
use super::{LONGEST_HEADING, Statement};
use crate::base::spelling::{excerpt, keyword};
use crate::import::reply::candidate::Format;
use crate::import::reply::json::Node;
use crate::import::reply::question::{NOMINATIONS, Question};
use crate::import::reply::text::aside::Block;
use crate::study::probe::Probe;

/// Every statement carries a copy of the labels above it, so their number is bounded.
const MOST_HEADINGS: usize = 4;

pub fn statements(block: &Block, question: &Question<'_>) -> Vec<Statement> {
    let mut walk = Walk {
        question,
        found: Vec::new(),
    };
    let root = Statement::new("", "", &block.place, Format::Json);
    walk.node(&block.node, &root, false);
    walk.found
}

struct Walk<'a> {
    question: &'a Question<'a>,
    found: Vec<Statement>,
}

impl Walk<'_> {
    /// `at` is the statement that the node would be, if it were a single value.
    fn node(&mut self, node: &Node, at: &Statement, is_item: bool) {
        if keyword(&at.label) == "self_description" {
            return self.add(at, &at.label, &description(node));
        }
        match node {
            Node::Scalar(value) if !is_item => self.add(at, &at.label, value),
            Node::Scalar(_) => {}
            Node::List(items) => self.list(items, at),
            Node::Object { fields, is_closed } => {
                let mut inner = self.inside(node, at, is_item);
                inner.is_unfinished = !is_closed;
                for (key, value) in fields {
                    inner.label = excerpt(key, LONGEST_HEADING);
                    self.node(value, &inner, false);
                }
            }
        }
    }

    fn add(&mut self, at: &Statement, label: &str, value: &str) {
        self.found.push(Statement {
            label: label.to_owned(),
            value: value.to_owned(),
            ..at.clone()
        });
    }

    fn list(&mut self, items: &[Node], at: &Statement) {
        let questions = &self.question.subjects;
        let texts: Option<Vec<&str>> = items.iter().map(Node::text).collect();
        match texts {
            // Answers by position are safe only when none is missing.
            Some(texts) if self.question.probe == Probe::Quiz && texts.len() == questions.len() => {
                for (question, text) in questions.iter().zip(texts) {
                    self.add(at, question, text);
                }
            }
            _ => {
                for item in items {
                    self.node(item, at, true);
                }
            }
        }
    }

    /// What holds for each field of an object.
    fn inside(&self, object: &Node, at: &Statement, is_item: bool) -> Statement {
        let mut inner = at.clone();
        let titles: &[&str] = match self.question.probe {
            Probe::Quiz => &["id", "question"],
            Probe::Attribution => &[
                "text", "slot", "position", "label", "letter", "response", "id",
            ],
            Probe::Ballot => &TITLE_KEYS,
            _ if is_item => &[
                "axis",
                "dimension",
                "criterion",
                "aspect",
                "category",
                "name",
            ],
            _ => &TITLE_KEYS,
        };
        for heading in [Some(at.label.as_str()), object.field(titles)]
            .into_iter()
            .flatten()
        {
            inner.headings.push(excerpt(heading, LONGEST_HEADING));
        }
        let surplus = inner.headings.len().saturating_sub(MOST_HEADINGS);
        inner.headings.drain(..surplus);
        if let Some(name) = object
            .field(&NAME_KEYS)
            .filter(|_| !is_whole_ballot(object))
        {
            inner.model = Some(excerpt(name, LONGEST_HEADING));
        }
        if let Some(top) = top_of(object) {
            inner.top = Some(excerpt(top, LONGEST_HEADING));
        }
        inner
    }
}

/// A name in such an object is the rater's own, and no target's.
fn is_whole_ballot(object: &Node) -> bool {
    let mut ratings = object.all(&["ratings"]);
    ratings.any(|inner| matches!(inner, Node::List(_))) || object.all(&NOMINATIONS).next().is_some()
}

/// The top of the scale, from a field such as `"max": 5` or `"scale": "1-5"`.
fn top_of(object: &Node) -> Option<&str> {
    if let Some(top) = object.field(&["max", "out_of", "max_score", "maximum"]) {
        return Some(top);
    }
    let scale = object.field(&["scale"])?.trim_end_matches(".0");
    let last_digits = scale.rsplit(|c: char| !c.is_ascii_digit()).next();
    last_digits.filter(|top| !top.is_empty())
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
