//! Opens each input, and sends it to the reader for tables or the one for raw replies.

use std::collections::BTreeSet;
use std::fs::File;

use super::builder::{Builder, Log};
use super::calls::{self, ReplyFile};
use super::chats::Chats;
use super::files::{self, Content, Part, Record, Sheet, records};
use super::inputs::{InputSource, Inputs};
use super::layout::{self, Layout};
use super::options::REPLIES;
use super::reply;
use super::{ImportOptions, containers, filter, partitions, tidy};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason, ImportWarning, QuestionFault};
use crate::base::progress::Progress;
use crate::base::spelling::{keyword, sha256, sha256_of_stream};
use crate::base::text_file::read_bytes;
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{MODELS, ORIGIN, Schema};
use crate::study::{About, InputFile};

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

    /// A roster's further columns of numbers, such as a benchmark's score or a price.
    pub fn measures(&self) -> Vec<String> {
        match self {
            Opened::Table { sheet, layout, .. } => layout::further_numbers(sheet, layout),
            Opened::Replies(_) => Vec::new(),
        }
    }

    /// A table's header, or the keys of the first records.
    fn columns(&self) -> Vec<String> {
        match self {
            Opened::Table { sheet, .. } => sheet.header.clone(),
            Opened::Replies(file) => file
                .records
                .iter()
                .take(100)
                .filter_map(|record| record.object().ok())
                .flatten()
                .map(|(key, _)| key)
                .collect(),
        }
    }
}

/// Notes the file among the study's inputs too.
fn read_parts(source: &InputSource, about: &mut About, log: &mut Log) -> Result<Vec<Part>> {
    let is_plain_file = source.embedded.is_none() && source.whole_file.is_none();
    if is_plain_file && let Some(part) = files::open_large(&source.name, &source.path) {
        let hash = File::open(&source.path).and_then(sha256_of_stream);
        note_input(
            source,
            hash.map_err(|cause| Error::cannot("read the file", &source.path, cause))?,
            about,
            log,
        );
        return Ok(vec![part.map_err(|error| error.at(&source.name))?]);
    }
    let bytes = match &source.embedded {
        Some(bytes) => bytes.clone(),
        None => read_bytes(&source.path)?,
    };
    note_input(source, sha256(&bytes), about, log);
    let may_be_notes = source.is_incidental && files::may_be_notes(&source.name, &bytes);
    let parts = match &source.whole_file {
        Some(column) => files::whole(&source.name, &bytes, column, &mut log.warnings),
        None => files::open(&source.name, bytes, &mut log.warnings),
    };
    match parts {
        Err(error) if may_be_notes => {
            let cause = error.message().to_owned();
            pass_over(
                source.name.clone(),
                ImportFault::NotReadableAsTable { cause },
                log,
            );
            Ok(Vec::new())
        }
        parts => parts.map_err(|error| error.at(&source.name)),
    }
}

pub fn open(source: &InputSource, about: &mut About, builder: &mut Builder) -> Result<Vec<Opened>> {
    let parts = read_parts(source, about, &mut builder.log)?;
    // A hidden sheet is often an earlier version of the one that is shown.
    let (hidden, parts): (Vec<Part>, Vec<Part>) =
        parts.into_iter().partition(|part| part.is_hidden);
    for part in hidden {
        pass_over(part.name, ImportFault::HiddenSheet, &mut builder.log);
    }
    let may_be_other = (source.is_incidental && source.whole_file.is_none()) || parts.len() > 1;
    let mut opened = Vec::new();
    for part in parts {
        let (name, is_named) = (part.name.clone(), Schema::named(&part.stem).is_some());
        match classify(part, source, &mut builder.chats).map_err(|error| error.at(&name))? {
            Ok(part) => opened.push(part),
            Err(cause) if may_be_other && !is_named && fits_no_table(&cause) => {
                pass_over(name, cause, &mut builder.log);
            }
            Err(fault) => return Err(Error::new(fault).at(name)),
        }
    }
    Ok(opened)
}

