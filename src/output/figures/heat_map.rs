//! A grid of values in shades of one colour.

use super::Drawing;
use super::canvas::{
    Anchor, Canvas, LINE_HEIGHT, MARGIN, MUTED, ORANGE, RAMP, TEXT, rectangle, shorten, widest,
};
use crate::results::format::round;

pub struct HeatMap {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row, column and value. A place without a value stays blank.
    pub values: Vec<(usize, usize, f64)>,
    /// Places to outline.
    pub marked: Vec<(usize, usize)>,
    /// The ends of the colour scale, where they should not follow the values.
    pub range: Option<[f64; 2]>,
}

const LARGEST_CELL: f64 = 34.0;

impl HeatMap {
    fn extremes(&self) -> [f64; 2] {
        let values = || self.values.iter().map(|&(.., value)| value);
        [
            values().fold(f64::INFINITY, f64::min),
            values().fold(f64::NEG_INFINITY, f64::max),
        ]
    }
}

impl Drawing for HeatMap {
    fn summary(&self) -> String {
        let [low, high] = self.extremes().map(|end| round(end, 2));
        format!(
            "A grid of {} rows and {} columns, with values from {low} to {high}.",
            self.rows.len(),
            self.columns.len()
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let [low, high] = self.range.unwrap_or_else(|| self.extremes());
        let left = MARGIN + widest(&self.rows).min(canvas.width * 0.3) + 6.0;
        let top = canvas.bottom + widest(&self.columns).min(170.0) + 8.0;
        let size = ((canvas.width - MARGIN - left) / self.columns.len() as f64).min(
            if self.range.is_some() {
                LARGEST_CELL / 2.0
            } else {
                LARGEST_CELL
            },
        );
        // Where cells are smaller than a line of text, only every few are labelled.
        let every = (12.5 / size).ceil() as usize;
        for (index, name) in self.rows.iter().enumerate().step_by(every) {
            canvas.text(
                (left - 6.0, top + (index as f64 + 0.5) * size),
                &shorten(name, left - MARGIN - 6.0),
                Anchor::End,
                TEXT,
            );
        }
        for (index, name) in self.columns.iter().enumerate().step_by(every) {
            canvas.text(
                (left + (index as f64 + 0.5) * size, top - 8.0),
                &shorten(name, 170.0),
                Anchor::Upright,
                TEXT,
            );
        }
        let gap = if size > 8.0 { 1.0 } else { -0.1 };
        let place = |row: usize, column: usize, inset: f64| {
            rectangle(
                (
                    left + column as f64 * size + inset,
                    top + row as f64 * size + inset,
                ),
                size - gap - 2.0 * inset,
                size - gap - 2.0 * inset,
            )
        };
        let mut paths = vec![String::new(); RAMP.len()];
        for &(row, column, value) in &self.values {
            let share = if high > low {
                (value - low) / (high - low)
            } else {
                0.5
            };
            paths[((share * RAMP.len() as f64) as usize).min(RAMP.len() - 1)] +=
                &place(row, column, 0.0);
        }
        paths
            .iter()
            .zip(RAMP)
            .filter(|(path, _)| !path.is_empty())
            .for_each(|(path, ink)| canvas.fill(path, ink));
        if !self.marked.is_empty() {
            let thickness = (size / 10.0).clamp(0.7, 2.2);
            canvas.stroke(
                &self
                    .marked
                    .iter()
                    .map(|&(row, column)| place(row, column, thickness / 2.0))
                    .collect::<String>(),
                ORANGE,
                thickness,
                false,
            );
        }

        let (y, swatch, start) = (
            top + self.rows.len() as f64 * size + 20.0,
            22.0,
            left.max(MARGIN + widest([round(low, 2)]) + 6.0),
        );
        RAMP.into_iter().enumerate().for_each(|(index, ink)| {
            canvas.fill(
                &rectangle((start + index as f64 * swatch, y - 6.0), swatch, 12.0),
                ink,
            )
        });
        canvas.text((start - 6.0, y), &round(low, 2), Anchor::End, MUTED);
        canvas.text(
            (start + RAMP.len() as f64 * swatch + 6.0, y),
            &round(high, 2),
            Anchor::Start,
            MUTED,
        );
        canvas.bottom = y + LINE_HEIGHT;
        if every > 1 {
            canvas.paragraph(
                &format!("One row and column in {every} is labelled."),
                MUTED,
            );
        }
    }
}
