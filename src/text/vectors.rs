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
    let squares: f64 = vector.iter().map(|(_, weight)| weight * weight).sum();
    let length = squares.sqrt();
    if length > 0.0 {
        for (_, weight) in &mut vector {
            *weight /= length;
        }
    }
    vector
}

pub fn dot(vector: &Vector, dense: &[f64]) -> f64 {
    vector
        .iter()
        .map(|&(dimension, weight)| weight * dense[dimension as usize])
        .sum()
}

/// A dimension of TF-IDF vectors.
struct Term<'a> {
    text: &'a str,
    /// The smoothed inverse document frequency.
    rarity: f64,
}

fn term_counts<'a>(terms: &[&'a str]) -> BTreeMap<&'a str, f64> {
    let mut counts = BTreeMap::new();
    for &term in terms {
        *counts.entry(term).or_default() += 1.0;
    }
    counts
}

/// The terms that at least `fewest` of the documents have, in order.
fn vocabulary<'a>(documents: &[BTreeMap<&'a str, f64>], fewest: usize) -> Vec<Term<'a>> {
    let mut frequencies: foldhash::HashMap<&str, usize> = foldhash::HashMap::default();
    for &term in documents.iter().flat_map(BTreeMap::keys) {
        *frequencies.entry(term).or_default() += 1;
    }
    let mut terms = Vec::new();
    for (text, frequency) in frequencies {
        if frequency >= fewest {
            let rarity = ((1 + documents.len()) as f64 / (1 + frequency) as f64).ln() + 1.0;
            terms.push(Term { text, rarity });
        }
    }
    terms.sort_unstable_by_key(|term| term.text);
    terms
}

fn weighted(counts: &BTreeMap<&str, f64>, terms: &[Term<'_>]) -> Vector {
    let mut vector = Vector::new();
    for (text, count) in counts {
        if let Ok(dimension) = terms.binary_search_by_key(text, |term| term.text) {
            vector.push((
                dimension as u32,
                (1.0 + count.ln()) * terms[dimension].rarity,
            ));
        }
    }
    unit(vector)
}

/// Sublinear term frequency times smoothed inverse document frequency, and the term of each dimension.
pub fn tf_idf_of_terms(documents: &[Vec<&str>], fewest_documents: usize) -> (Vectors, Vec<String>) {
    let counts: Vec<_> = documents
        .par_iter()
        .map(|terms| term_counts(terms))
        .collect();
    let terms = vocabulary(&counts, fewest_documents);
    let vectors = Vectors {
        rows: counts
            .par_iter()
            .map(|counts| weighted(counts, &terms))
            .collect(),
        dimensions: terms.len(),
        twin_similarity: 0.35,
    };
    let texts = terms.iter().map(|term| term.text.to_owned()).collect();
    (vectors, texts)
}

/// TF-IDF vectors of the texts' content words, and each dimension's commonest spelling.
pub struct TfIdf {
    pub vectors: Vectors,
    spellings: Vec<String>,
}

impl TfIdf {
    pub fn new(texts: &[&str]) -> Self {
        let words: Vec<Vec<String>> = texts.par_iter().map(|text| content_words(text)).collect();
        let documents: Vec<Vec<&str>> = words
            .iter()
            .map(|words| words.iter().map(|word| stem(word)).collect())
            .collect();
        let (vectors, stems) = tf_idf_of_terms(&documents, 1);
        let mut uses: foldhash::HashMap<&str, usize> = foldhash::HashMap::default();
        for word in words.iter().flatten() {
            *uses.entry(word).or_default() += 1;
        }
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
        for &row in rows {
            for &(dimension, weight) in &self.rows[row] {
                mean[dimension as usize] += weight / rows.len() as f64;
            }
        }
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
