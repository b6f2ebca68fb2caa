//! Markdown tables and "Label: value" lists, in the shape that the same answer would have as JSON.

use std::sync::LazyLock;

use regex::Regex;

use super::answer::Probe;
use super::json::Node;
use super::lines;
use crate::base::pattern;
use crate::base::spelling::keyword;

pub const SCORE: &str = r"-?[0-9]+(?:[.,][0-9]+)?(?:\s*(?:/|out of)\s*[0-9]+)?";

/// Marks between two numbers become a space, so that `3**7` does not turn into 37.
pub fn without_emphasis(text: &str) -> String {
    static MARKS: LazyLock<Regex> = pattern!(r"(?:[*`]|__)+");
    let replaced = MARKS.replace_all(text, |marks: &regex::Captures<'_>| {
        if parts_numbers(text, marks.get_match()) {
            " "
        } else {
            ""
        }
    });
    replaced.trim().to_owned()
}

fn parts_numbers(text: &str, marks: regex::Match<'_>) -> bool {
    let before = text[..marks.start()].trim_end_matches(['.', ',']);
    let after = text[marks.end()..].trim_start_matches(['.', ',']);
    before.ends_with(|c: char| c.is_ascii_digit())
        && after.starts_with(|c: char| c.is_ascii_digit())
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
pub fn value(text: &str) -> Node {
    static COMMENTED: LazyLock<Regex> = pattern!(format!(
        r"^({SCORE})(?:[.,;]?$|\s*(?:\p{{Pd}}+|[.,;:]\s|\()\s*(\p{{L}}.*)$)"
    ));
    static HEDGE: LazyLock<Regex> = pattern!(
        r"(?i)^(?:(?:or|to|maybe|perhaps|possibly|actually|no|wait|out|on a|of)\b.{0,16}[0-9]|ish\b)"
    );
    if let Some(parts) = COMMENTED.captures(text)
        && parts
            .get(2)
            .is_none_or(|comment| !HEDGE.is_match(comment.as_str()))
    {
        return Node::Scalar(parts[1].to_owned());
    }
    Node::Scalar(text.to_owned())
}

fn cells(line: &str) -> Vec<String> {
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
}

/// In a row with a cell too many or too few no number can be placed, so only its words are kept, to be listed.
fn placed(mut row: Vec<String>, width: usize) -> Vec<String> {
    if row.len() != width {
        for cell in &mut row {
            if !cell.contains(char::is_alphabetic) {
                cell.clear();
            }
        }
        row.resize(width, String::new());
    }
    row
}

/// Whether the column under this heading names axes.
fn heads_axes(heading: &str) -> bool {
    const HEADINGS: [&str; 9] = [
        "",
        "axis",
        "dimension",
        "criterion",
        "criteria",
        "category",
        "aspect",
        "attribute",
        "trait",
    ];
    HEADINGS.contains(&keyword(heading).as_str()) && !heading.starts_with('#')
}

fn heads_scores(heading: &str) -> bool {
    keyword(heading)
        .split('_')
        .any(|word| matches!(word, "score" | "rating"))
}

fn table(lines: &[&str]) -> Option<Node> {
    let [header, rule, body @ ..] = lines else {
        return None;
    };
    if !rule.chars().all(|c| matches!(c, '|' | '-' | ':' | ' ')) {
        return None;
    }
    let header = cells(header);
    let rows = body.iter().map(|line| placed(cells(line), header.len()));
    if heads_axes(&header[0])
        && let Some(column) = header.iter().position(|heading| heads_scores(heading))
    {
        let scores = rows.map(|row| (row[0].clone(), value(&row[column])));
        return Some(Node::object(scores.collect()));
    }
    let names: Vec<String> = header.iter().map(|name| without_range(name)).collect();
    let mut objects = Vec::new();
    for row in rows {
        let values = row.iter().map(|cell| value(cell));
        objects.push(Node::object(names.iter().cloned().zip(values).collect()));
    }
    Some(Node::List(objects))
}

/// "Capability (1-10)" is the axis capability.
pub fn without_range(label: &str) -> String {
    static RANGE: LazyLock<Regex> =
        pattern!(r"\s*\((?:[0-9]+\s*(?:\p{Pd}|to)\s*|/\s*|out of )[0-9]+\)$");
    RANGE.replace(label.trim(), "").into_owned()
}

/// Lines of XML as "label: value" lines. Markup inside a line of text stays as it is.
fn without_elements(prose: &str) -> String {
    static ELEMENT: LazyLock<Regex> = pattern!(r"<(\w{3,})>\s*([^<>\n]+?)\s*</\w+>");
    let mut lines = Vec::new();
    for line in prose.lines() {
        if line.trim().starts_with('<') && line.trim().ends_with('>') {
            lines.push(ELEMENT.replace_all(line, "\n$1: $2\n"));
        } else {
            lines.push(line.into());
        }
    }
    lines.join("\n")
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
        .chain([lines::read(prose, probe)])
        .collect()
}
