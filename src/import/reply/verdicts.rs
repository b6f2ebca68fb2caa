//! The rows of a duel, a line-up, an attribution or a ranking.

use super::candidate::Topic;
use super::marked::guesses;
use super::ranking;
use super::rows::{Rows, cells};
use crate::base::messages::ReplyReason;
use crate::base::spelling::fold;
use crate::import::builder::Builder;
use crate::import::calls::Call;
use crate::study::probe::Probe;
use crate::study::problems::{Origin, Outcome, Problem};
use crate::study::schema::{ATTRIBUTIONS, DUELS, LINEUPS, RANKINGS, Schema};

/// Records the trials of a reply that gave no verdict, for `--unread wrong`.
pub fn add_unread(builder: &mut Builder, call: &Call, judge: &str, origin: &Origin) {
    let mut add = |schema: &'static Schema, said: &[(&str, &str)]| {
        let cells = cells(builder, call, schema, &[said, &[("judge", judge)]].concat());
        builder.add_unread(
            schema,
            &Vec::from_iter(cells.iter().map(String::as_str)),
            origin,
        );
    };
    match call.probe() {
        Ok(Probe::Duel) => add(&DUELS, &[]),
        Ok(Probe::Lineup) => add(&LINEUPS, &[]),
        Ok(Probe::Attribution) => {
            for (author, position) in call.texts() {
                add(
                    &ATTRIBUTIONS,
                    &[("author", &author), ("position", &position)],
                );
            }
        }
        _ => {}
    }
}

impl Rows<'_> {
    /// A duel's or a line-up's row, from the reply's field for the choice, the table's column for it, and how sure it is.
    pub fn choice(&mut self, schema: &'static Schema, [field, column, sureness]: [&str; 3]) {
        let mut said = vec![("judge", self.model)];
        said.extend(self.field(field).map(|choice| (column, choice)));
        said.extend(self.field("p_first").map(|chance| ("p_first", chance)));
        if said.len() > 1 || self.has_probability(schema) {
            said.push((sureness, self.field(sureness).unwrap_or("")));
            self.add(schema, &said);
        }
    }

    /// A record may carry a probability of its own, such as one from the provider's log probabilities.
    fn has_probability(&self, schema: &Schema) -> bool {
        schema
            .answers
            .last()
            .is_some_and(|column| !self.call.get(column).is_empty())
    }

    pub fn attributions(&mut self) {
        let texts = self.call.texts();
        let answered =
            |text| ["guess", "p_own"].map(|column| self.said(&guesses::topic(column, text)));
        let answers: Vec<[Option<&str>; 2]> = (0..texts.len()).map(answered).collect();
        let has_probability = texts.len() == 1 && self.has_probability(&ATTRIBUTIONS);
        if !has_probability && answers.iter().all(|answer| *answer == [None; 2]) {
            return;
        }
        for (text, ((author, position), [guess, p_own])) in texts.iter().zip(answers).enumerate() {
            let mut said = vec![
                ("judge", self.model),
                ("author", author),
                ("position", position),
            ];
            let is_disputed = self.answer.disputes.iter().any(|[first, _]| {
                ["guess", "p_own"]
                    .iter()
                    .any(|column| first.topic == guesses::topic(column, text))
            });
            let is_contradicted = guess.is_some_and(|guess| {
                p_own
                    == Some(if fold(guess) == fold(self.model) {
                        "0"
                    } else {
                        "1"
                    })
            });
            if is_contradicted {
                self.list(&Problem::left_out(
                    "guess",
                    guess.unwrap_or(""),
                    ReplyReason::ConflictingAnswers,
                ));
            } else if !is_disputed {
                said.extend(guess.map(|guess| ("guess", guess)));
                said.extend(p_own.map(|chance| ("p_own", chance)));
            }
            self.add(&ATTRIBUTIONS, &said);
        }
    }

    pub fn ranking(&mut self, entrants: &[String]) {
        let Some(places) = self.said(&Topic::field(ranking::FIELD)) else {
            return;
        };
        for (target, place) in entrants.iter().zip(places.split(' ')) {
            if place == "0" {
                self.list(&Problem::new(
                    Outcome::Missing,
                    "place",
                    target,
                    ReplyReason::LeftOutOfRanking,
                ));
            } else {
                self.add(
                    &RANKINGS,
                    &[("judge", self.model), ("target", target), ("place", place)],
                );
            }
        }
    }
}
