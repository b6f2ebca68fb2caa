//! Excel workbooks. Each sheet that holds anything is a table.

use std::collections::BTreeMap;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Reader, SheetType, Xlsx};

use super::sheet::{Sheet, SheetRow};
use super::{Content, Part};
use crate::base::error::{Error, Result};
use crate::base::spelling::keyword;
use crate::import::limits;
use crate::study::schema::Schema;
use crate::table::parquet::guarded;

type Grid = BTreeMap<u32, Vec<(u32, String)>>;

pub fn sheets(name: &str, stem: &str, bytes: Bytes) -> Result<Vec<Part>> {
    // Unpacking once beforehand refuses a bomb before the workbook reader meets it.
    super::records::unzip(bytes.clone(), |_| true, |_, _| Ok(()))?;
    let grids = guarded(|| Ok(grids(bytes)?)).map_err(|cause| {
        Error::new(format!("this is not a readable .xlsx workbook: {cause}"))
            .help("save it again as .xlsx or CSV; unpack a zip file first")
    })?;
    if grids.is_empty() {
        return Err(super::empty_file());
    }
    let is_alone = grids.len() == 1;
    let part = |(title, grid): (String, Grid)| {
        let margin = grid
            .values()
            .flatten()
            .map(|&(column, _)| column)
            .min()
            .unwrap_or(0);
        let row = move |(index, cells): (u32, Vec<(u32, String)>)| {
            let mut texts = vec![
                "";
                cells
                    .iter()
                    .map(|(column, _)| (column - margin) as usize + 1)
                    .max()
                    .unwrap_or(0)
            ];
            cells
                .iter()
                .for_each(|(column, text)| texts[(column - margin) as usize] = text);
            Ok(SheetRow::new(index as usize + 1, texts.into()))
        };
        let names_table = Schema::named(&keyword(&title)).is_some();
        Ok(Part {
            name: if is_alone {
                name.to_owned()
            } else {
                format!("{name}[{title}]")
            },
            stem: if is_alone && !names_table {
                stem.to_owned()
            } else {
                keyword(&title)
            },
            content: Content::Sheet(Sheet::from_grid(Box::new(grid.into_iter().map(row)))?),
        })
    };
    grids.into_iter().map(part).collect()
}

/// Cell by cell, because a dense range would allocate up to the furthest stray cell.
fn grids(bytes: Bytes) -> Result<Vec<(String, Grid)>, calamine::XlsxError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let worksheets = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut grids = Vec::new();
    for title in worksheets
        .map(|sheet| sheet.name.clone())
        .collect::<Vec<_>>()
    {
        let mut cells = workbook.worksheet_cells_reader(&title)?;
        let mut grid = Grid::new();
        while let Some(cell) = cells.next_cell()? {
            let text = match Data::from(cell.get_value().clone()) {
                Data::DateTime(moment) => {
                    let (year, month, day, ..) = moment.to_ymd_hms_milli();
                    format!("{year:04}-{month:02}-{day:02}")
                }
                other => other.to_string(),
            };
            let (row, column) = cell.get_position();
            if !text.trim().is_empty() && (column as usize) < limits::COLUMNS {
                grid.entry(row).or_default().push((column, text));
            }
        }
        drop(cells);
        // A cell that is merged down over several rows stands in each of them.
        for merged in workbook.merge_cells_by_sheet_name(&title)? {
            let ((top, column), bottom) = (merged.start, merged.end.0);
            let first = grid
                .get(&top)
                .and_then(|cells| cells.iter().find(|cell| cell.0 == column))
                .cloned();
            for (_, cells) in grid
                .range_mut(top..)
                .skip(1)
                .take_while(|(row, _)| **row <= bottom)
            {
                cells.extend(first.clone());
            }
        }
        grids.extend((!grid.is_empty()).then_some((title, grid)));
    }
    Ok(grids)
}
