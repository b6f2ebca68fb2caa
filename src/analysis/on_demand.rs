//! Contrasts that an analysis of many conditions left out, computed when their keys are asked for.

use std::collections::BTreeSet;

use super::strata::CONTRAST;
use super::{Focus, analyze_focused};
use crate::base::error::Result;
use crate::results::{Estimate, Results};
use crate::settings::Settings;

/// The contrasts that `text` names by their keys, that the results lack, and that their rows can give.
pub fn missing_contrasts(results: &Results, text: &str) -> Result<Vec<Estimate>> {
    let is_contrast = |key: &&str| {
        key.split_once('.')
            .is_some_and(|(statistic, _)| statistic.ends_with(CONTRAST))
    };
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    let keys: BTreeSet<&str> = words
        .filter(is_contrast)
        .filter(|key| results.get(key).is_none())
        .collect();
    let names: BTreeSet<String> = keys
        .iter()
        .filter_map(|key| Some(key.split_once('.')?.0.to_owned()))
        .collect();
    let only: BTreeSet<_> = names
        .iter()
        .filter_map(|name| results.run.statistics.get(name)?.section)
        .collect();
    let Some(study) = results.rows.as_ref().filter(|_| !only.is_empty()) else {
        return Ok(Vec::new());
    };
    let focus = Focus {
        statistics: Some(names),
        contrasts: keys
            .iter()
            .flat_map(|key| key.split('.'))
            .map(str::to_owned)
            .collect(),
        ..Focus::default()
    };
    let settings = Settings {
        only: only.into_iter().collect(),
        save_draws: false,
        ..results.settings.clone()
    };
    let mut estimates = analyze_focused(study, &settings, &focus)?.estimates;
    estimates.retain(|estimate| keys.contains(estimate.key.as_str()));
    Ok(estimates)
}

impl Results {
    pub(crate) fn with_contrasts_named_in(mut self, text: &str) -> Result<Self> {
        let missing = missing_contrasts(&self, text)?;
        self.add_estimates(missing);
        Ok(self)
    }
}
