//! The reply inside a provider's response: OpenAI (chat and Responses), Anthropic, Gemini, Inspect AI and promptfoo.

use serde_json::Value;

use crate::import::files::records::cell;

#[derive(Debug, Clone, PartialEq, Default)]
pub enum Ending {
    #[default]
    Complete,
    CutOff,
    Refused,
    Failed(String),
}

impl Ending {
    pub fn name(&self) -> &'static str {
        match self {
            Ending::Complete => "complete",
            Ending::CutOff => "cut_off",
            Ending::Refused => "refused",
            Ending::Failed(_) => "failed",
        }
    }

    /// From any provider's word for why the model stopped.
    pub fn from_reason(reason: &str) -> Self {
        match reason.to_ascii_lowercase().as_str() {
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_length"
            | "model_context_window_exceeded"
            | "incomplete"
            | "other"
            | "pause_turn"
            | "continuation" => Ending::CutOff,
            "refusal" | "content_filter" | "safety" | "recitation" | "blocklist"
            | "prohibited_content" | "spii" | "language" | "model_armor" => Ending::Refused,
            "failed"
            | "cancelled"
            | "canceled"
            | "expired"
            | "errored"
            | "error"
            | "queued"
            | "in_progress"
            | "schema_enforcement_failed"
            | "malformed_function_call"
            | "malformed_response"
            | "pup_limited_disabled" => Ending::Failed(reason.to_owned()),
            _ => Ending::Complete,
        }
    }
}

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub ending: Ending,
    /// As the provider names it.
    pub model: String,
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The first of the fields that is there, since SDKs write snake_case where the wire has camelCase.
fn either<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter()
        .map(|key| &value[key])
        .find(|field| !field.is_null())
        .unwrap_or(&Value::Null)
}

/// The visible text of a message's content. Reasoning is left out; a tool call's arguments stand in for absent text.
pub fn content_text(content: &Value) -> String {
    let Value::Array(blocks) = content else {
        return cell(content).into_owned();
    };
    let is_visible = |block: &&Value| {
        block["thought"] != true
            && matches!(
                block["type"].as_str(),
                None | Some("text" | "output_text" | "input_text")
            )
    };
    let text: String = blocks
        .iter()
        .filter(is_visible)
        .filter_map(|block| block.as_str().or(block["text"].as_str()))
        .collect();
    if !text.is_empty() {
        return text;
    }
    let arguments = |block: &Value| {
        let call = Some(either(
            block,
            &["function", "functionCall", "function_call"],
        ))
        .filter(|call| call.is_object())
        .unwrap_or(block);
        cell(either(call, &["input", "arguments", "args"])).into_owned()
    };
    blocks.iter().map(arguments).collect()
}

pub fn is_envelope(value: &Value) -> bool {
    ["choices", "candidates", "stop_reason", "promptFeedback"]
        .iter()
        .any(|key| value.get(key).is_some())
        || value["object"] == "response"
}

pub fn open(response: &Value) -> Reply {
    let failed = |why: String| Reply {
        ending: Ending::Failed(why),
        ..Reply::default()
    };
    let mut error = &response["error"];
    if !error.is_null() && *error != "" {
        while error["error"].is_object() {
            error = &error["error"];
        }
        return failed(
            error["message"]
                .as_str()
                .map_or_else(|| cell(error).into_owned(), str::to_owned),
        );
    }
    if let Value::String(text) = response {
        // A response in a CSV cell arrives as text.
        let inner = serde_json::from_str(text)
            .ok()
            .filter(|inner: &Value| is_envelope(inner) || inner.get("body").is_some());
        return inner.map_or_else(
            || Reply {
                text: text.clone(),
                ..Reply::default()
            },
            |inner| open(&inner),
        );
    }
    // Batch results wrap the body that a single call would have returned.
    let inner = either(response, &["response", "body", "result", "message"]);
    if inner.is_object() && !is_envelope(response) {
        return match (open(inner), response["status_code"].as_u64()) {
            (
                Reply {
                    ending: Ending::Complete,
                    ..
                },
                Some(code @ 300..),
            ) => failed(format!("HTTP status {code}")),
            (reply, _) => reply,
        };
    }

    let reason = |reason: &Value| Ending::from_reason(reason.as_str().unwrap_or_default());
    let (text, ending) = if let Some(choice) = items(&response["choices"]).next() {
        let message = &choice["message"];
        let texts =
            [&message["content"], &choice["text"], &message["tool_calls"]].map(content_text);
        match message["refusal"]
            .as_str()
            .filter(|refusal| !refusal.is_empty())
        {
            Some(refusal) => (refusal.to_owned(), Ending::Refused),
            None => (
                texts
                    .into_iter()
                    .find(|text| !text.is_empty())
                    .unwrap_or_default(),
                reason(either(choice, &["finish_reason", "stop_reason"])),
            ),
        }
    } else if let Some(candidate) = items(&response["candidates"]).next() {
        (
            content_text(&candidate["content"]["parts"]),
            reason(either(candidate, &["finishReason", "finish_reason"])),
        )
    } else if !either(
        either(response, &["promptFeedback", "prompt_feedback"]),
        &["blockReason", "block_reason"],
    )
    .is_null()
    {
        (String::new(), Ending::Refused)
    } else if response["output"].is_array() && response.get("tokenUsage").is_none() {
        let messages = items(&response["output"]).filter(|item| item["type"] == "message");
        let blocks: Value = messages
            .flat_map(|message| items(&message["content"]))
            .cloned()
            .collect();
        let ending = match (
            reason(&response["incomplete_details"]["reason"]),
            &response["incomplete_details"],
        ) {
            (Ending::Complete, Value::Null) => reason(&response["status"]),
            (Ending::Complete, _) => Ending::CutOff,
            (ending, _) => ending,
        };
        let text = Some(content_text(&blocks))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| content_text(&response["output"]));
        match items(&blocks).find_map(|block| block["refusal"].as_str()) {
            Some(refusal) => (refusal.to_owned(), Ending::Refused),
            None => (text, ending),
        }
    } else if !response["content"].is_null() {
        (
            content_text(&response["content"]),
            reason(&response["stop_reason"]),
        )
    } else if !response["output"].is_null() {
        let ending = if response["isRefusal"] == true {
            Ending::Refused
        } else {
            reason(&response["finishReason"])
        };
        (cell(&response["output"]).into_owned(), ending)
    } else {
        return failed(
            response["type"]
                .as_str()
                .unwrap_or("the response holds no reply in a known format")
                .to_owned(),
        );
    };
    Reply {
        text,
        ending,
        model: cell(either(
            response,
            &["model", "modelVersion", "model_version"],
        ))
        .into_owned(),
    }
}
