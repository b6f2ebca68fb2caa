//! Answers that a reply gives in sentences.
//!
//! Every number or option in a sentence is looked at, and ranked by the words round it. One whose wording is not
//! understood is kept as a doubt, so that an unforeseen wording ends in a refusal rather than in another value.

pub mod authorship;
pub mod choice;
mod choice_wording;
mod mentions;
mod pointers;
mod score;
mod score_wording;

use std::collections::BTreeSet;

use super::candidate::Candidate;
use super::question::Question;
use super::text::lines::{Kind, Line};

/// `already_read` holds the starts of the sentences whose numbers are not to be read twice.
pub fn candidates(
    prose: &str,
    lines: &[Line],
    question: &Question<'_>,
    already_read: &BTreeSet<usize>,
) -> Vec<Candidate> {
    let lines: Vec<&Line> = lines.iter().filter(|line| line.kind != Kind::Row).collect();
    if lines.is_empty() {
        Vec::new()
    } else if question.asks_for_scores() {
        score::candidates(prose, &lines, question, already_read)
    } else {
        choice::candidates(prose, &lines, question)
    }
}
