//! Every change that a user can make to the stored state.

use std::sync::Arc;

use earprint_core::experiment::{Plan, StudyPreset};
use earprint_core::heads::HeadChoice;
use earprint_core::hrtf::ImportedHrtf;
use earprint_core::swm::Profile;

use super::{
    AnalysisSettings, HeadphoneCorrection, Measured, Membership, NamedRoom, RandomId, RoomInUse,
    Seat, State, StateChange, Tracking,
};

#[derive(Clone, Debug)]
pub enum Edit {
    Profile(Box<Profile>),
    /// Newly measured ears, loudspeakers or headphones, for whatever the state is by then.
    Measured(Measured),
    Sofa {
        slot: usize,
        file: Option<Arc<ImportedHrtf>>,
    },
    Headphones(Box<HeadphoneCorrection>),
    Plan(Box<Plan>),
    Study(Box<StudyPreset>),
    Analysis(AnalysisSettings),
    Tracking(Tracking),
    /// An empty name removes the source's name.
    SourceName {
        source: usize,
        name: String,
    },
    PrintsMonitoring(bool),
    InputMuted(bool),
    Head(HeadChoice),
    Room {
        slot: usize,
        room: Option<NamedRoom>,
    },
    MeasuredRoom(Option<Box<RoomInUse>>),
    Corrector(Option<RandomId>),
    Membership(Membership),
    /// Takes a seat in a scene, and a copy of all that its tracks share.
    Join {
        seat: Seat,
        scene: Arc<State>,
    },
    /// Does what another track of the scene has done.
    Follow(StateChange),
    /// Does again what this track has done, or the reverse of that.
    Repeat(StateChange),
}

impl Edit {
    pub(super) fn apply(self, state: &mut State) {
        match self {
            Self::Profile(profile) => state.set_profile(*profile),
            Self::Measured(measured) => measured.apply(state),
            Self::Sofa { slot, file } => state.sofa[slot] = file,
            Self::Headphones(headphones) => state.headphones = Some(*headphones),
            Self::Plan(plan) => state.plan = *plan,
            Self::Study(study) => set_up(*study, state),
            Self::Analysis(settings) => state.analysis = settings,
            Self::Tracking(tracking) => state.tracking = tracking,
            Self::SourceName { source, name } if name.is_empty() => {
                state.names.remove(&source);
            }
            Self::SourceName { source, name } => {
                state.names.insert(source, name);
            }
            Self::PrintsMonitoring(is_on) => state.prints_monitoring = is_on,
            Self::InputMuted(is_muted) => state.is_input_muted = is_muted,
            Self::Head(choice) => state.head = choice,
            Self::Room { slot, room } => state.rooms[slot] = room,
            Self::MeasuredRoom(room) => state.measured_room = room.map(|room| *room),
            Self::Corrector(track) => state.corrector = track,
            Self::Membership(membership) => state.membership = membership,
            Self::Join { seat, scene } => {
                state.membership = Membership::Joined(seat);
                StateChange { before: Arc::new(state.clone()), after: scene }.repeat_shared(state);
            }
            Self::Follow(change) => change.repeat_shared(state),
            Self::Repeat(change) => change.repeat(state),
        }
    }
}

fn set_up(StudyPreset { plan, profile, sofa }: StudyPreset, state: &mut State) {
    state.tracking.is_on |= plan.needs_tracker();
    state.plan = plan;
    if let Some(profile) = profile {
        state.set_profile(profile);
    }
    for (slot, file) in state.sofa.iter_mut().zip(sofa).filter(|(_, file)| file.is_some()) {
        *slot = file;
    }
}
