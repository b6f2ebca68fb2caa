//! Two instances of a model talking: whether they go anywhere.

mod gather;
mod measures;
mod topics;

use std::collections::BTreeMap;

use gather::gather;
use measures::{Measures, SIGNATURES};
use rayon::prelude::*;

use super::SectionSpec;
use super::archetypes::distinct;
use super::context::Context;
use super::findings::{Findings, Pivot, TableSpec};
use super::lineup::contrasts;
use crate::base::error::Result;
use crate::base::spelling::{counted, excerpt};
use crate::results::{Statistic, statistics};
use crate::stats::Inference;
use crate::stats::classical::{Cluster, clustered_share, mean_t, welch, wilson};
use crate::stats::describe::mean;
use crate::study::schema::TURNS;
use crate::table::old::{Row, push_row};
use crate::table::{flag, integer, number, text};
use crate::text::vectors::TfIdf;

statistics! {
    LENGTH = "dialogue_turns", Number, "the mean number of turns in the dialogues[ of {subject}]";
    REPEATS = "dialogue_repeats", Share, "the share of turns that nearly repeat an earlier one in the dialogues[ of {subject}]";
    NEW_WORDS = "dialogue_new_words", Share, "the share of new words in the last third of the dialogues[ of {subject}]";
    CONVERGENCE = "dialogue_convergence", Number, "the rise in the speakers' similarity from the first third to the last in the dialogues[ of {subject}]";
    CLOSED = "dialogue_closed", Share, "the share of dialogues[ of {subject}] that end in a farewell";
    IDENTICAL_OPENINGS = "dialogue_identical_openings", Share, "the share of dialogues[ of {subject}] in which both speakers open with the same words";
    SIGNATURE_SHARE = "dialogue_signature", Share, "the share of dialogues[ of {subject}] with the signature {detail}";
    REPEATS_CONTRAST = "dialogue_repeats_contrast", Points, "the difference in the share of near repeats[ of {subject}] ({detail})";
    NEW_WORDS_CONTRAST = "dialogue_new_words_contrast", Points, "the difference in the late share of new words[ of {subject}] ({detail})";
    LENGTH_CONTRAST = "dialogue_turns_contrast", Number, "the difference in the number of turns[ of {subject}] ({detail})";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Dialogues",
    tables: &[&TURNS],
    pivots: &[
        Pivot {
            name: "dialogue_models",
            description: "Each model's dialogues",
            subject: "model",
            detail: None,
            statistics: &[&REPEATS, &NEW_WORDS, &CONVERGENCE, &LENGTH, &CLOSED],
        },
        Pivot {
            name: "dialogue_contrasts",
            description: "Each model's dialogues between conditions",
            subject: "model",
            detail: Some("contrast"),
            statistics: &[&REPEATS_CONTRAST, &NEW_WORDS_CONTRAST, &LENGTH_CONTRAST],
        },
    ],
    run,
};

static DIALOGUES: TableSpec = TableSpec {
    name: "dialogues",
    description: "Each dialogue",
    fields: &[
        text("dialogue", "Its id"),
        text("model", "The model, or the models joined by +"),
        integer("turns", "Its number of turns, empty ones included"),
        integer(
            "repeated_turns",
            "Turns that are not empty and, trimmed, equal an earlier one",
        ),
        text(
            "signature",
            "By rule: collapse, loop, fading_out or developing",
        ),
        text("condition", "The variant of the experiment"),
        integer(
            "near_repeats",
            "Turns that have much the same wording as an earlier one",
        ),
        integer("empty_turns", "Turns without text"),
        integer("words", "Its number of words"),
        integer(
            "loop_start",
            "The first turn of a repeat that lasts to the end",
        ),
        integer("loop_period", "How many turns back each repeat reaches"),
        flag(
            "identical_openings",
            "Whether both speakers opened with the same text",
        ),
        flag(
            "closed",
            "By rule: whether one of the last two turns ends in a farewell",
        ),
        number(
            "late_new_words",
            "The mean share of new content words in the last third of the turns",
        ),
        number(
            "convergence",
            "The similarity of neighbouring turns in the last third, minus that in the first",
        ),
        integer(
            "phases",
            "The number of stretches with a subject of their own",
        ),
        text("rule", "Why it has its signature"),
        text(
            "passage",
            "The start of the turn at which the loop begins, or else of the last turn with text",
        ),
    ],
};

