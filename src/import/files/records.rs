//! JSON and JSON Lines as records, and records as a sheet.

use std::borrow::Cow;
use std::io::Cursor;

use bytes::Bytes;
use csv::StringRecord;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::sheet::{Sheet, SheetRow};
use crate::base::error::{Error, Result};
use crate::import::limits;
use crate::study::problems::Problem;

/// One JSON value, kept as text: that is smaller than a tree, and a raw reply must be kept whole.
#[derive(Debug, Clone)]
pub struct Record {
    pub line: usize,
    /// Its place on that line, where there are several.
    pub place: Option<usize>,
    pub json: String,
}

impl Record {
    pub fn new(line: usize, place: Option<usize>, value: &Value) -> Self {
        Self {
            line,
            place,
            json: value.to_string(),
        }
    }

    pub fn value(&self) -> Result<Value, Problem> {
        let parsed = serde_json::from_str(&self.json)
            .or_else(|cause| serde_json::from_str(&standard(&self.json)).map_err(|_| cause));
        parsed.map_err(|cause| {
            Problem::left_out(
                "",
                &self.json,
                format!("not valid JSON: {}", without_place(&cause)),
            )
        })
    }

    pub fn object(&self) -> Result<Map<String, Value>, Problem> {
        match self.value()? {
            Value::Object(object) => match object.get("skip") {
                Some(Value::String(reason)) => Err(Problem::left_out("skip", "", reason)),
                _ => Ok(object),
            },
            _ => Err(Problem::left_out("", &self.json, "not a JSON object")),
        }
    }
}

fn without_place(cause: &serde_json::Error) -> String {
    cause
        .to_string()
        .split(" at line ")
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// Python writes NaN and Infinity into JSON. Quoted, they are valid, and are later read as no score.
fn standard(text: &str) -> Cow<'_, str> {
    static BARE: std::sync::LazyLock<regex::Regex> =
        crate::base::pattern!(r#"("(?:[^"\\]|\\.)*")|(NaN|-?Infinity)"#);
    if !text.contains("NaN") && !text.contains("Infinity") {
        return Cow::Borrowed(text);
    }
    BARE.replace_all(text, |found: &regex::Captures<'_>| {
        if found.get(1).is_some() {
            found[0].to_owned()
        } else {
            format!("\"{}\"", &found[0])
        }
    })
}

/// The deepest nesting of brackets outside strings.
fn depth(text: &str) -> usize {
    let (mut current, mut deepest, mut is_quoted, mut is_escaped) = (0_usize, 0, false, false);
    for byte in text.bytes() {
        match byte {
            b'\n' => is_quoted = false,
            b'"' if !is_escaped => is_quoted = !is_quoted,
            b'[' | b'{' if !is_quoted => current += 1,
            b']' | b'}' if !is_quoted => current = current.saturating_sub(1),
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
        deepest = deepest.max(current);
    }
    deepest
}

/// One record per line of JSON Lines, or one per top-level value of any other JSON.
pub fn parse(name: &str, text: &str) -> Result<Vec<Record>> {
    let lines = || {
        text.lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with("//"))
    };
    let is_whole = |line: &str| {
        line.starts_with('{') && serde_json::from_str::<&RawValue>(&standard(line)).is_ok()
    };
    let start: Vec<&str> = lines().take(20).map(|(line, _)| line.trim()).collect();
    let is_array = start.first().is_some_and(|line| line.starts_with('['));
    let records: Vec<Record> = if !is_array
        && start.len() > 1
        && start.iter().filter(|line| is_whole(line)).count() * 2 >= start.len()
    {
        limits::check_lines(text, name)?;
        lines()
            .map(|(json, line)| Record {
                line,
                place: None,
                json: json.trim().to_owned(),
            })
            .collect()
    } else {
        let text = standard(text);
        let values = serde_json::Deserializer::from_str(&text)
            .into_iter::<&RawValue>()
            .collect::<Result<Vec<_>, _>>();
        located(
            &text,
            1,
            values.map_err(|cause| invalid(name, &text, &cause))?,
        )
    };
    match records
        .iter()
        .find(|record| depth(&record.json) > limits::NESTING)
    {
        Some(record) => Err(too_deep().at_line(name, record.line)),
        None if records.is_empty() => Err(super::empty_file()),
        None => Ok(records),
    }
}

fn too_deep() -> Error {
    Error::new(format!(
        "the JSON is nested deeper than the limit of {} levels",
        limits::NESTING
    ))
}

fn invalid(name: &str, text: &str, cause: &serde_json::Error) -> Error {
    let error = match cause.is_eof() {
        _ if depth(text) > limits::NESTING => too_deep(),
        true => Error::new("the JSON is cut off").help("download or export it again"),
        false => Error::new(format!("not valid JSON: {}", without_place(cause)))
            .help("JSON allows no comments and no trailing commas"),
    };
    error.at(format!(
        "{name}, line {}, column {}",
        cause.line(),
        cause.column()
    ))
}

