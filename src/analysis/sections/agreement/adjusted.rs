//! Self-preference at equal reference quality.
//!
//! A reference has errors too. Holding it equal leaves some of a good model's quality over, which would pass for
//! favouritism. So a judge is set against the other judges of the same answers, and the reference serves as an instrument:
//! it tells how much more sharply than they do the judge follows quality.

use std::collections::BTreeMap;

use crate::analysis::findings::Findings;
use crate::analysis::measures::{Measured, Sample};
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, Statistic, statistics};
use crate::stats::measure::{Measure, ratio};

statistics! {
    ADJUSTED = Statistic::new(
        "self_preference_adjusted", Form::Score,
        "the self-preference[ of {subject}] that is left at equal reference quality[ (for {detail})]",
    ).against_zero().in_summary().of_judges()
        .finding("judges favour their own answers {} than the reference's verdicts on them explain", ["more", "less"])
        .told(9, "reference_self_preference", "Among answers that the reference found equally good, a judge favoured its own {word} than others', by {size}."),
        tables [RATINGS, DUELS], choices [Ci, RecognizedOnly];
}

/// One judge's verdict on an answer that the reference has seen.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub judge: &'a str,
    pub unit: usize,
    /// 1 for the judge's own answer. In a duel, −1 where the rival's is.
    pub own: f64,
    pub score: f64,
    pub gold: f64,
    /// The mean score of the other judges that wrote none of it. NaN if there are none.
    pub peers: f64,
}

impl Case<'_> {
    /// A duel from the other contestant's side.
    pub fn mirrored(self) -> Self {
        Self {
            own: -self.own,
            score: 1.0 - self.score,
            gold: 1.0 - self.gold,
            peers: 1.0 - self.peers,
            ..self
        }
    }
}

/// The judges of one answer that wrote none of it. Each has its score, and its sharpness: the rise in its scores for
/// a point of the reference's.
pub struct Peers<'a> {
    judges: BTreeMap<&'a str, [f64; 2]>,
    sums: [f64; 2],
}

impl<'a> Peers<'a> {
    pub fn new(judges: impl Iterator<Item = (&'a str, [f64; 2])>) -> Self {
        let judges: BTreeMap<&str, [f64; 2]> = judges.collect();
        Self {
            sums: [0, 1].map(|part| judges.values().map(|judge| judge[part]).sum()),
            judges,
        }
    }

    /// The others' score on the reference's scale, so that it means the same whoever they are.
    pub fn without(&self, judge: &str) -> f64 {
        let [score, sharpness] = self.judges.get(judge).unwrap_or(&[0.0; 2]);
        ratio(self.sums[0] - score, self.sums[1] - sharpness)
    }
}

/// The coefficient of `own` in `score ~ own + quality`, with the reference as the instrument for `quality`.
fn own_effect(cases: &[&Case<'_>], quality: fn(&Case<'_>) -> f64) -> Measure {
    let terms = cases.iter().map(|case| {
        let (o, y, x, z) = (case.own, case.score, quality(case), case.gold);
        (
            case.unit,
            [1.0, o, y, x, z, o * o, o * y, o * x, o * z, z * y, z * x],
        )
    });
    Measure::new(terms, |[count, o, y, x, z, oo, oy, ox, oz, zy, zx]| {
        let [oo, oy, ox, oz] =
            [(oo, o), (oy, y), (ox, x), (oz, z)].map(|(product, sum)| product - o * sum / count);
        let [zy, zx] = [(zy, y, oy), (zx, x, ox)]
            .map(|(product, sum, with_own)| product - z * sum / count - oz * ratio(with_own, oo));
        ratio(oy - ratio(zy, zx) * ox, oo)
    })
}

pub fn report(cases: &[Case<'_>], form: Form, sample: &Sample<'_>, out: &mut Findings) {
    let (mut judges, mut alone) = (Vec::new(), Vec::new());
    for (subject, all) in by(cases, |case| case.judge) {
        let own = |cases: &[&Case<'_>]| cases.iter().filter(|case| case.own != 0.0).count();
        if own(&all) == 0 {
            continue;
        }
        let shared: Vec<&Case<'_>> = all
            .iter()
            .copied()
            .filter(|case| !case.peers.is_nan())
            .collect();
        let against_peers = own_effect(&shared, |case| case.peers);
        judges.push(
            if 2 * own(&shared) >= own(&all) && against_peers.value().is_finite() {
                Measured {
                    subject,
                    n: own(&shared),
                    measure: against_peers,
                }
            } else {
                alone.push(subject.to_owned());
                Measured {
                    subject,
                    n: own(&all),
                    measure: own_effect(&all, |case| case.gold),
                }
            },
        );
    }
    if !alone.is_empty() {
        out.warn(AnalysisWarning::AdjustedByReferenceAlone { judges: alone });
    }
    sample.by_judge(ADJUSTED.with_n(0).in_form(form), &judges, out);
}
