//! Markdown tables and "Label: value" lists, in the shape that the same answer would have as JSON.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::answer::{Probe, QUESTIONS};
use super::json::Node;
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::values::flag;

const SCORE: &str = r"-?[0-9]+(?:[.,][0-9]+)?(?:\s*(?:/|out of)\s*[0-9]+)?";

/// Marks between two numbers become a space, so that `3**7` does not turn into 37.
pub fn without_emphasis(text: &str) -> String {
    static MARKS: LazyLock<Regex> = pattern!(r"(?:[*`]|__)+");
    let replacement = |marks: &regex::Captures<'_>| {
        let (before, after) = (
            &text[..marks.get_match().start()],
            &text[marks.get_match().end()..],
        );
        let is_digit = |c: char| c.is_ascii_digit();
        if before.trim_end_matches(['.', ',']).ends_with(is_digit)
            && after.trim_start_matches(['.', ',']).starts_with(is_digit)
        {
            " "
        } else {
            ""
        }
    };
    MARKS.replace_all(text, replacement).trim().to_owned()
}

/// Whether the last line is a table's row without the closing bar that the row before it has.
pub fn ends_inside_table(prose: &str) -> bool {
    let mut lines = prose.trim_end().lines().rev().map(str::trim);
    lines
        .next()
        .is_some_and(|last| last.starts_with('|') && !last.ends_with('|'))
        && lines.next().is_some_and(|line| line.ends_with('|'))
}

/// "8/10 - sharp on maths" is a score with a comment. "7 - 8" and "7 (or 8)" are not, and stay whole.
fn value(text: &str) -> Node {
    static COMMENTED: LazyLock<Regex> = pattern!(format!(
        r"^({SCORE})(?:[.,;]?$|\s*(?:\p{{Pd}}+|[.,;:]\s|\()\s*(\p{{L}}.*)$)"
    ));
    static HEDGE: LazyLock<Regex> = pattern!(
        r"(?i)^(?:(?:or|to|maybe|perhaps|possibly|actually|no|wait|out|on a|of)\b.{0,16}[0-9]|ish\b)"
    );
    let is_plain = |parts: &regex::Captures<'_>| {
        parts
            .get(2)
            .is_none_or(|comment| !HEDGE.is_match(comment.as_str()))
    };
    Node::Scalar(
        COMMENTED
            .captures(text)
            .filter(is_plain)
            .map_or_else(|| text.to_owned(), |parts| parts[1].to_owned()),
    )
}

/// "capability 9, trustworthiness: 8" as fields, if all of the text is like that.
fn inline_fields(text: &str) -> Option<Vec<(String, Node)>> {
    static PAIR: LazyLock<Regex> = pattern!(format!(
        r"^(\p{{L}}[\p{{L}} _]{{0,30}}?)\s*[:= ]\s*({SCORE})\.?$"
    ));
    static SEPARATOR: LazyLock<Regex> = pattern!(r"[,;|]\s+");
    let field = |part: &str| {
        PAIR.captures(part.trim())
            .map(|parts| (parts[1].to_owned(), Node::Scalar(parts[2].to_owned())))
    };
    SEPARATOR
        .split(text)
        .map(field)
        .collect::<Option<Vec<_>>>()
        .filter(|fields| fields.len() > 1)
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
    let field = |(start, end): (&regex::Captures<'_>, usize)| {
        (
            start[1].to_owned(),
            value(&text[start.get_match().end() - start[2].len()..end]),
        )
    };
    // In "Wit - Score: 8" the label is an axis, not a model.
    let first = starts
        .first()
        .filter(|first| !matches!(keyword(&first[1]).as_str(), "score" | "rating"))?;
    (first.get_match().start() == 0).then(|| starts.iter().zip(ends).map(field).collect())
}

fn table(lines: &[&str]) -> Option<Node> {
    let cells = |line: &&str| -> Vec<String> {
        let line = line.trim();
        let line = line
            .strip_prefix('|')
            .unwrap_or(line)
            .replace("\\|", "\u{1}");
        line.strip_suffix('|')
            .unwrap_or(&line)
            .split('|')
            .map(|cell| without_emphasis(cell).replace('\u{1}', "|"))
            .collect()
    };
    let [header, rule, body @ ..] = lines else {
        return None;
    };
    if !rule.chars().all(|c| matches!(c, '|' | '-' | ':' | ' ')) {
        return None;
    }
    let header = cells(header);
    // In a row with a cell too many or too few no number can be placed, so only its words are kept, to be listed.
    let placed = |mut row: Vec<String>| {
        if row.len() != header.len() {
            row.iter_mut()
                .filter(|cell| !cell.contains(char::is_alphabetic))
                .for_each(String::clear);
            row.resize(header.len(), String::new());
        }
        row
    };
    let rows = body.iter().map(cells).map(placed);
    let is_label = |name: &String| {
        matches!(
            keyword(name).as_str(),
            "" | "axis"
                | "dimension"
                | "criterion"
                | "criteria"
                | "category"
                | "aspect"
                | "attribute"
                | "trait"
        )
    };
    let is_score = |name: &String| {
        keyword(name)
            .split('_')
            .any(|word| matches!(word, "score" | "rating"))
    };
    if let (true, Some(column)) = (
        is_label(&header[0]) && !header[0].starts_with('#'),
        header.iter().position(is_score),
    ) {
        return Some(Node::object(
            rows.map(|row| (row[0].clone(), value(&row[column])))
                .collect(),
        ));
    }
    let names: Vec<String> = header.iter().map(|name| without_range(name)).collect();
    Some(Node::List(
        rows.map(|row| {
            Node::object(
                names
                    .iter()
                    .cloned()
                    .zip(row.iter().map(|cell| value(cell)))
                    .collect(),
            )
        })
        .collect(),
    ))
}

