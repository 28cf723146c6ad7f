//! How loud the guide plays. Every subject has the same limits.

/// The sweep's peak in dBFS. It starts at the first of these, and rises in steps only as needed.
const QUIETEST_DB: f32 = -48.0;
const LOUDEST_DB: f32 = -12.0;
const STEP_DB: f32 = 6.0;
/// While no sweep has been heard, nothing tells how loud it is at the ears, so it stops here.
const LOUDEST_UNHEARD_DB: f32 = -30.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    sweep_db: f32,
    /// The sweep never rises to a level at which the microphones have clipped.
    ceiling_db: f32,
}

impl Default for Level {
    fn default() -> Self {
        Self { sweep_db: QUIETEST_DB, ceiling_db: LOUDEST_DB }
    }
}

impl Level {
    /// The sweep's peak in dBFS.
    pub fn sweep_db(self) -> f32 {
        self.sweep_db
    }

    /// Each returns whether there was room to.
    pub(super) fn raise(&mut self) -> bool {
        let has_room = self.sweep_db < self.ceiling_db;
        self.sweep_db = (self.sweep_db + STEP_DB).min(self.ceiling_db);
        has_room
    }

    pub(super) fn raise_unheard(&mut self) -> bool {
        self.sweep_db < LOUDEST_UNHEARD_DB && self.raise()
    }

    pub(super) fn lower(&mut self) -> bool {
        let has_room = self.sweep_db > QUIETEST_DB;
        self.ceiling_db = (self.sweep_db - STEP_DB).max(QUIETEST_DB);
        self.sweep_db = self.ceiling_db;
        has_room
    }
}
