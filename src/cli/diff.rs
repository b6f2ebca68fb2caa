use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::print::{self, Format, Style};
use crate::base::error::Result;
use crate::base::folder::to_json;
use crate::claims::diff;
use crate::output::view::View;
use crate::results::Results;
use crate::table::export;

/// Show what moved between two runs, and which settings differ
///
/// Example:
///   mirrortest diff results results-zscore
///
/// lists the settings that differ, then the estimates that moved furthest for their standard error.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The first results folder
    before: PathBuf,
    /// The second
    after: PathBuf,
    /// List every change; json and csv always do
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    style: Style,
}

const MOST_SHOWN: usize = 30;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (before, after, style) = (
        Results::open(&arguments.before)?,
        Results::open(&arguments.after)?,
        arguments.style,
    );
    let (settings, changes) = (
        diff::settings(&before, &after),
        diff::estimates(&before, &after),
    );
    match style.format {
        Format::Json => print::out(&to_json(
            &json!({"settings": export::json(&settings.framed()), "estimates": export::json(&changes.framed())}),
        ))?,
        Format::Csv => {
            print::note(&if settings.is_empty() {
                String::new()
            } else {
                View::new(&settings, None, None).terminal()
            });
            style.table(&changes, None)?;
        }
        _ => {
            if settings.is_empty() {
                print::out("The settings and inputs are the same.\n")
            } else {
                style.table(&settings, None)
            }?;
            let shown = changes.filtered(|row| arguments.all || row.index < MOST_SHOWN);
            let mut view = View::new(
                &shown.select(&[
                    "key",
                    "moved",
                    "before",
                    "before_low",
                    "before_high",
                    "after",
                    "after_low",
                    "after_high",
                ]),
                Some(&before),
                style.decimals,
            );
            // The two runs may have different levels, so the caption names none.
            view.caption = format!(
                "{} of the {} estimates that differ, with their intervals",
                shown.len(),
                changes.len()
            );
            if changes.is_empty() {
                print::out("No estimate moved.\n")
            } else {
                print::out("\n").and_then(|()| style.view(&view))
            }?;
        }
    }
    print::simulated(before.run.simulated || after.run.simulated);
    Ok(ExitCode::SUCCESS)
}
