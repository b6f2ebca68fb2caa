//! The rows behind the estimates, with the words that each was read from.

mod passage;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use polars::prelude::{DataType, NULL, col, lit, when};
pub use scope::{Scope, Test};
use scope::{Wanted, detail_column};

use super::filters::{Also, Filters};
use crate::base::error::{Error, Result};
use crate::base::messages::ResultsFault;
use crate::base::spelling::{keyword, sha256};
use crate::results::{Estimate, Results};
use crate::study::schema::{MODELS, ORIGIN, PROSE, RANKINGS, RATINGS, RESPONSES, Schema};
use crate::table::{Cells, Table, Value, query, record, text};

/// The column that says why most statistics leave a row out.
pub const SET_APART: &str = "set_apart";

/// One of the study's tables, without the rows that the flags leave out.
pub struct Sheet {
    pub schema: &'static Schema,
    pub table: Table,
    conditions: BTreeSet<String>,
    details: BTreeSet<String>,
}

impl Sheet {
    fn new(schema: &'static Schema, table: Table, filters: &Filters) -> Result<Self> {
        let table = match filters.keeps_also(schema, Also::Both) {
            Some(is_kept) => table.filter(is_kept)?,
            None => table,
        };
        let mut why = lit(NULL).cast(DataType::String);
        for (is_so, reason) in [
            (filters.has_false_name(schema), "false name"),
            (filters.is_of_reference(schema), "reference"),
        ] {
            why = is_so.map_or(why.clone(), |is_so| {
                when(is_so).then(lit(reason)).otherwise(why)
            });
        }
        let fields = [
            table.fields(),
            &[text(SET_APART, "Why most statistics leave the row out")],
        ]
        .concat();
        let frame = table.lazy().with_column(why.alias(SET_APART)).collect()?;
        let table = Table::new(schema.name, schema.description, fields, &frame)?;
        let mut conditions = query::distinct(&frame, &["condition"])?;
        if frame.column("condition")?.has_nulls() {
            conditions.insert(String::new());
        }
        let details = query::distinct(&frame, detail_column(schema).as_slice())?;
        Ok(Self {
            schema,
            table: table.without_empty_columns()?,
            conditions,
            details,
        })
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.table.fields().iter().map(|field| &*field.name)
    }
}

record! {
    struct Response {
        model: String,
        text: String,
        evidence: String,
        source_file: String,
        source_line: Option<usize>,
        source_record: Option<usize>,
    }
}

record! {
    struct Profile {
        model: String,
        lab: Option<String>,
        tags: Vec<String>,
    }
}

/// A file, a line, and a record of that line.
type Place = (String, Option<usize>, Option<usize>);

pub struct Reply {
    pub model: String,
    pub text: String,
    read: Vec<Range<usize>>,
}

/// One row of a sheet.
pub struct Row<'a> {
    pub sheet: &'a Sheet,
    /// In the order of the sheet's columns.
    pub cells: Vec<Value<'a>>,
    /// The place among the evidence's replies of the one that it was read from.
    pub reply: Option<usize>,
    evidence: &'a Evidence,
}

impl Row<'_> {
    pub fn get(&self, column: &str) -> &Value<'_> {
        let place = self.sheet.column_names().position(|name| name == column);
        place.map_or(&Value::Missing, |place| &self.cells[place])
    }

    pub fn speaker(&self) -> &str {
        self.get(self.sheet.schema.roles().0).text()
    }

    /// The one model that it judges.
    pub fn about(&self) -> &str {
        match self.sheet.schema.roles().1 {
            [only] => self.get(only).text(),
            _ => "",
        }
    }

    pub fn whole_reply(&self) -> &str {
        self.reply
            .map_or("", |place| &self.evidence.replies[place].text)
    }

    /// The comment, reason or text that is a column of the row.
    pub fn own_words(&self) -> &str {
        let mut texts = PROSE
            .into_iter()
            .chain(["answer"])
            .map(|column| self.get(column).text());
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// What can be quoted: its own words, or else the reply, or this row's entry in a reply about many.
    pub fn words(&self) -> &str {
        match (self.own_words(), self.entry()) {
            ("", Some(entry)) => &self.whole_reply()[entry],
            ("", None) => self.whole_reply(),
            (words, _) => words,
        }
    }

    pub fn entry(&self) -> Option<Range<usize>> {
        let reply = &self.evidence.replies[self.reply?];
        let about = match self.sheet.schema.name {
            "ratings" => self.about(),
            "nominations" => self.get("question").text(),
            "texts" => self.own_words(),
            _ => return None,
        };
        let aliases = self
            .evidence
            .aliases
            .get(about)
            .into_iter()
            .flatten()
            .map(String::as_str);
        passage::entry(
            &reply.text,
            &reply.read,
            &Vec::from_iter([about].into_iter().chain(aliases)),
        )
    }

    /// The places in the reply that it was read from.
    pub fn marks(&self) -> Vec<Range<usize>> {
        match (self.entry(), self.reply) {
            (Some(entry), _) => vec![entry],
            (None, Some(place)) => self.evidence.replies[place].read.clone(),
            (None, None) => Vec::new(),
        }
    }

    pub fn passage(&self) -> String {
        let passages: Vec<&str> = self
            .marks()
            .into_iter()
            .map(|place| &self.whole_reply()[place])
            .collect();
        passages.join("\n")
    }

    /// Made from what the row says, so that a quotation of changed data is an error, and not other words.
    pub fn id(&self) -> String {
        let fields = self
            .sheet
            .schema
            .fields
            .iter()
            .filter(|field| field.name != "condition");
        let said: Vec<String> = fields
            .map(|field| self.get(&field.name).to_string())
            .collect();
        let content = format!(
            "{}\n{}\n{}",
            self.sheet.schema.name,
            said.join("\t"),
            self.words()
        );
        sha256(content.as_bytes())[..12].to_owned()
    }

    /// "ratings.csv, line 18".
    pub fn place(&self) -> String {
        let [file, line] = [0, 1].map(|part| self.get(&ORIGIN[part].name));
        if line.is_missing() {
            file.to_string()
        } else {
            format!("{file}, line {line}")
        }
    }
}

