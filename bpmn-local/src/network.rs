//! The forward pass of a Llama-style transformer.

use rayon::prelude::*;

use crate::adapter::Adapter;
use crate::attention::attend;
use crate::cache::Cache;
use crate::config::Config;
use crate::error::Result;
use crate::math::{Gate, add, dot, normalise, rotate, run_all};
use crate::matrix::Matrix;
use crate::progress::Caller;
use crate::weights::Weights;

/// If at most one token in this many is a candidate, scoring each is faster than scoring the whole vocabulary.
const FEW: usize = 32;

pub(crate) struct Network {
    pub(crate) config: Config,
    pub(crate) embeddings: Matrix,
    pub(crate) layers: Vec<Layer>,
    pub(crate) norm: Vec<f32>,
    /// The output projection, or `None` if it is tied to the embeddings.
    pub(crate) output: Option<Matrix>,
}

pub(crate) struct Layer {
    pub(crate) attention_norm: Vec<f32>,
    pub(crate) query: Matrix,
    pub(crate) key: Matrix,
    pub(crate) value: Matrix,
    pub(crate) mix: Matrix,
    pub(crate) feed_norm: Vec<f32>,
    pub(crate) gate: Matrix,
    pub(crate) up: Matrix,
    pub(crate) down: Matrix,
}

/// What a layer computed for the tokens of a pass, which the backward pass of training needs.
#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) input: Vec<f32>,
    pub(crate) queries: Vec<f32>,
    pub(crate) attended: Vec<f32>,
    /// The state between attention and the feed-forward block.
    pub(crate) middle: Vec<f32>,
    #[cfg_attr(not(feature = "_training"), expect(dead_code, reason = "only training reads it"))]
    pub(crate) gates: Vec<f32>,
    pub(crate) ups: Vec<f32>,
}

