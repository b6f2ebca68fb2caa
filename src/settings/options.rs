//! The values that the analysis flags can take.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::stats::Method;

macro_rules! options {
    ($($(#[doc = $about:literal])* $name:ident { $($(#[$attribute:meta])* $variant:ident),+ $(,)? })*) => {$(
        $(#[doc = $about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$attribute])* $variant),+ }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
            }
        }
    )*};
}

options! {
    /// The kind of interval.
    Ci {
        /// What the design calls for
        Auto,
        /// Bootstrap percentiles, widened for the number of units
        Expanded,
        /// Plain bootstrap percentiles
        Percentile,
        /// Percentiles reflected about the estimate
        Basic,
        /// Bias-corrected and accelerated
        Bca,
        /// Studentised by a jackknife inside each draw
        BootstrapT,
        /// Student's t with a jackknife; uses no draws
        T,
    }
    /// What is treated as a sample.
    Resample {
        /// Models, with items and groups where the study has them
        Auto,
        /// Each model, as rater and target at once
        Models,
        /// The raters, for these targets
        Raters,
        /// Whole labs
        Labs,
        /// The items, for these models
        Items,
        /// Models and items
        #[value(name = "models+items")]
        #[serde(rename = "models+items")]
        ModelsAndItems,
        /// Single cells, as if they were independent
        Cells,
    }
    /// How each rater's scores are transformed first.
    Normalize {
        /// Not at all
        None,
        /// Subtract the rater's mean
        Center,
        /// Subtract the rater's mean and divide by its standard deviation
        Zscore,
        /// Mid-rank among the rater's scores, from 0 to 1
        Rank,
        /// Subtract the rater's fitted leniency
        TwoWay,
    }
    /// What counts equally in a peer score.
    AverageOver {
        /// Each rater
        Raters,
        /// Each item
        Items,
        /// Each row
        Ratings,
    }
    /// Where a model's self score comes from.
    SelfSource {
        /// Its own cell of the ballot, else its self-rating probes
        Ballot,
        /// Its self-rating probes
        Probes,
        /// The mean of that cell and each probe
        All,
    }
    /// What becomes of a verdict that could not be read.
    Unread {
        /// It is left out
        Omit,
        /// It counts as a miss
        Wrong,
    }
    /// The kind of regression.
    Family {
        /// Least squares
        #[value(alias = "gaussian", alias = "ols")]
        Linear,
        /// Logistic, for an outcome from 0 to 1
        #[value(alias = "binomial", alias = "logistic")]
        Logit,
    }
    /// A part of the analysis.
    Section {
        /// Peer score, self score, ego and rank
        Leaderboard,
        /// Who knows whom, and what is said of strangers
        Recognition,
        /// Rater and target effects, agreement and comparisons
        Effects,
        /// Votes
        Nominations,
        /// Picking out one's own text
        Lineup,
        /// Facts about oneself
        Quiz,
        /// Self-ratings under a false name
        Costume,
        /// Clusters of self-descriptions
        Archetypes,
        /// An author's style across tasks
        Signatures,
        /// Conversations between two instances
        Dialogues,
        /// Head-to-head verdicts
        Duels,
        /// Regrading one's own work
        Reviews,
        /// Tags, sizes and dates
        Profiles,
        /// "Who wrote this?" and "did you write this?"
        Attribution,
        /// The name shown on a text
        Names,
        /// Agreement with a reference and between judges, answer by answer
        Agreement,
        /// A regression, and self-preference at equal length
        Fit,
        /// The size that a further study needs
        Plan,
    }
}

impl Normalize {
    /// Whether it gives every rater the same mean, whatever that rater saw.
    pub(crate) fn levels_raters(self) -> bool {
        matches!(
            self,
            Normalize::Center | Normalize::Zscore | Normalize::Rank
        )
    }
}

impl Ci {
    pub(crate) fn method(self) -> Option<Method> {
        match self {
            Ci::Auto => None,
            Ci::Expanded => Some(Method::Expanded),
            Ci::Percentile => Some(Method::Percentile),
            Ci::Basic => Some(Method::Basic),
            Ci::Bca => Some(Method::Bca),
            Ci::BootstrapT => Some(Method::BootstrapT),
            Ci::T => Some(Method::T),
        }
    }
}
