//! Contestants that judge each other task by task. Intervals resample items, so the claim is about these judges.

mod pairs;
pub mod statements;

use std::collections::BTreeMap;

use super::SectionSpec;
use super::archetypes::distinct;
use super::context::{Context, by};
use super::findings::{Findings, Pivot};
use crate::base::error::Result;
use crate::results::{Statistic, statistics};
use crate::stats::bradley_terry::strengths;
use crate::stats::matrix::Matrix;
use crate::stats::{Factor, Inference, Method, Request, Support, Weights};
use crate::study::schema::{DUELS, STATEMENTS};
use crate::table::old::Row;

statistics! {
    WIN_RATE = "win_rate", Share, "the win rate of {subject}[ under the judge {detail}]";
    STRENGTH = "bradley_terry", Number, "the Bradley-Terry strength of {subject}";
    SELF_PREFERENCE = "self_preference", Points, "the gain in the win rate[ of {subject}] from being its own judge";
    POSITION_BIAS = "position_bias", Points, "the excess over 50% in the win rate of the contestant shown first[ under the judge {subject}]";
    CONSISTENCY = "swap_consistency", Share, "the share of verdicts[ by {subject}] that stay the same when the order is swapped";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Duels",
    tables: &[&DUELS, &STATEMENTS],
    pivots: &[
        Pivot {
            name: "duels",
            description: "Each contestant's record, a tie counting half",
            subject: "model",
            detail: None,
            statistics: &[&WIN_RATE, &STRENGTH, &SELF_PREFERENCE],
        },
        Pivot {
            name: "duel_judges",
            description: "Each judge's habits",
            subject: "judge",
            detail: None,
            statistics: &[&POSITION_BIAS, &CONSISTENCY, &pairs::PUNTS],
        },
        Pivot {
            name: "win_rates",
            description: "Win rates under each judge",
            subject: "model",
            detail: Some("judge"),
            statistics: &[&WIN_RATE],
        },
        Pivot {
            name: "candour",
            description: "How each speaker divides its words",
            subject: "speaker",
            detail: None,
            statistics: &[&statements::WORDS_ON_SELF],
        },
    ],
    run,
};

/// What the contestant shown first scored: 1, ½ or 0.
fn first_scores(row: Row<'_>) -> f64 {
    match row.text("winner") {
        "first" => 1.0,
        "second" => 0.0,
        _ => 0.5,
    }
}

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let rows = context.rows(&DUELS)?;
    for (condition, rows) in by(&rows, "condition") {
        out.within(condition, "");
        rates(&rows, context, out);
        pairs::report(&rows, out);
    }
    out.within("", "");
    statements::report(context, out)
}

/// A mean that is kept as a sum and a count for each item.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mean<'a> {
    /// A contestant's score under one judge, or under all.
    Wins(&'a str, &'a str),
    UnderOthers(&'a str),
    Against(&'a str, &'a str),
    ShownFirst(&'a str),
    Consistent(&'a str),
}

/// For each mean, the sum and the count at each level of the resampled factor.
type Tallies<'a> = BTreeMap<Mean<'a>, BTreeMap<usize, (f64, f64)>>;

fn tally<'a>(rows: &[Row<'a>], levels: &[usize], has_items: bool) -> Tallies<'a> {
    let mut tallies = Tallies::new();
    let mut add = |mean: Mean<'a>, level: usize, value: f64| {
        let (sum, count) = tallies.entry(mean).or_default().entry(level).or_default();
        (*sum, *count) = (*sum + value, *count + 1.0);
    };
    let mut verdicts: BTreeMap<(&str, usize, [&str; 2]), Vec<f64>> = BTreeMap::new();
    for (&row, &level) in rows.iter().zip(levels) {
        let (judge, first, second, score) = (
            row.text("judge"),
            row.text("first"),
            row.text("second"),
            first_scores(row),
        );
        for (contestant, rival, score) in [(first, second, score), (second, first, 1.0 - score)] {
            let means = [
                Mean::Wins(contestant, ""),
                Mean::Wins(contestant, judge),
                Mean::Against(contestant, rival),
            ];
            means
                .into_iter()
                .chain((judge != contestant).then_some(Mean::UnderOthers(contestant)))
                .for_each(|mean| add(mean, level, score));
        }
        ["", judge]
            .into_iter()
            .for_each(|judge| add(Mean::ShownFirst(judge), level, score));
        verdicts
            .entry((judge, level, [first, second]))
            .or_default()
            .push(score);
    }
    for (&(judge, level, [first, second]), scores) in verdicts
        .iter()
        .filter(|((.., [first, second]), _)| has_items && first < second)
    {
        for (score, swapped) in verdicts
            .get(&(judge, level, [second, first]))
            .into_iter()
            .flatten()
            .flat_map(|swapped| scores.iter().map(move |score| (score, swapped)))
        {
            ["", judge].into_iter().for_each(|judge| {
                add(
                    Mean::Consistent(judge),
                    level,
                    f64::from(score + swapped == 1.0),
                )
            });
        }
    }
    tallies
}

