//! One model call: who was asked what, and what came back.

use serde_json::{Map, Value};

use super::envelope::{self, Ending, Reply};
use super::fields::{either, is_given};
use super::record::find_reply;
use crate::base::messages::CallReason;
use crate::base::spelling::{counted, keyword};
use crate::import::files::records::cell;
use crate::import::reply::json::{self, Node};
use crate::import::{ImportOptions, values};
use crate::study::probe::{PROBES, Probe};
use crate::study::problems::Problem;

const ID_KEYS: [&str; 4] = ["custom_id", "id", "key", "recordid"];

/// Where the request files of OpenAI, Anthropic and Bedrock have the request, and what any request has.
const REQUEST_KEYS: [&str; 3] = ["body", "params", "modelinput"];
const PROMPT_KEYS: [&str; 5] = ["messages", "input", "prompt", "contents", "inputText"];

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
        || envelope::is_body(&record.clone().into())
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
        let reply = find_reply(&Value::Object(record), &context);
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
        let mut requests = REQUEST_KEYS.iter().filter_map(|key| self.context.get(*key));
        self.reply.is_none() && requests.any(|request| is_given(either(request, &PROMPT_KEYS)))
    }

    /// A result knows only its id. The request says what was asked, and of whom.
    pub fn join(&mut self, request: &Call) {
        self.context.extend(request.context.clone());
    }

    /// The reply, unless the way the call ended, or who answered it, rules it out.
    pub fn usable_reply(&self) -> Result<&Reply, Problem> {
        let Some(reply) = &self.reply else {
            return Err(Problem::left_out(
                "text",
                "",
                CallReason::RecordWithoutReply,
            ));
        };
        match &reply.ending {
            Ending::Failed(why) => Err(Problem::left_out("response", why, CallReason::CallFailed)),
            Ending::Refused => Err(Problem::left_out(
                "response",
                &reply.text,
                CallReason::CallRefused,
            )),
            Ending::Complete | Ending::CutOff => reply.objection.clone().map_or(Ok(reply), Err),
        }
    }

    /// The choices after the first, which are not read.
    pub fn unread_choices(&self) -> Option<Problem> {
        let count = self.reply.as_ref()?.further_choices;
        let reason = CallReason::FurtherChoices;
        (count > 0).then(|| Problem::left_out("response", &counted(count + 1, "choice"), reason))
    }

    pub fn has_failed(&self) -> bool {
        matches!(
            self.reply,
            Some(Reply {
                ending: Ending::Failed(_),
                ..
            })
        )
    }

    /// As the record names it, else as the provider does.
    pub fn model(&self) -> String {
        let named = self.get("model");
        match &self.reply {
            Some(reply) if named.is_empty() => reply.model.clone(),
            _ => named,
        }
    }

    pub fn probe(&self) -> Result<Probe, Problem> {
        let given = self.get("probe");
        if given.is_empty() {
            return Err(Problem::left_out(
                "probe",
                "",
                CallReason::RecordWithoutProbe,
            ));
        }
        if let Some(probe) = Probe::named(&given) {
            return Ok(probe);
        }
        let known = PROBES.iter().map(|&(name, _)| name).collect();
        Err(Problem::left_out(
            "probe",
            &given,
            CallReason::UnknownProbe { known },
        ))
    }

    /// Whom or what the probe asked about.
    pub fn subjects(&self, probe: Probe) -> Result<Vec<String>, Problem> {
        let needed: &[&str] = match probe {
            Probe::Rating => &["target"],
            Probe::Lineup => &["options"],
            Probe::Quiz => &["expected"],
            Probe::Duel => &["first", "second"],
            Probe::Attribution if self.get("authors").is_empty() => &["author"],
            Probe::Ballot | Probe::SelfRating | Probe::Attribution | Probe::Ranking => &[],
        };
        if let Some(key) = needed.iter().find(|key| self.get(key).is_empty()) {
            return Err(Problem::left_out(
                key,
                "",
                CallReason::RecordIncomplete { needed },
            ));
        }
        Ok(match probe {
            Probe::Quiz => self
                .pairs("expected")
                .into_iter()
                .map(|(question, _)| question)
                .collect(),
            Probe::Duel => vec![self.get("first"), self.get("second")],
            _ => vec![self.get("target"), self.get("name"), self.model()],
        })
    }

    /// For an attribution: the author and the position of each text that was shown.
    pub fn texts(&self) -> Vec<(String, String)> {
        let authors = values::list(&self.get("authors"));
        if authors.is_empty() {
            return vec![(self.get("author"), self.get("position"))];
        }
        authors
            .into_iter()
            .zip((1..).map(|position: usize| position.to_string()))
            .collect()
    }

    /// An object field as pairs. A list is keyed q1, q2, ...
    pub fn pairs(&self, key: &str) -> Vec<(String, String)> {
        let text = self.get(key);
        match json::parse_whole(&text) {
            Some(node @ Node::Object { .. }) => node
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
