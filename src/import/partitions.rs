//! Columns that folders name, as in `condition=blind/`. Spark, Arrow, DuckDB and pandas write datasets so.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use percent_encoding::percent_decode_str;

use super::ImportOptions;
use super::layout::find_column;
use crate::base::spelling::keyword;
use crate::study::schema;

#[derive(Clone)]
pub struct Partition {
    /// As a keyword.
    pub column: String,
    value: String,
    is_below_input: bool,
}

fn parts(path: &Path) -> impl Iterator<Item = Component<'_>> {
    // A glob drops a leading "./" from its matches.
    path.components().filter(|part| *part != Component::CurDir)
}

/// Those on the way to `file`, which is `input` or was found below it.
pub fn of(file: &Path, input: &Path) -> Vec<Partition> {
    let input_depth = parts(input).count();
    let mut partitions = Vec::new();
    for (depth, folder) in parts(file.parent().unwrap_or(Path::new(""))).enumerate() {
        if let Some((column, value)) = folder.as_os_str().to_string_lossy().split_once('=') {
            partitions.push(Partition {
                column: keyword(&decoded(column)),
                value: decoded(value).replace("__HIVE_DEFAULT_PARTITION__", ""),
                is_below_input: depth >= input_depth,
            });
        }
    }
    partitions
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Drops the folders that are not below an input, since they only say where the data is kept.
///
/// Those in which the inputs differ stay: a shell turns `ratings/*` into one input for each partition.
pub fn keep_those_of_the_data(mut files: Vec<&mut Vec<Partition>>) {
    let mut values: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for partition in files.iter().flat_map(|file| file.iter()) {
        if !partition.is_below_input {
            let seen = values.entry(partition.column.clone()).or_default();
            seen.insert(partition.value.clone());
        }
    }
    for file in &mut files {
        file.retain(|partition| partition.is_below_input || values[&partition.column].len() > 1);
    }
}

/// Gives every row the partitions' values, as `--set` would. The file's own `columns` and the user's flags come first.
pub fn apply(partitions: &[Partition], columns: &[String], options: &mut ImportOptions) {
    for partition in partitions.iter().rev() {
        if find_column(columns, &partition.column).is_some() {
            continue;
        }
        for ours in our_names(&partition.column, options) {
            if !options.set.iter().any(|(column, _)| *column == ours) {
                options.set.push((ours, partition.value.clone()));
            }
        }
    }
}

/// Our columns that are read from a column of this name.
fn our_names(column: &str, options: &ImportOptions) -> Vec<String> {
    let mut names = Vec::new();
    for (ours, theirs) in &options.map {
        if keyword(theirs) == column {
            names.push(ours.clone());
        }
    }
    let is_read_elsewhere = options.map.iter().any(|(ours, _)| ours == column);
    if names.is_empty()
        && !is_read_elsewhere
        && (schema::is_column(column) || options.keeps(column) || column == "probe")
    {
        names.push(column.to_owned());
    }
    names
}
