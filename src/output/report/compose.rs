//! The order of the report, and its opening.

use std::collections::BTreeMap;

use clap::ValueEnum;

use super::{Block, Document, Span, methods, sections};
use crate::base::error::Result;
use crate::base::spelling::{counted, listed};
use crate::claims::headlines::{Headline, headlines};
use crate::claims::{Verdict, judge};
use crate::output::figures;
use crate::output::view::{Cell, View};
use crate::results::words::{SIMULATED, capitalized};
use crate::results::{Results, format};
use crate::settings::Section;
use crate::study::problems;

pub fn document(results: &Results) -> Result<Document<'_>> {
    let mut blocks = Vec::new();
    blocks.extend(
        results
            .run
            .simulated
            .then(|| Block::Notice(SIMULATED.to_owned())),
    );
    blocks.push(Block::Paragraph(
        overview(results)
            + &filters(results)
                .map(|filters| format!(" {filters}"))
                .unwrap_or_default(),
    ));
    let licence = results
        .run
        .licence
        .as_ref()
        .map(|licence| format!(" Licence: {licence}."))
        .unwrap_or_default();
    blocks.extend(results.run.credit.as_ref().map(|credit| {
        Block::Paragraph(format!("Data: {}.{licence}", credit.trim_end_matches('.')))
    }));

    let findings: Vec<(Verdict, Vec<Span<'_>>)> = headlines(results)
        .into_iter()
        .map(|headline| finding(headline, results))
        .collect::<Result<_>>()?;
    if !findings.is_empty() {
        blocks.push(Block::Heading(2, "Findings".to_owned()));
        blocks.push(Block::Paragraph(format!(
            "A finding is supported when its whole {} interval lies on the stated side. Each is judged on its own, with no allowance for how many there are.",
            format::level(results.run.level())
        )));
        blocks.push(Block::Findings(findings));
    }
    if !results.run.warnings.is_empty() {
        blocks.extend([
            Block::Heading(2, "Before you quote it".to_owned()),
            Block::List(results.run.warnings.clone()),
        ]);
    }
    robustness(results, &mut blocks);
    Section::value_variants()
        .iter()
        .for_each(|&section| sections::add(results, section, &mut blocks));
    left_out(results, &mut blocks);
    methods::add(results, &mut blocks);
    Ok(Document {
        title: results
            .run
            .title
            .clone()
            .unwrap_or_else(|| "How the models see each other and themselves".to_owned()),
        blocks,
        results,
    })
}

fn overview(results: &Results) -> String {
    const NOUNS: [(&str, &str); 11] = [
        ("models", "model"),
        ("ratings", "rating"),
        ("self_ratings", "separate self-rating"),
        ("nominations", "vote"),
        ("lineups", "line-up"),
        ("quiz", "quiz answer"),
        ("texts", "text"),
        ("duels", "duel"),
        ("statements", "statement"),
        ("turns", "conversation turn"),
        ("responses", "raw reply"),
    ];
    let sizes: Vec<String> = NOUNS
        .iter()
        .filter_map(|(table, noun)| Some(counted(*results.run.rows.get(*table)?, noun)))
        .collect();
    match sizes.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("This study has {} and {last}.", others.join(", "))
        }
        _ => format!("This study has {}.", listed(sizes)),
    }
}

/// What the settings keep out of the analysis.
fn filters(results: &Results) -> Option<String> {
    let setting = |name: &str| results.run.setting(name);
    let names = |name: &str| {
        setting(name)
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|name| name.as_str())
    };
    let flags = [
        ("recognized_only", "the ratings of unrecognised models"),
        ("exclude_repaired", "the repaired replies"),
    ];
    let parts: Vec<String> = names("exclude")
        .map(str::to_owned)
        .chain(names("exclude_lab").map(|lab| format!("the models of {lab}")))
        .chain(
            flags
                .into_iter()
                .filter(|(name, _)| *setting(name) == true)
                .map(|(_, what)| what.to_owned()),
        )
        .collect();
    (!parts.is_empty()).then(|| format!("This analysis leaves out {}.", listed(parts)))
}

