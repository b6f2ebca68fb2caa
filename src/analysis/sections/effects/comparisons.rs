//! Differences between models, and between conditions.

use rayon::prelude::*;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::pairs::Pairs;
use crate::analysis::ratings::peers::PeerScores;
use crate::analysis::ratings::scores::{PEER_SCORE, Scores};
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::analysis::strata::Contrast;
use crate::base::error::Result;
use crate::base::messages::AnalysisWarning;
use crate::results::{Behind, Difference, Form, Headline, Statistic, statistics};
use crate::stats::classical::holm;
use crate::stats::describe::weighted_mean;
use crate::stats::{Family, Inference};
use crate::table::record;

statistics! {
    PEER_DIFFERENCE = Statistic::new(
        "peer_difference", Form::Score,
        "the score of {subject} minus that of {detail} among the raters that they share",
    ).against_zero().with_adjusted_p().difference_of(Difference::Subjects(&PEER_SCORE))
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, Resample, Ci, RecognizedOnly];
    PEER_SCORE_CONTRAST = Statistic::new(
        "peer_score_contrast", Form::Score, "the difference in the peer score[ of {subject}] ({detail})",
    ).against_zero().shift_of_level().headline(Headline::Contrast { lead: "scores are" })
        .behind(Behind::PEERS)
        .told(21, "", "Peer scores differed by {size} between the conditions ({detail})."),
        tables [RATINGS], choices [Normalize, AverageOver, Resample, Ci, RecognizedOnly];
    EGO_CONTRAST = Statistic::new("ego_contrast", Form::Score, "the difference in the ego[ of {subject}] ({detail})")
        .against_zero(),
        tables [RATINGS], choices [Normalize, AverageOver, Resample, Ci, RecognizedOnly];
}

record! {
    /// Every pair of models, compared over the raters that they share
    pub struct Pair<'a> in "pairs" {
        /// One model
        model: &'a str,
        /// The other
        other: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// The first's score minus the other's
        peer_difference: Option<f64>,
        /// The lower end of the interval, for this pair alone
        peer_difference_low: Option<f64>,
        /// The upper end
        peer_difference_high: Option<f64>,
        /// The paired t test, for this pair alone
        p_value: Option<f64>,
        /// The same, adjusted by Holm's method for all the pairs
        p_holm: Option<f64>,
        /// The number of shared raters
        n: usize,
    }
}

const MOST_MODELS_PAIRED: usize = 300;

pub fn pairs(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let rated: Vec<usize> = (0..panel.size())
        .filter(|&model| panel.raters_of(model) > 0)
        .collect();
    if rated.len() > MOST_MODELS_PAIRED {
        return out.warn(AnalysisWarning::TooManyModelsToPair {
            most: MOST_MODELS_PAIRED,
        });
    }
    if !context.wants(&[&PEER_DIFFERENCE]) {
        return;
    }
    let pairs = Pairs::new(
        &Scheme::new(panel, context).allowing_for_labs(context),
        context,
    );
    let places: Vec<(usize, usize)> = rated
        .iter()
        .flat_map(|&a| rated.iter().filter(move |&&b| b > a).map(move |&b| (a, b)))
        .collect();
    let inferences: Vec<Inference> = places
        .par_iter()
        .map(|&(a, b)| context.bounded(&PEER_DIFFERENCE, pairs.compare(a, b)))
        .collect();
    let testable: Vec<f64> = inferences.iter().filter_map(Inference::p_value).collect();
    let mut adjusted = holm(&testable).into_iter();
    let mut rows = Vec::new();
    for ((a, b), inference) in places.into_iter().zip(inferences) {
        let row = Pair {
            model: &panel.models[a],
            other: &panel.models[b],
            condition: &panel.condition,
            peer_difference: inference.estimate,
            peer_difference_low: inference.interval.map(|[low, _]| low),
            peer_difference_high: inference.interval.map(|[_, high]| high),
            p_value: inference.p_value(),
            p_holm: inference.test.and_then(|_| adjusted.next()),
            n: pairs.shared(a, b),
        };
        let test = inference
            .test
            .zip(row.p_holm)
            .map(|(test, p_holm)| test.adjusted_to(p_holm));
        out.add(
            PEER_DIFFERENCE
                .with_n(row.n)
                .of(row.model)
                .detail(row.other),
            inference.with_test(test),
        );
        rows.push(row);
    }
    out.list(rows);
}

/// A contrast is paired: it uses the ratings that both conditions have, of the same target by the same rater.
pub fn contrast(
    contrast: &Contrast<'_, &Panel>,
    context: &Context<'_>,
    out: &mut Findings,
) -> Result<()> {
    if !context.wants(&[&PEER_SCORE_CONTRAST, &EGO_CONTRAST]) {
        return Ok(());
    }
    let difference = contrast.later.minus(contrast.earlier)?;
    if difference.cells.is_empty() {
        return super::unpaired::contrast(contrast, context, out);
    }
    for group in difference.by_group()? {
        each_model(group, &contrast.name, context, out);
    }
    let scheme = Scheme::new(&difference, context).allowing_for_lenient_labs(context);
    let label = PEER_SCORE_CONTRAST
        .with_n(difference.cells.len())
        .detail(&contrast.name);
    if context.settings.normalize.levels_raters() {
        out.warn(AnalysisWarning::NormalizeLevelsConditions {
            how: context.settings.normalize.to_string(),
        });
        out.observe(label, f64::NAN);
    } else {
        let mut family = Family::default();
        family.ask(label, scheme.request(Scope::Study), |&mean: &f64| mean);
        out.add_all(scheme.infer(family, |draw| mean_score(&difference, draw)));
    }
    if difference.has_self_scores() {
        out.add(
            EGO_CONTRAST
                .with_n(difference.diagonal.len())
                .detail(&contrast.name),
            Scores::mean_ego(&scheme, context),
        );
    }
    Ok(())
}

pub fn mean_score(panel: &Panel, draw: &Draw<'_>) -> f64 {
    let (scores, weights) = draw.scores_and_weights(panel);
    weighted_mean(scores.into_iter().zip(weights))
}

fn each_model(difference: &Panel, name: &str, context: &Context<'_>, out: &mut Findings) {
    let scheme = Scheme::new(difference, context).allowing_for_labs(context);
    let mut family = Family::default();
    for model in 0..difference.size() {
        family.add(
            model,
            scheme.request(Scope::Column(model)).against(0.0),
            move |peers: &Vec<f64>| peers[model],
        );
    }
    let peers = PeerScores::new(
        difference,
        context.settings.average_over,
        scheme.keeps_cells(),
    );
    let egos = Scores::of_each_model(&scheme, context).egos;
    for (model, peer) in scheme.infer_batches(family, |draws| peers.of(draws)) {
        for (statistic, inference) in [
            (&PEER_SCORE_CONTRAST, peer),
            (&EGO_CONTRAST, egos[model].clone()),
        ] {
            if inference.estimate.is_some() {
                out.add(
                    statistic
                        .with_n(difference.raters_of(model))
                        .of(&difference.models[model])
                        .detail(name),
                    inference,
                );
            }
        }
    }
}
