//! What a port has heard, for the audio thread and the editor.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::SILENCE;
use super::dialect::Interpreter;
use crate::engine::tracking::TrackedPose;
use crate::project::Preset;

/// A listening test logs the poses of a trial when it is answered. At 100 a second, these last five
/// minutes.
const KEPT_POSES: usize = 30_000;
/// Messages that are this close are one pose, as when yaw, pitch and roll come apart.
const SAME_POSE: Duration = Duration::from_millis(4);

/// What has come in each dialect.
#[derive(Default)]
pub struct Poses([InDialect; Preset::ALL.len()]);

#[derive(Default)]
struct InDialect {
    pose: Arc<TrackedPose>,
    /// When each came, and its angles. The latest is last.
    recent: Mutex<VecDeque<(Instant, [f32; 3])>>,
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
        let heard = &self.0[preset as usize];
        let mut recent = heard.recent.lock();
        match recent.back_mut() {
            Some((instant, last)) if instant.elapsed() < SAME_POSE => *last = angles,
            _ => {
                if recent.len() == KEPT_POSES {
                    recent.pop_front();
                }
                recent.push_back((Instant::now(), angles));
            }
        }
        heard.pose.store(angles);
    }

    pub fn recent(&self, preset: Preset) -> VecDeque<(Instant, [f32; 3])> {
        self.0[preset as usize].recent.lock().clone()
    }

    pub fn tracked(&self, preset: Preset) -> Arc<TrackedPose> {
        self.0[preset as usize].pose.clone()
    }

    /// The time since the last pose, if there has been one.
    pub fn silence(&self, preset: Preset) -> Duration {
        self.0[preset as usize].recent.lock().back().map_or(Duration::ZERO, |(at, _)| at.elapsed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
