//! A plan's precision and power by its size, with a line for each number of raters.

use std::collections::BTreeMap;

use super::canvas::{
    Anchor, Axis, BLUE, Canvas, GRID, LINE_HEIGHT, MARGIN, MUTED, ORANGE, TEXT, segment,
};
use super::{Drawing, exact, headings};
use crate::analysis::sections::plan::Planned;
use crate::base::spelling::counted;
use crate::results::Form;

const HEIGHT: f64 = 220.0;

/// A study's size along the horizontal axis, and a value.
type Point = (usize, f64);

struct Panel {
    heading: &'static str,
    form: Form,
    /// By the number of raters.
    lines: BTreeMap<usize, Vec<Point>>,
    cheapest: Option<Point>,
}

pub struct Lines {
    panels: [Panel; 2],
    /// A pilot without items has one line, along the raters.
    has_items: bool,
}

impl Lines {
    pub fn new(rows: &[Planned<'_>]) -> Self {
        let has_items = rows.iter().any(|row| row.items > 1);
        let panels = [
            Panel::new("Standard error", Form::Score, rows, has_items, |row| {
                Some(row.std_error)
            }),
            Panel::new("Power", Form::Share, rows, has_items, |row| row.power),
        ];
        Self { panels, has_items }
    }
}

impl Panel {
    fn new(
        heading: &'static str,
        form: Form,
        rows: &[Planned<'_>],
        has_items: bool,
        value: fn(&Planned<'_>) -> Option<f64>,
    ) -> Self {
        let mut panel = Self {
            heading,
            form,
            lines: BTreeMap::new(),
            cheapest: None,
        };
        for (row, value) in rows.iter().filter_map(|row| Some((row, value(row)?))) {
            let (line, along) = if has_items {
                (row.raters, row.items)
            } else {
                (0, row.raters)
            };
            if row.note == "cheapest" {
                panel.cheapest = Some((along, value));
            } else {
                panel.lines.entry(line).or_default().push((along, value));
            }
        }
        panel
    }

    fn draw(&self, canvas: &mut Canvas, unit: &str, (left, right): (f64, f64), top: f64) {
        let points = || self.lines.values().flatten().chain(&self.cheapest);
        let ends = if self.form == Form::Share {
            [0.0, 1.0]
        } else {
            [0.0; 2]
        };
        let axis = Axis::new(
            points().map(|&(_, value)| value).chain(ends),
            self.form,
            top + HEIGHT,
            top,
        );
        let [least, most] = [
            points().min_by_key(|point| point.0),
            points().max_by_key(|point| point.0),
        ]
        .map(|point| point.map_or(0.0, |point| (point.0 as f64).ln()));
        let x = |size: usize| {
            left + (right - left) * ((size as f64).ln() - least) / (most - least).max(1e-9)
        };
        canvas.text((left, top - LINE_HEIGHT), self.heading, Anchor::Start, TEXT);
        canvas.y_axis(&axis, (left, right));
        let mut last_tick = f64::NEG_INFINITY;
        for &(size, _) in self.lines.values().next().into_iter().flatten() {
            if x(size) - last_tick > 24.0 {
                canvas.stroke(
                    &segment((x(size), top), (x(size), top + HEIGHT)),
                    GRID,
                    1.0,
                    false,
                );
                canvas.text(
                    (x(size), top + HEIGHT + 11.0),
                    &size.to_string(),
                    Anchor::Middle,
                    MUTED,
                );
                last_tick = x(size);
            }
        }
        canvas.text(
            ((left + right) / 2.0, top + HEIGHT + 28.0),
            unit,
            Anchor::Middle,
            MUTED,
        );
        let mut labels = Vec::new();
        for (&raters, line) in &self.lines {
            let places: Vec<(f64, f64)> = line
                .iter()
                .map(|&(size, value)| (x(size), axis.at(value)))
                .collect();
            let path: String = places
                .windows(2)
                .map(|pair| segment(pair[0], pair[1]))
                .collect();
            canvas.stroke(&path, BLUE, 1.8, false);
            labels.extend(
                places
                    .last()
                    .filter(|_| raters > 0)
                    .map(|&(_, y)| (y, raters)),
            );
        }
        label_lines(canvas, labels, right + 5.0);
        if let Some((size, value)) = self.cheapest {
            canvas.dot((x(size), axis.at(value)), 4.5, ORANGE, 1.0);
        }
    }
}

/// Moves labels down where their lines end too close together.
fn label_lines(canvas: &mut Canvas, mut labels: Vec<(f64, usize)>, x: f64) {
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut free = f64::NEG_INFINITY;
    for (y, raters) in labels {
        canvas.text(
            (x, y.max(free)),
            &counted(raters, "rater"),
            Anchor::Start,
            TEXT,
        );
        free = y.max(free) + 13.0;
    }
}

impl Drawing for Lines {
    fn data(&self) -> Vec<Vec<String>> {
        let mut rows = headings(["measure", "line", "size", "value"]);
        for panel in &self.panels {
            for (line, points) in &panel.lines {
                rows.extend(points.iter().map(|&(size, value)| {
                    vec![
                        panel.heading.to_owned(),
                        line.to_string(),
                        size.to_string(),
                        exact(value),
                    ]
                }));
            }
        }
        rows
    }

    fn summary(&self) -> String {
        "The table of the plan has the same numbers.".to_owned()
    }

    fn draw(&self, canvas: &mut Canvas) {
        let across = if canvas.width > 500.0 { 2 } else { 1 };
        let width = (canvas.width - MARGIN) / across as f64;
        for panels in self.panels.chunks(across) {
            let top = canvas.bottom + 2.0 * LINE_HEIGHT;
            for (column, panel) in panels.iter().enumerate() {
                let start = MARGIN + column as f64 * width;
                panel.draw(
                    canvas,
                    if self.has_items { "items" } else { "raters" },
                    (start + 40.0, start + width - 75.0),
                    top,
                );
            }
            canvas.bottom = top + HEIGHT + 44.0;
        }
    }
}
