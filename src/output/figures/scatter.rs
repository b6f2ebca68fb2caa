//! Scatter plots side by side, on one vertical scale.

use super::Drawing;
use super::canvas::{
    Anchor, Axis, BLUE, Canvas, LINE_HEIGHT, MARGIN, MUTED, ORANGE, TEXT, segment, widest, wrap,
};
use crate::results::Form;
use crate::stats::describe::{Scatter, mean};

pub struct Plot {
    pub heading: String,
    pub x_label: &'static str,
    pub points: Vec<(f64, f64)>,
}

pub struct Scatters(pub Vec<Plot>);

const HEIGHT: f64 = 230.0;

impl Drawing for Scatters {
    fn summary(&self) -> String {
        self.0
            .iter()
            .map(|plot| {
                format!(
                    "{}, {} points: {}.",
                    plot.x_label,
                    plot.points.len(),
                    plot.heading
                )
            })
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn draw(&self, canvas: &mut Canvas) {
        let across = if canvas.width > 500.0 {
            self.0.len()
        } else {
            1
        };
        let width = (canvas.width - MARGIN) / across as f64;
        for line in self.0.chunks(across) {
            let headings: Vec<Vec<String>> = line
                .iter()
                .map(|plot| wrap(&plot.heading, width - 2.0 * MARGIN))
                .collect();
            let heading_height =
                headings.iter().map(Vec::len).max().unwrap_or(1) as f64 * LINE_HEIGHT;
            let (middle, top) = (
                canvas.bottom + heading_height / 2.0,
                canvas.bottom + heading_height + 10.0,
            );
            let y_axis = Axis::new(
                self.0.iter().flat_map(|plot| &plot.points).map(|&(_, y)| y),
                Form::Score,
                top + HEIGHT,
                top,
            );
            for (column, (plot, heading)) in line.iter().zip(&headings).enumerate() {
                let start = MARGIN + column as f64 * width;
                let (left, right) = (
                    start + widest(y_axis.ticks.iter().map(|(_, label)| label)) + 8.0,
                    start + width - 14.0,
                );
                let (xs, ys): (Vec<f64>, Vec<f64>) = plot.points.iter().copied().unzip();
                let x_axis = Axis::new(xs.iter().copied(), Form::Score, left, right);
                canvas.lines((start, middle), heading, Anchor::Start, TEXT);
                canvas.y_axis(&y_axis, (left, right));
                canvas.x_axis(&x_axis, (top, top + HEIGHT), &[top + HEIGHT + 11.0]);
                canvas.text(
                    ((left + right) / 2.0, top + HEIGHT + 28.0),
                    plot.x_label,
                    Anchor::Middle,
                    MUTED,
                );
                plot.points
                    .iter()
                    .for_each(|&(x, y)| canvas.dot((x_axis.at(x), y_axis.at(y)), 4.5, BLUE, 0.6));
                let slope = Scatter::of(&xs, &ys).slope();
                let on_line = |x: f64| {
                    (
                        x_axis.at(x),
                        y_axis
                            .at(mean(ys.iter().copied()) + slope * (x - mean(xs.iter().copied()))),
                    )
                };
                let [from, to] = [
                    xs.iter().copied().fold(f64::INFINITY, f64::min),
                    xs.iter().copied().fold(f64::NEG_INFINITY, f64::max),
                ]
                .map(on_line);
                if slope.is_finite()
                    && [from.1, to.1]
                        .iter()
                        .all(|y| (top - 8.0..=top + HEIGHT + 4.0).contains(y))
                {
                    canvas.stroke(&segment(from, to), ORANGE, 2.0, false);
                }
            }
            canvas.bottom = top + HEIGHT + 44.0;
        }
    }
}
