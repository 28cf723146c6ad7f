//! The one step that the FFT repeats.
//!
//! A block of n numbers is a polynomial, and filtering is a product modulo xⁿ - c. With r² = c,
//! that is two products of half the size, modulo x^(n/2) - r and x^(n/2) + r. The remainders for
//! those are a + rb and a - rb, where a and b are the block's two halves. Splitting again and again
//! leaves parts of one number, which are the bins.
//!
//! Each c lies on the unit circle, and is given as its share of a turn.

use std::f64::consts::TAU;

use pulp::Simd;

use super::complex::{Bins, add_product, product, product_with_conjugate};
use super::{is_portable, multiply_add, pair_halves, unpair_halves};

/// The c of a signal that repeats with its sign changed, once it is folded into half as many complex
/// numbers: its first half becomes their real parts, and its second half their imaginary parts.
pub const FOLDED: f32 = 0.25;

/// The c of the two parts that one is split into. The first is also the r of that split.
pub fn halved(turn: f32) -> [f32; 2] {
    [turn / 2.0, turn / 2.0 + 0.5]
}

/// The r that splits a part, as its real and its imaginary part.
pub fn root(turn: f32) -> [f32; 2] {
    let (sine, cosine) = (TAU * f64::from(turn) / 2.0).sin_cos();
    [cosine as f32, sine as f32]
}

/// The two remainders of a part whose halves are `a` and `b`.
#[inline(always)]
pub fn split<S: Simd>(simd: S, [a, b]: [Bins<S>; 2], root: Bins<S>) -> [Bins<S>; 2] {
    if is_portable::<S>() {
        return sum_and_difference(simd, a, product(simd, b, root));
    }
    // With fused multiplications, a + rb and then 2a less that take six steps and not eight.
    let mut sum = a;
    add_product(simd, b, root, &mut sum);
    let two = simd.splat_f32s(2.0);
    let real = multiply_add(simd, two, a[0], simd.neg_f32s(sum[0]));
    let imaginary = multiply_add(simd, two, a[1], simd.neg_f32s(sum[1]));
    [sum, [real, imaginary]]
}

/// Undoes [`split`], but for a factor of two.
#[inline(always)]
pub fn join<S: Simd>(simd: S, [a, b]: [Bins<S>; 2], root: Bins<S>) -> [Bins<S>; 2] {
    let [sum, difference] = sum_and_difference(simd, a, b);
    [sum, product_with_conjugate(simd, difference, root)]
}

/// Splits a part of two vectors at `stage` 0, and at each later one the parts within the vectors.
#[inline(always)]
pub fn split_narrow<S: Simd>(
    simd: S,
    stage: usize,
    [a, b]: [Bins<S>; 2],
    root: Bins<S>,
) -> [Bins<S>; 2] {
    let Some(step) = stage.checked_sub(1) else { return split(simd, [a, b], root) };
    let real = pair_halves(simd, step, [a[0], b[0]]);
    let imaginary = pair_halves(simd, step, [a[1], b[1]]);
    split(simd, [[real[0], imaginary[0]], [real[1], imaginary[1]]], root)
}

/// Undoes [`split_narrow`].
#[inline(always)]
pub fn join_narrow<S: Simd>(
    simd: S,
    stage: usize,
    pair: [Bins<S>; 2],
    root: Bins<S>,
) -> [Bins<S>; 2] {
    let [a, b] = join(simd, pair, root);
    let Some(step) = stage.checked_sub(1) else { return [a, b] };
    let real = unpair_halves(simd, step, [a[0], b[0]]);
    let imaginary = unpair_halves(simd, step, [a[1], b[1]]);
    [[real[0], imaginary[0]], [real[1], imaginary[1]]]
}

#[inline(always)]
fn sum_and_difference<S: Simd>(simd: S, a: Bins<S>, b: Bins<S>) -> [Bins<S>; 2] {
    let sum = [simd.add_f32s(a[0], b[0]), simd.add_f32s(a[1], b[1])];
    let difference = [simd.sub_f32s(a[0], b[0]), simd.sub_f32s(a[1], b[1])];
    [sum, difference]
}