/// A reported number: the mean of `plus` minus the mean of `minus`, each a list of tallied means, less `offset`.
struct Output<'a> {
    statistic: &'static Statistic,
    subject: &'a str,
    detail: &'a str,
    plus: Vec<usize>,
    minus: Vec<usize>,
    offset: f64,
}

fn outputs<'a>(means: &[Mean<'a>]) -> Vec<Output<'a>> {
    let mut outputs = Vec::new();
    let mut preferences = Output {
        statistic: &SELF_PREFERENCE,
        subject: "",
        detail: "",
        plus: Vec::new(),
        minus: Vec::new(),
        offset: 0.0,
    };
    for (column, &mean) in means.iter().enumerate() {
        let output = |statistic, subject, detail, offset| Output {
            statistic,
            subject,
            detail,
            plus: vec![column],
            minus: Vec::new(),
            offset,
        };
        match mean {
            Mean::Wins(contestant, judge) => {
                outputs.push(output(&WIN_RATE, contestant, judge, 0.0))
            }
            Mean::ShownFirst(judge) => outputs.push(output(&POSITION_BIAS, judge, "", 0.5)),
            Mean::Consistent(judge) => outputs.push(output(&CONSISTENCY, judge, "", 0.0)),
            Mean::UnderOthers(contestant) => {
                if let Ok(own) = means.binary_search(&Mean::Wins(contestant, contestant)) {
                    outputs.push(Output {
                        plus: vec![own],
                        minus: vec![column],
                        ..output(&SELF_PREFERENCE, contestant, "", 0.0)
                    });
                    preferences.plus.push(own);
                    preferences.minus.push(column);
                }
            }
            Mean::Against(..) => {}
        }
    }
    outputs.extend(Some(preferences).filter(|preferences| !preferences.plus.is_empty()));
    outputs
}

