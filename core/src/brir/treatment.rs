//! What a user can change about a measured room.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub const DECAY_SHARES: RangeInclusive<f32> = 0.1..=1.0;

/// Whose ears hear the sound that comes straight from the loudspeakers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RoomHead {
    /// Those that the room was measured with.
    #[default]
    Measured,
    /// Those of the HRTF that has been chosen.
    Chosen,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoomTreatment {
    pub head: RoomHead,
    /// Of the measured decay time, within [`DECAY_SHARES`].
    pub decay_share: f32,
}

/// The room as it is.
impl Default for RoomTreatment {
    fn default() -> Self {
        Self { head: RoomHead::Measured, decay_share: 1.0 }
    }
}
