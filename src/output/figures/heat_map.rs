//! A grid of values in shades of one colour.

use super::canvas::{
    Anchor, Canvas, LINE_HEIGHT, MARGIN, MUTED, ORANGE, RAMP, TEXT, rectangle, shorten, widest,
};
use super::{Drawing, exact, headings};
use crate::analysis::evidence::Scope;
use crate::base::gather::by;
use crate::output::view::Lead;
use crate::results::Form;
use crate::results::format::{round, with_unit};
use crate::stats::describe::mean;
use crate::study::schema::Schema;

pub struct HeatMap {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row, column and value. A place without a value stays blank.
    pub values: Vec<(usize, usize, f64)>,
    /// Places to outline.
    pub marked: Vec<(usize, usize)>,
    /// The ends of the colour scale, where they should not follow the values.
    pub range: Option<[f64; 2]>,
    pub are_shares: bool,
    pub behind: Option<Behind>,
}

/// The study's rows behind the cells.
pub struct Behind {
    pub schema: &'static Schema,
    pub condition: String,
    /// For the rows and then the columns: the study's columns, and each one's value there.
    pub sides: [(&'static [&'static str], Vec<String>); 2],
}

impl Behind {
    fn lead(&self, places: &[usize]) -> Lead {
        let sides = self.sides.iter().zip(places);
        let values: Vec<_> = sides
            .map(|((columns, values), &place)| (*columns, values[place].as_str()))
            .collect();
        Lead::rows(&Scope::of_cell(self.schema, &self.condition, &values))
    }
}

/// With more, each row of cells is one mark, so that the page stays light.
const MOST_CELLS_MARKED: usize = 1600;

const LARGEST_CELL: f64 = 34.0;

/// Where the cells are on the canvas.
struct Grid {
    left: f64,
    top: f64,
    size: f64,
}

impl Grid {
    fn cell(&self, row: usize, column: usize, inset: f64) -> String {
        let gap = if self.size > 8.0 { 1.0 } else { -0.1 };
        let x = self.left + column as f64 * self.size + inset;
        let y = self.top + row as f64 * self.size + inset;
        let side = self.size - gap - 2.0 * inset;
        rectangle((x, y), side, side)
    }
}

/// The colour scale, with its middle at `y`.
fn draw_legend(canvas: &mut Canvas, left: f64, y: f64, [low, high]: [String; 2]) {
    const SWATCH: f64 = 22.0;
    let start = left.max(MARGIN + widest([&low]) + 6.0);
    for (index, ink) in RAMP.into_iter().enumerate() {
        let corner = (start + index as f64 * SWATCH, y - 6.0);
        canvas.fill(&rectangle(corner, SWATCH, 12.0), ink);
    }
    let end = start + RAMP.len() as f64 * SWATCH;
    canvas.text((start - 6.0, y), &low, Anchor::End, MUTED);
    canvas.text((end + 6.0, y), &high, Anchor::Start, MUTED);
    canvas.bottom = y + LINE_HEIGHT;
}

impl HeatMap {
    fn worded(&self, value: f64) -> String {
        if self.are_shares {
            with_unit(value, Form::Share, Some(0))
        } else {
            round(value, 2)
        }
    }

    fn grid(&self, canvas: &Canvas) -> Grid {
        let left = MARGIN + widest(&self.rows).min(canvas.width * 0.3) + 6.0;
        let largest = if self.range.is_some() && !self.are_shares {
            LARGEST_CELL / 2.0
        } else {
            LARGEST_CELL
        };
        Grid {
            left,
            top: canvas.bottom + widest(&self.columns).min(170.0) + 8.0,
            size: ((canvas.width - MARGIN - left) / self.columns.len() as f64).min(largest),
        }
    }

    fn draw_labels(&self, canvas: &mut Canvas, grid: &Grid, every: usize) {
        let Grid { left, top, size } = *grid;
        for (index, name) in self.rows.iter().enumerate().step_by(every) {
            let y = top + (index as f64 + 0.5) * size;
            let ink = canvas.accents.get(name).copied().unwrap_or(TEXT);
            canvas.text(
                (left - 6.0, y),
                &shorten(name, left - MARGIN - 6.0),
                Anchor::End,
                ink,
            );
        }
        for (index, name) in self.columns.iter().enumerate().step_by(every) {
            let x = left + (index as f64 + 0.5) * size;
            let ink = canvas.accents.get(name).copied().unwrap_or(TEXT);
            canvas.text((x, top - 8.0), &shorten(name, 170.0), Anchor::Upright, ink);
        }
    }

