//! Which estimates each warning belongs to.

use super::assemble::Workings;
use super::context::Context;
use super::findings::Findings;
use super::section::SectionSpec;
use super::{cautions, replies};
use crate::base::error::Result;
use crate::base::messages::AnalysisWarning;
use crate::base::warning::Warning;
use crate::results::{Estimate, Run, Statistic};
use crate::settings::{Choice, Section};
use crate::study::schema::{DUELS, RATINGS, SELF_RATINGS, Schema};

/// Every warning of the analysis, each with the statistics that it concerns.
pub(super) fn warnings(
    context: &Context<'_>,
    sections: &[(&SectionSpec, Findings)],
    run: &Run,
    estimates: &[Estimate],
    workings: &[Workings],
) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    for loss in replies::losses(context)? {
        let is_affected =
            |statistic: &Statistic| loss.tables.iter().any(|table| rests_on(statistic, table));
        warnings.push(Warning {
            judge: Some(loss.judge),
            ..scoped(loss.warning, run, is_affected)
        });
    }
    for (warning, condition) in context
        .loaded_ratings()
        .iter()
        .flat_map(|ratings| &ratings.notes.warnings)
    {
        let is_affected = |statistic: &Statistic| rests_on(statistic, &RATINGS);
        warnings.push(scoped(warning.clone(), run, is_affected).in_condition(condition));
    }
    for schema in [&RATINGS, &DUELS] {
        if let Some(is_false) = context.filters.has_false_name(schema)
            && context.study.has_row(schema, is_false)?
        {
            let is_affected = |statistic: &Statistic| {
                rests_on(statistic, schema)
                    && !matches!(statistic.section, Some(Section::Names | Section::Fit))
            };
            let warning = scoped(
                AnalysisWarning::FalseNamesLeftOut { table: schema.name },
                run,
                is_affected,
            );
            warnings.extend((!warning.statistics.is_empty()).then_some(warning));
        }
    }
    for (section, findings) in sections {
        for (warning, condition) in &findings.warnings {
            let is_affected = |statistic: &Statistic| statistic.section == Some(section.id);
            warnings.push(scoped(warning.clone(), run, is_affected).in_condition(condition));
        }
    }
    for caution in cautions::about_methods(context, run, estimates, workings) {
        let caution = scoped(caution, run, |statistic| {
            statistic.choices.contains(&Choice::Resample)
        });
        warnings.extend((!caution.statistics.is_empty()).then_some(caution));
    }
    Ok(warnings)
}

fn rests_on(statistic: &Statistic, table: &Schema) -> bool {
    statistic.tables.iter().any(|own| own.name == table.name)
}

/// `is_near` picks the statistics of the place where the warning arose, for a warning that does not say more.
fn scoped(warning: AnalysisWarning, run: &Run, is_near: impl Fn(&Statistic) -> bool) -> Warning {
    let concerned = run
        .statistics
        .values()
        .filter(|statistic| concerns(&warning, statistic).unwrap_or_else(|| is_near(statistic)));
    Warning {
        statistics: concerned
            .map(|statistic| statistic.name.to_string())
            .collect(),
        ..Warning::new(warning)
    }
}

/// `None` for a warning that concerns whatever is estimated where it arose.
fn concerns(warning: &AnalysisWarning, statistic: &Statistic) -> Option<bool> {
    use AnalysisWarning as W;
    let is_one_of = |names: &[&str]| names.contains(&&*statistic.name);
    Some(match warning {
        W::UnsuitedInterval { statistics, .. }
        | W::UnsuitedUnit { statistics, .. }
        | W::StatisticsHoldItemsFixed { statistics }
        | W::BeyondOutermostDraw { statistics }
        | W::NotConverged { statistics }
        | W::IntervalOnPlainScale { statistics }
        | W::UnitsInBlocks { statistics } => statistics.iter().any(|name| *name == statistic.name),
        W::IntervalsOverLabs { .. } | W::LabsRateAlike { .. } => is_one_of(&[
            "peer_score",
            "ego",
            "rank",
            "mean_ego",
            "adjusted_score",
            "target_effect",
            "peer_difference",
            "tag_peer_score",
            "costume_shift",
        ]),
        W::UnlinkedParts { .. } | W::UnlinkedTargets => statistic.traits.needs_link,
        W::LeaderChangesWhenAdjusted { .. }
        | W::UnevenCells { .. }
        | W::NoSharedItems { .. }
        | W::NormalizeMisorders { .. } => is_one_of(&["peer_score", "rank", "peer_difference"]),
        W::SelfRatingsOnOtherAxes { .. }
        | W::SelfScorePoolsItems
        | W::SelfRatingsWithoutRule { .. } => rests_on(statistic, &SELF_RATINGS),
        W::FewDraws { .. } => statistic.choices.contains(&Choice::Ci),
        W::MixedConfidences | W::UnreadConfidences { .. } => {
            is_one_of(&["lineup_brier", "lineup_confident_misses"])
        }
        W::GroupsWithoutVariances { .. } | W::ReciprocityTakenAsZero => statistic.traits.is_squared,
        W::OrderNeverSwapped => is_one_of(&[
            "win_rate",
            "bradley_terry",
            "self_preference",
            "self_preference_net",
        ]),
        W::RowsLackValues { .. }
        | W::RowsExplainedByEffects { .. }
        | W::CollinearTerms { .. }
        | W::Separation { .. }
        | W::FewClusters { .. } => is_one_of(&["coefficient", "fit_rows", "fit_r_squared"]),
        W::AdjustedByReferenceAlone { .. } => is_one_of(&["self_preference_adjusted"]),
        W::ReferenceCoversPart { .. } => is_one_of(&[
            "reference_score",
            "corrected_score",
            "reference_win_rate",
            "corrected_win_rate",
        ]),
        W::StrengthsWithout { .. } => is_one_of(&["bradley_terry"]),
        W::TooManyPasses { .. } => is_one_of(&["retest_r"]),
        // These explain what is absent.
        W::EmptySection { .. }
        | W::NoTextUnderTwoNames
        | W::TooManyJudgesToPair { .. }
        | W::FiltersEmptyTable { .. }
        | W::TooFewRaters { .. }
        | W::SelfRatingsWithoutRatings { .. }
        | W::RivalsWithoutRatings
        | W::NoCherryPickAcrossGroups
        | W::NormalizeLevelsConditions { .. }
        | W::TooManyCellsToList { .. }
        | W::TooManyModelsToPair { .. }
        | W::TooManyModelsForRankIntervals { .. }
        | W::TooManyConditionsToPair { .. }
        | W::TooManyModelsForVariances { .. } => false,
        _ => return None,
    })
}
