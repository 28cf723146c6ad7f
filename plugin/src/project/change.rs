//! What an edit has changed, so that it can be repeated on other tracks, or undone.
//!
//! Only the fields that differ are carried over. So an edit leaves alone whatever else has changed
//! meanwhile, in another editor or in a copy that is not the same.

use std::sync::Arc;

use super::State;

#[derive(Clone, Debug)]
pub struct StateChange {
    pub before: Arc<State>,
    pub after: Arc<State>,
}

impl StateChange {
    pub fn reversed(self) -> Self {
        Self { before: self.after, after: self.before }
    }

    /// Repeats it as far as it concerns what the tracks of a scene share.
    pub(super) fn repeat_shared(&self, state: &mut State) {
        let Self { before, after } = self;
        carry(&before.profile, &after.profile, &mut state.profile);
        carry(&before.head, &after.head, &mut state.head);
        for (slot, file) in state.sofa.iter_mut().enumerate() {
            carry(&before.sofa[slot], &after.sofa[slot], file);
        }
        for (slot, room) in state.rooms.iter_mut().enumerate() {
            carry(&before.rooms[slot], &after.rooms[slot], room);
        }
        carry(&before.headphones, &after.headphones, &mut state.headphones);
        carry(&before.corrector, &after.corrector, &mut state.corrector);
        carry(&before.tracking, &after.tracking, &mut state.tracking);
        carry(&before.prints_monitoring, &after.prints_monitoring, &mut state.prints_monitoring);
    }

    /// Repeats all of it but the mute, since an undo must never open a microphone.
    pub(super) fn repeat(&self, state: &mut State) {
        self.repeat_shared(state);
        let Self { before, after } = self;
        carry(&before.membership, &after.membership, &mut state.membership);
        carry(&before.measured_room, &after.measured_room, &mut state.measured_room);
        carry(&before.plan, &after.plan, &mut state.plan);
        carry(&before.analysis, &after.analysis, &mut state.analysis);
        carry(&before.names, &after.names, &mut state.names);
    }
}

fn carry<T: Clone + PartialEq>(before: &T, after: &T, field: &mut T) {
    if before != after {
        field.clone_from(after);
    }
}
