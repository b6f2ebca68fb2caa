//! From a file's bytes to rows or records. Nothing here knows what the columns mean.

mod archive;
mod arrays;
mod block;
mod columnar;
mod delimited;
mod large_text;
pub mod records;
mod sheet;
mod transcript;
mod workbook;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

pub use block::Block;
use bytes::Bytes;
use large_text::LargeText;
pub use records::Record;
pub use sheet::{Sheet, SheetRow};
pub use workbook::is_error_cell;

use super::limits;
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::messages::ImportFault;
use crate::base::spelling::keyword;
use crate::base::warning::Warning;
use crate::study::schema::Schema;

pub enum Content {
    Sheet(Sheet),
    Records(Vec<Record>),
    /// The rows of a Parquet or Arrow file that has structs or maps.
    Nested(Vec<Record>),
}

impl Content {
    pub fn into_records(self) -> Result<Vec<Record>> {
        match self {
            Content::Sheet(sheet) => records::from_sheet(sheet),
            Content::Records(records) | Content::Nested(records) => Ok(records),
        }
    }

    pub fn into_sheet(self) -> Result<Sheet> {
        match self {
            Content::Sheet(sheet) => Ok(sheet),
            Content::Records(records) | Content::Nested(records) => records::to_sheet(records),
        }
    }

    /// The header, or every key to which some record gives a value.
    pub fn columns(&self) -> Vec<String> {
        match self {
            Content::Sheet(sheet) => sheet.header.clone(),
            Content::Records(records) | Content::Nested(records) => {
                let objects = records.iter().filter_map(|record| record.object().ok());
                let filled = objects.flatten().filter(|(_, value)| !value.is_null());
                let keys: BTreeSet<String> = filled.map(|(key, _)| key).collect();
                keys.into_iter().collect()
            }
        }
    }
}

/// One table's worth of a file. Only a workbook has several.
pub struct Part {
    /// As it appears in messages and in `source_file`.
    pub name: String,
    /// What it is called, which may name its table.
    pub stem: String,
    pub content: Content,
    pub is_hidden: bool,
}

const EXTENSIONS: [&str; 17] = [
    "csv", "tsv", "tab", "psv", "dat", "txt", "json", "jsonl", "ndjson", "parquet", "pq", "arrow",
    "feather", "ipc", "xlsx", "xlsm", "eval",
];

/// They cannot be read, but one that lies in a folder must not go unmentioned.
const OTHER_WORKBOOKS: [&str; 3] = ["xls", "xlsb", "ods"];

/// The stem and the extension in lower case, looking through `.gz`.
fn split_name(name: &str) -> (String, String) {
    let lower = name.to_lowercase();
    let path = Path::new(lower.strip_suffix(".gz").unwrap_or(&lower));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    (keyword(&stem), extension.into_owned())
}

pub fn is_data_file(name: &str) -> bool {
    let (_, extension) = split_name(name);
    EXTENSIONS.contains(&&*extension) || OTHER_WORKBOOKS.contains(&&*extension)
}

/// Whether a file that cannot be read may be no data at all. Notes and licences lie beside many datasets.
pub fn may_be_notes(name: &str, bytes: &[u8]) -> bool {
    let (stem, extension) = split_name(name);
    if Schema::named(&stem).is_some() {
        return false;
    }
    if !name.to_lowercase().ends_with(".txt") {
        return OTHER_WORKBOOKS.contains(&&*extension);
    }
    // ASCII shows the shape of a table, in UTF-16 as well.
    let ascii = bytes.iter().filter(|byte| (1..0x80).contains(*byte));
    let start: String = ascii.take(1 << 16).map(|&byte| char::from(byte)).collect();
    !looks_like_json(&start) && !delimited::looks_like_table(&start)
}

fn looks_like_json(text: &str) -> bool {
    let start = text.trim_start();
    let inner = start.strip_prefix('[').map_or(start, str::trim_start);
    inner.starts_with('{')
}

