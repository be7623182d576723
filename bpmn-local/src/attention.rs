//! Causal attention, straight from the cache. Query heads that share keys and values read them together.

use crate::cache::{Head, Strip};
use crate::config::Config;
use crate::math::{Kernel, LANES, exponentiate, run_all};

/// How many queries go through a head at once: their sums just fit the registers of AVX2.
pub(crate) const ROWS: usize = 4;

/// Replaces the queries of consecutive tokens, the first at `position`, by what they attend to.
pub(crate) fn attend(queries: &mut [f32], position: usize, heads: &[Head], config: &Config) {
    let size = config.head_size();
    let group = config.num_attention_heads / heads.len();
    let mut by_head: Vec<Vec<Query>> = heads.iter().map(|_| Vec::new()).collect();
    for (token, row) in queries.chunks_exact_mut(config.hidden_size).enumerate() {
        for (index, numbers) in row.chunks_exact_mut(size).enumerate() {
            by_head[index / group].push(Query { numbers, sees: position + token + 1 });
        }
    }
    let batches = by_head
        .iter_mut()
        .zip(heads)
        .flat_map(|(queries, head)| queries.chunks_mut(ROWS).map(move |queries| Batch { queries, head }));
    run_all(batches.collect::<Vec<_>>().into_iter());
}

struct Query<'a> {
    numbers: &'a mut [f32],
    /// How many positions it attends to.
    sees: usize,
}

struct Batch<'a, 'b> {
    queries: &'a mut [Query<'b>],
    head: &'a Head,
}

impl Kernel for Batch<'_, '_> {
    #[inline(always)]
    fn run(self) {
        let last = self.queries.len() - 1;
        let (size, longest) = (self.queries[last].numbers.len(), self.queries[last].sees);
        let queries = std::array::from_fn(|row| &*self.queries[row.min(last)].numbers);
        let mut scores = products(queries, self.head, longest, (size as f32).sqrt().recip());

        let (mut totals, width) = ([1.0; ROWS], scores.len() / ROWS);
        for ((query, scores), total) in self.queries.iter().zip(scores.chunks_exact_mut(width)).zip(&mut totals) {
            let (seen, future) = scores.split_at_mut(query.sees);
            *total = exponentiate(seen);
            future.fill(0.0);
        }

        let sums = mixed(&scores, self.head, longest, size);
        for ((query, sums), total) in self.queries.iter_mut().zip(sums.chunks_exact(size)).zip(totals) {
            for (number, sum) in query.numbers.iter_mut().zip(sums) {
                *number = sum / total;
            }
        }
    }
}

/// For each query, a row of its scaled products with at least the first `positions` keys.
#[inline(always)]
pub(crate) fn products(queries: [&[f32]; ROWS], head: &Head, positions: usize, scale: f32) -> Vec<f32> {
    let width = positions.next_multiple_of(LANES);
    let mut scores = vec![0.0; ROWS * width];
    for (start, keys) in (0..width).step_by(LANES).zip(head.keys()) {
        for (row, products) in multiply(queries, keys).iter().enumerate() {
            for (score, product) in scores[row * width + start..][..LANES].iter_mut().zip(products) {
                *score = product * scale;
            }
        }
    }
    scores
}

/// For each of the [`ROWS`] rows of `weights`, the weighted sum of the first `positions` values.
#[inline(always)]
pub(crate) fn mixed(weights: &[f32], head: &Head, positions: usize, size: usize) -> Vec<f32> {
    let weights = std::array::from_fn(|row| &weights[row * (weights.len() / ROWS)..]);
    let mut mixed = vec![0.0; ROWS * size];
    for (start, values) in (0..size).step_by(LANES).zip(head.values()) {
        for (row, sums) in multiply(weights, &values[..positions]).iter().enumerate() {
            mixed[row * size + start..][..LANES].copy_from_slice(sums);
        }
    }
    mixed
}

/// The product of [`ROWS`] rows and a strip. Spelt out, since a loop over the rows is not vectorised.
#[inline(always)]
fn multiply([a, b, c, d]: [&[f32]; ROWS], strip: &Strip) -> [[f32; LANES]; ROWS] {
    let [mut w, mut x, mut y, mut z] = [[0.0; LANES]; ROWS];
    for ((((bits, a), b), c), d) in strip.iter().zip(a).zip(b).zip(c).zip(d) {
        for lane in 0..LANES {
            let number = f32::from_bits(u32::from(bits[lane]) << 16);
            w[lane] = a.mul_add(number, w[lane]);
            x[lane] = b.mul_add(number, x[lane]);
            y[lane] = c.mul_add(number, y[lane]);
            z[lane] = d.mul_add(number, z[lane]);
        }
    }
    [w, x, y, z]
}
