//! Clusters of texts, their number chosen from the data, and whether they are real.
//!
//! Ward's method gives a tree. The cut whose silhouette most exceeds that of shuffled texts sets the number of
//! clusters (after Tibshirani, Walther and Hastie, 2001), and k-means refines it. Stability is Hennig's (2007).

use std::collections::BTreeMap;
use std::hash::Hash;

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::{KMeans, KMeansInit};
use linfa_linalg::cholesky::Cholesky;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::vectors::{Vector, Vectors, dot, unit};
use crate::stats::describe::{connected_parts, mean};
use crate::stats::random::{below, shuffle, stream};

const FEWEST_TEXTS: usize = 6;
/// The clusters are found among this many texts, and the rest join the nearest.
const MOST_SAMPLED: usize = 400;
const MOST_CLUSTERS: usize = 12;
const SHUFFLES: usize = 19;
const SUBSAMPLES: usize = 50;
const SMALLEST_GAP: f64 = 0.06;
const LOWEST_STABILITY: f64 = 0.6;
/// Clusters more alike than this are one text in slightly different words.
const HIGHEST_SIMILARITY_BETWEEN: f64 = 0.8;

/// One join of the tree. Nodes below the number of leaves are leaves; node `leaves + i` is join i.
pub struct Join {
    pub children: [usize; 2],
    pub height: f64,
}

#[derive(Default)]
pub struct Clustering {
    /// The members of each cluster, the largest first. Empty when there are no stable clusters.
    pub clusters: Vec<Vec<usize>>,
    pub stabilities: Vec<f64>,
    pub silhouette: f64,
    /// The texts that are the tree's leaves.
    pub sampled: Vec<usize>,
    pub tree: Vec<Join>,
    /// A numerical step failed, so nothing is known of the clusters.
    pub has_failed: bool,
}

fn ward(similarities: &Array2<f64>) -> Vec<Join> {
    let size = similarities.nrows();
    let pairs = (0..size).flat_map(|a| (a + 1..size).map(move |b| [a, b]));
    let mut distances: Vec<f64> = pairs
        .map(|pair| (2.0 - 2.0 * similarities[pair]).max(0.0).sqrt())
        .collect();
    let tree = kodama::linkage(&mut distances, size, kodama::Method::Ward);
    tree.steps()
        .iter()
        .map(|step| Join {
            children: [step.cluster1, step.cluster2],
            height: step.dissimilarity,
        })
        .collect()
}

/// The texts that have each label, the largest cluster first.
fn members(labels: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (text, label) in labels.into_iter().enumerate() {
        clusters.entry(label).or_default().push(text);
    }
    let mut clusters: Vec<Vec<usize>> = clusters.into_values().collect();
    clusters.sort_by_key(|members| (std::cmp::Reverse(members.len()), members[0]));
    clusters
}

fn cut(tree: &[Join], count: usize) -> Vec<Vec<usize>> {
    let leaves = tree.len() + 1;
    let links = tree[..leaves - count]
        .iter()
        .enumerate()
        .flat_map(|(index, join)| join.children.map(|child| (child, leaves + index)));
    members(connected_parts(2 * leaves, links).into_iter().take(leaves))
}

/// The mean cosine distance from a text to the other members of a cluster.
fn distance_to(similarities: &Array2<f64>, text: usize, cluster: &[usize]) -> f64 {
    let others = cluster.iter().filter(|&&other| other != text);
    mean(others.map(|&other| 1.0 - similarities[[text, other]]))
}

/// How much nearer a text is to its own cluster than to the next. Zero for a text that is alone.
fn silhouette_width(
    similarities: &Array2<f64>,
    clusters: &[Vec<usize>],
    own: usize,
    text: usize,
) -> f64 {
    let within = distance_to(similarities, text, &clusters[own]);
    let nearest = (0..clusters.len())
        .filter(|&other| other != own)
        .map(|other| distance_to(similarities, text, &clusters[other]))
        .fold(f64::INFINITY, f64::min);
    let width = (nearest - within) / nearest.max(within);
    if width.is_finite() && nearest > 1e-9 {
        width
    } else {
        0.0
    }
}

