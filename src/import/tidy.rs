//! Turns the rows of a long, wide or matrix sheet into rows of a table.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::builder::{Builder, Log};
use super::cells::Reading;
use super::duplicates::Stored;
use super::files::{Block, Sheet, SheetRow};
use super::layout::{self, Across, Layout, Source, Spread, advice, find_column};
use super::plain::PlainRows;
use super::summaries::{is_margin, is_total};
use super::{ImportOptions, values};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason, ImportWarning};
use crate::base::progress::Progress;
use crate::base::spelling::keyword;
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{MODELS, RATINGS, Schema};
use crate::table;

fn rows_so_far(builder: &Builder, schema: &Schema) -> usize {
    builder
        .tables
        .get(schema.name)
        .map_or(0, table::Builder::len)
}

pub fn add_sheet(
    builder: &mut Builder,
    name: &str,
    sheet: Sheet,
    layout: &Layout,
    options: &ImportOptions,
    progress: &Progress,
) -> Result<()> {
    if sheet.sample.is_empty() {
        return Err(Error::new(ImportFault::HeaderOnly).at(name));
    }
    let header = sheet.header.clone();
    if let Some(spread) = &layout.spread {
        announce(spread, name, &header, options, &mut builder.log)?;
    }
    warn_of_other_design(layout, &header, &mut builder.log);
    let names: BTreeSet<&str> = header.iter().map(String::as_str).collect();
    let provenance = Provenance::find(&header);
    let first_row = rows_so_far(builder, layout.schema);
    let kept = builder.kept(layout.schema).iter();
    let kept: Vec<Source> = kept
        .map(|name| layout::source_of_kept(&header, name, options))
        .collect();
    let mut reader = SheetReader {
        kept: &kept,
        builder,
        layout,
        header: &header,
        names,
        name,
        provenance: provenance.as_ref(),
        wanted_axes: options.axes.iter().map(|axis| keyword(axis)).collect(),
        origin: Origin::new(name, None, None),
        reading: Reading {
            scale: options.scale,
            decimals: layout.decimals,
            repaired: false,
        },
    };
    if provenance.is_none() && options.axes.is_empty() && PlainRows::suit(layout) {
        for block in sheet.blocks() {
            let block = block.map_err(|error| error.at(name))?;
            progress.advance(block.lines.len());
            reader.read_block(block)?;
            reader.builder.make_room()?;
        }
    } else {
        for (index, row) in sheet.rows().enumerate() {
            reader.read(&row.map_err(|error| error.at(name))?, index)?;
            if index % 1024 == 1023 {
                progress.advance(1024);
                reader.builder.make_room()?;
            }
        }
    }
    if provenance.is_some() {
        let rows = first_row..rows_so_far(builder, layout.schema);
        let table = layout.schema.name;
        builder.stored.push(Stored { table, rows });
    }
    Ok(())
}

/// Whether the row's cells are these names, in any order.
fn holds_just(row: &SheetRow, names: &BTreeSet<&str>) -> bool {
    row.cells.iter().all(|cell| names.contains(cell.trim()))
        && row.cells.iter().map(str::trim).collect::<BTreeSet<_>>() == *names
}

/// Ratings that are rankings, or that vary the name on a text, give wrong findings when read as plain ones.
fn warn_of_other_design(layout: &Layout, header: &[String], log: &mut Log) {
    if *layout.schema != RATINGS {
        return;
    }
    for (place, heading) in header.iter().enumerate() {
        let column = heading.clone();
        if advice::is_place(heading) && layout.column("score") == Some(place) {
            log.warn(ImportWarning::PlacesAsScores { column });
        } else if advice::is_shown_name(heading) && layout.column("shown_as").is_none() {
            log.warn(ImportWarning::ShownNameUnused { column });
        }
    }
}

/// Says what was assumed about the columns of scores, or checks those that the user named.
fn announce(
    spread: &Spread,
    name: &str,
    header: &[String],
    options: &ImportOptions,
    log: &mut Log,
) -> Result<()> {
    let file = name.to_owned();
    if let Some(side) = spread.across.side() {
        let columns = spread.columns.len();
        log.warn(ImportWarning::ReadAsMatrix {
            file,
            columns,
            side,
        });
    } else if options.axes.is_empty() {
        let axes = spread
            .columns
            .iter()
            .map(|&column| header[column].clone())
            .collect();
        log.warn(ImportWarning::AxesAssumed { file, axes });
    } else if let Some(axis) = options
        .axes
        .iter()
        .find(|axis| find_column(header, axis).is_none())
    {
        let fault = ImportFault::AxisColumnNotFound {
            axis: axis.clone(),
            found: header.to_vec(),
        };
        return Err(Error::new(fault)
            .at(name)
            .or_nearest(axis, header.iter().map(String::as_str)));
    }
    Ok(())
}

/// The columns in which a table from a store names its sources.
struct Provenance {
    file: usize,
    line: usize,
    record: usize,
    repaired: usize,
}

impl Provenance {
    fn find(header: &[String]) -> Option<Self> {
        Some(Self {
            file: find_column(header, "source_file")?,
            line: find_column(header, "source_line")?,
            record: find_column(header, "source_record")?,
            repaired: find_column(header, "repaired")?,
        })
    }
}

struct SheetReader<'a> {
    builder: &'a mut Builder,
    layout: &'a Layout,
    header: &'a [String],
    names: BTreeSet<&'a str>,
    /// The sheet's.
    name: &'a str,
    provenance: Option<&'a Provenance>,
    /// One per kept column.
    kept: &'a [Source],
    /// As keywords. Empty where all are wanted.
    wanted_axes: Vec<String>,
    /// Of the current row.
    origin: Origin,
    reading: Reading,
}

