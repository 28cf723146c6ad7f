//! The two loops where the time goes. Each lane is one output sample, summed in a fixed order, so
//! a sample does not depend on where in a block it falls.

use std::any::TypeId;

use pulp::{Simd, WithSimd};

use super::{TICK, Tick};

/// Vectors of output that stay in registers together.
const TILE: usize = 4;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(Isa);

#[derive(Clone, Copy, Debug)]
enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
}

impl Kernel {
    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Isa::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Isa::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Isa::Neon),
            Some(Isa::Portable),
        ];
        all.into_iter().flatten().map(Self)
    }

    pub fn fastest() -> Self {
        Self::available().next().unwrap_or(Self(Isa::Portable))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(_) => "NEON",
            Isa::Portable => "portable",
        }
    }

    /// Only code that is inlined into `work` gets the instruction set, hence `#[inline(always)]`
    /// all along the hot path.
    pub(super) fn run<Work: WithSimd>(self, work: Work) -> Work::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(simd) => Simd::vectorize(simd, work),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(simd) => Simd::vectorize(simd, work),
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(simd) => Simd::vectorize(simd, work),
            Isa::Portable => Simd::vectorize(pulp::Scalar128b, work),
        }
    }
}

/// Part of a tick, in registers.
pub type Tile<S> = [<S as Simd>::f32s; TILE];

#[inline(always)]
pub fn tiles<S: Simd>(tick: &Tick) -> &[Tile<S>] {
    S::as_simd_f32s(tick).0.as_chunks().0
}

#[inline(always)]
pub fn tiles_mut<S: Simd>(tick: &mut Tick) -> &mut [Tile<S>] {
    S::as_mut_simd_f32s(tick).0.as_chunks_mut().0
}

/// Adds one `tile` of the tick that ends `input` to the `sums`, for each of `N` pairs of ears.
/// The filters are equally long, a multiple of 16, and as many samples precede the tick.
#[inline(always)]
pub fn convolve<S: Simd, const N: usize>(
    simd: S,
    filters: [&[[f32; 2]]; N],
    input: &[f32],
    tile: usize,
    sums: &mut [[Tile<S>; 2]; N],
) {
    let (lanes, length) = (S::F32_LANES, filters[0].len());
    let input =
        &input[input.len() - TICK - length + tile * TILE * lanes..][..length + TILE * lanes];
    assert!(
        length >= lanes
            && length % lanes == 0
            && filters.iter().all(|filter| filter.len() == length)
    );
    // Taps that lie one vector apart read the same input vectors, so each is loaded once. Hiding
    // the count keeps this loop rolled; unrolled, it runs out of registers.
    for phase in 0..std::hint::black_box(lanes).min(lanes) {
        // SAFETY: `tap` is below `length`, and at least `phase`, so the vector lies within `input`.
        let vector = |tap: usize, index: usize| unsafe {
            input.as_ptr().add(length - tap + index * lanes).cast::<S::f32s>().read_unaligned()
        };
        let mut window = [vector(phase, 1), vector(phase, 1), vector(phase, 2), vector(phase, 3)];
        for group in 0..length / lanes {
            let tap = phase + group * lanes;
            window[0] = vector(tap, 0);
            for (sums, filter) in sums.iter_mut().zip(filters) {
                // SAFETY: `tap` is below `length`, which every filter has.
                let [left, right] = unsafe { *filter.get_unchecked(tap) };
                accumulate(simd, &mut sums[0], left, &window);
                accumulate(simd, &mut sums[1], right, &window);
            }
            window = [window[0], window[0], window[1], window[2]];
        }
    }
}

/// One `tile` of `input` through `N` short filters at once. Their first `length` weights count,
/// and the first of them meets the oldest sample.
#[inline(always)]
pub fn correlate<S: Simd, const N: usize, const W: usize>(
    simd: S,
    weights: &[[f32; W]; N],
    length: usize,
    input: &[f32],
    tile: usize,
) -> [Tile<S>; N] {
    let width = TILE * S::F32_LANES;
    let mut sums = [[simd.splat_f32s(0.0); TILE]; N];
    for (tap, window) in (0..length.min(W)).zip(input[tile * width..].windows(width)) {
        for (sums, weights) in sums.iter_mut().zip(weights) {
            accumulate(simd, sums, weights[tap], S::as_simd_f32s(window).0);
        }
    }
    sums
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, sums: &mut Tile<S>, weight: f32, window: &[S::f32s]) {
    let weight = simd.splat_f32s(weight);
    for index in 0..TILE {
        sums[index] = multiply_add(simd, weight, window[index], sums[index]);
    }
}

/// Fused, except in the portable kernel, where that would be a slow library call.
#[inline(always)]
pub fn multiply_add<S: Simd>(simd: S, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
    if TypeId::of::<S>() == TypeId::of::<pulp::Scalar128b>() {
        simd.add_f32s(simd.mul_f32s(a, b), c)
    } else {
        simd.mul_add_e_f32s(a, b, c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::{seeded, white_noise};

    struct Both<'a>(&'a [[f32; 2]], &'a [f32; 32], &'a [f32]);

    impl WithSimd for Both<'_> {
        type Output = ([Tick; 2], [Tick; 1]);

        fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
            let (mut ears, mut short) = ([[0.0; TICK]; 2], [[0.0; TICK]]);
            for tile in 0..tiles::<S>(&short[0]).len() {
                let mut sums = [[[simd.splat_f32s(1.0); TILE]; 2]];
                convolve(simd, [self.0], self.2, tile, &mut sums);
                ears.iter_mut()
                    .zip(sums[0])
                    .for_each(|(ear, sums)| tiles_mut::<S>(ear)[tile] = sums);
                [tiles_mut::<S>(&mut short[0])[tile]] =
                    correlate(simd, &[*self.1], 19, self.2, tile);
            }
            (ears, short)
        }
    }

    #[test]
    fn every_kernel_matches_its_plain_twin() {
        let mut random = seeded(0);
        for (kernel, length) in
            Kernel::available().flat_map(|kernel| [32, 128, 240].map(|length| (kernel, length)))
        {
            let [taps, weights, input] =
                [2 * length, 32, length + TICK].map(|count| white_noise(count, &mut random));
            let taps = taps.as_chunks::<2>().0;
            let (ears, [short]) = kernel.run(Both(taps, weights.first_chunk().unwrap(), &input));
            for now in 0..TICK {
                for ear in 0..2 {
                    let plain: f32 =
                        (0..length).map(|tap| taps[tap][ear] * input[length + now - tap]).sum();
                    assert!((ears[ear][now] - 1.0 - plain).abs() < 1e-4, "{}", kernel.name());
                }
                let plain: f32 = (0..19).map(|tap| weights[tap] * input[now + tap]).sum();
                assert!((short[now] - plain).abs() < 1e-4, "{}", kernel.name());
            }
        }
    }
}
