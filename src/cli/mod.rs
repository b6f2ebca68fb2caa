//! The command line. Each command is one file: its arguments, one call into the library, and printing.

mod analyze;
mod calibrate;
mod check;
mod compare;
mod demo;
mod diff;
mod evidence;
mod get;
mod import;
mod manual;
mod print;
mod question;
mod questionnaire;
mod reference;
mod render;
mod robust;
mod show;
mod simulate;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::base::error::Result;
use crate::base::text_file::read_text;
use crate::base::warning::Warning;
use crate::claims::{self, Claim};
use crate::results::Results;
use crate::settings::{MOST_THREADS, Settings};
use crate::study::Study;

/// Statistics for studies in which language models rate each other and themselves
///
/// Example:
///   mirrortest demo --out results
///   mirrortest analyze replies.jsonl models.csv --scale 1:10 --out results
///   mirrortest get results mean_ego --sentence
///
/// Results go to stdout; progress and warnings go to stderr. The exit status is 0 when done,
/// 1 when a checked claim does not hold, and 2 for bad input or usage. No command calls a model.
#[derive(Parser)]
#[command(
    name = "mirrortest",
    version,
    verbatim_doc_comment,
    max_term_width = 110
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Arguments),
    Import(import::Arguments),
    Analyze(analyze::Arguments),
    Fit(question::Fit),
    Plan(question::Plan),
    Show(show::Arguments),
    Get(get::Arguments),
    Evidence(evidence::Arguments),
    Compare(compare::Arguments),
    Render(render::Arguments),
    Check(check::Arguments),
    Robust(robust::Arguments),
    Diff(diff::Arguments),
    Simulate(simulate::Arguments),
    Questionnaire(questionnaire::Arguments),
    Completions(manual::Completions),
    Manual(manual::Manual),
    #[command(hide = true)]
    Calibrate(calibrate::Arguments),
}

pub const CLAIM_FAILS: u8 = 1;
pub const BAD_INPUT: u8 = 2;

/// Runs the `mirrortest` command on the process's arguments. Call it first thing in `main`.
#[doc(hidden)]
pub fn main() -> ExitCode {
    run(std::env::args_os())
}

/// `words` start with the program's name.
pub fn run(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let matches = Cli::command().get_matches_from(words);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let flags = Flags(matches.subcommand().map_or(&matches, |(_, flags)| flags));
    prepare(
        flags
            .0
            .try_get_one::<usize>("threads")
            .ok()
            .flatten()
            .copied(),
    );
    let outcome = match cli.command {
        Command::Demo(arguments) => demo::run(arguments, flags),
        Command::Import(arguments) => import::run(arguments),
        Command::Analyze(arguments) => analyze::run(arguments, flags),
        Command::Fit(arguments) => question::fit(arguments, flags),
        Command::Plan(arguments) => question::plan(arguments, flags),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Show(arguments) => show::run(arguments),
        Command::Get(arguments) => get::run(arguments),
        Command::Evidence(arguments) => evidence::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Robust(arguments) => robust::run(arguments, flags),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Simulate(arguments) => simulate::run(arguments),
        Command::Questionnaire(arguments) => questionnaire::run(arguments),
        Command::Completions(arguments) => manual::completions(arguments),
        Command::Manual(arguments) => manual::manual(arguments),
        Command::Calibrate(arguments) => calibrate::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        print::error(&error);
        ExitCode::from(BAD_INPUT)
    })
}

fn prepare(threads: Option<usize>) {
    if let Some(threads) = threads.filter(|threads| (1..=MOST_THREADS).contains(threads)) {
        // SAFETY: no other thread has started yet. polars takes the size of its own pool only from here.
        unsafe { std::env::set_var("POLARS_MAX_THREADS", threads.to_string()) };
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global();
    }
    crate::table::parquet::keep_quiet_while_decoding();
    // Without a handler, Ctrl-C still stops the program, but leaves a hidden folder behind.
    let _ = ctrlc::set_handler(|| crate::base::folder::abandon(|| std::process::exit(130)));
    crate::base::progress::enable();
}

/// The flags as they were typed, to tell them from their defaults.
#[derive(Clone, Copy)]
struct Flags<'a>(&'a ArgMatches);

impl Flags<'_> {
    /// The study's own settings, overridden by the flags that were typed.
    fn settings(self, parsed: &Settings, study: &Study) -> Result<Settings> {
        let mut map = study.about.settings.clone();
        map.extend(
            parsed
                .to_map()
                .into_iter()
                .filter(|(name, _)| self.0.value_source(name) == Some(ValueSource::CommandLine)),
        );
        let settings = Settings::from_map(map)?;
        Ok(Settings {
            threads: parsed.threads.or(settings.threads),
            ..settings
        })
    }
}

fn warn_of(warnings: &[Warning]) {
    for warning in warnings {
        print::warn(&warning.message);
    }
}

fn open_results(folder: &Path) -> Result<Results> {
    let results = Results::open(folder)?;
    warn_of(&results.folder_warnings);
    Ok(results)
}

fn read_draft(path: &Path) -> Result<String> {
    let mut warnings = Vec::new();
    let text = read_text(path, &mut warnings)?;
    warn_of(&warnings);
    Ok(text)
}

fn read_claims(path: &Path) -> Result<Vec<Claim>> {
    claims::parse(path, &read_draft(path)?)
}

fn exit_status(all_hold: bool) -> ExitCode {
    if all_hold {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(CLAIM_FAILS)
    }
}
