//! Differences between models, and between conditions.

use rayon::prelude::*;

use crate::analysis::context::Context;
use crate::analysis::findings::{Findings, TableSpec};
use crate::analysis::leaderboard::Scores;
use crate::analysis::lineup::contrasts;
use crate::analysis::ratings::pairs::Pairs;
use crate::analysis::ratings::peers::PeerScores;
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::base::error::Result;
use crate::results::statistics;
use crate::stats::classical::holm;
use crate::stats::describe::weighted_mean;
use crate::stats::{Inference, Request};
use crate::table::old::push_row;
use crate::table::{integer, number, text};

statistics! {
    PEER_DIFFERENCE = "peer_difference", Score, "the score of {subject} minus that of {detail} among the raters that they share";
    PEER_SCORE_CONTRAST = "peer_score_contrast", Score, "the difference in the peer score[ of {subject}] ({detail})";
    EGO_CONTRAST = "ego_contrast", Score, "the difference in the ego[ of {subject}] ({detail})";
}

static PAIRS: TableSpec = TableSpec {
    name: "pairs",
    description: "Every pair of models, compared over the raters that they share",
    fields: &[
        text("model", "One model"),
        text("other", "The other"),
        text("condition", "The variant of the experiment"),
        number("peer_difference", "The first's score minus the other's"),
        number(
            "peer_difference_low",
            "The lower end of the interval, for this pair alone",
        ),
        number("peer_difference_high", "The upper end"),
        number("p_value", "The paired t test, for this pair alone"),
        number(
            "p_holm",
            "The same, adjusted by Holm's method for all the pairs",
        ),
        integer("n", "The number of shared raters"),
    ],
};

const MOST_MODELS_PAIRED: usize = 300;

pub fn pairs(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let rated: Vec<usize> = (0..panel.size())
        .filter(|&model| !panel.column_range(model).is_empty())
        .collect();
    if rated.len() > MOST_MODELS_PAIRED {
        return out.warn(format!("Pairwise differences are listed for at most {MOST_MODELS_PAIRED} models. The ranks' intervals still use them."));
    }
    if !context.wants(&[&PEER_DIFFERENCE]) {
        return;
    }
    let pairs = Pairs::new(&Scheme::new(panel, context), context);
    let places: Vec<(usize, usize)> = rated
        .iter()
        .flat_map(|&a| rated.iter().filter(move |&&b| b > a).map(move |&b| (a, b)))
        .collect();
    let inferences: Vec<Inference> = places
        .par_iter()
        .map(|&(a, b)| pairs.compare(a, b))
        .collect();
    let testable: Vec<f64> = inferences
        .iter()
        .filter_map(|inference| inference.p_value)
        .collect();
    let mut adjusted = holm(&testable).into_iter();
    for ((a, b), inference) in places.into_iter().zip(inferences) {
        let (names, p_holm) = (
            (&panel.models[a], &panel.models[b]),
            inference.p_value.and_then(|_| adjusted.next()),
        );
        let [low, high] = inference.interval.unwrap_or([f64::NAN; 2]);
        push_row!(
            out.table(&PAIRS),
            names.0,
            names.1,
            &panel.condition,
            inference.estimate,
            low,
            high,
            inference.p_value,
            p_holm,
            pairs.shared(a, b)
        );
        out.add(
            &PEER_DIFFERENCE,
            pairs.shared(a, b),
            inference.with_p_value(p_holm),
        )
        .of(names.0)
        .detail(names.1);
    }
}

/// A contrast is paired: it uses the ratings that both conditions have, of the same target by the same rater.
pub fn conditions(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let panels: Vec<&Panel> = context.overall_panels()?.collect();
    out.within("", "");
    for (later, earlier, name) in contrasts(
        &panels
            .iter()
            .map(|panel| panel.condition.as_str())
            .collect::<Vec<_>>(),
    ) {
        let difference = panels[later].minus(panels[earlier]);
        if difference.cells.is_empty() || !context.wants(&[&PEER_SCORE_CONTRAST, &EGO_CONTRAST]) {
            continue;
        }
        for group in difference.by_group() {
            let scheme = Scheme::new(&group, context);
            let peers =
                PeerScores::new(&group, context.settings.average_over, scheme.keeps_cells());
            let requests: Vec<Request> = (0..group.size())
                .map(|model| scheme.request(Scope::Column(model)).against(0.0))
                .collect();
            let egos = Scores::infer(&scheme, context, true).egos;
            for ((model, peer), ego) in scheme
                .infer_batches(&requests, &|draws| peers.of(draws))
                .into_iter()
                .enumerate()
                .zip(egos)
            {
                for (statistic, inference) in [(&PEER_SCORE_CONTRAST, peer), (&EGO_CONTRAST, ego)]
                    .into_iter()
                    .filter(|(_, found)| found.estimate.is_some())
                {
                    out.add(statistic, group.column_range(model).len(), inference)
                        .of(&group.models[model])
                        .detail(&name);
                }
            }
        }
        let scheme = Scheme::new(&difference, context);
        let mean = |draw: &Draw<'_>| {
            let (scores, weights) = draw.scores_and_weights(&difference);
            vec![weighted_mean(scores.into_iter().zip(weights))]
        };
        let overall = match context.settings.normalize {
            how if how.levels_raters() => {
                out.warn(format!("--normalize {how} puts every condition on the same level, so there is no overall contrast between them."));
                Inference::observed(f64::NAN)
            }
            _ => scheme
                .infer(&[scheme.request(Scope::Study).against(0.0)], &mean)
                .swap_remove(0),
        };
        out.add(&PEER_SCORE_CONTRAST, difference.cells.len(), overall)
            .detail(&name);
        if difference.has_self_scores() {
            out.add(
                &EGO_CONTRAST,
                difference.diagonal.len(),
                Scores::infer(&scheme, context, false).mean_ego,
            )
            .detail(&name);
        }
    }
    Ok(())
}
