//! Many rows at once, as columns that hold each distinct text once, so that it need be read only once.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::sheet::SheetRow;
use crate::base::error::Result;

pub const MOST_ROWS: usize = 1 << 16;

#[derive(Default)]
pub struct Coded {
    pub texts: Vec<String>,
    /// Each row's place among them.
    pub codes: Vec<u32>,
}

#[derive(Default)]
pub struct Block {
    pub columns: Vec<Coded>,
    pub lines: Vec<usize>,
    /// By their places, the rows that the columns cannot hold as they are.
    pub odd: BTreeMap<usize, SheetRow>,
}

pub type Blocks = Box<dyn Iterator<Item = Result<Block>>>;

/// A column that is being coded.
#[derive(Default)]
struct Coder {
    coded: Coded,
    places: HashMap<String, u32>,
}

impl Coder {
    fn push(&mut self, text: &str) {
        let Coded { texts, codes } = &mut self.coded;
        let last = codes.last().filter(|&&code| texts[code as usize] == text);
        let code = last.or_else(|| self.places.get(text)).copied();
        codes.push(code.unwrap_or_else(|| {
            self.places.insert(text.to_owned(), texts.len() as u32);
            texts.push(text.to_owned());
            texts.len() as u32 - 1
        }));
    }
}

impl Block {
    /// The next rows. `None` at the end.
    pub fn gather(
        rows: &mut impl Iterator<Item = Result<SheetRow>>,
        width: usize,
    ) -> Result<Option<Self>> {
        let mut block = Self::default();
        let mut coders: Vec<Coder> = (0..width).map(|_| Coder::default()).collect();
        for row in rows.take(MOST_ROWS) {
            let row = row?;
            for (column, coder) in coders.iter_mut().enumerate() {
                coder.push(row.cell(column));
            }
            block.lines.push(row.line);
            if row.fault.is_some() || row.record.is_some() || row.cells.len() != width {
                block.odd.insert(block.lines.len() - 1, row);
            }
        }
        block
            .columns
            .extend(coders.into_iter().map(|coder| coder.coded));
        Ok(Some(block).filter(|block| !block.lines.is_empty()))
    }

    /// Each row can be taken once.
    pub fn take_row(&mut self, place: usize) -> SheetRow {
        self.odd.remove(&place).unwrap_or_else(|| {
            let cells = self
                .columns
                .iter()
                .map(|column| &column.texts[column.codes[place] as usize]);
            SheetRow::new(self.lines[place], cells.collect())
        })
    }

    pub fn into_rows(mut self) -> impl Iterator<Item = SheetRow> {
        (0..self.lines.len()).map(move |place| self.take_row(place))
    }
}
