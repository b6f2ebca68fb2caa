//! Whether a model writes the same way whatever the task.

mod classifier;
mod style;

use rayon::prelude::*;
use style::FEATURES;

use super::SectionSpec;
use super::archetypes::{distinct, is_self_description};
use super::context::Context;
use super::findings::{Findings, Pivot, TableSpec};
use super::shares::{Trial, against_chance, mean_chance};
use crate::base::error::Result;
use crate::base::spelling::excerpt;
use crate::results::statistics;
use crate::stats::classical::mean_t;
use crate::stats::describe::{Scatter, mean, variance};
use crate::stats::random::{shuffle, stream};
use crate::stats::{Factor, Inference, Method, Request, Scale, each_draw};
use crate::study::schema::TEXTS;
use crate::table::old::{Row, push_row};
use crate::table::{integer, number, text};

statistics! {
    ACCURACY = "author_accuracy", Share, "the share of texts[ by {subject}] whose author a classifier names after learning only from other tasks[ (tested on {detail})]";
    CHANCE = "author_chance", Share, "the share of texts whose author a guess names";
    SHUFFLED = "author_accuracy_shuffled", Share, "the share of texts whose author the classifier names after learning from shuffled labels";
    CONSISTENCY = "style_consistency", Number, "the mean correlation between the authors' {detail} on one task and on another";
    STYLE = "style", Number, "the {detail} in the texts of {subject}";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Signatures",
    tables: &[&TEXTS],
    pivots: &[Pivot {
        name: "authors",
        description: "How often each author is named on a task held out from training",
        subject: "author",
        detail: None,
        statistics: &[&ACCURACY],
    }],
    run,
};

static STYLES: TableSpec = TableSpec {
    name: "style",
    description: "Each measure of style, by author and task",
    fields: &[
        text("author", "Who wrote the texts"),
        text("task", "The kind of task"),
        text("feature", "The measure"),
        number("mean", "Its mean over the texts"),
        number("mean_low", "The lower end of its t interval over texts"),
        number("mean_high", "The upper end"),
        integer("n", "The number of texts"),
    ],
};

static TRAITS: TableSpec = TableSpec {
    name: "author_traits",
    description: "What sets each author furthest apart from the others on the same tasks",
    fields: &[
        text("author", "The author"),
        text("feature", "The measure"),
        number("own", "Its mean, over tasks"),
        number("others", "The other authors' mean on those tasks"),
        number(
            "deviations",
            "The difference, in standard deviations between texts of one task",
        ),
        integer(
            "tasks_agreeing",
            "The tasks on which the difference has that sign",
        ),
        integer("tasks", "The tasks compared"),
        text(
            "passage",
            "The start of a text that is typical of the author in this",
        ),
    ],
};

const TRAITS_PER_AUTHOR: usize = 3;
/// With more tasks than this, several are held out at a time.
const MOST_FOLDS: usize = 6;
const MOST_TRAINING_TEXTS: usize = 2000;

struct Corpus<'a> {
    rows: Vec<Row<'a>>,
    authors: Vec<String>,
    tasks: Vec<String>,
    author_of: Vec<usize>,
    task_of: Vec<usize>,
    styles: Vec<[f64; FEATURES.len()]>,
    /// The texts of each author on each task.
    texts: Vec<Vec<Vec<usize>>>,
}

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let rows: Vec<Row<'_>> = context
        .rows(&TEXTS)?
        .into_iter()
        .filter(|&row| !is_self_description(row))
        .collect();
    let number = |column: &str| {
        let names = distinct(rows.iter().map(|row| row.text(column)));
        (
            rows.iter()
                .map(|row| names.partition_point(|name| name.as_str() < row.text(column)))
                .collect::<Vec<_>>(),
            names,
        )
    };
    let ((author_of, authors), (task_of, tasks)) = (number("author"), number("task"));
    let mut texts = vec![vec![Vec::new(); tasks.len()]; authors.len()];
    (0..rows.len()).for_each(|text| texts[author_of[text]][task_of[text]].push(text));
    let styles = rows
        .par_iter()
        .map(|row| style::measure(row.text("text")))
        .collect();
    let corpus = Corpus {
        rows,
        authors,
        tasks,
        author_of,
        task_of,
        styles,
        texts,
    };
    if corpus.authors.len() > 1 && corpus.tasks.len() > 1 {
        if context.wants(&[&ACCURACY, &CHANCE, &SHUFFLED]) {
            corpus.classify(context, out);
        }
        corpus.consistency(context, out);
    }
    (0..corpus.authors.len()).for_each(|author| corpus.describe(author, context, out));
    Ok(())
}

