//! A measured room, as one track plays it.

use earprint_core::brir::{DECAY_SHARES, RoomHead, RoomTreatment, StoredRoom};
use earprint_core::files::Correction;
use earprint_core::{Result, refuse};
use serde::{Deserialize, Serialize};

/// It stays with its track, and is not shared with a scene: it is large, and one on the master
/// serves a whole mix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoomInUse {
    pub room: StoredRoom,
    pub treatment: RoomTreatment,
    pub is_on: bool,
    /// It is meant only for the person listening, and stays out of exports.
    pub is_monitoring: bool,
    /// For headphones that were measured with the room's own microphones, which then cancel.
    pub headphones: Option<Correction>,
}

impl RoomInUse {
    /// As it is, and as part of the mix.
    pub fn new(room: StoredRoom) -> Self {
        let treatment = RoomTreatment::default();
        Self { room, treatment, is_on: true, is_monitoring: false, headphones: None }
    }

    /// The room's own correction is right only for the ears that it was measured with.
    pub fn own_correction(&self) -> Option<&Correction> {
        self.headphones.as_ref().filter(|_| self.treatment.head == RoomHead::Measured)
    }

    pub(super) fn check(&self) -> Result<()> {
        if !DECAY_SHARES.contains(&self.treatment.decay_share) {
            refuse!("they are damaged (a measured room's decay is out of range)");
        }
        self.room.decode().map(drop)
    }
}
