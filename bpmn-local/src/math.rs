//! Arithmetic on slices, written so that the compiler vectorises it.

use std::sync::Mutex;

/// How many numbers the loops here take at a time.
pub(crate) const LANES: usize = 16;

/// Work on one item. `run` must be `#[inline(always)]`, to be compiled for each set of vector instructions.
pub(crate) trait Kernel: Send {
    fn run(self);
}

/// Uses AVX2 where there is any. Other architectures' vector instructions need no detection.
fn run(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return avx2.vectorize(
            #[inline(always)]
            || kernel.run(),
        );
    }
    kernel.run();
}

/// Runs kernels on candle's threads: a second pool would compete with them. In training, each of rayon's threads has
/// an example of its own, and runs that one's kernels itself.
pub(crate) fn run_all(kernels: impl ExactSizeIterator<Item = impl Kernel> + Send) {
    let alone = kernels.len() == 1 || rayon::current_thread_index().is_some();
    let queue = Mutex::new(kernels);
    let work = |_| {
        while let Some(kernel) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            run(kernel);
        }
    };
    if alone { work(0) } else { candle_core::utils::barrier_pool().execute(work) }
}

/// `e^x` to five digits. The standard library's is a call, which stops vectorisation.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.clamp(-60.0, 60.0);
    let rounded = x.mul_add(std::f32::consts::LOG2_E, ROUND);
    let rest = (rounded - ROUND).mul_add(-std::f32::consts::LN_2, x);
    let series = rest.mul_add(1.0 / 120.0, 1.0 / 24.0).mul_add(rest, 1.0 / 6.0).mul_add(rest, 0.5);
    series.mul_add(rest, 1.0).mul_add(rest, 1.0) * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// Turns scores into the numerators of their softmax, and gives the denominator.
#[inline(always)]
pub(crate) fn exponentiate(scores: &mut [f32]) -> f32 {
    let top = reduce(scores, f32::MIN, |a, b| if a > b { a } else { b });
    for score in scores.iter_mut() {
        *score = exp(*score - top);
    }
    reduce(scores, 0.0, |a, b| a + b)
}

#[inline(always)]
fn reduce(numbers: &[f32], neutral: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = numbers.as_chunks::<LANES>();
    let mut lanes = [neutral; LANES];
    for block in blocks {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], block[lane]);
        }
    }
    lanes.iter().chain(rest).copied().fold(neutral, join)
}

/// Multiplies `values` by the SiLU of `gates`.
pub(crate) struct Gate<'a> {
    pub(crate) values: &'a mut [f32],
    pub(crate) gates: &'a [f32],
}

impl Kernel for Gate<'_> {
    #[inline(always)]
    fn run(self) {
        for (value, &gate) in self.values.iter_mut().zip(self.gates) {
            *value *= gate / (1.0 + exp(-gate));
        }
    }
}

/// Root-mean-square normalisation of each row.
pub(crate) fn normalise(rows: &[f32], weights: &[f32], epsilon: f32) -> Vec<f32> {
    let mut out = Vec::with_capacity(rows.len());
    for row in rows.chunks_exact(weights.len()) {
        let scale = (dot(row, row) / row.len() as f32 + epsilon).sqrt().recip();
        out.extend(row.iter().zip(weights).map(|(x, weight)| x * scale * weight));
    }
    out
}

/// Applies rotary positions to every head of a row, given the sine and cosine for each pair of a head's numbers.
pub(crate) fn rotate(row: &mut [f32], angles: &[(f32, f32)]) {
    for head in row.chunks_exact_mut(2 * angles.len()) {
        let (first, second) = head.split_at_mut(angles.len());
        for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(angles) {
            (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
        }
    }
}

pub(crate) fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], factor: f32, terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

#[inline(always)]
pub(crate) fn dot(one: &[f32], other: &[f32]) -> f32 {
    let ((ones, one_rest), (others, other_rest)) = (one.as_chunks::<LANES>(), other.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (one, other) in ones.iter().zip(others) {
        for lane in 0..LANES {
            lanes[lane] += one[lane] * other[lane];
        }
    }
    lanes.iter().sum::<f32>() + one_rest.iter().zip(other_rest).map(|(one, other)| one * other).sum::<f32>()
}
