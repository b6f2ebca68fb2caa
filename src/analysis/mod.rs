//! A study in, estimates and tables out. Each section is one file or folder.
//!
//! To add a statistic, declare it with `statistics!` in its section and pass its value to `Findings::add`. It then
//! appears in the estimates, the report, `get`, `check` and `robust`.

pub mod assemble;
mod cautions;
pub mod context;
pub mod findings;
mod points;
pub mod ratings;
pub mod replies;
pub mod sections;
mod shares;
pub use sections::*;

use clap::ValueEnum;
use context::{Context, Focus};
use findings::{Findings, Pivot};

use crate::base::error::{Error, Result};
use crate::results::Results;
use crate::settings::{Section, Settings};
use crate::study::Study;
use crate::study::schema::{self, Schema};

pub struct SectionSpec {
    pub title: &'static str,
    /// The section runs when the study has any of these tables.
    pub tables: &'static [&'static Schema],
    pub pivots: &'static [Pivot],
    run: fn(&Context<'_>, &mut Findings) -> Result<()>,
}

impl Section {
    pub(crate) fn spec(self) -> &'static SectionSpec {
        match self {
            Section::Leaderboard => &leaderboard::SECTION,
            Section::Recognition => &recognition::SECTION,
            Section::Effects => &effects::SECTION,
            Section::Nominations => &nominations::SECTION,
            Section::Lineup => &lineup::SECTION,
            Section::Quiz => &quiz::SECTION,
            Section::Costume => &costume::SECTION,
            Section::Archetypes => &archetypes::SECTION,
            Section::Signatures => &signatures::SECTION,
            Section::Dialogues => &dialogues::SECTION,
            Section::Duels => &duels::SECTION,
            Section::Reviews => &reviews::SECTION,
            Section::Profiles => &profiles::SECTION,
        }
    }
}

impl Settings {
    pub(crate) fn runs(&self, section: Section) -> bool {
        self.only.is_empty() || self.only.contains(&section)
    }
}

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
    match settings
        .threads
        .filter(|&threads| threads != rayon::current_num_threads())
    {
        Some(threads) => rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(|cause| Error::new(cause.to_string()))?
            .install(work),
        None => work(),
    }
}

pub fn analyze_focused(study: &Study, settings: &Settings, focus: &Focus) -> Result<Results> {
    let context = Context::new(study, settings, focus)?;
    let mut sections = Vec::new();
    for &section in Section::value_variants()
        .iter()
        .filter(|&&section| settings.runs(section))
    {
        let (spec, mut findings) = (section.spec(), Findings::default());
        if spec.tables.iter().any(|table| study.has(table)) {
            (spec.run)(&context, &mut findings)?;
        }
        if !settings.only.is_empty() && findings.found.is_empty() && findings.tables.is_empty() {
            findings.within("", "");
            findings.warn(format!(
                "The {section} section found nothing to analyse. It reads the {} table.",
                spec.tables[0].name
            ));
        }
        sections.push((section, findings));
    }
    if study
        .sizes()
        .keys()
        .all(|table| table == schema::MODELS.name)
        && sections.iter().all(|(_, found)| found.tables.is_empty())
    {
        return Err(
            Error::new("the study has only a roster, and nothing to analyse")
                .help("add ratings or raw replies to the inputs"),
        );
    }
    assemble::results(&context, sections, replies::quality(study)?)
}
