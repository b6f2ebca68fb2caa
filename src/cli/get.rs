use std::path::PathBuf;
use std::process::ExitCode;

use super::open_results;
use super::print::{self, Format, Style};
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::folder::to_json;
use crate::base::messages::ResultsFault;
use crate::base::spelling::slug;
use crate::results::{Estimate, Results, estimate};

/// Print one number, its interval or its sentence
///
/// Example:
///   mirrortest get results lineup_accuracy --sentence
///   mirrortest get results --search "ego nano"
///
/// On the demo's results, the first prints
///   In simulated data, the line-up accuracy is 38% (95% CI 21% to 59%).
/// The second lists the keys that have both words.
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
    let results = open_results(&arguments.results)?
        .with_contrasts_named_in(arguments.key.as_deref().unwrap_or_default())?;
    let style = arguments.style;
    match &arguments.key {
        Some(key) => one(results.require(key)?, &results, &arguments)?,
        None => {
            let found = estimate::to_table(search(
                arguments.search.as_deref().unwrap_or_default(),
                &results,
            )?)?;
            let brief =
                found.select(&["key", "estimate", "conf_low", "conf_high", "n", "status"])?;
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
    for caution in results.cautions(estimate) {
        print::warn(&caution.message);
    }
    let text = || wording(estimate, results, arguments);
    match format {
        Format::Json => print::out(&to_json(&results.to_json(estimate, decimals))),
        Format::Csv => arguments
            .style
            .table(&estimate::to_table([estimate])?, None),
        Format::Table => print::out(&format!("{}\n", escape::plain(&text()?))),
        Format::Markdown => print::out(&format!("{}\n", escape::markdown(&text()?))),
        Format::Latex => print::out(&format!("{}\n", escape::tex(&text()?))),
    }
}

fn wording(estimate: &Estimate, results: &Results, arguments: &Arguments) -> Result<String> {
    let decimals = arguments.style.decimals;
    if arguments.interval {
        results.interval(estimate, decimals)
    } else if arguments.sentence {
        Ok(results.sentence(estimate, decimals))
    } else {
        results.number(estimate, decimals)
    }
}

/// What an estimate is of, with its model's other names.
fn description(estimate: &Estimate, results: &Results) -> String {
    let aliases = results
        .run
        .aliases
        .get(&estimate.subject)
        .map(|names| names.join(" "))
        .unwrap_or_default();
    slug(&format!("{} {aliases}", results.phrase(estimate)))
}

/// The estimates whose key has all the words, or else those whose description has.
fn search<'a>(query: &str, results: &'a Results) -> Result<Vec<&'a Estimate>> {
    let words: Vec<String> = query.split_whitespace().map(slug).collect();
    let has_all = |text: String| words.iter().all(|word| text.contains(word));
    let all = results.keyed().filter(|estimate| {
        query.contains("numerator") || results.origin(estimate).key == estimate.key
    });
    let mut found: Vec<&Estimate> = all
        .clone()
        .filter(|estimate| has_all(estimate.key.replace('.', "_")))
        .collect();
    if found.is_empty() {
        found = all
            .filter(|estimate| has_all(description(estimate, results)))
            .collect();
    }
    if found.is_empty() {
        let fault = ResultsFault::NoKeyHasWords {
            words: query.to_owned(),
        };
        return Err(Error::new(fault).or_nearest(query, results.keys()));
    }
    Ok(found)
}