impl SheetReader<'_> {
    /// Plain rows go in by the column, and any other by itself, in its turn.
    fn read_block(&mut self, mut block: Block) -> Result<()> {
        let plain = PlainRows::new(
            &block,
            self.layout,
            self.kept,
            self.name,
            self.reading,
            self.builder,
        );
        let mut start = 0;
        for &place in &plain.others {
            plain.add(&block, start..place, self.builder);
            self.read(&block.take_row(place), place)?;
            start = place + 1;
        }
        plain.add(&block, start..block.lines.len(), self.builder);
        Ok(())
    }

    /// `index` is the row's place in the sheet.
    fn read(&mut self, row: &SheetRow, index: usize) -> Result<()> {
        self.locate(row);
        if let Some(fault) = &row.fault {
            self.list(fault);
        } else if row.cells.iter().map(str::trim).eq(self.header) {
            // Files joined end to end repeat their header.
        } else if row.cells.len() == self.header.len() && holds_just(row, &self.names) {
            return Err(Error::new(ImportFault::ReorderedHeader).at_line(self.name, row.line));
        } else if self.provenance.is_none()
            && let Some(problem) = self.summary(row)
        {
            self.list(&problem);
        } else {
            self.add(row, index);
        }
        Ok(())
    }

    fn locate(&mut self, row: &SheetRow) {
        let Some(columns) = self.provenance else {
            self.origin.line = Some(row.line);
            self.origin.record = row.record;
            return;
        };
        if *self.origin.file != *row.cell(columns.file) {
            self.origin.file = Arc::from(row.cell(columns.file));
        }
        self.origin.line = row.cell(columns.line).parse().ok();
        self.origin.record = row.cell(columns.record).parse().ok();
        self.reading.repaired = row.cell(columns.repaired) == "true";
    }

    fn list(&mut self, problem: &Problem) {
        self.builder.log.list(&self.origin, problem);
    }

    /// The problem, if the row sums up others. A matrix has its margins listed cell by cell.
    fn summary(&self, row: &SheetRow) -> Option<Problem> {
        let Layout { schema, spread, .. } = self.layout;
        if spread
            .as_ref()
            .is_some_and(|spread| spread.across != Across::Axes)
        {
            return None;
        }
        let is_roster = schema.name == MODELS.name;
        for &field in if is_roster { MODELS.key } else { schema.names } {
            let name = self.cell(row, field);
            let is_summary = if is_roster {
                // A model could be called Sum or Median, but then somebody made it.
                is_total(name) || (is_margin(name) && values::is_missing(self.cell(row, "lab")))
            } else {
                schema.is_scored() && is_margin(name) && !self.is_on_roster(name)
            };
            if is_summary {
                return Some(Problem::left_out(field, name, ImportReason::SummaryRow));
            }
        }
        None
    }

    /// Empty where the sheet has no column for the field.
    fn cell<'b>(&self, row: &'b SheetRow, field: &str) -> &'b str {
        self.layout
            .column(field)
            .map_or("", |column| row.cell(column))
    }

    fn is_on_roster(&self, name: &str) -> bool {
        let roster = self.builder.roster.as_ref();
        roster.is_some_and(|roster| roster.resolve(name).is_ok())
    }

    fn add(&mut self, row: &SheetRow, index: usize) {
        let (layout, header) = (self.layout, self.header);
        let mut cells = Vec::with_capacity(layout.sources.len() + self.kept.len());
        for source in layout.sources.iter().chain(self.kept) {
            cells.push(match source {
                Source::Absent => "",
                Source::Column(column) => row.cell(*column),
                Source::Constant(value) => value,
                Source::HeaderInOrder => header.get(index).map_or("", String::as_str),
            });
        }
        let Some(spread) = &layout.spread else {
            if self.is_wanted(&cells)
                && let Err(problem) =
                    self.builder
                        .add(layout.schema, &cells, &self.origin, self.reading)
            {
                self.list(&problem);
            }
            return;
        };
        let (filled, score) = (layout.field(spread.across.field()), layout.field("score"));
        for &column in &spread.columns {
            cells[filled] = &header[column];
            cells[score] = row.cell(column);
            if spread.across == Across::Axes || self.is_matrix_rating(&cells, &header[column]) {
                self.add_score(&cells, &header[column]);
            }
        }
    }

    fn is_wanted(&self, cells: &[&str]) -> bool {
        if self.wanted_axes.is_empty() {
            return true;
        }
        let axis = self
            .layout
            .schema
            .position("axis")
            .map_or("", |field| cells[field]);
        axis.is_empty() || self.wanted_axes.contains(&keyword(axis))
    }

    /// False for a margin, which is listed, and for a blank on the diagonal, which is usual.
    fn is_matrix_rating(&mut self, cells: &[&str], heading: &str) -> bool {
        let [rater, target, score] =
            ["rater", "target", "score"].map(|name| cells[self.layout.field(name)]);
        if let Some(margin) = [rater, target].into_iter().find(|name| is_margin(name)) {
            self.list(&Problem::left_out(
                heading,
                margin,
                ImportReason::MatrixMargin,
            ));
            return false;
        }
        rater != target || !values::is_missing(score)
    }

    /// A faulty score is listed under the heading that it has in the file.
    fn add_score(&mut self, cells: &[&str], heading: &str) {
        if let Err(mut problem) =
            self.builder
                .add(self.layout.schema, cells, &self.origin, self.reading)
        {
            if problem.column == "score" {
                heading.clone_into(&mut problem.column);
            }
            self.list(&problem);
        }
    }
}
