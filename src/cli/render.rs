use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{open_results, print, read_draft};
use crate::base::error::{Error, Result};
use crate::base::folder;
use crate::base::messages::ResultsFault;
use crate::base::spelling::slug;
use crate::base::text_file::read_text;
use crate::output::render::{Markup, Rendered, has_keys, render, word};

/// Fill the numbers, names, quotations and figures into a draft
///
/// Example:
///   mirrortest render draft.md --results results --out article.docx
///
/// turns the draft's line
///   {{ top("peer_score", 1) }} leads, and the mean ego is {{ number("mean_ego") }}.
/// into
///   Basalt 1 leads, and the mean ego is 0.88.
/// An unknown key is an error, and then nothing is written. docs/writers.md lists the functions.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// The draft, in Markdown, HTML or TeX. Its extension, or else that of --out, decides how names are escaped
    template: PathBuf,
    /// The results folder that the numbers come from
    #[arg(long)]
    results: PathBuf,
    /// The file to write (default: stdout). From Markdown, a name that ends in .docx gives a Word file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Whether the article is to be a Word file. Text under the name of any other binary format would not open.
fn is_word(out: &Path, markup: Markup) -> Result<bool> {
    let extension = out
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let fault = match extension.as_str() {
        "docx" if matches!(markup, Markup::Markdown | Markup::Plain) => return Ok(true),
        "docx" => ResultsFault::WordNeedsMarkdown,
        "doc" | "odt" | "pdf" | "pptx" | "epub" => ResultsFault::FormatNotWritten { extension },
        _ => return Ok(false),
    };
    Err(Error::new(fault).at(out.display()))
}

fn write_pictures(rendered: &Rendered, article: &Path) -> Result<()> {
    for (name, picture) in &rendered.pictures {
        let path = article.with_file_name(name);
        if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
            folder::create(folder)?;
        }
        folder::replace_file(&path, picture)?;
    }
    Ok(())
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
    let mut named = [Some(&template), out.as_ref()].into_iter().flatten();
    let markup = named
        .find_map(|path| Markup::of(&path.to_string_lossy()))
        .unwrap_or(Markup::Markdown);
    let is_word = out.as_ref().map_or(Ok(false), |out| is_word(out, markup))?;
    let draft = read_draft(&template)?;
    let results = open_results(&results)?.with_contrasts_named_in(&draft)?;
    print::simulated(results.run.simulated);
    let article = out.as_ref().unwrap_or(&template);
    let pictures = format!(
        "{}_figures",
        slug(&article.file_stem().unwrap_or_default().to_string_lossy())
    );
    let markup = if is_word { Markup::Markdown } else { markup };
    let rendered = render(
        &template.display().to_string(),
        &draft,
        markup,
        &pictures,
        results,
    )?;
    for caution in &rendered.cautions {
        print::warn(caution);
    }
    match &out {
        // An article that quotes a key has one both before and after, and may be written again.
        Some(out) if is_draft(out) && !has_keys(&rendered.text) => {
            return Err(Error::new(ResultsFault::OutputHasKeys).at(out.display()));
        }
        Some(out) if is_word => {
            let picture = |path: &str| {
                rendered
                    .pictures
                    .get(path)
                    .cloned()
                    .or_else(|| std::fs::read(template.with_file_name(path)).ok())
            };
            folder::replace_file(out, &word::from_markdown(&rendered.text, &picture)?)?;
        }
        Some(out) => {
            write_pictures(&rendered, out)?;
            folder::replace_file(out, rendered.text.as_bytes())?;
        }
        None => {
            write_pictures(&rendered, &template)?;
            print::out(&rendered.text)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    matches!((first.canonicalize(), second.canonicalize()), (Ok(first), Ok(second)) if first == second)
}

fn is_draft(path: &Path) -> bool {
    path.is_file() && read_text(path, &mut Vec::new()).is_ok_and(|text| has_keys(&text))
}
