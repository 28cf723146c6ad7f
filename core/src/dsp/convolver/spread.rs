//! A later level. While one block plays it works out the next, and does an equal share of that work
//! at the end of each step.

use pulp::Simd;

use super::STEP;
use super::filter::PartitionedFilter;
use super::input::Input;
use super::level::{Level, Sums};
use super::transform::Piece;

/// A job is done in pieces of this many bins, each of which takes well under a microsecond.
const PIECE_BINS: usize = 256;

#[derive(Clone, Copy)]
enum Job {
    Fold { input: usize },
    Analyse,
    Store { input: usize },
    Multiply { input: usize, partitions: usize },
    Synthesise { output: usize },
}

impl Job {
    /// About how long it takes, against the products of one partition.
    fn cost(self) -> usize {
        match self {
            Self::Multiply { partitions, .. } => partitions,
            Self::Fold { .. } | Self::Store { .. } => 1,
            Self::Analyse | Self::Synthesise { .. } => 3,
        }
    }
}

pub struct SpreadLevel<const OUTPUTS: usize> {
    level: Level,
    playing: Sums<OUTPUTS>,
    next: Sums<OUTPUTS>,
    /// All that the next block needs, in order.
    jobs: Vec<Job>,
    pieces_done: usize,
    /// In the jobs' costs, counted once for each piece.
    work_done: usize,
    work: usize,
}

impl<const OUTPUTS: usize> SpreadLevel<OUTPUTS> {
    pub fn new(level: Level, inputs: usize) -> Self {
        Self {
            playing: Sums::new(&level),
            next: Sums::new(&level),
            level,
            jobs: Vec::with_capacity(4 * inputs + OUTPUTS),
            pieces_done: 0,
            work_done: 0,
            work: 0,
        }
    }

    pub fn start(&mut self, filter_length: usize) {
        self.level.start(filter_length);
        self.playing.start(&self.level);
        self.next.start(&self.level);
        self.jobs.clear();
        self.work = 0;
    }

    #[inline(always)]
    pub fn add_output<S: Simd>(
        &self,
        simd: S,
        step_start: usize,
        step: &mut [[f32; STEP]; OUTPUTS],
    ) {
        self.playing.add_step(simd, step_start % self.level.block, step);
    }

    /// For the step that has ended `now`.
    #[inline(always)]
    pub fn end_step<'a, S: Simd>(
        &mut self,
        simd: S,
        inputs: &[Input],
        filter_of: impl Fn(usize) -> &'a PartitionedFilter<OUTPUTS> + Copy,
        now: usize,
    ) {
        if self.level.partitions == 0 {
            return;
        }
        let block = self.level.block;
        let offset = now.wrapping_sub(STEP) % block;
        let played = offset..offset + STEP;
        // Clearing the block a step at a time spreads that work too.
        if self.playing.has_sound {
            for window in &mut self.playing.spectra {
                window[2 * played.start..2 * played.end].fill(0.0);
            }
        }
        while self.work_done * block < self.work * played.end {
            self.do_piece(simd, inputs, filter_of, now.wrapping_sub(played.end));
        }
        if played.end == block {
            self.playing.has_sound = false;
            std::mem::swap(&mut self.playing, &mut self.next);
            self.plan(inputs);
        }
    }

    fn pieces(&self) -> usize {
        self.level.block / PIECE_BINS
    }

    /// Lists the jobs for the windows that have just been completed.
    #[inline(always)]
    fn plan(&mut self, inputs: &[Input]) {
        self.level.advance();
        self.jobs.clear();
        for (input, samples) in inputs.iter().enumerate() {
            let has_sound = samples.has_sounded_within(2 * self.level.block);
            let partitions = self.level.mark(input, has_sound);
            if has_sound {
                self.jobs.extend([Job::Fold { input }, Job::Analyse, Job::Store { input }]);
            }
            if partitions > 0 {
                self.jobs.push(Job::Multiply { input, partitions });
            }
        }
        if !self.jobs.is_empty() {
            self.jobs.extend((0..OUTPUTS).map(|output| Job::Synthesise { output }));
        }
        self.work = self.pieces() * self.jobs.iter().map(|job| job.cost()).sum::<usize>();
        self.work_done = 0;
        self.pieces_done = 0;
    }

    #[inline(always)]
    fn do_piece<'a, S: Simd>(
        &mut self,
        simd: S,
        inputs: &[Input],
        filter_of: impl Fn(usize) -> &'a PartitionedFilter<OUTPUTS> + Copy,
        window_end: usize,
    ) {
        let job = self.jobs[self.pieces_done / self.pieces()];
        let piece = Piece { index: self.pieces_done % self.pieces(), count: self.pieces() };
        let Self { level, next, .. } = self;
        match job {
            Job::Fold { input } => level.fold::<S>(&inputs[input], window_end, piece),
            Job::Analyse => level.analyse(simd, piece),
            Job::Store { input } => level.store::<S>(input, piece),
            Job::Multiply { input, .. } => {
                level.multiply(simd, input, filter_of(input), 0..level.partitions, piece, next);
            }
            Job::Synthesise { output } => {
                level.transform.inverse(simd, piece, &mut next.spectra[output]);
            }
        }
        self.pieces_done += 1;
        self.work_done += job.cost();
    }
}
