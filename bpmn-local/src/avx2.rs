//! Products of quantised matrices with AVX2, straight from the blocks in the file.
//!
//! candle's fast kernels first repack every matrix, which takes longer than an edit and doubles the memory. These unpack
//! one block at a time, and use it for all the tokens of a pass.

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};
use candle_core::quantized::GgmlDType;
use half::f16;

use crate::math::{Kernel, run_all};

/// The columns in a block.
const WIDTH: usize = 256;
/// The rows that are multiplied together, one in each lane.
const TILE: usize = 8;
/// The tiles that a thread takes at a time.
const TILES_A_JOB: usize = 8;
const Q4K_BYTES: usize = 144;
const Q6K_BYTES: usize = 210;

/// Exists only on a processor that has the instructions.
#[derive(Clone, Copy)]
pub(crate) struct Avx2 {
    is_q4k: bool,
}

/// One block of one token's input, as 8-bit numbers.
struct Input {
    /// Four numbers in each.
    numbers: [i32; WIDTH / 4],
    sums_of_16: [i16; 16],
    /// Two sums in each.
    sums_of_32: [i32; 4],
    scale: f32,
}

impl Avx2 {
    pub(crate) fn for_matrix(dtype: GgmlDType, rows: usize) -> Option<Self> {
        let fits = matches!(dtype, GgmlDType::Q4K | GgmlDType::Q6K) && rows.is_multiple_of(TILE);
        (fits
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c"))
        .then_some(Self { is_q4k: dtype == GgmlDType::Q4K })
    }

    /// The product of the matrix in `blocks` with each row of `input`, row after row.
    pub(crate) fn times(self, blocks: &[u8], columns: usize, input: &[f32]) -> Vec<f32> {
        let tokens = input.len() / columns;
        let row_bytes = columns / WIDTH * if self.is_q4k { Q4K_BYTES } else { Q6K_BYTES };
        // SAFETY: `self` exists only if the processor has AVX2.
        #[allow(unsafe_code)]
        let input = unsafe { quantised(input, columns) };
        let mut tiles = vec![[0.0; TILE]; blocks.len() / row_bytes / TILE * tokens];
        let jobs = blocks.chunks(TILES_A_JOB * TILE * row_bytes).zip(tiles.chunks_mut(TILES_A_JOB * tokens));
        run_all(jobs.map(|(blocks, sums)| Job { avx2: self, blocks, row_bytes, input: &input, tokens, sums }));
        let of_token = |token| tiles[token..].iter().step_by(tokens).copied();
        (0..tokens).flat_map(of_token).collect::<Vec<_>>().into_flattened()
    }
}

struct Job<'a> {
    avx2: Avx2,
    blocks: &'a [u8],
    row_bytes: usize,
    /// By block, then by token.
    input: &'a [Input],
    tokens: usize,
    /// By tile, then by token.
    sums: &'a mut [[f32; TILE]],
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run(self) {
        let multiply = if self.avx2.is_q4k { q4k_tile } else { q6k_tile };
        for (tile, sums) in self.blocks.chunks(TILE * self.row_bytes).zip(self.sums.chunks_mut(self.tokens)) {
            // SAFETY: `self.avx2` exists only if the processor has AVX2, FMA and F16C.
            #[allow(unsafe_code)]
            unsafe {
                multiply(tile, self.input, sums);
            }
        }
    }
}

#[target_feature(enable = "avx2")]
fn quantised(input: &[f32], columns: usize) -> Vec<Input> {
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    const ROUND: f32 = 12_582_912.0;
    let mut blocks = Vec::with_capacity(input.len() / WIDTH);
    for block in 0..columns / WIDTH {
        for row in input.chunks_exact(columns) {
            let exact = &row.as_chunks::<WIDTH>().0[block];
            let largest = f32::from_bits(exact.iter().fold(0, |most, number| most.max(number.abs().to_bits())));
            let factor = 127.0 / largest.max(1e-30);
            let mut numbers = [0; WIDTH];
            for (number, exact) in numbers.iter_mut().zip(exact) {
                *number = (exact * factor + ROUND).to_bits() as i8;
            }
            let (mut sums_of_16, mut sums_of_32) = ([0; 16], [0; 8]);
            for (at, numbers) in numbers.as_chunks::<16>().0.iter().enumerate() {
                sums_of_16[at] = numbers.iter().map(|&number| i16::from(number)).sum();
                sums_of_32[at / 2] += sums_of_16[at];
            }
            let sums_of_32 = cast::<[i16; 8], _>(sums_of_32);
            blocks.push(Input { numbers: cast(numbers), sums_of_16, sums_of_32, scale: factor.recip() });
        }
    }
    blocks
}

