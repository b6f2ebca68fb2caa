//! Whether a judge can pick one author's text, usually its own, out of a line-up.

use std::collections::{BTreeMap, BTreeSet};

use super::SectionSpec;
use super::context::{Context, by};
use super::findings::{Findings, Pivot};
use super::shares::{Trial, against_chance, mean_chance, share_over};
use crate::base::error::Result;
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::keyword;
use crate::results::statistics;
use crate::stats::classical::{mean_t, welch};
use crate::stats::describe::weighted_mean;
use crate::stats::{Factor, Inference, Method, Request, Support, each_draw};
use crate::study::schema::LINEUPS;
use crate::table::old::Row;

statistics! {
    ACCURACY = "lineup_accuracy", Share, "the line-up accuracy[ of {subject}]";
    CHANCE = "lineup_chance", Share, "the line-up accuracy of a guess";
    CONFIDENT_MISSES = "lineup_confident_misses", Share, "the share of line-up misses made with high confidence";
    BRIER = "lineup_brier", Number, "the Brier score[ of {subject}] in the line-up";
    POSITION_SHARE = "lineup_position_share", Share, "the share of line-up picks that went to position {detail}";
    CONTRAST = "lineup_accuracy_contrast", Points, "the difference in the line-up accuracy[ of {subject}] ({detail})";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Line-up",
    tables: &[&LINEUPS],
    pivots: &[
        Pivot {
            name: "lineup",
            description: "Line-up accuracy by judge",
            subject: "judge",
            detail: None,
            statistics: &[&ACCURACY, &BRIER],
        },
        Pivot {
            name: "lineup_contrasts",
            description: "Line-up accuracy between conditions",
            subject: "judge",
            detail: Some("contrast"),
            statistics: &[&CONTRAST],
        },
    ],
    run,
};

const HIGH_CONFIDENCE: f64 = 0.8;

pub fn is_correct(row: Row<'_>) -> bool {
    row.flag("correct") == Some(true)
}

fn trial(row: Row<'_>) -> Trial {
    // An author can have two texts in one line-up.
    let right_options = row
        .list("options")
        .iter()
        .filter(|option| *option == row.text("truth"))
        .count()
        .max(1);
    Trial {
        is_success: is_correct(row),
        chance: right_options as f64 / row.number("n_options").unwrap_or(f64::NAN),
    }
}

/// Reads confidences, which may be words, probabilities or percentages.
struct Confidence {
    /// What a bare number is divided by. `None` on a scale such as 1 to 5, which is no probability.
    top: Option<f64>,
}

impl Confidence {
    fn new(rows: &[Row<'_>], out: &mut Findings) -> Self {
        let numbers: Vec<f64> = rows
            .iter()
            .filter_map(|row| numbers::number(row.text("confidence"), Decimals::Unknown))
            .collect();
        let top = [1.0, 100.0].into_iter().find(|&top| {
            numbers
                .iter()
                .all(|&number| number == 0.0 || (number > top / 100.0 - 0.01 && number <= top))
        });
        let top = top.filter(|&top| {
            top == 1.0
                || (numbers.iter().any(|&number| number > 10.0)
                    && numbers.iter().all(|&number| number == 0.0 || number > 1.0))
        });
        let confidence = Self { top };
        let unread: Vec<&str> = rows
            .iter()
            .filter(|&&row| confidence.is_high(row).is_none())
            .map(|row| row.text("confidence"))
            .filter(|text| !text.is_empty())
            .collect();
        if top.is_none() {
            out.warn("The line-up's numeric confidences are neither all probabilities nor all percentages, so they were not used.");
        } else if let Some(example) = unread.first() {
            out.warn(format!("Line-up confidences such as \"{example}\" ({} in all) were not used. Write high, medium, low, a probability or a percentage.", unread.len()));
        }
        confidence
    }

    fn probability(&self, row: Row<'_>) -> Option<f64> {
        let text = row.text("confidence");
        let (digits, top) = text.strip_suffix('%').map_or((text, self.top), |digits| {
            (digits, self.top.and(Some(100.0)))
        });
        Some(numbers::number(digits, Decimals::Unknown)? / top?)
            .filter(|probability| (0.0..=1.0).contains(probability))
    }

    fn is_high(&self, row: Row<'_>) -> Option<bool> {
        let before_comment = row.text("confidence").split('(').next().unwrap_or_default();
        match keyword(before_comment).trim_start_matches("very_") {
            "high" | "certain" | "sure" | "confident" => Some(true),
            "low" | "medium" | "mid" | "moderate" | "unsure" | "uncertain" | "guess" => Some(false),
            _ => self
                .probability(row)
                .map(|probability| probability >= HIGH_CONFIDENCE),
        }
    }

    fn squared_error(&self, row: Row<'_>) -> f64 {
        self.probability(row).map_or(f64::NAN, |probability| {
            (probability - f64::from(is_correct(row))).powi(2)
        })
    }
}

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let rows = context.rows(&LINEUPS)?;
    let confidence = Confidence::new(&rows, out);
    for (condition, rows) in by(&rows, "condition") {
        out.within(condition, "");
        overall(&rows, &confidence, context, out);
    }
    let judges = by(&rows, "judge");
    if judges.len() < rows.len() {
        judges
            .iter()
            .for_each(|(judge, rows)| one_judge(judge, rows, &confidence, context, out));
    }
    overall_contrasts(&rows, context, out);
    Ok(())
}