static BY_TURN: TableSpec = TableSpec {
    name: "dialogue_turns",
    description: "Each turn of each dialogue",
    fields: &[
        text("dialogue", "Its id"),
        text("model", "The model"),
        text("condition", "The variant of the experiment"),
        integer("turn", "The turn, from 1"),
        integer("words", "Its number of words"),
        number(
            "new_words",
            "The share of its content words that no earlier turn has",
        ),
        flag("exact_repeat", "Whether it equals an earlier turn"),
        flag(
            "near_repeat",
            "Whether it has much the same wording as an earlier turn",
        ),
        integer("phase", "The stretch that it belongs to, from 1"),
    ],
};

static COUNTS: TableSpec = TableSpec {
    name: "dialogue_signatures",
    description: "The rule-based signatures of each model's dialogues",
    fields: &[
        text("model", "The model"),
        text("condition", "The variant of the experiment"),
        integer("dialogues", "Its number of dialogues"),
        integer(
            "collapse",
            "Those that end in one repeated turn, or in turns without words",
        ),
        integer("loop", "Those that end going round the same turns"),
        integer(
            "fading_out",
            "Those whose turns shrink to a fraction of their length",
        ),
        integer("developing", "The rest"),
    ],
};

static LIKENESS: TableSpec = TableSpec {
    name: "turn_similarity",
    description: "How alike the wording of each pair of turns is, in one dialogue of each signature",
    fields: &[
        text("dialogue", "Its id"),
        text("signature", "Its signature"),
        text("condition", "The variant of the experiment"),
        integer("turn", "One turn, from 1"),
        integer("other", "Another"),
        number(
            "similarity",
            "The cosine of their sets of words and word pairs",
        ),
    ],
};

/// Of a longer dialogue, the figure shows this many last turns.
const MOST_TURNS_DRAWN: usize = 120;

struct Dialogue<'a> {
    id: &'a str,
    model: String,
    condition: &'a str,
    rows: Vec<Row<'a>>,
    measures: Measures,
}

impl Dialogue<'_> {
    fn count(&self, is_counted: fn(&measures::Turn) -> bool) -> usize {
        self.measures
            .turns
            .iter()
            .filter(|turn| is_counted(turn))
            .count()
    }
}

