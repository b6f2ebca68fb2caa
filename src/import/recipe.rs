//! `study.toml`: where a dataset's files are and how to read them.

use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::ImportOptions;
use crate::base::error::{Error, Result};
use crate::base::messages::ImportFault;
use crate::base::text_file::{parse_toml, read_text};
use crate::settings::{Settings, comma_list};
use crate::study::About;

const ABOUT_KEYS: [&str; 6] = [
    "title",
    "credit",
    "licence",
    "license",
    "download",
    "simulated",
];
const SOURCE_KEYS: [&str; 5] = ["path", "from_path", "jq", "join", "whole_file"];
const INPUT_KEYS: [&str; 13] = [
    "keep",
    "table",
    "map",
    "set",
    "axes",
    "answer",
    "labels",
    "scale",
    "duplicates",
    "strict",
    "data",
    "registry",
    "catalogue",
];
/// The other input keys concern the study as a whole.
const PER_SOURCE_KEYS: [&str; 8] = [
    "keep", "table", "map", "set", "axes", "answer", "labels", "scale",
];

pub struct Recipe {
    pub about: About,
    pub download: Option<String>,
    pub options: ImportOptions,
    pub sources: Vec<RecipeSource>,
}

#[derive(Default)]
pub struct RecipeSource {
    /// Files, folders or globs, below the data folder.
    pub paths: Vec<String>,
    /// Its named groups become columns.
    pub from_path: Option<Regex>,
    pub jq: Option<String>,
    pub joins: Vec<JoinSpec>,
    /// The column that takes each file's whole text.
    pub whole_file: Option<String>,
    pub options: ImportOptions,
}

#[derive(Deserialize)]
struct Heading {
    title: Option<String>,
    credit: Option<String>,
    #[serde(alias = "license")]
    licence: Option<String>,
    download: Option<String>,
    #[serde(default)]
    simulated: bool,
}

#[derive(Deserialize)]
struct Location {
    path: toml::Value,
    from_path: Option<String>,
    jq: Option<String>,
    join: Option<toml::Value>,
    whole_file: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JoinSpec {
    pub path: String,
    #[serde(deserialize_with = "comma_list")]
    pub on: Vec<String>,
    pub jq: Option<String>,
}

/// A recipe's text, for finding the line of a key.
struct Text<'a> {
    name: &'a str,
    text: &'a str,
}