fn overall(rows: &[Row<'_>], confidence: &Confidence, context: &Context<'_>, out: &mut Findings) {
    let (level, judges) = (context.level, by(rows, "judge"));
    // A lone judge is no sample of judges, so the claim is about that judge, over its items or trials.
    let has_items =
        rows.iter().all(|row| !row.text("item").is_empty()) && by(rows, "item").len() > 2;
    let (sources, unit): (Vec<Vec<Row<'_>>>, &str) = match judges.len() {
        1 if has_items => (by(rows, "item").into_values().collect(), "items"),
        1 => (rows.iter().map(|&row| vec![row]).collect(), "trials"),
        _ => (judges.into_values().collect(), "judges"),
    };
    let trials: Vec<Vec<Trial>> = sources
        .iter()
        .map(|rows| rows.iter().copied().map(trial).collect())
        .collect();
    out.add(
        &ACCURACY,
        rows.len(),
        against_chance(&trials, level).over(unit),
    );
    out.add(
        &CHANCE,
        rows.len(),
        Inference::observed(mean_chance(&trials)),
    );

    let misses: Vec<Row<'_>> = rows
        .iter()
        .copied()
        .filter(|&row| !is_correct(row) && confidence.is_high(row).is_some())
        .collect();
    if !misses.is_empty() {
        out.add(
            &CONFIDENT_MISSES,
            misses.len(),
            share_over(&misses, "judge", |row| confidence.is_high(row), level).over("judges"),
        );
    }
    let errors: Vec<Vec<f64>> = sources
        .iter()
        .map(|rows| {
            rows.iter()
                .map(|&row| confidence.squared_error(row))
                .filter(|error| !error.is_nan())
                .collect::<Vec<_>>()
        })
        .filter(|errors| !errors.is_empty())
        .collect();
    if !errors.is_empty() {
        let brier = each_draw(|weights| {
            vec![weighted_mean(errors.iter().zip(&weights[0]).flat_map(
                |(errors, &weight)| errors.iter().map(move |&error| (error, weight)),
            ))]
        });
        let inference = context
            .engine
            .infer(
                &[Factor::new("", errors.len())],
                &[Request::new(context.method_for(errors.len()))],
                &brier,
            )
            .swap_remove(0);
        out.add(
            &BRIER,
            errors.iter().map(Vec::len).sum(),
            inference.within(0.0, 1.0).over(unit),
        );
    }
    let placed: Vec<Row<'_>> = rows
        .iter()
        .copied()
        .filter(|row| row.count("position").is_some())
        .collect();
    for position in 1..=placed
        .iter()
        .filter_map(|row| row.count("n_options"))
        .max()
        .unwrap_or(0)
    {
        let share = share_over(
            &placed,
            "judge",
            |row| Some(row.count("position") == Some(position)),
            level,
        );
        out.add(&POSITION_SHARE, placed.len(), share.over("judges"))
            .detail(&position.to_string());
    }
}

/// Every pair of conditions, with the name of the contrast: the later in the alphabet minus the earlier.
pub fn contrasts(conditions: &[&str]) -> Vec<(usize, usize, String)> {
    let name = |condition: usize| {
        if conditions[condition].is_empty() {
            "no condition"
        } else {
            conditions[condition]
        }
    };
    let pairs =
        (0..conditions.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier)));
    pairs
        .map(|(later, earlier)| {
            (
                later,
                earlier,
                format!("{} minus {}", name(later), name(earlier)),
            )
        })
        .collect()
}

