//! Turns the rows of a long, wide or matrix sheet into rows of a table.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::builder::{Builder, Reading};
use super::files::Sheet;
use super::layout::{Layout, Source, find_column};
use super::{ImportOptions, values};
use crate::base::error::{Error, Result};
use crate::base::spelling::{keyword, listed};
use crate::study::problems::{Origin, Problem};

/// A spreadsheet's summary row or column, which would otherwise pass for a model.
fn is_margin(name: &str) -> bool {
    matches!(
        keyword(name).as_str(),
        "total"
            | "totals"
            | "grand_total"
            | "sum"
            | "mean"
            | "average"
            | "avg"
            | "median"
            | "overall"
            | "all"
    )
}

pub fn add_sheet(
    builder: &mut Builder,
    name: &str,
    sheet: Sheet,
    layout: &Layout,
    options: &ImportOptions,
) -> Result<()> {
    let Layout {
        schema,
        sources,
        spread,
        decimals,
    } = layout;
    if sheet.sample.is_empty() {
        return Err(Error::new("the file has a header but no rows")
            .at(name)
            .help("export it again, or leave it out"));
    }
    let header = sheet.header.clone();
    let names: BTreeSet<&str> = header.iter().map(String::as_str).collect();
    let is_matrix = spread.as_ref().is_some_and(|(field, _)| *field != "axis");
    match spread {
        Some((_, columns)) if is_matrix => {
            let side = if spread.as_ref().is_some_and(|(field, _)| *field == "target") {
                "rater"
            } else {
                "target"
            };
            builder.warnings.push(format!(
                "{name} was read as a matrix of {} columns, with a {side} in each row.",
                columns.len()
            ));
        }
        Some((_, columns)) if options.axes.is_empty() => {
            let axes = listed(columns.iter().map(|&column| &header[column]));
            builder.warnings.push(format!(
                "{name}: the axes were taken to be {axes}. Choose others with --axes."
            ));
        }
        Some(_) => {
            if let Some(axis) = options
                .axes
                .iter()
                .find(|axis| find_column(&header, axis).is_none())
            {
                let error =
                    Error::new(format!("--axes names \"{axis}\", which is not a column")).at(name);
                return Err(error.suggest(
                    axis,
                    header.iter().map(String::as_str),
                    format!("the columns are {}", listed(&header)),
                ));
            }
        }
        None => {}
    }
    let wanted_axes: Vec<String> = options
        .axes
        .iter()
        .filter(|_| spread.is_none())
        .map(|axis| keyword(axis))
        .collect();
    let (axis_field, score_field) = (schema.position("axis"), schema.position("score"));
    // A table that comes from a store keeps the sources that it names.
    let stored = ["source_file", "source_line", "source_record", "repaired"]
        .map(|column| find_column(&header, column));
    let mut origin = Origin {
        file: name.into(),
        ..Origin::default()
    };
    let mut reading = Reading {
        scale: options.scale,
        decimals: *decimals,
        repaired: false,
    };

    for (index, row) in sheet.rows().enumerate() {
        let row = row.map_err(|error| error.at(name))?;
        (origin.line, origin.record) = (Some(row.line), row.record);
        if let [Some(file), Some(line), Some(record), Some(repaired)] = stored {
            if *origin.file != *row.cell(file) {
                origin.file = Arc::from(row.cell(file));
            }
            (origin.line, origin.record) =
                (row.cell(line).parse().ok(), row.cell(record).parse().ok());
            reading.repaired = row.cell(repaired) == "true";
        }
        if let Some(fault) = &row.fault {
            builder.list(&origin, fault);
            continue;
        }
        let cell = |source| -> &str {
            match source {
                &Source::Absent => "",
                &Source::Column(column) => row.cell(column),
                Source::Constant(value) => value,
                &Source::HeaderInOrder => header.get(index).map_or("", String::as_str),
            }
        };
        let mut cells: Vec<&str> = sources.iter().map(cell).collect();
        // Files joined end to end repeat their header.
        if row
            .cells
            .iter()
            .map(str::trim)
            .eq(header.iter().map(String::as_str))
        {
            continue;
        }
        if row.cells.len() == header.len()
            && row.cells.iter().all(|cell| names.contains(cell.trim()))
            && row.cells.iter().map(str::trim).collect::<BTreeSet<_>>() == names
        {
            return Err(
                Error::new("a second header has the columns in another order")
                    .at_line(name, row.line)
                    .help("split the file there, and give both parts"),
            );
        }
        let (Some((filled, columns)), Some(score_field)) = (spread, score_field) else {
            let axis = axis_field.map_or("", |field| cells[field]);
            if wanted_axes.is_empty() || axis.is_empty() || wanted_axes.contains(&keyword(axis)) {
                builder.add(schema, &cells, &origin, reading);
            }
            continue;
        };
        for &column in columns {
            schema
                .position(filled)
                .into_iter()
                .for_each(|field| cells[field] = &header[column]);
            cells[score_field] = row.cell(column);
            let names = &cells[..2];
            if let Some(margin) = names.iter().find(|name| is_matrix && is_margin(name)) {
                builder.list(
                    &origin,
                    &Problem::left_out(
                        &header[column],
                        margin,
                        "a summary of the matrix, not a model",
                    ),
                );
            } else if !(is_matrix && names[0] == names[1] && values::is_missing(cells[score_field]))
            {
                let listed_before = builder.problems.len();
                if !builder.add(schema, &cells, &origin, reading)
                    && builder.problems.row(listed_before).text("column") == "score"
                {
                    builder
                        .problems
                        .set(listed_before, "column", header[column].as_str().into());
                }
            }
        }
    }
    Ok(())
}
