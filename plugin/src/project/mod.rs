//! What a project stores beside the parameters, and the one way in which it changes.

mod change;
mod edit;
mod history;
mod measured;
mod measured_room;
mod membership;
mod migration;
mod state;
mod stored;
mod tracking;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use earprint_core::Result;
use parking_lot::Mutex;

pub use self::change::StateChange;
pub use self::edit::Edit;
pub use self::history::{Edited, History, Moved, Step, TrackKey, Way};
pub use self::measured::{Measured, OWN_ROOM};
pub use self::measured_room::RoomInUse;
pub use self::membership::{Membership, RandomId, Seat};
pub use self::state::{AnalysisSettings, HeadphoneCorrection, NamedRoom, State};
use self::stored::Stored;
pub use self::tracking::{Preset, Tracking};

/// A state is never changed in place: each edit makes a new one, so two that are the same `Arc`
/// are the same state.
pub struct Project {
    stored: Mutex<Stored>,
    pub history: Mutex<History>,
    /// The user has changed something that the host has not been told of.
    is_modified: AtomicBool,
    /// The state's mute, for the audio thread, which must not wait for new filters to learn of it.
    mute: Arc<AtomicBool>,
}

impl Project {
    pub fn new(state: State, mute: Arc<AtomicBool>) -> Self {
        mute.store(state.is_input_muted, SeqCst);
        Self {
            stored: Mutex::new(Stored::new(state)),
            history: Mutex::default(),
            is_modified: AtomicBool::new(false),
            mute,
        }
    }

    pub fn state(&self) -> Arc<State> {
        self.stored.lock().state.clone()
    }

    /// Returns what that changed, if anything.
    pub fn apply(&self, edit: Edit) -> Option<StateChange> {
        let mut stored = self.stored.lock();
        let mut state = State::clone(&stored.state);
        edit.apply(&mut state);
        if state == *stored.state {
            return None;
        }
        stored.is_stand_in = false;
        self.is_modified.store(true, SeqCst);
        self.mute.store(state.is_input_muted, SeqCst);
        let before = std::mem::replace(&mut stored.state, Arc::new(state));
        Some(StateChange { before, after: stored.state.clone() })
    }

    /// Moves a track that has just been loaded to another seat. That is no edit by the user.
    pub fn reseat(&self, seat: Seat) {
        let state = &mut self.stored.lock().state;
        if state.membership != Membership::Joined(seat) {
            *state =
                Arc::new(State { membership: Membership::Joined(seat), ..State::clone(state) });
        }
    }

    /// The last state that was set aside, or why it cannot be read.
    pub fn set_aside(&self) -> Option<Result<Arc<State>>> {
        self.stored.lock().set_aside.last().map(|aside| aside.state.clone())
    }

    /// Discards the last state that was set aside, or if it is wanted and readable, takes it up.
    pub fn settle_set_aside(&self, is_wanted: bool) {
        *self.history.lock() = History::default();
        let mut stored = self.stored.lock();
        if let Some(aside) = stored.set_aside.pop()
            && let Ok(state) = aside.state
            && is_wanted
        {
            stored.state =
                Arc::new(State { membership: Membership::Apart, ..State::clone(&state) });
            self.keep_muted(&mut stored);
        }
        stored.is_stand_in = false;
        self.is_modified.store(true, SeqCst);
    }

    pub fn is_modified(&self) -> bool {
        self.is_modified.load(SeqCst)
    }

    pub fn take_is_modified(&self) -> bool {
        self.is_modified.swap(false, SeqCst)
    }

    pub fn window_size(&self) -> Option<[f32; 2]> {
        self.stored.lock().window_size
    }

    /// A size is saved with the project, but is no edit of it.
    pub fn keep_window_size(&self, size: [f32; 2]) {
        self.stored.lock().window_size = Some(size);
    }

    pub fn zoom(&self) -> f32 {
        self.stored.lock().zoom
    }

    /// Like the size, it is no edit.
    pub fn keep_zoom(&self, zoom: f32) {
        self.stored.lock().zoom = zoom;
    }

    pub fn save(&self) -> BTreeMap<String, String> {
        self.stored.lock().to_fields()
    }

    pub fn load(&self, fields: &BTreeMap<String, String>) {
        let mut loaded = Stored::from_fields(fields);
        // What has been loaded joins no scene by itself.
        if loaded.state.membership == Membership::New {
            Arc::make_mut(&mut loaded.state).membership = Membership::Apart;
        }
        let mut stored = self.stored.lock();
        *stored = loaded;
        self.keep_muted(&mut stored);
        drop(stored);
        *self.history.lock() = History::default();
    }

    /// A state from elsewhere can mute the input, but never unmute it. It may be a preset or the
    /// host's undo, and only the user knows whether the microphones still hear a loudspeaker.
    fn keep_muted(&self, stored: &mut Stored) {
        let was_muted = self.mute.fetch_or(stored.state.is_input_muted, SeqCst);
        if was_muted && !stored.state.is_input_muted {
            Arc::make_mut(&mut stored.state).is_input_muted = true;
            stored.is_stand_in = false;
        }
    }
}
