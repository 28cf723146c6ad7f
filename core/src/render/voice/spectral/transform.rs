//! The transform in which a period is filtered by one product for each bin.
//!
//! A period and the past that its filter reaches are five half periods, and FFTs are fastest at
//! powers of two. So that window is taken as the sum of two signals which repeat with their signs
//! changed: a short one every half period, and a long one every four. Each can be filtered as if
//! it went on for ever, and the sum of the results is right wherever the filter stays within the
//! window.
//!
//! One repetition of such a signal is [`FOLDED`] into a block of complex numbers. The long block is
//! split twice as it is made, which leaves five blocks of one size: a quarter of a period.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use pulp::Simd;

use super::bins::{Across, BLOCKS, nth_spectrum_mut, spectrum_mut};
use crate::render::TimeGrid;
use crate::simd::{
    ALL_PASSES, Buffer, FOLDED, Fft, halved, join, multiply_add, multiply_subtract, splat, split,
    unzip, vectors, vectors_mut,
};

/// Those that split the long block, its first half and its second half: 2, 1 and 5 sixteenths of a
/// turn.
const LONG_ROOTS: [[f32; 2]; 3] =
    [[FRAC_1_SQRT_2, FRAC_1_SQRT_2], [0.923_879_5, 0.382_683_43], [-0.382_683_43, 0.923_879_5]];
/// The short signal's block. Those before it are the long one's.
pub const SHORT: usize = BLOCKS - 1;

/// The part of a period that is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// The first or the second half. Its window is no longer than the long signal, which then
    /// does all the work.
    Half(usize),
}

impl Extent {
    /// The least that holds a `span`.
    #[inline(always)]
    pub fn of(span: &Range<usize>, grid: TimeGrid) -> Self {
        match grid.period / 2 {
            middle if span.end <= middle => Self::Half(0),
            middle if span.start >= middle => Self::Half(1),
            _ => Self::Whole,
        }
    }
}

pub struct Transform {
    fft: Fft<BLOCKS>,
    period: usize,
}

