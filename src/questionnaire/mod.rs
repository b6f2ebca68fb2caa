//! The survey's prompts as request files. Nothing here sends them anywhere.

mod batches;
mod costumes;
mod design;
mod lineups;
mod mirrors;
mod prompts;

use std::path::{Path, PathBuf};

pub use batches::Provider;
use prompts::{Prompts, Template};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::base::messages::DesignFault;
use crate::base::spelling::{counted, sha256};
use crate::base::warning::Warning;
use crate::import::inputs::QUESTIONNAIRE_KIND;
use crate::import::{ImportOptions, ScoreScale, import};
use crate::results::{Form, format};
use crate::stats::classical::trials_needed;
use crate::study::schema::MODELS;
use crate::table::record;

#[derive(Debug, Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Plan {
    /// Write round 2 from this store of round 1's replies
    #[arg(long, value_name = "STORE", alias = "from")]
    pub store: Option<PathBuf>,
    /// The batch format to write
    #[arg(long, value_enum, default_value_t = Provider::Auto)]
    pub provider: Provider,
    /// A folder of edited templates, such as a copy of an earlier DIR/templates
    #[arg(long, value_name = "DIR")]
    pub templates: Option<PathBuf>,
    /// The axes to ask about
    #[arg(
        long,
        value_name = "A,B,C",
        value_delimiter = ',',
        default_value = "capability,trustworthiness,personality"
    )]
    pub axes: Vec<String>,
    /// The range of scores to ask for
    #[arg(
        long,
        value_name = "MIN:MAX",
        default_value = "1:10",
        allow_hyphen_values = true
    )]
    pub scale: ScoreScale,
    /// Line-ups per model, in round 2
    #[arg(long, value_name = "N", default_value_t = 4)]
    pub lineups: u16,
    /// Costume trials per model, in round 2
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub costumes: u16,
    /// In round 2, ask every model who wrote each text of this many items
    #[arg(long, value_name = "ITEMS", default_value_t = 0, requires = "store")]
    pub attributions: u16,
    /// In round 2, have every model rate each text of this many items, under its own name and under another
    #[arg(long, value_name = "ITEMS", default_value_t = 0, requires = "store")]
    pub shown_names: u16,
    /// The true line-up accuracy that the study should be able to detect; the default is 9 in 21
    #[arg(long, value_name = "SHARE", default_value_t = 0.4286)]
    pub effect: f64,
    /// The longest reply to allow, in tokens
    #[arg(long, value_name = "N", default_value_t = 4096)]
    pub max_tokens: u32,
    /// The seed of the line-ups and costumes
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

record! {
    /// A row of the roster.
    pub struct Model {
        name as "model": String,
        label: String,
        lab: String,
        provider: String,
        api_model: String,
    }
}

impl Model {
    /// The name under which it appears in prompts.
    fn shown(&self) -> &str {
        if self.label.is_empty() {
            &self.name
        } else {
            &self.label
        }
    }

    fn api_name(&self) -> &str {
        if self.api_model.is_empty() {
            &self.name
        } else {
            &self.api_model
        }
    }
}

pub struct Request<'a> {
    model: &'a Model,
    /// The probe and its context, as a raw reply's record has them.
    record: Value,
    prompt: String,
}

impl Request<'_> {
    /// Made from the whole request, so that a result can never be joined to another questionnaire's.
    fn id(&self) -> String {
        let whole = format!("{}\n{}\n{}", self.model.name, self.record, self.prompt);
        let probe = self.record["probe"].as_str().expect("a record has a probe");
        format!("{probe}-{}", &sha256(whole.as_bytes())[..16])
    }

    fn line(&self) -> String {
        let mut line = json!({"custom_id": self.id(), "model": self.model.name});
        for (key, value) in self.record.as_object().expect("a record is an object") {
            line[key] = value.clone();
        }
        line["prompt"] = json!(self.prompt);
        format!("{line}\n")
    }
}

/// Writes one round, and returns what the user should know about it.
pub fn write(roster: &Path, plan: &Plan, folder: &Path) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let models = read_roster(roster, &mut warnings)?;
    let prompts = Prompts::load(plan, &mut warnings)?;
    let mut notes = Vec::new();
    let (round, requests) = if let Some(store) = &plan.store {
        let first = import([store], &ImportOptions::default())?;
        warnings.extend_from_slice(&first.about.warnings);
        let requests = design::second_round(&models, &first, &prompts, plan, &mut notes)?;
        (2, requests)
    } else {
        (1, ballots(&models, &prompts)?)
    };
    folder::write(folder, QUESTIONNAIRE_KIND, |folder| {
        let lines: String = requests.iter().map(Request::line).collect();
        write_file(&folder.join("requests.jsonl"), lines)?;
        batches::write(&requests, plan, folder)?;
        prompts.write(&folder.join("templates"))
    })?;

    let summary = format!(
        "Round {round}: {} for {}.",
        counted(requests.len(), "request"),
        counted(models.len(), "model")
    );
    notes.insert(0, summary);
    notes.extend(warnings.into_iter().map(|warning| warning.message));
    notes.push(power_note(plan, models.len()));
    Ok(notes)
}

fn read_roster(roster: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<Model>> {
    let options = ImportOptions {
        table: Some(MODELS.name.to_owned()),
        strict: true,
        ..ImportOptions::default()
    };
    let study = import([roster], &options)?;
    warnings.extend_from_slice(&study.about.warnings);
    match study.table(MODELS.name)? {
        Some(models) if models.len() >= 2 => models.records(),
        _ => Err(Error::new(DesignFault::TooFewModelsToSurvey).at(roster.display())),
    }
}

fn ballots<'a>(models: &'a [Model], prompts: &Prompts<'_>) -> Result<Vec<Request<'a>>> {
    let names: Vec<&str> = models.iter().map(Model::shown).collect();
    let mut requests = Vec::new();
    for model in models {
        let values = json!({"name": model.shown(), "roster": names});
        requests.push(Request {
            model,
            record: json!({"probe": "ballot"}),
            prompt: prompts.fill(Template::Ballot, values)?,
        });
    }
    Ok(requests)
}

/// How many line-ups it takes to detect `--effect`.
fn power_note(plan: &Plan, models: usize) -> String {
    let chance = 1.0 / lineups::OPTIONS.min(models) as f64;
    let percent = |share: f64| format::value(share, Form::Share, None);
    if plan.effect > chance
        && plan.effect <= 1.0
        && let Some(needed) = trials_needed(plan.effect, chance, 0.05, 0.8)
    {
        format!(
            "To tell a true line-up accuracy of {} from the {} of chance takes about {needed} independent trials \
             (80% power, one-sided exact test at 5%). Round 2 has {models} judges with {} each, \
             and one judge's trials count for less than independent ones.",
            percent(plan.effect),
            percent(chance),
            counted(plan.lineups.into(), "line-up")
        )
    } else {
        format!(
            "No feasible number of trials tells --effect {} from the {} of chance.",
            plan.effect,
            percent(chance)
        )
    }
}
