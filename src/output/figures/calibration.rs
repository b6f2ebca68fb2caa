//! The calibration at a glance: a row per headline, and a dot per scenario and size.

use std::collections::BTreeMap;

use super::canvas::{
    Anchor, Axis, BLUE, Canvas, GRID, LINE_HEIGHT, MARGIN, NEUTRAL, ORANGE, TEXT, rectangle, widest,
};
use super::{Drawing, Figure, exact, headings};
use crate::calibrate::{Measure, Row};
use crate::results::Form;

const ROW_HEIGHT: f64 = 19.0;
const GAP: f64 = 34.0;

struct Rates {
    rows: Vec<Row>,
    /// In the order of their first row.
    names: Vec<String>,
}

pub fn of_calibration(rows: &[Row]) -> Figure {
    let rows: Vec<Row> = rows.iter().filter(|row| row.headline).cloned().collect();
    let mut names = Vec::new();
    for row in &rows {
        if !names.contains(&row.statistic) {
            names.push(row.statistic.clone());
        }
    }
    Figure {
        name: "calibration".to_owned(),
        title: "Does \"supported\" mean it?".to_owned(),
        explanation: "Each dot is one scenario at one size. The bands are what is promised: 95% intervals that cover 93 to \
            97%, and at most 7% of findings supported where there is no effect. Grey dots are exceptions that the report \
            states, and orange dots break the promise."
            .to_owned(),
        source: crate::results::words::SIMULATED.to_owned(),
labs: BTreeMap::new(),
        drawing: Box::new(Rates { rows, names }),
    }
}

impl Rates {
    fn panel(
        &self,
        canvas: &mut Canvas,
        measure: Measure,
        title: &str,
        top: f64,
        [from, to]: [f64; 2],
    ) {
        let rows = self.rows.iter().filter(|row| row.measure == measure.name());
        let rates = rows.clone().filter_map(|row| row.rate);
        let axis = Axis::new(rates.chain(measure.promised()), Form::Share, from, to);
        let height = self.names.len() as f64 * ROW_HEIGHT;
        if measure != Measure::Power {
            let [left, right] = measure.promised().map(|rate| axis.at(rate));
            canvas.fill(&rectangle((left, top), right - left, height), GRID);
        }
        canvas.text(
            ((from + to) / 2.0, top - 9.0 - LINE_HEIGHT),
            title,
            Anchor::Middle,
            TEXT,
        );
        canvas.x_axis(&axis, (top, top + height), &[top - 9.0]);
        for row in rows {
            let place = self.names.iter().position(|name| *name == row.statistic);
            let ink = match row.verdict.as_str() {
                "ok" => BLUE,
                "declared" => NEUTRAL,
                _ => ORANGE,
            };
            if let (Some(place), Some(rate)) = (place, row.rate) {
                canvas.dot(
                    (axis.at(rate), top + (place as f64 + 0.5) * ROW_HEIGHT),
                    3.0,
                    ink,
                    0.55,
                );
            }
        }
    }
}

impl Drawing for Rates {
    fn data(&self) -> Vec<Vec<String>> {
        let rows = self
            .rows
            .iter()
            .map(|row| vec![row.statistic.clone(), row.measure.clone(), exact(row.rate)]);
        headings(["statistic", "measure", "rate"])
            .into_iter()
            .chain(rows)
            .collect()
    }

    fn summary(&self) -> String {
        let broken = self.rows.iter().filter(|row| row.breaks_promise()).count();
        format!("{broken} of {} rates break the promise.", self.rows.len())
    }

    fn draw(&self, canvas: &mut Canvas) {
        let (top, labels_end) = (
            canvas.bottom + 2.0 * LINE_HEIGHT + 4.0,
            MARGIN + widest(&self.names),
        );
        for (place, name) in self.names.iter().enumerate() {
            canvas.text(
                (labels_end, top + (place as f64 + 0.5) * ROW_HEIGHT),
                name,
                Anchor::End,
                TEXT,
            );
        }
        let panels = [
            (Measure::Coverage, "Coverage"),
            (Measure::FalseSupport, "Falsely supported"),
            (Measure::Power, "Power"),
        ];
        let width = (canvas.width - labels_end - 2.0 * MARGIN) / panels.len() as f64;
        for (place, (measure, title)) in panels.into_iter().enumerate() {
            let from = labels_end + place as f64 * width;
            self.panel(canvas, measure, title, top, [from + GAP, from + width]);
        }
        canvas.bottom = top + self.names.len() as f64 * ROW_HEIGHT + 4.0;
    }
}
