//! `fit` and `plan`, each of which is `analyze` for one section.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Flags;
use super::print::{self, Style};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::messages::QuestionFault;
use crate::import::ImportOptions;
use crate::results;
use crate::settings::{Section, Settings};
use crate::study::schema::RATINGS;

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
///   mirrortest fit ratings.csv --formula 'score ~ own + log(length) | rater + item' --out results
///
/// prints each coefficient with its interval. The outcome picks the table: score, win or correct.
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
/// prints the variance components, and for each size of study the standard error of a difference between two models
/// and the power to find one of 0.3 points.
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
    let settings = Settings {
        only: vec![section],
        ..flags.settings(&question.settings, &study)?
    };
    let fault = match section {
        Section::Fit if settings.formula.is_none() => Some(QuestionFault::LacksFlag {
            flag: "--formula",
            example: "'score ~ own | rater + target'",
        }),
        Section::Fit
            if !crate::analysis::sections::spec(section)
                .needs
                .iter()
                .any(|table| study.has(table)) =>
        {
            Some(QuestionFault::NoOutcome)
        }
        Section::Plan if settings.detect.is_none() => Some(QuestionFault::LacksFlag {
            flag: "--detect",
            example: "0.3",
        }),
        Section::Plan if !study.has(&RATINGS) => Some(QuestionFault::PlanNeedsRatings),
        _ => None,
    };
    if let Some(fault) = fault {
        return Err(Error::new(fault));
    }
    let results = crate::analysis::analyze(&study, &settings)?;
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
