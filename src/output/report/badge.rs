//! The label beside a finding: its grade where `robust` has tested it, and otherwise its verdict.

use crate::base::error::Result;
use crate::claims::{Claim, Verdict};
use crate::results::Results;
use crate::results::words::capitalized;
use crate::robust::Grade;
use crate::robust::tables::Robustness;

pub const GRADES: &str = "A supported finding is robust if it still holds under every other reasonable choice of \
    analysis, and without any one model or lab. Otherwise it is fragile. A finding that is not supported fails, \
    which does not show that the opposite is true.";

pub struct Badge {
    verdict: Verdict,
    grade: Option<Grade>,
    /// What changes the verdict.
    reason: String,
}

impl Badge {
    pub fn new(claim: &Claim, verdict: Verdict, results: &Results) -> Result<Self> {
        // A user's claim can be about the same estimate as a finding, and say something else of it.
        let statement = claim.in_keys();
        let rows: Vec<Robustness<'_>> = results.records()?;
        let row = rows.into_iter().find(|row| row.statement == statement);
        let (grade, reason) = row.map_or((None, String::new()), |row| (row.grade, row.reason));
        Ok(Self {
            verdict,
            grade,
            reason,
        })
    }

    pub fn is_graded(&self) -> bool {
        self.grade.is_some()
    }

    pub fn text(&self) -> String {
        match (self.grade, self.verdict) {
            (Some(grade), _) => capitalized(grade.name()),
            (None, Verdict::Holds) => "Supported".to_owned(),
            (None, _) => "Not supported".to_owned(),
        }
    }

    pub fn class(&self) -> &'static str {
        match (self.grade, self.verdict) {
            (Some(Grade::Fragile), _) => "fragile",
            (_, Verdict::Holds) => "supported",
            _ => "unsupported",
        }
    }

    /// What a reader must know before quoting a fragile finding.
    pub fn caveat(&self) -> Option<String> {
        (self.grade == Some(Grade::Fragile)).then(|| self.reason.clone())
    }
}
