//! Settles a figure once its readings have been ranked by the words alone.

use super::amounts::{Hedge, Unit};
use super::figures::{Part, before};
use super::readings::{Reader, Reading};
use super::scene::Scene;
use super::topics::{IN_SENTENCE, Index, Topic};
use super::wording::WORDING;
use crate::results::{Estimate, Form};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    Confirmed,
    Wrong,
    Unchecked,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Wrong => "wrong",
            Self::Unchecked => "unchecked",
        }
    }
}

pub struct Settled<'a> {
    pub verdict: Verdict,
    /// The likeliest first. For an unchecked figure, the first is one that agrees with it, if any likely one does.
    pub readings: Vec<Reading<'a>>,
}

/// A reading this far behind the best could still be what the writer meant.
const DOUBT: f64 = 0.35;
/// The same for a figure with enough digits that its agreement is no accident.
const DOUBT_IF_PRECISE: f64 = 0.45;
const DOUBT_PER_STRANGE_WORD: f64 = 0.1;
/// The same where there is a further sign that the words were misread.
const DOUBT_IF_UNCLEAR: f64 = 2.0;
/// The least score at which the words are taken to be about the study at all.
const ON_TOPIC: f64 = 1.0;

fn readings<'a>(
    scene: &Scene<'a, '_>,
    index: &Index<'a>,
    part: Part,
    topics: &[Topic<'a, '_>],
) -> Vec<Reading<'a>> {
    let mut reader = Reader {
        scene,
        index,
        part,
        readings: Vec::new(),
    };
    for &topic in topics {
        reader.read(topic);
    }
    reader.readings
}

fn shifted(mut readings: Vec<Reading<'_>>, by: f64) -> Vec<Reading<'_>> {
    for reading in &mut readings {
        reading.score += by;
    }
    readings
}

/// `certain` is the estimate whose own phrase the sentence has.
fn ranked<'a>(
    scene: &Scene<'a, '_>,
    index: &Index<'a>,
    part: Part,
    certain: Option<&'a Estimate>,
) -> Vec<Reading<'a>> {
    if let Some(topic) = certain.and_then(|estimate| index.topic_of(estimate)) {
        return readings(scene, index, part, &[topic]);
    }
    let mut topics = index.topics(scene);
    let best = topics.iter().map(|topic| topic.score).fold(0.0, f64::max);
    topics.retain(|topic| topic.score > best - 2.5);
    if let Some((beside, follows)) = scene.background.beside {
        let score = best + if follows { 1.0 } else { 0.1 };
        topics.extend(index.topic_of(beside).map(|topic| Topic { score, ..topic }));
    }
    if part == Part::Value {
        let mut all = readings(scene, index, part, &topics);
        let has_other_side = scene.cue("chance|average") > 0.9
            || scene
                .rest()
                .contains(|c: char| c == 'Q' || c.is_ascii_digit());
        if scene.figure.amount.unit == Unit::Times
            && !has_other_side
            && let (Some((last, _)), Some(other)) =
                (scene.background.last, scene.background.before_last)
            && let Some(topic) = index.topic_of(last)
        {
            let mut reader = Reader {
                scene,
                index,
                part,
                readings: all,
            };
            reader.read_ratio(
                Topic {
                    score: best + 0.1,
                    ..topic
                },
                other,
            );
            all = reader.readings;
        }
        for (cue, end) in [("as_low_as", Part::Low), ("as_high_as", Part::High)] {
            if WORDING.ends(cue, before(&scene.sentence.text, scene.figure.place.start)) {
                all.extend(shifted(readings(scene, index, end, &topics), 0.2));
            }
        }
        return all;
    }
    // An interval, a p-value and an n belong to the figure before them.
    let follows = scene
        .sentence
        .figures
        .iter()
        .any(|other| other.part == Part::Value && other.place.start < scene.figure.place.start);
    if let Some((last, nearness)) = scene.background.last {
        let is_same_subject = scene
            .sentence
            .models()
            .all(|(_, model)| model == last.subject);
        let lead = if follows || nearness > 0.85 {
            0.6
        } else if is_same_subject {
            0.0
        } else {
            -0.6
        };
        topics.extend(index.topic_of(last).map(|topic| Topic {
            score: best + lead,
            ..topic
        }));
    }
    let mut all = readings(scene, index, part, &topics);
    if matches!(part, Part::Low | Part::High)
        && scene.cue("interval") < IN_SENTENCE
        && !before(&scene.sentence.text, scene.figure.place.start).contains('[')
        && !scene.sentence.text[..scene.sentence.clause(scene.figure.place.start).start + 1]
            .ends_with('(')
    {
        // "From 43% to 60%" may be two values.
        let oddness = if WORDING.has("range", &scene.sentence.text) {
            0.8
        } else {
            0.1
        };
        all.extend(shifted(
            readings(scene, index, Part::Value, &topics),
            -oddness,
        ));
        for reading in all
            .iter_mut()
            .filter(|reading| reading.aspect.ends_with(" end"))
        {
            reading.score -= 0.7;
        }
    }
    all
}

/// Whether the words show well enough what the figure is for it to be called wrong.
fn is_clear(best: &Reading<'_>, scene: &Scene<'_, '_>) -> bool {
    let amount = scene.figure.amount;
    let has_subject = scene.subjects.iter().any(|&(subject, fit)| {
        !subject.is_empty() && subject == best.estimate.subject && fit > 0.85
    });
    let least = match amount.unit {
        Unit::Place if scene.figure.is_doubtful => 0.6,
        Unit::None if amount.is_whole() => 0.6,
        _ if has_subject => 0.25,
        _ => 0.35,
    };
    let is_foreign = scene.cue("foreign") > 0.9
        || scene.is_followed_by("noun_foreign")
        || scene.lead().ends_with(['$', '€', '£']);
    let is_beside = scene
        .background
        .beside
        .is_some_and(|(beside, _)| beside.key == best.estimate.key);
    // "The largest models" names a group, and "the best of its lab" is no place in the whole field.
    let is_no_place =
        best.estimate.statistic.starts_with("tag_") || WORDING.starts("of_part", scene.rest());
    let is_unplaced = amount.unit == Unit::Place && (!has_subject && !is_beside || is_no_place);
    best.score >= ON_TOPIC
        && best.evidence >= least
        && !best.is_guess
        && !is_foreign
        && !is_unplaced
}

