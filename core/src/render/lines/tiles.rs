//! A tick as groups of vectors that fit the processor's registers.

use pulp::Simd;

use crate::render::Tick;
use crate::simd::{multiply_add, vectors, vectors_mut};

/// Vectors of output that stay in registers together.
pub const TILE: usize = 4;

/// Part of a tick, in registers.
pub type Tile<S> = [<S as Simd>::f32s; TILE];

#[inline(always)]
pub fn tiles<S: Simd>(tick: &Tick) -> &[Tile<S>] {
    vectors::<S>(tick).as_chunks().0
}

#[inline(always)]
pub fn tiles_mut<S: Simd>(tick: &mut Tick) -> &mut [Tile<S>] {
    vectors_mut::<S>(tick).as_chunks_mut().0
}

/// Adds a `weight` times the first vectors of a `window` to the `sums`.
#[inline(always)]
pub fn accumulate<S: Simd>(simd: S, sums: &mut Tile<S>, weight: f32, window: &[S::f32s]) {
    let weight = simd.splat_f32s(weight);
    for index in 0..TILE {
        sums[index] = multiply_add(simd, weight, window[index], sums[index]);
    }
}
