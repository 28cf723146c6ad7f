//! The first level, which answers at once. When a block ends within a step, the step is transformed
//! as far as it is known, and again once more of it has come.

use std::ops::Range;

use pulp::Simd;

use super::STEP;
use super::filter::PartitionedFilter;
use super::input::Input;
use super::level::{Level, Sums};
use super::transform::Piece;
use crate::simd::add;

pub struct PromptLevel<const OUTPUTS: usize> {
    level: Level,
    sums: Sums<OUTPUTS>,
    /// The products of all but the newest windows, for a step that comes in parts.
    older: Sums<OUTPUTS>,
}

impl<const OUTPUTS: usize> PromptLevel<OUTPUTS> {
    pub fn new(level: Level) -> Self {
        Self { sums: Sums::new(&level), older: Sums::new(&level), level }
    }

    pub fn start(&mut self, filter_length: usize) {
        self.level.start(filter_length);
        self.sums.start(&self.level);
        self.older.start(&self.level);
    }

    /// Adds the `step` that began at `step_start`. It is right up to the end of the `span`.
    #[inline(always)]
    pub fn add_output<'a, S: Simd>(
        &mut self,
        simd: S,
        inputs: &[Input],
        filter_of: impl Fn(usize) -> &'a PartitionedFilter<OUTPUTS> + Copy,
        step_start: usize,
        span: Range<usize>,
        step: &mut [[f32; STEP]; OUTPUTS],
    ) {
        let Self { level, sums, older } = self;
        let is_whole = span.len() == STEP;
        let all = level.partitions;
        if span.start == 0 {
            level.advance();
            older.clear();
        }
        sums.clear();
        for (index, input) in inputs.iter().enumerate() {
            let has_sound = input.has_sounded_within(STEP);
            if level.mark(index, has_sound) == 0 {
                continue;
            }
            if has_sound {
                level.fold::<S>(input, step_start.wrapping_add(STEP), Piece::WHOLE);
                level.analyse(simd, Piece::WHOLE);
                level.store::<S>(index, Piece::WHOLE);
            }
            let filter = filter_of(index);
            if span.start == 0 && !is_whole {
                level.multiply(simd, index, filter, 1..all, Piece::WHOLE, older);
            }
            let partitions = if is_whole { 0..all } else { 0..1 };
            level.multiply(simd, index, filter, partitions, Piece::WHOLE, sums);
        }
        sums.has_sound |= older.has_sound;
        for (spectrum, older_spectrum) in sums.spectra.iter_mut().zip(&older.spectra) {
            if older.has_sound {
                add(spectrum, older_spectrum);
            }
            if sums.has_sound {
                level.transform.inverse(simd, Piece::WHOLE, spectrum);
            }
        }
        sums.add_step(simd, 0, step);
    }
}
