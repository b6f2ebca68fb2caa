//! The prompts' templates: ours, or the user's edited copies.

use std::collections::BTreeMap;
use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use super::Plan;
use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::base::messages::DesignFault;
use crate::base::text_file::read_text;
use crate::base::warning::Warning;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Template {
    Ballot,
    SelfRating,
    Lineup,
    Quiz,
    QuizQuestions,
    Attribution,
    NamedText,
}

impl Template {
    const ALL: [Self; 7] = [
        Self::Ballot,
        Self::SelfRating,
        Self::Lineup,
        Self::Quiz,
        Self::QuizQuestions,
        Self::Attribution,
        Self::NamedText,
    ];

    pub fn file(self) -> &'static str {
        match self {
            Self::Ballot => "ballot.j2",
            Self::SelfRating => "self_rating.j2",
            Self::Lineup => "lineup.j2",
            Self::Quiz => "quiz.j2",
            Self::QuizQuestions => "quiz_questions.j2",
            Self::Attribution => "attribution.j2",
            Self::NamedText => "named_text.j2",
        }
    }

    fn ours(self) -> &'static str {
        match self {
            Self::Ballot => include_str!("templates/ballot.j2"),
            Self::SelfRating => include_str!("templates/self_rating.j2"),
            Self::Lineup => include_str!("templates/lineup.j2"),
            Self::Quiz => include_str!("templates/quiz.j2"),
            Self::QuizQuestions => include_str!("templates/quiz_questions.j2"),
            Self::Attribution => include_str!("templates/attribution.j2"),
            Self::NamedText => include_str!("templates/named_text.j2"),
        }
    }
}

/// The templates that `folder` holds, which must be at least one.
fn edited(folder: &Path, warnings: &mut Vec<Warning>) -> Result<BTreeMap<Template, String>> {
    let mut texts = BTreeMap::new();
    for template in Template::ALL {
        let path = folder.join(template.file());
        if path.is_file() {
            texts.insert(template, read_text(&path, warnings)?);
        }
    }
    if texts.is_empty() {
        return Err(Error::new(DesignFault::NoPromptTemplates).at(folder.display()));
    }
    Ok(texts)
}

pub struct Prompts<'a> {
    plan: &'a Plan,
    /// Has every template.
    texts: BTreeMap<Template, String>,
    environment: Environment<'static>,
}

impl<'a> Prompts<'a> {
    pub fn load(plan: &'a Plan, warnings: &mut Vec<Warning>) -> Result<Self> {
        let mut texts = BTreeMap::new();
        for template in Template::ALL {
            texts.insert(template, template.ours().replace('\r', ""));
        }
        if let Some(folder) = &plan.templates {
            texts.extend(edited(folder, warnings)?);
        }
        let syntax = SyntaxConfig::builder().trim_blocks(true).build();
        let mut environment = Environment::new();
        environment.set_syntax(syntax.expect("the delimiters are the default ones"));
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        Ok(Self {
            plan,
            texts,
            environment,
        })
    }

    /// `values` is an object. The plan's axes and scale are added to it.
    pub fn fill(&self, template: Template, mut values: Value) -> Result<String> {
        values["axes"] = json!(self.plan.axes);
        values["min"] = json!(self.plan.scale.min.to_string());
        values["max"] = json!(self.plan.scale.max.to_string());
        self.environment
            .render_str(&self.texts[&template], Serde(&values))
            .map_err(|cause| not_filled(template, &values, &cause))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        folder::create(folder)?;
        for (template, text) in &self.texts {
            write_file(&folder.join(template.file()), text)?;
        }
        Ok(())
    }
}

fn not_filled(template: Template, values: &Value, cause: &minijinja::Error) -> Error {
    let values = values.as_object().expect("the values are an object");
    let fault = DesignFault::PromptNotFilled {
        cause: cause.kind().to_string(),
        known: values.keys().cloned().collect(),
    };
    Error::new(fault).at_line(template.file(), cause.line().unwrap_or(1))
}
