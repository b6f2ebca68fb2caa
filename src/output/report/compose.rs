//! The order of the report's pages, and those that concern no one section.

use super::opening::{self, filters, inventory};
use super::{
    Block, Document, Page, Part, embedded, findings, glossary, methods, models, sections, words,
};
use crate::analysis::evidence::Evidence;
use crate::analysis::replies::{self, Quality};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::UNCODED;
use crate::output::figures;
use crate::output::view::{Cell, View};
use crate::results::Results;
use crate::results::words::SIMULATED;
use crate::robust::tables::Robustness;
use crate::study::problems::{self, Listed};
use crate::table::Record;

pub fn compose(results: &Results) -> Result<Document> {
    let evidence = Evidence::of(results)?;
    let [leading, others] = findings::tell(results)?;
    let first = opening::blocks(results)
        .into_iter()
        .chain(leading)
        .collect();
    let warnings =
        (!results.run.warnings.is_empty()).then(|| Block::List(results.run.warnings.clone()));
    let mut pages = vec![
        Page::new("findings", "Main findings", Part::Story, first),
        Page::new("more-findings", "More findings", Part::Story, others),
        Page::new(
            "cautions",
            "Before you quote it",
            Part::Story,
            Vec::from_iter(warnings),
        ),
        Page::new(
            "robustness",
            "Robustness",
            Part::Story,
            robustness(results)?,
        ),
    ];
    for section in crate::analysis::sections::all() {
        pages.push(Page::new(
            &section.id.to_string(),
            section.title,
            Part::Section,
            sections::blocks(results, section)?,
        ));
    }
    if let Some(evidence) = &evidence {
        pages.extend(words::pages(evidence, results)?);
    }
    pages.extend(models::pages(results));
    pages.extend([
        Page::new(
            "glossary",
            "Glossary",
            Part::Reference,
            vec![Block::Terms(glossary::terms(results))],
        ),
        Page::new(
            "left-out",
            "What was left out",
            Part::Reference,
            left_out(results)?,
        ),
        Page::new(
            "methods",
            "Methods",
            Part::Reference,
            methods::blocks(results)?,
        ),
    ]);
    let mut pages: Vec<Page> = pages.into_iter().flatten().collect();
    models::link(&mut pages);
    Ok(Document {
        title: results
            .run
            .title
            .as_deref()
            .unwrap_or("How the models see each other and themselves")
            .to_owned(),
        notice: results.run.simulated.then_some(SIMULATED),
        keys: embedded::keys(&pages, evidence.as_ref(), results),
        rows: embedded::rows(evidence.as_ref()),
        pages,
    })
}

fn robustness(results: &Results) -> Result<Vec<Block>> {
    const MOST_CURVES: usize = 24;
    let claims: Vec<Robustness<'_>> = results.records()?;
    let mut blocks = Vec::from_iter((!claims.is_empty()).then(|| Block::Paragraph(
        "Each claim was judged again under every combination of the choices that can change it, and without each \
         model and each lab in turn. Combinations that give the same evidence count once."
            .to_owned(),
    )));
    for (claim, place) in claims.iter().zip(1..) {
        let title = claim.title(results)?;
        let tested = (title != claim.claim)
            .then(|| format!("The claim: {}. ", claim.claim.trim_end_matches('.')));
        let grade = claim
            .grade
            .map(|grade| format!("Grade: {}. ", grade.name()));
        blocks.push(Block::Heading(title));
        blocks.push(Block::Paragraph(format!(
            "{}{}In the main analysis: {}. {}",
            tested.unwrap_or_default(),
            grade.unwrap_or_default(),
            claim.verdict.name(),
            claim.summary
        )));
        if place <= MOST_CURVES {
            blocks.extend(figures::of_claim(results, claim, place)?.map(Block::figure));
        }
    }
    Ok(blocks)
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

fn left_out(results: &Results) -> Result<Vec<Block>> {
    let sentences: Vec<String> = [inventory(results)]
        .into_iter()
        .chain(filters(&results.settings))
        .collect();
    let mut blocks = vec![Block::Paragraph(sentences.join(" "))];
    match problems::summary(&results.problems)? {
        None => blocks.push(Block::Paragraph(
            "Every row could be read, and none was repaired.".to_owned(),
        )),
        Some(summary) => {
            blocks.push(Block::Paragraph(format!(
                "Rows and replies with a problem: {summary}. The file problems.csv lists each one with its file and line."
            )));
            blocks.push(Block::table(
                commonest_reasons(&results.problems.records()?),
                false,
            ));
        }
    }
    if let Some(quality) = results.table(Quality::NAME) {
        let is_folded = replies::flawed(quality)?.is_empty();
        blocks.push(Block::table(
            View::new(quality, Some(results), None),
            is_folded,
        ));
    }
    Ok(blocks)
}
