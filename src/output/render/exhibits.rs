//! The functions that give a table or a figure.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::value::{Kwargs, ValueKind};
use polars::prelude::IdxCa;

use super::rankings::in_prose;
use super::{Filled, Markup, Source, numbers};
use crate::base::error::Error;
use crate::base::messages::ResultsFault;
use crate::base::spelling::{keyword, sha256};
use crate::output::figures::{self, Colouring, Figure, WIDE};
use crate::output::view::{View, interval_names};
use crate::table::{self, Table};

/// One name or a list of them. What `top` gives stands for its models.
fn names(given: &Value) -> Filled<Vec<String>> {
    let items: Vec<Value> = if given.kind() == ValueKind::Seq {
        given.try_iter()?.collect()
    } else {
        vec![given.clone()]
    };
    let model = |item: Value| {
        item.get_attr("model")
            .ok()
            .filter(|model| !model.is_undefined())
            .unwrap_or(item)
    };
    Ok(items
        .into_iter()
        .map(|item| model(item).to_string())
        .collect())
}

/// The named columns, each with its interval. A column's heading also names it.
fn with_columns(table: &Table, wanted: &[String]) -> Filled<Table> {
    let all = || table.fields().iter().map(|field| &*field.name);
    let mut chosen = Vec::new();
    for name in wanted {
        let column = all()
            .find(|own| *own == keyword(name))
            .ok_or_else(|| Error::unknown_name("column", name, all()))?;
        chosen.push(column);
        chosen.extend(all().filter(|own| {
            interval_names(column).iter().any(|end| end == own)
                && !wanted.iter().any(|name| name == own)
        }));
    }
    Ok(table.select(&chosen)?)
}

impl Source {
    /// The first so many rows, or those of these subjects, in that order.
    fn with_rows(&self, table: &Table, wanted: &Value) -> Filled<Table> {
        if let Some(count) = wanted.as_usize() {
            return Ok(table.head(count));
        }
        let subjects: Vec<String> = table
            .rows()
            .map(|row| self.results.name(row[0].text()).to_owned())
            .collect();
        let mut places = Vec::new();
        for name in names(wanted)? {
            let printed = self.printed_name(&name).unwrap_or(&name);
            if !subjects.iter().any(|subject| subject == printed) {
                return Err(
                    Error::unknown_name("row", &name, subjects.iter().map(String::as_str)).into(),
                );
            }
            places.extend(
                subjects
                    .iter()
                    .zip(0..)
                    .filter(|(subject, _)| *subject == printed)
                    .map(|(_, place)| place),
            );
        }
        let frame = table
            .frame()
            .take(&IdxCa::from_vec("".into(), places))
            .map_err(Error::from)?;
        Ok(table.with_frame(&frame)?)
    }

    /// A table's columns are named after their statistics.
    fn note_use_of(&self, table: &Table) {
        let has = |column: &str| table.fields().iter().any(|field| field.name == column);
        let shown = self
            .results
            .estimates
            .iter()
            .filter(|estimate| has("key") || has(&estimate.statistic));
        self.taken()
            .keys
            .extend(shown.map(|estimate| estimate.key.clone()));
    }

    pub fn table(&self, name: &str, decimals: Option<usize>, named: Kwargs) -> Filled<String> {
        let mut table = self.results.any_table(name)?;
        if let Some(rows) = named.get::<Option<Value>>("rows")? {
            table = self.with_rows(&table, &rows)?;
        }
        if let Some(columns) = named.get::<Option<Value>>("columns")? {
            table = with_columns(&table, &names(&columns)?)?;
        }
        if let Some(caption) = named.get::<Option<&str>>("caption")? {
            caption
                .trim_end_matches('.')
                .clone_into(&mut table.description);
        }
        let headings: Option<Vec<String>> = named.get("headings")?;
        self.note_use_of(&table);
        let mut view = View::new(
            &table,
            Some(&self.results),
            numbers::decimals(decimals, &named)?,
        );
        if let Some(headings) = headings {
            if headings.len() != view.header.len() {
                return Err(Error::new(ResultsFault::HeadingsDoNotFit {
                    headings: headings.len(),
                    columns: view.header.len(),
                })
                .into());
            }
            view.header = headings;
        }
        Ok(self.markup.table(view))
    }

    fn cell(&self, value: &table::Value<'_>) -> Value {
        match value {
            table::Value::Missing => Value::from(()),
            table::Value::Text(text) => self.text(self.results.name(text)),
            table::Value::Number(number) => Value::from(*number),
            table::Value::Integer(integer) => Value::from(*integer),
            table::Value::Flag(flag) => Value::from(*flag),
            table::Value::List(list) => {
                in_prose(list.iter().map(|name| self.text(self.results.name(name))))
            }
        }
    }

    pub fn rows(&self, name: &str) -> Filled<Vec<Value>> {
        let table = self.results.any_table(name)?;
        self.note_use_of(&table);
        let rows = table.rows().map(|row| {
            let cells = table
                .fields()
                .iter()
                .zip(&row)
                .map(|(field, value)| (field.name.to_string(), self.cell(value)));
            Value::from(cells.collect::<BTreeMap<String, Value>>())
        });
        Ok(rows.collect())
    }

    fn colouring(&self, figure: &Figure, named: &Kwargs) -> Filled<Colouring> {
        if let Some(given) = named.get::<Option<Value>>("highlight")? {
            let mut printed = Vec::new();
            for name in names(&given)? {
                let own = self.printed_name(&name).unwrap_or(&name);
                if !figure.names().contains(&own) {
                    return Err(
                        Error::unknown_name("name in that figure", &name, figure.names()).into(),
                    );
                }
                printed.push(own.to_owned());
            }
            return Ok(Colouring::Highlight(printed));
        }
        match named.get::<Option<&str>>("colour")?.or(named.get("color")?) {
            None => Ok(Colouring::Usual),
            Some("lab") if figure.has_labs() => Ok(Colouring::ByLab),
            Some(other) => Err(Error::unknown_name(
                "colouring of that figure by",
                other,
                figure.has_labs().then_some("lab"),
            )
            .into()),
        }
    }

    fn placed(&self, figure: &Figure, colouring: &Colouring) -> Filled<String> {
        let drawn = figure.draw(WIDE, colouring);
        self.taken().keys.extend(drawn.keys);
        if self.markup == Markup::Html {
            return Ok(format!("<figure>\n{}</figure>\n", drawn.svg));
        }
        let (picture, mut taken) = (figure.png(colouring)?, self.taken());
        let mut path = format!("{}/{}.png", self.folder, figure.name);
        if taken
            .pictures
            .get(&path)
            .is_some_and(|other| *other != picture)
        {
            path = format!(
                "{}/{}_{}.png",
                self.folder,
                figure.name,
                &sha256(&picture)[..6]
            );
        }
        taken.pictures.insert(path.clone(), picture);
        Ok(match self.markup {
            Markup::Tex => format!("\\includegraphics[width=\\linewidth]{{{path}}}"),
            _ => format!(
                "![{}]({path})",
                self.markup.escape(&figure.description(colouring))
            ),
        })
    }

    pub fn figure(&self, name: &str, named: Kwargs) -> Filled<String> {
        let mut figure = figures::named(&self.results, name)?;
        let colouring = self.colouring(&figure, &named)?;
        if let Some(title) = named.get("title")? {
            figure.title = title;
        }
        named.assert_all_used()?;
        self.placed(&figure, &colouring)
    }
}