impl Text<'_> {
    /// Places a fault at the first line that starts with `key`, or else in the file as a whole.
    fn locate(&self, fault: ImportFault, key: &str) -> Error {
        let mut starts = self
            .text
            .lines()
            .map(|line| line.trim_start_matches([' ', '[']));
        match starts.position(|start| start.replace('-', "_").starts_with(key)) {
            Some(index) => Error::new(fault).at_line(self.name, index + 1),
            None => Error::new(fault).at(self.name),
        }
    }

    fn check_keys(&self, table: &toml::Table, known: &[&str]) -> Result<()> {
        let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let fault = ImportFault::UnknownRecipeKey {
            key: key.clone(),
            known: known.iter().map(ToString::to_string).collect(),
        };
        Err(self
            .locate(fault, key)
            .or_nearest(key, known.iter().copied()))
    }

    /// Reads some of a table's keys as a `T`.
    fn pick<T: DeserializeOwned>(&self, table: &toml::Table, keys: &[&str]) -> Result<T> {
        let mut picked = table.clone();
        picked.retain(|key, _| keys.contains(&key));
        picked
            .try_into()
            .map_err(|cause| self.invalid_value(&cause, keys))
    }

    fn invalid_value(&self, cause: &toml::de::Error, keys: &[&str]) -> Error {
        let cause = cause.to_string().trim().replace('\n', " ");
        // The toml crate gives the key only in its text. It serves to find the line, and nothing else.
        let key = keys.iter().find(|key| cause.contains(&format!("`{key}`")));
        let fault = ImportFault::InvalidRecipeValue { cause };
        match key {
            Some(key) => self.locate(fault, key),
            None => Error::new(fault).at(self.name),
        }
    }

    fn sources(&self, recipe: &toml::Table) -> Result<Vec<RecipeSource>> {
        let Some(list) = recipe.get("source") else {
            return Ok(Vec::new());
        };
        let Ok(tables) = list.clone().try_into::<Vec<toml::Table>>() else {
            return Err(self.locate(ImportFault::InvalidSourceList, "source"));
        };
        tables
            .into_iter()
            .map(|table| self.source(&with_underscores(table)))
            .collect()
    }

    fn source(&self, table: &toml::Table) -> Result<RecipeSource> {
        self.check_keys(table, &[&SOURCE_KEYS[..], &PER_SOURCE_KEYS].concat())?;
        let Location {
            path,
            from_path,
            jq,
            join,
            whole_file,
        } = self.pick(table, &SOURCE_KEYS)?;
        let paths = if path.is_array() {
            path.try_into()
        } else {
            path.try_into().map(|path| vec![path])
        };
        Ok(RecipeSource {
            paths: paths.map_err(|_| self.locate(ImportFault::InvalidSourcePath, "path"))?,
            from_path: from_path
                .map(|pattern| self.path_pattern(&pattern))
                .transpose()?,
            jq,
            joins: self.joins(join)?,
            whole_file,
            options: self.pick(table, &PER_SOURCE_KEYS)?,
        })
    }

    /// One join, or a list of them.
    fn joins(&self, given: Option<toml::Value>) -> Result<Vec<JoinSpec>> {
        let joins = match given {
            Some(toml::Value::Array(joins)) => joins,
            one => Vec::from_iter(one),
        };
        toml::Value::Array(joins).try_into().map_err(|cause| {
            let cause = format!("join: {}", cause.message());
            self.locate(ImportFault::InvalidRecipeValue { cause }, "join")
        })
    }

    fn path_pattern(&self, pattern: &str) -> Result<Regex> {
        Regex::new(pattern).map_err(|cause| {
            let cause = cause.to_string();
            self.locate(ImportFault::InvalidPathPattern { cause }, "from_path")
        })
    }
}

/// TOML keys may be written with dashes, as the flags are.
fn with_underscores(table: toml::Table) -> toml::Table {
    table
        .into_iter()
        .map(|(key, value)| (key.replace('-', "_"), value))
        .collect()
}

impl Recipe {
    pub fn read(path: &Path) -> Result<Self> {
        let mut warnings = Vec::new();
        let text = read_text(path, &mut warnings)?;
        let mut recipe = Self::parse(&path.display().to_string(), &text)?;
        recipe.about.warnings = warnings;
        let folder = path.parent().unwrap_or(Path::new(""));
        let ImportOptions {
            data,
            registry,
            catalogue,
            ..
        } = &mut recipe.options;
        data.get_or_insert_default();
        for relative in [data, registry, catalogue].into_iter().flatten() {
            *relative = folder.join(&relative);
        }
        Ok(recipe)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let table = with_underscores(parse_toml(name, text)?);
        let text = Text { name, text };
        let setting_names = Settings::default().to_map();
        let setting_keys: Vec<&str> = setting_names
            .keys()
            .map(String::as_str)
            .chain(["threads"])
            .collect();
        text.check_keys(
            &table,
            &[&ABOUT_KEYS[..], &INPUT_KEYS, &setting_keys, &["source"]].concat(),
        )?;

        let Heading {
            title,
            credit,
            licence,
            download,
            simulated,
        } = text.pick(&table, &ABOUT_KEYS)?;
        let settings: Settings = text.pick(&table, &setting_keys)?;
        let options: ImportOptions = text.pick(&table, &INPUT_KEYS)?;
        let about = About {
            title,
            credit,
            licence,
            simulated,
            settings: text.pick(&table, &setting_keys)?,
            ..About::default()
        };
        let sources = text.sources(&table)?;
        Ok(Self {
            about,
            download,
            options: options.wanting(&settings).map_err(|error| error.at(name))?,
            sources,
        })
    }
}
