//! Plays a voice in the time domain: a filter for each ear, and then the ear's delay.
//!
//! The spectral form shares its inverse transforms among all voices. A source that is alone has
//! none to share them with, and is faster this way.

mod convolve;

use std::ops::Range;

use pulp::Simd;

use self::convolve::convolve;
use super::buffer::{Buffer, Ears, add};
use super::delay_lines::History;
use super::grid::RAMP;
use super::interpolator::{Interpolator, Slide, Stretch, TAPS};
use super::kernel::{Tile, multiply_add, tiles, tiles_mut, vectors, vectors_mut, weighted_sum};
use super::recent::Recent;
use super::spline::{Blend, FILTERS, Point, Spline, fade};
use super::{Grid, TICK, Tick};
use crate::hrtf::{MAX_ITD_SECONDS, filter_length};

/// The highest sample rate that it is made for.
pub const HIGHEST_RATE: f32 = 48_000.0;
/// The samples that a line keeps for the longest delay.
const PAST: usize = ((MAX_ITD_SECONDS * HIGHEST_RATE) as usize + TAPS).next_multiple_of(16);

pub struct DirectForm {
    /// Those of the last periods. Their values are the taps of both ears, in turn.
    filters: Recent<Point, FILTERS>,
    /// The filter at the start and the end of the present tick. At rest only `to` counts.
    from: Point,
    to: Point,
    /// What the filters have put out, on its way through the ears' delays.
    lines: [Buffer; 2],
    grid: Grid,
}

impl DirectForm {
    pub fn new(grid: Grid) -> Self {
        let silent = || Point::silent(Self::values(grid));
        let line = || Buffer::zeros(PAST + grid.period + size_of::<Stretch>() / size_of::<f32>());
        Self {
            filters: Recent::new(silent),
            from: silent(),
            to: silent(),
            lines: [line(), line()],
            grid,
        }
    }

    /// How many numbers a point of its spline holds.
    pub fn values(grid: Grid) -> usize {
        2 * filter_length(grid.rate)
    }

    /// Takes up a spline that has just been snapped.
    #[inline(always)]
    pub fn restart<S: Simd>(&mut self, simd: S, spline: &Spline) {
        write_blend(simd, spline.blend(), self.filters.replace());
        write_blend(simd, spline.blend(), &mut self.to);
        self.lines.iter_mut().for_each(|line| line.fill(0.0));
    }

    /// Ends any move, for a voice that will restart before it is heard.
    pub fn stop(&mut self) {
        self.filters.replace();
    }

    pub fn is_moving(&self) -> bool {
        !self.filters.is_settled()
    }

    #[inline(always)]
    pub fn begin_period<S: Simd>(&mut self, simd: S, spline: &Spline) {
        if spline.is_changing() {
            write_blend(simd, spline.blend(), self.filters.push());
        } else {
            self.filters.repeat();
        }
    }

    /// Adds a `span` of the present period to the `ears`. A tick in which the span ends is
    /// filtered as far as it is known, and again once more of it has come.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        input: &History,
        interpolator: &Interpolator,
        span: Range<usize>,
        ears: &mut Ears,
    ) {
        let is_moving = self.is_moving();
        let first_tick = span.start / TICK * TICK;
        for start in (first_tick..span.end).step_by(TICK) {
            let end = start + TICK;
            if is_moving && span.start <= start {
                let weights = fade(end as f32 / self.grid.period as f32);
                std::mem::swap(&mut self.from, &mut self.to);
                write_blend(simd, Blend { points: self.filters.all(), weights }, &mut self.to);
            }
            let known = &input.window()[..self.grid.reach() + end];
            let filtered = self.filter(simd, known, is_moving);
            let within = span.start.max(start) - start..span.end.min(end) - start;
            for (ear, filtered) in filtered.iter().enumerate() {
                let line = &mut self.lines[ear];
                line[PAST + start..][..TICK].copy_from_slice(filtered);
                let to = self.to.delays[ear];
                let from = if is_moving { self.from.delays[ear] } else { to };
                let slide = Slide::new(from.into(), to.into());
                let mut delayed = [0.0; TICK];
                let stretch = line[PAST + start - slide.oldest()..].first_chunk();
                let stretch = stretch.expect("a line has a stretch to spare");
                interpolator.read(simd, slide, stretch, within.clone(), &mut delayed);
                add(&mut ears.0[ear][start..end], &delayed);
            }
        }
        if span.end == self.grid.period {
            for line in &mut self.lines {
                line.copy_within(span.end..span.end + PAST, 0);
            }
        }
    }

    /// The tick that ends `input`, through a filter that fades in a straight line.
    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, input: &[f32], is_moving: bool) -> [Tick; 2] {
        let length = if is_moving { self.from.length.max(self.to.length) } else { self.to.length };
        let from = &self.from.values.as_chunks().0[..length];
        let to = &self.to.values.as_chunks().0[..length];
        let mut ears = [[0.0; TICK]; 2];
        for (tile, ramp) in tiles::<S>(&RAMP).iter().enumerate() {
            let [old, new] = if !is_moving {
                [filter_tile(simd, [to], input, tile)[0]; 2]
            } else {
                filter_tile(simd, [from, to], input, tile)
            };
            for (ear, samples) in ears.iter_mut().enumerate() {
                let samples = &mut tiles_mut::<S>(samples)[tile];
                for (index, samples) in samples.iter_mut().enumerate() {
                    let change = simd.sub_f32s(new[ear][index], old[ear][index]);
                    *samples = multiply_add(simd, ramp[index], change, old[ear][index]);
                }
            }
        }
        ears
    }
}

#[inline(always)]
fn write_blend<S: Simd, const N: usize>(simd: S, blend: Blend<N>, result: &mut Point) {
    result.delays = blend.delays();
    result.length = 0;
    let taps = vectors_mut::<S>(&mut result.values);
    let mut rows = [&[][..]; N];
    for ((row, point), weight) in rows.iter_mut().zip(blend.points).zip(blend.weights) {
        *row = &vectors::<S>(&point.values)[..taps.len()];
        if weight > 0.0 {
            result.length = result.length.max(point.length);
        }
    }
    for (index, taps) in taps.iter_mut().enumerate() {
        *taps = weighted_sum(simd, &blend.weights, &rows, index);
    }
}

#[inline(always)]
fn filter_tile<S: Simd, const N: usize>(
    simd: S,
    filters: [&[[f32; 2]]; N],
    input: &[f32],
    tile: usize,
) -> [[Tile<S>; 2]; N] {
    let mut sums = [[[simd.splat_f32s(0.0); _]; 2]; N];
    convolve(simd, filters, input, tile, &mut sums);
    sums
}
