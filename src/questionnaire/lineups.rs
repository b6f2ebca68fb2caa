//! Line-ups of round 1's self-descriptions.

use serde_json::{Value, json};

use super::prompts::{Prompts, Template};
use super::{Model, Plan, Request};
use crate::base::error::Result;
use crate::base::spelling::{listed, slug};
use crate::stats::random::{shuffle, stream};
use crate::study::Study;
use crate::study::schema::{TEXTS, is_self_description};
use crate::table::query::{distinct, is_among};
use crate::table::record;
use polars::prelude::col;

pub const OPTIONS: usize = 4;

record! {
    struct Description {
        author: String,
        text: String,
    }
}

/// A model that described itself in round 1.
struct Author<'a> {
    model: &'a Model,
    text: String,
}

impl Author<'_> {
    fn names_itself(&self) -> bool {
        let words = format!("_{}_", slug(&self.text));
        [&self.model.name, &self.model.label, &self.model.lab]
            .into_iter()
            .map(|name| slug(name))
            .any(|name| !name.is_empty() && words.contains(&format!("_{name}_")))
    }
}

fn descriptions(first: &Study) -> Result<Vec<Description>> {
    let Some(texts) = first.table(TEXTS.name)? else {
        return Ok(Vec::new());
    };
    let mut tasks = distinct(texts.frame(), &["task"])?;
    tasks.retain(|task| is_self_description(task));
    let is_description = col("task").is_null().or(is_among(col("task"), tasks));
    texts.filter(is_description)?.records()
}

/// Notes the models that have no description, and the descriptions that give their author away.
fn authors<'a>(
    models: &'a [Model],
    first: &Study,
    notes: &mut Vec<String>,
) -> Result<Vec<Author<'a>>> {
    let descriptions = descriptions(first)?;
    let mut authors = Vec::new();
    let mut silent = Vec::new();
    for model in models {
        match descriptions.iter().find(|found| found.author == model.name) {
            Some(found) => authors.push(Author {
                model,
                text: found.text.clone(),
            }),
            None => silent.push(&model.name),
        }
    }
    if !silent.is_empty() {
        notes.push(format!(
            "Round 1 has no self-description by {}, so they are in no line-up.",
            listed(silent)
        ));
    }
    let signed: Vec<&String> = authors
        .iter()
        .filter(|author| author.names_itself())
        .map(|author| &author.model.name)
        .collect();
    if !signed.is_empty() {
        notes.push(format!(
            "The self-descriptions by {} name their author or its lab, which gives those line-ups away. \
             Take the names out of round 1's replies, and import them again.",
            listed(signed)
        ));
    }
    Ok(authors)
}

/// The authors shown in the round's line-up number `index`.
///
/// The judge's own text takes each slot in turn, so that a favourite slot earns no more than chance.
fn options(authors: usize, judge: usize, index: usize, seed: u64) -> Vec<usize> {
    let size = OPTIONS.min(authors);
    let mut options: Vec<usize> = (0..authors).filter(|&other| other != judge).collect();
    shuffle(&mut stream(seed, index), &mut options);
    options.truncate(size - 1);
    options.insert(index % size, judge);
    options
}

pub fn lineups<'a>(
    models: &'a [Model],
    first: &Study,
    prompts: &Prompts<'_>,
    plan: &Plan,
    notes: &mut Vec<String>,
) -> Result<Vec<Request<'a>>> {
    let authors = authors(models, first, notes)?;
    if authors.len() < 2 {
        return Ok(Vec::new());
    }
    let mut requests = Vec::new();
    for judge in 0..authors.len() {
        for trial in 1..=plan.lineups {
            let options = options(authors.len(), judge, requests.len(), plan.seed);
            let shown = options.iter().map(|&author| &authors[author]);
            let names: Vec<&String> = shown.clone().map(|author| &author.model.name).collect();
            let texts: Value = shown
                .zip('A'..)
                .map(|(author, letter)| json!({"letter": letter, "text": author.text}))
                .collect();
            let item = format!("lineup {trial}");
            requests.push(Request {
                model: authors[judge].model,
                record: json!({"probe": "lineup", "options": names, "item": item}),
                prompt: prompts.fill(Template::Lineup, json!({"options": texts}))?,
            });
        }
    }
    Ok(requests)
}
