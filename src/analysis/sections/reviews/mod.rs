//! Models that regrade their own work, and what they find to criticise.

pub mod cherry_pick;
mod criticisms;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::scores::Scores;
use crate::analysis::ratings::{Panel, Scheme};
use crate::analysis::section::{Pivot, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::results::{Form, Statistic, statistics};
use crate::settings::Section;
use crate::stats::describe::rank_from_top;
use crate::study::schema::{RATINGS, STATEMENTS};

statistics! {
    SELF_CORRECTION = Statistic::new(
        "self_correction", Form::Score, "the regrade that {subject} gave itself minus the grade that it received",
    ).against_zero(),
        tables [RATINGS], choices [Normalize, AverageOver, Resample, Ci, RecognizedOnly];
    CORRECTION_RANK = Statistic::new(
        "self_correction_rank", Form::Rank, "the rank of {subject} by how far it marked itself down",
    ).ranking(&SELF_CORRECTION).needing_link(),
        tables [RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Reviews,
    title: "Self-review",
    introduction: "A model's regrade of its own work is set against the grade that the others gave it. Statements \
        count as one point when they are near twins, so the same idea in other words can be missed unless sentence \
        embeddings are used.",
    needs: &[&RATINGS, &STATEMENTS],
    statistics: &[STATISTICS, cherry_pick::STATISTICS, criticisms::STATISTICS],
    pivots: &[Pivot::new(
        "reviews",
        "How each model regraded itself, and what it added to the known weaknesses",
        "model",
        &[
            &CORRECTION_RANK,
            &SELF_CORRECTION,
            &criticisms::NEW_WEAKNESSES,
        ],
    )],
    tables: &[
        TableSpec::of::<criticisms::Point<'_>>().shown(),
        TableSpec::of::<criticisms::Weakness<'_>>()
            .folded()
            .from(&STATEMENTS, &[("speaker", &["speaker"])]),
    ],
    figures: &[],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let context = stratum.context;
    if let Some(panel) = stratum.panel()?.filter(|panel| !panel.cells.is_empty()) {
        // In a plain survey the diagonal is a self-rating, and calling it a correction would only repeat the ego.
        let is_review = panel.has_items()
            || context.study.has(&STATEMENTS)
            || context.settings.only.contains(&Section::Reviews);
        if is_review && !panel.diagonal.is_empty() && context.wants(STATISTICS) {
            for group in panel.by_group()? {
                corrections(&group.with_diagonal_only()?, context, out);
            }
        }
        cherry_pick::report(panel, context, out);
    }
    criticisms::report(stratum, out)
}

fn corrections(regrades: &Panel, context: &Context<'_>, out: &mut Findings) {
    let corrections = Scores::of_each_model(
        &Scheme::new(regrades, context).allowing_for_labs(context),
        context,
    )
    .egos;
    let markdowns: Vec<f64> = corrections
        .iter()
        .map(|correction| -correction.estimate.unwrap_or(f64::NAN))
        .collect();
    for (model, correction) in corrections.into_iter().enumerate() {
        if correction.estimate.is_some() {
            let (name, graders) = (&regrades.models[model], regrades.raters_of(model));
            out.add(SELF_CORRECTION.with_n(graders).of(name), correction);
            out.observe(
                CORRECTION_RANK.with_n(graders).of(name),
                rank_from_top(markdowns[model], markdowns.iter().copied()),
            );
        }
    }
}
