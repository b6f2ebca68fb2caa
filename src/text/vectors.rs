//! Texts as unit vectors, whose dot product is their similarity.

use std::collections::BTreeMap;

use ndarray::Array2;
use rayon::prelude::*;

use super::words::{content_words, stem};

/// The (dimension, weight) pairs that are not zero, in order.
pub type Vector = Vec<(u32, f64)>;

#[derive(Clone)]
pub struct Vectors {
    pub rows: Vec<Vector>,
    pub dimensions: usize,
    /// Two texts at least this similar say much the same thing. It depends on the kind of vector.
    pub twin_similarity: f64,
}

pub fn unit(mut vector: Vector) -> Vector {
    let length = vector
        .iter()
        .map(|(_, weight)| weight * weight)
        .sum::<f64>()
        .sqrt();
    vector
        .iter_mut()
        .filter(|_| length > 0.0)
        .for_each(|(_, weight)| *weight /= length);
    vector
}

pub fn dot(vector: &Vector, dense: &[f64]) -> f64 {
    vector
        .iter()
        .map(|&(dimension, weight)| weight * dense[dimension as usize])
        .sum()
}

/// Sublinear term frequency times smoothed inverse document frequency, and the term of each dimension.
pub fn tf_idf_of_terms(documents: &[Vec<&str>], fewest_documents: usize) -> (Vectors, Vec<String>) {
    let counts: Vec<BTreeMap<&str, f64>> = documents
        .par_iter()
        .map(|terms| {
            let mut counts = BTreeMap::new();
            terms
                .iter()
                .for_each(|&term| *counts.entry(term).or_default() += 1.0);
            counts
        })
        .collect();
    let mut frequencies: foldhash::HashMap<&str, usize> = foldhash::HashMap::default();
    counts
        .iter()
        .flat_map(BTreeMap::keys)
        .for_each(|&term| *frequencies.entry(term).or_default() += 1);
    let mut terms: Vec<(&str, usize)> = frequencies
        .into_iter()
        .filter(|&(_, frequency)| frequency >= fewest_documents)
        .collect();
    terms.sort_unstable();
    let weigh = |(term, count): (&&str, &f64)| {
        let dimension = terms.binary_search_by_key(term, |&(term, _)| term).ok()?;
        let rarity = ((1 + documents.len()) as f64 / (1 + terms[dimension].1) as f64).ln() + 1.0;
        Some((dimension as u32, (1.0 + count.ln()) * rarity))
    };
    let rows = counts
        .par_iter()
        .map(|counts| unit(counts.iter().filter_map(weigh).collect()))
        .collect();
    (
        Vectors {
            rows,
            dimensions: terms.len(),
            twin_similarity: 0.35,
        },
        terms.into_iter().map(|(term, _)| term.to_owned()).collect(),
    )
}

/// TF-IDF vectors of the texts' content words, and each dimension's commonest spelling.
pub struct TfIdf {
    pub vectors: Vectors,
    spellings: Vec<String>,
}

impl TfIdf {
    pub fn new(texts: &[&str]) -> Self {
        let words: Vec<Vec<String>> = texts.par_iter().map(|text| content_words(text)).collect();
        let (vectors, stems) = tf_idf_of_terms(
            &words
                .iter()
                .map(|words| words.iter().map(|word| stem(word)).collect())
                .collect::<Vec<_>>(),
            1,
        );
        let mut uses: foldhash::HashMap<&str, usize> = foldhash::HashMap::default();
        words
            .iter()
            .flatten()
            .for_each(|word| *uses.entry(word).or_default() += 1);
        let mut commonest = vec![(0, ""); stems.len()];
        for (word, count) in uses {
            let dimension = stems.partition_point(|other| other.as_str() < stem(word));
            commonest[dimension] = commonest[dimension].max((count, word));
        }
        Self {
            vectors,
            spellings: commonest
                .into_iter()
                .map(|(_, word)| word.to_owned())
                .collect(),
        }
    }

    /// The words that weigh most in the texts `members`, over what they weigh in the others.
    pub fn distinctive_words(&self, members: &[usize], count: usize) -> Vec<&str> {
        let others: Vec<usize> = (0..self.vectors.rows.len())
            .filter(|row| members.binary_search(row).is_err())
            .collect();
        let (inside, outside) = (self.vectors.mean(members), self.vectors.mean(&others));
        let mut order: Vec<usize> = (0..inside.len())
            .filter(|&dimension| inside[dimension] > outside[dimension])
            .collect();
        order.sort_by(|&a, &b| (inside[b] - outside[b]).total_cmp(&(inside[a] - outside[a])));
        order
            .into_iter()
            .take(count)
            .map(|dimension| self.spellings[dimension].as_str())
            .collect()
    }
}

impl Vectors {
    /// The mean of some rows, in full.
    pub fn mean(&self, rows: &[usize]) -> Vec<f64> {
        let mut mean = vec![0.0; self.dimensions];
        rows.iter()
            .flat_map(|&row| &self.rows[row])
            .for_each(|&(dimension, weight)| {
                mean[dimension as usize] += weight / rows.len() as f64
            });
        mean
    }

    pub fn select(&self, rows: &[usize]) -> Vectors {
        Vectors {
            rows: rows.iter().map(|&row| self.rows[row].clone()).collect(),
            dimensions: self.dimensions,
            twin_similarity: self.twin_similarity,
        }
    }

    /// The similarity of one text to each of the texts before it.
    pub fn to_earlier(&self, row: usize) -> Vec<f64> {
        let dense = self.mean(&[row]);
        self.rows[..row]
            .iter()
            .map(|other| dot(other, &dense))
            .collect()
    }

    /// The cosine of every pair. A text without words is like itself and nothing else.
    pub fn similarities(&self) -> Array2<f64> {
        let earlier: Vec<Vec<f64>> = (0..self.rows.len())
            .into_par_iter()
            .with_min_len(16)
            .map(|row| self.to_earlier(row))
            .collect();
        Array2::from_shape_fn((earlier.len(), earlier.len()), |(a, b)| {
            if a == b {
                1.0
            } else {
                earlier[a.max(b)][a.min(b)].min(1.0)
            }
        })
    }
}
