//! Overlap-save convolution with partitions of one size, as jobs that can be done a piece at a time.

use std::ops::Range;
use std::sync::Arc;

use pulp::Simd;

use super::filter::{PartitionedFilter, TILE};
use super::input::Input;
use super::transform::{BlockTransform, Piece};
use super::{BLOCKS, STEP, partitions_of_level};
use crate::simd::{Bins, Buffer, Kernel, add_product, rows, rows_mut, vectors, vectors_mut};

pub struct Level {
    index: usize,
    pub transform: Arc<BlockTransform>,
    pub block: usize,
    pub partitions: usize,
    histories: Vec<History>,
    /// The slot of the newest window in every history.
    newest: usize,
    /// The window that is being transformed.
    window: Buffer,
    /// The windows that are being multiplied.
    terms: Vec<Term>,
}

/// The spectra of an input's latest windows, in a ring with a slot for each partition.
struct History {
    /// The tiles, and for each tile the slots.
    spectra: Buffer,
    /// A slot without sound is not written, and holds something old.
    has_sound: Vec<bool>,
    sounding_slots: usize,
}

#[derive(Clone, Copy)]
struct Term {
    slot: usize,
    partition: usize,
}

impl Level {
    pub fn new(index: usize, inputs: usize, most_taps: usize, kernel: Kernel) -> Self {
        let block = BLOCKS[index];
        let most_partitions = partitions_of_level(index, most_taps);
        let history = |_| History {
            spectra: Buffer::reserved(2 * block * most_partitions),
            has_sound: Vec::with_capacity(most_partitions),
            sounding_slots: 0,
        };
        Self {
            index,
            transform: BlockTransform::shared(block, kernel),
            block,
            partitions: 0,
            histories: (0..inputs).map(history).collect(),
            newest: 0,
            window: Buffer::reserved(2 * block),
            terms: Vec::with_capacity(most_partitions),
        }
    }

    pub fn start(&mut self, filter_length: usize) {
        self.partitions = partitions_of_level(self.index, filter_length);
        self.newest = 0;
        self.window.resize(self.spectrum_length());
        for history in &mut self.histories {
            history.spectra.resize(2 * self.block * self.partitions);
            history.has_sound.clear();
            history.has_sound.resize(self.partitions, false);
            history.sounding_slots = 0;
        }
    }

    /// In numbers. A level that the filter does not reach needs none.
    pub fn spectrum_length(&self) -> usize {
        if self.partitions == 0 { 0 } else { 2 * self.block }
    }

    /// Gives the oldest window's slot to the next.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.newest = self.newest.checked_sub(1).unwrap_or(self.partitions - 1);
    }

    /// Says whether an input's newest window `has_sound`. Returns how many of its windows do.
    #[inline(always)]
    pub fn mark(&mut self, input: usize, has_sound: bool) -> usize {
        let history = &mut self.histories[input];
        let had_sound = std::mem::replace(&mut history.has_sound[self.newest], has_sound);
        history.sounding_slots += usize::from(has_sound);
        history.sounding_slots -= usize::from(had_sound);
        history.sounding_slots
    }

    /// Takes an input's window that ends at the time `end`. It is then analysed, and stored.
    #[inline(always)]
    pub fn fold<S: Simd>(&mut self, input: &Input, end: usize, piece: Piece) {
        let [earlier, later] = input.window(end, self.block);
        let part = piece.of(self.block / S::F32_LANES);
        let halves =
            vectors::<S>(earlier)[part.clone()].iter().zip(&vectors::<S>(later)[part.clone()]);
        let folded = &mut rows_mut::<S, 1>(&mut self.window)[part];
        for ([bins], (&real, &imaginary)) in folded.iter_mut().zip(halves) {
            *bins = [real, imaginary];
        }
    }

    #[inline(always)]
    pub fn analyse<S: Simd>(&mut self, simd: S, piece: Piece) {
        self.transform.forward(simd, piece, &mut self.window);
    }

    /// Makes the window an input's newest spectrum.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, input: usize, piece: Piece) {
        let spectra = rows_mut::<S, TILE>(&mut self.histories[input].spectra);
        let window = rows::<S, TILE>(&self.window);
        for tile in piece.of(window.len()) {
            spectra[tile * self.partitions + self.newest] = window[tile];
        }
    }

    /// Adds to the `sums` the products of some `partitions`, each with the window of as many blocks
    /// ago.
    #[inline(always)]
    pub fn multiply<S: Simd, const OUTPUTS: usize>(
        &mut self,
        simd: S,
        input: usize,
        filter: &PartitionedFilter<OUTPUTS>,
        partitions: Range<usize>,
        piece: Piece,
        sums: &mut Sums<OUTPUTS>,
    ) {
        let history = &self.histories[input];
        let count = self.partitions;
        if piece.index == 0 {
            self.terms.clear();
            for partition in partitions {
                let unwrapped = self.newest + partition;
                let slot = if unwrapped < count { unwrapped } else { unwrapped - count };
                if history.has_sound[slot] {
                    self.terms.push(Term { slot, partition });
                }
            }
        }
        if self.terms.is_empty() {
            return;
        }
        sums.has_sound = true;
        let windows = rows::<S, TILE>(&history.spectra);
        let filter = filter.tiles::<S>(self.index);
        for tile in piece.of(self.block / (TILE * S::F32_LANES)) {
            let windows = &windows[tile * count..][..count];
            let filter = &filter[tile * count..][..count];
            let mut totals = [[[simd.splat_f32s(0.0); 2]; TILE]; OUTPUTS];
            for (total, spectrum) in totals.iter_mut().zip(&sums.spectra) {
                *total = rows::<S, TILE>(spectrum)[tile];
            }
            for &Term { slot, partition } in &self.terms {
                for (total, filter) in totals.iter_mut().zip(&filter[partition]) {
                    for index in 0..TILE {
                        add_product(simd, windows[slot][index], filter[index], &mut total[index]);
                    }
                }
            }
            for (total, spectrum) in totals.iter().zip(&mut sums.spectra) {
                rows_mut::<S, TILE>(spectrum)[tile] = *total;
            }
        }
    }
}

/// A block of each output: first as a spectrum, and once it is inverted as a folded window.
pub struct Sums<const OUTPUTS: usize> {
    pub spectra: [Buffer; OUTPUTS],
    /// If not, all are zero.
    pub has_sound: bool,
}

impl<const OUTPUTS: usize> Sums<OUTPUTS> {
    pub fn new(level: &Level) -> Self {
        let spectra = std::array::from_fn(|_| Buffer::reserved(2 * level.block));
        Self { spectra, has_sound: false }
    }

    pub fn start(&mut self, level: &Level) {
        self.clear();
        self.spectra.iter_mut().for_each(|spectrum| spectrum.resize(level.spectrum_length()));
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.has_sound) {
            self.spectra.iter_mut().for_each(|spectrum| spectrum.fill(0.0));
        }
    }

    /// Adds the step that begins so many frames into the block. The block is the window's second
    /// half, which is the imaginary parts.
    #[inline(always)]
    pub fn add_step<S: Simd>(&self, simd: S, offset: usize, step: &mut [[f32; STEP]; OUTPUTS]) {
        if !self.has_sound {
            return;
        }
        for (samples, window) in step.iter_mut().zip(&self.spectra) {
            let bins: &[[Bins<S>; 1]] = rows::<S, 1>(&window[2 * offset..][..2 * STEP]);
            for (sum, [[_, imaginary]]) in vectors_mut::<S>(samples).iter_mut().zip(bins) {
                *sum = simd.add_f32s(*sum, *imaginary);
            }
        }
    }
}
