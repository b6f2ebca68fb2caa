//! `datapackage.json`: every CSV file and column, described by the Frictionless Data Package standard.

use serde_json::{Value, json};

use crate::base::folder::to_json;
use crate::results::Results;
use crate::results::words::SIMULATED;
use crate::table::Table;
use crate::table::{Field, Kind};

fn field(field: &Field) -> Value {
    let (kind, note) = match field.kind {
        Kind::Text => ("string", ""),
        Kind::List => ("string", ", separated by |"),
        Kind::Number => ("number", ""),
        Kind::Integer => ("integer", ""),
        Kind::Flag => ("boolean", ""),
    };
    json!({"name": field.name, "type": kind, "description": format!("{}{note}", field.description)})
}

fn resource(table: &Table, folder: &str) -> Value {
    json!({
        "name": table.name,
        "path": format!("{folder}{}.csv", table.name),
        "description": table.description,
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ","},
        "schema": {"fields": table.fields().iter().map(field).collect::<Value>()},
    })
}

pub fn describe(results: &Results, estimates: &Table) -> String {
    let run = &results.run;
    let mut resources = vec![resource(estimates, ""), resource(&results.problems, "")];
    resources[0]["schema"]["primaryKey"] = json!(["key"]);
    resources.extend(
        results
            .tables
            .iter()
            .map(|table| resource(table, "tables/")),
    );
    let notes = [
        run.simulated.then_some(SIMULATED),
        Some(
            "A text that starts with = + - or @ has an apostrophe before it; the Parquet files hold it exactly.",
        ),
    ];
    let mut package = json!({
        "name": "mirrortest-results",
        "profile": "tabular-data-package",
        "title": run.title.as_deref().unwrap_or("Results"),
        "description": notes.into_iter().flatten().collect::<Vec<_>>().join(" "),
        "resources": resources,
    });
    if let Some(credit) = &run.credit {
        package["sources"] = json!([{"title": credit}]);
    }
    to_json(&package)
}
