//! A window of audio, and a classifier's votes on it. Hops are analysed only once an estimate
//! needs them, which for a known head is only for several sources or a noisy one.

use std::collections::VecDeque;

use super::cues::{Frame, FrontEnd};
use super::evidence::WindowVotes;
use super::gate::{Inspection, inspect};
use super::model::BandVotes;
use super::{Model, Verdict};
use crate::dsp::Hop;

/// So many frames go through the model together, so that each mixture is fetched once for all.
const BATCH: usize = 10;

pub struct Voting {
    front_end: Option<FrontEnd>,
    /// The older part of the window, then the newer.
    voted: VecDeque<Voted>,
    waiting: VecDeque<Hop>,
    window_frames: usize,
}

struct Voted {
    frame: Frame,
    /// Empty if the frame has no reliable unit.
    votes: Vec<BandVotes>,
}

impl Voting {
    pub fn new(window_frames: usize) -> Self {
        Self { front_end: None, voted: VecDeque::new(), waiting: VecDeque::new(), window_frames }
    }

    /// After this the model may be another.
    pub fn clear(&mut self) {
        *self = Self::new(self.window_frames);
    }

    pub fn push(&mut self, hop: Hop) {
        self.waiting.push_back(hop);
        if self.voted.len() + self.waiting.len() > self.window_frames
            && self.voted.pop_front().is_none()
        {
            self.waiting.pop_front();
        }
    }

    /// Also returns what the cues alone show. The `model` must always be the same one.
    pub fn evidence<'a>(&'a mut self, model: &'a Model) -> (WindowVotes<'a>, Verdict) {
        let front_end =
            self.front_end.get_or_insert_with(|| FrontEnd::new(model.hearing, model.microphones));
        let frames: Vec<_> = self.waiting.drain(..).map(|hop| front_end.process(&hop, 0)).collect();
        let has_a_say = |frame: &Frame| frame.reliable.0.contains(&1.0);
        for batch in frames.chunks(BATCH) {
            let voters: Vec<_> = batch.iter().copied().filter(has_a_say).collect();
            let mut cast = model.vote(&voters).into_iter();
            for &frame in batch {
                let votes = if has_a_say(&frame) { cast.next() } else { None };
                self.voted.push_back(Voted { frame, votes: votes.unwrap_or_default() });
            }
        }
        let frames = self.voted.iter().map(|voted| &voted.frame);
        let Inspection { verdict, sounding_units } = inspect(frames, model.hearing.centres_hz());
        let votes = self.voted.iter().map(|voted| &voted.votes[..]);
        let frames = votes.filter(|votes| !votes.is_empty()).collect();
        (WindowVotes { model, frames, sounding_units }, verdict)
    }
}
