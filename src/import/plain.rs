//! The ratings of a block in which nothing is amiss. Each distinct cell is read once, by the same rules as a lone row's.

use std::ops::Range;

use super::builder::Builder;
use super::cells::{CellReader, Reading};
use super::files::Block;
use super::layout::{Layout, Source};
use super::rules;
use super::summaries::is_margin;
use crate::base::spelling::tidy;
use crate::study::schema::{ORIGIN, RATINGS};
use crate::table::{Interned, Value};

/// One field of the table.
struct Ready {
    place: usize,
    /// The block's column, unless all rows have one value.
    column: Option<usize>,
    /// For each of its texts.
    values: Vec<Interned>,
}

pub struct PlainRows {
    fields: Vec<Ready>,
    /// The places of the rows that are not plain, in order.
    pub others: Vec<usize>,
}

/// `None` if the cell's row needs a closer look.
fn plain_value<'a>(place: usize, cell: &'a str, reader: &CellReader<'a>) -> Option<Value<'a>> {
    let Some(field) = RATINGS.fields.get(place) else {
        return Some(tidy(cell).into());
    };
    let needs_roster = field.name == "shown_as" && reader.roster.is_some() && !cell.is_empty();
    if needs_roster || (RATINGS.names.contains(&&*field.name) && is_margin(cell)) {
        return None;
    }
    rules::refuse_error_cell(&RATINGS, &field.name, cell).ok()?;
    reader.read(field, cell).ok()
}

impl PlainRows {
    /// A repeated header is then never plain, since a heading is no score.
    pub fn suit(layout: &Layout) -> bool {
        *layout.schema == RATINGS && layout.spread.is_none() && layout.column("score").is_some()
    }

    pub fn new(
        block: &Block,
        layout: &Layout,
        kept: &[Source],
        file: &str,
        reading: Reading,
        builder: &mut Builder,
    ) -> Self {
        let (table, roster) = builder.table_and_roster(&RATINGS);
        let reader = CellReader {
            schema: &RATINGS,
            roster,
            reading,
        };
        let own = RATINGS.fields.len();
        let mut fields = vec![Ready {
            place: own,
            column: None,
            values: vec![table.intern(own, &file.into())],
        }];
        let mut is_plain = vec![true; block.lines.len()];
        for (place, source) in (0..)
            .zip(&layout.sources)
            .chain((own + ORIGIN.len()..).zip(kept))
        {
            let (column, texts) = match source {
                Source::Column(column) => (Some(*column), &block.columns[*column].texts[..]),
                Source::Constant(text) => (None, std::slice::from_ref(text)),
                Source::Absent | Source::HeaderInOrder => continue,
            };
            let read: Vec<Option<Value<'_>>> = texts
                .iter()
                .map(|text| plain_value(place, text, &reader))
                .collect();
            if read.contains(&None) {
                for (row, is_plain) in is_plain.iter_mut().enumerate() {
                    *is_plain &= read
                        [column.map_or(0, |column| block.columns[column].codes[row] as usize)]
                    .is_some();
                }
            }
            let values = read
                .into_iter()
                .map(|value| table.intern(place, &value.unwrap_or_default()));
            fields.push(Ready {
                place,
                column,
                values: values.collect(),
            });
        }
        fields.retain(|field| field.values.iter().any(|value| *value != Interned::Missing));
        for &row in block.odd.keys() {
            is_plain[row] = false;
        }
        let others = (0..is_plain.len()).filter(|&row| !is_plain[row]);
        Self {
            fields,
            others: others.collect(),
        }
    }

    pub fn add(&self, block: &Block, rows: Range<usize>, builder: &mut Builder) {
        let (table, _) = builder.table_and_roster(&RATINGS);
        for Ready {
            place,
            column,
            values,
        } in &self.fields
        {
            match column {
                Some(column) => {
                    let codes = block.columns[*column].codes[rows.clone()].iter();
                    table.extend_column(*place, codes.map(|&code| values[code as usize]));
                }
                None => table.extend_column(*place, std::iter::repeat_n(values[0], rows.len())),
            }
        }
        let lines = block.lines[rows.clone()]
            .iter()
            .map(|&line| Interned::Number(line as f64));
        table.extend_column(RATINGS.fields.len() + 1, lines);
        table.grow(rows.len());
    }
}
