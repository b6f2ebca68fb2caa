//! Why the inputs cannot be made into a study.

use std::fmt;

use super::{Message, messages};
use crate::base::escape::shell;
use crate::base::spelling::{excerpt, listed};

const FETCH_AGAIN: &str = "download or export it again";
const REGISTRY_FORM: &str =
    "write each category as name = [\"tag\", ...], or as a [name] table with tags and max";

messages! {
    pub enum ImportFault {
        // The inputs and their flags.
        InputNotFound => ("there is no such file or folder");
        NoDataFiles => ("the folder holds no data files"),
            help("it may hold CSV, TSV, xlsx, JSON, JSON Lines, Parquet or Arrow");
        ResultsGivenAsInput => ("this is a results folder, not a study"), help("read it with show, get or check");
        DataWithoutRecipe => ("--data points a recipe at its data, but no recipe was given"),
            help("name the folder as an input instead");
        MalformedScale => ("write the scale as MIN:MAX, such as 1:10");
        MalformedAssignment => ("write two names with = between them, such as rater=judge_model");
        UnknownInputTable { table: String, known: Vec<&'static str> } => ("there is no table \"{table}\""),
            help("the tables are {}", known.join(", "));
        UnknownAssignedColumn { column: String, common: &'static [&'static str] } => (
            "no table has a column \"{column}\""
        ), help("common ones are {}", listed(*common));
        ReversedAssignment { left: String, right: String } => ("no table has a column \"{left}\""),
            help("our name comes first: {right}={left}");
        MappedColumnNotFound { ours: String, theirs: String, found: Vec<String> } => (
            "--map {ours}={theirs}: no input has a column \"{theirs}\""
        ), help("the columns are {}", listed(found));
        AxisColumnNotFound { axis: String, found: Vec<String> } => ("--axes names \"{axis}\", which is not a column"),
            help("the columns are {}", listed(found));

        // Recipes.
        TwoRecipes => ("two recipes were given"), help("list all sources in one");
        RecipeDataNotFound { download: Option<String> } => ("there is no such file or folder"),
            help("say where the data is with --data DIR.{}", how_to_get(download.as_deref()));
        UnknownRecipeKey { key: String, known: Vec<String> } => ("unknown key \"{key}\""), help(
            "the keys allowed here are {}; keys for the whole study go above the first [[source]]",
            known.join(", ")
        );
        InvalidRecipeValue { cause: String } => ("{cause}");
        InvalidSourceList => ("write each source under [[source]], with double brackets");
        InvalidSourcePath => ("path must be a text or a list of texts");
        InvalidPathPattern { cause: String } => ("from_path is not a valid regular expression: {cause}");
        PathPatternUnmatched { pattern: String } => ("the path does not match the recipe's from_path, {pattern}");
        JqSyntax { expected: String, found: String } => (
            "the recipe's jq filter is not valid: expected {expected} at \"{}\"", excerpt(found, 30)
        ), help("try it with jq or jaq on one of the files");
        JqModules => ("the recipe's jq filter is not valid: it cannot load modules"),
            help("try it with jq or jaq on one of the files");
        JqUndefined { names: Vec<String> } => (
            "the recipe's jq filter is not valid: {} is not defined", names.join(", ")
        ), help("try it with jq or jaq on one of the files");
        JqFailed { cause: String } => ("the recipe's jq filter failed: {}", excerpt(cause, 200));
        JqHalted => ("the recipe's jq filter failed: it halted");
        JqEndless => ("the recipe's jq filter failed: it takes over a million steps on one record, or recurses too deeply"),
            help("look for a loop or a function that never ends");
        JqTooManyRecords { limit: usize } => (
            "the recipe's jq filter failed: it gives more than the limit of {limit} records"
        );

        // Files.
        EmptyFile => ("the file is empty"), help("export it again, or leave it out");
        HeaderOnly => ("the file has a header but no rows"), help("export it again, or leave it out");
        NotText => ("the file holds no text, so it is damaged or of another format"), help("{FETCH_AGAIN}");
        UnclosedQuote => ("a quote opens in this row and never closes"),
            help("close it, or write a quote inside a value as \"\"");
        InvalidCsv { cause: String } => ("{cause}");
        InvalidJsonFile { cause: String } => ("not valid JSON: {cause}"),
            help("JSON allows no comments and no trailing commas");
        JsonFileCutOff => ("the JSON is cut off"), help("{FETCH_AGAIN}");
        DamagedPacking { cause: String } => ("the packed file is damaged or cut off: {cause}"), help("{FETCH_AGAIN}");
        DamagedArchive { cause: String } => ("the file is cut off or damaged: {cause}"), help("{FETCH_AGAIN}");
        DamagedColumnarFile { format: &'static str, cause: String } => (
            "this {format} file is cut off or damaged: {cause}"
        ), help("{FETCH_AGAIN}");
        UnsupportedCompression => ("this Parquet file is packed with Brotli or LZO"),
            help("write it with snappy, zstd, gzip or lz4");
        OldOrEncryptedWorkbook => ("this is an old or encrypted Excel file"),
            help("save it as .xlsx or CSV, without a password");
        DamagedWorkbook { cause: String } => ("this is not a readable .xlsx workbook: {cause}"),
            help("save it again as .xlsx or CSV; unpack a zip file first");
        HiddenSheet => ("the sheet is hidden"), help("unhide it to have it read");
        NotReadableAsTable { cause: String } => ("it cannot be read as a table: {cause}");
        NotAnInspectLog => ("the archive is not an Inspect AI log: it has no header.json");
        DamagedInspectLog { entry: String, cause: String } => ("{entry} in the log is not valid JSON: {cause}");

        // Limits.
        LineTooLong { mebibytes: u64 } => ("a line is larger than the limit of {mebibytes} MiB"),
            help("put one record on each line");
        UnpackedTooLarge { mebibytes: u64 } => ("the unpacked content is larger than the limit of {mebibytes} MiB"),
            help("if it really is that large, unpack it first");
        RowGroupTooLarge { mebibytes: u64 } => ("an unpacked row group is larger than the limit of {mebibytes} MiB"),
            help("write the file with smaller row groups");
        TooManyAxisColumns { limit: usize } => ("the table has more than the limit of {limit} columns of scores"),
            help("name the axes with --axes; if each column is a task, write one row per score, with an item column");
        TooManyColumns { limit: usize } => ("the table has more than the limit of {limit} columns");
        JsonTooDeep { limit: usize } => ("the JSON is nested deeper than the limit of {limit} levels");

        // Columns.
        UnrecognisedColumns { found: Vec<String> } => (
            "the columns fit none of the tables; found: {}", found.join(", ")
        ), help("name the table with --table and its columns with --map OURS=THEIRS, such as --map rater=judge");
        MissingColumns {
            table: &'static str,
            missing: Vec<&'static str>,
            found: Vec<String>,
            needs_table_flag: bool,
            maps: Vec<String>,
        } => ("{} {table} table needs {}; found: {}", if table.starts_with('a') { "an" } else { "a" }, listed(missing), found.join(", ")),
            help("try {}", flags_to_try(table, *needs_table_flag, maps));
        JoinMatchesTwice { on: String, id: String } => ("two records of the joined file have the {on} \"{id}\""),
            help("a join needs one record for each id; list more columns in `on`, or choose with the join's jq");
        JoinColumnNotFound { on: String, found: Vec<String> } => (
            "no record here has the join's column \"{on}\"; found: {}", found.join(", ")
        ), help("`on` names a column of both files; the join's jq can rename the joined file's");
        RepeatedColumn { column: String } => ("two columns are called \"{column}\""), help("rename or remove one");
        ColumnsShareNoScale { one: String, other: String, numeric: Vec<String> } => (
            "the columns \"{one}\" and \"{other}\" do not look like scores on one scale, so they are not averaged"
        ), help("name the columns that hold scores with --axes A,B; the numeric ones are {}", listed(numeric));
        ReorderedHeader => ("a second header has the columns in another order"),
            help("split the file there, and give both parts");

        // The study as a whole.
        DuplicateRows { rows: Repeated } => ("two {rows}"), help("{}", rows.remedy());
        NameInTwoGroups { name: String, first: String, second: String } => (
            "\"{name}\" is in two groups, \"{first}\" and \"{second}\""
        ), help("a name belongs to one group; for pools that share models, use --map condition=COLUMN instead");
        NoInputRows => ("the input holds no rows");
        NoUsableRow { column: String, value: String, reason: String } => (
            "no row could be used: {}{reason}", cell_at_fault(column, value)
        );
        LossUnderStrict { column: String, value: String, reason: String } => (
            "a row cannot be used: {}{reason}", cell_at_fault(column, value)
        ), help("correct it, or drop --strict to leave it out and list it in problems.csv");

        // Profiles.
        ProfilesWithoutRoster => ("--registry and --catalogue work on a models table, and there is none"),
            help("add models.csv to the inputs");
        InvalidCatalogue { cause: String } => ("the catalogue is not valid JSON: {cause}");
        EmptyCatalogue => ("the catalogue lists no models"),
            help("it must be {{\"data\": [{{\"id\": ..., \"context_length\": ...}}]}}");
        InvalidTagLimit => ("max_tags must be a whole number"), help("{REGISTRY_FORM}");
        InvalidTagCategory { category: String } => ("\"{category}\" is not a category of tags"),
            help("{REGISTRY_FORM}");
        EmptyRegistry => ("the registry has no tags"), help("{REGISTRY_FORM}");
        TagInTwoCategories { tag: String, first: String, second: String } => (
            "the tag \"{tag}\" is in both {first} and {second}"
        ), help("list each tag once");
    }
}

