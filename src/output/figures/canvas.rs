//! A small SVG canvas that measures its text, so that labels can be laid out without clipping or overlap.
//!
//! Each mark has a light-mode colour and a class, through which the report's page recolours it for dark mode.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

pub use super::axis::Axis;
use crate::base::escape;
use crate::output::view::Lead;

pub const FONT_FAMILY: &str = "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif";
pub const TEXT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 15.0;
pub const MARGIN: f64 = 10.0;

/// The font of the PNG files. It is wider than the system fonts that a browser uses, so what fits it fits those.
pub static FONT: LazyLock<ttf_parser::Face<'static>> = LazyLock::new(|| {
    ttf_parser::Face::parse(dejavu::sans::regular(), 0).expect("the font is embedded")
});

#[derive(Clone, Copy, PartialEq)]
pub struct Ink {
    pub class: &'static str,
    pub colour: &'static str,
}

const fn ink(class: &'static str, colour: &'static str) -> Ink {
    Ink { class, colour }
}

pub const PAPER: Ink = ink("paper", "#ffffff");
pub const TEXT: Ink = ink("text", "#1d2129");
pub const MUTED: Ink = ink("muted", "#5c6470");
pub const GRID: Ink = ink("grid", "#e2e5ea");
pub const NEUTRAL: Ink = ink("neutral", "#a5abb5");
// From Okabe and Ito's palette, which stays distinct under every common form of colour blindness.
pub const BLUE: Ink = ink("blue", "#0072b2");
pub const ORANGE: Ink = ink("orange", "#d55e00");
pub const LABS: [Ink; 7] = [
    BLUE,
    ORANGE,
    ink("green", "#009e73"),
    ink("pink", "#cc79a7"),
    ink("gold", "#e69f00"),
    ink("sky", "#8fcdf0"),
    TEXT,
];
/// One hue from light to dark, so that order shows without any colour vision.
pub const RAMP: [Ink; 7] = [
    ink("ramp0", "#eef4fb"),
    ink("ramp1", "#cfe1f2"),
    ink("ramp2", "#a3c8e4"),
    ink("ramp3", "#6aa9d3"),
    ink("ramp4", "#3a86bd"),
    ink("ramp5", "#1a5fa0"),
    ink("ramp6", "#0a3870"),
];

/// A character's width in ems. One that the font lacks is taken to be wide.
fn advance(c: char) -> f64 {
    match FONT
        .glyph_index(c)
        .and_then(|glyph| FONT.glyph_hor_advance(glyph))
    {
        Some(units) => f64::from(units) / f64::from(FONT.units_per_em()),
        None => 1.1,
    }
}

pub fn text_width(text: &str) -> f64 {
    text.chars().map(advance).sum::<f64>() * TEXT_SIZE
}

/// Lines that each fit `width`, broken after a space, slash or hyphen where there is one.
pub fn wrap(text: &str, width: f64) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for piece in escape::plain(text).split_inclusive([' ', '/', '-', '_']) {
        if !line.is_empty() && text_width(&line) + text_width(piece.trim_end()) > width {
            lines.push(std::mem::take(&mut line));
        }
        for c in piece.chars() {
            if !line.is_empty()
                && c != ' '
                && text_width(&line) + text_width(c.encode_utf8(&mut [0; 4])) > width
            {
                lines.push(std::mem::take(&mut line));
            }
            line.push(c);
        }
    }
    lines
        .into_iter()
        .chain([line])
        .map(|line| line.trim_end().to_owned())
        .collect()
}

/// The text on one line, with its middle taken out if need be: names tend to differ at their ends.
pub fn shorten(text: &str, width: f64) -> String {
    let characters: Vec<char> = escape::plain(text).chars().collect();
    let whole: String = characters.iter().collect();
    let shorter = (1..characters.len().min(200))
        .rev()
        .map(|count| elided(&characters, count));
    // Where not one character fits, nothing is shown.
    std::iter::once(whole)
        .chain(shorter)
        .find(|text| text_width(text) <= width + 0.01)
        .unwrap_or_default()
}

