//! A warning as stores and results keep it.

use serde::{Deserialize, Serialize};

use super::messages::{Message, UNCODED};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Warning {
    pub code: String,
    pub message: String,
    /// The condition that it concerns, if it concerns just one.
    pub condition: Option<String>,
}

impl Warning {
    pub fn new(message: impl Message) -> Self {
        Self {
            code: message.code(),
            message: message.to_string(),
            condition: None,
        }
    }

    pub fn in_condition(self, condition: &str) -> Self {
        if condition.is_empty() {
            return self;
        }
        Self {
            code: self.code,
            message: format!("Condition {condition}: {}", self.message),
            condition: Some(condition.to_owned()),
        }
    }

    /// A warning from a folder of format 1, which kept only the wording.
    pub fn uncoded(message: String) -> Self {
        Self {
            code: UNCODED.to_owned(),
            message,
            condition: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Coded {
        code: String,
        message: String,
        condition: Option<String>,
    },
    Wording(String),
}

impl From<Stored> for Warning {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Coded {
                code,
                message,
                condition,
            } => Self {
                code,
                message,
                condition,
            },
            Stored::Wording(message) => Self::uncoded(message),
        }
    }
}
