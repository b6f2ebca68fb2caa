//! The numbers that a figure could stand for, given what it is about: an estimate, its complement, its rank and so on.

use super::amounts::{Amount, Hedge, Unit};
use super::figures::Part;
use super::scene::Scene;
use super::topics::{IN_SENTENCE, Index, Topic};
use super::wording::WORDING;
use crate::results::{Estimate, Form, Null, format};
use crate::stats::TOLERANCE;
use crate::stats::describe::mean;

#[derive(Clone)]
pub struct Reading<'a> {
    pub estimate: &'a Estimate,
    /// What of the estimate it is, unless it is its value.
    pub aspect: &'static str,
    pub score: f64,
    pub evidence: f64,
    pub agrees: bool,
    pub should_be: String,
    /// For a whole number without a unit: how many times too large or too small the figure is.
    pub misfit: f64,
    /// It may explain a figure, but the sentence does not show that it is meant.
    pub is_guess: bool,
}

pub struct Reader<'a, 'b> {
    pub scene: &'b Scene<'a, 'b>,
    pub index: &'b Index<'a>,
    pub part: Part,
    pub readings: Vec<Reading<'a>>,
}

fn value(estimate: &Estimate) -> f64 {
    estimate.estimate.unwrap_or(f64::NAN)
}

fn misfit(number: f64, amount: Amount) -> f64 {
    let ratio = number.abs().max(0.5) / amount.value.abs().max(0.5);
    ratio.max(1.0 / ratio)
}

/// By what a value of this form is multiplied to be in the figure's unit, and how unusual it is to write it so.
fn factors(amount: Amount, form: Form, scale_top: Option<f64>) -> Vec<(f64, f64)> {
    let is_whole = amount.decimals == 0;
    match (amount.unit, form) {
        (Unit::Percent, Form::Share) | (Unit::PercentagePoints | Unit::Points, Form::Points) => {
            vec![(100.0, 0.0)]
        }
        (Unit::Percent, Form::Points) => vec![(100.0, 0.5)],
        (Unit::Fraction, Form::Share) | (Unit::Points, Form::Score) => vec![(1.0, 0.0)],
        (Unit::Points, Form::Coefficient | Form::Number) => vec![(1.0, 0.4)],
        (Unit::OutOf(whole), Form::Score) if scale_top.unwrap_or(10.0) == whole => {
            vec![(1.0, -0.2)]
        }
        (Unit::None, Form::Points) => vec![(100.0, 0.15), (1.0, 0.7)],
        (Unit::None, Form::Share) if is_whole => vec![(100.0, 0.9)],
        (Unit::None, Form::Share) => {
            vec![(if amount.value.abs() > 1.0 { 100.0 } else { 1.0 }, 0.55)]
        }
        (Unit::None, Form::Count | Form::Rank) if is_whole => vec![(1.0, 0.0)],
        (Unit::None, Form::Score | Form::Number | Form::Coefficient | Form::Probability) => {
            vec![(1.0, if is_whole { 0.25 } else { 0.0 })]
        }
        _ => Vec::new(),
    }
}

