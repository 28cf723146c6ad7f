//! A filter as a sum over its taps. Each lane is one output sample, summed in a fixed order, so a
//! sample does not depend on where in a block it falls.

use pulp::Simd;

use crate::render::TICK;
use crate::render::kernel::{TILE, Tile, accumulate};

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

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::*;
    use crate::dsp::{seeded, white_noise};
    use crate::render::kernel::{tiles, tiles_mut};
    use crate::render::{Kernel, Tick};

    struct Filtering<'a> {
        taps: &'a [[f32; 2]],
        input: &'a [f32],
    }

    impl WithSimd for Filtering<'_> {
        type Output = [Tick; 2];

        fn with_simd<S: Simd>(self, simd: S) -> [Tick; 2] {
            let mut ears = [[0.0; TICK]; 2];
            for tile in 0..tiles::<S>(&ears[0]).len() {
                let mut sums = [[[simd.splat_f32s(0.0); TILE]; 2]];
                convolve(simd, [self.taps], self.input, tile, &mut sums);
                for (ear, sums) in ears.iter_mut().zip(sums[0]) {
                    tiles_mut::<S>(ear)[tile] = sums;
                }
            }
            ears
        }
    }

    #[test]
    fn every_kernel_matches_its_plain_twin() {
        let mut random = seeded(0);
        for kernel in Kernel::available() {
            for length in [32, 96, 128] {
                let taps = white_noise(2 * length, &mut random);
                let taps = taps.as_chunks::<2>().0;
                let input = white_noise(length + TICK, &mut random);
                let ears = kernel.run(Filtering { taps, input: &input });
                for (ear, samples) in ears.iter().enumerate() {
                    for (now, sample) in samples.iter().enumerate() {
                        let products =
                            (0..length).map(|tap| taps[tap][ear] * input[length + now - tap]);
                        assert!((sample - products.sum::<f32>()).abs() < 1e-4, "{}", kernel.name());
                    }
                }
            }
        }
    }
}
