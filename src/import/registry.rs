//! The tags that a roster may use.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::builder::Log;
use super::frames;
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason};
use crate::base::spelling::{fold, nearest};
use crate::base::text_file::parse_toml;
use crate::study::problems::Problem;
use crate::study::tags::MEASURES;
use crate::table::{self, Cells, Kind, Table, record};

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Category {
    Plain(Vec<String>),
    Limited {
        tags: Vec<String>,
        max: Option<usize>,
    },
}

#[derive(Default)]
pub struct Registry {
    most_tags: Option<usize>,
    category_of: BTreeMap<String, String>,
    most_in: BTreeMap<String, Option<usize>>,
}

record! {
    /// The columns of the roster that a registry rewrites.
    struct Checked in "tags" {
        tags: Vec<String>,
        tags_proposed: usize,
        tags_invented: Vec<String>,
    }
}

impl Registry {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let mut table: toml::Table = parse_toml(name, text)?;
        let mut registry = Self::default();
        if let Some(most) = table.remove("max_tags") {
            let most = most
                .try_into()
                .map_err(|_| Error::new(ImportFault::InvalidTagLimit))?;
            registry.most_tags = Some(most);
        }
        table.remove("version");
        if let Some(toml::Value::Table(categories)) = table.remove("categories") {
            table.extend(categories);
        }
        for (category, value) in table {
            registry.add_category(category, value)?;
        }
        if registry.category_of.is_empty() {
            return Err(Error::new(ImportFault::EmptyRegistry));
        }
        Ok(registry)
    }

    fn add_category(&mut self, category: String, value: toml::Value) -> Result<()> {
        let (tags, most) = match value.try_into() {
            Ok(Category::Plain(tags)) => (tags, None),
            Ok(Category::Limited { tags, max }) => (tags, max),
            Err(_) => return Err(Error::new(ImportFault::InvalidTagCategory { category })),
        };
        for tag in tags {
            if let Some(first) = self.category_of.insert(tag.clone(), category.clone()) {
                let second = category;
                return Err(Error::new(ImportFault::TagInTwoCategories {
                    tag,
                    first,
                    second,
                }));
            }
        }
        self.most_in.insert(category, most);
        Ok(())
    }

    /// Keeps each model's valid tags, and lists the others.
    pub fn check(&self, models: &Table, log: &mut Log) -> Result<Table> {
        record! { struct Proposed { tags: Vec<String> } }
        let origins = frames::origins(models.frame())?;
        let mut rows = Vec::new();
        for (row, Proposed { tags }) in models.records()?.into_iter().enumerate() {
            let derived = derived_tags(models, row)?;
            let mut checked = Checked {
                tags_proposed: tags.len(),
                ..Checked::default()
            };
            for given in &tags {
                if let Err(reason) = self.admit(given, &derived, &mut checked) {
                    log.list(&origins[row], &Problem::left_out("tags", given, reason));
                }
            }
            rows.push(checked);
        }
        let mut frame = models.frame().clone();
        for column in Table::from_records(rows)?.frame().columns() {
            frame.with_column(column.clone())?;
        }
        models.with_frame(&frame)
    }

    /// Adds a tag to a model's, or says why not. It may be written with its category, as `skill:coding`.
    fn admit(
        &self,
        given: &str,
        derived: &[String],
        model: &mut Checked,
    ) -> Result<(), ImportReason> {
        let (claimed, tag) = match given.split_once([':', '/']) {
            Some((category, tag)) if !self.category_of.contains_key(given) => {
                (Some(category.trim()), tag.trim())
            }
            _ => (None, given),
        };
        if let Some(category) = self.category_of.get(tag) {
            if claimed.is_some_and(|claimed| claimed != category) {
                return Err(ImportReason::WrongTagCategory {
                    tag: tag.to_owned(),
                    category: category.clone(),
                });
            }
            self.check_room(tag, category, &model.tags)?;
            model.tags.push(tag.to_owned());
            return Ok(());
        }
        // It follows from the model's numbers, so it need not be kept.
        if derived.iter().any(|derived| derived == tag) {
            return Ok(());
        }
        for measure in &MEASURES {
            if tag.starts_with(&format!("{}-", measure.prefix)) {
                return Err(ImportReason::WrongDerivedTag {
                    prefix: measure.prefix,
                    column: measure.column,
                });
            }
        }
        model.tags_invented.push(given.to_owned());
        let nearest = self.nearest_tag(tag).map(str::to_owned);
        Err(ImportReason::UnknownTag { nearest })
    }

    /// Whether a valid tag may join those that were kept before it.
    fn check_room(&self, tag: &str, category: &str, kept: &[String]) -> Result<(), ImportReason> {
        if kept.iter().any(|other| other == tag) {
            return Err(ImportReason::DuplicateTag);
        }
        let siblings = kept
            .iter()
            .filter(|other| self.category_of[*other] == category);
        if let Some(most) = self.most_in[category]
            && siblings.count() >= most
        {
            let category = category.to_owned();
            return Err(ImportReason::TooManyTagsInCategory { category, most });
        }
        match self.most_tags {
            Some(most) if kept.len() >= most => Err(ImportReason::TooManyTags { most }),
            _ => Ok(()),
        }
    }

    fn nearest_tag(&self, tag: &str) -> Option<&str> {
        let mut valid = self.category_of.keys().map(String::as_str);
        nearest(tag, valid.clone()).or_else(|| valid.find(|valid| fold(tag).contains(&fold(valid))))
    }
}

/// The tags that a model's numbers give.
fn derived_tags(models: &Table, row: usize) -> Result<Vec<String>> {
    let mut tags = Vec::new();
    for measure in &MEASURES {
        let cells = Cells::of(table::column(models.frame(), measure.column)?, Kind::Number)?;
        if let Some(value) = cells.get(row).number() {
            tags.push(measure.tag(value));
        }
    }
    Ok(tags)
}
