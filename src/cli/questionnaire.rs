use std::path::PathBuf;
use std::process::ExitCode;

use super::print;
use crate::base::error::Result;
use crate::base::escape::{plain, shell};
use crate::questionnaire::{self, Plan};

/// Write the survey's prompts as batch request files
///
/// Example:
///   mirrortest questionnaire models.csv --provider openai --out round1
///   mirrortest import models.csv round1 results1.jsonl --scale 1:10 --out store1
///   mirrortest questionnaire models.csv --provider openai --store store1 --out round2
///
/// Round 1 is the ballots. Round 2 is the self-ratings, quiz, line-ups and costumes. You send the requests.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A models table
    roster: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    plan: Plan,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { roster, out, plan } = arguments;
    questionnaire::write(&roster, &plan, &out)?
        .iter()
        .try_for_each(|note| print::out(&format!("{}\n", plain(note))))?;
    let [earlier, folder] =
        [plan.store.as_ref().unwrap_or(&roster), &out].map(|path| shell(&path.to_string_lossy()));
    print::note(&format!(
        "When the results are back: mirrortest import {earlier} {folder} RESULTS... --scale={} --axes {} --out STORE",
        plan.scale,
        shell(&plan.axes.join(","))
    ));
    Ok(ExitCode::SUCCESS)
}
