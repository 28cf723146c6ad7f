//! The lateral angles of the sources, on any head and in a room.

mod ballot;
mod onsets;
mod paths;
mod peaks;
mod search;

use std::collections::VecDeque;

use self::ballot::Ballot;
use self::onsets::OnsetFrame;
pub use self::onsets::Onsets;
pub use self::paths::fold;
use super::cues::{Frame, FrontEnd};
use super::gammatone::Hearing;
use super::gate::inspect;
use super::{Estimate, HeardSource, Map, Model, Verdict};
use crate::dsp::Hop;

/// There is a class for each lateral angle from -90° to 90° in these steps.
pub const STEP_DEGREES: f32 = 5.0;
pub const CLASSES: usize = 37;
/// So many frames go through the model together, so that each mixture is fetched once for all.
const BATCH: usize = 10;

/// For one frame, the chance that a sound begins at each lateral angle. The rest is for nothing.
type Chances = [f32; CLASSES];

pub fn lateral_of(class: f32) -> f32 {
    class * STEP_DEGREES - 90.0
}

fn class_of(lateral: f32) -> f32 {
    (lateral + 90.0) / STEP_DEGREES
}

pub struct Laterals {
    front_end: FrontEnd,
    onsets: Onsets,
    frames: VecDeque<Frame>,
    /// Those of the older frames. The newest wait for a batch.
    ballots: VecDeque<Ballot>,
    waiting: Vec<OnsetFrame>,
    last_found: Vec<HeardSource>,
    window_frames: usize,
}

impl Laterals {
    pub fn new(window_frames: usize) -> Self {
        Self {
            front_end: FrontEnd::new(Hearing::SPEECH, 2),
            onsets: Onsets::default(),
            frames: VecDeque::new(),
            ballots: VecDeque::new(),
            waiting: Vec::new(),
            last_found: Vec::new(),
            window_frames,
        }
    }

    pub fn push(&mut self, hop: &Hop, model: &Model) {
        let frame = self.front_end.process(hop, 0);
        self.waiting.push(self.onsets.next(&frame));
        self.frames.push_back(frame);
        if self.frames.len() > self.window_frames {
            self.frames.pop_front();
        }
        if self.waiting.len() == BATCH {
            self.vote(model);
        }
    }

    pub fn estimate(&mut self, model: &Model) -> Estimate {
        self.vote(model);
        let (verdict, _) = inspect(self.frames.iter(), Hearing::SPEECH.centres_hz());
        let found = search::search(self.ballots.make_contiguous(), &self.last_found);
        self.last_found.clone_from(&found.sources);
        let directions = model.directions();
        let best = (0..CLASSES).max_by(|&a, &b| found.scores[a].total_cmp(&found.scores[b]));
        let best = best.filter(|&class| found.scores[class] > 0.0);
        let mut estimate = Estimate {
            verdict,
            most_likely: best.map(|class| directions[class]),
            ..Estimate::default()
        };
        match (verdict, best) {
            (Verdict::Centre, _) => {
                let strength = found.scores[CLASSES / 2].max(0.0);
                estimate.sources = vec![HeardSource::on_cone(0.0, strength)];
            }
            (Verdict::Located, Some(best)) if !found.sources.is_empty() => {
                let shares = found.scores.map(|score| (score / found.scores[best]).max(0.0));
                estimate.map = Some(Map { directions, is_lateral: true, shares: shares.into() });
                estimate.sources = found.sources;
            }
            (Verdict::Located, _) => estimate.verdict = Verdict::Diffuse,
            _ => {}
        }
        estimate
    }

    fn vote(&mut self, model: &Model) {
        let frames: Vec<_> = self.waiting.iter().map(|onset| onset.frame).collect();
        for (onset, votes) in self.waiting.drain(..).zip(model.vote(&frames)) {
            self.ballots.push_back(Ballot::new(&votes, onset.weights));
        }
        self.ballots.drain(..self.ballots.len().saturating_sub(self.window_frames));
    }
}