/// Whether the interval or the p-value that follows a figure is that of this estimate too.
fn is_borne_out(estimate: &Estimate, scene: &Scene<'_, '_>) -> bool {
    let later = scene
        .sentence
        .figures
        .iter()
        .filter(|other| other.place.start > scene.figure.place.start);
    let mut own = later
        .take_while(|other| !matches!(other.part, Part::Value | Part::Size))
        .peekable();
    own.peek().is_some()
        && own.all(|figure| {
            let number = match figure.part {
                Part::Low => estimate.conf_low,
                Part::High => estimate.conf_high,
                _ => estimate
                    .p_value
                    .filter(|_| figure.amount.hedge == Hedge::None),
            };
            number.is_some_and(|number| {
                [number, 100.0 * number]
                    .into_iter()
                    .any(|one| figure.amount.agrees(one))
            })
        })
}

/// How far behind the best reading one that agrees may be, and still be what the writer meant.
fn doubt(other: &Reading<'_>, best: &Reading<'_>, scene: &Scene<'_, '_>) -> f64 {
    let (figure, [meant, likeliest]) = (scene.figure, [other.estimate, best.estimate]);
    let leans_on_last = figure.part != Part::Value || scene.background.beside.is_some();
    let is_of_other_condition = (&meant.statistic, &meant.subject, &meant.detail)
        == (&likeliest.statistic, &likeliest.subject, &likeliest.detail)
        && meant.condition != likeliest.condition;
    let is_size =
        |estimate: &Estimate| estimate.n.is_none() && estimate.statistic.starts_with("n_");
    let strangeness = DOUBT_PER_STRANGE_WORD * scene.sentence.strangeness.min(4) as f64;
    if (leans_on_last && scene.background.is_astray)
        || best.aspect == "mean over the models"
        || (best.evidence < 0.91
            && scene.sentence.models().next().is_none()
            && scene.background.column.is_empty()
            && figure.part == Part::Value
            && scene.sentence.strangeness > 1)
        || (figure.part == Part::Value && is_borne_out(meant, scene))
        || (is_of_other_condition && scene.words(&likeliest.condition) < 0.7)
        || (is_size(meant) && !is_size(likeliest) && !best.aspect.is_empty())
    {
        DOUBT_IF_UNCLEAR
    } else if figure.amount.is_precise() {
        DOUBT_IF_PRECISE + strangeness * 2.0
    } else {
        DOUBT + strangeness
    }
}

pub fn settle<'a>(
    scene: &Scene<'a, '_>,
    index: &Index<'a>,
    part: Part,
    certain: Option<&'a Estimate>,
) -> Settled<'a> {
    let mut readings = ranked(scene, index, part, certain);
    // A count that is far too large or too small for a reading counts something else.
    let most_misfit = if scene.figure.amount.is_precise() && scene.figure.amount.is_whole() {
        3.0
    } else {
        2.0
    };
    readings.retain(|reading| reading.misfit <= most_misfit);
    // A sentence seldom gives one number twice.
    for reading in readings.iter_mut().filter(|_| certain.is_none()) {
        if scene.background.spent.contains(&(
            reading.estimate.key.as_str(),
            reading.aspect,
            scene.figure.amount.unit,
        )) {
            reading.score -= 1.0;
        }
    }
    readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    let Some(best) = readings.first().cloned() else {
        return Settled {
            verdict: Verdict::Unchecked,
            readings,
        };
    };
    let agreeing = readings.iter().position(|reading| {
        reading.agrees && reading.score >= best.score - doubt(reading, &best, scene)
    });
    // Where two readings suit the words alike, agreeing with one of them shows nothing.
    let is_undisputed = readings
        .iter()
        .take_while(|reading| reading.score > best.score - 0.02)
        .all(|reading| reading.agrees);
    // "Four texts" may count anything, and a bare whole number is seldom a rounded effect.
    let is_effect = best.aspect.is_empty()
        && matches!(
            index.results.form(best.estimate),
            Form::Number | Form::Points
        );
    let is_of_some = scene.figure.amount.is_whole() && WORDING.ends("of_some", scene.lead());
    let is_loose = (is_of_some && best.aspect != "n" && !best.estimate.statistic.starts_with("n_"))
        || (scene.figure.is_doubtful && matches!(best.aspect, "as a count" | "complement" | "n"))
        || (scene.figure.amount.is_whole() && is_effect && !scene.is_difference());
    let verdict = match agreeing {
        _ if !is_clear(&best, scene) => Verdict::Unchecked,
        Some(_) if is_undisputed => Verdict::Confirmed,
        None if !is_loose => Verdict::Wrong,
        _ => Verdict::Unchecked,
    };
    readings[..=agreeing.unwrap_or(0)].rotate_right(1);
    // The writer may have meant this one, or have copied the wrong cell.
    let mistaken = readings
        .iter()
        .position(|reading| reading.agrees && reading.score >= best.score - DOUBT_IF_UNCLEAR);
    if let Some(place) = mistaken.filter(|_| verdict == Verdict::Wrong) {
        readings[1..=place].rotate_right(1);
    }
    readings.truncate(3);
    Settled { verdict, readings }
}
