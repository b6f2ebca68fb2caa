//! Stated claims: whether they hold, and whether they survive other reasonable choices.

mod arithmetic;
pub mod diff;
pub mod difference;
pub mod draft;
pub mod headlines;
mod judge;
mod notes;
pub mod printed;

use std::path::Path;

pub use difference::paired;
pub use judge::{Judgement, Verdict, judge};
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::text_file::{line_at, parse_toml};
use crate::results::Results;
use crate::table::record;

/// A number, or a text that holds a number or a key.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "a number or a text")]
pub enum Given {
    Number(f64),
    Text(String),
}

impl std::fmt::Display for Given {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Given::Number(number) => write!(formatter, "{number}"),
            Given::Text(text) => formatter.write_str(text.trim()),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub text: Option<String>,
    pub key: Option<String>,
    pub says: Option<Given>,
    pub above: Option<Given>,
    pub below: Option<Given>,
    pub successes: Option<usize>,
    pub trials: Option<usize>,
    pub r: Option<f64>,
    pub n: Option<usize>,
    pub mean_of: Option<usize>,
    /// The file and line, for messages.
    #[serde(skip)]
    pub place: String,
}

impl Claim {
    /// Each direction, as its sign and its bound.
    pub fn directions(&self) -> impl Iterator<Item = (f64, &Given)> {
        [(1.0, &self.above), (-1.0, &self.below)]
            .into_iter()
            .filter_map(|(sign, bound)| Some((sign, bound.as_ref()?)))
    }

    /// What a claim without a text is about.
    fn subject(&self) -> String {
        match self {
            Claim { key: Some(key), .. } => key.clone(),
            Claim {
                successes: Some(successes),
                trials: Some(trials),
                ..
            } => format!("{successes} of {trials}"),
            Claim { r: Some(r), .. } => format!("r = {r}"),
            Claim {
                trials: Some(trials),
                ..
            } => format!("a share of {trials}"),
            Claim { mean_of, .. } => format!("a mean of {} whole numbers", mean_of.unwrap_or(0)),
        }
    }

    pub fn wording(&self) -> String {
        if let Some(text) = &self.text {
            return text.clone();
        }
        self.in_keys()
    }

    /// What it states, whatever its text: "mean_ego is above 0".
    pub fn in_keys(&self) -> String {
        let parts = [
            ("is", &self.says),
            ("is above", &self.above),
            ("is below", &self.below),
        ];
        let said: Vec<String> = parts
            .iter()
            .filter_map(|(verb, given)| Some(format!("{verb} {}", given.as_ref()?)))
            .collect();
        format!("{} {}", self.subject(), said.join(" and "))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    claim: Vec<toml::Spanned<Claim>>,
}

pub fn parse(path: &Path, text: &str) -> Result<Vec<Claim>> {
    let name = path.display().to_string();
    let File { claim: claims } = parse_toml(&name, text)?;
    if claims.is_empty() {
        return Err(Error::new(ResultsFault::NoClaims).at(name));
    }
    let placed = claims.into_iter().map(|claim| Claim {
        place: format!("{name}, line {}", line_at(text, claim.span().start)),
        ..claim.into_inner()
    });
    Ok(placed.collect())
}

record! {
    /// Each claim and its verdict
    pub struct Checked<'a> in "claims" {
        /// Its place in the file
        claim: usize,
        /// What is claimed
        text: String,
        /// holds, unsupported, contradicted or impossible
        verdict: Verdict,
        /// The estimate that it is about
        key: Option<&'a str>,
        /// The figure that it was judged on
        estimate: Option<f64>,
        /// The interval's lower end
        conf_low: Option<f64>,
        /// The interval's upper end
        conf_high: Option<f64>,
        /// The test's p-value
        p_value: Option<f64>,
        /// Why
        reason: String,
    }
}

/// `level` applies to claims without data.
pub fn check<'a>(
    claims: &'a [Claim],
    results: Option<&Results>,
    level: f64,
) -> Result<Vec<Checked<'a>>> {
    let mut rows = Vec::new();
    for (claim, place) in claims.iter().zip(1..) {
        let Judgement {
            verdict,
            estimate,
            interval,
            p_value,
            reason,
            ..
        } = judge(claim, results, level)?;
        rows.push(Checked {
            claim: place,
            text: claim.wording(),
            verdict,
            key: claim.key.as_deref(),
            estimate,
            conf_low: interval.map(|[low, _]| low),
            conf_high: interval.map(|[_, high]| high),
            p_value,
            reason,
        });
    }
    Ok(rows)
}
