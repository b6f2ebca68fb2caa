//! Two instances of a model talking: whether they go anywhere.

mod gather;
mod measures;
pub mod tables;
mod topics;

use std::collections::BTreeMap;

use gather::{Turn, gather};
use measures::{Measures, Signature};
use rayon::prelude::*;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::section::{Chart, FigureSpec, Pivot, SectionSpec, TableSpec};
use crate::analysis::strata::{Contrast, Strata, Stratum};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, Headline, Listing, MORE, Statistic, statistics};
use crate::settings::Section;
use crate::stats::Inference;
use crate::stats::classical::{Cluster, clustered_share, mean_t, welch, wilson};
use crate::stats::describe::mean;
use crate::study::schema::TURNS;
use crate::text::vectors::TfIdf;

statistics! {
    LENGTH = Statistic::new("dialogue_turns", Form::Number, "the mean number of turns in the dialogues[ of {subject}]")
        .within(1.0, f64::INFINITY),
        tables [TURNS], choices [];
    REPEATS = Statistic::new(
        "dialogue_repeats", Form::Share,
        "the share of turns that nearly repeat an earlier one in the dialogues[ of {subject}]",
    )
        .no_count(),
        tables [TURNS], choices [];
    NEW_WORDS = Statistic::new(
        "dialogue_new_words", Form::Share, "the share of new words in the last third of the dialogues[ of {subject}]",
    )
        .no_count(),
        tables [TURNS], choices [];
    CONVERGENCE = Statistic::new(
        "dialogue_convergence", Form::Number,
        "the rise in the speakers' similarity from the first third to the last in the dialogues[ of {subject}]",
    ).against_zero()
        .finding("in a dialogue, the two speakers grow {} alike as they go on", MORE)
        .told(22, "", "The two speakers' turns were {word} alike in the last third of a dialogue than in the first: their similarity changed by {dialogue_convergence}."),
        tables [TURNS], choices [];
    CLOSED = Statistic::new(
        "dialogue_closed", Form::Share, "the share of dialogues[ of {subject}] that end in a farewell",
    ), tables [TURNS], choices [];
    IDENTICAL_OPENINGS = Statistic::new(
        "dialogue_identical_openings", Form::Share,
        "the share of dialogues[ of {subject}] in which both speakers open with the same words",
    ).listed(Listing::Overview),
        tables [TURNS], choices [];
    SIGNATURE_SHARE = Statistic::new(
        "dialogue_signature", Form::Share, "the share of dialogues[ of {subject}] with the signature {detail}",
    )
        .headline(Headline::Majority { clause: "most dialogues have the signature \"{detail}\"" })
        .told(17, "dialogue_signatures", "Of the dialogues, {dialogue_signature} had the signature \"{detail}\"."),
        tables [TURNS], choices [];
    REPEATS_CONTRAST = Statistic::new(
        "dialogue_repeats_contrast", Form::Points,
        "the difference in the share of near repeats[ of {subject}] ({detail})",
    ).against_zero(),
        tables [TURNS], choices [];
    NEW_WORDS_CONTRAST = Statistic::new(
        "dialogue_new_words_contrast", Form::Points,
        "the difference in the late share of new words[ of {subject}] ({detail})",
    ).against_zero(),
        tables [TURNS], choices [];
    LENGTH_CONTRAST = Statistic::new(
        "dialogue_turns_contrast", Form::Number, "the difference in the number of turns[ of {subject}] ({detail})",
    ).against_zero(),
        tables [TURNS], choices [];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Dialogues,
    title: "Dialogues",
    introduction: "Two instances of a model talked. Each dialogue's signature follows from fixed rules about repeats \
        and the length of turns, and the table of dialogues gives the rule and the passage. Phrases and subjects are \
        compared only with the other dialogues of this study, not with any training data.",
    needs: &[&TURNS],
    statistics: &[STATISTICS],
    pivots: &[
        Pivot::new(
            "dialogue_models",
            "Each model's dialogues",
            "model",
            &[&REPEATS, &NEW_WORDS, &CONVERGENCE, &LENGTH, &CLOSED],
        ),
        Pivot::new(
            "dialogue_contrasts",
            "Each model's dialogues between conditions",
            "model",
            &[&REPEATS_CONTRAST, &NEW_WORDS_CONTRAST, &LENGTH_CONTRAST],
        )
        .by("contrast"),
    ],
    tables: &[
        TableSpec::of::<tables::Counts<'_>>()
            .shown()
            .from(&TURNS, &[("model", &["model"])])
            .in_summary(&[
                "condition",
                "model",
                "dialogues",
                "collapse",
                "loop",
                "fading_out",
                "developing",
            ]),
        TableSpec::of::<tables::DialogueRow<'_>>()
            .from(&TURNS, &[("dialogue", &["dialogue"])])
            .folded()
            .without(&[
                "near_repeats",
                "empty_turns",
                "loop_start",
                "loop_period",
                "identical_openings",
                "late_new_words",
                "convergence",
                "phases",
            ]),
        TableSpec::of::<tables::TurnRow<'_>>(),
        TableSpec::of::<tables::Likeness<'_>>(),
        TableSpec::of::<topics::Topic<'_>>().folded(),
        TableSpec::of::<topics::Phrase<'_>>().folded(),
    ],
    figures: &[
        FigureSpec {
            name: "dialogue_signatures",
            title: "Where the dialogues go",
            explanation: "The share of dialogues with each signature, with {level} intervals.",
            chart: Chart::Parts {
                share: &SIGNATURE_SHARE,
            },
        },
        FigureSpec {
            name: "turns",
            title: "Turn by turn",
            explanation: "How alike the wording of each pair of turns is. A loop shows as stripes beside the diagonal, and \
            a collapse as a block.",
            chart: Chart::Turns,
        },
    ],
    notice: None,
    run,
};

