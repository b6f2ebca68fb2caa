//! The roster's profiles: gaps filled from a catalogue, and tags checked against a registry.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::ImportOptions;
use super::builder::Builder;
use crate::base::error::{Error, Result};
use crate::base::folder::last_part;
use crate::base::spelling::{counted, fold, listed, nearest, sha256};
use crate::study::problems::{Origin, Problem};
use crate::study::roster::without_prefixes;
use crate::study::schema::MODELS;
use crate::study::tags::MEASURES;
use crate::study::{About, InputFile};
use crate::table::old::{Row, Table};

pub fn complete(builder: &mut Builder, options: &ImportOptions, about: &mut About) -> Result<()> {
    if options.catalogue.is_none() && options.registry.is_none() {
        return Ok(());
    }
    let no_roster = || {
        Error::new("--registry and --catalogue work on a models table, and there is none")
            .help("add models.csv to the inputs")
    };
    let models = builder.tables.get_mut(MODELS.name).ok_or_else(no_roster)?;
    let mut read = |path: &Path| -> Result<String> {
        let text = crate::base::text_file::read_text(path)?;
        about.inputs.push(InputFile {
            file: last_part(path),
            sha256: sha256(text.as_bytes()),
        });
        Ok(text)
    };
    if let Some(path) = &options.catalogue {
        builder
            .warnings
            .extend(fill(models, &read(path)?).map_err(|error| error.at(path.display()))?);
    }
    if let Some(path) = &options.registry {
        let registry = Registry::parse(&path.display().to_string(), &read(path)?)?;
        (0..models.len()).for_each(|row| registry.check(models, row, &mut builder.problems));
    }
    Ok(())
}

/// Fills what the roster leaves empty. Returns a warning about the models that the catalogue lacks.
fn fill(models: &mut Table, catalogue: &str) -> Result<Option<String>> {
    let document: Value = serde_json::from_str(catalogue)
        .map_err(|cause| Error::new(format!("the catalogue is not valid JSON: {cause}")))?;
    let entries = document["data"]
        .as_array()
        .or(document.as_array())
        .filter(|entries| entries.iter().any(|entry| entry["id"].is_string()));
    let entries = entries.ok_or_else(|| {
        Error::new("the catalogue lists no models")
            .help("it must be {\"data\": [{\"id\": ..., \"context_length\": ...}]}")
    })?;
    let mut unmatched = Vec::new();
    for index in 0..models.len() {
        let Some(entry) = find_entry(models.row(index), entries) else {
            unmatched.push(models.row(index).text("model").to_owned());
            continue;
        };
        let day = |seconds: i64| {
            arrow::temporal_conversions::timestamp_s_to_datetime(seconds)
                .map(|moment| moment.date().to_string())
        };
        let found = [
            (
                "lab",
                entry["id"]
                    .as_str()
                    .and_then(|id| id.trim_start_matches('~').split_once('/'))
                    .map(|(lab, _)| lab)
                    .into(),
            ),
            ("context", entry["context_length"].as_i64().into()),
            (
                "output",
                entry["top_provider"]["max_completion_tokens"]
                    .as_i64()
                    .into(),
            ),
            ("released", entry["created"].as_i64().and_then(day).into()),
            (
                "cutoff",
                entry["knowledge_cutoff"]
                    .as_str()
                    .and_then(super::rules::date)
                    .into(),
            ),
        ];
        for (column, value) in found {
            if models.row(index).get(column).is_missing() {
                models.set(index, column, value);
            }
        }
    }
    let warning = format!(
        "The catalogue has no single entry for {}: {}. Put its id among the aliases.",
        counted(unmatched.len(), "model"),
        listed(&unmatched)
    );
    Ok((!unmatched.is_empty()).then_some(warning))
}

fn find_entry<'a>(model: Row<'_>, entries: &'a [Value]) -> Option<&'a Value> {
    let own = ["model", "label", "api_model"]
        .map(|column| model.text(column))
        .into_iter()
        .chain(model.list("aliases").iter().map(String::as_str));
    let own: Vec<String> = own
        .filter(|name| !name.is_empty())
        .flat_map(without_prefixes)
        .map(fold)
        .collect();
    // "maker/model:free" is another offer of the same model, so only a slash starts the name in an id.
    let spellings = |entry: &'a Value| {
        let (id, name) = (
            entry["id"].as_str().unwrap_or_default(),
            entry["name"].as_str().unwrap_or_default(),
        );
        [
            id,
            id.rsplit('/').next().unwrap_or(id),
            name,
            name.split_once(": ").map_or(name, |(_, rest)| rest),
        ]
        .map(fold)
    };
    let only_match = |kind: usize| {
        let mut matches = entries
            .iter()
            .filter(|entry| own.contains(&spellings(entry)[kind]));
        matches.next().filter(|_| matches.next().is_none())
    };
    (0..4).find_map(only_match)
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Category {
    Plain(Vec<String>),
    Limited {
        tags: Vec<String>,
        max: Option<usize>,
    },
}

