//! The user's own regression.

mod design;
mod length;
mod regression;
mod sample;
mod values;

use polars::prelude::DataFrame;
use regression::Regression;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::question::columns;
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec};
use crate::analysis::strata::Strata;
use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisWarning, QuestionFault};
use crate::base::spelling::keyword;
use crate::results::{Behind, Form, Role, Statistic, statistics};
use crate::settings::formula::Formula;
use crate::settings::{Family, Normalize, Section};
use crate::study::Study;
use crate::study::schema::{DUELS, LINEUPS, RATINGS, Schema};
use crate::table::Table;

statistics! {
    COEFFICIENT = Statistic::new("coefficient", Form::Coefficient, "the coefficient of {subject}").against_zero().fitted()
        .behind(Behind::role(Role::Absent)),
        tables [RATINGS, DUELS, LINEUPS], choices [Resample, Ci, RecognizedOnly];
    ROWS = Statistic::new("fit_rows", Form::Count, "the number of rows in the fit").in_summary(),
        tables [RATINGS, DUELS, LINEUPS], choices [RecognizedOnly];
    R_SQUARED = Statistic::new(
        "fit_r_squared", Form::Number, "the share of the variance that the terms explain, beyond any absorbed effects",
    ).in_summary()
        .no_count(),
        tables [RATINGS, DUELS, LINEUPS], choices [RecognizedOnly];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Fit,
    title: "Other things equal",
    introduction: "A regression holds its other terms and its absorbed effects equal. It shows what goes together once \
        those are allowed for, which need not be a cause.",
    needs: &[&RATINGS, &DUELS, &LINEUPS],
    statistics: &[STATISTICS, length::STATISTICS],
    pivots: &[Pivot::new(
        "coefficients",
        "The regression's coefficients",
        "term",
        &[&COEFFICIENT],
    )
    .not_of_models()
    .in_summary(&[&COEFFICIENT])],
    tables: &[],
    figures: &[FigureSpec {
        name: "coefficients",
        title: "The regression's coefficients",
        explanation: "Each term in its own units, with {level} intervals.",
        chart: Chart::Dots {
            statistic: &COEFFICIENT,
            reference: Some(Reference::Fixed(0.0, "")),
            overall: None,
        },
    }],
    notice: None,
    run,
};

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let (context, settings) = (strata.context, strata.context.settings);
    length::report(strata, out)?;
    let Some(formula) = settings
        .parsed_formula()?
        .filter(|_| context.wants(STATISTICS))
    else {
        return Ok(());
    };
    let (schema, table) = table_of(&formula, context.study)?;
    let clusters: Vec<String> = settings.cluster.iter().map(|name| keyword(name)).collect();
    for (name, place) in formula.columns() {
        require(name, schema, table, context.study)
            .map_err(|error| formula.locate(error, place))?;
    }
    for name in &clusters {
        require(name, schema, table, context.study).map_err(|error| error.at("--cluster"))?;
    }
    if settings.normalize != Normalize::None {
        out.warn(AnalysisWarning::FitIgnoresNormalize);
    }
    let regression = Regression {
        schema,
        formula: &formula,
        family: settings.family,
        clusters,
    };
    let all_rows = regression.rows(table, context)?;
    if !formula.mentions("condition") {
        return strata.each_frame(&all_rows, out, |_, rows, out| {
            report(&regression, rows, &all_rows, context, out)
        });
    }
    if settings.by.is_some() {
        return Err(Error::new(QuestionFault::ConditionInSplitFormula));
    }
    report(&regression, &all_rows, &all_rows, context, out)
}

/// The first table that has the outcome's columns.
fn table_of<'a>(formula: &Formula, study: &'a Study) -> Result<(&'static Schema, &'a Table)> {
    let outcome = &formula.outcome.expression;
    for schema in SECTION.needs {
        if let Some(table) = study.table(schema.name)?
            && outcome
                .columns()
                .iter()
                .any(|(name, _)| table.is_filled(name))
        {
            return Ok((schema, table));
        }
    }
    Err(formula.error(QuestionFault::NoOutcome, &outcome.place))
}

fn require(name: &str, schema: &Schema, table: &Table, study: &Study) -> Result<()> {
    let column = name.to_owned();
    if table.is_filled(name) {
        return Ok(());
    }
    if study.about.other_columns.contains(name) {
        return Err(Error::new(QuestionFault::ColumnNotKept { column }));
    }
    let known = columns::available(study, schema, table)?;
    let fault = QuestionFault::UnknownFormulaColumn {
        column,
        table: schema.name,
        known: known.clone(),
    };
    Err(Error::new(fault).or_nearest(name, known.iter().map(String::as_str)))
}

fn report(
    regression: &Regression<'_>,
    rows: &DataFrame,
    all_rows: &DataFrame,
    context: &Context<'_>,
    out: &mut Findings,
) -> Result<()> {
    let fitted = regression.fit(rows, all_rows, context)?;
    for (term, inference) in fitted.coefficients {
        out.add(COEFFICIENT.with_n(fitted.rows).of(&term), inference);
    }
    out.observe(ROWS.with_n(fitted.rows), fitted.rows as f64);
    if regression.family == Family::Linear {
        out.observe(R_SQUARED.with_n(fitted.rows), fitted.r_squared);
    }
    for warning in fitted.warnings {
        out.warn(warning);
    }
    Ok(())
}
