//! Text as numbers: words, vectors, clusters and the words that set a cluster apart.

pub mod cluster;
pub mod phrases;
pub mod vectors;
pub mod words;

mod embeddings;
pub use embeddings::Encoder;
