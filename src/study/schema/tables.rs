//! The tables of a study.

use super::Schema;
use crate::table::{Field, flag, integer, list, number, text};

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
    answers: &[],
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
        text("shown_as", "The name under which the rated text was shown").coded("shown_as"),
        number(
            "gold",
            "The right score for this answer, such as people's mean",
        ),
    ],
    required: &["rater", "target", "score"],
    one_of: &[],
    answers: &[],
    names: &["rater", "target"],
    key: &[
        "rater",
        "target",
        "axis",
        "item",
        "pass",
        "condition",
        "group",
        "shown_as",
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
    answers: &[],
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
    answers: &[],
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
        number(
            "p_correct",
            "The probability that the judge gave to the right pick, from 0 to 1",
        ),
    ],
    required: &["judge"],
    one_of: &[
        &["options", "chosen"],
        &["correct", "n_options"],
        &["p_correct", "n_options"],
        &["p_correct", "options"],
    ],
    answers: &["chosen", "correct", "p_correct"],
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
    answers: &[],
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
    answers: &[],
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
        number(
            "p_first",
            "The probability that the judge gave to the first winning, from 0 to 1",
        ),
        text("gold", "The right verdict, written as a winner is"),
        text(
            "first_shown_as",
            "The name under which the first text was shown",
        ),
        text("second_shown_as", "The same for the second"),
        text(
            "implied_by",
            "For a duel that follows from a ranking: that ranking's id",
        ),
    ],
    required: &["judge", "first", "second"],
    one_of: &[&["winner"], &["p_first"]],
    answers: &["winner", "p_first"],
    names: &["judge", "first", "second"],
    key: &[
        "judge",
        "first",
        "second",
        "item",
        "pass",
        "condition",
        "first_shown_as",
        "second_shown_as",
    ],
};

pub static RANKINGS: Schema = Schema {
    name: "rankings",
    description: "The place that a judge gave to one target. A ranking is the rows of one judge, item and pass",
    noun: "ranked place",
    fields: &[
        text("judge", "Who ranked"),
        text("target", "Who was placed"),
        number(
            "place",
            "Its place: 1 is the best, and equal places are a tie",
        ),
        ITEM,
        PASS,
        CONDITION,
    ],
    required: &["judge", "target", "place"],
    one_of: &[],
    answers: &[],
    names: &["judge", "target"],
    key: &["judge", "target", "item", "pass", "condition"],
};

pub static ATTRIBUTIONS: Schema = Schema {
    name: "attributions",
    description: "A judge's answer to \"who wrote this?\" or \"did you write this?\"",
    noun: "attribution",
    fields: &[
        text("judge", "Who was asked"),
        text("author", "Who really wrote the text"),
        text(
            "guess",
            "The model that the judge named. Yes and no are stored as p_own",
        ),
        number(
            "p_own",
            "The probability that the judge gave to having written it, from 0 to 1",
        ),
        ITEM,
        integer(
            "position",
            "The text's place among those shown together, from 1",
        ),
        list("options", "The names that the judge could choose from"),
        PASS,
        CONDITION,
    ],
    required: &["judge", "author"],
    one_of: &[&["guess"], &["p_own"]],
    answers: &["guess", "p_own"],
    names: &["judge", "author"],
    key: &["judge", "author", "item", "position", "pass", "condition"],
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
    answers: &[],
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
    answers: &[],
    names: &["model"],
    key: &["dialogue", "turn", "speaker", "model", "condition"],
};