pub struct Evidence {
    pub sheets: Vec<Sheet>,
    pub replies: Vec<Reply>,
    pub has_words: bool,
    by_place: foldhash::HashMap<Place, usize>,
    /// The models of each lab and tag, by its keyword.
    groups: BTreeMap<String, Vec<String>>,
    aliases: BTreeMap<String, Vec<String>>,
    has_diagonal: bool,
}

impl Evidence {
    /// `None` where the results hold no rows.
    pub fn of(results: &Results) -> Result<Option<Self>> {
        let Some(study) = results.kept_rows() else {
            return Ok(None);
        };
        let filters = Filters::new(study, &results.settings, &study.labs()?)?;
        let mut evidence = Self {
            sheets: Vec::new(),
            replies: Vec::new(),
            has_words: results.settings.with_replies,
            by_place: foldhash::HashMap::default(),
            groups: BTreeMap::new(),
            aliases: results.run.aliases.clone(),
            has_diagonal: study.has_row(&RATINGS, col("rater").eq(col("target")))?,
        };
        for table in study.for_results(evidence.has_words)? {
            match Schema::named(&table.name) {
                None if table.name == RESPONSES => evidence.add_replies(table.records()?),
                Some(schema) if *schema == MODELS => evidence.add_groups(table.records()?),
                // Its statistics rest on the duels that follow from it.
                Some(schema) if *schema != RANKINGS => {
                    evidence.sheets.push(Sheet::new(schema, table, &filters)?)
                }
                _ => {}
            }
        }
        Ok(Some(evidence))
    }

    pub fn required(results: &Results) -> Result<Self> {
        Self::of(results)?.ok_or_else(|| Error::new(ResultsFault::NoRowsKept))
    }

    fn add_replies(&mut self, responses: Vec<Response>) {
        for Response {
            model,
            text,
            evidence,
            source_file,
            source_line,
            source_record,
        } in responses
        {
            self.by_place.insert(
                (source_file, source_line, source_record),
                self.replies.len(),
            );
            self.replies.push(Reply {
                model,
                read: passage::places(&text, &evidence),
                text,
            });
        }
    }

    fn add_groups(&mut self, profiles: Vec<Profile>) {
        for Profile { model, lab, tags } in profiles {
            for group in lab.into_iter().chain(tags) {
                self.groups
                    .entry(keyword(&group))
                    .or_default()
                    .push(model.clone());
            }
        }
    }

    pub fn sheet(&self, schema: &Schema) -> Option<&Sheet> {
        self.sheets.iter().find(|sheet| sheet.schema == schema)
    }

    pub fn scopes(&self, estimate: &Estimate, results: &Results) -> Vec<Scope> {
        let estimate = results.origin(estimate);
        let statistic = results.statistic(estimate);
        let members = self
            .groups
            .get(&keyword(&estimate.subject))
            .cloned()
            .unwrap_or_default();
        let wanted = Wanted {
            estimate,
            statistic,
            results,
            members,
            has_diagonal: self.has_diagonal,
        };
        let count = if statistic.behind.is_first_table {
            1
        } else {
            usize::MAX
        };
        let sheets = statistic
            .tables
            .iter()
            .take(count)
            .filter_map(|schema| self.sheet(schema));
        sheets.filter_map(|sheet| wanted.scope(sheet)).collect()
    }

    /// A sheet's rows that pass every test.
    pub fn rows<'a>(
        &'a self,
        sheet: &'a Sheet,
        tests: &'a [Test],
    ) -> impl Iterator<Item = Row<'a>> {
        let columns = sheet.table.columns();
        let by_name: foldhash::HashMap<&str, Cells<'a>> =
            sheet.column_names().zip(columns.iter().copied()).collect();
        let passing = (0..sheet.table.len()).filter(move |&row| {
            let cell = |name: &str| {
                by_name
                    .get(name)
                    .map(|cells| cells.get(row).to_string())
                    .unwrap_or_default()
            };
            tests.iter().all(|test| test.passes(&cell))
        });
        passing
            .map(move |row| self.row(sheet, columns.iter().map(|cells| cells.get(row)).collect()))
    }

    fn row<'a>(&'a self, sheet: &'a Sheet, cells: Vec<Value<'a>>) -> Row<'a> {
        let mut row = Row {
            sheet,
            cells,
            reply: None,
            evidence: self,
        };
        if !self.replies.is_empty() {
            let [line, record] = [1, 2].map(|part| {
                row.get(&ORIGIN[part].name)
                    .number()
                    .map(|number| number as usize)
            });
            row.reply = self
                .by_place
                .get(&(row.get(&ORIGIN[0].name).to_string(), line, record))
                .copied();
        }
        row
    }

    pub fn all_rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.sheets.iter().flat_map(|sheet| self.rows(sheet, &[]))
    }

    pub fn within<'a>(&'a self, scopes: &'a [Scope]) -> impl Iterator<Item = Row<'a>> {
        scopes.iter().flat_map(|Scope(table, tests)| {
            let sheets = self
                .sheets
                .iter()
                .filter(move |sheet| sheet.schema.name == *table);
            sheets.flat_map(|sheet| self.rows(sheet, tests))
        })
    }
}
