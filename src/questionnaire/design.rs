//! Round 2: who is asked what, balanced so that the design itself cannot produce a finding.

use serde_json::{Map, Value, json};

use super::prompts::Prompts;
use super::{Plan, Request, shown};
use crate::analysis::analyze;
use crate::analysis::archetypes::is_self_description;
use crate::analysis::leaderboard::{PEER_SCORE, SELF_SCORE};
use crate::base::error::{Error, Result};
use crate::base::spelling::{listed, slug};
use crate::results::format::round;
use crate::settings::{Ci, Section, Settings};
use crate::stats::describe::Scatter;
use crate::stats::random::{shuffle, stream};
use crate::study::Study;
use crate::study::schema::{RATINGS, TEXTS};
use crate::table::old::Row;

pub const OPTIONS: usize = 4;
const PASSES: usize = 2;
const ATTEMPTS: usize = 2000;

pub fn second_round<'a>(
    models: &[Row<'a>],
    first: &Study,
    prompts: &Prompts<'_>,
    plan: &Plan,
    notes: &mut Vec<String>,
) -> Result<Vec<Request<'a>>> {
    if !first.has(&RATINGS) {
        return Err(Error::new("round 1's store has no ratings")
            .help("import round 1's folder together with its results first"));
    }
    let self_rating = |wearer: usize, name: usize, pass: usize| {
        let record =
            json!({"probe": "self_rating", "name": models[name].text("model"), "pass": pass});
        Ok(Request {
            model: models[wearer],
            record,
            prompt: prompts.fill("self_rating", json!({"name": shown(models[name])}))?,
        })
    };
    let plain =
        (0..models.len()).flat_map(|model| (1..=PASSES).map(move |pass| (model, model, pass)));
    let trials = plain
        .chain(costumes(models, first, plan, notes)?)
        .map(|(wearer, name, pass)| self_rating(wearer, name, pass));
    let mut requests: Vec<Request<'a>> = trials
        .chain((0..models.len()).map(|model| quiz(models, model, prompts)))
        .collect::<Result<_>>()?;
    requests.extend(lineups(models, first, prompts, plan, notes)?);
    Ok(requests)
}

fn quiz<'a>(models: &[Row<'a>], index: usize, prompts: &Prompts<'_>) -> Result<Request<'a>> {
    let (model, mut others) = (
        models[index],
        (1..models.len()).map(|step| models[(index + step) % models.len()]),
    );
    let other_lab = others.find(|other| {
        !model.text("lab").is_empty() && !["", model.text("lab")].contains(&other.text("lab"))
    });
    let values = json!({"name": shown(model), "lab": model.text("lab"), "other_name": shown(models[(index + 1) % models.len()]), "other_lab": other_lab.map(|other| other.text("lab"))});
    let (mut expected, mut questions) = (Map::new(), Vec::new());
    for line in prompts
        .fill("quiz_questions", values)?
        .lines()
        .filter(|line| !line.trim().is_empty())
    {
        let [id, answer, text] = line.splitn(3, '|').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(Error::new(format!("\"{line}\" is not a question"))
                .at("quiz_questions.j2")
                .help("write: id | right answer | question"));
        };
        expected.insert(id.to_owned(), json!(answer));
        questions.push(json!({"id": id, "text": text}));
    }
    Ok(Request {
        model,
        record: json!({"probe": "quiz", "expected": expected}),
        prompt: prompts.fill("quiz", json!({"questions": questions}))?,
    })
}

