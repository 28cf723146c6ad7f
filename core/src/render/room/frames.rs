//! A recursive filter must wait for its own last sample, so it cannot work on a vector of one
//! channel's samples. It can work on a frame, which has one sample of each of many channels.

use pulp::Simd;

use crate::render::{TICK, Tick};
use crate::simd::{pair_halves, vectors, vectors_mut};

/// The samples in the widest vector. A frame's width is a multiple of it.
pub const MOST_LANES: usize = 16;

/// A tick of some channels, sample by sample.
#[repr(align(64))]
pub struct Frames<const CHANNELS: usize>(pub [[f32; CHANNELS]; TICK]);

impl<const CHANNELS: usize> Frames<CHANNELS> {
    pub fn silent() -> Box<Self> {
        const { assert!(CHANNELS.is_multiple_of(MOST_LANES)) };
        Box::new(Self([[0.0; CHANNELS]; TICK]))
    }

    /// Takes the first `count` channels. Those that fill up their last vector are taken too.
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, channels: &[&Tick; CHANNELS], count: usize) {
        let lanes = S::F32_LANES;
        for (column, channels) in
            channels.chunks_exact(lanes).take(count.div_ceil(lanes)).enumerate()
        {
            for (stretch, frames) in self.0.chunks_exact_mut(lanes).enumerate() {
                let mut square = [simd.splat_f32s(0.0); MOST_LANES];
                for row in 0..lanes {
                    square[row] = vectors::<S>(channels[row])[stretch];
                }
                transpose(simd, &mut square);
                for row in 0..lanes {
                    vectors_mut::<S>(&mut frames[row])[column] = square[row];
                }
            }
        }
    }

    /// Undoes [`Frames::gather`].
    #[inline(always)]
    pub fn scatter<S: Simd>(&self, simd: S, channels: &mut [Tick; CHANNELS], count: usize) {
        let lanes = S::F32_LANES;
        for (column, channels) in
            channels.chunks_exact_mut(lanes).take(count.div_ceil(lanes)).enumerate()
        {
            for (stretch, frames) in self.0.chunks_exact(lanes).enumerate() {
                let mut square = [simd.splat_f32s(0.0); MOST_LANES];
                for row in 0..lanes {
                    square[row] = vectors::<S>(&frames[row])[column];
                }
                transpose(simd, &mut square);
                for row in 0..lanes {
                    vectors_mut::<S>(&mut channels[row])[stretch] = square[row];
                }
            }
        }
    }
}

/// Of as many rows as a vector has lanes.
#[inline(always)]
fn transpose<S: Simd>(simd: S, square: &mut [S::f32s; MOST_LANES]) {
    let is_avx2 = S::F32_LANES == 8;
    if is_avx2 {
        // Its quicker shuffles exchange these lanes of the result, so the rows go in exchanged.
        square.swap(1, 2);
        square.swap(5, 6);
    }
    pair_rows::<S, 0>(simd, square);
    pair_rows::<S, 1>(simd, square);
    pair_rows::<S, 2>(simd, square);
    pair_rows::<S, 3>(simd, square);
}

/// Each step halves the distance between the rows that it pairs, until there is none.
#[inline(always)]
fn pair_rows<S: Simd, const STEP: usize>(simd: S, square: &mut [S::f32s; MOST_LANES]) {
    let distance = S::F32_LANES >> (STEP + 1);
    for row in 0..S::F32_LANES {
        if row & distance != 0 {
            let partner = row - distance;
            [square[partner], square[row]] =
                pair_halves(simd, STEP, [square[partner], square[row]]);
        }
    }
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::*;
    use crate::render::Kernel;

    struct RoundTrip;

    impl WithSimd for RoundTrip {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let numbered = |channel| std::array::from_fn(|now| (100 * channel + now) as f32);
            let channels: [Tick; 32] = std::array::from_fn(numbered);
            let mut frames = Frames::silent();
            frames.gather(simd, &channels.each_ref(), 32);
            for (now, frame) in frames.0.iter().enumerate() {
                assert_eq!(*frame, channels.map(|channel| channel[now]));
            }
            let mut back = [[0.0; TICK]; 32];
            frames.scatter(simd, &mut back, 32);
            assert_eq!(back, channels);
        }
    }

    #[test]
    fn with_every_kernel_a_frame_has_one_sample_of_each_channel_in_order() {
        Kernel::available().for_each(|kernel| kernel.run(RoundTrip));
    }
}
