//! A matrix of weights, and its product with the states of tokens.

use std::ops::Range;
use std::sync::Arc;

use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};

use crate::error::Result;

/// A tensor as the quantised file stores it, row after row.
pub(crate) struct Blocks {
    pub(crate) storage: Arc<dyn AsRef<[u8]> + Send + Sync>,
    pub(crate) range: Range<usize>,
    pub(crate) dtype: GgmlDType,
    pub(crate) columns: usize,
}

impl Blocks {
    pub(crate) fn bytes(&self) -> &[u8] {
        &(*self.storage).as_ref()[self.range.clone()]
    }

    pub(crate) fn numbers(&self) -> Result<Vec<f32>> {
        self.dequantised(self.bytes())
    }

    fn row_bytes(&self) -> usize {
        self.columns / self.dtype.block_size() * self.dtype.type_size()
    }

    fn tensor(&self, rows: &[u8]) -> Result<QTensor> {
        Ok(qtensor_from_ggml(self.dtype, rows, vec![rows.len() / self.row_bytes(), self.columns], &Device::Cpu)?)
    }

    fn dequantised(&self, rows: &[u8]) -> Result<Vec<f32>> {
        Ok(self.tensor(rows)?.dequantize(&Device::Cpu)?.flatten_all()?.to_vec1()?)
    }
}

pub(crate) struct Matrix {
    pub(crate) blocks: Blocks,
    product: Product,
}

enum Product {
    #[cfg(target_arch = "x86_64")]
    InPlace(crate::avx2::Avx2),
    /// candle's copy of the matrix.
    Copied(QTensor),
}

impl Matrix {
    pub(crate) fn new(blocks: Blocks) -> Result<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::avx2::Avx2::for_matrix(blocks.dtype, blocks.range.len() / blocks.row_bytes()) {
            return Ok(Self { blocks, product: Product::InPlace(avx2) });
        }
        let matrix = Self { product: Product::Copied(blocks.tensor(blocks.bytes())?), blocks };
        // candle repacks a matrix on one thread at its first use. Matrices are loaded side by side, so using it here
        // spreads that work over all cores.
        matrix.times(&vec![0.0; 2 * matrix.blocks.columns])?;
        Ok(matrix)
    }

    /// Quantises `numbers`, which are rows of `columns`.
    #[cfg(any(test, feature = "_training"))]
    pub(crate) fn quantised(numbers: &Tensor, dtype: GgmlDType) -> Result<Self> {
        let bytes = QTensor::quantize(numbers, dtype)?.data()?.into_owned();
        Self::new(Blocks { range: 0..bytes.len(), storage: Arc::new(bytes), dtype, columns: numbers.dim(1)? })
    }

    /// How many tokens to multiply at once. From 32 on, candle keeps a third copy of the weights on processors with AMX.
    pub(crate) fn batch(&self) -> usize {
        if matches!(self.product, Product::Copied(_)) { 28 } else { 48 }
    }

    /// The product with each row of `input`, row after row.
    pub(crate) fn times(&self, input: &[f32]) -> Result<Vec<f32>> {
        let columns = self.blocks.columns;
        match &self.product {
            #[cfg(target_arch = "x86_64")]
            Product::InPlace(avx2) => Ok(avx2.times(self.blocks.bytes(), columns, input)),
            Product::Copied(tensor) => {
                let input = Tensor::from_slice(input, (input.len() / columns, columns), &Device::Cpu)?;
                Ok(input.apply_op1_no_bwd(tensor)?.flatten_all()?.to_vec1()?)
            }
        }
    }

    /// The numbers of some rows, one after the other.
    pub(crate) fn rows(&self, rows: &[u32]) -> Result<Vec<f32>> {
        let (bytes, size) = (self.blocks.bytes(), self.blocks.row_bytes());
        let rows: Vec<_> = rows.iter().map(|&row| &bytes[row as usize * size..][..size]).collect();
        self.blocks.dequantised(&rows.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dot;

    #[test]
    fn a_product_is_that_of_the_dequantised_rows() {
        let (rows, columns, mut random) = (72, 512, fastrand::Rng::with_seed(1));
        for (dtype, tokens) in [GgmlDType::Q4K, GgmlDType::Q6K].into_iter().flat_map(|it| [(it, 1), (it, 5)]) {
            let uneven = (0..rows * columns).map(|at| (random.f32() - 0.4) * (1 + at / 32 % 7) as f32).collect();
            let matrix = Matrix::quantised(&Tensor::from_vec(uneven, (rows, columns), &Device::Cpu).unwrap(), dtype);
            let matrix = matrix.unwrap();
            // Each block has a 127, so rounding these to 8 bits is exact.
            let whole = |at| if at % 256 == 0 { 127.0 } else { f32::from(random.i8(-127..=127)) };
            let input: Vec<_> = (0..tokens * columns).map(whole).collect();
            let (products, weights) = (matrix.times(&input).unwrap(), matrix.blocks.numbers().unwrap());
            let exact = input.chunks(columns).flat_map(|input| weights.chunks(columns).map(|row| dot(row, input)));
            assert_eq!(products.len(), tokens * rows);
            for (product, exact) in products.iter().zip(exact) {
                assert!((product - exact).abs() < 0.1, "{dtype:?}: {product} for {exact}");
            }
        }
    }
}
