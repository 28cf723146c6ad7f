//! What a port has heard, for the audio thread and the editor.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dialect::Interpreter;
use super::{Preset, SILENCE};

/// Three angles fit one atomic word in this many bits each, in steps of 0.0002°.
const BITS: usize = 21;
const STEPS_PER_DEGREE: f32 = 5000.0;

/// What has come in each dialect.
#[derive(Default)]
pub struct Poses([Track; Preset::ALL.len()]);

#[derive(Default)]
struct Track {
    /// The latest angles and those that count as straight ahead; 0 for none.
    latest: AtomicU64,
    centre: AtomicU64,
    /// The audio thread leaves this alone.
    received_at: Mutex<Option<Instant>>,
    stray: Mutex<Option<Stray>>,
}

/// A message that a dialect did not understand.
#[derive(Clone)]
pub struct Stray {
    /// Short, and fit to be shown.
    pub address: String,
    pub values: usize,
    /// The presets that did understand it.
    pub fits: Vec<Preset>,
    received_at: Instant,
}

impl Poses {
    /// Reads a message in every dialect, since the instances that share a port may differ in theirs.
    pub(super) fn take(&self, interpreters: &mut [Interpreter], address: &str, numbers: &[f32]) {
        let mut fits = Vec::new();
        for interpreter in interpreters {
            if let Some(angles) = interpreter.hear(address, numbers) {
                self.write(interpreter.preset, angles);
                fits.push(interpreter.preset);
            }
        }
        let stray = Stray {
            address: address.chars().filter(|letter| !letter.is_control()).take(60).collect(),
            values: numbers.len(),
            fits,
            received_at: Instant::now(),
        };
        for preset in Preset::ALL.into_iter().filter(|preset| !stray.fits.contains(preset)) {
            let mut last = self.0[preset as usize].stray.lock();
            // A tracker's other messages, such as its battery's level, must not hide its poses.
            let is_worth_keeping =
                |last: &Stray| !last.fits.is_empty() && last.received_at.elapsed() < SILENCE;
            if !stray.fits.is_empty() || !last.as_ref().is_some_and(is_worth_keeping) {
                *last = Some(stray.clone());
            }
        }
    }

    pub fn stray(&self, preset: Preset) -> Option<Stray> {
        self.0[preset as usize].stray.lock().clone()
    }

    fn write(&self, preset: Preset, angles: [f32; 3]) {
        let track = &self.0[preset as usize];
        let steps = angles
            .map(|angle| ((angle * STEPS_PER_DEGREE).round() as i64 + (1 << (BITS - 1))) as u64);
        *track.received_at.lock() = Some(Instant::now());
        track.latest.store(steps[0] | steps[1] << BITS | steps[2] << (2 * BITS), Relaxed);
    }

    /// The latest angles, and those that count as straight ahead.
    pub fn read(&self, preset: Preset) -> [Option<[f32; 3]>; 2] {
        let track = &self.0[preset as usize];
        [&track.latest, &track.centre].map(|word| {
            let word = word.load(Relaxed);
            let angle = |axis: usize| {
                ((word >> (axis * BITS) & ((1 << BITS) - 1)) as i64 - (1 << (BITS - 1))) as f32
                    / STEPS_PER_DEGREE
            };
            (word != 0).then(|| [0, 1, 2].map(angle))
        })
    }

    /// The time since the last pose, if there has been one.
    pub fn silence(&self, preset: Preset) -> Duration {
        self.0[preset as usize].received_at.lock().map_or(Duration::ZERO, |at| at.elapsed())
    }

    pub fn forget(&self, preset: Preset) {
        self.0[preset as usize].latest.store(0, Relaxed);
    }

    pub fn recentre(&self, preset: Preset) {
        let Track { latest, centre, .. } = &self.0[preset as usize];
        centre.store(latest.load(Relaxed), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::tracker::Follower;

    #[test]
    fn a_pose_in_another_dialect_is_remembered_through_other_messages() {
        let poses = Poses::default();
        let mut interpreters = Preset::ALL.map(Interpreter::new);
        poses.take(&mut interpreters, "/bridge/quat", &[1.0, 0.0, 0.0, 0.0]);
        poses.take(&mut interpreters, "/battery\n", &[0.5]);
        let stray = poses.stray(Preset::Sparta).unwrap();
        assert_eq!((&*stray.address, stray.fits), ("/bridge/quat", vec![Preset::Opentrack]));
        assert_eq!(poses.stray(Preset::Opentrack).unwrap().address, "/battery");
    }

    #[test]
    fn a_pose_is_flipped_and_taken_from_the_centre() {
        let follower = Follower {
            poses: Default::default(),
            preset: Preset::Adm,
            flips: [true, false, false],
        };
        assert_eq!(follower.pose(), None);
        follower.poses.write(Preset::Adm, [170.0, 0.0, 0.0]);
        follower.poses.recentre(Preset::Adm);
        follower.poses.write(Preset::Adm, [-160.0, 10.0, 0.0]);
        let [yaw, pitch, _] = follower.pose().unwrap().angles();
        assert!((yaw + 30.0).abs() < 0.01 && (pitch - 10.0).abs() < 0.01, "{yaw} {pitch}");
    }
}
