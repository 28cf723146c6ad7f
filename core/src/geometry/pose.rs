use nalgebra::{Quaternion, UnitQuaternion};

use super::Direction;

/// How the head is turned within the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HeadPose(UnitQuaternion<f32>);

impl HeadPose {
    /// Degrees, applied in this order: yaw turns left, pitch looks up, roll tilts to the right.
    pub fn new(yaw: f32, pitch: f32, roll: f32) -> Self {
        // A right-handed turn about the y axis, which points left, would look down.
        let [roll, pitch, yaw] = [roll, -pitch, yaw].map(f32::to_radians);
        Self(UnitQuaternion::from_euler_angles(roll, pitch, yaw))
    }

    /// From w, x, y, z of any length. `None` if they are zero or not finite.
    pub fn from_quaternion([w, x, y, z]: [f32; 4]) -> Option<Self> {
        let quaternion = Quaternion::new(w, x, y, z);
        let length = quaternion.norm();
        (length > 1e-6 && length.is_finite())
            .then(|| Self(UnitQuaternion::new_normalize(quaternion)))
    }

    /// w, x, y, z.
    pub fn quaternion(self) -> [f32; 4] {
        [self.0.w, self.0.i, self.0.j, self.0.k]
    }

    /// Yaw, pitch and roll, as [`HeadPose::new`] takes them.
    pub fn angles(self) -> [f32; 3] {
        let (roll, pitch, yaw) = self.0.euler_angles();
        [yaw, -pitch, roll].map(f32::to_degrees)
    }

    pub fn inverse(self) -> Self {
        Self(self.0.inverse())
    }

    /// The degrees of the one turn, about whatever axis, that leads from this pose to the `other`.
    pub fn angle_to(self, other: Self) -> f32 {
        self.0.angle_to(&other.0).to_degrees()
    }

    /// Where the nose points in the scene.
    pub fn nose(self) -> Direction {
        self.to_scene(Direction::FRONT)
    }

    /// This pose followed by a further turn of the head.
    pub fn then(self, turn: Self) -> Self {
        Self(self.0 * turn.0)
    }

    /// Where a direction in the scene lies for the turned head.
    pub fn to_head(self, in_scene: Direction) -> Direction {
        self.inverse().to_scene(in_scene)
    }

    /// Where a direction relative to the head lies in the scene.
    pub fn to_scene(self, from_head: Direction) -> Direction {
        if self == Self::default() {
            return from_head;
        }
        Direction::from_vector(self.0 * from_head.vector()).unwrap_or(from_head)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_axis_turns_the_documented_way() {
        assert!(HeadPose::new(30.0, 20.0, 0.0).nose().angle_to(Direction::new(30.0, 20.0)) < 1e-3);
        let left_ear = HeadPose::new(0.0, 0.0, 25.0).to_scene(Direction::LEFT);
        assert!((left_ear.elevation() - 25.0).abs() < 1e-3);
    }

    #[test]
    fn turning_left_moves_a_source_to_the_right() {
        let heard = HeadPose::new(30.0, 0.0, 0.0).to_head(Direction::FRONT);
        assert!((heard.azimuth() + 30.0).abs() < 1e-3);
    }
}
