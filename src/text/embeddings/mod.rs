//! Sentence vectors from a BERT model: the mean of its token vectors, scaled to length 1, as in sentence-transformers.

mod bert;
mod download;

use std::path::{Path, PathBuf};

use bert::Bert;
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

use super::vectors::{Vectors, unit};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// What all-MiniLM-L6-v2 was trained on, for a folder that does not say.
const USUAL_TOKENS: usize = 256;
/// Above this share of unknown tokens, a model does not know the texts' script.
const MOST_UNKNOWN: f64 = 0.2;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Encoder {
    tokenizer: Tokenizer,
    model: Bert,
}

impl Encoder {
    /// `model` is `minilm` or a folder.
    pub fn load(model: &str) -> Result<Self> {
        let folder = if model == "minilm" {
            download::minilm()?
        } else {
            PathBuf::from(model)
        };
        if let Some(file) = FILES.iter().find(|file| !folder.join(file).is_file()) {
            return Err(Error::new(format!("--embeddings: there is no {file} here"))
                .at(folder.display())
                .help(format!(
                    "give tfidf, minilm, or a folder with {}",
                    FILES.join(", ")
                )));
        }
        Self::read(&folder).map_err(|cause| {
            Error::cannot("load the sentence model", &folder, cause)
                .help("it must be a BERT model with mean pooling, such as all-MiniLM-L6-v2")
        })
    }

    fn read(folder: &Path) -> Fallible<Self> {
        let optional = |file: &str| {
            std::fs::read(folder.join(file))
                .ok()
                .and_then(|json| serde_json::from_slice::<serde_json::Value>(&json).ok())
                .unwrap_or_default()
        };
        if optional("1_Pooling/config.json")["pooling_mode_mean_tokens"] == false {
            return Err("it does not use mean pooling".into());
        }
        let config: bert::Config = serde_json::from_slice(&std::fs::read(folder.join(FILES[0]))?)?;
        let tokens = optional("sentence_bert_config.json")["max_seq_length"]
            .as_u64()
            .map_or(USUAL_TOKENS, |tokens| tokens as usize);
        let mut tokenizer = Tokenizer::from_file(folder.join(FILES[1]))?;
        let truncation = TruncationParams {
            max_length: tokens.min(config.max_position_embeddings),
            ..TruncationParams::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))?;
        Ok(Self {
            tokenizer,
            model: Bert::load(&config, std::fs::read(folder.join(FILES[2]))?)?,
        })
    }

    /// Each text goes through alone and unpadded, so its vector cannot depend on the others.
    pub fn encode(&self, texts: &[&str]) -> Result<Vectors> {
        let failed = |cause: Box<dyn std::error::Error + Send + Sync>| {
            Error::new(format!("the sentence model failed: {cause}"))
        };
        let tokens = |text: &&str| Ok(self.tokenizer.encode(*text, true)?.get_ids().to_vec());
        let tokens: Vec<Vec<u32>> = texts
            .par_iter()
            .map(tokens)
            .collect::<Fallible<_>>()
            .map_err(failed)?;
        let unknown = ["[UNK]", "<unk>"]
            .iter()
            .find_map(|token| self.tokenizer.token_to_id(token));
        let all = tokens.iter().flatten();
        if all.clone().filter(|&&token| Some(token) == unknown).count() as f64
            > MOST_UNKNOWN * all.count() as f64
        {
            return Err(Error::new("the sentence model does not know the script of these texts, and would find them all alike")
                .help("use --embeddings tfidf, or a folder with a multilingual model such as paraphrase-multilingual-MiniLM-L12-v2"));
        }
        let progress = Progress::start("embedding", texts.len());
        let vector = |tokens: &Vec<u32>| {
            let pooled = self.model.mean_vector(tokens)?;
            progress.advance(1);
            Ok(unit((0..).zip(pooled.into_iter().map(f64::from)).collect()))
        };
        let rows: Vec<_> = tokens
            .par_iter()
            .map(vector)
            .collect::<Fallible<_>>()
            .map_err(failed)?;
        Ok(Vectors {
            dimensions: rows.first().map_or(0, Vec::len),
            rows,
            twin_similarity: 0.65,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "downloads all-MiniLM-L6-v2"]
    fn vectors_match_the_reference_implementation() {
        let reference: serde_json::Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/minilm.json")).unwrap();
        let texts: Vec<&str> = reference["texts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| text.as_str().unwrap())
            .collect();
        let vectors = Encoder::load("minilm").unwrap().encode(&texts).unwrap();
        for ((a, b), cosine) in vectors.similarities().indexed_iter() {
            assert!((cosine - reference["cosines"][a][b].as_f64().unwrap()).abs() < 1e-4);
        }
        for (text, dimension) in
            (0..texts.len()).flat_map(|text| (0..16).map(move |dimension| (text, dimension)))
        {
            assert!(
                (vectors.rows[text][dimension].1
                    - reference["starts"][text][dimension].as_f64().unwrap())
                .abs()
                    < 1e-4
            );
        }
    }
}
