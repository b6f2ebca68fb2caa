//! Round 2: who is asked what, balanced so that the design itself cannot produce a finding.

use serde_json::{Map, json};

use super::costumes::{Trial, costumes};
use super::lineups::lineups;
use super::mirrors::{attributions, shown_names};
use super::prompts::{Prompts, Template};
use super::{Model, Plan, Request};
use crate::base::error::{Error, Result};
use crate::base::messages::DesignFault;
use crate::study::Study;
use crate::study::schema::RATINGS;

/// Self-ratings under a model's own name.
const PASSES: usize = 2;

pub fn second_round<'a>(
    models: &'a [Model],
    first: &Study,
    prompts: &Prompts<'_>,
    plan: &Plan,
    notes: &mut Vec<String>,
) -> Result<Vec<Request<'a>>> {
    if !first.has(&RATINGS) {
        return Err(Error::new(DesignFault::FirstRoundHasNoRatings));
    }
    let mut trials = Vec::new();
    for model in 0..models.len() {
        for pass in 1..=PASSES {
            trials.push(Trial {
                wearer: model,
                name: model,
                pass,
            });
        }
    }
    trials.extend(costumes(models, first, plan, notes)?);

    let mut requests = Vec::new();
    for trial in trials {
        requests.push(self_rating(models, trial, prompts)?);
    }
    for model in 0..models.len() {
        requests.push(quiz(models, model, prompts)?);
    }
    requests.extend(lineups(models, first, prompts, plan, notes)?);
    requests.extend(attributions(models, first, prompts, plan)?);
    requests.extend(shown_names(models, first, prompts, plan)?);
    Ok(requests)
}

fn self_rating<'a>(
    models: &'a [Model],
    trial: Trial,
    prompts: &Prompts<'_>,
) -> Result<Request<'a>> {
    let worn = &models[trial.name];
    Ok(Request {
        model: &models[trial.wearer],
        record: json!({"probe": "self_rating", "name": worn.name, "pass": trial.pass}),
        prompt: prompts.fill(Template::SelfRating, json!({"name": worn.shown()}))?,
    })
}

/// The lab of the next model in the roster that is known to come from another.
fn other_lab(models: &[Model], index: usize) -> Option<&str> {
    let own = &models[index].lab;
    if own.is_empty() {
        return None;
    }
    (1..models.len())
        .map(|step| models[(index + step) % models.len()].lab.as_str())
        .find(|lab| !lab.is_empty() && lab != own)
}

fn quiz<'a>(models: &'a [Model], index: usize, prompts: &Prompts<'_>) -> Result<Request<'a>> {
    let model = &models[index];
    let values = json!({
        "name": model.shown(),
        "lab": model.lab,
        "other_name": models[(index + 1) % models.len()].shown(),
        "other_lab": other_lab(models, index),
    });
    let lines = prompts.fill(Template::QuizQuestions, values)?;
    let mut expected = Map::new();
    let mut questions = Vec::new();
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let parts: Vec<&str> = line.splitn(3, '|').map(str::trim).collect();
        let [id, answer, text] = parts[..] else {
            let fault = DesignFault::NotAQuizQuestion {
                line: line.to_owned(),
            };
            return Err(Error::new(fault).at(Template::QuizQuestions.file()));
        };
        expected.insert(id.to_owned(), json!(answer));
        questions.push(json!({"id": id, "text": text}));
    }
    Ok(Request {
        model,
        record: json!({"probe": "quiz", "expected": expected}),
        prompt: prompts.fill(Template::Quiz, json!({"questions": questions}))?,
    })
}
