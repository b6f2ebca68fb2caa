//! From simulated studies to rates, and whether each rate is as promised.

use std::collections::{BTreeMap, BTreeSet};

use super::{Scenario, Truths};
use crate::analysis::sections;
use crate::base::error::Result;
use crate::claims::headlines::{Finding, findings};
use crate::claims::{Given, Verdict, judge};
use crate::results::words::{JUDGES_IN_GENERAL, THESE_JUDGES};
use crate::results::{Estimate, Headline, Results, Statistic};
use crate::stats::TOLERANCE;
use crate::stats::describe::variance;
use crate::table::record;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Coverage,
    FalseSupport,
    Power,
}

impl Measure {
    pub fn name(self) -> &'static str {
        match self {
            Measure::Coverage => "coverage",
            Measure::FalseSupport => "false_support",
            Measure::Power => "power",
        }
    }

    /// The rates that are promised.
    pub fn promised(self) -> [f64; 2] {
        match self {
            Measure::Coverage => [0.93, 0.97],
            Measure::FalseSupport => [0.0, 0.07],
            Measure::Power => [0.0, 1.0],
        }
    }
}

record! {
    /// Rates in simulated studies of fictional models, at the level 0.95
    pub struct Row in "calibration" with [derive(serde::Deserialize)] {
        /// The kind of study
        experiment: String,
        /// The kind of world
        scenario: String,
        /// The size of each study
        size: usize,
        /// What the size counts
        size_unit: String,
        /// What is estimated
        statistic: String,
        /// Whether a finding rests on it
        headline: bool,
        /// coverage, false_support or power
        measure: String,
        /// The share of the intervals given, or of the studies
        rate: Option<f64>,
        /// Its standard error, from the luck of the simulation
        error: Option<f64>,
        /// The share of estimates that had no interval
        withheld: Option<f64>,
        /// The number of simulated studies
        studies: usize,
        /// ok, narrow, wide, withheld, false, or declared for an exception that the report states
        verdict: String,
    }
}

impl Row {
    /// With the verdict that today's declarations give.
    pub fn judged(self) -> Self {
        let measures = [Measure::Coverage, Measure::FalseSupport];
        let measure = measures
            .into_iter()
            .find(|measure| measure.name() == self.measure);
        let statistic = self.statistic.split(", ").next().unwrap_or_default();
        let [rate, error] = [self.rate, self.error].map(|share| share.unwrap_or(f64::NAN));
        let verdict = verdict(measure.unwrap_or(Measure::Power), statistic, rate, error).to_owned();
        Self { verdict, ..self }
    }

    pub fn breaks_promise(&self) -> bool {
        self.headline && !["ok", "declared"].contains(&self.verdict.as_str())
    }
}

#[derive(Clone, Copy, Default)]
struct Count {
    hits: f64,
    tries: f64,
    withheld: f64,
}

/// What one study adds to each row.
#[derive(Default)]
pub struct Study(BTreeMap<(Measure, String), Count>);

/// Estimates about the study, about one model and about other judges are judged apart.
fn row_name(estimate: &Estimate, statistic: &Statistic) -> String {
    let name = &estimate.statistic;
    if [THESE_JUDGES, JUDGES_IN_GENERAL].contains(&estimate.detail.as_str()) {
        format!("{name}, {}", estimate.detail)
    } else if statistic.label.contains('[') && !estimate.subject.is_empty() {
        format!("{name}, by model")
    } else {
        name.clone()
    }
}

fn is_true(finding: &Finding<'_>, estimate: &Estimate, truth: f64) -> bool {
    finding.claim.directions().all(|(sign, bound)| {
        let bound = match bound {
            Given::Number(number) => Some(*number),
            Given::Text(_) => estimate.null,
        };
        bound.is_some_and(|bound| sign * (truth - bound) > 0.0)
    })
}

impl Study {
    pub(super) fn new(results: &Results, scenario: &Scenario, truths: &Truths) -> Result<Self> {
        let mut study = Self::default();
        for estimate in results.estimates() {
            if let Some(truth) = truths(estimate) {
                let name = row_name(estimate, results.statistic(estimate));
                let count = study.0.entry((Measure::Coverage, name)).or_default();
                match estimate.interval() {
                    Some([low, high]) => {
                        count.add(low - TOLERANCE <= truth && truth <= high + TOLERANCE)
                    }
                    None => count.withheld += 1.0,
                }
            }
        }
        let (mut supported, mut rightly) = (BTreeSet::new(), BTreeSet::new());
        for finding in findings(results) {
            let estimate = results.require(finding.claim.key.as_deref().unwrap_or_default())?;
            let Some(truth) = truths(estimate) else {
                continue;
            };
            if judge(&finding.claim, Some(results), results.settings.level)?.verdict
                == Verdict::Holds
            {
                let name = row_name(estimate, results.statistic(estimate));
                if is_true(&finding, estimate, truth) {
                    rightly.insert(name.clone());
                }
                supported.insert(name);
            }
        }
        study.count(Measure::FalseSupport, scenario.nulls, &supported);
        study.count(Measure::Power, scenario.planted, &rightly);
        Ok(study)
    }

