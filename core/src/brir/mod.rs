//! Measured rooms: what real loudspeakers gave a pair of ears, as binaural room impulse responses.

use crate::geometry::Direction;

/// A room's responses, at the rate and the level at which they were measured.
#[derive(Clone, Debug, PartialEq)]
pub struct MeasuredRoom {
    pub sample_rate: u32,
    /// Where the loudspeakers stand, for a listener who faces ahead. There is at least one.
    pub speakers: Vec<Direction>,
    /// There is at least one, and the first is the nearest to facing ahead.
    pub orientations: Vec<Orientation>,
}

/// What the ears got with the head turned one way.
#[derive(Clone, Debug, PartialEq)]
pub struct Orientation {
    /// Degrees to the left.
    pub yaw: f32,
    /// The left and right ear's response to each loudspeaker. All in a room have one length.
    pub responses: Vec<[Vec<f32>; 2]>,
}
