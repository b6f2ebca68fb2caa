//! Fills a draft's `{{ number("KEY") }}` and the like, through minijinja.

use std::sync::{Arc, LazyLock};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};
use regex::Regex;

use super::view::View;
use crate::base::error::{Error, Result};
use crate::base::{escape, pattern};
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
        file.to_lowercase()
            .rsplit('.')
            .take(2)
            .find_map(|extension| match extension {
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
    let decimals = given
        .or(named.get("decimals")?)
        .map(|decimals: usize| decimals.min(MOST_DECIMALS));
    named.assert_all_used().map(|()| decimals)
}

fn failure(error: Error) -> minijinja::Error {
    minijinja::Error::new(ErrorKind::InvalidOperation, "").with_source(error)
}

pub fn render(name: &str, template: &str, markup: Markup, results: Results) -> Result<String> {
    refuse_sums_of_text(name, template)?;
    let results = Arc::new(results);
    let mut environment = Environment::new();
    // `{#` starts an anchor in Markdown and an argument in TeX, and `{%` ends a line in TeX, so neither can be syntax there.
    let mut syntax = SyntaxConfig::builder();
    syntax
        .keep_trailing_newline(true)
        .comment_delimiters("{##", "##}");
    if markup == Markup::Tex {
        syntax.block_delimiters("((*", "*))");
    }
    environment.set_syntax(
        syntax
            .build()
            .map_err(|cause| Error::new(cause.to_string()))?,
    );
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);

    type Form = fn(&Results, &Estimate, Option<usize>) -> Result<String>;
    let forms: [(&str, Form); 3] = [
        ("number", Results::number),
        ("interval", Results::interval),
        ("sentence", |results, estimate, decimals| {
            Ok(results.sentence(estimate, decimals))
        }),
    ];
    for (function, form) in forms {
        let results = Arc::clone(&results);
        environment.add_function(
            function,
            move |key: &str, given: Option<usize>, named: Kwargs| {
                let decimals = decimals(given, &named)?;
                results
                    .require(key)
                    .and_then(|estimate| form(&results, estimate, decimals))
                    .map(|text| markup.escape(&text))
                    .map_err(failure)
            },
        );
    }
    let numbers = Arc::clone(&results);
    environment.add_function("value", move |key: &str| {
        let value = |estimate: &Estimate| numbers.number(estimate, None).map(|_| estimate.estimate);
        numbers.require(key).and_then(value).map_err(failure)
    });
    environment.add_function(
        "table",
        move |name: &str, given: Option<usize>, named: Kwargs| {
            let decimals = decimals(given, &named)?;
            results
                .any_table(name)
                .map(|table| markup.table(&View::new(&table, Some(&results), decimals)))
                .map_err(failure)
        },
    );

    environment.render_str(&keep_own_braces(template, markup), ()).map_err(|cause| {
        let ours = std::error::Error::source(&cause).and_then(|source| source.downcast_ref::<Error>()).cloned();
        let theirs = || {
            Error::new(format!("the template cannot be filled: {}", cause.detail().map_or_else(|| cause.kind().to_string(), str::to_owned)))
                .help("write {{ number(\"KEY\") }}, or interval, sentence or table; put other double braces between {% raw %} and {% endraw %}")
        };
        ours.unwrap_or_else(theirs).at_line(name, cause.line().unwrap_or(1))
    })
}

/// `number` gives text, and minijinja would take any text as greater than any number, and repeat it for `* 2`.
fn refuse_sums_of_text(name: &str, template: &str) -> Result<()> {
    static TAG: LazyLock<Regex> = pattern!(
        r"(?s)\{%-? *raw.*?endraw|\{##.*?##\}|\{\{-?(.*?)-?\}\}|\{%-?(.*?)-?%\}|\(\(\*-?(.*?)-?\*\)\)"
    );
    static QUOTED: LazyLock<Regex> = pattern!(r#""[^"]*"|'[^']*'"#);
    static NAMED: LazyLock<Regex> = pattern!(r"\bset\s+(\w+)\s*=\s*number\([^()]*\)\s*[-%*]");
    let variables: String = NAMED
        .captures_iter(template)
        .map(|parts| format!(r"|\b{}\b", &parts[1]))
        .collect();
    let text = format!(r"(?:\bnumber\([^()]*\){variables})");
    let misuse = Regex::new(&format!(
        r"{text}\s*[<>*/+-]|(?:[<>]=?|[*/+-])\s*{text}\s*(?:[^|\s]|$)"
    ))
    .map_err(|cause| Error::new(cause.to_string()))?;
    let mut expressions = TAG
        .captures_iter(template)
        .filter_map(|parts| parts.iter().skip(1).flatten().next());
    match expressions
        .find(|expression| misuse.is_match(&QUOTED.replace_all(expression.as_str(), "q")))
    {
        Some(expression) => Err(Error::new(
            "number() gives rounded text, which cannot be compared or calculated with",
        )
        .at_line(
            name,
            1 + template[..expression.start()].matches('\n').count(),
        )
        .help("use value(\"KEY\") for the number itself, and ~ to join texts")),
        None => Ok(()),
    }
}

/// TeX's `{{\bf x}}` and `\textbf{{{ number("k") }}}`, and Quarto's `{{< ... >}}`, are the draft's own braces.
fn keep_own_braces(template: &str, markup: Markup) -> String {
    static IN_TEX: LazyLock<Regex> = pattern!(r"\{+(\{\{-?\s*\w+\s*\()|(\{\{-?\s*\w+\s*\()|\{\{+");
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
