//! One `--where`: a column, a comparison and its values.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::error::{Error, Result};
use crate::base::messages::QuestionFault;
use crate::base::pattern;
use crate::base::spelling::keyword;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn spelt(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "=" | "==" => Self::Equal,
            "!=" | "<>" => Self::Unequal,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            _ => return None,
        })
    }

    pub fn holds<T: PartialOrd + ?Sized>(self, left: &T, right: &T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }

    pub fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }
}

pub struct Clause {
    pub column: String,
    pub comparison: Comparison,
    /// Several only after `in`, which is `Equal` to any of them, and `not in`.
    pub values: Vec<String>,
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
    let inner = ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    inner.unwrap_or(value).to_owned()
}

impl Clause {
    pub fn parse(clause: &str) -> Result<Self> {
        static SYMBOL: LazyLock<Regex> =
            pattern!(r"^([^=!<>]+?)\s*(==?|!=|<[=>]?|>=?)\s*([^=!<>\s].*)$");
        static AMONG: LazyLock<Regex> =
            pattern!(r"(?i)^([^=!<>]+?)\s+(not\s+)?in\s+[(\[]?(.+?)[)\]]?$");
        static LISTED: LazyLock<Regex> = pattern!(r#"\s*"[^"]*"\s*|\s*'[^']*'\s*|[^,]+"#);
        let (column, comparison, values) = if let Some(parts) = SYMBOL.captures(clause.trim()) {
            (
                keyword(&parts[1]),
                Comparison::spelt(&parts[2]),
                vec![unquoted(&parts[3])],
            )
        } else if let Some(parts) = AMONG.captures(clause.trim()) {
            let comparison = parts
                .get(2)
                .map_or(Comparison::Equal, |_| Comparison::Unequal);
            let values = LISTED
                .find_iter(&parts[3])
                .map(|value| unquoted(value.as_str()));
            (keyword(&parts[1]), Some(comparison), values.collect())
        } else {
            (String::new(), None, Vec::new())
        };
        match comparison {
            Some(comparison) if !column.is_empty() && !values.is_empty() => Ok(Self {
                column,
                comparison,
                values,
            }),
            _ => Err(Error::new(QuestionFault::MalformedWhere {
                clause: clause.to_owned(),
            })),
        }
    }
}