/// A Q4_K block has two factors, a 6-bit scale and minimum for each of its eight parts, and 4-bit weights.
#[target_feature(enable = "avx2,fma,f16c")]
fn q4k_tile(tile: &[u8], input: &[Input], sums: &mut [[f32; TILE]]) {
    let (blocks, _) = tile.as_chunks::<Q4K_BYTES>();
    let (across, zero) = (blocks.len() / TILE, _mm256_setzero_si256());
    let mut weights = [[zero; 8]; 8];
    for (column, inputs) in input.chunks_exact(sums.len()).enumerate() {
        // The processor does not foresee eight short rows, so the next tile is fetched during this one.
        let ahead = tile.as_ptr().wrapping_add(tile.len() + column * TILE * Q4K_BYTES);
        for line in (0..TILE * Q4K_BYTES).step_by(64) {
            _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(line).cast());
        }
        let mut rows = [&blocks[column]; TILE];
        for (row, block) in rows.iter_mut().enumerate() {
            *block = &blocks[row * across + column];
        }
        let header = Header::of(transposed(&rows, 0));
        for chunk in 0..8 {
            for (at, both) in transposed(&rows, 16 + 16 * chunk).into_iter().enumerate() {
                let (part, at) = (chunk / 2 * 2, chunk % 2 * 4 + at);
                weights[part][at] = _mm256_and_si256(both, _mm256_set1_epi8(15));
                weights[part + 1][at] = _mm256_and_si256(_mm256_srli_epi16::<4>(both), _mm256_set1_epi8(15));
            }
        }
        let ((pairs, odd), (pair_sums, odd_sums)) = (inputs.as_chunks::<2>(), sums.as_chunks_mut::<2>());
        for (inputs, sums) in pairs.iter().zip(pair_sums) {
            add_block(&weights, &header, inputs, sums);
        }
        if let ([input], [sums]) = (odd, odd_sums) {
            add_block(&weights, &header, std::array::from_ref(input), std::array::from_mut(sums));
        }
    }
}

/// The factors, scales and minimums of the Q4_K blocks of a tile, with a row in each lane.
struct Header {
    scale_factor: __m256,
    minimum_factor: __m256,
    /// Each part's scale, twice as 16 bits.
    scales: [__m256i; 8],
    /// Two parts' minimums in each.
    minimums: [__m256i; 4],
}

impl Header {
    #[inline]
    #[target_feature(enable = "avx2,f16c")]
    fn of([factors, first, second, third]: [__m256i; 4]) -> Self {
        let masked = |bits, mask| _mm256_and_si256(bits, _mm256_set1_epi8(mask));
        let joined = |low, high| _mm256_or_si256(masked(low, 15), masked(_mm256_srli_epi32::<2>(high), 48));
        let scales = [masked(first, 63), joined(third, first)];
        let minimums = [masked(second, 63), joined(_mm256_srli_epi32::<4>(third), second)];
        // Two of the four bytes in each lane, as 16 bits each. An index with its top bit set gives zero.
        let widened = |bytes, low: usize, high: usize| {
            let indices = _mm256_set1_epi32((0x8000_8000 | high << 16 | low) as i32);
            let lanes = _mm256_setr_epi32(0, 0x4_0004, 0x8_0008, 0xc_000c, 0, 0x4_0004, 0x8_0008, 0xc_000c);
            _mm256_shuffle_epi8(bytes, _mm256_add_epi32(indices, lanes))
        };
        let halves =
            _mm256_packus_epi32(_mm256_and_si256(factors, _mm256_set1_epi32(0xffff)), _mm256_srli_epi32::<16>(factors));
        let [scale_factor, minimum_factor]: [__m128i; 2] = cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(halves));
        let mut header = Self {
            scale_factor: _mm256_cvtph_ps(scale_factor),
            minimum_factor: _mm256_cvtph_ps(minimum_factor),
            scales: [factors; 8],
            minimums: [factors; 4],
        };
        for part in 0..8 {
            header.scales[part] = widened(scales[part / 4], part % 4, part % 4);
        }
        for pair in 0..4 {
            header.minimums[pair] = widened(minimums[pair / 2], pair % 2 * 2, pair % 2 * 2 + 1);
        }
        header
    }
}

