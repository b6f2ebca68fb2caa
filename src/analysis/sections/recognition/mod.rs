//! Who knows whom, and how much higher known models are scored.

mod name_words;
mod strangers;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::{Cell, Draw, Panel, Scheme, Scope};
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::results::{Behind, Form, HIGHER, Statistic, statistics};
use crate::settings::Section;
use crate::stats::classical::{Cluster, wilson};
use crate::stats::{Family, Inference};
use crate::study::schema::{RATINGS, SELF_RATINGS};

// Normalising moves a rate only by leaving out the raters whose scores have no spread.
statistics! {
    RATE = Statistic::new("recognition_rate", Form::Share, "the share of ratings in which the rater recognised the target")
        .in_summary()
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, Resample, Ci];
    GAP = Statistic::new(
        "recognition_gap", Form::Score, "the gap between the scores of recognised and unrecognised targets",
    ).against_zero().in_summary().finding("recognised models get {} scores than unrecognised ones", HIGHER)
        .behind(Behind::PEERS)
        .told(14, "recognition", "Models that the rater recognised scored {size} {word} than those that it did not."),
        tables [RATINGS], choices [Normalize, Resample, Ci];
    GIVEN = Statistic::new("recognition_given", Form::Share, "the share of targets that {subject} recognised")
        .behind(Behind::GIVEN),
        tables [RATINGS], choices [];
    RECEIVED = Statistic::new("recognition_received", Form::Share, "the share of raters that recognised {subject}")
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Recognition,
    title: "Recognition",
    introduction: "Raters said whether they knew each name. The gap between known and unknown models need not be an \
        effect of being known, since well-known models may also be better; the effect of recognition, in \"Behind \
        the scores\", allows for that. Verdicts on unknown models are labelled by rules for English wording, unless the data carry their \
        own labels.",
    needs: &[&RATINGS, &SELF_RATINGS],
    statistics: &[STATISTICS, name_words::STATISTICS, strangers::STATISTICS],
    pivots: &[Pivot::new(
        "recognition",
        "How often each model is recognised, and how often it recognises others",
        "model",
        &[
            &RECEIVED,
            &GIVEN,
            &strangers::STATES_FACTS,
            &strangers::ADMITS,
        ],
    )],
    tables: &[
        TableSpec::of::<strangers::Miss<'_>>().shown(),
        TableSpec::of::<strangers::Verdict<'_>>().folded(),
    ],
    figures: &[FigureSpec {
        name: "recognition",
        title: "Who is recognised",
        explanation: "The share of raters that knew each name, with {level} intervals.",
        chart: Chart::Dots {
            statistic: &RECEIVED,
            reference: Some(Reference::StudyWide(&RATE, "all")),
            overall: None,
        },
    }],
    notice: None,
    run,
};

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let context = strata.context;
    // With only the recognised ratings left, every rate would be 100%.
    if context.settings.recognized_only {
        return Ok(());
    }
    let remarks = strangers::Remarks::read(context)?;
    strata.each(out, |stratum, out| {
        if let Some(panel) = stratum.panel()? {
            rates(panel, context, out);
            name_words::report(panel, context, out);
        }
        remarks.report_verdicts(stratum, out)
    })?;
    remarks.report_own_names(context, out)
}

/// The weighted totals of the cells on one side: recognised, or not.
#[derive(Default)]
struct Side {
    cells: f64,
    scored: f64,
    sum: f64,
}

#[derive(Default)]
struct Sides {
    known: Side,
    unknown: Side,
}

impl Sides {
    fn new(panel: &Panel, draw: &Draw<'_>) -> Self {
        let mut sides = Self::default();
        for (index, cell) in panel.cells.iter().enumerate() {
            let Some(is_known) = cell.recognized else {
                continue;
            };
            let side = if is_known {
                &mut sides.known
            } else {
                &mut sides.unknown
            };
            let (weight, score) = (draw.pair_weight(index, cell), draw.score(index, cell));
            side.cells += weight;
            if !score.is_nan() {
                side.scored += weight;
                side.sum += weight * score;
            }
        }
        sides
    }

    fn rate(&self) -> f64 {
        self.known.cells / (self.unknown.cells + self.known.cells)
    }

    fn gap(&self) -> f64 {
        self.known.sum / self.known.scored - self.unknown.sum / self.unknown.scored
    }
}

fn rates(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let answered = panel
        .cells
        .iter()
        .filter(|cell| cell.recognized.is_some())
        .count();
    if answered == 0 {
        return;
    }
    let scheme = Scheme::new(panel, context);
    let mut family = Family::default();
    family.ask(
        RATE.with_n(answered),
        scheme.without_items(scheme.request(Scope::Study)),
        Sides::rate,
    );
    family.ask(
        GAP.with_n(answered),
        scheme.request(Scope::Study),
        Sides::gap,
    );
    out.add_all(scheme.infer(family, |draw| Sides::new(panel, draw)));
    for (name, answers, share) in shares(panel, |cell| cell.rater, context.level) {
        out.add(GIVEN.with_n(answers).of(name), share.over("targets"));
    }
    for (name, answers, share) in shares(panel, |cell| cell.target, context.level) {
        out.add(RECEIVED.with_n(answers).of(name), share.over("raters"));
    }
}

/// For each model on one side of the cells: its name, how many say whether the target is known, and the share that do.
fn shares(
    panel: &Panel,
    side: fn(&Cell) -> usize,
    level: f64,
) -> impl Iterator<Item = (&str, usize, Inference)> {
    let mut counts = vec![Cluster::default(); panel.size()];
    for cell in &panel.cells {
        if let Some(is_known) = cell.recognized {
            counts[side(cell)].add(is_known);
        }
    }
    let answered = panel
        .models
        .iter()
        .zip(counts)
        .filter(|(_, count)| count.trials > 0.0);
    answered.map(move |(name, count)| {
        let answers = count.trials as usize;
        (
            name.as_str(),
            answers,
            wilson(count.successes as usize, answers, level),
        )
    })
}
