//! The survey's prompts as request files. Nothing here sends them anywhere.

mod batches;
mod design;
mod prompts;

use std::path::{Path, PathBuf};

pub use batches::Provider;
use prompts::Prompts;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::base::spelling::{counted, sha256};
use crate::import::inputs::QUESTIONNAIRE_KIND;
use crate::import::{ImportOptions, ScoreScale, import};
use crate::results::{Form, format};
use crate::stats::classical::trials_needed;
use crate::study::schema::MODELS;
use crate::table::old::Row;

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

pub struct Request<'a> {
    model: Row<'a>,
    /// The probe and its context, as a raw reply's record has them.
    record: Value,
    prompt: String,
}

impl Request<'_> {
    /// Made from the whole request, so that a result can never be joined to another questionnaire's.
    fn id(&self) -> String {
        let whole = format!(
            "{}\n{}\n{}",
            self.model.text("model"),
            self.record,
            self.prompt
        );
        format!(
            "{}-{}",
            self.record["probe"].as_str().unwrap_or_default(),
            &sha256(whole.as_bytes())[..16]
        )
    }

    fn line(&self) -> Value {
        let mut line = json!({"custom_id": self.id(), "model": self.model.text("model")});
        self.record
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| line[key] = value.clone());
        line["prompt"] = json!(self.prompt);
        line
    }
}

/// The name under which a model appears in prompts.
fn shown(model: Row<'_>) -> &str {
    Some(model.text("label"))
        .filter(|label| !label.is_empty())
        .unwrap_or(model.text("model"))
}

/// Writes one round, and returns what the user should know about it.
pub fn write(roster: &Path, plan: &Plan, folder: &Path) -> Result<Vec<String>> {
    let study = import(
        [roster],
        &ImportOptions {
            table: Some(MODELS.name.to_owned()),
            strict: true,
            ..ImportOptions::default()
        },
    )?;
    let models: Vec<Row<'_>> = study
        .old(MODELS.name)?
        .into_iter()
        .flat_map(|table| table.rows())
        .collect();
    if models.len() < 2 {
        return Err(Error::new("a survey needs at least two models").at(roster.display()));
    }
    let chance = 1.0 / design::OPTIONS.min(models.len()) as f64;
    let needed = (plan.effect > chance && plan.effect <= 1.0)
        .then(|| trials_needed(plan.effect, chance, 0.05, 0.8))
        .flatten();
    let percent = |share: f64| format::value(share, Form::Share, None);
    let mut notes = Vec::new();

    let prompts = Prompts::load(plan)?;
    let requests = match &plan.store {
        Some(store) => design::second_round(
            &models,
            &import([store], &ImportOptions::default())?,
            &prompts,
            plan,
            &mut notes,
        )?,
        None => {
            let names: Vec<&str> = models.iter().map(|&model| shown(model)).collect();
            let ballot = |&model| {
                Ok(Request {
                    model,
                    record: json!({"probe": "ballot"}),
                    prompt: prompts
                        .fill("ballot", json!({"name": shown(model), "roster": names}))?,
                })
            };
            models.iter().map(ballot).collect::<Result<_>>()?
        }
    };
    folder::write(folder, QUESTIONNAIRE_KIND, |folder| {
        write_file(
            &folder.join("requests.jsonl"),
            requests
                .iter()
                .map(|request| format!("{}\n", request.line()))
                .collect::<String>(),
        )?;
        batches::write(&requests, plan, folder)?;
        prompts.write(&folder.join("templates"))
    })?;

    notes.insert(
        0,
        format!(
            "Round {}: {} for {}.",
            1 + usize::from(plan.store.is_some()),
            counted(requests.len(), "request"),
            counted(models.len(), "model")
        ),
    );
    notes.push(match needed {
        Some(needed) => format!(
            "To tell a true line-up accuracy of {} from the {} of chance takes about {needed} independent trials (80% power, one-sided exact test at 5%). Round 2 has {} judges with {} each, and one judge's trials count for less than independent ones.",
            percent(plan.effect), percent(chance), models.len(), counted(plan.lineups.into(), "line-up")
        ),
        None => format!("No feasible number of trials tells --effect {} from the {} of chance.", plan.effect, percent(chance)),
    });
    Ok(notes)
}
