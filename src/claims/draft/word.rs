//! The passages of a Word file. A paragraph or a table's row counts as a line.

use std::io::Read;
use std::path::Path;

use roxmltree::{Document, Node};

use super::MOST_BYTES;
use super::passages::{Kind, Passage, cells};
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;

fn is(node: Node<'_, '_>, name: &str) -> bool {
    node.tag_name().name() == name
}

/// As it reads with tracked changes accepted: deleted text has an element of another name.
fn text(node: Node<'_, '_>) -> String {
    let shown = node.descendants().filter(|part| {
        !part
            .ancestors()
            .any(|outer| is(outer, "moveFrom") || is(outer, "Fallback"))
    });
    let parts = shown.map(|part| match part.tag_name().name() {
        "t" => part.text().unwrap_or_default(),
        "noBreakHyphen" => "-",
        "tab" | "br" | "p" => " ",
        _ => "",
    });
    parts.collect::<String>().trim().to_owned()
}

fn kind(paragraph: Node<'_, '_>) -> Kind {
    let style = paragraph
        .descendants()
        .find(|part| is(*part, "pStyle"))
        .and_then(|style| style.attributes().next());
    match style.map_or("", |style| style.value()) {
        style if style.starts_with("Heading") || style == "Title" => Kind::Heading,
        style if style.ends_with("Quote") || style == "BlockText" => Kind::Quotation,
        _ if paragraph.descendants().any(|part| is(part, "numPr")) => Kind::Item,
        _ => Kind::Prose,
    }
}

fn read_part(xml: &Document<'_>, line: &mut usize, passages: &mut Vec<Passage>) {
    let is_block = |node: &Node<'_, '_>| is(*node, "p") || is(*node, "tbl");
    for block in xml
        .descendants()
        .filter(is_block)
        .filter(|block| !block.ancestors().skip(1).any(|outer| is_block(&outer)))
    {
        if is(block, "p") {
            *line += 1;
            passages.push(Passage {
                line: *line,
                kind: kind(block),
                text: text(block),
            });
            continue;
        }
        let mut rows = Vec::new();
        for row in block.children().filter(|row| is(*row, "tr")) {
            *line += 1;
            rows.push((
                *line,
                row.children()
                    .filter(|cell| is(*cell, "tc"))
                    .map(text)
                    .collect(),
            ));
        }
        passages.extend(cells(&rows));
    }
}

pub fn passages(path: &Path) -> Result<Vec<Passage>> {
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::cannot("read the Word file", path, cause);
    let file = std::fs::File::open(path).map_err(|cause| unreadable(&cause))?;
    let mut archive = zip::ZipArchive::new(file).map_err(|cause| unreadable(&cause))?;
    let (mut passages, mut line) = (Vec::new(), 0);
    for name in [
        "word/document.xml",
        "word/footnotes.xml",
        "word/endnotes.xml",
    ] {
        let part = match archive.by_name(name) {
            Err(_) if line > 0 => continue,
            part => part.map_err(|cause| unreadable(&cause))?,
        };
        // Word's markup is many times the size of its text.
        let (most, mut xml) = (16 * MOST_BYTES, String::new());
        if part
            .take(most as u64)
            .read_to_string(&mut xml)
            .map_err(|cause| unreadable(&cause))?
            == most
        {
            return Err(
                Error::new(ResultsFault::DraftTooLarge { most: MOST_BYTES }).at(path.display())
            );
        }
        read_part(
            &Document::parse(&xml).map_err(|cause| unreadable(&cause))?,
            &mut line,
            &mut passages,
        );
    }
    passages.retain(|passage| !passage.text.is_empty());
    Ok(passages)
}
