//! Head tracking by OSC over UDP.

mod dialect;
mod message;
mod poses;
mod receiver;

use std::sync::Arc;
use std::time::Duration;

use earprint_core::geometry::HeadPose;
use earprint_core::{Error, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::dialect::Preset;
use self::poses::Poses;
pub use self::poses::Stray;
use self::receiver::Receiver;
use crate::instance::Instance;

/// Trackers send many times a second, so one that pauses for this long has stopped.
const SILENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tracking {
    pub is_on: bool,
    pub preset: Preset,
    pub port: u16,
    /// Listen to other computers too, not only to this one.
    pub uses_network: bool,
    /// Of yaw, pitch and roll.
    pub flips: [bool; 3],
}

impl Default for Tracking {
    fn default() -> Self {
        Self {
            is_on: false,
            preset: Preset::Sparta,
            port: Preset::Sparta.port(),
            uses_network: false,
            flips: [false; 3],
        }
    }
}

impl Tracking {
    /// Flips make up for one preset's signs, so they do not carry over to another.
    pub fn with_preset(self, preset: Preset) -> Self {
        Self { preset, flips: [false; 3], ..self }
    }
}

/// Format 1's SPARTA preset had yaw and pitch the other way round from ambiBIN's. Flipping both
/// keeps the head turning as it did.
pub fn to_format_2(tracking: &mut Value) {
    if tracking["preset"] != "sparta" {
        return;
    }
    for yaw_or_pitch in ["/flips/0", "/flips/1"] {
        if let Some(Value::Bool(is_flipped)) = tracking.pointer_mut(yaw_or_pitch) {
            *is_flipped = !*is_flipped;
        }
    }
}

#[derive(Clone, Copy)]
pub enum TrackerCommand {
    /// Makes the present pose straight ahead.
    Recentre,
    /// Forgets the last pose, until the tracker sends another.
    FaceStraightAhead,
    /// Tries to open the port again.
    Reconnect,
}

/// What the editor shows.
pub enum TrackerStatus {
    Off,
    Failed(Error),
    /// No pose has come.
    Waiting {
        stray: Option<Stray>,
    },
    Following {
        pose: HeadPose,
        is_silent: bool,
        stray: Option<Stray>,
    },
}

impl TrackerStatus {
    pub fn pose(&self) -> Option<HeadPose> {
        match self {
            Self::Following { pose, .. } => Some(*pose),
            _ => None,
        }
    }

    /// The head is held in the last pose of a tracker that has stopped sending.
    pub fn is_stuck(&self) -> bool {
        matches!(self, Self::Following { is_silent: true, .. })
    }
}

/// An instance's hold on a tracker's socket, or why that could not be opened.
#[derive(Default)]
pub struct Tracker(Mutex<Option<Result<Arc<Receiver>>>>);

impl Tracker {
    /// Holds the socket that these settings need, or none.
    pub fn connect(&self, settings: &Tracking) -> Option<Follower> {
        let Tracking { is_on, preset, port, uses_network, flips } = *settings;
        let old = self.0.lock().take_if(|held| {
            !is_on || !held.as_ref().is_ok_and(|receiver| receiver.serves(port, uses_network))
        });
        // The old socket may be on the same port, so it closes first.
        drop(old);
        if !is_on {
            return None;
        }
        let mut held = self.0.lock();
        let receiver = held.get_or_insert_with(|| Receiver::shared(port, uses_network));
        Some(Follower { poses: receiver.as_ref().ok()?.poses.clone(), preset, flips })
    }

    pub fn status(&self, instance: &Instance) -> TrackerStatus {
        if let Some(Err(error)) = &*self.0.lock() {
            return TrackerStatus::Failed(error.clone());
        }
        let Some(follower) = follower(instance) else { return TrackerStatus::Off };
        let is_silent = follower.poses.silence(follower.preset) > SILENCE;
        let stray = follower.poses.stray(follower.preset);
        match follower.pose() {
            Some(pose) => TrackerStatus::Following { pose, is_silent, stray },
            None => TrackerStatus::Waiting { stray },
        }
    }

    /// A pose is changed for every instance that follows this tracker.
    pub fn carry_out(&self, command: TrackerCommand, instance: &Instance) {
        match (command, follower(instance)) {
            (TrackerCommand::Reconnect, _) => {
                instance.worker.run(|instance| drop(instance.supply.prepare(instance, None)));
            }
            (TrackerCommand::Recentre, Some(follower)) => follower.poses.recentre(follower.preset),
            (TrackerCommand::FaceStraightAhead, Some(follower)) => {
                follower.poses.forget(follower.preset);
            }
            (_, None) => {}
        }
    }
}

fn follower(instance: &Instance) -> Option<Follower> {
    instance.supply.newest()?.follower.clone()
}

/// One instance's view of a tracker. It reads atomics alone, so the audio thread can use it.
#[derive(Clone)]
pub struct Follower {
    poses: Arc<Poses>,
    preset: Preset,
    flips: [bool; 3],
}

impl Follower {
    /// `None` until a packet has come.
    pub fn pose(&self) -> Option<HeadPose> {
        let [latest, centre] = self.poses.read(self.preset).map(|angles| {
            let [yaw, pitch, roll] = std::array::from_fn(|axis| {
                angles.map_or(
                    0.0,
                    |angles| if self.flips[axis] { -angles[axis] } else { angles[axis] },
                )
            });
            angles.map(|_| HeadPose::new(yaw, pitch, roll))
        });
        Some(centre.unwrap_or_default().inverse().then(latest?))
    }
}
