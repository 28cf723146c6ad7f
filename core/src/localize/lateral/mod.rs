//! The lateral angles of the sources, on any head and in a room.

mod ballot;
mod paths;
mod peaks;
mod search;
mod units;

use std::collections::VecDeque;

use self::ballot::Ballot;
use self::peaks::LateralPeaks;
use self::search::Search;
use self::units::ChosenUnits;
pub use self::units::UnitChooser;
use super::cues::{Frame, FrontEnd};
use super::gammatone::Hearing;
use super::gate::inspect;
use super::{Estimate, FRAMES_PER_SECOND, HeardSource, Map, Model, SOURCE_WIDTH, Verdict};
use crate::dsp::Hop;

/// There is a class for each lateral angle from -90° to 90° in these steps.
pub const STEP_DEGREES: f32 = 5.0;
pub const CLASSES: usize = 37;
/// So many frames go through the model together, so that each mixture is fetched once for all.
const BATCH: usize = 10;
/// The strength that a source needs to be shown beside a sound that is the same in both channels.
const BESIDE_THE_CENTRE: f32 = 0.05;

/// For one frame, the chance that a sound comes from each lateral angle. The rest is for nothing.
type Chances = [f32; CLASSES];

pub fn lateral_of(class: f32) -> f32 {
    class * STEP_DEGREES - 90.0
}

fn class_of(lateral: f32) -> f32 {
    (lateral + 90.0) / STEP_DEGREES
}

/// Dialogue in the middle of a mix makes most of it the same in both channels, and must not hide
/// what lies beside it.
fn is_clearly_off_centre(source: &HeardSource) -> bool {
    source.lateral.abs() > SOURCE_WIDTH && source.strength > BESIDE_THE_CENTRE
}

pub struct Laterals {
    front_end: FrontEnd,
    chooser: UnitChooser,
    frames: VecDeque<Frame>,
    /// Those of the older frames. The newest wait for a batch.
    ballots: VecDeque<Ballot>,
    waiting: Vec<ChosenUnits>,
    last_found: Vec<HeardSource>,
    /// Since those were found.
    frames_since: usize,
    window_frames: usize,
}

impl Laterals {
    pub fn new(window_frames: usize) -> Self {
        Self {
            front_end: FrontEnd::new(Hearing::SPEECH, 2),
            chooser: UnitChooser::default(),
            frames: VecDeque::new(),
            ballots: VecDeque::new(),
            waiting: Vec::new(),
            last_found: Vec::new(),
            frames_since: 0,
            window_frames,
        }
    }

    pub fn push(&mut self, hop: &Hop, model: &Model) {
        let frame = self.front_end.process(hop, 0);
        self.waiting.push(self.chooser.next(&frame));
        self.frames.push_back(frame);
        self.frames_since += 1;
        if self.frames.len() > self.window_frames {
            self.frames.pop_front();
        }
        if self.waiting.len() == BATCH {
            self.vote(model);
        }
    }

    pub fn estimate(&mut self, model: &Model) -> Estimate {
        self.vote(model);
        let seconds = std::mem::take(&mut self.frames_since) as f32 / FRAMES_PER_SECOND;
        let expected: Vec<_> = self.last_found.iter().map(|source| source.after(seconds)).collect();
        let found = Search { ballots: self.ballots.make_contiguous(), expected: &expected }.run();
        self.last_found.clone_from(&found);
        let mut verdict = inspect(self.frames.iter(), Hearing::SPEECH.centres_hz()).verdict;
        if verdict == Verdict::Centre && found.iter().any(is_clearly_off_centre) {
            verdict = Verdict::Located;
        }
        let frames: Vec<_> = self.ballots.iter().map(|ballot| ballot.chances).collect();
        let scores = LateralPeaks::of(&frames).scores;
        let directions = model.directions();
        let best = (0..CLASSES).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let best = best.filter(|&class| scores[class] > 0.0);
        let mut estimate = Estimate {
            verdict,
            most_likely: best.map(|class| directions[class]),
            ..Estimate::default()
        };
        match (verdict, best) {
            (Verdict::Centre, _) => {
                let strength = scores[CLASSES / 2].max(0.0);
                estimate.sources = vec![HeardSource::on_cone(0.0, strength)];
            }
            (Verdict::Located, Some(best)) if !found.is_empty() => {
                let shares = scores.map(|score| (score / scores[best]).max(0.0));
                estimate.map = Some(Map { directions, is_lateral: true, shares: shares.into() });
                estimate.sources = found;
            }
            (Verdict::Located, _) => estimate.verdict = Verdict::Diffuse,
            _ => {}
        }
        estimate
    }

    fn vote(&mut self, model: &Model) {
        let frames: Vec<_> = self.waiting.iter().map(|units| units.frame).collect();
        for (units, votes) in self.waiting.drain(..).zip(model.vote(&frames)) {
            self.ballots.push_back(Ballot::new(&votes, &units));
        }
        self.ballots.drain(..self.ballots.len().saturating_sub(self.window_frames));
    }
}
