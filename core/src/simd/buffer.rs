use std::ops::{Deref, DerefMut};

use pulp::bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

const LINE_SAMPLES: usize = 16;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct CacheLine([f32; LINE_SAMPLES]);

// SAFETY: it is floats alone, and they fill its 64 bytes with no padding.
unsafe impl Zeroable for CacheLine {}
// SAFETY: as above.
unsafe impl Pod for CacheLine {}

/// Samples in whole cache lines. A vector that lies across two lines takes twice as long to load,
/// and with AVX-512 every vector of an ordinary `Vec` may do so.
#[derive(Debug)]
pub struct Buffer(Vec<CacheLine>);

impl Buffer {
    /// The `length` is rounded up to a multiple of 16.
    pub fn zeros(length: usize) -> Self {
        Self(vec![CacheLine::zeroed(); length.div_ceil(LINE_SAMPLES)])
    }

    /// An empty one, with room to grow to this `length`. Memory costs nothing until it is used.
    pub fn reserved(length: usize) -> Self {
        Self(Vec::with_capacity(length.div_ceil(LINE_SAMPLES)))
    }

    /// New samples are zero. It allocates only past the room that was reserved.
    pub fn resize(&mut self, length: usize) {
        self.0.resize(length.div_ceil(LINE_SAMPLES), CacheLine::zeroed());
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        cast_slice(&self.0)
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        cast_slice_mut(&mut self.0)
    }
}

#[inline(always)]
pub fn add(sums: &mut [f32], samples: &[f32]) {
    for (sum, sample) in sums.iter_mut().zip(samples) {
        *sum += sample;
    }
}

/// Without an early exit, so that it is vectorised.
#[inline(always)]
pub fn is_silent(samples: &[f32]) -> bool {
    samples.iter().fold(0, |bits, sample| bits | sample.to_bits()) << 1 == 0
}
