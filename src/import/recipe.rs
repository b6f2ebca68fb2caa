//! `study.toml`: where a dataset's files are and how to read them.

use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::ImportOptions;
use crate::base::error::{Error, Result};
use crate::base::spelling::nearest;
use crate::base::text_file::parse_toml;
use crate::settings::Settings;
use crate::study::About;

const ABOUT_KEYS: [&str; 6] = [
    "title",
    "credit",
    "licence",
    "license",
    "download",
    "simulated",
];
const SOURCE_KEYS: [&str; 3] = ["path", "from_path", "jq"];
const INPUT_KEYS: [&str; 10] = [
    "table",
    "map",
    "set",
    "axes",
    "scale",
    "duplicates",
    "strict",
    "data",
    "registry",
    "catalogue",
];
/// The other input keys concern the study as a whole.
const PER_SOURCE_KEYS: [&str; 5] = ["table", "map", "set", "axes", "scale"];

pub struct Recipe {
    pub about: About,
    pub download: Option<String>,
    pub options: ImportOptions,
    pub sources: Vec<RecipeSource>,
}

pub struct RecipeSource {
    /// Files, folders or globs, below the data folder.
    pub paths: Vec<String>,
    /// Its named groups become columns.
    pub from_path: Option<Regex>,
    pub jq: Option<String>,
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
}

/// A recipe's text, for finding the line of a key.
struct Text<'a> {
    name: &'a str,
    text: &'a str,
}

impl Text<'_> {
    fn locate(&self, error: Error, key: &str) -> Error {
        let starts_with_key = |line: &str| {
            line.trim_start_matches([' ', '['])
                .replace('-', "_")
                .starts_with(key)
        };
        match self.text.lines().position(starts_with_key) {
            Some(index) => error.at_line(self.name, index + 1),
            None => error.at(self.name),
        }
    }

    fn check_keys(&self, table: &toml::Table, known: &[&str]) -> Result<()> {
        let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let help = match nearest(key, known.iter().copied()) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => format!(
                "the keys allowed here are {}; keys for the whole study go above the first [[source]]",
                known.join(", ")
            ),
        };
        Err(self.locate(Error::new(format!("unknown key \"{key}\"")).help(help), key))
    }

    fn pick<T: DeserializeOwned>(&self, table: &toml::Table, keys: &[&str]) -> Result<T> {
        let picked: toml::Table = table
            .iter()
            .filter(|(key, _)| keys.contains(&key.as_str()))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        picked.try_into().map_err(|cause: toml::de::Error| {
            let message = cause.to_string().trim().replace('\n', " ");
            let key = keys
                .iter()
                .find(|key| message.contains(&format!("`{key}`")))
                .unwrap_or(&"\0");
            self.locate(Error::new(message), key)
        })
    }

    fn source(&self, table: &toml::Table) -> Result<RecipeSource> {
        self.check_keys(table, &[&SOURCE_KEYS[..], &PER_SOURCE_KEYS].concat())?;
        let Location {
            path,
            from_path,
            jq,
        } = self.pick(table, &SOURCE_KEYS)?;
        let paths = if path.is_array() {
            path.try_into()
        } else {
            path.try_into().map(|path| vec![path])
        };
        let paths = paths.map_err(|_| {
            self.locate(Error::new("path must be a text or a list of texts"), "path")
        })?;
        let bad_pattern = |cause: regex::Error| {
            self.locate(
                Error::new(format!(
                    "from_path is not a valid regular expression: {cause}"
                )),
                "from_path",
            )
        };
        let from_path = from_path
            .as_deref()
            .map(Regex::new)
            .transpose()
            .map_err(bad_pattern)?;
        Ok(RecipeSource {
            paths,
            from_path,
            jq,
            options: self.pick(table, &PER_SOURCE_KEYS)?,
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
        let mut recipe = Self::parse(
            &path.display().to_string(),
            &crate::base::text_file::read_text(path)?,
        )?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let beside = |path: &mut Option<PathBuf>| *path = path.take().map(|path| folder.join(path));
        recipe.options.data.get_or_insert_default();
        [
            &mut recipe.options.data,
            &mut recipe.options.registry,
            &mut recipe.options.catalogue,
        ]
        .into_iter()
        .for_each(beside);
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
        text.pick::<Settings>(&table, &setting_keys)?;
        let about = About {
            title,
            credit,
            licence,
            simulated,
            settings: text.pick(&table, &setting_keys)?,
            ..About::default()
        };
        let sources = table
            .get("source")
            .cloned()
            .map(toml::Value::try_into::<Vec<toml::Table>>)
            .transpose();
        let sources = sources.map_err(|_| {
            text.locate(
                Error::new("write each source under [[source]], with double brackets"),
                "source",
            )
        })?;
        let sources = sources
            .into_iter()
            .flatten()
            .map(|source| text.source(&with_underscores(source)))
            .collect::<Result<_>>()?;
        Ok(Self {
            about,
            download,
            options: text.pick(&table, &INPUT_KEYS)?,
            sources,
        })
    }
}
