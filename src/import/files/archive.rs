//! Zip archives, and the Inspect AI logs that are kept in them.

use std::collections::BTreeMap;
use std::io::Cursor;

use bytes::Bytes;
use serde_json::{Value, json};

use super::records::{Record, parse_value};
use crate::base::error::{Error, Result};
use crate::base::messages::ImportFault;
use crate::import::limits;

fn damaged(cause: zip::result::ZipError) -> Error {
    let cause = cause.to_string();
    Error::new(ImportFault::DamagedArchive { cause })
}

/// Calls `visit` with the name and the content of each wanted file of a zip archive.
pub fn unzip(
    bytes: Bytes,
    wanted: impl Fn(&str) -> bool,
    mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>,
) -> Result<()> {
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
pub fn inspect_log(bytes: Bytes) -> Result<Vec<Record>> {
    let mut run = Value::Null;
    // Shorter names first, so that sample 2 comes before sample 10.
    let mut samples = BTreeMap::new();
    unzip(bytes, is_log_entry, |name, content| {
        let value = parse_entry(name, &content)?;
        if is_sample(name) {
            samples.insert((name.len(), name.to_owned()), value);
        } else {
            run = value["eval"].clone();
        }
        Ok(())
    })?;
    if run.is_null() {
        return Err(Error::new(ImportFault::NotAnInspectLog));
    }
    let samples: Vec<Value> = samples.into_values().collect();
    let log = json!({"eval": run, "samples": samples});
    Ok(vec![Record::new(1, None, &log)])
}

fn is_sample(name: &str) -> bool {
    name.starts_with("samples/") && name.ends_with(".json")
}

fn is_log_entry(name: &str) -> bool {
    is_sample(name) || matches!(name, "header.json" | "_journal/start.json")
}

fn parse_entry(name: &str, content: &[u8]) -> Result<Value> {
    parse_value(&String::from_utf8_lossy(content)).map_err(|cause| {
        let entry = name.to_owned();
        Error::new(ImportFault::DamagedInspectLog { entry, cause })
    })
}
