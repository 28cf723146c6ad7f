//! What a user can change about a measured room.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::MeasuredRoom;
use crate::hrtf::HrtfSet;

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

impl RoomTreatment {
    /// For a chosen head the room gets the `average` one, whose place any other can then take as
    /// the room plays, with no delay.
    pub fn applied_to<'a>(
        self,
        room: &'a MeasuredRoom,
        average: &HrtfSet,
    ) -> Cow<'a, MeasuredRoom> {
        let room = match self.head {
            RoomHead::Measured => Cow::Borrowed(room),
            RoomHead::Chosen => Cow::Owned(room.with_head(average)),
        };
        if self.decay_share < 1.0 { Cow::Owned(room.shortened(self.decay_share)) } else { room }
    }
}

/// The room as it is.
impl Default for RoomTreatment {
    fn default() -> Self {
        Self { head: RoomHead::Measured, decay_share: 1.0 }
    }
}
