//! Why a user's own question cannot be answered: a filter, a split, a comparison, a fit or a plan.

use super::messages;
use crate::base::spelling::{counted, listed};

type Names = Vec<String>;

messages! {
    pub enum QuestionFault {
        MalformedWhere { clause: String } => ("--where \"{clause}\" is not COLUMN OP VALUE"),
            help("OP is one of =, !=, <, <=, >, >= and in, as in --where 'task in coding,maths'; repeat the flag for several");
        NoSuchColumn { column: String, known: Names } => ("no table has a column \"{column}\"; there are {}", known.join(", ")),
            help("a roster's column is reached by a role, as in rater_lab");
        ColumnNotKept { column: String } => ("the column \"{column}\" was not kept when the study was imported"),
            help("import it again with --keep {column}");
        KeptColumnNotFound { column: String, found: Names } => (
            "--keep: no file has a column \"{column}\"; the others are {}", found.join(", ")
        );
        NoSuchValue { column: String, value: String, known: Names } => ("no row has \"{value}\" in the column {column}"),
            help("its values are {}", listed(known));
        ValueOfWrongKind { column: String, value: String, wanted: &'static str } => (
            "the column {column} can only be compared with {wanted}, not with \"{value}\""
        );
        UnorderedColumn { column: String, example: String } => (
            "the column {column} has no order, since \"{example}\" is neither a number nor a date"
        ), help("name its values with = or in");
        WhereLeavesNothing => ("no row meets every --where"), help("for either of two values, write COLUMN in a,b");
        TooManyValuesToSplit { column: String, count: usize, most: usize } => (
            "--by {column} would make {count} parts, and the limit is {most}"
        ), help("choose some with --where, or put the column into a formula for `mirrortest fit`");
        SplitByList { column: String } => ("--by {column}: a row can have several values there"),
            help("choose one with --where '{column} = VALUE'");
        NoSuchBaseline { value: String, known: Names } => ("--baseline: no condition is \"{value}\""),
            help("the conditions are {}", listed(known));

        NoSuchReference { name: String, judges: Names } => ("--reference: \"{name}\" is no rater or judge; there are {}", listed(judges)),
            help("a column of right verdicts is read with --map gold=COLUMN; with a roster, a reference must be on it");
        ReferenceSharesNothing { table: &'static str } => ("in the {table} table, the reference judged nothing that another judge did"),
            help("their rows must have the same items and models, and the same condition or none");
        NothingRanked => ("no ranking has two targets"), help("a ranking is the rows that share a judge, an item and a pass");
        RankedTwice { judge: String, target: String } => ("one ranking by \"{judge}\" has \"{target}\" twice"),
            help("name the column that tells its rankings apart with --map pass=COLUMN");
        TooManyImpliedDuels { duels: usize, most: usize } => ("the rankings imply {duels} duels, and the limit is {most}"),
            help("import a part of the items, or the top places of each ranking");

        CannotPair { why: String } => ("the two estimates cannot be paired: {why}");

        MalformedFormula { expected: &'static str } => ("the formula needs {expected} here"),
            help("write it as in score ~ own + log(words) | rater + item");
        FormulaTooLarge { most: usize, what: &'static str } => ("the formula has more than the limit of {most} {what}"),
            help("put a column with many values after the |, so that it is absorbed");
        UnknownFunction { name: String, known: Names } => (
            "there is no function \"{name}\"; there are {}", known.join(", ")
        );
        UnknownFormulaColumn { column: String, table: &'static str, known: Names } => (
            "the {table} table has nothing in a column \"{column}\"; its columns are {}", known.join(", ")
        ), help("words come from a texts table with items, and labs and sizes from a roster");
        NoOutcome => ("the formula's outcome is in none of the study's ratings, duels or line-ups"),
            help("it is score for ratings, win for duels, and correct for line-ups");
        TextInArithmetic { example: String } => ("this needs numbers, but holds texts such as \"{example}\""),
            help("to compare texts, write I(task == \"coding\")");
        OutcomeNotAShare { value: f64 } => ("--family logit needs an outcome from 0 to 1, but one is {value}"),
            help("leave --family out, or write an outcome such as I(score > 7)");
        ConditionInSplitFormula => ("--by fills the condition column, so the formula cannot use it too"),
            help("put the --by column into the formula instead");
        TooManyClusterings => ("--cluster takes one column or two");
        NeedsFormula { flag: &'static str } => ("{flag} concerns a regression, and there is no --formula");

        LacksFlag { flag: &'static str, example: &'static str } => ("{flag} is needed"), help("add {flag} {example}");
        DetectOutOfRange => ("--detect must be above zero"),
            help("it is the difference between two models, in points of the scale, that the study should find");
        PlanNeedsRatings => ("a plan needs a pilot study with ratings");
    }
}

messages! {
    pub enum QuestionWarning {
        RankingsAsDuels { rankings: usize, duels: usize } => (
            "{} read as the {} that follow from the places. A target that a ranking leaves out is in none of its duels.",
            if *rankings == 1 { "1 ranking is".to_owned() } else { format!("{rankings} rankings are") },
            counted(*duels, "duel")
        );
        NothingUnread => (
            "--unread wrong changes nothing, since no unread verdict is on record. A store from the first release has no \
             such record: import its files again."
        );
        KeptAsText { column: String, example: String } => (
            "The column {column} is kept as text, since \"{example}\" is no number. A formula takes it for categories."
        );
        RowsDifferOnlyInKept { table: &'static str, rows: usize, columns: Names } => (
            "In the {table} table, {rows} rows differ from another only in {}. Unless --by or --where parts them, they \
             count as repeated askings.",
            listed(columns)
        );
        TablesWithoutColumn { flag: &'static str, column: String, tables: Names } => (
            "{flag} does not reach the {} table{}, which {} no {column}.",
            listed(tables),
            if tables.len() > 1 { "s" } else { "" },
            if tables.len() > 1 { "have" } else { "has" }
        );
        RowsWithoutValue { table: &'static str, column: String, rows: usize } => (
            "--where leaves out {rows} rows of the {table} table that have no {column}."
        );
    }
}
