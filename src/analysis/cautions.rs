//! Warnings about the intervals: where the chosen or the usual one was not used, and where it covers badly.

use super::assemble::Workings;
use super::context::Context;
use super::ratings::{Panel, Ratings};
use super::rows::distinct;
use crate::base::messages::AnalysisWarning;
use crate::results::{Estimate, Run};
use crate::settings::{Ci, Resample, Settings};
use crate::stats::describe::sorted;
use crate::stats::{Factor, Fallback};

/// Each estimate with its workings.
struct Found<'a> {
    estimates: &'a [Estimate],
    workings: &'a [Workings],
}

impl Found<'_> {
    /// The statistics of the estimates that pass a test, if there are any.
    fn statistics(&self, test: impl Fn(&Estimate, &Workings) -> bool) -> Option<Vec<String>> {
        let passing = self
            .estimates
            .iter()
            .zip(self.workings)
            .filter(|(estimate, working)| test(estimate, working));
        Some(distinct(
            passing.map(|(estimate, _)| estimate.statistic.as_str()),
        ))
        .filter(|names| !names.is_empty())
    }

    /// The same among those that have an interval.
    fn with_interval(&self, test: impl Fn(&Estimate) -> bool) -> Option<Vec<String>> {
        self.statistics(|estimate, _| estimate.interval().is_some() && test(estimate))
    }

    fn after(&self, fallback: Fallback) -> Option<Vec<String>> {
        self.statistics(|_, working| working.fallbacks.contains(&fallback))
    }
}

pub fn about_methods(
    context: &Context<'_>,
    run: &Run,
    estimates: &[Estimate],
    workings: &[Workings],
) -> Vec<AnalysisWarning> {
    let (settings, found) = (
        context.settings,
        Found {
            estimates,
            workings,
        },
    );
    let mut warnings = unsuited(settings, &found);
    let ratings = context.loaded_ratings();
    warnings.extend(ratings.and_then(|ratings| few_raters(settings, ratings)));
    warnings.extend(about_units(settings, ratings));
    if ratings.is_some_and(|ratings| ratings.has_items) {
        let fixed = found.with_interval(|estimate| {
            run.statistics[&estimate.statistic].traits.holds_items_fixed
                && !estimate.unit.contains(Factor::ITEMS)
        });
        warnings.extend(
            fixed.map(|statistics| AnalysisWarning::StatisticsHoldItemsFixed { statistics }),
        );
    }
    warnings.extend(about_draws(settings, &found));
    warnings.extend(about_fallbacks(&found));
    warnings
}

fn unsuited(settings: &Settings, found: &Found<'_>) -> Vec<AnalysisWarning> {
    let (ci, unit) = (settings.ci.to_string(), settings.resample.to_string());
    let mut warnings = Vec::new();
    if settings.ci != Ci::Auto
        && let Some(statistics) = found.with_interval(|estimate| estimate.method != ci)
    {
        warnings.push(AnalysisWarning::UnsuitedInterval { ci, statistics });
    }
    if settings.resample != Resample::Auto
        && let Some(statistics) = found.with_interval(|estimate| estimate.unit != unit)
    {
        warnings.push(AnalysisWarning::UnsuitedUnit { unit, statistics });
    }
    warnings
}

fn few_raters(settings: &Settings, ratings: &Ratings) -> Option<AnalysisWarning> {
    if settings.resample == Resample::Items {
        return None;
    }
    let columns = ratings.all_panels().flat_map(Panel::columns);
    let raters = columns
        .map(<[_]>::len)
        .filter(|&raters| raters >= 3)
        .min()?;
    match settings.ci {
        Ci::Percentile | Ci::Basic | Ci::Bca if raters < 50 => {
            Some(AnalysisWarning::NarrowPercentiles {
                ci: settings.ci.to_string(),
                raters,
            })
        }
        Ci::Expanded | Ci::BootstrapT if raters < 8 => {
            Some(AnalysisWarning::BootstrapOfFewRaters { raters })
        }
        Ci::Auto if raters < 8 => Some(AnalysisWarning::FewRaters { raters }),
        _ => None,
    }
}

