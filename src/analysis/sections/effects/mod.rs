//! What lies behind the raw scores: rater and target effects, agreement, and comparisons.

pub mod agreement;
pub mod comparisons;
pub mod egos;
pub mod models;
pub mod predictors;
mod unpaired;
pub mod variances;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::{self, ADJUSTED_SCORE};
use crate::analysis::ratings::{Panel, Scheme};
use crate::analysis::section::{Pivot, SectionSpec, TableSpec};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::settings::Section;
use crate::study::schema::{RATINGS, SELF_RATINGS};

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Effects,
    title: "Behind the scores",
    introduction: "A harsh rater escapes its own ratings, and a lenient one is lenient to itself too. These figures \
        come from a fit that separates the rater, the target and the item. Models with low peer scores get big egos by \
        arithmetic alone, so the correlation of the two is set against that of shuffled self scores.",
    needs: &[&RATINGS, &SELF_RATINGS],
    statistics: &[
        fit::STATISTICS,
        models::STATISTICS,
        predictors::STATISTICS,
        variances::STATISTICS,
        agreement::STATISTICS,
        egos::STATISTICS,
        comparisons::STATISTICS,
    ],
    pivots: &[
        Pivot::new(
            "effects",
            "Each model as a target and as a rater, with the other side allowed for",
            "model",
            &[
                &models::ADJUSTED_RANK,
                &ADJUSTED_SCORE,
                &models::TARGET_EFFECT,
                &models::LENIENCY,
                &agreement::RATER_AGREEMENT,
            ],
        ),
        Pivot::new(
            "raters",
            "How each judge rates",
            "judge",
            &[&models::LENIENCY, &agreement::RATER_AGREEMENT],
        )
        .in_summary_if_few(&[&models::LENIENCY, &agreement::RATER_AGREEMENT])
        .unfolded_up_to(0),
        Pivot::new(
            "egos",
            "Other measures of each model's regard for itself",
            "model",
            &[
                &models::SELF_ENHANCEMENT,
                &egos::TYPICAL,
                &egos::MATCHED,
                &egos::P_HOLM,
            ],
        ),
        Pivot::new(
            "contrasts",
            "Each model's scores between conditions",
            "model",
            &[
                &comparisons::PEER_SCORE_CONTRAST,
                &comparisons::EGO_CONTRAST,
            ],
        )
        .by("contrast"),
    ],
    tables: &[TableSpec::of::<comparisons::Pair<'_>>()],
    figures: &[],
    notice: None,
    run,
};

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let conditions = strata.each_axis(out, analyze)?;
    for contrast in conditions.contrasts() {
        comparisons::contrast(&contrast, strata.context, out)?;
    }
    Ok(())
}

fn analyze(panel: &Panel, context: &Context<'_>, out: &mut Findings) -> Result<()> {
    agreement::retest(panel, context, out);
    if panel.cells.is_empty() {
        return Ok(());
    }
    let groups = panel.by_group()?;
    let fits: Vec<models::Fit> = groups
        .iter()
        .map(|group| models::report(group, context, out))
        .collect();
    let scheme = Scheme::for_fitting(panel, context, panel.cells.len());
    predictors::report(&scheme, context, out);
    variances::report(panel, context, out);
    agreement::report(&scheme, context, out);
    if panel.axis.is_empty() {
        egos::report(groups, &fits, context, out);
        for group in groups {
            comparisons::pairs(group, context, out);
        }
    }
    Ok(())
}
