//! A room's filters are large and slow to make, so all that play the same room share them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::bank::RoomBank;
use crate::Result;
use crate::brir::{RoomTreatment, StoredRoom};
use crate::heads::Fingerprint;

#[derive(PartialEq)]
struct Recipe {
    room: Fingerprint,
    treatment: RoomTreatment,
    rate: f32,
}

/// A bank is kept only for as long as someone holds it.
static IN_USE: Mutex<Vec<(Recipe, Weak<RoomBank>)>> = Mutex::new(Vec::new());

impl RoomBank {
    /// The bank that is already in use in this process, or else a new one. It fails only if the
    /// stored room is damaged.
    pub fn shared(room: &StoredRoom, treatment: RoomTreatment, rate: f32) -> Result<Arc<Self>> {
        let recipe = Recipe { room: room.fingerprint(), treatment, rate };
        let found = in_use()
            .iter()
            .filter(|(made, _)| *made == recipe)
            .find_map(|(_, bank)| bank.upgrade());
        if let Some(bank) = found {
            return Ok(bank);
        }
        let bank = Arc::new(Self::new(&room.decode()?, treatment, rate));
        let mut banks = in_use();
        banks.retain(|(_, other)| other.strong_count() > 0);
        banks.push((recipe, Arc::downgrade(&bank)));
        Ok(bank)
    }
}

fn in_use() -> MutexGuard<'static, Vec<(Recipe, Weak<RoomBank>)>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}
