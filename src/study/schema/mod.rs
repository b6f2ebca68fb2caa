//! Each table's columns, declared once. Import, the store and docs/tables.md read this.

mod tables;

use polars::prelude::{Expr, col};
pub use tables::*;

use crate::base::spelling::keyword;
use crate::table::{Builder, Field, flag, integer, text};

#[derive(Debug, PartialEq)]
pub struct Schema {
    pub name: &'static str,
    pub description: &'static str,
    /// What one row is called.
    pub noun: &'static str,
    pub fields: &'static [Field],
    pub required: &'static [&'static str],
    /// Sets of columns of which one must be there as well.
    pub one_of: &'static [&'static [&'static str]],
    /// Columns that hold a judge's verdict. A trial with none of them is one whose verdict could not be read.
    pub answers: &'static [&'static str],
    /// Columns that hold a model's name.
    pub names: &'static [&'static str],
    /// No two rows may agree on all of these. Empty where rows may repeat, as trials without an item may too.
    pub key: &'static [&'static str],
}

/// Columns whose text is kept exactly as it came.
pub const PROSE: [&str; 3] = ["text", "verdict", "reason"];

/// The columns that name a model, through which a roster's columns are reached.
pub const ROLES: [&str; 13] = [
    "rater", "target", "judge", "first", "second", "voter", "nominee", "truth", "author",
    "speaker", "about", "model", "name",
];

pub const ORIGIN: [Field; 4] = [
    text("source_file", "The file that the row came from").coded("file"),
    integer(
        "source_line",
        "Its line, or its row in a file without lines",
    ),
    integer(
        "source_record",
        "Its place among the records of that line, where a line holds several",
    ),
    flag(
        "repaired",
        "True if it comes from a reply that had to be repaired",
    ),
];

/// Each axis and each condition is analysed by itself, so more would take hours.
pub const MOST_AXES: usize = 500;
pub const MOST_CONDITIONS: usize = 2000;

/// In the order in which a header is tried against them: the most specific first.
pub static SCHEMAS: [&Schema; 12] = [
    &DUELS,
    &RANKINGS,
    &ATTRIBUTIONS,
    &RATINGS,
    &NOMINATIONS,
    &LINEUPS,
    &QUIZ,
    &TURNS,
    &TEXTS,
    &STATEMENTS,
    &SELF_RATINGS,
    &MODELS,
];

/// In the order in which the report counts them.
pub static IN_READING_ORDER: [&Schema; 12] = [
    &MODELS,
    &RATINGS,
    &SELF_RATINGS,
    &NOMINATIONS,
    &LINEUPS,
    &ATTRIBUTIONS,
    &QUIZ,
    &TEXTS,
    &DUELS,
    &RANKINGS,
    &STATEMENTS,
    &TURNS,
];

const UNREAD: &str = "unread_";

/// The names of all the tables that a store can have, but for the responses.
pub fn stored_names() -> impl Iterator<Item = String> {
    let trials = SCHEMAS.into_iter().filter(|schema| schema.is_trials());
    let names = SCHEMAS.into_iter().map(|schema| schema.name.to_owned());
    names.chain(trials.map(Schema::unread_name))
}

impl Schema {
    pub fn named(name: &str) -> Option<&'static Schema> {
        SCHEMAS.into_iter().find(|schema| schema.name == name)
    }

    pub fn position(&self, column: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == column)
    }

    /// The fields that can mention a model, whether or not the roster has to know it.
    pub fn mentions(&self) -> impl Iterator<Item = &Field> {
        const UNCHECKED: [&str; 4] = ["model", "speaker", "about", "chosen"];
        self.fields
            .iter()
            .filter(|field| self.names.contains(&&*field.name) || UNCHECKED.contains(&&*field.name))
    }

    /// The column of the model that answers, and those of the models that the answer is about.
    pub fn roles(&self) -> (&'static str, &'static [&'static str]) {
        match self.name {
            "ratings" => ("rater", &["target"]),
            "self_ratings" => ("model", &["name"]),
            "nominations" => ("voter", &["nominee"]),
            "lineups" => ("judge", &["truth"]),
            "duels" => ("judge", &["first", "second"]),
            "rankings" => ("judge", &["target"]),
            "attributions" => ("judge", &["author"]),
            "statements" => ("speaker", &["about"]),
            "texts" => ("author", &[]),
            _ => ("model", &[]),
        }
    }

    pub fn is_scored(&self) -> bool {
        self.required.contains(&"score")
    }

    /// Whether a results folder keeps its rows unasked. The other tables are nothing without their words.
    pub fn is_kept_with_results(&self) -> bool {
        !self.required.contains(&"text")
    }

    /// Whether a row is a judge's choice among texts, which only an item identifies.
    pub fn is_trials(&self) -> bool {
        !self.answers.is_empty()
    }

    /// The name of the stored table that has its trials without a verdict. Programs that read a store expect every row
    /// of the table itself to have one.
    pub fn unread_name(&self) -> String {
        format!("{UNREAD}{}", self.name)
    }

    /// The schema whose columns a stored table has.
    pub fn of_stored(name: &str) -> Option<&'static Schema> {
        Self::named(name.strip_prefix(UNREAD).unwrap_or(name))
    }

    /// Whether a trial has a verdict. `None` for any other table.
    pub fn is_answered(&self) -> Option<Expr> {
        let answers = self.answers.iter();
        answers
            .map(|&name| col(name).is_not_null())
            .reduce(Expr::or)
    }

    /// Its own fields, then those that say where each row came from.
    pub fn stored_fields(&self) -> Vec<Field> {
        [self.fields, &ORIGIN].concat()
    }

    pub fn builder(&self) -> Builder {
        Builder::new(self.name, self.description, self.stored_fields())
    }
}

/// Whether a self-rating was made under the model's own name.
pub fn is_plain() -> Expr {
    col("name").eq_missing(col("model"))
}

/// Whether a text with this task is its author's description of itself.
pub fn is_self_description(task: &str) -> bool {
    matches!(keyword(task).as_str(), "" | "self_description")
}

pub fn is_column(name: &str) -> bool {
    SCHEMAS.iter().any(|schema| schema.position(name).is_some())
}

pub const RESPONSES: &str = "responses";
const ABOUT_RESPONSES: &str = "Every raw reply, and how it was read";

pub fn response_fields() -> Vec<Field> {
    let fields = [
        text("model", "Who replied"),
        text("probe", "What was asked"),
        text("id", "The call's id, where it has one"),
        text("text", "The reply, whole"),
        text("record", "The record that held it, whole, as JSON"),
        text(
            "ending",
            "complete, cut_off, refused or failed, as the provider reported",
        ),
        text("method", "How it was read: strict, extracted or repaired"),
        text(
            "evidence",
            "The passage of the reply that was read; several are on a line each",
        ),
        text("status", "clean, repaired, partial or unusable"),
    ];
    [&fields, &ORIGIN[..3]].concat()
}

pub fn responses_builder() -> Builder {
    Builder::new(RESPONSES, ABOUT_RESPONSES, response_fields())
}

/// Whether a speaker is the set-up of a conversation, and no party to it.
pub fn is_system(speaker: &str) -> bool {
    ["system", "developer", "tool"]
        .iter()
        .any(|role| speaker.eq_ignore_ascii_case(role))
}
