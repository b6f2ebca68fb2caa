//! CSV, TSV and R's space-separated tables.

use std::io::Cursor;

use super::sheet::{Sheet, SheetRow};
use crate::base::error::{Error, Result};
use crate::study::problems::Problem;

const SEPARATORS: [u8; 5] = [b',', b'\t', b';', b'|', b' '];
const SNIFFED_BYTES: usize = 1 << 18;
/// Put after the text as a row of its own. A quote that is never closed swallows it.
const END_MARK: &str = "\u{1}end\u{1}";

pub fn sheet(name: &str, mut text: String) -> Result<Sheet> {
    // Excel's first line "sep=;" is blanked rather than removed, to keep the line numbers.
    let declared = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.bytes().next())
        .filter(|byte| SEPARATORS.contains(byte));
    if declared.is_some() {
        text.replace_range(..text.find('\n').unwrap_or(text.len()), "");
    }
    let separator =
        declared.unwrap_or_else(|| sniff(&text[..text.floor_char_boundary(SNIFFED_BYTES)]));
    Sheet::from_grid(Box::new(rows(name.to_owned(), text, separator)))
}

/// The separator that finds the most known column names, then the most rows of one width.
fn sniff(start: &str) -> u8 {
    let merit = |&separator: &u8| {
        let sample = rows(String::new(), start.to_owned(), separator)
            .map_while(Result::ok)
            .filter(|row| row.width() > 0);
        let sample: Vec<SheetRow> = sample.take(60).collect();
        let mut widths: Vec<usize> = sample.iter().map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let fits =
            |row: &&SheetRow| row.cells.len().abs_diff(usual) <= usize::from(separator == b' ');
        let known = sample
            .iter()
            .filter(fits)
            .map(SheetRow::known_columns)
            .max()
            .unwrap_or(0);
        // Names hold spaces, so a space separates only where the rows are all of one width.
        let agreeing = widths.iter().filter(|&&width| width == usual).count();
        let is_table = usual > 1 && (separator != b' ' || agreeing + 3 >= sample.len());
        let is_one_column = usual == 1 && known == 1;
        (
            is_table || is_one_column,
            if is_table { known } else { 0 },
            separator != b' ',
            agreeing,
            usual,
        )
    };
    let best = SEPARATORS
        .into_iter()
        .rev()
        .max_by_key(merit)
        .unwrap_or(b',');
    let has_no_spaces = |line: &str| !line.trim().contains(' ');
    if best == b' '
        && start
            .lines()
            .find(|line| !line.trim().is_empty())
            .is_some_and(has_no_spaces)
    {
        b','
    } else {
        best
    }
}

fn rows(name: String, mut text: String, separator: u8) -> impl Iterator<Item = Result<SheetRow>> {
    let start = &text[..text.floor_char_boundary(SNIFFED_BYTES)];
    let is_padded = start.contains(&format!("{} \"", char::from(separator)));
    // R writes \" inside quotes, where everyone else doubles the quote.
    let escape = (separator == b' ').then_some(b'\\');
    if separator == b' ' || is_padded {
        text = without_padding(&text, char::from(separator));
    }
    let is_cut = !text.ends_with('\n');
    text.push_str(&format!("\n{END_MARK}"));
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .escape(escape)
        .from_reader(Cursor::new(text));
    let mut record = csv::StringRecord::new();
    let mut previous_length = 0;
    std::iter::from_fn(move || {
        match reader.read_record(&mut record) {
            Ok(true) if record.get(0) != Some(END_MARK) => {}
            Ok(_) => return None,
            Err(cause) => return Some(Err(Error::new(cause.to_string()).at(&name))),
        }
        let text = reader.get_ref().get_ref().as_bytes();
        // The reader's position is before any blank lines that it passed over.
        let position = record.position()?;
        let blank = text[position.byte() as usize..]
            .iter()
            .take_while(|&&byte| byte == b'\n')
            .count();
        let mut row = SheetRow::new(position.line() as usize + blank, record.clone());
        if record.as_slice().ends_with(END_MARK) {
            let error =
                Error::new("a quote opens in this row and never closes").at_line(&name, row.line);
            return Some(Err(
                error.help("close it, or write a quote inside a value as \"\"")
            ));
        }
        let is_last = text.len() - reader.position().byte() as usize <= END_MARK.len();
        if is_cut && is_last && record.len() < previous_length {
            row.fault = Some(Problem::left_out(
                "",
                record.as_slice(),
                "the file ends in the middle of this row",
            ));
        }
        previous_length = record.len();
        Some(Ok(row))
    })
}

/// Drops spaces at the start of a cell, so that a quote after them still opens the cell.
fn without_padding(text: &str, separator: char) -> String {
    let mut kept = String::with_capacity(text.len());
    let (mut is_quoted, mut was_quoted, mut previous) = (false, false, '\n');
    for c in text.chars() {
        let at_start = !is_quoted && (previous == separator || previous == '\n');
        if c == ' ' && at_start {
            continue;
        }
        let is_escaped = separator == ' ' && previous == '\\';
        if c == '"' && !is_escaped && (at_start || is_quoted || (was_quoted && previous == '"')) {
            (is_quoted, was_quoted) = (!is_quoted, is_quoted);
        }
        if c == '\n' && !is_quoted && previous == ' ' && separator == ' ' {
            kept.pop();
        }
        kept.push(c);
        previous = c;
    }
    kept
}
