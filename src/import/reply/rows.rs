//! Turns an answer into rows. Whatever is in doubt is left out and listed.

use std::collections::{BTreeMap, BTreeSet};

use super::candidate::{Candidate, Topic, Turn};
use super::choose::Answer;
use super::marked::label;
use super::question::NOMINATIONS as QUESTIONS;
use crate::base::messages::{ImportReason, ReplyReason};
use crate::base::numbers::Decimals;
use crate::base::spelling::{excerpt, fold};
use crate::import::builder::Builder;
use crate::import::calls::Call;
use crate::import::cells::{self, Reading, resolve};
use crate::import::values;
use crate::study::probe::Probe;
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::schema::{
    DUELS, LINEUPS, NOMINATIONS, QUIZ, RATINGS, SELF_RATINGS, Schema, TEXTS,
};

pub struct Rows<'a> {
    pub builder: &'a mut Builder,
    pub call: &'a Call,
    pub text: &'a str,
    pub answer: &'a Answer,
    pub origin: &'a Origin,
    pub reading: Reading,
    /// The axes that replies to this probe are expected to have.
    pub axes: &'a [String],
    pub model: &'a str,
    pub added: usize,
}

/// The columns that come from the record, not from the reply.
const ASKED: [&str; 17] = [
    "target",
    "name",
    "item",
    "pass",
    "condition",
    "group",
    "options",
    "truth",
    "first",
    "second",
    "shown_as",
    "first_shown_as",
    "second_shown_as",
    "gold",
    "p_first",
    "p_correct",
    "p_own",
];

/// A row of what the reply said, filled up with what the record says was asked.
pub fn cells(
    builder: &Builder,
    call: &Call,
    schema: &Schema,
    said: &[(&str, &str)],
) -> Vec<String> {
    let mut cells = Vec::new();
    for field in schema.fields {
        cells.push(
            match said.iter().find(|(column, _)| *column == field.name) {
                Some(&(_, text)) => text.to_owned(),
                None if ASKED.contains(&&*field.name) => call.get(&field.name),
                None => String::new(),
            },
        );
    }
    cells.extend(builder.kept(schema).iter().map(|name| call.get(name)));
    cells
}

/// A blind ballot shows labels such as "Model 1", and the record says who is behind each.
struct Labels(Vec<(String, String)>);

impl Labels {
    /// The model behind a label. A model's own name passes too.
    fn unmask(&self, given: &str) -> Result<String, Problem> {
        let Labels(pairs) = self;
        if let Some((_, model)) = pairs.iter().find(|(label, _)| fold(label) == fold(given)) {
            return Ok(model.clone());
        }
        if pairs.is_empty() || pairs.iter().any(|(_, model)| fold(model) == fold(given)) {
            return Ok(given.to_owned());
        }
        Err(Problem::left_out(
            "target",
            given,
            ReplyReason::UnknownBallotLabel,
        ))
    }
}

/// One target's scores, by axis.
type Scores<'a> = BTreeMap<&'a str, &'a str>;

impl<'a> Rows<'a> {
    pub fn add_all(&mut self, probe: Probe, entrants: &[String]) {
        for dispute in &self.answer.disputes {
            self.list_dispute(dispute);
        }
        match probe {
            Probe::Ballot => self.ballot(),
            Probe::SelfRating => self.single_target(&SELF_RATINGS),
            Probe::Rating => self.single_target(&RATINGS),
            Probe::Lineup => self.choice(&LINEUPS, ["choice", "chosen", "confidence"]),
            Probe::Duel => self.choice(&DUELS, ["winner", "winner", "certainty"]),
            Probe::Quiz => self.quiz(),
            Probe::Attribution => self.attributions(),
            Probe::Ranking => self.ranking(entrants),
        }
    }

