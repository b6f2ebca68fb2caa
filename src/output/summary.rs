//! What the terminal shows of some results.

use std::collections::BTreeSet;

use super::view::View;
use crate::analysis::pivot::column_names;
use crate::analysis::sections;
use crate::base::error::Result;
use crate::results::{Estimate, Results};

const MOST_ROWS: usize = 40;
const FEW_JUDGES: usize = 8;

/// Each table that a section puts in the summary, with the columns to show.
fn tables(results: &Results) -> Vec<(&'static str, Vec<String>)> {
    let mut tables = Vec::new();
    for section in sections::all() {
        for pivot in section
            .pivots
            .iter()
            .filter(|pivot| !pivot.in_summary.is_empty())
        {
            let shown = results.estimates.iter().filter(|estimate| {
                pivot.takes(estimate)
                    && pivot
                        .in_summary
                        .iter()
                        .any(|one| one.name == estimate.statistic)
            });
            let subjects: BTreeSet<&str> = shown
                .filter(|estimate| estimate.estimate.is_some())
                .map(|estimate| estimate.subject.as_str())
                .collect();
            if pivot.needs_few_rows && !(2..=FEW_JUDGES).contains(&subjects.len()) {
                continue;
            }
            let mut columns = ["condition", "group", pivot.subject]
                .map(str::to_owned)
                .to_vec();
            columns.extend(
                pivot
                    .in_summary
                    .iter()
                    .flat_map(|statistic| column_names(statistic)),
            );
            tables.push((pivot.name, columns));
        }
        for table in section
            .tables
            .iter()
            .filter(|table| !table.in_summary.is_empty())
        {
            tables.push((
                table.name,
                table
                    .in_summary
                    .iter()
                    .map(|&column| column.to_owned())
                    .collect(),
            ));
        }
    }
    tables
}

/// The main tables, and then the main study-wide estimates.
pub fn views(results: &Results, decimals: Option<usize>) -> Result<Vec<View>> {
    let mut views = Vec::new();
    for (name, columns) in tables(results) {
        let Some(table) = results.table(name) else {
            continue;
        };
        let shown = table
            .select(&columns.iter().map(String::as_str).collect::<Vec<_>>())?
            .head(MOST_ROWS);
        let mut view = View::new(&shown, Some(results), decimals);
        if table.len() > MOST_ROWS {
            view.caption += &format!(
                "; the first {MOST_ROWS} of {} rows (see `mirrortest show RESULTS {name}`)",
                table.len()
            );
        }
        views.push(view);
    }
    let overall = results.estimates.iter().filter(|estimate| {
        estimate.is_study_wide()
            && (estimate.detail.is_empty() || !results.statistic(estimate).label.contains('['))
    });
    let mut main: Vec<&Estimate> = overall
        .filter(|estimate| {
            results.statistic(estimate).traits.is_in_summary && estimate.n != Some(0)
        })
        .collect();
    if views.is_empty() && main.is_empty() {
        main = results.estimates.iter().take(MOST_ROWS).collect();
    }
    if !main.is_empty() {
        views.push(View::of_estimates(
            &main,
            "The study as a whole",
            results,
            decimals,
        ));
    }
    Ok(views)
}

/// What the sections say in the place of a table that is absent.
pub fn notices(results: &Results) -> Vec<String> {
    let conditions: BTreeSet<&str> = results
        .estimates
        .iter()
        .map(|estimate| estimate.condition.as_str())
        .collect();
    let mut notices = Vec::new();
    for notice in sections::all().filter_map(|section| section.notice) {
        for &condition in &conditions {
            match notice(results, condition) {
                Some(notice) if condition.is_empty() => notices.push(notice.to_owned()),
                Some(notice) => notices.push(format!("Condition {condition}: {notice}")),
                None => {}
            }
        }
    }
    notices
}
