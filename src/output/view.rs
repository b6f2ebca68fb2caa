//! A table rounded for people, and set for the terminal, Markdown, HTML or LaTeX.

use comfy_table::presets::UTF8_HORIZONTAL_ONLY;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement};

use crate::base::escape;
use crate::results::{Form, Results, format};
use crate::table::old::{Row, Table};
use crate::table::{Field, Kind, Value};

#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub text: String,
    /// Shown after the text, in brackets.
    pub interval: Option<String>,
    /// What a numeric cell sorts by.
    pub order: Option<f64>,
    /// The estimate that the cell shows, if it shows one.
    pub key: Option<String>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    fn whole(&self) -> String {
        self.interval.as_ref().map_or_else(
            || self.text.clone(),
            |interval| format!("{} ({interval})", self.text),
        )
    }
}

#[derive(Debug, Clone, Default)]
pub struct View {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// The columns that hold a column's interval, by the naming of the results' tables.
fn interval_columns(table: &Table, name: &str) -> Option<[String; 2]> {
    let stem = if name == "estimate" { "conf" } else { name };
    Some([format!("{stem}_low"), format!("{stem}_high")])
        .filter(|ends| ends.iter().all(|end| table.position(end).is_some()))
}

fn form(field: &Field, row: Row<'_>, results: Option<&Results>) -> Form {
    let of_key = || {
        results?
            .get(row.text("key"))
            .map(|estimate| estimate.statistic.as_str())
    };
    let statistic = match &*field.name {
        "p_value" | "p_holm" => return Form::Probability,
        name if name.ends_with("_share") => return Form::Share,
        "estimate" | "std_error" | "lowest" | "highest" | "before" | "after" => {
            of_key().unwrap_or(row.text("statistic"))
        }
        name => name,
    };
    results.map_or(Form::Number, |results| results.statistic(statistic).form)
}

/// A column's name as people read it.
pub fn heading(name: &str) -> String {
    name.replace("bradley_terry", "Bradley-Terry")
        .replace('_', " ")
}

impl View {
    /// Joins each number to its interval.
    pub fn new(table: &Table, results: Option<&Results>, decimals: Option<usize>) -> Self {
        let ends: Vec<String> = table
            .fields()
            .iter()
            .filter_map(|field| interval_columns(table, &field.name))
            .flatten()
            .collect();
        let fields: Vec<&Field> = table
            .fields()
            .iter()
            .filter(|field| field.name != "conf_level" && !ends.contains(&field.name.to_string()))
            .collect();
        let cell = |row: Row<'_>, field: &Field| {
            let form = if field.kind == Kind::Integer {
                Form::Count
            } else {
                form(field, row, results)
            };
            let decimals = decimals
                .or(field.name.starts_with("error_").then_some(4))
                .filter(|_| !matches!(form, Form::Count | Form::Rank));
            let interval = interval_columns(table, &field.name)
                .and_then(|[low, high]| Some([row.number(&low)?, row.number(&high)?]));
            match row.get(&field.name) {
                Value::List(list) => Cell::text(crate::base::spelling::listed(list.iter())),
                Value::Flag(flag) => Cell::text(if flag { "yes" } else { "no" }),
                value => Cell {
                    text: value.number().map_or_else(
                        || value.to_string(),
                        |number| format::with_unit(number, form, decimals),
                    ),
                    interval: interval.map(|ends| format::range(ends, form, decimals)),
                    order: value.number(),
                    key: None,
                },
            }
        };
        let rows = table
            .rows()
            .map(|row| fields.iter().map(|field| cell(row, field)).collect())
            .collect();
        Self {
            caption: table.description.clone(),
            header: fields.iter().map(|field| heading(&field.name)).collect(),
            rows,
        }
        .finished(results)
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
        self.rows
            .iter_mut()
            .for_each(|row| row.retain(|_| keep.next() == Some(true)));
        let Some(results) = results else { return self };
        if self
            .rows
            .iter()
            .flatten()
            .any(|cell| cell.interval.is_some())
        {
            self.caption += &format!(", with {} intervals", format::level(results.run.level()));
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

    /// `number` sets a cell that shows an estimate, given its key and its content.
    pub fn html(&self, number: &dyn Fn(&str, &str) -> String) -> String {
        let class = |column: usize| {
            if self.is_numeric(column) {
                " class=\"figures\""
            } else {
                ""
            }
        };
        let classes: Vec<&str> = (0..self.header.len()).map(class).collect();
        let header: String = self
            .header
            .iter()
            .zip(&classes)
            .map(|(name, class)| format!("<th scope=\"col\"{class}>{}</th>", escape::html(name)))
            .collect();
        let cell = |(cell, class): (&Cell, &&str)| {
            let interval = cell
                .interval
                .as_ref()
                .map(|interval| format!(" <small>({})</small>", escape::html(interval)));
            let content = escape::html(&cell.text) + &interval.unwrap_or_default();
            let order = cell
                .order
                .map(|order| format!(" data-order=\"{order}\""))
                .unwrap_or_default();
            let class = if cell.text.len() > 48 {
                " class=\"passage\""
            } else {
                class
            };
            format!(
                "<td{class}{order}>{}</td>",
                cell.key
                    .as_ref()
                    .map_or_else(|| content.clone(), |key| number(key, &content))
            )
        };
        let rows: String = self
            .rows
            .iter()
            .map(|row| {
                format!(
                    "<tr>{}</tr>\n",
                    row.iter().zip(&classes).map(cell).collect::<String>()
                )
            })
            .collect();
        format!(
            "<table>\n<caption>{}</caption>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table>\n",
            escape::html(&self.caption)
        )
    }
}

impl Results {
    /// A table by name, `estimates` and `problems` included.
    pub(crate) fn any_table(
        &self,
        name: &str,
    ) -> crate::base::error::Result<std::borrow::Cow<'_, Table>> {
        let names = || {
            ["estimates", "problems"]
                .into_iter()
                .chain(self.tables.iter().map(|table| table.name.as_str()))
        };
        let unknown = || {
            let all = names().collect::<Vec<_>>().join(", ");
            let near = crate::base::spelling::nearest(name, names())
                .map(|near| format!("did you mean \"{near}\"? "))
                .unwrap_or_default();
            crate::base::error::Error::new(format!("these results have no table \"{name}\""))
                .help(format!("{near}The tables are {all}"))
        };
        match name {
            "estimates" => Ok(std::borrow::Cow::Owned(crate::results::estimate::to_table(
                &self.estimates,
            ))),
            "problems" => Ok(std::borrow::Cow::Borrowed(&self.problems)),
            _ => self
                .table(name)
                .map(std::borrow::Cow::Borrowed)
                .ok_or_else(unknown),
        }
    }
}
