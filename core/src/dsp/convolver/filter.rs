//! A filter as the spectra of its partitions, and the transforms that make spectra.

use std::ops::Range;
use std::sync::OnceLock;

use pulp::{Simd, WithSimd};

use super::{BLOCKS, partitions_of_level, taps_of_level};
use crate::simd::{Bins, Buffer, FOLDED, FORWARD, Fft, Kernel, out_of_line, rows, rows_mut};

/// The vectors of bins whose sums stay in registers together.
pub const TILE: usize = 2;
pub type Tile<S> = [Bins<S>; TILE];

/// For vectors of 4, 8 and 16 lanes, and for each level. Making a filter makes those that it needs,
/// so the audio thread finds them ready.
static FFTS: [[OnceLock<Fft<1>>; BLOCKS.len()]; 3] =
    [const { [const { OnceLock::new() }; BLOCKS.len()] }; 3];

/// Takes a window of two blocks, [`FOLDED`] into one, through a `piece` of its transform,
/// or back.
#[inline(always)]
pub fn transform<S: Simd>(
    simd: S,
    level: usize,
    is_forward: bool,
    piece: Piece,
    numbers: &mut [f32],
) {
    out_of_line(
        simd,
        #[inline(always)]
        move || {
            let slot = &FFTS[S::F32_LANES.ilog2() as usize - 2][level];
            let fft = slot.get_or_init(|| Fft::new(simd, [FOLDED], BLOCKS[level] / S::F32_LANES));
            let numbers = rows_mut::<S, 1>(numbers);
            let passes = piece.of(fft.passes());
            if is_forward {
                fft.forward::<S, 1>(simd, passes, numbers);
            } else {
                let from_the_end = fft.passes() - passes.end..fft.passes() - passes.start;
                fft.inverse::<S, 1>(simd, from_the_end, numbers);
            }
        },
    );
}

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

/// One input's filters, made ready for a [`Convolver`](super::Convolver).
#[derive(Debug)]
pub struct PartitionedFilter<const OUTPUTS: usize> {
    length: usize,
    /// For each level: the tiles, and for each tile the partitions, and for each of those the
    /// outputs. That is the order in which they are read.
    spectra: [Buffer; BLOCKS.len()],
}

impl<const OUTPUTS: usize> PartitionedFilter<OUTPUTS> {
    /// The outputs' `taps` have one length.
    pub fn new(taps: [&[f32]; OUTPUTS], kernel: Kernel) -> Self {
        let spectra = std::array::from_fn(|level| kernel.run(Partitioning { level, taps: &taps }));
        Self { length: taps[0].len(), spectra }
    }

    /// An empty one, into which any of up to `most_taps` can be copied.
    pub fn reserved(most_taps: usize) -> Self {
        let spectra = std::array::from_fn(|level| {
            Buffer::reserved(2 * OUTPUTS * BLOCKS[level] * partitions_of_level(level, most_taps))
        });
        Self { length: 0, spectra }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.length = other.length;
        for (own, others) in self.spectra.iter_mut().zip(&other.spectra) {
            own.resize(others.len());
            own.copy_from_slice(others);
        }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(super) fn tiles<S: Simd>(&self, level: usize) -> &[[Tile<S>; OUTPUTS]] {
        rows::<S, TILE>(&self.spectra[level]).as_chunks().0
    }
}

struct Partitioning<'a> {
    level: usize,
    taps: &'a [&'a [f32]],
}

impl WithSimd for Partitioning<'_> {
    type Output = Buffer;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Buffer {
        let Self { level, taps } = self;
        let block = BLOCKS[level];
        let stride = partitions_of_level(level, taps[0].len()) * taps.len();
        let mut spectra = Buffer::zeros(2 * block * stride);
        let mut window = Buffer::zeros(2 * block);
        for (output, own_taps) in taps.iter().enumerate() {
            let served = &own_taps[taps_of_level(level, own_taps.len())];
            for (partition, samples) in served.chunks(block).enumerate() {
                // The taps are the real parts. There and back, the transforms multiply by the block.
                window.fill(0.0);
                let real_parts = window.chunks_mut(S::F32_LANES).step_by(2).flatten();
                real_parts.zip(samples).for_each(|(real, tap)| *real = tap / block as f32);
                transform(simd, level, FORWARD, Piece::WHOLE, &mut window);

                let first = partition * taps.len() + output;
                let places = rows_mut::<S, TILE>(&mut spectra)[first..].iter_mut().step_by(stride);
                places.zip(rows::<S, TILE>(&window)).for_each(|(place, tile)| *place = *tile);
            }
        }
        spectra
    }
}
