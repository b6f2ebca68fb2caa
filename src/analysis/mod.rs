//! A study in, estimates and tables out.
//!
//! Each part of the analysis is one file or folder in `sections`. What two sections share lives beside that folder.

mod adjust;
pub mod assemble;
mod cautions;
mod census;
pub mod compare;
mod concerns;
mod context;
mod duel;
pub mod evidence;
pub mod filters;
mod findings;
mod measures;
pub mod on_demand;
pub mod pivot;
mod points;
mod prepare;
pub mod question;
pub mod ratings;
pub mod replies;
pub mod rows;
pub mod section;
pub mod sections;
mod shares;
mod strata;

use context::Context;
pub use context::Focus;
use findings::Findings;
pub use ratings::Shelf;
use section::SectionSpec;
use strata::Strata;

use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisFault, AnalysisWarning, QuestionFault};
use crate::results::Results;
use crate::settings::{Section, Settings};
use crate::study::Study;
use crate::study::schema::{MODELS, RATINGS};

impl Study {
    /// The default settings, changed as the study's recipe asks.
    pub fn settings(&self) -> Result<Settings> {
        Settings::from_map(self.about.settings.clone())
    }
}

/// Runs every section for which the study has a table.
pub fn analyze(study: &Study, settings: &Settings) -> Result<Results> {
    settings.validate()?;
    let work = || analyze_focused(study, settings, &Focus::default());
    let Some(threads) = settings
        .threads
        .filter(|&threads| threads != rayon::current_num_threads())
    else {
        return work();
    };
    match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(work),
        Err(cause) => Err(Error::new(AnalysisFault::ThreadsUnavailable {
            cause: cause.to_string(),
        })),
    }
}

/// Runs the one section that answers a question of the user's own: a fit or a plan.
pub fn answer(study: &Study, settings: &Settings, section: Section) -> Result<Results> {
    let settings = Settings {
        only: vec![section],
        ..settings.clone()
    };
    let fault = match section {
        Section::Fit if settings.formula.is_none() => Some(QuestionFault::LacksFlag {
            flag: "--formula",
            example: "'score ~ own | rater + target'",
        }),
        Section::Fit
            if !sections::spec(section)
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
    analyze(study, &settings)
}

pub fn analyze_focused(study: &Study, settings: &Settings, focus: &Focus) -> Result<Results> {
    let selected = question::select(study, settings)?;
    let study = selected.as_ref().unwrap_or(study);
    let context = Context::new(study, settings, focus)?;
    let mut found = Vec::new();
    for section in sections::all().filter(|section| settings.runs(section.id)) {
        crate::base::progress::stop_if_asked();
        found.push((section, run(section, &context)?));
    }
    let is_roster_only = study.sizes().keys().all(|table| table == MODELS.name);
    if is_roster_only && found.iter().all(|(_, findings)| findings.is_empty()) {
        return Err(Error::new(AnalysisFault::RosterOnly));
    }
    assemble::results(&context, found)
}

fn run(section: &'static SectionSpec, context: &Context<'_>) -> Result<Findings> {
    let mut findings = Findings::default();
    if section.needs.iter().any(|table| context.study.has(table)) {
        (section.run)(&Strata::new(section, context), &mut findings)?;
    }
    // Without ratings there is an error instead.
    for table in section.needs.iter().filter(|table| ***table != RATINGS) {
        if context.focus.wants_tables() && context.is_emptied(table)? {
            findings.warn(AnalysisWarning::FiltersEmptyTable { table: table.name });
        }
    }
    if !context.settings.only.is_empty() && findings.is_empty() {
        findings.warn(AnalysisWarning::EmptySection {
            section: section.id.to_string(),
            table: section.needs[0].name,
        });
    }
    Ok(findings)
}
