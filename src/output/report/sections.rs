//! One part of the report per section of the analysis, laid out as the section declares.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{col, lit};

use super::Block;
use crate::analysis::evidence::Scope;
use crate::analysis::section::{Links, MOST_ROWS_UNFOLDED, Pivot, SectionSpec};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::output::figures;
use crate::output::view::{Cell, Lead, View, heading};
use crate::results::{Estimate, Listing, Results};
use crate::study::schema::Schema;
use crate::table::{Table, query, read, record};

const MOST_ROWS: usize = 300;

record! {
    struct PivotRow<'a> {
        subject: &'a str,
        detail: &'a str,
        group: &'a str,
    }
}

/// One condition's rows of a pivot, with each cell tied to its estimate.
fn pivot(pivot: &Pivot<'_>, condition: &str, results: &Results) -> Result<Option<View>> {
    let Some(table) = results.table(pivot.name) else {
        return Ok(None);
    };
    let detail = pivot.detail.map_or(lit(""), col).alias("detail");
    let here = table
        .lazy()
        .filter(query::is_text(col("condition"), condition));
    let names = here
        .select([col(pivot.subject).alias("subject"), detail, col("group")])
        .collect()?;
    let mut estimates: foldhash::HashMap<[&str; 3], &Estimate> = foldhash::HashMap::default();
    for estimate in pivot
        .statistics
        .iter()
        .flat_map(|statistic| results.of(statistic, condition))
    {
        estimates.insert(
            [&estimate.statistic, &estimate.subject, &estimate.detail],
            estimate,
        );
    }
    let mut rows = Vec::new();
    for PivotRow {
        subject,
        detail,
        group,
    } in read(&names)?
    {
        let found = pivot
            .statistics
            .iter()
            .map(|statistic| estimates.get(&[&*statistic.name, subject, detail]));
        let cells = found.map(|estimate| {
            estimate
                .map(|estimate| Cell::of_estimate(estimate, results, None))
                .unwrap_or_default()
        });
        rows.push(
            [results.name(subject), results.name(detail), group]
                .map(Cell::text)
                .into_iter()
                .chain(cells)
                .collect(),
        );
    }
    let names = [pivot.subject, pivot.detail.unwrap_or(""), "group"].into_iter();
    let header = names
        .chain(pivot.statistics.iter().map(|statistic| &*statistic.name))
        .map(|name| heading(name, Some(results)));
    Ok(Some(
        View {
            caption: pivot.description.to_owned(),
            header: header.collect(),
            rows,
        }
        .finished(Some(results)),
    ))
}

/// A row per subject and a column per axis.
fn by_axis(estimates: &[&Estimate], caption: &str, results: &Results) -> View {
    let axes: BTreeSet<&str> = estimates
        .iter()
        .map(|estimate| estimate.axis.as_str())
        .filter(|axis| !axis.is_empty())
        .collect();
    let mut subjects: BTreeMap<&str, BTreeMap<&str, Cell>> = BTreeMap::new();
    for estimate in estimates
        .iter()
        .filter(|estimate| !estimate.axis.is_empty())
    {
        subjects
            .entry(&estimate.subject)
            .or_default()
            .insert(&estimate.axis, Cell::of_estimate(estimate, results, None));
    }
    let mut rows = Vec::new();
    for (subject, mut cells) in subjects {
        let cells = axes
            .iter()
            .map(|axis| cells.remove(axis).unwrap_or_default());
        rows.push(
            [Cell::text(results.name(subject))]
                .into_iter()
                .chain(cells)
                .collect(),
        );
    }
    let header = ["model"]
        .into_iter()
        .chain(axes)
        .map(str::to_owned)
        .collect();
    View {
        caption: caption.to_owned(),
        header,
        rows,
    }
    .finished(Some(results))
}

fn add_table(mut view: View, most_unfolded: usize, blocks: &mut Vec<Block>) {
    if view.rows.len() > MOST_ROWS {
        view.caption += &format!(
            "; the first {MOST_ROWS} of {} rows, all of which are in the tables folder",
            view.rows.len()
        );
        view.rows.truncate(MOST_ROWS);
    }
    let is_folded = view.rows.len() > most_unfolded;
    if !view.rows.is_empty() {
        blocks.push(Block::table(view, is_folded));
    }
}

fn is_in_overview(estimate: &Estimate, results: &Results) -> bool {
    estimate.is_study_wide()
        && !matches!(
            results.statistic(estimate).listing,
            Listing::Apart(_) | Listing::Nowhere
        )
}

