//! Which figures each section has.

use std::collections::{BTreeMap, BTreeSet};

use super::canvas::{BLUE, NEUTRAL, ORANGE};
use super::curve::Curve;
use super::dendrogram::Dendrogram;
use super::heat_map::HeatMap;
use super::rows::{Row, Rows};
use super::scatter::{Plot, Scatters};
use super::{Drawing, Figure};
use crate::analysis::{costume, duels, leaderboard, lineup, nominations, recognition, signatures};
use crate::base::spelling::{sha256, slug};
use crate::results::{Estimate, Form, Results, Statistic, format};
use crate::settings::Section;
use crate::table::old::{Row as TableRow, Table};

/// Gathers the figures of one condition.
pub struct Studio<'a> {
    pub results: &'a Results,
    pub condition: &'a str,
    figures: Vec<Figure<'a>>,
}

impl<'a> Studio<'a> {
    pub(super) fn add(
        &mut self,
        name: &str,
        title: &str,
        explanation: &str,
        drawing: impl Drawing + 'a,
    ) {
        let (name, title) = match self.condition {
            "" => (name.to_owned(), title.to_owned()),
            // Any name can be a condition, and only a plain one can be part of a file's name.
            condition
                if slug(condition) == condition && condition.is_ascii() && condition.len() < 40 =>
            {
                (
                    format!("{name}_{condition}"),
                    format!("{title} ({condition})"),
                )
            }
            condition => (
                format!("{name}_{}", &sha256(condition.as_bytes())[..8]),
                format!("{title} ({condition})"),
            ),
        };
        let explanation = explanation.replace("{level}", &format::level(self.results.run.level()));
        self.figures.push(Figure {
            name,
            title,
            explanation,
            is_simulated: self.results.run.simulated,
            drawing: Box::new(drawing),
        });
    }

    pub(super) fn add_rows(&mut self, name: &str, title: &str, explanation: &str, rows: Rows) {
        if !rows.rows.is_empty() {
            self.add(name, title, explanation, rows);
        }
    }

    /// A row for each model's estimate, from the highest down.
    pub(super) fn by_model(
        &self,
        statistic: &Statistic,
        adjust: impl Fn(&Estimate, &mut Row),
    ) -> Rows {
        let groups: BTreeMap<&str, &str> = self
            .rows_of("leaderboard")
            .map(|row| (row.text("model"), row.text("group")))
            .collect();
        let row = |estimate: &Estimate| {
            let mut row = Row::new(&estimate.subject, estimate)
                .filter(|_| !estimate.subject.is_empty() && estimate.detail.is_empty())?;
            row.heading = groups
                .get(estimate.subject.as_str())
                .filter(|group| !group.is_empty())
                .map(|group| format!("Group {group}"))
                .unwrap_or_default();
            adjust(estimate, &mut row);
            Some(row)
        };
        Rows::new(
            self.results
                .of(statistic, self.condition)
                .into_iter()
                .filter_map(row),
            statistic.form,
        )
        .sorted()
    }

    /// The rows of a table that belong to this condition.
    pub(super) fn rows_of(&self, table: &str) -> impl Iterator<Item = TableRow<'a>> + use<'a> {
        let condition = self.condition;
        self.results
            .table(table)
            .into_iter()
            .flat_map(Table::rows)
            .filter(move |row| row.text("condition") == condition)
    }

    fn leaderboard(&mut self) {
        let ranks: BTreeMap<&str, &Estimate> = self
            .results
            .of(&leaderboard::RANK, self.condition)
            .into_iter()
            .map(|rank| (rank.subject.as_str(), rank))
            .collect();
        let range = |model: &str| {
            ranks.get(model)?.interval().map(|[best, worst]| {
                if best == worst {
                    best.to_string()
                } else {
                    format!("{best} to {worst}")
                }
            })
        };
        let scores = self.by_model(&leaderboard::PEER_SCORE, |estimate, row| {
            row.note = range(&estimate.subject).unwrap_or_default()
        });
        let order: Vec<String> = scores.rows.iter().map(|row| row.label.clone()).collect();
        let notes_heading = if scores.rows.iter().any(|row| !row.note.is_empty()) {
            "rank"
        } else {
            ""
        };
        self.add_rows(
            "leaderboard",
            "What the others think of each model",
            "Peer scores with {level} intervals.",
            Rows {
                notes_heading,
                ..scores
            },
        );
        self.heat_map(order);

        let egos = self.by_model(&leaderboard::EGO, |_, row| {
            row.ink = match row.interval {
                Some([low, _]) if low > 0.0 => ORANGE,
                Some([_, high]) if high < 0.0 => BLUE,
                _ => NEUTRAL,
            };
        });
        let explanation = "Self score minus peer score, with {level} intervals. A grey bar cannot be told from zero.";
        self.add_rows(
            "ego",
            "The ego staircase",
            explanation,
            Rows {
                has_bars: true,
                ..egos
            },
        );
    }

