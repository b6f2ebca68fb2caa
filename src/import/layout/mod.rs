//! Which table a sheet holds, and which of its columns is which.

pub mod advice;
mod matrix;
mod scales;

use std::collections::BTreeSet;

use super::files::{Sheet, is_error_cell};
use super::{ImportOptions, kept, values};
use crate::base::messages::ImportFault;
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::keyword;
use crate::study::schema::{MODELS, MOST_AXES, ORIGIN, RATINGS, SCHEMAS, SELF_RATINGS, Schema};

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Absent,
    Column(usize),
    Constant(String),
    /// A matrix without row labels lists its raters in the order of its columns.
    HeaderInOrder,
}

impl Source {
    fn column(&self) -> Option<usize> {
        match self {
            Source::Column(column) => Some(*column),
            _ => None,
        }
    }
}

/// What the headings of a sheet's columns of scores name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Across {
    Axes,
    Targets,
    Raters,
}

impl Across {
    /// The field that the headings fill.
    pub fn field(self) -> &'static str {
        match self {
            Across::Axes => "axis",
            Across::Targets => "target",
            Across::Raters => "rater",
        }
    }

    /// The field that runs down the side of a matrix. `None` if the sheet is no matrix.
    pub fn side(self) -> Option<&'static str> {
        match self {
            Across::Axes => None,
            Across::Targets => Some("rater"),
            Across::Raters => Some("target"),
        }
    }
}

/// Columns that each hold a score.
pub struct Spread {
    pub across: Across,
    pub columns: Vec<usize>,
}

pub struct Layout {
    pub schema: &'static Schema,
    /// One per field of the schema.
    pub sources: Vec<Source>,
    pub spread: Option<Spread>,
    pub decimals: Decimals,
}

impl Layout {
    /// The place of a field that the schema is known to have.
    pub fn field(&self, name: &str) -> usize {
        self.schema
            .position(name)
            .expect("the schema has this field")
    }

    fn source(&self, name: &str) -> Option<&Source> {
        Some(&self.sources[self.schema.position(name)?])
    }

    /// The sheet's column that holds a field.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.source(name)?.column()
    }

    fn has(&self, name: &str) -> bool {
        self.source(name)
            .is_some_and(|source| *source != Source::Absent)
            || (name == "score" && self.spread.is_some())
    }

    fn uses(&self, column: usize) -> bool {
        self.sources.contains(&Source::Column(column))
    }

    /// Whether a column of the sheet goes into one of ours.
    pub fn reads(&self, column: usize) -> bool {
        self.uses(column) || self.spread_columns().contains(&column)
    }

    fn spread_columns(&self) -> &[usize] {
        self.spread.as_ref().map_or(&[], |spread| &spread.columns)
    }

    fn lacking(&self, names: &[&'static str]) -> Vec<&'static str> {
        names
            .iter()
            .copied()
            .filter(|name| !self.has(name))
            .collect()
    }

    /// The required columns that are not there.
    fn missing(&self) -> Vec<&'static str> {
        let mut missing = self.lacking(self.schema.required);
        let alternatives = self.schema.one_of.iter().map(|names| self.lacking(names));
        if let Some(nearest) = alternatives.min_by_key(Vec::len) {
            missing.extend(nearest);
        }
        missing
    }
}

/// Row numbers that pandas, R and spreadsheets add. They are numeric, but no axis.
fn is_index(name: &str) -> bool {
    let name = keyword(name);
    matches!(
        name.as_str(),
        "" | "index" | "id" | "row" | "no" | "1" | "level_0"
    ) || name.starts_with("unnamed")
        || name.starts_with("index_level")
}

pub fn find_column(header: &[String], name: &str) -> Option<usize> {
    header.iter().position(|column| column == name).or_else(|| {
        header
            .iter()
            .position(|column| keyword(column) == keyword(name))
    })
}

/// Where a sheet has one of the user's own columns. `--set` and `--map` can fill those too.
pub fn source_of_kept(header: &[String], name: &str, options: &ImportOptions) -> Source {
    if let Some((_, value)) = options.set.iter().rfind(|(left, _)| left == name) {
        return Source::Constant(value.clone());
    }
    let mapped = options.map.iter().rfind(|(left, _)| left == name);
    let column = mapped
        .and_then(|(_, theirs)| find_column(header, theirs))
        .or_else(|| find_column(header, name));
    column.map_or(Source::Absent, Source::Column)
}

