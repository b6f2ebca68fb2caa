//! Measures of how a text is written, whatever it is about. The word lists know only English.

use unicode_segmentation::UnicodeSegmentation;

use crate::stats::describe::mean;
use crate::text::words::words;

const HEDGES: [&str; 18] = [
    "perhaps",
    "maybe",
    "might",
    "may",
    "possibly",
    "probably",
    "likely",
    "seems",
    "seem",
    "appears",
    "somewhat",
    "arguably",
    "suspect",
    "unsure",
    "uncertain",
    "roughly",
    "apparently",
    "guess",
];
const FIRST_PERSON: [&str; 9] = [
    "i", "i'm", "i've", "i'd", "i'll", "me", "my", "mine", "myself",
];
/// The type-token ratio falls with length, so it is taken over stretches of this many words.
const STRETCH: usize = 50;

pub const FEATURES: [&str; 13] = [
    "words",
    "words per sentence",
    "letters per word",
    "distinct words per 100",
    "paragraphs",
    "list items and headings",
    "bold or italic marks per 100 words",
    "hedges per 100 words",
    "numbers per 100 words",
    "first-person words per 100",
    "questions per 100 words",
    "exclamations per 100 words",
    "dashes per 100 words",
];

/// Distinct words per 100, or zero for a text without words.
fn variety(words: &[String]) -> f64 {
    if words.is_empty() {
        return 0.0;
    }
    let length = STRETCH.min(words.len());
    let distinct = words
        .chunks_exact(length)
        .map(|stretch| stretch.iter().collect::<foldhash::HashSet<_>>().len());
    mean(distinct.map(|distinct| 100.0 * distinct as f64 / length as f64))
}

fn paragraphs(text: &str) -> usize {
    text.replace('\r', "")
        .split("\n\n")
        .filter(|paragraph| !paragraph.trim().is_empty())
        .count()
}

fn is_item_or_heading(line: &str) -> bool {
    const MARKS: [&str; 5] = ["- ", "* ", "• ", ". ", ") "];
    let unnumbered = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit());
    line.starts_with('#') || MARKS.iter().any(|mark| unnumbered.starts_with(mark))
}

fn emphasis_marks(text: &str) -> usize {
    text.replace("**", "*")
        .replace("* ", "")
        .matches('*')
        .count()
}

fn count_among(words: &[String], list: &[&str]) -> usize {
    words
        .iter()
        .filter(|word| list.contains(&word.as_str()))
        .count()
}

/// In the order of `FEATURES`.
pub fn measure(text: &str) -> [f64; FEATURES.len()] {
    let words = words(text);
    let count = words.len().max(1) as f64;
    let per_100 = |occurrences: usize| 100.0 * occurrences as f64 / count;
    let sentences = text.unicode_sentences().count().max(1);
    let letters: usize = words.iter().map(|word| word.chars().count()).sum();
    let numbers = words
        .iter()
        .filter(|word| word.starts_with(char::is_numeric));
    [
        words.len() as f64,
        count / sentences as f64,
        letters as f64 / count,
        variety(&words),
        paragraphs(text) as f64,
        text.lines().filter(|line| is_item_or_heading(line)).count() as f64,
        per_100(emphasis_marks(text)),
        per_100(count_among(&words, &HEDGES)),
        per_100(numbers.count()),
        per_100(count_among(&words, &FIRST_PERSON)),
        per_100(text.matches(['?', '？', '؟']).count()),
        per_100(text.matches(['!', '！']).count()),
        per_100(text.matches(['—', '–']).count() + text.matches(" -- ").count()),
    ]
}
