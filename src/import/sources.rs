//! Opens each input, and sends it to the reader for tables or the one for raw replies.

use percent_encoding::percent_decode_str;

use super::builder::Builder;
use super::chats::Chats;
use super::files::{self, Content, Part, Sheet, SheetRow, records};
use super::inputs::InputSource;
use super::layout::{self, Layout};
use super::options::REPLIES;
use super::reply::{self, ReplyFile};
use super::{ImportOptions, containers, filter, tidy};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::spelling::{keyword, listed, sha256};
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{MODELS, SCHEMAS, Schema};
use crate::study::{About, InputFile, Study};
use crate::table::Value;

pub enum Opened {
    Table {
        name: String,
        sheet: Sheet,
        layout: Layout,
        options: ImportOptions,
    },
    Replies(ReplyFile),
}

impl Opened {
    pub fn is_roster(&self) -> bool {
        matches!(self, Opened::Table { layout, .. } if layout.schema.name == MODELS.name)
    }
}

pub fn open(source: &InputSource, about: &mut About, builder: &mut Builder) -> Result<Vec<Opened>> {
    let bytes = source
        .embedded
        .clone()
        .map_or_else(|| crate::base::text_file::read_bytes(&source.path), Ok)?;
    let sha256 = sha256(&bytes);
    match about.inputs.iter().find(|input| input.sha256 == sha256) {
        Some(same) if same.file == source.name => {}
        same => {
            let warning = same.map(|same| {
                format!(
                    "{} and {} have the same content, and both were read.",
                    same.file, source.name
                )
            });
            builder.warnings.extend(warning);
            about.inputs.push(InputFile {
                file: source.name.clone(),
                sha256,
            });
        }
    }
    let parts = match files::open(&source.name, bytes, &mut builder.warnings) {
        // Notes and licences lie beside many datasets.
        Err(_) if source.is_incidental && source.name.to_lowercase().ends_with(".txt") => {
            Vec::new()
        }
        parts => parts.map_err(|error| error.at(&source.name))?,
    };
    let may_be_other = source.is_incidental || parts.len() > 1;
    let mut opened = Vec::new();
    for part in parts {
        let (name, is_named) = (part.name.clone(), Schema::named(&part.stem).is_some());
        match classify(part, source, &mut builder.chats).map_err(|error| error.at(&name))? {
            Ok(part) => opened.push(part),
            Err(error) if may_be_other && !is_named => {
                let reason = error.to_string().replace("\n  help:", ";");
                builder
                    .warnings
                    .push(format!("{name} was passed over: {reason}"));
                builder.list(
                    &Origin {
                        file: name.into(),
                        ..Origin::default()
                    },
                    &Problem::left_out("", "", reason),
                );
            }
            Err(error) => return Err(error.at(name)),
        }
    }
    Ok(opened)
}

/// Spark, Arrow and pandas keep a partition's column in its folder's name, as in `condition=blind`.
fn partitions(source: &InputSource) -> impl Iterator<Item = (String, String)> {
    let folders = source
        .path
        .parent()
        .into_iter()
        .flat_map(|folder| folder.iter())
        .filter_map(|folder| folder.to_str()?.split_once('='));
    let column = |(theirs, value): (&str, &str)| {
        let ours = keyword(theirs);
        let value = percent_decode_str(value)
            .decode_utf8_lossy()
            .replace("__HIVE_DEFAULT_PARTITION__", "");
        ["condition", "group", "item", "pass"]
            .contains(&ours.as_str())
            .then_some((ours, value))
    };
    folders.filter_map(column)
}

