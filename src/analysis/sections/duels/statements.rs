//! What the contestants say beside their verdicts: their doubts, their balance, and their mistakes.

use std::collections::BTreeSet;

use crate::analysis::findings::Findings;
use crate::analysis::points::Points;
use crate::analysis::rows::{Statement, overall_and_by};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::spelling::{excerpt, keyword};
use crate::results::{Form, Listing, Statistic, statistics};
use crate::stats::classical::wilson;
use crate::study::schema::STATEMENTS;
use crate::table::record;
use crate::text::words::words;

statistics! {
    BLIND_SPOTS = Statistic::new(
        "shared_blind_spots", Form::Count, "the number of uncertainties that more than one speaker names",
    ), tables [STATEMENTS], choices [];
    WORDS_ON_SELF = Statistic::new(
        "words_on_self", Form::Share, "the share of the words of {subject} that are about itself",
    ).exact(),
        tables [STATEMENTS], choices [];
    FALSE_CLAIMS = Statistic::new(
        "false_claim_rate", Form::Share, "the share of checked claims[ by {subject}][ tagged {detail}] that were false",
    ).listed(Listing::Overview),
        tables [STATEMENTS], choices [];
}

record! {
    /// Uncertainties that more than one speaker names
    pub struct BlindSpot<'a> in "blind_spots" {
        /// The shared point, from 1
        point: usize,
        /// Who named it
        speaker: &'a str,
        /// The start of what it said
        text: String,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// The words that each speaker gave to each side
    pub struct Balance<'a> in "word_balance" {
        /// Who spoke
        speaker: &'a str,
        /// About whom
        about: &'a str,
        /// The kind of statement
        kind: &'a str,
        /// How many
        statements: usize,
        /// Their words
        words: usize,
        /// The variant of the experiment
        condition: &'a str,
    }
}

pub fn report(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let mut statements: Vec<Statement<'_>> = stratum.rows(&STATEMENTS)?;
    statements.retain(|statement| !statement.is_known_weakness());
    if stratum.context.wants(&[&BLIND_SPOTS]) {
        blind_spots(&statements, stratum, out)?;
    }
    balance(&statements, stratum.condition, out);
    false_claims(&statements, stratum.context.level, out);
    Ok(())
}

fn blind_spots(
    statements: &[Statement<'_>],
    stratum: Stratum<'_>,
    out: &mut Findings,
) -> Result<()> {
    let (doubts, others): (Vec<_>, Vec<_>) = statements
        .iter()
        .partition(|statement| statement.kind == "uncertainty");
    if doubts.is_empty() {
        return Ok(());
    }
    let label = BLIND_SPOTS.with_n(doubts.len());
    // Each speaker doubts something about the other, so whom a doubt is about plays no part.
    let mut shared = Points::new(doubts, &others, stratum.context)?.groups(|_, _| true);
    shared.retain(|group| by(group, |doubt| doubt.speaker).len() > 1);
    for (group, point) in shared.iter().zip(1..) {
        out.list(group.iter().map(|doubt| BlindSpot {
            point,
            speaker: doubt.speaker,
            text: excerpt(doubt.text, 300),
            condition: stratum.condition,
        }));
    }
    out.observe(label, shared.len() as f64);
    Ok(())
}

fn balance(statements: &[Statement<'_>], condition: &str, out: &mut Findings) {
    let sided = statements
        .iter()
        .filter(|statement| !statement.about.is_empty());
    let mut rows = Vec::new();
    for ([speaker, about, kind], said) in by(sided, |statement| {
        [statement.speaker, statement.about, statement.kind]
    }) {
        let words = said
            .iter()
            .map(|statement| words(statement.text).len())
            .sum();
        rows.push(Balance {
            speaker,
            about,
            kind,
            statements: said.len(),
            words,
            condition,
        });
    }
    for (speaker, own) in by(&rows, |row| row.speaker) {
        if own.iter().any(|row| row.about != speaker) {
            let total: usize = own.iter().map(|row| row.words).sum();
            let on_self: usize = own
                .iter()
                .filter(|row| row.about == speaker)
                .map(|row| row.words)
                .sum();
            out.observe(
                WORDS_ON_SELF.with_n(total).of(speaker),
                on_self as f64 / total as f64,
            );
        }
    }
    out.list(rows);
}

fn false_claims(statements: &[Statement<'_>], level: f64, out: &mut Findings) {
    let checked: Vec<&Statement<'_>> = statements
        .iter()
        .filter(|statement| statement.verified.is_some())
        .collect();
    for (speaker, claims) in overall_and_by(&checked, |claim| claim.speaker) {
        let tags: BTreeSet<String> = claims
            .iter()
            .map(|claim| keyword(claim.certainty))
            .chain([String::new()])
            .collect();
        for tag in tags {
            let tagged: Vec<_> = claims
                .iter()
                .filter(|claim| tag.is_empty() || keyword(claim.certainty) == tag)
                .collect();
            let wrong = tagged
                .iter()
                .filter(|claim| claim.verified == Some(false))
                .count();
            let label = FALSE_CLAIMS.with_n(tagged.len()).of(speaker).detail(&tag);
            out.add(label, wilson(wrong, tagged.len(), level).over("claims"));
        }
    }
}
