//! "Label: value" lines under their headings, in the shape that the same answer would have as JSON.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::answer::{Probe, QUESTIONS};
use super::json::Node;
use super::markdown::{SCORE, value, without_emphasis, without_range};
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::values::flag;

static BULLET: LazyLock<Regex> = pattern!(r"^\s*(?:#+|[-*+•]|[0-9]+[.)])\s+");

struct Line<'a> {
    raw: &'a str,
    /// Without its bullet and its emphasis.
    plain: String,
    label: String,
    rest: String,
}

impl<'a> Line<'a> {
    fn new(raw: &'a str) -> Self {
        static LABELLED: LazyLock<Regex> =
            pattern!(r"^(.{1,80}?)\s*(?::\s+|:$|：|\s=\s|\s\p{Pd}\s)\s*(.*)$");
        let plain = without_emphasis(&BULLET.replace(raw, ""));
        let (label, rest) = LABELLED
            .captures(&plain)
            .map_or((&*plain, ""), |parts| parts.extract::<2>().1.into());
        // In "It is correct. Score: 8" the label is the last word.
        let last = label
            .rsplit(['.', '!'])
            .next()
            .filter(|last| matches!(keyword(last).as_str(), "score" | "rating"));
        let (label, rest) = (last.unwrap_or(label).to_owned(), rest.to_owned());
        Self {
            raw,
            plain,
            label,
            rest,
        }
    }

    fn names_model(&self) -> bool {
        !self.rest.is_empty() && matches!(keyword(&self.label).as_str(), "model" | "name")
    }
}

