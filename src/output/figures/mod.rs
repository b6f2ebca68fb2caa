//! Figures, drawn from the estimates and tables alone.

mod calibration;
mod canvas;
mod curve;
mod dendrogram;
mod heat_map;
mod lines;
mod png;
mod rows;
mod scatter;
mod sections;

use std::path::Path;

pub use calibration::of_calibration;
use canvas::{Canvas, MUTED};
pub use curve::of_claim;
pub use sections::of_section;

use crate::base::error::Result;
use crate::base::folder::write_file;
use crate::results::words::SIMULATED;
use crate::results::{Results, format};

pub const WIDE: f64 = 720.0;
/// The page shows phones a second drawing, since shrinking the wide one would make its text unreadable.
pub const NARROW: f64 = 380.0;

trait Drawing: Sync {
    /// What it shows, for a reader who cannot see it.
    fn summary(&self) -> String;
    fn draw(&self, canvas: &mut Canvas);
}

pub struct Figure {
    /// Its files' stem.
    pub name: String,
    pub title: String,
    /// How to read it.
    explanation: String,
    is_simulated: bool,
    drawing: Box<dyn Drawing>,
}

impl Figure {
    /// `{level}` in the explanation stands for the intervals' level.
    fn new(
        name: String,
        title: String,
        explanation: &str,
        results: &Results,
        drawing: impl Drawing + 'static,
    ) -> Self {
        Self {
            name,
            title,
            explanation: explanation.replace("{level}", &format::level(results.settings.level)),
            is_simulated: results.run.simulated,
            drawing: Box::new(drawing),
        }
    }

    pub fn description(&self) -> String {
        let stop = if self.title.ends_with('?') { "" } else { "." };
        format!(
            "{}{stop} {} {}",
            self.title,
            self.explanation,
            self.drawing.summary()
        )
    }

    pub fn svg(&self, width: f64) -> String {
        let mut canvas = Canvas::new(width);
        canvas.heading(&self.title);
        canvas.paragraph(&self.explanation, MUTED);
        canvas.bottom += 10.0;
        self.drawing.draw(&mut canvas);
        if self.is_simulated {
            canvas.bottom += 4.0;
            canvas.paragraph(SIMULATED, MUTED);
        }
        canvas.finish(&self.description())
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let svg = self.svg(WIDE);
        write_file(
            &folder.join(format!("{}.png", self.name)),
            png::from_svg(&svg)?,
        )?;
        write_file(&folder.join(format!("{}.svg", self.name)), svg)
    }
}
