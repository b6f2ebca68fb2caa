//! Peer scores, self scores, egos and ranks.

use rayon::prelude::*;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::fit::ADJUSTED_SCORE;
use crate::analysis::ratings::labs::{Averaged, Likeness};
use crate::analysis::ratings::pairs::Pairs;
use crate::analysis::ratings::scores::{self, PEER_SCORE, Scores};
use crate::analysis::ratings::{Panel, Scheme};
use crate::analysis::section::{
    Chart, FigureSpec, MOST_ROWS_UNFOLDED, Pivot, SectionSpec, TableSpec,
};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Behind, Form, HIGHER, Headline, Results, Statistic, format, statistics};
use crate::settings::{Resample, Section};
use crate::stats::Inference;
use crate::stats::describe::{mean, rank_from_top};
use crate::study::schema::{RATINGS, SELF_RATINGS};
use crate::table::record;

const CAUTIOUS_RANKS: &str =
    "A rank's interval is cautious, since it allows for every comparison at once.";

statistics! {
    SELF_SCORE = Statistic::new("self_score", Form::Score, "the self score of {subject}").exact().level()
        .behind(Behind::OWN),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, SelfSource, RecognizedOnly];
    EGO = Statistic::new("ego", Form::Score, "the ego (self score minus peer score) of {subject}").against_zero(),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, Resample, Ci, SelfSource, RecognizedOnly];
    RANK = Statistic::new("rank", Form::Rank, "the rank of {subject} by peer score")
        .ranking(&PEER_SCORE).covering([0.95, 1.0], CAUTIOUS_RANKS).needing_link().followed()
        .headline(Headline::Leader { clause: "has the highest peer score" }).beside(&RANK_THESE)
        .behind(Behind::PEERS)
        .told(6, "leaderboard", "{subject} came first, with a mean score of {peer_score} from the other models."),
        tables [RATINGS], choices [Normalize, AverageOver, Resample, Ci, RecognizedOnly];
    MEAN_EGO = Statistic::new("mean_ego", Form::Score, "the mean ego (self score minus peer score)")
        .against_zero().in_summary()
        .finding("models rate themselves {} than their peers rate them", HIGHER).noting(against_enhancement)
        .beside(&MEAN_EGO_THESE)
        .covering([0.93, 0.98], "Over a handful of labs, the mean ego's interval is slightly cautious.")
        .told(5, "ego", "On average, a model scored itself {size} {word} than the other models scored it."),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, Resample, Ci, SelfSource, RecognizedOnly];
    PEER_SCORE_THESE = Statistic::new("peer_score_these_judges", Form::Score, "the peer score of {subject} from these judges")
        .level().needing_link().headed("peer score")
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, AverageOver, Ci, RecognizedOnly];
    RANK_THESE = Statistic::new("rank_these_judges", Form::Rank, "the rank of {subject} by peer score from these judges")
        .ranking(&PEER_SCORE_THESE).covering([0.95, 1.0], CAUTIOUS_RANKS).needing_link().headed("rank")
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    MEAN_EGO_THESE = Statistic::new("mean_ego_these_judges", Form::Score, "the mean ego of these judges").against_zero(),
        tables [RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, Ci, SelfSource, RecognizedOnly];
}