impl<'a> Reader<'a, '_> {
    fn amount(&self) -> Amount {
        self.scene.figure.amount
    }

    fn add(
        &mut self,
        topic: Topic<'a, '_>,
        aspect: &'static str,
        bonus: f64,
        agrees: bool,
        should_be: String,
    ) -> &mut Reading<'a> {
        let Topic {
            estimate, evidence, ..
        } = topic;
        self.readings.push_mut(Reading {
            estimate,
            aspect,
            score: topic.score + bonus,
            evidence,
            agrees,
            should_be,
            misfit: 1.0,
            is_guess: false,
        })
    }

    /// Reads the figure as `number`, which is in the form of the topic's estimate.
    fn add_number(
        &mut self,
        topic: Topic<'a, '_>,
        aspect: &'static str,
        bonus: f64,
        number: f64,
        form: Form,
    ) {
        let amount = self.amount();
        let is_end = matches!(self.part, Part::Low | Part::High);
        let direction = self
            .scene
            .direction(&topic.family.signs.minus)
            .filter(|_| !amount.is_signed && !is_end);
        let has_sides = self.is_difference(topic)
            || aspect == "difference"
            || topic
                .family
                .statistic
                .null
                .is_some_and(|null| matches!(null, Null::Zero));
        // "A gap of 0.3" and "by 0.3" say nothing of the side, but "an ego of 0.3" does.
        let is_size = !amount.is_signed
            && direction.is_none()
            && !is_end
            && self.scene.cue("r") < 0.8
            && (self.scene.is_difference()
                || self.scene.cue("gap") > 0.75
                || aspect == "difference"
                || topic.estimate.detail.contains("_minus_"));
        let said = match direction.filter(|_| has_sides) {
            Some(sign) => sign * number,
            None if is_size => number.abs(),
            None => number,
        };
        for (factor, oddness) in factors(
            amount,
            form,
            self.index.results.run.scale.map(|[_, top]| top),
        ) {
            let is_flipped = said < 0.0 && direction.is_some() && has_sides;
            let should_be = if is_flipped {
                format!("{}, in the other direction", amount.show(-said * factor))
            } else {
                amount.show(said * factor)
            };
            let reading = self.add(
                topic,
                aspect,
                bonus - oddness,
                amount.agrees(said * factor),
                should_be,
            );
            if amount.is_whole() && form != Form::Count && form != Form::Rank {
                reading.misfit = misfit(said * factor, amount);
            }
        }
    }

    fn is_difference(&self, topic: Topic<'a, '_>) -> bool {
        let (statistic, form) = (
            topic.family.statistic,
            self.index.results.form(topic.estimate),
        );
        form == Form::Points
            || (form == Form::Score
                && !statistic.traits.is_level
                && statistic.name != "tag_peer_score")
    }

    /// A share as so many of its `n`, or a count with its `n`.
    fn add_count(
        &mut self,
        topic: Topic<'a, '_>,
        aspect: &'static str,
        bonus: f64,
        count: f64,
        whole: f64,
    ) {
        let amount = self.amount();
        let exact = format!("{} of {whole}", format::value(count, Form::Count, None));
        match amount.unit {
            Unit::OutOf(said) if said == whole => {
                self.add(topic, aspect, bonus + 0.35, amount.agrees(count), exact);
            }
            Unit::OutOf(said) => {
                // "One in four" is a rate, but "13 of 20" is a count.
                let is_rate =
                    (said <= 10.0 || said == 100.0 || amount.hedge != Hedge::None) && whole > said;
                let rate = Amount {
                    value: amount.value / said,
                    unit: Unit::Fraction,
                    ..amount
                };
                let is_near = if said < 10.0 {
                    rate.agrees(count / whole)
                } else {
                    amount.agrees(count / whole * said)
                };
                self.add(topic, aspect, bonus - 0.1, is_rate && is_near, exact);
            }
            Unit::None if amount.is_whole() => {
                let oddness = if self.scene.cue("counted") > 0.9 {
                    0.05
                } else {
                    0.3
                };
                self.add(
                    topic,
                    aspect,
                    bonus - oddness,
                    amount.agrees(count),
                    amount.show(count),
                )
                .misfit = misfit(count, amount) / 2.0;
            }
            _ => {}
        }
    }

    fn add_size(&mut self, topic: Topic<'a, '_>, aspect: &'static str, bonus: f64, size: f64) {
        let amount = self.amount();
        if amount.is_whole() && size > 0.0 {
            self.add(topic, aspect, bonus, amount.agrees(size), amount.show(size))
                .misfit = misfit(size, amount);
        }
    }

    fn read_share(&mut self, topic: Topic<'a, '_>, level: f64) {
        let (share, whole) = (value(topic.estimate), topic.estimate.n.unwrap_or(0) as f64);
        let opposed = if topic.family.signs.opposite.is_empty() {
            self.scene.cue("negation")
        } else {
            self.scene.cue(&topic.family.signs.opposite)
        };
        for (aspect, share, bonus) in [
            ("", share, level - 0.6 * opposed.powi(4)),
            (
                "complement",
                1.0 - share,
                level + 1.2 * opposed.powi(2) - 1.0,
            ),
        ] {
            self.add_number(topic, aspect, bonus, share, Form::Share);
            if whole > 0.0
                && (!topic.family.statistic.is_exact
                    || matches!(self.amount().unit, Unit::OutOf(_)))
            {
                self.add_count(
                    topic,
                    if aspect.is_empty() {
                        "as a count"
                    } else {
                        aspect
                    },
                    bonus,
                    share * whole,
                    whole,
                );
            }
        }
    }

    /// Its place among the models, or among its own axes, as in "widest on capability".
    fn read_place(&mut self, topic: Topic<'a, '_>) {
        let has_subject = !topic.estimate.subject.is_empty();
        if topic.family.statistic.form == Form::Rank {
            return;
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
    fn read_field(&mut self, topic: Topic<'a, '_>) {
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
            if let Some(&estimate) = estimate.filter(|_| nearness >= IN_SENTENCE) {
                self.add_number(
                    Topic { estimate, ..topic },
                    "",
                    nearness - 1.1,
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
        if self.is_difference(topic) && self.scene.cue("noun_models") > 0.7
            || matches!(self.amount().unit, Unit::OutOf(_)) && self.is_difference(topic)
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
    fn counterparts(&self, topic: Topic<'a, '_>) -> Vec<(f64, f64)> {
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

    fn read_value(&mut self, topic: Topic<'a, '_>) {
        let (estimate, amount) = (topic.estimate, self.amount());
        let (form, is_said_as_difference) = (
            self.index.results.form(estimate),
            self.scene.is_difference(),
        );
        let level = match (self.is_difference(topic), is_said_as_difference) {
            (true, true) => 0.3,
            (false, true) if matches!(form, Form::Number | Form::Coefficient | Form::Count) => 0.0,
            (false, true) => -0.6,
            (true, false) if amount.unit == Unit::None => -0.1,
            _ => 0.0,
        };
        match form {
            Form::Share => self.read_share(topic, level),
            Form::Count if estimate.n.is_none() => {
                let is_counted = self.scene.is_followed_by(&topic.family.signs.topic);
                self.add_size(
                    topic,
                    "",
                    if is_counted { 0.4 } else { -1.2 },
                    value(estimate),
                );
            }
            Form::Count if !amount.is_whole() => self.add_count(
                topic,
                "",
                0.0,
                value(estimate),
                estimate.n.unwrap_or(0) as f64,
            ),
            _ => self.add_number(topic, "", level, value(estimate), form),
        }
        if estimate.statistic == "position_bias" && amount.unit != Unit::None {
            self.add_number(
                topic,
                "plus half",
                0.5 * self.scene.cue("first_shown") - 0.5,
                0.5 + value(estimate),
                Form::Share,
            );
            self.add_number(
                topic,
                "complement",
                0.9 * self.scene.cue("second_shown") - 1.0,
                0.5 - value(estimate),
                Form::Share,
            );
        }
        if let Some(size) = estimate
            .n
            .filter(|_| self.scene.is_followed_by("noun_rows"))
        {
            self.add_size(
                topic,
                "n",
                if self.scene.is_whole_of_something() {
                    0.15
                } else {
                    -0.2
                },
                size as f64,
            );
        }
        for (other, nearness) in self.counterparts(topic) {
            if amount.unit == Unit::Times {
                let ratio = value(estimate) / other;
                self.add(
                    topic,
                    "ratio",
                    nearness - 0.7,
                    amount.agrees(ratio),
                    amount.show(ratio),
                );
            } else if is_said_as_difference || self.scene.cue("gap") > 0.75 {
                let form = if form == Form::Share {
                    Form::Points
                } else {
                    form
                };
                self.add_number(
                    topic,
                    "difference",
                    nearness - 0.75,
                    value(estimate) - other,
                    form,
                );
            }
        }
    }

    /// "38% of its own and 16% of the others', or twice as many."
    pub fn read_ratio(&mut self, topic: Topic<'a, '_>, other: &Estimate) {
        let (amount, results) = (self.amount(), self.index.results);
        let ratio = value(topic.estimate) / value(other);
        if ratio > 0.0 && ratio.is_finite() && results.form(topic.estimate) == results.form(other) {
            let ratio = if (ratio > 1.0) == (amount.value > 1.0) {
                ratio
            } else {
                1.0 / ratio
            };
            self.add(
                topic,
                "ratio",
                0.0,
                amount.agrees(ratio),
                amount.show(ratio),
            );
        }
    }

    /// Where the draft gives only the size of a negative difference, its interval is turned round too.
    fn read_end(&mut self, topic: Topic<'a, '_>) {
        let (Some([low, high]), form) = (
            topic.estimate.interval(),
            self.index.results.form(topic.estimate),
        ) else {
            return;
        };
        let is_turned = high < 0.0 && !self.amount().is_signed;
        let [low, high] = if is_turned {
            [-high, -low]
        } else {
            [low, high]
        };
        let (aspect, end) = if self.part == Part::Low {
            ("lower end", low)
        } else {
            ("upper end", high)
        };
        self.add_number(topic, aspect, 0.0, end, form);
    }

    pub fn read(&mut self, topic: Topic<'a, '_>) {
        let amount = self.amount();
        let counts_models = ["noun_models", "noun_judges"]
            .into_iter()
            .any(|noun| self.scene.is_followed_by(noun));
        if counts_models
            && self.part == Part::Value
            && (topic.is_of_field || topic.estimate.subject.is_empty())
        {
            self.add_size(
                topic,
                "models that have it",
                -0.1,
                topic.family.field(topic.estimate).len() as f64,
            );
        }
        match self.part {
            _ if amount.unit == Unit::Place && topic.is_of_field => {}
            _ if amount.unit == Unit::Place => self.read_place(topic),
            Part::Value | Part::Low | Part::High if topic.is_of_field => self.read_field(topic),
            Part::Value => self.read_value(topic),
            Part::Low | Part::High => self.read_end(topic),
            Part::Size => self.add_size(topic, "n", 0.0, topic.estimate.n.unwrap_or(0) as f64),
            Part::PValue if topic.is_of_field => {}
            Part::PValue => {
                for (aspect, p_value, bonus) in [
                    ("p", topic.estimate.p_value, 0.0),
                    (
                        "adjusted p",
                        topic.estimate.p_adjusted,
                        self.scene.cue("adjusted") - 0.7,
                    ),
                ] {
                    if let Some(p_value) = p_value {
                        self.add(
                            topic,
                            aspect,
                            bonus,
                            amount.agrees(p_value),
                            format::p_value(p_value),
                        );
                    }
                }
            }
        }
    }
}
