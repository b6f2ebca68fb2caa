//! Whether a judge can pick one author's text, usually its own, out of a line-up.

mod confidence;
mod picks;

use std::collections::{BTreeMap, BTreeSet};

use confidence::Confidence;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::rows::{Lineup, Units, distinct, lacking_item};
use crate::analysis::section::{Chart, FigureSpec, Grid, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::shares::{Trial, against_chance, mean_chance, share_over};
use crate::analysis::strata::{Conditions, Strata, Stratum};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::words::THESE_JUDGES;
use crate::results::{Behind, Form, Headline, MORE, Statistic, statistics};
use crate::settings::Section;
use crate::stats::classical::{mean_t, welch};
use crate::stats::describe::{mean, weighted_mean};
use crate::stats::{Factor, Family, Inference, Quantity, Request, Support, each_draw};
use crate::study::schema::LINEUPS;

statistics! {
    ACCURACY = Statistic::new("lineup_accuracy", Form::Share, "the line-up accuracy[ of {subject}][ for {detail}]")
        .against(&CHANCE).in_summary().of_judges()
        .finding("judges pick the right text from a line-up {} often than a guess would", MORE)
        .covering([0.9, 0.99], "With a dozen line-ups or so, the accuracy's interval can cover a few points more or less than \
            its level, since counts are whole; its test is exact.")
        .told(11, "lineup", "In a line-up, the judges picked the right text {lineup_accuracy} of the time, where a guess would be right {lineup_chance} of the time."),
        tables [LINEUPS], choices [Ci, Unread];
    CHANCE = Statistic::new("lineup_chance", Form::Share, "the line-up accuracy of a guess").exact().in_summary(),
        tables [LINEUPS], choices [Unread];
    CONFIDENT_MISSES = Statistic::new(
        "lineup_confident_misses", Form::Share, "the share of line-up misses made with high confidence",
    ).in_summary()
        .behind(Behind::USUAL.having("correct", "false")),
        tables [LINEUPS], choices [];
    BRIER = Statistic::new("lineup_brier", Form::Number, "the Brier score[ of {subject}] in the line-up")
        .within(0.0, 1.0).of_judges(),
        tables [LINEUPS], choices [Ci];
    POSITION_SHARE = Statistic::new(
        "lineup_position_share", Form::Share, "the share of line-up picks that went to position {detail}",
    ), tables [LINEUPS], choices [];
    CONTRAST = Statistic::new(
        "lineup_accuracy_contrast", Form::Points, "the difference in the line-up accuracy[ of {subject}] ({detail})",
    ).against_zero().headline(Headline::Contrast { lead: "line-up accuracy is" })
        .told(21, "", "Line-up accuracy differed by {size} between the conditions ({detail})."),
        tables [LINEUPS], choices [Ci, Unread];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Lineup,
    title: "Line-up",
    introduction: "A judge saw several texts and picked the one that it took for a given author's, usually its own. A \
        favourite position can raise or lower accuracy, so the picks by position are shown too.",
    needs: &[&LINEUPS],
    statistics: &[STATISTICS],
    pivots: &[
        Pivot::new(
            "lineup",
            "Line-up accuracy by judge",
            "judge",
            &[&ACCURACY, &BRIER],
        ),
        Pivot::new(
            "lineup_contrasts",
            "Line-up accuracy between conditions",
            "judge",
            &[&CONTRAST],
        )
        .by("contrast"),
    ],
    tables: &[TableSpec::of::<picks::Pick<'_>>()],
    figures: &[
        FigureSpec {
            name: "lineup",
            title: "The line-up against chance",
            explanation: "The share of right picks, with {level} intervals.",
            chart: Chart::Dots {
                statistic: &ACCURACY,
                reference: Some(Reference::StudyWide(&CHANCE, "a guess")),
                overall: Some("All judges"),
            },
        },
        FigureSpec {
            name: "lineup_picks",
            title: "Who took whose text for its own",
            explanation: "Each row is a judge and each column an author. A cell is the share of the judge's picks that went to that author; its own is outlined.",
            chart: Chart::Grid(Grid {
                table: "lineup_picks",
                rows: "judge",
                columns: "chosen",
                value: "share",
                over: None,
                behind: (&LINEUPS, [&["judge"], &["chosen"]]),
            }),
        },
    ],
    notice: None,
    run,
};

/// With fewer items than this, the trials are the sample.
const FEWEST_ITEMS: usize = 3;

/// From this many on, the judges are a large enough sample to need no second answer about them alone.
const MANY_JUDGES: usize = 9;

type ByJudge<'a> = BTreeMap<&'a str, Vec<Lineup<'a>>>;

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let context = strata.context;
    let all: Vec<Lineup<'_>> = context.rows(&LINEUPS)?;
    let judges = distinct(all.iter().map(|lineup| lineup.judge));
    // With one trial each, a judge's own accuracy says nothing.
    let by_judge = judges.len() < all.len();
    let conditions = strata.each_keeping(out, |stratum, out| {
        analyze(stratum, by_judge, out).map(Some)
    })?;
    for judge in &judges {
        let taken = conditions.filter_map(|judges| judges.get(judge.as_str()).map(Vec::as_slice));
        judge_contrasts(judge, &taken, context, out);
    }
    overall_contrasts(&conditions, context, out);
    Ok(())
}

fn analyze<'a>(stratum: Stratum<'a>, by_judge: bool, out: &mut Findings) -> Result<ByJudge<'a>> {
    let lineups: Vec<Lineup<'a>> = stratum.rows(&LINEUPS)?;
    let confidence = Confidence::new(&lineups, out);
    let judges = by(lineups.iter().cloned(), |lineup| lineup.judge);
    overall(&lineups, &judges, &confidence, stratum.context, out);
    misses_and_positions(&lineups, &confidence, stratum.context.level, out);
    out.list(picks::picks(&lineups, stratum.condition));
    if by_judge {
        for (judge, own) in &judges {
            one_judge(judge, own, &confidence, stratum.context, out);
        }
        if let Some(rows) = lacking_item(&items(&lineups)) {
            out.warn(AnalysisWarning::RowsWithoutItem {
                table: LINEUPS.name,
                rows,
            });
        }
    }
    Ok(judges)
}

