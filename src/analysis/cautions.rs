//! Warnings about the chosen interval: where it was not used, and where it is known to cover badly.

use std::collections::BTreeSet;

use super::context::Context;
use crate::base::spelling::listed;
use crate::results::Estimate;
use crate::settings::{Ci, Resample, Settings};
use crate::stats::MonteCarlo;

pub fn about_methods(
    context: &Context<'_>,
    estimates: &[Estimate],
    runs: &[Option<MonteCarlo>],
) -> Vec<String> {
    let Settings {
        ci,
        resample,
        resamples,
        normalize,
        ..
    } = *context.settings;
    let mut warnings = Vec::new();
    let mut warn = |applies: bool, warning: String| warnings.extend(applies.then_some(warning));

    let others = |differs: &dyn Fn(&Estimate) -> bool| -> BTreeSet<&str> {
        estimates
            .iter()
            .filter(|estimate| estimate.interval().is_some() && differs(estimate))
            .map(|estimate| estimate.statistic.as_str())
            .collect()
    };
    let (method, unit) = (ci.to_string(), resample.to_string());
    let unsuited = others(&|estimate| estimate.method != method);
    warn(
        ci != Ci::Auto && !unsuited.is_empty(),
        format!(
            "--ci {ci} does not suit {}. The method column names the interval that each has.",
            listed(&unsuited)
        ),
    );
    let unsuited = others(&|estimate| estimate.unit != unit);
    warn(
        resample != Resample::Auto && !unsuited.is_empty(),
        format!(
            "--resample {resample} does not suit {}. The unit column names what each treats as a sample.",
            listed(&unsuited)
        ),
    );

    let panels: Vec<_> = context
        .loaded_ratings()
        .into_iter()
        .flat_map(|ratings| &ratings.panels)
        .filter(|panel| !panel.cells.is_empty())
        .collect();
    let fewest_raters = panels
        .iter()
        .flat_map(|panel| panel.columns())
        .map(<[_]>::len)
        .filter(|&raters| raters >= 3)
        .min()
        .unwrap_or(usize::MAX);
    let has_items = context
        .loaded_ratings()
        .is_some_and(|ratings| ratings.has_items);
    warn(
        matches!(ci, Ci::Percentile | Ci::Basic | Ci::Bca)
            && fewest_raters < 50
            && resample != Resample::Items,
        format!(
            "--ci {ci} is known to be too narrow with few units, and some models have only {fewest_raters} raters. The default allows for that."
        ),
    );
    warn(
        matches!(ci, Ci::Expanded | Ci::BootstrapT)
            && fewest_raters < 8
            && resample != Resample::Items,
        format!(
            "A bootstrap is known to cover badly with fewer than 8 raters, and some models have {fewest_raters}. --ci t does not."
        ),
    );
    warn(
        ci == Ci::Auto && fewest_raters < 8 && resample != Resample::Items,
        format!(
            "Some models have only {fewest_raters} raters. Intervals from so few are a little too narrow where scores pile up at one end of the scale, or where raters share a lab."
        ),
    );
    warn(
        resample == Resample::Labs && !matches!(ci, Ci::Auto | Ci::T),
        "A bootstrap over a handful of labs is known to cover badly. --ci t does not.".to_owned(),
    );
    warn(
        resample == Resample::Cells,
        "--resample cells treats the ratings of one rater as independent. Its study-wide intervals are known to be far too narrow.".to_owned(),
    );
    warn(
        has_items
            && matches!(
                resample,
                Resample::Models | Resample::Raters | Resample::Labs
            ),
        format!(
            "--resample {resample} holds the items fixed. Its intervals are too narrow for a claim about other items of this kind."
        ),
    );
    let fixed = others(&|estimate| {
        matches!(
            &*estimate.statistic,
            "costume_shift" | "tag_peer_score" | "tag_ego"
        )
    });
    warn(
        has_items && !fixed.is_empty(),
        format!(
            "Intervals of {} hold the items fixed. With many models they are too narrow for a claim about other items.",
            listed(&fixed)
        ),
    );
    warn(
        resample == Resample::Items,
        "--resample items holds the raters fixed, so its intervals concern these raters only."
            .to_owned(),
    );
    warn(
        resample != Resample::Auto && panels.iter().any(|panel| panel.group_count() > 1),
        format!(
            "--resample {resample} ignores how groups differ. Its study-wide intervals are known to be too narrow when they do."
        ),
    );
    let is_incomplete = panels
        .iter()
        .any(|panel| panel.axis.is_empty() && panel.filled_share() < 0.95);
    warn(
        is_incomplete && normalize.levels_raters(),
        format!(
            "The raters saw different targets, so --normalize {normalize} can misorder the models. --normalize two-way allows for that."
        ),
    );

    let beyond: BTreeSet<&str> = estimates
        .iter()
        .zip(runs)
        .filter(|(_, run)| run.as_ref().is_some_and(|run| run.lacks_draws))
        .map(|(estimate, _)| estimate.statistic.as_str())
        .collect();
    warn(
        !beyond.is_empty(),
        format!(
            "At this level, intervals of {} would reach past the outermost draw, so they are too narrow. Raise --resamples, or use --ci t.",
            listed(&beyond)
        ),
    );

    let wobble = |(estimate, run): (&Estimate, &Option<MonteCarlo>)| {
        let ([low, high], run) = (estimate.interval()?, run.as_ref()?);
        Some(run.errors[0].max(run.errors[1]) / (high - low))
    };
    let wobbles = crate::stats::describe::sorted(estimates.iter().zip(runs).filter_map(wobble));
    warn(
        !wobbles.is_empty() && (resamples < 500 || wobbles[wobbles.len() / 2] > 0.05),
        format!(
            "With {resamples} draws the intervals' ends depend noticeably on the seed (see the monte_carlo table). Raise --resamples."
        ),
    );
    warnings
}
