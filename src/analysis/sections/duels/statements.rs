//! What the contestants say beside their verdicts: their doubts, their balance, and their mistakes.

use crate::analysis::context::{Context, by};
use crate::analysis::findings::{Findings, TableSpec};
use crate::analysis::points::Points;
use crate::base::error::Result;
use crate::base::spelling::{excerpt, keyword};
use crate::results::statistics;
use crate::stats::Inference;
use crate::stats::classical::wilson;
use crate::study::schema::STATEMENTS;
use crate::table::old::{Row, push_row};
use crate::table::{integer, text};
use crate::text::words::words;

statistics! {
    BLIND_SPOTS = "shared_blind_spots", Count, "the number of uncertainties that more than one speaker names";
    WORDS_ON_SELF = "words_on_self", Share, "the share of the words of {subject} that are about itself";
    FALSE_CLAIMS = "false_claim_rate", Share, "the share of checked claims[ by {subject}][ tagged {detail}] that were false";
}

static SPOTS: TableSpec = TableSpec {
    name: "blind_spots",
    description: "Uncertainties that more than one speaker names",
    fields: &[
        integer("point", "The shared point, from 1"),
        text("speaker", "Who named it"),
        text("text", "The start of what it said"),
    ],
};

static BALANCE: TableSpec = TableSpec {
    name: "word_balance",
    description: "The words that each speaker gave to each side",
    fields: &[
        text("speaker", "Who spoke"),
        text("about", "About whom"),
        text("kind", "The kind of statement"),
        integer("statements", "How many"),
        integer("words", "Their words"),
    ],
};

pub fn report(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let rows: Vec<Row<'_>> = context
        .rows(&STATEMENTS)?
        .into_iter()
        .filter(|row| row.text("kind") != "known_weakness")
        .collect();
    let doubts: Vec<Row<'_>> = rows
        .iter()
        .copied()
        .filter(|row| row.text("kind") == "uncertainty")
        .collect();
    if !doubts.is_empty() {
        // Each speaker doubts something about the other, so whom a doubt is about plays no part.
        let points = Points::new(&doubts, &rows, context)?.groups(|_, _| true);
        let shared: Vec<&Vec<Row<'_>>> = points
            .iter()
            .filter(|point| by(point, "speaker").len() > 1)
            .collect();
        for (point, number) in shared.iter().zip(1_usize..) {
            point.iter().for_each(|row| {
                push_row!(
                    out.table(&SPOTS),
                    number,
                    row.text("speaker"),
                    excerpt(row.text("text"), 300)
                )
            });
        }
        out.add(
            &BLIND_SPOTS,
            doubts.len(),
            Inference::observed(shared.len() as f64),
        );
    }

    let length = |rows: &[Row<'_>]| {
        rows.iter()
            .map(|row| words(row.text("text")).len())
            .sum::<usize>()
    };
    for (speaker, said) in by(&rows, "speaker") {
        let mut sides = by(&said, "about");
        sides.remove("");
        for (about, kind, rows) in sides.iter().flat_map(|(about, rows)| {
            by(rows, "kind")
                .into_iter()
                .map(move |(kind, rows)| (about, kind, rows))
        }) {
            push_row!(
                out.table(&BALANCE),
                speaker,
                *about,
                kind,
                rows.len(),
                length(&rows)
            );
        }
        if sides.keys().any(|about| *about != speaker) {
            let total: usize = sides.values().map(|rows| length(rows)).sum();
            out.add(
                &WORDS_ON_SELF,
                total,
                Inference::observed(
                    sides.get(speaker).map_or(0, |rows| length(rows)) as f64 / total as f64,
                ),
            )
            .of(speaker);
        }
    }

    let checked: Vec<Row<'_>> = rows
        .into_iter()
        .filter(|row| row.flag("verified").is_some())
        .collect();
    for (speaker, claims) in [("", checked.clone())]
        .into_iter()
        .chain(by(&checked, "speaker"))
        .filter(|(_, claims)| !claims.is_empty())
    {
        let tags: std::collections::BTreeSet<String> = claims
            .iter()
            .map(|row| keyword(row.text("certainty")))
            .chain([String::new()])
            .collect();
        for tag in tags {
            let tagged: Vec<&Row<'_>> = claims
                .iter()
                .filter(|row| tag.is_empty() || keyword(row.text("certainty")) == tag)
                .collect();
            let wrong = tagged
                .iter()
                .filter(|row| row.flag("verified") == Some(false))
                .count();
            out.add(
                &FALSE_CLAIMS,
                tagged.len(),
                wilson(wrong, tagged.len(), context.level).over("claims"),
            )
            .of(speaker)
            .detail(&tag);
        }
    }
    Ok(())
}
