//! A table rounded for people, and set for the terminal, Markdown, HTML or LaTeX.

use comfy_table::presets::UTF8_HORIZONTAL_ONLY;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement};

use serde::Serialize;

use crate::analysis::evidence::Scope;
use crate::base::escape;
use crate::base::spelling::listed;
use crate::results::words::capitalized;
use crate::results::{Estimate, Form, Results, format};
use crate::stats::Status;
use crate::study::schema::ROLES;
use crate::table::{Cells, Field, Kind, Table, Value};

/// What a number leads to in the report.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lead {
    Key(String),
    /// A scope, as JSON.
    Rows(String),
}

impl Lead {
    pub fn key(&self) -> Option<&String> {
        if let Self::Key(key) = self {
            Some(key)
        } else {
            None
        }
    }

    pub fn rows(scope: &Scope) -> Self {
        Self::Rows(serde_json::json!(scope).to_string())
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// Shown after the text, in brackets.
    pub interval: Option<String>,
    /// What a numeric cell sorts by.
    pub order: Option<f64>,
    pub lead: Option<Lead>,
    /// The id of the page of the model that it names.
    pub page: Option<String>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn count(count: usize) -> Self {
        Self {
            order: Some(count as f64),
            ..Self::text(count.to_string())
        }
    }

    pub fn of_estimate(estimate: &Estimate, results: &Results, decimals: Option<usize>) -> Self {
        let Some(value) = estimate.estimate else {
            return Self::text("none");
        };
        let form = results.form(estimate);
        Self {
            text: format::with_unit(value, form, decimals),
            interval: estimate
                .interval()
                .map(|ends| format::range(ends, form, decimals)),
            order: Some(value),
            lead: Some(Lead::Key(estimate.key.clone())),
            page: None,
        }
    }

    pub fn whole(&self) -> String {
        self.interval.as_ref().map_or_else(
            || self.text.clone(),
            |interval| format!("{} ({interval})", self.text),
        )
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct View {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// A table's columns by name, with what is needed to round their numbers.
struct Source<'a> {
    columns: foldhash::HashMap<&'a str, Cells<'a>>,
    results: Option<&'a Results>,
    decimals: Option<usize>,
}

/// The columns that would hold a column's interval, by the naming of the results' tables.
pub fn interval_names(name: &str) -> [String; 2] {
    let stem = if name == "estimate" { "conf" } else { name };
    [format!("{stem}_low"), format!("{stem}_high")]
}

impl<'a> Source<'a> {
    fn interval(&self, name: &str) -> Option<[Cells<'a>; 2]> {
        let [low, high] = interval_names(name).map(|end| self.columns.get(end.as_str()).copied());
        Some([low?, high?])
    }

    /// A model goes by its label.
    fn name<'b>(&'b self, field: &Field, text: &'b str) -> &'b str {
        const OTHER_ROLES: [&str; 7] = [
            "rival",
            "other",
            "chosen",
            "guess",
            "members",
            "authors",
            "typical_author",
        ];
        let is_of_models = ROLES
            .into_iter()
            .chain(OTHER_ROLES)
            .any(|role| role == field.name);
        self.results
            .filter(|_| is_of_models)
            .map_or(text, |results| results.name(text))
    }

    /// A column is named after its statistic, or its row has the key of an estimate.
    fn form(&self, field: &Field, row: usize) -> Option<Form> {
        match &*field.name {
            _ if field.kind == Kind::Integer => Some(Form::Count),
            "p_value" | "p_holm" => Some(Form::Probability),
            "power" => Some(Form::Share),
            "std_error" if !self.columns.contains_key("key") => Some(Form::Coefficient),
            "estimate" | "std_error" | "lowest" | "highest" | "before" | "after" => {
                let results = self.results?;
                Some(results.form(results.get(self.columns.get("key")?.get(row).text())?))
            }
            name => Some(self.results?.run.statistics.get(name)?.form),
        }
    }

    fn cell(&self, field: &Field, interval: Option<[Cells<'a>; 2]>, row: usize) -> Cell {
        let value = self.columns[&*field.name].get(row);
        let number = match (&value, value.number()) {
            (Value::List(list), _) => {
                return Cell::text(listed(list.iter().map(|name| self.name(field, name))));
            }
            (Value::Text(text), _) => return Cell::text(self.name(field, text)),
            (&Value::Flag(flag), _) => return Cell::text(if flag { "yes" } else { "no" }),
            (_, None) => return Cell::text(value.to_string()),
            (_, Some(number)) => number,
        };
        let form = self.form(field, row).unwrap_or(Form::Number);
        let decimals = match (form, &*field.name) {
            (Form::Count | Form::Rank, _) => None,
            (_, "error_low" | "error_high") => self.decimals.or(Some(4)),
            _ => self.decimals,
        };
        let ends = interval
            .and_then(|[low, high]| Some([low.get(row).number()?, high.get(row).number()?]));
        Cell {
            text: format::with_unit(number, form, decimals),
            interval: ends.map(|ends| format::range(ends, form, decimals)),
            order: Some(number),
            ..Cell::default()
        }
    }
}

/// A column's name as people read it.
pub fn heading(name: &str, results: Option<&Results>) -> String {
    let declared = results.and_then(|results| results.run.statistics.get(name)?.heading);
    declared.map_or_else(|| name.replace('_', " "), str::to_owned)
}

fn estimate_row(estimate: &Estimate, results: &Results, decimals: Option<usize>) -> Vec<Cell> {
    let p_value = estimate.p_value.map(|p| Cell {
        order: Some(p),
        ..Cell::text(format::value(p, Form::Probability, None))
    });
    vec![
        Cell::text(capitalized(
            results.phrase(estimate).trim_start_matches("the "),
        )),
        Cell::of_estimate(estimate, results, decimals),
        p_value.unwrap_or_default(),
        estimate.n.map(Cell::count).unwrap_or_default(),
        Cell::text(if estimate.has_status(Status::Ok) {
            ""
        } else {
            results.absence(estimate)
        }),
    ]
}

impl View {
    /// Joins each number to its interval.
    pub fn new(table: &Table, results: Option<&Results>, decimals: Option<usize>) -> Self {
        let names = table.fields().iter().map(|field| &*field.name);
        let source = Source {
            columns: names.clone().zip(table.columns()).collect(),
            results,
            decimals,
        };
        let mut hidden: Vec<String> = names
            .filter(|name| source.interval(name).is_some())
            .flat_map(interval_names)
            .collect();
        hidden.push("conf_level".to_owned());
        let shown = table
            .fields()
            .iter()
            .filter(|field| !hidden.iter().any(|name| *name == field.name));
        let shown: Vec<_> = shown
            .map(|field| (field, source.interval(&field.name)))
            .collect();
        let rows = (0..table.len()).map(|row| {
            shown
                .iter()
                .map(|&(field, interval)| source.cell(field, interval, row))
                .collect()
        });
        let header = shown
            .iter()
            .map(|(field, _)| heading(&field.name, results))
            .collect();
        Self {
            caption: table.description.clone(),
            header,
            rows: rows.collect(),
        }
        .finished(results)
    }

    /// Estimates in words, one to a row.
    pub fn of_estimates(
        estimates: &[&Estimate],
        caption: &str,
        results: &Results,
        decimals: Option<usize>,
    ) -> Self {
        let header = ["measure", "estimate", "p", "n", "note"]
            .map(str::to_owned)
            .to_vec();
        let rows = estimates
            .iter()
            .map(|estimate| estimate_row(estimate, results, decimals))
            .collect();
        Self {
            caption: caption.to_owned(),
            header,
            rows,
        }
        .finished(Some(results))
    }

    /// Drops empty columns, and says in the caption what the brackets hold and whether the data are simulated.
    pub fn finished(mut self, results: Option<&Results>) -> Self {
        let is_filled: Vec<bool> = (0..self.header.len())
            .map(|column| {
                self.rows.is_empty() || self.rows.iter().any(|row| !row[column].text.is_empty())
            })
            .collect();
        let mut keep = is_filled.iter().cycle().copied();
        self.header.retain(|_| keep.next() == Some(true));
        for row in &mut self.rows {
            row.retain(|_| keep.next() == Some(true));
        }
        let Some(results) = results else { return self };
        if self
            .rows
            .iter()
            .flatten()
            .any(|cell| cell.interval.is_some())
        {
            self.caption += &format!(", with {} intervals", format::level(results.settings.level));
        }
        if results.run.simulated {
            self.caption += " (simulated data)";
        }
        self
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].order.is_some())
    }

    /// The header and the rows as escaped text.
    fn lines(&self, escape: fn(&str) -> String) -> impl Iterator<Item = Vec<String>> {
        let rows = self
            .rows
            .iter()
            .map(move |row| row.iter().map(|cell| escape(&cell.whole())).collect());
        [self.header.iter().map(|name| escape(name)).collect()]
            .into_iter()
            .chain(rows)
    }

    pub fn terminal(&self) -> String {
        let mut table = comfy_table::Table::new();
        let mut lines = self.lines(|text| escape::plain(text).into_owned());
        table
            .load_style(UTF8_HORIZONTAL_ONLY.row_separator(comfy_table::LineStyle::none()))
            .set_content_arrangement(ContentArrangement::Dynamic);
        table
            .set_header(lines.next().unwrap_or_default())
            .add_rows(lines);
        for (_, column) in table
            .column_iter_mut()
            .enumerate()
            .filter(|(index, _)| self.is_numeric(*index))
        {
            column.set_cell_alignment(CellAlignment::Right);
            if self.header.len() <= 8 {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        format!("{}\n{}\n", escape::plain(&self.caption), table.trim_fmt())
    }

    pub fn markdown(&self) -> String {
        let mut lines: Vec<Vec<String>> = self.lines(escape::markdown).collect();
        lines.insert(
            1,
            (0..self.header.len())
                .map(|column| {
                    if self.is_numeric(column) {
                        "--:"
                    } else {
                        "---"
                    }
                    .to_owned()
                })
                .collect(),
        );
        let table: String = lines
            .iter()
            .map(|cells| format!("| {} |\n", cells.join(" | ")))
            .collect();
        format!("{table}\n*{}.*\n", escape::markdown(&self.caption))
    }

    /// A plain `tabular`, which needs no package.
    pub fn latex(&self) -> String {
        let alignment: String = (0..self.header.len())
            .map(|column| if self.is_numeric(column) { 'r' } else { 'l' })
            .collect();
        let mut lines = self
            .lines(escape::tex)
            .map(|cells| cells.join(" & ") + " \\\\\n");
        let header = lines.next().unwrap_or_default();
        let note = format!(
            "\\multicolumn{{{}}}{{l}}{{\\footnotesize {}.}}\n",
            self.header.len(),
            escape::tex(&self.caption)
        );
        format!(
            "\\begin{{tabular}}{{{alignment}}}\n\\hline\n{header}\\hline\n{}\\hline\n{note}\\end{{tabular}}\n",
            lines.collect::<String>()
        )
    }
}

/// A view as the templates take it.
#[derive(Serialize)]
pub struct Shown {
    pub view: View,
    is_folded: bool,
    /// For each column, whether it holds numbers.
    numeric: Vec<bool>,
    markdown: String,
}

impl Shown {
    pub fn new(view: View, is_folded: bool) -> Self {
        let numeric = (0..view.header.len())
            .map(|column| view.is_numeric(column))
            .collect();
        Self {
            markdown: view.markdown(),
            view,
            is_folded,
            numeric,
        }
    }
}
