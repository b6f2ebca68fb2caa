//! The wording of every error, warning and problem.
//!
//! Each is a variant of an enum, and its code is the variant's name in snake case. Programs match on codes, so a
//! variant keeps its name once it is released; its wording is free to change.

mod analysis_faults;
mod analysis_reasons;
mod analysis_warnings;
mod call_reasons;
mod call_warnings;
mod design_faults;
mod file_faults;
mod file_warnings;
mod import_faults;
mod import_reasons;
mod import_warnings;
mod question_faults;
mod reply_faults;
mod reply_reasons;
mod results_faults;

pub use analysis_faults::AnalysisFault;
pub use analysis_reasons::AnalysisReason;
pub use analysis_warnings::AnalysisWarning;
pub use call_reasons::CallReason;
pub use call_warnings::CallWarning;
pub use design_faults::DesignFault;
pub use file_faults::FileFault;
pub use file_warnings::FileWarning;
pub use import_faults::{ImportFault, Repeated};
pub use import_reasons::ImportReason;
pub use import_warnings::ImportWarning;
pub use question_faults::{QuestionFault, QuestionWarning};
pub use reply_faults::ReplyFault;
pub use reply_reasons::ReplyReason;
pub use results_faults::ResultsFault;

/// The code of a warning or a problem from a folder of format 1, which had no codes.
pub const UNCODED: &str = "uncoded";

/// Each message's name and template.
pub type Catalogue = &'static [(&'static str, &'static str)];

pub const FAULTS: [Catalogue; 7] = [
    FileFault::CATALOGUE,
    ImportFault::CATALOGUE,
    ReplyFault::CATALOGUE,
    AnalysisFault::CATALOGUE,
    QuestionFault::CATALOGUE,
    ResultsFault::CATALOGUE,
    DesignFault::CATALOGUE,
];
pub const WARNINGS: [Catalogue; 5] = [
    FileWarning::CATALOGUE,
    ImportWarning::CATALOGUE,
    CallWarning::CATALOGUE,
    QuestionWarning::CATALOGUE,
    AnalysisWarning::CATALOGUE,
];
pub const REASONS: [Catalogue; 4] = [
    ImportReason::CATALOGUE,
    CallReason::CATALOGUE,
    ReplyReason::CATALOGUE,
    AnalysisReason::CATALOGUE,
];

pub trait Message: std::fmt::Display {
    /// The variant's name.
    fn name(&self) -> &'static str;

    /// How to go on.
    fn help(&self) -> Option<String>;

    fn code(&self) -> String {
        code(self.name())
    }
}

pub fn code(name: &str) -> String {
    heck::AsSnakeCase(name).to_string()
}

/// Declares an enum of messages, each as `Variant { fields } => (format arguments), help(format arguments);`.
macro_rules! messages {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {$(
            $variant:ident $({ $($field:ident: $type:ty),+ $(,)? })?
                => ($template:literal $(, $argument:expr)* $(,)?) $(, help($($help:tt)+))?;
        )+}
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, PartialEq)]
        pub enum $name {
            $($variant $({ $($field: $type),+ })?),+
        }

        impl $name {
            pub const CATALOGUE: super::Catalogue = &[$((stringify!($variant), $template)),+];
        }

        // A field may serve the message or its help alone.
        #[allow(unused_variables)]
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $(Self::$variant $({ $($field),+ })? => write!(formatter, $template $(, $argument)*)),+
                }
            }
        }

        #[allow(unused_variables)]
        impl super::Message for $name {
            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($variant)),+
                }
            }

            fn help(&self) -> Option<String> {
                match self {
                    $(Self::$variant $({ $($field),+ })? => None$(.or(Some(format!($($help)+))))?),+
                }
            }
        }
    };
}
use messages;
