//! Cohen's (1960) kappa for verdicts of first, tie and second.

use std::collections::BTreeMap;

use crate::analysis::context::Context;
use crate::analysis::duel::{self, Duel, Verdict};
use crate::analysis::findings::Findings;
use crate::analysis::measures::Sample;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::results::{Behind, Role, Statistic, statistics};
use crate::stats::measure::{Measure, ratio};

statistics! {
    JUDGE_KAPPA = Statistic::correlation("judge_kappa", "Cohen's kappa between the verdicts of {subject} and {detail}")
        .behind(Behind::role(Role::Pair)),
        tables [DUELS], choices [];
}

/// Every two judges are a row, and an arena has thousands of judges.
const MOST_JUDGES: usize = 50;

/// Two verdicts on one duel, as it was shown.
pub struct Compared {
    pub unit: usize,
    pub verdicts: [Verdict; 2],
    pub has_order: bool,
}

impl Compared {
    fn terms(&self) -> [f64; 8] {
        let [own, theirs] = self.verdicts;
        // Which of a ranking's two contestants is called the first must not matter.
        let evened = |Verdict([first, tie, second]): Verdict| {
            [(first + second) / 2.0, tie, (first + second) / 2.0]
        };
        let [[a, b, c], [x, y, z]] = self.verdicts.map(|verdict| {
            if self.has_order {
                verdict.0
            } else {
                evened(verdict)
            }
        });
        [1.0, own.agreement(theirs), a, b, c, x, y, z]
    }
}

pub fn kappa(rows: impl IntoIterator<Item = Compared>) -> Measure {
    Measure::new(
        rows.into_iter().map(|row| (row.unit, row.terms())),
        |[count, agreed, a, b, c, x, y, z]| {
            let by_chance = (a * x + b * y + c * z) / count;
            ratio(agreed - by_chance, count - by_chance)
        },
    )
}

type Placed<'a> = (&'a Duel<'a>, usize);

/// Each of one judge's duels, against the other's in the same order, or else in the other order.
fn compared(own: &[Placed<'_>], theirs: &[Placed<'_>], rows: &mut Vec<Compared>) {
    for &(duel, unit) in own {
        let has_same_order = theirs.iter().any(|(other, _)| other.first == duel.first);
        for (other, _) in theirs
            .iter()
            .filter(|(other, _)| other.first == duel.first || !has_same_order)
        {
            let as_shown = duel.turned(other.turned(Verdict::named(other.winner)));
            rows.push(Compared {
                unit,
                verdicts: [Verdict::named(duel.winner), as_shown],
                has_order: duel.has_order(),
            });
        }
    }
}

pub fn between_judges(duels: &[Duel<'_>], context: &Context<'_>, out: &mut Findings) {
    // Without items, two rankings share no unit by which their agreement could be resampled.
    let duels: Vec<Duel<'_>> = duels
        .iter()
        .filter(|duel| duel.is_read() && !duel.item.is_empty())
        .cloned()
        .collect();
    let judges = by(&duels, |duel| duel.judge).len();
    if judges > MOST_JUDGES {
        out.warn(AnalysisWarning::TooManyJudgesToPair { most: MOST_JUDGES });
    }
    if !(2..=MOST_JUDGES).contains(&judges) || !context.wants(&[&JUDGE_KAPPA]) {
        return;
    }
    let units = duel::units(&duels);
    let mut pairs: BTreeMap<[&str; 2], Vec<Compared>> = BTreeMap::new();
    for same in by(duels.iter().zip(units.of_row), |(duel, _)| duel.matchup()).into_values() {
        let judges = Vec::from_iter(by(same, |(duel, _)| duel.judge));
        for (index, (judge, own)) in judges.iter().enumerate() {
            for (other, theirs) in &judges[index + 1..] {
                compared(own, theirs, pairs.entry([judge, other]).or_default());
            }
        }
    }
    let sample = Sample {
        context,
        factor: units.factor,
        is_soft: false,
    };
    for ([judge, other], rows) in pairs {
        let label = JUDGE_KAPPA.with_n(rows.len()).of(judge).detail(other);
        out.add(label.clone(), sample.infer(&label, &kappa(rows)));
    }
}
