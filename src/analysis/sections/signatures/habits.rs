//! Each author's measures of style, and whether they carry over from task to task.

use super::Corpus;
use super::style::FEATURES;
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::base::messages::AnalysisWarning;
use crate::base::spelling::excerpt;
use crate::results::{Form, Listing, Statistic, statistics};
use crate::stats::classical::mean_t;
use crate::stats::describe::{Scatter, mean, variance};
use crate::stats::{Factor, Family, Method, Request, Scale, each_draw};
use crate::table::record;

statistics! {
    CONSISTENCY = Statistic::correlation(
        "style_consistency", "the mean correlation between the authors' {detail} on one task and on another",
    ).listed(Listing::Apart("Which habits carry over from task to task")),
        tables [TEXTS], choices [];
    STYLE = Statistic::new("style", Form::Number, "the {detail} in the texts of {subject}").within(0.0, f64::INFINITY),
        tables [TEXTS], choices [];
}

record! {
    /// Each measure of style, by author and task
    pub struct Style<'a> in "style" {
        /// Who wrote the texts
        author: &'a str,
        /// The kind of task
        task: &'a str,
        /// The measure
        feature: &'a str,
        /// Its mean over the texts
        mean: f64,
        /// The lower end of its t interval over texts
        mean_low: Option<f64>,
        /// The upper end
        mean_high: Option<f64>,
        /// The number of texts
        n: usize,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// What sets each author furthest apart from the others on the same tasks
    pub struct Trait<'a> in "author_traits" {
        /// The author
        author: &'a str,
        /// The measure
        feature: &'a str,
        /// Its mean, over tasks
        own: f64,
        /// The other authors' mean on those tasks
        others: f64,
        /// The difference, in standard deviations between texts of one task
        deviations: f64,
        /// The tasks on which the difference has that sign
        tasks_agreeing: usize,
        /// The tasks compared
        tasks: usize,
        /// The start of a text that is typical of the author in this
        passage: Option<String>,
        /// The variant of the experiment
        condition: &'a str,
    }
}

const TRAITS_PER_AUTHOR: usize = 3;
const MOST_TASKS: usize = 20;