struct Registry {
    most_tags: Option<usize>,
    category_of: BTreeMap<String, String>,
    most_in: BTreeMap<String, Option<usize>>,
}

impl Registry {
    fn parse(name: &str, text: &str) -> Result<Self> {
        let invalid = |what: String| {
            Error::new(what)
                .at(name)
                .help("write each category as name = [\"tag\", ...], or as a [name] table with tags and max")
        };
        let mut table: toml::Table = crate::base::text_file::parse_toml(name, text)?;
        let most_tags = table
            .remove("max_tags")
            .map(toml::Value::try_into)
            .transpose()
            .map_err(|_| invalid("max_tags must be a whole number".to_owned()))?;
        table.remove("version");
        if let Some(toml::Value::Table(categories)) = table.remove("categories") {
            table.extend(categories);
        }
        let mut registry = Self {
            most_tags,
            category_of: BTreeMap::new(),
            most_in: BTreeMap::new(),
        };
        for (category, value) in table {
            let (tags, most) = match value
                .try_into()
                .map_err(|_| invalid(format!("\"{category}\" is not a category of tags")))?
            {
                Category::Plain(tags) => (tags, None),
                Category::Limited { tags, max } => (tags, max),
            };
            for tag in tags {
                if let Some(other) = registry.category_of.insert(tag.clone(), category.clone()) {
                    return Err(Error::new(format!(
                        "the tag \"{tag}\" is in both {other} and {category}"
                    ))
                    .at(name)
                    .help("list each tag once"));
                }
            }
            registry.most_in.insert(category, most);
        }
        if registry.category_of.is_empty() {
            Err(invalid("the registry has no tags".to_owned()))
        } else {
            Ok(registry)
        }
    }

    /// Keeps a model's valid tags and lists the others. A tag may be written with its category, as `skill:coding`.
    fn check(&self, models: &mut Table, index: usize, problems: &mut Table) {
        let row = models.row(index);
        let (mut kept, mut invented): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
        for given in row.list("tags") {
            let split = given
                .split_once([':', '/'])
                .filter(|_| !self.category_of.contains_key(given));
            let (claimed, tag) = split.map_or((None, given.as_str()), |(category, tag)| {
                (Some(category.trim()), tag.trim())
            });
            let derived = MEASURES
                .iter()
                .find(|measure| tag.starts_with(&format!("{}-", measure.prefix)));
            let fault = match (self.category_of.get(tag), derived) {
                (None, Some(measure))
                    if row
                        .number(measure.column)
                        .is_some_and(|value| measure.tag(value) == tag) =>
                {
                    continue;
                }
                (None, Some(measure)) => format!(
                    "{} tags are derived from the {} column, which does not give this one",
                    measure.prefix, measure.column
                ),
                (None, None) => {
                    invented.push(given.clone());
                    let near = nearest(tag, self.category_of.keys().map(String::as_str));
                    let near = near.or_else(|| {
                        self.category_of
                            .keys()
                            .map(String::as_str)
                            .find(|valid| fold(tag).contains(&fold(valid)))
                    });
                    format!(
                        "unknown tag{}",
                        near.map(|near| format!("; the nearest valid tag is \"{near}\""))
                            .unwrap_or_default()
                    )
                }
                (Some(category), _) => {
                    let siblings = kept
                        .iter()
                        .filter(|other| self.category_of[*other] == *category)
                        .count();
                    match (
                        self.most_in[category].filter(|&most| siblings >= most),
                        self.most_tags.filter(|&most| kept.len() >= most),
                    ) {
                        _ if claimed.is_some_and(|claimed| claimed != category) => {
                            format!("wrong category: \"{tag}\" belongs to {category}")
                        }
                        _ if kept.iter().any(|other| other == tag) => "duplicate tag".to_owned(),
                        (Some(most), _) => format!("too many tags: {category} allows {most}"),
                        (_, Some(most)) => format!("too many tags: a model may have {most}"),
                        _ => {
                            kept.push(tag.to_owned());
                            continue;
                        }
                    }
                }
            };
            Problem::left_out("tags", given, fault).record(&Origin::of(row), problems);
        }
        let proposed = row.list("tags").len();
        models.set(index, "tags_proposed", proposed.into());
        models.set(index, "tags_invented", invented.into());
        models.set(index, "tags", kept.into());
    }
}
