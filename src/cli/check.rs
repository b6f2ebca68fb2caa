use std::path::PathBuf;
use std::process::ExitCode;

use super::exit_status;
use super::print::{self, Format, Style};
use crate::base::error::{Error, Result};
use crate::base::escape::plain;
use crate::base::spelling::counted;
use crate::base::text_file::read_text;
use crate::claims::{self, Judgement, Verdict, draft, judge};
use crate::results::Results;
use crate::settings::Settings;

/// Judge stated claims, or look up the numbers in a draft
///
/// Example:
///   mirrortest check claims.toml --results results
///   mirrortest check draft.md --results results
///
/// The first prints each claim's verdict: holds, unsupported, contradicted or impossible. Claims that carry
/// their own figures need no results. The second lists the draft's numbers that match no estimate.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A .toml file of claims, or a draft in any other text format
    claims: PathBuf,
    /// The results folder to check against
    #[arg(long)]
    results: Option<PathBuf>,
    /// The level for claims that carry their own figures
    #[arg(long, default_value_t = Settings::default().level)]
    level: f64,
    /// For a draft, also list the numbers that match, and what they match
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    Settings {
        level: arguments.level,
        ..Settings::default()
    }
    .validate()?;
    let results = arguments.results.as_ref().map(Results::open).transpose()?;
    print::simulated(
        results
            .as_ref()
            .is_some_and(|results| results.run.simulated),
    );
    if !arguments
        .claims
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    {
        let no_results = || {
            Error::new("a draft can only be checked against results")
                .at(arguments.claims.display())
                .help("give --results, or a .toml file of claims")
        };
        return check_draft(&arguments, &results.ok_or_else(no_results)?);
    }
    let claims = claims::read(&arguments.claims)?;
    let judgements: Vec<Judgement> = claims
        .iter()
        .map(|claim| judge(claim, results.as_ref(), arguments.level))
        .collect::<Result<_>>()?;
    let table = claims::to_table(&claims, &judgements);
    match arguments.style.format {
        Format::Table => table.rows().try_for_each(|row| {
            print::out(&format!(
                "{:<13} {}\n{:<13} {}\n",
                row.text("verdict"),
                plain(row.text("text")),
                "",
                plain(row.text("reason"))
            ))
        })?,
        Format::Markdown | Format::Latex => arguments.style.table(
            &table.select(&["text", "verdict", "reason"]),
            results.as_ref(),
        )?,
        Format::Json | Format::Csv => arguments.style.table(&table, None)?,
    }
    let holding = judgements
        .iter()
        .filter(|judged| judged.verdict == Verdict::Holds)
        .count();
    print::note(&format!(
        "{holding} of {} held.",
        counted(claims.len(), "claim")
    ));
    Ok(exit_status(holding == claims.len()))
}

fn check_draft(arguments: &Arguments, results: &Results) -> Result<ExitCode> {
    let numbers = draft::check(&read_text(&arguments.claims)?, results);
    let unmatched = numbers.filtered(|row| row.flag("matched") == Some(false));
    let shown = if arguments.all { &numbers } else { &unmatched };
    if !shown.is_empty() || !arguments.style.is_for_people() {
        arguments.style.table(shown, None)?;
    }
    print::note(&format!(
        "{} of {} matched no estimate. A match can be a coincidence: --all shows what each matched.",
        unmatched.len(),
        counted(numbers.len(), "number")
    ));
    Ok(exit_status(unmatched.is_empty()))
}
