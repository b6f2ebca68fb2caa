//! One labelled row per estimate: a dot or a bar, its interval, and its value in words.

use super::canvas::{
    Anchor, Axis, BLUE, Canvas, Ink, LINE_HEIGHT, MARGIN, MUTED, TEXT, rectangle, segment, shorten,
    widest, wrap,
};
use super::{Drawing, exact, headings};
use crate::output::view::Lead;
use crate::results::{Estimate, Form, format};

pub struct Row {
    pub label: String,
    pub key: String,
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
            key: estimate.key.clone(),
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
    /// How many rows from the middle are not drawn.
    left_out: usize,
}

impl Rows {
    pub fn new(rows: impl IntoIterator<Item = Row>, form: Form) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            form,
            has_bars: false,
            reference: None,
            notes_heading: "",
            left_out: 0,
        }
    }

    /// At most `most` rows, from both ends.
    pub fn ends(mut self, most: usize) -> Self {
        self.left_out = self.rows.len().saturating_sub(most);
        if self.left_out > 0 {
            self.rows.drain(most / 2..most / 2 + self.left_out);
        }
        self
    }

    /// From the highest value down, within each heading.
    pub fn sorted(mut self) -> Self {
        self.rows
            .sort_by_key(|row| (row.heading.clone(), (-row.value * 1e9).round() as i64));
        self
    }
}

/// How the width is shared out.
struct Columns {
    label_width: f64,
    axis: Axis,
    values_end: f64,
    has_notes: bool,
}

/// A row's label, in lines that are centred on `y`.
struct Label {
    y: f64,
    lines: Vec<String>,
}

/// How the height is shared out.
struct Stack {
    labels: Vec<Label>,
    /// The top and the bottom of each run of rows between headings.
    spans: Vec<(f64, f64)>,
    bottom: f64,
}

fn label_lines(label: &str, width: f64) -> Vec<String> {
    const MOST_LINES: usize = 4;
    let mut lines = wrap(label, width + 0.5);
    if lines.len() > MOST_LINES {
        let rest = lines.split_off(MOST_LINES - 1).concat();
        lines.push(shorten(&rest, width));
    }
    lines
}

impl Rows {
    fn value(&self, row: &Row) -> String {
        format::value(row.value, self.form, None)
    }

    fn in_words(&self, row: &Row) -> String {
        let value = format::with_unit(row.value, self.form, None);
        format!("{value} for {}", row.label)
    }

    /// Every value that the axis must reach.
    fn extent(&self) -> Vec<f64> {
        let mut values = Vec::new();
        for row in &self.rows {
            values.push(row.value);
            if let Some(interval) = row.interval {
                values.extend(interval);
            }
        }
        if let Some((value, _)) = self.reference {
            values.push(value);
        }
        if self.has_bars {
            values.push(0.0);
        } else if self.form == Form::Share {
            values.extend([0.0, 1.0]);
        }
        values
    }

    fn columns(&self, width: f64) -> Columns {
        let notes = self.rows.iter().map(|row| row.note.as_str());
        let widest_note = widest(notes.chain([self.notes_heading]));
        let has_notes = width > 500.0 && widest_note > 0.0;
        let notes_width = if has_notes { widest_note + 16.0 } else { 0.0 };
        let label_width = widest(self.rows.iter().map(|row| &row.label)).min(width * 0.38);
        let values_end = width - MARGIN - notes_width;
        let from = MARGIN + label_width + 12.0;
        let to = values_end - widest(self.rows.iter().map(|row| self.value(row))) - 12.0;
        Columns {
            label_width,
            axis: Axis::new(self.extent(), self.form, from, to),
            values_end,
            has_notes,
        }
    }