    fn heat_map(&mut self, targets: Vec<String>) {
        let cells: Vec<TableRow<'_>> = self.rows_of("cells").collect();
        let place = |names: &'_ [String]| -> BTreeMap<String, usize> {
            names.iter().cloned().zip(0..).collect()
        };
        let (all_raters, columns) = (
            cells
                .iter()
                .map(|cell| cell.text("rater"))
                .collect::<BTreeSet<_>>(),
            place(&targets),
        );
        let mut raters: Vec<String> = all_raters.into_iter().map(str::to_owned).collect();
        raters.sort_by_key(|rater| columns.get(rater).copied().unwrap_or(usize::MAX));
        let rows = place(&raters);
        let value = |cell: &TableRow<'_>| {
            Some((
                *rows.get(cell.text("rater"))?,
                *columns.get(cell.text("target"))?,
                cell.number("score")?,
            ))
        };
        let values: Vec<(usize, usize, f64)> = cells.iter().filter_map(value).collect();
        let marked = rows
            .iter()
            .filter_map(|(name, &row)| Some((row, *columns.get(name)?)))
            .collect();
        if !values.is_empty() {
            let explanation = "Raters down the side, targets along the top. An outline marks a model's own cell; a blank cell has no rating.";
            self.add(
                "heat_map",
                "Who gave what to whom",
                explanation,
                HeatMap {
                    rows: raters,
                    columns: targets,
                    values,
                    marked,
                    range: None,
                },
            );
        }
    }

    fn turn_similarity(&mut self) {
        let pairs: Vec<TableRow<'_>> = self.rows_of("turn_similarity").collect();
        for pairs in pairs.chunk_by(|a, b| a.text("signature") == b.text("signature")) {
            let first = pairs[0].count("turn").unwrap_or(1);
            let values: Vec<(usize, usize, f64)> = pairs
                .iter()
                .filter_map(|pair| {
                    Some((
                        pair.count("turn")? - first,
                        pair.count("other")? - first,
                        pair.number("similarity")?,
                    ))
                })
                .collect();
            let turns: Vec<String> = (first..)
                .take(values.len().isqrt())
                .map(|turn| turn.to_string())
                .collect();
            let signature = pairs[0].text("signature");
            let title = format!(
                "Turn by turn: {} ({})",
                pairs[0].text("dialogue"),
                signature.replace('_', " ")
            );
            let explanation = "How alike the wording of each pair of turns is. A loop shows as stripes beside the diagonal, and a collapse as a block.";
            self.add(
                &format!("turns_{signature}"),
                &title,
                explanation,
                HeatMap {
                    rows: turns.clone(),
                    columns: turns,
                    values,
                    marked: Vec::new(),
                    range: Some([0.0, 1.0]),
                },
            );
        }
    }

    fn votes(&mut self) {
        const MOST_PER_QUESTION: usize = 8;
        let counts = self.results.of(&nominations::VOTES, self.condition);
        let row = |(share, count): (&Estimate, &Estimate)| {
            Some(Row {
                heading: share.detail.replace('_', " "),
                note: count.estimate?.to_string(),
                ..Row::new(&share.subject, share)?
            })
        };
        let mut votes = Rows::new(
            self.results
                .of(&nominations::VOTE_SHARE, self.condition)
                .into_iter()
                .zip(counts)
                .filter_map(row),
            Form::Share,
        )
        .sorted();
        let mut shown: BTreeMap<String, usize> = BTreeMap::new();
        votes.rows.retain(|row| {
            *shown
                .entry(row.heading.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1)
                <= MOST_PER_QUESTION
        });
        let explanation = format!(
            "The share of voters who named each model, with {{level}} intervals; up to {MOST_PER_QUESTION} models per question."
        );
        self.add_rows(
            "votes",
            "Who was named",
            &explanation,
            Rows {
                has_bars: true,
                notes_heading: "votes",
                ..votes
            },
        );
    }

    fn lineup(&mut self) {
        let mut accuracy = self.by_model(&lineup::ACCURACY, |_, _| {});
        let overall = self
            .results
            .overall(&lineup::ACCURACY, self.condition)
            .and_then(|overall| Row::new("All judges", overall));
        accuracy.rows.splice(
            0..0,
            overall.map(|overall| Row {
                ink: ORANGE,
                ..overall
            }),
        );
        let reference = self
            .results
            .overall(&lineup::CHANCE, self.condition)
            .and_then(|chance| Some((chance.estimate?, "a guess")));
        self.add_rows(
            "lineup",
            "The line-up against chance",
            "The share of right picks, with {level} intervals.",
            Rows {
                reference,
                ..accuracy
            },
        );
    }

    fn costume(&mut self) {
        let plot = |(statistic, column, x_label): (&Statistic, &str, &'static str)| {
            let r = self.results.overall(statistic, self.condition)?;
            let points = self
                .rows_of("costume_trials")
                .filter_map(|trial| trial.number(column).zip(trial.number("score")))
                .collect();
            Some(Plot {
                heading: format!("r = {}", self.results.with_uncertainty(r, None)),
                x_label,
                points,
            })
        };
        let sides = [
            (
                &costume::R_REPUTATION,
                "name_peer_score",
                "The worn name's peer score",
            ),
            (
                &costume::R_WEARER,
                "wearer_self_score",
                "The wearer's own self score",
            ),
        ];
        let plots: Vec<Plot> = sides.into_iter().filter_map(plot).collect();
        if !plots.is_empty() {
            self.add(
                "costume",
                "The name or the wearer?",
                "Each dot is a self-rating made under a false name; its height is the score.",
                Scatters(plots),
            );
        }
    }
}

