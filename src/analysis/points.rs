//! Statements that make the same point.

use ndarray::Array2;

use super::context::Context;
use super::rows::Statement;
use crate::base::error::{Error, Result};
use crate::base::messages::AnalysisFault;
use crate::text::vectors::TfIdf;

const MOST_STATEMENTS: usize = 10_000;
/// Further than any two statements can be.
const APART: f64 = 1e9;

pub struct Points<'a> {
    statements: Vec<&'a Statement<'a>>,
    pub similarities: Array2<f64>,
    pub threshold: f64,
}

impl<'a> Points<'a> {
    /// `others` are not compared, but help to tell common words from telling ones.
    pub fn new(
        statements: Vec<&'a Statement<'a>>,
        others: &[&Statement<'_>],
        context: &Context<'_>,
    ) -> Result<Self> {
        if statements.len() > MOST_STATEMENTS {
            return Err(Error::new(AnalysisFault::TooManyStatements {
                most: MOST_STATEMENTS,
            }));
        }
        let mut texts: Vec<&str> = statements.iter().map(|statement| statement.text).collect();
        texts.extend(others.iter().map(|statement| statement.text));
        let own: Vec<usize> = (0..statements.len()).collect();
        let vectors = context.vectors(&texts, &TfIdf::new(&texts))?.select(&own);
        Ok(Self {
            statements,
            similarities: vectors.similarities(),
            threshold: vectors.twin_similarity,
        })
    }

    /// Groups whose statements are near twins on average. `may_join` says whether two can be the same point at all.
    pub fn groups(
        &self,
        may_join: impl Fn(&Statement<'_>, &Statement<'_>) -> bool,
    ) -> Vec<Vec<&'a Statement<'a>>> {
        let size = self.statements.len();
        let mut distances = Vec::new();
        for a in 0..size {
            for b in a + 1..size {
                let can_join = may_join(self.statements[a], self.statements[b]);
                distances.push(if can_join {
                    1.0 - self.similarities[[a, b]]
                } else {
                    APART
                });
            }
        }
        let mut groups: Vec<Vec<&Statement<'_>>> = self
            .statements
            .iter()
            .map(|&statement| vec![statement])
            .collect();
        let tree = kodama::linkage(&mut distances, size, kodama::Method::Average);
        for step in tree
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
