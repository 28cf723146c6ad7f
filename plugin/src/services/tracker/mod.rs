//! Head tracking by OSC over UDP.

mod message;
mod receiver;

use std::sync::Arc;

use earprint_core::Result;
use earprint_core::geometry::HeadPose;
pub use message::Preset;
use parking_lot::Mutex;
use receiver::Poses;
pub use receiver::Receiver;
use serde::{Deserialize, Serialize};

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
    /// Makes `held` the socket that these settings need, or none.
    pub fn connect(&self, held: &Mutex<Option<Result<Arc<Receiver>>>>) -> Option<Follower> {
        let old = held.lock().take_if(|held| {
            !self.is_on
                || !held
                    .as_ref()
                    .is_ok_and(|receiver| receiver.serves(self.port, self.uses_network))
        });
        // The old socket may be on the same port, so it closes first.
        drop(old);
        let mut held = held.lock();
        let receiver = self
            .is_on
            .then(|| held.get_or_insert_with(|| Receiver::shared(self.port, self.uses_network)))?;
        Some(Follower {
            poses: receiver.as_ref().ok()?.poses.clone(),
            preset: self.preset,
            flips: self.flips,
        })
    }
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

    /// For every instance that follows this tracker.
    pub fn recentre(&self) {
        self.poses.recentre(self.preset);
    }
}
