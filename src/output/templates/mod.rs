//! The templates of the report, and of a table in a web page.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Output, State, Value};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;

use crate::base::escape;

const TEMPLATES: [(&str, &str); 5] = [
    ("report.html", include_str!("report.html")),
    ("blocks.html", include_str!("blocks.html")),
    ("table.html", include_str!("table.html")),
    ("report.md", include_str!("report.md.j2")),
    ("report.css", include_str!("report.css")),
];
const SCRIPT: &str = concat!(
    include_str!("pages.js"),
    include_str!("evidence.js"),
    include_str!("charts.js")
);

/// Every text is escaped for its template's format, unless the template calls it safe.
fn write_value(out: &mut Output, state: &mut State, value: &Value) -> Result<(), minijinja::Error> {
    let written = match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) if state.name().ends_with(".md") => out.write_str(&escape::markdown(text)),
        Some(text) => out.write_str(&escape::html(text)),
        None => write!(out, "{value}"),
    };
    Ok(written?)
}

/// A passage with its line breaks, for an element that keeps them.
fn lines(text: &str) -> Value {
    let lines: Vec<String> = text.lines().map(escape::html).collect();
    Value::from_safe_string(lines.join("\n"))
}

fn in_address(text: &str) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'?').add(b' ');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn fill(name: &str, content: impl Serialize) -> String {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true);
    environment.set_syntax(syntax.build().expect("the delimiters are the usual ones"));
    // Only so that a macro's output counts as escaped already.
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_formatter(write_value);
    environment.add_filter("lines", lines);
    environment.add_filter("in_address", in_address);
    environment.add_global("script", Value::from_safe_string(SCRIPT.to_owned()));
    for (name, template) in TEMPLATES {
        environment
            .add_template(name, template)
            .expect("our templates are well formed");
    }
    let filled = environment
        .get_template(name)
        .and_then(|template| template.render(Serde(content)));
    filled.unwrap_or_else(|error| panic!("our templates use only what they are given: {error:#}"))
}
