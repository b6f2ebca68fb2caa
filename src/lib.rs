//! Statistics for studies in which language models rate each other and themselves.
//!
//! [`import()`] reads files into a [`Study`], and [`analyze()`] turns that into [`Results`]. [`fit()`] and
//! [`robust()`] do what the commands of those names do.
//!
//! ```
//! use mirrortest::{ImportOptions, Settings};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("ratings.csv");
//! std::fs::write(&file, "rater,target,score\nAsh,Ash,9\nBirch,Ash,6\nCedar,Ash,7\nDate,Ash,8\n")?;
//!
//! let study = mirrortest::import([&file], &ImportOptions::default())?;
//! let mut settings = Settings::default();
//! settings.level = 0.9;
//! let results = mirrortest::analyze(&study, &settings)?;
//!
//! let ego = results.get("ego.ash").ok_or("no such key")?;
//! assert_eq!(ego.estimate, Some(2.0));
//! assert_eq!(ego.method, "t");
//! results.save(folder.path().join("results"))?;
//! # Ok(())
//! # }
//! ```
#![warn(missing_docs)]

mod analysis;
mod api;
mod base;
mod calibrate;
mod claims;
mod cli;
mod import;
mod output;
#[cfg(feature = "python")]
mod python;
mod questionnaire;
mod results;
mod robust;
mod settings;
mod simulate;
mod stats;
mod study;
mod table;
mod text;

pub use analysis::analyze;
pub use api::{fit, robust};
pub use base::error::{Error, Result};
pub use cli::main as run_command_line;
pub use import::{Duplicates, ImportOptions, ScoreScale, import, import_bytes};
pub use results::{Estimate, Results};
pub use settings::{
    AverageOver, Ci, Family, Normalize, Resample, Section, SelfSource, Settings, Unread,
};
pub use study::Study;
