//! The order of the report, and its opening.

use super::badge::{Badge, GRADES};
use super::{Block, Document, Span, methods, sections};
use crate::analysis::replies::{self, Quality};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::UNCODED;
use crate::base::spelling::{counted, listed};
use crate::claims::headlines::{Finding, findings};
use crate::claims::{Verdict, judge};
use crate::output::figures;
use crate::output::view::{Cell, View};
use crate::results::words::{SIMULATED, capitalized};
use crate::results::{Results, format};
use crate::robust::tables::Robustness;
use crate::settings::Settings;
use crate::study::problems::{self, Listed};
use crate::study::schema::{IN_READING_ORDER, RESPONSES};
use crate::table::Record;

pub fn compose(results: &Results) -> Result<Document<'_>> {
    let mut blocks = opening(results);
    let findings = findings(results)
        .into_iter()
        .map(|one| finding(one, results))
        .collect::<Result<Vec<_>>>()?;
    if !findings.is_empty() {
        blocks.push(Block::Heading(2, "Findings".to_owned()));
        blocks.push(Block::Paragraph(format!(
            "A finding is supported when its p-value is at most {}, or, where it has none, when its whole {} interval lies \
             on the stated side. Each is judged on its own, with no allowance for how many there are.",
            format::round(1.0 - results.settings.level, 6).trim_end_matches('0'),
            format::level(results.settings.level)
        )));
        if findings.iter().any(|(badge, _)| badge.is_graded()) {
            blocks.push(Block::Paragraph(GRADES.to_owned()));
        }
        blocks.push(Block::Findings(findings));
    }
    if !results.run.warnings.is_empty() {
        blocks.extend([
            Block::Heading(2, "Before you quote it".to_owned()),
            Block::List(results.run.warnings.clone()),
        ]);
    }
    robustness(results, &mut blocks)?;
    for section in crate::analysis::sections::all() {
        sections::add(results, section, &mut blocks)?;
    }
    left_out(results, &mut blocks)?;
    methods::add(results, &mut blocks)?;
    let title = results
        .run
        .title
        .as_deref()
        .unwrap_or("How the models see each other and themselves")
        .to_owned();
    Ok(Document {
        title,
        blocks,
        results,
    })
}

fn opening(results: &Results) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    if results.run.simulated {
        blocks.push(Block::Notice(SIMULATED.to_owned()));
    }
    let sentences: Vec<String> = [inventory(results)]
        .into_iter()
        .chain(filters(&results.settings))
        .collect();
    blocks.push(Block::Paragraph(sentences.join(" ")));
    if let Some(credit) = &results.run.credit {
        let licence = results
            .run
            .licence
            .as_ref()
            .map(|licence| format!(" Licence: {licence}."))
            .unwrap_or_default();
        blocks.push(Block::Paragraph(format!(
            "Data: {}.{licence}",
            credit.trim_end_matches('.')
        )));
    }
    blocks
}

fn inventory(results: &Results) -> String {
    let nouns = IN_READING_ORDER
        .iter()
        .map(|schema| (schema.name, schema.noun))
        .chain([(RESPONSES, "raw reply")]);
    let sizes: Vec<String> = nouns
        .filter_map(|(table, noun)| Some(counted(*results.run.rows.get(table)?, noun)))
        .collect();
    match sizes.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("This study has {} and {last}.", others.join(", "))
        }
        _ => format!("This study has {}.", listed(sizes)),
    }
}

/// What the settings keep out of the analysis.
fn filters(settings: &Settings) -> Option<String> {
    let mut parts = settings.exclude.clone();
    parts.extend(
        settings
            .exclude_lab
            .iter()
            .map(|lab| format!("the models of {lab}")),
    );
    parts.extend(
        settings
            .filters
            .iter()
            .map(|clause| format!("the rows that do not meet \"{clause}\"")),
    );
    if settings.recognized_only {
        parts.push("the ratings of unrecognised models".to_owned());
    }
    if settings.exclude_repaired {
        parts.push("the repaired replies".to_owned());
    }
    (!parts.is_empty()).then(|| format!("This analysis leaves out {}.", listed(parts)))
}