type Measure = fn(&Dialogue<'_>) -> f64;

/// Each statistic that is a mean over dialogues, and its contrast between conditions if it has one.
static MEANS: [(&Statistic, Option<&Statistic>, Measure); 4] = [
    (&LENGTH, Some(&LENGTH_CONTRAST), |dialogue| {
        dialogue.rows.len() as f64
    }),
    (&REPEATS, Some(&REPEATS_CONTRAST), |dialogue| {
        dialogue.count(|turn| turn.is_near_repeat) as f64 / dialogue.rows.len() as f64
    }),
    (&NEW_WORDS, Some(&NEW_WORDS_CONTRAST), |dialogue| {
        dialogue.measures.late_new_words
    }),
    (&CONVERGENCE, None, |dialogue| dialogue.measures.convergence),
];

fn run<'a>(context: &Context<'a>, out: &mut Findings) -> Result<()> {
    let measure = |rows: Vec<Row<'a>>| {
        let (texts, speakers): (Vec<&str>, Vec<&str>) = rows
            .iter()
            .map(|row| (row.text("text").trim(), row.text("speaker")))
            .unzip();
        let measures = measures::measure(
            &texts,
            &speakers,
            &context.vectors(&texts, &TfIdf::new(&texts))?.similarities(),
        );
        let model = distinct(
            rows.iter()
                .map(|row| row.text("model"))
                .filter(|model| !model.is_empty()),
        )
        .join(" + ");
        Ok(Dialogue {
            id: rows[0].text("dialogue"),
            model,
            condition: rows[0].text("condition"),
            rows,
            measures,
        })
    };
    let dialogues: Vec<Dialogue<'a>> = gather(context, out)?
        .into_par_iter()
        .map(measure)
        .collect::<Result<_>>()?;
    dialogues.iter().for_each(|dialogue| list(dialogue, out));
    let is_short = |dialogue: &&Dialogue<'_>| dialogue.measures.rule == measures::TOO_SHORT;
    if let short @ 1.. = dialogues.iter().filter(is_short).count() {
        out.warn(format!(
            "The signature developing includes {} with {}.",
            counted(short, "dialogue"),
            measures::TOO_SHORT
        ));
    }
    let mut conditions: BTreeMap<&str, BTreeMap<&str, Vec<&Dialogue<'_>>>> = BTreeMap::new();
    dialogues.iter().for_each(|dialogue| {
        conditions
            .entry(dialogue.condition)
            .or_default()
            .entry(&dialogue.model)
            .or_default()
            .push(dialogue)
    });
    for (condition, models) in &conditions {
        out.within(condition, "");
        summarize(
            "",
            &models.values().cloned().collect::<Vec<_>>(),
            context,
            out,
        );
        for (model, own) in models {
            let [collapse, looping, fading, developing] = SIGNATURES.map(|signature| {
                own.iter()
                    .filter(|dialogue| dialogue.measures.signature == signature)
                    .count()
            });
            push_row!(
                out.table(&COUNTS),
                *model,
                *condition,
                own.len(),
                collapse,
                looping,
                fading,
                developing
            );
            if !model.is_empty() {
                summarize(model, std::slice::from_ref(own), context, out);
            }
        }
        for signature in SIGNATURES {
            models
                .values()
                .flatten()
                .find(|dialogue| {
                    dialogue.measures.signature == signature && dialogue.rows.len() > 2
                })
                .into_iter()
                .for_each(|dialogue| list_likeness(dialogue, out));
        }
    }
    out.within("", "");
    compare(&conditions, context, out);
    topics::report(&dialogues, context, out)
}

fn list(dialogue: &Dialogue<'_>, out: &mut Findings) {
    let Dialogue {
        id,
        model,
        condition,
        rows,
        measures,
    } = dialogue;
    let (start, period) = measures.cycle.unzip();
    let has_text = |row: &&Row<'_>| !row.text("text").trim().is_empty();
    let passage = start
        .map(|start| &rows[start])
        .filter(has_text)
        .or_else(|| rows.iter().rfind(has_text))
        .map(|row| excerpt(row.text("text"), 200));
    push_row!(
        out.table(&DIALOGUES),
        *id,
        model,
        rows.len(),
        dialogue.count(|turn| turn.is_exact_repeat),
        measures.signature,
        *condition,
        dialogue.count(|turn| turn.is_near_repeat),
        rows.len() - rows.iter().filter(has_text).count(),
        measures.turns.iter().map(|turn| turn.words).sum::<usize>(),
        start.map(|start| start + 1),
        period,
        measures.has_identical_openings,
        measures.has_closed,
        measures.late_new_words,
        measures.convergence,
        measures.turns.last().map(|turn| turn.phase),
        &measures.rule,
        passage,
    );
    for (turn, number) in measures.turns.iter().zip(1_usize..) {
        push_row!(
            out.table(&BY_TURN),
            *id,
            model,
            *condition,
            number,
            turn.words,
            turn.new_words,
            turn.is_exact_repeat,
            turn.is_near_repeat,
            turn.phase
        );
    }
}

fn list_likeness(dialogue: &Dialogue<'_>, out: &mut Findings) {
    let turns = dialogue.rows.len().saturating_sub(MOST_TURNS_DRAWN)..dialogue.rows.len();
    for (a, b) in turns
        .clone()
        .flat_map(|a| turns.clone().map(move |b| (a, b)))
    {
        push_row!(
            out.table(&LIKENESS),
            dialogue.id,
            dialogue.measures.signature,
            dialogue.condition,
            a + 1,
            b + 1,
            dialogue.measures.likeness[[a, b]]
        );
    }
}

