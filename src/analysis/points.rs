//! Statements that make the same point.

use ndarray::Array2;

use super::context::Context;
use crate::base::error::{Error, Result};
use crate::table::old::Row;
use crate::text::vectors::TfIdf;

const MOST_STATEMENTS: usize = 10_000;

pub struct Points<'a> {
    rows: Vec<Row<'a>>,
    pub similarities: Array2<f64>,
    pub threshold: f64,
}

impl<'a> Points<'a> {
    /// `background` is every statement of the study, which tells common words from telling ones.
    pub fn new(rows: &[Row<'a>], background: &[Row<'a>], context: &Context<'_>) -> Result<Self> {
        if rows.len() > MOST_STATEMENTS {
            return Err(Error::new(format!(
                "there are more than the limit of {MOST_STATEMENTS} statements to compare"
            ))
            .help("leave out the duels and reviews sections with --only"));
        }
        let own: foldhash::HashSet<usize> = rows.iter().map(|row| row.index).collect();
        let texts: Vec<&str> = rows
            .iter()
            .chain(background.iter().filter(|row| !own.contains(&row.index)))
            .map(|row| row.text("text"))
            .collect();
        let vectors = context
            .vectors(&texts, &TfIdf::new(&texts))?
            .select(&(0..rows.len()).collect::<Vec<_>>());
        Ok(Self {
            rows: rows.to_vec(),
            similarities: vectors.similarities(),
            threshold: vectors.twin_similarity,
        })
    }

    /// Groups whose statements are near twins on average. `may_join` says whether two can be the same point at all.
    pub fn groups(&self, may_join: impl Fn(Row<'a>, Row<'a>) -> bool) -> Vec<Vec<Row<'a>>> {
        const APART: f64 = 1e9;
        let size = self.rows.len();
        let distance = |(a, b): (usize, usize)| {
            if may_join(self.rows[a], self.rows[b]) {
                1.0 - self.similarities[[a, b]]
            } else {
                APART
            }
        };
        let mut distances: Vec<f64> = (0..size)
            .flat_map(|a| (a + 1..size).map(move |b| (a, b)))
            .map(distance)
            .collect();
        let mut groups: Vec<Vec<Row<'a>>> = self.rows.iter().map(|&row| vec![row]).collect();
        for step in kodama::linkage(&mut distances, size, kodama::Method::Average)
            .steps()
            .iter()
            .take_while(|step| step.dissimilarity <= 1.0 - self.threshold)
        {
            let joined = [step.cluster1, step.cluster2]
                .map(|group| std::mem::take(&mut groups[group]))
                .concat();
            groups.push(joined);
        }
        groups.retain(|group| !group.is_empty());
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        groups
    }
}
