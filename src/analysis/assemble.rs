//! Gathers the sections' findings into results.

use std::collections::BTreeMap;

use super::cautions;
use super::context::Context;
use super::findings::{Finding, Findings, Pivot};
use crate::base::error::Result;
use crate::base::escape::shell;
use crate::base::folder::last_part;
use crate::results::{Estimate, Form, Results, Run, Statistic, keys};
use crate::settings::{Section, Settings, TF_IDF};
use crate::stats::{MonteCarlo, TOLERANCE};
use crate::study::schema::MODELS;
use crate::table::old::{Row, Table, push_row};
use crate::table::parquet::FORMAT_VERSION;
use crate::table::{Field, Kind, Value, integer, number, text};

pub fn results(
    context: &Context<'_>,
    sections: Vec<(Section, Findings)>,
    replies: Option<Table>,
) -> Result<Results> {
    let (study, about) = (context.study, &context.study.about);
    let mut problems = study.problems.old();
    let mut warnings = about
        .warnings
        .iter()
        .map(|warning| warning.message.clone())
        .collect::<Vec<_>>();
    let mut models: Vec<String> = context.excluded.iter().cloned().collect();
    if let Some(ratings) = context.loaded_ratings() {
        warnings.extend(ratings.notes.warnings.iter().cloned());
        ratings
            .notes
            .problems
            .iter()
            .for_each(|(origin, problem)| problem.record(origin, &mut problems));
        models.extend(
            ratings
                .panels
                .iter()
                .flat_map(|panel| panel.models.iter().cloned()),
        );
    }
    let (mut estimates, mut runs, mut statistics, mut own_tables) =
        (Vec::new(), Vec::new(), BTreeMap::new(), Vec::new());
    for (section, findings) in sections {
        warnings.extend(findings.warnings);
        findings
            .problems
            .iter()
            .for_each(|(origin, problem)| problem.record(origin, &mut problems));
        own_tables.push((section, findings.tables));
        for mut finding in findings.found {
            if !statistics.contains_key(&*finding.statistic.name) {
                statistics.insert(
                    finding.statistic.name.to_string(),
                    Statistic {
                        section: section.to_string(),
                        ..finding.statistic.clone()
                    },
                );
            }
            runs.push(finding.inference.monte_carlo.take());
            estimates.push(estimate(finding, context.level));
        }
    }
    keys::assign(&mut estimates, &models);
    warnings.extend(cautions::about_methods(context, &estimates, &runs));
    let mut seen = foldhash::HashSet::default();
    warnings.retain(|warning| seen.insert(warning.clone()));

    let mut tables = Vec::new();
    for (section, own) in own_tables {
        tables.extend(
            section
                .spec()
                .pivots
                .iter()
                .map(|spec| pivot(spec, &estimates, context)),
        );
        tables.extend(own);
    }
    tables.extend(replies.into_iter().chain([monte_carlo(&estimates, &runs)]));
    tables.retain(|table| !table.is_empty());

    let mut settings = context.settings.clone();
    if settings.embeddings != TF_IDF {
        settings.embeddings = last_part(settings.embeddings.as_ref());
    }
    let words = about
        .arguments
        .iter()
        .cloned()
        .chain(settings.arguments(&Settings::from_map(about.settings.clone())?));
    let words: String = words.map(|word| format!(" {}", shell(&word))).collect();
    let run = Run {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        format_version: FORMAT_VERSION,
        title: about.title.clone(),
        credit: about.credit.clone(),
        licence: about.licence.clone(),
        simulated: about.simulated,
        command: format!(
            "mirrortest {}{words} --out results",
            if about.arguments.is_empty() {
                "demo"
            } else {
                "analyze"
            }
        ),
        seed: settings.seed,
        settings: settings.to_map(),
        scale: about.scale,
        inputs: about.inputs.clone(),
        rows: study.sizes(),
        aliases: study
            .old(MODELS.name)?
            .into_iter()
            .flat_map(Table::rows)
            .filter_map(aliases)
            .collect(),
        tables: Vec::new(),
        warnings,
        statistics,
    };
    let draws = settings.save_draws.then(|| draws(&estimates, &runs));
    let mut results = Results::new(estimates, tables, problems, run);
    results.draws = draws;
    Ok(results)
}

fn aliases(model: Row<'_>) -> Option<(String, Vec<String>)> {
    let label = Some(model.text("label").to_owned()).filter(|label| !label.is_empty());
    let names: Vec<String> = label
        .into_iter()
        .chain(model.list("aliases").iter().cloned())
        .collect();
    (!names.is_empty()).then(|| (model.text("model").to_owned(), names))
}

fn estimate(finding: Finding, level: f64) -> Estimate {
    let Finding {
        statistic,
        subject,
        detail,
        axis,
        condition,
        n,
        inference,
    } = finding;
    let inference = match statistic.form {
        Form::Share => inference.within(0.0, 1.0),
        Form::Points => inference.within(-1.0, 1.0),
        _ => inference,
    };
    Estimate {
        key: String::new(),
        statistic: statistic.name.to_string(),
        subject,
        detail,
        axis,
        condition,
        estimate: inference.estimate,
        std_error: inference.std_error,
        conf_low: inference.interval.map(|[low, _]| low),
        conf_high: inference.interval.map(|[_, high]| high),
        conf_level: inference.interval.map(|_| level),
        p_value: inference.p_value,
        n: Some(n),
        method: inference.method.to_owned(),
        unit: inference.unit,
        status: inference.status.name().to_owned(),
    }
}

