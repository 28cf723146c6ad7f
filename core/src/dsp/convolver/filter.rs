//! A filter as the spectra of its partitions.

use pulp::{Simd, WithSimd};

use super::transform::{BlockTransform, Piece};
use super::{BLOCKS, partitions_of_level, taps_of_level};
use crate::simd::{Bins, Buffer, Kernel, rows, rows_mut};

/// The vectors of bins whose sums stay in registers together.
pub const TILE: usize = 2;
pub type Tile<S> = [Bins<S>; TILE];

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
        let spectra = std::array::from_fn(|level| {
            if partitions_of_level(level, taps[0].len()) == 0 {
                return Buffer::zeros(0);
            }
            let transform = BlockTransform::shared(BLOCKS[level], kernel);
            kernel.run(Partitioning { level, transform: &transform, taps: &taps })
        });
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
    transform: &'a BlockTransform,
    taps: &'a [&'a [f32]],
}

impl WithSimd for Partitioning<'_> {
    type Output = Buffer;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Buffer {
        let Self { level, transform, taps } = self;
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
                transform.forward(simd, Piece::WHOLE, &mut window);

                let first = partition * taps.len() + output;
                let places = rows_mut::<S, TILE>(&mut spectra)[first..].iter_mut().step_by(stride);
                places.zip(rows::<S, TILE>(&window)).for_each(|(place, tile)| *place = *tile);
            }
        }
        spectra
    }
}