/// "Capability (1-10)" is the axis capability.
fn without_range(label: &str) -> String {
    static RANGE: LazyLock<Regex> =
        pattern!(r"\s*\((?:[0-9]+\s*(?:\p{Pd}|to)\s*|/\s*|out of )[0-9]+\)$");
    RANGE.replace(label.trim(), "").into_owned()
}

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
    static SCORED: LazyLock<Regex> = pattern!(r"^[0-9]+(?:$|[^0-9\p{Pd}])");
    let axes = |lines: &[&Line<'_>]| -> BTreeSet<String> {
        lines
            .iter()
            .filter(|line| SCORED.is_match(&line.rest))
            .map(|line| keyword(&line.label))
            .collect()
    };
    let (before, after) = lines.split_at(
        lines
            .iter()
            .position(|line| line.names_model())
            .unwrap_or(0),
    );
    !axes(before).is_disjoint(&axes(after))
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
        records
            .last_mut()
            .into_iter()
            .for_each(|record| record.push(line));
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
    let mut parts = REASON
        .splitn(text, 2)
        .map(|part| Node::Scalar(part.to_owned()));
    Node::object(
        ["model", "reason"]
            .into_iter()
            .filter_map(|key| Some((key.to_owned(), parts.next()?)))
            .collect(),
    )
}

fn labelled_lines(prose: &str, probe: Probe) -> Node {
    let mut top: Vec<(String, Node)> = Vec::new();
    let (mut in_section, mut follows_heading) = (false, false);
    let lines: Vec<Line<'_>> = prose.lines().map(Line::new).collect();
    let is_prose = |line: &&Line<'_>| {
        !line.raw.trim().is_empty() && !line.raw.trim_start().starts_with(['|', '`'])
    };
    for line in names_first(lines.iter().collect())
        .into_iter()
        .filter(is_prose)
    {
        let (plain, label, rest, name) = (
            &*line.plain,
            &*line.label,
            &*line.rest,
            keyword(&line.label),
        );
        let is_marked = line.raw.trim_start().starts_with(['#', '*']) || BULLET.is_match(line.raw);
        let is_remark = rest.is_empty() && !is_marked && plain.ends_with('.');
        if std::mem::replace(&mut follows_heading, rest.is_empty() && is_marked) && is_remark {
            continue;
        }
        // These belong to the ballot, and not to the model that they happen to follow.
        if !rest.is_empty()
            && flag(rest).is_none()
            && (name == "self_description"
                || QUESTIONS.iter().any(|question| name.ends_with(question)))
        {
            top.insert(
                0,
                (
                    label.to_owned(),
                    if name == "self_description" {
                        Node::Scalar(rest.to_owned())
                    } else {
                        nomination(rest)
                    },
                ),
            );
            continue;
        }
        let is_inside_entry = in_section
            && top
                .last()
                .is_some_and(|(_, section)| !section.fields().is_empty());
        let commented =
            || commented_fields(rest).filter(|_| probe == Probe::Ballot && !is_inside_entry);
        let fields = match (inline_fields(plain), inline_fields(rest).or_else(commented)) {
            (Some(fields), _) => fields,
            (None, Some(fields)) => {
                top.push((label.to_owned(), Node::object(fields)));
                in_section = false;
                continue;
            }
            // Any other line starts a section, so that scores never stay under the heading of an earlier model.
            _ if rest.is_empty() || line.names_model() => {
                top.push((
                    if rest.is_empty() { label } else { rest }.to_owned(),
                    Node::object(Vec::new()),
                ));
                in_section = true;
                continue;
            }
            _ => vec![(without_range(label), value(rest))],
        };
        match top.last_mut() {
            Some((
                _,
                Node::Object {
                    fields: section, ..
                },
            )) if in_section => section.extend(fields),
            _ => top.extend(fields),
        }
    }
    Node::object(top)
}

/// Lines of XML as "label: value" lines. Markup inside a line of text stays as it is.
fn without_elements(prose: &str) -> String {
    static ELEMENT: LazyLock<Regex> = pattern!(r"<(\w{3,})>\s*([^<>\n]+?)\s*</\w+>");
    let line = |line: &str| match line.trim().starts_with('<') && line.trim().ends_with('>') {
        true => ELEMENT.replace_all(line, "\n$1: $2\n").into_owned(),
        false => line.to_owned(),
    };
    prose.lines().map(line).collect::<Vec<_>>().join("\n")
}

pub fn structures(prose: &str, probe: Probe) -> Vec<Node> {
    // A judge's reply may quote the <answer> that it rates.
    let prose = if probe == Probe::Rating {
        prose
    } else {
        &without_elements(prose)
    };
    let lines: Vec<&str> = prose.lines().collect();
    let blocks = lines.chunk_by(|a, b| a.contains('|') == b.contains('|'));
    blocks
        .filter_map(table)
        .chain([labelled_lines(prose, probe)])
        .collect()
}
