//! A low-rank adapter (LoRA): small trained additions to some of a model's matrices.
//!
//! It acts only while a reply is written. The prompt is read by the plain model, so its cached state serves every task.

use std::collections::HashMap;

use candle_core::{DType, Device, Tensor};

use crate::error::Result;
use crate::math::{add_scaled, dot};

/// The name of the grammar whose replies the adapter is trained for: the assistant's commands.
pub(crate) const GRAMMAR: &str = "bpmn-edits";
/// The adapter of the default model. `training/` in the repository makes it.
pub(crate) const BUILT_IN: &[u8] = include_bytes!("edits.safetensors");
/// The tensor that holds the [`identity`](crate::network::Network::identity) of the model that an adapter is for.
pub(crate) const BASE: &str = "base";

#[derive(Clone)]
pub(crate) struct Adapter {
    /// `None` for a layer that is left as it is.
    pub(crate) layers: Vec<Option<Additions>>,
}

/// The additions to one layer's query, attention output and feed-forward output.
pub(crate) type Additions = [LowRank; 3];

/// A matrix of low rank: the sum over its rows of `writes` times `reads`.
#[derive(Clone)]
pub(crate) struct LowRank {
    pub(crate) reads: Vec<Vec<f32>>,
    pub(crate) writes: Vec<Vec<f32>>,
}

impl Adapter {
    /// Returns `None` if the adapter in the safetensors `file` is for another model.
    pub(crate) fn parse(file: &[u8], identity: u32, layers: usize) -> Result<Option<Self>> {
        let tensors = candle_core::safetensors::load_buffer(file, &Device::Cpu)?;
        if tensors.get(BASE).map(Tensor::to_vec1::<u32>).transpose()? != Some(vec![identity]) {
            return Ok(None);
        }
        let layer = |layer| -> Option<Additions> {
            let [query, mix, down] = [0, 1, 2].map(|matrix| LowRank::named(&tensors, layer, matrix));
            Some([query?, mix?, down?])
        };
        Ok(Some(Self { layers: (0..layers).map(layer).collect() }))
    }
}

/// The names of the tensors that hold a matrix's `reads` and `writes`.
pub(crate) fn tensor_names(layer: usize, matrix: usize) -> [String; 2] {
    ["reads", "writes"].map(|half| format!("{layer}.{}.{half}", ["query", "mix", "down"][matrix]))
}

impl LowRank {
    fn named(tensors: &HashMap<String, Tensor>, layer: usize, matrix: usize) -> Option<Self> {
        let rows = |name: String| tensors.get(&name)?.to_dtype(DType::F32).ok()?.to_vec2().ok();
        let [reads, writes] = tensor_names(layer, matrix).map(rows);
        Some(Self { reads: reads?, writes: writes? })
    }

    /// Adds this matrix's product with each row of `input` to that row of `output`.
    pub(crate) fn add_to(&self, output: &mut [f32], input: &[f32]) {
        for (reads, writes) in self.reads.iter().zip(&self.writes) {
            for (output, input) in output.chunks_exact_mut(writes.len()).zip(input.chunks_exact(reads.len())) {
                add_scaled(output, dot(reads, input), writes);
            }
        }
    }
}
