//! What the editor and the audio thread tell each other, through atomics alone.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use crossbeam::atomic::AtomicCell;
use earprint_core::experiment::Condition;
use earprint_core::render::{Audition, MAX_SOURCES};
use nice_plug_egui::RepaintNotifier;

/// What the editor plays in place of the track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sound {
    #[default]
    Track,
    BuiltIn(Audition),
    File,
}

/// A trial, counted from 1 with the training after the plan's, or 0 for none. Each presentation
/// has a new serial, so that a trial can follow itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(8))]
pub struct Cue {
    pub trial: u32,
    pub serial: u32,
}

const _: () = assert!(AtomicCell::<Sound>::is_lock_free() && AtomicCell::<Cue>::is_lock_free());

#[derive(Default)]
pub struct Live {
    /// What the editor asks for below holds only while this beats, since a host need not say that
    /// it has closed the window.
    pub heartbeat: Heartbeat,
    pub sound: AtomicCell<Sound>,
    pub is_guiding: AtomicBool,
    pub guided_cue: AtomicCell<Cue>,

    /// The last trial that played long enough to be heard, for the editor or for the host.
    pub presented: AtomicCell<Cue>,
    /// The built-in sound's azimuth and elevation, or else those of the last sound on the track.
    pub heard: Heard,
    pub input_peaks: [Peak; MAX_SOURCES],
    pub output_peaks: [Peak; 2],
    /// The channels that the host gives; 0 before it has activated the plugin.
    pub inputs: AtomicUsize,
    pub has_panicked: AtomicBool,
    pub repaint: RepaintNotifier,
}

/// When the editor last painted.
pub struct Heartbeat {
    epoch: Instant,
    alive_until_ms: AtomicU64,
}

impl Default for Heartbeat {
    fn default() -> Self {
        Self { epoch: Instant::now(), alive_until_ms: AtomicU64::new(0) }
    }
}

impl Heartbeat {
    /// After this long without a frame, the editor is taken to be closed or hidden.
    pub const PATIENCE: Duration = Duration::from_millis(800);

    pub fn beat(&self) {
        self.alive_until_ms
            .store((self.epoch.elapsed() + Self::PATIENCE).as_millis() as u64, Relaxed);
    }

    pub fn is_alive(&self) -> bool {
        (self.epoch.elapsed().as_millis() as u64) < self.alive_until_ms.load(Relaxed)
    }
}

/// The highest level since it was last taken.
#[derive(Default)]
pub struct Peak(AtomicU32);

impl Peak {
    /// The bits of positive numbers are ordered as the numbers are.
    pub fn raise(&self, level: f32) {
        self.0.store(self.0.load(Relaxed).max(level.to_bits()), Relaxed);
    }

    pub fn take(&self) -> f32 {
        f32::from_bits(self.0.swap(0, Relaxed))
    }
}

/// A condition and a direction relative to the head, in hundredths of a degree, as one word.
#[derive(Default)]
pub struct Heard(AtomicU64);

impl Heard {
    pub fn store(&self, condition: Condition, angles: [f32; 2]) {
        let [azimuth, elevation] =
            angles.map(|angle| u64::from((100.0 * angle).round() as i16 as u16));
        self.0.store((condition as u64 + 1) << 32 | azimuth << 16 | elevation, Relaxed);
    }

    pub fn load(&self) -> Option<(Condition, [f32; 2])> {
        let word = self.0.load(Relaxed);
        Some((
            Condition::ALL[((word >> 32) as usize).checked_sub(1)?],
            [word >> 16, word].map(|bits| f32::from(bits as i16) / 100.0),
        ))
    }

    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }
}
