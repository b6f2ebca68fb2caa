//! Goes through a draft sentence by sentence, keeping in mind what it has been about.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Checked;
use super::amounts::{Amount, Unit};
use super::copies::Copies;
use super::figures::{Figure, Part};
use super::passages::{Kind, Passage, with_plain_signs};
use super::quotations::{self, Record};
use super::scene::{Background, Nearness, Scene, raise};
use super::sentences::{self, Sentence, Sign};
use super::topics::{Index, phrase_key};
use super::verdict::{self, Verdict};
use super::wording::WORDING;
use crate::base::error::Result;
use crate::base::pattern;
use crate::base::spelling::{excerpt, slug};
use crate::results::{Estimate, Results};

/// How near the words of earlier parts of the draft are to a figure.
const PREVIOUS_SENTENCE: f64 = 0.46;
const HEADING: f64 = 0.38;
/// What each further sentence, and each new paragraph, leaves of that.
const FADING: f64 = 0.88;

struct Checker<'a> {
    index: Index<'a>,
    record: Record,
    copies: Copies<'a>,
    heading: Option<Sentence<'a>>,
    earlier: Nearness<'a>,
    carried: Vec<&'a str>,
    last: Option<(&'a Estimate, f64)>,
    before_last: Option<&'a Estimate>,
    checked: Vec<Checked>,
}

impl<'a> Checker<'a> {
    fn fade(&mut self, factor: f64) {
        self.earlier.retain(|_, nearness| {
            *nearness *= factor;
            *nearness > 0.02
        });
        self.last = self
            .last
            .map(|(estimate, nearness)| (estimate, nearness * factor.powi(2)));
    }