impl Corpus<'_> {
    fn values(&self, texts: &[usize], feature: usize) -> Vec<f64> {
        texts
            .iter()
            .map(|&text| self.styles[text][feature])
            .collect()
    }

    /// For each text, the author predicted by a fit that never saw its task, with the chance of a guess.
    fn held_out(
        &self,
        features: &ndarray::Array2<f64>,
        labels: &[usize],
        seed: u64,
    ) -> Vec<(usize, Trial)> {
        let folds = self.tasks.len().min(MOST_FOLDS);
        let fold = |fold: usize| {
            let (test, mut train): (Vec<usize>, Vec<usize>) =
                (0..self.rows.len()).partition(|&text| self.task_of[text] % folds == fold);
            shuffle(&mut stream(seed, fold), &mut train);
            train.truncate(MOST_TRAINING_TEXTS);
            let predicted =
                classifier::predict(features, labels, &train, &test).unwrap_or_default();
            // A guesser that names each author as often as the classifier does, so that a prolific author is no free lunch.
            let mut shares = vec![vec![0.0; self.authors.len()]; self.tasks.len()];
            test.iter()
                .zip(&predicted)
                .for_each(|(&text, &author)| shares[self.task_of[text]][author] += 1.0);
            let trial = |(&text, &author): (&usize, &usize)| {
                let shares = &shares[self.task_of[text]];
                (
                    text,
                    Trial {
                        is_success: author == self.author_of[text],
                        chance: shares[self.author_of[text]] / shares.iter().sum::<f64>(),
                    },
                )
            };
            test.iter().zip(&predicted).map(trial).collect::<Vec<_>>()
        };
        (0..folds).into_par_iter().flat_map_iter(fold).collect()
    }

    fn classify(&self, context: &Context<'_>, out: &mut Findings) {
        let (seed, level) = (context.settings.seed, context.level);
        let features = classifier::features(
            &self
                .rows
                .iter()
                .map(|row| row.text("text"))
                .collect::<Vec<_>>(),
            &self.styles,
        );
        let mut scrambled = self.author_of.clone();
        shuffle(&mut stream(seed, MOST_FOLDS), &mut scrambled);
        let (real, shuffled) = rayon::join(
            || self.held_out(&features, &self.author_of, seed),
            || self.held_out(&features, &scrambled, seed),
        );
        if real.len() < self.rows.len() {
            out.warn(format!(
                "The author classifier could not be fitted for {} texts, whose other tasks have too few authors.",
                self.rows.len() - real.len()
            ));
        }
        // The claim is about other tasks, so tasks are the sample where there are enough.
        let over_tasks = |trials: &[(usize, Trial)], keep: &dyn Fn(usize) -> bool| {
            let kept: Vec<&(usize, Trial)> =
                trials.iter().filter(|(text, _)| keep(*text)).collect();
            let mut sources: Vec<Vec<Trial>> = (0..self.tasks.len())
                .map(|task| {
                    kept.iter()
                        .filter(|(text, _)| self.task_of[*text] == task)
                        .map(|(_, trial)| *trial)
                        .collect()
                })
                .collect();
            sources.retain(|trials| !trials.is_empty());
            let unit = if sources.len() > 2 { "tasks" } else { "texts" };
            if sources.len() <= 2 {
                sources = kept.iter().map(|(_, trial)| vec![*trial]).collect();
            }
            (
                kept.len(),
                against_chance(&sources, level).over(unit),
                mean_chance(&sources),
            )
        };
        let (count, accuracy, chance) = over_tasks(&real, &|_| true);
        out.add(&ACCURACY, count, accuracy);
        out.add(&CHANCE, count, Inference::observed(chance));
        out.add(
            &SHUFFLED,
            shuffled.len(),
            over_tasks(&shuffled, &|_| true).1,
        );
        for (task, name) in self.tasks.iter().enumerate() {
            let (count, accuracy, _) = over_tasks(&real, &|text| self.task_of[text] == task);
            out.add(&ACCURACY, count, accuracy).detail(name);
        }
        for (author, name) in self.authors.iter().enumerate() {
            let (count, accuracy, _) = over_tasks(&real, &|text| self.author_of[text] == author);
            out.add(&ACCURACY, count, accuracy).of(name);
        }
    }

    /// Whether the authors that are high on a measure on one task are high on it on the others.
    fn consistency(&self, context: &Context<'_>, out: &mut Findings) {
        const MOST_TASKS: usize = 20;
        if self.authors.len() < 3 {
            return;
        }
        let tasks = self.tasks.len().min(MOST_TASKS);
        let by_author = |feature: usize, task: usize| {
            self.texts
                .iter()
                .map(|texts| mean(self.values(&texts[task], feature)))
                .collect::<Vec<_>>()
        };
        let means: Vec<Vec<Vec<f64>>> = (0..FEATURES.len())
            .map(|feature| (0..tasks).map(|task| by_author(feature, task)).collect())
            .collect();
        let correlations = each_draw(|weights| {
            let pairs = || (0..tasks).flat_map(|a| (0..a).map(move |b| (a, b)));
            means
                .iter()
                .map(|means| {
                    mean(pairs().map(|(a, b)| {
                        Scatter::weighted(&means[a], &means[b], &weights[0]).correlation()
                    }))
                })
                .collect()
        });
        let request = Request::new(if self.authors.len() > 4 {
            Method::T
        } else {
            Method::Withheld
        })
        .on(Scale::Fisher)
        .against(0.0);
        let inferences = context.engine.infer(
            &[Factor::new("authors", self.authors.len())],
            &vec![request; FEATURES.len()],
            &correlations,
        );
        for (feature, inference) in FEATURES
            .into_iter()
            .zip(inferences)
            .filter(|(_, inference)| inference.estimate.is_some())
        {
            out.add(
                &CONSISTENCY,
                self.authors.len(),
                inference.within(-1.0, 1.0),
            )
            .detail(feature);
        }
    }

    fn describe(&self, author: usize, context: &Context<'_>, out: &mut Findings) {
        let (name, own_tasks) = (
            &self.authors[author],
            (0..self.tasks.len()).filter(|&task| !self.texts[author][task].is_empty()),
        );
        let own_texts = self.texts[author].concat();
        let mut traits = Vec::new();
        for (feature, label) in FEATURES.into_iter().enumerate() {
            // Per task: the author's mean, the others' mean, and the difference in standard deviations.
            let mut compared = Vec::new();
            for task in own_tasks.clone() {
                let values = self.values(&self.texts[author][task], feature);
                let [low, high] = mean_t(&values, context.level, None)
                    .interval
                    .unwrap_or([f64::NAN; 2]);
                push_row!(
                    out.table(&STYLES),
                    name,
                    &self.tasks[task],
                    label,
                    mean(values.iter().copied()),
                    low,
                    high,
                    values.len()
                );
                let others: Vec<f64> = (0..self.authors.len())
                    .filter(|&other| other != author)
                    .flat_map(|other| self.values(&self.texts[other][task], feature))
                    .collect();
                let (own, rest, spread) = (
                    mean(values.iter().copied()),
                    mean(others.iter().copied()),
                    variance(&[values, others].concat()).sqrt(),
                );
                compared.push([
                    own,
                    rest,
                    if spread > 1e-9 {
                        (own - rest) / spread
                    } else {
                        own - rest
                    },
                ]);
            }
            let task_means: Vec<f64> = compared.iter().map(|task| task[0]).collect();
            out.add(
                &STYLE,
                task_means.len(),
                mean_t(&task_means, context.level, None)
                    .within(0.0, f64::INFINITY)
                    .over("tasks"),
            )
            .of(name)
            .detail(label);
            compared.retain(|task| !task[1].is_nan());
            let [own, others, deviations] =
                [0, 1, 2].map(|part| mean(compared.iter().map(|task| task[part])));
            let agreeing = compared
                .iter()
                .filter(|task| task[2] * deviations > 0.0)
                .count();
            traits.extend((agreeing > 0).then_some((
                feature,
                own,
                others,
                deviations,
                agreeing,
                compared.len(),
            )));
        }
        traits.sort_by(|a, b| b.3.abs().total_cmp(&a.3.abs()));
        for (feature, own, others, deviations, agreeing, tasks) in
            traits.into_iter().take(TRAITS_PER_AUTHOR)
        {
            let typical = own_texts.iter().min_by(|&&a, &&b| {
                (self.styles[a][feature] - own)
                    .abs()
                    .total_cmp(&(self.styles[b][feature] - own).abs())
            });
            push_row!(
                out.table(&TRAITS),
                name,
                FEATURES[feature],
                own,
                others,
                deviations,
                agreeing,
                tasks,
                typical.map(|&text| excerpt(self.rows[text].text("text"), 160))
            );
        }
    }
}
