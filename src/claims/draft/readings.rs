//! The numbers that a figure could stand for, given what it is about: an estimate, its complement, its rank and so on.

use super::amounts::{Amount, Hedge, Unit};
use super::figures::Part;
use super::scene::Scene;
use super::topics::{Index, Topic};
use crate::results::{Estimate, Form, Null, format};

#[derive(Clone)]
pub struct Reading<'a> {
    pub estimate: &'a Estimate,
    /// What of the estimate it is, unless it is its value.
    pub aspect: &'static str,
    pub score: f64,
    pub evidence: f64,
    pub agrees: bool,
    pub should_be: String,
    /// For a whole number or a score: how many times too large or too small the figure is.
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

pub fn value(estimate: &Estimate) -> f64 {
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
    pub(super) fn amount(&self) -> Amount {
        self.scene.figure.amount
    }

    pub(super) fn add(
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
    pub(super) fn add_number(
        &mut self,
        topic: Topic<'a, '_>,
        aspect: &'static str,
        bonus: f64,
        number: f64,
        form: Form,
    ) {
        let amount = self.amount();
        let counts_things = self.scene.is_followed_by_plural()
            && !self.scene.is_followed_by(&topic.family.signs.topic);
        if amount.is_whole() && form != Form::Count && counts_things {
            return;
        }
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
                || self.scene.is_followed_by("away")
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
            let is_level = topic.family.statistic.traits.is_level
                || topic.estimate.statistic == "tag_peer_score";
            let is_level = is_level && form == Form::Score && aspect != "difference";
            let is_bare_points = amount.unit == Unit::None && form == Form::Points;
            let is_score_sized =
                form == Form::Score && amount.unit == Unit::None && amount.value > 4.0;
            if is_level
                || is_score_sized
                || is_bare_points
                || (amount.is_whole() && form != Form::Count && form != Form::Rank)
            {
                // Another model's score is a slip, but a number that is nobody's size is about something else.
                let field = if is_level {
                    topic.family.field(topic.estimate)
                } else {
                    Vec::new()
                };
                let sizes = field.into_iter().map(value).chain([said * factor]);
                reading.misfit = sizes
                    .map(|size| misfit(size, amount))
                    .fold(f64::INFINITY, f64::min);
            }
        }
    }

    pub(super) fn is_difference(&self, topic: Topic<'a, '_>) -> bool {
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
    pub(super) fn add_count(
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
                let reading = self.add(topic, aspect, bonus - 0.1, is_rate && is_near, exact);
                if !is_rate {
                    reading.misfit = (whole / said).max(said / whole);
                }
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