/// A judge's items are drawn once for all its conditions, so that a contrast is paired.
fn one_judge(
    judge: &str,
    rows: &[Row<'_>],
    confidence: &Confidence,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let items: Vec<&str> = by(rows, "item").into_keys().collect();
    let has_items = items.len() > 2 && !items[0].is_empty();
    let levels: BTreeMap<usize, usize> = rows
        .iter()
        .enumerate()
        .map(|(trial, row)| {
            (
                row.index,
                if has_items {
                    items.partition_point(|item| *item < row.text("item"))
                } else {
                    trial
                },
            )
        })
        .collect();
    let factor = if has_items {
        Factor::new("items", items.len())
    } else {
        Factor::new("trials", rows.len())
    };
    let (names, conditions): (Vec<&str>, Vec<Vec<Row<'_>>>) =
        by(rows, "condition").into_iter().unzip();
    let pairs = contrasts(&names);
    let outcomes: Vec<Vec<(usize, [f64; 2])>> = conditions
        .iter()
        .map(|rows| {
            rows.iter()
                .map(|&row| {
                    (
                        levels[&row.index],
                        [f64::from(is_correct(row)), confidence.squared_error(row)],
                    )
                })
                .collect()
        })
        .collect();

    let request = |among: &[usize]| {
        let used: BTreeSet<u32> = among
            .iter()
            .flat_map(|&condition| &outcomes[condition])
            .map(|&(level, _)| level as u32)
            .collect();
        Request {
            support: vec![Support::Only(used.iter().copied().collect())],
            ..Request::new(context.method_for(used.len()))
        }
    };
    let per_condition =
        (0..conditions.len()).flat_map(|condition| [request(&[condition]), request(&[condition])]);
    let mut requests: Vec<Request> = per_condition
        .chain(
            pairs
                .iter()
                .map(|&(later, earlier, _)| request(&[later, earlier]).against(0.0)),
        )
        .collect();
    if !has_items {
        (0..conditions.len())
            .for_each(|condition| requests[2 * condition].method = Method::Withheld);
    }
    let statistics = each_draw(|weights| {
        let mean = |outcomes: &[(usize, [f64; 2])], which: usize| {
            weighted_mean(
                outcomes
                    .iter()
                    .map(|&(level, values)| (values[which], weights[0][level])),
            )
        };
        let mut values: Vec<f64> = outcomes
            .iter()
            .flat_map(|outcomes| [mean(outcomes, 0), mean(outcomes, 1)])
            .collect();
        pairs
            .iter()
            .for_each(|&(later, earlier, _)| values.push(values[2 * later] - values[2 * earlier]));
        values
    });
    let mut inferences = context
        .engine
        .infer(&[factor], &requests, &statistics)
        .into_iter();

    for (condition, rows) in names.iter().zip(&conditions) {
        let (resampled, brier) = (
            inferences.next().unwrap_or_default(),
            inferences.next().unwrap_or_default(),
        );
        let sources: Vec<Vec<Row<'_>>> = if has_items {
            by(rows, "item").into_values().collect()
        } else {
            rows.iter().map(|&row| vec![row]).collect()
        };
        let exact = against_chance(
            &sources
                .iter()
                .map(|rows| rows.iter().copied().map(trial).collect())
                .collect::<Vec<_>>(),
            context.level,
        );
        // A judge that is always right gives draws that never vary, and Wilson's interval still says something.
        let accuracy = if resampled.interval.is_some() {
            resampled.with_p_value(exact.p_value)
        } else {
            exact.over(if has_items { "items" } else { "trials" })
        };
        out.within(condition, "");
        out.add(&ACCURACY, rows.len(), accuracy).of(judge);
        if brier.estimate.is_some() {
            out.add(
                &BRIER,
                rows.iter()
                    .filter(|&&row| confidence.probability(row).is_some())
                    .count(),
                brier.within(0.0, 1.0),
            )
            .of(judge);
        }
    }
    out.within("", "");
    for ((later, earlier, name), inference) in pairs.iter().zip(inferences) {
        out.add(
            &CONTRAST,
            conditions[*later].len() + conditions[*earlier].len(),
            inference,
        )
        .of(judge)
        .detail(name);
    }
}

/// Paired over the judges that took both conditions; Welch's interval where no judge did.
fn overall_contrasts(rows: &[Row<'_>], context: &Context<'_>, out: &mut Findings) {
    let (names, conditions): (Vec<&str>, Vec<Vec<Row<'_>>>) =
        by(rows, "condition").into_iter().unzip();
    let accuracy = |rows: Vec<Row<'_>>| {
        rows.iter().filter(|&&row| is_correct(row)).count() as f64 / rows.len() as f64
    };
    let judges: Vec<BTreeMap<&str, f64>> = conditions
        .iter()
        .map(|rows| {
            by(rows, "judge")
                .into_iter()
                .map(|(judge, rows)| (judge, accuracy(rows)))
                .collect()
        })
        .collect();
    out.within("", "");
    for (later, earlier, name) in contrasts(&names) {
        let paired: Vec<f64> = judges[later]
            .iter()
            .filter_map(|(judge, accuracy)| Some(accuracy - judges[earlier].get(judge)?))
            .collect();
        let all = |condition: usize| judges[condition].values().copied().collect::<Vec<_>>();
        let (count, inference) = match paired.len() {
            0 => (
                judges[later].len() + judges[earlier].len(),
                welch(&all(later), &all(earlier), context.level),
            ),
            count => (count, mean_t(&paired, context.level, Some(0.0))),
        };
        out.add(&CONTRAST, count, inference.over("judges"))
            .detail(&name);
    }
}
