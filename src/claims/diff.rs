//! What moved between two runs.

use std::collections::BTreeMap;

use crate::results::{Estimate, Results};
use crate::stats::TOLERANCE;
use crate::table::old::{Table, push_row};
use crate::table::{flag, number, text};

/// The settings and inputs that differ.
pub fn settings(before: &Results, after: &Results) -> Table {
    let described = |results: &Results| -> BTreeMap<String, String> {
        let run = &results.run;
        let settings = run.settings.iter().map(|(name, value)| {
            (
                name.clone(),
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned),
            )
        });
        let inputs = run.inputs.iter().map(|input| {
            (
                format!("input {}", input.file),
                input.sha256.chars().take(12).collect(),
            )
        });
        let rows = run
            .rows
            .iter()
            .map(|(table, rows)| (format!("rows of {table}"), rows.to_string()));
        let scale = run
            .scale
            .map(|[min, max]| ("scale".to_owned(), format!("{min}:{max}")));
        settings
            .chain(inputs)
            .chain(rows)
            .chain(scale)
            .chain([("version".to_owned(), run.version.clone())])
            .collect()
    };
    let (before, after) = (described(before), described(after));
    let fields = [
        text("setting", "The setting, or an input and its hash"),
        text("before", "In the first run"),
        text("after", "In the second"),
    ];
    let mut table = Table::new("settings", "Settings and inputs that differ", fields);
    for name in before
        .keys()
        .chain(after.keys().filter(|name| !before.contains_key(*name)))
        .filter(|name| before.get(*name) != after.get(*name))
    {
        push_row!(table, name, before.get(name), after.get(name));
    }
    table
}

/// The estimates that differ: those that moved furthest for their standard error come first.
pub fn estimates(before: &Results, after: &Results) -> Table {
    let figures = |estimate: Option<&Estimate>| {
        estimate.map_or([None; 3], |estimate| {
            [estimate.estimate, estimate.conf_low, estimate.conf_high]
        })
    };
    let differs = |(a, b): (Option<f64>, Option<f64>)| {
        a.zip(b).map_or(a.is_some() != b.is_some(), |(a, b)| {
            (a - b).abs() > TOLERANCE
        })
    };
    let added = after
        .estimates
        .iter()
        .filter(|estimate| before.get(&estimate.key).is_none());
    let mut moved = Vec::new();
    for estimate in before.estimates.iter().chain(added) {
        let (old, new) = (before.get(&estimate.key), after.get(&estimate.key));
        let (from, to) = (figures(old), figures(new));
        let what = match (old, new) {
            (None, _) => "added",
            (_, None) => "removed",
            _ if differs((from[0], to[0])) => "estimate",
            _ if from.into_iter().zip(to).any(differs) => "interval",
            _ => continue,
        };
        let shift = from
            .iter()
            .zip(to)
            .filter_map(|(from, to)| Some((to? - (*from)?).abs()))
            .fold(0.0, f64::max);
        let size = shift
            / estimate
                .std_error
                .filter(|&error| error > 0.0)
                .unwrap_or_else(|| from[0].unwrap_or(1.0).abs().max(1.0));
        moved.push((
            ["estimate", "interval", "removed", "added"]
                .iter()
                .position(|kind| *kind == what),
            size,
            estimate,
            what,
            from,
            to,
        ));
    }
    moved.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));

    let fields = [
        text("key", "The estimate"),
        text("moved", "estimate, interval, added or removed"),
        number("before", "In the first run"),
        number("before_low", "The interval's lower end there"),
        number("before_high", "Its upper end"),
        number("after", "In the second run"),
        number("after_low", "The interval's lower end there"),
        number("after_high", "Its upper end"),
        number("change", "The second minus the first"),
        flag(
            "zero_crossed",
            "Whether one interval holds zero and the other does not",
        ),
    ];
    let mut table = Table::new("changes", "Estimates that differ", fields);
    for (_, _, estimate, what, from, to) in moved {
        let holds_zero = |[_, low, high]: [Option<f64>; 3]| Some(low? <= 0.0 && high? >= 0.0);
        let crossed = holds_zero(from)
            .zip(holds_zero(to))
            .map(|(from, to)| from != to);
        push_row!(
            table,
            &estimate.key,
            what,
            from[0],
            from[1],
            from[2],
            to[0],
            to[1],
            to[2],
            to[0].zip(from[0]).map(|(to, from)| to - from),
            crossed
        );
    }
    table
}
