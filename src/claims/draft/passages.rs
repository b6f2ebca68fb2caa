//! A draft as its paragraphs, headings and table cells, without their markup.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::base::pattern;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Kind {
    #[default]
    Prose,
    Heading,
    Item,
    Quotation,
    /// With its column's heading, and the cells of its row that name the row.
    Cell {
        column: String,
        row: String,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Passage {
    /// Where it starts. Each line break in its text is one of the draft's.
    pub line: usize,
    pub kind: Kind,
    pub text: String,
}

/// The cells of a table whose first row has the headings. `rows` has each row's line.
pub fn cells(rows: &[(usize, Vec<String>)]) -> Vec<Passage> {
    static VALUE: LazyLock<Regex> =
        pattern!(r"^[^\p{L}]*[0-9](?:[^\p{L}]|to|points|of|st|nd|rd|th|pp)*$");
    let has_values = |cells: &[String]| cells.iter().skip(1).any(|cell| VALUE.is_match(cell));
    let headings = rows
        .first()
        .map(|(_, cells)| cells)
        .filter(|cells| !has_values(cells));
    let mut passages = Vec::new();
    for (line, cells) in rows.iter().skip(usize::from(headings.is_some())) {
        let labels: Vec<&str> = cells
            .iter()
            .map(|cell| cell.trim())
            .filter(|cell| !VALUE.is_match(cell))
            .collect();
        for (place, cell) in cells.iter().enumerate() {
            let column = headings
                .and_then(|headings| headings.get(place))
                .cloned()
                .unwrap_or_default();
            passages.push(Passage {
                line: *line,
                kind: Kind::Cell {
                    column,
                    row: labels.join("; "),
                },
                text: cell.clone(),
            });
        }
    }
    passages
}

#[derive(Default)]
struct Reader {
    passages: Vec<Passage>,
    current: Passage,
    /// What the open blocks make of a paragraph.
    within: Vec<Kind>,
    rows: Vec<(usize, Vec<String>)>,
    /// Inside code, a picture or the front matter.
    skipping: usize,
    html: String,
}

impl Reader {
    fn flush(&mut self) {
        let passage = std::mem::take(&mut self.current);
        if !passage.text.trim().is_empty() {
            self.passages.push(Passage {
                kind: self.within.last().cloned().unwrap_or_default(),
                ..passage
            });
        }
    }

    fn add(&mut self, text: &str, line: usize) {
        if self.current.text.is_empty() {
            self.current.line = line;
        }
        if self.skipping == 0 {
            self.current.text += text;
        }
    }

    fn open(&mut self, kind: Kind) {
        self.flush();
        self.within.push(kind);
    }

    fn read(&mut self, event: Event<'_>, line: usize) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.open(Kind::Heading),
            Event::Start(Tag::Item) => self.open(Kind::Item),
            Event::Start(Tag::BlockQuote(_)) => self.open(Kind::Quotation),
            Event::End(TagEnd::Heading(_) | TagEnd::Item | TagEnd::BlockQuote(_)) => {
                self.flush();
                self.within.pop();
            }
            Event::End(TagEnd::Paragraph) => self.flush(),
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::MetadataBlock(_)) => {
                self.skipping += 1
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::MetadataBlock(_)) => {
                self.skipping -= 1
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push((line, Vec::new())),
            Event::End(TagEnd::TableCell) => {
                if let Some((_, cells)) = self.rows.last_mut() {
                    cells.push(std::mem::take(&mut self.current.text));
                }
            }
            Event::End(TagEnd::Table) => {
                self.passages.extend(cells(&std::mem::take(&mut self.rows)))
            }
            Event::Html(html) => self.html += &html,
            // The event that ends a block has the place of its start.
            Event::End(TagEnd::HtmlBlock) => self
                .passages
                .extend(of_html(&std::mem::take(&mut self.html), line)),
            Event::Text(text) => self.add(&text, line),
            Event::Code(_) => self.add(" ", line),
            Event::SoftBreak | Event::HardBreak => self.add("\n", line),
            _ => {}
        }
    }
}

pub fn of_markdown(draft: &str) -> Vec<Passage> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let breaks: Vec<usize> = draft.match_indices('\n').map(|(at, _)| at).collect();
    let mut reader = Reader::default();
    for (event, place) in Parser::new_ext(draft, options).into_offset_iter() {
        reader.read(event, 1 + breaks.partition_point(|&at| at < place.start));
    }
    reader.passages
}

/// Takes out what matches, apart from its line breaks.
fn without(text: &str, pattern: &Regex) -> String {
    pattern
        .replace_all(text, |found: &regex::Captures<'_>| {
            "\n".repeat(found[0].matches('\n').count())
        })
        .into_owned()
}