/// Rousseeuw's (1987) mean silhouette, on cosine distance.
fn silhouette(similarities: &Array2<f64>, clusters: &[Vec<usize>]) -> f64 {
    let mut widths = Vec::with_capacity(similarities.nrows());
    for (own, members) in clusters.iter().enumerate() {
        for &text in members {
            widths.push(silhouette_width(similarities, clusters, own, text));
        }
    }
    mean(widths)
}

/// The same weights on each dimension, dealt to random texts: the vocabulary stays, and any structure goes.
fn scrambled(vectors: &Vectors, seed: u64, index: usize) -> Vectors {
    let mut weights: Vec<(u32, f64)> = vectors.rows.concat();
    weights.sort_by_key(|&(dimension, _)| dimension);
    let mut generator = stream(seed, index);
    let mut rows = vec![Vec::new(); vectors.rows.len()];
    let mut texts: Vec<usize> = (0..rows.len()).collect();
    for dimension in weights.chunk_by(|a, b| a.0 == b.0) {
        for (dealt, &weight) in dimension.iter().enumerate() {
            let pick = dealt + below(&mut generator, texts.len() - dealt);
            texts.swap(dealt, pick);
            rows[texts[dealt]].push(weight);
        }
    }
    Vectors {
        rows: rows.into_iter().map(unit).collect(),
        ..*vectors
    }
}

/// k-means, started from `clusters`, on points whose dot products are the similarities.
fn refine(points: &Array2<f64>, clusters: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let mut centres = Array2::zeros((clusters.len(), points.ncols()));
    for (mut centre, members) in centres.rows_mut().into_iter().zip(clusters) {
        for &text in members {
            centre.scaled_add(1.0 / members.len() as f64, &points.row(text));
        }
    }
    let parameters = KMeans::params(clusters.len())
        .init_method(KMeansInit::Precomputed(centres))
        .n_runs(1)
        .max_n_iterations(30)
        .tolerance(1e-3);
    let fitted = parameters.fit(&DatasetBase::from(points.view())).ok()?;
    Some(members(fitted.predict(points)))
}

/// `count` of the first `size` numbers, in order.
fn random_subset(size: usize, count: usize, seed: u64, index: usize) -> Vec<usize> {
    let mut subset: Vec<usize> = (0..size).collect();
    shuffle(&mut stream(seed, index), &mut subset);
    subset.truncate(count);
    subset.sort_unstable();
    subset
}

fn jaccard(sorted: &[usize], other: &[usize]) -> f64 {
    let shared = other
        .iter()
        .filter(|text| sorted.binary_search(text).is_ok())
        .count();
    shared as f64 / (sorted.len() + other.len() - shared) as f64
}

/// Each cluster's overlap with its best match when the texts `kept` are clustered alone; NaN if it has none of them.
fn overlaps(
    similarities: &Array2<f64>,
    points: &Array2<f64>,
    clusters: &[Vec<usize>],
    kept: &[usize],
) -> Option<Vec<f64>> {
    let tree = ward(&similarities.select(Axis(0), kept).select(Axis(1), kept));
    let again = refine(&points.select(Axis(0), kept), &cut(&tree, clusters.len()))?;
    let mut overlaps = Vec::new();
    for cluster in clusters {
        let present: Vec<usize> = cluster
            .iter()
            .filter_map(|text| kept.binary_search(text).ok())
            .collect();
        let matches = again.iter().map(|other| jaccard(&present, other));
        overlaps.push(if present.is_empty() {
            f64::NAN
        } else {
            matches.fold(0.0, f64::max)
        });
    }
    Some(overlaps)
}