    /// Places the rows from `top` down, and draws the headings between them.
    fn stack(&self, canvas: &mut Canvas, top: f64, label_width: f64) -> Stack {
        let mut labels = Vec::new();
        let mut spans = Vec::new();
        let mut y = top;
        let mut span_top = top;
        for (index, row) in self.rows.iter().enumerate() {
            let is_first = index == 0 || self.rows[index - 1].heading != row.heading;
            if is_first && !row.heading.is_empty() {
                let heading = shorten(&row.heading, canvas.width - 2.0 * MARGIN);
                canvas.text((MARGIN, y + 15.0), &heading, Anchor::Start, MUTED);
                spans.push((span_top, y));
                y += 26.0;
                span_top = y;
            }
            let lines = label_lines(&row.label, label_width);
            let height = lines.len() as f64 * LINE_HEIGHT + 6.0;
            labels.push(Label {
                y: y + height / 2.0,
                lines,
            });
            y += height;
        }
        spans.push((span_top, y));
        spans.retain(|(from, to)| to > from);
        Stack {
            labels,
            spans,
            bottom: y,
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, columns: &Columns, row: &Row, label: &Label) {
        let (axis, ink) = (&columns.axis, canvas.ink_for(&row.label, row.ink));
        let (x, y) = (axis.at(row.value), label.y);
        let height = label.lines.len() as f64 * LINE_HEIGHT + 6.0;
        canvas.target(&rectangle((0.0, y - height / 2.0), canvas.width, height));
        let label_end = MARGIN + columns.label_width;
        canvas.lines((label_end, y), &label.lines, Anchor::End, TEXT);
        if self.has_bars {
            let zero = axis.at(0.0);
            let bar = rectangle((x.min(zero), y - 6.0), (x - zero).abs().max(1.0), 12.0);
            canvas.fill(&bar, ink);
        }
        if let Some([low, high]) = row.interval {
            let (ink, thickness) = if self.has_bars {
                (TEXT, 1.2)
            } else {
                (ink, 2.0)
            };
            let line = segment((axis.at(low), y), (axis.at(high), y));
            canvas.stroke(&line, ink, thickness, false);
        }
        if !self.has_bars {
            canvas.dot((x, y), 4.0, ink, 1.0);
        }
        canvas.text((columns.values_end, y), &self.value(row), Anchor::End, TEXT);
        if columns.has_notes {
            canvas.text((canvas.width - MARGIN, y), &row.note, Anchor::End, MUTED);
        }
    }
}

impl Drawing for Rows {
    fn data(&self) -> Vec<Vec<String>> {
        let mut rows = headings(["name", "group", "estimate", "conf_low", "conf_high", "key"]);
        for row in &self.rows {
            let [low, high] = [0, 1].map(|end| exact(row.interval.map(|ends| ends[end])));
            rows.push(vec![
                row.label.clone(),
                row.heading.clone(),
                exact(row.value),
                low,
                high,
                row.key.clone(),
            ]);
        }
        rows
    }

    fn names(&self) -> Vec<&str> {
        self.rows.iter().map(|row| row.label.as_str()).collect()
    }

    fn summary(&self) -> String {
        let by_value = |a: &&Row, b: &&Row| a.value.total_cmp(&b.value);
        let lowest = self.rows.iter().min_by(by_value);
        let highest = self.rows.iter().max_by(by_value);
        match (lowest, highest) {
            (Some(only), _) if self.rows.len() == 1 => format!("{}.", self.in_words(only)),
            (Some(lowest), Some(highest)) => format!(
                "{} values, from {} to {}.",
                self.rows.len(),
                self.in_words(lowest),
                self.in_words(highest)
            ),
            _ => String::new(),
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        let columns = self.columns(canvas.width);
        let axis = &columns.axis;
        let named_reference = self.reference.filter(|(_, name)| !name.is_empty());
        let lines_above = if named_reference.is_some() { 2.0 } else { 1.0 };
        let top = canvas.bottom + LINE_HEIGHT * lines_above + 4.0;
        let stack = self.stack(canvas, top, columns.label_width);

        // A long figure repeats its scale at the bottom.
        let is_long = self.rows.len() > 12;
        let mut scales = vec![top - 9.0];
        if is_long {
            scales.push(stack.bottom + 11.0);
        }
        canvas.x_axis(axis, (top, top), &scales);
        for (from, to) in stack.spans {
            canvas.x_axis(axis, (from, to), &[]);
            if let Some((value, _)) = self.reference {
                let x = axis.at(value);
                canvas.stroke(&segment((x, from), (x, to)), MUTED, 1.2, true);
            }
        }
        if let Some((value, name)) = named_reference {
            let place = (axis.at(value), top - 9.0 - LINE_HEIGHT);
            canvas.text(place, name, Anchor::Middle, TEXT);
        }
        if columns.has_notes {
            let place = (canvas.width - MARGIN, top - 9.0);
            canvas.text(place, self.notes_heading, Anchor::End, MUTED);
        }
        for (row, label) in self.rows.iter().zip(&stack.labels) {
            let interval = row
                .interval
                .map(|ends| format!(" ({})", format::range(ends, self.form, None)));
            let words = format!(
                "{}: {}{}",
                row.label,
                format::with_unit(row.value, self.form, None),
                interval.unwrap_or_default()
            );
            let lead = Lead::Key(row.key.clone());
            canvas.mark(&words, Some(&lead), |canvas| {
                self.draw_row(canvas, &columns, row, label)
            });
        }
        canvas.bottom = stack.bottom + if is_long { 22.0 } else { 4.0 };
        if self.left_out > 0 {
            canvas.paragraph(
                &format!("The {} in the middle are left out.", self.left_out),
                MUTED,
            );
        }
    }
}
