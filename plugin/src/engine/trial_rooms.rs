//! The renderers for trials that have a room. They take much memory, so only a plan that has rooms
//! gets them. They are made and freed off the audio thread. Only that borrows them, so it never has
//! to wait.

use std::sync::Arc;

use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use earprint_core::experiment::{Repertoire, TrialRoom};
use earprint_core::render::{Renderer, RoomBank, RoomRenderer};

use super::player::PlayerRenderer;

/// One to start, one to fade, and one for the change that comes before that fade is over.
pub const TRIAL_PLAYERS: usize = 3;

/// Each of the plan's conditions that has a room has an entry. Conditions share one where they can.
#[derive(Clone, Default)]
pub struct TrialRooms(Vec<Option<Arc<RoomPlayers>>>);

struct RoomPlayers {
    /// `None` for renderers that play any simulated room.
    bank: Option<Arc<RoomBank>>,
    rate: f32,
    renderers: [AtomicRefCell<PlayerRenderer>; TRIAL_PLAYERS],
}

impl TrialRooms {
    /// It takes what it can from the `last`, so that an edit does not cut off a room that is ringing.
    pub fn new(repertoire: &Repertoire, last: &Self) -> Self {
        let mut rooms = Vec::<Option<Arc<RoomPlayers>>>::new();
        for (index, condition) in repertoire.plan.conditions.iter().enumerate() {
            let bank = repertoire.room_bank(index);
            let serves = |players: &&Arc<RoomPlayers>| {
                players.rate == repertoire.rate
                    && players.bank.as_ref().map(Arc::as_ptr) == bank.map(Arc::as_ptr)
            };
            let has_room =
                bank.is_some() || matches!(condition.room, Some(TrialRoom::Simulated(_)));
            let players = has_room.then(|| {
                let found = rooms.iter().chain(&last.0).flatten().find(serves).cloned();
                found.unwrap_or_else(|| Arc::new(RoomPlayers::new(bank, repertoire.rate)))
            });
            rooms.push(players);
        }
        Self(rooms)
    }

    /// One `player`'s renderer for the room of a `condition`, both given by their indices.
    pub fn lend(
        &self,
        condition: usize,
        player: usize,
    ) -> Option<AtomicRefMut<'_, PlayerRenderer>> {
        self.0.get(condition)?.as_ref()?.renderers[player].try_borrow_mut().ok()
    }
}

impl RoomPlayers {
    fn new(bank: Option<&Arc<RoomBank>>, rate: f32) -> Self {
        let renderer = |_| match bank {
            Some(bank) => PlayerRenderer::Measured(Box::new(RoomRenderer::new(bank.clone(), 1))),
            None => PlayerRenderer::Usual(Box::new(Renderer::new(1, rate))),
        };
        Self {
            bank: bank.cloned(),
            rate,
            renderers: std::array::from_fn(renderer).map(AtomicRefCell::new),
        }
    }
}