fn finding<'a>(
    Headline { claim, evidence }: Headline<'a>,
    results: &Results,
) -> Result<(Verdict, Vec<Span<'a>>)> {
    let (verdict, clause) = (
        judge(&claim, Some(results), results.run.level())?.verdict,
        claim.wording(),
    );
    let statement = match verdict {
        // A model's name keeps its own letter case.
        Verdict::Holds
            if evidence.iter().any(|estimate| {
                !estimate.subject.is_empty() && clause.starts_with(&estimate.subject)
            }) =>
        {
            format!("{clause}.")
        }
        Verdict::Holds => format!("{}.", capitalized(&clause)),
        _ => format!(
            "It is not clear that{}{clause}.",
            if clause.starts_with("in condition") || clause.starts_with("under ") {
                ", "
            } else {
                " "
            }
        ),
    };
    let mut spans = vec![Span::Strong(statement)];
    for estimate in evidence {
        let phrase = results
            .statistic(&estimate.statistic)
            .phrase(&estimate.subject, &estimate.detail);
        spans.extend([
            Span::Text(format!(" {} is ", capitalized(&phrase))),
            Span::Number(estimate),
            Span::Text(".".to_owned()),
        ]);
    }
    Ok((verdict, spans))
}

fn robustness<'a>(results: &'a Results, blocks: &mut Vec<Block<'a>>) {
    const MOST_CURVES: usize = 24;
    let Some(table) = results.table("robustness") else {
        return;
    };
    blocks.push(Block::Heading(2, "Robustness".to_owned()));
    blocks.push(Block::Paragraph("Each claim was judged again under every combination of the choices that can change it, and without each model and each lab in turn.".to_owned()));
    for claim in table.rows() {
        blocks.push(Block::Heading(3, claim.text("claim").to_owned()));
        blocks.push(Block::Paragraph(format!(
            "In the main analysis: {}. {}",
            claim.text("verdict"),
            claim.text("summary")
        )));
        blocks.extend(
            figures::of_claim(results, claim)
                .into_iter()
                .filter(|_| claim.index < MOST_CURVES)
                .map(Block::Figure),
        );
    }
}

fn left_out(results: &Results, blocks: &mut Vec<Block<'_>>) {
    const MOST_REASONS: usize = 20;
    blocks.push(Block::Heading(2, "What was left out".to_owned()));
    blocks.extend(filters(results).map(Block::Paragraph));
    match problems::summary(&results.problems.framed()).unwrap() {
        None => blocks.push(Block::Paragraph(
            "Every row could be read, and none was repaired.".to_owned(),
        )),
        Some(summary) => {
            blocks.push(Block::Paragraph(format!("Rows and replies with a problem: {summary}. The file problems.csv lists each one with its file and line.")));
            // Reasons are counted without the names in them.
            let mut reasons: BTreeMap<(&str, &str), usize> = BTreeMap::new();
            for row in results.problems.rows() {
                let general = row
                    .text("reason")
                    .split(['"', ';', '('])
                    .next()
                    .unwrap_or_default()
                    .trim_end();
                *reasons
                    .entry((
                        general.trim_end_matches(" for").trim_end_matches(','),
                        row.text("outcome"),
                    ))
                    .or_default() += 1;
            }
            let mut reasons: Vec<((&str, &str), usize)> = reasons.into_iter().collect();
            reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let row = |&((reason, outcome), count): &((&str, &str), usize)| {
                vec![
                    Cell::text(reason),
                    Cell::text(outcome.replace('_', " ")),
                    Cell {
                        order: Some(count as f64),
                        ..Cell::text(count.to_string())
                    },
                ]
            };
            let header = ["reason", "outcome", "count"].map(str::to_owned).to_vec();
            let view = View {
                caption: "The commonest reasons".to_owned(),
                header,
                rows: reasons.iter().take(MOST_REASONS).map(row).collect(),
            };
            blocks.push(Block::Table {
                view,
                is_folded: false,
            });
        }
    }
    if let Some(replies) = results.table("replies") {
        let is_folded = replies
            .rows()
            .all(|row| row.count("clean") == row.count("replies"));
        blocks.push(Block::Table {
            view: View::new(replies, Some(results), None),
            is_folded,
        });
    }
}