impl ImportFault {
    /// The fault and its help, for quoting in a warning or a problem.
    pub(super) fn in_one_line(&self) -> String {
        match self.help() {
            Some(help) => format!("{self}; {help}"),
            None => self.to_string(),
        }
    }
}

fn how_to_get(download: Option<&str>) -> String {
    match download {
        Some(download) => format!(" To get it: {}", download.trim()),
        None => String::new(),
    }
}

fn flags_to_try(table: &str, needs_table_flag: bool, maps: &[String]) -> String {
    let mut flags = Vec::new();
    if needs_table_flag {
        flags.push(format!("--table {table}"));
    }
    flags.extend(maps.iter().map(|map| format!("--map {}", shell(map))));
    flags.join(" ")
}

fn cell_at_fault(column: &str, value: &str) -> String {
    match (column, value) {
        ("", "") => String::new(),
        (column, "") => format!("{column}: "),
        ("", value) => format!("\"{value}\": "),
        (column, value) => format!("{column} \"{value}\": "),
    }
}

/// What several rows have in common. It is worded to follow "two".
#[derive(Debug, Clone, PartialEq)]
pub enum Repeated {
    Ratings {
        rater: String,
        target: String,
        axis: String,
    },
    SelfRatings {
        model: String,
        name: String,
        axis: String,
    },
    Duels {
        judge: String,
        contestants: [String; 2],
        item: String,
    },
    Lineups {
        judge: String,
        item: String,
    },
    /// The key is each column with its value.
    Turns {
        key: Vec<(String, String)>,
    },
    Rows {
        table: &'static str,
        key: Vec<(String, String)>,
    },
}

