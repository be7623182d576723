//! The gradient of one example's loss with respect to the adapter.

use candle_core::quantized::GgmlDType;
use candle_core::{Device, Tensor};
use rayon::prelude::*;

use super::attention;
use super::lesson::Lesson;
use crate::adapter::{Adapter, LowRank};
use crate::cache::{Cache, shared};
use crate::error::Result;
use crate::math::{add, add_scaled, dot, exponentiate, normalise, rotate};
use crate::matrix::Matrix;
use crate::network::{Layer, Network, Trace};
use crate::progress::Caller;

const RANK: usize = 4;
/// The weight of a token of free text in the loss. Many such texts are made up, and could be others.
const FREE_TEXT: f32 = 0.4;

pub(super) struct Trainee<'a> {
    network: &'a Network,
    /// The transposed query, key, value, mix, gate, up and down matrices of the layers that the adapter changes: the upper
    /// two thirds.
    transposed: Vec<Vec<Matrix>>,
}

pub(super) struct Gradient {
    pub(super) adapter: Adapter,
    pub(super) loss: f32,
    /// Whether the right token was the likeliest at every choice outside free text.
    pub(super) is_right: bool,
}

impl<'a> Trainee<'a> {
    pub(super) fn new(network: &'a Network) -> Result<Self> {
        // Quantising again adds a little noise to the gradient, and lets it use the same fast product.
        let transpose = |matrix: &Matrix| -> Result<Matrix> {
            let (numbers, columns) = (matrix.blocks.numbers()?, matrix.blocks.columns);
            let rows = numbers.len() / columns;
            let numbers = Tensor::from_vec(numbers, (rows, columns), &Device::Cpu)?.t()?.contiguous()?;
            Matrix::quantised(&numbers, if rows.is_multiple_of(256) { GgmlDType::Q4K } else { GgmlDType::F32 })
        };
        let layer = |layer: &Layer| {
            let Layer { query, key, value, mix, gate, up, down, .. } = layer;
            [query, key, value, mix, gate, up, down].into_iter().map(transpose).collect()
        };
        let upper = &network.layers[network.layers.len() / 3..];
        Ok(Self { network, transposed: upper.par_iter().map(layer).collect::<Result<_>>()? })
    }

    fn first_layer(&self) -> usize {
        self.network.layers.len() - self.transposed.len()
    }

    /// An adapter that changes nothing yet.
    pub(super) fn fresh_adapter(&self, random: &mut fastrand::Rng) -> Adapter {
        let config = &self.network.config;
        let mut matrix = |columns: usize| {
            let row = |_| (0..columns).map(|_| (2.0 * random.f32() - 1.0) / (columns as f32).sqrt()).collect();
            LowRank { reads: (0..RANK).map(row).collect(), writes: vec![vec![0.0; config.hidden_size]; RANK] }
        };
        let widths = [config.hidden_size, config.hidden_size, config.intermediate_size];
        let layer = |index| (index >= self.first_layer()).then(|| widths.map(&mut matrix));
        Adapter { layers: (0..self.network.layers.len()).map(layer).collect() }
    }