/// Keeps `count` characters, a third of them from the start and the rest from the end.
fn elided(characters: &[char], count: usize) -> String {
    let start = &characters[..count / 3];
    let end = &characters[characters.len() - (count - count / 3)..];
    start.iter().chain(&['…']).chain(end).collect()
}

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> f64 {
    texts
        .into_iter()
        .map(|text| text_width(text.as_ref()))
        .fold(0.0, f64::max)
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Starts at the point and reads upward.
    Upright,
}

pub struct Canvas {
    pub width: f64,
    /// How far down the canvas is in use.
    pub bottom: f64,
    /// The colour of each name that stands out. Where there are any, the other names are grey.
    pub accents: BTreeMap<String, Ink>,
    /// The keys that its marks lead to.
    pub keys: Vec<String>,
    body: String,
}

impl Canvas {
    pub fn new(width: f64) -> Self {
        Self {
            width,
            bottom: MARGIN,
            accents: BTreeMap::new(),
            keys: Vec::new(),
            body: String::new(),
        }
    }

    pub fn ink_for(&self, name: &str, usual: Ink) -> Ink {
        let otherwise = if self.accents.is_empty() {
            usual
        } else {
            NEUTRAL
        };
        self.accents.get(name).copied().unwrap_or(otherwise)
    }

    /// Groups what `draw` draws into one mark, which shows `words` when it is pointed at.
    pub fn mark(&mut self, words: &str, lead: Option<&Lead>, draw: impl FnOnce(&mut Self)) {
        let attribute = match lead {
            Some(Lead::Key(key)) => {
                self.keys.push(key.clone());
                format!(" data-key=\"{}\"", escape::html(key))
            }
            Some(Lead::Rows(scope)) => format!(" data-rows=\"{}\"", escape::html(scope)),
            None => String::new(),
        };
        let _ = write!(
            self.body,
            "<g class=\"mark\"{attribute}><title>{}</title>",
            escape::html(words)
        );
        draw(self);
        self.body += "</g>\n";
    }

    /// An unseen area that makes a mark easy to point at.
    pub fn target(&mut self, path: &str) {
        let _ = write!(
            self.body,
            "<path d=\"{path}\" class=\"target\" fill-opacity=\"0\"/>"
        );
    }

    /// Coloured dots and their names, below what is there.
    pub fn legend(&mut self, entries: &[(String, Ink)]) {
        let mut x = MARGIN;
        for (name, ink) in entries {
            let name = shorten(name, self.width / 2.0);
            let width = text_width(&name) + 26.0;
            if x + width > self.width {
                (x, self.bottom) = (MARGIN, self.bottom + LINE_HEIGHT);
            }
            let y = self.bottom + LINE_HEIGHT / 2.0;
            self.dot((x + 4.0, y), 4.0, *ink, 1.0);
            self.text((x + 12.0, y), &name, Anchor::Start, TEXT);
            x += width;
        }
        self.bottom += LINE_HEIGHT + 6.0;
    }

    /// `y` is the middle of the line of text.
    pub fn text(&mut self, (x, y): (f64, f64), text: &str, anchor: Anchor, ink: Ink) {
        let placement = match anchor {
            Anchor::Start => format!("x=\"{x:.1}\" y=\"{:.1}\"", y + 4.2),
            Anchor::Middle => format!("x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"middle\"", y + 4.2),
            Anchor::End => format!("x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"end\"", y + 4.2),
            Anchor::Upright => {
                format!("transform=\"translate({:.1} {y:.1}) rotate(-90)\"", x + 4.2)
            }
        };
        let _ = writeln!(
            self.body,
            "<text {placement} class=\"fill-{}\" fill=\"{}\">{}</text>",
            ink.class,
            ink.colour,
            escape::html(text)
        );
    }

    /// Several lines, centred on `y`.
    pub fn lines(&mut self, (x, y): (f64, f64), lines: &[String], anchor: Anchor, ink: Ink) {
        for (index, line) in lines.iter().enumerate() {
            self.text(
                (
                    x,
                    y + (index as f64 - (lines.len() as f64 - 1.0) / 2.0) * LINE_HEIGHT,
                ),
                line,
                anchor,
                ink,
            );
        }
    }

