//! Self-descriptions, clustered into the few things that they say.

pub mod twins;

use std::collections::BTreeSet;

use super::SectionSpec;
use super::context::Context;
use super::findings::{Findings, TableSpec};
use crate::base::error::Result;
use crate::base::spelling::{excerpt, keyword};
use crate::results::statistics;
use crate::stats::{Inference, random};
use crate::study::problems::{Origin, Problem};
use crate::study::schema::TEXTS;
use crate::table::old::{Row, push_row};
use crate::table::{integer, list, number, text};
use crate::text::cluster::{Clustering, adjusted_rand, cluster};
use crate::text::phrases::recurring;
use crate::text::vectors::{TfIdf, Vectors, dot};
use crate::text::words::words;

statistics! {
    COUNT = "archetype_count", Count, "the number of stable archetypes";
    SILHOUETTE = "archetype_silhouette", Number, "the mean silhouette of the archetypes";
    SIZE = "archetype_size", Count, "the number of texts in archetype {detail}";
    STABILITY = "archetype_stability", Number, "the stability of archetype {detail} under resampling";
    LAB_AGREEMENT = "archetype_lab_agreement", Number, "the agreement between archetypes and labs (adjusted Rand index)";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Archetypes",
    tables: &[&TEXTS],
    pivots: &[],
    run,
};

pub const NONE_STABLE: &str = "No stable archetypes";
const PHRASES_LISTED: usize = 15;

static MEMBERS: TableSpec = TableSpec {
    name: "archetypes",
    description: "Each self-description's archetype",
    fields: &[
        text("author", "Who wrote it"),
        text("item", "Which of its texts"),
        integer(
            "archetype",
            "The cluster, numbered from the largest; empty if there are no stable ones",
        ),
        text("label", "The cluster's most distinctive words"),
        number(
            "stability",
            "The cluster's mean Jaccard overlap with itself when a fifth of the texts is left out",
        ),
        number("typicality", "The text's mean similarity to its cluster"),
    ],
};

static SUMMARY: TableSpec = TableSpec {
    name: "archetype_summary",
    description: "The archetypes",
    fields: &[
        integer("archetype", "The cluster, numbered from the largest"),
        text("label", "Its most distinctive words"),
        integer("size", "Its number of texts"),
        number(
            "stability",
            "Its mean Jaccard overlap with itself when a fifth of the texts is left out",
        ),
        list("members", "The authors of its texts"),
        list("labs", "Their labs"),
        text("typical_author", "Who wrote its most typical text"),
        text("typical_text", "The text nearest to its centre"),
    ],
};

static TREE: TableSpec = TableSpec {
    name: "dendrogram",
    description: "Ward's tree of the self-descriptions: the leaves, then the joins",
    fields: &[
        integer("node", "The node, from 0"),
        text("author", "A leaf's author"),
        integer("archetype", "A leaf's archetype"),
        integer("left", "A join's first child"),
        integer("right", "A join's second child"),
        number("height", "A join's Ward distance"),
    ],
};

static PHRASES: TableSpec = TableSpec {
    name: "phrases",
    description: "Phrases that recur in the self-descriptions of different authors",
    fields: &[
        text("phrase", "The words, in lower case"),
        integer("texts", "How many texts have it"),
        list("authors", "Who wrote them"),
    ],
};

