//! The convolver's inputs, each of which plays the rest of one path at a time.
//!
//! A source that takes another path leaves its sound to ring out in the old line. So nothing is
//! ever convolved twice, and a change of orientation costs only a few more transforms.

use std::ops::Range;

use super::bank::RoomBank;
use crate::dsp::{Convolver, Feed};
use crate::render::output::EarBuffers;
use crate::simd::{Buffer, add};

/// A channel can change its path three times while the first is still ringing. If it changes more
/// often it shares the nearest line, and its direct sound is still turned to the right place.
const LINES_FOR_EACH_CHANNEL: usize = 4;

pub struct Lines {
    convolver: Convolver<2>,
    /// Of each line. No two are the same.
    paths: Vec<usize>,
    /// How many legs are feeding each line.
    holders: Vec<usize>,
    /// What they have fed it since it last played.
    inputs: Vec<LineInput>,
}

struct LineInput {
    samples: Buffer,
    is_fed: bool,
}

impl Lines {
    pub fn new(room: &RoomBank, channels: usize) -> Self {
        let wanted = LINES_FOR_EACH_CHANNEL * channels.min(room.speakers.len());
        let count = wanted.min(room.rests.len());
        let mut lines = Self {
            convolver: Convolver::new(count, room.length, room.kernel),
            paths: vec![0; count],
            holders: vec![0; count],
            inputs: (0..count)
                .map(|_| LineInput { samples: Buffer::zeros(room.grid.period), is_fed: false })
                .collect(),
        };
        lines.reset(room);
        lines
    }

    pub fn reset(&mut self, room: &RoomBank) {
        self.convolver.start(room.length);
        self.paths.iter_mut().enumerate().for_each(|(line, path)| *path = line);
        self.holders.fill(0);
    }

    fn is_free(&self, line: usize) -> bool {
        self.holders[line] == 0 && !self.convolver.is_ringing(line)
    }

    /// The line for a path: its own, a free one, or else the one whose path is most like it.
    fn find(&self, path: usize, room: &RoomBank) -> usize {
        let lines = 0..self.paths.len();
        let unlikeness = |line: &usize| room.degrees_between(self.paths[*line], path);
        let own = self.paths.iter().position(|&playing| playing == path);
        own.or_else(|| lines.clone().find(|&line| self.is_free(line)))
            .or_else(|| lines.min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b))))
            .expect("there is a line")
    }

    /// The `wanted` path if a line can be had for it, and else the nearest that has one.
    pub fn available(&self, wanted: usize, room: &RoomBank) -> usize {
        let line = self.find(wanted, room);
        if self.is_free(line) { wanted } else { self.paths[line] }
    }

    /// Returns the line of a path that is [`Lines::available`].
    pub fn hold(&mut self, path: usize, room: &RoomBank) -> usize {
        let line = self.find(path, room);
        self.paths[line] = path;
        self.holders[line] += 1;
        line
    }

    pub fn release(&mut self, line: usize) {
        self.holders[line] -= 1;
    }

    /// Adds to a line's next frames, which lie within a period.
    #[inline(always)]
    pub fn add(&mut self, line: usize, samples: &[f32]) {
        let input = &mut self.inputs[line];
        if std::mem::replace(&mut input.is_fed, true) {
            add(&mut input.samples, samples);
        } else {
            input.samples[..samples.len()].copy_from_slice(samples);
        }
    }

    /// Adds a `span` of the period to the `ears`.
    #[inline(always)]
    pub fn play(&mut self, room: &RoomBank, span: Range<usize>, ears: &mut EarBuffers) {
        let [left, right] = &mut ears.0;
        let feed = |line: usize| {
            let input = &self.inputs[line];
            let samples = input.is_fed.then(|| &input.samples[..span.len()]);
            Feed { filter: &room.rests[self.paths[line]], samples }
        };
        self.convolver.play(feed, [&mut left[span.clone()], &mut right[span.clone()]]);
        self.inputs.iter_mut().for_each(|input| input.is_fed = false);
    }
}
