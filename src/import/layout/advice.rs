//! What to tell the user about a sheet that fits no table.

use super::{Columns, Source};
use crate::base::messages::ImportFault;
use crate::base::spelling::{excerpt, keyword, nearest};
use crate::study::schema::{RATINGS, SCHEMAS, Schema};

const SHOWN: [&str; 5] = ["shown", "displayed", "presented", "labeled", "labelled"];
const PLACES: [&str; 4] = ["rank", "ranking", "ranked", "placement"];

/// Columns whose presence tells the design: a file with guesses holds attributions, whatever else it fits.
const TELLING: [&str; 2] = ["guess", "place"];

fn has_word(heading: &str, words: &[&str]) -> bool {
    keyword(heading)
        .split('_')
        .any(|word| words.contains(&word))
}

/// Whether a heading names a place in a ranking. The best has the lowest, so as a score it would reverse the order.
pub fn is_place(heading: &str) -> bool {
    (has_word(heading, &PLACES) || keyword(heading) == "place") && !has_word(heading, &["score"])
}

/// Whether a heading names what a judge was told, which need not be who wrote the text.
pub fn is_shown_name(heading: &str) -> bool {
    has_word(heading, &SHOWN)
        && has_word(
            heading,
            &[
                "as", "name", "label", "author", "model", "source", "identity",
            ],
        )
}

/// Other people's names for our columns. They are only ever suggested, never applied.
const SYNONYMS: [(&str, &[&str]); 21] = [
    (
        "rater",
        &[
            "judge",
            "perceiver",
            "evaluator",
            "reviewer",
            "grader",
            "annotator",
            "actor",
            "critic",
            "from",
        ],
    ),
    (
        "target",
        &[
            "rated",
            "ratee",
            "respondent",
            "evaluated",
            "candidate",
            "partner",
            "contestant",
            "subject",
            "to",
            "model",
            "author",
            "response",
            "answer",
            "text",
        ],
    ),
    (
        "score",
        &[
            "rating",
            "value",
            "grade",
            "points",
            "mark",
            "composite",
            "overall",
        ],
    ),
    ("shown_as", &SHOWN),
    ("place", &PLACES),
    (
        "guess",
        &["guessed", "attributed", "predicted", "prediction"],
    ),
    ("position", &["slot"]),
    ("first", &["a", "1", "left"]),
    ("second", &["b", "2", "right"]),
    ("winner", &["verdict", "preferred", "choice"]),
    ("item", &["prompt", "question", "task"]),
    ("axis", &["dimension", "criterion", "metric", "trait"]),
    ("group", &["team"]),
    ("model", &["name", "id"]),
    (
        "author",
        &["true", "actual", "model", "generator", "writer"],
    ),
    (
        "text",
        &["response", "content", "answer", "description", "message"],
    ),
    ("judge", &["rater", "evaluator", "reviewer", "model"]),
    ("voter", &["rater", "model"]),
    ("chosen", &["choice", "pick", "verdict"]),
    ("options", &["contestants", "candidates"]),
    ("speaker", &["role", "author"]),
];

/// How well a column's name fits ours, from 0 for our own word. `None` if it does not.
pub fn synonym_rank(ours: &str, column: &str) -> Option<usize> {
    if is_shown_name(column) != (ours == "shown_as") || (ours == "score" && is_place(column)) {
        return None;
    }
    let column = keyword(column);
    let synonyms = SYNONYMS
        .iter()
        .find(|(name, _)| *name == ours)
        .map_or(&[][..], |(_, synonyms)| synonyms);
    std::iter::once(&ours)
        .chain(synonyms)
        .position(|synonym| column.split('_').any(|word| word == *synonym))
}

/// How near a sheet comes to one table.
struct NearMiss<'a> {
    schema: &'static Schema,
    missing: Vec<&'static str>,
    /// The sheet has a column that only this design has.
    is_told: bool,
    /// Our columns, each with the sheet's column that probably holds it.
    guesses: Vec<(&'static str, &'a str)>,
}

