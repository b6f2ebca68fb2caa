//! From files to a study's tidy tables.

mod answer_format;
mod builder;
mod calls;
mod catalogue;
mod cells;
mod chats;
mod checks;
mod containers;
mod duplicates;
pub mod example;
pub mod files;
mod filter;
mod frames;
mod fuel;
pub mod inputs;
mod join;
mod kept;
mod layout;
mod limits;
pub mod options;
mod overflow;
mod partitions;
mod plain;
mod profiles;
pub mod recipe;
mod registry;
pub mod reply;
mod rules;
mod sources;
mod spellings;
mod stores;
mod summaries;
mod tidy;
mod trials;
mod unread;
pub mod values;

use std::path::Path;

pub use options::{Duplicates, ImportOptions, ScoreScale};

use crate::base::error::{Error, Result};
use crate::base::messages::ImportFault;
use crate::study::problems::{Listed, Origin, Outcome};
use crate::study::schema::{MODELS, RATINGS, SCHEMAS, SELF_RATINGS};
use crate::study::{About, Study};
use crate::table::Table;
use builder::{Builder, Log};
use frames::Tables;
use inputs::Inputs;
use sources::Opened;

/// Reads files, folders, globs, a `study.toml` or a store into a study.
pub fn import(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &ImportOptions,
) -> Result<Study> {
    let paths: Vec<_> = paths.into_iter().collect();
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    from_inputs(Inputs::gather(&paths, options)?, options)
}

/// Reads files that are in memory, each given as its name and its content, such as `ratings.csv` or an Arrow stream.
pub fn import_bytes(
    files: impl IntoIterator<Item = (impl Into<String>, Vec<u8>)>,
    options: &ImportOptions,
) -> Result<Study> {
    let mut inputs = Inputs::gather(&[], options)?;
    for (name, content) in files {
        inputs.add_bytes(name.into(), content, options)?;
    }
    from_inputs(inputs, options)
}

pub fn from_inputs(mut inputs: Inputs, options: &ImportOptions) -> Result<Study> {
    inputs.options.validate()?;
    let is_strict = inputs.options.strict;
    let stores = inputs.stores.iter();
    let changes: Vec<_> = stores
        .flat_map(|store| store.folder_warnings.clone())
        .collect();
    let study = match inputs.stores.len() {
        1 if inputs.sources.is_empty()
            && options.change_nothing()
            && !inputs.stores[0].is_edited =>
        {
            inputs.stores.remove(0)
        }
        _ => build(inputs).map_err(|error| error.noting(&changes))?,
    };
    if is_strict && let Some(loss) = first_loss(&study.problems)? {
        let fault = ImportFault::LossUnderStrict {
            column: loss.column.to_owned(),
            value: loss.value.to_owned(),
            reason: loss.reason.to_owned(),
        };
        return Err(Error::new(fault).at(origin(&loss)));
    }
    Ok(study)
}

fn build(mut inputs: Inputs) -> Result<Study> {
    let builder = read_rows(&mut inputs)?;
    let Inputs {
        mut about,
        options,
        sources,
        stores,
    } = inputs;
    let Builder {
        tables,
        unread,
        responses,
        mut log,
        calls,
        stored,
        overflow,
        ..
    } = builder;
    let mut tables = frames::finish(tables, unread, &mut log)?;
    let overflowed = overflow
        .map(|overflow| overflow.finish(&mut tables))
        .transpose()?
        .flatten();
    spellings::unify_labels(&mut tables, &mut log)?;
    spellings::unify_shown_names(&mut tables)?;
    unread::check_guesses(&mut tables, &mut log)?;
    let unread = unread::set_aside(&mut tables)?;
    let responses = responses.finish()?;

    let mut scales = sources.iter().filter_map(|source| source.options.scale);
    if let Some(scale) = options.scale.or_else(|| scales.next()) {
        about.scale = Some([scale.min, scale.max]);
    }
    settle(&mut tables, &stored, &options, &mut about, &mut log)?;
    for schema in [&RATINGS, &SELF_RATINGS]
        .into_iter()
        .filter(|_| about.scale.is_none())
    {
        match (&overflowed, tables.get(schema.name)) {
            (Some(overflowed), _) if *schema == RATINGS => overflowed.warn_of_outliers(&mut log)?,
            (_, Some(table)) => checks::warn_of_outliers(table, &mut log)?,
            _ => {}
        }
    }
    about.warnings.extend(log.warnings);
    let problems = stores::with_earlier_problems(&stores, &calls, log.problems.finish()?)?;

    let is_roster_only = tables.keys().all(|name| *name == MODELS.name) && !problems.is_empty();
    let lost_everything = tables.is_empty() || (is_roster_only && sources.len() > 1);
    if lost_everything {
        return Err(match reply::none_usable(&responses, &problems)? {
            Some(error) => error,
            None => nothing_usable(first_loss(&problems)?),
        });
    }
    let study = Study::new(
        about,
        tables.into_values().chain(unread).chain([responses]),
        problems,
    );
    Ok(match overflowed {
        Some(overflowed) => study.with_stored_ratings(overflowed.stored),
        None => study,
    })
}

