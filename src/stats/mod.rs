//! Numerics that know nothing of files or language models.
//!
//! Inside this module NaN means "undefined". It becomes `None` in an [`Inference`].

pub mod additive;
pub mod agreement;
mod bootstrap;
pub mod bradley_terry;
pub mod classical;
pub mod describe;
pub mod distributions;
mod engine;
mod inference;
pub mod jackknife;
pub mod matrix;
pub mod passes;
pub mod random;
pub mod social_relations;

pub use engine::{Engine, Factor, Method, Request, Support, Weights, each_draw, ones};
pub use inference::{Inference, MonteCarlo, Scale, Status, Variance};

/// Two scores closer than this are tied: means of the same whole numbers can differ in their last bits.
pub const TOLERANCE: f64 = 1e-9;
