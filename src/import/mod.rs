//! From files to a study's tidy tables.

mod builder;
mod chats;
mod checks;
mod containers;
mod duplicates;
pub mod example;
pub mod files;
mod filter;
pub mod inputs;
mod layout;
mod limits;
pub mod options;
mod profiles;
pub mod recipe;
pub mod reply;
mod rules;
mod sources;
mod tidy;
pub mod values;

use std::path::Path;

pub use options::{Duplicates, ImportOptions, ScoreScale};

use crate::base::error::{Error, Result};
use crate::study::problems::Outcome;
use crate::study::roster::Roster;
use crate::study::schema::{MODELS, RATINGS, SCHEMAS};
use crate::study::{About, Study};
use crate::table::old::Table;
use builder::Builder;
use inputs::Inputs;
use sources::Opened;

/// Reads files, folders, globs, a `study.toml` or a store into a study.
pub fn import(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &ImportOptions,
) -> Result<Study> {
    options.validate()?;
    let paths: Vec<_> = paths.into_iter().collect();
    let mut inputs = Inputs::gather(
        &paths.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
        options,
    )?;
    let changes_nothing = ImportOptions {
        strict: false,
        ..options.clone()
    } == ImportOptions::default();
    let is_strict = inputs.options.strict;
    let study = match inputs.stores.len() {
        1 if inputs.sources.is_empty() && changes_nothing => inputs.stores.remove(0),
        _ => build(inputs)?,
    };
    if is_strict {
        refuse_any_loss(&study.problems.old())?;
    }
    Ok(study)
}

pub(crate) fn build(inputs: Inputs) -> Result<Study> {
    let Inputs {
        mut about,
        options,
        sources,
        stores,
    } = inputs;
    let mut builder = Builder::new();
    let mut opened = Vec::new();
    for store in &stores {
        inherit(&mut about, &store.about);
        opened.extend(sources::from_store(store, &options, &mut builder)?);
    }
    for source in &sources {
        opened.extend(sources::open(source, &mut about, &mut builder)?);
    }
    sources::check_maps_are_used(&options, &opened)?;

    // Names are matched to the roster as rows come in, so it goes first.
    let (rosters, others): (Vec<Opened>, Vec<Opened>) =
        opened.into_iter().partition(Opened::is_roster);
    sources::add_all(rosters, &mut builder)?;
    builder.roster = builder.tables.get(MODELS.name).map(Roster::new);
    sources::add_all(others, &mut builder)?;

    checks::unify_labels(&mut builder);
    for schema in SCHEMAS {
        if let Some(table) = builder.tables.get_mut(schema.name) {
            duplicates::resolve(
                table,
                schema,
                options.duplicates.unwrap_or_default(),
                &mut builder.problems,
            )?;
        }
    }
    builder
        .tables
        .get(RATINGS.name)
        .map_or(Ok(()), checks::one_group_each)?;
    profiles::complete(&mut builder, &options, &mut about)?;
    let scale = options
        .scale
        .or_else(|| sources.iter().find_map(|source| source.options.scale));
    about.scale = scale.map(|scale| [scale.min, scale.max]).or(about.scale);
    if builder.roster.is_none() {
        builder.warnings.extend(checks::lookalike_names(&builder));
    }
    builder.warnings.extend(checks::lookalike_items(&builder));
    if about.scale.is_none() {
        builder.warnings.extend(checks::outliers(&builder));
    }
    about.warnings.extend(
        builder
            .warnings
            .drain(..)
            .map(crate::base::warning::Warning::uncoded),
    );

    let is_roster_only =
        builder.tables.keys().all(|name| *name == MODELS.name) && !builder.problems.is_empty();
    let lost_everything = builder.tables.is_empty() || (is_roster_only && sources.len() > 1);
    if lost_everything && builder.responses.is_empty() {
        return Err(first_problem(&builder.problems, "no row could be used")
            .unwrap_or_else(|| Error::new("the input holds no rows")));
    }
    Ok(Study::new(
        about,
        builder
            .tables
            .into_values()
            .chain([builder.responses])
            .map(|table| table.framed()),
        builder.problems.framed(),
    ))
}

fn inherit(about: &mut About, store: &About) {
    about.title = about.title.take().or_else(|| store.title.clone());
    about.credit = about.credit.take().or_else(|| store.credit.clone());
    about.licence = about.licence.take().or_else(|| store.licence.clone());
    about.scale = about.scale.or(store.scale);
    about.simulated |= store.simulated;
    about.inputs.extend(store.inputs.iter().cloned());
    for (key, value) in &store.settings {
        about.settings.entry(key).or_insert_with(|| value.clone());
    }
}

fn first_problem(problems: &Table, headline: &str) -> Option<Error> {
    let is_loss = |outcome: &str| {
        [Outcome::LeftOut, Outcome::Missing, Outcome::KeptInPart]
            .map(Outcome::name)
            .contains(&outcome)
    };
    let row = problems.rows().find(|row| is_loss(row.text("outcome")))?;
    let origin = crate::study::problems::Origin {
        file: row.text("file").into(),
        line: row.count("line"),
        record: row.count("record"),
    };
    let value = Some(row.text("value"))
        .filter(|value| !value.is_empty())
        .map(|value| format!("\"{value}\""));
    let subject: Vec<&str> = [row.text("column"), value.as_deref().unwrap_or_default()]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect();
    let subject = if subject.is_empty() {
        String::new()
    } else {
        subject.join(" ") + ": "
    };
    Some(Error::new(format!("{headline}: {subject}{}", row.text("reason"))).at(origin))
}

fn refuse_any_loss(problems: &Table) -> Result<()> {
    let help = "correct it, or drop --strict to leave it out and list it in problems.csv";
    first_problem(problems, "a row cannot be used").map_or(Ok(()), |error| Err(error.help(help)))
}