fn rated_panels(ratings: Option<&Ratings>) -> impl Iterator<Item = &Panel> {
    ratings
        .into_iter()
        .flat_map(Ratings::all_panels)
        .filter(|panel| !panel.cells.is_empty())
}

fn has_one_or_two_judges(panel: &Panel) -> bool {
    panel.axis.is_empty() && panel.has_items() && panel.raters().len() < 3
}

fn about_units(settings: &Settings, ratings: Option<&Ratings>) -> Vec<AnalysisWarning> {
    let Settings {
        ci,
        resample,
        normalize,
        ..
    } = *settings;
    let has_items = ratings.is_some_and(|ratings| ratings.has_items);
    let mut warnings = Vec::new();
    match resample {
        Resample::Labs if !matches!(ci, Ci::Auto | Ci::T) => {
            warnings.push(AnalysisWarning::BootstrapOfLabs)
        }
        Resample::Cells => warnings.push(AnalysisWarning::CellsAsIndependent),
        Resample::Items => warnings.push(AnalysisWarning::RatersHeldFixed),
        Resample::Auto if rated_panels(ratings).any(has_one_or_two_judges) => {
            warnings.push(AnalysisWarning::TheseJudgesOnly)
        }
        _ => {}
    }
    if has_items
        && matches!(
            resample,
            Resample::Models | Resample::Raters | Resample::Labs
        )
    {
        warnings.push(AnalysisWarning::UnitHoldsItemsFixed {
            unit: resample.to_string(),
        });
    }
    if resample != Resample::Auto && rated_panels(ratings).any(|panel| panel.group_count() > 1) {
        warnings.push(AnalysisWarning::UnitIgnoresGroups {
            unit: resample.to_string(),
        });
    }
    if normalize.levels_raters()
        && rated_panels(ratings).any(|panel| panel.axis.is_empty() && panel.filled_share() < 0.95)
    {
        warnings.push(AnalysisWarning::NormalizeMisorders {
            how: normalize.to_string(),
        });
    }
    warnings
}

/// How far another seed would move an interval's end, as a share of its width.
fn wobble((estimate, working): (&Estimate, &Workings)) -> Option<f64> {
    let ([low, high], run) = (estimate.interval()?, working.monte_carlo.as_ref()?);
    Some(run.errors[0].max(run.errors[1]) / (high - low))
}

fn about_draws(settings: &Settings, found: &Found<'_>) -> Vec<AnalysisWarning> {
    let mut warnings = Vec::new();
    let lacking = found.statistics(|_, working| {
        working
            .monte_carlo
            .as_ref()
            .is_some_and(|run| run.lacks_draws)
    });
    warnings.extend(lacking.map(|statistics| AnalysisWarning::BeyondOutermostDraw { statistics }));
    let wobbles = sorted(
        found
            .estimates
            .iter()
            .zip(found.workings)
            .filter_map(wobble),
    );
    if !wobbles.is_empty() && (settings.resamples < 500 || wobbles[wobbles.len() / 2] > 0.05) {
        warnings.push(AnalysisWarning::FewDraws {
            resamples: settings.resamples,
        });
    }
    warnings
}

fn about_fallbacks(found: &Found<'_>) -> impl Iterator<Item = AnalysisWarning> {
    let warnings = [
        found
            .after(Fallback::NotConverged)
            .map(|statistics| AnalysisWarning::NotConverged { statistics }),
        found
            .after(Fallback::PlainScale)
            .map(|statistics| AnalysisWarning::IntervalOnPlainScale { statistics }),
        found
            .after(Fallback::Blocks)
            .map(|statistics| AnalysisWarning::UnitsInBlocks { statistics }),
    ];
    warnings.into_iter().flatten()
}
