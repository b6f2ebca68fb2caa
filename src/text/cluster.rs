//! Clusters of texts, their number chosen from the data, and whether they are real.
//!
//! Ward's method gives a tree. The cut whose silhouette most exceeds that of shuffled texts sets the number of
//! clusters (after Tibshirani, Walther and Hastie, 2001), and k-means refines it. Stability is Hennig's (2007).

use std::collections::BTreeMap;

use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::{KMeans, KMeansInit};
use linfa_linalg::cholesky::Cholesky;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::vectors::{Vectors, dot, unit};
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

fn members(labels: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    labels
        .into_iter()
        .enumerate()
        .for_each(|(text, label)| clusters.entry(label).or_default().push(text));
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

/// Rousseeuw's (1987) mean silhouette, on cosine distance.
fn silhouette(similarities: &Array2<f64>, clusters: &[Vec<usize>]) -> f64 {
    let width = |own: usize, text: usize| {
        let distance = |cluster: usize| {
            mean(
                clusters[cluster]
                    .iter()
                    .filter(|&&other| other != text)
                    .map(|&other| 1.0 - similarities[[text, other]]),
            )
        };
        let (within, nearest) = (
            distance(own),
            (0..clusters.len())
                .filter(|&other| other != own)
                .map(distance)
                .fold(f64::INFINITY, f64::min),
        );
        Some((nearest - within) / nearest.max(within))
            .filter(|width| width.is_finite() && nearest > 1e-9)
            .unwrap_or(0.0)
    };
    mean(
        clusters
            .iter()
            .enumerate()
            .flat_map(|(own, members)| members.iter().map(move |&text| width(own, text))),
    )
}

/// The same weights on each dimension, dealt to random texts: the vocabulary stays, and any structure goes.
fn scrambled(vectors: &Vectors, seed: u64, index: usize) -> Vectors {
    let mut weights: Vec<(u32, f64)> = vectors.rows.concat();
    weights.sort_by_key(|&(dimension, _)| dimension);
    let (mut generator, mut rows) = (stream(seed, index), vec![Vec::new(); vectors.rows.len()]);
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
fn refine(points: &Array2<f64>, clusters: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let mut centres = Array2::zeros((clusters.len(), points.ncols()));
    for (mut centre, members) in centres.rows_mut().into_iter().zip(&clusters) {
        members
            .iter()
            .for_each(|&text| centre.scaled_add(1.0 / members.len() as f64, &points.row(text)));
    }
    let parameters = KMeans::params(clusters.len())
        .init_method(KMeansInit::Precomputed(centres))
        .n_runs(1)
        .max_n_iterations(30)
        .tolerance(1e-3);
    parameters
        .fit(&DatasetBase::from(points.view()))
        .map_or(clusters, |fitted| members(fitted.predict(points)))
}

/// For each cluster, its mean Jaccard overlap with its best match when a fifth of the texts is left out.
fn stabilities(
    similarities: &Array2<f64>,
    points: &Array2<f64>,
    clusters: &[Vec<usize>],
    seed: u64,
) -> Vec<f64> {
    let overlaps = |index: usize| -> Vec<f64> {
        let mut kept: Vec<usize> = (0..points.nrows()).collect();
        shuffle(&mut stream(seed, SHUFFLES + 1 + index), &mut kept);
        kept.truncate((points.nrows() * 4).div_ceil(5));
        kept.sort_unstable();
        let tree = ward(&similarities.select(Axis(0), &kept).select(Axis(1), &kept));
        let again = refine(&points.select(Axis(0), &kept), cut(&tree, clusters.len()));
        let overlap = |cluster: &Vec<usize>| {
            let present: Vec<usize> = cluster
                .iter()
                .filter_map(|text| kept.binary_search(text).ok())
                .collect();
            let jaccard = |other: &Vec<usize>| {
                let shared = other
                    .iter()
                    .filter(|text| present.binary_search(text).is_ok())
                    .count();
                shared as f64 / (present.len() + other.len() - shared) as f64
            };
            if present.is_empty() {
                f64::NAN
            } else {
                again.iter().map(jaccard).fold(0.0, f64::max)
            }
        };
        clusters.iter().map(overlap).collect()
    };
    let runs: Vec<Vec<f64>> = (0..SUBSAMPLES).into_par_iter().map(overlaps).collect();
    (0..clusters.len())
        .map(|cluster| mean(runs.iter().map(|run| run[cluster])))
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
    let widths = |similarities: &Array2<f64>, tree: &[Join]| {
        counts
            .iter()
            .map(|&count| silhouette(similarities, &cut(tree, count)))
            .collect::<Vec<_>>()
    };
    let by_chance = |index: usize| {
        let similarities = scrambled(sample, seed, index + 1).similarities();
        widths(&similarities, &ward(&similarities))
    };
    let shuffles: Vec<Vec<f64>> = (0..SHUFFLES).into_par_iter().map(by_chance).collect();
    let gaps = |widths: &[f64]| {
        (0..counts.len())
            .map(|cut| widths[cut] - mean(shuffles.iter().map(|run| run[cut])))
            .collect::<Vec<_>>()
    };
    let luckiest = shuffles
        .iter()
        .flat_map(|run| gaps(run))
        .fold(SMALLEST_GAP, f64::max);
    let best = gaps(&widths(similarities, tree))
        .into_iter()
        .zip(counts.iter().copied())
        .min_by(|a, b| b.0.total_cmp(&a.0));
    best.filter(|&(gap, _)| gap > luckiest)
        .map(|(_, count)| count)
}

pub fn cluster(vectors: &Vectors, seed: u64) -> Clustering {
    let mut sampled: Vec<usize> = (0..vectors.rows.len()).collect();
    if sampled.len() < FEWEST_TEXTS {
        return Clustering {
            silhouette: f64::NAN,
            ..Clustering::default()
        };
    }
    shuffle(&mut stream(seed, 0), &mut sampled);
    sampled.truncate(MOST_SAMPLED);
    sampled.sort_unstable();
    let sample = vectors.select(&sampled);
    let similarities = sample.similarities();
    let mut found = Clustering {
        tree: ward(&similarities),
        sampled,
        silhouette: f64::NAN,
        ..Clustering::default()
    };
    let count = choose_count(&sample, &similarities, &found.tree, seed);
    // Identical texts make the matrix singular, and the small addition lets it be factored all the same.
    let points = count.and_then(|_| {
        (&similarities + Array2::<f64>::eye(sample.rows.len()) * 1e-8)
            .cholesky()
            .ok()
    });
    let (Some(count), Some(points)) = (count, points) else {
        return found;
    };

    let clusters = refine(&points, cut(&found.tree, count));
    let stabilities = stabilities(&similarities, &points, &clusters, seed);
    found.silhouette = silhouette(&similarities, &clusters);
    let across = clusters[0]
        .iter()
        .flat_map(|&a| clusters[1..].iter().flatten().map(move |&b| [a, b]));
    let stability = mean(
        clusters
            .iter()
            .zip(&stabilities)
            .flat_map(|(members, &stability)| vec![stability; members.len()]),
    );
    let is_shared = clusters.get(1).is_some_and(|second| second.len() > 1);
    if !is_shared
        || stability < LOWEST_STABILITY
        || mean(across.map(|pair| similarities[pair])) > HIGHEST_SIMILARITY_BETWEEN
    {
        return found;
    }
    let centres: Vec<(Vec<f64>, f64)> = clusters
        .iter()
        .map(|members| sample.mean(members))
        .map(|centre| {
            let half_square = centre.iter().map(|weight| weight * weight).sum::<f64>() / 2.0;
            (centre, half_square)
        })
        .collect();
    let label = |text: usize| {
        let closeness =
            |&cluster: &usize| dot(&vectors.rows[text], &centres[cluster].0) - centres[cluster].1;
        let own = found
            .sampled
            .binary_search(&text)
            .ok()
            .and_then(|leaf| clusters.iter().position(|members| members.contains(&leaf)));
        own.or_else(|| (0..centres.len()).max_by(|a, b| closeness(a).total_cmp(&closeness(b))))
            .unwrap_or(0)
    };
    let labels: Vec<usize> = (0..vectors.rows.len()).map(label).collect();
    found.clusters = members(labels.iter().copied());
    found.stabilities = found
        .clusters
        .iter()
        .map(|members| stabilities[labels[members[0]]])
        .collect();
    found
}

/// Hubert and Arabie's (1985) agreement between two labellings: 1 if they are the same, about 0 by chance.
pub fn adjusted_rand(first: &[usize], second: &[usize]) -> f64 {
    let pairs_sharing = |labels: &mut dyn Iterator<Item = (usize, usize)>| {
        let mut sizes: foldhash::HashMap<(usize, usize), u64> = foldhash::HashMap::default();
        labels.for_each(|label| *sizes.entry(label).or_default() += 1);
        sizes
            .values()
            .map(|size| size * (size - 1) / 2)
            .sum::<u64>() as f64
    };
    let both = pairs_sharing(&mut first.iter().copied().zip(second.iter().copied()));
    let [in_first, in_second] =
        [first, second].map(|labels| pairs_sharing(&mut labels.iter().map(|&label| (label, 0))));
    let expected = in_first * in_second / (first.len() as f64 * (first.len() as f64 - 1.0) / 2.0);
    (both - expected) / ((in_first + in_second) / 2.0 - expected)
}
