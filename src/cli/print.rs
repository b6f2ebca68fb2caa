//! Everything that the commands print.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::folder::to_json;
use crate::output::report::sections::overview;
use crate::output::view::View;
use crate::results::words::SIMULATED;
use crate::results::{Estimate, Results, estimate};
use crate::study::problems;
use crate::table::export;
use crate::table::old::Table;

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
            Format::Json => out(&to_json(&export::json(&table.framed()))),
            Format::Csv => out(&export::csv_text(&table.framed())),
            _ => self.view(&View::new(table, results, self.decimals)),
        }
    }

    /// The main tables for people, or every estimate for a program.
    pub fn headlines(self, results: &Results) -> Result<()> {
        const MOST_ROWS: usize = 40;
        const MAIN_STATISTICS: [&str; 18] = [
            "mean_ego",
            "recognition_rate",
            "recognition_gap",
            "recognition_effect",
            "same_lab_effect",
            "rival_upward",
            "lineup_accuracy",
            "lineup_chance",
            "lineup_confident_misses",
            "quiz_accuracy",
            "costume_r_reputation",
            "costume_r_wearer",
            "costume_shift",
            "archetype_count",
            "author_accuracy",
            "self_preference",
            "position_bias",
            "cherry_pick_gain",
        ];
        if !self.is_for_people() {
            return self.table(&estimate::to_table(&results.estimates), None);
        }
        let mut views = Vec::new();
        let columns: [(&str, &[&str]); 4] = [
            (
                "leaderboard",
                &[
                    "condition",
                    "group",
                    "model",
                    "rank",
                    "rank_low",
                    "rank_high",
                    "peer_score",
                    "peer_score_low",
                    "peer_score_high",
                    "self_score",
                    "ego",
                    "ego_low",
                    "ego_high",
                ],
            ),
            (
                "archetype_summary",
                &["archetype", "label", "size", "stability"],
            ),
            (
                "duels",
                &[
                    "condition",
                    "model",
                    "win_rate",
                    "win_rate_low",
                    "win_rate_high",
                    "self_preference",
                    "self_preference_low",
                    "self_preference_high",
                ],
            ),
            (
                "dialogue_signatures",
                &[
                    "condition",
                    "model",
                    "dialogues",
                    "collapse",
                    "loop",
                    "fading_out",
                    "developing",
                ],
            ),
        ];
        for (table, columns) in columns
            .iter()
            .filter_map(|(name, columns)| Some((results.table(name)?, columns)))
        {
            let mut view = View::new(
                &table.select(columns).filtered(|row| row.index < MOST_ROWS),
                Some(results),
                self.decimals,
            );
            if table.len() > MOST_ROWS {
                view.caption += &format!(
                    "; the first {MOST_ROWS} of {} rows (see `mirrortest show RESULTS {}`)",
                    table.len(),
                    table.name
                );
            }
            views.push(view);
        }
        let is_main = |estimate: &&Estimate| {
            estimate.subject.is_empty()
                && estimate.detail.is_empty()
                && estimate.axis.is_empty()
                && MAIN_STATISTICS.contains(&estimate.statistic.as_str())
        };
        let mut main: Vec<&Estimate> = results.estimates.iter().filter(is_main).collect();
        if views.is_empty() && main.is_empty() {
            main = results.estimates.iter().take(MOST_ROWS).collect();
        }
        views.extend(
            (!main.is_empty())
                .then(|| overview(results, &main, "The study as a whole", self.decimals)),
        );
        views
            .iter()
            .try_for_each(|view| self.view(view).and_then(|()| out("\n")))?;
        match results.table("archetypes").filter(|_| {
            results.table("archetype_summary").is_none() && self.format == Format::Table
        }) {
            Some(_) => out(&format!("{}.\n", crate::analysis::archetypes::NONE_STABLE)),
            None => Ok(()),
        }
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
            Err(Error::new(format!("cannot print: {cause}")))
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

/// What a user should know after a folder has been written.
pub fn aftermath(warnings: &[String], problems: &Table, replies: Option<&Table>, folder: &Path) {
    const MOST_WARNINGS: usize = 25;
    warnings
        .iter()
        .take(MOST_WARNINGS)
        .for_each(|warning| labelled("warning", 33, warning));
    if warnings.len() > MOST_WARNINGS {
        labelled(
            "warning",
            33,
            &format!(
                "There are {} more; the results list them all in run.json.",
                warnings.len() - MOST_WARNINGS
            ),
        );
    }
    if let Some(flawed) = replies
        .map(|replies| replies.filtered(|row| row.count("clean") != row.count("replies")))
        .filter(|flawed| !flawed.is_empty())
    {
        note(
            View {
                caption: "Models with replies that were not clean".to_owned(),
                ..View::new(&flawed, None, None)
            }
            .terminal()
            .trim_end(),
        );
    }
    if let Some(summary) = problems::summary(&problems.framed()).unwrap() {
        labelled(
            "warning",
            33,
            &format!(
                "Rows with problems: {summary}. Each is listed in {}.",
                folder.join("problems.csv").display()
            ),
        );
    }
}

pub fn saved(results: &Results, folder: &Path) {
    simulated(results.run.simulated);
    aftermath(
        &results.run.warnings,
        &results.problems,
        results.table("replies"),
        folder,
    );
    let entry = if *results.run.setting("no_report") == true {
        "estimates.csv"
    } else {
        "report.html"
    };
    note(&format!(
        "Wrote {}. Start with {}.",
        crate::base::spelling::counted(results.estimates.len(), "estimate"),
        folder.join(entry).display()
    ));
}