/// Everything that can be decided one row at a time.
fn read_rows(inputs: &mut Inputs) -> Result<Builder> {
    let mut builder = Builder::new(&inputs.kept());
    let mut opened = Vec::new();
    for store in &inputs.stores {
        stores::inherit(&mut inputs.about, &store.about);
        inputs.about.warnings.extend(store.folder_warnings.clone());
        opened.extend(stores::open(store, &inputs.options, &mut builder)?);
    }
    for source in &inputs.sources {
        opened.extend(sources::open(source, &mut inputs.about, &mut builder)?);
    }
    sources::check_maps_are_used(inputs, &opened)?;
    inputs
        .about
        .other_columns
        .extend(sources::other_columns(inputs, &opened)?);

    // Names are matched to the roster as rows come in, so it goes first.
    let (rosters, others): (Vec<Opened>, Vec<Opened>) =
        opened.into_iter().partition(Opened::is_roster);
    for roster in &rosters {
        builder.keep(&MODELS, &roster.measures());
    }
    sources::add_all(rosters, &mut builder)?;
    builder.fix_roster()?;
    sources::add_all(others, &mut builder)?;
    for store in &inputs.stores {
        stores::keep_unread(store, &mut builder)?;
    }
    Ok(builder)
}

/// Everything that needs whole tables.
fn settle(
    tables: &mut Tables,
    stored: &[duplicates::Stored],
    options: &ImportOptions,
    about: &mut About,
    log: &mut Log,
) -> Result<()> {
    for schema in SCHEMAS {
        if let Some(table) = tables.get_mut(schema.name) {
            duplicates::resolve(table, schema, options, stored, log)?;
        }
    }
    if let Some(ratings) = tables.get(RATINGS.name) {
        checks::one_group_each(ratings)?;
    }
    profiles::complete(tables, options, about, log)?;
    if !tables.contains_key(MODELS.name) {
        spellings::warn_of_lookalike_names(tables, log)?;
    }
    spellings::warn_of_lookalike_items(tables, log)
}

/// The first problem that cost a row or a value.
fn first_loss(problems: &Table) -> Result<Option<Listed<'_>>> {
    const LOSSES: [Outcome; 3] = [Outcome::LeftOut, Outcome::Missing, Outcome::KeptInPart];
    let listed: Vec<Listed<'_>> = problems.records()?;
    Ok(listed
        .into_iter()
        .find(|problem| LOSSES.contains(&problem.outcome)))
}

fn origin(problem: &Listed<'_>) -> Origin {
    Origin::new(problem.file, problem.line, problem.record)
}

fn nothing_usable(first_loss: Option<Listed<'_>>) -> Error {
    let Some(loss) = first_loss else {
        return Error::new(ImportFault::NoInputRows);
    };
    let fault = ImportFault::NoUsableRow {
        column: loss.column.to_owned(),
        value: loss.value.to_owned(),
        reason: loss.reason.to_owned(),
    };
    Error::new(fault).at(origin(&loss))
}
