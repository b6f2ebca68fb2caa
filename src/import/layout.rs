//! Which table a sheet holds, and which of its columns is which.

use std::borrow::Cow;

use foldhash::HashSet;

use super::files::Sheet;
use super::{ImportOptions, values};
use crate::base::error::{Error, Result};
use crate::base::escape::shell;
use crate::base::numbers::{self, Decimals};
use crate::base::spelling::{fold, keyword, listed, nearest};
use crate::study::schema::{self, MODELS, ORIGIN, RATINGS, SCHEMAS, SELF_RATINGS, Schema};

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Absent,
    Column(usize),
    Constant(String),
    /// A matrix without row labels lists its raters in the order of its columns.
    HeaderInOrder,
}

pub struct Layout {
    pub schema: &'static Schema,
    /// One per field of the schema.
    pub sources: Vec<Source>,
    /// Columns that each hold a score, and the field that their names fill: `axis`, or a matrix's `target`.
    pub spread: Option<(&'static str, Vec<usize>)>,
    pub decimals: Decimals,
}

/// Other people's names for our columns. They are only ever suggested, never applied.
const SYNONYMS: [(&str, &[&str]); 14] = [
    (
        "rater",
        &[
            "judge",
            "perceiver",
            "evaluator",
            "reviewer",
            "grader",
            "annotator",
            "actor",
            "critic",
            "from",
        ],
    ),
    (
        "target",
        &[
            "rated",
            "ratee",
            "respondent",
            "evaluated",
            "candidate",
            "partner",
            "contestant",
            "subject",
            "to",
            "model",
        ],
    ),
    ("score", &["rating", "value", "grade", "points", "mark"]),
    ("item", &["prompt", "question", "task"]),
    ("axis", &["dimension", "criterion", "metric", "trait"]),
    ("group", &["team"]),
    ("model", &["name", "id"]),
    ("author", &["model", "generator", "writer"]),
    (
        "text",
        &["response", "content", "answer", "description", "message"],
    ),
    ("judge", &["rater", "evaluator", "reviewer", "model"]),
    ("voter", &["rater", "model"]),
    ("chosen", &["choice", "pick", "verdict"]),
    ("options", &["contestants", "candidates"]),
    ("speaker", &["role", "author"]),
];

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

struct Columns<'a> {
    sheet: &'a Sheet,
    options: &'a ImportOptions,
}

