//! Readings that set an estimate among its like: its place, and what is said of all the models together.

use super::amounts::Unit;
use super::figures::Part;
use super::readings::{Reader, value};
use super::topics::{IN_SENTENCE, Topic};
use super::wording::WORDING;
use crate::results::{Estimate, Form};
use crate::stats::TOLERANCE;
use crate::stats::describe::mean;

impl<'a> Reader<'a, '_> {
    /// Its place among the models, or among its own axes, as in "widest on capability".
    pub(super) fn read_place(&mut self, topic: Topic<'a, '_>) {
        let has_subject = !topic.estimate.subject.is_empty();
        if topic.family.statistic.form == Form::Rank || self.part != Part::Value {
            return self.read_rank_end(topic);
        }
        if has_subject {
            self.add_place(topic, &topic.family.field(topic.estimate), 0.0);
        }
        let is_own = WORDING.ends("its", self.scene.lead());
        self.add_place(
            topic,
            &topic.family.siblings(topic.estimate),
            if has_subject && !is_own { -0.5 } else { 0.0 },
        );
    }

    /// As in "from 3rd to 17th". "As low as fourth" is the end with the larger number.
    fn read_rank_end(&mut self, topic: Topic<'a, '_>) {
        let is_rank = topic.family.statistic.form == Form::Rank && self.part != Part::Value;
        let Some([best, worst]) = topic.estimate.interval().filter(|_| is_rank) else {
            return;
        };
        let is_turned = self.scene.figure.part == Part::Value;
        let (aspect, end) = if (self.part == Part::Low) == is_turned {
            ("upper end", worst)
        } else {
            ("lower end", best)
        };
        let amount = self.amount();
        self.add(topic, aspect, 0.7, amount.value == end, amount.show(end));
    }

    fn add_place(&mut self, topic: Topic<'a, '_>, field: &[&Estimate], bonus: f64) {
        let (own, said) = (value(topic.estimate), self.amount().value);
        if field.len() < 2 {
            return;
        }
        let beyond = |sign: f64| {
            field
                .iter()
                .filter(|other| sign * (value(other) - own) > TOLERANCE)
                .count() as f64
        };
        let (ahead, behind, count) = (
            beyond(said.signum()),
            beyond(-said.signum()),
            field.len() as f64,
        );
        let should_be = format!("place {} of {count}", beyond(1.0) + 1.0);
        self.add(
            topic,
            "place",
            bonus,
            ahead < said.abs() && said.abs() <= count - behind,
            should_be,
        );
    }

    /// What is said of all the models together: their highest, lowest or mean, or how many are above zero.
    pub(super) fn read_field(&mut self, topic: Topic<'a, '_>) {
        let (field, form) = (
            topic.family.field(topic.estimate),
            self.index.results.form(topic.estimate),
        );
        let by_value = |a: &&&Estimate, b: &&&Estimate| value(a).total_cmp(&value(b));
        let ends = [
            (field.iter().min_by(by_value), Part::Low, "bottom"),
            (field.iter().max_by(by_value), Part::High, "top"),
        ];
        for (estimate, part, cue) in ends {
            let nearness = if self.part == part {
                1.0
            } else if self.part == Part::Value {
                self.scene.cue(cue)
            } else {
                0.0
            };
            let is_range = self.part == part && WORDING.has("range", &self.scene.sentence.text);
            if let Some(&estimate) = estimate.filter(|_| nearness >= IN_SENTENCE) {
                self.add_number(
                    Topic { estimate, ..topic },
                    "",
                    nearness - 1.1 + 0.3 * f64::from(is_range),
                    value(estimate),
                    form,
                );
            }
        }
        if self.part != Part::Value {
            return;
        }
        let first = self.readings.len();
        for &estimate in &field {
            self.add_number(
                Topic { estimate, ..topic },
                "",
                -0.75,
                value(estimate),
                form,
            );
        }
        for reading in &mut self.readings[first..] {
            reading.is_guess = true;
        }
        if topic.family.statistic.name != "ego" && !self.amount().is_whole() {
            self.add_number(
                topic,
                "mean over the models",
                0.5 * self.scene.cue("average").max(self.scene.cue("pooled")) - 0.75,
                mean(field.iter().map(|one| value(one))),
                form,
            );
        }
        let counts_models =
            self.scene.cue("noun_models") > 0.7 || matches!(self.amount().unit, Unit::OutOf(_));
        if counts_models
            && self.is_difference(topic)
            && !WORDING.has("threshold", self.scene.rest())
        {
            for (sign, cue, aspect) in [
                (1.0, "upward", "models above zero"),
                (-1.0, "downward", "models below zero"),
            ] {
                let count = field
                    .iter()
                    .filter(|one| sign * value(one) > TOLERANCE)
                    .count();
                self.add_count(
                    topic,
                    aspect,
                    self.scene.cue(cue) - 0.8,
                    count as f64,
                    field.len() as f64,
                );
            }
        }
    }

    /// The same estimate of each other model in the sentence, what chance would give, and the whole study's.
    pub(super) fn counterparts(&self, topic: Topic<'a, '_>) -> Vec<(f64, f64)> {
        let field = if topic.estimate.subject.is_empty() {
            Vec::new()
        } else {
            topic.family.field(topic.estimate)
        };
        let average = mean(field.iter().map(|one| value(one)));
        let others = field
            .into_iter()
            .filter(|other| other.subject != topic.estimate.subject);
        let named = others.map(|other| (value(other), self.scene.model(&other.subject)));
        let chance = topic
            .estimate
            .null
            .filter(|&null| null != 0.0)
            .map(|null| (null, self.scene.cue("chance")));
        let whole = topic.family.whole(topic.estimate).map_or(average, value);
        named
            .chain(chance)
            .chain([(whole, self.scene.cue("average") - 0.2)])
            .filter(|&(other, nearness)| other.is_finite() && nearness > 0.3)
            .collect()
    }
}