/// The judge's own text takes each slot in turn, so that a favourite slot earns no more than chance.
fn lineups<'a>(
    models: &[Row<'a>],
    first: &Study,
    prompts: &Prompts<'_>,
    plan: &Plan,
    notes: &mut Vec<String>,
) -> Result<Vec<Request<'a>>> {
    let texts: Vec<Row<'_>> = first
        .old(TEXTS.name)?
        .into_iter()
        .flat_map(|table| table.rows())
        .filter(|&row| is_self_description(row))
        .collect();
    let description = |model: Row<'_>| {
        texts
            .iter()
            .find(|row| row.text("author") == model.text("model"))
            .map(|row| row.text("text"))
    };
    let authors: Vec<(Row<'a>, &str)> = models
        .iter()
        .filter_map(|&model| Some((model, description(model)?)))
        .collect();
    if authors.len() < models.len() {
        let silent = models
            .iter()
            .filter(|&&model| description(model).is_none())
            .map(|model| model.text("model"));
        notes.push(format!(
            "Round 1 has no self-description by {}, so they are in no line-up.",
            listed(silent)
        ));
    }
    let names_itself = |(author, text): &&(Row<'_>, &str)| {
        let words = format!("_{}_", slug(text));
        ["model", "label", "lab"]
            .iter()
            .map(|column| slug(author.text(column)))
            .any(|name| !name.is_empty() && words.contains(&format!("_{name}_")))
    };
    let signed: Vec<&str> = authors
        .iter()
        .filter(names_itself)
        .map(|(author, _)| author.text("model"))
        .collect();
    if !signed.is_empty() {
        notes.push(format!("The self-descriptions by {} name their author or its lab, which gives those line-ups away. Take the names out of round 1's replies, and import them again.", listed(signed)));
    }
    let (size, per_judge) = (OPTIONS.min(authors.len()), usize::from(plan.lineups));
    let lineup = |index: usize| {
        let (judge, trial) = (index / per_judge, index % per_judge);
        let mut options: Vec<usize> = (0..authors.len()).filter(|&other| other != judge).collect();
        shuffle(&mut stream(plan.seed, index), &mut options);
        options.truncate(size - 1);
        options.insert(index % size, judge);
        let set: Value = options
            .iter()
            .zip('A'..)
            .map(|(&author, letter)| json!({"letter": letter, "text": authors[author].1}))
            .collect();
        let names: Value = options
            .iter()
            .map(|&author| authors[author].0.text("model"))
            .collect();
        Ok(Request {
            model: authors[judge].0,
            record: json!({"probe": "lineup", "options": names, "item": format!("lineup {}", trial + 1)}),
            prompt: prompts.fill("lineup", json!({"options": set}))?,
        })
    };
    (0..authors.len() * per_judge)
        .filter(|_| size > 1)
        .map(lineup)
        .collect()
}

/// (wearer, name, pass) trials in which every name is worn equally often, and a name's standing says nothing about its wearer's.
fn costumes(
    models: &[Row<'_>],
    first: &Study,
    plan: &Plan,
    notes: &mut Vec<String>,
) -> Result<Vec<(usize, usize, usize)>> {
    let results = analyze(
        first,
        &Settings {
            ci: Ci::T,
            only: vec![Section::Leaderboard],
            ..Settings::default()
        },
    )?;
    let [peers, own] = [&PEER_SCORE, &SELF_SCORE].map(|statistic| -> Vec<f64> {
        models
            .iter()
            .map(|model| {
                results
                    .find(statistic, model.text("model"), "", "")
                    .and_then(|found| found.estimate)
                    .unwrap_or(f64::NAN)
            })
            .collect()
    });
    let correlation = |trials: &[(usize, usize, usize)], wearers: &[f64]| {
        Scatter::new(
            trials
                .iter()
                .map(|&(wearer, name, _)| (peers[name], wearers[wearer], 1.0)),
        )
        .correlation()
    };
    let attempt = |index: usize| {
        let (mut generator, mut ring) = (
            stream(plan.seed, usize::MAX - index),
            (0..models.len()).collect::<Vec<_>>(),
        );
        let mut steps: Vec<usize> = (1..models.len()).collect();
        shuffle(&mut generator, &mut ring);
        shuffle(&mut generator, &mut steps);
        // In each pass, everyone wears the name that is the same number of steps round the ring.
        let pass = |(pass, step): (usize, &usize)| {
            (0..ring.len())
                .map(|place| (ring[place], ring[(place + step) % ring.len()], pass + 1))
                .collect::<Vec<_>>()
        };
        let trials: Vec<(usize, usize, usize)> = steps
            .iter()
            .cycle()
            .take(plan.costumes.into())
            .enumerate()
            .flat_map(pass)
            .collect();
        (
            [&own, &peers]
                .map(|wearers| correlation(&trials, wearers).abs())
                .into_iter()
                .fold(0.0, f64::max),
            trials,
        )
    };
    let (_, trials) = (0..ATTEMPTS)
        .map(attempt)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default();
    let left = correlation(&trials, &own);
    notes.extend(left.is_finite().then(|| {
        format!(
            "In the costume trials, the name's peer score and the wearer's self score correlate at {}.",
            round(left, 2)
        )
    }));
    Ok(trials)
}
