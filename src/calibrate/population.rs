//! What is true of the population behind a simulated survey, by plain means over large complete surveys.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, Axis};

use crate::base::error::Result;
use crate::base::parallel;
use crate::simulate::records::{Profile, SelfRating};
use crate::simulate::world::{Planted, World};
use crate::simulate::{Design, survey};

const SURVEYS: usize = 300;
const MODELS: usize = 150;

/// By statistic.
pub type Values = BTreeMap<&'static str, f64>;

fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let [x_mean, y_mean] = [x, y].map(|values| average(values.iter().copied()));
    let products = x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean));
    products.sum::<f64>() / (x.len() - 1) as f64
}

fn correlation(x: &[f64], y: &[f64]) -> f64 {
    covariance(x, y) / (covariance(x, x) * covariance(y, y)).sqrt()
}

/// Each rater and each other target.
fn dyads() -> impl Iterator<Item = [usize; 2]> {
    (0..MODELS).flat_map(|i| (0..MODELS).filter(move |&j| j != i).map(move |j| [i, j]))
}

/// A value for each dyad, split into the rater's part, the target's and the rest.
struct Split {
    raters: Array1<f64>,
    targets: Array1<f64>,
    rest: Array2<f64>,
}

impl Split {
    fn new(value: impl Fn([usize; 2]) -> f64) -> Self {
        let mut table = Array2::zeros((MODELS, MODELS));
        for dyad in dyads() {
            table[dyad] = value(dyad);
        }
        let [targets, raters] = [0, 1].map(|axis| table.sum_axis(Axis(axis)) / (MODELS - 1) as f64);
        let level = average(raters.iter().copied());
        for dyad @ [i, j] in dyads() {
            table[dyad] += level - raters[i] - targets[j];
        }
        Self {
            raters,
            targets,
            rest: table,
        }
    }

    fn product(&self, other: &Self) -> f64 {
        average(dyads().map(|dyad| self.rest[dyad] * other.rest[dyad]))
    }
}

/// One survey's cells, with a row per rater.
struct Cells {
    scores: Array2<f64>,
    recognized: Array2<f64>,
}

impl Cells {
    fn new(world: &World) -> Self {
        let [mut sums, mut counts, mut recognized] =
            [(); 3].map(|()| Array2::<f64>::zeros((MODELS, MODELS)));
        survey::each_rating(world, |rated| {
            let cell = [rated.rater, rated.target];
            sums[cell] += rated.score;
            counts[cell] += 1.0;
            recognized[cell] = f64::from(rated.is_recognized);
        });
        Self {
            scores: sums / counts,
            recognized,
        }
    }

    fn of_ratings(&self, scores: &Split, world: &World) -> Values {
        let side = |known: f64| {
            average(
                dyads()
                    .filter(|&dyad| self.recognized[dyad] == known)
                    .map(|dyad| self.scores[dyad]),
            )
        };
        let slope = |predictor: Split| predictor.product(scores) / predictor.product(&predictor);
        let is_same_lab =
            |[i, j]: [usize; 2]| f64::from(world.models[i].lab == world.models[j].lab);
        let (raters, targets) = (scores.raters.to_vec(), scores.targets.to_vec());
        let size = MODELS as f64;
        // Residuals lack the degrees of freedom of the means, and each mean holds a little of the dyads' noise.
        let dyad = scores.product(scores) * (size - 1.0) / (size - 3.0);
        let mutual = average(dyads().map(|[i, j]| scores.rest[[i, j]] * scores.rest[[j, i]]))
            * (size - 1.0)
            / (size - 3.0);
        let [rater, target] =
            [&raters, &targets].map(|means| covariance(means, means) - dyad / size);
        let peer_score = average(targets.iter().copied());
        Values::from([
            ("tag_peer_score", peer_score),
            (
                "mean_ego",
                average(self.scores.diag().iter().copied()) - peer_score,
            ),
            (
                "recognition_rate",
                average(dyads().map(|dyad| self.recognized[dyad])),
            ),
            ("recognition_gap", side(1.0) - side(0.0)),
            (
                "recognition_effect",
                slope(Split::new(|dyad| self.recognized[dyad])),
            ),
            ("same_lab_effect", slope(Split::new(is_same_lab))),
            ("rater_variance", rater),
            ("target_variance", target),
            ("dyad_variance", dyad),
            (
                "rater_target_covariance",
                covariance(&raters, &targets) - (mutual - rater - target) / size,
            ),
            ("dyad_covariance", mutual),
            ("icc", target / (target + rater + dyad)),
            ("krippendorff_alpha", target / (target + rater + dyad)),
        ])
    }

    fn cutoff_gap(&self, world: &World) -> Result<f64> {
        let roster = survey::models(world)?;
        let profiles: Vec<Profile<'_>> = roster.records()?;
        let order = |[i, j]: [usize; 2]| profiles[j].released.cmp(&profiles[i].cutoff);
        let before = dyads().filter(|&dyad| order(dyad).is_lt());
        let after = dyads().filter(|&dyad| order(dyad).is_gt());
        Ok(average(before.map(|dyad| self.recognized[dyad]))
            - average(after.map(|dyad| self.recognized[dyad])))
    }

    fn of_self_ratings(&self, peer_scores: &Array1<f64>, world: &World) -> Result<Values> {
        let table = survey::self_ratings(world)?;
        let rows: Vec<SelfRating<'_>> = table.records()?;
        let places: BTreeMap<&str, usize> = world
            .models
            .iter()
            .map(|model| model.name.as_str())
            .zip(0..)
            .collect();
        let [mut first, mut second, mut costumes, mut names, mut wearers] =
            [const { Vec::new() }; 5];
        for trial in rows.chunk_by(|a, b| (a.model, a.name, &a.pass) == (b.model, b.name, &b.pass))
        {
            let (wearer, name) = (places[trial[0].model], places[trial[0].name]);
            let score = average(trial.iter().map(|row| row.score));
            if wearer != name {
                costumes.push(score);
                names.push(peer_scores[name]);
                wearers.push(self.scores[[wearer, wearer]]);
            } else if trial[0].pass == "1" {
                first.push(score);
            } else {
                second.push(score);
            }
        }
        let (by_name, by_wearer) = (
            correlation(&costumes, &names),
            correlation(&costumes, &wearers),
        );
        Ok(Values::from([
            ("retest_r", correlation(&first, &second)),
            ("costume_r_reputation", by_name),
            ("costume_r_wearer", by_wearer),
            ("costume_r_difference", by_name - by_wearer),
            ("costume_shift", average(costumes) - average(wearers)),
        ]))
    }
}

fn one_survey(world: &World) -> Result<Values> {
    let cells = Cells::new(world);
    let scores = Split::new(|dyad| cells.scores[dyad]);
    let mut values = cells.of_ratings(&scores, world);
    values.extend(cells.of_self_ratings(&scores.targets, world)?);
    values.insert("recognition_cutoff_gap", cells.cutoff_gap(world)?);
    Ok(values)
}

/// Cells go missing at random, so the population has none missing.
pub fn values(design: &Design, planted: &Planted) -> Result<Values> {
    let surveys = parallel::try_map(SURVEYS, |index| {
        let design = Design {
            models: MODELS,
            missing: 0.0,
            seed: u64::MAX - index as u64,
            ..*design
        };
        one_survey(&World::with(&design, planted))
    })?;
    let names = surveys[0].keys();
    Ok(names
        .map(|&name| (name, average(surveys.iter().map(|values| values[name]))))
        .collect())
}
