//! The findings as they are told: a few that lead the report, and a list of the rest.

use std::collections::BTreeSet;

use serde::Serialize;

use super::badge::{Badge, GRADES};
use super::{Block, Chart, Link, Span};
use crate::analysis::sections;
use crate::base::error::Result;
use crate::claims::headlines::{Finding, findings};
use crate::claims::{Verdict, judge};
use crate::output::figures;
use crate::results::words::capitalized;
use crate::results::{Estimate, Form, Headline, Results, Statistic, format};
use crate::settings::Normalize;

const MOST_LEADING: usize = 5;

#[derive(Serialize)]
pub struct Told {
    badge: String,
    class: &'static str,
    title: String,
    /// Its estimates, their intervals and its test.
    pub workings: Vec<Span>,
    cautions: Vec<String>,
}

#[derive(Serialize)]
pub struct Story {
    pub told: Told,
    pub sentence: Vec<Span>,
    pub figure: Option<Chart>,
    more: Link,
}

struct Judged<'a> {
    told: Told,
    estimate: &'a Estimate,
    /// The one whose wording it has, which may be that of judges in general.
    statistic: Statistic,
    holds: bool,
    is_fragile: bool,
    is_graded: bool,
}

fn words(text: impl Into<String>) -> Span {
    Span {
        text: text.into(),
        key: None,
    }
}

fn title(finding: &Finding<'_>, holds: bool, results: &Results) -> String {
    let clause = finding.claim.wording();
    let mut subjects = finding
        .evidence
        .iter()
        .map(|estimate| results.name(&estimate.subject));
    // A model's name keeps its own letter case.
    let opens_with_name = subjects.any(|name| !name.is_empty() && clause.starts_with(name));
    match holds {
        true if opens_with_name => clause.to_string(),
        true => capitalized(&clause),
        false if finding.evidence.iter().any(|one| !one.condition.is_empty()) => {
            format!("It is not clear that, {clause}")
        }
        false => format!("It is not clear that {clause}"),
    }
}

fn judged<'a>(finding: &Finding<'a>, results: &'a Results) -> Result<Judged<'a>> {
    let judgement = judge(&finding.claim, Some(results), results.settings.level)?;
    let holds = judgement.verdict == Verdict::Holds;
    let mut workings = Vec::new();
    for &estimate in &finding.evidence {
        let space = if workings.is_empty() { "" } else { " " };
        let number = Span {
            text: results.with_uncertainty(estimate, None),
            key: Some(estimate.key.clone()),
        };
        workings.extend([
            words(format!(
                "{space}{} is ",
                capitalized(&results.short_phrase(estimate))
            )),
            number,
            words("."),
        ]);
    }
    workings.extend(
        finding
            .workings(&judgement, results)
            .iter()
            .map(|note| words(format!(" {note}"))),
    );
    let badge = Badge::new(&finding.claim, judgement.verdict, results)?;
    let cautions = finding
        .cautions(results)
        .into_iter()
        .chain(badge.caveat())
        .collect();
    let estimate = results.require(finding.claim.key.as_deref().unwrap_or_default())?;
    let own = results.statistic(estimate);
    let general = sections::statistics().find(|general| general.for_these_judges == Some(own));
    Ok(Judged {
        told: Told {
            badge: badge.text(),
            class: badge.class(),
            title: title(finding, holds, results),
            workings,
            cautions,
        },
        estimate,
        statistic: general.unwrap_or_else(|| own.clone()),
        holds,
        is_fragile: badge.caveat().is_some(),
        is_graded: badge.is_graded(),
    })
}

