//! The BERT encoder (Devlin et al., 2019) on candle's layers. candle-transformers would add a hundred other models to the build.

use candle_core::{DType, Device, Module, Result, Tensor, bail};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear, ops};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    type_vocab_size: usize,
    layer_norm_eps: f64,
    pub max_position_embeddings: usize,
}

struct Layer {
    /// Query, key and value.
    attention: [Linear; 3],
    mixed: (Linear, LayerNorm),
    widened: Linear,
    narrowed: (Linear, LayerNorm),
}

pub struct Bert {
    words: Embedding,
    positions: Embedding,
    segments: Embedding,
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
}

impl Bert {
    pub fn load(config: &Config, safetensors: Vec<u8>) -> Result<Self> {
        if (config.model_type.as_str(), config.hidden_act.as_str()) != ("bert", "gelu")
            || config.num_attention_heads == 0
        {
            bail!(
                "its architecture is {} with {}",
                config.model_type,
                config.hidden_act
            );
        }
        let weights = VarBuilder::from_buffered_safetensors(safetensors, DType::F32, &Device::Cpu)?;
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let norm = |weights: &VarBuilder<'_>| {
            layer_norm(width, config.layer_norm_eps, weights.pp("LayerNorm"))
        };
        let layer = |index: usize| {
            let weights = weights.pp(format!("encoder.layer.{index}"));
            let attention =
                |name: &str| linear(width, width, weights.pp("attention.self").pp(name));
            let output = |from: usize, weights: VarBuilder<'_>| -> Result<_> {
                Ok((linear(from, width, weights.pp("dense"))?, norm(&weights)?))
            };
            Ok(Layer {
                attention: [attention("query")?, attention("key")?, attention("value")?],
                mixed: output(width, weights.pp("attention.output"))?,
                widened: linear(width, inner, weights.pp("intermediate.dense"))?,
                narrowed: output(inner, weights.pp("output"))?,
            })
        };
        let table =
            |rows: usize, name: &str| embedding(rows, width, weights.pp("embeddings").pp(name));
        Ok(Self {
            words: table(config.vocab_size, "word_embeddings")?,
            positions: table(config.max_position_embeddings, "position_embeddings")?,
            segments: table(config.type_vocab_size, "token_type_embeddings")?,
            norm: norm(&weights.pp("embeddings"))?,
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
            heads: config.num_attention_heads,
        })
    }

    pub fn mean_vector(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let (length, ids) = (tokens.len(), Tensor::new(tokens, &Device::Cpu)?);
        let positions = self
            .positions
            .forward(&Tensor::arange(0, length as u32, &Device::Cpu)?)?;
        let mut hidden = self.norm.forward(
            &((self.words.forward(&ids)? + positions)?
                + self.segments.forward(&ids.zeros_like()?)?)?,
        )?;
        for layer in &self.layers {
            let by_head = |index: usize| {
                layer.attention[index]
                    .forward(&hidden)?
                    .reshape((length, self.heads, ()))?
                    .transpose(0, 1)?
                    .contiguous()
            };
            let (query, key, value) = (by_head(0)?, by_head(1)?, by_head(2)?);
            let attention = ops::softmax_last_dim(
                &(query.matmul(&key.t()?)? / (query.dim(2)? as f64).sqrt())?,
            )?;
            let attended = attention
                .matmul(&value)?
                .transpose(0, 1)?
                .reshape((length, ()))?;
            hidden = layer
                .mixed
                .1
                .forward(&(layer.mixed.0.forward(&attended)? + &hidden)?)?;
            let widened = layer.widened.forward(&hidden)?.gelu_erf()?;
            hidden = layer
                .narrowed
                .1
                .forward(&(layer.narrowed.0.forward(&widened)? + &hidden)?)?;
        }
        hidden.mean(0)?.to_vec1()
    }
}
