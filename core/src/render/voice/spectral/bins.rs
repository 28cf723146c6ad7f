//! How a voice's spectra are laid out.

use pulp::Simd;

use crate::simd::{Bins, multiply_add, rows, rows_mut};

/// A spectrum is this many blocks of one size. See [`Transform`](super::transform::Transform).
pub const BLOCKS: usize = 5;

/// The bins at one place in each block. A spectrum is stored in these, so that every loop has
/// five things to do that need not wait for each other.
pub type Across<S> = [Bins<S>; BLOCKS];

#[inline(always)]
pub fn spectrum<S: Simd>(numbers: &[f32]) -> &[Across<S>] {
    rows::<S, BLOCKS>(numbers)
}

#[inline(always)]
pub fn spectrum_mut<S: Simd>(numbers: &mut [f32]) -> &mut [Across<S>] {
    rows_mut::<S, BLOCKS>(numbers)
}

/// One of several `spectra` that follow each other, and are each `length` long.
#[inline(always)]
pub fn nth_spectrum<S: Simd>(spectra: &[f32], index: usize, length: usize) -> &[Across<S>] {
    &spectrum::<S>(spectra)[index * length..][..length]
}

#[inline(always)]
pub fn nth_spectrum_mut<S: Simd>(
    spectra: &mut [f32],
    index: usize,
    length: usize,
) -> &mut [Across<S>] {
    &mut spectrum_mut::<S>(spectra)[index * length..][..length]
}

/// The sum of some `spectra`, each times its weight, at one `index` of one `block`.
#[inline(always)]
pub fn blend<S: Simd, const N: usize>(
    simd: S,
    spectra: &[&[Across<S>]; N],
    weights: &[f32; N],
    index: usize,
    block: usize,
) -> Bins<S> {
    let [real, imaginary] = spectra[0][index][block];
    let weight = simd.splat_f32s(weights[0]);
    let mut sum = [simd.mul_f32s(weight, real), simd.mul_f32s(weight, imaginary)];
    for other in 1..N {
        let [real, imaginary] = spectra[other][index][block];
        let weight = simd.splat_f32s(weights[other]);
        sum[0] = multiply_add(simd, weight, real, sum[0]);
        sum[1] = multiply_add(simd, weight, imaginary, sum[1]);
    }
    sum
}