/// A file as one record, which has all its text in one column.
pub fn whole(
    name: &str,
    bytes: &[u8],
    column: &str,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Part>> {
    let record = serde_json::json!({ column: encoding::decode(bytes, name, warnings)? });
    Ok(vec![Part {
        name: name.to_owned(),
        stem: String::new(),
        content: Content::Records(vec![Record::new(1, None, &record)]),
        is_hidden: false,
    }])
}

/// The format is told by the content where it can be, since extensions are often wrong.
pub fn open(name: &str, mut bytes: Bytes, warnings: &mut Vec<Warning>) -> Result<Vec<Part>> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        bytes = limits::unpack(
            flate2::read::MultiGzDecoder::new(&*bytes),
            &mut limits::unpacked_bytes(bytes.len()),
        )?
        .into();
    }
    let (stem, extension) = split_name(name);
    let starts = |magic: &[u8]| bytes.starts_with(magic);
    let content = match extension.as_str() {
        _ if bytes.is_empty() => return Err(empty_file()),
        _ if starts(b"PAR1") || matches!(&*extension, "parquet" | "pq") => {
            columnar::parquet(bytes, |bytes| Ok(bytes.clone()))?
        }
        _ if starts(b"ARROW1") || starts(&[0xff; 4]) => columnar::arrow(bytes)?,
        "eval" => Content::Records(archive::inspect_log(bytes)?),
        _ if starts(b"PK\x03\x04") => return workbook::sheets(name, &stem, bytes),
        _ if starts(&[0xd0, 0xcf, 0x11, 0xe0]) => {
            return Err(Error::new(ImportFault::OldOrEncryptedWorkbook));
        }
        _ => {
            let text = encoding::decode(&bytes, name, warnings)?;
            drop(bytes);
            open_text(name, &extension, without_fence(text), warnings)?
        }
    };
    Ok(vec![Part {
        name: name.to_owned(),
        stem,
        content,
        is_hidden: false,
    }])
}

/// A large Parquet file or plain table, which is read as its rows are asked for. `None` for any other file.
pub fn open_large(name: &str, path: &Path) -> Option<Result<Part>> {
    const LARGE: u64 = 8 << 20;
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && file.len() > LARGE)?;
    let (stem, extension) = split_name(name);
    let content = match extension.as_str() {
        _ if name.to_lowercase().ends_with(".gz") => return None,
        "parquet" | "pq" => columnar::parquet(File::open(path).ok()?, File::try_clone),
        "csv" | "tsv" | "tab" | "psv" => {
            let text = LargeText::open(path)
                .ok()
                .filter(|text| is_text(&text.start))?;
            delimited::streamed(name, text)?.map(Content::Sheet)
        }
        _ => return None,
    };
    Some(content.map(|content| Part {
        name: name.to_owned(),
        stem,
        content,
        is_hidden: false,
    }))
}

fn empty_file() -> Error {
    Error::new(ImportFault::EmptyFile)
}

fn open_text(
    name: &str,
    extension: &str,
    text: String,
    warnings: &mut Vec<Warning>,
) -> Result<Content> {
    if text.trim_start().is_empty() {
        return Err(empty_file());
    }
    let is_table = matches!(extension, "csv" | "tsv" | "tab" | "psv");
    if is_table && !is_text(&text) {
        return Err(Error::new(ImportFault::NotText));
    }
    if matches!(extension, "json" | "jsonl" | "ndjson") || (looks_like_json(&text) && !is_table) {
        return records::parse(name, &text).map(Content::Records);
    }
    limits::check_lines(&text, name)?;
    if matches!(extension, "txt" | "md" | "log")
        && let Some(turns) = transcript::turns(name, &text, warnings)
    {
        return Ok(Content::Records(turns));
    }
    delimited::sheet(name, text).map(Content::Sheet)
}

/// Random bytes are often control characters, and a crash can leave a file of zeros.
fn is_text(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(4096)];
    let controls = start.bytes().filter(|byte| matches!(byte, 0..=8 | 14..=26));
    controls.count() * 25 <= start.len()
}

/// Text copied from a chat often keeps its code fence. Line numbers stay as they were.
fn without_fence(text: String) -> String {
    let inner = text
        .trim_end()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    match inner.and_then(|inner| inner.split_once('\n')) {
        Some((_, body)) => format!("\n{body}"),
        None => text,
    }
}
