//! The report: one document, set as a web page and as Markdown.

mod badge;
mod compose;
mod embedded;
mod findings;
pub mod glossary;
mod methods;
mod models;
mod opening;
mod sections;
mod words;

use std::path::Path;

pub use compose::compose;
use findings::{Story, Told};
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use words::Passages;

use super::figures::{Colouring, Figure, NARROW, WIDE};
use super::templates;
use super::view::{Lead, Shown, View};
use crate::base::error::Result;
use crate::base::folder::{self, write_file};

#[derive(Serialize)]
pub struct Link {
    page: String,
    text: String,
}

/// Words, or a number that leads to its evidence.
#[derive(Serialize)]
pub struct Span {
    text: String,
    key: Option<String>,
}

#[derive(Serialize)]
struct Drawing {
    class: String,
    svg: String,
}

/// A figure, drawn for each width and colouring that the page can show.
#[derive(Serialize)]
pub struct Chart {
    name: String,
    description: String,
    csv: String,
    has_labs: bool,
    drawings: Vec<Drawing>,
    #[serde(skip)]
    keys: Vec<String>,
    #[serde(skip)]
    figure: Figure,
}

/// The names of a grid are too small to be worth colouring, and its drawing is large.
const LARGEST_RECOLOURED: usize = 150_000;

impl Chart {
    fn new(figure: Figure) -> Self {
        let mut drawings = Vec::new();
        let usual = figure.draw(WIDE, &Colouring::Usual);
        let has_labs = figure.has_labs() && usual.svg.len() < LARGEST_RECOLOURED;
        let colourings = [(Colouring::Usual, "usual"), (Colouring::ByLab, "labs")];
        for (colouring, name) in colourings.iter().take(1 + usize::from(has_labs)) {
            for (width, size) in [(WIDE, "wide"), (NARROW, "narrow")] {
                drawings.push(Drawing {
                    class: format!("{size} {name}"),
                    svg: figure.draw(width, colouring).svg,
                });
            }
        }
        Self {
            name: figure.name.clone(),
            description: figure.description(&Colouring::Usual),
            csv: figure.csv(),
            has_labs,
            drawings,
            keys: usual.keys,
            figure,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Block {
    Heading(String),
    Paragraph(String),
    Notice(String),
    List(Vec<String>),
    Links(Vec<Link>),
    Story(Box<Story>),
    Findings(Vec<Told>),
    Table(Shown),
    Figure(Chart),
    Terms(Vec<(&'static str, &'static str)>),
    Words(Passages),
    Command(String),
}

impl Block {
    fn table(view: View, is_folded: bool) -> Self {
        Self::Table(Shown::new(view, is_folded))
    }

    fn figure(figure: Figure) -> Self {
        Self::Figure(Chart::new(figure))
    }

    fn chart(&self) -> Option<&Chart> {
        match self {
            Self::Figure(chart) => Some(chart),
            Self::Story(story) => story.figure.as_ref(),
            _ => None,
        }
    }

    /// The estimates that it shows.
    fn keys(&self) -> Vec<&String> {
        let mut keys: Vec<&String> = match self {
            Self::Story(story) => story
                .told
                .workings
                .iter()
                .chain(&story.sentence)
                .flat_map(|span| &span.key)
                .collect(),
            Self::Findings(all) => all
                .iter()
                .flat_map(|told| &told.workings)
                .flat_map(|span| &span.key)
                .collect(),
            Self::Table(shown) => {
                let leads = shown.view.rows.iter().flatten().flat_map(|cell| &cell.lead);
                leads.filter_map(Lead::key).collect()
            }
            _ => Vec::new(),
        };
        keys.extend(self.chart().into_iter().flat_map(|chart| &chart.keys));
        keys
    }
}

/// Where the contents list a page. They do not list each model's.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Story,
    Section,
    Words,
    Reference,
    Model,
}

#[derive(Serialize)]
pub struct Page {
    id: String,
    title: String,
    part: Part,
    blocks: Vec<Block>,
}

impl Page {
    /// `None` if it would be empty.
    fn new(id: &str, title: &str, part: Part, blocks: Vec<Block>) -> Option<Self> {
        (!blocks.is_empty()).then(|| Self {
            id: id.to_owned(),
            title: title.to_owned(),
            part,
            blocks,
        })
    }
}

#[derive(Serialize)]
pub struct Document {
    title: String,
    /// Said on every page.
    notice: Option<&'static str>,
    pages: Vec<Page>,
    #[serde(serialize_with = "in_script")]
    keys: serde_json::Value,
    #[serde(serialize_with = "in_script")]
    rows: serde_json::Value,
}

/// JSON that cannot end the element that holds it.
fn in_script<S: Serializer>(value: &serde_json::Value, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(
        &value
            .to_string()
            .replace('<', "\\u003c")
            .replace('>', "\\u003e"),
    )
}

pub fn write(document: &Document, folder: &Path) -> Result<()> {
    let (drawn, written) = rayon::join(
        || write_figures(document, &folder.join("figures")),
        || {
            ["report.html", "report.md"]
                .into_iter()
                .try_for_each(|name| {
                    write_file(&folder.join(name), templates::fill(name, document))
                })
        },
    );
    drawn.and(written)
}

fn write_figures(document: &Document, folder: &Path) -> Result<()> {
    folder::create(folder)?;
    let charts: Vec<&Chart> = document
        .pages
        .iter()
        .flat_map(|page| &page.blocks)
        .filter_map(Block::chart)
        .collect();
    charts
        .par_iter()
        .with_max_len(1)
        .try_for_each(|chart| chart.figure.write(folder))
}
