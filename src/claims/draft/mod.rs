//! Checks the figures and quotations of a draft.
//!
//! The words round a figure rank what it could be about. Only then is its value compared, and only with the best.

mod amounts;
mod checker;
mod copies;
mod fields;
mod figures;
mod names;
pub mod passages;
mod quotations;
mod readings;
mod scene;
mod sentences;
mod topics;
mod verdict;
pub mod word;
mod wording;

pub use checker::check;
pub use verdict::Verdict;

use crate::table::record;

pub const MOST_BYTES: usize = 2 << 20;

record! {
    /// The figures of the draft
    pub struct Checked in "numbers" {
        /// The line of the draft; in a Word file, the paragraph
        line: usize,
        /// The same as text
        number: String,
        /// Whether it is confirmed
        matched: bool,
        /// What it may be about, the likeliest first
        nearest: Vec<String>,
        /// The sentence
        context: String,
        /// The figure or quotation as it is written
        text: String,
        /// confirmed, wrong or unchecked
        verdict: String,
        /// The estimate that it is about, the table that it is a cell of, or a quotation's id
        key: Option<String>,
        /// For a wrong one, what the results say
        should_be: Option<String>,
        /// For a wrong one, a kindred estimate for which it would be right
        right_for: Option<String>,
    }
}
