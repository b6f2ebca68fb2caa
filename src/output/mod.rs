//! Results as files, tables, figures and sentences.

pub mod figures;
mod folder;
mod numbers;
mod package;
pub mod render;
pub mod report;
pub mod summary;
mod templates;
pub mod view;
mod workbook;
