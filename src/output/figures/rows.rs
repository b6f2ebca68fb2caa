//! One labelled row per estimate: a dot or a bar, its interval, and its value in words.

use super::Drawing;
use super::canvas::{
    Anchor, Axis, BLUE, Canvas, Ink, LINE_HEIGHT, MARGIN, MUTED, TEXT, rectangle, segment, shorten,
    widest, wrap,
};
use crate::results::{Estimate, Form, format};

pub struct Row {
    pub label: String,
    /// Rows that share a heading are set under it.
    pub heading: String,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub ink: Ink,
    /// Printed after the value, where there is room.
    pub note: String,
}

impl Row {
    pub fn new(label: &str, estimate: &Estimate) -> Option<Self> {
        Some(Self {
            label: label.to_owned(),
            heading: String::new(),
            value: estimate.estimate?,
            interval: estimate.interval(),
            ink: BLUE,
            note: String::new(),
        })
    }
}

pub struct Rows {
    pub rows: Vec<Row>,
    pub form: Form,
    /// Bars start from zero. Dots need no origin.
    pub has_bars: bool,
    /// A dashed line, and its name.
    pub reference: Option<(f64, &'static str)>,
    pub notes_heading: &'static str,
}

impl Rows {
    pub fn new(rows: impl IntoIterator<Item = Row>, form: Form) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            form,
            has_bars: false,
            reference: None,
            notes_heading: "",
        }
    }

    /// From the highest value down, within each heading.
    pub fn sorted(mut self) -> Self {
        self.rows
            .sort_by_key(|row| (row.heading.clone(), (-row.value * 1e9).round() as i64));
        self
    }
}

impl Drawing for Rows {
    fn summary(&self) -> String {
        let named = |row: &Row| {
            format!(
                "{} for {}",
                format::with_unit(row.value, self.form, None),
                row.label
            )
        };
        let by_value = |a: &&Row, b: &&Row| a.value.total_cmp(&b.value);
        match (
            self.rows.iter().min_by(by_value),
            self.rows.iter().max_by(by_value),
        ) {
            (Some(only), _) if self.rows.len() == 1 => format!("{}.", named(only)),
            (Some(lowest), Some(highest)) => {
                format!(
                    "{} values, from {} to {}.",
                    self.rows.len(),
                    named(lowest),
                    named(highest)
                )
            }
            _ => String::new(),
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        const MOST_LINES: usize = 4;
        let values: Vec<String> = self
            .rows
            .iter()
            .map(|row| format::value(row.value, self.form, None))
            .collect();
        let is_wide = canvas.width > 500.0;
        let notes_width = widest(
            self.rows
                .iter()
                .map(|row| row.note.as_str())
                .chain([self.notes_heading]),
        );
        let notes_width = if is_wide && notes_width > 0.0 {
            notes_width + 16.0
        } else {
            0.0
        };
        let label_width = widest(self.rows.iter().map(|row| &row.label)).min(canvas.width * 0.38);
        let values_end = canvas.width - MARGIN - notes_width;
        let ends = self
            .rows
            .iter()
            .flat_map(|row| row.interval.into_iter().flatten().chain([row.value]));
        let anchors = self
            .reference
            .map(|(value, _)| value)
            .into_iter()
            .chain(self.has_bars.then_some(0.0))
            .chain(
                [0.0, 1.0]
                    .into_iter()
                    .filter(|_| self.form == Form::Share && !self.has_bars),
            );
        let axis = Axis::new(
            ends.chain(anchors),
            self.form,
            MARGIN + label_width + 12.0,
            values_end - widest(&values) - 12.0,
        );

        let named_reference = self.reference.filter(|(_, name)| !name.is_empty());
        let top =
            canvas.bottom + LINE_HEIGHT * if named_reference.is_some() { 2.0 } else { 1.0 } + 4.0;
        let (mut y, mut placed, mut spans) = (top, Vec::new(), vec![(top, top)]);
        for (index, row) in self.rows.iter().enumerate() {
            if !row.heading.is_empty()
                && (index == 0 || self.rows[index - 1].heading != row.heading)
            {
                canvas.text(
                    (MARGIN, y + 15.0),
                    &shorten(&row.heading, canvas.width - 2.0 * MARGIN),
                    Anchor::Start,
                    MUTED,
                );
                y += 26.0;
                spans.push((y, y));
            }
            let mut lines = wrap(&row.label, label_width + 0.5);
            if lines.len() > MOST_LINES {
                let rest = lines.split_off(MOST_LINES - 1).concat();
                lines.push(shorten(&rest, label_width));
            }
            let height = lines.len() as f64 * LINE_HEIGHT + 6.0;
            placed.push((y + height / 2.0, lines));
            y += height;
            spans.last_mut().into_iter().for_each(|span| span.1 = y);
        }
        canvas.x_axis(
            &axis,
            (top, top),
            &[top - 9.0, y + 11.0][..if self.rows.len() > 12 { 2 } else { 1 }],
        );
        for &(from, to) in spans.iter().filter(|(from, to)| to > from) {
            canvas.x_axis(&axis, (from, to), &[]);
            if let Some((value, _)) = self.reference {
                canvas.stroke(
                    &segment((axis.at(value), from), (axis.at(value), to)),
                    MUTED,
                    1.2,
                    true,
                );
            }
        }
        if let Some((value, name)) = named_reference {
            canvas.text(
                (axis.at(value), top - 9.0 - LINE_HEIGHT),
                name,
                Anchor::Middle,
                TEXT,
            );
        }
        if notes_width > 0.0 {
            canvas.text(
                (canvas.width - MARGIN, top - 9.0),
                self.notes_heading,
                Anchor::End,
                MUTED,
            );
        }
        for ((row, value), (y, lines)) in self.rows.iter().zip(&values).zip(placed) {
            let x = axis.at(row.value);
            canvas.lines((MARGIN + label_width, y), &lines, Anchor::End, TEXT);
            if self.has_bars {
                canvas.fill(
                    &rectangle(
                        (x.min(axis.at(0.0)), y - 6.0),
                        (x - axis.at(0.0)).abs().max(1.0),
                        12.0,
                    ),
                    row.ink,
                );
            }
            if let Some([low, high]) = row.interval {
                let (ink, thickness) = if self.has_bars {
                    (TEXT, 1.2)
                } else {
                    (row.ink, 2.0)
                };
                canvas.stroke(
                    &segment((axis.at(low), y), (axis.at(high), y)),
                    ink,
                    thickness,
                    false,
                );
            }
            if !self.has_bars {
                canvas.dot((x, y), 4.0, row.ink, 1.0);
            }
            canvas.text((values_end, y), value, Anchor::End, TEXT);
            if notes_width > 0.0 {
                canvas.text((canvas.width - MARGIN, y), &row.note, Anchor::End, MUTED);
            }
        }
        canvas.bottom = y + if self.rows.len() > 12 { 22.0 } else { 4.0 };
    }
}
