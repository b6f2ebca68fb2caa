//! Gathers the sections' findings into results.

use std::collections::BTreeMap;

use super::context::Context;
use super::findings::{Finding, Findings};
use super::section::SectionSpec;
use super::{adjust, census, concerns, pivot, replies};
use crate::base::error::Result;
use crate::base::escape::shell;
use crate::base::folder::as_argument;
use crate::base::parallel;
use crate::results::{Estimate, Results, Run, Statistic, keys};
use crate::settings::TF_IDF;
use crate::stats::{Fallback, MonteCarlo};
use crate::study::Study;
use crate::study::problems::Listed;
use crate::study::schema::SCHEMAS;
use crate::table::parquet::FORMAT_VERSION;
use crate::table::{Builder, Table, record};

/// What the engine knows of an estimate beyond its columns.
pub(super) struct Workings {
    pub monte_carlo: Option<MonteCarlo>,
    pub fallbacks: Vec<Fallback>,
    detail_name: Option<String>,
}

record! {
    /// How far each bootstrap interval would move under another seed
    pub struct Wobble<'a> in "monte_carlo" {
        /// The estimate
        key: &'a str,
        /// The standard error of the interval's lower end, from the luck of the draws
        error_low: f64,
        /// The same for the upper end
        error_high: f64,
        /// Draws on which the statistic had no value
        undefined_draws: usize,
    }
}

record! {
    /// Every bootstrap draw
    struct SavedDraw<'a> in "draws" {
        /// The estimate
        key: &'a str,
        /// The draw, from 1
        draw: usize,
        /// The statistic on that draw
        value: f64,
    }
}

pub(super) fn results(
    context: &Context<'_>,
    mut sections: Vec<(&SectionSpec, Findings)>,
) -> Result<Results> {
    let mut run = run(context)?;
    let mut problems = Builder::of::<Listed<'_>>();
    let notes = context.loaded_ratings().map(|ratings| &ratings.notes);
    for findings in notes
        .into_iter()
        .chain(sections.iter().map(|(_, findings)| findings))
    {
        problems.extend(
            findings
                .problems
                .iter()
                .map(|(origin, problem)| problem.at(origin)),
        );
    }

    let (mut estimates, mut workings) = (Vec::new(), Vec::new());
    for (section, findings) in &mut sections {
        for finding in findings.found.drain(..) {
            let statistic = finding.label.statistic;
            if !run.statistics.contains_key(&*statistic.name) {
                run.statistics.insert(
                    statistic.name.to_string(),
                    Statistic {
                        form: finding.label.form,
                        ..section.own(statistic)
                    },
                );
            }
            let (estimate, working) = estimate(finding, context);
            estimates.push(estimate);
            workings.push(working);
        }
    }
    let mut models: Vec<String> = context.filters.excluded.iter().cloned().collect();
    models.extend(
        context
            .loaded_ratings()
            .into_iter()
            .flat_map(|ratings| ratings.models()),
    );
    keys::assign(&mut estimates, &models);
    for (estimate, working) in estimates.iter().zip(&workings) {
        run.detail_names.extend(
            working
                .detail_name
                .clone()
                .map(|name| (estimate.key.clone(), name)),
        );
    }
    adjust::over_subjects(&mut estimates, &run);
    for warning in concerns::warnings(context, &sections, &run, &estimates, &workings)? {
        run.warn(warning);
    }

    let mut tables = Vec::new();
    if context.focus.wants_tables() {
        tables = parallel::on_one_thread(|| section_tables(sections, &estimates, context))?;
        tables.extend(replies::quality(context.study)?);
        tables.push(wobbles(&estimates, &workings)?);
        tables.retain(|table| !table.is_empty());
    }
    let draws = context
        .settings
        .save_draws
        .then(|| draws(&estimates, &workings))
        .transpose()?;
    let mut problems = problems.finish()?;
    problems = if problems.is_empty() {
        context.study.problems.clone()
    } else {
        context.study.problems.append(&problems)?
    };
    let mut results = Results::new(estimates, tables, problems, run)?;
    results.draws = draws;
    results.rows = Some(context.study.with_tables([]));
    Ok(results)
}

