//! A level's FFT, which can be done a piece at a time.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use pulp::{Simd, WithSimd};

use crate::simd::{FOLDED, Fft, Kernel, out_of_line, rows_mut};

/// Its tables are large, so all convolvers and filters share them.
static IN_USE: Mutex<Vec<Weak<BlockTransform>>> = Mutex::new(Vec::new());

/// One of the equal parts that a job is done in.
#[derive(Clone, Copy)]
pub struct Piece {
    pub index: usize,
    pub count: usize,
}

impl Piece {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its share of so many things.
    #[inline(always)]
    pub fn of(self, things: usize) -> Range<usize> {
        things * self.index / self.count..things * (self.index + 1) / self.count
    }
}

/// Between a window of two blocks, [`FOLDED`] into one, and its spectrum.
pub struct BlockTransform {
    fft: Fft<1>,
    block: usize,
    /// Of the kernel that it is laid out for.
    lanes: usize,
}

impl BlockTransform {
    pub fn shared(block: usize, kernel: Kernel) -> Arc<Self> {
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|transform| transform.strong_count() > 0);
        let fits = |found: &Arc<Self>| found.block == block && found.lanes == kernel.lanes();
        in_use.iter().filter_map(Weak::upgrade).find(fits).unwrap_or_else(|| {
            let transform = Arc::new(kernel.run(Tabulation { block }));
            in_use.push(Arc::downgrade(&transform));
            transform
        })
    }

    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, piece: Piece, numbers: &mut [f32]) {
        let passes = piece.of(self.fft.passes());
        out_of_line(
            simd,
            #[inline(always)]
            move || self.fft.forward::<S, 1>(simd, passes, rows_mut::<S, 1>(numbers)),
        );
    }

    #[inline(always)]
    pub fn inverse<S: Simd>(&self, simd: S, piece: Piece, numbers: &mut [f32]) {
        // The last passes are undone first.
        let passes = Piece { index: piece.count - 1 - piece.index, ..piece }.of(self.fft.passes());
        out_of_line(
            simd,
            #[inline(always)]
            move || self.fft.inverse::<S, 1>(simd, passes, rows_mut::<S, 1>(numbers)),
        );
    }
}

struct Tabulation {
    block: usize,
}

impl WithSimd for Tabulation {
    type Output = BlockTransform;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> BlockTransform {
        let fft = Fft::new(simd, [FOLDED], self.block / S::F32_LANES);
        BlockTransform { fft, block: self.block, lanes: S::F32_LANES }
    }
}