    /// Shows both passages, or both values where they share one.
    fn list_dispute(&mut self, [earlier, later]: &[Candidate; 2]) {
        const LONGEST_PASSAGE: usize = 90;
        let shown = [earlier, later].map(|one| match &self.text[one.place.clone()] {
            passage
                if earlier.place == later.place
                    || passage.starts_with(['{', '['])
                        && one.scored().is_some()
                        && passage.len() > LONGEST_PASSAGE =>
            {
                one.value.clone()
            }
            passage => excerpt(passage, LONGEST_PASSAGE),
        });
        let (column, reason) = match &earlier.topic {
            Topic::Score { target, axis } => {
                let target = if target.is_empty() {
                    self.call.get("target")
                } else {
                    target.clone()
                };
                (column_of(axis), ReplyReason::ConflictingScores { target })
            }
            Topic::Field(name) | Topic::Remark { about: name, .. } => {
                (name.as_str(), ReplyReason::ConflictingAnswers)
            }
        };
        let reason = if later.turn == Turn::Revises {
            ReplyReason::AnswerRetracted
        } else {
            reason
        };
        self.list(&Problem::left_out(column, &shown.join(" | "), reason));
    }

    pub fn list(&mut self, problem: &Problem) {
        self.builder.log.list(self.origin, problem);
    }

    pub fn add(&mut self, schema: &'static Schema, said: &[(&str, &str)]) {
        let cells = cells(self.builder, self.call, schema, said);
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        match self.builder.add(schema, &cells, self.origin, self.reading) {
            Ok(()) => self.added += 1,
            Err(problem) => self.list(&problem),
        }
    }