    /// Wrapped text across the canvas, below what is there.
    pub fn paragraph(&mut self, text: &str, ink: Ink) {
        for line in wrap(text, self.width - 2.0 * MARGIN) {
            self.text(
                (MARGIN, self.bottom + LINE_HEIGHT / 2.0),
                &line,
                Anchor::Start,
                ink,
            );
            self.bottom += LINE_HEIGHT;
        }
    }

    pub fn heading(&mut self, text: &str) {
        const SCALE: f64 = 1.25;
        let _ = writeln!(self.body, "<g font-size=\"{}\">", TEXT_SIZE * SCALE);
        for line in wrap(text, (self.width - 2.0 * MARGIN) / SCALE) {
            self.text(
                (MARGIN, self.bottom + LINE_HEIGHT * SCALE / 2.0),
                &line,
                Anchor::Start,
                TEXT,
            );
            self.bottom += LINE_HEIGHT * SCALE + 2.0;
        }
        self.body += "</g>\n";
    }

    /// Strokes an SVG path.
    pub fn stroke(&mut self, path: &str, ink: Ink, thickness: f64, is_dashed: bool) {
        let dashes = if is_dashed {
            " stroke-dasharray=\"4 3\""
        } else {
            ""
        };
        let _ = writeln!(
            self.body,
            "<path d=\"{path}\" class=\"stroke-{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{thickness}\"{dashes}/>",
            ink.class, ink.colour
        );
    }

    pub fn fill(&mut self, path: &str, ink: Ink) {
        let _ = writeln!(
            self.body,
            "<path d=\"{path}\" class=\"fill-{}\" fill=\"{}\"/>",
            ink.class, ink.colour
        );
    }

    pub fn dot(&mut self, (x, y): (f64, f64), radius: f64, ink: Ink, opacity: f64) {
        let _ = writeln!(
            self.body,
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" class=\"fill-{}\" fill=\"{}\" opacity=\"{opacity}\"/>",
            ink.class, ink.colour
        );
    }

    /// Upright grid lines from `top` to `bottom`, labelled at `labels`.
    pub fn x_axis(&mut self, axis: &Axis, (top, bottom): (f64, f64), labels: &[f64]) {
        let mut free_from = 0.0;
        for (tick, label) in &axis.ticks {
            let (x, half) = (axis.at(*tick), text_width(label) / 2.0);
            self.stroke(&segment((x, top), (x, bottom)), GRID, 1.0, false);
            if x - half >= free_from && x + half <= self.width {
                for &y in labels {
                    self.text((x, y), label, Anchor::Middle, MUTED);
                }
                free_from = x + half + 4.0;
            }
        }
    }

    /// Level grid lines from `left` to `right`, labelled on the left.
    pub fn y_axis(&mut self, axis: &Axis, (left, right): (f64, f64)) {
        for (tick, label) in &axis.ticks {
            self.stroke(
                &segment((left, axis.at(*tick)), (right, axis.at(*tick))),
                GRID,
                1.0,
                false,
            );
            self.text((left - 6.0, axis.at(*tick)), label, Anchor::End, MUTED);
        }
    }

    pub fn finish(self, description: &str) -> String {
        let width = self.width.ceil();
        let height = (self.bottom + MARGIN).ceil();
        let description = escape::html(description);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" role=\"img\" aria-label=\"{description}\" \
             font-family=\"{FONT_FAMILY}\" font-size=\"{TEXT_SIZE}\">\n<desc>{description}</desc>\n\
             <rect width=\"{width}\" height=\"{height}\" class=\"fill-{}\" fill=\"{}\"/>\n{}</svg>\n",
            PAPER.class, PAPER.colour, self.body
        )
    }
}

pub fn segment((x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> String {
    format!("M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}")
}

pub fn rectangle((x, y): (f64, f64), width: f64, height: f64) -> String {
    format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}h{:.1}z", -width)
}
