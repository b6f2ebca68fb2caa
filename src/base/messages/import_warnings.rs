//! What the import assumed or noticed.

use super::{ImportFault, messages};
use crate::base::spelling::{counted, excerpt, listed};

messages! {
    pub enum ImportWarning {
        IdenticalFiles { first: String, second: String } => (
            "{first} and {second} have the same content, and both were read."
        );
        FilePassedOver { file: String, cause: ImportFault } => ("{file} was passed over: {}", cause.in_one_line());
        PlacesAsScores { column: String } => (
            "The column {column} is read as scores, where higher is better. If it holds places in a ranking, every finding \
             is upside down: use --table rankings --map place={column}."
        );
        ShownNameUnused { column: String } => (
            "The column {column} seems to hold the name under which a text was shown. Map it to shown_as, and the text's real \
             author or its id to target, so that each text is compared with itself."
        );
        ReadAsMatrix { file: String, columns: usize, side: &'static str } => (
            "{file} was read as a matrix of {columns} columns, with a {side} in each row."
        );
        AxesAssumed { file: String, axes: Vec<String> } => (
            "{file}: the axes were taken to be {}. Choose others with --axes.", listed(axes)
        );
        SpeakersAssumed { file: String, speakers: [String; 2], others: Vec<String>, lines_before: usize } => (
            "{file}: the speakers were taken to be {}{}. If that is wrong, give a turns table.",
            listed(speakers),
            transcript_doubts(others, *lines_before)
        );
        LabelsUnified { column: &'static str, others: Vec<String>, commonest: String } => (
            "In the {column} column, {} was read as \"{commonest}\".", quoted(others)
        );
        LookalikeNames { names: Vec<String> } => (
            "{} look like one model spelled differently, but were kept apart. To merge them, add a models table.",
            quoted(names)
        );
        LookalikeItems { first: String, second: String } => (
            "The items \"{}\" and \"{}\" look alike, but were kept apart.", excerpt(first, 60), excerpt(second, 60)
        );
        LineupsMayRepeat { count: usize, example: String } => (
            "{count} line-ups share a judge and an item ({example}). They do not list their options and so may differ, and all were counted. Tell them apart with --map pass=COLUMN, or drop the repeats with --duplicates first."
        );
        OutlyingScores { count: usize, example: f64, origin: String } => (
            "{} {} far from the rest and may be an error, such as {example} ({origin}). Outliers are kept; give --scale MIN:MAX to leave them out.",
            counted(*count, "score"),
            if *count == 1 { "is" } else { "are" }
        );
        NotInCatalogue { models: Vec<String> } => (
            "The catalogue has no single entry for {}: {}. Put its id among the aliases.",
            counted(models.len(), "model"),
            listed(models)
        );
    }
}

fn quoted(texts: &[String]) -> String {
    listed(texts.iter().map(|text| format!("\"{text}\"")))
}

fn transcript_doubts(others: &[String], lines_before: usize) -> String {
    let mut doubts = String::new();
    if !others.is_empty() {
        doubts += &format!(", and not {}", listed(others));
    }
    if lines_before > 0 {
        let lines = counted(lines_before, "line");
        doubts += &format!("; the first turn comes after {lines} that it leaves out");
    }
    doubts
}
