//! How well judges agree, answer by answer: with people or a gold answer, and with each other.

mod adjusted;
mod alpha;
mod corrected;
mod duels;
mod kappa;
mod ratings;

use crate::analysis::duel::Duel;
use crate::analysis::filters::Also;
use crate::analysis::findings::Findings;
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::settings::Section;
use crate::study::schema::{DUELS, RATINGS};
use crate::table::{Record, read};

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Agreement,
    title: "Agreement, answer by answer",
    introduction: "A reference is a verdict that is taken as right, such as people's or a gold answer. Kappa, alpha and the \
        correlations are 1 for perfect agreement and 0 for what chance would give. Intervals treat the items as the \
        sample, so they concern these judges.",
    needs: &[&RATINGS, &DUELS],
    statistics: &[
        ratings::STATISTICS,
        duels::STATISTICS,
        adjusted::STATISTICS,
        corrected::STATISTICS,
        kappa::STATISTICS,
        alpha::STATISTICS,
    ],
    pivots: &[
        Pivot::new(
            "reference_ratings",
            "Each rater's scores against the reference",
            "judge",
            &[&ratings::R, &ratings::TAU, &ratings::BIAS],
        )
        .in_summary(&[&ratings::R, &ratings::BIAS]),
        Pivot::new(
            "reference_duels",
            "Each judge's verdicts against the reference",
            "judge",
            &[&duels::ACCURACY, &duels::KAPPA],
        )
        .in_summary(&[&duels::ACCURACY, &duels::KAPPA]),
        Pivot::new(
            "reference_self_preference",
            "Self-preference at equal reference quality",
            "judge",
            &[&adjusted::ADJUSTED],
        ),
        Pivot::new(
            "reference_models",
            "Each model as the reference sees it",
            "model",
            &[
                &corrected::SCORE,
                &corrected::CORRECTED_SCORE,
                &corrected::WIN_RATE,
                &corrected::CORRECTED_WIN_RATE,
            ],
        ),
        Pivot::new(
            "judge_pairs",
            "Agreement between two judges",
            "judge",
            &[&kappa::JUDGE_KAPPA],
        )
        .by("other"),
    ],
    tables: &[],
    figures: &[
        FigureSpec {
            name: "reference_ratings",
            title: "Who agrees with the reference's scores",
            explanation: "The correlation of each rater's scores with the reference's, answer by answer, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &ratings::R,
                reference: Some(Reference::Fixed(0.0, "")),
                overall: Some("All judges"),
            },
        },
        FigureSpec {
            name: "reference_duels",
            title: "Who agrees with the reference's verdicts",
            explanation: "The share of each judge's verdicts that are the reference's, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &duels::ACCURACY,
                reference: None,
                overall: Some("All judges"),
            },
        },
        FigureSpec {
            name: "reference_self_preference",
            title: "Self-preference at equal reference quality",
            explanation: "What a judge gives its own answers beyond what their quality explains, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &adjusted::ADJUSTED,
                reference: Some(Reference::Fixed(0.0, "")),
                overall: Some("All judges"),
            },
        },
    ],
    notice: None,
    run,
};

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let (context, study) = (strata.context, strata.context.study);
    if study.is_filled(&RATINGS, "gold") {
        let rows = context.frame(&RATINGS, ratings::Rating::FIELDS, Also::Nothing)?;
        strata.each_frame(&rows, out, |condition, rows, out| {
            ratings::report(&read(rows)?, condition, context, out);
            Ok(())
        })?;
    }
    let has_adjusted = out.has(&adjusted::ADJUSTED);
    if study.has(&DUELS) {
        let rows = context.frame(&DUELS, Duel::FIELDS, Also::References)?;
        strata.each_frame(&rows, out, |condition, rows, out| {
            let all: Vec<Duel<'_>> = read(rows)?;
            let (references, judged): (Vec<_>, Vec<_>) = all
                .into_iter()
                .partition(|duel| context.filters.references.contains(duel.judge));
            kappa::between_judges(&references, context, out);
            kappa::between_judges(&judged, context, out);
            duels::report(&judged, context, out);
            out.within_duels(condition, has_adjusted);
            duels::self_preference(judged, context, out);
            Ok(())
        })?;
    }
    if study.has(&RATINGS) && context.wants(alpha::STATISTICS) {
        strata.each_axis(out, alpha::report)?;
    }
    Ok(())
}
