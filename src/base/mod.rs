//! What every layer needs: errors and warnings, spelling, folders, progress, patterns and text files.

pub mod encoding;
pub mod error;
pub mod escape;
pub mod folder;
pub mod gather;
pub mod messages;
pub mod numbers;
pub mod parallel;
mod pattern;
pub mod progress;
pub mod spelling;
pub mod text_file;
pub mod warning;

pub(crate) use pattern::pattern;
