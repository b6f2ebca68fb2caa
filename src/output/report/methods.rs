//! The methods that were really used, read from the estimates.

use std::collections::{BTreeMap, BTreeSet};

use super::Block;
use crate::analysis::assemble::Wobble;
use crate::base::error::Result;
use crate::base::escape;
use crate::output::view::{Cell, View};
use crate::results::{Results, format};
use crate::settings::{Normalize, TF_IDF};
use crate::stats::describe::{quantile, sorted};
use crate::study::schema::{RATINGS, STATEMENTS, TEXTS, TURNS};

fn explained(method: &str) -> &str {
    match method {
        "expanded" => "Bootstrap percentiles, widened for the number of units",
        "percentile" => "Bootstrap percentiles",
        "basic" => "Basic bootstrap",
        "bca" => "Bias-corrected and accelerated bootstrap",
        "bootstrap-t" => "Studentised bootstrap",
        "t" => "Student's t, with a jackknife where the statistic is not a mean",
        "t-dyadic" => "Student's t with a jackknife, less the variance that it counts twice",
        "clustered" => "Student's t with clustered errors, as in fixest",
        "wilson" => "Wilson's interval, at the effective number of trials",
        "exact" => "Clopper and Pearson's exact interval",
        "fisher" => "Fisher's interval",
        "f" => "From the F distribution",
        "permutation" => "The range of shuffled data",
        other => other,
    }
}

/// How far another seed would move an end of this interval, as a share of its width.
fn relative_wobble(wobble: &Wobble<'_>, results: &Results) -> Option<f64> {
    let [low, high] = results.get(wobble.key)?.interval()?;
    Some(wobble.error_low.max(wobble.error_high) / (high - low))
}

fn about_draws(results: &Results) -> Result<Vec<String>> {
    let wobbles: Vec<Wobble<'_>> = results.records()?;
    if wobbles.is_empty() {
        return Ok(Vec::new());
    }
    let mut sentences = vec![format!(
        "Bootstraps use {} draws with seed {}.",
        results.settings.resamples, results.run.seed
    )];
    let typical = quantile(
        &sorted(
            wobbles
                .iter()
                .filter_map(|wobble| relative_wobble(wobble, results)),
        ),
        0.5,
    );
    if typical.is_finite() {
        let percent = format::round(typical * 100.0, 1);
        sentences.push(format!(
            "Another seed would typically move an end by {percent}% of the interval's width."
        ));
    }
    Ok(sentences)
}

fn paragraph(results: &Results) -> Result<String> {
    let (settings, rows) = (&results.settings, &results.run.rows);
    let mut sentences = vec![format!(
        "Intervals are at the {} level. One over models asks what would have happened had other models of this kind \
         taken part; one over items, had other items been set. None covers a change of prompt.",
        format::level(settings.level)
    )];
    sentences.extend(about_draws(results)?);
    sentences.extend(
        settings
            .by
            .iter()
            .map(|column| format!("The rows are split by {column}.")),
    );
    sentences.extend(
        settings
            .formula
            .iter()
            .map(|formula| format!("The {} regression is {formula}.", settings.family)),
    );
    sentences.extend(
        settings
            .detect
            .map(|size| format!("The plan is for a difference of {size} between two models.")),
    );
    if rows.contains_key(RATINGS.name) {
        let normalised = match settings.normalize {
            Normalize::None => "not normalised".to_owned(),
            how => format!("normalised per rater ({how})"),
        };
        sentences.push(format!(
            "Scores are {normalised}, and peer scores give equal weight to the {}.",
            settings.average_over
        ));
    }
    if [&TEXTS, &TURNS, &STATEMENTS]
        .iter()
        .any(|table| rows.contains_key(table.name))
    {
        sentences.push(match settings.embeddings.as_str() {
            TF_IDF => "Texts are compared by the words that they share (TF-IDF).".to_owned(),
            model => format!("Texts are compared by sentence embeddings ({model})."),
        });
    }
    Ok(sentences.join(" "))
}

fn intervals_used(results: &Results) -> View {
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
    let rows = used.into_iter().map(|((method, unit), statistics)| {
        let statistics = statistics.into_iter().collect::<Vec<_>>().join(", ");
        vec![
            Cell::text(explained(method)),
            Cell::text(unit.replace('+', " and ")),
            Cell::text(statistics),
        ]
    });
    let header = ["interval", "treated as a sample", "statistics"]
        .map(str::to_owned)
        .to_vec();
    View {
        caption: "The intervals used".to_owned(),
        header,
        rows: rows.collect(),
    }
}

pub fn blocks(results: &Results) -> Result<Vec<Block>> {
    let mut blocks = vec![Block::Paragraph(paragraph(results)?)];
    let view = intervals_used(results);
    if !view.rows.is_empty() {
        blocks.push(Block::table(view, false));
    }
    let statistics = results.run.statistics.values();
    let caveats: BTreeSet<&str> = statistics
        .filter_map(|statistic| Some(statistic.traits.caveat?.sentence))
        .collect();
    if !caveats.is_empty() {
        blocks.push(Block::Heading("Where an interval is not exact".to_owned()));
        blocks.push(Block::List(
            caveats.into_iter().map(str::to_owned).collect(),
        ));
    }
    blocks.push(Block::Heading("To reproduce it".to_owned()));
    blocks.push(Block::Paragraph(format!(
        "This command reproduces every number with mirrortest {}. Run it in the folder from which its paths start. The \
         file run.json has the hashes of the inputs.",
        results.run.version
    )));
    blocks.push(Block::Command(
        escape::plain(&results.run.command).into_owned(),
    ));
    Ok(blocks)
}