impl Columns<'_> {
    fn sources(&self, schema: &Schema) -> Vec<Source> {
        let header = &self.sheet.header;
        let mapped = |ours: &str| {
            self.options
                .map
                .iter()
                .rfind(|(left, _)| left == ours)
                .and_then(|(_, theirs)| find_column(header, theirs))
        };
        let taken: Vec<usize> = schema
            .fields
            .iter()
            .filter_map(|field| mapped(&field.name))
            .collect();
        let source = |name: &str| {
            let american =
                |column: &String| keyword(column).replace("recognised", "recognized") == name;
            let own = header
                .iter()
                .position(american)
                .filter(|column| !taken.contains(column));
            match (
                self.options.set.iter().rfind(|(left, _)| left == name),
                mapped(name).or(own),
            ) {
                (Some((_, value)), _) => Source::Constant(value.clone()),
                (None, Some(column)) => Source::Column(column),
                (None, None) => Source::Absent,
            }
        };
        schema
            .fields
            .iter()
            .map(|field| source(&field.name))
            .collect()
    }

    fn is_numeric(&self, column: usize) -> bool {
        let cells = self
            .sheet
            .sample
            .iter()
            .map(|row| row.cell(column))
            .filter(|cell| !values::is_missing(cell));
        let is_number = |cell: &&str| {
            numbers::number(
                cell.split(['/', '(']).next().unwrap_or_default(),
                Decimals::Comma,
            )
            .is_some()
                || cell.trim().parse::<f64>().is_ok()
        };
        let (numbers, others): (Vec<&str>, Vec<&str>) = cells.take(200).partition(is_number);
        numbers.len() > others.len()
    }

    /// The layout under `schema`, or the required columns that are not there.
    fn fit(&self, schema: &'static Schema) -> Result<Layout, Vec<&'static str>> {
        let header = &self.sheet.header;
        let mut sources = self.sources(schema);
        let has = |sources: &[Source], name: &str| {
            schema
                .position(name)
                .is_some_and(|field| sources[field] != Source::Absent)
        };
        let mut spread = None;
        if schema.is_scored() {
            let named: Vec<usize> = self
                .options
                .axes
                .iter()
                .filter_map(|axis| find_column(header, axis))
                .collect();
            let is_free = |&column: &usize| {
                let name = keyword(&header[column]);
                let is_ours = RATINGS.position(&name).is_some()
                    || ORIGIN.iter().any(|field| field.name == name);
                !sources.contains(&Source::Column(column))
                    && !is_ours
                    && !is_index(&name)
                    && !header[column].contains('.')
            };
            let axes: Vec<usize> = match has(&sources, "score") {
                _ if !self.options.axes.is_empty() => named,
                true => Vec::new(),
                false => (0..header.len())
                    .filter(is_free)
                    .filter(|&column| self.is_numeric(column))
                    .collect(),
            };
            // Beside an axis column, a lone numeric column is the score under another name, not a further axis.
            if !axes.is_empty() && !has(&sources, "axis") {
                schema
                    .position("score")
                    .into_iter()
                    .for_each(|score| sources[score] = Source::Absent);
                spread = Some(("axis", axes));
            }
        }
        let lacks = |names: &'static [&'static str]| -> Vec<&'static str> {
            names
                .iter()
                .copied()
                .filter(|name| !(has(&sources, name) || *name == "score" && spread.is_some()))
                .collect()
        };
        let mut missing = lacks(schema.required);
        missing.extend(
            schema
                .one_of
                .iter()
                .map(|names| lacks(names))
                .min_by_key(Vec::len)
                .unwrap_or_default(),
        );
        if missing.is_empty() {
            Ok(Layout {
                schema,
                sources,
                spread,
                decimals: Decimals::Unknown,
            })
        } else {
            Err(missing)
        }
    }

    /// A header alone must be clear evidence: many files have a `model` column and some numbers.
    fn is_convincing(&self, layout: &Layout) -> bool {
        let used = layout
            .sources
            .iter()
            .filter(|source| **source != Source::Absent)
            .count();
        let named = self
            .sheet
            .header
            .iter()
            .filter(|name| !is_index(name))
            .count();
        match layout.schema.name {
            name if name == MODELS.name => used * 2 > named || used > 2,
            name if name == SELF_RATINGS.name => {
                used >= 2
                    && used + layout.spread.as_ref().map_or(0, |(_, axes)| axes.len()) == named
            }
            _ => true,
        }
    }

    /// Raters down the side and targets along the top, unless the corner says `target`.
    fn matrix(&self, is_expected: bool) -> Option<Layout> {
        let Sheet { header, sample, .. } = self.sheet;
        let holds_scores = |column: usize| {
            self.is_numeric(column)
                || sample
                    .iter()
                    .all(|row| values::is_missing(row.cell(column)))
        };
        let scored: Vec<usize> = (0..header.len())
            .filter(|&column| holds_scores(column))
            .collect();
        let has_labels = |&column: &usize| {
            let (labels, corner) = (
                sample
                    .iter()
                    .map(|row| fold(row.cell(column)))
                    .collect::<HashSet<_>>(),
                keyword(&header[column]),
            );
            let shared = scored
                .iter()
                .filter(|&&other| other != column && labels.contains(&fold(&header[other])))
                .count();
            let corner_fits = is_expected
                && column == 0
                && (is_index(&corner)
                    || corner.starts_with("rater")
                    || corner.starts_with("target"));
            let is_all_scores =
                scored.iter().filter(|&&other| other != 0).count() + 1 == header.len();
            labels.len() == sample.len()
                && ((shared > 1 && shared * 2 >= scored.len()) || (corner_fits && is_all_scores))
        };
        let labelled = (0..header.len())
            .filter(|column| *column == 0 || !scored.contains(column))
            .find(has_labels);
        let diagonal_is_blank = || {
            sample
                .iter()
                .enumerate()
                .all(|(index, row)| values::is_missing(row.cell(index)))
        };
        let is_square = scored.len() == header.len()
            && header.len() == sample.len()
            && !header.iter().any(|name| schema::is_column(&keyword(name)));
        let source = match labelled {
            _ if header.len() < 3 => return None,
            Some(column) => Source::Column(column),
            None if is_square
                && (diagonal_is_blank() || (is_expected && !Self::suggests(header, "rater"))) =>
            {
                Source::HeaderInOrder
            }
            None => return None,
        };
        let is_transposed =
            labelled.is_some_and(|column| keyword(&header[column]).starts_with("target"));
        let (side, top) = if is_transposed {
            ("target", "rater")
        } else {
            ("rater", "target")
        };
        let constant = |source: Source| {
            if let Source::Constant(_) = source {
                source
            } else {
                Source::Absent
            }
        };
        let mut sources: Vec<Source> = self.sources(&RATINGS).into_iter().map(constant).collect();
        sources[RATINGS.position(side)?] = source;
        let names = scored
            .into_iter()
            .filter(|&column| Some(column) != labelled && !header[column].is_empty())
            .collect();
        Some(Layout {
            schema: &RATINGS,
            sources,
            spread: Some((top, names)),
            decimals: Decimals::Unknown,
        })
    }

    fn suggests(header: &[String], ours: &str) -> bool {
        header
            .iter()
            .any(|column| synonym_rank(ours, column).is_some())
    }

    /// The `--map` flags that would probably make the sheet fit `schema`.
    fn suggestions(&self, schema: &Schema, missing: &[&'static str]) -> Vec<(&'static str, &str)> {
        let sources = self.sources(schema);
        let mut free: Vec<&str> = (0..self.sheet.header.len())
            .filter(|&column| !sources.contains(&Source::Column(column)))
            .map(|column| &*self.sheet.header[column])
            .collect();
        let is_absent = |name: &&str| {
            schema
                .position(name)
                .is_some_and(|field| sources[field] == Source::Absent)
        };
        let helpful = ["score", "item", "axis", "group"]
            .into_iter()
            .filter(is_absent)
            .filter(|name| !missing.contains(name));
        let mut flags = Vec::new();
        for ours in missing.iter().copied().chain(helpful) {
            let by_synonym = free
                .iter()
                .filter_map(|&column| Some((synonym_rank(ours, column)?, column.len(), column)))
                .min();
            let by_spelling = || {
                missing
                    .contains(&ours)
                    .then(|| nearest(ours, free.iter().copied()))
                    .flatten()
            };
            if let Some(theirs) = by_synonym.map(|(_, _, column)| column).or_else(by_spelling) {
                free.retain(|&column| column != theirs);
                flags.push((ours, theirs));
            }
        }
        flags
    }

    fn unrecognised(&self, expected: Option<&'static Schema>) -> Error {
        let candidates = expected.map_or(SCHEMAS.to_vec(), |schema| vec![schema]);
        let attempts = candidates.into_iter().filter_map(|schema| {
            let missing = self.fit(schema).err()?;
            let flags = self.suggestions(schema, &missing);
            let unsolved = missing
                .iter()
                .filter(|name| !flags.iter().any(|(ours, _)| ours == *name))
                .count();
            Some((
                unsolved,
                schema.name != RATINGS.name,
                missing,
                schema,
                flags,
            ))
        });
        let found = self
            .sheet
            .header
            .iter()
            .take(40)
            .filter(|name| !name.is_empty())
            .map(|name| crate::base::spelling::excerpt(name, 40));
        let found = found.collect::<Vec<_>>().join(", ");
        let best = attempts
            .min_by_key(|(unsolved, is_other, missing, ..)| (*unsolved, *is_other, missing.len()));
        let Some((.., missing, schema, flags)) = best
            .filter(|(unsolved, _, missing, ..)| expected.is_some() || *unsolved < missing.len())
        else {
            return Error::new(format!("the columns fit none of the tables; found: {found}"))
                .help("name the table with --table and its columns with --map OURS=THEIRS, such as --map rater=judge");
        };
        let theirs = |ours: &str| {
            flags
                .iter()
                .find(|flag| flag.0 == ours)
                .map_or("COLUMN", |flag| flag.1)
        };
        let named = missing.iter().copied().chain(
            flags
                .iter()
                .map(|flag| flag.0)
                .filter(|ours| !missing.contains(ours)),
        );
        let mut words: Vec<String> = named
            .map(|ours| format!("--map {}", shell(&format!("{ours}={}", theirs(ours)))))
            .collect();
        if expected.is_none() && schema.name != RATINGS.name {
            words.insert(0, format!("--table {}", schema.name));
        }
        Error::new(format!(
            "a {} table needs {}; found: {found}",
            schema.name,
            listed(missing)
        ))
        .help(format!("try {}", words.join(" ")))
    }
}

