//! One claim: what can move it, and how it fares under one variation.

use std::collections::BTreeSet;

use super::grid::Grid;
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::claims::{Claim, Judgement, judge, paired, printed};
use crate::results::{Estimate, Form, Results, Statistic};
use crate::settings::{Choice, Section};
use crate::stats::{Status, TOLERANCE};

pub struct Tested<'a> {
    pub claim: &'a Claim,
    /// The estimates that it names, in the main analysis. The first is its own.
    pub estimates: Vec<&'a Estimate>,
    /// Their statistics, with what they rank and their paired differences.
    pub statistics: Vec<&'a Statistic>,
    pub plan: Plan,
}

/// Claims with the same plan share their analyses.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plan {
    pub choices: BTreeSet<Choice>,
    pub sections: BTreeSet<Section>,
    pub is_fitted: bool,
}

/// A claim under one variation.
pub struct Trial {
    pub estimate: Estimate,
    pub judged: Judgement,
    /// Who is first, for a claim about a rank.
    pub leaders: Vec<String>,
}

impl Trial {
    /// Whether the verdicts were drawn from the same numbers, so that one is no further test of the claim.
    pub fn repeats(&self, other: &Trial) -> bool {
        let (own, theirs) = (&self.judged.grounds, &other.judged.grounds);
        let is_same = |(a, b): (&f64, &f64)| a == b || (a - b).abs() <= TOLERANCE;
        own.len() == theirs.len() && own.iter().zip(theirs).all(is_same)
    }
}

/// Whether a claim still means the same once the scores are normalised. "Is 8.5" and "is above 7" do not.
fn survives_normalizing(claim: &Claim, own: &Statistic, is_comparison: bool) -> bool {
    let mut bounds = claim
        .directions()
        .filter_map(|(_, bound)| printed::bound(bound));
    let names_a_size = claim.says.is_some() || bounds.any(|bound| bound != 0.0);
    let is_about_level = own.traits.is_shift_of_level || (own.traits.is_level && !is_comparison);
    own.form != Form::Score || !(names_a_size || is_about_level)
}

impl<'a> Tested<'a> {
    pub fn new(claim: &'a Claim, key: &str, base: &'a Results, grid: &Grid) -> Result<Self> {
        let own = base.require(key)?;
        let mut estimates = vec![own];
        for (_, bound) in claim
            .directions()
            .filter(|(_, bound)| printed::bound(bound).is_none())
        {
            estimates.push(base.require(&bound.to_string())?);
        }
        let differences = estimates[1..]
            .iter()
            .filter_map(|other| paired(own, other, base))
            .map(|(pair, _)| pair);
        let mut statistics: Vec<&Statistic> = estimates
            .iter()
            .copied()
            .chain(differences)
            .map(|estimate| base.statistic(estimate))
            .collect();

        let mut choices: BTreeSet<Choice> = statistics
            .iter()
            .flat_map(|statistic| statistic.choices)
            .copied()
            .collect();
        if !survives_normalizing(claim, base.statistic(own), estimates.len() > 1) {
            choices.remove(&Choice::Normalize);
        }
        if !statistics
            .iter()
            .flat_map(|statistic| statistic.tables)
            .any(|table| grid.has_repairs_in(table))
        {
            choices.remove(&Choice::ExcludeRepaired);
        }
        let plan = Plan {
            choices,
            sections: statistics
                .iter()
                .filter_map(|statistic| statistic.section)
                .collect(),
            is_fitted: statistics
                .iter()
                .any(|statistic| statistic.traits.is_fitted),
        };
        statistics.extend(base.statistic(own).ranks);
        Ok(Self {
            claim,
            estimates,
            statistics,
            plan,
        })
    }

    pub fn own(&self) -> &'a Estimate {
        self.estimates[0]
    }

    /// Whether it names one of these models or labs, and so cannot be judged without them.
    pub fn names_any(&self, names: &BTreeSet<&str>) -> bool {
        let mut named = self
            .estimates
            .iter()
            .flat_map(|estimate| [&estimate.subject, &estimate.detail]);
        named.any(|name| names.contains(name.as_str()))
    }

    /// An error where the variation leaves nothing to judge.
    pub fn trial(&self, results: &Results, is_renormalized: bool) -> Result<Trial> {
        let own = results.require(&self.own().key)?;
        results.value(own)?;
        // Centring can make a mean the same on every draw of raters. That says nothing for or against the claim.
        if is_renormalized
            && own.has_status(Status::Constant)
            && !self.own().has_status(Status::Constant)
        {
            return Err(Error::new(ResultsFault::NormalizingLeavesConstant));
        }
        let mut judged = judge(self.claim, Some(results), results.settings.level)?;
        let mut leaders = Vec::new();
        if let Some(ranked) = results.statistic(own).ranks {
            let alongside = results
                .estimates
                .iter()
                .filter(|other| (&other.axis, &other.condition) == (&own.axis, &own.condition));
            for other in alongside {
                if other.statistic == own.statistic && other.estimate == Some(1.0) {
                    leaders.push(other.subject.clone());
                }
                // The same rank from other scores is a further test, and not a repeat.
                if other.statistic == ranked.name && other.subject == own.subject {
                    judged.grounds.extend(other.estimate);
                }
            }
        }
        Ok(Trial {
            estimate: own.clone(),
            judged,
            leaders,
        })
    }
}
