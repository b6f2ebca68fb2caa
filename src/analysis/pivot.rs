//! Tables with one row per subject and one column per statistic.

use polars::prelude::{DataType, Expr, col, lit};

use super::context::Context;
use super::section::{Pivot, SectionSpec};
use super::sections;
use crate::base::error::Result;
use crate::results::words::capitalized;
use crate::results::{Estimate, Form, Listing, Statistic};
use crate::stats::TOLERANCE;
use crate::table::{Field, Kind, Table, integer, query, record, text};

record! {
    /// One estimate, before it is spread into columns.
    struct Long<'a> {
        statistic: &'a str,
        subject: &'a str,
        detail: &'a str,
        lab: Option<&'a str>,
        group: Option<&'a str>,
        condition: &'a str,
        estimate: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        n: Option<usize>,
        /// What its row is sorted by, if it is of the first statistic.
        order: Option<i64>,
    }
}

impl Pivot<'_> {
    /// Whether an estimate of one of its statistics belongs in it.
    pub fn takes(&self, estimate: &Estimate) -> bool {
        estimate.axis.is_empty()
            && !estimate.subject.is_empty()
            && estimate.detail.is_empty() == self.detail.is_none()
    }
}

impl SectionSpec {
    /// Calls `show` with each of its pivots, and then with one for the statistics that none of them lists.
    pub fn each_pivot(&self, mut show: impl FnMut(&Pivot<'_>) -> Result<()>) -> Result<()> {
        for pivot in self.pivots {
            show(pivot)?;
        }
        let listed: Vec<&Statistic> = sections::all()
            .flat_map(|section| section.pivots)
            .flat_map(|pivot| pivot.statistics)
            .copied()
            .collect();
        let mut others: Vec<&'static Statistic> = self.statistics().collect();
        others.retain(|statistic| {
            statistic.listing == Listing::Everywhere && !listed.contains(statistic)
        });
        show(&Pivot::new(
            &format!("{}_by_model", self.id),
            "Further measures of each model",
            "model",
            &others,
        ))
    }
}

/// `None` where there are no estimates for it.
pub fn table(
    pivot: &Pivot<'_>,
    estimates: &[Estimate],
    context: &Context<'_>,
) -> Result<Option<Table>> {
    let mut long = Vec::new();
    for (place, statistic) in pivot.statistics.iter().enumerate() {
        for estimate in estimates
            .iter()
            .filter(|estimate| estimate.statistic == statistic.name && pivot.takes(estimate))
        {
            let sorts_by = estimate.estimate.filter(|_| place == 0);
            long.push(Long {
                // Coefficients have units of their own, so they keep the order of their formula.
                order: match statistic.form {
                    Form::Coefficient => Some(long.len() as i64),
                    _ => sorts_by.map(|value| order(value, statistic)),
                },
                ..to_long(estimate, pivot, context)
            });
        }
    }
    if long.is_empty() {
        return Ok(None);
    }
    let mut columns = vec![col("lab").first(), col("group").first(), col("n").first()];
    columns.push(col("order").min().fill_null(lit(i64::MAX)));
    columns.extend(
        pivot
            .statistics
            .iter()
            .flat_map(|statistic| spread(statistic)),
    );
    let mut wide = Table::from_records(long)?
        .lazy()
        .group_by(["condition", "detail", "subject"])
        .agg(columns)
        .sort(
            ["condition", "group", "detail", "order", "subject"],
            query::in_order(),
        )
        .collect()?;
    wide.rename("subject", pivot.subject.into())?;
    if let Some(detail) = pivot.detail {
        wide.rename("detail", detail.into())?;
    }
    Table::new(pivot.name, pivot.description, fields(pivot), &wide).map(Some)
}

fn to_long<'a>(estimate: &'a Estimate, pivot: &Pivot<'_>, context: &'a Context<'_>) -> Long<'a> {
    let model = Some(estimate.subject.as_str()).filter(|_| pivot.is_of_models);
    Long {
        statistic: &estimate.statistic,
        subject: &estimate.subject,
        detail: &estimate.detail,
        lab: model.and_then(|model| context.labs.get(model).copied()),
        group: model.and_then(|model| context.loaded_ratings()?.group_of(model)),
        condition: &estimate.condition,
        estimate: estimate.estimate,
        low: estimate.conf_low,
        high: estimate.conf_high,
        n: estimate.n,
        order: None,
    }
}

/// Rounded, so that values that differ only in their last bits tie.
fn order(value: f64, statistic: &Statistic) -> i64 {
    let direction = if statistic.form == Form::Rank {
        1.0
    } else {
        -1.0
    };
    (direction * value / TOLERANCE).round() as i64
}

fn kind(statistic: &Statistic) -> Kind {
    if matches!(statistic.form, Form::Count | Form::Rank) {
        Kind::Integer
    } else {
        Kind::Number
    }
}

/// The names of a statistic's columns: its estimate, and its interval's ends.
pub fn column_names(statistic: &Statistic) -> [String; 3] {
    ["", "_low", "_high"].map(|suffix| format!("{}{suffix}", statistic.name))
}

fn spread(statistic: &Statistic) -> Vec<Expr> {
    let data_type = if kind(statistic) == Kind::Integer {
        DataType::Int64
    } else {
        DataType::Float64
    };
    let is_own = col("statistic").eq(lit(&*statistic.name));
    let parts = ["estimate", "low", "high"]
        .into_iter()
        .zip(column_names(statistic));
    parts
        .map(|(part, name)| {
            col(part)
                .filter(is_own.clone())
                .first()
                .cast(data_type.clone())
                .alias(name)
        })
        .collect()
}

fn fields(pivot: &Pivot<'_>) -> Vec<Field> {
    let mut fields = vec![text(pivot.subject, "What the row is about")];
    fields.extend(pivot.detail.map(|detail| text(detail, "The further split")));
    fields.extend([
        text("lab", "Who made the model"),
        text("group", "Its round robin"),
        text("condition", "The variant of the experiment"),
    ]);
    let subject = format!("the {}", pivot.subject);
    let detail = pivot
        .detail
        .map(|detail| format!("the {detail}"))
        .unwrap_or_default();
    for statistic in pivot.statistics {
        let label = capitalized(&statistic.phrase(&subject, &detail));
        let descriptions = [
            &label,
            "The interval's lower end",
            "The interval's upper end",
        ];
        for (name, description) in column_names(statistic).into_iter().zip(descriptions) {
            fields.push(Field::named(name, kind(statistic), description.to_owned()));
        }
    }
    fields.push(integer(
        "n",
        "How many raters, trials or cells the first number rests on",
    ));
    fields
}
