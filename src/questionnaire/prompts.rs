//! The prompts' templates: ours, or the user's edited copies.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use super::Plan;
use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::base::text_file::read_text;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("templates/", $name, ".j2")))),*] };
}

pub struct Prompts<'a> {
    plan: &'a Plan,
    templates: Vec<(&'static str, String)>,
    environment: Environment<'static>,
}

impl<'a> Prompts<'a> {
    pub fn load(plan: &'a Plan) -> Result<Self> {
        let ours = templates!("ballot", "self_rating", "lineup", "quiz", "quiz_questions");
        let edited = |name: &str| {
            plan.templates
                .as_ref()
                .map(|folder| folder.join(format!("{name}.j2")))
                .filter(|path| path.is_file())
        };
        if let Some(folder) = plan
            .templates
            .as_ref()
            .filter(|_| ours.iter().all(|(name, _)| edited(name).is_none()))
        {
            return Err(Error::new("the folder holds none of the templates")
                .at(folder.display())
                .help("they are called ballot.j2, self_rating.j2, lineup.j2, quiz.j2 and quiz_questions.j2"));
        }
        let load = |(name, text): (&'static str, &str)| {
            Ok((
                name,
                edited(name).map_or_else(|| Ok(text.replace('\r', "")), |path| read_text(&path))?,
            ))
        };
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .build()
                .map_err(|cause| Error::new(cause.to_string()))?,
        );
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        Ok(Self {
            plan,
            templates: ours.into_iter().map(load).collect::<Result<_>>()?,
            environment,
        })
    }

    pub fn fill(&self, name: &str, mut values: Value) -> Result<String> {
        let end = |end: f64| json!(end.to_string());
        (values["axes"], values["min"], values["max"]) = (
            json!(self.plan.axes),
            end(self.plan.scale.min),
            end(self.plan.scale.max),
        );
        let template = self
            .templates
            .iter()
            .find(|(own, _)| *own == name)
            .map_or("", |(_, text)| text);
        self.environment
            .render_str(template, Serde(&values))
            .map_err(|cause| {
                let known: Vec<&str> = values
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(key, _)| key.as_str())
                    .collect();
                Error::new(format!("the template cannot be filled: {}", cause.kind()))
                    .at_line(format!("{name}.j2"), cause.line().unwrap_or(1))
                    .help(format!("it can use {}", known.join(", ")))
            })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        folder::create(folder)?;
        self.templates
            .iter()
            .try_for_each(|(name, text)| write_file(&folder.join(format!("{name}.j2")), text))
    }
}
