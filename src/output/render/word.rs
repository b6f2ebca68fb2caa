//! Sets Markdown as a Word file.

use std::io::Cursor;

use docx_rs::{
    AbstractNumbering, AlignmentType, BreakType, Docx, Hyperlink, HyperlinkType, IndentLevel,
    Level, LevelJc, LevelText, LineSpacing, NumberFormat, Numbering, NumberingId, Paragraph, Pic,
    Run, RunFonts, SpecialIndentType, Start, Style, StyleType, Table, TableCell, TableCellMargins,
    TableRow, WidthType,
};
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

use super::not_filled;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::messages::ResultsFault;

/// The width between the margins, in twentieths of a point and in the unit of pictures.
const TEXT_WIDTH: usize = 8500;
const PICTURE_WIDTH: u64 = TEXT_WIDTH as u64 * 635;
const TALLEST_PICTURE: u64 = 8_200_000;
const INDENT: i32 = 420;

/// A picture's bytes, by the path that the article gives.
pub type Pictures<'a> = dyn Fn(&str) -> Option<Vec<u8>> + 'a;

struct Writer<'a> {
    document: Docx,
    /// The tags that the next text is within.
    open: Vec<Tag<'a>>,
    paragraph: Option<Paragraph>,
    /// The numbering of each list that is open.
    lists: Vec<usize>,
    numberings: usize,
    /// Whether the next paragraph starts an item of a list.
    is_new_item: bool,
    rows: Vec<TableRow>,
    cells: Vec<TableCell>,
}

fn styles() -> Docx {
    let style = |id: &str, name: &str| {
        Style::new(id, StyleType::Paragraph)
            .name(name)
            .based_on("Normal")
    };
    let mut document = Docx::new()
        .default_size(22)
        .default_fonts(RunFonts::new().ascii("Calibri").hi_ansi("Calibri"))
        .default_line_spacing(LineSpacing::new().after(140))
        .add_style(
            style("Quote", "Quote")
                .italic()
                .indent(Some(INDENT), None, Some(INDENT), None),
        )
        .add_style(
            style("Cell", "Table Text")
                .size(19)
                .line_spacing(LineSpacing::new().before(40).after(40)),
        );
    for (level, size) in [40, 30, 26, 24, 22, 22].into_iter().enumerate() {
        let heading = style(
            &format!("Heading{}", level + 1),
            &format!("heading {}", level + 1),
        );
        document = document.add_style(
            heading
                .size(size)
                .bold()
                .outline_lvl(level)
                .line_spacing(LineSpacing::new().before(280).after(100)),
        );
    }
    document
}

fn picture(path: &str, pictures: &Pictures<'_>) -> Result<Pic> {
    let unusable = || {
        Error::new(ResultsFault::PictureNotPng {
            path: path.to_owned(),
        })
    };
    let bytes = pictures(path).ok_or_else(unusable)?;
    let decoded = resvg::tiny_skia::Pixmap::decode_png(&bytes).map_err(|_| unusable())?;
    let [width, height] = [decoded.width(), decoded.height()];
    let shown = PICTURE_WIDTH.min(TALLEST_PICTURE * u64::from(width) / u64::from(height));
    Ok(Pic::new_with_dimensions(bytes, width, height).size(
        shown as u32,
        (shown * u64::from(height) / u64::from(width)) as u32,
    ))
}

impl<'a> Writer<'a> {
    fn new_paragraph(&mut self) -> Paragraph {
        let mut paragraph = Paragraph::new();
        for tag in &self.open {
            paragraph = match tag {
                Tag::Heading { level, .. } => paragraph
                    .style(&format!("Heading{}", *level as usize))
                    .keep_next(true),
                Tag::BlockQuote(_) => paragraph.style("Quote"),
                Tag::Table(sides) => match sides.get(self.cells.len()) {
                    Some(Alignment::Right) => paragraph.style("Cell").align(AlignmentType::Right),
                    Some(Alignment::Center) => paragraph.style("Cell").align(AlignmentType::Center),
                    _ => paragraph.style("Cell"),
                },
                _ => paragraph,
            };
        }
        match self.lists.last() {
            Some(&list) if std::mem::take(&mut self.is_new_item) => {
                paragraph.numbering(NumberingId::new(list), IndentLevel::new(0))
            }
            Some(_) => paragraph.indent(Some(INDENT * self.lists.len() as i32), None, None, None),
            None => paragraph,
        }
    }

