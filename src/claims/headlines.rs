//! The main findings of any results, worded from the data. The report leads with them and `robust` tests them.

use std::collections::BTreeSet;

use super::{Claim, Given};
use crate::analysis::sections;
use crate::results::statistic::fill;
use crate::results::words::{condition_name, contrast_name};
use crate::results::{Estimate, HIGHER, Headline, Null, Results, Statistic};
use crate::stats::TOLERANCE;

pub struct Finding<'a> {
    /// Its text is a clause, such as "models rate themselves higher than their peers rate them".
    pub claim: Claim,
    /// The estimates to quote with it.
    pub evidence: Vec<&'a Estimate>,
}

impl<'a> Finding<'a> {
    fn new(estimate: &'a Estimate, clause: String, is_above: bool, bound: Given) -> Self {
        let text = match estimate.condition.as_str() {
            "" => clause,
            condition => format!("in condition {condition}, {clause}"),
        };
        let (above, below) = if is_above {
            (Some(bound), None)
        } else {
            (None, Some(bound))
        };
        let claim = Claim {
            text: Some(text),
            key: Some(estimate.key.clone()),
            above,
            below,
            ..Claim::default()
        };
        Self {
            claim,
            evidence: vec![estimate],
        }
    }
}

/// More leaders or contrasts than this, as with many groups, would bury the rest.
const MOST_OF_A_KIND: usize = 6;

/// Leaders first, then directions, majorities and contrasts, each in the order of the sections.
pub fn findings(results: &Results) -> Vec<Finding<'_>> {
    let [mut leading, mut directed, mut voted, mut contrasted] = [const { Vec::new() }; 4];
    for statistic in sections::statistics() {
        let conditions = results.conditions(&statistic).into_iter();
        match statistic.headline {
            Some(Headline::Leader { clause }) => {
                leading.extend(
                    conditions
                        .flat_map(|condition| leaders(results, &statistic, condition, clause)),
                );
            }
            Some(Headline::Direction { clause, words }) => {
                directed.extend(conditions.filter_map(|condition| {
                    direction(results, &statistic, condition, clause, words)
                }));
            }
            Some(Headline::Majority { clause }) => {
                voted.extend(majorities(results, &statistic, clause))
            }
            Some(Headline::Contrast { lead }) => {
                contrasted.extend(contrasts(results, &statistic, lead))
            }
            None => {}
        }
    }
    [leading, directed, voted, contrasted]
        .into_iter()
        .flatten()
        .collect()
}

fn leaders<'a>(
    results: &'a Results,
    rank: &Statistic,
    condition: &str,
    clause: &str,
) -> Vec<Finding<'a>> {
    let mut firsts = results.of(rank, condition);
    firsts.retain(|rank| rank.estimate == Some(1.0));
    if firsts.len() > MOST_OF_A_KIND {
        return Vec::new();
    }
    let among = if firsts.len() > 1 {
        " among the models that it is compared with"
    } else {
        ""
    };
    let mut findings = Vec::new();
    for first in firsts {
        let mut finding = Finding::new(
            first,
            format!("{} {clause}{among}", first.subject),
            false,
            Given::Number(1.5),
        );
        finding.evidence.splice(
            ..0,
            rank.ranks
                .and_then(|ranked| results.find(ranked, &first.subject, "", condition)),
        );
        findings.push(finding);
    }
    findings
}

fn direction<'a>(
    results: &'a Results,
    statistic: &Statistic,
    condition: &str,
    clause: &str,
    [above, below]: [&str; 2],
) -> Option<Finding<'a>> {
    let estimate = results.overall(statistic, condition)?;
    if statistic
        .misleads
        .is_some_and(|misleads| misleads(results, condition))
    {
        return None;
    }
    let (chance, null, bound) = match statistic.null? {
        Null::Zero => (None, 0.0, Given::Number(0.0)),
        Null::Chance(chance) => {
            let chance = results.overall(chance, condition)?;
            (
                Some(chance),
                chance.estimate?,
                Given::Text(chance.key.clone()),
            )
        }
    };
    let is_above = estimate.estimate? > null - TOLERANCE;
    let mut finding = Finding::new(
        estimate,
        clause.replace("{}", if is_above { above } else { below }),
        is_above,
        bound,
    );
    finding.evidence.extend(chance);
    Some(finding)
}

fn majorities<'a>(results: &'a Results, statistic: &Statistic, clause: &str) -> Vec<Finding<'a>> {
    let shares = results
        .estimates
        .iter()
        .filter(|estimate| estimate.statistic == statistic.name);
    let large = shares
        .filter(|share| share.estimate.is_some_and(|value| value > 0.5))
        .take(MOST_OF_A_KIND);
    let findings = large.map(|share| {
        let clause = fill(clause, &share.subject, &share.detail.replace('_', " "));
        Finding::new(share, clause, true, Given::Number(0.5))
    });
    findings.collect()
}

fn contrasts<'a>(results: &'a Results, statistic: &Statistic, lead: &str) -> Vec<Finding<'a>> {
    let conditions: BTreeSet<&str> = results
        .estimates
        .iter()
        .map(|estimate| estimate.condition.as_str())
        .collect();
    let overall = results
        .of(statistic, "")
        .into_iter()
        .filter(|contrast| contrast.subject.is_empty());
    let findings = overall.filter_map(|contrast| {
        let is_above = contrast.estimate? >= 0.0;
        let [later, earlier] = contrasted(&contrast.detail, &conditions)?.map(condition_name);
        let clause = format!(
            "{lead} {} under {later} than under {earlier}",
            HIGHER[usize::from(!is_above)]
        );
        Some(Finding::new(contrast, clause, is_above, Given::Number(0.0)))
    });
    findings.take(MOST_OF_A_KIND).collect()
}

/// The two conditions that a contrast is named after. Their own names can hold any words.
fn contrasted<'a>(name: &str, conditions: &BTreeSet<&'a str>) -> Option<[&'a str; 2]> {
    let mut pairs = conditions.iter().flat_map(|&later| {
        conditions
            .range(..later)
            .map(move |&earlier| [later, earlier])
    });
    pairs.find(|[later, earlier]| contrast_name(later, earlier) == name)
}
