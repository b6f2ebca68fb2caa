//! `--reference`: some judges' verdicts become the `gold` of the others' rows.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{Expr, JoinType, col};

use crate::analysis::duel::{Duel, Verdict};
use crate::analysis::filters::reference_names;
use crate::base::error::{Error, Result};
use crate::base::gather::by;
use crate::base::messages::QuestionFault;
use crate::stats::describe::mean;
use crate::study::Study;
use crate::study::schema::{DUELS, RATINGS};
use crate::table::{Table, query, record};

pub fn as_gold(study: &Study, given: &[String]) -> Result<Study> {
    let names = reference_names(study, given)?;
    let mut tables = Vec::new();
    for schema in [&RATINGS, &DUELS] {
        let is_reference = query::is_among(col(schema.names[0]), &names);
        let Some(table) = study.table(schema.name)? else {
            continue;
        };
        if !study.has_row(schema, is_reference.clone())? {
            continue;
        }
        let table = if *schema == RATINGS {
            with_means(table, is_reference.clone())?
        } else {
            with_majorities(table, &names)?
        };
        if !table.filter(is_reference.not())?.is_filled("gold") {
            return Err(Error::new(QuestionFault::ReferenceSharesNothing {
                table: schema.name,
            }));
        }
        tables.push(table);
    }
    Ok(study.with_tables(tables))
}

/// The references' mean score for each answer. Their scores without a condition, or without an axis, serve every one.
fn with_means(ratings: &Table, is_reference: Expr) -> Result<Table> {
    const KEYS: [&[&str]; 4] = [
        &["target", "item", "axis", "condition"],
        &["target", "item", "axis"],
        &["target", "item", "condition"],
        &["target", "item"],
    ];
    let all = KEYS[0].iter().map(|&key| col(key));
    let each = ratings
        .lazy()
        .filter(is_reference)
        .sort(["rater", "score"], query::in_order());
    let each = each
        .group_by_stable(Vec::from_iter(all.chain([col("rater")])))
        .agg([col("score").mean()]);
    let mut rows = ratings
        .lazy()
        .with_column(col("score").shift(polars::prelude::len()).alias("gold"));
    for keys in KEYS {
        let mut serving = each.clone();
        for &open in KEYS[0].iter().filter(|key| !keys.contains(key)) {
            serving = serving.filter(col(open).is_null());
        }
        let means = serving
            .group_by_stable(Vec::from_iter(keys.iter().map(|&key| col(key))))
            .agg([col("score").mean().alias("their mean")]);
        rows = query::join(rows, means, keys, JoinType::Left)
            .with_column(col("gold").fill_null(col("their mean")))
            .select(Vec::from_iter(
                ratings.fields().iter().map(|field| col(&*field.name)),
            ));
    }
    ratings.with_frame(&rows.collect()?)
}

/// The verdict that most of the references give, if one has the most.
fn majority(scores: &[f64]) -> Option<Verdict> {
    let votes = [1.0, 0.0, -1.0].map(|side: f64| {
        scores
            .iter()
            .filter(|&&score| score.total_cmp(&0.5) as i8 == side as i8)
            .count()
    });
    let most = votes.into_iter().max()?;
    let verdict = Verdict(votes.map(|count| f64::from(count == most)));
    (verdict.0.iter().sum::<f64>() == 1.0).then_some(verdict)
}

/// The references' majority on each matchup, and as `gold_win` what the first scores with them on average.
fn with_majorities(table: &Table, names: &BTreeSet<String>) -> Result<Table> {
    record! { struct Setting<'a> { condition: &'a str } }
    record! { struct Gold<'a> { gold: Option<&'a str>, gold_win: Option<f64> } }
    let duels: Vec<Duel<'_>> = table.records()?;
    let rows: Vec<(&Duel<'_>, Setting<'_>)> = duels.iter().zip(table.records()?).collect();
    let theirs = rows
        .iter()
        .filter(|(duel, _)| names.contains(duel.judge) && duel.is_read() && duel.is_identified());
    let mut scores: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for ((key, _), own) in by(theirs, |(duel, setting)| {
        ((setting.condition, duel.matchup()), duel.judge)
    }) {
        scores.entry(key).or_default().push(mean(
            own.iter()
                .map(|(duel, _)| duel.turned(duel.verdict()).score()),
        ));
    }
    let mut golds = Vec::new();
    for (duel, Setting { condition }) in &rows {
        let found = [*condition, ""]
            .into_iter()
            .find_map(|condition| scores.get(&(condition, duel.matchup())));
        let found = found.filter(|_| duel.is_identified());
        let verdict = found
            .and_then(|scores| majority(scores))
            .map(|verdict| duel.turned(verdict));
        let average = found.map(|scores| mean(scores.iter().copied()));
        golds.push(Gold {
            gold: Verdict::WORDS
                .into_iter()
                .find(|&word| verdict == Some(Verdict::named(word))),
            gold_win: average.map(|score| duel.turned(Verdict([score, 0.0, 1.0 - score])).score()),
        });
    }
    table.replacing(&Table::from_records(golds)?)
}