/// The mean over `runs` of each of their first `count` values.
fn means(runs: &[Vec<f64>], count: usize) -> Vec<f64> {
    (0..count)
        .map(|place| mean(runs.iter().map(|run| run[place])))
        .collect()
}

/// For each cluster, its mean Jaccard overlap with its best match when a fifth of the texts is left out.
fn stabilities(
    similarities: &Array2<f64>,
    points: &Array2<f64>,
    clusters: &[Vec<usize>],
    seed: u64,
) -> Option<Vec<f64>> {
    let size = points.nrows();
    let runs: Vec<Vec<f64>> = (0..SUBSAMPLES)
        .into_par_iter()
        .map(|index| random_subset(size, (size * 4).div_ceil(5), seed, SHUFFLES + 1 + index))
        .map(|kept| overlaps(similarities, points, clusters, &kept))
        .collect::<Option<_>>()?;
    Some(means(&runs, clusters.len()))
}

/// A cut after k-means, with each cluster's stability. `None` if a numerical step fails.
fn refined(
    similarities: &Array2<f64>,
    cut: &[Vec<usize>],
    seed: u64,
) -> Option<(Vec<Vec<usize>>, Vec<f64>)> {
    // Identical texts make the matrix singular, and the small addition lets it be factored all the same.
    let regular = similarities + Array2::<f64>::eye(similarities.nrows()) * 1e-8;
    let points = regular.cholesky().ok()?;
    let clusters = refine(&points, cut)?;
    let stabilities = stabilities(similarities, &points, &clusters, seed)?;
    Some((clusters, stabilities))
}

/// The silhouette of the tree's cut into each of `counts` clusters.
fn silhouettes(similarities: &Array2<f64>, tree: &[Join], counts: &[usize]) -> Vec<f64> {
    counts
        .iter()
        .map(|&count| silhouette(similarities, &cut(tree, count)))
        .collect()
}

fn gaps(widths: &[f64], usual: &[f64]) -> Vec<f64> {
    widths
        .iter()
        .zip(usual)
        .map(|(width, usual)| width - usual)
        .collect()
}

/// The number of clusters, if any cut beats every shuffle by a clear margin.
fn choose_count(
    sample: &Vectors,
    similarities: &Array2<f64>,
    tree: &[Join],
    seed: u64,
) -> Option<usize> {
    let counts: Vec<usize> = (2..=MOST_CLUSTERS.min(sample.rows.len() / 3)).collect();
    let shuffles: Vec<Vec<f64>> = (0..SHUFFLES)
        .into_par_iter()
        .map(|index| scrambled(sample, seed, index + 1).similarities())
        .map(|similarities| silhouettes(&similarities, &ward(&similarities), &counts))
        .collect();
    let usual = means(&shuffles, counts.len());
    let luckiest = shuffles
        .iter()
        .flat_map(|run| gaps(run, &usual))
        .fold(SMALLEST_GAP, f64::max);
    // Of equal gaps the first is taken, which has the fewest clusters.
    let (gap, count) = gaps(&silhouettes(similarities, tree, &counts), &usual)
        .into_iter()
        .zip(counts)
        .min_by(|(a, _), (b, _)| b.total_cmp(a))?;
    (gap > luckiest).then_some(count)
}

/// Whether two clusters have several members, and the clusters are stable and unlike each other.
fn are_real(clusters: &[Vec<usize>], stabilities: &[f64], similarities: &Array2<f64>) -> bool {
    if clusters.get(1).is_none_or(|second| second.len() < 2) {
        return false;
    }
    let by_text = clusters
        .iter()
        .zip(stabilities)
        .flat_map(|(members, &stability)| vec![stability; members.len()]);
    let across = clusters[0]
        .iter()
        .flat_map(|&a| clusters[1..].iter().flatten().map(move |&b| [a, b]));
    let is_unstable = mean(by_text) < LOWEST_STABILITY;
    let is_one_text = mean(across.map(|pair| similarities[pair])) > HIGHEST_SIMILARITY_BETWEEN;
    !is_unstable && !is_one_text
}

