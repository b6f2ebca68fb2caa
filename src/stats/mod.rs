//! Numerics that know nothing of files or language models.
//!
//! Inside this module NaN means "undefined". It becomes `None` in an [`Inference`].

pub mod additive;
pub mod agreement;
mod bootstrap;
pub mod bradley_terry;
pub mod classical;
pub mod components;
pub mod concordance;
pub mod describe;
pub mod distributions;
mod engine;
mod family;
mod inference;
pub mod jackknife;
pub mod matrix;
pub mod measure;
mod overlap;
pub mod passes;
pub mod random;
pub mod ranks;
pub mod regression;
mod replicates;
mod request;
pub mod sharpness;
pub mod social_relations;
mod test;

pub use engine::{Engine, Weights, ones};
pub use family::{Family, Quantity, each_draw};
pub use inference::{Fallback, Inference, MonteCarlo, Scale, Status, Variance};
pub use request::{Factor, Method, Request, Support};
pub use test::{Alternative, Test};

/// Two scores closer than this are tied: means of the same whole numbers can differ in their last bits.
pub const TOLERANCE: f64 = 1e-9;