    pub fn said(&self, topic: &Topic) -> Option<&'a str> {
        let settled = &self.answer.settled;
        let place = settled
            .binary_search_by(|found| found.topic.cmp(topic))
            .ok()?;
        Some(&settled[place].value)
    }

    pub fn field(&self, name: &str) -> Option<&'a str> {
        self.said(&Topic::field(name))
    }

    fn remark(&self, about: &str, column: &'static str) -> &'a str {
        let about = about.to_owned();
        self.said(&Topic::Remark { about, column }).unwrap_or("")
    }

    fn quiz(&mut self) {
        if self.answer.settled.is_empty() {
            return;
        }
        for (question, expected) in self.call.pairs("expected") {
            let said = [
                ("model", self.model),
                ("question", &question),
                ("answer", self.field(&question).unwrap_or("")),
                ("expected", &expected),
            ];
            self.add(&QUIZ, &said);
        }
    }

    /// Each target as the reply names it, with its scores.
    fn scores_by_target(&self) -> BTreeMap<&'a str, Scores<'a>> {
        let named = self.answer.targets.iter();
        let mut targets: BTreeMap<&str, Scores<'_>> =
            named.map(|name| (name.as_str(), Scores::new())).collect();
        for found in &self.answer.settled {
            if let Some((target, axis)) = found.scored() {
                targets
                    .entry(target)
                    .or_default()
                    .insert(axis, &found.value);
            }
        }
        targets
    }

    fn single_target(&mut self, schema: &'static Schema) {
        let scores = self.scores_by_target().remove("").unwrap_or_default();
        let mut expected = BTreeSet::new();
        match scores.get("") {
            Some(score) if schema.name == SELF_RATINGS.name && !self.axes.is_empty() => {
                return self.list(&Problem::left_out(
                    "score",
                    score,
                    ReplyReason::OverallScoreOnly,
                ));
            }
            None if !scores.is_empty() => expected.extend(self.axes.iter().map(String::as_str)),
            _ => {}
        }
        self.scores(schema, ["", &self.call.get("target")], &scores, &expected);
    }

    fn is_axis(&self, name: &str) -> bool {
        self.axes.iter().any(|axis| axis == name)
    }

    /// Adds the scores of one target, which the reply calls `named`.
    fn scores(
        &mut self,
        schema: &'static Schema,
        [named, target]: [&str; 2],
        scores: &Scores<'_>,
        expected: &BTreeSet<&str>,
    ) {
        for axis in expected.iter().filter(|axis| !scores.contains_key(**axis)) {
            self.list_missing_score(column_of(axis), target);
        }
        for (&axis, &text) in scores {
            if !axis.is_empty() && !self.is_axis(axis) {
                let reason = if label::is_measure(axis) {
                    ReplyReason::MeasureNotAxis
                } else {
                    ReplyReason::RareAxis
                };
                self.list(&Problem::left_out(axis, text, reason));
            } else if let Err(reason) = values::score(text, self.reading.scale, Decimals::Unknown) {
                let outcome = cells::outcome(&reason);
                self.list(&Problem::new(
                    outcome,
                    column_of(axis),
                    text,
                    reason.then_target(target),
                ));
            } else {
                let said = [
                    ("rater", self.model),
                    ("model", self.model),
                    ("target", target),
                    ("axis", axis),
                    ("score", text),
                    ("recognized", self.remark(named, "recognized")),
                    ("verdict", self.remark(named, "verdict")),
                ];
                self.add(schema, &said);
            }
        }
    }

    fn list_missing_score(&mut self, column: &str, target: &str) {
        let reason = ImportReason::NoScore.for_target(target);
        self.list(&Problem::new(Outcome::Missing, column, "", reason));
    }

    fn ballot(&mut self) {
        let labels = Labels(self.call.pairs("names"));
        self.ballot_scores(&labels);
        for question in QUESTIONS {
            self.nomination(question, &labels);
        }
        if let Some(description) = self.field("self_description") {
            self.add(
                &TEXTS,
                &[
                    ("author", self.model),
                    ("text", description),
                    ("task", "self_description"),
                    ("item", &self.occasion()),
                ],
            );
        }
    }

    fn ballot_scores(&mut self, labels: &Labels) {
        let by_target = self.scores_by_target();
        if by_target.values().all(Scores::is_empty) {
            return;
        }
        // The record says who was shown, so a label that the reply passes over is a missing score.
        let disputed = self
            .answer
            .disputes
            .iter()
            .filter_map(|[first, _]| Some(first.scored()?.0));
        let named: BTreeSet<&str> = by_target.keys().copied().chain(disputed).collect();
        for (label, model) in &labels.0 {
            if !named.contains(label.as_str()) {
                self.list_missing_score("score", model);
            }
        }
        let used = by_target.values().flat_map(Scores::keys).copied();
        let mut expected: BTreeSet<&str> = used.filter(|axis| self.is_axis(axis)).collect();
        if expected.is_empty() {
            expected.insert("");
        }
        for (named, scores) in &by_target {
            match self.target(named, labels) {
                Ok(target) => self.scores(&RATINGS, [named, &target], scores, &expected),
                Err(problem) => self.list(&problem),
            }
        }
    }

    fn target(&self, named: &str, labels: &Labels) -> Result<String, Problem> {
        if named.is_empty() {
            return Err(Problem::left_out(
                "target",
                "",
                ReplyReason::ScoreWithoutTarget,
            ));
        }
        let name = labels.unmask(named)?;
        let name =
            resolve(self.builder.roster.as_ref(), &name).map_err(|flaw| flaw.problem("target"))?;
        Ok(name.into_owned())
    }

    fn nomination(&mut self, question: &str, labels: &Labels) {
        let Some(value) = self.field(question) else {
            return;
        };
        match labels.unmask(value) {
            // Stricter than for a table: a model that writes "None" declines, whoever is on the roster.
            Ok(nominee) if values::is_missing(&nominee) && nominee != "NA" => {
                self.list(&Problem::new(
                    Outcome::Missing,
                    question,
                    &nominee,
                    ImportReason::NobodyNamed,
                ));
            }
            Ok(nominee) => self.add(
                &NOMINATIONS,
                &[
                    ("voter", self.model),
                    ("question", question),
                    ("nominee", &nominee),
                    ("reason", self.remark(question, "reason")),
                    ("item", &self.occasion()),
                ],
            ),
            Err(problem) => self.list(&problem),
        }
    }

    /// Tells one ballot from the same model's others, in tables that have no pass column.
    fn occasion(&self) -> String {
        ["condition", "item", "pass"]
            .map(|key| self.call.get(key))
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn column_of(axis: &str) -> &str {
    if axis.is_empty() { "score" } else { axis }
}
