//! The parts of the analysis. None imports another.

pub mod agreement;
pub mod archetypes;
pub mod attribution;
pub mod costume;
pub mod dialogues;
pub mod duels;
pub mod effects;
pub mod fit;
pub mod leaderboard;
pub mod lineup;
pub mod names;
pub mod nominations;
pub mod plan;
pub mod profiles;
pub mod quiz;
pub mod recognition;
pub mod reviews;
pub mod signatures;

use clap::ValueEnum;

use super::section::SectionSpec;
use crate::results::Statistic;
use crate::settings::Section;

pub fn spec(section: Section) -> &'static SectionSpec {
    match section {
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
        Section::Attribution => &attribution::SECTION,
        Section::Names => &names::SECTION,
        Section::Agreement => &agreement::SECTION,
        Section::Fit => &fit::SECTION,
        Section::Plan => &plan::SECTION,
    }
}

/// In the order of the report.
pub fn all() -> impl Iterator<Item = &'static SectionSpec> {
    Section::value_variants()
        .iter()
        .map(|&section| spec(section))
}

/// Every statistic, with its section filled in, in the order of the report.
pub fn statistics() -> impl Iterator<Item = Statistic> {
    all().flat_map(|section| section.statistics().map(|statistic| section.own(statistic)))
}
