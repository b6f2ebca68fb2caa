//! The charts that are drawn from tables.

use std::collections::BTreeMap;

use polars::prelude::{IntoLazy, col};

use super::dendrogram::{Dendrogram, Node};
use super::heat_map::{Behind, HeatMap};
use super::scatter::{Plot, Point, Scatters};
use super::studio::Studio;
use crate::analysis::evidence::Scope;
use crate::analysis::rows::distinct;
use crate::analysis::section::{FigureSpec, Grid, Links, Scatter};
use crate::analysis::sections::archetypes::tables::{self, Summary};
use crate::analysis::sections::dialogues::tables::Likeness;
use crate::analysis::sections::leaderboard::CellRow;
use crate::base::error::Result;
use crate::output::view::Lead;
use crate::results::Statistic;
use crate::study::schema::{RATINGS, Schema, TEXTS, TURNS};
use crate::table::{Cells, Kind, Record, column, read, record};

record! {
    struct Entry {
        row: String,
        column: String,
        value: Option<f64>,
    }
}

fn places(names: &[String]) -> BTreeMap<&str, usize> {
    names.iter().map(String::as_str).zip(0..).collect()
}

impl Studio<'_> {
    /// A grid of models, in which the cell of a model with itself is outlined.
    fn of_models(
        &self,
        entries: &[Entry],
        names: [Vec<String>; 2],
        (schema, sides): (&'static Schema, [&'static [&'static str]; 2]),
    ) -> Option<HeatMap> {
        // No screen could tell more cells apart.
        const MOST_CELLS: usize = 500 * 500;
        if names[0].len() * names[1].len() > MOST_CELLS {
            return None;
        }
        let [rows, columns] = [&names[0], &names[1]].map(|names| places(names));
        let values: Vec<(usize, usize, f64)> = entries
            .iter()
            .filter_map(|entry| {
                Some((
                    *rows.get(entry.row.as_str())?,
                    *columns.get(entry.column.as_str())?,
                    entry.value?,
                ))
            })
            .collect();
        let marked = rows
            .iter()
            .filter_map(|(name, &row)| Some((row, *columns.get(name)?)))
            .collect();
        let [rows, columns] = names.clone().map(|names| {
            names
                .iter()
                .map(|name| self.results.name(name).to_owned())
                .collect()
        });
        let [down, across] = names;
        let behind = Behind {
            schema,
            condition: self.condition.to_owned(),
            sides: [(sides[0], down), (sides[1], across)],
        };
        (!values.is_empty()).then_some(HeatMap {
            rows,
            columns,
            values,
            marked,
            range: None,
            are_shares: false,
            behind: Some(behind),
        })
    }

    pub fn cells(&self, order: &Statistic) -> Result<Option<HeatMap>> {
        let Some(frame) = self.frame(CellRow::NAME)? else {
            return Ok(None);
        };
        let named = [
            col("rater").alias("row"),
            col("target").alias("column"),
            col("score").alias("value"),
        ];
        let entries: Vec<Entry> = read(&frame.lazy().select(named).collect()?)?;
        let ordered = self
            .by_subject(order)
            .rows
            .into_iter()
            .filter_map(|row| self.results.get(&row.key));
        let targets: Vec<String> = ordered.map(|estimate| estimate.subject.clone()).collect();
        let mut raters = distinct(entries.iter().map(|entry| entry.row.as_str()));
        let columns = places(&targets);
        raters.sort_by_key(|rater| columns.get(rater.as_str()).copied().unwrap_or(usize::MAX));
        Ok(self.of_models(
            &entries,
            [raters, targets],
            (&RATINGS, [&["rater"], &["target"]]),
        ))
    }

    pub fn grid(&self, grid: &Grid) -> Result<Option<HeatMap>> {
        let Some(frame) = self.frame(grid.table)? else {
            return Ok(None);
        };
        let mut shares = frame.lazy().filter(col(grid.rows).is_not_null());
        if let Some(over) = grid.over {
            shares = shares.filter(col(over).is_null());
        }
        let named = [
            col(grid.rows).alias("row"),
            col(grid.columns).alias("column"),
            col(grid.value).alias("value"),
        ];
        let entries: Vec<Entry> = read(&shares.select(named).collect()?)?;
        let names = [
            distinct(entries.iter().map(|entry| entry.row.as_str())),
            distinct(entries.iter().map(|entry| entry.column.as_str())),
        ];
        let map = self
            .of_models(&entries, names, grid.behind)
            .filter(|map| map.rows.len() > 1);
        Ok(map.map(|map| HeatMap {
            range: Some([0.0, 1.0]),
            are_shares: true,
            ..map
        }))
    }

    pub fn scatters(
        &self,
        table: &str,
        y: &str,
        wanted: &[Scatter],
        (schema, links): (&Schema, Links),
    ) -> Result<Option<Scatters>> {
        let Some(frame) = self.frame(table)? else {
            return Ok(None);
        };
        let cells = |name: &str, kind: Kind| Cells::of(column(&frame, name)?, kind);
        let linked: Vec<Cells<'_>> = links
            .iter()
            .map(|(name, _)| cells(name, Kind::Text))
            .collect::<Result<_>>()?;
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
            let (xs, ys, mut points) =
                (cells(x, Kind::Number)?, cells(y, Kind::Number)?, Vec::new());
            for row in 0..frame.height() {
                let Some((x, y)) = xs.get(row).number().zip(ys.get(row).number()) else {
                    continue;
                };
                let models: Vec<String> = linked
                    .iter()
                    .map(|cells| cells.get(row).to_string())
                    .collect();
                let values: Vec<_> = links
                    .iter()
                    .zip(&models)
                    .map(|((_, columns), model)| (*columns, model.as_str()))
                    .collect();
                let names: Vec<&str> = models
                    .iter()
                    .map(|model| self.results.name(model))
                    .collect();
                let lead = Lead::rows(&Scope::of_cell(schema, self.condition, &values));
                points.push(Point {
                    x,
                    y,
                    model: names[0].to_owned(),
                    words: names.join(" as "),
                    lead,
                });
            }
            plots.push(Plot {
                heading: format!("r = {}", self.results.with_uncertainty(r, None)),
                x_label,
                points,
            });
        }
        Ok((!plots.is_empty()).then_some(Scatters(plots)))
    }

    pub fn tree(&self) -> Result<Option<Dendrogram>> {
        let Some(frame) = self.frame(tables::Node::NAME)? else {
            return Ok(None);
        };
        let mut tree = Dendrogram {
            nodes: read::<Node>(&frame)?,
            names: BTreeMap::new(),
            leads: BTreeMap::new(),
        };
        for node in tree.nodes.iter_mut().filter(|node| !node.author.is_empty()) {
            tree.leads.insert(
                node.node,
                Lead::rows(&Scope::of_cell(
                    &TEXTS,
                    self.condition,
                    &[(&["author"], &node.author)],
                )),
            );
            node.author = self.results.name(&node.author).to_owned();
        }
        if let Some(summary) = self.frame(Summary::NAME)? {
            tree.names.extend(
                read::<Summary<'_>>(&summary)?
                    .iter()
                    .map(|one| (one.archetype, one.label.to_owned())),
            );
        }
        Ok(Some(tree))
    }

    pub fn turns(&mut self, spec: &FigureSpec) -> Result<()> {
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
            let whole = (&["dialogue"][..], vec![dialogue.to_owned(); turns.len()]);
            let behind = Behind {
                schema: &TURNS,
                condition: self.condition.to_owned(),
                sides: [whole.clone(), whole],
            };
            let map = HeatMap {
                rows: turns.clone(),
                columns: turns,
                values,
                marked: Vec::new(),
                range: Some([0.0, 1.0]),
                are_shares: false,
                behind: Some(behind),
            };
            let title = format!(
                "{}: {dialogue} ({})",
                spec.title,
                signature.replace('_', " ")
            );
            self.add(
                &format!("{}_{signature}", spec.name),
                &title,
                spec.explanation,
                map,
            );
        }
        Ok(())
    }
}
