//! Draws the figures that a section declares.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{DataFrame, IntoLazy, col};

use super::canvas::{BLUE, NEUTRAL, ORANGE};
use super::dendrogram::Dendrogram;
use super::heat_map::HeatMap;
use super::lines::Lines;
use super::rows::{Row, Rows};
use super::scatter::{Plot, Scatters};
use super::{Drawing, Figure};
use crate::analysis::section::{Chart, FigureSpec, Grid, Reference, Scatter, SectionSpec};
use crate::analysis::sections::archetypes::tables::Node;
use crate::analysis::sections::dialogues::tables::Likeness;
use crate::analysis::sections::leaderboard::CellRow;
use crate::analysis::sections::plan::Planned;
use crate::base::error::Result;
use crate::base::spelling::{sha256, slug};
use crate::results::{Estimate, Form, Results, Statistic};
use crate::table::{Record, query, read, record};

/// Gathers the figures of one condition.
struct Studio<'a> {
    results: &'a Results,
    condition: &'a str,
    /// Each model's round robin.
    groups: BTreeMap<String, String>,
    figures: Vec<Figure>,
}

record! {
    struct Member {
        model: String,
        group: Option<String>,
    }
}

record! {
    struct Point {
        x: Option<f64>,
        y: Option<f64>,
    }
}

pub fn of_section(
    results: &Results,
    section: &SectionSpec,
    condition: &str,
) -> Result<Vec<Figure>> {
    let mut studio = Studio {
        results,
        condition,
        groups: BTreeMap::new(),
        figures: Vec::new(),
    };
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
        studio.groups = read(&members)?
            .into_iter()
            .filter_map(|Member { model, group }| Some((model, group?)))
            .collect();
    }
    for spec in section.figures {
        studio.draw(spec)?;
    }
    Ok(studio.figures)
}

/// Any name can be a condition, and only a plain one can be part of a file's name.
fn stem(condition: &str) -> String {
    if slug(condition) == condition && condition.is_ascii() && condition.len() < 40 {
        condition.to_owned()
    } else {
        sha256(condition.as_bytes())[..8].to_owned()
    }
}

fn places(names: &[String]) -> BTreeMap<&str, usize> {
    names.iter().map(String::as_str).zip(0..).collect()
}