/// From each task's means by author.
fn mean_correlation(tasks: &[Vec<f64>], weights: &[f64]) -> f64 {
    let pairs = (0..tasks.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    mean(pairs.map(|(a, b)| Scatter::weighted(&tasks[a], &tasks[b], weights).correlation()))
}

/// Whether the authors that are high on a measure on one task are high on it on the others.
pub(super) fn consistency(corpus: &Corpus<'_>, context: &Context<'_>, out: &mut Findings) {
    let authors = corpus.authors.len();
    if authors < 3 || !context.wants(&[&CONSISTENCY]) {
        return;
    }
    if corpus.tasks.len() > MOST_TASKS {
        out.warn(AnalysisWarning::TooManyTasks { most: MOST_TASKS });
    }
    let request = Request::new(if authors > 4 {
        Method::T
    } else {
        Method::Withheld
    })
    .on(Scale::Fisher);
    let mut family = Family::default();
    for (feature, name) in FEATURES.into_iter().enumerate() {
        let tasks: Vec<Vec<f64>> = (0..corpus.tasks.len().min(MOST_TASKS))
            .map(|task| author_means(corpus, authors, task, feature))
            .collect();
        let label = CONSISTENCY.with_n(authors).detail(name);
        family.ask(label, request.clone(), move |weights: &Vec<f64>| {
            mean_correlation(&tasks, weights)
        });
    }
    let answers = family.infer(
        &context.engine,
        &[Factor::new("authors", authors)],
        &each_draw(|weights| weights[0].clone()),
    );
    out.add_all(
        answers
            .into_iter()
            .filter(|(_, inference)| inference.estimate.is_some()),
    );
}

/// An author against the others, on one task.
struct Comparison {
    own: f64,
    others: f64,
    deviations: f64,
}

impl Comparison {
    fn new(corpus: &Corpus<'_>, author: usize, task: usize, feature: usize) -> Self {
        let values = corpus.values(author, task, feature);
        let other_authors = (0..corpus.authors.len()).filter(|&other| other != author);
        let rest: Vec<f64> = other_authors
            .flat_map(|other| corpus.values(other, task, feature))
            .collect();
        let (own, others) = (mean(values.iter().copied()), mean(rest.iter().copied()));
        let spread = variance(&[values, rest].concat()).sqrt();
        Self {
            own,
            others,
            deviations: if spread > 1e-9 {
                (own - others) / spread
            } else {
                own - others
            },
        }
    }
}

pub(super) fn describe(corpus: &Corpus<'_>, author: usize, level: f64, out: &mut Findings) {
    let name = &corpus.authors[author];
    let tasks: Vec<usize> = (0..corpus.tasks.len())
        .filter(|&task| !corpus.written[author][task].is_empty())
        .collect();
    let mut traits = Vec::new();
    for (feature, label) in FEATURES.into_iter().enumerate() {
        out.list(
            tasks
                .iter()
                .map(|&task| style(corpus, author, task, feature, level)),
        );
        let compared: Vec<Comparison> = tasks
            .iter()
            .map(|&task| Comparison::new(corpus, author, task, feature))
            .collect();
        let means: Vec<f64> = compared.iter().map(|task| task.own).collect();
        out.add(
            STYLE.with_n(means.len()).of(name).detail(label),
            mean_t(&means, level, None).over("tasks"),
        );
        traits.extend(to_trait(corpus, author, feature, compared));
    }
    traits.sort_by(|a, b| b.deviations.abs().total_cmp(&a.deviations.abs()));
    out.list(traits.into_iter().take(TRAITS_PER_AUTHOR));
}

fn style<'a>(
    corpus: &'a Corpus<'_>,
    author: usize,
    task: usize,
    feature: usize,
    level: f64,
) -> Style<'a> {
    let values = corpus.values(author, task, feature);
    let interval = mean_t(&values, level, None).interval;
    Style {
        author: &corpus.authors[author],
        task: &corpus.tasks[task],
        feature: FEATURES[feature],
        mean: mean(values.iter().copied()),
        mean_low: interval.map(|[low, _]| low),
        mean_high: interval.map(|[_, high]| high),
        n: values.len(),
        condition: corpus.condition,
    }
}

/// `None` where the author is no different, or has nobody to be compared with.
fn to_trait<'a>(
    corpus: &'a Corpus<'_>,
    author: usize,
    feature: usize,
    mut tasks: Vec<Comparison>,
) -> Option<Trait<'a>> {
    tasks.retain(|task| !task.others.is_nan());
    let (own, deviations) = (
        mean(tasks.iter().map(|task| task.own)),
        mean(tasks.iter().map(|task| task.deviations)),
    );
    let tasks_agreeing = tasks
        .iter()
        .filter(|task| task.deviations * deviations > 0.0)
        .count();
    let distance = |text: usize| (corpus.styles[text][feature] - own).abs();
    let typical = corpus.written[author]
        .iter()
        .flatten()
        .min_by(|&&a, &&b| distance(a).total_cmp(&distance(b)));
    (tasks_agreeing > 0).then(|| Trait {
        author: &corpus.authors[author],
        feature: FEATURES[feature],
        own,
        others: mean(tasks.iter().map(|task| task.others)),
        deviations,
        tasks_agreeing,
        tasks: tasks.len(),
        passage: typical.map(|&text| excerpt(corpus.texts[text], 160)),
        condition: corpus.condition,
    })
}

fn author_means(corpus: &Corpus<'_>, authors: usize, task: usize, feature: usize) -> Vec<f64> {
    (0..authors)
        .map(|author| mean(corpus.values(author, task, feature)))
        .collect()
}