/// The inner error says that the part is readable, but none of our tables.
fn classify(part: Part, source: &InputSource, chats: &mut Chats) -> Result<Result<Opened>> {
    let Part {
        name,
        stem,
        content,
    } = part;
    let mut options = source.options.clone();
    if let Content::Sheet(sheet) = &content {
        let is_absent =
            |(column, _): &(String, String)| layout::find_column(&sheet.header, column).is_none();
        options
            .set
            .splice(0..0, partitions(source).filter(is_absent));
    }
    let as_records = |content: Content| match content {
        Content::Sheet(sheet) => records::from_sheet(sheet),
        Content::Records(records) => Ok(records),
    };
    let content = match (&source.jq, content) {
        (Some(code), content) => Content::Records(filter::run(code, &name, as_records(content)?)?),
        (None, Content::Records(records)) => {
            Content::Records(containers::unpack(&name, records, chats))
        }
        (None, sheet) => sheet,
    };
    let is_replies = match (&content, options.table.as_deref()) {
        // A log without samples, or a filter that selected nothing from this file.
        (Content::Records(records), _)
            if records
                .iter()
                .all(|record| record.json.contains("\"skip\"") && record.object().is_err()) =>
        {
            true
        }
        _ if Schema::named(&stem).is_some_and(|schema| schema.name == MODELS.name)
            && source.jq.is_none() =>
        {
            false
        }
        (_, Some(table)) => REPLIES.contains(&table),
        _ if options
            .set
            .iter()
            .chain(&options.map)
            .any(|(ours, _)| ours == "probe")
            && Schema::named(&stem).is_none() =>
        {
            true
        }
        (Content::Sheet(sheet), None) => layout::find_column(&sheet.header, "probe").is_some(),
        (Content::Records(records), None) => records
            .iter()
            .take(20)
            .filter_map(|record| record.object().ok())
            .any(|record| reply::is_call(&record)),
    };
    if is_replies {
        return Ok(Ok(Opened::Replies(ReplyFile {
            name,
            records: as_records(content)?,
            options,
        })));
    }
    let sheet = match content {
        Content::Sheet(sheet) => sheet,
        Content::Records(records) => records::to_sheet(records)?,
    };
    Ok(
        layout::detect(&sheet, &stem, &options).map(|layout| Opened::Table {
            name,
            sheet,
            layout,
            options,
        }),
    )
}

/// A store's tables go through the same checks again, so that input flags and further files apply to them.
pub fn from_store(
    store: &Study,
    options: &ImportOptions,
    builder: &mut Builder,
) -> Result<Vec<Opened>> {
    builder.problems.append(&store.problems.old());
    store
        .old("responses")?
        .into_iter()
        .for_each(|responses| builder.responses.append(responses));
    let options = ImportOptions {
        axes: options.axes.clone(),
        scale: options.scale,
        ..ImportOptions::default()
    };
    let mut opened = Vec::new();
    for schema in SCHEMAS {
        let Some(table) = store.old(schema.name)?.cloned() else {
            continue;
        };
        let header = table
            .fields()
            .iter()
            .map(|field| field.name.to_string())
            .collect();
        let cell = |value: Value<'_>| match value {
            Value::List(list) => serde_json::json!(list).to_string(),
            other => other.to_string(),
        };
        let rows = (0..table.len()).map(move |row| {
            Ok(SheetRow::new(
                row + 1,
                table.row(row).values().map(cell).collect(),
            ))
        });
        let sheet = Sheet::new(header, Box::new(rows))?;
        let layout = layout::detect(&sheet, schema.name, &options)?;
        opened.push(Opened::Table {
            name: format!("{}.parquet", schema.name),
            sheet,
            layout,
            options: options.clone(),
        });
    }
    Ok(opened)
}

/// A mistyped `--map item=promt` would otherwise leave the items out without a word.
pub fn check_maps_are_used(options: &ImportOptions, opened: &[Opened]) -> Result<()> {
    let columns = |opened: &Opened| match opened {
        Opened::Table { sheet, .. } => sheet.header.clone(),
        Opened::Replies(file) => file
            .records
            .iter()
            .take(100)
            .filter_map(|record| record.object().ok())
            .flatten()
            .map(|(key, _)| key)
            .collect(),
    };
    let own_maps = opened.iter().filter_map(|opened| {
        if let Opened::Table { options, .. } = opened {
            Some(&options.map)
        } else {
            None
        }
    });
    let maps: std::collections::BTreeSet<&(String, String)> =
        own_maps.flatten().chain(&options.map).collect();
    if maps.is_empty() {
        return Ok(());
    }
    let found: std::collections::BTreeSet<String> = opened.iter().flat_map(columns).collect();
    let found: Vec<String> = found.into_iter().collect();
    match maps
        .into_iter()
        .find(|(_, theirs)| layout::find_column(&found, theirs).is_none())
    {
        Some((ours, theirs)) => Err(Error::new(format!(
            "--map {ours}={theirs}: no input has a column \"{theirs}\""
        ))
        .suggest(
            theirs,
            found.iter().map(String::as_str),
            format!("the columns are {}", listed(&found)),
        )),
        None => Ok(()),
    }
}

pub fn add_all(opened: Vec<Opened>, builder: &mut Builder) -> Result<()> {
    let progress = Progress::start("importing", opened.len());
    let mut replies = Vec::new();
    for input in opened {
        match input {
            Opened::Table {
                name,
                sheet,
                layout,
                options,
            } => tidy::add_sheet(builder, &name, sheet, &layout, &options)?,
            Opened::Replies(file) => replies.push(file),
        }
        progress.advance(1);
    }
    reply::add_files(builder, &replies);
    Ok(())
}