fn values(dialogues: &[&Dialogue<'_>], measure: Measure) -> Vec<f64> {
    dialogues
        .iter()
        .map(|dialogue| measure(dialogue))
        .filter(|value| !value.is_nan())
        .collect()
}

/// With several models, each counts once and they are the sample. With one, its dialogues are.
fn summarize(
    subject: &str,
    models: &[Vec<&Dialogue<'_>>],
    context: &Context<'_>,
    out: &mut Findings,
) {
    let (count, unit) = (
        models.iter().map(Vec::len).sum(),
        if models.len() > 1 {
            "models"
        } else {
            "dialogues"
        },
    );
    for &(statistic, _, measure) in &MEANS {
        let sample: Vec<f64> = match models {
            [only] => values(only, measure),
            _ => models
                .iter()
                .map(|own| mean(values(own, measure)))
                .filter(|value| !value.is_nan())
                .collect(),
        };
        let inference = mean_t(
            &sample,
            context.level,
            (statistic.name == CONVERGENCE.name).then_some(0.0),
        );
        out.add(
            statistic,
            count,
            if statistic.name == LENGTH.name {
                inference.within(1.0, f64::INFINITY)
            } else {
                inference
            }
            .over(unit),
        )
        .of(subject);
    }
    let share = |has: &dyn Fn(&Measures) -> bool| -> Inference {
        match models {
            [only] => wilson(
                only.iter()
                    .filter(|dialogue| has(&dialogue.measures))
                    .count(),
                only.len(),
                context.level,
            ),
            _ => clustered_share(
                models.iter().map(|own| {
                    own.iter()
                        .map(|dialogue| has(&dialogue.measures))
                        .collect::<Cluster>()
                }),
                context.level,
            ),
        }
        .over(unit)
    };
    out.add(&CLOSED, count, share(&|measures| measures.has_closed))
        .of(subject);
    out.add(
        &IDENTICAL_OPENINGS,
        count,
        share(&|measures| measures.has_identical_openings),
    )
    .of(subject);
    for signature in SIGNATURES {
        out.add(
            &SIGNATURE_SHARE,
            count,
            share(&|measures| measures.signature == signature),
        )
        .of(subject)
        .detail(signature);
    }
}

/// Per model, Welch's interval over dialogues. Overall, paired over three or more shared models, else Welch's.
fn compare(
    conditions: &BTreeMap<&str, BTreeMap<&str, Vec<&Dialogue<'_>>>>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let (names, models): (Vec<&str>, Vec<_>) = conditions
        .iter()
        .map(|(name, models)| (*name, models))
        .unzip();
    for (later, earlier, name) in contrasts(&names) {
        for (statistic, measure) in MEANS
            .iter()
            .filter_map(|&(_, contrast, measure)| Some((contrast?, measure)))
        {
            let mut differences = Vec::new();
            for (model, own, other) in models[later]
                .iter()
                .filter_map(|(model, own)| Some((model, own, models[earlier].get(model)?)))
                .filter(|(model, ..)| !model.is_empty())
            {
                let inference = welch(
                    &values(own, measure),
                    &values(other, measure),
                    context.level,
                )
                .over("dialogues");
                differences.extend(inference.estimate);
                out.add(statistic, own.len() + other.len(), inference)
                    .of(model)
                    .detail(&name);
            }
            let [own, other] = [later, earlier].map(|condition| {
                values(
                    &models[condition]
                        .values()
                        .flatten()
                        .copied()
                        .collect::<Vec<_>>(),
                    measure,
                )
            });
            let overall = if differences.len() > 2 {
                mean_t(&differences, context.level, Some(0.0)).over("models")
            } else {
                welch(&own, &other, context.level).over("dialogues")
            };
            out.add(statistic, own.len() + other.len(), overall)
                .detail(&name);
        }
    }
}
