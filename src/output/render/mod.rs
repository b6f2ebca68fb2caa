//! Fills a draft's `{{ number("KEY") }}` and the like, through minijinja.

mod braces;
mod exhibits;
mod numbers;
mod quotes;
mod rankings;
pub mod word;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use braces::has_keys;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Object, ObjectRepr};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};

use super::templates;
use super::view::{Shown, View};
use crate::analysis::evidence::Evidence;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::messages::ResultsFault;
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

    pub fn table(self, view: View) -> String {
        match self {
            Markup::Markdown | Markup::Plain => view.markdown(),
            Markup::Html => templates::fill(
                "table.html",
                BTreeMap::from([("table", Shown::new(view, false))]),
            ),
            Markup::Tex => view.latex(),
        }
    }
}

type Filled<T> = Result<T, minijinja::Error>;

impl From<Error> for minijinja::Error {
    fn from(error: Error) -> Self {
        Self::new(ErrorKind::InvalidOperation, "").with_source(error)
    }
}

fn not_filled(cause: impl std::fmt::Display) -> Error {
    Error::new(ResultsFault::TemplateNotFilled {
        cause: cause.to_string(),
    })
}

/// Text that has further parts, such as a model's name with its `.number`.
#[derive(Debug)]
struct Described {
    text: String,
    parts: BTreeMap<&'static str, Value>,
}

impl Object for Described {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.parts.get(key.as_str()?).cloned()
    }

    fn render(self: &Arc<Self>, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// The warnings that concern the numbers in it.
    pub cautions: Vec<String>,
    /// The PNG files that it links to, by their paths from it.
    pub pictures: BTreeMap<String, Vec<u8>>,
}

/// What a draft has taken so far.
#[derive(Default)]
struct Taken {
    keys: BTreeSet<String>,
    cautions: Vec<String>,
    pictures: BTreeMap<String, Vec<u8>>,
}

struct Source {
    results: Results,
    markup: Markup,
    /// The folder for its pictures, as the article names it.
    folder: String,
    taken: Mutex<Taken>,
    evidence: OnceLock<Result<Evidence>>,
}

impl Source {
    fn taken(&self) -> MutexGuard<'_, Taken> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn estimate(&self, key: &str) -> Result<&Estimate> {
        self.taken().keys.insert(key.to_owned());
        self.results.require(key)
    }

    fn text(&self, text: &str) -> Value {
        self.markup.escape(text).into()
    }
}

/// Adds methods of `Source` as functions of the same names.
macro_rules! add_functions {
    ($environment:ident, $source:ident: $($name:ident($($argument:ident: $type:ty),*);)+) => {$(
        let source = Arc::clone(&$source);
        $environment.add_function(stringify!($name), move |$($argument: $type),*| source.$name($($argument),*));
    )+};
}

/// `folder` is where the article will find its pictures.
pub fn render(
    name: &str,
    template: &str,
    markup: Markup,
    folder: &str,
    results: Results,
) -> Result<Rendered> {
    use minijinja::value::Kwargs;
    braces::refuse_sums_of_text(name, template)?;
    let mut environment = environment(markup)?;
    let source = Arc::new(Source {
        results,
        markup,
        folder: folder.to_owned(),
        taken: Mutex::default(),
        evidence: OnceLock::new(),
    });
    add_functions! { environment, source:
        number(key: &str, decimals: Option<usize>, named: Kwargs);
        interval(key: &str, decimals: Option<usize>, named: Kwargs);
        sentence(key: &str, decimals: Option<usize>, named: Kwargs);
        value(key: &str);
        n(key: &str);
        p(key: &str);
        name(model: &str);
        top(statistic: &str, count: Option<usize>, named: Kwargs);
        bottom(statistic: &str, count: Option<usize>, named: Kwargs);
        count(statistic: &str, named: Kwargs);
        table(name: &str, decimals: Option<usize>, named: Kwargs);
        rows(name: &str);
        figure(name: &str, named: Kwargs);
        quote(id: &str, named: Kwargs);
    }
    let filled = environment.render_str(&braces::keep_own_braces(template, markup), ());
    let text =
        filled.map_err(|cause| explained(&cause).at_line(name, cause.line().unwrap_or(1)))?;
    let Taken {
        keys,
        mut cautions,
        pictures,
    } = std::mem::take(&mut *source.taken());
    let used = keys.iter().filter_map(|key| source.results.get(key));
    cautions.extend(
        source
            .results
            .cautions_for(used)
            .into_iter()
            .map(str::to_owned),
    );
    Ok(Rendered {
        text,
        cautions,
        pictures,
    })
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
    environment.add_filter("round", numbers::round);
    Ok(environment)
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