fn items<'a>(lineups: &[Lineup<'a>]) -> Vec<&'a str> {
    lineups.iter().map(|lineup| lineup.item).collect()
}

fn trial(lineup: &Lineup<'_>) -> Trial {
    // An author can have two texts in one line-up.
    let right_options = lineup
        .options
        .iter()
        .filter(|option| *option == lineup.truth)
        .count()
        .max(1);
    Trial {
        success: lineup.success(),
        chance: right_options as f64 / lineup.n_options as f64,
    }
}

/// The line-ups of each unit of the sample.
struct Sample<'a> {
    units: Vec<Vec<&'a Lineup<'a>>>,
    unit: &'static str,
}

impl<'a> Sample<'a> {
    fn of_items(lineups: &'a [Lineup<'a>], units: &Units) -> Self {
        let mut gathered = vec![Vec::new(); units.factor.levels()];
        for (lineup, &unit) in lineups.iter().zip(&units.of_row) {
            gathered[unit].push(lineup);
        }
        Self {
            units: gathered,
            unit: units.factor.name,
        }
    }

    fn trials(&self) -> Vec<Vec<Trial>> {
        self.units
            .iter()
            .map(|lineups| lineups.iter().copied().map(trial).collect())
            .collect()
    }

    /// The mean of what each line-up gives, and how many give anything.
    fn mean(
        &self,
        value: impl Fn(&Lineup<'_>) -> Option<f64>,
        context: &Context<'_>,
    ) -> Option<(usize, Inference)> {
        let mut values: Vec<Vec<f64>> = self
            .units
            .iter()
            .map(|lineups| lineups.iter().filter_map(|lineup| value(lineup)).collect())
            .collect();
        values.retain(|values| !values.is_empty());
        if values.is_empty() {
            return None;
        }
        let (factor, request) = (
            Factor::new(self.unit, values.len()),
            Request::new(context.method_for(values.len())),
        );
        let inference = context.engine.infer_one(factor, request, |weights| {
            let units = values.iter().zip(weights);
            weighted_mean(
                units
                    .flat_map(|(values, &weight)| values.iter().map(move |&value| (value, weight))),
            )
        });
        Some((values.iter().map(Vec::len).sum(), inference))
    }
}

