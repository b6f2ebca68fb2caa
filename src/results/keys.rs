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
    for (_, slug) in &names {
        *uses.entry(slug).or_default() += 1;
    }
    let mut unique = HashMap::default();
    for (name, slug) in &names {
        let slug = if slug.is_empty() || uses[slug.as_str()] > 1 {
            with_suffix(slug, name)
        } else {
            slug.clone()
        };
        unique.insert((*name).to_owned(), slug);
    }
    unique
}

/// The names that follow the statistic in a key.
fn parts(estimate: &Estimate) -> [&str; 4] {
    [
        &estimate.subject,
        &estimate.detail,
        &estimate.axis,
        &estimate.condition,
    ]
}

/// `models` has every model of the study, so that excluding one does not change another's key.
pub fn assign(estimates: &mut [Estimate], models: &[String]) {
    let all = || estimates.iter();
    let models = || models.iter().map(String::as_str);
    let slugs = [
        slugs(all().map(|found| found.subject.as_str()).chain(models())),
        slugs(all().map(|found| found.detail.as_str()).chain(models())),
        slugs(all().map(|found| found.axis.as_str())),
        slugs(all().map(|found| found.condition.as_str())),
    ];
    let mut uses: HashMap<String, usize> = HashMap::default();
    for estimate in estimates.iter_mut() {
        let mut key = estimate.statistic.clone();
        for (name, slugs) in parts(estimate).into_iter().zip(&slugs) {
            if !name.is_empty() {
                key.push('.');
                key += &slugs[name];
            }
        }
        *uses.entry(key.clone()).or_default() += 1;
        estimate.key = key;
    }
    // An axis and a condition may have the same name.
    for estimate in estimates {
        if uses[&estimate.key] > 1 {
            estimate.key = with_suffix(&estimate.key, &parts(estimate).join("\n"));
        }
    }
}