    /// `cache` must hold the lesson's prompt, and is left so. `mirror` is kept in step with it.
    pub(super) fn gradient(
        &self,
        lesson: &Lesson,
        adapter: &Adapter,
        cache: &mut Cache,
        mirror: &mut Cache,
        caller: &Caller,
    ) -> Result<Gradient> {
        let (network, start, mut traces) = (self.network, lesson.ends[2], Vec::new());
        let (config, reply) = (&network.config, &lesson.tokens[start..]);
        let last = network.pass(reply, cache, Some(adapter), Some(&mut traces), caller)?;
        let known = shared(&mirror.tokens, &cache.tokens).min(start);
        for (mirror, head) in mirror.layers.iter_mut().zip(&cache.layers).skip(self.first_layer()) {
            for (mirror, head) in mirror.iter_mut().zip(head) {
                for position in known..lesson.tokens.len() {
                    mirror.put_bits(position, head.bits(position).map(|(key, value)| (value, key)));
                }
            }
        }
        cache.tokens.truncate(start);
        mirror.tokens.clone_from(&cache.tokens);

        let mut gradient = Gradient { adapter: adapter.zeroed(), loss: 0.0, is_right: true };
        let normalised = self.loss(lesson, &normalise(&last, &network.norm, config.rms_norm_eps), &mut gradient)?;
        let mut state = unnormalise(&normalised, &last, &network.norm, config.rms_norm_eps);
        for index in (self.first_layer()..network.layers.len()).rev() {
            let (layer, Trace { input, queries, attended, middle, gates, ups }) =
                (&network.layers[index], &traces[index]);
            let [query, key, value, mix, gate, up, down] = &self.transposed[index - self.first_layer()][..] else {
                break;
            };
            let Some((own, sums)) = adapter.layers[index].as_ref().zip(gradient.adapter.layers[index].as_mut()) else {
                break;
            };

            let sigmoids: Vec<_> = gates.iter().map(|gate| (1.0 + (-gate).exp()).recip()).collect();
            let inner: Vec<_> = (0..gates.len()).map(|at| gates[at] * sigmoids[at] * ups[at]).collect();
            let mut of_ups = down.times(&state)?;
            own[2].backward(&mut sums[2], &inner, &state, &mut of_ups);
            let mut of_gates = of_ups.clone();
            for (at, &sigmoid) in sigmoids.iter().enumerate() {
                of_ups[at] *= gates[at] * sigmoid;
                of_gates[at] *= ups[at] * sigmoid * (1.0 + gates[at] * (1.0 - sigmoid));
            }
            let mut normalised = gate.times(&of_gates)?;
            add(&mut normalised, &up.times(&of_ups)?);
            add(&mut state, &unnormalise(&normalised, middle, &layer.feed_norm, config.rms_norm_eps));

            let mut of_attended = mix.times(&state)?;
            own[1].backward(&mut sums[1], attended, &state, &mut of_attended);
            let heads = [&cache.layers[index][..], &mirror.layers[index]];
            let mut of = attention::backward(queries, &of_attended, start, heads, config);
            for rows in [&mut of.queries, &mut of.keys].into_iter().filter(|_| config.rotates(index)) {
                let width = rows.len() / reply.len();
                for (row, position) in rows.chunks_exact_mut(width).zip(start..) {
                    let back: Vec<_> = network.angles(position).into_iter().map(|(sin, cos)| (-sin, cos)).collect();
                    rotate(row, &back);
                }
            }
            let mut normalised = query.times(&of.queries)?;
            let read = normalise(input, &layer.attention_norm, config.rms_norm_eps);
            own[0].backward(&mut sums[0], &read, &of.queries, &mut normalised);
            add(&mut normalised, &key.times(&of.keys)?);
            add(&mut normalised, &value.times(&of.values)?);
            add(&mut state, &unnormalise(&normalised, input, &layer.attention_norm, config.rms_norm_eps));
        }
        Ok(gradient)
    }

    /// Adds up the cross-entropy of each choice, and returns its gradient with respect to the `states`.
    fn loss(&self, lesson: &Lesson, states: &[f32], gradient: &mut Gradient) -> Result<Vec<f32>> {
        let (network, hidden) = (self.network, self.network.config.hidden_size);
        let row = |position: usize| (position - lesson.ends[2]) * hidden..(position - lesson.ends[2] + 1) * hidden;
        let free = lesson.choices.iter().filter(|choice| choice.candidates.is_none());
        let free: Vec<_> = free.flat_map(|choice| &states[row(choice.position)]).copied().collect();
        let free = if free.is_empty() { Vec::new() } else { network.output().times(&free)? };
        let (mut free, all) =
            (free.chunks(network.config.vocab_size), Vec::from_iter(0..network.config.vocab_size as u32));

        let mut of_states = vec![0.0; states.len()];
        for choice in &lesson.choices {
            let (candidates, mut shares, weight) = match &choice.candidates {
                Some(candidates) => (candidates, network.logits(&states[row(choice.position)], candidates)?, 1.0),
                None => (&all, free.next().unwrap_or_default().to_vec(), FREE_TEXT),
            };
            let total = exponentiate(&mut shares);
            let (mut tokens, mut errors) = (Vec::new(), Vec::new());
            for (&token, share) in candidates.iter().zip(shares) {
                let is_right = token == choice.right;
                if is_right {
                    gradient.loss -= weight * (share / total).ln();
                    gradient.is_right &= choice.candidates.is_none() || share >= 1.0;
                }
                if is_right || share / total > 1e-4 {
                    tokens.push(token);
                    errors.push(weight * (share / total - f32::from(is_right)));
                }
            }
            for (embedding, error) in network.output().rows(&tokens)?.chunks(hidden).zip(errors) {
                add_scaled(&mut of_states[row(choice.position)], error, embedding);
            }
        }
        Ok(of_states)
    }
}

