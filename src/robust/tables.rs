//! The tables that `robust` adds to the results.

use super::grid::changed;
use super::{Grade, Specified};
use crate::base::error::Result;
use crate::claims::Verdict;
use crate::results::{Estimate, Results};
use crate::settings::{Choice, Settings};
use crate::table::{Builder, Field, Kind, Record, Table, Value, integer, record, text};

pub const SPECIFICATIONS: &str = "specifications";

record! {
    /// Which findings survive other reasonable choices
    pub struct Robustness<'a> in "robustness" {
        /// What is claimed
        claim: String,
        /// The estimate that it is about
        key: &'a str,
        /// Its verdict in the main analysis
        verdict: Verdict,
        /// The combinations of choices that give it different evidence
        specifications: usize,
        /// In how many of them it holds
        holds: usize,
        /// In how many the estimate leans that way, but the interval does not clear the bound
        unsupported: usize,
        /// In how many the estimate is on the other side
        contradicted: usize,
        /// The lowest estimate, on the scale of the main analysis
        lowest: Option<f64>,
        /// The highest
        highest: Option<f64>,
        /// Choices that change the verdict, and the fewest that together do
        flipped_by: Vec<String>,
        /// Models and labs without which the verdict changes
        flipped_without: Vec<String>,
        /// All this in words
        summary: String,
        /// Further combinations and omissions that left nothing to judge
        failed: Option<usize>,
        /// robust if it holds under every choice and omission, fragile if not under some, fails if not in the main analysis
        grade: Option<Grade>,
        /// The opening of the summary: which choice, model or lab changes the verdict
        reason: String,
        /// The claim in terms of keys, whatever its text
        statement: String,
    }
}

impl Robustness<'_> {
    /// The claim, if it holds. A title that stated any other would be read as true.
    pub fn title(&self, results: &Results) -> Result<String> {
        if self.verdict == Verdict::Holds {
            return Ok(self.claim.clone());
        }
        Ok(format!(
            "A test of {}",
            results.phrase(results.require(self.key)?)
        ))
    }

    /// What the summary says after the reason.
    pub fn details(&self) -> &str {
        let rest = self.summary.strip_prefix(&self.reason);
        rest.unwrap_or(&self.summary).trim_start()
    }
}

record! {
    /// Estimates without each model and each lab
    pub struct Influence<'a> in "influence" {
        /// The model or lab left out
        left_out: &'a str,
        /// The estimate
        key: String,
        /// Its value without them
        estimate: Option<f64>,
        /// The interval's lower end
        conf_low: Option<f64>,
        /// The interval's upper end
        conf_high: Option<f64>,
        /// model or lab
        kind: &'a str,
    }
}

fn choice_field(choice: Choice) -> Field {
    Field::named(
        choice.name().to_owned(),
        Kind::Text,
        format!("The value of {}", choice.flag()),
    )
}

/// From each claim's specifications, in the order of the claims.
pub fn specifications<'a>(
    base: &Settings,
    claims: impl Iterator<Item = &'a [Specified]>,
) -> Result<Table> {
    let verdict = [
        integer("claim", "The row of the robustness table, from 1"),
        text("verdict", "The claim's verdict under these choices"),
    ];
    let fields = [
        &Choice::ALL.map(choice_field)[..],
        Estimate::FIELDS,
        &verdict,
    ]
    .concat();
    let mut table = Builder::new(
        SPECIFICATIONS,
        "Each claim's estimate under each combination of choices",
        fields,
    );
    for (specified, claim) in claims.zip(1_usize..) {
        for Specified { changes, trial } in specified {
            let settings = changed(base, changes);
            let chosen = Choice::ALL.map(|choice| Value::from(choice.made_in(&settings).value()));
            let estimate = trial.estimate.clone().into_values();
            table.push_values(
                chosen
                    .into_iter()
                    .chain(estimate)
                    .chain([claim.into(), trial.judged.verdict.into()]),
            );
        }
    }
    table.finish()
}
