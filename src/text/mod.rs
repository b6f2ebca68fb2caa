//! Text as numbers: words, vectors, clusters and the words that set a cluster apart.

pub mod cluster;
pub mod phrases;
pub mod vectors;
pub mod words;

#[cfg(feature = "embeddings")]
mod embeddings;
#[cfg(feature = "embeddings")]
pub use embeddings::Encoder;

/// Stands in for the sentence encoder in a build without it. It can never be loaded.
#[cfg(not(feature = "embeddings"))]
pub enum Encoder {}

#[cfg(not(feature = "embeddings"))]
impl Encoder {
    pub fn load(_model: &str) -> crate::base::error::Result<Self> {
        Err(
            crate::base::error::Error::new("this build has no sentence embeddings")
                .help("install it with the default features, or use --embeddings tfidf"),
        )
    }

    pub fn encode(&self, _texts: &[&str]) -> crate::base::error::Result<vectors::Vectors> {
        match *self {}
    }
}