/// Records from values that are slices of `text`, which starts on `first_line`.
fn located(text: &str, first_line: usize, values: Vec<&RawValue>) -> Vec<Record> {
    let (mut line, mut counted) = (first_line, 0);
    let record = |value: &RawValue| {
        let offset = value.get().as_ptr() as usize - text.as_ptr() as usize;
        line += text[counted..offset].matches('\n').count();
        counted = offset;
        Record {
            line,
            place: None,
            json: value.get().to_owned(),
        }
    };
    let mut records: Vec<Record> = values.into_iter().map(record).collect();
    for run in records
        .chunk_by_mut(|a, b| a.line == b.line)
        .filter(|run| run.len() > 1)
    {
        run.iter_mut()
            .zip(1..)
            .for_each(|(record, place)| record.place = Some(place));
    }
    records
}

/// Replaces each array by its elements.
pub fn flatten_arrays(records: Vec<Record>) -> Vec<Record> {
    let elements = |record: Record| match record
        .json
        .starts_with('[')
        .then(|| serde_json::from_str(&record.json))
    {
        Some(Ok(values)) => located(&record.json, record.line, values),
        _ => vec![record],
    };
    records.into_iter().flat_map(elements).collect()
}

/// A value as it would stand in a CSV cell.
pub fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => Cow::Borrowed(""),
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}

/// The fields of a record, with those of a nested object such as `scores` brought up.
fn flat_fields(object: &Map<String, Value>) -> Vec<(Cow<'_, str>, &Value)> {
    let mut fields: Vec<(Cow<'_, str>, &Value)> = Vec::new();
    for (key, value) in object {
        let Value::Object(inner) = value else {
            fields.push((key.into(), value));
            continue;
        };
        let holds_axes = matches!(key.as_str(), "scores" | "ratings" | "score");
        fields.extend(inner.iter().map(|(name, value)| {
            (
                if holds_axes {
                    name.into()
                } else {
                    format!("{key}.{name}").into()
                },
                value,
            )
        }));
    }
    fields
}

pub fn to_sheet(records: Vec<Record>) -> Result<Sheet> {
    let mut columns: foldhash::HashMap<String, usize> = foldhash::HashMap::default();
    let mut header = Vec::new();
    for object in records.iter().filter_map(|record| record.object().ok()) {
        for (name, _) in flat_fields(&object) {
            if !columns.contains_key(&*name) && header.len() <= limits::COLUMNS {
                columns.insert(name.to_string(), header.len());
                header.push(name.into_owned());
            }
        }
    }
    let row = move |record: Record| {
        let mut row = SheetRow {
            line: record.line,
            record: record.place,
            ..SheetRow::default()
        };
        match record.object() {
            Ok(object) => {
                let mut cells = vec![Cow::Borrowed(""); columns.len()];
                for (name, value) in flat_fields(&object) {
                    columns
                        .get(&*name)
                        .into_iter()
                        .for_each(|&column| cells[column] = cell(value));
                }
                row.cells = cells.iter().map(|cell| &**cell).collect::<StringRecord>();
            }
            Err(problem) => row.fault = Some(problem),
        }
        Ok(row)
    };
    Sheet::new(header, Box::new(records.into_iter().map(row)))
}

/// Each row as an object of strings. A row that cannot be trusted says so in `skip`.
pub fn from_sheet(sheet: Sheet) -> Result<Vec<Record>> {
    let header = sheet.header.clone();
    let record = |row: SheetRow| {
        let mut object: Map<String, Value> = header
            .iter()
            .cloned()
            .zip(row.cells.iter().map(Value::from))
            .collect();
        object.extend(
            row.fault
                .map(|fault| ("skip".to_owned(), fault.reason.into())),
        );
        Record::new(row.line, row.record, &object.into())
    };
    sheet.rows().map(|row| row.map(record)).collect()
}

/// Calls `visit` with the name and the content of each wanted file of a zip archive.
pub fn unzip(
    bytes: Bytes,
    wanted: impl Fn(&str) -> bool,
    mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>,
) -> Result<()> {
    let damaged = |cause: zip::result::ZipError| {
        Error::new(format!("the file is cut off or damaged: {cause}"))
            .help("download or export it again")
    };
    let mut allowance = limits::unpacked_bytes(bytes.len());
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if wanted(&name) {
            visit(&name, limits::unpack(entry, &mut allowance)?)?;
        }
    }
    Ok(())
}

/// An Inspect AI `.eval` archive, in the shape of the same log written as JSON.
pub fn inspect_archive(bytes: Bytes) -> Result<Vec<Record>> {
    let (mut run, mut samples) = (Value::Null, std::collections::BTreeMap::new());
    let is_sample = |name: &str| name.starts_with("samples/") && name.ends_with(".json");
    let wanted =
        |name: &str| is_sample(name) || matches!(name, "header.json" | "_journal/start.json");
    unzip(bytes, wanted, |name, content| {
        let record = Record {
            line: 1,
            place: None,
            json: String::from_utf8_lossy(&content).into_owned(),
        };
        let value = record
            .value()
            .map_err(|problem| Error::new(format!("{name} in the log is {}", problem.reason)))?;
        if is_sample(name) {
            samples.insert((name.len(), name.to_owned()), value);
        } else {
            run = value["eval"].clone();
        }
        Ok(())
    })?;
    if run.is_null() {
        return Err(Error::new(
            "the archive is not an Inspect AI log: it has no header.json",
        ));
    }
    Ok(vec![Record::new(
        1,
        None,
        &json!({"eval": run, "samples": samples.into_values().collect::<Vec<_>>()}),
    )])
}
