use std::path::PathBuf;
use std::process::ExitCode;

use super::print;
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::messages::ResultsFault;
use crate::base::text_file::read_text;
use crate::output::render::{Markup, render};
use crate::results::Results;

/// Fill the numbers into a Markdown, HTML or TeX draft
///
/// Example:
///   mirrortest render draft.md --results results --out article.md
///
/// replaces {{ number("mean_ego") }} and likewise interval, sentence and table("leaderboard").
/// An unknown key is an error, and then nothing is written.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The draft. Its extension, or else that of --out, decides how names are escaped
    template: PathBuf,
    /// The results folder that the numbers come from
    #[arg(long)]
    results: PathBuf,
    /// The file to write (default: stdout)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments {
        template,
        results,
        out,
    } = arguments;
    if out
        .as_ref()
        .and_then(|out| out.canonicalize().ok())
        .is_some_and(|out| {
            template
                .canonicalize()
                .is_ok_and(|template| template == out)
        })
    {
        return Err(Error::new(ResultsFault::OutputIsDraft).at(template.display()));
    }
    let markup = [Some(&template), out.as_ref()]
        .into_iter()
        .flatten()
        .find_map(|path| Markup::of(&path.to_string_lossy()));
    let results = Results::open(results)?;
    print::simulated(results.run.simulated);
    let text = render(
        &template.display().to_string(),
        &read_text(&template)?,
        markup.unwrap_or(Markup::Markdown),
        results,
    )?;
    out.map_or_else(|| print::out(&text), |out| folder::write_file(&out, &text))?;
    Ok(ExitCode::SUCCESS)
}