fn finding<'a>(finding: Finding<'a>, results: &Results) -> Result<(Badge, Vec<Span<'a>>)> {
    let judged = judge(&finding.claim, Some(results), results.settings.level)?;
    let (verdict, notes) = (judged.verdict, finding.notes(&judged, results));
    let Finding { claim, evidence } = finding;
    let clause = claim.wording();
    // A model's name keeps its own letter case.
    let opens_with_name = evidence
        .iter()
        .any(|estimate| !estimate.subject.is_empty() && clause.starts_with(&estimate.subject));
    let has_condition = evidence.iter().any(|one| !one.condition.is_empty());
    let statement = match verdict {
        Verdict::Holds if opens_with_name => format!("{clause}."),
        Verdict::Holds => format!("{}.", capitalized(&clause)),
        _ if has_condition => format!("It is not clear that, {clause}."),
        _ => format!("It is not clear that {clause}."),
    };
    let mut spans = vec![Span::Strong(statement)];
    for estimate in evidence {
        let phrase = results
            .statistic(estimate)
            .phrase(&estimate.subject, &estimate.detail);
        spans.extend([
            Span::Text(format!(" {} is ", capitalized(&phrase))),
            Span::Number(estimate),
            Span::Text(".".to_owned()),
        ]);
    }
    spans.extend(notes.iter().map(|note| Span::Text(format!(" {note}"))));
    let badge = Badge::new(&claim, verdict, results)?;
    spans.extend(badge.caveat());
    Ok((badge, spans))
}

fn robustness<'a>(results: &'a Results, blocks: &mut Vec<Block<'a>>) -> Result<()> {
    const MOST_CURVES: usize = 24;
    let claims: Vec<Robustness<'_>> = results.records()?;
    if claims.is_empty() {
        return Ok(());
    }
    blocks.push(Block::Heading(2, "Robustness".to_owned()));
    blocks.push(Block::Paragraph(
        "Each claim was judged again under every combination of the choices that can change it, and without each \
         model and each lab in turn. Combinations that give the same evidence count once."
            .to_owned(),
    ));
    for (claim, place) in claims.iter().zip(1..) {
        blocks.push(Block::Heading(3, claim.claim.clone()));
        let grade = claim
            .grade
            .map(|grade| format!("Grade: {}. ", grade.name()));
        blocks.push(Block::Paragraph(format!(
            "{}In the main analysis: {}. {}",
            grade.unwrap_or_default(),
            claim.verdict.name(),
            claim.summary
        )));
        if place <= MOST_CURVES {
            blocks.extend(figures::of_claim(results, claim, place)?.map(Block::Figure));
        }
    }
    Ok(())
}

/// The problems of one code and outcome, by their reason. Many reasons, each quoting its own value, make one kind.
fn kinds<'a>(alike: &[&'a Listed<'a>]) -> Vec<(&'a Listed<'a>, String, usize)> {
    const MOST_APART: usize = 5;
    let by_reason = by(alike.iter().copied(), |problem| problem.reason);
    if by_reason.len() > MOST_APART && alike[0].code != UNCODED {
        let reason = format!("various, such as: {}", alike[0].reason);
        return vec![(alike[0], reason, alike.len())];
    }
    let same = by_reason.into_iter();
    same.map(|(reason, same)| (same[0], reason.to_owned(), same.len()))
        .collect()
}

fn commonest_reasons(problems: &[Listed<'_>]) -> View {
    const MOST_REASONS: usize = 20;
    let by_code = by(problems, |problem| (problem.code, problem.outcome));
    let mut kinds: Vec<_> = by_code.values().flat_map(|alike| kinds(alike)).collect();
    kinds.sort_by_key(|&(_, _, count)| std::cmp::Reverse(count));
    let rows = kinds
        .iter()
        .take(MOST_REASONS)
        .map(|(problem, reason, count)| {
            vec![
                Cell::text(reason),
                Cell::text(problem.outcome.in_words()),
                Cell::count(*count),
                Cell::text(problem.code),
            ]
        });
    let header = ["reason", "outcome", "count", "code"]
        .map(str::to_owned)
        .to_vec();
    View {
        caption: "The commonest reasons".to_owned(),
        header,
        rows: rows.collect(),
    }
}

fn left_out(results: &Results, blocks: &mut Vec<Block<'_>>) -> Result<()> {
    blocks.push(Block::Heading(2, "What was left out".to_owned()));
    blocks.extend(filters(&results.settings).map(Block::Paragraph));
    match problems::summary(&results.problems)? {
        None => blocks.push(Block::Paragraph(
            "Every row could be read, and none was repaired.".to_owned(),
        )),
        Some(summary) => {
            blocks.push(Block::Paragraph(format!(
                "Rows and replies with a problem: {summary}. The file problems.csv lists each one with its file and line."
            )));
            blocks.push(Block::Table {
                view: commonest_reasons(&results.problems.records()?),
                is_folded: false,
            });
        }
    }
    if let Some(quality) = results.table(Quality::NAME) {
        let is_folded = replies::flawed(quality)?.is_empty();
        blocks.push(Block::Table {
            view: View::new(quality, Some(results), None),
            is_folded,
        });
    }
    Ok(())
}
