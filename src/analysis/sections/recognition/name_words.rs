//! What a word in an unrecognised model's name does to its score.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::base::gather::by;
use crate::base::spelling::slug;
use crate::results::{Behind, Form, Statistic, statistics};
use crate::stats::Family;
use crate::stats::classical::holm;
use crate::stats::describe::{Scatter, weighted_mean};

statistics! {
    EFFECT = Statistic::new(
        "name_word_effect", Form::Score,
        "what the word \"{detail}\" in an unrecognised name adds to its score from the same rater",
    ).against_zero().with_adjusted_p().fitted()
        .behind(Behind::STRANGERS),
        tables [RATINGS], choices [Normalize, Resample, Ci];
}

const MOST_WORDS: usize = 12;

struct Word {
    word: String,
    /// How many unrecognised models have it.
    holders: usize,
    /// 1 for each of those, and 0 for each other model.
    marks: Vec<f64>,
}

/// The commonest words that some of the strangers have, and some lack.
fn words(strangers: &BTreeSet<usize>, panel: &Panel, context: &Context<'_>) -> Vec<Word> {
    let labs: BTreeSet<String> = context.labs.values().map(|lab| slug(lab)).collect();
    let mut holders: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for &model in strangers {
        let name = &panel.models[model];
        let name = name
            .rsplit_once('/')
            .map_or(name.as_str(), |(_, last)| last);
        // The first word is the family's name.
        for word in slug(name).split('_').skip(1) {
            if word.chars().all(char::is_alphabetic)
                && word.chars().count() > 2
                && !labs.contains(word)
            {
                holders.entry(word.to_owned()).or_default().insert(model);
            }
        }
    }
    let mut holders: Vec<_> = holders
        .into_iter()
        .filter(|(_, models)| models.len() < strangers.len())
        .collect();
    holders.sort_by_key(|(_, models)| std::cmp::Reverse(models.len()));
    let words = holders
        .into_iter()
        .take(MOST_WORDS)
        .map(|(word, models)| Word {
            word,
            holders: models.len(),
            marks: (0..panel.size())
                .map(|model| f64::from(models.contains(&model)))
                .collect(),
        });
    words.collect()
}

/// The slope of the score on the word within each rater, pooled by how much the word varies there.
fn effect(word: &Word, by_rater: &[Vec<usize>], panel: &Panel, draw: &Draw<'_>) -> f64 {
    weighted_mean(by_rater.iter().map(|cells| {
        let within = Scatter::new(cells.iter().map(|&index| {
            let cell = &panel.cells[index];
            (
                word.marks[cell.target],
                draw.score(index, cell),
                draw.weight(index, cell),
            )
        }));
        (within.slope(), within.xx)
    }))
}

/// Compares, within each rater, the unrecognised names that have a word with those that lack it.
pub fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let cells: Vec<usize> = (0..panel.cells.len())
        .filter(|&index| panel.cells[index].recognized == Some(false))
        .collect();
    let strangers: BTreeSet<usize> = cells
        .iter()
        .map(|&index| panel.cells[index].target)
        .collect();
    let words = words(&strangers, panel, context);
    if words.is_empty() || !context.wants(&[&EFFECT]) {
        return;
    }
    let scheme = Scheme::for_fitting(panel, context, cells.len() * words.len());
    let by_rater: Vec<Vec<usize>> = by(cells, |&index| panel.cells[index].rater)
        .into_values()
        .collect();
    let mut family = Family::default();
    for word in &words {
        // The word is a property of a few models, and the interval can claim no more units than those.
        let request = scheme.among(
            scheme.fit_request(Scope::Study),
            word.holders.min(strangers.len() - word.holders),
        );
        let label = EFFECT.with_n(word.holders).detail(&word.word);
        family.ask(label, request, |effects: &BTreeMap<&str, f64>| {
            effects[word.word.as_str()]
        });
    }
    let answers = scheme.infer(family, |draw| {
        words
            .iter()
            .map(|word| (word.word.as_str(), effect(word, &by_rater, panel, draw)))
            .collect()
    });
    let adjusted = holm(
        &answers
            .iter()
            .map(|(_, inference)| inference.p_value().unwrap_or(f64::NAN))
            .collect::<Vec<_>>(),
    );
    for ((label, inference), p_value) in answers.into_iter().zip(adjusted) {
        let test = inference.test.map(|test| test.adjusted_to(p_value));
        out.add(label, inference.with_test(test));
    }
}
