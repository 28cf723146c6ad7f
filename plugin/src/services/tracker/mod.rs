//! Head tracking by OSC over UDP.

mod dialect;
mod message;
mod poses;
mod receiver;

use std::sync::Arc;
use std::time::{Duration, Instant};

use earprint_core::geometry::HeadPose;
use earprint_core::{Error, Result};
use parking_lot::Mutex;

pub use self::poses::Stray;
use self::receiver::Receiver;
use crate::engine::tracking::{Follower, TrackedPose};
use crate::project::Tracking;

/// Trackers send many times a second, so one that pauses for this long has stopped.
const SILENCE: Duration = Duration::from_secs(2);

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

#[derive(Default)]
pub struct Tracker(Mutex<Option<Connection>>);

struct Connection {
    /// An instance's hold on a socket, or why that could not be opened.
    receiver: Result<Arc<Receiver>>,
    settings: Tracking,
}

impl Connection {
    fn follower(&self) -> Option<Follower> {
        let receiver = self.receiver.as_ref().ok()?;
        let tracked = receiver.poses.tracked(self.settings.preset);
        Some(Follower { tracked, flips: self.settings.flips })
    }
}

impl Tracker {
    /// Holds the socket that these settings need, or none.
    pub fn connect(&self, &settings: &Tracking) -> Option<Follower> {
        let Tracking { is_on, port, uses_network, .. } = settings;
        let serves = |held: &Connection| {
            is_on && held.receiver.as_ref().is_ok_and(|open| open.serves(port, uses_network))
        };
        let old = self.0.lock().take_if(|held| !serves(held));
        // The old socket may be on the same port, so it closes first.
        drop(old);
        if !is_on {
            return None;
        }
        let receiver = Receiver::shared(port, uses_network);
        self.0.lock().insert(Connection { receiver, settings }).follower()
    }

    pub fn status(&self) -> TrackerStatus {
        let held = self.0.lock();
        let Some(connection) = &*held else { return TrackerStatus::Off };
        let poses = match &connection.receiver {
            Ok(receiver) => &receiver.poses,
            Err(error) => return TrackerStatus::Failed(error.clone()),
        };
        let is_silent = poses.silence(connection.settings.preset) > SILENCE;
        let stray = poses.stray(connection.settings.preset);
        match connection.follower().and_then(|follower| follower.pose()) {
            Some(pose) => TrackerStatus::Following { pose, is_silent, stray },
            None => TrackerStatus::Waiting { stray },
        }
    }

    /// The poses of the last minutes, the earliest first, each with the time at which it came.
    pub fn recent_poses(&self) -> Vec<(Instant, HeadPose)> {
        let held = self.0.lock();
        let Some(connection) = &*held else { return Vec::new() };
        let (Ok(receiver), Some(follower)) = (&connection.receiver, connection.follower()) else {
            return Vec::new();
        };
        let recent = receiver.poses.recent(connection.settings.preset);
        drop(held);
        recent.into_iter().map(|(instant, angles)| (instant, follower.pose_of(angles))).collect()
    }

    /// The pose that this instance shares with every other that follows the same tracker.
    pub fn tracked(&self) -> Option<Arc<TrackedPose>> {
        Some(self.0.lock().as_ref()?.follower()?.tracked)
    }
}
