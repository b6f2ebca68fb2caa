use std::path::PathBuf;
use std::process::ExitCode;

use super::print::{self, Format, Style};
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::folder::to_json;
use crate::base::spelling::slug;
use crate::results::{Estimate, Results, estimate};

/// Print one number, its interval or its sentence
///
/// Example:
///   mirrortest get results lineup_accuracy --sentence
///   mirrortest get results --search "ego nano"
///
/// The first prints a sentence with the number and its interval. The second lists the keys with both words.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A results folder
    results: PathBuf,
    /// The estimate's key, such as mean_ego
    #[arg(required_unless_present = "search")]
    key: Option<String>,
    /// Print the interval instead
    #[arg(long, conflicts_with = "sentence")]
    interval: bool,
    /// Print a whole sentence instead
    #[arg(long)]
    sentence: bool,
    /// List the estimates whose key or description has all these words
    #[arg(long, value_name = "WORDS", conflicts_with = "key")]
    search: Option<String>,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (results, style) = (Results::open(&arguments.results)?, arguments.style);
    match &arguments.key {
        Some(key) => one(results.require(key)?, &results, &arguments)?,
        None => {
            let found = estimate::to_table(search(
                arguments.search.as_deref().unwrap_or_default(),
                &results,
            )?);
            let brief = found.select(&["key", "estimate", "conf_low", "conf_high", "n", "status"]);
            style.table(
                if style.is_for_people() {
                    &brief
                } else {
                    &found
                },
                Some(&results),
            )?;
        }
    }
    print::simulated(results.run.simulated);
    Ok(ExitCode::SUCCESS)
}

fn one(estimate: &Estimate, results: &Results, arguments: &Arguments) -> Result<()> {
    let Style { format, decimals } = arguments.style;
    let text = || match (arguments.interval, arguments.sentence) {
        (true, _) => results.interval(estimate, decimals),
        (_, true) => Ok(results.sentence(estimate, decimals)),
        _ => results.number(estimate, decimals),
    };
    match format {
        Format::Json => print::out(&to_json(&results.to_json(estimate, decimals))),
        Format::Csv => arguments.style.table(&estimate::to_table([estimate]), None),
        Format::Table => print::out(&format!("{}\n", escape::plain(&text()?))),
        Format::Markdown => print::out(&format!("{}\n", escape::markdown(&text()?))),
        Format::Latex => print::out(&format!("{}\n", escape::tex(&text()?))),
    }
}

fn search<'a>(query: &str, results: &'a Results) -> Result<Vec<&'a Estimate>> {
    let words: Vec<String> = query.split_whitespace().map(slug).collect();
    let having = |text: &dyn Fn(&Estimate) -> String| -> Vec<&'a Estimate> {
        results
            .estimates
            .iter()
            .filter(|estimate| {
                words
                    .iter()
                    .all(|word| text(estimate).replace('.', "_").contains(word))
            })
            .collect()
    };
    let found = Some(having(&|estimate| estimate.key.clone()))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| {
            having(&|estimate| {
                let aliases = results
                    .run
                    .aliases
                    .get(&estimate.subject)
                    .map(|names| names.join(" "))
                    .unwrap_or_default();
                slug(&format!("{} {aliases}", results.phrase(estimate)))
            })
        });
    let keys = results
        .estimates
        .iter()
        .map(|estimate| estimate.key.as_str());
    if found.is_empty() {
        Err(
            Error::new(format!("no key has the words \"{query}\"")).suggest(
                query,
                keys,
                "try fewer words",
            ),
        )
    } else {
        Ok(found)
    }
}