/// The headings of the columns of numbers that the layout does not read.
pub fn further_numbers(sheet: &Sheet, layout: &Layout) -> Vec<String> {
    let mut headings = Vec::new();
    for (column, heading) in sheet.header.iter().enumerate() {
        let cells = sheet.sample.iter().map(|row| row.cell(column));
        let given: Vec<&str> = cells.filter(|cell| !values::is_missing(cell)).collect();
        let numbers = given
            .iter()
            .filter(|cell| starts_with_number(kept::split_unit(cell).0));
        let is_id = is_index(heading) || keyword(heading).ends_with("_id");
        if !layout.reads(column) && !is_id && 2 * numbers.count() > given.len() {
            headings.push(heading.clone());
        }
    }
    headings
}

struct Columns<'a> {
    sheet: &'a Sheet,
    options: &'a ImportOptions,
}

impl Columns<'_> {
    /// The column that `--map` gives for one of ours.
    fn mapped(&self, ours: &str) -> Option<usize> {
        let (_, theirs) = self.options.map.iter().rfind(|(left, _)| left == ours)?;
        find_column(&self.sheet.header, theirs)
    }

    /// `taken` are the columns that `--map` gives away.
    fn source(&self, name: &str, taken: &[usize]) -> Source {
        if let Some((_, value)) = self.options.set.iter().rfind(|(left, _)| left == name) {
            return Source::Constant(value.clone());
        }
        let own = self
            .sheet
            .header
            .iter()
            .position(|column| keyword(column).replace("recognised", "recognized") == name)
            .filter(|column| !taken.contains(column));
        self.mapped(name)
            .or(own)
            .map_or(Source::Absent, Source::Column)
    }

    /// The layout by the columns' names and the flags alone.
    fn by_name(&self, schema: &'static Schema) -> Layout {
        let fields = schema.fields.iter();
        let taken: Vec<usize> = fields
            .clone()
            .filter_map(|field| self.mapped(&field.name))
            .collect();
        Layout {
            schema,
            sources: fields
                .map(|field| self.source(&field.name, &taken))
                .collect(),
            spread: None,
            decimals: Decimals::Unknown,
        }
    }

    fn is_numeric(&self, column: usize) -> bool {
        let cells = self
            .sheet
            .sample
            .iter()
            .map(|row| row.cell(column))
            .filter(|cell| !values::is_missing(cell));
        let (errors, cells): (Vec<&str>, Vec<&str>) =
            cells.take(200).partition(|cell| is_error_cell(cell));
        let numbers = cells.iter().filter(|cell| starts_with_number(cell)).count();
        // A column of failed formulas may be an axis, whose loss must be listed.
        numbers * 2 > cells.len() || (cells.is_empty() && !errors.is_empty())
    }

    /// The columns that `--axes` names, else the numeric ones of a sheet without a score column.
    fn axis_columns(&self, layout: &Layout) -> Vec<usize> {
        let (header, axes) = (&self.sheet.header, &self.options.axes);
        if !axes.is_empty() {
            return axes
                .iter()
                .filter_map(|axis| find_column(header, axis))
                .collect();
        }
        if layout.has("score") {
            return Vec::new();
        }
        (0..header.len())
            .filter(|&column| !layout.uses(column) && could_name_axis(&header[column]))
            .filter(|&column| !self.options.keeps(&header[column]) && self.is_numeric(column))
            .collect()
    }

    /// The layout under `schema`, in which required columns may be missing.
    fn attempt(&self, schema: &'static Schema) -> Layout {
        let mut layout = self.by_name(schema);
        // Beside an axis column, a lone numeric column is the score under another name, not a further axis.
        if schema.is_scored() && !layout.has("axis") {
            let columns = self.axis_columns(&layout);
            if !columns.is_empty() {
                let score = layout.field("score");
                layout.sources[score] = Source::Absent;
                layout.spread = Some(Spread {
                    across: Across::Axes,
                    columns,
                });
            }
        }
        layout
    }

    fn fit(&self, schema: &'static Schema) -> Option<Layout> {
        let layout = self.attempt(schema);
        layout.missing().is_empty().then_some(layout)
    }

    /// A header alone must be clear evidence: many files have a `model` column and some numbers.
    fn is_convincing(&self, layout: &Layout) -> bool {
        let used = layout
            .sources
            .iter()
            .filter(|source| **source != Source::Absent)
            .count();
        let from_columns = layout.sources.iter().filter_map(Source::column).count();
        let named = self
            .sheet
            .header
            .iter()
            .filter(|name| !is_index(name) && !self.options.keeps(name))
            .count();
        if layout.schema.name == MODELS.name {
            from_columns > 0 && (used * 2 > named || used > 2)
        } else if layout.schema.name == SELF_RATINGS.name {
            used >= 2 && from_columns > 0 && from_columns + layout.spread_columns().len() == named
        } else {
            true
        }
    }

    /// Refuses a header in which a column that is read has a namesake.
    fn check_distinct(&self, layout: &Layout) -> Result<(), ImportFault> {
        let header = &self.sheet.header;
        let mut uses: foldhash::HashMap<String, usize> = foldhash::HashMap::default();
        for heading in header {
            for name in BTreeSet::from([heading.clone(), keyword(heading)]) {
                *uses.entry(name).or_default() += 1;
            }
        }
        let single = layout.sources.iter().filter_map(Source::column);
        for column in single.chain(layout.spread_columns().iter().copied()) {
            let name = if layout.uses(column) {
                keyword(&header[column])
            } else {
                header[column].clone()
            };
            if !name.is_empty() && uses[&name] > 1 {
                let column = header[column].clone();
                return Err(ImportFault::RepeatedColumn { column });
            }
        }
        Ok(())
    }

    fn decimals(&self, layout: &Layout) -> Decimals {
        let single = layout.column("score");
        for &column in single.iter().chain(layout.spread_columns()) {
            let mut cells = self.sheet.sample.iter().map(|row| row.cell(column));
            if cells.any(numbers::shows_decimal_comma) {
                return Decimals::Comma;
            }
        }
        Decimals::Unknown
    }
}

