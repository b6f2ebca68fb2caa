//! Names a text's author from its style, by logistic regression.

use linfa::Dataset;
use linfa::traits::{Fit, Predict};
use linfa_logistic::MultiLogisticRegression;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::style::FEATURES;

/// Only the commonest runs of characters are used: they carry habit, where rare ones carry the topic.
const MOST_RUNS: usize = 600;
const RUN_LENGTHS: [usize; 3] = [1, 2, 3];
const MOST_CHARACTERS: usize = 6000;
/// Fixed beforehand rather than tuned, so that the held-out task stays unseen.
const PENALTY: f64 = 30.0;
/// A budget, and part of the method: the accuracy is that of whatever classifier these steps give, on unseen texts.
const STEPS: u64 = 60;

type Counts<'a> = foldhash::HashMap<&'a str, u32>;

/// How often each run of characters occurs.
fn runs_in(text: &str) -> Counts<'_> {
    let starts: Vec<usize> = text
        .char_indices()
        .map(|(at, _)| at)
        .chain([text.len()])
        .take(MOST_CHARACTERS)
        .collect();
    let mut counts = Counts::default();
    for run in RUN_LENGTHS
        .iter()
        .flat_map(|length| starts.windows(length + 1))
    {
        *counts.entry(&text[run[0]..run[run.len() - 1]]).or_default() += 1;
    }
    counts
}

/// A row per text: how often it uses each common run of characters, then its style measures. No labels are used.
pub fn features(texts: &[&str], styles: &[[f64; FEATURES.len()]]) -> Array2<f64> {
    let counts: Vec<Counts<'_>> = texts.par_iter().map(|text| runs_in(text)).collect();
    let mut spread = Counts::default();
    for &run in counts.iter().flat_map(Counts::keys) {
        *spread.entry(run).or_default() += 1;
    }
    let mut runs: Vec<(&str, u32)> = spread.into_iter().collect();
    runs.sort_unstable_by_key(|&(run, texts)| (std::cmp::Reverse(texts), run));
    runs.truncate(MOST_RUNS);
    let lengths: Vec<f64> = texts
        .iter()
        .map(|text| text.chars().take(MOST_CHARACTERS).count() as f64)
        .collect();
    Array2::from_shape_fn(
        (texts.len(), runs.len() + FEATURES.len()),
        |(text, column)| match runs.get(column) {
            Some((run, _)) => {
                (f64::from(counts[text].get(run).copied().unwrap_or(0)) / lengths[text]).sqrt()
            }
            None => styles[text][column - runs.len()].ln_1p(),
        },
    )
}

/// The author predicted for each `test` text by a fit to the `train` texts. `None` if the fit fails.
pub fn predict(
    features: &Array2<f64>,
    authors: &[usize],
    train: &[usize],
    test: &[usize],
) -> Option<Vec<usize>> {
    let known = features.select(Axis(0), train);
    let (centre, spread) = (
        known.mean_axis(Axis(0))?,
        known
            .std_axis(Axis(0), 0.0)
            .mapv(|spread| if spread > 1e-12 { spread } else { 1.0 }),
    );
    let standardized =
        |rows: Array2<f64>| ((rows - &centre) / &spread).mapv(|value| value.clamp(-4.0, 4.0));
    let labels: Array1<usize> = train.iter().map(|&text| authors[text]).collect();
    let model = MultiLogisticRegression::default()
        .alpha(PENALTY)
        .max_iterations(STEPS)
        .gradient_tolerance(0.05)
        .fit(&Dataset::new(standardized(known), labels))
        .ok()?;
    Some(
        model
            .predict(&standardized(features.select(Axis(0), test)))
            .to_vec(),
    )
}
