//! Why a study cannot be analysed as the settings ask.

use super::messages;
use crate::base::spelling::listed;

messages! {
    pub enum AnalysisFault {
        UnreadableSettings { cause: String } => ("the study's settings cannot be read: {cause}");
        LevelOutOfRange { level: f64 } => ("--level {level} is not between 0 and 1"),
            help("for 95% intervals, write --level 0.95");
        ResamplesOutOfRange { most: usize } => ("--resamples must be from 2 to {most}"),
            help("for intervals without draws, use --ci t");
        ThreadsOutOfRange { most: usize } => ("--threads must be from 1 to {most}"),
            help("leave it out to use all cores");
        ThreadsUnavailable { cause: String } => ("the threads cannot be started: {cause}"),
            help("ask for fewer with --threads");
        CellsOverItems => ("--resample cells does not suit --average-over items"),
            help("use --resample items or models+items");
        NoModelToExclude { name: String, models: Vec<String> } => ("--exclude: no model is called \"{name}\""),
            help("the models are {}", listed(models));
        NoLabToExclude { lab: String } => ("--exclude-lab: no model is from the lab \"{lab}\""),
            help("labs come from the lab column of the models table");

        TooManyLevels { column: &'static str, limit: usize } => ("{column} has more than the limit of {limit} values"),
            help("if they are tasks or prompts, read them as items, with --map item={column}");
        RosterOnly => ("the study has only a roster, and nothing to analyse"),
            help("add ratings or raw replies to the inputs");
        NoRatingsLeft => ("the filters leave no ratings"),
            help("--recognized-only needs a recognized column; or exclude fewer models");
        NoRecognizedRatings => ("--recognized-only leaves no ratings of other models"),
            help("name the column with --map recognized=COLUMN");
        NeedsItems { flag: String } => ("{flag} needs ratings of several items"),
            help("name their column with --map item=COLUMN");
        NeedsLabs => ("--resample labs needs models from several labs"),
            help("add a models table with a lab column");

        TooManyLabels => ("the ratings have too many different models, items, axes and conditions"),
            help("check the --map flags");
        TooManyTurns { dialogue: String, most: usize } => (
            "dialogue \"{dialogue}\" has more than the limit of {most} turns"
        ), help("check that the dialogue column tells the conversations apart");
        TooManyStatements { most: usize } => ("there are more than the limit of {most} statements to compare"),
            help("leave out the duels and reviews sections with --only");
    }
}
