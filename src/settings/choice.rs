//! The settings on which reasonable analysts differ. A statistic says which of them can move it.

use serde::Serialize;

use super::{AverageOver, Ci, Normalize, Resample, SelfSource, Settings, Unread, flag};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Normalize,
    AverageOver,
    Resample,
    Ci,
    SelfSource,
    RecognizedOnly,
    ExcludeRepaired,
    Unread,
}

/// One way of making a choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chosen {
    Normalize(Normalize),
    AverageOver(AverageOver),
    Resample(Resample),
    Ci(Ci),
    SelfSource(SelfSource),
    RecognizedOnly(bool),
    ExcludeRepaired(bool),
    Unread(Unread),
}

impl Choice {
    pub const ALL: [Choice; 8] = [
        Choice::Normalize,
        Choice::AverageOver,
        Choice::Resample,
        Choice::Ci,
        Choice::SelfSource,
        Choice::RecognizedOnly,
        Choice::ExcludeRepaired,
        Choice::Unread,
    ];

    /// The setting's name, as in `study.toml`.
    pub fn name(self) -> &'static str {
        match self {
            Choice::Normalize => "normalize",
            Choice::AverageOver => "average_over",
            Choice::Resample => "resample",
            Choice::Ci => "ci",
            Choice::SelfSource => "self_source",
            Choice::RecognizedOnly => "recognized_only",
            Choice::ExcludeRepaired => "exclude_repaired",
            Choice::Unread => "unread",
        }
    }

    pub fn flag(self) -> String {
        flag(self.name())
    }

    pub fn made_in(self, settings: &Settings) -> Chosen {
        match self {
            Choice::Normalize => Chosen::Normalize(settings.normalize),
            Choice::AverageOver => Chosen::AverageOver(settings.average_over),
            Choice::Resample => Chosen::Resample(settings.resample),
            Choice::Ci => Chosen::Ci(settings.ci),
            Choice::SelfSource => Chosen::SelfSource(settings.self_source),
            Choice::RecognizedOnly => Chosen::RecognizedOnly(settings.recognized_only),
            Choice::ExcludeRepaired => Chosen::ExcludeRepaired(settings.exclude_repaired),
            Choice::Unread => Chosen::Unread(settings.unread),
        }
    }
}

impl Chosen {
    pub fn choice(self) -> Choice {
        match self {
            Chosen::Normalize(_) => Choice::Normalize,
            Chosen::AverageOver(_) => Choice::AverageOver,
            Chosen::Resample(_) => Choice::Resample,
            Chosen::Ci(_) => Choice::Ci,
            Chosen::SelfSource(_) => Choice::SelfSource,
            Chosen::RecognizedOnly(_) => Choice::RecognizedOnly,
            Chosen::ExcludeRepaired(_) => Choice::ExcludeRepaired,
            Chosen::Unread(_) => Choice::Unread,
        }
    }

    pub fn apply(self, settings: &mut Settings) {
        match self {
            Chosen::Normalize(how) => settings.normalize = how,
            Chosen::AverageOver(what) => settings.average_over = what,
            Chosen::Resample(unit) => settings.resample = unit,
            Chosen::Ci(ci) => settings.ci = ci,
            Chosen::SelfSource(source) => settings.self_source = source,
            Chosen::RecognizedOnly(is_on) => settings.recognized_only = is_on,
            Chosen::ExcludeRepaired(is_on) => settings.exclude_repaired = is_on,
            Chosen::Unread(how) => settings.unread = how,
        }
    }

    pub fn value(self) -> String {
        match self {
            Chosen::Normalize(how) => how.to_string(),
            Chosen::AverageOver(what) => what.to_string(),
            Chosen::Resample(unit) => unit.to_string(),
            Chosen::Ci(ci) => ci.to_string(),
            Chosen::SelfSource(source) => source.to_string(),
            Chosen::Unread(how) => how.to_string(),
            Chosen::RecognizedOnly(is_on) | Chosen::ExcludeRepaired(is_on) => is_on.to_string(),
        }
    }
}

/// As it would be typed.
impl std::fmt::Display for Chosen {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let flag = self.choice().flag();
        match self {
            Chosen::RecognizedOnly(true) | Chosen::ExcludeRepaired(true) => {
                write!(formatter, "{flag}")
            }
            Chosen::RecognizedOnly(false) | Chosen::ExcludeRepaired(false) => {
                write!(formatter, "no {flag}")
            }
            _ => write!(formatter, "{flag} {}", self.value()),
        }
    }
}
