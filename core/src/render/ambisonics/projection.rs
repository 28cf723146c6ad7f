//! Takes what two ears hear from all round to the channels of a field, and back.

use ndarray::{Array2, ArrayView2};
use pulp::{Simd, WithSimd};

use super::harmonics::sampled;
use crate::dsp::Complex;
use crate::geometry::Direction;
use crate::simd::{Kernel, multiply_add, vectors, vectors_mut};

/// The columns that are summed together, in one vector or a few.
const STRIP: usize = 16;

pub struct Projection {
    /// Direction by channel. It gives the weights that come closest, by least squares.
    pub to_channels: RealMatrix,
    /// Channel by direction.
    pub to_directions: RealMatrix,
}

impl Projection {
    pub fn new(directions: &[Direction], order: usize) -> Self {
        let sampled = sampled(directions, 0..(order + 1).pow(2));
        Self {
            to_channels: RealMatrix::new(sampled.inverse.t()),
            to_directions: RealMatrix::new(sampled.harmonics.t()),
        }
    }
}

/// Laid out for thousands of products with only two rows. A general product would spend most of its
/// time in laying it out again.
pub struct RealMatrix {
    /// For each strip of columns, its part of every row.
    strips: Vec<Vec<[f32; STRIP]>>,
    columns: usize,
    kernel: Kernel,
}

impl RealMatrix {
    fn new(matrix: ArrayView2<f32>) -> Self {
        let (rows, columns) = matrix.dim();
        let entry = |row, column| matrix.get((row, column)).copied().unwrap_or(0.0);
        let part = |row, first| std::array::from_fn(|lane| entry(row, first + lane));
        let strip = |first| (0..rows).map(|row| part(row, first)).collect();
        let strips = (0..columns).step_by(STRIP).map(strip).collect();
        Self { strips, columns, kernel: Kernel::chosen() }
    }

    /// The product of a row for each of the `ears` with this matrix.
    pub fn apply(&self, ears: ArrayView2<Complex>) -> Array2<Complex> {
        let pairs = ears.row(0).into_iter().zip(ears.row(1));
        let parts: Vec<_> =
            pairs.map(|(left, right)| [left.re, left.im, right.re, right.im]).collect();
        let sum = |rows: &Vec<_>| self.kernel.run(StripProduct { weights: &parts, rows });
        let sums: Vec<_> = self.strips.iter().map(sum).collect();
        Array2::from_shape_fn((2, self.columns), |(ear, column)| {
            let (sums, lane) = (&sums[column / STRIP], column % STRIP);
            Complex::new(sums[2 * ear][lane], sums[2 * ear + 1][lane])
        })
    }
}

/// Four sums of the `rows`, each of which has four `weights`.
struct StripProduct<'a> {
    weights: &'a [[f32; 4]],
    rows: &'a [[f32; STRIP]],
}

impl WithSimd for StripProduct<'_> {
    type Output = [[f32; STRIP]; 4];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let mut results = [[0.0; STRIP]; 4];
        for vector in 0..STRIP / S::F32_LANES {
            let mut sums = [simd.splat_f32s(0.0); 4];
            for (weights, row) in self.weights.iter().zip(self.rows) {
                for (sum, &weight) in sums.iter_mut().zip(weights) {
                    *sum = multiply_add(
                        simd,
                        simd.splat_f32s(weight),
                        vectors::<S>(row)[vector],
                        *sum,
                    );
                }
            }
            for (result, sum) in results.iter_mut().zip(sums) {
                vectors_mut::<S>(result)[vector] = sum;
            }
        }
        results
    }
}
