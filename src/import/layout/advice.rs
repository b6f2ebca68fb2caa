//! What to tell the user about a sheet that fits no table.

use super::{Columns, Source};
use crate::base::messages::ImportFault;
use crate::base::spelling::{excerpt, keyword, nearest};
use crate::study::schema::{RATINGS, SCHEMAS, Schema};

/// Other people's names for our columns. They are only ever suggested, never applied.
const SYNONYMS: [(&str, &[&str]); 14] = [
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
        ],
    ),
    ("score", &["rating", "value", "grade", "points", "mark"]),
    ("item", &["prompt", "question", "task"]),
    ("axis", &["dimension", "criterion", "metric", "trait"]),
    ("group", &["team"]),
    ("model", &["name", "id"]),
    ("author", &["model", "generator", "writer"]),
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

pub fn unrecognised(columns: &Columns<'_>, expected: Option<&'static Schema>) -> ImportFault {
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
        Some(best) if expected.is_some() || best.unsolved() < best.missing.len() => {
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
    let helpful = ["score", "item", "axis", "group"]
        .into_iter()
        .filter(|name| layout.source(name) == Some(&Source::Absent) && !missing.contains(name));
    let mut guesses = Vec::new();
    for ours in missing.iter().copied().chain(helpful) {
        let mut guess = best_synonym(ours, &free);
        if guess.is_none() && missing.contains(&ours) {
            guess = nearest(ours, free.iter().copied());
        }
        if let Some(theirs) = guess {
            free.retain(|&column| column != theirs);
            guesses.push((ours, theirs));
        }
    }
    Some(NearMiss {
        schema,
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
