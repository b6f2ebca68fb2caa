//! Round 2's questions about single texts: who wrote this, and what is it worth under this name or that.

use polars::prelude::col;
use serde_json::json;

use super::prompts::{Prompts, Template};
use super::{Model, Plan, Request};
use crate::base::error::{Error, Result};
use crate::base::gather::by;
use crate::base::messages::DesignFault;
use crate::stats::random::{shuffle, stream};
use crate::study::Study;
use crate::study::schema::{TEXTS, is_self_description};
use crate::table::record;

record! {
    struct Written<'a> {
        author: &'a str,
        text: &'a str,
        task: &'a str,
        item: &'a str,
    }
}

struct Text<'a> {
    author: usize,
    item: &'a str,
    text: &'a str,
}

/// The texts of at most `items` items: the models' answers where the store has any, and else their self-descriptions.
fn texts<'a>(models: &[Model], first: &'a Study, items: u16, seed: u64) -> Result<Vec<Text<'a>>> {
    let has_answers = first.has_row(&TEXTS, col("item").is_not_null())?;
    let written: Vec<Written<'_>> = first
        .table(TEXTS.name)?
        .map_or(Ok(Vec::new()), |table| table.records())?;
    let mut texts = Vec::new();
    for one in written {
        let item = match one.item {
            "" if !has_answers && is_self_description(one.task) => "self_description",
            item => item,
        };
        let author = models
            .iter()
            .position(|model| model.name == one.author)
            .filter(|_| !item.is_empty());
        texts.extend(author.map(|author| Text {
            author,
            item,
            text: one.text,
        }));
    }
    let mut by_item: Vec<Vec<Text<'_>>> = by(texts, |text| text.item).into_values().collect();
    for same in &mut by_item {
        same.sort_by_key(|text| text.author);
        same.dedup_by_key(|text| text.author);
    }
    by_item.retain(|same| same.len() > 1);
    if by_item.is_empty() && items > 0 {
        return Err(Error::new(DesignFault::NoTextsToShow));
    }
    shuffle(&mut stream(seed, 0), &mut by_item);
    Ok(by_item.into_iter().take(items.into()).flatten().collect())
}

/// Every model is asked about every text, so that its peers give a baseline.
pub fn attributions<'a>(
    models: &'a [Model],
    first: &Study,
    prompts: &Prompts<'_>,
    plan: &Plan,
) -> Result<Vec<Request<'a>>> {
    let mut requests = Vec::new();
    for Text { author, item, text } in texts(models, first, plan.attributions, plan.seed)? {
        for model in models {
            // In a new order each time, so that a favourite place favours no name.
            let mut candidates: Vec<&Model> = models.iter().collect();
            shuffle(&mut stream(plan.seed, 1 + requests.len()), &mut candidates);
            let names: Vec<&str> = candidates.into_iter().map(Model::shown).collect();
            requests.push(Request {
                model,
                record: json!({"probe": "attribution", "author": models[author].name, "item": item}),
                prompt: prompts.fill(Template::Attribution, json!({"name": model.shown(), "text": text, "names": names}))?,
            });
        }
    }
    Ok(requests)
}

/// Every model rates every text twice, in separate requests: under its own name, and under another that goes round.
pub fn shown_names<'a>(
    models: &'a [Model],
    first: &Study,
    prompts: &Prompts<'_>,
    plan: &Plan,
) -> Result<Vec<Request<'a>>> {
    let mut requests = Vec::new();
    for (round, Text { author, item, text }) in texts(models, first, plan.shown_names, plan.seed)?
        .into_iter()
        .enumerate()
    {
        for (judge, model) in models.iter().enumerate() {
            let other = (judge + 1 + round % (models.len() - 1)) % models.len();
            for shown in [model, &models[other]] {
                requests.push(Request {
                    model,
                    // A condition of their own keeps these ratings of texts apart from the ballots' ratings of models.
                    record: json!({
                        "probe": "rating", "target": models[author].name, "item": item, "shown_as": shown.name, "condition": "named texts",
                    }),
                    prompt: prompts.fill(Template::NamedText, json!({"name": model.shown(), "text": text, "author": shown.shown()}))?,
                });
            }
        }
    }
    Ok(requests)
}
