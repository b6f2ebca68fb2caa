//! A header and a stream of rows of text, whatever the file's format.

use csv::StringRecord;

use super::block::{Block, Blocks};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason};
use crate::base::spelling::{keyword, tidy};
use crate::import::limits;
use crate::study::problems::Problem;
use crate::study::schema;

/// Rows looked at before the rest is streamed: enough to tell what the columns hold.
const SAMPLE_ROWS: usize = 10_000;
const HEADER_WITHIN: usize = 30;

#[derive(Debug, Default)]
pub struct SheetRow {
    pub line: usize,
    pub record: Option<usize>,
    pub cells: StringRecord,
    /// Why the row cannot be trusted, if it cannot.
    pub fault: Option<Problem>,
}

impl SheetRow {
    pub fn new(line: usize, cells: StringRecord) -> Self {
        Self {
            line,
            cells,
            ..Self::default()
        }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// The number of cells up to the last that holds anything.
    pub fn width(&self) -> usize {
        (0..self.cells.len())
            .rfind(|&column| !self.cell(column).trim().is_empty())
            .map_or(0, |column| column + 1)
    }

    fn filled_cells(&self) -> usize {
        self.cells
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
    }

    /// Marks the row as faulty if it has more cells than the header.
    fn checked(mut self, header: usize) -> Self {
        if self.cells.len() > header
            && let cells = self.width()
            && cells > header
        {
            let text = self.cells.iter().collect::<Vec<_>>().join(" | ");
            self.fault = Some(Problem::left_out(
                "",
                &text,
                ImportReason::TooManyCells { cells, header },
            ));
        }
        self
    }

    pub fn known_columns(&self) -> usize {
        self.cells
            .iter()
            .take(200)
            .filter(|cell| cell.len() < 40 && schema::is_column(&keyword(cell)))
            .count()
    }
}

pub type Rows = Box<dyn Iterator<Item = Result<SheetRow>>>;

pub struct Sheet {
    pub header: Vec<String>,
    pub sample: Vec<SheetRow>,
    /// Roughly, for the progress bar.
    pub expected_rows: usize,
    rest: Rows,
    /// What follows `rest`, in a file that is read by columns.
    blocks: Blocks,
}

impl Sheet {
    pub fn new(header: Vec<String>, mut rows: Rows) -> Result<Self> {
        if header.len() > limits::COLUMNS {
            return Err(Error::new(ImportFault::TooManyColumns {
                limit: limits::COLUMNS,
            }));
        }
        let sample: Vec<SheetRow> = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
        Ok(Self {
            header: header.iter().map(|name| tidy(name).into_owned()).collect(),
            expected_rows: sample.len(),
            sample,
            rest: rows,
            blocks: Box::new(std::iter::empty()),
        })
    }

    pub fn of_blocks(header: Vec<String>, mut blocks: Blocks) -> Result<Self> {
        let mut first = Vec::new();
        while first.len() < SAMPLE_ROWS
            && let Some(block) = blocks.next()
        {
            first.extend(block?.into_rows().map(Ok));
        }
        Ok(Self {
            blocks,
            ..Self::new(header, Box::new(first.into_iter()))?
        })
    }

    /// Finds the header below any title, and passes over empty rows.
    pub fn from_grid(rows: Rows) -> Result<Self> {
        let filled = rows.filter(|row| {
            row.as_ref()
                .map_or(true, |row| !row.cells.as_slice().trim_start().is_empty())
        });
        let mut sheet = Self::new(Vec::new(), Box::new(filled))?;
        let index = header_index(&sheet.sample).ok_or_else(super::empty_file)?;
        sheet.sample.drain(..index);
        let header = sheet.sample.remove(0);
        let mut names: Vec<String> = header
            .cells
            .iter()
            .take(header.width())
            .map(str::to_owned)
            .collect();
        if has_row_names(&header, &sheet.sample) {
            names.insert(0, String::new());
        }
        let width = names.len().max(header.cells.len());
        Self::new(
            names,
            Box::new(sheet.rows().map(move |row| Ok(row?.checked(width)))),
        )
    }

    pub fn rows(self) -> impl Iterator<Item = Result<SheetRow>> {
        let later = self.blocks.flat_map(|block| -> Rows {
            match block {
                Ok(block) => Box::new(block.into_rows().map(Ok)),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        });
        self.sample
            .into_iter()
            .map(Ok)
            .chain(self.rest)
            .chain(later)
    }

    pub fn blocks(self) -> impl Iterator<Item = Result<Block>> {
        let (mut rows, width) = (
            self.sample.into_iter().map(Ok).chain(self.rest),
            self.header.len(),
        );
        std::iter::from_fn(move || Block::gather(&mut rows, width).transpose()).chain(self.blocks)
    }
}

/// R's write.table starts each row with a name that the header lacks.
fn has_row_names(header: &SheetRow, rows: &[SheetRow]) -> bool {
    let names: foldhash::HashSet<&str> = rows.iter().map(|row| row.cell(0)).collect();
    names.len() == rows.len()
        && rows
            .iter()
            .all(|row| row.cells.len() == header.cells.len() + 1)
        && rows.iter().any(|row| row.width() > header.width())
}

/// `None` if there are no rows.
fn header_index(rows: &[SheetRow]) -> Option<usize> {
    let top = &rows[..rows.len().min(HEADER_WITHIN)];
    let most_known = top.iter().map(SheetRow::known_columns).max()?;
    if most_known >= 2 {
        return top.iter().position(|row| row.known_columns() == most_known);
    }
    let mut widths: Vec<usize> = rows.iter().take(200).map(SheetRow::width).collect();
    widths.sort_unstable();
    let usual = widths[widths.len() / 2];
    // A title is narrower than the table. A matrix's header has an empty corner, and R's lacks the row names.
    let is_full = |filled: usize| filled + 1 >= usual && (filled > 1 || usual == 1);
    Some(
        top.iter()
            .map(SheetRow::filled_cells)
            .position(is_full)
            .unwrap_or(0),
    )
}
