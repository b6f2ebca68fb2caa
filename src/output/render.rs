//! Fills a draft's `{{ number("KEY") }}` and the like, through minijinja.

use std::sync::Arc;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};

use super::escape;
use super::view::View;
use crate::error::{Error, Result};
use crate::results::{Estimate, Results};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Markup {
    Markdown,
    Html,
    Tex,
    Plain,
}

impl Markup {
    /// By the file's extension, looking through a template's own, as in `draft.md.j2`.
    pub fn of(file: &str) -> Option<Self> {
        file.to_lowercase().rsplit('.').take(2).find_map(|extension| match extension {
            "md" | "markdown" | "qmd" | "rmd" => Some(Markup::Markdown),
            "html" | "htm" => Some(Markup::Html),
            "tex" | "latex" => Some(Markup::Tex),
            "txt" => Some(Markup::Plain),
            _ => None,
        })
    }

    fn escape(self, text: &str) -> String {
        match self {
            Markup::Markdown => escape::markdown(text),
            Markup::Html => escape::html(text),
            Markup::Tex => escape::tex(text),
            Markup::Plain => escape::plain(text).into_owned(),
        }
    }

    fn table(self, view: &View) -> String {
        match self {
            Markup::Markdown | Markup::Plain => view.markdown(),
            Markup::Html => view.html(&|_, content| content.to_owned()),
            Markup::Tex => view.latex(),
        }
    }
}

const MOST_DECIMALS: usize = 12;

/// Given by position or as `decimals=`.
fn decimals(given: Option<usize>, named: &Kwargs) -> Result<Option<usize>, minijinja::Error> {
    let decimals = given.or(named.get("decimals")?).map(|decimals: usize| decimals.min(MOST_DECIMALS));
    named.assert_all_used().map(|()| decimals)
}

fn failure(error: Error) -> minijinja::Error {
    minijinja::Error::new(ErrorKind::InvalidOperation, "").with_source(error)
}

pub fn render(name: &str, template: &str, markup: Markup, results: Results) -> Result<String> {
    let results = Arc::new(results);
    let mut environment = Environment::new();
    // `{#` starts an anchor in Markdown and an argument in TeX, and `{%` ends a line in TeX, so neither can be syntax there.
    let mut syntax = SyntaxConfig::builder();
    syntax.keep_trailing_newline(true).comment_delimiters("{##", "##}");
    if markup == Markup::Tex {
        syntax.block_delimiters("((*", "*))");
    }
    environment.set_syntax(syntax.build().map_err(Error::new)?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);

    type Form = fn(&Results, &Estimate, Option<usize>) -> Result<String>;
    let forms: [(&str, Form); 3] = [
        ("number", Results::number),
        ("interval", Results::interval),
        ("sentence", |results, estimate, decimals| Ok(results.sentence(estimate, decimals))),
    ];
    for (function, form) in forms {
        let results = Arc::clone(&results);
        environment.add_function(function, move |key: &str, given: Option<usize>, named: Kwargs| {
            let decimals = decimals(given, &named)?;
            results
                .require(key)
                .and_then(|estimate| form(&results, estimate, decimals))
                .map(|text| markup.escape(&text))
                .map_err(failure)
        });
    }
    environment.add_function("table", move |name: &str, given: Option<usize>, named: Kwargs| {
        let decimals = decimals(given, &named)?;
        results.any_table(name).map(|table| markup.table(&View::new(&table, Some(&results), decimals))).map_err(failure)
    });

    environment.render_str(&keep_own_braces(template, markup), ()).map_err(|cause| {
        let ours = std::error::Error::source(&cause).and_then(|source| source.downcast_ref::<Error>()).cloned();
        let theirs = || {
            Error::new(format!("the template cannot be filled: {}", cause.detail().map_or_else(|| cause.kind().to_string(), str::to_owned)))
                .help("write {{ number(\"KEY\") }}, or interval, sentence or table; put other double braces between {% raw %} and {% endraw %}")
        };
        ours.unwrap_or_else(theirs).at_line(name, cause.line().unwrap_or(1))
    })
}

/// TeX's `{{\bf x}}` and `\textbf{{{ number("k") }}}`, and Quarto's `{{< ... >}}`, are the draft's own braces.
fn keep_own_braces(template: &str, markup: Markup) -> String {
    static IN_TEX: std::sync::LazyLock<regex::Regex> =
        crate::import::values::pattern!(r"\{+(\{\{-?\s*\w+\s*\()|(\{\{-?\s*\w+\s*\()|\{\{+");
    let literal = |braces: &str| format!("{{{{ \"{braces}\" }}}}");
    if markup != Markup::Tex {
        return template.replace("{{<", &literal("{{<"));
    }
    let protect = |found: &regex::Captures<'_>| match found.get(1).or(found.get(2)) {
        Some(call) => literal(&found[0][..found[0].len() - call.len()]) + call.as_str(),
        None => literal(&found[0]),
    };
    IN_TEX.replace_all(template, protect).into_owned()
}
