//! The pages that show what the models said: votes with their reasons, answers side by side, and transcripts.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Block, Page, Part};
use crate::analysis::evidence::{Evidence, Row};
use crate::analysis::sections::dialogues::tables::DialogueRow;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::spelling::counted;
use crate::results::Results;
use crate::study::schema::{NOMINATIONS, Schema, TEXTS, TURNS};

/// For one page, counting each passage's markup too.
const MOST_BYTES: usize = 1_000_000;
const BYTES_OF_MARKUP: usize = 150;

#[derive(Serialize)]
struct Passage {
    speaker: String,
    note: String,
    text: String,
    id: String,
    is_second: bool,
}

/// Passages that are folded under one title.
#[derive(Serialize)]
pub struct Passages {
    title: String,
    layout: &'static str,
    passages: Vec<Passage>,
}

fn passage(row: &Row<'_>, note: String, results: &Results) -> Passage {
    Passage {
        speaker: results.name(row.speaker()).to_owned(),
        note,
        text: row.own_words().to_owned(),
        id: row.id(),
        is_second: false,
    }
}

/// The values that a row has in these columns.
fn title(row: &Row<'_>, columns: &[&str]) -> String {
    let parts = columns
        .iter()
        .map(|column| row.get(column).to_string().replace('_', " "));
    parts
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(", ")
}

fn rows<'a>(evidence: &'a Evidence, schema: &Schema) -> impl Iterator<Item = Row<'a>> + use<'a> {
    evidence
        .sheet(schema)
        .into_iter()
        .flat_map(|sheet| evidence.rows(sheet, &[]))
}

fn votes(evidence: &Evidence, results: &Results) -> Vec<Passages> {
    let mut groups = Vec::new();
    for (question, votes) in by(rows(evidence, &NOMINATIONS), |row| {
        title(row, &["question", "condition"])
    }) {
        let mut nominees = Vec::from_iter(by(&votes, |row| row.about()));
        nominees.sort_by_key(|(_, votes)| std::cmp::Reverse(votes.len()));
        groups.extend(nominees.into_iter().map(|(nominee, votes)| {
            Passages {
                title: format!(
                    "{question}: {}, {}",
                    results.name(nominee),
                    counted(votes.len(), "vote")
                ),
                layout: "list",
                passages: votes
                    .iter()
                    .map(|row| passage(row, title(row, &["item"]), results))
                    .collect(),
            }
        }));
    }
    groups
}

fn answers(evidence: &Evidence, results: &Results) -> Vec<Passages> {
    let tasks = by(rows(evidence, &TEXTS), |row| {
        title(row, &["task", "item", "condition"])
    })
    .into_iter();
    let groups = tasks
        .filter(|(_, texts)| texts.len() > 1)
        .map(|(task, texts)| Passages {
            title: if task.is_empty() {
                "self description".to_owned()
            } else {
                task
            },
            layout: "columns",
            passages: texts
                .iter()
                .map(|row| passage(row, String::new(), results))
                .collect(),
        });
    groups.collect()
}

fn transcripts(evidence: &Evidence, results: &Results) -> Result<Vec<Passages>> {
    let measured: Vec<DialogueRow<'_>> = results.records()?;
    let signatures: BTreeMap<_, _> = measured
        .iter()
        .map(|one| ([one.dialogue, one.condition], one.signature))
        .collect();
    let mut groups = Vec::new();
    for (name, mut turns) in by(rows(evidence, &TURNS), |row| {
        title(row, &["dialogue", "condition"])
    }) {
        turns.sort_by_key(|row| row.get("turn").number().map(|turn| turn as i64));
        let signature =
            signatures.get(&["dialogue", "condition"].map(|column| turns[0].get(column).text()));
        let mut first_said: BTreeMap<&str, usize> = BTreeMap::new();
        let mut passages = Vec::new();
        for (row, turn) in turns.iter().zip(1..) {
            let first = *first_said.entry(row.own_words().trim()).or_insert(turn);
            let repeat = if first < turn {
                format!(", the same as turn {first}")
            } else {
                String::new()
            };
            let mut passage = passage(row, format!("turn {turn}{repeat}"), results);
            passage.speaker = format!("{} {}", passage.speaker, row.get("speaker"))
                .trim()
                .to_owned();
            passage.is_second = row.get("speaker") != turns[0].get("speaker");
            passages.push(passage);
        }
        let title = signature.map_or(name.clone(), |signature| {
            format!("{name}: {}", signature.replace('_', " "))
        });
        groups.push(Passages {
            title,
            layout: "turns",
            passages,
        });
    }
    Ok(groups)
}

fn page(id: &str, title: &str, introduction: &str, groups: Vec<Passages>) -> Option<Page> {
    let (count, mut bytes) = (groups.len(), 0);
    let mut blocks = vec![Block::Paragraph(introduction.to_owned())];
    for group in groups {
        bytes += group
            .passages
            .iter()
            .map(|passage| passage.text.len() + BYTES_OF_MARKUP)
            .sum::<usize>();
        if bytes > MOST_BYTES {
            let shown = blocks.len() - 1;
            blocks.push(Block::Notice(format!("To keep this file small, it shows the first {shown} of {count}. `mirrortest evidence` lists them all.")));
            break;
        }
        blocks.push(Block::Words(group));
    }
    Page::new(id, title, Part::Words, blocks).filter(|_| count > 0)
}

pub fn pages(evidence: &Evidence, results: &Results) -> Result<[Option<Page>; 3]> {
    let about_votes = if evidence.has_words {
        "Each nominee's voters, with any reasons that they gave."
    } else {
        "Each nominee's voters. With --with-replies, their reasons are here too."
    };
    Ok([
        page(
            "voters",
            "Who voted for whom",
            about_votes,
            votes(evidence, results),
        ),
        page(
            "answers",
            "Answers side by side",
            "What the models wrote for the same task.",
            answers(evidence, results),
        ),
        page(
            "transcripts",
            "Transcripts",
            "Each conversation, with its signature.",
            transcripts(evidence, results)?,
        ),
    ])
}