impl Transform {
    /// It can be used with that instruction set alone.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, grid: TimeGrid) -> Self {
        let [[a, b], [c, d]] = halved(FOLDED).map(halved);
        Self {
            fft: Fft::new(simd, [a, b, c, d, FOLDED], grid.period / 4 / S::F32_LANES),
            period: grid.period,
        }
    }

    /// The samples of a window, which are as many as the numbers of a spectrum.
    pub fn size(grid: TimeGrid) -> usize {
        grid.reach() + grid.period
    }

    /// Of a spectrum. That is also the vectors in a quarter of a period.
    #[inline(always)]
    pub fn length<S: Simd>(&self) -> usize {
        self.period / 4 / S::F32_LANES
    }

    /// Writes as many blocks of a window's `spectrum` as the `extent` needs.
    #[inline(always)]
    pub fn of_window<S: Simd>(
        &self,
        simd: S,
        window: &[f32],
        extent: Extent,
        spectrum: &mut [Across<S>],
    ) {
        let window = vectors::<S>(window);
        let length = spectrum.len();
        if let Extent::Half(half) = extent {
            let quarters = parts(&window[2 * half * length..], length);
            for (index, across) in spectrum.iter_mut().enumerate() {
                split_long(simd, one_of_each(quarters, index), across);
            }
            return self.fft.forward::<S, SHORT>(simd, ALL_PASSES, spectrum);
        }
        let quarters = parts::<_, 10>(window, length);
        for (index, across) in spectrum.iter_mut().enumerate() {
            let [first, second, mut long @ ..] = one_of_each(quarters, index);
            for (side, earliest) in [first, second].into_iter().enumerate() {
                // The long signal has opposite signs in the window's first half period and its
                // last, and the short one the same.
                let sum = simd.add_f32s(earliest, long[side + 6]);
                let short = simd.mul_f32s(sum, simd.splat_f32s(0.5));
                long[side] = simd.add_f32s(long[side], short);
                long[side + 2] = simd.sub_f32s(long[side + 2], short);
                long[side + 4] = simd.add_f32s(long[side + 4], short);
                long[side + 6] = simd.sub_f32s(long[side + 6], short);
                across[SHORT][side] = short;
            }
            split_long(simd, long, across);
        }
        self.fft.forward::<S, BLOCKS>(simd, ALL_PASSES, spectrum);
    }

    /// The two ears' `spectra` of some `taps`, which fill two periods.
    #[inline(always)]
    pub fn of_filter<S: Simd>(&self, simd: S, taps: &[f32], spectra: &mut [f32]) {
        let length = self.length::<S>();
        let quarters = parts::<_, 8>(vectors::<S>(taps).as_chunks().0, length);
        for ear in 0..2 {
            let spectrum = nth_spectrum_mut::<S>(spectra, ear, length);
            for (index, across) in spectrum.iter_mut().enumerate() {
                let mut long = [simd.splat_f32s(0.0); 8];
                for (long, both) in long.iter_mut().zip(one_of_each(quarters, index)) {
                    let [left, right] = unzip(simd, both);
                    *long = if ear == 0 { left } else { right };
                }
                // To the short signal, a tap half a period later is one of the opposite sign.
                for (side, short) in across[SHORT].iter_mut().enumerate() {
                    let early = simd.sub_f32s(long[side], long[side + 2]);
                    let late = simd.sub_f32s(long[side + 4], long[side + 6]);
                    *short = simd.add_f32s(early, late);
                }
                split_long(simd, long, across);
            }
        }
        self.fft.forward::<S, BLOCKS>(
            simd,
            ALL_PASSES,
            &mut spectrum_mut::<S>(spectra)[..2 * length],
        );
    }

    /// Turns some `spectra`, which follow each other, back into blocks of samples.
    #[inline(always)]
    pub fn invert<S: Simd>(&self, simd: S, spectra: &mut [Across<S>], extent: Extent) {
        match extent {
            Extent::Whole => self.fft.inverse::<S, BLOCKS>(simd, ALL_PASSES, spectra),
            Extent::Half(_) => self.fft.inverse::<S, SHORT>(simd, ALL_PASSES, spectra),
        }
    }

    /// Adds the last period of a window to the `samples`, each times its gain. The window is an
    /// inverted `spectrum`.
    #[inline(always)]
    pub fn add_period<S: Simd>(
        &self,
        simd: S,
        spectrum: &[Across<S>],
        extent: Extent,
        gains: &[f32],
        samples: &mut [f32],
    ) {
        let length = spectrum.len();
        let gains = parts::<_, 4>(vectors::<S>(gains), length);
        let (first, second) = vectors_mut::<S>(samples).split_at_mut(2 * length);
        if let Extent::Half(half) = extent {
            let mut samples = halves_mut(if half == 0 { first } else { second }, length);
            let gains = if half == 0 { &gains[..2] } else { &gains[2..] };
            for (index, across) in spectrum.iter().enumerate() {
                let [_, _, last @ ..] = end_of_long(simd, across);
                for (quarter, samples) in samples.iter_mut().enumerate() {
                    samples[index] =
                        multiply_add(simd, gains[quarter][index], last[quarter], samples[index]);
                }
            }
            return;
        }
        let [[a, b], [c, d]] = [halves_mut(first, length), halves_mut(second, length)];
        let mut samples = [a, b, c, d];
        for (index, across) in spectrum.iter().enumerate() {
            let long = end_of_long(simd, across);
            // The long signal has been joined twice more, which made it four times as large.
            let four = simd.splat_f32s(4.0);
            let short = across[SHORT];
            let period = [
                multiply_subtract(simd, four, short[0], long[0]),
                multiply_subtract(simd, four, short[1], long[1]),
                multiply_add(simd, four, short[0], long[2]),
                multiply_add(simd, four, short[1], long[3]),
            ];
            for (quarter, samples) in samples.iter_mut().enumerate() {
                samples[index] =
                    multiply_add(simd, gains[quarter][index], period[quarter], samples[index]);
            }
        }
    }

    /// The `gains` that give an inverse a `share` in each sample, for a time from 0 to 1.
    pub fn gains(grid: TimeGrid, share: impl Fn(f32) -> f32) -> Buffer {
        let period = grid.period as f32;
        let mut gains = Buffer::zeros(grid.period);
        for (frame, gain) in gains.iter_mut().enumerate() {
            // There and back, the transforms multiply by the period.
            *gain = share((frame + 1) as f32 / period) / period;
        }
        gains
    }
}

