//! A header and a stream of rows of text, whatever the file's format.

use csv::StringRecord;

use crate::base::error::{Error, Result};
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
    rest: Rows,
}

impl Sheet {
    pub fn new(header: Vec<String>, mut rows: Rows) -> Result<Self> {
        if header.len() > limits::COLUMNS {
            return Err(Error::new(format!(
                "the table has more than the limit of {} columns",
                limits::COLUMNS
            )));
        }
        let sample: Vec<SheetRow> = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<_>>()?;
        Ok(Self {
            header: header.iter().map(|name| tidy(name).into_owned()).collect(),
            sample,
            rest: rows,
        })
    }

    /// Finds the header below any title, and passes over empty rows.
    pub fn from_grid(rows: Rows) -> Result<Self> {
        let mut sheet = Self::new(
            Vec::new(),
            Box::new(rows.filter(|row| row.as_ref().map_or(true, |row| row.width() > 0))),
        )?;
        let Some(header) = sheet
            .sample
            .drain(..header_index(&sheet.sample).map_or(0, |index| index + 1))
            .next_back()
        else {
            return Err(super::empty_file());
        };
        let mut names: Vec<String> = header
            .cells
            .iter()
            .take(header.width())
            .map(str::to_owned)
            .collect();
        // R's write.table starts each row with a name that the header lacks.
        let row_names: foldhash::HashSet<&str> =
            sheet.sample.iter().map(|row| row.cell(0)).collect();
        let is_longer = |row: &SheetRow| row.cells.len() == header.cells.len() + 1;
        let fills_it = |row: &SheetRow| row.width() > names.len();
        if row_names.len() == sheet.sample.len()
            && sheet.sample.iter().all(is_longer)
            && sheet.sample.iter().any(fills_it)
        {
            names.insert(0, String::new());
        }
        let width = names.len().max(header.cells.len());
        let check = move |mut row: SheetRow| {
            if row.width() > width {
                let reason = format!(
                    "the row has {} cells and the header {width}; quote values that hold the separator",
                    row.width()
                );
                row.fault = Some(Problem::left_out(
                    "",
                    &row.cells.iter().collect::<Vec<_>>().join(" | "),
                    reason,
                ));
            }
            row
        };
        Self::new(names, Box::new(sheet.rows().map(move |row| row.map(check))))
    }

    pub fn rows(self) -> impl Iterator<Item = Result<SheetRow>> {
        self.sample.into_iter().map(Ok).chain(self.rest)
    }
}

fn header_index(rows: &[SheetRow]) -> Option<usize> {
    let top = &rows[..rows.len().min(HEADER_WITHIN)];
    let filled = |row: &SheetRow| {
        row.cells
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
    };
    let mut widths: Vec<usize> = rows.iter().take(200).map(SheetRow::width).collect();
    widths.sort_unstable();
    let usual = *widths.get(widths.len() / 2)?;
    // A title is narrower than the table. A matrix's header has an empty corner, and R's lacks the row names.
    let is_full = |row: &SheetRow| filled(row) + 1 >= usual && (filled(row) > 1 || usual == 1);
    let most_known = top
        .iter()
        .map(SheetRow::known_columns)
        .max()
        .filter(|&most| most >= 2);
    let by_names =
        most_known.and_then(|most| top.iter().position(|row| row.known_columns() == most));
    by_names
        .or_else(|| top.iter().position(is_full))
        .or(Some(0))
}
