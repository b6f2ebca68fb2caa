//! Requests in the providers' batch formats.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::{Plan, Request};
use crate::base::error::Result;
use crate::base::folder::{self, write_file};
use crate::base::spelling::{keyword, sha256};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Provider {
    /// By the roster's provider column; plain for any other provider
    Auto,
    /// OpenAI's Batch API, one file per model
    Openai,
    /// Anthropic's Message Batches API
    Anthropic,
    /// Only requests.jsonl
    Plain,
}

pub fn write(requests: &[Request<'_>], plan: &Plan, folder: &Path) -> Result<()> {
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    for request in requests {
        let model = Some(request.model.text("api_model"))
            .filter(|name| !name.is_empty())
            .unwrap_or(request.model.text("model"));
        let messages = json!([{"role": "user", "content": request.prompt}]);
        let (file, line) = match (
            plan.provider,
            keyword(request.model.text("provider")).as_str(),
        ) {
            (Provider::Openai, _) | (Provider::Auto, "openai") => {
                let body = json!({"model": model, "messages": messages, "max_completion_tokens": plan.max_tokens});
                let name: String = keyword(model).chars().take(40).collect();
                (
                    format!("openai-{name}-{}.jsonl", &sha256(model.as_bytes())[..4]),
                    json!({"custom_id": request.id(), "method": "POST", "url": "/v1/chat/completions", "body": body}),
                )
            }
            (Provider::Anthropic, _) | (Provider::Auto, "anthropic") => (
                "anthropic.jsonl".to_owned(),
                json!({"custom_id": request.id(), "params": {"model": model, "max_tokens": plan.max_tokens, "messages": messages}}),
            ),
            _ => continue,
        };
        *files.entry(file).or_default() += &format!("{line}\n");
    }
    let folder = folder.join("batches");
    if !files.is_empty() {
        folder::create(&folder)?;
    }
    files
        .iter()
        .try_for_each(|(name, lines)| write_file(&folder.join(name), lines))
}
