//! The forward pass of a Llama-style transformer.

use candle_core::quantized::QTensor;
use candle_core::{Device, Tensor};
use rayon::prelude::*;

use crate::attention::attend;
use crate::cache::Cache;
use crate::config::Config;
use crate::error::Result;
use crate::math::{Gate, add, normalise, rotate, run_all};
use crate::progress::Caller;
use crate::weights::Weights;

/// Tokens in one pass. From 32 on, candle keeps a third copy of the weights on processors with AMX.
pub(crate) const BATCH: usize = 28;

/// If at most one token in this many is a candidate, scoring each is faster than scoring the whole vocabulary.
const FEW: usize = 32;

pub(crate) struct Network {
    pub(crate) config: Config,
    embeddings: Matrix,
    layers: Vec<Layer>,
    norm: Vec<f32>,
    /// The output projection, or `None` if it is tied to the embeddings.
    output: Option<Matrix>,
}

struct Layer {
    attention_norm: Vec<f32>,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    mix: Matrix,
    feed_norm: Vec<f32>,
    gate: Matrix,
    up: Matrix,
    down: Matrix,
}

impl Network {
    pub(crate) fn load(weights: &Weights, config: Config, caller: &Caller) -> Result<Self> {
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let shared = config.num_key_value_heads * config.head_size();
        let vector = |name: &str| -> Result<Vec<f32>> {
            Ok(weights.tensor(&format!("{name}.weight"), &[hidden])?.dequantize(&Device::Cpu)?.to_vec1()?)
        };
        let matrix =
            |name: &str, rows, columns| weights.tensor(&format!("{name}.weight"), &[rows, columns]).map(Matrix);
        let layer = |index| -> Result<Layer> {
            let warm = |name: &str, rows, columns| -> Result<Matrix> {
                caller.check_cancelled()?;
                let matrix = matrix(&format!("model.layers.{index}.{name}_proj"), rows, columns)?;
                // candle repacks a matrix on one thread at its first use. Using it here spreads that work over all
                // cores.
                matrix.times(&vec![0.0; 2 * columns])?;
                Ok(matrix)
            };
            Ok(Layer {
                attention_norm: vector(&format!("model.layers.{index}.input_layernorm"))?,
                query: warm("self_attn.q", hidden, hidden)?,
                key: warm("self_attn.k", shared, hidden)?,
                value: warm("self_attn.v", shared, hidden)?,
                mix: warm("self_attn.o", hidden, hidden)?,
                feed_norm: vector(&format!("model.layers.{index}.post_attention_layernorm"))?,
                gate: warm("mlp.gate", inner, hidden)?,
                up: warm("mlp.up", inner, hidden)?,
                down: warm("mlp.down", hidden, inner)?,
            })
        };
        Ok(Self {
            embeddings: matrix("model.embed_tokens", config.vocab_size, hidden)?,
            layers: (0..config.num_hidden_layers).into_par_iter().with_max_len(1).map(layer).collect::<Result<_>>()?,
            norm: vector("model.norm")?,
            output: (!config.tie_word_embeddings).then(|| matrix("lm_head", config.vocab_size, hidden)).transpose()?,
            config,
        })
    }

    /// Appends tokens, which must fit, to the cache, and gives the state that predicts the next one.
    pub(crate) fn read(&self, tokens: &[u32], cache: &mut Cache, caller: &Caller) -> Result<Vec<f32>> {
        tokens.chunks(BATCH).try_fold(Vec::new(), |_, batch| self.pass(batch, cache, caller))
    }

    fn pass(&self, tokens: &[u32], cache: &mut Cache, caller: &Caller) -> Result<Vec<f32>> {
        let config = &self.config;
        let (hidden, size, epsilon) = (config.hidden_size, config.head_size(), config.rms_norm_eps);
        let start = cache.tokens.len();
        let angles: Vec<_> = (start..start + tokens.len()).map(|position| self.angles(position)).collect();
        let mut state: Vec<f32> = self.embeddings.rows(tokens)?.flatten_all()?.to_vec1()?;

        for (index, (layer, heads)) in self.layers.iter().zip(&mut cache.layers).enumerate() {
            caller.check_cancelled()?;
            let turn = |row: &mut [f32], token: usize| {
                if config.rotates(index) {
                    rotate(row, &angles[token]);
                }
            };
            let input = normalise(&state, &layer.attention_norm, epsilon);
            let (mut keys, values) = (layer.key.times(&input)?, layer.value.times(&input)?);
            let width = heads.len() * size;
            for (token, (keys, values)) in keys.chunks_exact_mut(width).zip(values.chunks_exact(width)).enumerate() {
                turn(keys, token);
                for ((head, key), value) in heads.iter_mut().zip(keys.chunks(size)).zip(values.chunks(size)) {
                    head.put(start + token, key, value);
                }
            }

            // Nothing reads the last layer's output for any token but the last.
            let skipped = if index + 1 == self.layers.len() { tokens.len() - 1 } else { 0 };
            state.drain(..skipped * hidden);
            let mut queries = layer.query.times(&input[skipped * hidden..])?;
            for (row, token) in queries.chunks_exact_mut(hidden).zip(skipped..) {
                turn(row, token);
            }
            attend(&mut queries, start + skipped, heads, config);
            add(&mut state, &layer.mix.times(&queries)?);

            let input = normalise(&state, &layer.feed_norm, epsilon);
            let (gates, mut values) = (layer.gate.times(&input)?, layer.up.times(&input)?);
            let rows = values.chunks_mut(config.intermediate_size).zip(gates.chunks(config.intermediate_size));
            run_all(rows.map(|(values, gates)| Gate { values, gates }));
            add(&mut state, &layer.down.times(&values)?);
        }
        cache.tokens.extend(tokens);
        Ok(normalise(&state, &self.norm, epsilon))
    }

    fn angles(&self, position: usize) -> Vec<(f32, f32)> {
        let pairs = self.config.head_size() / 2;
        let angle = |pair| position as f64 / self.config.rope_theta.powf(pair as f64 / pairs as f64);
        (0..pairs).map(|pair| angle(pair).sin_cos()).map(|(sin, cos)| (sin as f32, cos as f32)).collect()
    }

    /// The logit of each candidate for the next token.
    pub(crate) fn logits(&self, state: &[f32], candidates: &[u32]) -> Result<Vec<f32>> {
        let output = self.output.as_ref().unwrap_or(&self.embeddings);
        if candidates.len() <= self.config.vocab_size / FEW {
            let rows = output.rows(candidates)?.to_vec2::<f32>()?;
            return Ok(rows.iter().map(|row| row.iter().zip(state).map(|(a, b)| a * b).sum()).collect());
        }
        let all = output.times(state)?;
        Ok(candidates.iter().map(|&token| all[token as usize]).collect())
    }
}

struct Matrix(QTensor);

impl Matrix {
    /// The product with each row of `input`, row after row.
    fn times(&self, input: &[f32]) -> Result<Vec<f32>> {
        let (_, columns) = self.0.shape().dims2()?;
        let input = Tensor::from_slice(input, (input.len() / columns, columns), &Device::Cpu)?;
        Ok(input.apply_op1_no_bwd(&self.0)?.flatten_all()?.to_vec1()?)
    }

    fn rows(&self, tokens: &[u32]) -> Result<Tensor> {
        Ok(self.0.embedding(&Tensor::new(tokens, &Device::Cpu)?)?)
    }
}
