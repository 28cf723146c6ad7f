//! The latest samples of one input.

use super::{BLOCKS, STEP, partitions_of_level};
use crate::simd::{Buffer, is_silent};

pub struct Input {
    /// A level reads two blocks while a third comes in, so this holds four of the longest.
    ring: Buffer,
    /// Since the start of the last step that had sound.
    quiet_frames: usize,
    filter_length: usize,
}

fn ring_length(filter_length: usize) -> usize {
    let last = (0..BLOCKS.len()).rfind(|&level| partitions_of_level(level, filter_length) > 0);
    4 * BLOCKS[last.unwrap_or(0)]
}

impl Input {
    pub fn new(most_taps: usize) -> Self {
        let ring = Buffer::reserved(ring_length(most_taps));
        Self { ring, quiet_frames: usize::MAX, filter_length: 0 }
    }

    pub fn start(&mut self, filter_length: usize) {
        if self.quiet_frames < self.ring.len() {
            self.ring.fill(0.0);
        }
        self.ring.resize(ring_length(filter_length));
        self.quiet_frames = usize::MAX;
        self.filter_length = filter_length;
    }

    #[inline(always)]
    fn place(&self, time: usize) -> usize {
        time & (self.ring.len() - 1)
    }

    #[inline(always)]
    pub fn write(&mut self, time: usize, samples: &[f32]) {
        if !is_silent(samples) {
            let place = self.place(time);
            self.ring[place..][..samples.len()].copy_from_slice(samples);
            self.quiet_frames = 0;
        }
    }

    /// The two blocks that end at a time, the earlier first.
    #[inline(always)]
    pub fn window(&self, end: usize, block: usize) -> [&[f32]; 2] {
        let earlier = self.place(end.wrapping_sub(2 * block));
        let later = self.place(end.wrapping_sub(block));
        [&self.ring[earlier..][..block], &self.ring[later..][..block]]
    }

    /// Whether a step with sound began at most so many `frames` before the present one.
    #[inline(always)]
    pub fn has_sounded_within(&self, frames: usize) -> bool {
        self.quiet_frames <= frames
    }

    pub fn is_ringing(&self) -> bool {
        self.has_sounded_within(self.filter_length + STEP)
    }

    /// Makes way for the step that begins `now`.
    #[inline(always)]
    pub fn end_step(&mut self, now: usize) {
        if self.quiet_frames < self.ring.len() {
            let place = self.place(now);
            self.ring[place..][..STEP].fill(0.0);
        }
        self.quiet_frames = self.quiet_frames.saturating_add(STEP);
    }
}
