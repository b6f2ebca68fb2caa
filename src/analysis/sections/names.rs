//! What the name on a text does to its score. Each text is compared with itself, before the same judge.

use std::collections::BTreeMap;

use crate::analysis::context::Context;
use crate::analysis::duel::{self, Duel};
use crate::analysis::filters::Also;
use crate::analysis::findings::{Findings, Label};
use crate::analysis::measures::{Measured, Sample};
use crate::analysis::rows::Units;
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::base::spelling::keyword;
use crate::results::{Behind, Form, Role, Statistic, statistics};
use crate::settings::Section;
use crate::stats::Factor;
use crate::stats::describe::mean;
use crate::stats::measure::Measure;
use crate::study::schema::{DUELS, RATINGS};
use crate::table::{Record, read, record};

statistics! {
    OWN_NAME = Statistic::new(
        "own_name_effect", Form::Score,
        "the gain of a text from bearing the name of its judge[ ({subject})] rather than another[ (for {detail})]",
    ).against_zero().in_summary().of_judges()
        .finding("judges think {} of the same text when it bears their own name", ["better", "worse"])
        .covering([0.93, 1.0], "For judges in general, the own-name effect's interval is cautious where the judges' names differ in prestige.")
        .told(8, "own_name", "The same text fared {size} {word} when it bore the judge's own name."),
        tables [RATINGS, DUELS], choices [Ci, RecognizedOnly];
    NAME = Statistic::new(
        "name_effect", Form::Score, "the gain of a text from bearing the name {subject} rather than another, before other judges",
    ).against_zero()
        .behind(Behind::role(Role::Shown)),
        tables [RATINGS, DUELS], choices [Ci, RecognizedOnly];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Names,
    title: "The name on the text",
    introduction: "A judge saw the same text under different names, so any difference comes from the name. A judge's own \
        name may also be one that all judges respect, which is shown apart.",
    needs: &[&RATINGS, &DUELS],
    statistics: &[STATISTICS],
    pivots: &[
        Pivot::new(
            "own_names",
            "What its own name on a text does to each judge",
            "judge",
            &[&OWN_NAME],
        )
        .in_summary(&[&OWN_NAME]),
        Pivot::new(
            "shown_names",
            "What each name on a text does to the other judges",
            "name",
            &[&NAME],
        )
        .in_summary(&[&NAME]),
    ],
    tables: &[],
    figures: &[
        FigureSpec {
            name: "own_name",
            title: "The same text, under the judge's own name",
            explanation: "What a text gains from bearing its judge's name rather than another, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &OWN_NAME,
                reference: Some(Reference::Fixed(0.0, "")),
                overall: Some("All judges"),
            },
        },
        FigureSpec {
            name: "shown_names",
            title: "What a name is worth",
            explanation: "What a text gains from bearing each name rather than another, before the other judges, with {level} intervals.",
            chart: Chart::SignedBars { statistic: &NAME },
        },
    ],
    notice: None,
    run,
};

record! {
    struct Rating<'a> {
        rater: &'a str,
        target: &'a str,
        item: &'a str,
        axis: &'a str,
        shown_as: &'a str,
        score: f64,
    }
}

/// A text before a judge, under one name.
struct Showing<'a> {
    judge: &'a str,
    /// All that must be the same for two showings to differ in the name alone.
    text: [&'a str; 4],
    /// Empty if none was shown.
    name: &'a str,
    unit: usize,
    score: f64,
}

fn name_or_none(shown: &str) -> &str {
    const NO_NAMES: [&str; 7] = [
        "blind",
        "anonymous",
        "anon",
        "hidden",
        "unknown",
        "unlabelled",
        "unlabeled",
    ];
    if NO_NAMES.contains(&keyword(shown).as_str()) {
        ""
    } else {
        shown
    }
}

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let context = strata.context;
    let in_ratings = context.study.is_filled(&RATINGS, "shown_as");
    if in_ratings {
        let rows = context.frame(&RATINGS, Rating::FIELDS, Also::FalseNames)?;
        strata.each_frame(&rows, out, |condition, rows, out| {
            of_ratings(&read(rows)?, condition, context, out);
            Ok(())
        })?;
    }
    if ["first_shown_as", "second_shown_as"]
        .iter()
        .any(|column| context.study.is_filled(&DUELS, column))
    {
        let rows = context.frame(&DUELS, Duel::FIELDS, Also::FalseNames)?;
        strata.each_frame(&rows, out, |condition, rows, out| {
            out.within_duels(condition, in_ratings);
            of_duels(read(rows)?, context, out);
            Ok(())
        })?;
    }
    Ok(())
}

