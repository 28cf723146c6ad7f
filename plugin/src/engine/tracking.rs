//! A tracker's pose, on its way from the thread that hears it to the audio thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use earprint_core::geometry::HeadPose;

/// Three angles fit one atomic word in this many bits each, in steps of 0.0002°.
const BITS: usize = 21;
const STEPS_PER_DEGREE: f32 = 5000.0;
/// Added to each angle's steps. So none is negative, and a word of 0 is free to mean no pose.
const OFFSET: i64 = 1 << (BITS - 1);

#[derive(Default)]
pub struct TrackedPose {
    latest: AtomicU64,
    /// The pose that counts as straight ahead.
    centre: AtomicU64,
    count: AtomicU32,
}

impl TrackedPose {
    /// Takes yaw, pitch and roll, each within ±180°.
    pub fn store(&self, angles: [f32; 3]) {
        let [yaw, pitch, roll] =
            angles.map(|angle| ((angle * STEPS_PER_DEGREE).round() as i64 + OFFSET) as u64);
        self.latest.store(yaw | pitch << BITS | roll << (2 * BITS), Relaxed);
        self.count.fetch_add(1, Relaxed);
    }

    /// How many poses have come. It may wrap.
    pub fn count(&self) -> u32 {
        self.count.load(Relaxed)
    }

    pub fn forget(&self) {
        self.latest.store(0, Relaxed);
    }

    pub fn recentre(&self) {
        self.centre.store(self.latest.load(Relaxed), Relaxed);
    }
}

/// One instance's view of a tracker, which other instances may follow too.
#[derive(Clone)]
pub struct Follower {
    pub tracked: Arc<TrackedPose>,
    /// Of yaw, pitch and roll.
    pub flips: [bool; 3],
}

impl Follower {
    /// `None` until a packet has come.
    pub fn pose(&self) -> Option<HeadPose> {
        unpack(self.tracked.latest.load(Relaxed)).map(|angles| self.pose_of(angles))
    }

    /// What the angles of a packet mean, with the present centre.
    pub fn pose_of(&self, angles: [f32; 3]) -> HeadPose {
        let flipped = |angles: [f32; 3]| {
            let angle = |axis: usize| if self.flips[axis] { -angles[axis] } else { angles[axis] };
            HeadPose::new(angle(0), angle(1), angle(2))
        };
        let centre = unpack(self.tracked.centre.load(Relaxed)).map(flipped).unwrap_or_default();
        centre.inverse().then(flipped(angles))
    }
}

fn unpack(word: u64) -> Option<[f32; 3]> {
    let angle = |axis: usize| {
        let steps = (word >> (axis * BITS)) & ((1 << BITS) - 1);
        (steps as i64 - OFFSET) as f32 / STEPS_PER_DEGREE
    };
    (word != 0).then(|| [0, 1, 2].map(angle))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pose_is_flipped_and_taken_from_the_centre() {
        let follower = Follower { tracked: Arc::default(), flips: [true, false, false] };
        assert_eq!(follower.pose(), None);
        follower.tracked.store([170.0, 0.0, 0.0]);
        follower.tracked.recentre();
        follower.tracked.store([-160.0, 10.0, 0.0]);
        let [yaw, pitch, _] = follower.pose().unwrap().angles();
        assert!((yaw + 30.0).abs() < 0.01 && (pitch - 10.0).abs() < 0.01, "{yaw} {pitch}");
    }
}
