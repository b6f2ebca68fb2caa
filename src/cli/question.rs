//! `fit` and `plan`, each of which is `analyze` for one section.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Flags;
use super::print::{self, Style};
use crate::base::error::Result;
use crate::base::folder;
use crate::import::ImportOptions;
use crate::results;
use crate::settings::{Section, Settings};

#[derive(clap::Args)]
struct Question {
    /// Files, folders, globs, a study.toml or a store
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The results folder to write (default: only print)
    #[arg(long, value_name = "RESULTS")]
    out: Option<PathBuf>,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    style: Style,
}

/// Fit a linear or logistic regression to ratings, duels or line-ups
///
/// Example:
///   mirrortest fit ratings.csv --formula 'score ~ own | rater + target'
///
/// reads the columns rater, target and score, and prints
///   term              coefficient
///   own    1.750 (0.723 to 2.777)
/// The outcome picks the table: score, win or correct.
/// The formula may use your own columns, own, same_lab, words, and the roster's, as in target_params.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Fit {
    #[command(flatten)]
    question: Question,
}

/// Find how many raters and items a study needs, from a pilot
///
/// Example:
///   mirrortest plan pilot.csv --detect 0.3 --out plan
///
/// prints the variance components, and for each size of study the standard error of a difference
/// between two models, and the power to find one of 0.3 points.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Plan {
    #[command(flatten)]
    question: Question,
}

pub fn fit(arguments: Fit, flags: Flags<'_>) -> Result<ExitCode> {
    answer(arguments.question, Section::Fit, flags)
}

pub fn plan(arguments: Plan, flags: Flags<'_>) -> Result<ExitCode> {
    answer(arguments.question, Section::Plan, flags)
}

fn answer(question: Question, section: Section, flags: Flags<'_>) -> Result<ExitCode> {
    if let Some(out) = &question.out {
        folder::check_replaceable(out, results::KIND)?;
    }
    let study = crate::import::import(
        &question.inputs,
        &question.options.wanting(&question.settings)?,
    )?;
    let results = crate::analysis::answer(
        &study,
        &flags.settings(&question.settings, &study)?,
        section,
    )?;
    if let Some(out) = &question.out {
        results.save(out)?;
    }
    question.style.headlines(&results)?;
    match &question.out {
        Some(out) => print::saved(&results, out)?,
        None => print::cautions(&results, None)?,
    }
    Ok(ExitCode::SUCCESS)
}
