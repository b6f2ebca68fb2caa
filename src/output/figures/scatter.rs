//! Scatter plots side by side, on one vertical scale.

use super::canvas::{
    Anchor, Axis, BLUE, Canvas, LINE_HEIGHT, MARGIN, MUTED, ORANGE, TEXT, segment, widest, wrap,
};
use super::{Drawing, exact, headings};
use crate::output::view::Lead;
use crate::results::Form;
use crate::results::format::round;
use crate::stats::describe::{Scatter, mean};

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub model: String,
    /// What it is of.
    pub words: String,
    pub lead: Lead,
}

pub struct Plot {
    pub heading: String,
    pub x_label: &'static str,
    pub points: Vec<Point>,
}

pub struct Scatters(pub Vec<Plot>);

const HEIGHT: f64 = 230.0;

impl Plot {
    fn summary(&self) -> String {
        let count = self.points.len();
        format!("{}, {count} points: {}.", self.x_label, self.heading)
    }

    fn draw(&self, canvas: &mut Canvas, y_axis: &Axis, (left, right): (f64, f64), top: f64) {
        let bottom = top + HEIGHT;
        let (xs, ys): (Vec<f64>, Vec<f64>) =
            self.points.iter().map(|point| (point.x, point.y)).unzip();
        let x_axis = Axis::new(xs.iter().copied(), Form::Score, left, right);
        canvas.y_axis(y_axis, (left, right));
        canvas.x_axis(&x_axis, (top, bottom), &[bottom + 11.0]);
        let middle = (left + right) / 2.0;
        canvas.text((middle, bottom + 28.0), self.x_label, Anchor::Middle, MUTED);
        for point in &self.points {
            let words = format!(
                "{}: {}. {}: {}",
                point.words,
                round(point.y, 2),
                self.x_label,
                round(point.x, 2)
            );
            let (place, ink) = (
                (x_axis.at(point.x), y_axis.at(point.y)),
                canvas.ink_for(&point.model, BLUE),
            );
            canvas.mark(&words, Some(&point.lead), |canvas| {
                canvas.dot(place, 4.5, ink, 0.7)
            });
        }
        let [from, to] = fitted_line(&xs, &ys).map(|(x, y)| (x_axis.at(x), y_axis.at(y)));
        let is_inside = |(_, y): (f64, f64)| (top - 8.0..=bottom + 4.0).contains(&y);
        if is_inside(from) && is_inside(to) {
            canvas.stroke(&segment(from, to), ORANGE, 2.0, false);
        }
    }
}

/// The ends of the least-squares line. Their heights are NaN where it has no slope.
fn fitted_line(xs: &[f64], ys: &[f64]) -> [(f64, f64); 2] {
    let slope = Scatter::of(xs, ys).slope();
    let (mean_x, mean_y) = (mean(xs.iter().copied()), mean(ys.iter().copied()));
    let lowest = xs.iter().copied().fold(f64::INFINITY, f64::min);
    let highest = xs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    [lowest, highest].map(|x| (x, mean_y + slope * (x - mean_x)))
}

impl Drawing for Scatters {
    fn data(&self) -> Vec<Vec<String>> {
        let mut rows = headings(["point", "against", "x", "y"]);
        for plot in &self.0 {
            rows.extend(plot.points.iter().map(|point| {
                vec![
                    point.words.clone(),
                    plot.x_label.to_owned(),
                    exact(point.x),
                    exact(point.y),
                ]
            }));
        }
        rows
    }

    fn names(&self) -> Vec<&str> {
        self.0
            .iter()
            .flat_map(|plot| &plot.points)
            .map(|point| point.model.as_str())
            .collect()
    }

    fn summary(&self) -> String {
        let each: Vec<String> = self.0.iter().map(Plot::summary).collect();
        each.join(" ")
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
            let middle = canvas.bottom + heading_height / 2.0;
            let top = canvas.bottom + heading_height + 10.0;
            let y_axis = Axis::new(
                self.0
                    .iter()
                    .flat_map(|plot| &plot.points)
                    .map(|point| point.y),
                Form::Score,
                top + HEIGHT,
                top,
            );
            for (column, (plot, heading)) in line.iter().zip(&headings).enumerate() {
                let start = MARGIN + column as f64 * width;
                let left = start + widest(y_axis.ticks.iter().map(|(_, label)| label)) + 8.0;
                canvas.lines((start, middle), heading, Anchor::Start, TEXT);
                plot.draw(canvas, &y_axis, (left, start + width - 14.0), top);
            }
            canvas.bottom = top + HEIGHT + 44.0;
        }
    }
}
