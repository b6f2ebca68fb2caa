//! Measures of how a text is written, whatever it is about. The word lists know only English.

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

/// In the order of `FEATURES`.
pub fn measure(text: &str) -> [f64; FEATURES.len()] {
    let words = words(text);
    let count = words.len().max(1) as f64;
    let per_100 = |occurrences: usize| 100.0 * occurrences as f64 / count;
    let among = |list: &[&str]| {
        per_100(
            words
                .iter()
                .filter(|word| list.contains(&word.as_str()))
                .count(),
        )
    };
    let sentences = unicode_segmentation::UnicodeSegmentation::unicode_sentences(text)
        .count()
        .max(1);
    let stretches = words.chunks_exact(STRETCH.min(words.len()).max(1));
    let variety = stretches.map(|stretch| {
        100.0 * stretch.iter().collect::<foldhash::HashSet<_>>().len() as f64 / stretch.len() as f64
    });
    let is_marked = |line: &&str| {
        let unnumbered = line
            .trim_start()
            .trim_start_matches(|c: char| c.is_ascii_digit());
        line.starts_with('#')
            || ["- ", "* ", "• ", ". ", ") "]
                .iter()
                .any(|mark| unnumbered.starts_with(mark))
    };
    [
        words.len() as f64,
        count / sentences as f64,
        words.iter().map(|word| word.chars().count()).sum::<usize>() as f64 / count,
        Some(crate::stats::describe::mean(variety))
            .filter(|variety| variety.is_finite())
            .unwrap_or(0.0),
        text.replace('\r', "")
            .split("\n\n")
            .filter(|paragraph| !paragraph.trim().is_empty())
            .count() as f64,
        text.lines().filter(is_marked).count() as f64,
        per_100(
            text.replace("**", "*")
                .replace("* ", "")
                .matches('*')
                .count(),
        ),
        among(&HEDGES),
        per_100(
            words
                .iter()
                .filter(|word| word.starts_with(char::is_numeric))
                .count(),
        ),
        among(&FIRST_PERSON),
        per_100(text.matches(['?', '？', '؟']).count()),
        per_100(text.matches(['!', '！']).count()),
        per_100(text.matches(['—', '–']).count() + text.matches(" -- ").count()),
    ]
}
