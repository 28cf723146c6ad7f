use super::{Direction, wrap_degrees};

const FRONTAL_PLANE_DEGREES: f32 = 10.0;

/// The two halves of the space round a head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hemisphere {
    Front,
    Back,
}

impl Hemisphere {
    pub fn of([azimuth, _]: [f32; 2]) -> Self {
        if azimuth.to_radians().cos() >= 0.0 { Self::Front } else { Self::Back }
    }

    /// `None` near the plane through the ears, where a direction is neither.
    pub fn clearly(direction: Direction) -> Option<Self> {
        let forward = direction.vector().x;
        let is_clear = forward.abs() > FRONTAL_PLANE_DEGREES.to_radians().sin();
        is_clear.then_some(if forward > 0.0 { Self::Front } else { Self::Back })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Front => "front",
            Self::Back => "back",
        }
    }

    /// The `target` if it is on this side, or else its mirror image, which is.
    pub fn place(self, target: [f32; 2]) -> [f32; 2] {
        if Self::of(target) == self {
            return target;
        }
        let [azimuth, elevation] = target;
        [wrap_degrees(180.0 - azimuth), elevation]
    }
}