/// "8", "8/10" or "8 (good)".
fn starts_with_number(cell: &str) -> bool {
    let start = cell.split_once(['/', '(']).map_or(cell, |(start, _)| start);
    numbers::number(start, Decimals::Comma).is_some() || cell.trim().parse::<f64>().is_ok()
}

/// Not one of our columns, a row number, a place in a ranking, or a field of a nested object.
fn could_name_axis(heading: &str) -> bool {
    let name = keyword(heading);
    let is_ours =
        RATINGS.position(&name).is_some() || ORIGIN.iter().any(|field| field.name == name);
    !is_ours && !is_index(&name) && !advice::is_place(heading) && !heading.contains('.')
}

/// The table is the one asked for, else the one that `stem` names, else the first that the header fits.
pub fn detect(sheet: &Sheet, stem: &str, options: &ImportOptions) -> Result<Layout, ImportFault> {
    let columns = Columns { sheet, options };
    let asked = options.table.as_deref().and_then(Schema::named);
    let named = Schema::named(stem);
    let expected = asked.or(named);
    let mut fitted = if expected.is_some() {
        // --table applies to every file, so a roster beside the ratings keeps its own name.
        [asked, named]
            .into_iter()
            .flatten()
            .find_map(|schema| columns.fit(schema))
    } else {
        SCHEMAS
            .into_iter()
            .filter_map(|schema| columns.fit(schema))
            .find(|layout| columns.is_convincing(layout))
    };
    if fitted.is_none() && expected.is_none_or(|schema| schema.name == RATINGS.name) {
        fitted = matrix::detect(&columns, expected.is_some());
    }
    // Without rows, no column shows itself to be an axis.
    if fitted.is_none()
        && sheet.sample.is_empty()
        && columns.attempt(&RATINGS).missing() == ["score"]
    {
        return Err(ImportFault::HeaderOnly);
    }
    let mut layout = fitted.ok_or_else(|| advice::unrecognised(&columns, expected))?;
    if layout
        .spread
        .as_ref()
        .is_some_and(|spread| spread.across == Across::Axes && spread.columns.len() > MOST_AXES)
    {
        return Err(ImportFault::TooManyAxisColumns { limit: MOST_AXES });
    }
    columns.check_distinct(&layout)?;
    layout.decimals = columns.decimals(&layout);
    if let Some(spread) = &layout.spread
        && spread.across == Across::Axes
        && options.axes.is_empty()
    {
        scales::check(sheet, &spread.columns, options.scale, layout.decimals)?;
    }
    Ok(layout)
}
