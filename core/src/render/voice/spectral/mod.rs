//! Plays a voice in the frequency domain, with no latency.
//!
//! Once a period, a voice's filter is taken with its ears' delays in it, as hⱼ. The output is
//! y(t) = Σⱼ Bⱼ(t) · (hⱼ ∗ x)(t), where the Bⱼ are the weights of a quadratic B-spline. So a voice
//! costs one transform and three products for each ear, or one product while it is still. A block
//! that ends within a period transforms the input as far as it is known.

mod bins;
mod delays;
mod sums;
mod tables;
mod transform;

use std::sync::Arc;

use pulp::Simd;

use self::bins::{blend, nth_spectrum, nth_spectrum_mut};
pub use self::sums::SpectralSums;
use self::tables::SpectralTables;
pub use self::transform::Extent;
use self::transform::Transform;
use super::recent::Recent;
use super::spline::{FILTERS, KNOTS, Knot, Spline};
use super::target::Taps;
use crate::render::lines::InputWindow;
use crate::render::output::EarBuffers;
use crate::render::{Kernel, TimeGrid};
use crate::simd::{Buffer, out_of_line, product};

/// What the voices of one renderer take turns with.
pub struct SpectralTools {
    tables: Arc<SpectralTables>,
    /// The spectrum of a voice's input.
    input: Buffer,
    /// A filter, with zeros up to two periods.
    padded: Buffer,
}

impl SpectralTools {
    pub fn new(grid: TimeGrid, kernel: Kernel) -> Self {
        Self {
            tables: SpectralTables::shared(grid, kernel),
            input: Buffer::zeros(Transform::size(grid)),
            padded: Buffer::zeros(4 * grid.period),
        }
    }

    /// Writes some `taps`, which begin `lead` samples late, as a `knot` of a spline.
    #[inline(always)]
    pub fn analyse<S: Simd>(&mut self, simd: S, taps: &Taps, lead: usize, knot: &mut Knot) {
        let values = &taps.values[..2 * taps.length];
        self.padded.fill(0.0);
        self.padded[2 * lead..][..values.len()].copy_from_slice(values);
        knot.delays = taps.delays;
        knot.presence = taps.presence;
        out_of_line(
            simd,
            #[inline(always)]
            || self.tables.transform.of_filter(simd, &self.padded, &mut knot.spectra),
        );
    }

    /// Adds the `sums` to the `ears`, and empties them. Returns whether they held anything.
    #[inline(always)]
    pub fn synthesise<S: Simd>(
        &self,
        simd: S,
        sums: &mut SpectralSums,
        extent: Extent,
        ears: &mut EarBuffers,
    ) -> bool {
        out_of_line(
            simd,
            #[inline(always)]
            || sums.drain(simd, &self.tables.transform, extent, ears),
        )
    }
}

pub struct PeriodFilters {
    /// The hⱼ: the left ear's spectrum and then the right's.
    filters: Recent<Buffer, FILTERS>,
}

impl PeriodFilters {
    pub fn new(grid: TimeGrid) -> Self {
        Self { filters: Recent::new(|| Buffer::zeros(Self::values(grid))) }
    }

    /// How many numbers a knot of its spline holds.
    pub fn values(grid: TimeGrid) -> usize {
        2 * Transform::size(grid)
    }

    /// Takes up a spline that has just been snapped.
    #[inline(always)]
    pub fn restart<S: Simd>(&mut self, simd: S, spline: &Spline, spectral: &SpectralTools) {
        let filter = self.filters.replace();
        out_of_line(
            simd,
            #[inline(always)]
            move || write_filter(simd, spline, spectral, filter),
        );
    }

    /// Ends any move, for a voice that will restart before it is heard.
    pub fn stop(&mut self) {
        self.filters.replace();
    }

    /// Makes the last periods' filters zero.
    pub fn silence(&mut self) {
        self.filters.replace().fill(0.0);
    }

    pub fn is_moving(&self) -> bool {
        !self.filters.is_settled()
    }

    #[inline(always)]
    pub fn begin_period<S: Simd>(&mut self, simd: S, spline: &Spline, spectral: &SpectralTools) {
        if spline.is_changing() {
            let filter = self.filters.push();
            out_of_line(
                simd,
                #[inline(always)]
                move || write_filter(simd, spline, spectral, filter),
            );
        } else {
            self.filters.repeat();
        }
    }

    /// Adds the present period to the `sums`, as far as it is known.
    #[inline(always)]
    pub fn render<S: Simd>(
        &self,
        simd: S,
        input: &InputWindow,
        extent: Extent,
        spectral: &mut SpectralTools,
        sums: &mut SpectralSums,
    ) {
        out_of_line(
            simd,
            #[inline(always)]
            move || {
                let transform = &spectral.tables.transform;
                let spectrum =
                    nth_spectrum_mut::<S>(&mut spectral.input, 0, transform.length::<S>());
                transform.of_window(simd, input.window(), extent, spectrum);
                if self.is_moving() {
                    sums.moving.add(simd, spectrum, extent, self.filters.all());
                } else {
                    sums.still.add(simd, spectrum, extent, [self.filters.newest()]);
                }
            },
        );
    }
}

/// The present period's filter, with the ears' delays in it.
#[inline(always)]
fn write_filter<S: Simd>(simd: S, spline: &Spline, spectral: &SpectralTools, filter: &mut [f32]) {
    let wanted = spline.blend();
    let length = spectral.tables.transform.length::<S>();
    for (ear, delay) in wanted.delays().into_iter().enumerate() {
        let filter = nth_spectrum_mut::<S>(filter, ear, length);
        let mut knots = [&[][..]; KNOTS];
        for (spectrum, knot) in knots.iter_mut().zip(wanted.knots) {
            *spectrum = nth_spectrum::<S>(&knot.spectra, ear, length);
        }
        if delay == 0.0 {
            for (index, across) in filter.iter_mut().enumerate() {
                for (block, bins) in across.iter_mut().enumerate() {
                    *bins = blend(simd, &knots, &wanted.weights, index, block);
                }
            }
            continue;
        }
        let delay = spectral.tables.delays.of::<S>(delay, length);
        for (index, across) in filter.iter_mut().enumerate() {
            for (block, bins) in across.iter_mut().enumerate() {
                let prompt = blend(simd, &knots, &wanted.weights, index, block);
                *bins = product(simd, prompt, delay.at(simd, index, block));
            }
        }
    }
}