impl LowRank {
    /// From the gradient of the output, adds this matrix's own gradient to `sums`, and that of its input to `of_input`.
    fn backward(&self, sums: &mut Self, input: &[f32], of_output: &[f32], of_input: &mut [f32]) {
        for (rank, (reads, writes)) in self.reads.iter().zip(&self.writes).enumerate() {
            let rows = input.chunks(reads.len()).zip(of_input.chunks_mut(reads.len()));
            for ((input, of_input), of_output) in rows.zip(of_output.chunks(writes.len())) {
                let back = dot(writes, of_output);
                add_scaled(&mut sums.writes[rank], dot(reads, input), of_output);
                add_scaled(&mut sums.reads[rank], back, input);
                add_scaled(of_input, back, reads);
            }
        }
    }
}

/// The gradient of the `rows` that were normalised, from that of the result.
fn unnormalise(of_result: &[f32], rows: &[f32], weights: &[f32], epsilon: f32) -> Vec<f32> {
    let (width, mut of_rows) = (weights.len(), Vec::with_capacity(rows.len()));
    for (row, of_result) in rows.chunks(width).zip(of_result.chunks(width)) {
        let scale = (dot(row, row) / width as f32 + epsilon).sqrt().recip();
        let weighted: Vec<_> = of_result.iter().zip(weights).map(|(gradient, weight)| gradient * weight).collect();
        let along = dot(&weighted, row) * scale * scale / width as f32;
        of_rows.extend(weighted.iter().zip(row).map(|(gradient, number)| scale * (gradient - number * along)));
    }
    of_rows
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::lesson::Choice;
    use super::*;
    use crate::config::Config;

    fn network(random: &mut fastrand::Rng) -> Network {
        let config = r#"{"model_type": "smollm3", "vocab_size": 40, "hidden_size": 64, "intermediate_size": 96,
            "num_hidden_layers": 4, "num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 64,
            "rms_norm_eps": 1e-6, "rope_theta": 100.0, "no_rope_layers": [1, 1, 1, 0]}"#;
        let mut matrix = |rows, columns| {
            let numbers = (0..rows * columns).map(|_| (random.f32() - 0.5) * 0.5).collect();
            Matrix::quantised(&Tensor::from_vec(numbers, (rows, columns), &Device::Cpu).unwrap(), GgmlDType::F32)
                .unwrap()
        };
        let norm = || (0..64).map(|at| 0.5 + at as f32 / 64.0).collect();
        let layer = |_| Layer {
            attention_norm: norm(),
            query: matrix(64, 64),
            key: matrix(32, 64),
            value: matrix(32, 64),
            mix: matrix(64, 64),
            feed_norm: norm(),
            gate: matrix(96, 64),
            up: matrix(96, 64),
            down: matrix(64, 96),
        };
        let layers = (0..4).map(layer).collect();
        Network {
            config: Config::parse(config).unwrap(),
            embeddings: matrix(40, 64),
            layers,
            norm: norm(),
            output: None,
        }
    }

    #[test]
    fn the_gradient_of_each_matrix_is_the_slope_of_the_loss() {
        let mut random = fastrand::Rng::with_seed(1);
        let network = network(&mut random);
        let (trainee, listener) = (Trainee::new(&network).unwrap(), Arc::new(|_| {}) as _);
        let caller = Caller { listener: &listener, is_gone: &|| false };
        let mut adapter = trainee.fresh_adapter(&mut random);
        adapter.rows().for_each(|(row, _)| row.fill_with(|| (random.f32() - 0.5) * 0.2));
        let choices = vec![
            Choice { position: 7, candidates: Some(vec![1, 2, 3]), right: 2 },
            Choice { position: 11, candidates: None, right: 5 },
        ];
        let lesson = Lesson { tokens: (10..22).collect(), ends: [3; 3], choices };
        let [mut cache, mut mirror] = [(); 2].map(|()| Cache::new(&network.config, 64));
        network.read(&lesson.tokens[..3], &mut cache, None, &caller).unwrap();
        let mut at = |adapter: &Adapter| trainee.gradient(&lesson, adapter, &mut cache, &mut mirror, &caller).unwrap();

        let mut gradient = at(&adapter).adapter;
        for half in 0..3 * 3 * 2 {
            let rows: Vec<_> = gradient.rows().skip(half * RANK).take(RANK).map(|(row, _)| row.clone()).collect();
            let squared: f32 = rows.iter().map(|row| dot(row, row)).sum();
            // The cache rounds to bfloat16, so the step must be large enough to show through that.
            let [ahead, behind] = [0.1, -0.1].map(|change| {
                let mut moved = adapter.clone();
                for ((row, _), gradient) in moved.rows().skip(half * RANK).zip(&rows) {
                    add_scaled(row, change / squared, gradient);
                }
                at(&moved).loss
            });
            assert!(((ahead - behind) / 0.2 - 1.0).abs() < 0.1, "{half}: {ahead} and {behind}");
        }
    }
}