/// An estimate that names the row, and the row's estimate of each statistic.
pub type PivotRow<'a> = (&'a Estimate, Vec<Option<&'a Estimate>>);

/// The estimates of each row of a pivot, sorted by condition, detail and the first statistic.
pub fn pivot_rows<'a>(spec: &Pivot, estimates: &'a [Estimate]) -> Vec<PivotRow<'a>> {
    let mut rows: BTreeMap<(&str, &str, &str), PivotRow<'a>> = BTreeMap::new();
    for estimate in estimates.iter().filter(|e| {
        e.axis.is_empty() && !e.subject.is_empty() && e.detail.is_empty() == spec.detail.is_none()
    }) {
        if let Some(column) = spec
            .statistics
            .iter()
            .position(|statistic| statistic.name == estimate.statistic)
        {
            let row = rows.entry((&estimate.condition, &estimate.detail, &estimate.subject));
            row.or_insert_with(|| (estimate, vec![None; spec.statistics.len()]))
                .1[column] = Some(estimate);
        }
    }
    let direction = if spec.statistics[0].form == Form::Rank {
        1.0
    } else {
        -1.0
    };
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|(first, cells)| {
        let order = cells[0]
            .and_then(|cell| cell.estimate)
            .map_or(i64::MAX, |value| {
                (direction * value / TOLERANCE).round() as i64
            });
        (&first.condition, &first.detail, order)
    });
    rows
}

fn pivot(spec: &Pivot, estimates: &[Estimate], context: &Context<'_>) -> Table {
    let mut rows = pivot_rows(spec, estimates);
    let panels = context
        .loaded_ratings()
        .into_iter()
        .flat_map(|ratings| &ratings.panels)
        .filter(|_| spec.subject == "model");
    let groups: foldhash::HashMap<&String, &str> = panels
        .flat_map(|panel| {
            panel
                .models
                .iter()
                .zip(panel.groups.iter().map(String::as_str))
        })
        .collect();
    let group = |estimate: &Estimate| groups.get(&estimate.subject).copied();
    rows.sort_by_key(|(first, _)| (&first.condition, group(first)));

    let mut fields = vec![text(spec.subject, "What the row is about")];
    fields.extend(spec.detail.map(|detail| text(detail, "The further split")));
    fields.extend([
        text("lab", "Who made the model"),
        text("group", "Its round robin"),
        text("condition", "The variant of the experiment"),
    ]);
    for statistic in spec.statistics {
        let kind = if matches!(statistic.form, Form::Count | Form::Rank) {
            Kind::Integer
        } else {
            Kind::Number
        };
        let label = crate::results::words::capitalized(
            &statistic.phrase(
                &format!("the {}", spec.subject),
                &spec
                    .detail
                    .map(|detail| format!("the {detail}"))
                    .unwrap_or_default(),
            ),
        );
        let field = |suffix: &str, description: String| {
            Field::named(format!("{}{suffix}", statistic.name), kind, description)
        };
        fields.extend([
            field("", label),
            field("_low", "The interval's lower end".into()),
            field("_high", "The interval's upper end".into()),
        ]);
    }
    fields.push(integer(
        "n",
        "How many raters, trials or cells the first number rests on",
    ));
    let mut table = Table::new(spec.name, spec.description, fields);
    for (first, cells) in &rows {
        let lab = context
            .labs
            .get(first.subject.as_str())
            .copied()
            .filter(|_| spec.subject != "maker");
        let mut values: Vec<Value<'_>> = vec![(&first.subject).into()];
        values.extend(spec.detail.map(|_| (&first.detail).into()));
        values.extend([lab.into(), group(first).into(), (&first.condition).into()]);
        values.extend(
            cells
                .iter()
                .flat_map(|cell| {
                    cell.map_or([None; 3], |cell| {
                        [cell.estimate, cell.conf_low, cell.conf_high]
                    })
                })
                .map(Value::from),
        );
        values.push(cells.iter().flatten().next().and_then(|cell| cell.n).into());
        table.push(values);
    }
    table
}

fn monte_carlo(estimates: &[Estimate], runs: &[Option<MonteCarlo>]) -> Table {
    let fields = [
        text("key", "The estimate"),
        number(
            "error_low",
            "The standard error of the interval's lower end, from the luck of the draws",
        ),
        number("error_high", "The same for the upper end"),
        integer(
            "undefined_draws",
            "Draws on which the statistic had no value",
        ),
    ];
    let mut table = Table::new(
        "monte_carlo",
        "How far each bootstrap interval would move under another seed",
        fields,
    );
    for (estimate, run) in estimates
        .iter()
        .zip(runs)
        .filter_map(|(estimate, run)| Some((estimate, run.as_ref()?)))
    {
        push_row!(
            table,
            &estimate.key,
            run.errors[0],
            run.errors[1],
            run.undefined
        );
    }
    table
}

fn draws(estimates: &[Estimate], runs: &[Option<MonteCarlo>]) -> Table {
    let fields = [
        text("key", "The estimate"),
        integer("draw", "The draw, from 1"),
        number("value", "The statistic on that draw"),
    ];
    let mut table = Table::new("draws", "Every bootstrap draw", fields);
    for (estimate, draws) in estimates
        .iter()
        .zip(runs)
        .filter_map(|(estimate, run)| Some((estimate, run.as_ref()?.draws.as_ref()?)))
    {
        draws
            .iter()
            .zip(1_usize..)
            .for_each(|(&value, draw)| push_row!(table, &estimate.key, draw, value));
    }
    table
}
