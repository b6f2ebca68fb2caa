//! The units that are resampled, and the interval that is wanted.

use super::Scale;

/// One kind of unit, resampled independently of the others.
#[derive(Debug, Clone)]
pub struct Factor {
    pub name: &'static str,
    /// Sizes of consecutive runs of levels. A draw keeps the size of each run.
    pub strata: Vec<usize>,
}

impl Factor {
    pub const ITEMS: &str = "items";

    pub fn new(name: &'static str, levels: usize) -> Self {
        Self {
            name,
            strata: vec![levels],
        }
    }

    pub fn levels(&self) -> usize {
        self.strata.iter().sum()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Percentiles widened to what Student's t would give (Hesterberg, 2015).
    Expanded,
    Percentile,
    Basic,
    Bca,
    BootstrapT,
    /// Student's t with the jackknife's variance.
    T,
    /// No interval: the caller found too few units.
    Withheld,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Method::Expanded => "expanded",
            Method::Percentile => "percentile",
            Method::Basic => "basic",
            Method::Bca => "bca",
            Method::BootstrapT => "bootstrap-t",
            Method::T => "t",
            Method::Withheld => "",
        }
    }

    pub(super) fn draws(self) -> bool {
        !matches!(self, Method::T | Method::Withheld)
    }

    pub(super) fn leaves_out(self) -> bool {
        matches!(self, Method::Bca | Method::BootstrapT | Method::T)
    }
}

/// The levels of a factor on which a statistic depends.
#[derive(Debug, Clone)]
pub enum Support {
    All,
    Only(Vec<u32>),
}

/// How to treat one of the values that the statistics give.
#[derive(Debug, Clone)]
pub struct Request {
    pub method: Method,
    /// One per factor; factors past the end are taken whole.
    pub support: Vec<Support>,
    /// The value to test against, if there is a natural one.
    pub null: Option<f64>,
    pub scale: Scale,
    /// Caps the number of units that the interval may claim to rest on.
    pub most_units: usize,
    /// Takes off the variance that the factors count twice. Draws are scaled to what is left.
    pub is_corrected: bool,
    /// Each observation belongs to two levels of the first factor, as a rating does to its rater and its target.
    pub is_dyadic: bool,
    /// Where the levels of the first factor are clusters of unequal size, their sizes. Only for a corrected variance.
    pub sizes: Vec<f64>,
}

impl Request {
    pub fn new(method: Method) -> Self {
        Self {
            method,
            support: Vec::new(),
            null: None,
            scale: Scale::Linear,
            most_units: usize::MAX,
            is_corrected: false,
            is_dyadic: false,
            sizes: Vec::new(),
        }
    }

    pub fn against(mut self, null: f64) -> Self {
        self.null = Some(null).filter(|null| null.is_finite());
        self
    }

    pub fn on(mut self, scale: Scale) -> Self {
        self.scale = scale;
        self
    }

    pub fn size(&self, factors: &[Factor], factor: usize) -> usize {
        match self.support.get(factor) {
            Some(Support::Only(levels)) => levels.len(),
            _ => factors[factor].levels(),
        }
    }

    pub(super) fn levels(&self, factors: &[Factor], factor: usize) -> Vec<usize> {
        match self.support.get(factor) {
            Some(Support::Only(levels)) => levels.iter().map(|&level| level as usize).collect(),
            _ => (0..factors[factor].levels()).collect(),
        }
    }

    /// A factor with one level cannot be resampled.
    pub(super) fn varying(&self, factors: &[Factor]) -> Vec<usize> {
        (0..factors.len())
            .filter(|&factor| self.size(factors, factor) > 1)
            .collect()
    }
}
