//! What each model talks about, compared with the other models of the study and with nothing else.

use std::collections::BTreeMap;

use super::Dialogue;
use crate::analysis::context::Context;
use crate::analysis::findings::{Findings, TableSpec};
use crate::base::error::Result;
use crate::table::old::push_row;
use crate::table::{integer, list, number, text};
use crate::text::cluster::cluster;
use crate::text::phrases::recurring;
use crate::text::vectors::{TfIdf, Vectors, unit};
use crate::text::words::words;

static TOPICS: TableSpec = TableSpec {
    name: "dialogue_topics",
    description: "What each model talks about",
    fields: &[
        text("model", "The model"),
        integer(
            "cluster",
            "Its cluster of models with like subjects; empty if there are no stable ones",
        ),
        text("nearest", "The model whose subjects are most like its own"),
        number("similarity", "The cosine between the two"),
        list("words", "The words that it uses most beyond the others"),
    ],
};

static PHRASES: TableSpec = TableSpec {
    name: "dialogue_phrases",
    description: "Phrases that recur in one model's dialogues and occur in no other model's in this study",
    fields: &[
        text("model", "The model"),
        text("phrase", "The words, in lower case"),
        integer("dialogues", "In how many of its dialogues"),
        text("example", "One of them"),
    ],
};

const PHRASES_PER_MODEL: usize = 5;

pub(super) fn report(
    dialogues: &[Dialogue<'_>],
    context: &Context<'_>,
    out: &mut Findings,
) -> Result<()> {
    let mut models: BTreeMap<&str, Vec<&Dialogue<'_>>> = BTreeMap::new();
    dialogues
        .iter()
        .for_each(|dialogue| models.entry(&dialogue.model).or_default().push(dialogue));
    if models.len() < 2 || context.focus.statistics.is_some() {
        return Ok(());
    }
    // A loop would otherwise decide what a model is said to talk about.
    let fresh = |dialogue: &&Dialogue<'_>| -> String {
        let turns = dialogue
            .rows
            .iter()
            .zip(&dialogue.measures.turns)
            .filter(|(_, turn)| !turn.is_near_repeat);
        turns
            .map(|(row, _)| row.text("text"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let texts: Vec<Vec<String>> = models
        .values()
        .map(|own| own.iter().map(fresh).collect())
        .collect();
    let all: Vec<&str> = texts.iter().flatten().map(String::as_str).collect();
    let tf_idf = TfIdf::new(&all);
    let vectors = context.vectors(&all, &tf_idf)?;
    let mut next = 0..;
    let members: Vec<Vec<usize>> = texts
        .iter()
        .map(|own| next.by_ref().take(own.len()).collect())
        .collect();
    let centre = |members: &Vec<usize>| {
        unit(
            (0..)
                .zip(vectors.mean(members))
                .filter(|&(_, weight)| weight != 0.0)
                .collect(),
        )
    };
    let centres = Vectors {
        rows: members.iter().map(centre).collect(),
        ..*vectors
    };
    let (similarities, clusters, names) = (
        centres.similarities(),
        cluster(&centres, context.settings.seed).clusters,
        models.keys().collect::<Vec<_>>(),
    );
    for (model, &name) in names.iter().enumerate() {
        let nearest = (0..names.len())
            .filter(|&other| other != model)
            .max_by(|&a, &b| similarities[[model, a]].total_cmp(&similarities[[model, b]]))
            .unwrap_or(0);
        let own_words: Vec<String> = tf_idf
            .distinctive_words(&members[model], 6)
            .into_iter()
            .map(str::to_owned)
            .collect();
        let cluster = clusters
            .iter()
            .position(|members| members.contains(&model))
            .map(|index| index + 1);
        push_row!(
            out.table(&TOPICS),
            *name,
            cluster,
            *names[nearest],
            similarities[[model, nearest]],
            own_words
        );
    }

    let spoken: Vec<Vec<Vec<String>>> = models
        .values()
        .map(|own| {
            own.iter()
                .map(|dialogue| {
                    dialogue
                        .rows
                        .iter()
                        .flat_map(|row| words(row.text("text")))
                        .collect()
                })
                .collect()
        })
        .collect();
    // Whose each run of three words is; `None` once two models have used it.
    let mut owners: foldhash::HashMap<&[String], Option<usize>> = foldhash::HashMap::default();
    for (model, run) in spoken.iter().enumerate().flat_map(|(model, own)| {
        own.iter()
            .flat_map(move |words| words.windows(3).map(move |run| (model, run)))
    }) {
        owners
            .entry(run)
            .and_modify(|owner| *owner = owner.filter(|&owner| owner == model))
            .or_insert(Some(model));
    }
    for ((name, own), words) in models.iter().zip(&spoken) {
        let is_its_own = |phrase: &[String]| phrase.windows(3).any(|run| owners[run].is_some());
        for phrase in recurring(words, own.len().min(2), is_its_own, PHRASES_PER_MODEL) {
            push_row!(
                out.table(&PHRASES),
                *name,
                phrase.text,
                phrase.documents.len(),
                own[phrase.documents[0]].id
            );
        }
    }
    Ok(())
}
