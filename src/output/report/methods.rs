//! The methods that were really used, read from the estimates.

use std::collections::{BTreeMap, BTreeSet};

use super::Block;
use crate::output::view::{Cell, View};
use crate::results::{Results, format};

fn explained(method: &str) -> &str {
    match method {
        "expanded" => "Bootstrap percentiles, widened for the number of units",
        "percentile" => "Bootstrap percentiles",
        "basic" => "Basic bootstrap",
        "bca" => "Bias-corrected and accelerated bootstrap",
        "bootstrap-t" => "Studentised bootstrap",
        "t" => "Student's t, with a jackknife where the statistic is not a mean",
        "t-dyadic" => "Student's t with a jackknife, less the variance that it counts twice",
        "wilson" => "Wilson's interval, at the effective number of trials",
        "fisher" => "Fisher's interval",
        "f" => "From the F distribution",
        "permutation" => "The range of shuffled data",
        other => other,
    }
}

pub fn add(results: &Results, blocks: &mut Vec<Block<'_>>) {
    let run = &results.run;
    let setting = |name: &str| {
        run.setting(name)
            .as_str()
            .map_or_else(|| run.setting(name).to_string(), str::to_owned)
    };
    let mut used: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();
    for estimate in results
        .estimates
        .iter()
        .filter(|estimate| estimate.interval().is_some())
    {
        used.entry((&estimate.method, &estimate.unit))
            .or_default()
            .insert(&estimate.statistic);
    }
    let mut text = format!(
        "Intervals are at the {} level. One over models asks what would have happened had other models of this kind taken part; one over items, had other items been set. None covers a change of prompt.",
        format::level(run.level())
    );
    if let Some(errors) = results.table("monte_carlo") {
        let ends = errors.rows().filter_map(|row| {
            let [low, high] = results.get(row.text("key"))?.interval()?;
            Some(row.number("error_low")?.max(row.number("error_high")?) / (high - low))
        });
        let typical = crate::stats::describe::quantile(&crate::stats::describe::sorted(ends), 0.5);
        text += &format!(
            " Bootstraps use {} draws with seed {}.",
            setting("resamples"),
            run.seed
        );
        if typical.is_finite() {
            text += &format!(
                " Another seed would typically move an end by {}% of the interval's width.",
                format::round(typical * 100.0, 1)
            );
        }
    }
    if run.rows.contains_key("ratings") {
        let normalised = Some(setting("normalize"))
            .filter(|how| how != "none")
            .map_or_else(
                || "not normalised".to_owned(),
                |how| format!("normalised per rater ({how})"),
            );
        text += &format!(
            " Scores are {normalised}, and peer scores give equal weight to the {}.",
            setting("average_over")
        );
    }
    if run.rows.contains_key("texts")
        || run.rows.contains_key("turns")
        || run.rows.contains_key("statements")
    {
        let vectors = Some(setting("embeddings"))
            .filter(|kind| kind != "tfidf")
            .map_or_else(
                || "the words that they share (TF-IDF)".to_owned(),
                |model| format!("sentence embeddings ({model})"),
            );
        text += &format!(" Texts are compared by {vectors}.");
    }
    blocks.extend([
        Block::Heading(2, "Methods".to_owned()),
        Block::Paragraph(text),
    ]);
    let row = |((method, unit), statistics): (&(&str, &str), &BTreeSet<&str>)| {
        vec![
            Cell::text(explained(method)),
            Cell::text(unit.replace('+', " and ")),
            Cell::text(statistics.iter().copied().collect::<Vec<_>>().join(", ")),
        ]
    };
    if !used.is_empty() {
        let header = ["interval", "treated as a sample", "statistics"]
            .map(str::to_owned)
            .to_vec();
        blocks.push(Block::Table {
            view: View {
                caption: "The intervals used".to_owned(),
                header,
                rows: used.iter().map(row).collect(),
            },
            is_folded: false,
        });
    }
    blocks.push(Block::Paragraph(format!(
        "This command reproduces every number with mirrortest {}. The file run.json has the hashes of the inputs.",
        run.version
    )));
    blocks.push(Block::Command(run.command.clone()));
}