/// The 16 bytes from `start` of each row, as four vectors with four bytes of a row in each lane.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed(rows: &[&[u8; Q4K_BYTES]; TILE], start: usize) -> [__m256i; 4] {
    let load = |row: usize| pod_read_unaligned(&rows[row][start..start + 16]);
    let pair = |row| _mm256_set_m128i(load(row + 4), load(row));
    let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
    let (low, high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (other_low, other_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(low, other_low),
        _mm256_unpackhi_epi64(low, other_low),
        _mm256_unpacklo_epi64(high, other_high),
        _mm256_unpackhi_epi64(high, other_high),
    ]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn add_block<const TOKENS: usize>(
    weights: &[[__m256i; 8]; 8],
    header: &Header,
    inputs: &[Input; TOKENS],
    sums: &mut [[f32; TILE]; TOKENS],
) {
    let mut scaled = [_mm256_setzero_si256(); TOKENS];
    for (part, (weights, &scale)) in weights.iter().zip(&header.scales).enumerate() {
        // Sixteen products of at most 15 times 127 fit 16 bits, so a part needs only one widening.
        let mut products = [_mm256_setzero_si256(); TOKENS];
        for (at, &weights) in weights.iter().enumerate() {
            for (products, input) in products.iter_mut().zip(inputs) {
                let numbers = _mm256_set1_epi32(input.numbers[part * 8 + at]);
                *products = _mm256_add_epi16(*products, _mm256_maddubs_epi16(weights, numbers));
            }
        }
        for (scaled, products) in scaled.iter_mut().zip(products) {
            *scaled = _mm256_add_epi32(*scaled, _mm256_madd_epi16(products, scale));
        }
    }
    for ((sums, input), scaled) in sums.iter_mut().zip(inputs).zip(scaled) {
        let mut offset = _mm256_setzero_si256();
        for (&minimums, &pair) in header.minimums.iter().zip(&input.sums_of_32) {
            offset = _mm256_add_epi32(offset, _mm256_madd_epi16(minimums, _mm256_set1_epi32(pair)));
        }
        let offset = _mm256_mul_ps(_mm256_cvtepi32_ps(offset), header.minimum_factor);
        let block = _mm256_fmsub_ps(_mm256_cvtepi32_ps(scaled), header.scale_factor, offset);
        *sums = cast(_mm256_fmadd_ps(block, _mm256_set1_ps(input.scale), cast(*sums)));
    }
}

/// A Q6_K block has the low four and the high two bits of its weights, a scale for each 16 of them, and a factor.
#[target_feature(enable = "avx2,fma,f16c")]
fn q6k_tile(tile: &[u8], input: &[Input], sums: &mut [[f32; TILE]]) {
    let mut totals = vec![_mm256_setzero_ps(); sums.len()];
    for (row, blocks) in tile.chunks_exact(tile.len() / TILE).enumerate() {
        for (block, inputs) in blocks.as_chunks::<Q6K_BYTES>().0.iter().zip(input.chunks_exact(sums.len())) {
            let load = |start: usize| -> __m256i { pod_read_unaligned(&block[start..start + 32]) };
            let all_scales = _mm256_cvtepi8_epi16(pod_read_unaligned(&block[192..208]));
            let factor = f16::from_le_bytes([block[208], block[209]]).to_f32();
            let (mut weights, mut scales) = ([all_scales; 8], [all_scales; 8]);
            for part in 0..8 {
                let (half, quarter) = (part / 4, part % 4);
                let shifted = |bits, count: usize| _mm256_srl_epi16(bits, _mm_cvtsi32_si128(count as i32));
                let low = shifted(load(half * 64 + quarter % 2 * 32), quarter / 2 * 4);
                let high = _mm256_slli_epi16::<4>(shifted(load(128 + half * 32), quarter * 2));
                weights[part] = _mm256_or_si256(
                    _mm256_and_si256(low, _mm256_set1_epi8(15)),
                    _mm256_and_si256(high, _mm256_set1_epi8(48)),
                );
                let scale = |at: usize| _mm_set1_epi16(i16::from(block[192 + at] as i8));
                scales[part] = _mm256_set_m128i(scale(2 * part + 1), scale(2 * part));
            }
            for (total, input) in totals.iter_mut().zip(inputs) {
                // Each weight is stored with 32 added.
                let offset = _mm256_slli_epi32::<5>(_mm256_madd_epi16(all_scales, cast(input.sums_of_16)));
                let mut sum = _mm256_sub_epi32(_mm256_setzero_si256(), offset);
                for (part, &numbers) in input.numbers.as_chunks::<8>().0.iter().enumerate() {
                    let products = _mm256_maddubs_epi16(weights[part], cast(numbers));
                    sum = _mm256_add_epi32(sum, _mm256_madd_epi16(products, scales[part]));
                }
                *total = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum), _mm256_set1_ps(factor * input.scale), *total);
            }
        }
        for (sums, total) in sums.iter_mut().zip(&mut totals) {
            sums[row] = cast::<_, [f32; 8]>(std::mem::replace(total, _mm256_setzero_ps())).iter().sum();
        }
    }
}