fn add_condition(
    section: &SectionSpec,
    condition: &str,
    estimates: &[&Estimate],
    results: &Results,
    blocks: &mut Vec<Block>,
) -> Result<()> {
    if let Some(notice) = section.notice.and_then(|notice| notice(results, condition)) {
        blocks.push(Block::Notice(notice.to_owned()));
    }
    let cautions = results.cautions_for(estimates.iter().copied());
    if !cautions.is_empty() {
        blocks.push(Block::Notice(cautions.join(" ")));
    }
    blocks.extend(
        figures::of_section(results, section, condition)?
            .into_iter()
            .map(Block::figure),
    );
    let overall: Vec<&Estimate> = estimates
        .iter()
        .copied()
        .filter(|estimate| is_in_overview(estimate, results))
        .collect();
    add_table(
        View::of_estimates(&overall, "The study as a whole", results, None),
        2 * MOST_ROWS_UNFOLDED,
        blocks,
    );
    section.each_pivot(|spec| {
        if let Some(view) = pivot(spec, condition, results)? {
            add_table(view, spec.most_unfolded, blocks);
        }
        Ok(())
    })?;
    for statistic in section.statistics() {
        let own: Vec<&Estimate> = estimates
            .iter()
            .copied()
            .filter(|estimate| estimate.statistic == statistic.name)
            .collect();
        match statistic.listing {
            Listing::Apart(caption) => {
                add_table(View::of_estimates(&own, caption, results, None), 0, blocks)
            }
            Listing::AlsoByAxis(caption) => add_table(by_axis(&own, caption, results), 0, blocks),
            _ => {}
        }
    }
    Ok(())
}

/// Lets each number of a table's row lead to the study's rows behind that row.
fn lead_to_rows(view: &mut View, table: &Table, schema: &Schema, links: Links) -> Result<()> {
    let names: Vec<&str> = ["condition"]
        .into_iter()
        .chain(links.iter().map(|&(name, _)| name))
        .collect();
    for (cells, linked) in view
        .rows
        .iter_mut()
        .zip(table.select(&names)?.rows())
        .take(MOST_ROWS)
    {
        let values: Vec<_> = links
            .iter()
            .zip(&linked[1..])
            .map(|(&(_, columns), value)| (columns, value.text()))
            .collect();
        let lead = Lead::rows(&Scope::of_cell(schema, linked[0].text(), &values));
        for cell in cells.iter_mut().filter(|cell| cell.order.is_some()) {
            cell.lead = Some(lead.clone());
        }
    }
    Ok(())
}

fn add_own_tables(section: &SectionSpec, results: &Results, blocks: &mut Vec<Block>) -> Result<()> {
    for spec in section.tables {
        if let (Some(most_unfolded), Some(table)) = (spec.most_unfolded, results.table(spec.name)) {
            let names = table.fields().iter().map(|field| &*field.name);
            let shown: Vec<&str> = names
                .filter(|name| !spec.left_to_the_files.contains(name))
                .collect();
            let mut view = View::new(&table.select(&shown)?, Some(results), None);
            if let Some((schema, links)) = spec.behind {
                lead_to_rows(&mut view, table, schema, links)?;
            }
            add_table(view, most_unfolded, blocks);
        }
    }
    Ok(())
}

pub fn blocks(results: &Results, section: &SectionSpec) -> Result<Vec<Block>> {
    // What compares conditions belongs to none of them, and comes last.
    let all = results.estimates.iter();
    let own = all.filter(|estimate| results.statistic(estimate).section == Some(section.id));
    let conditions = by(own, |one| {
        (one.condition.is_empty(), one.condition.as_str())
    });
    let shows_tables = section
        .tables
        .iter()
        .any(|spec| spec.most_unfolded.is_some() && results.table(spec.name).is_some());
    if conditions.is_empty() && !shows_tables {
        return Ok(Vec::new());
    }
    let mut blocks = vec![Block::Paragraph(section.introduction.to_owned())];
    for (&(_, condition), estimates) in &conditions {
        if !condition.is_empty() {
            blocks.push(Block::Heading(format!("Condition: {condition}")));
        } else if conditions.len() > 1 {
            blocks.push(Block::Heading("Across conditions".to_owned()));
        }
        add_condition(section, condition, estimates, results, &mut blocks)?;
    }
    add_own_tables(section, results, &mut blocks)?;
    Ok(blocks)
}
