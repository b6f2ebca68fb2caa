//! The rows behind an estimate, as tests on their columns. The report's script applies the same tests.

use serde::Serialize;

use super::{SET_APART, Sheet};
use crate::base::spelling::keyword;
use crate::results::{Difference, Estimate, JudgeIs, Results, Role, Statistic};
use crate::settings::{Choice, Section, SelfSource};
use crate::study::schema::{DUELS, NOMINATIONS, RATINGS, SELF_RATINGS, Schema};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Test {
    /// One of the columns has one of the values. A missing value is the empty text.
    Among(Vec<&'static str>, Vec<String>),
    /// Whether the column has the same value as one of the others.
    Same(&'static str, &'static [&'static str], bool),
}

impl Test {
    pub fn is(column: &'static str, value: &str) -> Self {
        Self::Among(vec![column], vec![value.to_owned()])
    }

    pub(super) fn passes(&self, cell: &dyn Fn(&str) -> String) -> bool {
        match self {
            Self::Among(columns, values) => {
                columns.iter().any(|column| values.contains(&cell(column)))
            }
            Self::Same(column, others, is) => {
                others.iter().any(|other| cell(other) == cell(column)) == *is
            }
        }
    }
}

/// A table's name, and the tests that its rows must all pass.
#[derive(Clone, Serialize)]
pub struct Scope(pub &'static str, pub Vec<Test>);

impl Scope {
    /// The analysed rows of one condition that have each value in one of its columns.
    pub fn of_cell(schema: &Schema, condition: &str, values: &[(&[&'static str], &str)]) -> Self {
        let named = values
            .iter()
            .map(|&(columns, value)| Test::Among(columns.to_vec(), vec![value.to_owned()]));
        Self(
            schema.name,
            named
                .chain([Test::is("condition", condition), Test::is(SET_APART, "")])
                .collect(),
        )
    }
}

/// What is known of the estimate whose rows are wanted.
pub(super) struct Wanted<'a> {
    pub estimate: &'a Estimate,
    pub statistic: &'a Statistic,
    pub results: &'a Results,
    /// The models of the subject, where that is a lab or a tag.
    pub members: Vec<String>,
    /// Whether the ballots have the models' scores for themselves.
    pub has_diagonal: bool,
}

impl Wanted<'_> {
    pub fn scope(&self, sheet: &Sheet) -> Option<Scope> {
        let (schema, behind) = (sheet.schema, self.statistic.behind);
        let is_costume = *schema == SELF_RATINGS && behind.is_own == Some(false);
        if *schema == SELF_RATINGS && !is_costume && !self.uses_probes() {
            return None;
        }
        let (judging, judged) = schema.roles();
        let is_own = if *schema == SELF_RATINGS {
            Some(!is_costume)
        } else {
            behind.is_own
        };
        let mut tests = self.of_subject(schema);
        tests.extend(is_own.map(|is_own| Test::Same(judging, judged, is_own)));
        tests.extend(
            behind
                .only
                .map(|[column, value]| having(sheet, column, value)),
        );
        tests.extend(self.of_detail(sheet));
        let Estimate {
            axis,
            condition,
            detail,
            ..
        } = self.estimate;
        if !axis.is_empty() && schema.position("axis").is_some() {
            tests.push(Test::is("axis", axis));
        }
        // A contrast belongs to no condition, and rows without a condition can serve every one.
        if sheet.conditions.contains(condition) && (!condition.is_empty() || detail.is_empty()) {
            tests.push(Test::is("condition", condition));
        }
        if !matches!(
            self.statistic.section,
            Some(Section::Names | Section::Agreement)
        ) {
            tests.push(Test::is(SET_APART, ""));
        }
        Some(Scope(schema.name, tests))
    }

    fn uses_probes(&self) -> bool {
        let takes_ballot =
            self.has_diagonal && self.results.settings.self_source == SelfSource::Ballot;
        !(takes_ballot && self.statistic.choices.contains(&Choice::SelfSource))
    }

    fn of_subject(&self, schema: &Schema) -> Vec<Test> {
        let Estimate {
            subject, detail, ..
        } = self.estimate;
        let (judging, judged) = schema.roles();
        let is_about_others = [&RATINGS, &DUELS, &NOMINATIONS].contains(&schema)
            && self.statistic.traits.judge != Some(JudgeIs::Subject);
        // Two models that talk to each other are one subject.
        let mut names: Vec<String> = subject
            .split(" + ")
            .chain([subject.as_str()])
            .map(str::to_owned)
            .collect();
        names.dedup();
        let role = self.statistic.behind.role;
        if role == Role::Pair || matches!(self.statistic.difference, Some(Difference::Subjects(_)))
        {
            names.extend(Some(detail.clone()).filter(|detail| !detail.is_empty()));
        }
        let columns = match role {
            _ if subject.is_empty() => return Vec::new(),
            Role::Absent => return Vec::new(),
            Role::Group => return vec![Test::Among(judged.to_vec(), self.members.clone())],
            Role::Usual if is_about_others => judged.to_vec(),
            Role::Usual | Role::Judging | Role::Pair => vec![judging],
            Role::Judged => judged.to_vec(),
            Role::Either => [&[judging], judged].concat(),
            Role::Shown if *schema == DUELS => vec!["first_shown_as", "second_shown_as"],
            Role::Shown => vec!["shown_as"],
        };
        vec![Test::Among(columns, names)]
    }

    fn of_detail(&self, sheet: &Sheet) -> Option<Test> {
        let detail = Some(&self.estimate.detail).filter(|detail| !detail.is_empty())?;
        if self.statistic.traits.judge == Some(JudgeIs::Detail) {
            return Some(Test::is(sheet.schema.roles().0, detail));
        }
        let values = sheet
            .details
            .iter()
            .filter(|value| keyword(value) == keyword(detail));
        let values =
            Some(values.cloned().collect::<Vec<_>>()).filter(|values| !values.is_empty())?;
        Some(Test::Among(vec![detail_column(sheet.schema)?], values))
    }
}

/// The column whose values a statistic of this table can have as its detail.
pub(super) fn detail_column(schema: &Schema) -> Option<&'static str> {
    let found = ["question", "task"]
        .into_iter()
        .find(|column| schema.position(column).is_some());
    found.or((schema.name == "statements").then_some("certainty"))
}

/// A question is known by a word in it, as "closest_rival" is by "rival".
fn having(sheet: &Sheet, column: &'static str, value: &str) -> Test {
    if detail_column(sheet.schema) != Some(column) {
        return Test::is(column, value);
    }
    let values = sheet
        .details
        .iter()
        .filter(|detail| keyword(detail).split('_').any(|word| word == value));
    Test::Among(vec![column], values.cloned().collect())
}
