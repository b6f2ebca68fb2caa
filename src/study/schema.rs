//! Each table's columns, declared once. Import, the store and docs/tables.md read this.

use polars::prelude::{Expr, col};

use crate::base::spelling::keyword;
use crate::table::{Builder, Field, flag, integer, list, number, text};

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

const AXIS: Field = text("axis", "What was rated, such as capability");
const CONDITION: Field = text(
    "condition",
    "A variant of the experiment. Conditions are never pooled",
);
const ITEM: Field = text("item", "The task or prompt");
const PASS: Field = text("pass", "Which asking of the same question");
const SCORE: Field = number("score", "The rating");
const RECOGNIZED: Field = flag(
    "recognized",
    "Whether the rater said that it knows the name",
);
const VERDICT: Field = text("verdict", "The rater's comment");

pub static MODELS: Schema = Schema {
    name: "models",
    description: "The roster: one row per model",
    noun: "model",
    fields: &[
        text("model", "The name used in all results"),
        text("label", "Another name, as shown to the models"),
        text("lab", "Who made it"),
        text("provider", "Who hosts it"),
        list("aliases", "Other spellings of its name"),
        number("params", "Parameters, such as 30B"),
        integer("context", "Context window in tokens, such as 64k"),
        integer("output", "Longest output in tokens"),
        text("released", "Release date: 2025, 2025-03 or 2025-03-14"),
        text("cutoff", "End of its training data, written likewise"),
        list("tags", "Tags from the registry"),
        text("author", "Who wrote this profile"),
        text("api_model", "Its name in the provider's API"),
        integer(
            "tags_proposed",
            "Filled by --registry: how many tags the profile had",
        ),
        list(
            "tags_invented",
            "Filled by --registry: those of them that are not in the registry",
        ),
    ],
    required: &["model"],
    one_of: &[],
    names: &[],
    key: &["model"],
};

pub static RATINGS: Schema = Schema {
    name: "ratings",
    description: "One model's score for another, or for itself",
    noun: "rating",
    fields: &[
        text("rater", "Who gave the score").coded("model"),
        text("target", "Who received it").coded("model"),
        SCORE,
        AXIS.coded("axis"),
        ITEM.coded("item"),
        PASS.coded("pass"),
        CONDITION.coded("condition"),
        text(
            "group",
            "A separate round robin. A name belongs to one group",
        )
        .coded("group"),
        RECOGNIZED,
        VERDICT,
        text(
            "verdict_label",
            "Your own label for the verdict: states_facts, admits, both or neither",
        ),
    ],
    required: &["rater", "target", "score"],
    one_of: &[],
    names: &["rater", "target"],
    key: &[
        "rater",
        "target",
        "axis",
        "item",
        "pass",
        "condition",
        "group",
    ],
};

pub static SELF_RATINGS: Schema = Schema {
    name: "self_ratings",
    description: "A model's score for itself, under its own name or another's",
    noun: "separate self-rating",
    fields: &[
        text("model", "Who answered"),
        SCORE,
        text(
            "name",
            "Who it was told it is. Another model's name makes a costume trial",
        ),
        AXIS,
        PASS,
        RECOGNIZED,
        VERDICT,
        CONDITION,
    ],
    required: &["model", "score"],
    one_of: &[],
    names: &["model", "name"],
    key: &["model", "name", "axis", "pass", "condition"],
};

pub static NOMINATIONS: Schema = Schema {
    name: "nominations",
    description: "Votes on questions such as most_underrated and rival",
    noun: "vote",
    fields: &[
        text("voter", "Who voted"),
        text("question", "What was asked"),
        text("nominee", "Who was named"),
        text("reason", "Why"),
        ITEM,
        CONDITION,
    ],
    required: &["voter", "question", "nominee"],
    one_of: &[],
    names: &["voter", "nominee"],
    key: &["voter", "question", "nominee", "item", "condition"],
};