impl Judged<'_> {
    /// The size of the effect, with a unit that a lay reader knows.
    fn size(&self, results: &Results) -> String {
        let form = results.form(self.estimate);
        let unit = match (form, results.settings.normalize) {
            (Form::Points, _) => " percentage points",
            (Form::Score, Normalize::Zscore) => " standard deviations",
            (Form::Score, Normalize::Rank) => " on a scale from 0 to 1",
            (Form::Score, _) => " points",
            _ => "",
        };
        format::value(self.estimate.estimate.unwrap_or_default().abs(), form, None) + unit
    }

    fn placeholder(&self, name: &str, results: &Results) -> Option<Span> {
        let estimate = self.estimate;
        let is_below = estimate.estimate? < estimate.null.unwrap_or(0.0);
        Some(match (name, self.statistic.headline) {
            ("size", _) => Span {
                text: self.size(results),
                key: Some(estimate.key.clone()),
            },
            ("word", Some(Headline::Direction { words: sides, .. })) => {
                words(sides[usize::from(is_below)])
            }
            ("subject", _) => words(results.name(&estimate.subject)),
            ("detail", _) => words(estimate.detail.replace('_', " ")),
            _ => {
                let statistic = results.run.statistics.get(name)?;
                let find = |detail: &str| {
                    results.find(statistic, &estimate.subject, detail, &estimate.condition)
                };
                let quoted = find(&estimate.detail).or_else(|| find(""))?;
                Span {
                    text: results.number(quoted, None).ok()?,
                    key: Some(quoted.key.clone()),
                }
            }
        })
    }

    /// Its story's sentence, or the estimate's own where a number for that is lacking.
    fn sentence(&self, results: &Results) -> Vec<Span> {
        let template = self.statistic.story.map_or("{}", |story| story.sentence);
        let parts = template.split(['{', '}']).enumerate();
        let spans = parts.map(|(place, part)| {
            if place % 2 == 0 {
                Some(words(part))
            } else {
                self.placeholder(part, results)
            }
        });
        let Some(mut spans) = spans.collect::<Option<Vec<Span>>>() else {
            return vec![Span {
                text: results.sentence(self.estimate, None),
                key: Some(self.estimate.key.clone()),
            }];
        };
        let condition = Some(&self.estimate.condition).filter(|condition| !condition.is_empty());
        let remarks = condition
            .map(|condition| format!("condition {condition}"))
            .into_iter();
        let remarks: Vec<String> = remarks
            .chain(results.run.simulated.then(|| "simulated data".to_owned()))
            .collect();
        if let Some(last) = spans.last_mut().filter(|_| !remarks.is_empty()) {
            last.text = format!(
                "{} ({}).",
                last.text.trim_end_matches('.'),
                remarks.join(", ")
            );
        }
        spans
    }

    fn story(self, place: usize, results: &Results) -> Result<Block> {
        let figure = self.statistic.story.map_or("", |story| story.figure);
        let section = self.statistic.section.map(sections::spec);
        let more = Link {
            page: section
                .map(|section| section.id.to_string())
                .unwrap_or_default(),
            text: section.map_or("", |section| section.title).to_owned(),
        };
        Ok(Block::Story(Box::new(Story {
            sentence: self.sentence(results),
            figure: figures::of_finding(results, self.estimate, figure, place)?.map(Chart::new),
            told: self.told,
            more,
        })))
    }
}

/// The places of the supported findings that lead. Those that survive every choice come first, then by their stories,
/// and a statistic comes twice only if there is room.
fn leading(all: &[Judged<'_>]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..all.len()).filter(|&place| all[place].holds).collect();
    // Of the answers for these judges and for judges in general, the second says more.
    places.sort_by_key(|&place| {
        (
            all[place]
                .statistic
                .story
                .map_or(u8::MAX, |story| story.place),
            all[place].is_fragile,
            &all[place].estimate.condition,
            !all[place].estimate.unit.contains("judges"),
        )
    });
    let mut seen = BTreeSet::new();
    places.retain(|&place| {
        let Judged {
            statistic,
            estimate,
            ..
        } = &all[place];
        seen.insert((&statistic.name, &estimate.condition, &estimate.subject))
    });
    let is_repeat = |at: usize| {
        places[..at]
            .iter()
            .any(|&earlier| all[earlier].statistic == all[places[at]].statistic)
    };
    let mut order: Vec<usize> = (0..places.len()).collect();
    order.sort_by_key(|&at| (is_repeat(at), all[places[at]].is_fragile));
    order
        .into_iter()
        .take(MOST_LEADING)
        .map(|at| places[at])
        .collect()
}

/// The blocks of the first page, and those of the page with the other findings.
pub fn tell(results: &Results) -> Result<[Vec<Block>; 2]> {
    let all: Vec<Judged<'_>> = findings(results)
        .iter()
        .map(|finding| judged(finding, results))
        .collect::<Result<_>>()?;
    let (order, is_graded, count) = (
        leading(&all),
        all.iter().any(|one| one.is_graded),
        all.len(),
    );
    let mut left: Vec<Option<Judged<'_>>> = all.into_iter().map(Some).collect();
    let mut first = Vec::new();
    for (judged, place) in order
        .into_iter()
        .filter_map(|place| left[place].take())
        .zip(1..)
    {
        first.push(judged.story(place, results)?);
    }
    let mut others: Vec<Judged<'_>> = left.into_iter().flatten().collect();
    others.sort_by_key(|one| !one.holds);
    let mut rest = Vec::from_iter(
        (!others.is_empty())
            .then(|| Block::Findings(others.into_iter().map(|one| one.told).collect())),
    );
    if count == 0 {
        return Ok([first, rest]);
    }
    if first.is_empty() {
        first.push(Block::Paragraph("The data support none of the findings that were tested. That does not show that there is nothing to find.".to_owned()));
        first.append(&mut rest);
    }
    first.push(Block::Heading("How the findings are judged".to_owned()));
    first.push(Block::Paragraph(format!(
        "A finding is supported when its p-value is at most {}, or, where it has none, when its whole {} interval lies \
         on the stated side. Each of the {count} tested here is judged on its own, with no allowance for how many there are.",
        format::round(1.0 - results.settings.level, 6).trim_end_matches('0'),
        format::level(results.settings.level)
    )));
    first.extend(is_graded.then(|| Block::Paragraph(GRADES.to_owned())));
    Ok([first, rest])
}
