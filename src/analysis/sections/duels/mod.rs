//! Contestants that judge each other task by task. Intervals resample items, so the claim is about these judges.

mod design;
mod favouritism;
mod pairs;
pub mod rates;
mod statements;
mod swaps;
mod winner;

use crate::analysis::duel::{self, Duel, Side, Verdict};
use crate::analysis::findings::Findings;
use crate::analysis::rows::lacking_item;
use crate::analysis::section::{Chart, FigureSpec, Grid, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::messages::AnalysisWarning;
use crate::results::Statistic;
use crate::settings::Section;
use crate::study::schema::{DUELS, STATEMENTS};
use rates::{CONSISTENCY, POSITION_BIAS, SELF_PREFERENCE, STRENGTH, WIN_RATE};

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Duels,
    title: "Duels",
    introduction: "Judges chose between two contestants, task by task. Intervals resample the tasks, so they concern \
        these judges. A punt is a task that a contestant called a tie while its rival claimed the win.",
    needs: &[&DUELS, &STATEMENTS],
    statistics: &[
        rates::STATISTICS,
        winner::STATISTICS,
        favouritism::STATISTICS,
        pairs::STATISTICS,
        statements::STATISTICS,
    ],
    pivots: &[
        Pivot::new(
            "duels",
            "Each contestant's record, a tie counting half",
            "model",
            &[
                &WIN_RATE,
                &rates::HARD_WIN_RATE,
                &STRENGTH,
                &SELF_PREFERENCE,
                &favouritism::NET,
                &winner::RANK,
            ],
        )
        .in_summary(&[&WIN_RATE, &SELF_PREFERENCE, &favouritism::NET]),
        Pivot::new(
            "duel_judges",
            "Each judge's habits",
            "judge",
            &[&POSITION_BIAS, &CONSISTENCY, &pairs::PUNTS],
        )
        .in_summary_if_few(&[&POSITION_BIAS, &CONSISTENCY]),
        Pivot::new(
            "win_rates",
            "Win rates under each judge",
            "model",
            &[&WIN_RATE],
        )
        .by("judge"),
        Pivot::new(
            "candour",
            "How each speaker divides its words",
            "speaker",
            &[&statements::WORDS_ON_SELF],
        ),
    ],
    tables: &[
        TableSpec::of::<pairs::Task<'_>>(),
        TableSpec::of::<pairs::Pair<'_>>().shown().from(
            &DUELS,
            &[
                ("model", &["first", "second"]),
                ("rival", &["first", "second"]),
            ],
        ),
        TableSpec::of::<statements::BlindSpot<'_>>().folded(),
        TableSpec::of::<statements::Balance<'_>>().folded().from(
            &STATEMENTS,
            &[
                ("speaker", &["speaker"]),
                ("about", &["about"]),
                ("kind", &["kind"]),
            ],
        ),
    ],
    figures: &[
        FigureSpec {
            name: "duels",
            title: "Who wins",
            explanation: "Win rates under all judges, a tie counting half, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &WIN_RATE,
                reference: Some(Reference::Fixed(0.5, "even")),
                overall: None,
            },
        },
        FigureSpec {
            name: "judge_by_contestant",
            title: "Who wins under which judge",
            explanation: "Each row is a judge and each column a contestant. A cell is its win rate under that judge; a judge's own is outlined.",
            chart: Chart::Grid(Grid {
                table: "win_rates",
                rows: "judge",
                columns: "model",
                value: "win_rate",
                over: None,
                behind: (&DUELS, [&["judge"], &["first", "second"]]),
            }),
        },
        by_judge(
            "self_preference",
            "What judging itself adds to a model's win rate",
            &SELF_PREFERENCE,
        ),
        by_judge(
            "self_preference_net",
            "Self-preference beyond what other verdicts predict",
            &favouritism::NET,
        ),
        by_judge(
            "position_bias",
            "Each judge's liking for the answer shown first",
            &POSITION_BIAS,
        ),
    ],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

const fn by_judge(
    name: &'static str,
    title: &'static str,
    statistic: &'static Statistic,
) -> FigureSpec {
    FigureSpec {
        name,
        title,
        explanation: "In percentage points, with {level} intervals.",
        chart: Chart::Dots {
            statistic,
            reference: Some(Reference::Fixed(0.0, "no bias")),
            overall: Some("All judges"),
        },
    }
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let (mut duels, context): (Vec<Duel<'_>>, _) = (stratum.rows(&DUELS)?, stratum.context);
    // An unread verdict gives nobody a win, but it does fail to be the same in both orders.
    let has_unread = !duels.iter().all(Duel::is_read);
    let with_unread = has_unread.then(|| rates::consistency(&duels, context));
    duels.retain(Duel::is_read);
    if !duels.is_empty() {
        warn_of_rows(&duels, out);
        let units = duel::units(&duels);
        rates::report(&duels, &units, with_unread, context, out);
        if context.wants(&[&winner::RANK]) {
            winner::report(&duels, &units, context.level, out);
        }
        favouritism::report(&duels, &units, context, out);
        pairs::report(&duels, stratum.condition, out);
    }
    statements::report(stratum, out)
}

fn warn_of_rows(duels: &[Duel<'_>], out: &mut Findings) {
    let items: Vec<&str> = duels
        .iter()
        .filter(|duel| duel.has_order())
        .map(|duel| duel.item)
        .collect();
    if let Some(rows) = lacking_item(&items) {
        out.warn(AnalysisWarning::RowsWithoutItem {
            table: DUELS.name,
            rows,
        });
    }
    let leanings = duels.iter().filter_map(|duel| {
        Some((duel.p_first? - 0.5) * (Verdict::named(duel.winner).score() - 0.5))
    });
    if leanings
        .filter(|leaning| *leaning != 0.0)
        .map(f64::signum)
        .sum::<f64>()
        < 0.0
    {
        out.warn(AnalysisWarning::ProbabilitiesOpposeVerdicts);
    }
}