struct Dialogue<'a> {
    id: &'a str,
    model: String,
    /// Trimmed.
    texts: Vec<&'a str>,
    measures: Measures,
}

impl<'a> Dialogue<'a> {
    fn new(turns: &[Turn<'a>], context: &Context<'_>) -> Result<Self> {
        let (texts, speakers): (Vec<&str>, Vec<&str>) = turns
            .iter()
            .map(|turn| (turn.text.trim(), turn.speaker))
            .unzip();
        let topics = context.vectors(&texts, &TfIdf::new(&texts))?.similarities();
        let measures = measures::measure(&texts, &speakers, &topics);
        Ok(Self {
            id: turns[0].dialogue,
            model: gather::models(turns).join(" + "),
            texts,
            measures,
        })
    }

    fn near_repeats(&self) -> usize {
        self.measures
            .turns
            .iter()
            .filter(|turn| turn.is_near_repeat)
            .count()
    }
}

type ByModel<'a> = BTreeMap<String, Vec<Dialogue<'a>>>;

/// A statistic that is a mean over dialogues.
struct Mean {
    statistic: &'static Statistic,
    contrast: Option<&'static Statistic>,
    measure: fn(&Dialogue<'_>) -> f64,
}

static MEANS: [Mean; 4] = [
    Mean {
        statistic: &LENGTH,
        contrast: Some(&LENGTH_CONTRAST),
        measure: |dialogue| dialogue.texts.len() as f64,
    },
    Mean {
        statistic: &REPEATS,
        contrast: Some(&REPEATS_CONTRAST),
        measure: |dialogue| dialogue.near_repeats() as f64 / dialogue.texts.len() as f64,
    },
    Mean {
        statistic: &NEW_WORDS,
        contrast: Some(&NEW_WORDS_CONTRAST),
        measure: |dialogue| dialogue.measures.late_new_words,
    },
    Mean {
        statistic: &CONVERGENCE,
        contrast: None,
        measure: |dialogue| dialogue.measures.convergence,
    },
];

impl Mean {
    fn values<'a>(&self, dialogues: impl IntoIterator<Item = &'a Dialogue<'a>>) -> Vec<f64> {
        dialogues
            .into_iter()
            .map(self.measure)
            .filter(|value| !value.is_nan())
            .collect()
    }
}

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let conditions = strata.each_keeping(out, analyze)?;
    for contrast in conditions.contrasts() {
        for mean in &MEANS {
            compare(&contrast, mean, strata.context.level, out);
        }
    }
    Ok(())
}