/// Any other fault is in one of our tables, and the study would be wrong without it.
fn fits_no_table(fault: &ImportFault) -> bool {
    matches!(
        fault,
        ImportFault::UnrecognisedColumns { .. } | ImportFault::MissingColumns { .. }
    )
}

/// Adds a file to the study's inputs, unless another source of the recipe has read it already.
fn note_input(source: &InputSource, sha256: String, about: &mut About, log: &mut Log) {
    let name = &*source.name;
    if let Some(same) = about.inputs.iter().find(|input| input.sha256 == sha256) {
        if same.file == name {
            return;
        }
        // What tells two partitions apart is in their folders' names, and many judges answer just "A".
        if source.partitions.is_empty() && source.whole_file.is_none() {
            log.warn(ImportWarning::IdenticalFiles {
                first: same.file.clone(),
                second: name.to_owned(),
            });
        }
    }
    let file = name.to_owned();
    about.inputs.push(InputFile { file, sha256 });
}

fn pass_over(file: String, cause: ImportFault, log: &mut Log) {
    let reason = ImportReason::UnrecognisedFile {
        cause: Box::new(cause.clone()),
    };
    log.list(
        &Origin::new(&file, None, None),
        &Problem::left_out("", "", reason),
    );
    log.warn(ImportWarning::FilePassedOver { file, cause });
}

/// The inner error says that the part is readable, but cannot be laid out as one of our tables.
fn classify(
    part: Part,
    source: &InputSource,
    chats: &mut Chats,
) -> Result<Result<Opened, ImportFault>> {
    let Part {
        name,
        stem,
        mut content,
        ..
    } = part;
    for join in &source.joins {
        content =
            Content::Records(join.apply(&name, content.into_records()?, &source.options.set)?);
    }
    let content = match (&source.jq, content) {
        (Some(code), content) => {
            Content::Records(filter::run(code, &name, content.into_records()?)?)
        }
        (None, Content::Nested(records)) if is_table(&records, &stem, source)? => {
            Content::Sheet(records::to_sheet(records)?)
        }
        (None, Content::Records(records) | Content::Nested(records)) => {
            Content::Records(containers::unpack(&name, records, chats))
        }
        (None, sheet) => sheet,
    };
    let options = options_for(&content, source);
    if holds_replies(&content, &stem, source, &options) {
        let records = content.into_records()?;
        return Ok(Ok(Opened::Replies(ReplyFile {
            name,
            records,
            options,
        })));
    }
    let sheet = content.into_sheet()?;
    let layout = layout::detect(&sheet, &stem, &options);
    Ok(layout.map(|layout| Opened::Table {
        name,
        sheet,
        layout,
        options,
    }))
}

/// Whether nested rows are a table as they stand. A table may well keep a conversation in a side column.
fn is_table(records: &[Record], stem: &str, source: &InputSource) -> Result<bool> {
    let sample = records.iter().take(200).cloned().collect();
    let sample = Content::Sheet(records::to_sheet(sample)?);
    let options = options_for(&sample, source);
    if holds_replies(&sample, stem, source, &options) {
        return Ok(false);
    }
    Ok(layout::detect(&sample.into_sheet()?, stem, &options).is_ok())
}

fn options_for(content: &Content, source: &InputSource) -> ImportOptions {
    let mut options = source.options.clone();
    if !source.partitions.is_empty() {
        partitions::apply(&source.partitions, &content.columns(), &mut options);
    }
    options
}