    fn background(&self, passage: &Passage) -> Background<'a> {
        let mut background = Background {
            nearness: self.earlier.clone(),
            carried: self.carried.clone(),
            last: self.last,
            before_last: self.before_last,
            ..Background::default()
        };
        if let Some(heading) = &self.heading {
            raise(&mut background.nearness, heading, HEADING);
            background
                .carried
                .extend(heading.models().map(|(_, model)| model));
        }
        if let Kind::Cell { column, row } = &passage.kind {
            let labels = [(column, 1.0), (row, 0.9)]
                .map(|(label, weight)| (Sentence::new(label, 0, &self.index.names), weight));
            for (label, weight) in &labels {
                raise(&mut background.nearness, label, *weight);
                background
                    .labelled
                    .extend(label.models().map(|(_, model)| model));
            }
            if background.labelled.is_empty() {
                background.nearness.insert(Sign::Cue("tag"), 0.9);
            }
            background.column = slug(column);
            background.last = background
                .last
                .map(|(estimate, nearness)| (estimate, nearness.min(0.3)));
        }
        background
    }

    /// The estimate that a sentence or a row names in the product's own phrase, and where that phrase ends.
    fn own_phrase(
        &self,
        sentence: &Sentence<'a>,
        passage: &Passage,
    ) -> Option<(&'a Estimate, usize)> {
        static VERB: LazyLock<Regex> = pattern!(r" (?:is|was) [-−<0-9]");
        let look_up = |phrase: &str| self.index.phrases.get(&phrase_key(phrase)).copied();
        if let Kind::Cell { row, .. } = &passage.kind {
            let label = row.split("; ").next()?;
            return look_up(label).map(|estimate| {
                (
                    estimate,
                    if label == passage.text.trim() {
                        usize::MAX
                    } else {
                        0
                    },
                )
            });
        }
        VERB.find_iter(&sentence.written)
            .find_map(|verb| Some((look_up(&sentence.written[..verb.start()])?, verb.start())))
    }

    fn list(
        &mut self,
        sentence: &Sentence<'a>,
        place: Range<usize>,
        verdict: Verdict,
    ) -> &mut Checked {
        let text = sentence.written[place.clone()].replace('\n', " ");
        self.checked.push_mut(Checked {
            line: sentence.line + sentence.written[..place.start].matches('\n').count(),
            number: text.clone(),
            matched: verdict == Verdict::Confirmed,
            context: excerpt(&sentence.written, 100),
            text,
            verdict: verdict.name().to_owned(),
            ..Checked::default()
        })
    }

    fn check_figure(
        &mut self,
        sentence: &Sentence<'a>,
        figure: &Figure,
        background: &mut Background<'a>,
        certain: Option<&'a Estimate>,
    ) -> Option<&'a Estimate> {
        let mut figure = figure.clone();
        match background.column.as_str() {
            "n" => figure.part = Part::Size,
            "p" | "p_value" => figure.part = Part::PValue,
            "place" | "position" if figure.amount.is_whole() => {
                figure.amount = Amount::new(figure.amount.value, Unit::Place);
            }
            _ => {}
        }
        let settled = verdict::settle(
            &Scene::new(sentence, &figure, background),
            &self.index,
            figure.part,
            certain,
        );
        let likeliest = settled
            .readings
            .first()
            .filter(|reading| reading.agrees || settled.verdict == Verdict::Wrong);
        let about = likeliest.filter(|reading| {
            !reading.is_guess
                && reading.estimate.n.is_some()
                && (!figure.is_doubtful || settled.verdict == Verdict::Confirmed)
        });
        if let Some(reading) = about.filter(|_| {
            figure.amount.unit != Unit::Place
                || background.last.is_none_or(|(_, nearness)| nearness < 0.8)
        }) {
            let last = background.last.map(|(last, _)| last);
            background.before_last = last
                .filter(|last| last.key != reading.estimate.key)
                .or(background.before_last);
            background.last = Some((reading.estimate, if reading.agrees { 0.9 } else { 0.86 }));
        }
        if figure.amount.unit != Unit::Place {
            let agreeing = about.filter(|reading| reading.agrees);
            background.spent.extend(agreeing.map(|reading| {
                (
                    reading.estimate.key.as_str(),
                    reading.aspect,
                    figure.amount.unit,
                )
            }));
        }
        if figure.part == Part::Value && figure.amount.unit != Unit::Place && !figure.is_doubtful {
            background.is_astray = settled.verdict != Verdict::Confirmed;
        }
        if figure.is_doubtful && settled.verdict == Verdict::Unchecked {
            return None;
        }
        let checked = self.list(sentence, figure.place.clone(), settled.verdict);
        for reading in &settled.readings {
            let aspect = if reading.aspect.is_empty() {
                String::new()
            } else {
                format!(" ({})", reading.aspect)
            };
            checked.nearest.push(format!(
                "{}{aspect} = {}",
                reading.estimate.key, reading.should_be
            ));
        }
        if let Some(reading) = likeliest.filter(|_| settled.verdict != Verdict::Unchecked) {
            checked.key = Some(reading.estimate.key.clone());
            let other = settled
                .readings
                .get(1)
                .filter(|other| other.agrees && !reading.agrees);
            checked.right_for = other.map(|other| other.estimate.key.clone());
            checked.should_be = (!reading.agrees).then(|| reading.should_be.clone());
        }
        about.map(|reading| reading.estimate)
    }

    /// Gives the passage's text without its quotations, whose numbers are not the writer's.
    fn check_quotations(&mut self, passage: &Passage, text: &str) -> String {
        let mut places = quotations::places(text);
        if places.is_empty()
            && passage.kind == Kind::Quotation
            && !text.contains(|c: char| c.is_ascii_digit())
            && !text.contains("imulated data")
        {
            places.push(
                0..text
                    .find(['—', '–'])
                    .filter(|&dash| text.len() - dash < 60)
                    .unwrap_or(text.len()),
            );
        }
        let mut rest = text.to_owned();
        for place in &places {
            let spaces: String = text[place.clone()]
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
                .collect();
            rest.replace_range(place.clone(), &spaces);
        }
        for place in places {
            let around = rest.floor_char_boundary(place.start.saturating_sub(160))
                ..rest.floor_char_boundary(place.end + 80);
            let mut speakers: Vec<&str> = self
                .index
                .names
                .find(&rest[around.clone()])
                .into_iter()
                .map(|(_, model)| model)
                .collect();
            speakers.extend(
                self.carried
                    .iter()
                    .filter(|_| {
                        passage.kind == Kind::Quotation
                            || !speakers.is_empty() && WORDING.has("it", &rest[around.clone()])
                    })
                    .collect::<Vec<_>>(),
            );
            if !WORDING.has("says", &rest[around]) && passage.kind != Kind::Quotation {
                speakers.clear();
            }
            let found = self
                .record
                .look_up(&text[place.clone()], &speakers, self.index.results);
            let line = passage.line + text[..place.start].matches('\n').count();
            let quoted = Sentence::new(&excerpt(&text[place], 300), line, &self.index.names);
            let checked = self.list(&quoted, 0..quoted.written.len(), found.verdict);
            (checked.key, checked.should_be) = (found.id, found.should_be);
        }
        rest
    }

    fn copied_from(&self, passage: &Passage, figure: &Figure) -> Option<&'a str> {
        let Kind::Cell { column, row } = &passage.kind else {
            return None;
        };
        self.copies
            .table_with(column, row.split("; ").next()?, figure.amount)
    }

    fn check_sentence(&mut self, sentence: &Sentence<'a>, passage: &Passage) {
        let mut background = self.background(passage);
        let phrase = self.own_phrase(sentence, passage);
        let figures = sentence.figures.iter().filter(|figure| {
            let is_remark = sentence.written[..figure.place.start].contains(", with each rater's");
            !is_remark
                && phrase.is_none_or(|(_, end)| {
                    figure.place.start >= end && figure.amount.unit != Unit::Place
                })
        });
        // "The largest, at 2.42" is a place by whatever 2.42 is, so places come last.
        let (places, numbers): (Vec<&Figure>, Vec<&Figure>) =
            figures.partition(|figure| figure.amount.unit == Unit::Place);
        let (first, mut known, mut order) = (self.checked.len(), Vec::new(), Vec::new());
        for figure in numbers.into_iter().chain(places) {
            if let Some(table) = self.copied_from(passage, figure) {
                self.list(sentence, figure.place.clone(), Verdict::Confirmed)
                    .key = Some(format!("tables/{table}"));
                order.push(figure.place.start);
                continue;
            }
            background.beside = sentence.beside(figure, &known);
            // The product's phrase goes with the first number, and with that number's interval and p-value.
            let values = sentence.figures.iter().filter(|other| {
                other.part == Part::Value && other.place.start <= figure.place.start
            });
            let certain = phrase
                .filter(|&(_, end)| values.filter(|value| value.place.start >= end).count() < 2);
            let about = self.check_figure(
                sentence,
                figure,
                &mut background,
                certain.map(|(estimate, _)| estimate),
            );
            known.extend(about.map(|estimate| (figure, estimate)));
            order.resize(self.checked.len() - first, figure.place.start);
        }
        let mut listed: Vec<(usize, Checked)> =
            order.into_iter().zip(self.checked.drain(first..)).collect();
        listed.sort_by_key(|&(start, _)| start);
        self.checked
            .extend(listed.into_iter().map(|(_, checked)| checked));
        (self.last, self.before_last) = (background.last, background.before_last);
        if matches!(passage.kind, Kind::Cell { .. }) {
            return;
        }
        self.fade(FADING);
        raise(&mut self.earlier, sentence, PREVIOUS_SENTENCE);
        let named: Vec<&str> = sentence.models().map(|(_, model)| model).collect();
        if !named.is_empty() {
            let opening = sentence.text.split('Q').next().unwrap_or_default();
            let is_aside =
                WORDING.ends("before_judge", opening) && WORDING.has("it", &sentence.text);
            let still = self
                .carried
                .first()
                .filter(|_| is_aside || WORDING.has("it", opening));
            self.carried = still.copied().into_iter().chain(named).take(3).collect();
        }
    }

    fn check_passage(&mut self, passage: &Passage) {
        if matches!(passage.kind, Kind::Cell { .. }) && self.copies.has_passage(&passage.text) {
            return;
        }
        let text = self.check_quotations(passage, &with_plain_signs(&passage.text));
        match passage.kind {
            Kind::Heading => {
                self.fade(0.6);
                (self.heading, self.carried) = (None, Vec::new());
            }
            Kind::Prose => self.fade(FADING),
            // The items of a list go on from its lead-in.
            _ => {}
        }
        let mut line = passage.line;
        for place in sentences::split(&text) {
            let sentence = Sentence::new(&text[place], line, &self.index.names);
            self.check_sentence(&sentence, passage);
            line += sentence.written.matches('\n').count();
            if passage.kind == Kind::Heading {
                self.heading = Some(sentence);
            }
        }
    }
}

pub fn check(passages: &[Passage], results: &Results) -> Result<Vec<Checked>> {
    let mut checker = Checker {
        index: Index::new(results),
        record: Record::of(results)?,
        copies: if passages
            .iter()
            .any(|passage| matches!(passage.kind, Kind::Cell { .. }))
        {
            Copies::of(results)
        } else {
            Copies::default()
        },
        heading: None,
        earlier: Nearness::default(),
        carried: Vec::new(),
        last: None,
        before_last: None,
        checked: Vec::new(),
    };
    for passage in passages {
        checker.check_passage(passage);
    }
    checker.checked.sort_by_key(|checked| checked.line);
    Ok(checker.checked)
}