    fn count(&mut self, measure: Measure, names: &[&str], found: &BTreeSet<String>) {
        for &name in names {
            let count = self.0.entry((measure, name.to_owned())).or_default();
            count.add(found.contains(name));
        }
    }
}

impl Count {
    fn add(&mut self, is_hit: bool) {
        self.hits += f64::from(is_hit);
        self.tries += 1.0;
    }
}

/// The statistics that findings rest on or quote.
fn headlines() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for statistic in sections::statistics().filter(|statistic| statistic.headline.is_some()) {
        for own in [&statistic].into_iter().chain(statistic.for_these_judges) {
            names.insert(own.name.to_string());
            if matches!(statistic.headline, Some(Headline::Leader { .. })) {
                names.extend(own.ranks.map(|ranked| ranked.name.to_string()));
            }
        }
    }
    names
}

fn verdict(measure: Measure, name: &str, rate: f64, error: f64) -> &'static str {
    let reaches =
        |[lowest, highest]: [f64; 2]| lowest <= rate + 2.0 * error && rate - 2.0 * error <= highest;
    let statistic = sections::statistics().find(|statistic| statistic.name == name);
    let caveat = statistic.and_then(|statistic| statistic.traits.caveat);
    let promised @ [_, highest] = measure.promised();
    match measure {
        _ if rate.is_nan() => "withheld",
        Measure::FalseSupport if rate > highest => "false",
        Measure::FalseSupport | Measure::Power => "ok",
        Measure::Coverage if reaches(promised) => "ok",
        Measure::Coverage if caveat.is_some_and(|caveat| reaches(caveat.covers)) => "declared",
        Measure::Coverage if rate > highest => "wide",
        Measure::Coverage => "narrow",
    }
}

fn rounded(share: f64) -> Option<f64> {
    Some((share * 1e4).round() / 1e4).filter(|share| share.is_finite())
}

/// `setting` has the columns that these studies share.
pub fn rows(setting: &Row, studies: &[Study]) -> Vec<Row> {
    let (headlines, mut rows) = (headlines(), Vec::new());
    let keys: BTreeSet<&(Measure, String)> =
        studies.iter().flat_map(|study| study.0.keys()).collect();
    for &key @ (measure, name) in &keys {
        let counts: Vec<Count> = studies
            .iter()
            .filter_map(|study| study.0.get(key).copied())
            .collect();
        let total = |part: fn(&Count) -> f64| counts.iter().map(part).sum::<f64>();
        let (tries, withheld) = (total(|count| count.tries), total(|count| count.withheld));
        // What is never estimated is never supported, which must not pass for caution.
        let rate = if keys.contains(&(Measure::Coverage, name.clone())) {
            total(|count| count.hits) / tries
        } else {
            f64::NAN
        };
        // The intervals of one study miss together, so the study is the unit.
        let excesses: Vec<f64> = counts
            .iter()
            .map(|count| count.hits - rate * count.tries)
            .collect();
        let error = (variance(&excesses) * counts.len() as f64).sqrt() / tries;
        let (statistic, part) = name.split_once(", ").unwrap_or((name, ""));
        rows.push(
            Row {
                statistic: name.clone(),
                headline: headlines.contains(statistic) && part != "by model",
                measure: measure.name().to_owned(),
                rate: rounded(rate),
                error: rounded(error),
                withheld: rounded(withheld / (tries + withheld))
                    .filter(|_| *measure == Measure::Coverage),
                studies: counts.len(),
                ..setting.clone()
            }
            .judged(),
        );
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The row of the last measure.
    fn row(measures: &[Measure], hits: usize, withheld: usize) -> Row {
        let mut studies = Vec::new();
        for index in 0..1000 + withheld {
            let count = Count {
                hits: f64::from(index < hits),
                tries: f64::from(index < 1000),
                withheld: f64::from(index >= 1000),
            };
            let counts = measures
                .iter()
                .map(|&measure| ((measure, "mean_ego".to_owned()), count));
            studies.push(Study(counts.collect()));
        }
        rows(&Row::default(), &studies).pop().unwrap()
    }

    #[test]
    fn a_headline_that_covers_too_little_or_too_much_or_is_falsely_supported_fails() {
        assert!(!row(&[Measure::Coverage], 950, 0).breaks_promise());
        assert_eq!(row(&[Measure::Coverage], 900, 0).verdict, "narrow");
        assert_eq!(row(&[Measure::Coverage], 990, 0).verdict, "wide");
        let both = [Measure::Coverage, Measure::FalseSupport];
        assert_eq!(row(&both, 70, 0).verdict, "ok");
        assert_eq!(row(&both, 71, 0).verdict, "false");
        assert_eq!(row(&[Measure::Coverage], 950, 250).withheld, Some(0.2));
    }

    #[test]
    fn a_headline_that_is_never_estimated_fails() {
        assert!(row(&[Measure::FalseSupport], 0, 0).breaks_promise());
    }
}
