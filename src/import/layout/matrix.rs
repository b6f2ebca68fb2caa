//! Ratings laid out as a matrix: raters down the side and targets along the top, unless the corner says `target`.

use foldhash::HashSet;

use super::advice::synonym_rank;
use super::{Across, Columns, Layout, Source, Spread, is_index};
use crate::base::spelling::{fold, keyword};
use crate::import::files::Sheet;
use crate::import::values::is_missing;
use crate::study::schema::{self, RATINGS};

/// `is_expected` says that the file's name or `--table` calls the sheet ratings.
pub fn detect(columns: &Columns<'_>, is_expected: bool) -> Option<Layout> {
    let (sheet, header) = (columns.sheet, &columns.sheet.header);
    if header.len() < 3 {
        return None;
    }
    let mut scored: Vec<usize> = (0..header.len())
        .filter(|&column| columns.is_numeric(column) || is_blank(sheet, column))
        .collect();
    let labels = (0..header.len())
        .filter(|column| *column == 0 || !scored.contains(column))
        .find(|&column| holds_labels(sheet, column, &scored, is_expected));
    let side = match labels {
        Some(column) => Source::Column(column),
        None if scored.len() == header.len() && is_bare_square(sheet, is_expected) => {
            Source::HeaderInOrder
        }
        None => return None,
    };
    let is_transposed = labels.is_some_and(|column| keyword(&header[column]).starts_with("target"));
    let across = if is_transposed {
        Across::Raters
    } else {
        Across::Targets
    };

    let mut layout = columns.by_name(&RATINGS);
    for source in &mut layout.sources {
        if !matches!(source, Source::Constant(_)) {
            *source = Source::Absent;
        }
    }
    let field = layout.field(across.side()?);
    layout.sources[field] = side;
    scored.retain(|&column| Some(column) != labels && !header[column].is_empty());
    layout.spread = Some(Spread {
        across,
        columns: scored,
    });
    Some(layout)
}

fn is_blank(sheet: &Sheet, column: usize) -> bool {
    sheet.sample.iter().all(|row| is_missing(row.cell(column)))
}

/// Whether a column names each row once, and either repeats the headings or stands in a matrix's corner.
fn holds_labels(sheet: &Sheet, column: usize, scored: &[usize], is_expected: bool) -> bool {
    let Sheet { header, sample, .. } = sheet;
    let labels: HashSet<String> = sample.iter().map(|row| fold(row.cell(column))).collect();
    let shared = scored
        .iter()
        .filter(|&&other| other != column && labels.contains(&fold(&header[other])))
        .count();
    let repeats_headings = shared > 1 && shared * 2 >= scored.len();
    let corner = keyword(&header[column]);
    let is_corner = column == 0
        && (is_index(&corner) || corner.starts_with("rater") || corner.starts_with("target"));
    let rest_is_scores = scored.iter().filter(|&&other| other != 0).count() + 1 == header.len();
    labels.len() == sample.len()
        && (repeats_headings || (is_expected && is_corner && rest_is_scores))
}

/// Whether a sheet of nothing but scores is a matrix without labels down its side.
fn is_bare_square(sheet: &Sheet, is_expected: bool) -> bool {
    let Sheet { header, sample, .. } = sheet;
    if header.len() != sample.len() || header.iter().any(|name| schema::is_column(&keyword(name))) {
        return false;
    }
    let diagonal_is_blank = sample
        .iter()
        .enumerate()
        .all(|(index, row)| is_missing(row.cell(index)));
    let may_name_raters = header
        .iter()
        .any(|name| synonym_rank("rater", name).is_some());
    diagonal_is_blank || (is_expected && !may_name_raters)
}