impl Network {
    pub(crate) fn load(weights: &Weights, config: Config, caller: &Caller) -> Result<Self> {
        let (hidden, inner) = (config.hidden_size, config.intermediate_size);
        let shared = config.num_key_value_heads * config.head_size();
        let vector = |name: &str| weights.tensor(&format!("{name}.weight"), &[hidden])?.numbers();
        let matrix =
            |name: &str, rows, columns| Matrix::new(weights.tensor(&format!("{name}.weight"), &[rows, columns])?);
        let layer = |index| -> Result<Layer> {
            let projection = |name: &str, rows, columns| {
                caller.check_cancelled()?;
                matrix(&format!("model.layers.{index}.{name}_proj"), rows, columns)
            };
            Ok(Layer {
                attention_norm: vector(&format!("model.layers.{index}.input_layernorm"))?,
                query: projection("self_attn.q", hidden, hidden)?,
                key: projection("self_attn.k", shared, hidden)?,
                value: projection("self_attn.v", shared, hidden)?,
                mix: projection("self_attn.o", hidden, hidden)?,
                feed_norm: vector(&format!("model.layers.{index}.post_attention_layernorm"))?,
                gate: projection("mlp.gate", inner, hidden)?,
                up: projection("mlp.up", inner, hidden)?,
                down: projection("mlp.down", hidden, inner)?,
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

    /// A number that tells this model from others. It is the same however the model was quantised.
    pub(crate) fn identity(&self) -> u32 {
        crc32fast::hash(bytemuck::cast_slice(&self.norm))
    }

    /// The most tokens in one pass.
    pub(crate) fn batch(&self) -> usize {
        self.layers[0].query.batch()
    }

    /// Appends tokens, which must fit, to the cache, and gives the state that predicts the next one.
    pub(crate) fn read(
        &self,
        tokens: &[u32],
        cache: &mut Cache,
        adapter: Option<&Adapter>,
        caller: &Caller,
    ) -> Result<Vec<f32>> {
        let mut state = Vec::new();
        for batch in tokens.chunks(self.batch()) {
            state = self.pass(batch, cache, adapter, None, caller)?;
        }
        Ok(normalise(&state, &self.norm, self.config.rms_norm_eps))
    }

    /// Returns the last layer's output: for the last token or, with `traces`, for all.
    pub(crate) fn pass(
        &self,
        tokens: &[u32],
        cache: &mut Cache,
        adapter: Option<&Adapter>,
        mut traces: Option<&mut Vec<Trace>>,
        caller: &Caller,
    ) -> Result<Vec<f32>> {
        let config = &self.config;
        let (hidden, size, epsilon) = (config.hidden_size, config.head_size(), config.rms_norm_eps);
        let start = cache.tokens.len();
        let angles: Vec<_> = (start..start + tokens.len()).map(|position| self.angles(position)).collect();
        let mut state = self.embeddings.rows(tokens)?;

        for (index, (layer, heads)) in self.layers.iter().zip(&mut cache.layers).enumerate() {
            caller.check_cancelled()?;
            let turn = |row: &mut [f32], token: usize| {
                if config.rotates(index) {
                    rotate(row, &angles[token]);
                }
            };
            let additions = adapter.and_then(|adapter| adapter.layers[index].as_ref());
            let adapted = |matrix: &Matrix, which: usize, input: &[f32]| -> Result<Vec<f32>> {
                let mut output = matrix.times(input)?;
                if let Some(additions) = additions {
                    additions[which].add_to(&mut output, input);
                }
                Ok(output)
            };
            let mut trace = Trace::default();
            let kept = |numbers: &[f32]| if traces.is_some() { numbers.to_vec() } else { Vec::new() };

            trace.input = kept(&state);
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
            let skipped = if index + 1 == self.layers.len() && traces.is_none() { tokens.len() - 1 } else { 0 };
            state.drain(..skipped * hidden);
            let mut queries = adapted(&layer.query, 0, &input[skipped * hidden..])?;
            for (row, token) in queries.chunks_exact_mut(hidden).zip(skipped..) {
                turn(row, token);
            }
            trace.queries = kept(&queries);
            attend(&mut queries, start + skipped, heads, config);
            add(&mut state, &adapted(&layer.mix, 1, &queries)?);
            (trace.attended, trace.middle) = (queries, kept(&state));

            let input = normalise(&state, &layer.feed_norm, epsilon);
            let (gates, mut values) = (layer.gate.times(&input)?, layer.up.times(&input)?);
            trace.ups = kept(&values);
            let rows = values.chunks_mut(config.intermediate_size).zip(gates.chunks(config.intermediate_size));
            run_all(rows.map(|(values, gates)| Gate { values, gates }));
            add(&mut state, &adapted(&layer.down, 2, &values)?);
            if let Some(traces) = &mut traces {
                traces.push(Trace { gates, ..trace });
            }
        }
        cache.tokens.extend(tokens);
        Ok(state)
    }

    pub(crate) fn angles(&self, position: usize) -> Vec<(f32, f32)> {
        let pairs = self.config.head_size() / 2;
        let angle = |pair| position as f64 / self.config.rope_theta.powf(pair as f64 / pairs as f64);
        (0..pairs).map(|pair| angle(pair).sin_cos()).map(|(sin, cos)| (sin as f32, cos as f32)).collect()
    }

    pub(crate) fn output(&self) -> &Matrix {
        self.output.as_ref().unwrap_or(&self.embeddings)
    }

    /// The logit of each candidate for the next token.
    pub(crate) fn logits(&self, state: &[f32], candidates: &[u32]) -> Result<Vec<f32>> {
        if candidates.len() <= self.config.vocab_size / FEW {
            return Ok(self.output().rows(candidates)?.chunks(state.len()).map(|row| dot(row, state)).collect());
        }
        let all = self.output().times(state)?;
        Ok(candidates.iter().map(|&token| all[token as usize]).collect())
    }
}
