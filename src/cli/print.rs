//! Everything that the commands print.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use crate::analysis::replies::{self, Quality};
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::folder::to_json;
use crate::base::messages::ResultsFault;
use crate::base::spelling::counted;
use crate::base::warning::Warning;
use crate::output::summary;
use crate::output::view::View;
use crate::results::words::SIMULATED;
use crate::results::{Results, estimate};
use crate::study::problems;
use crate::table::{Record, Table, export};

#[derive(Clone, Copy, PartialEq, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
    Latex,
}

#[derive(Clone, Copy, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
pub struct Style {
    /// How to print; json and csv are unrounded
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Decimals to round to (default: 2 for scores, 0 for percentages)
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(0..=12))]
    pub decimals: Option<usize>,
}

impl Style {
    pub fn is_for_people(self) -> bool {
        !matches!(self.format, Format::Json | Format::Csv)
    }

    pub fn view(self, view: &View) -> Result<()> {
        out(&match self.format {
            Format::Markdown => view.markdown(),
            Format::Latex => view.latex(),
            _ => view.terminal(),
        })
    }

    pub fn table(self, table: &Table, results: Option<&Results>) -> Result<()> {
        match self.format {
            Format::Json => out(&to_json(&export::json(table))),
            Format::Csv => out(&export::csv_text(table)),
            _ => self.view(&View::new(table, results, self.decimals)),
        }
    }

    /// The main tables for people, or every estimate for a program.
    pub fn headlines(self, results: &Results) -> Result<()> {
        if !self.is_for_people() {
            return self.table(&estimate::to_table(&results.estimates)?, None);
        }
        for view in summary::views(results, self.decimals)? {
            self.view(&view)?;
            out("\n")?;
        }
        if self.format == Format::Table {
            for notice in summary::notices(results) {
                out(&format!("{}\n", escape::plain(&notice)))?;
            }
        }
        Ok(())
    }
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn out(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(ResultsFault::CannotPrint {
                cause: cause.to_string(),
            }))
        }
        _ => Ok(()),
    }
}

pub fn note(text: &str) {
    let lines: Vec<_> = text.lines().map(escape::plain).collect();
    let _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
}

fn labelled(label: &str, colour: u8, text: &str) {
    let has_colour = std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let _ = if has_colour {
        write!(std::io::stderr(), "\x1b[1;{colour}m{label}:\x1b[0m ")
    } else {
        write!(std::io::stderr(), "{label}: ")
    };
    note(text);
}

pub fn error(error: &Error) {
    labelled("error", 31, &error.to_string());
}

pub fn simulated(is_simulated: bool) {
    if is_simulated {
        note(SIMULATED);
    }
}

pub fn warn(text: &str) {
    labelled("warning", 33, text);
}

/// What a user should know after a folder has been written.
pub fn aftermath(
    warnings: &[Warning],
    problems: &Table,
    replies: Option<&Table>,
    folder: Option<&Path>,
) -> Result<()> {
    const MOST_WARNINGS: usize = 25;
    for warning in warnings.iter().take(MOST_WARNINGS) {
        warn(&warning.message);
    }
    if warnings.len() > MOST_WARNINGS {
        warn(&format!(
            "There are {} more; the results list them all in run.json.",
            warnings.len() - MOST_WARNINGS
        ));
    }
    if let Some(flawed) = replies
        .map(replies::flawed)
        .transpose()?
        .filter(|flawed| !flawed.is_empty())
    {
        let caption = "Models with replies that were not clean".to_owned();
        note(
            View {
                caption,
                ..View::new(&flawed, None, None)
            }
            .terminal()
            .trim_end(),
        );
    }
    if let Some(summary) = problems::summary(problems)? {
        let place = folder.map_or("the folder of --out".into(), |folder| {
            folder.join("problems.csv")
        });
        warn(&format!(
            "Rows with problems: {summary}. Each is listed in {}.",
            place.display()
        ));
    }
    Ok(())
}

pub fn cautions(results: &Results, folder: Option<&Path>) -> Result<()> {
    simulated(results.run.simulated);
    aftermath(
        &results.run.warning_details,
        &results.problems,
        results.table(Quality::NAME),
        folder,
    )
}

pub fn saved(results: &Results, folder: &Path) -> Result<()> {
    cautions(results, Some(folder))?;
    let entry = if results.settings.no_report {
        "estimates.csv"
    } else {
        "report.html"
    };
    let estimates = counted(results.estimates.len(), "estimate");
    note(&format!(
        "Wrote {estimates}. Start with {}.",
        folder.join(entry).display()
    ));
    Ok(())
}
