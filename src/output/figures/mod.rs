//! Figures, drawn from the estimates and tables alone.

mod axis;
mod calibration;
mod canvas;
mod curve;
mod dendrogram;
mod grids;
mod heat_map;
mod lines;
mod png;
mod rows;
mod scatter;
mod sections;
mod studio;

use std::collections::BTreeMap;
use std::path::Path;

pub use calibration::of_calibration;
use canvas::{Canvas, Ink, LABS, MUTED, NEUTRAL, ORANGE};
pub use curve::of_claim;
#[cfg(feature = "python")]
pub use studio::all;
pub use studio::{named, of_finding, of_section};

use crate::base::error::Result;
use crate::base::escape;
use crate::base::folder::write_file;
use crate::base::gather::by;
use crate::results::words::SIMULATED;
use crate::results::{Results, format};

pub const WIDE: f64 = 720.0;
/// The page shows phones a second drawing, since shrinking the wide one would make its text unreadable.
pub const NARROW: f64 = 380.0;

trait Drawing: Sync + Send {
    /// What it shows, for a reader who cannot see it.
    fn summary(&self) -> String;
    fn draw(&self, canvas: &mut Canvas);
    /// Its numbers, unrounded, under a line of headings.
    fn data(&self) -> Vec<Vec<String>>;
    /// The names whose marks can be coloured.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// A number for a chart's data.
fn exact(number: impl Into<Option<f64>>) -> String {
    number
        .into()
        .map(|number| number.to_string())
        .unwrap_or_default()
}

fn headings<const N: usize>(names: [&str; N]) -> Vec<Vec<String>> {
    vec![names.map(str::to_owned).to_vec()]
}

#[derive(Clone, Default)]
pub enum Colouring {
    #[default]
    Usual,
    ByLab,
    /// These names, as they are printed.
    Highlight(Vec<String>),
}

pub struct Figure {
    /// Its files' stem.
    pub name: String,
    pub title: String,
    /// How to read it.
    explanation: String,
    source: String,
    /// The lab of each name in it that has one.
    labs: BTreeMap<String, String>,
    drawing: Box<dyn Drawing>,
}

pub struct Drawn {
    pub svg: String,
    /// The estimates in it.
    pub keys: Vec<String>,
}

fn source(results: &Results) -> String {
    let run = &results.run;
    let files = run
        .inputs
        .first()
        .filter(|_| run.inputs.len() == 1)
        .map(|input| &input.file);
    let named = run.credit.as_ref().or(run.title.as_ref()).or(files);
    let data = named.map_or("the study's data", |name| name.trim_end_matches('.'));
    let notice = if run.simulated {
        format!(" {SIMULATED}")
    } else {
        String::new()
    };
    format!("Source: {data}; analysed with mirrortest.{notice}")
}

impl Figure {
    /// `{level}` in the explanation stands for the intervals' level.
    fn new(
        name: String,
        title: String,
        explanation: &str,
        results: &Results,
        drawing: Box<dyn Drawing>,
    ) -> Self {
        let names: foldhash::HashSet<&str> = drawing.names().into_iter().collect();
        let labs = results
            .run
            .labs
            .iter()
            .map(|(model, lab)| (results.name(model).to_owned(), lab.clone()));
        Self {
            name,
            title,
            explanation: explanation.replace("{level}", &format::level(results.settings.level)),
            source: source(results),
            labs: labs
                .filter(|(name, _)| names.contains(name.as_str()))
                .collect(),
            drawing,
        }
    }

    /// What an explanation says of colours is true only of the usual ones.
    fn explanation(&self, colouring: &Colouring) -> String {
        let is_usual = matches!(colouring, Colouring::Usual);
        let sentences = self.explanation.split_inclusive(". ");
        let kept: String = sentences
            .filter(|sentence| is_usual || !sentence.contains("grey"))
            .collect();
        kept.trim_end().to_owned()
    }

    pub fn description(&self, colouring: &Colouring) -> String {
        let stop = if self.title.ends_with(['?', '.']) {
            ""
        } else {
            "."
        };
        format!(
            "{}{stop} {} {}",
            self.title,
            self.explanation(colouring),
            self.drawing.summary()
        )
    }

    pub fn names(&self) -> Vec<&str> {
        self.drawing.names()
    }

    pub fn has_labs(&self) -> bool {
        self.labs
            .values()
            .any(|lab| Some(lab) != self.labs.values().next())
    }

    /// The labs with the most models here get the colours, and any others are grey.
    fn colour_by_lab(&self, canvas: &mut Canvas) {
        let mut labs = Vec::from_iter(by(&self.labs, |&(_, lab)| lab));
        labs.sort_by_key(|(_, models)| std::cmp::Reverse(models.len()));
        let mut legend: Vec<(String, Ink)> = Vec::new();
        for ((lab, models), ink) in labs.iter().zip(LABS) {
            canvas
                .accents
                .extend(models.iter().map(|&(name, _)| (name.clone(), ink)));
            legend.push(((*lab).clone(), ink));
        }
        if labs.len() > LABS.len() {
            legend.push(("other labs".to_owned(), NEUTRAL));
        }
        canvas.legend(&legend);
    }

    pub fn draw(&self, width: f64, colouring: &Colouring) -> Drawn {
        let mut canvas = Canvas::new(width);
        canvas.heading(&self.title);
        canvas.paragraph(&self.explanation(colouring), MUTED);
        canvas.bottom += 10.0;
        match colouring {
            Colouring::Usual => {}
            Colouring::ByLab => self.colour_by_lab(&mut canvas),
            Colouring::Highlight(names) => canvas
                .accents
                .extend(names.iter().map(|name| (name.clone(), ORANGE))),
        }
        self.drawing.draw(&mut canvas);
        canvas.bottom += 4.0;
        canvas.paragraph(&self.source, MUTED);
        Drawn {
            keys: std::mem::take(&mut canvas.keys),
            svg: canvas.finish(&self.description(colouring)),
        }
    }

    pub fn png(&self, colouring: &Colouring) -> Result<Vec<u8>> {
        png::from_svg(&self.draw(WIDE, colouring).svg)
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in self.drawing.data() {
            let cells = row.iter().map(|cell| {
                if cell.parse::<f64>().is_ok() {
                    cell.clone()
                } else {
                    escape::csv(cell).into_owned()
                }
            });
            writer
                .write_record(cells)
                .expect("the rows have one length, and go to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let svg = self.draw(WIDE, &Colouring::Usual).svg;
        write_file(
            &folder.join(format!("{}.png", self.name)),
            png::from_svg(&svg)?,
        )?;
        write_file(&folder.join(format!("{}.svg", self.name)), svg)
    }
}
