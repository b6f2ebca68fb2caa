//! How the models with a tag, or of a size, are seen.

use std::collections::BTreeMap;

use super::{
    Profile, Profiles, SIZE_EGO, SIZE_PEER_SCORE, SIZE_RECOGNITION, TAG_EGO, TAG_PEER_SCORE,
    TAG_RECOGNITION,
};
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::peers::{PeerScores, peer_scores};
use crate::analysis::ratings::{Draw, Panel, Scheme};
use crate::results::Statistic;
use crate::stats::classical::{correlation, mean_t};
use crate::stats::describe::weighted_mean;
use crate::stats::{Family, Request};
use crate::study::tags::{MEASURES, Measure};

/// The models that have each tag, and each range of a size.
fn holders(profiles: &Profiles<'_>) -> BTreeMap<String, Vec<usize>> {
    let mut holders: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (model, profile) in profiles.iter().enumerate() {
        let Some(profile) = profile else { continue };
        let ranges = profile
            .known_sizes()
            .map(|(measure, value)| format!("{} {}", measure.word(value), measure.column));
        for tag in profile.all_tags().into_iter().chain(ranges) {
            holders.entry(tag).or_default().push(model);
        }
    }
    holders
}

/// How each model is seen on one draw, and its weight there.
struct Seen {
    peers: Vec<f64>,
    egos: Vec<f64>,
    recognition: Vec<f64>,
    weights: Vec<f64>,
}

/// A statistic by tag, the same by size, and the values behind both.
type Outcome = (&'static Statistic, &'static Statistic, fn(&Seen) -> &[f64]);

static OUTCOMES: [Outcome; 3] = [
    (&TAG_PEER_SCORE, &SIZE_PEER_SCORE, |seen| &seen.peers),
    (&TAG_EGO, &SIZE_EGO, |seen| &seen.egos),
    (&TAG_RECOGNITION, &SIZE_RECOGNITION, |seen| {
        &seen.recognition
    }),
];

impl Seen {
    fn new(panel: &Panel, peers: Vec<f64>, draw: &Draw<'_>) -> Self {
        let mut known = vec![(0.0, 0.0); panel.size()];
        for cell in &panel.cells {
            if let Some(is_known) = cell.recognized {
                known[cell.target].0 += draw.rater[cell.rater] * f64::from(is_known);
                known[cell.target].1 += draw.rater[cell.rater];
            }
        }
        Self {
            egos: draw
                .own
                .iter()
                .zip(&peers)
                .map(|(own, peer)| own - peer)
                .collect(),
            recognition: known
                .into_iter()
                .map(|(known, asked)| known / asked)
                .collect(),
            weights: draw.target.clone(),
            peers,
        }
    }

    fn mean(&self, values: &[f64], models: &[usize]) -> f64 {
        weighted_mean(
            models
                .iter()
                .map(|&model| (values[model], self.weights[model])),
        )
    }
}

pub(super) fn report(
    panel: &Panel,
    profiles: &Profiles<'_>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let average = context.settings.average_over;
    let whole = Seen::new(panel, peer_scores(panel, average), &Draw::whole(panel));
    // With only the recognised ratings left, every model is recognised by all.
    let outcomes = &OUTCOMES[..OUTCOMES.len() - usize::from(context.settings.recognized_only)];
    if context.wants(&[&TAG_PEER_SCORE, &TAG_EGO, &TAG_RECOGNITION]) {
        by_tag(panel, &whole, &holders(profiles), outcomes, context, out);
    }
    for (_, by_size, values) in outcomes {
        for measure in &MEASURES {
            let sizes: Vec<f64> = profiles
                .iter()
                .map(|&profile| log_size(profile, measure).unwrap_or(f64::NAN))
                .collect();
            let (inference, count) = correlation(&sizes, values(&whole), context.level);
            if count > 2 {
                out.add(
                    by_size.with_n(count).detail(measure.column),
                    inference.over("targets"),
                );
            }
        }
    }
}

/// By default the raters and the items are a sample too, as they are for one model's score.
fn by_tag(
    panel: &Panel,
    whole: &Seen,
    holders: &BTreeMap<String, Vec<usize>>,
    outcomes: &[Outcome],
    context: &Context<'_>,
    out: &mut Findings,
) {
    let scheme = Scheme::new(panel, context).allowing_for_labs(context);
    let samples_raters = scheme.is_default && scheme.resamples_models() && scheme.raters.len() > 2;
    let mut family = Family::default();
    for &(statistic, _, values) in outcomes {
        for (tag, models) in holders {
            let mut models = models.clone();
            models.retain(|&model| !values(whole)[model].is_nan());
            let label = statistic.with_n(models.len()).of(tag);
            if models.is_empty() {
                continue;
            }
            // Deleting the one lab that has a tag leaves nothing to measure.
            let sizes = scheme.lab_sizes(models.iter().copied());
            let has_one_lab = sizes.iter().filter(|&&size| size > 0.0).count() == 1;
            if samples_raters && !has_one_lab {
                let request = Request {
                    sizes,
                    ..scheme.among(scheme.jackknife_request(), models.len())
                };
                family.ask(label, request, move |seen: &Seen| {
                    seen.mean(values(seen), &models)
                });
            } else {
                let sample: Vec<f64> = models.iter().map(|&model| values(whole)[model]).collect();
                out.add(label, mean_t(&sample, context.level, None).over("targets"));
            }
        }
    }
    let peers = PeerScores::new(panel, context.settings.average_over, scheme.keeps_cells());
    out.add_all(scheme.infer_batches(family, |draws| {
        let scores = peers.of(draws).into_iter().zip(draws);
        scores
            .map(|(peers, draw)| Seen::new(panel, peers, draw))
            .collect()
    }));
}

fn log_size(profile: Option<&Profile<'_>>, wanted: &Measure) -> Option<f64> {
    let (_, value) = profile?
        .known_sizes()
        .find(|(measure, _)| measure.column == wanted.column)?;
    Some(value.ln())
}