fn analyze<'a>(stratum: Stratum<'a>, out: &mut Findings) -> Result<Option<ByModel<'a>>> {
    let Stratum { context, condition } = stratum;
    context.encoder()?;
    let gathered = gather(stratum, out)?;
    let dialogues: Vec<Dialogue<'a>> = gathered
        .par_iter()
        .map(|turns| Dialogue::new(turns, context))
        .collect::<Result<_>>()?;
    if dialogues.is_empty() {
        return Ok(None);
    }
    for dialogue in &dialogues {
        tables::list_dialogue(dialogue, condition, out);
    }
    if let dialogues @ 1.. = dialogues
        .iter()
        .filter(|dialogue| dialogue.measures.is_too_short)
        .count()
    {
        out.warn(AnalysisWarning::ShortDialogues { dialogues });
    }
    let models = by(dialogues, |dialogue| dialogue.model.clone());
    summarize(
        "",
        &models.values().map(Vec::as_slice).collect::<Vec<_>>(),
        context.level,
        out,
    );
    for (model, own) in &models {
        out.list([tables::counts(model, own, condition)]);
        if !model.is_empty() {
            summarize(model, &[own], context.level, out);
        }
    }
    for signature in Signature::ALL {
        let mut all = models.values().flatten();
        if let Some(example) = all
            .find(|dialogue| dialogue.measures.signature == signature && dialogue.texts.len() > 2)
        {
            tables::list_likeness(example, condition, out);
        }
    }
    topics::report(&models, stratum, out)?;
    Ok(Some(models))
}

/// With several models, each counts once and they are the sample. With one, its dialogues are.
fn summarize(subject: &str, models: &[&[Dialogue<'_>]], level: f64, out: &mut Findings) {
    let count = models.iter().map(|own| own.len()).sum();
    let unit = if models.len() > 1 {
        "models"
    } else {
        "dialogues"
    };
    for measured in &MEANS {
        let sample: Vec<f64> = match models {
            [only] => measured.values(*only),
            _ => models
                .iter()
                .map(|own| mean(measured.values(*own)))
                .filter(|value| !value.is_nan())
                .collect(),
        };
        let inference = mean_t(&sample, level, measured.statistic.null_value());
        out.add(
            measured.statistic.with_n(count).of(subject),
            inference.over(unit),
        );
    }
    out.add(
        CLOSED.with_n(count).of(subject),
        share(models, |measures| measures.has_closed, level).over(unit),
    );
    let identical = share(models, |measures| measures.has_identical_openings, level);
    out.add(
        IDENTICAL_OPENINGS.with_n(count).of(subject),
        identical.over(unit),
    );
    for signature in Signature::ALL {
        let share = share(models, |measures| measures.signature == signature, level);
        out.add(
            SIGNATURE_SHARE
                .with_n(count)
                .of(subject)
                .detail(signature.name()),
            share.over(unit),
        );
    }
}

fn share(models: &[&[Dialogue<'_>]], has: impl Fn(&Measures) -> bool, level: f64) -> Inference {
    if let [only] = models {
        return wilson(
            only.iter()
                .filter(|dialogue| has(&dialogue.measures))
                .count(),
            only.len(),
            level,
        );
    }
    let clusters = models.iter().map(|own| {
        own.iter()
            .map(|dialogue| has(&dialogue.measures))
            .collect::<Cluster>()
    });
    clustered_share(clusters, level)
}

/// Per model, Welch's interval over dialogues. Overall, paired over three or more shared models, else Welch's.
fn compare(contrast: &Contrast<'_, ByModel<'_>>, measured: &Mean, level: f64, out: &mut Findings) {
    let Some(statistic) = measured.contrast else {
        return;
    };
    let mut differences = Vec::new();
    for (model, later) in contrast.later.iter().filter(|(model, _)| !model.is_empty()) {
        let Some(earlier) = contrast.earlier.get(model) else {
            continue;
        };
        let inference =
            welch(&measured.values(later), &measured.values(earlier), level).over("dialogues");
        differences.extend(inference.estimate);
        out.add(
            statistic
                .with_n(later.len() + earlier.len())
                .of(model)
                .detail(&contrast.name),
            inference,
        );
    }
    let [later, earlier] =
        [contrast.later, contrast.earlier].map(|models| measured.values(models.values().flatten()));
    let overall = if differences.len() > 2 {
        mean_t(&differences, level, statistic.null_value()).over("models")
    } else {
        welch(&later, &earlier, level).over("dialogues")
    };
    out.add(
        statistic
            .with_n(later.len() + earlier.len())
            .detail(&contrast.name),
        overall,
    );
}