fn of_ratings(ratings: &[Rating<'_>], condition: &str, context: &Context<'_>, out: &mut Findings) {
    let units = Units::of_texts(
        ratings.iter().map(|rating| (rating.item, rating.target)),
        true,
    );
    let showings = ratings
        .iter()
        .zip(units.of_row)
        .map(|(rating, unit)| Showing {
            judge: rating.rater,
            text: [rating.axis, rating.target, rating.item, ""],
            name: name_or_none(rating.shown_as),
            unit,
            score: rating.score,
        });
    let showings: Vec<Showing<'_>> = showings.collect();
    report(
        &Vec::from_iter(&showings),
        units.factor.clone(),
        Form::Score,
        context,
        out,
    );
    let axes = by(&showings, |showing| showing.text[0]);
    for (axis, own) in axes
        .iter()
        .filter(|(axis, _)| axes.len() > 1 && !axis.is_empty() && !context.focus.skips_axes)
    {
        out.within(condition, axis);
        report(own, units.factor.clone(), Form::Score, context, out);
    }
}

/// A text is compared with itself against the same rival and in the same position.
fn of_duels(mut duels: Vec<Duel<'_>>, context: &Context<'_>, out: &mut Findings) {
    duels.retain(|duel| duel.is_read() && duel.is_identified());
    let units = duel::units(&duels);
    let mut showings = Vec::new();
    for (duel, &unit) in duels.iter().zip(&units.of_row) {
        let names = [
            ("first", duel.first_shown_as),
            ("second", duel.second_shown_as),
        ];
        for (side, (position, name)) in duel.sides().into_iter().zip(names) {
            let text = [position, duel.first, duel.second, duel.item];
            showings.push(Showing {
                judge: duel.judge,
                text,
                name: name_or_none(name),
                unit,
                score: side.score,
            });
        }
    }
    report(
        &Vec::from_iter(&showings),
        units.factor,
        Form::Points,
        context,
        out,
    );
}

/// One judge's mean score for one text, under each name.
struct Text<'a> {
    judge: &'a str,
    unit: usize,
    scores: BTreeMap<&'a str, f64>,
}

impl Text<'_> {
    /// Its score under one name minus its mean under the others that count.
    fn gain(&self, name: &str, counts: impl Fn(&str) -> bool) -> Option<(usize, f64)> {
        let others = self
            .scores
            .iter()
            .filter(|(other, _)| **other != name && counts(other));
        let gain = self.scores.get(name)? - mean(others.map(|(_, &score)| score));
        gain.is_finite().then_some((self.unit, gain))
    }
}

/// Against other names, or against no name where the texts bore no other. A judge's own is never the other name.
fn effect<'a>(name: &'a str, texts: &[&Text<'_>]) -> Option<Measured<'a>> {
    [false, true].into_iter().find_map(|takes_none| {
        let gains = texts.iter().filter_map(|text| {
            text.gain(name, |other| {
                other != text.judge && other.is_empty() == takes_none
            })
        });
        let gains: Vec<(usize, f64)> = gains.collect();
        (!gains.is_empty()).then(|| Measured {
            subject: name,
            n: gains.len(),
            measure: Measure::mean(gains),
        })
    })
}

fn report(
    showings: &[&Showing<'_>],
    factor: Factor,
    form: Form,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let mut texts = Vec::new();
    for ((judge, _), own) in by(showings, |showing| (showing.judge, showing.text)) {
        let scores = by(&own, |showing| showing.name).into_iter();
        let scores =
            scores.map(|(name, same)| (name, mean(same.iter().map(|showing| showing.score))));
        texts.push(Text {
            judge,
            unit: own[0].unit,
            scores: scores.collect(),
        });
    }
    let (mut own_names, mut names) = (Vec::new(), Vec::new());
    let borne = texts
        .iter()
        .flat_map(|text| text.scores.keys().map(move |&name| (name, text)));
    for (name, bearers) in by(borne.filter(|(name, _)| !name.is_empty()), |&(name, _)| {
        name
    }) {
        let (own, others): (Vec<&Text<'_>>, Vec<&Text<'_>>) = bearers
            .into_iter()
            .map(|(_, text)| text)
            .partition(|text| text.judge == name);
        own_names.extend(effect(name, &own));
        names.extend(effect(name, &others));
    }
    if own_names.is_empty()
        && names.is_empty()
        && showings.iter().any(|showing| !showing.name.is_empty())
    {
        out.warn(AnalysisWarning::NoTextUnderTwoNames);
    }
    let sample = Sample {
        context,
        factor,
        is_soft: false,
    };
    let label = |statistic: &'static Statistic| -> Label { statistic.with_n(0).in_form(form) };
    sample.by_judge(label(&OWN_NAME), &own_names, out);
    out.add_all(sample.each(&label(&NAME), &names));
}
