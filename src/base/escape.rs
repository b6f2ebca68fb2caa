//! Keeps users' text as text in each kind of output.

use std::borrow::Cow;

fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// On one line, and without characters that steer a terminal, reverse the text or are illegal in XML.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe) {
        text.replace(is_unsafe, " ").into()
    } else {
        text.into()
    }
}

fn replacing(text: &str, replacement: impl Fn(char) -> Option<Cow<'static, str>>) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in plain(text).chars() {
        match replacement(c) {
            Some(replacement) => escaped += &replacement,
            None => escaped.push(c),
        }
    }
    escaped
}

pub fn html(text: &str) -> String {
    replacing(text, in_html)
}

fn in_html(c: char) -> Option<Cow<'static, str>> {
    let entity = match c {
        '&' => "&amp;",
        '<' => "&lt;",
        '>' => "&gt;",
        '"' => "&quot;",
        '\'' => "&#39;",
        _ => return None,
    };
    Some(entity.into())
}

pub fn markdown(text: &str) -> String {
    // Quarto looks for shortcodes after it has read the escapes, so an unseen joiner breaks each end of one.
    replacing(text, in_markdown)
        .replace("://", "\\://")
        .replace("\\{&lt;", "\\{\u{2060}&lt;")
        .replace("&gt;}", "&gt;\u{2060}}")
}

fn in_markdown(c: char) -> Option<Cow<'static, str>> {
    match c {
        '<' | '>' | '&' => in_html(c),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '^' | '@' | '{' => {
            Some(format!("\\{c}").into())
        }
        _ => None,
    }
}

pub fn tex(text: &str) -> String {
    tex_hyphens(&replacing(text, in_tex))
}

fn in_tex(c: char) -> Option<Cow<'static, str>> {
    let command = match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => return Some(format!("\\{c}").into()),
        '\\' => "\\textbackslash{}",
        '~' => "\\textasciitilde{}",
        '^' => "\\textasciicircum{}",
        '<' => "\\textless{}",
        '>' => "\\textgreater{}",
        '|' => "\\textbar{}",
        // After a table's line break, these would be read as its arguments.
        '[' => "{[}",
        '*' => "{*}",
        _ => return None,
    };
    Some(command.into())
}

/// A hyphen before a number that follows no word is a minus sign, and two hyphens do not make a dash.
fn tex_hyphens(escaped: &str) -> String {
    let mut pieces = escaped.split('-');
    let mut text = pieces.next().expect("a split has a piece").to_owned();
    for piece in pieces {
        let is_minus = piece.starts_with(|c: char| c.is_ascii_digit())
            && (text.is_empty() || text.ends_with([' ', '(']));
        text += if is_minus {
            "\\ensuremath{-}"
        } else if text.ends_with('-') {
            "{}-"
        } else {
            "-"
        };
        text += piece;
    }
    text
}

/// A leading apostrophe stops a spreadsheet from running the text as a formula.
pub fn csv(text: &str) -> Cow<'_, str> {
    if text
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
    {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// One word of a POSIX shell command.
pub fn shell(word: &str) -> String {
    let is_bare = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./:=,+".contains(c));
    if is_bare {
        word.to_owned()
    } else {
        format!("'{}'", plain(word).replace('\'', "'\\''"))
    }
}