pub fn is_self_description(row: Row<'_>) -> bool {
    matches!(keyword(row.text("task")).as_str(), "" | "self_description")
}

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let described = context
        .rows(&TEXTS)?
        .into_iter()
        .filter(|&row| is_self_description(row));
    let (rows, wordless): (Vec<Row<'_>>, Vec<Row<'_>>) =
        described.partition(|row| row.text("text").contains(char::is_alphanumeric));
    out.problems.extend(wordless.into_iter().map(|row| {
        (
            Origin::of(row),
            Problem::left_out("text", row.text("text"), "the text has no words"),
        )
    }));
    if rows.is_empty() {
        return Ok(());
    }
    let texts: Vec<&str> = rows.iter().map(|row| row.text("text")).collect();
    let tf_idf = TfIdf::new(&texts);
    let vectors = context.vectors(&texts, &tf_idf)?;
    let found = cluster(&vectors, context.settings.seed);
    let mut archetype_of = vec![None; rows.len()];
    for (members, archetype) in found.clusters.iter().zip(1_usize..) {
        members
            .iter()
            .for_each(|&member| archetype_of[member] = Some(archetype));
    }

    out.add(
        &COUNT,
        rows.len(),
        Inference::observed(found.clusters.len() as f64),
    );
    if found.clusters.is_empty() {
        rows.iter().for_each(|row| {
            push_row!(
                out.table(&MEMBERS),
                row.text("author"),
                row.text("item"),
                None::<usize>,
                NONE_STABLE
            )
        });
    } else {
        out.add(
            &SILHOUETTE,
            found.sampled.len(),
            Inference::observed(found.silhouette),
        );
        describe(&rows, &found, &vectors, &tf_idf, context, out);
        against_labs(&rows, &archetype_of, context, out);
    }
    for (node, &text) in found.sampled.iter().enumerate() {
        push_row!(
            out.table(&TREE),
            node,
            rows[text].text("author"),
            archetype_of[text]
        );
    }
    for (join, node) in found.tree.iter().zip(found.sampled.len()..) {
        push_row!(
            out.table(&TREE),
            node,
            "",
            "",
            join.children[0],
            join.children[1],
            join.height
        );
    }
    for phrase in recurring(
        &texts.iter().map(|text| words(text)).collect::<Vec<_>>(),
        2,
        |_| true,
        4 * PHRASES_LISTED,
    ) {
        let authors = distinct(
            phrase
                .documents
                .iter()
                .map(|&text| rows[text].text("author")),
        );
        if authors.len() > 1 && out.table(&PHRASES).len() < PHRASES_LISTED {
            push_row!(
                out.table(&PHRASES),
                phrase.text,
                phrase.documents.len(),
                authors
            );
        }
    }
    twins::report(&rows, &vectors, &archetype_of, context, out)
}

pub fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    names
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

fn describe(
    rows: &[Row<'_>],
    found: &Clustering,
    vectors: &Vectors,
    tf_idf: &TfIdf,
    context: &Context<'_>,
    out: &mut Findings,
) {
    for ((members, &stability), archetype) in
        found.clusters.iter().zip(&found.stabilities).zip(1_usize..)
    {
        let (label, centre) = (
            tf_idf.distinctive_words(members, 3).join(", "),
            vectors.mean(members),
        );
        let mut ranked: Vec<(f64, Row<'_>)> = members
            .iter()
            .map(|&member| (dot(&vectors.rows[member], &centre), rows[member]))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(typicality, row) in &ranked {
            push_row!(
                out.table(&MEMBERS),
                row.text("author"),
                row.text("item"),
                archetype,
                &label,
                stability,
                typicality
            );
        }
        let authors = distinct(ranked.iter().map(|(_, row)| row.text("author")));
        let labs = distinct(
            authors
                .iter()
                .filter_map(|author| context.labs.get(author.as_str()).copied()),
        );
        let typical = ranked[0].1;
        push_row!(
            out.table(&SUMMARY),
            archetype,
            label,
            members.len(),
            stability,
            authors,
            labs,
            typical.text("author"),
            excerpt(typical.text("text"), 600)
        );
        out.add(&SIZE, rows.len(), Inference::observed(members.len() as f64))
            .detail(&archetype.to_string());
        out.add(&STABILITY, members.len(), Inference::observed(stability))
            .detail(&archetype.to_string());
    }
}

/// Labs are shuffled between authors, so that one author's several texts do not pass for a lab's style.
fn against_labs(
    rows: &[Row<'_>],
    archetype_of: &[Option<usize>],
    context: &Context<'_>,
    out: &mut Findings,
) {
    const MOST_SHUFFLES: usize = 1999;
    let authors = distinct(
        rows.iter()
            .map(|row| row.text("author"))
            .filter(|author| context.labs.contains_key(author)),
    );
    let labs = distinct(authors.iter().map(|author| context.labs[author.as_str()]));
    if labs.len() < 2 {
        return;
    }
    let place = |names: &[String], name: &str| {
        names
            .binary_search_by(|other| other.as_str().cmp(name))
            .ok()
    };
    let lab_of: Vec<usize> = authors
        .iter()
        .filter_map(|author| place(&labs, context.labs[author.as_str()]))
        .collect();
    let (writers, archetypes): (Vec<usize>, Vec<usize>) = rows
        .iter()
        .zip(archetype_of)
        .filter_map(|(row, archetype)| place(&authors, row.text("author")).zip(*archetype))
        .unzip();
    let agreement = |lab_of: &[usize]| {
        adjusted_rand(
            &writers
                .iter()
                .map(|&writer| lab_of[writer])
                .collect::<Vec<_>>(),
            &archetypes,
        )
    };
    let shuffles = random::shuffled(
        &lab_of,
        context.settings.resamples.min(MOST_SHUFFLES),
        context.settings.seed,
        agreement,
    );
    out.add(
        &LAB_AGREEMENT,
        writers.len(),
        Inference::observed(agreement(&lab_of))
            .with_p_value(random::permutation_p(agreement(&lab_of), &shuffles)),
    );
}