impl Studio<'_> {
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
            Chart::Cells { order } => self.cells(spec, order)?,
            Chart::Scatters { table, y, plots } => self.scatters(spec, table, y, plots)?,
            Chart::Grid(ref grid) => self.grid(spec, grid)?,
            Chart::Tree => self.tree(spec)?,
            Chart::Turns => self.turns(spec)?,
            Chart::Plan => {
                if let Some(rows) = self.frame(Planned::NAME)? {
                    self.add(spec.name, spec.title, spec, Lines::new(&read(&rows)?));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &str, title: &str, spec: &FigureSpec, drawing: impl Drawing + 'static) {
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
            spec.explanation,
            self.results,
            drawing,
        ));
    }

    fn add_rows(&mut self, spec: &FigureSpec, rows: Rows) {
        if !rows.rows.is_empty() {
            self.add(spec.name, spec.title, spec, rows);
        }
    }

    /// The rows of a table that belong to this condition, if there are any.
    fn frame(&self, table: &str) -> Result<Option<DataFrame>> {
        let Some(table) = self.results.table(table) else {
            return Ok(None);
        };
        let here = table
            .lazy()
            .filter(query::is_text(col("condition"), self.condition))
            .collect()?;
        Ok(Some(here).filter(|here| here.height() > 0))
    }

    /// A row for each subject's estimate, from the highest down.
    fn by_subject(&self, statistic: &Statistic) -> Rows {
        let mut rows = Vec::new();
        for estimate in self.results.of(statistic, self.condition) {
            if !estimate.subject.is_empty() && estimate.detail.is_empty() {
                let heading = self
                    .groups
                    .get(&estimate.subject)
                    .map(|group| format!("Group {group}"))
                    .unwrap_or_default();
                rows.extend(
                    Row::new(&estimate.subject, estimate).map(|row| Row { heading, ..row }),
                );
            }
        }
        let form = self
            .results
            .run
            .statistics
            .get(&*statistic.name)
            .unwrap_or(statistic)
            .form;
        let rows = Rows::new(rows, form);
        if statistic.form == Form::Coefficient {
            rows
        } else {
            rows.sorted()
        }
    }

    fn dots(
        &self,
        statistic: &Statistic,
        reference: Option<&Reference>,
        overall: Option<&str>,
    ) -> Rows {
        let mut rows = self.by_subject(statistic);
        let first = overall
            .zip(self.results.overall(statistic, self.condition))
            .and_then(|(label, overall)| Row::new(label, overall));
        rows.rows
            .splice(..0, first.map(|row| Row { ink: ORANGE, ..row }));
        rows.reference = match reference {
            Some(&Reference::Fixed(value, name)) => Some((value, name)),
            Some(&Reference::StudyWide(statistic, name)) => self
                .results
                .overall(statistic, self.condition)
                .and_then(|line| Some((line.estimate?, name))),
            None => None,
        };
        rows
    }

    fn ranked(&self, rank: &Statistic) -> Rows {
        let ranks = self.results.of(rank, self.condition).into_iter();
        let ranges: BTreeMap<&str, [f64; 2]> = ranks
            .filter_map(|rank| Some((rank.subject.as_str(), rank.interval()?)))
            .collect();
        let mut rows = self.by_subject(rank.ranks.unwrap_or(rank));
        for row in &mut rows.rows {
            if let Some([best, worst]) = ranges.get(row.label.as_str()) {
                row.note = if best == worst {
                    best.to_string()
                } else {
                    format!("{best} to {worst}")
                };
                rows.notes_heading = "rank";
            }
        }
        rows
    }

    fn signed_bars(&self, statistic: &Statistic) -> Rows {
        let mut rows = self.by_subject(statistic);
        for row in &mut rows.rows {
            row.ink = match row.interval {
                Some([low, _]) if low > 0.0 => ORANGE,
                Some([_, high]) if high < 0.0 => BLUE,
                _ => NEUTRAL,
            };
        }
        Rows {
            has_bars: true,
            ..rows
        }
    }

    fn shares(&self, share: &Statistic, count: &'static Statistic, most: usize) -> Rows {
        let counts = self.results.of(count, self.condition).into_iter();
        let counts: BTreeMap<_, &Estimate> = counts
            .map(|count| ((&count.subject, &count.detail), count))
            .collect();
        let rows = self
            .results
            .of(share, self.condition)
            .into_iter()
            .filter_map(|share| {
                let note = counts
                    .get(&(&share.subject, &share.detail))?
                    .estimate?
                    .to_string();
                Some(Row {
                    heading: share.detail.replace('_', " "),
                    note,
                    ..Row::new(&share.subject, share)?
                })
            });
        let mut rows = Rows::new(rows, share.form).sorted();
        let mut shown: BTreeMap<String, usize> = BTreeMap::new();
        rows.rows.retain(|row| {
            *shown
                .entry(row.heading.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1)
                <= most
        });
        Rows {
            has_bars: true,
            notes_heading: &count.name,
            ..rows
        }
    }

    fn cells(&mut self, spec: &FigureSpec, order: &Statistic) -> Result<()> {
        let Some(frame) = self.frame(CellRow::NAME)? else {
            return Ok(());
        };
        let cells: Vec<CellRow<'_>> = read(&frame)?;
        let targets: Vec<String> = self
            .by_subject(order)
            .rows
            .into_iter()
            .map(|row| row.label)
            .collect();
        let columns = places(&targets);
        let raters: BTreeSet<&str> = cells.iter().map(|cell| cell.rater).collect();
        let mut raters: Vec<String> = raters.into_iter().map(str::to_owned).collect();
        raters.sort_by_key(|rater| columns.get(rater.as_str()).copied().unwrap_or(usize::MAX));
        let rows = places(&raters);
        let values: Vec<(usize, usize, f64)> = cells
            .iter()
            .filter_map(|cell| Some((rows[cell.rater], *columns.get(cell.target)?, cell.score)))
            .collect();
        let marked = rows
            .iter()
            .filter_map(|(name, &row)| Some((row, *columns.get(name)?)))
            .collect();
        if !values.is_empty() {
            self.add(
                spec.name,
                spec.title,
                spec,
                HeatMap {
                    rows: raters,
                    columns: targets,
                    values,
                    marked,
                    range: None,
                    are_shares: false,
                },
            );
        }
        Ok(())
    }

    fn grid(&mut self, spec: &FigureSpec, grid: &Grid) -> Result<()> {
        record! { struct Share { row: String, column: String, value: f64 } }
        let Some(frame) = self.frame(grid.table)? else {
            return Ok(());
        };
        let mut shares = frame.lazy();
        if let Some(over) = grid.over {
            shares = shares.filter(col(over).is_null());
        }
        let columns = [
            col(grid.rows).alias("row"),
            col(grid.columns).alias("column"),
            col(grid.value).alias("value"),
        ];
        let shares: Vec<Share> = read(&shares.select(columns).collect()?)?;
        let shares = shares
            .iter()
            .map(|share| (share.row.as_str(), share.column.as_str(), share.value));
        self.add(
            spec.name,
            spec.title,
            spec,
            HeatMap::of_shares(&Vec::from_iter(shares)),
        );
        Ok(())
    }

    fn scatters(
        &mut self,
        spec: &FigureSpec,
        table: &str,
        y: &str,
        wanted: &[Scatter],
    ) -> Result<()> {
        let Some(frame) = self.frame(table)? else {
            return Ok(());
        };
        let mut plots = Vec::new();
        for &Scatter {
            x,
            x_label,
            correlation,
        } in wanted
        {
            let Some(r) = self.results.overall(correlation, self.condition) else {
                continue;
            };
            let mut points = frame.select([x, y])?;
            points.set_column_names(&["x", "y"])?;
            let points = read(&points)?
                .into_iter()
                .filter_map(|Point { x, y }| x.zip(y))
                .collect();
            plots.push(Plot {
                heading: format!("r = {}", self.results.with_uncertainty(r, None)),
                x_label,
                points,
            });
        }
        if !plots.is_empty() {
            self.add(spec.name, spec.title, spec, Scatters(plots));
        }
        Ok(())
    }

    fn tree(&mut self, spec: &FigureSpec) -> Result<()> {
        if let Some(frame) = self.frame(Node::NAME)? {
            self.add(spec.name, spec.title, spec, Dendrogram(read(&frame)?));
        }
        Ok(())
    }

    fn turns(&mut self, spec: &FigureSpec) -> Result<()> {
        let Some(frame) = self.frame(Likeness::NAME)? else {
            return Ok(());
        };
        for pairs in read::<Likeness<'_>>(&frame)?.chunk_by(|a, b| a.signature == b.signature) {
            let Likeness {
                dialogue,
                signature,
                turn: first,
                ..
            } = pairs[0];
            let values = pairs
                .iter()
                .map(|pair| (pair.turn - first, pair.other - first, pair.similarity))
                .collect();
            let turns: Vec<String> = (first..)
                .take(pairs.len().isqrt())
                .map(|turn| turn.to_string())
                .collect();
            let title = format!(
                "{}: {dialogue} ({})",
                spec.title,
                signature.replace('_', " ")
            );
            let map = HeatMap {
                rows: turns.clone(),
                columns: turns,
                values,
                marked: Vec::new(),
                range: Some([0.0, 1.0]),
                are_shares: false,
            };
            self.add(&format!("{}_{signature}", spec.name), &title, spec, map);
        }
        Ok(())
    }
}
