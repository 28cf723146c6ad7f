//! Which units of a frame are listened to.
//!
//! A sound's first milliseconds reach the ears before its reflections do, so the units that count
//! most are those whose level is rising. A held note has none of those, and counts by the units
//! that have stayed level and coherent.

use crate::dsp::db_to_gain;
use crate::localize::bands::{BANDS, Bands};
use crate::localize::cues::Frame;

/// The past level keeps this share of itself in each frame.
const MEMORY: f32 = 0.7;
const LEAST_COHERENCE: f32 = 0.5;
const LEAST_RISE_DB: f32 = 1.0;
/// A rise of this much gives a unit its full weight.
const FULL_RISE_DB: f32 = 6.0;
/// A unit is steady if it is this coherent, changes by less than the next, and lies within the
/// last of the frame's loudest band.
const STEADY_COHERENCE: f32 = 0.9;
const STEADY_CHANGE_DB: f32 = 2.0;
const STEADY_RANGE_DB: f32 = 50.0;
/// It is held once it has been steady for this many frames, as a spoken vowel seldom is.
const HELD_FRAMES: f32 = 10.0;

pub struct ChosenUnits {
    /// Its third cue is coherence, and its reliable units are the onsets and the held ones.
    pub frame: Frame,
    /// From 0 for a unit that is no onset, to 1.
    pub onsets: Bands,
    pub is_held: [bool; BANDS],
    /// Of the whole frame.
    pub power: f32,
}

#[derive(Default)]
pub struct UnitChooser {
    past: Bands,
    /// The levels one and two frames ago. Frames overlap by half, so only the older is the past.
    recent: [Bands; 2],
    /// For how many frames each band has been steady.
    steady_frames: Bands,
}

impl UnitChooser {
    pub fn next(&mut self, frame: &Frame) -> ChosenUnits {
        let level = frame.levels[0] + frame.levels[1];
        self.past = (self.past * MEMORY + self.recent[1] * (1.0 - MEMORY)).at_least(1e-9);
        self.recent = [level, self.recent[0]];
        let rise_db = (level.at_least(1e-12) / self.past).ln() * (20.0 / std::f32::consts::LN_10);

        let onsets = Bands::from_fn(|band| {
            let (rise_db, coherence) = (rise_db.0[band], frame.coherence.0[band]);
            let is_onset = rise_db > LEAST_RISE_DB && coherence >= LEAST_COHERENCE;
            if is_onset { (rise_db / FULL_RISE_DB).min(1.0) } else { 0.0 }
        });
        let quietest = level.0.into_iter().fold(0.0, f32::max) * db_to_gain(-STEADY_RANGE_DB);
        self.steady_frames = Bands::from_fn(|band| {
            let is_steady = frame.coherence.0[band] > STEADY_COHERENCE
                && rise_db.0[band].abs() < STEADY_CHANGE_DB
                && level.0[band] > quietest;
            if is_steady { self.steady_frames.0[band] + 1.0 } else { 0.0 }
        });
        let is_held = self.steady_frames.0.map(|frames| frames >= HELD_FRAMES);

        // Stretched, since what matters of coherence lies close to one.
        let clarity = (Bands::splat(1.003) - frame.coherence).at_least(0.003).ln() * -1.0;
        let frame = Frame {
            cues: [frame.cues[0], frame.cues[1], clarity],
            reliable: Bands::from_fn(|band| f32::from(onsets.0[band] > 0.0 || is_held[band])),
            ..*frame
        };
        ChosenUnits { frame, onsets, is_held, power: (level * level).0.iter().sum() }
    }
}
