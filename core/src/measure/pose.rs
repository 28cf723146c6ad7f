use crate::geometry::{Direction, HeadPose};

/// One way to hold the head towards the loudspeaker, which stands at the height of the ears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where the loudspeaker then lies for the listener, in degrees.
    pub azimuth: f32,
    pub elevation: f32,
    /// What to do.
    pub instruction: &'static str,
}

pub const POSE_COUNT: usize = 16;

const fn pose(azimuth: f32, elevation: f32, instruction: &'static str) -> Pose {
    Pose { azimuth, elevation, instruction }
}

/// Recordings and stored takes depend on this order.
pub const POSES: [Pose; POSE_COUNT] = [
    pose(0.0, 0.0, "face the loudspeaker"),
    pose(40.0, 0.0, "turn 40° to the right of the loudspeaker"),
    pose(-40.0, 0.0, "turn 40° to the left of the loudspeaker"),
    pose(90.0, 0.0, "point your left ear at the loudspeaker"),
    pose(-90.0, 0.0, "point your right ear at the loudspeaker"),
    pose(140.0, 0.0, "turn your back on the loudspeaker, then 40° to the left"),
    pose(-140.0, 0.0, "turn your back on the loudspeaker, then 40° to the right"),
    pose(180.0, 0.0, "turn your back on the loudspeaker"),
    pose(0.0, 40.0, "face the loudspeaker, and look down 40°"),
    pose(0.0, 20.0, "face the loudspeaker, and look down 20°"),
    pose(0.0, -30.0, "face the loudspeaker, and look up 30°"),
    pose(180.0, 40.0, "turn your back on the loudspeaker, and look up 40°"),
    pose(180.0, 20.0, "turn your back on the loudspeaker, and look up 20°"),
    pose(180.0, -30.0, "turn your back on the loudspeaker, and look down 30°"),
    pose(90.0, 40.0, "left ear to the loudspeaker, and tilt your head 40° towards it"),
    pose(-90.0, 40.0, "right ear to the loudspeaker, and tilt your head 40° towards it"),
];

pub(super) const FACING_POSE: usize = 0;
/// The pose in which the left ear faces the loudspeaker.
pub(super) const LEFT_EAR_POSE: usize = 3;

impl Pose {
    pub fn direction(&self) -> Direction {
        Direction::new(self.azimuth, self.elevation)
    }

    /// How the head is turned in a room whose loudspeaker lies straight ahead.
    pub fn head(&self) -> HeadPose {
        HeadPose::new(self.azimuth, self.elevation, 0.0).inverse()
    }
}

pub(super) fn directions() -> Vec<Direction> {
    POSES.iter().map(Pose::direction).collect()
}
