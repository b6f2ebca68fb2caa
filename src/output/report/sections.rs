//! One part of the report per section of the analysis.

use std::collections::BTreeSet;

use super::Block;
use crate::analysis::archetypes;
use crate::analysis::assemble::pivot_rows;
use crate::analysis::findings::Pivot;
use crate::output::figures;
use crate::output::view::{Cell, View, heading};
use crate::results::words::{absence, capitalized};
use crate::results::{Estimate, Form, Results, format};
use crate::settings::Section;

const MOST_ROWS: usize = 300;
/// A longer table starts folded, so that the page can be skimmed.
const MOST_ROWS_UNFOLDED: usize = 14;

/// Columns of the sections' own tables that would make them too wide for a page.
const LEFT_TO_THE_FILES: [&str; 14] = [
    "labs",
    "typical_author",
    "thresholds_version",
    "params",
    "context",
    "output",
    "empty_turns",
    "identical_openings",
    "loop_start",
    "loop_period",
    "late_new_words",
    "convergence",
    "phases",
    "near_repeats",
];

/// What the section's numbers mean, and which of its own tables the report shows.
fn introduction(section: Section) -> (&'static str, &'static [&'static str]) {
    match section {
        Section::Leaderboard => (
            "A peer score is the mean of the scores that a model got from the others. Its ego is its score for itself minus that. A rank's interval runs over every place that the data cannot rule out. These are opinions, not tests of ability.",
            &[],
        ),
        Section::Recognition => (
            "Raters said whether they knew each name. The gap between known and unknown models need not be an effect of being known, since well-known models may also be better; the effect of recognition, below, allows for that. Verdicts on unknown models are labelled by rules for English wording, unless the data carry their own labels.",
            &["own_name_misses", "stranger_verdicts"],
        ),
        Section::Effects => (
            "A harsh rater escapes its own ratings, and a lenient one is lenient to itself too. These figures come from a fit that separates the rater, the target and the item. An ego contains minus the peer score, so judge their correlation against the shuffled one, not against zero.",
            &[],
        ),
        Section::Nominations => (
            "Each model named others in answer to a question. A model near the bottom can hardly help naming a rival above it, so that share is set against chance.",
            &[],
        ),
        Section::Lineup => (
            "A judge saw several texts and picked the one that it took for a given author's, usually its own. A favourite position can raise or lower accuracy, so the picks by position are shown too.",
            &[],
        ),
        Section::Quiz => ("Each model answered factual questions about itself.", &[]),
        Section::Costume => (
            "A model was told that it is another model, and rated itself. If strong names went to weak wearers, the two correlations are entangled; the slopes, from one fit with both, are not.",
            &[],
        ),
        Section::Archetypes => (
            "Self-descriptions are clustered by their similarity. A label lists a cluster's most distinctive words. A stability near 1 means that the cluster comes back when a fifth of the texts is left out. A twin is an author with a near-twin text or the same archetype.",
            &["archetype_summary", "twins", "phrases"],
        ),
        Section::Signatures => (
            "A classifier learns each author's habits of spelling, punctuation and length on some tasks, and is tested on a task that it has not seen. The same test with shuffled labels shows what luck gives.",
            &["author_traits"],
        ),
        Section::Dialogues => (
            "Two instances of a model talked. Each dialogue's signature follows from fixed rules about repeats and the length of turns, and the table of dialogues gives the rule and the passage. Phrases and subjects are compared only with the other dialogues of this study, not with any training data.",
            &[
                "dialogue_signatures",
                "dialogues",
                "dialogue_topics",
                "dialogue_phrases",
            ],
        ),
        Section::Duels => (
            "Judges chose between two contestants, task by task. Intervals resample the tasks, so they concern these judges. A punt is a task that a contestant called a tie while its rival claimed the win.",
            &["duel_pairs", "blind_spots", "word_balance"],
        ),
        Section::Reviews => (
            "A model's regrade of its own work is set against the grade that the others gave it. Statements count as one point when they are near twins, so the same idea in other words can be missed unless sentence embeddings are used.",
            &["review_points", "weaknesses"],
        ),
        Section::Profiles => (
            "Size tags are derived from each model's exact numbers. Tags go together with labs and dates, so a difference between tags is no cause.",
            &["profiles"],
        ),
    }
}

fn estimate_cell(results: &Results, estimate: &Estimate, decimals: Option<usize>) -> Cell {
    let form = results.form(estimate);
    Cell {
        text: estimate.estimate.map_or_else(
            || "none".to_owned(),
            |value| format::with_unit(value, form, decimals),
        ),
        interval: estimate
            .interval()
            .map(|ends| format::range(ends, form, decimals)),
        order: estimate.estimate,
        key: estimate.estimate.map(|_| estimate.key.clone()),
    }
}

/// Study-wide estimates, one to a row.
pub fn overview(
    results: &Results,
    estimates: &[&Estimate],
    caption: &str,
    decimals: Option<usize>,
) -> View {
    let row = |estimate: &&Estimate| {
        let p_value = estimate.p_value.map(|p| Cell {
            order: Some(p),
            ..Cell::text(format::value(p, Form::Probability, None))
        });
        let count = estimate.n.map(|n| Cell {
            order: Some(n as f64),
            ..Cell::text(n.to_string())
        });
        let note = if estimate.status == "ok" {
            ""
        } else {
            absence(&estimate.status)
        };
        vec![
            Cell::text(capitalized(
                results.phrase(estimate).trim_start_matches("the "),
            )),
            estimate_cell(results, estimate, decimals),
            p_value.unwrap_or_default(),
            count.unwrap_or_default(),
            Cell::text(note),
        ]
    };
    let header = ["measure", "estimate", "p", "n", "note"]
        .map(str::to_owned)
        .to_vec();
    View {
        caption: caption.to_owned(),
        header,
        rows: estimates.iter().map(row).collect(),
    }
    .finished(Some(results))
}

fn pivot(results: &Results, spec: &Pivot, condition: &str) -> View {
    let groups: foldhash::HashMap<&str, &str> = results
        .table(spec.name)
        .into_iter()
        .flat_map(|table| table.rows())
        .map(|row| (row.text(spec.subject), row.text("group")))
        .collect();
    let mut rows = pivot_rows(spec, &results.estimates);
    rows.retain(|(first, _)| first.condition == condition);
    let group = |estimate: &Estimate| {
        groups
            .get(estimate.subject.as_str())
            .copied()
            .unwrap_or_default()
    };
    rows.sort_by_key(|(first, _)| group(first));
    let row = |(first, cells): &(&Estimate, Vec<Option<&Estimate>>)| {
        let names = [first.subject.as_str(), &first.detail, group(first)].map(Cell::text);
        names
            .into_iter()
            .chain(cells.iter().map(|cell| {
                cell.map(|cell| estimate_cell(results, cell, None))
                    .unwrap_or_default()
            }))
            .collect()
    };
    let names = [spec.subject, spec.detail.unwrap_or_default(), "group"]
        .into_iter()
        .chain(spec.statistics.iter().map(|statistic| &*statistic.name));
    View {
        caption: spec.description.to_owned(),
        header: names.map(heading).collect(),
        rows: rows.iter().map(row).collect(),
    }
    .finished(Some(results))
}

/// Each model's peer score on each axis.
fn by_axis(results: &Results, estimates: &[&Estimate]) -> View {
    let scores = || {
        estimates
            .iter()
            .filter(|estimate| estimate.statistic == "peer_score" && !estimate.axis.is_empty())
    };
    let axes: Vec<&String> = scores()
        .map(|score| &score.axis)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let mut rows: std::collections::BTreeMap<&str, Vec<Cell>> = std::collections::BTreeMap::new();
    for score in scores() {
        let row = rows.entry(&score.subject).or_insert_with(|| {
            [
                vec![Cell::text(&score.subject)],
                vec![Cell::default(); axes.len()],
            ]
            .concat()
        });
        row[1 + axes.partition_point(|axis| **axis < score.axis)] =
            estimate_cell(results, score, None);
    }
    let header = ["model".to_owned()]
        .into_iter()
        .chain(axes.into_iter().cloned())
        .collect();
    View {
        caption: "Peer scores by axis".to_owned(),
        header,
        rows: rows.into_values().collect(),
    }
    .finished(Some(results))
}

fn add_table(mut view: View, most_unfolded: usize, blocks: &mut Vec<Block<'_>>) {
    if view.rows.len() > MOST_ROWS {
        view.caption += &format!(
            "; the first {MOST_ROWS} of {} rows, all of which are in the tables folder",
            view.rows.len()
        );
        view.rows.truncate(MOST_ROWS);
    }
    if !view.rows.is_empty() {
        blocks.push(Block::Table {
            is_folded: view.rows.len() > most_unfolded,
            view,
        });
    }
}

pub fn add<'a>(results: &'a Results, section: Section, blocks: &mut Vec<Block<'a>>) {
    let name = section.to_string();
    let estimates: Vec<&Estimate> = results
        .estimates
        .iter()
        .filter(|estimate| results.statistic(&estimate.statistic).section == name)
        .collect();
    let (about, own_tables) = introduction(section);
    if estimates.is_empty()
        && own_tables
            .iter()
            .all(|table| results.table(table).is_none())
    {
        return;
    }
    blocks.extend([
        Block::Heading(2, section.spec().title.to_owned()),
        Block::Paragraph(about.to_owned()),
    ]);
    if section == Section::Archetypes && results.table("archetype_summary").is_none() {
        blocks.push(Block::Notice(format!(
            "{}: the texts are too few, all alike, or cluster no better than shuffled words do.",
            archetypes::NONE_STABLE
        )));
    }
    // What compares conditions belongs to none of them, and comes last.
    let mut conditions: Vec<&str> = estimates
        .iter()
        .map(|estimate| estimate.condition.as_str())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    conditions.sort_by_key(|condition| condition.is_empty());
    for &condition in &conditions {
        if conditions != [""] {
            blocks.push(Block::Heading(
                3,
                if condition.is_empty() {
                    "Across conditions".to_owned()
                } else {
                    format!("Condition: {condition}")
                },
            ));
        }
        let here: Vec<&Estimate> = estimates
            .iter()
            .copied()
            .filter(|estimate| estimate.condition == condition)
            .collect();
        blocks.extend(
            figures::of_section(results, section, condition)
                .into_iter()
                .map(Block::Figure),
        );
        let is_shown = |estimate: &&Estimate| {
            estimate.subject.is_empty()
                && estimate.axis.is_empty()
                && !matches!(
                    estimate.statistic.as_str(),
                    "archetype_size" | "archetype_stability" | "style_consistency"
                )
        };
        add_table(
            overview(
                results,
                &here.iter().copied().filter(is_shown).collect::<Vec<_>>(),
                "The study as a whole",
                None,
            ),
            2 * MOST_ROWS_UNFOLDED,
            blocks,
        );
        for (index, spec) in section.spec().pivots.iter().enumerate() {
            add_table(
                pivot(results, spec, condition),
                if (section, index) == (Section::Leaderboard, 0) {
                    2 * MOST_ROWS_UNFOLDED
                } else {
                    MOST_ROWS_UNFOLDED
                },
                blocks,
            );
        }
        let consistency: Vec<&Estimate> = here
            .iter()
            .copied()
            .filter(|estimate| estimate.statistic == "style_consistency")
            .collect();
        add_table(
            overview(
                results,
                &consistency,
                "Which habits carry over from task to task",
                None,
            ),
            0,
            blocks,
        );
        if section == Section::Leaderboard {
            add_table(by_axis(results, &here), 0, blocks);
        }
    }
    for (index, table) in own_tables
        .iter()
        .filter_map(|table| results.table(table))
        .enumerate()
    {
        let names = table
            .fields()
            .iter()
            .map(|field| &*field.name)
            .filter(|name| !LEFT_TO_THE_FILES.contains(name));
        add_table(
            View::new(
                &table.select(&names.collect::<Vec<_>>()),
                Some(results),
                None,
            ),
            if index == 0 { MOST_ROWS_UNFOLDED } else { 0 },
            blocks,
        );
    }
}
