//! Where the spectra of many voices are added up, and turned back into sound together.

use pulp::Simd;

use super::bins::{Across, BLOCKS, nth_spectrum, spectrum, spectrum_mut};
use super::transform::{Extent, SHORT, Transform};
use crate::render::TimeGrid;
use crate::render::output::EarBuffers;
use crate::render::voice::spline::{FILTERS, fade};
use crate::simd::{Buffer, add, add_product, product};

/// Inputs through `N` filters each, summed over voices.
pub struct Sum<const N: usize> {
    /// The left ear's and then the right's. They mean nothing while it is empty.
    spectra: [Buffer; N],
    gains: [Buffer; N],
    is_empty: bool,
}

impl<const N: usize> Sum<N> {
    /// Each spectrum has one of the `shares` in the sound, for a time in the period from 0 to 1.
    fn new(grid: TimeGrid, shares: impl Fn(f32) -> [f32; N]) -> Self {
        Self {
            spectra: std::array::from_fn(|_| Buffer::zeros(2 * Transform::size(grid))),
            gains: std::array::from_fn(|filter| {
                Transform::gains(grid, |done| shares(done)[filter])
            }),
            is_empty: true,
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        input: &[Across<S>],
        extent: Extent,
        filters: [&Buffer; N],
    ) {
        let is_first = std::mem::replace(&mut self.is_empty, false);
        for (sums, filter) in self.spectra.iter_mut().zip(filters) {
            let length = input.len();
            let (left_sums, right_sums) =
                spectrum_mut::<S>(sums)[..2 * length].split_at_mut(length);
            let (left, right) = spectrum::<S>(filter)[..2 * length].split_at(length);
            for (index, input) in input.iter().enumerate() {
                for block in 0..BLOCKS {
                    if block == SHORT && extent != Extent::Whole {
                        break;
                    }
                    let input = input[block];
                    if is_first {
                        left_sums[index][block] = product(simd, input, left[index][block]);
                        right_sums[index][block] = product(simd, input, right[index][block]);
                    } else {
                        add_product(simd, input, left[index][block], &mut left_sums[index][block]);
                        add_product(
                            simd,
                            input,
                            right[index][block],
                            &mut right_sums[index][block],
                        );
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn drain<S: Simd>(
        &mut self,
        simd: S,
        transform: &Transform,
        extent: Extent,
        ears: &mut EarBuffers,
    ) {
        if std::mem::replace(&mut self.is_empty, true) {
            return;
        }
        let length = transform.length::<S>();
        for (spectra, gains) in self.spectra.iter_mut().zip(&self.gains) {
            transform.invert(simd, spectrum_mut::<S>(spectra), extent);
            for (ear, samples) in ears.0.iter_mut().enumerate() {
                let spectrum = nth_spectrum::<S>(spectra, ear, length);
                transform.add_period(simd, spectrum, extent, gains, samples);
            }
        }
    }
}

/// All voices fade from filter to filter along the same B-spline, so the fade can be applied once,
/// to their sums.
pub struct SpectralSums {
    /// Through the filters of each of the last periods, the oldest first.
    pub moving: Sum<FILTERS>,
    pub still: Sum<1>,
}

impl SpectralSums {
    pub fn new(grid: TimeGrid) -> Self {
        Self { moving: Sum::new(grid, fade), still: Sum::new(grid, |_| [1.0]) }
    }

    /// Adds the period to the `ears`, and empties the sums. Returns whether they held anything.
    #[inline(always)]
    pub fn drain<S: Simd>(
        &mut self,
        simd: S,
        transform: &Transform,
        extent: Extent,
        ears: &mut EarBuffers,
    ) -> bool {
        let Self { moving, still } = self;
        let has_sound = !moving.is_empty || !still.is_empty;
        if !moving.is_empty && !still.is_empty {
            // The B-spline's weights add up to one, so this saves a pair of transforms.
            for spectra in &mut moving.spectra {
                add(spectra, &still.spectra[0]);
            }
            still.is_empty = true;
        }
        moving.drain(simd, transform, extent, ears);
        still.drain(simd, transform, extent, ears);
        has_sound
    }
}