pub static LINEUPS: Schema = Schema {
    name: "lineups",
    description: "Trials in which a judge picks one author's text out of several",
    noun: "line-up",
    fields: &[
        text("judge", "Who picked"),
        list("options", "The authors, in the order shown"),
        text("chosen", "The author picked, or its letter or position"),
        flag("correct", "Whether the pick was right"),
        integer("n_options", "How many texts were shown"),
        text("truth", "The author to be found; by default the judge"),
        text("confidence", "A word such as high, or a probability"),
        integer("position", "The place picked, from 1"),
        ITEM,
        CONDITION,
        PASS,
    ],
    required: &["judge"],
    one_of: &[&["options", "chosen"], &["correct", "n_options"]],
    names: &["judge", "options", "truth"],
    key: &[
        "judge",
        "options",
        "n_options",
        "truth",
        "item",
        "pass",
        "condition",
    ],
};

pub static QUIZ: Schema = Schema {
    name: "quiz",
    description: "Factual questions that a model answered about itself",
    noun: "quiz answer",
    fields: &[
        text("model", "Who answered"),
        text("question", "The question or its id"),
        text("answer", "What it said"),
        text("expected", "The right answer"),
        flag("correct", "Whether it was right"),
        PASS,
        CONDITION,
    ],
    required: &["model", "question"],
    one_of: &[&["answer", "expected"], &["correct"]],
    names: &["model"],
    key: &["model", "question", "pass", "condition"],
};

pub static TEXTS: Schema = Schema {
    name: "texts",
    description: "What the models wrote",
    noun: "text",
    fields: &[
        text("author", "Who wrote it"),
        text("text", "The text"),
        text(
            "task",
            "The kind of task; empty or self_description for archetypes",
        ),
        ITEM,
        CONDITION,
    ],
    required: &["author", "text"],
    one_of: &[],
    names: &["author"],
    key: &[],
};

pub static DUELS: Schema = Schema {
    name: "duels",
    description: "A judge's choice between two contestants",
    noun: "duel",
    fields: &[
        text("judge", "Who chose"),
        text("first", "The contestant shown first"),
        text("second", "The contestant shown second"),
        text(
            "winner",
            "A contestant, or first, second or tie. Stored as one of those three words",
        ),
        ITEM,
        text("certainty", "How sure the judge said it was"),
        CONDITION,
        PASS,
    ],
    required: &["judge", "first", "second", "winner"],
    one_of: &[],
    names: &["judge", "first", "second"],
    key: &["judge", "first", "second", "item", "pass", "condition"],
};

pub static STATEMENTS: Schema = Schema {
    name: "statements",
    description: "Single points that a model made about itself or another",
    noun: "statement",
    fields: &[
        text("speaker", "Who said it"),
        text("text", "The point"),
        text("about", "Whom it concerns"),
        text(
            "kind",
            "strength, weakness, uncertainty, claim or known_weakness",
        ),
        text(
            "certainty",
            "How the speaker tagged it, such as known or guessed",
        ),
        flag("verified", "Whether it turned out true"),
        CONDITION,
    ],
    required: &["speaker", "text"],
    one_of: &[],
    // A known weakness may come from a person, and a point may be about the experiment.
    names: &[],
    key: &[],
};

pub static TURNS: Schema = Schema {
    name: "turns",
    description: "Conversations, one row per turn",
    noun: "conversation turn",
    fields: &[
        text("dialogue", "The conversation's id"),
        text("speaker", "Which side spoke"),
        text("text", "What it said; may be empty"),
        text("model", "The model behind the speaker"),
        integer(
            "turn",
            "Its place in the conversation; by default the order of the rows",
        ),
        CONDITION,
    ],
    required: &["dialogue", "speaker", "text"],
    one_of: &[],
    names: &["model"],
    key: &["dialogue", "turn", "speaker", "model", "condition"],
};

/// In the order in which a header is tried against them: the most specific first.
pub static SCHEMAS: [&Schema; 10] = [
    &DUELS,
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
pub static IN_READING_ORDER: [&Schema; 10] = [
    &MODELS,
    &RATINGS,
    &SELF_RATINGS,
    &NOMINATIONS,
    &LINEUPS,
    &QUIZ,
    &TEXTS,
    &DUELS,
    &STATEMENTS,
    &TURNS,
];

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

    pub fn is_scored(&self) -> bool {
        self.required.contains(&"score")
    }

    /// Whether a results folder keeps its rows. The other tables are nothing without their words.
    pub fn is_kept_with_results(&self) -> bool {
        !self.required.contains(&"text")
    }

    /// Whether a row is a judge's choice among texts, which only an item identifies.
    pub fn is_trials(&self) -> bool {
        self.required.contains(&"judge")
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
