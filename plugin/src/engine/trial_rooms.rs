//! The renderers for trials that have a room. They take much memory, so only a plan that has rooms
//! gets them. They are made and freed off the audio thread, which merely borrows them.

use crossbeam::atomic::AtomicCell;
use earprint_core::experiment::{Plan, TrialRoom};
use earprint_core::render::Renderer;

/// One to start, one to fade, and one for the change that comes before that fade is over.
pub const TRIAL_PLAYERS: usize = 3;

type Slot = AtomicCell<Option<Box<Renderer>>>;

const _: () = assert!(Slot::is_lock_free());

#[derive(Default)]
pub struct TrialRooms {
    /// One for each player, or none. They serve every simulated room.
    simulated: Vec<Slot>,
}

impl TrialRooms {
    pub fn new(plan: &Plan, rate: f32) -> Self {
        let slot = |_| Slot::new(Some(Box::new(Renderer::new(1, rate))));
        let count = if plan.has_rooms() { TRIAL_PLAYERS } else { 0 };
        Self { simulated: (0..count).map(slot).collect() }
    }

    /// Has `play` use one `player`'s renderer for this `room`.
    pub fn lend(&self, room: &TrialRoom, player: usize, play: impl FnOnce(&mut Renderer)) {
        let TrialRoom::Simulated(_) = room;
        if let Some(slot) = self.simulated.get(player)
            && let Some(mut renderer) = slot.take()
        {
            play(&mut renderer);
            slot.store(Some(renderer));
        }
    }
}