/// Takes a vector from each eighth of the `long` signal, and writes one of each of its blocks.
#[inline(always)]
fn split_long<S: Simd>(simd: S, long: [S::f32s; 8], blocks: &mut Across<S>) {
    let [whole, first, second] = LONG_ROOTS;
    let [a, c] = split(simd, [[long[0], long[4]], [long[2], long[6]]], splat(simd, whole));
    let [b, d] = split(simd, [[long[1], long[5]], [long[3], long[7]]], splat(simd, whole));
    [blocks[0], blocks[1]] = split(simd, [a, b], splat(simd, first));
    [blocks[2], blocks[3]] = split(simd, [c, d], splat(simd, second));
}

/// Undoes that for the last four eighths, which are the imaginary parts.
#[inline(always)]
fn end_of_long<S: Simd>(simd: S, blocks: &Across<S>) -> [S::f32s; 4] {
    let [whole, first, second] = LONG_ROOTS;
    let [a, b] = join(simd, [blocks[0], blocks[1]], splat(simd, first));
    let [c, d] = join(simd, [blocks[2], blocks[3]], splat(simd, second));
    let [a, c] = join(simd, [a, c], splat(simd, whole));
    let [b, d] = join(simd, [b, d], splat(simd, whole));
    [a[1], b[1], c[1], d[1]]
}

/// The first `N` parts of the `whole` that have this `length`.
#[inline(always)]
fn parts<T, const N: usize>(whole: &[T], length: usize) -> [&[T]; N] {
    let mut parts = [whole; N];
    for (number, part) in parts.iter_mut().enumerate() {
        *part = &whole[number * length..][..length];
    }
    parts
}

#[inline(always)]
fn halves_mut<T>(whole: &mut [T], length: usize) -> [&mut [T]; 2] {
    let (first, second) = whole.split_at_mut(length);
    [first, &mut second[..length]]
}

/// What is at an `index` in each of the `parts`.
#[inline(always)]
fn one_of_each<T: Copy, const N: usize>(parts: [&[T]; N], index: usize) -> [T; N] {
    let mut values = [parts[0][index]; N];
    for (value, part) in values.iter_mut().zip(parts) {
        *value = part[index];
    }
    values
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::*;
    use crate::dsp::{seeded, white_noise};
    use crate::render::Kernel;
    use crate::render::voice::spectral::bins::spectrum;
    use crate::simd::product;

    struct Filtering<'a> {
        grid: TimeGrid,
        extent: Extent,
        window: &'a [f32],
        taps: &'a [f32],
    }

    impl WithSimd for Filtering<'_> {
        type Output = Vec<f32>;

        fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
            let transform = Transform::new(simd, self.grid);
            let mut filters = self.window.repeat(2);
            transform.of_filter(simd, self.taps, &mut filters);
            let right_ear = spectrum::<S>(&filters[self.window.len()..]).as_flattened();
            let mut spectrum = self.window.to_vec();
            let spectrum = spectrum_mut::<S>(&mut spectrum);
            transform.of_window(simd, self.window, self.extent, spectrum);
            for (bins, &filter) in spectrum.as_flattened_mut().iter_mut().zip(right_ear) {
                *bins = product(simd, *bins, filter);
            }
            let mut period = vec![0.0; self.grid.period];
            let gains = Transform::gains(self.grid, |_| 1.0);
            transform.invert(simd, spectrum, self.extent);
            transform.add_period(simd, spectrum, self.extent, &gains, &mut period);
            period
        }
    }

    #[test]
    fn in_every_kernel_a_product_of_spectra_is_the_plain_sum_over_the_longest_filter() {
        let mut random = seeded(0);
        for kernel in Kernel::available() {
            for grid in [48_000.0, 96_000.0, 384_000.0].map(TimeGrid::new) {
                let window = white_noise(Transform::size(grid), &mut random);
                let mut taps = white_noise(2 * (grid.reach() + 1), &mut random);
                taps.resize(4 * grid.period, 0.0);
                let middle = grid.period / 2;
                for span in [0..grid.period, 0..middle, middle..grid.period] {
                    let extent = Extent::of(&span, grid);
                    let period =
                        kernel.run(Filtering { grid, extent, window: &window, taps: &taps });
                    for frame in span {
                        let past = window[..=grid.reach() + frame].iter().rev();
                        let plain: f32 = past.zip(taps.chunks(2)).map(|(x, tap)| x * tap[1]).sum();
                        assert!((period[frame] - plain).abs() < 1e-3, "{}", kernel.name());
                    }
                }
            }
        }
    }
}
