//! The cells of the results' tables that are no estimates, such as a pair's similarity, for drafts that print them.

use foldhash::{HashMap, HashSet};

use super::amounts::Amount;
use crate::base::spelling::slug;
use crate::results::Results;
use crate::table::Value;

const FEWEST_WORDS: usize = 4;

#[derive(Default)]
pub struct Copies<'a> {
    /// By the slugs of a column and of any text in the row: the table, and the number in that column.
    numbers: HashMap<[String; 2], Vec<(&'a str, f64)>>,
    passages: HashSet<String>,
}

impl<'a> Copies<'a> {
    pub fn of(results: &'a Results) -> Self {
        let mut copies = Self::default();
        for table in &results.tables {
            let is_estimate = |name: &str| {
                results.run.statistics.contains_key(name)
                    || name.ends_with("_low")
                    || name.ends_with("_high")
            };
            for row in table.rows() {
                let texts = row.iter().map(Value::text).filter(|text| !text.is_empty());
                let (passages, labels): (Vec<&str>, Vec<&str>) =
                    texts.partition(|text| text.split(' ').count() >= FEWEST_WORDS);
                let labels = Vec::from_iter(
                    passages
                        .iter()
                        .chain(&labels)
                        .map(|text| slug(results.name(text))),
                );
                copies.passages.extend(passages.into_iter().map(slug));
                for (field, value) in table.fields().iter().zip(&row) {
                    if let Some(number) = value.number().filter(|_| !is_estimate(&field.name)) {
                        copies.add(&field.name, &labels, (&table.name, number));
                    }
                }
            }
        }
        copies
    }

    fn add(&mut self, column: &str, labels: &[String], cell: (&'a str, f64)) {
        for label in labels {
            self.numbers
                .entry([slug(column), label.clone()])
                .or_default()
                .push(cell);
        }
    }

    /// Whether it is a model's own words, whose numbers are not the writer's.
    pub fn has_passage(&self, text: &str) -> bool {
        self.passages.contains(&slug(text))
    }

    /// The table that has this figure in this column, in a row with this label.
    pub fn table_with(&self, column: &str, label: &str, amount: Amount) -> Option<&'a str> {
        let cells = self.numbers.get(&[slug(column), slug(label)])?;
        let agrees = |number: f64| amount.agrees(number) || amount.agrees(100.0 * number);
        cells
            .iter()
            .find(|&&(_, number)| agrees(number))
            .map(|&(table, _)| table)
    }
}