fn synonym_rank(ours: &str, column: &str) -> Option<usize> {
    let column = keyword(column);
    let synonyms = SYNONYMS
        .iter()
        .find(|(name, _)| *name == ours)
        .map_or(&[][..], |(_, synonyms)| synonyms);
    std::iter::once(&ours)
        .chain(synonyms)
        .position(|synonym| column.split('_').any(|word| word == *synonym))
}

/// The table is the one asked for, else the one that `stem` names, else the first that the header fits.
pub fn detect(sheet: &Sheet, stem: &str, options: &ImportOptions) -> Result<Layout> {
    let columns = Columns { sheet, options };
    let (asked, named) = (
        options.table.as_deref().and_then(Schema::named),
        Schema::named(stem),
    );
    let expected = asked.or(named);
    let fitted = match expected {
        // --table applies to every file, so a roster beside the ratings keeps its own name.
        Some(_) => [asked, named]
            .into_iter()
            .flatten()
            .find_map(|schema| columns.fit(schema).ok()),
        None => SCHEMAS
            .into_iter()
            .filter_map(|schema| columns.fit(schema).ok())
            .find(|layout| columns.is_convincing(layout)),
    };
    let matrix = || {
        expected
            .is_none_or(|schema| schema.name == RATINGS.name)
            .then(|| columns.matrix(expected.is_some()))
            .flatten()
    };
    let mut layout = fitted
        .or_else(matrix)
        .ok_or_else(|| columns.unrecognised(expected))?;

    let spread = layout
        .spread
        .iter()
        .flat_map(|(_, columns)| columns.iter().copied());
    let single = |source: &Source| {
        if let Source::Column(column) = source {
            Some(*column)
        } else {
            None
        }
    };
    let spelled = |column: usize| -> Cow<'_, str> {
        if layout.sources.contains(&Source::Column(column)) {
            keyword(&sheet.header[column]).into()
        } else {
            sheet.header[column].as_str().into()
        }
    };
    for column in layout
        .sources
        .iter()
        .filter_map(single)
        .chain(spread.clone())
    {
        let name = spelled(column);
        if !name.is_empty()
            && sheet
                .header
                .iter()
                .filter(|other| **other == name || keyword(other) == name)
                .count()
                > 1
        {
            return Err(Error::new(format!(
                "two columns are called \"{}\"",
                sheet.header[column]
            ))
            .help("rename or remove one"));
        }
    }
    let mut scores = layout
        .schema
        .position("score")
        .and_then(|field| single(&layout.sources[field]))
        .into_iter()
        .chain(spread);
    if scores.any(|column| {
        sheet
            .sample
            .iter()
            .any(|row| numbers::shows_decimal_comma(row.cell(column)))
    }) {
        layout.decimals = Decimals::Comma;
    }
    Ok(layout)
}
