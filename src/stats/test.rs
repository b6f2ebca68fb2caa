//! A p-value, with what it tests.

use super::distributions::{normal_cdf, normal_quantile, t_quantile, t_two_sided, t_upper};

/// The side of the null on which a test looks for an effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alternative {
    TwoSided,
    Greater,
    Less,
}

impl Alternative {
    /// As R spells it.
    pub fn name(self) -> &'static str {
        match self {
            Alternative::TwoSided => "two.sided",
            Alternative::Greater => "greater",
            Alternative::Less => "less",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Test {
    pub p_value: f64,
    /// The value that the statistic has if there is no effect.
    pub null: f64,
    pub alternative: Alternative,
    /// The p-value already allows for a family of tests.
    pub is_adjusted: bool,
}

impl Test {
    pub fn new(p_value: f64, null: f64, alternative: Alternative) -> Self {
        Self {
            p_value,
            null,
            alternative,
            is_adjusted: false,
        }
    }

    pub fn two_sided(p_value: f64, null: f64) -> Self {
        Self::new(p_value, null, Alternative::TwoSided)
    }

    pub fn student(t: f64, freedom: f64, null: f64) -> Self {
        Self::two_sided(t_two_sided(t, freedom), null)
    }

    /// The exact sign test, where every one of `units` lies on the same side of the null.
    pub fn unanimous(units: usize, null: f64) -> Self {
        Self::two_sided((2.0 * 0.5_f64.powf(units as f64)).min(1.0), null)
    }

    /// A one-sided test again, for a statistic whose variance is `factor` times what was assumed.
    pub fn with_variance_times(self, factor: f64, freedom: Option<f64>) -> Self {
        let (p_value, shrink) = (self.p_value.max(f64::MIN_POSITIVE), factor.sqrt());
        let p_value = match freedom {
            _ if p_value >= 0.5 => p_value,
            Some(freedom) if p_value > 1e-12 => {
                t_upper(t_quantile(1.0 - p_value, freedom) / shrink, freedom)
            }
            _ => normal_cdf(normal_quantile(p_value) / shrink),
        };
        Self { p_value, ..self }
    }

    pub fn adjusted_to(self, p_value: f64) -> Self {
        Self {
            p_value,
            is_adjusted: true,
            ..self
        }
    }
}
