//! What each model talks about, compared with the other models of its condition and with nothing else.

use super::{ByModel, Dialogue};
use crate::analysis::findings::Findings;
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::table::record;
use crate::text::cluster::cluster;
use crate::text::phrases::recurring;
use crate::text::vectors::{TfIdf, Vector, Vectors, unit};
use crate::text::words::words;

record! {
    /// What each model talks about
    pub struct Topic<'a> in "dialogue_topics" {
        /// The model
        model: &'a str,
        /// Its cluster of models with like subjects; empty if there are no stable ones
        cluster: Option<usize>,
        /// The model whose subjects are most like its own
        nearest: Option<&'a str>,
        /// The cosine between the two
        similarity: Option<f64>,
        /// The words that it uses most beyond the others
        words: Vec<String>,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// Phrases that recur in one model's dialogues and occur in no other model's in this study
    pub struct Phrase<'a> in "dialogue_phrases" {
        /// The model
        model: &'a str,
        /// The words, in lower case
        phrase: String,
        /// In how many of its dialogues
        dialogues: usize,
        /// One of them
        example: &'a str,
        /// The variant of the experiment
        condition: &'a str,
    }
}

const PHRASES_PER_MODEL: usize = 5;

pub(super) fn report(models: &ByModel<'_>, stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    if models.len() > 1 && stratum.context.focus.wants_tables() {
        list_topics(models, stratum, out)?;
        list_phrases(models, stratum.condition, out);
    }
    Ok(())
}

/// The turns that repeat nothing. A loop would otherwise decide what a model is said to talk about.
fn fresh_text(dialogue: &Dialogue<'_>) -> String {
    let turns = dialogue
        .texts
        .iter()
        .zip(&dialogue.measures.turns)
        .filter(|(_, turn)| !turn.is_near_repeat);
    turns.map(|(&text, _)| text).collect::<Vec<_>>().join("\n")
}

fn centre(vectors: &Vectors, members: &[usize]) -> Vector {
    unit(
        (0..)
            .zip(vectors.mean(members))
            .filter(|&(_, weight)| weight != 0.0)
            .collect(),
    )
}

fn list_topics(models: &ByModel<'_>, stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let fresh: Vec<String> = models.values().flatten().map(fresh_text).collect();
    let texts: Vec<&str> = fresh.iter().map(String::as_str).collect();
    let tf_idf = TfIdf::new(&texts);
    let vectors = stratum.context.vectors(&texts, &tf_idf)?;
    let mut next = 0..;
    let members: Vec<Vec<usize>> = models
        .values()
        .map(|own| next.by_ref().take(own.len()).collect())
        .collect();
    let centres = Vectors {
        rows: members
            .iter()
            .map(|members| centre(&vectors, members))
            .collect(),
        ..*vectors
    };
    let (similarities, clusters) = (
        centres.similarities(),
        cluster(&centres, stratum.context.settings.seed).clusters,
    );
    let names: Vec<&str> = models.keys().map(String::as_str).collect();
    for (model, name) in names.iter().enumerate() {
        let others = (0..names.len()).filter(|&other| other != model);
        let nearest =
            others.max_by(|&a, &b| similarities[[model, a]].total_cmp(&similarities[[model, b]]));
        out.list([Topic {
            model: name,
            cluster: clusters
                .iter()
                .position(|members| members.contains(&model))
                .map(|index| index + 1),
            nearest: nearest.map(|other| names[other]),
            similarity: nearest.map(|other| similarities[[model, other]]),
            words: tf_idf
                .distinctive_words(&members[model], 6)
                .into_iter()
                .map(str::to_owned)
                .collect(),
            condition: stratum.condition,
        }]);
    }
    Ok(())
}

fn all_words(dialogue: &Dialogue<'_>) -> Vec<String> {
    dialogue.texts.iter().flat_map(|text| words(text)).collect()
}

fn list_phrases(models: &ByModel<'_>, condition: &str, out: &mut Findings) {
    let spoken: Vec<Vec<Vec<String>>> = models
        .values()
        .map(|own| own.iter().map(all_words).collect())
        .collect();
    // Whose each run of three words is; `None` once two models have used it.
    let mut owners: foldhash::HashMap<&[String], Option<usize>> = foldhash::HashMap::default();
    for (model, own) in spoken.iter().enumerate() {
        for run in own.iter().flat_map(|words| words.windows(3)) {
            let owner = owners.entry(run).or_insert(Some(model));
            *owner = owner.filter(|&owner| owner == model);
        }
    }
    let is_its_own = |phrase: &[String]| phrase.windows(3).any(|run| owners[run].is_some());
    for ((model, own), words) in models.iter().zip(&spoken) {
        out.list(
            recurring(words, own.len().min(2), is_its_own, PHRASES_PER_MODEL)
                .into_iter()
                .map(|phrase| Phrase {
                    model,
                    dialogues: phrase.documents.len(),
                    example: own[phrase.documents[0]].id,
                    phrase: phrase.text,
                    condition,
                }),
        );
    }
}
