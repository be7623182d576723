//! The backward pass of attention, for the tokens of a reply.

use crate::attention::{ROWS, mixed, products};
use crate::cache::Head;
use crate::config::Config;
use crate::math::{Kernel, add_scaled, dot, exponentiate, run_all};

/// The gradients of the queries, keys and values of the reply's tokens, each row after row.
pub(super) struct Gradients {
    pub(super) queries: Vec<f32>,
    pub(super) keys: Vec<f32>,
    pub(super) values: Vec<f32>,
}

/// `outputs` is the gradient of what the `queries` attended to, and `start` the position of the first. In `mirrors`, keys
/// and values have changed places, so that the forward kernels give the transposed products.
pub(super) fn backward(
    queries: &[f32],
    outputs: &[f32],
    start: usize,
    [heads, mirrors]: [&[Head]; 2],
    config: &Config,
) -> Gradients {
    let shared = vec![0.0; queries.len() / config.num_attention_heads * heads.len()];
    let mut gradients = Gradients { queries: vec![0.0; queries.len()], keys: shared.clone(), values: shared };
    run_all(std::iter::once(Backward { queries, outputs, start, heads, mirrors, config, gradients: &mut gradients }));
    gradients
}

struct Backward<'a> {
    queries: &'a [f32],
    outputs: &'a [f32],
    start: usize,
    heads: &'a [Head],
    mirrors: &'a [Head],
    config: &'a Config,
    gradients: &'a mut Gradients,
}

impl Kernel for Backward<'_> {
    #[inline(always)]
    fn run(self) {
        let (size, all) = (self.config.head_size(), self.config.num_attention_heads);
        let (scale, group) = ((size as f32).sqrt().recip(), all / self.heads.len());
        for (index, (head, mirror)) in self.heads.iter().zip(self.mirrors).enumerate() {
            let own: Vec<_> = (0..self.queries.len() / size).filter(|query| query % all / group == index).collect();
            for batch in own.chunks(ROWS) {
                let padded: [usize; ROWS] = std::array::from_fn(|row| batch[row.min(batch.len() - 1)]);
                let queries = padded.map(|query| &self.queries[query * size..][..size]);
                let outputs = padded.map(|query| &self.outputs[query * size..][..size]);
                let longest = self.start + padded[ROWS - 1] / all + 1;
                let (mut weights, mut scores) =
                    (products(queries, head, longest, scale), products(outputs, mirror, longest, 1.0));
                let width = scores.len() / ROWS;
                for (row, &query) in batch.iter().enumerate() {
                    let sees = self.start + query / all + 1;
                    let weights = &mut weights[row * width..][..sees];
                    let (scores, future) = scores[row * width..][..width].split_at_mut(sees);
                    future.fill(0.0);
                    let share = exponentiate(weights).recip();
                    let mean = dot(weights, scores) * share;
                    for (score, weight) in scores.iter_mut().zip(weights.iter()) {
                        *score = (*score - mean) * weight * share * scale;
                    }
                    for position in self.start..sees {
                        let at = ((position - self.start) * self.heads.len() + index) * size;
                        add_scaled(&mut self.gradients.keys[at..at + size], scores[position], queries[row]);
                        add_scaled(&mut self.gradients.values[at..at + size], weights[position] * share, outputs[row]);
                    }
                }
                for (&query, sums) in batch.iter().zip(mixed(&scores, mirror, longest, size).chunks(size)) {
                    self.gradients.queries[query * size..][..size].copy_from_slice(sums);
                }
            }
        }
    }
}
