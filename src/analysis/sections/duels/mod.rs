//! Contestants that judge each other task by task. Intervals resample items, so the claim is about these judges.

mod design;
mod favouritism;
mod judges;
mod pairs;
pub mod rates;
mod statements;
mod swaps;

use crate::analysis::findings::Findings;
use crate::analysis::rows::{Units, lacking_item};
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::messages::AnalysisWarning;
use crate::settings::Section;
use crate::study::schema::{DUELS, STATEMENTS};
use crate::table::record;
use rates::{CONSISTENCY, POSITION_BIAS, SELF_PREFERENCE, STRENGTH, WIN_RATE};

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Duels,
    title: "Duels",
    introduction: "Judges chose between two contestants, task by task. Intervals resample the tasks, so they concern \
        these judges. A punt is a task that a contestant called a tie while its rival claimed the win.",
    needs: &[&DUELS, &STATEMENTS],
    statistics: &[
        rates::STATISTICS,
        favouritism::STATISTICS,
        pairs::STATISTICS,
        statements::STATISTICS,
    ],
    pivots: &[
        Pivot::new(
            "duels",
            "Each contestant's record, a tie counting half",
            "model",
            &[&WIN_RATE, &STRENGTH, &SELF_PREFERENCE, &favouritism::NET],
        )
        .in_summary(&[&WIN_RATE, &SELF_PREFERENCE]),
        Pivot::new(
            "duel_judges",
            "Each judge's habits",
            "judge",
            &[&POSITION_BIAS, &CONSISTENCY, &pairs::PUNTS],
        ),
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
        TableSpec::of::<pairs::Pair<'_>>().shown(),
        TableSpec::of::<statements::BlindSpot<'_>>().folded(),
        TableSpec::of::<statements::Balance<'_>>().folded(),
    ],
    figures: &[FigureSpec {
        name: "duels",
        title: "Who wins",
        explanation: "Win rates under all judges, a tie counting half, with {level} intervals.",
        chart: Chart::Dots {
            statistic: &WIN_RATE,
            reference: Some(Reference::Fixed(0.5, "even")),
            overall: None,
        },
    }],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

record! {
    struct Duel<'a> {
        judge: &'a str,
        first: &'a str,
        second: &'a str,
        winner: &'a str,
        item: &'a str,
        pass: &'a str,
    }
}

/// A duel as one contestant sees it.
struct Side<'a> {
    contestant: &'a str,
    rival: &'a str,
    /// 1, ½ or 0.
    score: f64,
}

impl<'a> Duel<'a> {
    /// What the contestant shown first scored.
    fn first_scores(&self) -> f64 {
        match self.winner {
            "first" => 1.0,
            "second" => 0.0,
            _ => 0.5,
        }
    }

    fn sides(&self) -> [Side<'a>; 2] {
        let score = self.first_scores();
        [
            Side {
                contestant: self.first,
                rival: self.second,
                score,
            },
            Side {
                contestant: self.second,
                rival: self.first,
                score: 1.0 - score,
            },
        ]
    }
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let duels: Vec<Duel<'_>> = stratum.rows(&DUELS)?;
    if !duels.is_empty() {
        let items: Vec<&str> = duels.iter().map(|duel| duel.item).collect();
        if let Some(rows) = lacking_item(&items) {
            let table = DUELS.name;
            out.warn(AnalysisWarning::RowsWithoutItem { table, rows });
        }
        let units = Units::new(&items, 1, "duels");
        rates::report(&duels, &units, stratum.context, out);
        favouritism::report(&duels, &units, stratum.context, out);
        pairs::report(&duels, stratum.condition, out);
    }
    statements::report(stratum, out)
}
