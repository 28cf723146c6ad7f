//! What the audio thread and the others tell each other, through atomics alone.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam::atomic::AtomicCell;
use earprint_core::experiment::Condition;
use earprint_core::experiment::run::{Cue, Target};
use earprint_core::geometry::Direction;
use earprint_core::render::Audition;
use nice_plug_egui::RepaintNotifier;

use super::meters::Meters;

/// What the editor plays in place of the track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sound {
    #[default]
    Track,
    BuiltIn(Audition),
    File,
}

const _: () = assert!(AtomicCell::<Sound>::is_lock_free() && AtomicCell::<Cue>::is_lock_free());

#[derive(Default)]
pub struct Live {
    pub is_editor_open: AtomicBool,
    pub sound: AtomicCell<Sound>,
    /// The trial that a guided test wants played. It names none if there is no such test.
    pub guided_cue: AtomicCell<Cue>,

    /// The last trials that played long enough to be heard, for a guided test and for the host.
    pub guided_heard: AtomicCell<Cue>,
    pub lane_heard: AtomicCell<Cue>,
    /// The built-in sound's place, or else that of the last sound on the track.
    pub heard: Heard,
    pub meters: Meters,
    pub frames_played: AtomicU64,
    pub has_panicked: AtomicBool,
    pub repaint: RepaintNotifier,
}

/// A condition and a direction relative to the head, in hundredths of a degree, as one word.
#[derive(Default)]
pub struct Heard(AtomicU64);

impl Heard {
    pub fn store(&self, condition: Condition, direction: Direction) {
        let [azimuth, elevation] = [direction.azimuth(), direction.elevation()]
            .map(|angle| u64::from((100.0 * angle).round() as i16 as u16));
        self.0.store((condition as u64 + 1) << 32 | azimuth << 16 | elevation, Relaxed);
    }

    pub fn load(&self) -> Option<Target> {
        let word = self.0.load(Relaxed);
        let condition = Condition::ALL[((word >> 32) as usize).checked_sub(1)?];
        let angles = [word >> 16, word].map(|bits| f32::from(bits as i16) / 100.0);
        Some(Target { condition, angles })
    }

    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }
}
