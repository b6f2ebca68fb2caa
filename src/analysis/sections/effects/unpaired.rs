//! The contrast between two conditions that share no item, as `--by task` gives.
//!
//! Raters and targets are still paired. Each condition's items are a sample of their own.

use super::comparisons::{EGO_CONTRAST, PEER_SCORE_CONTRAST, mean_score};
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::peers::PeerScores;
use crate::analysis::ratings::{Panel, Scheme, Scope};
use crate::analysis::strata::Contrast;
use crate::base::error::Result;
use crate::stats::describe::weighted_mean;
use crate::stats::{Family, Request, Weights};

/// One condition on one draw.
struct Side {
    mean: f64,
    peers: Vec<f64>,
    egos: Vec<f64>,
    mean_ego: f64,
}

fn sides(scheme: &Scheme<'_>, peers: &PeerScores<'_>, batch: &[Weights]) -> Vec<Side> {
    let (draws, mut sides) = (scheme.draws(batch), Vec::new());
    for (peers, draw) in peers.of(&draws).into_iter().zip(&draws) {
        let egos: Vec<f64> = draw
            .own
            .iter()
            .zip(&peers)
            .map(|(own, peer)| own - peer)
            .collect();
        let mean_ego = weighted_mean(egos.iter().copied().zip(draw.target.iter().copied()));
        sides.push(Side {
            mean: mean_score(scheme.panel, draw),
            peers,
            egos,
            mean_ego,
        });
    }
    sides
}

type Requests<'a> = Family<'a, crate::analysis::findings::Label, (Side, Side)>;

fn requests<'a>(scheme: &Scheme<'_>, name: &str, context: &Context<'_>) -> Requests<'a> {
    let panel = scheme.panel;
    let request = |scope| Request {
        is_corrected: scheme.is_default,
        ..scheme.fit_request(scope)
    };
    let mut family = Requests::default();
    for (model, subject) in panel.models.iter().enumerate() {
        let [peer, ego] = [&PEER_SCORE_CONTRAST, &EGO_CONTRAST].map(|statistic| {
            statistic
                .with_n(panel.raters_of(model))
                .of(subject)
                .detail(name)
        });
        family.ask(peer, request(Scope::Column(model)), move |(a, b)| {
            a.peers[model] - b.peers[model]
        });
        family.ask(ego, request(Scope::Column(model)), move |(a, b)| {
            a.egos[model] - b.egos[model]
        });
    }
    if !context.settings.normalize.levels_raters() {
        family.ask(
            PEER_SCORE_CONTRAST.with_n(panel.cells.len()).detail(name),
            request(Scope::Study),
            |(a, b)| a.mean - b.mean,
        );
    }
    family.ask(
        EGO_CONTRAST.with_n(panel.diagonal.len()).detail(name),
        request(Scope::Study),
        |(a, b)| a.mean_ego - b.mean_ego,
    );
    family
}

pub fn contrast(
    contrast: &Contrast<'_, &Panel>,
    context: &Context<'_>,
    out: &mut Findings,
) -> Result<()> {
    let (later, earlier) = (
        contrast.later.within(contrast.earlier)?,
        contrast.earlier.within(contrast.later)?,
    );
    if later.cells.is_empty()
        || later.group_count() > 1
        || !later.has_items()
        || !earlier.has_items()
    {
        return Ok(());
    }
    let first = Scheme::new(&later, context).allowing_for_labs(context);
    let mut second = Scheme::new(&earlier, context);
    if first.resamples_labs() {
        second = second.over_labs(context);
    }
    let shared = first.factors.len() - usize::from(first.resamples_items());
    let factors = [&first.factors, &second.factors[shared..]].concat();
    let peers = [&first, &second].map(|scheme| {
        PeerScores::new(
            scheme.panel,
            context.settings.average_over,
            scheme.keeps_cells(),
        )
    });
    let answers =
        requests(&first, &contrast.name, context).infer(&context.engine, &factors, &|batch| {
            let of_second = batch
                .iter()
                .map(|draw| [&draw[..shared], &draw[first.factors.len()..]].concat());
            let earlier = sides(&second, &peers[1], &of_second.collect::<Vec<_>>());
            sides(&first, &peers[0], batch)
                .into_iter()
                .zip(earlier)
                .collect()
        });
    out.add_all(
        answers
            .into_iter()
            .filter(|(_, inference)| inference.estimate.is_some()),
    );
    Ok(())
}