pub fn of_section<'a>(
    results: &'a Results,
    section: Section,
    condition: &'a str,
) -> Vec<Figure<'a>> {
    let mut studio = Studio {
        results,
        condition,
        figures: Vec::new(),
    };
    match section {
        Section::Leaderboard => studio.leaderboard(),
        Section::Recognition => {
            let reference = results
                .overall(&recognition::RATE, condition)
                .and_then(|rate| Some((rate.estimate?, "all")));
            let rows = Rows {
                reference,
                ..studio.by_model(&recognition::RECEIVED, |_, _| {})
            };
            studio.add_rows(
                "recognition",
                "Who is recognised",
                "The share of raters that knew each name, with {level} intervals.",
                rows,
            );
        }
        Section::Nominations => studio.votes(),
        Section::Lineup => studio.lineup(),
        Section::Costume => studio.costume(),
        Section::Archetypes => {
            if let Some(tree) = results.table("dendrogram").filter(|_| condition.is_empty()) {
                let explanation = "Texts that join further left are more alike. Numbers mark the archetypes, where there are stable ones.";
                studio.add(
                    "archetypes",
                    "How the self-descriptions cluster",
                    explanation,
                    Dendrogram(tree),
                );
            }
        }
        Section::Signatures => {
            let reference = results
                .overall(&signatures::CHANCE, condition)
                .and_then(|chance| Some((chance.estimate?, "a guess")));
            let rows = Rows {
                reference,
                ..studio.by_model(&signatures::ACCURACY, |_, _| {})
            };
            studio.add_rows(
                "signatures",
                "Who can be told by style alone",
                "The share of each author's texts that the classifier names on an unseen task, with {level} intervals.",
                rows,
            );
        }
        Section::Dialogues => studio.turn_similarity(),
        Section::Duels => {
            let rows = Rows {
                reference: Some((0.5, "even")),
                ..studio.by_model(&duels::WIN_RATE, |_, _| {})
            };
            studio.add_rows(
                "duels",
                "Who wins",
                "Win rates under all judges, a tie counting half, with {level} intervals.",
                rows,
            );
        }
        Section::Effects | Section::Quiz | Section::Reviews | Section::Profiles => {}
    }
    studio.figures
}

/// The specification curve of one row of the `robustness` table.
pub fn of_claim<'a>(results: &'a Results, claim: TableRow<'a>) -> Vec<Figure<'a>> {
    let mut studio = Studio {
        results,
        condition: "",
        figures: Vec::new(),
    };
    let all = results
        .table("specifications")
        .into_iter()
        .flat_map(Table::rows);
    let mut rows: Vec<TableRow<'a>> = all
        .filter(|row| row.count("claim") == Some(claim.index + 1))
        .collect();
    rows.sort_by(|a, b| {
        ["estimate", "conf_high"]
            .map(|column| a.number(column))
            .partial_cmp(&["estimate", "conf_high"].map(|column| b.number(column)))
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    if let (Some(estimate), true) = (results.get(claim.text("key")), rows.len() > 1) {
        let form = results.form(estimate);
        let units = if form == Form::Score {
            " The zscore and rank choices change the units."
        } else {
            ""
        };
        let explanation = format!(
            "{} under each set of choices, with {{level}} intervals: blue where the claim holds, grey where it is unsupported, orange where it is contradicted.{units}",
            crate::results::words::capitalized(&results.phrase(estimate))
        );
        studio.add(
            &format!("specification_curve_{}", claim.index + 1),
            claim.text("claim"),
            &explanation,
            Curve { rows, form },
        );
    }
    studio.figures
}
