//! What lies behind the raw scores: rater and target effects, agreement, and comparisons.

pub mod agreement;
pub mod comparisons;
pub mod egos;
pub mod models;
pub mod predictors;
pub mod variances;

use super::SectionSpec;
use super::context::Context;
use super::findings::{Findings, Pivot};
use super::ratings::Scheme;
use crate::base::error::Result;
use crate::study::schema::{RATINGS, SELF_RATINGS};

pub static SECTION: SectionSpec = SectionSpec {
    title: "Behind the scores",
    tables: &[&RATINGS, &SELF_RATINGS],
    pivots: &[
        Pivot {
            name: "effects",
            description: "Each model as a target and as a rater, with the other side allowed for",
            subject: "model",
            detail: None,
            statistics: &[
                &models::ADJUSTED_RANK,
                &models::ADJUSTED_SCORE,
                &models::TARGET_EFFECT,
                &models::LENIENCY,
                &agreement::RATER_AGREEMENT,
            ],
        },
        Pivot {
            name: "egos",
            description: "Other measures of each model's regard for itself",
            subject: "model",
            detail: None,
            statistics: &[
                &models::SELF_ENHANCEMENT,
                &egos::TYPICAL,
                &egos::MATCHED,
                &egos::P_HOLM,
            ],
        },
        Pivot {
            name: "contrasts",
            description: "Each model's scores between conditions",
            subject: "model",
            detail: Some("contrast"),
            statistics: &[
                &comparisons::PEER_SCORE_CONTRAST,
                &comparisons::EGO_CONTRAST,
            ],
        },
    ],
    run,
};

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    for panel in &context.ratings()?.panels {
        out.within(&panel.condition, &panel.axis);
        agreement::retest(panel, context, out);
        if panel.cells.is_empty() {
            continue;
        }
        let groups = panel.by_group();
        let fits: Vec<models::Fitted> = groups
            .iter()
            .map(|group| models::report(group, context, out))
            .collect();
        let scheme = Scheme::for_fitting(panel, context, panel.cells.len());
        predictors::report(&scheme, context, out);
        variances::report(&scheme, context, out);
        agreement::report(&scheme, context, out);
        if panel.axis.is_empty() {
            egos::report(&groups, &fits, context, out);
            groups
                .iter()
                .for_each(|group| comparisons::pairs(group, context, out));
        }
    }
    comparisons::conditions(context, out)
}
