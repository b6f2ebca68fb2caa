//! The specification curve (Simonsohn, Simmons and Nelson, 2020): estimates in order, above the choices that gave them.

use std::collections::BTreeSet;

use super::Drawing;
use super::canvas::{
    Anchor, Axis, BLUE, Canvas, GRID, LINE_HEIGHT, MARGIN, MUTED, NEUTRAL, ORANGE, TEXT, rectangle,
    segment, widest,
};
use crate::results::{Form, format};
use crate::robust::grid::CHOICES;
use crate::table::old::Row;

/// One claim's rows of the `specifications` table, from the lowest estimate up.
pub struct Curve<'a> {
    pub rows: Vec<Row<'a>>,
    pub form: Form,
}

const HEIGHT: f64 = 170.0;

impl Drawing for Curve<'_> {
    fn summary(&self) -> String {
        let end = |row: Option<&Row<'_>>| {
            row.and_then(|row| row.number("estimate"))
                .map(|value| format::with_unit(value, self.form, None))
                .unwrap_or_default()
        };
        let holds = self
            .rows
            .iter()
            .filter(|row| row.text("verdict") == "holds")
            .count();
        format!(
            "{} estimates, from {} to {}. The claim holds in {holds}.",
            self.rows.len(),
            end(self.rows.first()),
            end(self.rows.last())
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let options = |choice: &str| {
            self.rows
                .iter()
                .map(|row| row.text(choice))
                .collect::<BTreeSet<&str>>()
        };
        let varied: Vec<(&str, BTreeSet<&str>)> = CHOICES
            .into_iter()
            .map(|choice| (choice, options(choice)))
            .filter(|(_, options)| options.len() > 1)
            .collect();
        let top = canvas.bottom + 6.0;
        let values = self
            .rows
            .iter()
            .flat_map(|row| ["estimate", "conf_low", "conf_high"].map(|column| row.number(column)))
            .flatten();
        let axis = Axis::new(
            values.chain(
                matches!(self.form, Form::Score | Form::Number | Form::Points).then_some(0.0),
            ),
            self.form,
            top + HEIGHT,
            top,
        );
        let labels = varied
            .iter()
            .flat_map(|(_, options)| options.iter().copied())
            .chain(axis.ticks.iter().map(|(_, label)| label.as_str()));
        let (left, right) = (MARGIN + widest(labels) + 18.0, canvas.width - MARGIN);
        let step = (right - left) / self.rows.len() as f64;
        let (x, thickness) = (
            |index: usize| left + (index as f64 + 0.5) * step,
            (step * 0.8).min(6.0),
        );
        canvas.y_axis(&axis, (left, right));

        for (verdict, ink) in [
            ("holds", BLUE),
            ("unsupported", NEUTRAL),
            ("contradicted", ORANGE),
        ] {
            let judged = self
                .rows
                .iter()
                .enumerate()
                .filter(|(_, row)| row.text("verdict") == verdict);
            let interval = |(index, row): (usize, &Row<'_>)| {
                Some(segment(
                    (x(index), axis.at(row.number("conf_low")?)),
                    (x(index), axis.at(row.number("conf_high")?)),
                ))
            };
            let path: String = judged.filter_map(interval).collect();
            if !path.is_empty() {
                canvas.stroke(&path, ink, (thickness * 100.0).round() / 100.0, false);
            }
        }
        let mark = |index: usize, y: f64, height: f64| {
            rectangle(
                (x(index) - thickness.max(0.8) / 2.0, y - height / 2.0),
                thickness.max(0.8),
                height,
            )
        };
        canvas.fill(
            &self
                .rows
                .iter()
                .enumerate()
                .filter_map(|(index, row)| Some(mark(index, axis.at(row.number("estimate")?), 4.0)))
                .collect::<String>(),
            TEXT,
        );

        let mut y = top + HEIGHT + 8.0;
        for (choice, options) in varied {
            y += LINE_HEIGHT + 4.0;
            canvas.text(
                (MARGIN, y),
                &format!("--{}", choice.replace('_', "-")),
                Anchor::Start,
                MUTED,
            );
            for option in options {
                y += LINE_HEIGHT;
                canvas.text((left - 6.0, y), option, Anchor::End, TEXT);
                canvas.stroke(&segment((left, y), (right, y)), GRID, 1.0, false);
                canvas.fill(
                    &(0..self.rows.len())
                        .filter(|&index| self.rows[index].text(choice) == option)
                        .map(|index| mark(index, y, 9.0))
                        .collect::<String>(),
                    MUTED,
                );
            }
        }
        canvas.bottom = y + LINE_HEIGHT;
    }
}