/// The mean of a cluster's vectors.
struct Centre {
    weights: Vec<f64>,
    half_square: f64,
}

impl Centre {
    fn new(weights: Vec<f64>) -> Self {
        let half_square = weights.iter().map(|weight| weight * weight).sum::<f64>() / 2.0;
        Self {
            weights,
            half_square,
        }
    }

    /// Highest for the centre that is nearest to `vector`.
    fn closeness(&self, vector: &Vector) -> f64 {
        dot(vector, &self.weights) - self.half_square
    }
}

fn nearest(centres: &[Centre], vector: &Vector) -> usize {
    let closeness = centres.iter().map(|centre| centre.closeness(vector));
    let best = closeness
        .enumerate()
        .max_by(|(_, a), (_, b)| a.total_cmp(b));
    let (cluster, _) = best.expect("there are clusters");
    cluster
}

/// Each text's cluster. `clusters` hold places in `sampled`, and a text outside the sample joins the nearest.
fn labels(vectors: &Vectors, sampled: &[usize], clusters: &[Vec<usize>]) -> Vec<usize> {
    let mut known = vec![None; vectors.rows.len()];
    let mut centres = Vec::new();
    for (cluster, leaves) in clusters.iter().enumerate() {
        let texts: Vec<usize> = leaves.iter().map(|&leaf| sampled[leaf]).collect();
        centres.push(Centre::new(vectors.mean(&texts)));
        for text in texts {
            known[text] = Some(cluster);
        }
    }
    known
        .into_iter()
        .zip(&vectors.rows)
        .map(|(known, vector)| known.unwrap_or_else(|| nearest(&centres, vector)))
        .collect()
}

pub fn cluster(vectors: &Vectors, seed: u64) -> Clustering {
    let mut found = Clustering {
        silhouette: f64::NAN,
        ..Clustering::default()
    };
    if vectors.rows.len() < FEWEST_TEXTS {
        return found;
    }
    found.sampled = random_subset(vectors.rows.len(), MOST_SAMPLED, seed, 0);
    let sample = vectors.select(&found.sampled);
    let similarities = sample.similarities();
    found.tree = ward(&similarities);
    let Some(count) = choose_count(&sample, &similarities, &found.tree, seed) else {
        return found;
    };
    let Some((clusters, stabilities)) = refined(&similarities, &cut(&found.tree, count), seed)
    else {
        found.has_failed = true;
        return found;
    };
    found.silhouette = silhouette(&similarities, &clusters);
    if are_real(&clusters, &stabilities, &similarities) {
        let labels = labels(vectors, &found.sampled, &clusters);
        found.clusters = members(labels.iter().copied());
        found.stabilities = found
            .clusters
            .iter()
            .map(|members| stabilities[labels[members[0]]])
            .collect();
    }
    found
}

/// The number of pairs that have the same label.
fn pairs_sharing<L: Hash + Eq>(labels: impl IntoIterator<Item = L>) -> f64 {
    let mut sizes: foldhash::HashMap<L, u64> = foldhash::HashMap::default();
    for label in labels {
        *sizes.entry(label).or_default() += 1;
    }
    let pairs: u64 = sizes.values().map(|size| size * (size - 1) / 2).sum();
    pairs as f64
}

/// Hubert and Arabie's (1985) agreement between two labellings: 1 if they are the same, about 0 by chance.
pub fn adjusted_rand(first: &[usize], second: &[usize]) -> f64 {
    let both = pairs_sharing(first.iter().zip(second));
    let (in_first, in_second) = (pairs_sharing(first), pairs_sharing(second));
    let expected = in_first * in_second / (first.len() as f64 * (first.len() as f64 - 1.0) / 2.0);
    (both - expected) / ((in_first + in_second) / 2.0 - expected)
}
