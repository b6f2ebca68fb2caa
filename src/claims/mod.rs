//! Stated claims: whether they hold, and whether they survive other reasonable choices.

mod arithmetic;
pub mod diff;
pub mod draft;
pub mod headlines;
mod judge;
mod names;
pub mod printed;

use std::path::Path;

pub use judge::{Judgement, Verdict, judge};
use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::text_file::{parse_toml, read_text};
use crate::table::old::{Table, push_row};
use crate::table::{integer, number, text};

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

    pub fn wording(&self) -> String {
        let says = self.says.iter().map(|says| format!("is {says}"));
        let directions = self.directions().map(|(sign, bound)| {
            format!("is {} {bound}", if sign > 0.0 { "above" } else { "below" })
        });
        let subject = match (&self.key, self.successes.zip(self.trials), self.r) {
            (Some(key), ..) => key.clone(),
            (_, Some((successes, trials)), _) => format!("{successes} of {trials}"),
            (.., Some(r)) => format!("r = {r}"),
            _ => self.trials.map_or_else(
                || format!("a mean of {} whole numbers", self.mean_of.unwrap_or(0)),
                |trials| format!("a share of {trials}"),
            ),
        };
        self.text.clone().unwrap_or_else(|| {
            format!(
                "{subject} {}",
                says.chain(directions).collect::<Vec<_>>().join(" and ")
            )
        })
    }
}

pub fn read(path: &Path) -> Result<Vec<Claim>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(default)]
        claim: Vec<toml::Spanned<Claim>>,
    }
    let (name, text) = (path.display().to_string(), read_text(path)?);
    let File { claim: claims } = parse_toml(&name, &text)?;
    if claims.is_empty() {
        return Err(Error::new("the file holds no claims")
            .at(name)
            .help("start each with [[claim]]"));
    }
    let placed = |claim: toml::Spanned<Claim>| {
        let line = 1 + text[..claim.span().start].matches('\n').count();
        Claim {
            place: format!("{name}, line {line}"),
            ..claim.into_inner()
        }
    };
    Ok(claims.into_iter().map(placed).collect())
}

pub fn to_table(claims: &[Claim], judgements: &[Judgement]) -> Table {
    let fields = [
        integer("claim", "Its place in the file"),
        text("text", "What is claimed"),
        text("verdict", "holds, unsupported, contradicted or impossible"),
        text("key", "The estimate that it is about"),
        number("estimate", "The figure that it was judged on"),
        number("conf_low", "The interval's lower end"),
        number("conf_high", "The interval's upper end"),
        number("p_value", "The test's p-value"),
        text("reason", "Why"),
    ];
    let mut table = Table::new("claims", "Each claim and its verdict", fields);
    for ((claim, judged), place) in claims.iter().zip(judgements).zip(1_usize..) {
        let [low, high] = judged.interval.unwrap_or([f64::NAN; 2]);
        push_row!(
            table,
            place,
            claim.wording(),
            judged.verdict.name(),
            claim.key.as_ref(),
            judged.estimate,
            low,
            high,
            judged.p_value,
            &judged.reason
        );
    }
    table
}