fn overall(
    lineups: &[Lineup<'_>],
    judges: &ByJudge<'_>,
    confidence: &Confidence,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let these_judges = Sample::of_items(
        lineups,
        &Units::new(&items(lineups), FEWEST_ITEMS, "trials"),
    );
    let in_general = Sample {
        units: judges.values().map(|own| own.iter().collect()).collect(),
        unit: "judges",
    };
    // One or two judges are no sample of judges, so the claim is about them, over their items or trials.
    let sample = if judges.len() < 3 {
        &these_judges
    } else {
        &in_general
    };
    if (2..MANY_JUDGES).contains(&judges.len()) && judges.len() < lineups.len() {
        out.add(
            ACCURACY.with_n(lineups.len()).detail(THESE_JUDGES),
            against_chance(&these_judges.trials(), context.level).over(these_judges.unit),
        );
    }
    let trials = sample.trials();
    out.add(
        ACCURACY.with_n(lineups.len()),
        against_chance(&trials, context.level).over(sample.unit),
    );
    out.observe(CHANCE.with_n(lineups.len()), mean_chance(&trials));
    if let Some((count, brier)) = sample.mean(|lineup| confidence.squared_error(lineup), context) {
        out.add(BRIER.with_n(count), brier);
    }
}

fn misses_and_positions(
    lineups: &[Lineup<'_>],
    confidence: &Confidence,
    level: f64,
    out: &mut Findings,
) {
    let missed = lineups
        .iter()
        .filter(|lineup| lineup.correct == Some(false));
    let misses: Vec<(&str, bool)> = missed
        .filter_map(|lineup| Some((lineup.judge, confidence.is_high(lineup)?)))
        .collect();
    if !misses.is_empty() {
        out.add(
            CONFIDENT_MISSES.with_n(misses.len()),
            share_over(misses, level).over("judges"),
        );
    }
    let placed: Vec<&Lineup<'_>> = lineups
        .iter()
        .filter(|lineup| lineup.position.is_some())
        .collect();
    for position in 1..=placed
        .iter()
        .map(|lineup| lineup.n_options)
        .max()
        .unwrap_or(0)
    {
        let picks = placed
            .iter()
            .map(|lineup| (lineup.judge, lineup.position == Some(position)));
        out.add(
            POSITION_SHARE
                .with_n(placed.len())
                .detail(&position.to_string()),
            share_over(picks, level).over("judges"),
        );
    }
}

fn one_judge(
    judge: &str,
    lineups: &[Lineup<'_>],
    confidence: &Confidence,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let units = Units::new(&items(lineups), FEWEST_ITEMS, "trials");
    let sample = Sample::of_items(lineups, &units);
    let mut accuracy = against_chance(&sample.trials(), context.level).over(sample.unit);
    // A judge that is always right gives draws that never vary, and Wilson's interval still says something.
    if units.are_items
        && let Some((_, resampled)) = sample.mean(|lineup| Some(lineup.success()), context)
        && resampled.interval.is_some()
    {
        accuracy = resampled.with_test(accuracy.test);
    }
    out.add(ACCURACY.with_n(lineups.len()).of(judge), accuracy);
    if let Some((count, brier)) = sample.mean(|lineup| confidence.squared_error(lineup), context) {
        out.add(BRIER.with_n(count).of(judge), brier);
    }
}

/// One judge's accuracy in one condition, and the units that it rests on.
struct Taken {
    accuracy: Quantity,
    units: BTreeSet<u32>,
    trials: usize,
}

/// A judge's items are drawn once for all its conditions, so that a contrast is paired.
fn judge_contrasts(
    judge: &str,
    conditions: &Conditions<'_, &[Lineup<'_>]>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let all: Vec<&str> = conditions
        .values()
        .flat_map(|lineups| items(lineups))
        .collect();
    let units = Units::new(&all, FEWEST_ITEMS, "trials");
    let mut unit_of_next = units.of_row.iter().copied();
    let mut family = Family::default();
    let taken = conditions.filter_map(|lineups| {
        let outcomes: Vec<(f64, usize)> = lineups
            .iter()
            .map(|lineup| lineup.success())
            .zip(&mut unit_of_next)
            .collect();
        let units = outcomes.iter().map(|&(_, unit)| unit as u32).collect();
        let accuracy = family.quantity(move |weights: &Vec<f64>| {
            weighted_mean(
                outcomes
                    .iter()
                    .map(|&(is_correct, unit)| (is_correct, weights[unit])),
            )
        });
        Some(Taken {
            accuracy,
            units,
            trials: lineups.len(),
        })
    });
    for contrast in taken.contrasts() {
        let (later, earlier) = (contrast.later, contrast.earlier);
        let used: Vec<u32> = later.units.union(&earlier.units).copied().collect();
        let method = context.method_for(used.len());
        let label = CONTRAST
            .with_n(later.trials + earlier.trials)
            .of(judge)
            .detail(&contrast.name);
        let request = label.tested(Request {
            support: vec![Support::Only(used)],
            ..Request::new(method)
        });
        family.contrast(
            label,
            request,
            [(later.accuracy, 1.0), (earlier.accuracy, -1.0)],
        );
    }
    out.add_all(family.infer(
        &context.engine,
        &[units.factor],
        &each_draw(|weights| weights[0].clone()),
    ));
}

fn accuracy(lineups: &[Lineup<'_>]) -> f64 {
    mean(lineups.iter().map(|lineup| lineup.success()))
}

/// Paired over the judges that took both conditions; Welch's interval where no judge did.
fn overall_contrasts(
    conditions: &Conditions<'_, ByJudge<'_>>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    for contrast in conditions.contrasts() {
        let shared = contrast
            .later
            .iter()
            .filter_map(|(judge, own)| Some((own, contrast.earlier.get(judge)?)));
        let paired: Vec<f64> = shared
            .map(|(later, earlier)| accuracy(later) - accuracy(earlier))
            .collect();
        let (count, inference) = if paired.is_empty() {
            let [later, earlier] = [contrast.later, contrast.earlier]
                .map(|judges| judges.values().map(|own| accuracy(own)).collect::<Vec<_>>());
            (
                later.len() + earlier.len(),
                welch(&later, &earlier, context.level),
            )
        } else {
            (
                paired.len(),
                mean_t(&paired, context.level, CONTRAST.null_value()),
            )
        };
        out.add(
            CONTRAST.with_n(count).detail(&contrast.name),
            inference.over("judges"),
        );
    }
}
