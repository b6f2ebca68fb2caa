//! One model call: who was asked what, and what came back.

use serde_json::{Map, Value};

use super::answer::{PROBES, Probe};
use super::envelope::{self, Ending, Reply};
use crate::base::spelling::{keyword, listed};
use crate::import::files::records::cell;
use crate::import::{ImportOptions, values};
use crate::study::problems::Problem;

const ID_KEYS: [&str; 3] = ["custom_id", "id", "key"];

#[derive(Default)]
pub struct Call {
    context: Map<String, Value>,
    /// `None` for a request that is waiting for its result.
    pub reply: Option<Reply>,
}

/// Whether a JSON object is a model call, rather than a row of a table.
pub fn is_call(record: &Map<String, Value>) -> bool {
    let has = |key: &str| record.keys().any(|name| keyword(name) == key);
    has("probe")
        || has("custom_id")
        || record.get("response").is_some_and(Value::is_object)
        || envelope::is_envelope(&record.clone().into())
}

impl Call {
    pub fn new(record: Map<String, Value>, options: &ImportOptions) -> Self {
        let mut context: Map<String, Value> = record
            .iter()
            .map(|(key, value)| (keyword(key), value.clone()))
            .collect();
        for (ours, theirs) in &options.map {
            if let Some(value) = context.get(&keyword(theirs)).cloned() {
                context.insert(ours.clone(), value);
            }
        }
        context.extend(
            options
                .set
                .iter()
                .map(|(column, value)| (column.clone(), value.as_str().into())),
        );
        let whole = Value::Object(record);
        let is_given = |key: &str| {
            context
                .get(key)
                .is_some_and(|value| !value.is_null() && *value != "")
        };
        let reply = match context.get("text") {
            _ if envelope::is_envelope(&whole) => Some(envelope::open(&whole)),
            Some(text) if is_given("text") || !(is_given("response") || is_given("error")) => {
                let reason = ["finish_reason", "stop_reason"]
                    .iter()
                    .find_map(|key| context.get(*key)?.as_str());
                Some(Reply {
                    text: cell(text).into_owned(),
                    ending: Ending::from_reason(reason.unwrap_or_default()),
                    model: String::new(),
                })
            }
            _ if is_given("response") => Some(envelope::open(&context["response"])),
            _ if is_given("result") || is_given("error") => Some(envelope::open(&whole)),
            _ => None,
        };
        context.retain(|key, _| !matches!(key.as_str(), "text" | "response" | "result"));
        Self { context, reply }
    }

    pub fn get(&self, key: &str) -> String {
        self.context
            .get(key)
            .map(|value| cell(value).into_owned())
            .unwrap_or_default()
    }

    pub fn id(&self) -> String {
        ID_KEYS
            .iter()
            .map(|key| self.get(key))
            .find(|id| !id.is_empty())
            .unwrap_or_default()
    }

    /// A line of a provider's request file, which says nothing that its request record does not.
    pub fn is_provider_request(&self) -> bool {
        self.reply.is_none()
            && ["body", "params"]
                .iter()
                .any(|key| self.context.contains_key(*key))
    }

    /// A result knows only its id. The request says what was asked, and of whom.
    pub fn join(&mut self, request: &Call) {
        self.context.extend(request.context.clone());
    }

    pub fn model(&self) -> String {
        Some(self.get("model"))
            .filter(|model| !model.is_empty())
            .or_else(|| Some(self.reply.as_ref()?.model.clone()))
            .unwrap_or_default()
    }

    pub fn probe(&self) -> Result<Probe, Problem> {
        let given = self.get("probe");
        let reason = match PROBES
            .iter()
            .find(|(name, _)| name.replace('_', "") == keyword(&given).replace('_', ""))
        {
            Some(&(_, probe)) => return Ok(probe),
            None if given.is_empty() => {
                "nothing says what was asked: import the requests too, or use --set probe=NAME"
                    .to_owned()
            }
            None => format!("the probes are {}", listed(PROBES.map(|(name, _)| name))),
        };
        Err(Problem::left_out("probe", &given, reason))
    }

    /// An object field as pairs. A list is keyed q1, q2, ...
    pub fn pairs(&self, key: &str) -> Vec<(String, String)> {
        let text = self.get(key);
        match super::json::parse_whole(&text) {
            Some((node @ super::json::Node::Object { .. }, _)) => node
                .fields()
                .iter()
                .map(|(name, value)| (name.clone(), value.text().unwrap_or_default().to_owned()))
                .collect(),
            _ => values::list(&text)
                .into_iter()
                .zip(1..)
                .map(|(value, number)| (format!("q{number}"), value))
                .collect(),
        }
    }
}
