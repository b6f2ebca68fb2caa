//! CSV, TSV and R's space-separated tables.

use std::io::{Cursor, Read};

use super::large_text::LargeText;
use super::sheet::{Sheet, SheetRow};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason};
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
    let lines = text.bytes().filter(|&byte| byte == b'\n').count();
    let mut sheet = Sheet::from_grid(Box::new(Rows::new(name, text, separator)))?;
    sheet.expected_rows = lines;
    Ok(sheet)
}

/// A table that is read as its rows are asked for. `None` if its text would first have to be tidied.
pub fn streamed(name: &str, text: LargeText) -> Option<Result<Sheet>> {
    let start = &text.start[..text.start.floor_char_boundary(SNIFFED_BYTES)];
    let separator = sniff(start);
    if start.starts_with("sep=") || start.starts_with("```") || needs_unpadding(start, separator) {
        return None;
    }
    let expected_rows = text.length as usize / start.len().max(1) * start.lines().count();
    let cut_off_at = (!text.ends_with_newline).then_some(text.length);
    let rows = Rows::of_stream(name, Box::new(text), separator, cut_off_at);
    Some(Sheet::from_grid(Box::new(rows)).map(|mut sheet| {
        sheet.expected_rows = expected_rows;
        sheet
    }))
}

fn needs_unpadding(start: &str, separator: u8) -> bool {
    separator == b' ' || start.contains(&format!("{} \"", char::from(separator)))
}

/// How well a separator divides a text. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_plausible: bool,
    known_columns: usize,
    is_not_space: bool,
    rows_of_usual_width: usize,
    usual_width: usize,
}

fn merit(start: &str, separator: u8) -> Merit {
    let is_space = separator == b' ';
    let sample: Vec<SheetRow> = Rows::new("", start.to_owned(), separator)
        .map_while(Result::ok)
        .filter(|row| row.width() > 0)
        .take(60)
        .collect();
    let mut widths: Vec<usize> = sample.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let known = sample
        .iter()
        .filter(|row| row.cells.len().abs_diff(usual) <= usize::from(is_space))
        .map(SheetRow::known_columns)
        .max()
        .unwrap_or(0);
    // Names hold spaces, so a space separates only where the rows are all of one width.
    let agreeing = widths.iter().filter(|&&width| width == usual).count();
    let is_table = usual > 1 && (!is_space || agreeing + 3 >= sample.len());
    let is_one_column = usual == 1 && known == 1;
    Merit {
        is_plausible: is_table || is_one_column,
        known_columns: if is_table { known } else { 0 },
        is_not_space: !is_space,
        rows_of_usual_width: agreeing,
        usual_width: usual,
    }
}

/// The separator that finds the most known column names, then the most rows of one width.
fn sniff(start: &str) -> u8 {
    let best = SEPARATORS
        .into_iter()
        .rev()
        .max_by_key(|&separator| merit(start, separator))
        .expect("there are separators");
    let first_line = start.lines().map(str::trim).find(|line| !line.is_empty());
    if best == b' ' && first_line.is_some_and(|line| !line.contains(' ')) {
        b','
    } else {
        best
    }
}

/// Whether the first rows name several of our columns, or are all cut into the same number of cells.
pub fn looks_like_table(start: &str) -> bool {
    let separator = sniff(start);
    let rows = Rows::new("", start.to_owned(), separator).map_while(Result::ok);
    let top: Vec<SheetRow> = rows.filter(|row| row.width() > 0).take(5).collect();
    let Some(first) = top.first() else {
        return false;
    };
    let is_even = top.iter().all(|row| row.cells.len() == first.cells.len());
    // Words such as "model" and "text" are common in prose.
    if separator == b' ' {
        return is_even && first.known_columns() >= 3;
    }
    top.iter().any(|row| row.known_columns() >= 2) || (is_even && first.cells.len() >= 3)
}

struct Rows {
    name: String,
    reader: csv::Reader<Box<dyn Read>>,
    /// The row last read.
    record: csv::StringRecord,
    /// The length of a text that ends without a newline.
    cut_off_at: Option<u64>,
}

impl Rows {
    fn new(name: &str, mut text: String, separator: u8) -> Self {
        if needs_unpadding(&text[..text.floor_char_boundary(SNIFFED_BYTES)], separator) {
            text = without_padding(&text, char::from(separator));
        }
        let cut_off_at = (!text.ends_with('\n')).then_some(text.len() as u64);
        Self::of_stream(name, Box::new(Cursor::new(text)), separator, cut_off_at)
    }

    fn of_stream(name: &str, text: Box<dyn Read>, separator: u8, cut_off_at: Option<u64>) -> Self {
        let marked: Box<dyn Read> = Box::new(text.chain(Cursor::new(format!("\n{END_MARK}"))));
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            // R writes \" inside quotes, where everyone else doubles the quote.
            .escape((separator == b' ').then_some(b'\\'))
            .from_reader(marked);
        Self {
            name: name.to_owned(),
            reader,
            record: csv::StringRecord::new(),
            cut_off_at,
        }
    }

    /// The row last read, which follows one of `previous_length` cells.
    fn row(&self, previous_length: usize) -> Result<SheetRow> {
        let (record, end) = (&self.record, self.reader.position());
        let is_unclosed = record.as_slice().ends_with(END_MARK);
        // Its own position is before any blank lines that the reader passed over.
        let mut line = record
            .position()
            .expect("the reader sets the position")
            .line();
        if end.line() > line + 1 || is_unclosed {
            line = end.line()
                - u64::from(!is_unclosed)
                - record.as_slice().matches('\n').count() as u64;
        }
        let mut row = SheetRow::new(line as usize, record.clone());
        if is_unclosed {
            return Err(Error::new(ImportFault::UnclosedQuote).at_line(&self.name, row.line));
        }
        if self.cut_off_at.is_some_and(|length| end.byte() > length)
            && record.len() < previous_length
        {
            row.fault = Some(Problem::left_out(
                "",
                record.as_slice(),
                ImportReason::RowCutOff,
            ));
        }
        Ok(row)
    }
}

impl Iterator for Rows {
    type Item = Result<SheetRow>;

    fn next(&mut self) -> Option<Self::Item> {
        let previous_length = self.record.len();
        match self.reader.read_record(&mut self.record) {
            Ok(true) if self.record.get(0) != Some(END_MARK) => Some(self.row(previous_length)),
            Ok(_) => None,
            Err(cause) => {
                let cause = cause.to_string();
                Some(Err(
                    Error::new(ImportFault::InvalidCsv { cause }).at(&self.name)
                ))
            }
        }
    }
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