impl Repeated {
    fn remedy(&self) -> &'static str {
        match self {
            Self::Ratings { .. } => {
                "if they are repeated passes or different items, name the column with --map pass=COLUMN or --map item=COLUMN, or use --duplicates mean"
            }
            Self::SelfRatings { .. } => {
                "if they are repeated passes, name the column with --map pass=COLUMN, or use --duplicates mean"
            }
            Self::Duels { .. } | Self::Lineups { .. } => {
                "if they are repeated passes, name the column with --map pass=COLUMN; else choose with --duplicates first or --duplicates last"
            }
            Self::Turns { .. } => {
                "if they are different conversations, give each an id of its own; else remove one, or use --duplicates first"
            }
            Self::Rows { .. } => {
                "remove one, or choose with --duplicates first or --duplicates last"
            }
        }
    }
}

impl fmt::Display for Repeated {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ratings {
                rater,
                target,
                axis,
            } => {
                write!(
                    formatter,
                    "ratings of \"{target}\" by \"{rater}\"{}",
                    on_axis(axis)
                )
            }
            Self::SelfRatings { model, name, axis } => {
                write!(
                    formatter,
                    "self-ratings by \"{model}\" as \"{name}\"{}",
                    on_axis(axis)
                )
            }
            Self::Duels {
                judge,
                contestants: [first, second],
                item,
            } => write!(
                formatter,
                "duels of \"{first}\" and \"{second}\" judged by \"{judge}\" on item \"{}\"",
                excerpt(item, 60)
            ),
            Self::Lineups { judge, item } => write!(
                formatter,
                "line-ups judged by \"{judge}\" on item \"{}\"",
                excerpt(item, 60)
            ),
            Self::Turns { key } => write!(formatter, "turns rows for {}", key_in_words(key)),
            Self::Rows { table, key } => {
                write!(formatter, "{table} rows for {}", key_in_words(key))
            }
        }
    }
}

fn on_axis(axis: &str) -> String {
    if axis.is_empty() {
        String::new()
    } else {
        format!(" on {axis}")
    }
}

fn key_in_words(key: &[(String, String)]) -> String {
    let parts: Vec<String> = key
        .iter()
        .map(|(column, value)| format!("{column} \"{value}\""))
        .collect();
    parts.join(", ")
}
