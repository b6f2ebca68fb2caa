//! Keys that are unique, and the same from run to run.

use foldhash::{HashMap, HashSet};

use super::Estimate;
use crate::base::spelling::{sha256, slug};

fn with_suffix(slug: &str, name: &str) -> String {
    format!("{slug}_{}", &sha256(name.as_bytes())[..6])
        .trim_start_matches('_')
        .to_owned()
}

/// Each name's slug. Names that would share one, or have none, get a suffix made from the name.
fn slugs<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
    let names: Vec<(&str, String)> = names
        .collect::<HashSet<_>>()
        .into_iter()
        .filter(|name| !name.is_empty())
        .map(|name| (name, slug(name)))
        .collect();
    let mut uses: HashMap<&str, usize> = HashMap::default();
    names
        .iter()
        .for_each(|(_, slug)| *uses.entry(slug).or_default() += 1);
    let unique = |(name, slug): &(&str, String)| {
        (
            (*name).to_owned(),
            if slug.is_empty() || uses[slug.as_str()] > 1 {
                with_suffix(slug, name)
            } else {
                slug.clone()
            },
        )
    };
    names.iter().map(unique).collect()
}

/// `models` has every model of the study, so that excluding one does not change another's key.
pub fn assign(estimates: &mut [Estimate], models: &[String]) {
    let parts = |estimate: &Estimate| {
        [
            &estimate.subject,
            &estimate.detail,
            &estimate.axis,
            &estimate.condition,
        ]
        .map(String::clone)
    };
    let with_models = |part: fn(&Estimate) -> &String| {
        slugs(estimates.iter().map(part).chain(models).map(String::as_str))
    };
    let alone =
        |part: fn(&Estimate) -> &String| slugs(estimates.iter().map(part).map(String::as_str));
    let slugs = [
        with_models(|e| &e.subject),
        with_models(|e| &e.detail),
        alone(|e| &e.axis),
        alone(|e| &e.condition),
    ];
    let mut uses: HashMap<String, usize> = HashMap::default();
    for estimate in estimates.iter_mut() {
        estimate.key = estimate.statistic.clone();
        for slug in parts(estimate)
            .iter()
            .zip(&slugs)
            .filter_map(|(name, slugs)| slugs.get(name))
        {
            estimate.key.push('.');
            estimate.key += slug;
        }
        *uses.entry(estimate.key.clone()).or_default() += 1;
    }
    // An axis and a condition may have the same name.
    for estimate in estimates
        .iter_mut()
        .filter(|estimate| uses[&estimate.key] > 1)
    {
        estimate.key = with_suffix(&estimate.key, &parts(estimate).join("\n"));
    }
}
