//! The main findings of any results, worded from the data. The report leads with them and `robust` tests them.

use std::collections::BTreeSet;

use super::{Claim, Given, Judgement, Verdict, notes};
use crate::analysis::sections;
use crate::results::statistic::fill;
use crate::results::words::{JUDGES_IN_GENERAL, THESE_JUDGES, condition_name, contrast_name};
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

    fn estimate<'b>(&self, results: &'b Results) -> Option<&'b Estimate> {
        results.get(self.claim.key.as_ref()?)
    }

    /// Its test, and the effect that the study could have found where it found none.
    pub fn workings(&self, judged: &Judgement, results: &Results) -> Vec<String> {
        let Some(estimate) = self.estimate(results) else {
            return Vec::new();
        };
        let mut found = Vec::from_iter(notes::test(estimate, judged));
        if judged.verdict != Verdict::Holds {
            found.extend(notes::detectable(estimate, results));
        }
        found
    }

    /// Its statistic's own note, the judges' disagreement, and the warnings that concern it.
    pub fn cautions(&self, results: &Results) -> Vec<String> {
        let Some(asked) = self.estimate(results) else {
            return Vec::new();
        };
        let statistic = results.statistic(asked);
        // What is known of the pooled estimate holds for either sample of judges.
        let is_variant = [THESE_JUDGES, JUDGES_IN_GENERAL].contains(&asked.detail.as_str());
        let estimate = results
            .overall(statistic, &asked.condition)
            .filter(|_| is_variant)
            .unwrap_or(asked);
        let mut found = Vec::from_iter(
            statistic
                .note
                .and_then(|note| note(results, &estimate.condition)),
        );
        found.extend(notes::disagreement(estimate, results));
        found.extend(
            results
                .cautions(estimate)
                .iter()
                .map(|caution| caution.message.clone()),
        );
        found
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
                    conditions.flat_map(|condition| {
                        leaders_of_both(results, &statistic, condition, clause)
                    }),
                );
            }
            Some(Headline::Direction { clause, words }) => {
                directed.extend(conditions.flat_map(|condition| {
                    directions(results, &statistic, condition, clause, words)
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

fn leaders_of_both<'a>(
    results: &'a Results,
    rank: &Statistic,
    condition: &str,
    clause: &str,
) -> Vec<Finding<'a>> {
    let these = rank
        .for_these_judges
        .filter(|these| !results.of(these, condition).is_empty());
    let Some(these) = these else {
        return leaders(results, rank, condition, clause);
    };
    let both = [(these, THESE_JUDGES), (rank, JUDGES_IN_GENERAL)].into_iter();
    both.flat_map(|(rank, judges)| {
        leaders(results, rank, condition, &format!("{clause} ({judges})"))
    })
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
            format!("{} {clause}{among}", results.name(&first.subject)),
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

/// Where a statistic is given both for these judges and for judges in general, each finding says which it is about.
fn directions<'a>(
    results: &'a Results,
    statistic: &Statistic,
    condition: &str,
    clause: &str,
    words: [&str; 2],
) -> Vec<Finding<'a>> {
    if statistic
        .misleads
        .is_some_and(|misleads| misleads(results, condition))
    {
        return Vec::new();
    }
    let find = |detail: &str| results.find(statistic, "", detail, condition);
    // With two judges, the plain estimate is itself about these judges.
    let is_general = find("").is_some_and(|plain| plain.unit == "judges");
    let apart = statistic
        .for_these_judges
        .and_then(|these| results.overall(these, condition));
    let scoped = match (
        apart.or(find(THESE_JUDGES).filter(|_| is_general)),
        find(JUDGES_IN_GENERAL),
    ) {
        (None, None) => vec![(find(""), None)],
        (None, general) => vec![
            (find(""), Some(THESE_JUDGES)),
            (general, Some(JUDGES_IN_GENERAL)),
        ],
        (these, _) => vec![
            (these, Some(THESE_JUDGES)),
            (find(""), Some(JUDGES_IN_GENERAL)),
        ],
    };
    let mut findings = Vec::new();
    for (estimate, judges) in scoped {
        let clause = judges.map_or(clause.to_owned(), |judges| format!("{clause} ({judges})"));
        findings.extend(estimate.and_then(|estimate| direction(results, estimate, &clause, words)));
    }
    findings
}

fn direction<'a>(
    results: &'a Results,
    estimate: &'a Estimate,
    clause: &str,
    [above, below]: [&str; 2],
) -> Option<Finding<'a>> {
    let (statistic, condition) = (results.statistic(estimate), &estimate.condition);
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
    // A one-sided test can support only its own side.
    let is_above = estimate.estimate? > null - TOLERANCE || notes::is_one_sided(estimate);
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
        .filter(|share| share.subject.is_empty() != clause.contains("{subject}"))
        .filter(|share| share.estimate.is_some_and(|value| value > 0.5))
        .take(MOST_OF_A_KIND);
    let findings = large.map(|share| {
        let clause = fill(
            clause,
            results.name(&share.subject),
            &share.detail.replace('_', " "),
        );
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
    let mut pairs = conditions
        .iter()
        .flat_map(|&later| conditions.iter().map(move |&earlier| [later, earlier]));
    pairs.find(|[later, earlier]| contrast_name(later, earlier) == name)
}