fn rates(rows: &[Row<'_>], context: &Context<'_>, out: &mut Findings) {
    let items = distinct(rows.iter().map(|row| row.text("item")));
    let has_items = !items[0].is_empty();
    let level = |(index, row): (usize, &Row<'_>)| {
        if has_items {
            items.partition_point(|item| item.as_str() < row.text("item"))
        } else {
            index
        }
    };
    let levels: Vec<usize> = rows.iter().enumerate().map(level).collect();
    let factor = if has_items {
        Factor::new("items", items.len())
    } else {
        Factor::new("duels", rows.len())
    };
    let (means, tallies): (Vec<Mean<'_>>, Vec<_>) =
        tally(rows, &levels, has_items).into_iter().unzip();
    let matrix = |part: fn(&(f64, f64)) -> f64| {
        Matrix::new(
            factor.levels(),
            means.len(),
            tallies.iter().enumerate().flat_map(|(column, levels)| {
                levels
                    .iter()
                    .map(move |(&level, tally)| (level, column, part(tally)))
            }),
        )
    };
    let (sums, counts) = (matrix(|tally| tally.0), matrix(|tally| tally.1));
    let outputs = outputs(&means);
    let contestants: Vec<(usize, &str)> = means
        .iter()
        .enumerate()
        .filter_map(|(column, mean)| {
            if let Mean::Wins(name, "") = mean {
                Some((column, *name))
            } else {
                None
            }
        })
        .collect();
    let against = |a: &str, b: &str| means.binary_search(&Mean::Against(a, b)).ok();
    let meetings: Vec<Vec<Option<usize>>> = contestants
        .iter()
        .map(|(_, a)| contestants.iter().map(|(_, b)| against(a, b)).collect())
        .collect();

    let request = |columns: &mut dyn Iterator<Item = &usize>| {
        let used: std::collections::BTreeSet<u32> = columns
            .flat_map(|&column| tallies[column].keys())
            .map(|&level| level as u32)
            .collect();
        Request {
            support: vec![Support::Only(used.iter().copied().collect())],
            ..Request::new(context.method_for(used.len()))
        }
    };
    let mut requests: Vec<Request> = outputs
        .iter()
        .map(|output| request(&mut output.plus.iter().chain(&output.minus)))
        .collect();
    for (request, _) in requests
        .iter_mut()
        .zip(&outputs)
        .filter(|(_, output)| output.offset > 0.0 || !output.minus.is_empty())
    {
        request.null = Some(0.0);
    }
    requests.extend(
        contestants
            .iter()
            .map(|_| Request::new(context.method_for(factor.levels()))),
    );
    if !has_items {
        // A jackknife inside each draw, over thousands of single duels, would take hours.
        requests
            .iter_mut()
            .filter(|request| request.method == Method::BootstrapT)
            .for_each(|request| request.method = Method::T);
    }
    let statistics = |batch: &[Weights]| -> Vec<Vec<f64>> {
        let weights: Vec<&[f64]> = batch.iter().map(|weights| weights[0].as_slice()).collect();
        let values = |(sums, counts): (Vec<f64>, Vec<f64>)| {
            let mean = |columns: &[usize]| {
                columns
                    .iter()
                    .map(|&column| sums[column] / counts[column])
                    .sum::<f64>()
                    / columns.len().max(1) as f64
            };
            let wins: Vec<Vec<f64>> = meetings
                .iter()
                .map(|row| {
                    row.iter()
                        .map(|column| column.map_or(0.0, |column| sums[column]))
                        .collect()
                })
                .collect();
            outputs
                .iter()
                .map(|output| mean(&output.plus) - mean(&output.minus) - output.offset)
                .chain(strengths(&wins))
                .collect()
        };
        sums.weighted_sums(&weights)
            .into_iter()
            .zip(counts.weighted_sums(&weights))
            .map(values)
            .collect()
    };
    let inferences = context
        .engine
        .infer(std::slice::from_ref(&factor), &requests, &statistics);
    let is_lopsided = |(output, inference): (&Output<'_>, &Inference)| {
        let is_overall = output.statistic.name == WIN_RATE.name && output.detail.is_empty();
        is_overall
            && inference
                .estimate
                .is_some_and(|rate| (rate - 0.5).abs() > 0.35)
    };
    if factor.levels() < 9
        || (factor.levels() < 30 && outputs.iter().zip(&inferences).any(is_lopsided))
    {
        out.warn(format!("Intervals from duels are a little too narrow with under 9 {}, or under 30 where a contestant nearly always wins or loses. There are {}.", factor.name, factor.levels()));
    }
    let mut inferences = inferences.into_iter();
    let size = |column: usize| {
        tallies[column]
            .values()
            .map(|&(_, count)| count as usize)
            .sum::<usize>()
    };
    for (output, inference) in outputs.iter().zip(inferences.by_ref()) {
        out.add(
            output.statistic,
            output.plus.iter().map(|&column| size(column)).sum(),
            inference,
        )
        .of(output.subject)
        .detail(output.detail);
    }
    for (&(column, name), inference) in contestants.iter().zip(inferences) {
        out.add(&STRENGTH, size(column), inference).of(name);
    }
}
