//! Peer scores, self scores, egos and ranks.

use std::collections::BTreeSet;

use ndarray::Array2;
use rayon::prelude::*;

use super::SectionSpec;
use super::context::Context;
use super::findings::{Findings, Pivot, TableSpec};
use super::ratings::pairs::Pairs;
use super::ratings::peers::PeerScores;
use super::ratings::{Draw, Panel, Scheme, Scope};
use crate::base::error::Result;
use crate::base::spelling::counted;
use crate::results::statistics;
use crate::settings::Resample;
use crate::stats::describe::mean;
use crate::stats::{Inference, Request, passes, random};
use crate::study::schema::{RATINGS, SELF_RATINGS};
use crate::table::old::push_row;
use crate::table::{flag, integer, number, text};

statistics! {
    PEER_SCORE = "peer_score", Score, "the peer score of {subject}";
    SELF_SCORE = "self_score", Score, "the self score of {subject}";
    EGO = "ego", Score, "the ego (self score minus peer score) of {subject}";
    RANK = "rank", Rank, "the rank of {subject} by peer score";
    MEAN_EGO = "mean_ego", Score, "the mean ego (self score minus peer score)";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Leaderboard",
    tables: &[&RATINGS, &SELF_RATINGS],
    pivots: &[Pivot {
        name: "leaderboard",
        description: "What the others think of each model, and what it thinks of itself",
        subject: "model",
        detail: None,
        statistics: &[
            &RANK,
            &PEER_SCORE,
            &super::effects::models::ADJUSTED_SCORE,
            &SELF_SCORE,
            &EGO,
        ],
    }],
    run,
};

static CELLS: TableSpec = TableSpec {
    name: "cells",
    description: "Each rater's score for each target, after normalising",
    fields: &[
        text("rater", "Who gave the score"),
        text("target", "Who received it"),
        text("condition", "The variant of the experiment"),
        number(
            "score",
            "Per axis the mean over items and passes, then the mean over axes",
        ),
        integer("n", "The number of ratings behind it"),
        flag("recognized", "Whether the rater knew the name"),
    ],
};

/// Beyond this the table of cells would outweigh the rest of the results, and its heat map could not be read.
const MOST_CELLS_LISTED: usize = 250 * 250;

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    for panel in &context.ratings()?.panels {
        out.within(&panel.condition, &panel.axis);
        let groups = panel.by_group();
        let mut mean_ego = None;
        for group in &groups {
            let scheme = Scheme::new(group, context);
            let (scores, pairs) = rayon::join(
                || Scores::infer(&scheme, context, true),
                || {
                    (context.wants(&[&RANK]) && !group.cells.is_empty())
                        .then(|| Pairs::new(&scheme, context))
                },
            );
            scores.report(group, pairs, context, out);
            mean_ego = Some(scores.mean_ego);
        }
        if groups.len() > 1 && panel.has_self_scores() {
            mean_ego = Some(Scores::infer(&Scheme::new(panel, context), context, false).mean_ego);
        }
        if let Some(mean_ego) =
            mean_ego.filter(|_| panel.has_self_scores() && !panel.cells.is_empty())
        {
            let received = panel.given_and_received().1;
            out.add(
                &MEAN_EGO,
                (0..panel.size())
                    .filter(|&model| received[model] > 0 && !panel.own[model].is_nan())
                    .count(),
                mean_ego,
            );
        }
        if panel.axis.is_empty() && context.focus.statistics.is_none() {
            list_cells(panel, out);
        }
        if panel.axis.is_empty() {
            warn_if_labs_rate_alike(panel, context, out);
        }
    }
    Ok(())
}

pub struct Scores {
    pub peers: Vec<Inference>,
    pub egos: Vec<Inference>,
    pub mean_ego: Inference,
}

impl Scores {
    pub fn infer(scheme: &Scheme<'_>, context: &Context<'_>, per_model: bool) -> Self {
        let (panel, count) = (
            scheme.panel,
            if per_model { scheme.panel.size() } else { 0 },
        );
        let peer_scores =
            PeerScores::new(panel, context.settings.average_over, scheme.keeps_cells());
        // Where items are not drawn the self score is fixed, and an ego's interval is the peer score's, reflected.
        let draws_egos = scheme.resamples_items() && !panel.diagonal.is_empty();
        let column = |model: usize| scheme.request(Scope::Column(model));
        let mut requests: Vec<Request> = (0..count)
            .into_par_iter()
            .map(|model| column(model).against(panel.own[model]))
            .collect();
        requests.extend(
            (0..count)
                .filter(|_| draws_egos)
                .map(|model| column(model).against(0.0)),
        );
        requests.push(scheme.request(Scope::Study).against(0.0));

        let values = |(mut peers, draw): (Vec<f64>, &Draw<'_>)| {
            let egos: Vec<f64> = draw
                .own
                .iter()
                .zip(&peers)
                .map(|(own, peer)| own - peer)
                .collect();
            peers.truncate(count);
            peers.extend(&egos[..if draws_egos { count } else { 0 }]);
            peers.push(passes::weighted_mean(&egos, &draw.target));
            peers
        };
        let mut peers = scheme.infer_batches(&requests, &|draws| {
            peer_scores
                .of(draws)
                .into_iter()
                .zip(draws)
                .map(values)
                .collect()
        });
        let mean_ego = peers.pop().unwrap_or_default();
        let egos = if draws_egos {
            peers.split_off(count)
        } else {
            peers
                .iter()
                .zip(&panel.own)
                .map(|(peer, &own)| peer.subtracted_from(own))
                .collect()
        };
        Self {
            peers: peers
                .into_iter()
                .map(|peer| peer.with_p_value(None))
                .collect(),
            egos,
            mean_ego,
        }
    }

