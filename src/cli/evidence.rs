use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use super::open_results;
use super::print::{self, Format, Style};
use crate::analysis::evidence::{Evidence, Row};
use crate::base::error::{Error, Result};
use crate::base::escape::plain;
use crate::base::messages::ResultsFault;
use crate::base::spelling::{counted, excerpt};
use crate::results::Results;
use crate::study::schema::{ORIGIN, PROSE};
use crate::table::{Builder, Field, Table, Value, text};

/// List the rows behind an estimate, with the words that they were read from
///
/// Example:
///   mirrortest evidence results peer_score.alder_1_mini
///   mirrortest evidence results --search "built for phones"
///
/// Each row is printed with its id, which quote("ID") takes in a draft:
///   c7dad692a2f0  ratings: rater Alder 1, target Alder 1 Mini, score 6.0, axis capability, ...
///                 "It is a distilled model built for phones."
/// Results hold the models' words only if they were analysed with --with-replies.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A results folder
    results: PathBuf,
    /// The estimate's key, such as mean_ego
    #[arg(required_unless_present = "search")]
    key: Option<String>,
    /// Only the rows that have all these words, in any letter case
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    #[command(flatten)]
    style: Style,
}

/// The row's own values, without its words and its place.
fn values(row: &Row<'_>, results: &Results) -> String {
    let is_shown =
        |name: &str| !PROSE.contains(&name) && ORIGIN.iter().all(|field| field.name != name);
    let cells = row
        .sheet
        .column_names()
        .zip(&row.cells)
        .filter(|(name, value)| is_shown(name) && !value.is_missing());
    let shown: Vec<String> = cells
        .map(|(name, value)| format!("{name} {}", results.name(&value.to_string())))
        .collect();
    shown.join(", ")
}

fn paragraph(row: &Row<'_>, results: &Results) -> String {
    const LONGEST: usize = 400;
    let mut lines = format!(
        "{}  {}: {} ({})\n",
        row.id(),
        row.sheet.schema.name,
        plain(&values(row, results)),
        plain(&row.place())
    );
    for (label, words) in [("", row.words()), ("read: ", &row.passage())] {
        if !words.is_empty() && (label.is_empty() || words != row.words()) {
            lines += &format!("{:14}{label}\"{}\"\n", "", plain(&excerpt(words, LONGEST)));
        }
    }
    lines
}

/// With the columns of any of the rows' tables.
fn table(rows: &[Row<'_>]) -> Result<Table> {
    let mut fields = vec![
        text("id", "What quote() takes"),
        text("table", "The study's table"),
        text(
            "quote",
            "The row's own words, or else the reply that it was read from",
        ),
        text("passage", "The part of the reply that was read"),
    ];
    let (fixed, mut seen) = (fields.len(), BTreeSet::new());
    for row in rows.iter().filter(|row| seen.insert(row.sheet.schema.name)) {
        let is_new = |field: &&Field| fields.iter().all(|own| own.name != field.name);
        let new: Vec<Field> = row
            .sheet
            .table
            .fields()
            .iter()
            .filter(is_new)
            .cloned()
            .collect();
        fields.extend(new);
    }
    let mut table = Builder::new("evidence", "The rows behind it", fields.clone());
    for row in rows {
        let own = [
            row.id().into(),
            row.sheet.schema.name.into(),
            row.words().into(),
            row.passage().into(),
        ];
        table.push_values(
            own.into_iter()
                .chain(
                    fields[fixed..]
                        .iter()
                        .map(|field| row.get(&field.name).clone()),
                )
                .collect::<Vec<Value<'_>>>(),
        );
    }
    table.finish()
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let results = open_results(&arguments.results)?;
    let estimate = arguments
        .key
        .as_deref()
        .map(|key| results.require(key))
        .transpose()?;
    let evidence = Evidence::required(&results)?;
    let scopes = estimate.map(|estimate| evidence.scopes(estimate, &results));
    let mut rows: Vec<Row<'_>> = match &scopes {
        Some(scopes) => evidence.within(scopes).collect(),
        None => evidence.all_rows().collect(),
    };
    if let Some(query) = arguments.search.as_deref().map(str::to_lowercase) {
        rows.retain(|row| {
            let said = format!("{} {}", values(row, &results), row.words()).to_lowercase();
            query.split_whitespace().all(|word| said.contains(word))
        });
    }
    if rows.is_empty() && !evidence.has_words {
        return Err(Error::new(ResultsFault::NoRepliesKept));
    }
    match arguments.style.format {
        Format::Table => print::out(
            &rows
                .iter()
                .map(|row| paragraph(row, &results))
                .collect::<String>(),
        )?,
        _ => arguments.style.table(&table(&rows)?, None)?,
    }
    print::note(&format!("{}.", counted(rows.len(), "row")));
    if !evidence.has_words {
        print::note(
            "The models' words are not in these results. Analyse with --with-replies to read them.",
        );
    }
    print::simulated(results.run.simulated);
    Ok(ExitCode::SUCCESS)
}