/// A lenient judge has a big ego without thinking more of itself than of others.
fn against_enhancement(results: &Results, condition: &str) -> Option<String> {
    let ego = results.overall(&MEAN_EGO, condition)?.estimate?;
    // The effects section declares it, and no section imports another.
    let enhancement = results.run.statistics.get("self_enhancement")?;
    let enhancements = results.of(enhancement, condition);
    let net = mean(
        enhancements
            .iter()
            .filter(|one| !one.subject.is_empty())
            .filter_map(|one| one.estimate),
    );
    let side = HIGHER[usize::from(net < 0.0)];
    (ego * net < 0.0).then(|| {
        format!(
            "Once each judge's leniency is allowed for, the sign reverses: the models rate themselves {} {side} (their mean \
             self-enhancement).",
            format::with_unit(net.abs(), Form::Score, None)
        )
    })
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Leaderboard,
    title: "Leaderboard",
    introduction: "A peer score is the mean of the scores that a model got from the others. Its ego is its score for \
        itself minus that. A rank's interval runs over every place that the data cannot rule out. These are opinions, \
        not tests of ability.",
    needs: &[&RATINGS, &SELF_RATINGS],
    statistics: &[scores::STATISTICS, STATISTICS],
    pivots: &[
        Pivot::new(
            "leaderboard",
            "What the raters think of each model",
            "model",
            &[&RANK, &PEER_SCORE, &ADJUSTED_SCORE, &SELF_SCORE, &EGO],
        )
        .in_summary(&[&RANK, &PEER_SCORE, &SELF_SCORE, &EGO])
        .unfolded_up_to(2 * MOST_ROWS_UNFOLDED),
        Pivot::new(
            "these_judges",
            "The same for these judges only, with the items as the sample",
            "model",
            &[&RANK_THESE, &PEER_SCORE_THESE],
        )
        .in_summary(&[&RANK_THESE, &PEER_SCORE_THESE]),
    ],
    tables: &[TableSpec::of::<CellRow<'_>>()],
    figures: &[
        FigureSpec {
            name: "leaderboard",
            title: "What the others think of each model",
            explanation: "Peer scores with {level} intervals.",
            chart: Chart::Ranked { rank: &RANK },
        },
        FigureSpec {
            name: "heat_map",
            title: "Who gave what to whom",
            explanation: "Raters down the side, targets along the top. An outline marks a model's own cell; a blank \
                cell has no rating.",
            chart: Chart::Cells { order: &PEER_SCORE },
        },
        FigureSpec {
            name: "ego",
            title: "The ego staircase",
            explanation: "Self score minus peer score, with {level} intervals. A grey bar cannot be told from zero.",
            chart: Chart::SignedBars { statistic: &EGO },
        },
    ],
    notice: None,
    run,
};

record! {
    /// Each rater's score for each target, after normalising
    pub struct CellRow<'a> in "cells" {
        /// Who gave the score
        rater: &'a str,
        /// Who received it
        target: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// Per axis the mean over items and passes, then the mean over axes
        score: f64,
        /// The number of ratings behind it
        n: usize,
        /// Whether the rater knew the name
        recognized: Option<bool>,
    }
}

/// Beyond this the table of cells would outweigh the rest of the results, and its heat map could not be read.
const MOST_CELLS_LISTED: usize = 250 * 250;

/// They rest on every pair, of which there are then nine million.
const MOST_MODELS_WITH_RANK_INTERVALS: usize = 3000;

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    strata.each_axis(out, analyze)?;
    Ok(())
}

/// The statistics that one kind of sample gives.
struct Board {
    peer_score: &'static Statistic,
    rank: &'static Statistic,
    has_egos: bool,
}

const USUAL: Board = Board {
    peer_score: &PEER_SCORE,
    rank: &RANK,
    has_egos: true,
};
const OF_THESE_JUDGES: Board = Board {
    peer_score: &PEER_SCORE_THESE,
    rank: &RANK_THESE,
    has_egos: false,
};

fn analyze(panel: &Panel, context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let groups = panel.by_group()?;
    let mut mean_ego = Inference::default();
    for group in groups {
        let scheme = Scheme::new(group, context).allowing_for_labs(context);
        mean_ego = one_group(&scheme, &USUAL, context, out);
        if panel.axis.is_empty() {
            note_labs(group, context, out);
        }
    }
    let egos = (0..panel.size())
        .filter(|&model| panel.raters_of(model) > 0 && !panel.own[model].is_nan())
        .count();
    let has_egos = panel.has_self_scores() && !panel.cells.is_empty();
    if has_egos {
        if groups.len() > 1 {
            mean_ego = Scores::mean_ego(&Scheme::new(panel, context), context);
        }
        out.add(MEAN_EGO.with_n(egos), mean_ego);
    }
    if has_few_judges(panel, context) && groups.len() == 1 {
        let mean_ego = one_group(
            &Scheme::over_items(panel, context),
            &OF_THESE_JUDGES,
            context,
            out,
        );
        if has_egos {
            out.add(MEAN_EGO_THESE.with_n(egos), mean_ego);
        }
    }
    if panel.axis.is_empty() && context.focus.wants_tables() {
        list_cells(panel, out);
    }
    Ok(())
}

