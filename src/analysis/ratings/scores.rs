//! Peer scores and egos with their intervals, for any panel: a condition's, a regrade's or a contrast's.

use rayon::prelude::*;

use super::peers::PeerScores;
use super::{Draw, Scheme, Scope};
use crate::analysis::context::Context;
use crate::results::{Behind, Form, Listing, Statistic, statistics};
use crate::stats::{Family, Inference, Request, passes};

// Other sections than the leaderboard refer to it.
statistics! {
    PEER_SCORE = Statistic::new("peer_score", Form::Score, "the peer score of {subject}")
        .level().needing_link().followed()
        .covering([0.93, 0.98], "Where raters and items are both resampled, a peer score's interval is slightly cautious.")
        .listed(Listing::AlsoByAxis("Peer scores by axis"))
        .behind(Behind::PEERS),
        tables [RATINGS], choices [Normalize, AverageOver, Resample, Ci, RecognizedOnly];
}

#[derive(Default)]
pub struct Scores {
    pub peers: Vec<Inference>,
    pub egos: Vec<Inference>,
    pub mean_ego: Inference,
}

enum Wanted {
    Peer(usize),
    Ego(usize),
    MeanEgo,
}

struct Fit {
    peers: Vec<f64>,
    egos: Vec<f64>,
    mean_ego: f64,
}

impl Fit {
    fn new(peers: Vec<f64>, draw: &Draw<'_>) -> Self {
        let egos: Vec<f64> = draw
            .own
            .iter()
            .zip(&peers)
            .map(|(own, peer)| own - peer)
            .collect();
        Self {
            mean_ego: passes::weighted_mean(&egos, &draw.target),
            peers,
            egos,
        }
    }
}

impl Scores {
    pub fn of_each_model(scheme: &Scheme<'_>, context: &Context<'_>) -> Self {
        Self::infer(scheme, context, scheme.panel.size())
    }

    pub fn mean_ego(scheme: &Scheme<'_>, context: &Context<'_>) -> Inference {
        Self::infer(scheme, context, 0).mean_ego
    }

    /// For the first `count` models.
    fn infer(scheme: &Scheme<'_>, context: &Context<'_>, count: usize) -> Self {
        let panel = scheme.panel;
        // Where items are not drawn the self score is fixed, and an ego's interval is the peer score's, reflected.
        let draws_egos = scheme.resamples_items() && !panel.diagonal.is_empty();
        let requests: Vec<Request> = (0..count)
            .into_par_iter()
            .map(|model| scheme.request(Scope::Column(model)))
            .collect();
        let mut family = Family::default();
        for (model, request) in requests.into_iter().enumerate() {
            if draws_egos {
                family.add(
                    Wanted::Ego(model),
                    request.clone().against(0.0),
                    move |fit: &Fit| fit.egos[model],
                );
            }
            family.add(
                Wanted::Peer(model),
                request.against(panel.own[model]),
                move |fit: &Fit| fit.peers[model],
            );
        }
        family.add(
            Wanted::MeanEgo,
            scheme.request(Scope::Study).against(0.0),
            |fit| fit.mean_ego,
        );

        let peer_scores =
            PeerScores::new(panel, context.settings.average_over, scheme.keeps_cells());
        let answers = scheme.infer_batches(family, |draws| {
            peer_scores
                .of(draws)
                .into_iter()
                .zip(draws)
                .map(|(peers, draw)| Fit::new(peers, draw))
                .collect()
        });
        let blank = vec![Inference::default(); count];
        let mut scores = Self {
            peers: blank.clone(),
            egos: blank,
            ..Self::default()
        };
        for (wanted, inference) in answers {
            match wanted {
                Wanted::Peer(model) => {
                    let inference = context.bounded(&PEER_SCORE, inference);
                    if !draws_egos {
                        scores.egos[model] = inference.subtracted_from(panel.own[model]);
                    }
                    scores.peers[model] = inference.with_test(None);
                }
                Wanted::Ego(model) => scores.egos[model] = inference,
                Wanted::MeanEgo => scores.mean_ego = inference,
            }
        }
        scores
    }
}