    fn report(
        &self,
        panel: &Panel,
        pairs: Option<Pairs>,
        context: &Context<'_>,
        out: &mut Findings,
    ) {
        let scores: Vec<f64> = self
            .peers
            .iter()
            .map(|peer| peer.estimate.unwrap_or(f64::NAN))
            .collect();
        let rated: Vec<usize> = (0..panel.size())
            .filter(|&model| !scores[model].is_nan())
            .collect();
        let parts = panel.connected_parts();
        let part_count = rated
            .iter()
            .map(|&model| parts[model])
            .collect::<BTreeSet<_>>()
            .len();
        if part_count > 1 {
            out.warn(format!("The ratings fall into {part_count} parts that no rater links. Ranks hold within a part, and scores cannot be compared across parts."));
        }
        let mut ranks = vec![None; panel.size()];
        if let Some(pairs) = pairs {
            let field = |model: usize| {
                rated
                    .iter()
                    .copied()
                    .filter(|&other| parts[other] == parts[model])
                    .collect::<Vec<_>>()
            };
            ranks = (0..panel.size())
                .into_par_iter()
                .map(|model| Some(pairs.rank(model, &field(model), &scores)))
                .collect();
        }
        for ((model, name), rank) in panel.models.iter().enumerate().zip(ranks) {
            let (raters, is_rated) = (panel.column_range(model).len(), !scores[model].is_nan());
            if is_rated {
                out.add(&PEER_SCORE, raters, self.peers[model].clone())
                    .of(name);
            }
            if panel.has_self_scores() && (is_rated || !panel.own[model].is_nan()) {
                out.add(
                    &SELF_SCORE,
                    usize::from(!panel.own[model].is_nan()),
                    Inference::observed(panel.own[model]),
                )
                .of(name);
            }
            if panel.has_self_scores() && is_rated {
                out.add(&EGO, raters, self.egos[model].clone()).of(name);
            }
            if let Some(rank) = rank.filter(|_| is_rated) {
                out.add(&RANK, raters, rank).of(name);
            }
        }
        let thinly_rated = rated
            .iter()
            .filter(|&&model| panel.column_range(model).len() < 3)
            .count();
        if thinly_rated > 0 && context.settings.resample != Resample::Items {
            let hint = if panel.has_items() {
                " For a claim about these raters only, use --resample items."
            } else {
                ""
            };
            out.warn(format!(
                "There is no interval for {} with fewer than 3 raters.{hint}",
                counted(thinly_rated, "model")
            ));
        }
    }
}

fn list_cells(panel: &Panel, out: &mut Findings) {
    if panel.cells.len() > MOST_CELLS_LISTED {
        return out.warn(format!(
            "With more than {MOST_CELLS_LISTED} cells, the cells table and its heat map are not written."
        ));
    }
    let table = out.table(&CELLS);
    for cell in panel.cells.iter().chain(&panel.diagonal) {
        push_row!(
            table,
            &panel.models[cell.rater],
            &panel.models[cell.target],
            &panel.condition,
            cell.score,
            panel.rows(cell) as usize,
            cell.recognized
        );
    }
}

/// Intervals over models assume that raters err independently. This shuffles the labs to see whether they do.
fn warn_if_labs_rate_alike(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    const SHUFFLES: usize = 199;
    const MOST_RATERS: usize = 200;
    let labs: Vec<(usize, &str)> = panel
        .models
        .iter()
        .enumerate()
        .filter_map(|(model, name)| Some((model, *context.labs.get(name.as_str())?)))
        .take(MOST_RATERS)
        .collect();
    let names: Vec<&str> = labs
        .iter()
        .map(|&(_, lab)| lab)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    if names.len() < 2 || context.settings.resample == Resample::Labs {
        return;
    }
    let mut errors = Array2::<f64>::zeros((labs.len(), panel.size()));
    for column in panel.columns() {
        let peer_score = mean(column.iter().map(|cell| cell.score));
        for (row, cell) in column.iter().filter_map(|cell| {
            Some((
                labs.binary_search_by_key(&cell.rater, |&(model, _)| model)
                    .ok()?,
                cell,
            ))
        }) {
            errors[[row, cell.target]] = cell.score - peer_score;
        }
    }
    let products = errors.dot(&errors.t());
    let within_labs = |labs: &[usize]| -> f64 {
        let mut members = vec![Vec::new(); names.len()];
        labs.iter()
            .enumerate()
            .for_each(|(row, &lab)| members[lab].push(row));
        members
            .iter()
            .flat_map(|rows| rows.iter().flat_map(|&a| rows.iter().map(move |&b| [a, b])))
            .map(|pair| products[pair])
            .sum()
    };
    let labs: Vec<usize> = labs
        .iter()
        .map(|(_, lab)| names.partition_point(|name| name < lab))
        .collect();
    let shuffles = random::shuffled(&labs, SHUFFLES, context.settings.seed, within_labs);
    let (observed, usual) = (within_labs(&labs), mean(shuffles.iter().copied()));
    if random::permutation_p(observed, &shuffles).is_some_and(|p| p <= 0.05)
        && observed > 1.2 * usual
    {
        out.warn(format!(
            "Models of one lab rate alike: their errors add up to {:.1} times what independent raters' would. Intervals over models are then too narrow; compare --resample labs.",
            observed / usual
        ));
    }
}