/// So few judges say little of judges in general, but many items can say much of these judges.
fn has_few_judges(panel: &Panel, context: &Context<'_>) -> bool {
    (3..9).contains(&panel.raters().len())
        && panel.has_items()
        && panel.axis.is_empty()
        && context.wants(&[&PEER_SCORE_THESE, &RANK_THESE, &MEAN_EGO_THESE])
}

/// Reports each model of one round robin, and gives their mean ego.
fn one_group(
    scheme: &Scheme<'_>,
    board: &Board,
    context: &Context<'_>,
    out: &mut Findings,
) -> Inference {
    let panel = scheme.panel;
    let has_ranks = context.wants(&[board.rank]) && !panel.cells.is_empty();
    let (scores, pairs) = rayon::join(
        || Scores::of_each_model(scheme, context),
        || {
            (has_ranks && panel.size() <= MOST_MODELS_WITH_RANK_INTERVALS)
                .then(|| Pairs::new(scheme, context))
        },
    );
    if has_ranks && pairs.is_none() {
        out.warn(AnalysisWarning::TooManyModelsForRankIntervals {
            most: MOST_MODELS_WITH_RANK_INTERVALS,
        });
    }
    let peers: Vec<f64> = scores
        .peers
        .iter()
        .map(|peer| peer.estimate.unwrap_or(f64::NAN))
        .collect();
    let rated: Vec<usize> = (0..panel.size())
        .filter(|&model| !peers[model].is_nan())
        .collect();
    let parts = panel.connected_parts();
    let fields = by(rated.iter().copied(), |&model| parts[model]);
    if fields.len() > 1 {
        out.warn(AnalysisWarning::UnlinkedParts {
            parts: fields.len(),
        });
    }
    let ranks: Vec<Option<Inference>> = (0..panel.size())
        .into_par_iter()
        .map(|model| {
            let field = fields.get(&parts[model]).filter(|_| has_ranks)?;
            Some(match &pairs {
                Some(pairs) => pairs.rank(model, field, &peers),
                None => Inference::observed(rank_from_top(
                    peers[model],
                    field.iter().map(|&other| peers[other]),
                )),
            })
        })
        .collect();

    let has_self_scores = board.has_egos && panel.has_self_scores();
    for ((model, name), rank) in panel.models.iter().enumerate().zip(ranks) {
        let (raters, is_rated, own) = (
            panel.raters_of(model),
            !peers[model].is_nan(),
            panel.own[model],
        );
        if is_rated {
            out.add(
                board.peer_score.with_n(raters).of(name),
                scores.peers[model].clone(),
            );
        }
        if has_self_scores && (is_rated || !own.is_nan()) {
            out.observe(SELF_SCORE.with_n(usize::from(!own.is_nan())).of(name), own);
        }
        if has_self_scores && is_rated {
            out.add(EGO.with_n(raters).of(name), scores.egos[model].clone());
        }
        if is_rated && let Some(rank) = rank {
            out.add(board.rank.with_n(raters).of(name), rank);
        }
    }
    let models = rated
        .iter()
        .filter(|&&model| panel.raters_of(model) < 3)
        .count();
    if models > 0 && !scheme.holds_raters_fixed() {
        out.warn(AnalysisWarning::TooFewRaters {
            models,
            has_items: panel.has_items(),
        });
    }
    scores.mean_ego
}

fn list_cells(panel: &Panel, out: &mut Findings) {
    if panel.cells.len() > MOST_CELLS_LISTED {
        return out.warn(AnalysisWarning::TooManyCellsToList {
            most: MOST_CELLS_LISTED,
        });
    }
    out.list(
        panel
            .cells
            .iter()
            .chain(&panel.diagonal)
            .map(|cell| CellRow {
                rater: &panel.models[cell.rater],
                target: &panel.models[cell.target],
                condition: &panel.condition,
                score: cell.score,
                n: panel.rows(cell) as usize,
                recognized: cell.recognized,
            }),
    );
}

/// Says why labs are the sample, or why they should be and cannot.
fn note_labs(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let Some(alike) = Likeness::find(panel, Averaged::ByModel, context) else {
        return;
    };
    let Likeness { ratio, labs } = alike;
    if context.settings.has_default_intervals() && alike.can_be_sampled() {
        out.warn(AnalysisWarning::IntervalsOverLabs { ratio, labs });
    } else if !matches!(context.settings.resample, Resample::Labs | Resample::Items) {
        out.warn(AnalysisWarning::LabsRateAlike { ratio });
    }
}
