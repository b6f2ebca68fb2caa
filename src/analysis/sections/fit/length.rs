//! Self-preference at equal length.
//!
//! A judge that likes long answers and writes long ones seems to favour itself. Each judge therefore gets a slope on
//! length of its own, and is set against the other judges of the very same answers.

use super::regression::Regression;
use crate::analysis::findings::Findings;
use crate::analysis::question::columns;
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::results::{Form, HIGHER, MORE, Results, Statistic, statistics};
use crate::settings::Family;
use crate::settings::formula::Formula;
use crate::study::schema::{DUELS, RATINGS, Schema};
use crate::table::query;

statistics! {
    IN_DUELS = Statistic::new(
        "self_preference_at_equal_length", Form::Points,
        "the gain in a model's win rate from being its own judge, allowing for each judge's liking for length",
    ).against_zero().in_summary().fitted()
        .finding("at equal length, models win {} often under their own judging than under the others'", MORE).noting(names_no_cause)
        .told(24, "", "Between answers of equal length, a model won {word} often as its own judge, by {size}."),
        tables [DUELS], choices [Resample, Ci];
    IN_RATINGS = Statistic::new(
        "self_enhancement_at_equal_length", Form::Score,
        "the gain in an answer's score from being the rater's own, allowing for each rater's leniency and liking for length",
    ).against_zero().in_summary().fitted()
        .finding("at equal length, models give their own answers {} scores than the other raters do", HIGHER).noting(names_no_cause)
        .told(24, "", "Among answers of equal length, a rater scored its own {size} {word} than the other raters did."),
        tables [RATINGS], choices [Resample, Ci, RecognizedOnly];
}

fn names_no_cause(_: &Results, _: &str) -> Option<String> {
    Some("This allows for length, but not for how sharply each judge tells good answers from poor ones.".to_owned())
}

/// Each judge costs a coefficient, and the jackknife fits them all hundreds of times.
const MOST_JUDGES: usize = 30;

pub fn report(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    for length in ["words", "length"] {
        let duels = format!(
            "win ~ judge:log(first_{length} / second_{length}) + own | judge + first^second^item"
        );
        let ratings = format!("score ~ rater:log({length}) + own | rater + target^item");
        for (statistic, schema, formula) in
            [(&IN_DUELS, &DUELS, duels), (&IN_RATINGS, &RATINGS, ratings)]
        {
            if !out.has(statistic) && strata.context.wants(&[statistic]) {
                fit(statistic, schema, &Formula::parse(&formula)?, strata, out)?;
            }
        }
    }
    Ok(())
}

fn fit(
    statistic: &'static Statistic,
    schema: &'static Schema,
    formula: &Formula,
    strata: &Strata<'_>,
    out: &mut Findings,
) -> Result<()> {
    let context = strata.context;
    // Asking for the names does not read the table.
    let kept = context.study.kept_in(schema);
    let is_there = |name: &str| {
        name == "own"
            || name == "win"
            || schema.position(name).is_some()
            || kept.iter().any(|own| own == name)
    };
    if !formula.columns().iter().all(|(name, _)| is_there(name)) {
        return Ok(());
    }
    let Some(table) = context.study.table(schema.name)? else {
        return Ok(());
    };
    let table = columns::with(
        context.study,
        schema,
        table,
        &["own".to_owned(), "win".to_owned()],
    )?;
    let is_numeric = |name: &String| {
        table
            .frame()
            .column(name)
            .is_ok_and(|column| column.dtype().is_primitive_numeric())
    };
    let are_numbers = kept
        .iter()
        .filter(|name| formula.mentions(name))
        .all(|name| is_numeric(name) && table.is_filled(name));
    if !are_numbers
        || !table.is_filled("item")
        || query::distinct(table.frame(), &schema.names[..1])?.len() > MOST_JUDGES
    {
        return Ok(());
    }
    let regression = Regression {
        schema,
        formula,
        family: Family::Linear,
        clusters: Vec::new(),
    };
    let all_rows = regression.rows(&table, context)?;
    strata.each_frame(&all_rows, out, |_, rows, out| {
        if rows
            .column("own")?
            .i64()?
            .iter()
            .flatten()
            .any(|own| own != 0)
        {
            let mut fitted = regression.fit(rows, &all_rows, context)?;
            if let Some((_, own)) = fitted
                .coefficients
                .drain(..)
                .find(|(name, _)| name == "own")
            {
                out.add(statistic.with_n(fitted.rows), own);
            }
        }
        Ok(())
    })
}
