//! What is done to a draft before minijinja reads it.

use std::sync::LazyLock;

use regex::Regex;

use super::{Markup, not_filled};
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::pattern;
use crate::base::text_file::line_at;

/// Whether a text calls one of the functions that `render` fills in.
pub fn has_keys(text: &str) -> bool {
    static CALL: LazyLock<Regex> = pattern!(
        r"(?:\{\{|\{%|\(\(\*)[^{}]*\b(?:number|interval|sentence|value|table|rows|quote|figure|top|bottom|count|name|n|p)\s*\("
    );
    CALL.is_match(text)
}

/// `number` gives text, and minijinja would take any text as greater than any number, and repeat it for `* 2`.
pub fn refuse_sums_of_text(name: &str, template: &str) -> Result<()> {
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
pub fn keep_own_braces(template: &str, markup: Markup) -> String {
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