impl NearMiss<'_> {
    fn guess(&self, ours: &str) -> Option<&str> {
        let guess = self.guesses.iter().find(|(guessed, _)| *guessed == ours);
        guess.map(|(_, theirs)| *theirs)
    }

    fn unsolved(&self) -> usize {
        self.missing
            .iter()
            .filter(|ours| self.guess(ours).is_none())
            .count()
    }

    /// Lower for a likelier table. Ratings win a tie.
    fn distance(&self) -> impl Ord + use<> {
        (
            self.unsolved(),
            !self.is_told,
            self.schema.name != RATINGS.name,
            self.missing.len(),
        )
    }

    /// The values for `--map`: those that are needed, then those that would help.
    fn maps(&self) -> Vec<String> {
        let guessed = self.guesses.iter().map(|(ours, _)| ours);
        let helpful = guessed.filter(|ours| !self.missing.contains(ours));
        self.missing
            .iter()
            .chain(helpful)
            .map(|ours| format!("{ours}={}", self.guess(ours).unwrap_or("COLUMN")))
            .collect()
    }
}

pub(super) fn unrecognised(
    columns: &Columns<'_>,
    expected: Option<&'static Schema>,
) -> ImportFault {
    let found = columns
        .sheet
        .header
        .iter()
        .take(40)
        .filter(|name| !name.is_empty())
        .map(|name| excerpt(name, 40))
        .collect();
    let best = expected
        .map_or(SCHEMAS.to_vec(), |schema| vec![schema])
        .into_iter()
        .filter_map(|schema| near_miss(columns, schema))
        .min_by_key(NearMiss::distance);
    match best {
        Some(best)
            if expected.is_some() || best.is_told || best.unsolved() < best.missing.len() =>
        {
            ImportFault::MissingColumns {
                table: best.schema.name,
                needs_table_flag: expected.is_none() && best.schema.name != RATINGS.name,
                maps: best.maps(),
                missing: best.missing,
                found,
            }
        }
        _ => ImportFault::UnrecognisedColumns { found },
    }
}

/// `None` if the sheet lacks nothing that `schema` requires.
fn near_miss<'a>(columns: &Columns<'a>, schema: &'static Schema) -> Option<NearMiss<'a>> {
    let missing = columns.attempt(schema).missing();
    if missing.is_empty() {
        return None;
    }
    let (header, layout) = (&columns.sheet.header, columns.by_name(schema));
    let mut free: Vec<&str> = (0..header.len())
        .filter(|&column| !layout.uses(column))
        .map(|column| header[column].as_str())
        .collect();
    let helpful = ["score", "item", "axis", "group", "shown_as", "position"]
        .into_iter()
        .filter(|name| layout.source(name) == Some(&Source::Absent) && !missing.contains(name));
    let mut guesses = Vec::new();
    let mut wanted: Vec<&str> = missing.iter().copied().chain(helpful).collect();
    // The telling column goes first, or "guessed_model" would be taken for the author.
    wanted.sort_by_key(|ours| !TELLING.contains(ours));
    for ours in wanted {
        let mut guess = best_synonym(ours, &free);
        if guess.is_none() && missing.contains(&ours) {
            guess = nearest(
                ours,
                free.iter().copied().filter(|column| !is_shown_name(column)),
            );
        }
        if let Some(theirs) = guess {
            free.retain(|&column| column != theirs);
            guesses.push((ours, theirs));
        }
    }
    let is_told = TELLING
        .iter()
        .any(|&ours| layout.column(ours).is_some() || guesses.iter().any(|guess| guess.0 == ours));
    Some(NearMiss {
        schema,
        is_told: is_told && header.iter().all(|heading| keyword(heading) != "score"),
        missing,
        guesses,
    })
}

/// Of equally good synonyms, the shortest.
fn best_synonym<'a>(ours: &str, columns: &[&'a str]) -> Option<&'a str> {
    columns
        .iter()
        .copied()
        .filter(|column| synonym_rank(ours, column).is_some())
        .min_by_key(|&column| (synonym_rank(ours, column), column.len(), column))
}
