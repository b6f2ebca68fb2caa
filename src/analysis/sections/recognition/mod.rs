//! Who knows whom, and how much higher known models are scored.

pub mod strangers;

use super::SectionSpec;
use super::context::Context;
use super::findings::{Findings, Pivot};
use super::ratings::{Cell, Draw, Panel, Scheme, Scope};
use crate::base::error::Result;
use crate::results::statistics;
use crate::stats::classical::wilson;
use crate::study::schema::{RATINGS, SELF_RATINGS};

statistics! {
    RATE = "recognition_rate", Share, "the share of ratings in which the rater recognised the target";
    GAP = "recognition_gap", Score, "the gap between the scores of recognised and unrecognised targets";
    GIVEN = "recognition_given", Share, "the share of targets that {subject} recognised";
    RECEIVED = "recognition_received", Share, "the share of raters that recognised {subject}";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Recognition",
    tables: &[&RATINGS, &SELF_RATINGS],
    pivots: &[Pivot {
        name: "recognition",
        description: "How often each model is recognised, and how often it recognises others",
        subject: "model",
        detail: None,
        statistics: &[
            &RECEIVED,
            &GIVEN,
            &strangers::STATES_FACTS,
            &strangers::ADMITS,
        ],
    }],
    run,
};

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    // With only the recognised ratings left, every rate would be 100%.
    if context.settings.recognized_only {
        return Ok(());
    }
    for panel in context.overall_panels()? {
        let answered = panel
            .cells
            .iter()
            .filter(|cell| cell.recognized.is_some())
            .count();
        if answered == 0 {
            continue;
        }
        out.within(&panel.condition, "");
        let scheme = Scheme::new(panel, context);
        let requests = [
            scheme.without_items(scheme.request(Scope::Study)),
            scheme.request(Scope::Study).against(0.0),
        ];
        for (statistic, inference) in [&RATE, &GAP]
            .into_iter()
            .zip(scheme.infer(&requests, &|draw| rate_and_gap(panel, draw)))
        {
            out.add(statistic, answered, inference);
        }
        for (statistic, side, unit) in [
            (&GIVEN, (|cell| cell.rater) as fn(&Cell) -> usize, "targets"),
            (&RECEIVED, |cell| cell.target, "raters"),
        ] {
            let mut counts = vec![(0, 0); panel.size()];
            for (model, is_known) in panel
                .cells
                .iter()
                .filter_map(|cell| Some((side(cell), cell.recognized?)))
            {
                counts[model] = (counts[model].0 + usize::from(is_known), counts[model].1 + 1);
            }
            for (name, (known, all)) in panel
                .models
                .iter()
                .zip(counts)
                .filter(|(_, (_, all))| *all > 0)
            {
                out.add(statistic, all, wilson(known, all, context.level).over(unit))
                    .of(name);
            }
        }
        strangers::name_words(panel, context, out);
    }
    strangers::report(context, out)
}

fn rate_and_gap(panel: &Panel, draw: &Draw<'_>) -> Vec<f64> {
    // Each is indexed by whether the target was recognised.
    let (mut cells, mut scored, mut sums) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    for (index, cell) in panel.cells.iter().enumerate() {
        let Some(side) = cell.recognized.map(usize::from) else {
            continue;
        };
        let weight = draw.pair_weight(index, cell);
        let score = draw.score(index, cell);
        cells[side] += weight;
        if !score.is_nan() {
            scored[side] += weight;
            sums[side] += weight * score;
        }
    }
    vec![
        cells[1] / (cells[0] + cells[1]),
        sums[1] / scored[1] - sums[0] / scored[0],
    ]
}
