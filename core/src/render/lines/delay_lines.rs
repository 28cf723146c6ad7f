//! Delay lines, and what may go into them.

use std::ops::Range;

use pulp::Simd;
use pulp::bytemuck::cast_slice;

use crate::render::TICK;
use crate::simd::{Buffer, is_silent};

const SMALLEST: f32 = 1e-10;
const LARGEST: f32 = 1e10;

/// Zero for a sample that is not finite, or so small that it would turn denormal, or so large
/// that it would overflow.
#[inline(always)]
pub fn sanitise(sample: f32) -> f32 {
    if sample.abs() > SMALLEST && sample.abs() < LARGEST { sample } else { 0.0 }
}

/// Returns whether any of it is sound.
#[inline(always)]
pub fn copy_sanitised<S: Simd>(simd: S, samples: &mut [f32], input: &[f32]) -> bool {
    let zero = simd.splat_f32s(0.0);
    let mut any = zero;
    let (vectors, rest) = S::as_mut_simd_f32s(samples);
    let (new_vectors, new_rest) = S::as_simd_f32s(input);
    for (samples, &new) in vectors.iter_mut().zip(new_vectors) {
        let size = simd.abs_f32s(new);
        let is_audible = simd.greater_than_f32s(size, simd.splat_f32s(SMALLEST));
        let is_sane = simd.less_than_f32s(size, simd.splat_f32s(LARGEST));
        *samples = simd.select_f32s(simd.and_m32s(is_audible, is_sane), new, zero);
        any = simd.or_f32s(any, *samples);
    }
    let mut has_sound = !is_silent(cast_slice(&[any]));
    for (sample, &new) in rest.iter_mut().zip(new_rest) {
        *sample = sanitise(new);
        has_sound |= *sample != 0.0;
    }
    has_sound
}

/// Where the first sample is that [`sanitise`] lets through.
#[inline(always)]
pub fn onset(input: &[f32]) -> Option<usize> {
    // Most of what is searched is silence, which this passes over a vector at a time.
    if is_silent(input) {
        return None;
    }
    input.iter().position(|&sample| sanitise(sample) != 0.0)
}

/// A short line, whose past and present are one slice.
pub struct InputWindow {
    samples: Buffer,
    past: usize,
}

impl InputWindow {
    pub fn new(past: usize, present: usize) -> Self {
        Self { samples: Buffer::zeros(past + present), past }
    }

    #[inline(always)]
    pub fn window(&self) -> &[f32] {
        &self.samples
    }

    #[inline(always)]
    pub fn present(&self) -> &[f32] {
        &self.samples[self.past..]
    }

    /// The place for a `span` of the present. What follows it is not known yet, and is silence.
    #[inline(always)]
    pub fn open(&mut self, span: Range<usize>) -> &mut [f32] {
        let (known, unknown) = self.samples[self.past..].split_at_mut(span.end);
        if span.start == 0 && !unknown.is_empty() {
            unknown.fill(0.0);
        }
        &mut known[span.start..]
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        let present = self.samples.len() - self.past;
        self.samples.copy_within(present.., 0);
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }
}

/// A long line, which moves on by whole steps.
pub struct Ring {
    /// The first [`Ring::LONGEST_READ`] samples are repeated after the end.
    samples: Vec<f32>,
    size: usize,
    step: usize,
    now: usize,
    /// Samples since a step held anything but silence.
    quiet_frames: usize,
}

impl Ring {
    /// Any stretch up to this length is one slice.
    pub const LONGEST_READ: usize = 3 * TICK;

    pub fn new(longest_delay: usize, step: usize) -> Self {
        let size = (longest_delay + step).max(Self::LONGEST_READ).next_multiple_of(step);
        let samples = vec![0.0; size + Self::LONGEST_READ];
        Self { samples, size, step, now: 0, quiet_frames: usize::MAX }
    }

    /// Writes `input`, sanitised, from the sample `offset` of the present step on.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, offset: usize, input: &[f32]) {
        let start = self.now + offset;
        let end = start + input.len();
        if copy_sanitised(simd, &mut self.samples[start..end], input) {
            self.quiet_frames = 0;
        }
        if start < Self::LONGEST_READ {
            self.samples.copy_within(start..end.min(Self::LONGEST_READ), self.size + start);
        }
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.quiet_frames = self.quiet_frames.saturating_add(self.step);
        self.now += self.step;
        if self.now == self.size {
            self.now = 0;
        }
    }

    /// The stretch that began `delay` samples before the sample `offset` of the present step.
    #[inline(always)]
    pub fn read<const N: usize>(&self, offset: usize, delay: usize) -> &[f32; N] {
        let place = self.now + offset;
        let start = if delay > place { place + self.size - delay } else { place - delay };
        self.samples[start..].first_chunk().expect("the start is repeated after the end")
    }

    /// Whether it holds nothing but silence.
    pub fn is_empty(&self) -> bool {
        self.quiet_frames > self.size
    }

    pub fn clear(&mut self) {
        if !self.is_empty() {
            self.samples.fill(0.0);
        }
        self.quiet_frames = usize::MAX;
    }
}