/// An axis that comes both before the first name and after it shows that names do not lead.
fn is_name_late(lines: &[&Line<'_>]) -> bool {
    let first_name = lines.iter().position(|line| line.names_model());
    let (before, after) = lines.split_at(first_name.unwrap_or(0));
    !scored_labels(before).is_disjoint(&scored_labels(after))
}

fn scored_labels(lines: &[&Line<'_>]) -> BTreeSet<String> {
    static SCORED: LazyLock<Regex> = pattern!(r"^[0-9]+(?:$|[^0-9\p{Pd}])");
    lines
        .iter()
        .filter(|line| SCORED.is_match(&line.rest))
        .map(|line| keyword(&line.label))
        .collect()
}

/// The lines, with each record's "model: ..." line before its scores. Empty if that cannot be told.
///
/// A record is a paragraph, or a YAML list's item.
fn names_first<'a>(lines: Vec<&'a Line<'a>>) -> Vec<&'a Line<'a>> {
    let names = |lines: &[&Line<'_>]| lines.iter().filter(|line| line.names_model()).count();
    if names(&lines) < 2 || !is_name_late(&lines) {
        return lines;
    }
    let indent = |line: &Line<'_>| line.raw.len() - line.raw.trim_start().len();
    let mut records: Vec<Vec<&Line<'_>>> = vec![Vec::new()];
    for (index, &line) in lines.iter().enumerate() {
        let starts_item = BULLET.is_match(line.raw)
            && lines
                .get(index + 1)
                .is_some_and(|next| indent(next) > indent(line) && !BULLET.is_match(next.raw));
        if starts_item || line.raw.trim().is_empty() {
            records.push(Vec::new());
        }
        records.last_mut().expect("it starts with one").push(line);
    }
    for record in records.iter_mut().filter(|record| names(record) == 1) {
        record.sort_by_key(|line| !line.names_model());
    }
    let lines = records.concat();
    if is_name_late(&lines) {
        Vec::new()
    } else {
        lines
    }
}

/// "Birch 2 - too slow" as a model and a reason.
fn nomination(text: &str) -> Node {
    static REASON: LazyLock<Regex> = pattern!(r"\s\p{Pd}\s|\s*—|,?\s+because\s|[.:]\s|\.$");
    let keys = ["model", "reason"].map(str::to_owned);
    let parts = REASON
        .splitn(text, 2)
        .map(|part| Node::Scalar(part.to_owned()));
    Node::object(keys.into_iter().zip(parts).collect())
}

/// "capability 9, trustworthiness: 8" as fields, if all of the text is like that.
fn inline_fields(text: &str) -> Option<Vec<(String, Node)>> {
    static PAIR: LazyLock<Regex> = pattern!(format!(
        r"^(\p{{L}}[\p{{L}} _]{{0,30}}?)\s*[:= ]\s*({SCORE})\.?$"
    ));
    static SEPARATOR: LazyLock<Regex> = pattern!(r"[,;|]\s+");
    let mut fields = Vec::new();
    for part in SEPARATOR.split(text) {
        let parts = PAIR.captures(part.trim())?;
        fields.push((parts[1].to_owned(), Node::Scalar(parts[2].to_owned())));
    }
    (fields.len() > 1).then_some(fields)
}

/// "capability: 7. Better than Gamma." as fields, each with whatever comment follows it.
fn commented_fields(text: &str) -> Option<Vec<(String, Node)>> {
    static START: LazyLock<Regex> = pattern!(r"(?:^|[,;|.]\s+)(\p{L}[\p{L}_]{0,30}):\s*(-?[0-9])");
    let starts: Vec<regex::Captures<'_>> = START.captures_iter(text).collect();
    let ends = starts
        .iter()
        .skip(1)
        .map(|next| next.get_match().start())
        .chain([text.len()]);
    let first = starts.first()?;
    // In "Wit - Score: 8" the label is an axis, not a model.
    if first.get_match().start() > 0 || matches!(keyword(&first[1]).as_str(), "score" | "rating") {
        return None;
    }
    let mut fields = Vec::new();
    for (start, end) in starts.iter().zip(ends) {
        let number = start.get_match().end() - start[2].len();
        fields.push((start[1].to_owned(), value(&text[number..end])));
    }
    Some(fields)
}

/// A line that belongs to the ballot, and not to the model that it happens to follow.
fn ballot_field(line: &Line<'_>) -> Option<Node> {
    if line.rest.is_empty() || flag(&line.rest).is_some() {
        return None;
    }
    let name = keyword(&line.label);
    if name == "self_description" {
        return Some(Node::Scalar(line.rest.clone()));
    }
    let is_nomination = QUESTIONS.iter().any(|question| name.ends_with(question));
    is_nomination.then(|| nomination(&line.rest))
}

/// The fields read so far.
#[derive(Default)]
struct Outline {
    top: Vec<(String, Node)>,
    /// Whether further fields go inside the last of `top`.
    in_section: bool,
}

impl Outline {
    fn add(&mut self, line: &Line<'_>, probe: Probe) {
        let Line {
            plain, label, rest, ..
        } = line;
        if let Some(node) = ballot_field(line) {
            self.top.insert(0, (label.clone(), node));
        } else if let Some(fields) = inline_fields(plain) {
            self.extend(fields);
        } else if let Some(fields) = self.fields_after_label(rest, probe) {
            self.top.push((label.clone(), Node::object(fields)));
            self.in_section = false;
        } else if rest.is_empty() || line.names_model() {
            // Any other line starts a section, so that scores never stay under the heading of an earlier model.
            let heading = if rest.is_empty() { label } else { rest };
            self.top.push((heading.clone(), Node::object(Vec::new())));
            self.in_section = true;
        } else {
            self.extend(vec![(without_range(label), value(rest))]);
        }
    }

    fn fields_after_label(&self, rest: &str, probe: Probe) -> Option<Vec<(String, Node)>> {
        let is_inside_entry = self.in_section
            && self
                .top
                .last()
                .is_some_and(|(_, section)| !section.fields().is_empty());
        match inline_fields(rest) {
            None if probe == Probe::Ballot && !is_inside_entry => commented_fields(rest),
            fields => fields,
        }
    }

    fn extend(&mut self, more: Vec<(String, Node)>) {
        match self.top.last_mut() {
            Some((_, Node::Object { fields, .. })) if self.in_section => fields.extend(more),
            _ => self.top.extend(more),
        }
    }
}

pub fn read(prose: &str, probe: Probe) -> Node {
    let lines: Vec<Line<'_>> = prose.lines().map(Line::new).collect();
    let mut outline = Outline::default();
    let mut follows_heading = false;
    for line in names_first(lines.iter().collect()) {
        let start = line.raw.trim_start();
        if start.is_empty() || start.starts_with(['|', '`']) {
            continue;
        }
        let is_marked = start.starts_with(['#', '*']) || BULLET.is_match(line.raw);
        let is_remark = line.rest.is_empty() && !is_marked && line.plain.ends_with('.');
        if !(follows_heading && is_remark) {
            outline.add(line, probe);
        }
        follows_heading = line.rest.is_empty() && is_marked;
    }
    Node::object(outline.top)
}
