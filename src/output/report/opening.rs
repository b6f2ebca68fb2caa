//! What was asked of whom.

use super::Block;
use crate::analysis::rows::distinct;
use crate::base::spelling::{counted, listed};
use crate::results::{Cast, Results, sizes};
use crate::settings::Settings;
use crate::study::schema::{IN_READING_ORDER, MODELS, RESPONSES, Schema};

fn on_items(cast: Cast) -> String {
    if cast.items > 1 {
        format!(" on {}", counted(cast.items, "item"))
    } else {
        String::new()
    }
}

fn rating(cast: Cast, results: &Results) -> String {
    let rated = results
        .estimates
        .iter()
        .filter(|estimate| estimate.statistic == "peer_score");
    let axes = distinct(
        rated
            .map(|estimate| estimate.axis.as_str())
            .filter(|axis| !axis.is_empty()),
    );
    let axes = if axes.is_empty() {
        String::new()
    } else {
        format!(" for {}", listed(axes))
    };
    let scale = results
        .run
        .scale
        .map(|[min, max]| format!(", from {min} to {max}"))
        .unwrap_or_default();
    // A few judges may well have rated many texts.
    let are_models = results.run.rows.contains_key(MODELS.name) || cast.judged <= 2 * cast.judging;
    format!(
        "score {}{axes}{}{scale}",
        counted(cast.judged, if are_models { "model" } else { "target" }),
        on_items(cast)
    )
}

/// What one table's judges were asked to do.
fn task(schema: &Schema, cast: Cast, results: &Results) -> Option<String> {
    let has_costumes = results.run.statistics.contains_key("costume_shift");
    Some(match schema.name {
        "ratings" => rating(cast, results),
        "self_ratings" if has_costumes => {
            "rate themselves, under their own names and under false ones".to_owned()
        }
        "self_ratings" => "rate themselves".to_owned(),
        "nominations" => "vote for one another".to_owned(),
        "lineups" => "pick a text out of a line-up".to_owned(),
        "attributions" => format!("say who wrote texts by {}", counted(cast.judged, "model")),
        "quiz" => "answer questions about themselves".to_owned(),
        "texts" => "write texts".to_owned(),
        "duels" if !results.run.casts.contains_key("rankings") => format!(
            "judge duels between {}{}",
            counted(cast.judged, "model"),
            on_items(cast)
        ),
        "rankings" => format!("rank {}{}", counted(cast.judged, "model"), on_items(cast)),
        "turns" => "hold conversations".to_owned(),
        _ => return None,
    })
}

/// One sentence for each number of models that was asked something.
fn asked(results: &Results) -> Vec<String> {
    let mut groups: Vec<(usize, Vec<String>)> = Vec::new();
    for schema in IN_READING_ORDER {
        let Some(&cast) = results
            .run
            .casts
            .get(schema.name)
            .filter(|cast| cast.rows > 0)
        else {
            continue;
        };
        let Some(task) = task(schema, cast, results) else {
            continue;
        };
        match groups.iter_mut().find(|(count, _)| *count == cast.judging) {
            Some((_, tasks)) => tasks.push(task),
            None => groups.push((cast.judging, vec![task])),
        }
    }
    let sentences = groups.into_iter().map(|(count, tasks)| match count {
        0 => format!("Models were asked to {}.", tasks.join("; to ")),
        1 => format!("One model was asked to {}.", tasks.join("; to ")),
        _ => format!("{count} models were asked to {}.", tasks.join("; to ")),
    });
    sentences.collect()
}

pub fn blocks(results: &Results) -> Vec<Block> {
    let mut sentences = asked(results);
    if sentences.is_empty() {
        sentences.push(inventory(results));
    }
    if let Some(labs @ 2..) = results.run.sizes.get(&*sizes::LABS.name) {
        sentences.push(format!("In all, the models come from {labs} labs."));
    }
    if !results.settings.reference.is_empty() {
        sentences.push(format!(
            "The verdicts of {} are taken as right.",
            listed(&results.settings.reference)
        ));
    }
    sentences.extend(filters(&results.settings));
    if let Some(credit) = &results.run.credit {
        sentences.push(format!("Data: {}.", credit.trim_end_matches('.')));
        sentences.extend(
            results
                .run
                .licence
                .iter()
                .map(|licence| format!("Licence: {licence}.")),
        );
    }
    vec![Block::Paragraph(sentences.join(" "))]
}

pub fn inventory(results: &Results) -> String {
    let nouns = IN_READING_ORDER
        .iter()
        .map(|schema| (schema.name, schema.noun))
        .chain([(RESPONSES, "raw reply")]);
    let sizes: Vec<String> = nouns
        .filter_map(|(table, noun)| Some(counted(*results.run.rows.get(table)?, noun)))
        .collect();
    match sizes.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("This study has {} and {last}.", others.join(", "))
        }
        _ => format!("This study has {}.", listed(sizes)),
    }
}

/// What the settings keep out of the analysis.
pub fn filters(settings: &Settings) -> Option<String> {
    let mut parts = settings.exclude.clone();
    parts.extend(
        settings
            .exclude_lab
            .iter()
            .map(|lab| format!("the models of {lab}")),
    );
    parts.extend(
        settings
            .filters
            .iter()
            .map(|clause| format!("the rows that do not meet \"{clause}\"")),
    );
    if settings.recognized_only {
        parts.push("the ratings of unrecognised models".to_owned());
    }
    if settings.exclude_repaired {
        parts.push("the repaired replies".to_owned());
    }
    (!parts.is_empty()).then(|| format!("This analysis leaves out {}.", listed(parts)))
}
