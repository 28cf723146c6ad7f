//! What each kind of measurement changes in the state.

use std::sync::Arc;

use earprint_core::brir::StoredRoom;
use earprint_core::measure::{MeasuredHeadphones, Outcome, Take};

use super::{HeadphoneCorrection, RoomInUse, State};

/// The name of a room that the guide has measured.
pub const OWN_ROOM: &str = "My room";

#[derive(Clone, Debug)]
pub enum Measured {
    Ears(Arc<Take>),
    Room(StoredRoom),
    Headphones(Arc<MeasuredHeadphones>),
}

impl Measured {
    /// Storing a room takes a moment, which must pass before the project is locked for the edit.
    pub fn new(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Ears { take, .. } => Self::Ears(take.clone()),
            Outcome::Loudspeakers(own) => Self::Room(StoredRoom::new(OWN_ROOM, &own.room)),
            Outcome::Headphones(headphones) => Self::Headphones(headphones.clone()),
        }
    }

    pub(super) fn apply(self, state: &mut State) {
        match self {
            Self::Ears(take) => state.profile.adopt(take),
            // One's own room is a way to listen, and no part of the mix.
            Self::Room(room) => {
                state.measured_room =
                    Some(RoomInUse { is_monitoring: true, ..RoomInUse::new(room) });
            }
            Self::Headphones(measured) => {
                state.profile.headphones = Some(Arc::new(measured.correction.clone()));
                state.headphones = Some(HeadphoneCorrection::own(&measured.correction));
                if let (Some(room), Some(flat)) =
                    (&mut state.measured_room, &measured.room_correction)
                {
                    room.headphones = Some(flat.clone());
                }
            }
        }
    }
}
