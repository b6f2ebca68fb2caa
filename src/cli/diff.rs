use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::open_results;
use super::print::{self, Format, Style};
use crate::base::error::Result;
use crate::base::escape;
use crate::base::folder::to_json;
use crate::claims::diff;
use crate::output::view::View;
use crate::results::Results;
use crate::table::{Table, export};

/// Show what moved between two runs, and which settings differ
///
/// Example:
///   mirrortest diff results results-zscore
///
/// lists the verdicts and ranks that changed, as in
///   finding                                                    before   after
///   models rate themselves higher than their peers rate them   holds    unsupported
/// and then the settings that differ, and the estimates that moved furthest for their standard error.
/// Values on different scales, such as raw scores and z-scores, are not subtracted.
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
        open_results(&arguments.before)?,
        open_results(&arguments.after)?,
        arguments.style,
    );
    let (verdicts, ranks) = (
        diff::verdicts(&before, &after)?,
        diff::ranks(&before, &after)?,
    );
    let (settings, changes) = (
        diff::settings(&before, &after)?,
        diff::estimates(&before, &after)?,
    );
    match style.format {
        Format::Json => print::out(&to_json(&json!({
            "verdicts": export::json(&verdicts),
            "ranks": export::json(&ranks),
            "settings": export::json(&settings),
            "estimates": export::json(&changes),
        })))?,
        Format::Csv => {
            for table in [&verdicts, &ranks, &settings] {
                if !table.is_empty() {
                    print::note(&View::new(table, Some(&before), None).terminal());
                }
            }
            for note in diff::notes(&changes)? {
                print::note(&note);
            }
            style.table(&changes, None)?;
        }
        Format::Table | Format::Markdown | Format::Latex => {
            let verdicts = verdicts.select(&["finding", "before", "after"])?;
            print_part(&verdicts, "No finding changed its verdict.", style)?;
            print_ranks(&ranks, &before, &arguments)?;
            print_part(&settings, "The settings and inputs are the same.", style)?;
            print_changes(&changes, &before, &arguments)?;
        }
    }
    print::simulated(before.run.simulated || after.run.simulated);
    Ok(ExitCode::SUCCESS)
}

fn print_sentence(sentence: &str, style: Style) -> Result<()> {
    let escaped = match style.format {
        Format::Markdown => escape::markdown(sentence),
        Format::Latex => escape::tex(sentence),
        _ => escape::plain(sentence).into_owned(),
    };
    print::out(&format!("{escaped}\n\n"))
}

fn print_part(table: &Table, if_empty: &str, style: Style) -> Result<()> {
    if table.is_empty() {
        return print_sentence(if_empty, style);
    }
    style.table(table, None)?;
    print::out("\n")
}

fn shortened(table: &Table, arguments: &Arguments) -> Table {
    table.head(if arguments.all {
        table.len()
    } else {
        MOST_SHOWN
    })
}

fn print_ranks(ranks: &Table, before: &Results, arguments: &Arguments) -> Result<()> {
    if ranks.is_empty() {
        return print_sentence("No rank changed.", arguments.style);
    }
    let shown = shortened(ranks, arguments);
    let mut view = View::new(&shown, Some(before), None);
    if shown.len() < ranks.len() {
        view.caption = format!("{} of the {} ranks that changed", shown.len(), ranks.len());
    }
    arguments.style.view(&view)?;
    print::out("\n")
}

fn print_changes(changes: &Table, before: &Results, arguments: &Arguments) -> Result<()> {
    const COLUMNS: [&str; 8] = [
        "key",
        "moved",
        "before",
        "before_low",
        "before_high",
        "after",
        "after_low",
        "after_high",
    ];
    if changes.is_empty() {
        return print::out("No estimate moved.\n");
    }
    for note in diff::notes(changes)? {
        print_sentence(&note, arguments.style)?;
    }
    let shown = shortened(&changes.select(&COLUMNS)?, arguments);
    let mut view = View::new(&shown, Some(before), arguments.style.decimals);
    // The two runs may have different levels, so the caption names none.
    view.caption = format!(
        "{} of the {} estimates that differ, with their intervals",
        shown.len(),
        changes.len()
    );
    arguments.style.view(&view)
}
