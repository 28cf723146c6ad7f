use std::ops::Range;

use crate::simd::{Buffer, add};

/// A stretch of sound at the two ears.
pub struct EarBuffers(pub [Buffer; 2]);

impl EarBuffers {
    pub fn zeros(length: usize) -> Self {
        Self([Buffer::zeros(length), Buffer::zeros(length)])
    }

    #[inline(always)]
    pub fn get(&self, span: Range<usize>) -> [&[f32]; 2] {
        [&self.0[0][span.clone()], &self.0[1][span]]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.0[0].fill(0.0);
        self.0[1].fill(0.0);
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        add(&mut self.0[0], &other.0[0]);
        add(&mut self.0[1], &other.0[1]);
    }
}
