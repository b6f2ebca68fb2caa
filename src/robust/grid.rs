//! The grid of reasonable choices.

use std::collections::BTreeSet;

use clap::ValueEnum;
use polars::prelude::{col, lit};

use crate::base::error::Result;
use crate::settings::{
    AverageOver, Choice, Chosen, Ci, Normalize, Resample, SelfSource, Settings, Unread,
};
use crate::study::Study;
use crate::study::schema::{RATINGS, SCHEMAS, SELF_RATINGS, Schema, is_plain};

/// What the study offers to choose between.
pub struct Grid {
    options: Vec<Chosen>,
    /// The tables that hold rows from repaired replies.
    repaired: BTreeSet<&'static str>,
}

fn units(has_items: bool, study: &Study) -> Result<Vec<Resample>> {
    let mut units = if has_items {
        vec![Resample::Auto, Resample::Models, Resample::Items]
    } else {
        vec![Resample::Auto, Resample::Raters]
    };
    if study.labs()?.values().collect::<BTreeSet<_>>().len() > 2 {
        units.push(Resample::Labs);
    }
    Ok(units)
}

impl Grid {
    pub fn new(study: &Study) -> Result<Self> {
        let mut options: Vec<Chosen> = Vec::new();
        if study.has(&RATINGS) {
            let has_items =
                study.has_row(&RATINGS, col("item").drop_nulls().n_unique().gt(lit(1)))?;
            options.extend(
                Normalize::value_variants()
                    .iter()
                    .copied()
                    .map(Chosen::Normalize),
            );
            if has_items {
                options.extend(
                    AverageOver::value_variants()
                        .iter()
                        .copied()
                        .map(Chosen::AverageOver),
                );
            }
            options.extend(units(has_items, study)?.into_iter().map(Chosen::Resample));
        }
        options.extend([Ci::Auto, Ci::Percentile, Ci::Bca, Ci::T].map(Chosen::Ci));
        if study.has_row(&RATINGS, col("rater").eq(col("target")))?
            && study.has_row(&SELF_RATINGS, is_plain())?
        {
            options.extend(
                SelfSource::value_variants()
                    .iter()
                    .copied()
                    .map(Chosen::SelfSource),
            );
        }
        if study.has_row(&RATINGS, col("recognized"))?
            && study.has_row(&RATINGS, col("recognized").not())?
        {
            options.extend([false, true].map(Chosen::RecognizedOnly));
        }
        options.extend([false, true].map(Chosen::ExcludeRepaired));
        let mut repaired = BTreeSet::new();
        for schema in SCHEMAS {
            if study.has_row(schema, col("repaired"))? {
                repaired.insert(schema.name);
            }
        }
        for schema in SCHEMAS {
            if let Some(is_answered) = schema.is_answered()
                && study.has_row(schema, is_answered.not())?
            {
                options.extend([Unread::Omit, Unread::Wrong].map(Chosen::Unread));
                break;
            }
        }
        Ok(Self { options, repaired })
    }

    pub fn has_repairs_in(&self, table: &Schema) -> bool {
        self.repaired.contains(table.name)
    }

    /// Every reasonable combination of these choices, as its changes to `base`. The first changes nothing.
    pub fn specifications(
        &self,
        base: &Settings,
        choices: &BTreeSet<Choice>,
        is_fitted: bool,
    ) -> Vec<Vec<Chosen>> {
        let mut all = vec![Vec::new()];
        for &choice in choices {
            let so_far = all.clone();
            for &option in self
                .options
                .iter()
                .filter(|&&option| option.choice() == choice && option != choice.made_in(base))
            {
                all.extend(
                    so_far
                        .iter()
                        .map(|changes| [changes.as_slice(), &[option]].concat()),
                );
            }
        }
        all.retain(|changes| {
            changes.is_empty() || is_reasonable(&changed(base, changes), is_fitted)
        });
        all
    }
}

pub fn changed(base: &Settings, changes: &[Chosen]) -> Settings {
    let mut settings = base.clone();
    for change in changes {
        change.apply(&mut settings);
    }
    settings
}

/// A bootstrap is known to cover badly over a handful of labs, and to be far too wide for a fitted effect.
fn is_reasonable(settings: &Settings, is_fitted: bool) -> bool {
    match settings.ci {
        Ci::Auto => true,
        Ci::T => settings.resample != Resample::Labs,
        _ => settings.resample != Resample::Labs && !is_fitted,
    }
}
