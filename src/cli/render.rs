use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{open_results, print, read_draft};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::messages::ResultsFault;
use crate::base::text_file::read_text;
use crate::output::render::{Markup, Rendered, has_keys, render};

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
    if out.as_ref().is_some_and(|out| is_same_file(out, &template)) {
        return Err(Error::new(ResultsFault::OutputIsDraft).at(template.display()));
    }
    let markup = [Some(&template), out.as_ref()]
        .into_iter()
        .flatten()
        .find_map(|path| Markup::of(&path.to_string_lossy()));
    let results = open_results(&results)?;
    print::simulated(results.run.simulated);
    let Rendered { text, cautions } = render(
        &template.display().to_string(),
        &read_draft(&template)?,
        markup.unwrap_or(Markup::Markdown),
        results,
    )?;
    for caution in &cautions {
        print::warn(caution);
    }
    match out {
        // An article that quotes a key has one both before and after, and may be written again.
        Some(out) if is_draft(&out) && !has_keys(&text) => {
            return Err(Error::new(ResultsFault::OutputHasKeys).at(out.display()));
        }
        Some(out) => folder::replace_file(&out, &text)?,
        None => print::out(&text)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    matches!((first.canonicalize(), second.canonicalize()), (Ok(first), Ok(second)) if first == second)
}

fn is_draft(path: &Path) -> bool {
    path.is_file() && read_text(path, &mut Vec::new()).is_ok_and(|text| has_keys(&text))
}
