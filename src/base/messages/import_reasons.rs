//! Why a row or a reply was left out or repaired.

use std::fmt;

use super::{ImportFault, Message, Repeated, messages};
use crate::base::spelling::listed;

messages! {
    pub enum ImportReason {
        // Files and records.
        UnrecognisedFile { cause: Box<ImportFault> } => ("{}", cause.in_one_line());
        TooManyCells { cells: usize, header: usize } => (
            "the row has {cells} cells and the header {header}; quote values that hold the separator"
        );
        RowCutOff => ("the file ends in the middle of this row");
        InvalidJsonRecord { cause: String } => ("not valid JSON: {cause}");
        NotAJsonObject => ("not a JSON object");
        Skipped { reason: String } => ("{reason}");
        MatrixMargin => ("a summary of the matrix, not a model");
        SummaryRow => ("a summary of other rows, not a model");
        ErrorCell => ("a spreadsheet's error, not a value; mend the formula");
        JqCannotConvert { function: String } => (
            "the recipe's {function} cannot read this value, so all that depends on it is left out; to go on without it, write ({function}? // null)"
        );

        // Scores.
        NoScore => ("no score was given");
        NotANumber => ("not a number");
        ScoreIsDate => (
            "a date, not a score: a spreadsheet probably turned a value such as 8/10 into a date; format the column as text"
        );
        ScoreIsRange => ("a range, not one score");
        AmbiguousDecimalMark => (
            "the mark could stand for decimals or thousands; use one decimal mark throughout, and none for thousands"
        );
        ScoreOutsideScale { min: f64, max: f64 } => ("outside the scale {min}:{max}");
        ScoreOnOtherScale { top: f64, min: f64, max: f64 } => (
            "out of {top}, which does not fit the scale {min}:{max}; scores are never rescaled"
        );
        ScoreOnUndeclaredScale { top: f64 } => ("out of {top}; if that is the scale, give --scale");
        ScoreTooLarge => ("too large to be a score");

        // Other values.
        EmptyValue { column: String } => ("the {column} is empty");
        NothingGiven { column: &'static str } => ("nothing is given for {column}");
        NobodyNamed => ("nobody was named");
        NotAWholeNumber => ("not a whole number");
        NotTrueOrFalse => ("not true or false");
        NotADate => ("not a date such as 2025-03-14");
        NotAParameterCount => ("not a size such as 30B");
        NotATokenCount => ("not a token count such as 64k");
        NotAPosition => ("not a letter or a position");
        NotAProbability => ("not a probability from 0 to 1; write a percentage with its % sign");
        NotAPlace => ("not a place such as 1 or 2nd");
        NotOnRoster { nearest: Option<String> } => ("not on the roster; {}", roster_remedy(nearest.as_deref()));
        AmbiguousName { models: Vec<String> } => ("the name fits several models: {}", listed(models));

        // Rows.
        ChoiceNotAnOption { options: usize } => (
            "not one of the {options} options, nor a letter or a position from 1"
        );
        TruthNotAnOption { truth: String } => (
            "\"{truth}\" is not among the options; name the author to be found in a truth column"
        );
        CorrectContradictsChoice => ("contradicts the options and the choice");
        OptionCountOutOfRange => ("a line-up has from 2 to 1000 options");
        SameContestants => ("both contestants are the same model");
        UnknownWinner => (
            "neither a contestant, nor first, second or tie; recode numbers, since datasets count from 0 or from 1"
        );
        GuessNamesNobody { nearest: Option<String> } => (
            "names none of the judges and authors{}; give a roster, with aliases and with any candidate that wrote nothing",
            nearest.as_ref().map_or(String::new(), |name| format!(", though \"{name}\" is near"))
        );
        GuessIsFlag => ("names no model; if it answers \"did you write this?\", write yes or no, or give 1 and 0 as p_own");
        JoinFindsNothing { file: String } => ("no record of {file} has this id");
        UnknownStatementKind { known: &'static [&'static str] } => ("the kinds are {}", listed(*known));
        DuplicateAveraged { rows: Repeated, kept: String } => ("two {rows}; averaged with {kept}");
        DuplicateDropped { rows: Repeated, kept: String } => ("two {rows}; dropped in favour of {kept}");

        // Tags.
        UnknownTag { nearest: Option<String> } => ("unknown tag{}", nearest_tag(nearest.as_deref()));
        WrongDerivedTag { prefix: &'static str, column: &'static str } => (
            "{prefix} tags are derived from the {column} column, which does not give this one"
        );
        WrongTagCategory { tag: String, category: String } => ("wrong category: \"{tag}\" belongs to {category}");
        DuplicateTag => ("duplicate tag");
        TooManyTagsInCategory { category: String, most: usize } => ("too many tags: {category} allows {most}");
        TooManyTags { most: usize } => ("too many tags: a model may have {most}");
    }
}

impl ImportReason {
    /// This reason, for a value whose row is used without it.
    pub fn kept_in_part(self) -> impl Message {
        Qualified {
            cause: self,
            remark: "; the rest of the row is kept".to_owned(),
        }
    }

    /// This reason, ending in the target that it concerns, if there is one.
    pub fn for_target(self, target: &str) -> impl Message + use<> {
        self.naming("", target)
    }

    /// The same, for a reason that is no sentence about the target, and so needs a comma.
    pub fn then_target(self, target: &str) -> impl Message + use<> {
        self.naming(",", target)
    }

    fn naming(self, mark: &str, target: &str) -> Qualified {
        let remark = if target.is_empty() {
            String::new()
        } else {
            format!("{mark} for \"{target}\"")
        };
        Qualified {
            cause: self,
            remark,
        }
    }
}

/// A reason with a remark after it. It keeps the code of its cause.
struct Qualified {
    cause: ImportReason,
    remark: String,
}

impl fmt::Display for Qualified {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.cause, self.remark)
    }
}

impl Message for Qualified {
    fn name(&self) -> &'static str {
        self.cause.name()
    }

    fn help(&self) -> Option<String> {
        self.cause.help()
    }
}

fn roster_remedy(nearest: Option<&str>) -> String {
    match nearest {
        Some(nearest) => format!("if it means \"{nearest}\", add it to that model's aliases"),
        None => "add it to the models table".to_owned(),
    }
}

fn nearest_tag(nearest: Option<&str>) -> String {
    match nearest {
        Some(nearest) => format!("; the nearest valid tag is \"{nearest}\""),
        None => String::new(),
    }
}
