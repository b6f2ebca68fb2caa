//! The parts of the encoder that need the crates of the `embeddings` feature.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokenizers::{Tokenizer, TruncationParams};
use ureq::tls::{RootCerts, TlsConfig};

use super::bert::{Bert, Config};
use super::{CONFIG, Fallible, TOKENIZER, WEIGHTS};

/// What all-MiniLM-L6-v2 was trained on, for a folder that does not say.
const USUAL_TOKENS: usize = 256;
const LARGEST_FILE: u64 = 200 << 20;

pub struct Model {
    tokenizer: Tokenizer,
    bert: Bert,
}

/// Null if the folder has no such file.
fn optional_json(folder: &Path, file: &str) -> Fallible<Value> {
    let path = folder.join(file);
    if !path.is_file() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(&fs::read(path)?).map_err(|cause| format!("{file}: {cause}").into())
}

impl Model {
    pub fn read(folder: &Path) -> Fallible<Self> {
        if optional_json(folder, "1_Pooling/config.json")?["pooling_mode_mean_tokens"] == false {
            return Err("it does not use mean pooling".into());
        }
        let config: Config = serde_json::from_slice(&fs::read(folder.join(CONFIG))?)?;
        let tokens = optional_json(folder, "sentence_bert_config.json")?["max_seq_length"]
            .as_u64()
            .map_or(USUAL_TOKENS, |tokens| tokens as usize);
        let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
        let truncation = TruncationParams {
            max_length: tokens.min(config.max_position_embeddings),
            ..TruncationParams::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))?;
        Ok(Self {
            tokenizer,
            bert: Bert::load(&config, fs::read(folder.join(WEIGHTS))?)?,
        })
    }

    pub fn tokens(&self, text: &str) -> Fallible<Vec<u32>> {
        Ok(self.tokenizer.encode(text, true)?.get_ids().to_vec())
    }

    pub fn unknown_token(&self) -> Option<u32> {
        ["[UNK]", "<unk>"]
            .iter()
            .find_map(|token| self.tokenizer.token_to_id(token))
    }

    pub fn mean_vector(&self, tokens: &[u32]) -> Fallible<Vec<f32>> {
        Ok(self.bert.mean_vector(tokens)?)
    }
}

pub fn get(address: &str) -> Fallible<Vec<u8>> {
    #[allow(
        deprecated,
        reason = "the other provider is a long C build, and the files are public and checked by hash"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // The system's certificates, since many networks add their own.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_secs(1800)));
    let mut response = config.build().new_agent().get(address).call()?;
    let body = response.body_mut().with_config().limit(LARGEST_FILE);
    Ok(body.read_to_vec()?)
}
