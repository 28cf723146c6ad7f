//! Complex arithmetic, a vector at a time.

use pulp::Simd;

use super::kernel::{multiply_add, multiply_subtract, vectors, vectors_mut};

/// A vector of real parts, and one of imaginary parts. A product of these needs no shuffling.
pub type Bins<S> = [<S as Simd>::f32s; 2];

/// Reads `numbers` as rows of `N` vectors of bins.
#[inline(always)]
pub fn rows<S: Simd, const N: usize>(numbers: &[f32]) -> &[[Bins<S>; N]] {
    vectors::<S>(numbers).as_chunks().0.as_chunks().0
}

#[inline(always)]
pub fn rows_mut<S: Simd, const N: usize>(numbers: &mut [f32]) -> &mut [[Bins<S>; N]] {
    vectors_mut::<S>(numbers).as_chunks_mut().0.as_chunks_mut().0
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, [real, imaginary]: [f32; 2]) -> Bins<S> {
    [simd.splat_f32s(real), simd.splat_f32s(imaginary)]
}

#[inline(always)]
pub fn product<S: Simd>(simd: S, [a, b]: Bins<S>, [c, d]: Bins<S>) -> Bins<S> {
    let real = multiply_subtract(simd, b, d, simd.mul_f32s(a, c));
    let imaginary = multiply_add(simd, b, c, simd.mul_f32s(a, d));
    [real, imaginary]
}

/// The first times the conjugate of the second.
#[inline(always)]
pub fn product_with_conjugate<S: Simd>(simd: S, [a, b]: Bins<S>, [c, d]: Bins<S>) -> Bins<S> {
    let real = multiply_add(simd, b, d, simd.mul_f32s(a, c));
    let imaginary = multiply_subtract(simd, a, d, simd.mul_f32s(b, c));
    [real, imaginary]
}

#[inline(always)]
pub fn add_product<S: Simd>(simd: S, [a, b]: Bins<S>, [c, d]: Bins<S>, sum: &mut Bins<S>) {
    let real = multiply_subtract(simd, b, d, multiply_add(simd, a, c, sum[0]));
    let imaginary = multiply_add(simd, b, c, multiply_add(simd, a, d, sum[1]));
    *sum = [real, imaginary];
}
