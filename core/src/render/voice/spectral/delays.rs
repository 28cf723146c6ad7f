//! The spectrum of an ear's delay: that of its whole samples, times that of the interpolator.

use pulp::Simd;

use super::bins::{Across, blend, nth_spectrum, nth_spectrum_mut};
use super::transform::Transform;
use crate::hrtf::MAX_ITD_SECONDS;
use crate::render::TimeGrid;
use crate::render::lines::{Interpolator, PHASES};
use crate::simd::{Bins, Buffer, product, product_with_conjugate};

pub struct DelaySpectra {
    wholes: Buffer,
    /// The interpolator at each of its phases, and at one whole sample. Its look-ahead is left
    /// out, so that an ear with no delay needs no product.
    fractions: Buffer,
}

pub struct Delay<'a, S: Simd> {
    whole: &'a [Across<S>],
    /// The phases on either side, and their shares.
    fractions: [&'a [Across<S>]; 2],
    weights: [f32; 2],
}

impl<S: Simd> Delay<'_, S> {
    #[inline(always)]
    pub fn at(&self, simd: S, index: usize, block: usize) -> Bins<S> {
        product(
            simd,
            self.whole[index][block],
            blend(simd, &self.fractions, &self.weights, index, block),
        )
    }
}

impl DelaySpectra {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, transform: &Transform, grid: TimeGrid) -> Self {
        let interpolator = Interpolator::new(grid.rate);
        let length = transform.length::<S>();
        let longest = (MAX_ITD_SECONDS * grid.rate).ceil() as usize;
        let size = Transform::size(grid);
        let mut both_ears = Buffer::zeros(2 * size);
        let mut wholes = Buffer::zeros((longest + 1) * size);
        for (delay, whole) in wholes.chunks_exact_mut(size).enumerate() {
            let mut click = vec![[0.0; 2]; 2 * grid.period];
            click[delay] = [1.0; 2];
            transform.of_filter(simd, click.as_flattened(), &mut both_ears);
            whole.copy_from_slice(&both_ears[..size]);
        }

        let look_ahead = nth_spectrum::<S>(&wholes, interpolator.look_ahead, length).as_flattened();
        let mut fractions = Buffer::zeros((PHASES + 1) * size);
        for phase in 0..=PHASES {
            let weights = interpolator.weights(phase as f32 / PHASES as f32);
            let mut taps: Vec<_> = weights.into_iter().rev().map(|weight| [weight; 2]).collect();
            taps.resize(2 * grid.period, [0.0; 2]);
            transform.of_filter(simd, taps.as_flattened(), &mut both_ears);
            let late = nth_spectrum::<S>(&both_ears, 0, length).as_flattened();
            let fraction = nth_spectrum_mut::<S>(&mut fractions, phase, length).as_flattened_mut();
            for (index, bins) in fraction.iter_mut().enumerate() {
                *bins = product_with_conjugate(simd, late[index], look_ahead[index]);
            }
        }
        Self { wholes, fractions }
    }

    /// The `delay` is in samples, and no more than the largest ITD. A spectrum is `length` long.
    #[inline(always)]
    pub fn of<S: Simd>(&self, delay: f32, length: usize) -> Delay<'_, S> {
        let position = delay * PHASES as f32;
        let step = position as u32 as usize;
        let remainder = position - step as f32;
        let below = nth_spectrum::<S>(&self.fractions, step % PHASES, length);
        let above = nth_spectrum::<S>(&self.fractions, step % PHASES + 1, length);
        Delay {
            whole: nth_spectrum::<S>(&self.wholes, step / PHASES, length),
            fractions: [below, above],
            weights: [1.0 - remainder, remainder],
        }
    }
}