    fn add(&mut self, mut run: Run) {
        let mut link = None;
        for tag in &self.open {
            run = match tag {
                Tag::Strong | Tag::TableHead => run.bold(),
                Tag::Emphasis => run.italic(),
                Tag::Strikethrough => run.strike(),
                Tag::CodeBlock(_) => as_code(run),
                Tag::Link { dest_url, .. } => {
                    link = Some(Hyperlink::new(&**dest_url, HyperlinkType::External));
                    run.underline("single").color("0072B2")
                }
                // A picture's description is no part of the text.
                Tag::Image { .. } | Tag::MetadataBlock(_) => return,
                _ => run,
            };
        }
        let paragraph = self
            .paragraph
            .take()
            .unwrap_or_else(|| self.new_paragraph());
        self.paragraph = Some(match link {
            Some(link) => paragraph.add_hyperlink(link.add_run(run)),
            None => paragraph.add_run(run),
        });
    }

    fn add_text(&mut self, text: &str) {
        for (place, line) in text.split('\n').enumerate() {
            let run = if place > 0 {
                Run::new().add_break(BreakType::TextWrapping)
            } else {
                Run::new()
            };
            self.add(run.add_text(escape::plain(line)));
        }
    }

    fn change(&mut self, change: impl FnOnce(Docx) -> Docx) {
        self.document = change(std::mem::take(&mut self.document));
    }

    fn end_paragraph(&mut self) {
        if let Some(paragraph) = self.paragraph.take() {
            self.change(|document| document.add_paragraph(paragraph));
        }
    }

    /// Each list has a numbering of its own, so that it starts again.
    fn start_list(&mut self, first: Option<u64>) {
        self.numberings += 1;
        let id = self.numberings;
        self.lists.push(id);
        let (format, text) = if first.is_some() {
            ("decimal", "%1.")
        } else {
            ("bullet", "•")
        };
        let level = Level::new(
            0,
            Start::new(first.unwrap_or(1) as usize),
            NumberFormat::new(format),
            LevelText::new(text),
            LevelJc::new("left"),
        )
        .indent(
            Some(INDENT * self.lists.len() as i32),
            Some(SpecialIndentType::Hanging(300)),
            None,
            None,
        );
        self.change(|document| {
            document
                .add_abstract_numbering(AbstractNumbering::new(id).add_level(level))
                .add_numbering(Numbering::new(id, id))
        });
    }

    fn start(&mut self, tag: Tag<'a>, pictures: &Pictures<'_>) -> Result<()> {
        match &tag {
            Tag::List(first) => {
                self.end_paragraph();
                self.start_list(*first);
            }
            Tag::Item => self.is_new_item = true,
            Tag::Image { dest_url, .. } => {
                self.add(Run::new().add_image(picture(dest_url, pictures)?))
            }
            _ => {}
        }
        self.open.push(tag);
        Ok(())
    }

    fn end(&mut self, end: TagEnd) {
        match (end, self.open.pop()) {
            (
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Item
                | TagEnd::HtmlBlock,
                _,
            ) => self.end_paragraph(),
            (TagEnd::List(_), _) => {
                self.lists.pop();
            }
            (TagEnd::TableCell, _) => self
                .cells
                .push(TableCell::new().add_paragraph(self.paragraph.take().unwrap_or_default())),
            (TagEnd::TableHead | TagEnd::TableRow, _) => self
                .rows
                .push(TableRow::new(std::mem::take(&mut self.cells)).cant_split()),
            (TagEnd::Table, Some(Tag::Table(sides))) => {
                let table = Table::new(std::mem::take(&mut self.rows))
                    .set_grid(vec![TEXT_WIDTH / sides.len(); sides.len()])
                    .width(TEXT_WIDTH, WidthType::Dxa)
                    .margins(TableCellMargins::new().margin(0, 80, 0, 80));
                self.change(|document| document.add_table(table));
            }
            _ => {}
        }
    }
}

fn as_code(run: Run) -> Run {
    run.fonts(RunFonts::new().ascii("Consolas").hi_ansi("Consolas"))
}

pub fn from_markdown(markdown: &str, pictures: &Pictures<'_>) -> Result<Vec<u8>> {
    let mut writer = Writer {
        document: styles(),
        open: Vec::new(),
        paragraph: None,
        lists: Vec::new(),
        // The crate keeps the first for itself.
        numberings: 1,
        is_new_item: false,
        rows: Vec::new(),
        cells: Vec::new(),
    };
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(tag) => writer.start(tag, pictures)?,
            Event::End(end) => writer.end(end),
            Event::Text(text) => writer.add_text(text.strip_suffix('\n').unwrap_or(&text)),
            Event::Code(code) => writer.add(as_code(Run::new().add_text(escape::plain(&code)))),
            Event::SoftBreak => writer.add_text(" "),
            Event::HardBreak => writer.add_text("\n"),
            // HTML has no form in Word, and is kept as text so that nothing is lost. A comment is not for the reader.
            Event::Html(html) | Event::InlineHtml(html) if !html.starts_with("<!--") => {
                writer.add_text(html.trim_end())
            }
            _ => {}
        }
    }
    let mut file = Cursor::new(Vec::new());
    writer
        .document
        .build()
        .pack(&mut file)
        .map_err(not_filled)?;
    Ok(file.into_inner())
}