fn holds_replies(
    content: &Content,
    stem: &str,
    source: &InputSource,
    options: &ImportOptions,
) -> bool {
    // A log without samples, or a filter that selected nothing from this file.
    if let Content::Records(records) = content
        && records.iter().all(Record::is_skipped)
    {
        return true;
    }
    if stem == MODELS.name && source.jq.is_none() {
        return false;
    }
    if let Some(table) = &options.table {
        return REPLIES.contains(&table.as_str());
    }
    let mut assigned = options.set.iter().chain(&options.map);
    if assigned.any(|(ours, _)| ours == "probe") && Schema::named(stem).is_none() {
        return true;
    }
    match content {
        Content::Sheet(sheet) => layout::find_column(&sheet.header, "probe").is_some(),
        Content::Records(records) | Content::Nested(records) => records
            .iter()
            .take(20)
            .filter_map(|record| record.object().ok())
            .any(|record| calls::is_call(&record)),
    }
}

/// A mistyped `--map item=promt` would otherwise leave the items out without a word.
pub fn check_maps_are_used(inputs: &Inputs, opened: &[Opened]) -> Result<()> {
    let mut maps: BTreeSet<&(String, String)> = inputs.options.map.iter().collect();
    for input in opened {
        if let Opened::Table { options, .. } = input {
            maps.extend(&options.map);
        }
    }
    if maps.is_empty() {
        return Ok(());
    }
    let mut found: BTreeSet<String> = opened.iter().flat_map(Opened::columns).collect();
    let partitions = inputs.sources.iter().flat_map(|source| &source.partitions);
    found.extend(partitions.map(|partition| partition.column.clone()));
    let found: Vec<String> = found.into_iter().collect();
    for (ours, theirs) in maps {
        if layout::find_column(&found, theirs).is_none() {
            let fault = ImportFault::MappedColumnNotFound {
                ours: ours.clone(),
                theirs: theirs.clone(),
                found: found.clone(),
            };
            return Err(Error::new(fault).or_nearest(theirs, found.iter().map(String::as_str)));
        }
    }
    Ok(())
}

/// The columns that could have been kept and were not. It is an error if `--keep` names one that no file has.
pub fn other_columns(inputs: &Inputs, opened: &[Opened]) -> Result<BTreeSet<String>> {
    const MOST_LISTED: usize = 100;
    let (mut found, mut others) = (BTreeSet::new(), BTreeSet::new());
    for input in opened {
        let columns = input.columns();
        found.extend(columns.iter().map(|name| keyword(name)));
        let options = match input {
            Opened::Table {
                options, layout, ..
            } => {
                let unused = columns
                    .iter()
                    .enumerate()
                    .filter(|&(column, _)| !layout.reads(column));
                others.extend(unused.map(|(_, name)| keyword(name)));
                options
            }
            Opened::Replies(file) => &file.options,
        };
        found.extend(
            options
                .set
                .iter()
                .chain(&options.map)
                .map(|(ours, _)| ours.clone()),
        );
    }
    let asked = inputs
        .sources
        .iter()
        .map(|source| &source.options)
        .chain([&inputs.options]);
    if let Some(column) = asked
        .flat_map(|options| &options.keep)
        .find(|name| !found.contains(&keyword(name)))
    {
        let fault = QuestionFault::KeptColumnNotFound {
            column: column.clone(),
            found: found.iter().cloned().collect(),
        };
        return Err(Error::new(fault).or_nearest(column, found.iter().map(String::as_str)));
    }
    let kept = inputs.kept();
    others.retain(|name| {
        !name.is_empty() && !kept.contains(name) && ORIGIN.iter().all(|field| field.name != *name)
    });
    Ok(others.into_iter().take(MOST_LISTED).collect())
}

pub fn add_all(opened: Vec<Opened>, builder: &mut Builder) -> Result<()> {
    let rows = opened.iter().map(|input| match input {
        Opened::Table { sheet, .. } => sheet.expected_rows,
        Opened::Replies(_) => 0,
    });
    let progress = Progress::start("importing", rows.sum());
    let mut replies = Vec::new();
    for input in opened {
        match input {
            Opened::Table {
                name,
                sheet,
                layout,
                options,
            } => tidy::add_sheet(builder, &name, sheet, &layout, &options, &progress)?,
            Opened::Replies(file) => replies.push(file),
        }
    }
    drop(progress);
    reply::add_files(builder, &replies)
}
