//! Which self-ratings belong to which panel.

use std::collections::BTreeMap;

use super::{Probe, Tally};
use crate::analysis::context::by;
use crate::stats::describe::mean;
use crate::study::schema::is_plain;
use crate::table::old::Row;

/// Self-ratings by condition. A label such as "costume", which no rating has and all trials of its kind share, is none.
pub fn by_condition<'a>(
    rows: &[Row<'a>],
    rated: &[(String, Vec<Tally>)],
) -> BTreeMap<&'a str, Vec<Row<'a>>> {
    let (plain, costumes): (Vec<Row<'a>>, Vec<Row<'a>>) =
        rows.iter().partition(|&&row| is_plain(row));
    let mut conditions: BTreeMap<&str, Vec<Row<'a>>> = BTreeMap::new();
    for kind in [by(&plain, "condition"), by(&costumes, "condition")] {
        let is_split = kind.len() > 1;
        for (label, rows) in kind {
            let is_condition = is_split || rated.iter().any(|(condition, _)| condition == label);
            conditions
                .entry(if is_condition { label } else { "" })
                .or_default()
                .extend(rows);
        }
    }
    conditions
}

/// Each self-rating trial's score on one axis, or its mean over the axes.
pub fn probes(rows: &[Row<'_>], axis: &str) -> Vec<Probe> {
    let mut trials: BTreeMap<[&str; 3], BTreeMap<&str, f64>> = BTreeMap::new();
    for row in rows
        .iter()
        .filter(|row| axis.is_empty() || row.text("axis") == axis)
    {
        let scores = trials
            .entry(["model", "name", "pass"].map(|column| row.text(column)))
            .or_default();
        scores.extend(row.number("score").map(|score| (row.text("axis"), score)));
    }
    let probe = |([model, name, pass], scores): ([&str; 3], BTreeMap<&str, f64>)| Probe {
        model: model.to_owned(),
        name: name.to_owned(),
        pass: pass.to_owned(),
        score: mean(scores.into_values()),
    };
    trials.into_iter().map(probe).collect()
}

/// A condition's own trials, and of each kind that it lacks those that have no condition.
pub fn serving<'a>(all_probes: &BTreeMap<&str, Vec<Row<'a>>>, condition: &str) -> Vec<Row<'a>> {
    let own = all_probes.get(condition).cloned().unwrap_or_default();
    let has_own = [false, true].map(|plain| own.iter().any(|&row| is_plain(row) == plain));
    let shared = all_probes
        .get("")
        .into_iter()
        .flatten()
        .filter(|&&row| !has_own[usize::from(is_plain(row))]);
    shared.copied().chain(own).collect()
}
