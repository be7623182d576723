//! The Adam optimiser, and the adapter's file.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor};

use crate::adapter::{Adapter, BASE, tensor_names};
use crate::error::Result;
use crate::math::{add_scaled, dot};

const DECAY: [f32; 2] = [0.9, 0.99];
/// How much faster the rows that write learn than those that read. It is what LoRA calls alpha over the rank.
const WRITING_PACE: f32 = 8.0;

pub(super) struct Adam {
    pub(super) adapter: Adapter,
    /// The running means of the gradients, and of their squares.
    moments: [Adapter; 2],
    /// The running mean of the gradients' length.
    usual_length: Option<f32>,
    steps: i32,
}

impl Adapter {
    pub(super) fn zeroed(&self) -> Self {
        let mut zeroed = self.clone();
        zeroed.rows().for_each(|(row, _)| row.fill(0.0));
        zeroed
    }

    /// Every row of numbers, with the pace at which it learns.
    pub(super) fn rows(&mut self) -> impl Iterator<Item = (&mut Vec<f32>, f32)> {
        self.layers.iter_mut().flatten().flatten().flat_map(|matrix| {
            let writes = matrix.writes.iter_mut().map(|row| (row, WRITING_PACE));
            matrix.reads.iter_mut().map(|row| (row, 1.0)).chain(writes)
        })
    }
}

impl Adam {
    pub(super) fn new(adapter: Adapter) -> Self {
        Self { moments: [adapter.zeroed(), adapter.zeroed()], adapter, usual_length: None, steps: 0 }
    }

    pub(super) fn step(&mut self, gradients: Vec<Adapter>, rate: f32) {
        let mut sum = self.adapter.zeroed();
        for mut gradient in gradients {
            // One odd example must not throw the adapter far, so its gradient is clipped.
            let length = gradient.rows().map(|(row, _)| dot(row, row)).sum::<f32>().sqrt();
            let usual = self.usual_length.get_or_insert(length);
            let clipped = length.min(3.0 * *usual);
            *usual += 0.05 * (clipped - *usual);
            for ((sum, _), (row, _)) in sum.rows().zip(gradient.rows()) {
                add_scaled(sum, clipped / length.max(f32::MIN_POSITIVE), row);
            }
        }
        self.steps += 1;
        let [first_bias, second_bias] = DECAY.map(|decay| 1.0 - decay.powi(self.steps));
        let [means, squares] = &mut self.moments;
        for (((row, pace), (gradient, _)), ((means, _), (squares, _))) in
            self.adapter.rows().zip(sum.rows()).zip(means.rows().zip(squares.rows()))
        {
            for (at, &gradient) in gradient.iter().enumerate() {
                means[at] = DECAY[0] * means[at] + (1.0 - DECAY[0]) * gradient;
                squares[at] = DECAY[1] * squares[at] + (1.0 - DECAY[1]) * gradient * gradient;
                row[at] -= rate * pace * means[at] / first_bias / ((squares[at] / second_bias).sqrt() + 1e-8);
            }
        }
    }

    pub(super) fn save(&self, path: &Path, identity: u32) -> Result<()> {
        let mut tensors = HashMap::from([(BASE.to_owned(), Tensor::new(&[identity], &Device::Cpu)?)]);
        for (layer, additions) in self.adapter.layers.iter().enumerate() {
            for (index, matrix) in additions.iter().flatten().enumerate() {
                for (name, rows) in tensor_names(layer, index).into_iter().zip([&matrix.reads, &matrix.writes]) {
                    tensors.insert(name, Tensor::new(rows.clone(), &Device::Cpu)?.to_dtype(DType::BF16)?);
                }
            }
        }
        Ok(candle_core::safetensors::save(&tensors, path)?)
    }
}
