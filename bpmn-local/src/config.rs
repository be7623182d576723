//! The shape of a model, from its `config.json`.

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::math::LANES;

#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: String,
    pub(crate) vocab_size: usize,
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) num_key_value_heads: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) rms_norm_eps: f32,
    pub(crate) rope_theta: f64,
    #[serde(default)]
    pub(crate) tie_word_embeddings: bool,
    /// Despite the name, 1 for a layer with rotary positions and 0 for one without.
    #[serde(default)]
    no_rope_layers: Vec<u8>,
}

impl Config {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let unsupported = |cause: String| Error::Unsupported(format!("config.json: {cause}"));
        let json: Value = serde_json::from_str(text).map_err(|cause| unsupported(cause.to_string()))?;
        if !matches!(json["model_type"].as_str(), Some("smollm3" | "llama")) {
            return Err(unsupported(format!("the architecture {} is not supported", json["model_type"])));
        }
        let extras = ["rope_scaling", "attention_bias", "mlp_bias", "use_sliding_window", "quantization_config"];
        if let Some(key) = extras.into_iter().find(|&key| !json[key].is_null() && json[key] != false) {
            return Err(unsupported(format!("{key} is not supported")));
        }
        let config = Self::deserialize(json).map_err(|cause| unsupported(cause.to_string()))?;
        let divides = |part: usize, whole: usize| whole > 0 && whole.is_multiple_of(part);
        if !(divides(config.num_key_value_heads, config.num_attention_heads)
            && divides(config.num_attention_heads.saturating_mul(LANES), config.hidden_size)
            && config.num_hidden_layers > 0)
        {
            return Err(unsupported("these numbers of heads and layers are not supported".into()));
        }
        Ok(config)
    }

    pub(crate) fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    pub(crate) fn rotates(&self, layer: usize) -> bool {
        self.no_rope_layers.get(layer) != Some(&0)
    }

    /// Whether the model reasons aloud unless it is told not to.
    pub(crate) fn thinks(&self) -> bool {
        self.model_type == "smollm3"
    }
}
