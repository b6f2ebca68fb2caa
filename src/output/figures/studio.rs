//! Gathers the figures that a section declares, and the one that goes with a finding.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{DataFrame, col};

use super::lines::Lines;
use super::rows::Rows;
use super::{Drawing, Figure};
use crate::analysis::section::{Chart, FigureSpec, SectionSpec};
use crate::analysis::sections;
use crate::analysis::sections::plan::Planned;
use crate::base::error::{Error, Result};
use crate::base::spelling::{sha256, slug};
use crate::results::words::capitalized;
use crate::results::{Estimate, Results};
use crate::table::{Record, query, read, record};

/// A finding's chart is read at a glance. Its section has the whole.
const MOST_ROWS_IN_FINDING: usize = 24;

/// Gathers the figures of one condition.
pub(super) struct Studio<'a> {
    pub results: &'a Results,
    pub condition: &'a str,
    /// Each model's round robin.
    pub groups: BTreeMap<String, String>,
    most_rows: usize,
    figures: Vec<Figure>,
}

record! {
    struct Member {
        model: String,
        group: Option<String>,
    }
}

pub fn of_section(
    results: &Results,
    section: &SectionSpec,
    condition: &str,
) -> Result<Vec<Figure>> {
    let mut studio = Studio::new(results, section, condition)?;
    for spec in section.figures {
        studio.draw(spec)?;
    }
    Ok(studio.figures)
}

/// The figures of every section and condition.
pub fn all(results: &Results) -> Result<Vec<Figure>> {
    let conditions: BTreeSet<&str> = results
        .estimates
        .iter()
        .map(|estimate| estimate.condition.as_str())
        .collect();
    let mut figures = Vec::new();
    for section in sections::all() {
        for condition in &conditions {
            figures.extend(of_section(results, section, condition)?);
        }
    }
    Ok(figures)
}

pub fn named(results: &Results, name: &str) -> Result<Figure> {
    let mut all = all(results)?;
    if let Some(place) = all.iter().position(|figure| figure.name == name) {
        return Ok(all.swap_remove(place));
    }
    let known = all.iter().map(|figure| figure.name.as_str());
    Err(Error::unknown_name("figure", name, known))
}

/// The section's figure with this name, or else the estimate beside its own parts. `place` is the finding's.
pub fn of_finding(
    results: &Results,
    estimate: &Estimate,
    name: &str,
    place: usize,
) -> Result<Option<Figure>> {
    let Some(section) = results.statistic(estimate).section.map(sections::spec) else {
        return Ok(None);
    };
    let mut studio = Studio::new(results, section, &estimate.condition)?;
    studio.most_rows = MOST_ROWS_IN_FINDING;
    if let Some(spec) = section.figures.iter().find(|spec| spec.name == name) {
        studio.draw(spec)?;
    }
    if studio.figures.is_empty() {
        let rows = studio.with_parts(estimate).ends(MOST_ROWS_IN_FINDING);
        let title = capitalized(&results.short_phrase(estimate));
        studio.add("", &title, "With {level} intervals.", rows);
    }
    Ok(studio.figures.pop().map(|figure| Figure {
        name: format!("finding_{place}"),
        ..figure
    }))
}

/// Any name can be a condition, and only a plain one can be part of a file's name.
fn stem(condition: &str) -> String {
    if slug(condition) == condition && condition.is_ascii() && condition.len() < 40 {
        condition.to_owned()
    } else {
        sha256(condition.as_bytes())[..8].to_owned()
    }
}

impl<'a> Studio<'a> {
    fn new(results: &'a Results, section: &SectionSpec, condition: &'a str) -> Result<Self> {
        let mut groups = BTreeMap::new();
        if let Some(pivot) = section
            .pivots
            .first()
            .filter(|_| !results.run.parts.is_empty())
            && let Some(table) = results.table(pivot.name)
        {
            let members = table
                .lazy()
                .select([col(pivot.subject).alias("model"), col("group")])
                .collect()?;
            groups.extend(
                read(&members)?
                    .into_iter()
                    .filter_map(|Member { model, group }| Some((model, group?))),
            );
        }
        Ok(Self {
            results,
            condition,
            groups,
            most_rows: usize::MAX,
            figures: Vec::new(),
        })
    }

    fn draw(&mut self, spec: &FigureSpec) -> Result<()> {
        match spec.chart {
            Chart::Dots {
                statistic,
                ref reference,
                overall,
            } => self.add_rows(spec, self.dots(statistic, reference.as_ref(), overall)),
            Chart::Ranked { rank } => self.add_rows(spec, self.ranked(rank)),
            Chart::SignedBars { statistic } => self.add_rows(spec, self.signed_bars(statistic)),
            Chart::Shares { share, count, most } => {
                self.add_rows(spec, self.shares(share, count, most))
            }
            Chart::Parts { share } => self.add_rows(spec, self.parts(share)),
            Chart::Cells { order } => self.add_any(spec, self.cells(order)?),
            Chart::Scatters {
                table,
                y,
                plots,
                behind,
            } => self.add_any(spec, self.scatters(table, y, plots, behind)?),
            Chart::Grid(ref grid) => self.add_any(spec, self.grid(grid)?),
            Chart::Tree => self.add_any(spec, self.tree()?),
            Chart::Turns => self.turns(spec)?,
            Chart::Plan => {
                if let Some(rows) = self.frame(Planned::NAME)? {
                    self.add_any(spec, Some(Lines::new(&read(&rows)?)));
                }
            }
        }
        Ok(())
    }

    pub fn add(
        &mut self,
        name: &str,
        title: &str,
        explanation: &str,
        drawing: impl Drawing + 'static,
    ) {
        let (name, title) = match self.condition {
            "" => (name.to_owned(), title.to_owned()),
            condition => (
                format!("{name}_{}", stem(condition)),
                format!("{title} ({condition})"),
            ),
        };
        self.figures.push(Figure::new(
            name,
            title,
            explanation,
            self.results,
            Box::new(drawing),
        ));
    }

    fn add_any(&mut self, spec: &FigureSpec, drawing: Option<impl Drawing + 'static>) {
        if let Some(drawing) = drawing {
            self.add(spec.name, spec.title, spec.explanation, drawing);
        }
    }

    fn add_rows(&mut self, spec: &FigureSpec, rows: Rows) {
        self.add_any(
            spec,
            Some(rows.ends(self.most_rows)).filter(|rows| !rows.rows.is_empty()),
        );
    }

    /// The rows of a table that belong to this condition, if there are any.
    pub fn frame(&self, table: &str) -> Result<Option<DataFrame>> {
        let Some(table) = self.results.table(table) else {
            return Ok(None);
        };
        let here = table
            .lazy()
            .filter(query::is_text(col("condition"), self.condition))
            .collect()?;
        Ok(Some(here).filter(|here| here.height() > 0))
    }
}