/// What can be said of the run before any section's findings are in.
fn run(context: &Context<'_>) -> Result<Run> {
    let (study, about) = (context.study, &context.study.about);
    let mut settings = context.settings.clone();
    if settings.embeddings != TF_IDF {
        settings.embeddings = as_argument(settings.embeddings.as_ref());
    }
    let words = about
        .arguments
        .iter()
        .cloned()
        .chain(settings.arguments(&study.settings()?));
    let words: String = words.map(|word| format!(" {}", shell(&word))).collect();
    let command = if about.arguments.is_empty() {
        "demo"
    } else {
        "analyze"
    };
    // Results cannot replace their own input.
    let is_taken = about
        .arguments
        .iter()
        .any(|word| word.trim_start_matches("./").split('/').next() == Some("results"));
    let out = if is_taken { "reproduced" } else { "results" };
    let mut run = Run {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        format_version: FORMAT_VERSION,
        title: about.title.clone(),
        credit: about.credit.clone(),
        licence: about.licence.clone(),
        simulated: about.simulated,
        command: format!("mirrortest {command}{words} --out {out}"),
        seed: settings.seed,
        settings: settings.to_map(),
        scale: about.scale,
        inputs: about.inputs.clone(),
        rows: if context.focus.wants_tables() {
            sizes(study)?
        } else {
            study.sizes()
        },
        parts: context
            .loaded_ratings()
            .map(|ratings| ratings.parts())
            .unwrap_or_default(),
        ..Run::default()
    };
    census::add_names(&mut run, context)?;
    if context.focus.wants_tables() {
        census::add_sizes(&mut run, context)?;
    }
    for warning in &about.warnings {
        run.warn(warning.clone());
    }
    Ok(run)
}

/// The rows of each table, with the trials that have no verdict counted apart, as they are in a store.
fn sizes(study: &Study) -> Result<BTreeMap<String, usize>> {
    let mut sizes = study.sizes();
    for schema in SCHEMAS {
        if let Some(is_answered) = schema.is_answered()
            && let Some(table) = study.table(schema.name)?
        {
            let read = table.filter(is_answered)?.len();
            sizes.extend([
                (schema.name.to_owned(), read),
                (schema.unread_name(), table.len() - read),
            ]);
        }
    }
    sizes.retain(|_, rows| *rows > 0);
    Ok(sizes)
}

fn estimate(finding: Finding, context: &Context<'_>) -> (Estimate, Workings) {
    let Finding {
        label,
        axis,
        condition,
        inference,
    } = finding;
    let inference = context.bounded(label.statistic, inference);
    let estimate = Estimate {
        statistic: label.statistic.name.to_string(),
        subject: label.subject,
        detail: label.detail,
        axis,
        condition,
        ..Estimate::new(&inference, label.n, context.level)
    };
    (
        estimate,
        Workings {
            monte_carlo: inference.monte_carlo,
            fallbacks: inference.fallbacks,
            detail_name: label.detail_name,
        },
    )
}

fn section_tables(
    sections: Vec<(&SectionSpec, Findings)>,
    estimates: &[Estimate],
    context: &Context<'_>,
) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for (section, findings) in sections {
        section.each_pivot(|pivot| {
            tables.extend(pivot::table(pivot, estimates, context)?);
            Ok(())
        })?;
        for table in findings.tables {
            tables.push(table.finish()?);
        }
    }
    Ok(tables)
}

fn bootstrapped<'a>(
    estimates: &'a [Estimate],
    workings: &'a [Workings],
) -> impl Iterator<Item = (&'a str, &'a MonteCarlo)> {
    let pairs = estimates.iter().zip(workings);
    pairs.filter_map(|(estimate, working)| {
        Some((estimate.key.as_str(), working.monte_carlo.as_ref()?))
    })
}

fn wobbles(estimates: &[Estimate], workings: &[Workings]) -> Result<Table> {
    Table::from_records(bootstrapped(estimates, workings).map(|(key, run)| Wobble {
        key,
        error_low: run.errors[0],
        error_high: run.errors[1],
        undefined_draws: run.undefined,
    }))
}

fn draws(estimates: &[Estimate], workings: &[Workings]) -> Result<Table> {
    let mut table = Builder::of::<SavedDraw<'_>>();
    for (key, run) in bootstrapped(estimates, workings) {
        let values = run.draws.iter().flat_map(|draws| draws.iter());
        table.extend(
            values
                .zip(1..)
                .map(|(&value, draw)| SavedDraw { key, draw, value }),
        );
    }
    table.finish()
}
