use std::slice::{ChunksExact, ChunksExactMut};

use crate::render::TimeGrid;
use crate::render::ambisonics::MAX_CHANNELS;
use crate::simd::{Buffer, add};

/// A period of a sound field, with room for the highest order.
pub struct FieldBuffers {
    /// One channel after another.
    samples: Buffer,
    /// How much of that is in use.
    length: usize,
    period: usize,
}

impl FieldBuffers {
    /// It has no channels until it is cleared.
    pub fn new(grid: TimeGrid) -> Self {
        Self { samples: Buffer::zeros(MAX_CHANNELS * grid.period), length: 0, period: grid.period }
    }

    /// Leaves it with this many `channels` of silence.
    #[inline(always)]
    pub fn clear(&mut self, channels: usize) {
        self.length = channels * self.period;
        if channels > 0 {
            self.samples[..self.length].fill(0.0);
        }
    }

    #[inline(always)]
    pub fn channels(&self) -> ChunksExact<'_, f32> {
        self.samples[..self.length].chunks_exact(self.period)
    }

    #[inline(always)]
    pub fn channels_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.samples[..self.length].chunks_exact_mut(self.period)
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        add(&mut self.samples[..self.length], &other.samples[..other.length]);
    }
}
