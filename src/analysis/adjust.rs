//! P-values that allow for one test per model.

use std::collections::BTreeMap;

use crate::base::gather::by;
use crate::results::{Estimate, Role, Run};
use crate::stats::classical::holm;

/// Fills `p_adjusted` by Holm's method, over the subjects of each statistic, detail, axis and condition.
/// The pairs of a statistic of two models are one family.
pub fn over_subjects(estimates: &mut [Estimate], run: &Run) {
    let given = given_elsewhere(estimates, run);
    let mut open: Vec<&mut Estimate> = estimates
        .iter_mut()
        .filter(|one| !one.subject.is_empty() && one.p_value.is_some() && one.p_adjusted.is_none())
        .collect();
    for estimate in &mut open {
        estimate.p_adjusted = given.get(&place(estimate, &estimate.statistic)).copied();
    }
    open.retain(|estimate| estimate.p_adjusted.is_none());
    for family in by(open, |one| {
        let is_pair = run.statistics[&one.statistic].behind.role == Role::Pair;
        let detail = if is_pair { "" } else { &one.detail };
        [&one.statistic, detail, &one.axis, &one.condition].map(str::to_owned)
    })
    .into_values()
    {
        let p_values: Vec<f64> = family.iter().filter_map(|one| one.p_value).collect();
        for (estimate, adjusted) in family.into_iter().zip(holm(&p_values)) {
            estimate.p_adjusted = Some(adjusted);
        }
    }
}

fn place(estimate: &Estimate, statistic: &str) -> [String; 4] {
    [
        statistic,
        &estimate.subject,
        &estimate.axis,
        &estimate.condition,
    ]
    .map(str::to_owned)
}

/// The adjusted p-values that are statistics of their own.
fn given_elsewhere(estimates: &[Estimate], run: &Run) -> BTreeMap<[String; 4], f64> {
    let mut given = BTreeMap::new();
    for estimate in estimates {
        if let (Some(adjusted), Some(p_value)) = (
            run.statistics[&estimate.statistic].adjusts,
            estimate.estimate,
        ) {
            given.insert(place(estimate, adjusted), p_value);
        }
    }
    given
}