/// How a format other than Markdown ends its blocks and its cells.
struct Syntax {
    block_end: &'static Regex,
    cell_end: &'static Regex,
    heading: &'static Regex,
    to_text: fn(&str) -> String,
}

impl Syntax {
    fn passages(&self, draft: &str, mut line: usize) -> Vec<Passage> {
        let (mut passages, mut rows, mut from) = (Vec::new(), Vec::new(), 0);
        for end in self
            .block_end
            .find_iter(draft)
            .map(|end| end.end())
            .chain([draft.len()])
        {
            let block = &draft[from..end];
            let parts: Vec<String> = self.cell_end.split(block).map(self.to_text).collect();
            if parts.len() > 1 {
                let blank = parts[0].len() - parts[0].trim_start().len();
                rows.push((
                    line + parts[0][..blank].matches('\n').count(),
                    parts.iter().map(|part| part.trim().to_owned()).collect(),
                ));
            } else {
                passages.extend(cells(&std::mem::take(&mut rows)));
                let kind = if self.heading.is_match(block) {
                    Kind::Heading
                } else {
                    Kind::Prose
                };
                passages.push(Passage {
                    line,
                    kind,
                    text: parts.concat(),
                });
            }
            (line, from) = (line + block.matches('\n').count(), end);
        }
        passages.retain(|passage| !passage.text.trim().is_empty());
        passages
    }
}

fn html_text(html: &str) -> String {
    static TAG: LazyLock<Regex> = pattern!(r"</?[a-zA-Z!][^>]*>");
    static ENTITY: LazyLock<Regex> = pattern!(r"&#?\w+;");
    // Markdown has the same entities.
    let decoded = |found: &regex::Captures<'_>| {
        of_markdown(&format!("x{}", &found[0]))[0].text[1..].to_owned()
    };
    ENTITY
        .replace_all(&without(html, &TAG), decoded)
        .into_owned()
}

pub fn of_html(draft: &str, line: usize) -> Vec<Passage> {
    static UNREAD: LazyLock<Regex> = pattern!(
        r"(?is)<!--.*?-->|<(?:style|script|svg|pre|code)\b.*?</(?:style|script|svg|pre|code)>"
    );
    static BLOCK_END: LazyLock<Regex> =
        pattern!(r"(?i)</(?:tr|li|p|h[1-6]|div|caption|blockquote|title)>");
    static CELL_END: LazyLock<Regex> = pattern!(r"(?i)</t[dh]>");
    static HEADING: LazyLock<Regex> = pattern!(r"(?i)</h[1-6]>");
    Syntax {
        block_end: &BLOCK_END,
        cell_end: &CELL_END,
        heading: &HEADING,
        to_text: html_text,
    }
    .passages(&without(draft, &UNREAD), line)
}

/// TeX's signs and spaces, which drafts in any format may have.
pub fn with_plain_signs(text: &str) -> String {
    static CHANGES: [(LazyLock<Regex>, &str); 4] = [
        (
            pattern!(r"\\ensuremath\{-\}|\$-\$|\\textminus(?:\{\}| )?"),
            "−",
        ),
        (pattern!(r"---?"), "–"),
        (pattern!(r"\\([%&_#])"), "$1"),
        (pattern!(r"([\p{L}0-9])(?:~|\\,)|\u{a0}|\u{202f}"), "$1 "),
    ];
    CHANGES
        .iter()
        .fold(text.to_owned(), |text, (pattern, plain)| {
            pattern.replace_all(&text, *plain).into_owned()
        })
}

fn tex_text(tex: &str) -> String {
    static COMMAND: LazyLock<Regex> = pattern!(
        r"\\(?:mirror|ref|cite|label|include|input|use|document|begin|end)\w*(?:\[[^\]]*\])?(?:\{[^}]*\})+|\\[a-zA-Z]+\*?|\\\\|[{}$]"
    );
    without(&with_plain_signs(tex), &COMMAND)
        .replace("``", "“")
        .replace("''", "”")
}

pub fn of_tex(draft: &str) -> Vec<Passage> {
    static COMMENT: LazyLock<Regex> = pattern!(r"(?m)(^|[^\\])%.*$");
    static BLOCK_END: LazyLock<Regex> =
        pattern!(r"\n[ \t\r]*\n|\\\\|\\item\b|\\(?:sub)*section\*?\{[^}]*\}");
    static CELL_END: LazyLock<Regex> = pattern!(r"\s&");
    static HEADING: LazyLock<Regex> = pattern!(r"section\*?\{");
    Syntax {
        block_end: &BLOCK_END,
        cell_end: &CELL_END,
        heading: &HEADING,
        to_text: tex_text,
    }
    .passages(&COMMENT.replace_all(draft, "$1"), 1)
}
