//! Turns an answer into rows. Whatever is in doubt is left out and listed.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::{Answer, Entry, Probe, QUESTIONS};
use super::call::Call;
use super::prose;
use crate::base::numbers::Decimals;
use crate::base::spelling::{fold, keyword};
use crate::import::builder::{Builder, Reading, resolve};
use crate::import::values;
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::schema::{
    DUELS, LINEUPS, NOMINATIONS, QUIZ, RATINGS, SELF_RATINGS, Schema, TEXTS,
};

pub struct Rows<'a> {
    pub builder: &'a mut Builder,
    pub call: &'a Call,
    pub answer: &'a Answer,
    pub origin: &'a Origin,
    pub reading: Reading,
    /// The axes that replies to this probe are expected to have.
    pub axes: &'a [String],
    pub model: &'a str,
    pub added: usize,
}

impl Rows<'_> {
    pub fn add_all(&mut self, probe: Probe) {
        match probe {
            Probe::Ballot => self.ballot(),
            Probe::SelfRating | Probe::Rating if self.answer.entries.is_empty() => {}
            Probe::SelfRating => self.single_target(&SELF_RATINGS),
            Probe::Rating => self.single_target(&RATINGS),
            Probe::Lineup => {
                let confidence = self.field("confidence").unwrap_or_default().0;
                if let Some((choice, _)) = self.field("choice") {
                    self.add(
                        &LINEUPS,
                        &[
                            ("judge", self.model),
                            ("chosen", &choice),
                            ("confidence", &confidence),
                        ],
                    );
                }
            }
            Probe::Duel => {
                let certainty = self.field("certainty").unwrap_or_default().0;
                if let Some((winner, _)) = self.field("winner") {
                    let is_contestant = ["first", "second"]
                        .iter()
                        .any(|side| fold(&self.call.get(side)) == fold(&winner));
                    let winner = prose::side(&winner)
                        .filter(|_| !is_contestant)
                        .unwrap_or(&winner);
                    self.add(
                        &DUELS,
                        &[
                            ("judge", self.model),
                            ("winner", winner),
                            ("certainty", &certainty),
                        ],
                    );
                }
            }
            Probe::Quiz if self.answer.fields.is_empty() => {}
            Probe::Quiz => {
                for (question, expected) in self.call.pairs("expected") {
                    let answer = self.field(&question).unwrap_or_default().0;
                    self.add(
                        &QUIZ,
                        &[
                            ("model", self.model),
                            ("question", &question),
                            ("answer", &answer),
                            ("expected", &expected),
                        ],
                    );
                }
            }
        }
    }

    fn list(&mut self, problem: &Problem) {
        self.builder.list(self.origin, problem);
    }

    /// Adds a row of what the reply said, filled up with what the record says was asked.
    fn add(&mut self, schema: &'static Schema, said: &[(&str, &str)]) {
        const ASKED: [&str; 10] = [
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
        ];
        let asked = ASKED.map(|column| (column, self.call.get(column)));
        let named: Vec<(&str, &str)> = said
            .iter()
            .copied()
            .chain(
                asked
                    .iter()
                    .map(|(column, value)| (*column, value.as_str())),
            )
            .collect();
        self.added +=
            usize::from(
                self.builder
                    .add_named(schema, &named, self.origin, self.reading),
            );
    }

    /// A field's value and reason, unless the reply gives it different values.
    fn field(&mut self, name: &str) -> Option<(String, String)> {
        let given: Vec<&(String, String, String)> = self
            .answer
            .fields
            .iter()
            .filter(|(field, ..)| field == name)
            .collect();
        let (_, value, reason) = given.first()?;
        if given
            .iter()
            .any(|(_, other, _)| keyword(other) != keyword(value))
        {
            let all: Vec<&str> = given.iter().map(|(_, value, _)| value.as_str()).collect();
            self.list(&Problem::left_out(
                name,
                &all.join(" | "),
                "the reply gives more than one answer",
            ));
            return None;
        }
        Some((value.clone(), reason.clone()))
    }

    fn single_target(&mut self, schema: &'static Schema) {
        let entries: Vec<&Entry> = self.answer.entries.iter().collect();
        let is_overall = entries
            .iter()
            .flat_map(|entry| &entry.scores)
            .all(|(axis, _)| axis.is_empty());
        if is_overall && schema.name == SELF_RATINGS.name && !self.axes.is_empty() {
            return self.list(&Problem::left_out(
                "score",
                &entries[0].scores[0].1,
                "one overall score, where the other replies have a score per axis",
            ));
        }
        let expected = if is_overall {
            BTreeSet::new()
        } else {
            self.axes.iter().map(String::as_str).collect()
        };
        self.scores(schema, &self.call.get("target"), &entries, &expected);
    }

    /// The scores of one target, from every entry that names it.
    fn scores(
        &mut self,
        schema: &'static Schema,
        target: &str,
        entries: &[&Entry],
        expected: &BTreeSet<&str>,
    ) {
        let of_target = if target.is_empty() {
            String::new()
        } else {
            format!(" for \"{target}\"")
        };
        let scale = self.reading.scale;
        let mut scores: BTreeMap<&str, &str> = BTreeMap::new();
        for (axis, text) in entries.iter().flat_map(|entry| &entry.scores) {
            let number = |text: &str| values::score(axis, text, scale, Decimals::Unknown).ok();
            if let Some(earlier) = scores
                .insert(axis, text)
                .filter(|earlier| number(earlier) != number(text))
            {
                return self.list(&Problem::left_out(
                    axis,
                    &format!("{earlier} | {text}"),
                    format!("the reply gives different scores{of_target}"),
                ));
            }
        }
        for axis in expected.iter().filter(|axis| !scores.contains_key(**axis)) {
            self.list(&Problem::new(
                Outcome::Missing,
                axis,
                "",
                format!("no score was given{of_target}"),
            ));
        }
        let first = |part: fn(&Entry) -> &str| {
            entries
                .iter()
                .map(|entry| part(entry))
                .find(|text| !text.is_empty())
                .unwrap_or_default()
        };
        let (recognized, verdict) = (
            first(|entry| &entry.recognized),
            first(|entry| &entry.verdict),
        );
        for (axis, text) in scores {
            let column = if axis.is_empty() { "score" } else { axis };
            match values::score(column, text, scale, Decimals::Unknown) {
                _ if !axis.is_empty() && !self.axes.iter().any(|known| known == axis) => {
                    self.list(&Problem::left_out(
                        axis,
                        text,
                        "few replies have this field, so it was not taken for an axis; name the axes with --axes",
                    ));
                }
                Err(problem) => self.list(&Problem {
                    reason: format!(
                        "{}{}",
                        problem.reason,
                        of_target.replacen(" for", ", for", 1)
                    ),
                    ..problem
                }),
                Ok(_) => {
                    let who = [
                        ("rater", self.model),
                        ("model", self.model),
                        ("target", target),
                    ];
                    self.add(
                        schema,
                        &[
                            &who[..],
                            &[
                                ("axis", axis),
                                ("score", text),
                                ("recognized", recognized),
                                ("verdict", verdict),
                            ],
                        ]
                        .concat(),
                    );
                }
            }
        }
    }

    fn ballot(&mut self) {
        // A blind ballot shows labels such as "Model 1", and the record says who is behind each.
        let labels = self.call.pairs("names");
        let unmasked =
            |given: &str| match labels.iter().find(|(label, _)| fold(label) == fold(given)) {
                Some((_, model)) => Ok(model.clone()),
                None if labels.is_empty()
                    || labels.iter().any(|(_, model)| fold(model) == fold(given)) =>
                {
                    Ok(given.to_owned())
                }
                None => Err(Problem::left_out(
                    "target",
                    given,
                    "not one of the labels in the record's names",
                )),
            };
        let mut by_target: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
        for entry in &self.answer.entries {
            let roster = self.builder.roster.as_ref();
            match unmasked(&entry.target)
                .and_then(|name| resolve(roster, "target", &name).map(|name| name.into_owned()))
            {
                Ok(target) => by_target.entry(target).or_default().push(entry),
                Err(problem) => self.list(&problem),
            }
        }
        // The record says who was shown, so a label that the reply passes over is a missing score.
        for (label, model) in labels.iter().filter(|_| !by_target.is_empty()) {
            if !self.answer.entries.iter().any(|entry| {
                [label, model]
                    .iter()
                    .any(|name| fold(name) == fold(&entry.target))
            }) {
                self.list(&Problem::new(
                    Outcome::Missing,
                    "score",
                    "",
                    format!("no score was given for \"{model}\""),
                ));
            }
        }
        let used = self
            .answer
            .entries
            .iter()
            .flat_map(|entry| &entry.scores)
            .map(|(axis, _)| axis.as_str());
        let mut expected: BTreeSet<&str> = used
            .filter(|axis| self.axes.iter().any(|known| known == axis))
            .collect();
        if expected.is_empty() {
            expected.insert("");
        }
        for (target, entries) in by_target {
            self.scores(&RATINGS, &target, &entries, &expected);
        }
        for question in QUESTIONS {
            match self
                .field(question)
                .map(|(nominee, reason)| (unmasked(&nominee), reason))
            {
                Some((Ok(nominee), _)) if values::is_missing(&nominee) && nominee != "NA" => {
                    self.list(&Problem::new(
                        Outcome::Missing,
                        question,
                        &nominee,
                        "nobody was named",
                    ));
                }
                Some((Ok(nominee), reason)) => {
                    self.add(
                        &NOMINATIONS,
                        &[
                            ("voter", self.model),
                            ("question", question),
                            ("nominee", &nominee),
                            ("reason", &reason),
                            ("item", &self.occasion()),
                        ],
                    );
                }
                Some((Err(problem), _)) => self.list(&problem),
                None => {}
            }
        }
        if let Some((text, _)) = self.field("self_description") {
            self.add(
                &TEXTS,
                &[
                    ("author", self.model),
                    ("text", &text),
                    ("task", "self_description"),
                    ("item", &self.occasion()),
                ],
            );
        }
    }

    /// Tells one ballot from the same model's others, in tables that have only an item column.
    fn occasion(&self) -> String {
        ["condition", "item", "pass"]
            .map(|key| self.call.get(key))
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
