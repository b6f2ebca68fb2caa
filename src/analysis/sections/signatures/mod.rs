//! Whether a model writes the same way whatever the task.

pub mod attribution;
mod classifier;
mod habits;
mod style;

use rayon::prelude::*;
use style::FEATURES;

use crate::analysis::findings::Findings;
use crate::analysis::rows::{Text, numbered};
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::settings::Section;
use crate::study::schema::{TEXTS, is_self_description};

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Signatures,
    title: "Signatures",
    introduction: "A classifier learns each author's habits of spelling, punctuation and length on some tasks, and is \
        tested on a task that it has not seen. The same test with shuffled labels shows what luck gives.",
    needs: &[&TEXTS],
    statistics: &[attribution::STATISTICS, habits::STATISTICS],
    pivots: &[Pivot::new(
        "authors",
        "How often each author is named on a task held out from training",
        "author",
        &[&attribution::ACCURACY],
    )],
    tables: &[
        TableSpec::of::<habits::Style<'_>>(),
        TableSpec::of::<habits::Trait<'_>>()
            .shown()
            .from(&TEXTS, &[("author", &["author"])]),
    ],
    figures: &[FigureSpec {
        name: "signatures",
        title: "Who can be told by style alone",
        explanation: "The share of each author's texts that the classifier names on an unseen task, with {level} \
            intervals.",
        chart: Chart::Dots {
            statistic: &attribution::ACCURACY,
            reference: Some(Reference::StudyWide(&attribution::CHANCE, "a guess")),
            overall: None,
        },
    }],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

struct Corpus<'a> {
    condition: &'a str,
    texts: Vec<&'a str>,
    authors: Vec<String>,
    tasks: Vec<String>,
    author_of: Vec<usize>,
    task_of: Vec<usize>,
    styles: Vec<[f64; FEATURES.len()]>,
    /// The texts of each author on each task.
    written: Vec<Vec<Vec<usize>>>,
}

impl<'a> Corpus<'a> {
    fn new(texts: &[Text<'a>], condition: &'a str) -> Self {
        let (author_of, authors) = numbered(texts.iter().map(|text| text.author));
        let (task_of, tasks) = numbered(texts.iter().map(|text| text.task));
        let mut written = vec![vec![Vec::new(); tasks.len()]; authors.len()];
        for text in 0..texts.len() {
            written[author_of[text]][task_of[text]].push(text);
        }
        let texts: Vec<&str> = texts.iter().map(|text| text.text).collect();
        let styles = texts.par_iter().map(|text| style::measure(text)).collect();
        Self {
            condition,
            texts,
            authors,
            tasks,
            author_of,
            task_of,
            styles,
            written,
        }
    }

    /// One measure of style in each of an author's texts on a task.
    fn values(&self, author: usize, task: usize, feature: usize) -> Vec<f64> {
        self.written[author][task]
            .iter()
            .map(|&text| self.styles[text][feature])
            .collect()
    }
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let context = stratum.context;
    let mut texts: Vec<Text<'_>> = stratum.rows(&TEXTS)?;
    texts.retain(|text| !is_self_description(text.task));
    let corpus = Corpus::new(&texts, stratum.condition);
    if corpus.authors.len() > 1 && corpus.tasks.len() > 1 {
        attribution::report(&corpus, context, out);
        habits::consistency(&corpus, context, out);
    }
    if context.wants(&[&habits::STYLE]) {
        for author in 0..corpus.authors.len() {
            habits::describe(&corpus, author, context.level, out);
        }
    }
    Ok(())
}
