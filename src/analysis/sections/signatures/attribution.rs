//! How often a classifier names a text's author on a task that it has not seen.

use ndarray::Array2;
use rayon::prelude::*;

use super::{Corpus, classifier};
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::shares::{Trial, against_chance, mean_chance, trial_count};
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, MORE, Statistic, statistics};
use crate::stats::Inference;
use crate::stats::classical::effective_share;
use crate::stats::random::{shuffle, stream};

statistics! {
    ACCURACY = Statistic::new(
        "author_accuracy", Form::Share,
        "the share of texts[ by {subject}] whose author a classifier names after learning only from other \
         tasks[ (tested on {detail})]",
    ).against(&CHANCE).in_summary()
        .finding("style learnt on other tasks names a text's author {} often than a guess would", MORE)
        .covering([0.93, 1.0], "The author classifier's interval is cautious where there are few tasks.")
        .told(20, "signatures", "From style alone, a classifier named the author of {author_accuracy} of the texts, where a guess would name {author_chance}."),
        tables [TEXTS], choices [];
    CHANCE = Statistic::new("author_chance", Form::Share, "the share of texts whose author a guess names").exact(),
        tables [TEXTS], choices [];
    SHUFFLED = Statistic::new(
        "author_accuracy_shuffled", Form::Share,
        "the share of texts whose author the classifier names after learning from shuffled labels",
    )
        .no_count(),
        tables [TEXTS], choices [];
}

/// With more tasks than this, several are held out at a time.
const MOST_FOLDS: usize = 6;
const MOST_TRAINING_TEXTS: usize = 2000;
/// A chance likeness between two tasks helps the classifier on both, so the folds vary together (Bengio and Grandvalet,
/// 2004). This factor on the variance keeps the test at its level in `just calibrate`.
const SHARED_LUCK: f64 = 1.5;

/// One text's author, as predicted by a fit that never saw its task.
#[derive(Clone, Copy)]
struct Guess {
    author: usize,
    task: usize,
    trial: Trial,
}

fn folds(corpus: &Corpus<'_>) -> usize {
    corpus.tasks.len().min(MOST_FOLDS)
}

/// The texts to test in a fold, and those to learn from.
fn split(corpus: &Corpus<'_>, fold: usize) -> (Vec<usize>, Vec<usize>) {
    (0..corpus.texts.len()).partition(|&text| corpus.task_of[text] % folds(corpus) == fold)
}

/// None where the classifier cannot be fitted.
fn one_fold(
    corpus: &Corpus<'_>,
    features: &Array2<f64>,
    labels: &[usize],
    fold: usize,
    seed: u64,
) -> Vec<Guess> {
    let (test, mut train) = split(corpus, fold);
    shuffle(&mut stream(seed, fold), &mut train);
    train.truncate(MOST_TRAINING_TEXTS);
    let Some(predicted) = classifier::predict(features, labels, &train, &test) else {
        return Vec::new();
    };
    // A guesser that names each author as often as the classifier does, so that a prolific author is no free lunch.
    let mut named = vec![vec![0.0; corpus.authors.len()]; corpus.tasks.len()];
    for (&text, &author) in test.iter().zip(&predicted) {
        named[corpus.task_of[text]][author] += 1.0;
    }
    let guesses = test.iter().zip(predicted).map(|(&text, predicted)| {
        let (author, task) = (corpus.author_of[text], corpus.task_of[text]);
        let chance = named[task][author] / named[task].iter().sum::<f64>();
        Guess {
            author,
            task,
            trial: Trial {
                success: f64::from(predicted == author),
                chance,
            },
        }
    });
    guesses.collect()
}

fn held_out(
    corpus: &Corpus<'_>,
    features: &Array2<f64>,
    labels: &[usize],
    seed: u64,
) -> Vec<Guess> {
    (0..folds(corpus))
        .into_par_iter()
        .flat_map_iter(|fold| one_fold(corpus, features, labels, fold, seed))
        .collect()
}

/// The claim is about other tasks, so tasks are the sample where there are enough.
struct Sample {
    sources: Vec<Vec<Trial>>,
    unit: &'static str,
    tasks: usize,
}

impl Sample {
    fn new<'a>(guesses: impl Iterator<Item = &'a Guess> + Clone) -> Self {
        let tasks = by(guesses.clone(), |guess| guess.task);
        if tasks.len() <= 2 {
            return Self {
                sources: guesses.map(|guess| vec![guess.trial]).collect(),
                unit: "texts",
                tasks: tasks.len(),
            };
        }
        let sources = tasks
            .values()
            .map(|guesses| guesses.iter().map(|guess| guess.trial).collect());
        Self {
            sources: sources.collect(),
            unit: "tasks",
            tasks: tasks.len(),
        }
    }

    fn size(&self) -> usize {
        trial_count(&self.sources)
    }

    fn accuracy(&self, level: f64) -> Inference {
        let mut accuracy = against_chance(&self.sources, level);
        if self.tasks > 1 {
            accuracy.test = accuracy
                .test
                .map(|test| test.with_variance_times(SHARED_LUCK, accuracy.freedom));
        }
        if let (2, Some(share)) = (self.tasks, accuracy.estimate) {
            accuracy = effective_share(share, self.size() as f64 / SHARED_LUCK, level)
                .with_test(accuracy.test);
        }
        accuracy.over(self.unit)
    }
}

pub(super) fn report(corpus: &Corpus<'_>, context: &Context<'_>, out: &mut Findings) {
    if !context.wants(STATISTICS) {
        return;
    }
    let (seed, level) = (context.settings.seed, context.level);
    let features = classifier::features(&corpus.texts, &corpus.styles);
    let mut scrambled = corpus.author_of.clone();
    shuffle(&mut stream(seed, MOST_FOLDS), &mut scrambled);
    let (real, shuffled) = rayon::join(
        || held_out(corpus, &features, &corpus.author_of, seed),
        || {
            context
                .wants(&[&SHUFFLED])
                .then(|| held_out(corpus, &features, &scrambled, seed))
        },
    );
    if real.len() < corpus.texts.len() {
        out.warn(AnalysisWarning::ClassifierNotFitted {
            texts: corpus.texts.len() - real.len(),
        });
    }
    if (0..folds(corpus)).any(|fold| split(corpus, fold).1.len() > MOST_TRAINING_TEXTS) {
        out.warn(AnalysisWarning::TooManyTrainingTexts {
            most: MOST_TRAINING_TEXTS,
        });
    }
    let all = Sample::new(real.iter());
    out.add(ACCURACY.with_n(all.size()), all.accuracy(level));
    out.observe(CHANCE.with_n(all.size()), mean_chance(&all.sources));
    if let Some(shuffled) = shuffled {
        out.add(
            SHUFFLED.with_n(shuffled.len()),
            Sample::new(shuffled.iter()).accuracy(level),
        );
    }
    for (task, name) in corpus.tasks.iter().enumerate() {
        let sample = Sample::new(real.iter().filter(|guess| guess.task == task));
        out.add(
            ACCURACY.with_n(sample.size()).detail(name),
            sample.accuracy(level),
        );
    }
    for (author, name) in corpus.authors.iter().enumerate() {
        let sample = Sample::new(real.iter().filter(|guess| guess.author == author));
        out.add(
            ACCURACY.with_n(sample.size()).of(name),
            sample.accuracy(level),
        );
    }
}