    fn draw_cells(&self, canvas: &mut Canvas, grid: &Grid, [low, high]: [f64; 2]) {
        let mut paths = vec![String::new(); RAMP.len()];
        for &(row, column, value) in &self.values {
            let share = if high > low {
                (value - low) / (high - low)
            } else {
                0.5
            };
            let shade = ((share * RAMP.len() as f64) as usize).min(RAMP.len() - 1);
            paths[shade] += &grid.cell(row, column, 0.0);
        }
        for (path, ink) in paths.iter().zip(RAMP) {
            if !path.is_empty() {
                canvas.fill(path, ink);
            }
        }
        if !self.marked.is_empty() {
            let thickness = (grid.size / 10.0).clamp(0.7, 2.2);
            let outlines: String = self
                .marked
                .iter()
                .map(|&(row, column)| grid.cell(row, column, thickness / 2.0))
                .collect();
            canvas.stroke(&outlines, ORANGE, thickness, false);
        }
    }

    fn draw_marks(&self, canvas: &mut Canvas, grid: &Grid) {
        let lead = |places: &[usize]| self.behind.as_ref().map(|behind| behind.lead(places));
        if self.values.len() <= MOST_CELLS_MARKED {
            for &(row, column, value) in &self.values {
                let words = format!(
                    "{}, {}: {}",
                    self.rows[row],
                    self.columns[column],
                    self.worded(value)
                );
                canvas.mark(&words, lead(&[row, column]).as_ref(), |canvas| {
                    canvas.target(&grid.cell(row, column, 0.0))
                });
            }
            return;
        }
        for (row, cells) in by(&self.values, |&&(row, ..)| row) {
            let mean = self.worded(mean(cells.iter().map(|&&(.., value)| value)));
            let corner = (grid.left, grid.top + row as f64 * grid.size);
            let band = rectangle(corner, self.columns.len() as f64 * grid.size, grid.size);
            canvas.mark(
                &format!("{}: {mean} on average", self.rows[row]),
                lead(&[row]).as_ref(),
                |canvas| canvas.target(&band),
            );
        }
    }

    fn extremes(&self) -> [f64; 2] {
        let values = || self.values.iter().map(|&(.., value)| value);
        [
            values().fold(f64::INFINITY, f64::min),
            values().fold(f64::NEG_INFINITY, f64::max),
        ]
    }
}

impl Drawing for HeatMap {
    fn data(&self) -> Vec<Vec<String>> {
        let cells = self.values.iter().map(|&(row, column, value)| {
            vec![
                self.rows[row].clone(),
                self.columns[column].clone(),
                exact(value),
            ]
        });
        headings(["row", "column", "value"])
            .into_iter()
            .chain(cells)
            .collect()
    }

    fn names(&self) -> Vec<&str> {
        self.rows
            .iter()
            .chain(&self.columns)
            .map(String::as_str)
            .collect()
    }

    fn summary(&self) -> String {
        let [low, high] = self.extremes().map(|end| self.worded(end));
        format!(
            "A grid of {} rows and {} columns, with values from {low} to {high}.",
            self.rows.len(),
            self.columns.len()
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let range = self.range.unwrap_or_else(|| self.extremes());
        let grid = self.grid(canvas);
        // Where cells are smaller than a line of text, only every few are labelled.
        let every = (12.5 / grid.size).ceil() as usize;
        self.draw_labels(canvas, &grid, every);
        self.draw_cells(canvas, &grid, range);
        self.draw_marks(canvas, &grid);
        let bottom = grid.top + self.rows.len() as f64 * grid.size;
        draw_legend(
            canvas,
            grid.left,
            bottom + 20.0,
            range.map(|end| self.worded(end)),
        );
        if every > 1 {
            canvas.paragraph(
                &format!("One row and column in {every} is labelled."),
                MUTED,
            );
        }
    }
}
