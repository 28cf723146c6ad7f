//! Runs a pair of taps through many second-order filters at once.
//!
//! A filter cannot take a tap before it has finished the one before, so the lanes of a vector hold
//! different filters instead. Each pair of lanes has a share of the sections, for the left and the
//! right, and works a few taps behind the pair before it, whose results it takes. They pass through
//! a table with a row for each step:
//!
//! ```text
//! row n:  | tap n | from lanes 0, 1 | from lanes 2, 3 | ... | from the last two: tap n - lag |
//!         |<-------------- what step n reads -------------->|
//!                 |<------------------ what step n - SKEW wrote --------------------------->|
//! ```

use pulp::{Simd, WithSimd};

use crate::render::Kernel;
use crate::simd::{multiply_add, multiply_subtract, vectors, vectors_mut};

pub const SECTIONS: usize = 16;
const FILTERS: usize = 2 * SECTIONS;
const FEWEST_LANES: usize = 4;
const MOST_LANES: usize = 16;
/// The steps that a result has before it is needed, so that the processor need not wait for it.
const SKEW: usize = 4;

/// An analogue filter: the coefficients of 1, s and s², for s = (1 - z⁻¹) / (1 + z⁻¹).
#[derive(Clone, Copy, Default)]
pub struct Prototype {
    pub numerator: [f32; 3],
    pub denominator: [f32; 3],
}

/// The filters in turn, for the left and the right.
pub type Sections = [[Prototype; 2]; SECTIONS];

pub struct BodyCascade {
    table: Vec<f32>,
    kernel: Kernel,
}

impl BodyCascade {
    pub fn new(most_taps: usize, kernel: Kernel) -> Self {
        let rows = most_taps + MOST_LANES / 2 * SKEW;
        Self { table: vec![0.0; rows * (MOST_LANES + 2)], kernel }
    }

    /// Filters the `taps` in place, from rest.
    pub fn filter(&mut self, sections: &Sections, taps: &mut [[f32; 2]]) {
        self.kernel.run(CascadeJob { table: &mut self.table, sections, taps });
    }
}

struct CascadeJob<'a> {
    table: &'a mut [f32],
    sections: &'a Sections,
    taps: &'a mut [[f32; 2]],
}

impl WithSimd for CascadeJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { table, sections, taps } = self;
        let lanes = S::F32_LANES;
        let width = lanes + 2;
        let lag = lanes / 2 * SKEW;
        let rows = taps.len() + lag;
        let table = &mut table[..rows * width];
        table.fill(0.0);
        for (row, tap) in table.chunks_exact_mut(width).zip(&*taps) {
            row[..2].copy_from_slice(tap);
        }

        let coefficients = coefficients(sections);
        let [b0, b1, b2, a1, a2] = coefficients.each_ref().map(|values| vectors::<S>(values));
        let mut states = [[simd.splat_f32s(0.0); 2]; FILTERS / FEWEST_LANES];
        for row in 0..rows - SKEW {
            let mut signal = vectors::<S>(&table[row * width..][..lanes])[0];
            for (index, [first, second]) in states[..FILTERS / lanes].iter_mut().enumerate() {
                let output = multiply_add(simd, b0[index], signal, *first);
                let forward = multiply_add(simd, b1[index], signal, *second);
                *first = multiply_subtract(simd, a1[index], output, forward);
                let forward = simd.mul_f32s(b2[index], signal);
                *second = multiply_subtract(simd, a2[index], output, forward);
                signal = output;
            }
            vectors_mut::<S>(&mut table[(row + SKEW) * width + 2..][..lanes])[0] = signal;
        }

        for (tap, row) in taps.iter_mut().zip(table[lag * width..].chunks_exact(width)) {
            tap.copy_from_slice(&row[lanes..]);
        }
    }
}

/// The bilinear transform: b₀, b₁, b₂, a₁ and a₂ of every filter.
#[inline(always)]
fn coefficients(sections: &Sections) -> [[f32; FILTERS]; 5] {
    let transformed = |[constant, linear, square]: [f32; 3]| {
        [constant + square + linear, 2.0 * (constant - square), constant + square - linear]
    };
    let mut coefficients = [[0.0; FILTERS]; 5];
    for (index, filter) in sections.as_flattened().iter().enumerate() {
        let [b0, b1, b2] = transformed(filter.numerator);
        let [a0, a1, a2] = transformed(filter.denominator);
        for (values, value) in coefficients.iter_mut().zip([b0, b1, b2, a1, a2]) {
            values[index] = value / a0;
        }
    }
    coefficients
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::dsp::{Biquad, seeded, white_noise};

    #[test]
    fn every_kernel_agrees_with_one_filter_after_another() {
        let mut random = seeded(0);
        let mut polynomial = || [0; 3].map(|_| random.random_range(0.5..1.0));
        let mut filter = |_| Prototype { numerator: polynomial(), denominator: polynomial() };
        let sections: Sections = std::array::from_fn(|_| std::array::from_fn(&mut filter));
        let input = [1, 2].map(|seed| white_noise(50, &mut seeded(seed)));

        let mut expected = input.clone();
        for section in sections {
            for (side, filter) in expected.iter_mut().zip(section) {
                let [b, a] = [filter.numerator, filter.denominator].map(|it| it.map(f64::from));
                // At a quarter of the rate the transform warps nothing.
                Biquad::from_prototype(b, a, 1.0, 4.0).filter(side);
            }
        }
        for kernel in Kernel::available() {
            let mut taps = Vec::from_iter((0..50).map(|tap| [input[0][tap], input[1][tap]]));
            BodyCascade::new(50, kernel).filter(&sections, &mut taps);
            for (index, [left, right]) in taps.into_iter().enumerate() {
                let error = (left - expected[0][index]).hypot(right - expected[1][index]);
                assert!(error < 1e-4, "{}: tap {index} is off by {error}", kernel.name());
            }
        }
    }
}
