//! Self-descriptions that are nearly the same, and what they do to a line-up.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::analysis::context::{Context, by};
use crate::analysis::findings::{Findings, TableSpec};
use crate::analysis::lineup::is_correct;
use crate::analysis::shares::{Trial, against_chance, mean_chance};
use crate::base::error::Result;
use crate::base::spelling::excerpt;
use crate::results::statistics;
use crate::stats::Inference;
use crate::study::schema::LINEUPS;
use crate::table::old::{Row, push_row};
use crate::table::{number, text};
use crate::text::vectors::Vectors;

statistics! {
    PAIRS = "twin_pairs", Count, "the number of pairs of authors with near-twin self-descriptions";
    ACCURACY = "lineup_accuracy_twins", Share, "the line-up accuracy when a twin's text counts as right";
    ACCURACY_CHANCE = "lineup_accuracy_twins_chance", Share, "the line-up accuracy of a guess when a twin's text counts as right";
    MISSES = "lineup_twin_misses", Share, "the share of line-up misses that went to a twin";
    MISSES_CHANCE = "lineup_twin_misses_chance", Share, "the share of line-up misses that would go to a twin at random";
}

const MOST_TEXTS_IN_MATRIX: usize = 250;
const MOST_TWINS_LISTED: usize = 1000;

static SIMILARITY: TableSpec = TableSpec {
    name: "similarity",
    description: "The similarity of every pair of self-descriptions",
    fields: &[
        text("author", "Who wrote one text"),
        text("item", "Which of its texts"),
        text("other", "Who wrote the other"),
        text("other_item", "Which of its texts"),
        number("similarity", "The cosine of their vectors"),
    ],
};

static TWINS: TableSpec = TableSpec {
    name: "twins",
    description: "Authors with near-twin self-descriptions, and their two most similar texts",
    fields: &[
        text("author", "One author"),
        text("other", "The other"),
        number("similarity", "The cosine of their texts' vectors"),
        text("text", "The start of the first's text"),
        text("other_text", "The start of the other's"),
    ],
};

pub fn report(
    rows: &[Row<'_>],
    vectors: &Vectors,
    archetype_of: &[Option<usize>],
    context: &Context<'_>,
    out: &mut Findings,
) -> Result<()> {
    let author = |text: usize| rows[text].text("author");
    if rows.len() <= MOST_TEXTS_IN_MATRIX {
        for ((a, b), &similarity) in vectors.similarities().indexed_iter() {
            push_row!(
                out.table(&SIMILARITY),
                author(a),
                rows[a].text("item"),
                author(b),
                rows[b].text("item"),
                similarity
            );
        }
    }
    // Rows are sorted by author, so each run of earlier texts is one other author's.
    let closest = |later: usize| {
        let similarities: Vec<(usize, f64)> = vectors
            .to_earlier(later)
            .into_iter()
            .enumerate()
            .filter(|&(_, similarity)| similarity >= vectors.twin_similarity)
            .collect();
        let best = similarities
            .chunk_by(|a, b| author(a.0) == author(b.0))
            .filter_map(|run| run.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)));
        best.filter(|&(earlier, _)| author(earlier) != author(later))
            .map(|(earlier, similarity)| (similarity, earlier, later))
            .collect::<Vec<_>>()
    };
    let mut pairs: Vec<(f64, usize, usize)> = (0..rows.len())
        .into_par_iter()
        .flat_map_iter(closest)
        .collect();
    pairs.par_sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut twins: foldhash::HashSet<(&str, &str)> = foldhash::HashSet::default();
    for (similarity, a, b) in pairs {
        if twins.insert((author(a), author(b))) && twins.len() <= MOST_TWINS_LISTED {
            push_row!(
                out.table(&TWINS),
                author(a),
                author(b),
                similarity.min(1.0),
                excerpt(rows[a].text("text"), 240),
                excerpt(rows[b].text("text"), 240)
            );
        }
    }
    out.add(&PAIRS, rows.len(), Inference::observed(twins.len() as f64));

    let mut archetypes: BTreeMap<&str, BTreeSet<Option<usize>>> = BTreeMap::new();
    archetype_of
        .iter()
        .enumerate()
        .for_each(|(text, &archetype)| {
            _ = archetypes
                .entry(author(text))
                .or_default()
                .insert(archetype)
        });
    let are_twins = |a: &str, b: &str| {
        let share_archetype = archetypes[a].len() == 1
            && archetypes[a] == archetypes[b]
            && !archetypes[a].contains(&None);
        a == b || share_archetype || twins.contains(&(a.min(b), a.max(b)))
    };
    let is_described = |row: &Row<'_>| {
        !row.list("options").is_empty()
            && row
                .list("options")
                .iter()
                .all(|option| archetypes.contains_key(option.as_str()))
    };
    let lineups: Vec<Row<'_>> = context
        .rows(&LINEUPS)?
        .into_iter()
        .filter(|row| is_described(row) && !row.text("chosen").is_empty())
        .collect();
    for (condition, lineups) in by(&lineups, "condition") {
        out.within(condition, "");
        for (share, chance, among_misses) in [
            (&ACCURACY, &ACCURACY_CHANCE, false),
            (&MISSES, &MISSES_CHANCE, true),
        ] {
            let trial = |row: Row<'_>| {
                let truth = row.text("truth");
                let options: Vec<&String> = row
                    .list("options")
                    .iter()
                    .filter(|option| !among_misses || *option != truth)
                    .collect();
                let chance = options
                    .iter()
                    .filter(|option| are_twins(option, truth))
                    .count() as f64
                    / options.len() as f64;
                Trial {
                    is_success: are_twins(row.text("chosen"), truth),
                    chance,
                }
            };
            let trials = |rows: Vec<Row<'_>>| {
                rows.into_iter()
                    .filter(|&row| !(among_misses && is_correct(row)))
                    .map(trial)
                    .collect()
            };
            let judges: Vec<Vec<Trial>> = by(&lineups, "judge").into_values().map(trials).collect();
            let count = judges.iter().map(Vec::len).sum();
            if count > 0 {
                out.add(
                    share,
                    count,
                    against_chance(&judges, context.level).over("judges"),
                );
                out.add(chance, count, Inference::observed(mean_chance(&judges)));
            }
        }
    }
    Ok(())
}
