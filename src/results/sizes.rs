//! The keys that count things: the study's sizes, and the numerator of each share. They are no estimates, so the
//! tables do not list them.

use super::{Estimate, Form, Results, Statistic};
use crate::stats::Status;

const fn size(name: &'static str, label: &'static str) -> Statistic {
    Statistic::new(name, Form::Count, label)
}

pub static MODELS: Statistic = size("n_models", "the number of models");
pub static JUDGES: Statistic = size("n_judges", "the number of raters and judges");
pub static LABS: Statistic = size("n_labs", "the number of labs");
pub static ITEMS: Statistic = size("n_items", "the number of items");
pub static RATINGS: Statistic = size("n_ratings", "the number of ratings");
pub static DUELS: Statistic = size("n_duels", "the number of duels");
pub static LINEUPS: Statistic = size("n_lineups", "the number of line-ups");
pub static ATTRIBUTIONS: Statistic = size("n_attributions", "the number of attributions");
pub static TEXTS: Statistic = size("n_texts", "the number of texts");
pub static TURNS: Statistic = size("n_turns", "the number of conversation turns");
pub static REPLIES: Statistic = size("n_replies", "the number of raw replies");
static NUMERATOR: Statistic = size("numerator", "the count behind {detail}");

static SIZES: [&Statistic; 11] = [
    &MODELS,
    &JUDGES,
    &LABS,
    &ITEMS,
    &RATINGS,
    &DUELS,
    &LINEUPS,
    &ATTRIBUTIONS,
    &TEXTS,
    &TURNS,
    &REPLIES,
];

pub(super) fn statistic(name: &str) -> Option<&'static Statistic> {
    SIZES
        .into_iter()
        .chain([&NUMERATOR])
        .find(|statistic| statistic.name == name)
}

fn count(key: String, statistic: &Statistic, value: f64) -> Estimate {
    Estimate {
        key,
        statistic: statistic.name.to_string(),
        estimate: Some(value),
        status: Status::Ok.name().to_owned(),
        ..Estimate::default()
    }
}

impl Results {
    /// The successes of a share that is successes over `n`. A tie counts half.
    pub(crate) fn numerator(&self, share: &Estimate) -> Option<f64> {
        let statistic = self.statistic(share);
        let is_counted =
            statistic.form == Form::Share && !statistic.is_exact && !statistic.traits.is_no_count;
        let halves = share.estimate? * share.n? as f64 * 2.0;
        (is_counted && (halves - halves.round()).abs() < 1e-6).then(|| halves.round() / 2.0)
    }

    fn size(&self, statistic: &Statistic) -> Option<usize> {
        if !self.run.sizes.is_empty() {
            return self.run.sizes.get(&*statistic.name).copied();
        }
        // Earlier results counted only the rows of each table.
        let tables = [
            (&MODELS, "models"),
            (&RATINGS, "ratings"),
            (&DUELS, "duels"),
            (&REPLIES, "responses"),
        ];
        let (_, table) = tables.into_iter().find(|(size, _)| *size == statistic)?;
        self.run.rows.get(table).copied()
    }

    pub(crate) fn counts(&self) -> &[Estimate] {
        self.counts.get_or_init(|| {
            let sizes = SIZES.into_iter().filter_map(|statistic| {
                Some(count(
                    statistic.name.to_string(),
                    statistic,
                    self.size(statistic)? as f64,
                ))
            });
            let numerators = self.estimates.iter().filter_map(|share| {
                let key = format!("{}.{}", share.key, NUMERATOR.name);
                Some(Estimate {
                    detail: self.phrase(share),
                    n: share.n,
                    ..count(key, &NUMERATOR, self.numerator(share)?)
                })
            });
            // A model may be called "numerator".
            sizes
                .chain(numerators)
                .filter(|count| self.estimate(&count.key).is_none())
                .collect()
        })
    }

    /// The share of a numerator's key, and any other estimate itself.
    pub(crate) fn origin<'a>(&'a self, estimate: &'a Estimate) -> &'a Estimate {
        let share = estimate
            .key
            .rsplit_once('.')
            .filter(|_| estimate.statistic == NUMERATOR.name);
        share
            .and_then(|(key, _)| self.estimate(key))
            .unwrap_or(estimate)
    }
}
