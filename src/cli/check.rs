use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::print::{self, Format, Style};
use super::{exit_status, open_results, read_draft};
use crate::base::error::{Error, Result};
use crate::base::escape::plain;
use crate::base::messages::ResultsFault;
use crate::base::spelling::counted;
use crate::claims::draft::passages::{self, Passage};
use crate::claims::{self, Checked, Verdict, draft};
use crate::output::render::Markup;
use crate::results::Results;
use crate::settings::Settings;
use crate::table::Table;

/// Judge stated claims, or check the figures and quotations in a draft
///
/// Example:
///   mirrortest check claims.toml --results results
///   mirrortest check draft.md --results results
///
/// The first prints each claim's verdict: holds, unsupported, contradicted or impossible. Claims that carry
/// their own figures need no results. The second finds each figure confirmed, wrong or unchecked. For the line
///   The models picked out their own text 61% of the time.
/// it prints
///   wrong      line 1: 61% should be 38% (lineup_accuracy)
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A .toml file of claims, or a draft: Markdown, Word (.docx), HTML, TeX or plain text
    claims: PathBuf,
    /// The results folder to check against
    #[arg(long)]
    results: Option<PathBuf>,
    /// The level for claims that carry their own figures
    #[arg(long, default_value_t = Settings::default().level)]
    level: f64,
    /// For a draft, also list the confirmed figures. JSON always has them all
    #[arg(long)]
    all: bool,
    /// For a draft, fail if any figure is unchecked, and not only if one is wrong
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    Settings {
        level: arguments.level,
        ..Settings::default()
    }
    .validate()?;
    let results = arguments.results.as_deref().map(open_results).transpose()?;
    print::simulated(
        results
            .as_ref()
            .is_some_and(|results| results.run.simulated),
    );
    let holds_claims = arguments
        .claims
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    match results {
        _ if holds_claims => check_claims(&arguments, results),
        Some(results) => check_draft(&arguments, &results),
        None => Err(Error::new(ResultsFault::DraftNeedsResults).at(arguments.claims.display())),
    }
}

fn check_claims(arguments: &Arguments, results: Option<Results>) -> Result<ExitCode> {
    let text = read_draft(&arguments.claims)?;
    let claims = claims::parse(&arguments.claims, &text)?;
    let results = results
        .map(|results| results.with_contrasts_named_in(&text))
        .transpose()?;
    let results = results.as_ref();
    let checked = claims::check(&claims, results, arguments.level)?;
    let table = Table::from_records(checked.iter().cloned())?;
    match arguments.style.format {
        Format::Table => {
            for Checked {
                verdict,
                text,
                reason,
                ..
            } in &checked
            {
                print::out(&format!(
                    "{:<13} {}\n{:<13} {}\n",
                    verdict.name(),
                    plain(text),
                    "",
                    plain(reason)
                ))?;
            }
        }
        Format::Markdown | Format::Latex => arguments
            .style
            .table(&table.select(&["text", "verdict", "reason"])?, results)?,
        Format::Json | Format::Csv => arguments.style.table(&table, None)?,
    }
    let holding = checked
        .iter()
        .filter(|claim| claim.verdict == Verdict::Holds)
        .count();
    print::note(&format!(
        "{holding} of {} held.",
        counted(claims.len(), "claim")
    ));
    Ok(exit_status(holding == claims.len()))
}

fn passages(path: &Path) -> Result<Vec<Passage>> {
    if path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("docx"))
    {
        return draft::word::passages(path);
    }
    let text = read_draft(path)?;
    if text.len() > draft::MOST_BYTES {
        return Err(Error::new(ResultsFault::DraftTooLarge {
            most: draft::MOST_BYTES,
        })
        .at(path.display()));
    }
    Ok(match Markup::of(&path.to_string_lossy()) {
        Some(Markup::Html) => passages::of_html(&text, 1),
        Some(Markup::Tex) => passages::of_tex(&text),
        _ => passages::of_markdown(&text),
    })
}

fn paragraph(figure: &draft::Checked) -> String {
    let about = match (&figure.should_be, &figure.key, figure.nearest.first()) {
        (Some(should_be), Some(key), _) => format!(" should be {should_be} ({key})"),
        (Some(should_be), None, _) => format!(" is {should_be}"),
        (None, Some(key), _) => format!(" ({key})"),
        (None, None, Some(nearest)) => format!(", perhaps {nearest}"),
        (None, None, None) => String::new(),
    };
    let other = figure
        .right_for
        .as_ref()
        .map_or(String::new(), |key| format!(", unless you mean {key}"));
    let said = format!("line {}: {}{about}{other}", figure.line, figure.text);
    format!(
        "{:<10} {}\n{:<10} {}\n",
        figure.verdict,
        plain(&said),
        "",
        plain(&figure.context)
    )
}

fn check_draft(arguments: &Arguments, results: &Results) -> Result<ExitCode> {
    use draft::Verdict::{Confirmed, Unchecked, Wrong};
    let mut figures = draft::check(&passages(&arguments.claims)?, results)?;
    let [confirmed, wrong, unchecked] = [Confirmed, Wrong, Unchecked].map(|verdict| {
        figures
            .iter()
            .filter(|figure| figure.verdict == verdict.name())
            .count()
    });
    let count = counted(figures.len(), "figure");
    figures.retain(|figure| {
        !figure.matched || arguments.all || arguments.style.format == Format::Json
    });
    match arguments.style.format {
        Format::Table => print::out(&figures.iter().map(paragraph).collect::<String>())?,
        Format::Json | Format::Csv => arguments
            .style
            .table(&Table::from_records(figures)?, None)?,
        _ => arguments.style.table(
            &Table::from_records(figures)?.select(&[
                "line",
                "text",
                "verdict",
                "should_be",
                "key",
                "context",
            ])?,
            None,
        )?,
    }
    print::note(&format!(
        "Of {count}: {confirmed} confirmed, {wrong} wrong, {unchecked} unchecked."
    ));
    if unchecked > 0 {
        print::note(
            "An unchecked figure may be wrong. Look it up yourself, or write it as a key for `mirrortest render`.",
        );
    }
    Ok(exit_status(
        wrong == 0 && (unchecked == 0 || !arguments.strict),
    ))
}
