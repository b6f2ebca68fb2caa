//! Requests in the providers' batch formats.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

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

/// One request, and the file in which it goes.
struct Entry {
    file: String,
    line: Value,
}

/// `None` for a provider that has no batch format.
fn entry(request: &Request<'_>, plan: &Plan) -> Option<Entry> {
    let model = request.model.api_name();
    let messages = json!([{"role": "user", "content": request.prompt}]);
    match (plan.provider, keyword(&request.model.provider).as_str()) {
        (Provider::Openai, _) | (Provider::Auto, "openai") => {
            let name: String = keyword(model).chars().take(40).collect();
            Some(Entry {
                file: format!("openai-{name}-{}.jsonl", &sha256(model.as_bytes())[..4]),
                line: json!({
                    "custom_id": request.id(),
                    "method": "POST",
                    "url": "/v1/chat/completions",
                    "body": {
                        "model": model,
                        "messages": messages,
                        "max_completion_tokens": plan.max_tokens,
                    },
                }),
            })
        }
        (Provider::Anthropic, _) | (Provider::Auto, "anthropic") => Some(Entry {
            file: "anthropic.jsonl".to_owned(),
            line: json!({
                "custom_id": request.id(),
                "params": {"model": model, "max_tokens": plan.max_tokens, "messages": messages},
            }),
        }),
        _ => None,
    }
}

pub fn write(requests: &[Request<'_>], plan: &Plan, folder: &Path) -> Result<()> {
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    for Entry { file, line } in requests.iter().filter_map(|request| entry(request, plan)) {
        *files.entry(file).or_default() += &format!("{line}\n");
    }
    let folder = folder.join("batches");
    if !files.is_empty() {
        folder::create(&folder)?;
    }
    for (name, lines) in files {
        write_file(&folder.join(name), lines)?;
    }
    Ok(())
}
