//! Fills a draft's `{{ number("KEY") }}` and the like, through minijinja.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};
use regex::Regex;

use super::view::View;
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::text_file::line_at;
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

fn not_filled(cause: impl std::fmt::Display) -> Error {
    Error::new(ResultsFault::TemplateNotFilled {
        cause: cause.to_string(),
    })
}

pub struct Rendered {
    pub text: String,
    /// The warnings that concern the numbers in it.
    pub cautions: Vec<String>,
}

/// The results, and the keys that a draft has taken from them.
struct Source {
    results: Results,
    used: Mutex<BTreeSet<String>>,
}

impl Source {
    fn used(&self) -> std::sync::MutexGuard<'_, BTreeSet<String>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn estimate(&self, key: &str) -> Result<&Estimate> {
        self.used().insert(key.to_owned());
        self.results.require(key)
    }

    /// A table's columns are named after their statistics.
    fn view(&self, name: &str, decimals: Option<usize>) -> Result<View> {
        let table = self.results.any_table(name)?;
        let has = |column: &str| table.fields().iter().any(|field| field.name == column);
        let shown = self
            .results
            .estimates
            .iter()
            .filter(|estimate| has("key") || has(&estimate.statistic));
        self.used()
            .extend(shown.map(|estimate| estimate.key.clone()));
        Ok(View::new(&table, Some(&self.results), decimals))
    }
}

pub fn render(name: &str, template: &str, markup: Markup, results: Results) -> Result<Rendered> {
    refuse_sums_of_text(name, template)?;
    let mut environment = environment(markup)?;
    let source = Arc::new(Source {
        results,
        used: Mutex::default(),
    });
    add_functions(&mut environment, markup, &source);
    let filled = environment.render_str(&keep_own_braces(template, markup), ());
    let text =
        filled.map_err(|cause| explained(&cause).at_line(name, cause.line().unwrap_or(1)))?;
    let cautions = source.results.cautions_for(
        source
            .used()
            .iter()
            .filter_map(|key| source.results.get(key)),
    );
    Ok(Rendered {
        text,
        cautions: cautions.into_iter().map(str::to_owned).collect(),
    })
}

/// Whether a text calls one of the functions that `render` fills in.
pub fn has_keys(text: &str) -> bool {
    static CALL: LazyLock<Regex> =
        pattern!(r"(?:\{\{|\{%|\(\(\*)[^{}]*\b(?:number|interval|sentence|value|table)\s*\(");
    CALL.is_match(text)
}

fn environment(markup: Markup) -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    // `{#` starts an anchor in Markdown and an argument in TeX, and `{%` ends a line in TeX, so neither can be syntax there.
    let mut syntax = SyntaxConfig::builder();
    syntax
        .keep_trailing_newline(true)
        .comment_delimiters("{##", "##}");
    if markup == Markup::Tex {
        syntax.block_delimiters("((*", "*))");
    }
    environment.set_syntax(syntax.build().map_err(not_filled)?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    Ok(environment)
}

fn add_functions(environment: &mut Environment<'_>, markup: Markup, source: &Arc<Source>) {
    type Form = fn(&Results, &Estimate, Option<usize>) -> Result<String>;
    let forms: [(&str, Form); 3] = [
        ("number", Results::number),
        ("interval", Results::interval),
        ("sentence", |results, estimate, decimals| {
            Ok(results.sentence(estimate, decimals))
        }),
    ];
    for (function, form) in forms {
        let source = Arc::clone(source);
        environment.add_function(
            function,
            move |key: &str, given: Option<usize>, named: Kwargs| {
                let decimals = decimals(given, &named)?;
                let text = source
                    .estimate(key)
                    .and_then(|estimate| form(&source.results, estimate, decimals));
                text.map(|text| markup.escape(&text)).map_err(failure)
            },
        );
    }
    let (numbers, tables) = (Arc::clone(source), Arc::clone(source));
    environment.add_function("value", move |key: &str| {
        numbers
            .estimate(key)
            .and_then(|estimate| numbers.results.value(estimate))
            .map_err(failure)
    });
    environment.add_function(
        "table",
        move |name: &str, given: Option<usize>, named: Kwargs| {
            let decimals = decimals(given, &named)?;
            tables
                .view(name, decimals)
                .map(|view| markup.table(&view))
                .map_err(failure)
        },
    );
}

/// Our own error where one of our functions failed, and otherwise minijinja's.
fn explained(cause: &minijinja::Error) -> Error {
    let ours = std::error::Error::source(cause).and_then(|source| source.downcast_ref::<Error>());
    match (ours, cause.detail()) {
        (Some(ours), _) => ours.clone(),
        (None, Some(detail)) => not_filled(detail),
        (None, None) => not_filled(cause.kind()),
    }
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
    .map_err(not_filled)?;
    let mut expressions = TAG
        .captures_iter(template)
        .filter_map(|parts| parts.iter().skip(1).flatten().next());
    match expressions
        .find(|expression| misuse.is_match(&QUOTED.replace_all(expression.as_str(), "q")))
    {
        Some(expression) => Err(Error::new(ResultsFault::ArithmeticOnText)
            .at_line(name, line_at(template, expression.start()))),
        None => Ok(()),
    }
}

/// TeX's `{{\bf x}}` and `\textbf{{{ number("k") }}}`, and Quarto's `{{< ... >}}`, are the draft's own braces.
fn keep_own_braces(template: &str, markup: Markup) -> String {
    static IN_TEX: LazyLock<Regex> = pattern!(r"\{+(\{\{-?\s*\w+\s*\()|(\{\{-?\s*\w+\s*\()|\{\{+");
    if markup != Markup::Tex {
        return template.replace("{{<", &literal("{{<"));
    }
    IN_TEX.replace_all(template, protected).into_owned()
}

fn literal(braces: &str) -> String {
    format!("{{{{ \"{braces}\" }}}}")
}

/// Braces as literal text, apart from the two that open a call.
fn protected(found: &regex::Captures<'_>) -> String {
    match found.get(1).or(found.get(2)) {
        Some(call) => literal(&found[0][..found[0].len() - call.len()]) + call.as_str(),
        None => literal(&found[0]),
    }
}
