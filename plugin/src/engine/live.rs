//! What the audio thread and the others tell each other, through atomics alone.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use crossbeam::atomic::AtomicCell;
use earprint_core::experiment::run::{Cue, Played, Presentation};
use earprint_core::geometry::{Direction, HeadPose};
use earprint_core::heads::HeadChoice;
use earprint_core::render::Audition;
use nice_plug::prelude::AtomicF32;
use nice_plug_egui::RepaintNotifier;

use super::heard_lanes::HeardLanes;
use super::peaks::Peaks;

/// No host that is running audio leaves longer than this between two blocks.
const LONGEST_GAP_SECONDS: f64 = 0.5;

/// What the editor plays in place of the track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sound {
    #[default]
    Track,
    BuiltIn(Audition),
    File,
}

const _: () = assert!(AtomicCell::<Sound>::is_lock_free() && AtomicCell::<Cue>::is_lock_free());
const _: () = assert!(AtomicCell::<f64>::is_lock_free());

#[derive(Default)]
pub struct Live {
    pub is_editor_open: AtomicBool,
    pub sound: AtomicCell<Sound>,
    pub trials: TrialBoard,
    /// The built-in sound's place, or else that of the last sound on the track.
    pub heard: Heard,
    pub peaks: Peaks,
    /// How much of its width a stereo source has, from 0 while its channels are the same to 1.
    pub openness: AtomicF32,
    pub clock: Clock,
    /// Until this time on the clock, the host counts as running audio.
    running_until: AtomicCell<f64>,
    /// For some seconds now the host has neither kept pace with the clock nor announced an export.
    pub withholds_monitoring: AtomicBool,
    pub has_panicked: AtomicBool,
    pub repaint: RepaintNotifier,
}

impl Live {
    /// Whether the host runs no audio through the plugin, whatever it has said. Ardour leaves the
    /// plugins of an inactive track active, and merely stops calling them.
    pub fn is_host_idle(&self) -> bool {
        self.clock.now_seconds() >= self.running_until.load()
    }

    pub(super) fn note_block(&self) {
        self.running_until.store(self.clock.now_seconds() + LONGEST_GAP_SECONDS);
    }

    pub(super) fn note_stop(&self) {
        self.running_until.store(0.0);
    }

    /// Stops a panic short of the host, which it would take down. The editor then says so.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        outcome.inspect_err(|_| self.has_panicked.store(true, Relaxed)).ok()
    }
}

/// The wall's clock. Response times need it, since some hosts run no audio between sounds.
pub struct Clock(Instant);

impl Default for Clock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock {
    pub fn now_seconds(&self) -> f64 {
        self.seconds_at(Instant::now())
    }

    pub fn seconds_at(&self, instant: Instant) -> f64 {
        instant.duration_since(self.0).as_secs_f64()
    }
}

#[derive(Default)]
pub struct TrialBoard {
    /// The trial that a guided test wants played. It names none if there is no such test.
    pub cue: AtomicCell<Cue>,
    /// The last trials that sounded long enough to be heard, for a guided test and for the host.
    pub guided: LastPresentation,
    pub lane: LastPresentation,
    /// A trial is due, and held back until the listener faces ahead.
    pub awaits_head: AtomicBool,
    /// Set when a guided test begins, and not cleared when it ends. The listener has turned the
    /// volume up for trials, which are far quieter than a track can be.
    pub mutes_track: AtomicBool,
    /// The transport, in the last block. It outlasts the engine, since a freeze starts the transport
    /// and activates the plugin anew at once.
    pub(super) was_stopped: AtomicBool,
    pub heard_lanes: HeardLanes,
}

#[derive(Default)]
pub struct LastPresentation {
    cue: AtomicCell<Cue>,
    onset_seconds: AtomicCell<f64>,
    seconds: AtomicCell<f64>,
    /// A quaternion, which is zero for no pose.
    head: [AtomicF32; 4],
}

impl LastPresentation {
    /// The cue goes last, so that whoever sees the new one sees the rest too.
    pub fn store(&self, presentation: Presentation) {
        self.onset_seconds.store(presentation.onset_seconds);
        self.seconds.store(presentation.seconds);
        let quaternion = presentation.head.map(HeadPose::quaternion).unwrap_or_default();
        for (part, value) in self.head.iter().zip(quaternion) {
            part.store(value, Relaxed);
        }
        self.cue.store(presentation.cue);
    }

    pub fn load(&self) -> Presentation {
        let cue = self.cue.load();
        Presentation {
            cue,
            onset_seconds: self.onset_seconds.load(),
            seconds: self.seconds.load(),
            head: HeadPose::from_quaternion(self.head.each_ref().map(|part| part.load(Relaxed))),
        }
    }
}

/// A head and a direction relative to the head, in hundredths of a degree, as one word.
#[derive(Default)]
pub struct Heard(AtomicU64);

impl Heard {
    pub fn store(&self, choice: HeadChoice, direction: Direction) {
        let [azimuth, elevation] = [direction.azimuth(), direction.elevation()]
            .map(|angle| u64::from((100.0 * angle).round() as i16 as u16));
        self.0.store((choice as u64 + 1) << 32 | azimuth << 16 | elevation, Relaxed);
    }

    pub fn load(&self) -> Option<Played> {
        let word = self.0.load(Relaxed);
        let condition = HeadChoice::ALL[((word >> 32) as usize).checked_sub(1)?];
        let angles = [word >> 16, word].map(|bits| f32::from(bits as i16) / 100.0);
        Some(Played { condition, angles })
    }

    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }
}
